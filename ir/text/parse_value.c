// Operands and constants.
#include "ir/text/parser.h"

irv_value *irv_ll_no_value(irv_ll_parser *p) {
  return irv_const_poison(irv_type_int(p->context, 1));
}

static irv_value *misfit(irv_ll_parser *p, const char *at, const char *what, const irv_type *type) {
  irv_ll_fail(p, at, "%s cannot have type %s", what, irv_ll_spell_type(p, type));
  return irv_ll_no_value(p);
}

// Reads the elements of an aggregate of `type`, and the bracket `close`.
static irv_value *read_elements(irv_ll_parser *p, const char *start, const irv_type *type,
                                char close) {
  const size_t base = p->values.count;
  if (!looking_at(p, close)) do {
      const char *at = here(p);
      const irv_type *wanted = irv_type_member(type, p->values.count - base);
      const irv_type *found = push_value(p, irv_ll_read_typed_constant(p))->type;
      if (wanted && found != wanted)
        irv_ll_fail(p, at, "this element must have type %s, not %s", irv_ll_spell_type(p, wanted),
                    irv_ll_spell_type(p, found));
    } while (take(p, ','));
  expect(p, close);
  const size_t count = p->values.count - base;
  p->values.count = base;
  if (count != type->count)
    irv_ll_fail(p, start, "%zu elements do not make a constant of type %s", count,
                irv_ll_spell_type(p, type));
  // LLVM reads `[]` as poison.
  if (p->failed || p->postponed || (!count && close == ']')) return irv_const_poison(type);
  return count ? irv_const_aggregate(type, p->values.items + base) : irv_const_null(type);
}

static irv_value *read_aggregate(irv_ll_parser *p, const irv_type *type) {
  const char *at = here(p);
  if (take(p, '['))
    return type->kind == IRV_TYPE_ARRAY ? read_elements(p, at, type, ']')
                                        : misfit(p, at, "an array", type);
  const bool angled = take(p, '<');
  if (!take(p, '{'))
    return irv_type_is_vector(type) && !type->scalable ? read_elements(p, at, type, '>')
                                                       : misfit(p, at, "a list of lanes", type);
  if (type->kind != IRV_TYPE_STRUCT || type->packed != angled)
    return misfit(p, at, angled ? "a packed struct" : "a struct", type);
  irv_value *value = read_elements(p, at, type, '}');
  if (angled) expect(p, '>');
  return value;
}

static irv_value *read_bytes(irv_ll_parser *p, const char *at, const irv_type *type) {
  if (!looking_at(p, IRV_LL_STRING)) irv_ll_expected(p, "a string");
  irv_ll_unescape(&p->lexer.token, &p->scratch);
  if (type->kind != IRV_TYPE_ARRAY || type->element->bits != 8 || type->count != p->scratch.size) {
    irv_ll_fail(p, at, "a string of %zu bytes cannot have type %s", p->scratch.size,
                irv_ll_spell_type(p, type));
    return irv_ll_no_value(p);
  }
  advance(p);
  return type->count ? irv_const_from_bytes(type, p->scratch.data) : irv_const_null(type);
}

static irv_value *read_splat(irv_ll_parser *p, const char *at, const irv_type *type) {
  expect(p, '(');
  irv_value *element = irv_ll_read_typed_constant(p);
  expect(p, ')');
  if (!irv_type_is_vector(type) || type->element != element->type)
    return misfit(p, at, "this splat", type);
  // Each lane is an operand, so a few bytes of text could ask for any amount of memory.
  if (!type->scalable && type->count > IRV_MAX_SPLAT_LANES)
    irv_ll_past_limit(p, at, "this splat is past the limit of 65536 lanes");
  return p->failed ? element : irv_const_splat(type, element);
}

static irv_value *read_global_wrapper(irv_ll_parser *p, irv_value_kind kind, const irv_type *type) {
  if (!looking_at(p, IRV_LL_GLOBAL)) irv_ll_expected(p, "a global's name");
  irv_value *global = irv_ll_read_value(p, type);
  return p->failed || p->postponed ? global : irv_const_wrapper(kind, type, &global, 1);
}

static irv_value *read_ptrauth(irv_ll_parser *p) {
  static const char *const rules[] = {"a pointer", "an i32 key", "an i64 discriminator",
                                      "an address discriminator", "a deactivation symbol"};
  static const uint32_t widths[] = {0, 32, 64, 0, 0};
  irv_value *operands[IRV_COUNT_OF(rules)];
  size_t count = 0;
  expect(p, '(');
  do {
    const char *at = here(p);
    const irv_value *operand = operands[count] = irv_ll_read_typed_constant(p);
    if (widths[count] ? operand->kind != IRV_VALUE_INT || operand->type->bits != widths[count]
                      : !irv_type_is_pointer(operand->type))
      irv_ll_fail(p, at, "ptrauth takes %s here", rules[count]);
  } while (++count < IRV_COUNT_OF(rules) && take(p, ','));
  if (count < 2) irv_ll_expected_char(p, ',');
  expect(p, ')');
  if (p->failed || p->postponed) return operands[0];
  return irv_const_wrapper(IRV_VALUE_PTRAUTH, operands[0]->type, operands, count);
}

static bool has_constants(const irv_ll_parser *p, const irv_type *type) {
  if (type->opaque) return p->options.llvm < IRV_SINCE_NO_OPAQUE_CONSTANTS;
  return type->kind > IRV_TYPE_METADATA && type->kind != IRV_TYPE_FUNCTION;
}

static irv_value *read_keyword_constant(irv_ll_parser *p, const irv_type *type) {
  const char *at = here(p);
  if (meaning(p, IRV_LL_OPCODES) >= 0) return irv_ll_read_expression(p);
  if (take_word(p, "true")) return irv_const_bool(p->context, true);
  if (take_word(p, "false")) return irv_const_bool(p->context, false);
  if (take_word(p, "null"))
    return irv_type_is_pointer(type) ? irv_const_null(type) : misfit(p, at, "null", type);
  if (take_word(p, "none"))
    return type->kind == IRV_TYPE_TOKEN ? irv_const_null(type) : misfit(p, at, "none", type);
  if (take_word(p, "poison"))
    return has_constants(p, type) ? irv_const_poison(type) : misfit(p, at, "poison", type);
  if (take_word(p, "undef"))
    return has_constants(p, type) ? irv_const_undef(type) : misfit(p, at, "undef", type);
  if (take_word(p, "zeroinitializer"))
    return has_constants(p, type) ? irv_const_null(type) : misfit(p, at, "zeroinitializer", type);
  if (take_word(p, "splat")) return read_splat(p, at, type);
  if (take_word(p, "c")) return read_bytes(p, at, type);
  if (take_word(p, "blockaddress")) return irv_ll_read_block_address(p, type);
  if (take_word(p, "dso_local_equivalent"))
    return read_global_wrapper(p, IRV_VALUE_DSO_LOCAL_EQUIVALENT, type);
  if (take_word(p, "no_cfi")) return read_global_wrapper(p, IRV_VALUE_NO_CFI, type);
  if (take_word(p, "ptrauth")) return read_ptrauth(p);
  if (take_word(p, "asm")) irv_ll_fail(p, at, "inline assembly can only be called");
  irv_ll_expected(p, "a value");
  return irv_ll_no_value(p);
}

irv_value *irv_ll_read_constant(irv_ll_parser *p, const irv_type *type) {
  const char *at = here(p);
  if (looking_at(p, IRV_LL_INTEGER) || looking_at(p, IRV_LL_FLOAT))
    return irv_ll_read_number(p, type);
  if (looking_at(p, IRV_LL_GLOBAL))
    return irv_type_is_pointer(type) ? irv_ll_use(p, &p->globals, irv_ll_read_id(p), type)
                                     : misfit(p, at, "a global", type);
  if (looking_at(p, IRV_LL_LOCAL)) irv_ll_fail(p, at, "a local value cannot stand here");
  descend(p, true);
  const bool is_aggregate = looking_at(p, '[') || looking_at(p, '{') || looking_at(p, '<');
  irv_value *value = is_aggregate ? read_aggregate(p, type) : read_keyword_constant(p, type);
  p->depth--;
  if (value->type != type)
    irv_ll_fail(p, at, "this constant has type %s, not %s", irv_ll_spell_type(p, value->type),
                irv_ll_spell_type(p, type));
  return value;
}

irv_value *irv_ll_read_typed_constant(irv_ll_parser *p) {
  return irv_ll_read_constant(p, irv_ll_read_type(p));
}

irv_value *irv_ll_read_value(irv_ll_parser *p, const irv_type *type) {
  if (!looking_at(p, IRV_LL_LOCAL) || !p->function) return irv_ll_read_constant(p, type);
  if (type->kind == IRV_TYPE_FUNCTION) return misfit(p, here(p), "a value", type);
  return irv_ll_use(p, &p->locals, irv_ll_read_id(p), type);
}

irv_value *irv_ll_read_operand(irv_ll_parser *p) {
  return irv_ll_read_value(p, irv_ll_read_type(p));
}
