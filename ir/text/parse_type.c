// Types. An identified struct is uniqued with its body, so one that is used before its definition
// is resolved by looking ahead for that. One that is only pointed to needs no resolving, which is
// how old recursive types read.
#include "ir/text/parser.h"

typedef struct named_type {
  irv_ll_id id;         // at its definition
  const char *body;     // after `type`
  const char *end;      // the token after the body
  const irv_type *type; // NULL until it is resolved
  bool waiting;         // for the types in its body
} named_type;

static const irv_type *read_any_type(irv_ll_parser *p);

static const irv_type *no_type(irv_ll_parser *p) { return irv_type_int(p->context, 1); }

static bool is_plain_element(const irv_type *type) {
  return type->kind > IRV_TYPE_TOKEN && type->kind != IRV_TYPE_FUNCTION;
}

void irv_ll_check_result_type(irv_ll_parser *p, const char *at, const irv_type *type) {
  if (type->kind == IRV_TYPE_LABEL || type->kind == IRV_TYPE_METADATA ||
      type->kind == IRV_TYPE_FUNCTION)
    irv_ll_fail(p, at, "a function cannot return %s", irv_ll_spell_type(p, type));
}

void irv_ll_check_parameter_type(irv_ll_parser *p, const char *at, const irv_type *type) {
  if (irv_type_is_void(type) || type->kind == IRV_TYPE_LABEL || type->kind == IRV_TYPE_FUNCTION)
    irv_ll_fail(p, at, "an argument cannot have type %s", irv_ll_spell_type(p, type));
}

// Returns `shape`, with the members from `base` on the stack, which it pops.
static const irv_type *with_members(irv_ll_parser *p, irv_type shape, size_t base) {
  shape.num_members = (uint32_t)(p->members.count - base);
  if (shape.kind == IRV_TYPE_STRUCT) shape.count = shape.num_members;
  if (shape.num_members) shape.members = p->members.items + base;
  p->members.count = base;
  return p->failed ? no_type(p) : irv_type_get(p->context, &shape);
}

// Reads a struct from its brace on.
static const irv_type *read_struct(irv_ll_parser *p, irv_type shape) {
  const size_t base = p->members.count;
  shape.kind = IRV_TYPE_STRUCT;
  expect(p, '{');
  if (!looking_at(p, '}')) do {
      const char *at = here(p);
      const irv_type *field = read_any_type(p);
      if (!is_plain_element(field))
        irv_ll_fail(p, at, "a struct cannot hold %s", irv_ll_spell_type(p, field));
      IRV_PUSH(p->members, field);
    } while (take(p, ','));
  expect(p, '}');
  if (shape.packed) expect(p, '>');
  return with_members(p, shape, base);
}

static const irv_type *read_array(irv_ll_parser *p) {
  const uint64_t count = irv_ll_read_unsigned(p, 64);
  EXPECT_WORD(p, "x");
  const char *at = here(p);
  const irv_type *element = read_any_type(p);
  if (!is_plain_element(element) || element->kind == IRV_TYPE_X86_AMX)
    irv_ll_fail(p, at, "an array cannot hold %s", irv_ll_spell_type(p, element));
  expect(p, ']');
  return p->failed ? no_type(p) : irv_type_array(element, count);
}

static const irv_type *read_vector(irv_ll_parser *p) {
  const bool scalable = take_word(p, "vscale");
  if (scalable) EXPECT_WORD(p, "x");
  const char *at = here(p);
  const uint64_t count = irv_ll_read_unsigned(p, 32);
  if (!count) irv_ll_fail(p, at, "a vector has at least one lane");
  EXPECT_WORD(p, "x");
  at = here(p);
  const irv_type *element = irv_ll_read_type(p);
  if (!irv_type_is_number(element) && !irv_type_is_pointer(element) &&
      element->kind != IRV_TYPE_TARGET)
    irv_ll_fail(p, at, "a vector cannot hold %s", irv_ll_spell_type(p, element));
  expect(p, '>');
  return p->failed ? no_type(p) : irv_type_vector(element, count, scalable);
}

static const irv_type *read_target(irv_ll_parser *p) {
  const size_t base = p->members.count;
  IRV_VEC(uint32_t) numbers = {0};
  expect(p, '(');
  const irv_symbol *name = irv_ll_read_string(p);
  while (take(p, ',')) {
    if (numbers.count || looking_at(p, IRV_LL_INTEGER)) {
      IRV_PUSH(numbers, (uint32_t)irv_ll_read_unsigned(p, 32));
    } else {
      const irv_type *parameter = read_any_type(p);
      IRV_PUSH(p->members, parameter);
    }
  }
  expect(p, ')');
  const irv_type shape = {
      .kind = IRV_TYPE_TARGET, .name = name, .numbers = numbers.items, .count = numbers.count};
  const irv_type *type = with_members(p, shape, base);
  IRV_VEC_FREE(numbers);
  return type;
}

// Reads the parameters of a function type, after the parenthesis.
static const irv_type *read_function(irv_ll_parser *p, const char *start, const irv_type *result) {
  const size_t base = p->members.count;
  irv_type shape = {.kind = IRV_TYPE_FUNCTION, .element = result};
  irv_ll_check_result_type(p, start, result);
  if (!looking_at(p, ')')) do {
      if ((shape.variadic = take(p, IRV_LL_DOTS))) break;
      const char *at = here(p);
      const irv_type *parameter = read_any_type(p);
      irv_ll_check_parameter_type(p, at, parameter);
      IRV_PUSH(p->members, parameter);
    } while (take(p, ','));
  expect(p, ')');
  return with_members(p, shape, base);
}

// Returns a named type. One that is not resolved yet is noted, and `{}` stands in for it.
static const irv_type *read_named(irv_ll_parser *p) {
  const irv_ll_id id = irv_ll_read_id(p);
  const named_type *named = *irv_ll_slot(&p->types, id);
  if (named && named->type) return named->type;
  IRV_PUSH(p->missing_types, id);
  if (!named) IRV_PUSH(p->type_uses, id);
  return irv_type_struct(p->context, NULL, 0, false);
}

static const irv_type *read_primary(irv_ll_parser *p) {
  if (looking_at(p, IRV_LL_INT_TYPE)) {
    const bool is_byte = *here(p) == 'b';
    const irv_type *type =
        (is_byte ? irv_type_byte : irv_type_int)(p->context, (uint32_t)p->lexer.token.number);
    if (is_byte) irv_ll_need_release(p, here(p), IRV_SINCE_BYTE_TYPE, "the byte type");
    advance(p);
    return type;
  }
  const int kind = meaning(p, IRV_LL_TYPES);
  if (kind >= 0) {
    advance(p);
    if (kind != IRV_TYPE_POINTER) return irv_type_simple(p->context, (irv_type_kind)kind);
    const uint32_t space = irv_ll_take_address_space(p, 0);
    if (looking_at(p, '*')) irv_ll_fail(p, here(p), "a pointer to ptr is written ptr");
    return irv_type_pointer(p->context, space);
  }
  if (looking_at(p, IRV_LL_LOCAL)) return read_named(p);
  if (looking_at(p, '{')) return read_struct(p, (irv_type){0});
  if (take(p, '[')) return read_array(p);
  if (take(p, '<'))
    return looking_at(p, '{') ? read_struct(p, (irv_type){.packed = true}) : read_vector(p);
  if (take_word(p, "target")) return read_target(p);
  if (take_word(p, "x86_mmx")) return irv_type_vector(irv_type_int(p->context, 64), 1, false);
  irv_ll_expected(p, "a type");
  return no_type(p);
}

// Reads any type, leaving in `missing_types` the unresolved names that it depends on.
static const irv_type *read_any_type(irv_ll_parser *p) {
  const char *start = here(p);
  const size_t missing = p->missing_types.count;
  descend(p, true);
  const irv_type *type = read_primary(p);
  for (;;) {
    if (take(p, '(')) {
      type = read_function(p, start, type);
    } else if (looking_at(p, '*') || token_is(p, IRV_LL_KEYWORD, "addrspace")) {
      if (type->kind <= IRV_TYPE_X86_AMX)
        irv_ll_fail(p, start, "there is no pointer to %s", irv_ll_spell_type(p, type));
      type = irv_type_pointer(p->context, irv_ll_take_address_space(p, 0));
      expect(p, '*');
      p->missing_types.count = missing;
    } else {
      break;
    }
  }
  p->depth--;
  if (type->depth > IRV_MAX_NESTING + 1) irv_ll_too_deep(p, start);
  return p->failed ? no_type(p) : type;
}

// Notes the definition of `id`, whose body is the present token.
static named_type *note_definition(irv_ll_parser *p, irv_ll_id id) {
  void **slot = irv_ll_slot(&p->types, id);
  if (!*slot) *slot = irv_pool_copy(&p->pool, &(named_type){id, here(p)}, sizeof(named_type));
  return *slot;
}

// Looks ahead for the definition of `id`. No text is searched twice.
static named_type *find_definition(irv_ll_parser *p, irv_ll_id id) {
  named_type *named = *irv_ll_slot(&p->types, id);
  if (named) return named;
  irv_ll_seek(p, IRV_MAX(p->types_scanned, p->text));
  while (!named && !looking_at(p, IRV_LL_END) && !looking_at(p, IRV_LL_BAD)) {
    if (!looking_at(p, IRV_LL_LOCAL)) {
      advance(p);
      continue;
    }
    const irv_ll_id found = irv_ll_read_id(p);
    if (!take(p, '=') || !take_word(p, "type")) continue;
    note_definition(p, found);
    named = *irv_ll_slot(&p->types, id);
  }
  p->types_scanned = here(p);
  if (!named) irv_ll_fail(p, id.at, "the type %s is not defined", irv_ll_spell_id(p, '%', id));
  return named;
}

static const irv_type *read_body(irv_ll_parser *p, irv_ll_id id) {
  irv_type shape = {.kind = IRV_TYPE_STRUCT, .name = id.name, .numbered = !id.name};
  if (!id.name) shape.name = irv_intern_text(p->context, irv_ll_spell_id(p, '%', id) + 1);
  if ((shape.opaque = take_word(p, "opaque"))) return irv_type_get(p->context, &shape);
  const char *start = here(p);
  shape.packed = take(p, '<');
  if (looking_at(p, '{')) return read_struct(p, shape);
  irv_ll_seek(p, start);
  return read_any_type(p);
}

// Resolves the missing types from `base` on, and all that they depend on. It moves the lexer.
static void resolve_missing(irv_ll_parser *p, size_t base) {
  while (p->missing_types.count > base && !p->failed) {
    const size_t count = p->missing_types.count;
    named_type *named = find_definition(p, IRV_LAST(p->missing_types));
    if (!named || named->type) {
      p->missing_types.count--;
      continue;
    }
    irv_ll_seek(p, named->body);
    descend(p, true);
    const irv_type *type = read_body(p, named->id);
    p->depth--;
    if (type->depth > IRV_MAX_NESTING + 1) irv_ll_too_deep(p, named->id.at);
    if (p->missing_types.count == count) {
      named->type = type;
      named->end = here(p);
    } else if (named->waiting) {
      irv_ll_fail(p, named->id.at, "the type %s contains itself",
                  irv_ll_spell_id(p, '%', named->id));
    }
    named->waiting = true;
  }
  p->missing_types.count = base;
}

const irv_type *irv_ll_read_result_type(irv_ll_parser *p) {
  const char *start = here(p);
  const size_t base = p->missing_types.count;
  const irv_type *type = read_any_type(p);
  if (p->missing_types.count == base) return type;
  resolve_missing(p, base);
  irv_ll_seek(p, start);
  return read_any_type(p);
}

const irv_type *irv_ll_read_type(irv_ll_parser *p) {
  const char *at = here(p);
  const irv_type *type = irv_ll_read_result_type(p);
  if (!irv_type_is_void(type)) return type;
  irv_ll_fail(p, at, "only a function's result may be void");
  return no_type(p);
}

void irv_ll_read_type_definition(irv_ll_parser *p) {
  const irv_ll_id id = irv_ll_read_id(p);
  expect(p, '=');
  EXPECT_WORD(p, "type");
  const named_type *named = note_definition(p, id);
  if (named->id.at != id.at)
    irv_ll_fail(p, id.at, "the type %s is defined twice", irv_ll_spell_id(p, '%', id));
  p->types_scanned = IRV_MAX(p->types_scanned, here(p));
  IRV_PUSH(p->missing_types, id);
  resolve_missing(p, 0);
  irv_ll_seek(p, named->end);
}

void irv_ll_finish_types(irv_ll_parser *p) {
  for (size_t i = 0; i < p->type_uses.count && !p->failed; i++) {
    const irv_ll_id id = p->type_uses.items[i];
    if (!*irv_ll_slot(&p->types, id))
      irv_ll_fail(p, id.at, "the type %s is not defined", irv_ll_spell_id(p, '%', id));
  }
}
