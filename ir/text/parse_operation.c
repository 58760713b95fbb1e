// What instructions and constant expressions share: flags, predicates, and the types of operands.
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/text/parser.h"

irv_flags irv_ll_take_flags(irv_ll_parser *p, irv_flags allowed) {
  irv_flags flags = 0;
  for (int bit; (bit = meaning(p, IRV_LL_FLAGS)) >= 0; advance(p)) {
    const irv_flags flag = bit == IRV_NUM_FLAGS ? IRV_FLAGS_FAST : 1U << bit;
    if (flag & ~allowed) break;
    flags |= flag;
  }
  return flags & IRV_FLAG_INBOUNDS ? flags | IRV_FLAG_NUSW : flags;
}

irv_predicate irv_ll_read_predicate(irv_ll_parser *p, irv_opcode code) {
  return (irv_predicate)expect_meaning(
      p, code == IRV_OP_ICMP ? IRV_LL_INT_PREDICATES : IRV_LL_FLOAT_PREDICATES, "a predicate");
}

const irv_indices *irv_ll_read_path(irv_ll_parser *p) {
  const size_t base = p->numbers.count;
  expect(p, ',');
  do IRV_PUSH(p->numbers, irv_ll_read_unsigned(p, 32));
  while (irv_ll_take_comma(p));
  const size_t count = p->numbers.count - base;
  p->numbers.count = base;
  return irv_indices_get(p->context, p->numbers.items + base, count);
}

static bool same_lanes(const irv_type *a, const irv_type *b) {
  return irv_type_is_vector(a) && irv_type_is_vector(b) && a->count == b->count &&
         a->scalable == b->scalable;
}

static const char *gep_fault(const irv_operation *op, irv_value *const *operands, size_t count) {
  const irv_type *shape = operands[0]->type;
  const irv_type *type = op->type;
  if (count > 1 && !type->sized) return "the source element type has no size";
  for (size_t i = 1; i < count; i++) {
    const irv_type *index = operands[i]->type;
    if (!irv_type_is_int_like(index)) return "an index is no integer";
    if (irv_type_is_vector(index)) {
      if (irv_type_is_vector(shape) && !same_lanes(shape, index))
        return "its vectors differ in length";
      shape = index;
    }
    if (i > 1 && !(type = irv_gep_step(type, operands[i]))) return "an index leads nowhere";
  }
  return NULL;
}

static const char *select_fault(irv_value *const *operands) {
  const irv_type *condition = operands[0]->type;
  if (operands[1]->type != operands[2]->type) return "its values differ in type";
  if (operands[1]->type->kind == IRV_TYPE_TOKEN) return "it cannot choose a token";
  if (!irv_type_is_bool(irv_type_scalar(condition))) return "the condition is not i1";
  if (irv_type_is_vector(condition) && !same_lanes(condition, operands[1]->type))
    return "the condition and the values differ in length";
  return NULL;
}

static const char *shuffle_fault(irv_value *const *operands) {
  const irv_type *type = operands[0]->type;
  const irv_value *mask = operands[2];
  if (!irv_type_is_vector(type) || operands[1]->type != type)
    return "it takes two vectors of one type";
  if (!irv_type_is_vector(mask->type) || !irv_type_is_int_like(mask->type) ||
      mask->type->element->bits != 32 || mask->type->scalable != type->scalable)
    return "the mask is no vector of i32";
  if (mask->kind >= IRV_VALUE_NULL && mask->kind <= IRV_VALUE_POISON) return NULL;
  if (mask->kind != IRV_VALUE_AGGREGATE) return "the mask is no plain constant";
  for (size_t i = 0; i < mask->num_operands; i++) {
    const irv_value *lane = irv_operand(mask, i);
    if (lane->kind == IRV_VALUE_UNDEF || lane->kind == IRV_VALUE_POISON) continue;
    if (lane->kind != IRV_VALUE_INT || irv_const_low_bits(lane) >= 2 * type->count)
      return "the mask names a lane that is not there";
  }
  return NULL;
}

// Returns what is wrong with the types of the operands, or NULL.
static const char *fault_of(const irv_operation *op, irv_value *const *operands, size_t count) {
  const irv_type *first = count ? operands[0]->type : NULL;
  const irv_type *last = count ? operands[count - 1]->type : NULL;
  switch (op->code) {
  case IRV_OP_GEP: return gep_fault(op, operands, count);
  case IRV_OP_SELECT: return select_fault(operands);
  case IRV_OP_SHUFFLEVECTOR: return shuffle_fault(operands);
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_INSERTELEMENT:
    if (!irv_type_is_vector(first)) return "the first operand is no vector";
    if (count == 3 && operands[1]->type != first->element) return "the element has another type";
    return irv_type_is_int(last) ? NULL : "the index is no integer";
  case IRV_OP_EXTRACTVALUE:
  case IRV_OP_INSERTVALUE: {
    const irv_type *field = irv_indexed_type(first, op->indices);
    if (!field) return "the indices lead nowhere";
    return count == 1 || field == last ? NULL : "the field has another type";
  }
  default: {
    const irv_form form = irv_opcodes[op->code].form;
    const bool is_pair = form == IRV_FORM_BINARY || form == IRV_FORM_COMPARE;
    return is_pair && first != last ? "the operands differ in type" : NULL;
  }
  }
}

// Since LLVM 17 an undef lane of a mask is read as poison.
static irv_value *with_poison_lanes(irv_ll_parser *p, irv_value *mask) {
  if (mask->kind == IRV_VALUE_UNDEF) return irv_const_poison(mask->type);
  if (mask->kind != IRV_VALUE_AGGREGATE) return mask;
  const size_t base = p->values.count;
  for (size_t i = 0; i < mask->num_operands; i++) {
    irv_value *lane = irv_operand(mask, i);
    push_value(p, lane->kind == IRV_VALUE_UNDEF ? irv_const_poison(lane->type) : lane);
  }
  p->values.count = base;
  return irv_const_aggregate(mask->type, p->values.items + base);
}

const irv_type *irv_ll_check_operation(irv_ll_parser *p, const char *at, const irv_operation *op,
                                       size_t base, const irv_type *written) {
  if (p->failed) return irv_type_int(p->context, 1);
  const irv_opcode_info *info = &irv_opcodes[op->code];
  const size_t count = p->values.count - base;
  irv_value *const *operands = count ? p->values.items + base : NULL;
  const irv_type *first = count ? operands[0]->type : NULL;
  const char *fault;
  if (count < info->min_operands || count > info->max_operands)
    irv_ll_fail(p, at, "%s has the wrong number of operands", info->name);
  else if (info->form == IRV_FORM_CAST && !irv_cast_is_valid(op->code, first, written))
    irv_ll_fail(p, at, "%s cannot turn %s into %s", info->name, irv_ll_spell_type(p, first),
                irv_ll_spell_type(p, written));
  else if (first && !irv_domain_holds(info->operand, first))
    irv_ll_fail(p, at, "%s cannot take %s", info->name, irv_ll_spell_type(p, first));
  else if ((fault = fault_of(op, operands, count)))
    irv_ll_fail(p, at, "invalid %s: %s", info->name, fault);
  if (p->failed) return irv_type_int(p->context, 1);
  if (written) return written;
  const irv_type *type = irv_operation_result_type(p->context, op, operands, count);
  if (op->code == IRV_OP_SHUFFLEVECTOR && p->options.llvm >= IRV_SINCE_POISON_MASK_LANES) {
    irv_value *mask = with_poison_lanes(p, operands[2]);
    p->values.items[base + 2] = mask;
  }
  return type;
}

static const irv_indices *read_inrange(irv_ll_parser *p) {
  const char *at = here(p);
  expect(p, '(');
  const int64_t low = irv_ll_read_signed(p, 64);
  expect(p, ',');
  const int64_t high = irv_ll_read_signed(p, 64);
  expect(p, ')');
  if (low >= high) irv_ll_fail(p, at, "inrange must end after it starts");
  return irv_indices_get(p->context, (const uint64_t[]){(uint64_t)low, (uint64_t)high}, 2);
}

// Returns the element that `shufflevector (insertelement (_, x, 0), _, zeroinitializer)` spreads,
// which is how releases before 18 write a scalable splat; else NULL.
static irv_value *spread_element(const irv_operation *op, const irv_type *type,
                                 irv_value *const *operands) {
  if (op->code != IRV_OP_SHUFFLEVECTOR || !type->scalable || !irv_const_is_null(operands[2]))
    return NULL;
  const irv_operation *inner = irv_operation_of(operands[0]);
  if (!inner || inner->code != IRV_OP_INSERTELEMENT ||
      !irv_const_is_null(irv_operand(operands[0], 2)))
    return NULL;
  return irv_operand(operands[0], 1);
}

irv_value *irv_ll_read_expression(irv_ll_parser *p) {
  const char *at = here(p);
  irv_operation op = {.code = (irv_opcode)expect_meaning(p, IRV_LL_OPCODES, "an opcode")};
  const irv_opcode_info *info = &irv_opcodes[op.code];
  if (!irv_ll_expression_until(op.code))
    irv_ll_fail(p, at, "%s is no constant expression", info->name);
  if (info->form != IRV_FORM_CAST)
    op.flags = irv_ll_take_flags(p, info->flags & (IRV_FLAGS_GEP | IRV_FLAG_NSW | IRV_FLAG_EXACT));
  if (info->form == IRV_FORM_COMPARE) op.predicate = irv_ll_read_predicate(p, op.code);
  const bool is_gep = op.code == IRV_OP_GEP;
  if (is_gep && take_word(p, "inrange")) op.indices = read_inrange(p);
  expect(p, '(');
  if (is_gep) {
    op.type = irv_ll_read_type(p);
    expect(p, ',');
  }
  const bool has_path = op.code == IRV_OP_EXTRACTVALUE || op.code == IRV_OP_INSERTVALUE;
  const size_t base = p->values.count;
  size_t marked = 0; // the operand with the `inrange` of releases before 19
  do {
    if (is_gep && take_word(p, "inrange")) marked = p->values.count - base;
    push_value(p, irv_ll_read_typed_constant(p));
  } while (!(has_path && p->values.count - base == info->max_operands) && take(p, ','));
  if (has_path) op.indices = irv_ll_read_path(p);
  const irv_type *type = NULL;
  if (info->form == IRV_FORM_CAST) {
    EXPECT_WORD(p, "to");
    type = irv_ll_read_type(p);
  }
  expect(p, ')');
  type = irv_ll_check_operation(p, at, &op, base, type);
  irv_value *const *operands = p->values.items + base;
  const size_t count = p->values.count - base;
  p->values.count = base;
  if (p->failed || p->postponed) return irv_const_poison(type);

  uint64_t bounds[2];
  if (marked &&
      irv_ll_inrange_of_index(p->module->layout, op.type, operands, count, marked, bounds) &&
      (int64_t)bounds[0] < (int64_t)bounds[1])
    op.indices = irv_indices_get(p->context, bounds, 2);
  // Casts between typed pointers are no casts at all.
  if (op.code == IRV_OP_BITCAST && operands[0]->type == type) return operands[0];
  irv_value *element = spread_element(&op, type, operands);
  return element ? irv_const_splat(type, element)
                 : irv_const_expression(&op, type, operands, count);
}
