// Edits that give a whole function simpler types: one width for another, or fewer lanes.
#include "corpus/reduce/edits/surgery.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"

enum { MOST_LANES_TRIED = 4, MOST_FIELDS = 4 };

typedef struct retyping {
  uint32_t from_bits, to_bits; // 0 leaves widths alone
  uint32_t lanes;              // 0 leaves vectors alone, and 1 makes them scalars
  uint32_t first_lane;         // of each constant
  irv_map values;
  irv_module *module;
} retyping;

static const irv_type *new_plain_type(const retyping *r, const irv_type *type) {
  const irv_type *scalar = irv_type_scalar(type);
  if (irv_type_is_int(scalar) && scalar->bits == r->from_bits)
    scalar = irv_type_int(type->context, r->to_bits);
  if (!irv_type_is_vector(type) || !r->lanes) return irv_type_with_scalar(type, scalar);
  return r->lanes == 1 ? scalar
                       : irv_type_vector(scalar, IRV_MIN(r->lanes, type->count), type->scalable);
}

static const irv_type *new_type(const retyping *r, const irv_type *type) {
  const irv_type *members[MOST_FIELDS];
  const bool is_function = type->kind == IRV_TYPE_FUNCTION;
  if (type->kind == IRV_TYPE_STRUCT && !type->name && type->num_members <= MOST_FIELDS) {
    for (uint32_t i = 0; i < type->num_members; i++)
      members[i] = new_plain_type(r, type->members[i]);
    return irv_type_struct(type->context, members, type->num_members, type->packed);
  }
  if (!is_function) return new_plain_type(r, type);
  const irv_type **parameters = IRV_NEW_ARRAY(const irv_type *, type->num_members + 1);
  for (uint32_t i = 0; i < type->num_members; i++) parameters[i] = new_type(r, type->members[i]);
  type =
      irv_type_function(new_type(r, type->element), parameters, type->num_members, type->variadic);
  free(parameters);
  return type;
}

// A number keeps its place: near zero, near the width, or near the signed boundary.
static irv_value *new_number(const irv_value *old, const irv_type *type) {
  if (old->type == type) return (irv_value *)old;
  if (old->kind != IRV_VALUE_INT)
    return old->kind == IRV_VALUE_UNDEF    ? irv_const_undef(type)
           : old->kind == IRV_VALUE_POISON ? irv_const_poison(type)
                                           : NULL;
  const uint32_t from = old->type->bits, to = type->bits;
  mpz_t number, top;
  mpz_inits(number, top, NULL);
  irv_const_to_mpz(old, true, number);
  if (mpz_cmp_ui(number, from - 2) >= 0 && mpz_cmp_ui(number, from) <= 0) {
    mpz_sub_ui(number, number, from - to);
  } else if (mpz_sizeinbase(number, 2) >= to) {
    // The high half comes from the top bits, and the low half from the bottom ones.
    mpz_fdiv_q_2exp(top, number, from - to / 2);
    mpz_mul_2exp(top, top, to - to / 2);
    mpz_fdiv_r_2exp(number, number, to - to / 2);
    mpz_add(number, number, top);
  }
  irv_value *constant = irv_const_from_mpz(type, number);
  mpz_clears(number, top, NULL);
  return constant;
}

static irv_value *new_constant(const retyping *r, irv_value *old) {
  const irv_type *type = new_type(r, old->type);
  if (type == old->type) return old;
  if (old->kind == IRV_VALUE_NULL) return irv_const_null(type);
  if (old->kind != IRV_VALUE_AGGREGATE || !irv_type_is_vector(old->type))
    return new_number(old, type);
  IRV_VEC(irv_value *) lanes = {0};
  bool ok = true;
  for (uint64_t i = 0; ok && i < (irv_type_is_vector(type) ? type->count : 1); i++) {
    IRV_PUSH(lanes, new_number(irv_operand(old, (r->first_lane + i) % old->num_operands),
                               irv_type_scalar(type)));
    ok = IRV_LAST(lanes);
  }
  irv_value *constant = !ok                        ? NULL
                        : irv_type_is_vector(type) ? irv_const_aggregate(type, lanes.items)
                                                   : lanes.items[0];
  IRV_VEC_FREE(lanes);
  return constant;
}

static irv_value *new_callee(const retyping *r, irv_function *callee) {
  const irv_type *type = new_type(r, irv_function_type(callee)), *overloads[IRV_MAX_OVERLOADS];
  if (type == irv_function_type(callee)) return irv_function_value(callee);
  if (callee->first || callee->intrinsic == IRV_UNKNOWN_INTRINSIC) return NULL;
  if (callee->intrinsic)
    return irv_intrinsic_match(callee->intrinsic, type, overloads)
               ? irv_function_value(irv_intrinsic_declare(r->module, callee->intrinsic, overloads))
               : NULL;
  irv_function *twin = irv_function_successor(callee, type);
  irv_value_set_name(irv_function_value(twin), callee->global.value.name);
  return irv_function_value(twin);
}

// Returns NULL if the value has no counterpart. An instruction's is a placeholder at first.
static irv_value *new_value(retyping *r, irv_value *old) {
  irv_value *value = irv_map_get(&r->values, old);
  if (value) return value;
  if (irv_as_function(old))
    value = new_callee(r, irv_as_function(old));
  else if (irv_is_constant(old))
    value = new_constant(r, old);
  if (value) irv_map_put(&r->values, old, value);
  return value;
}

// Returns the operand that an instruction has become the same as, or NULL.
static irv_value *collapsed(const irv_inst *old, const irv_type *type, irv_value *const *operands,
                            bool to_scalars) {
  const irv_opcode code = old->op.code;
  if (irv_opcodes[code].form == IRV_FORM_CAST && operands[0]->type == type) return operands[0];
  if (!to_scalars) return NULL;
  if (code == IRV_OP_INSERTELEMENT) return operands[1];
  return code == IRV_OP_EXTRACTELEMENT || code == IRV_OP_SHUFFLEVECTOR ? operands[0] : NULL;
}

static bool copy_inst(retyping *r, irv_inst *old, irv_block *block) {
  IRV_VEC(irv_value *) operands = {0};
  bool ok = true;
  for (uint32_t i = 0; ok && i < old->value.num_operands; i++) {
    IRV_PUSH(operands, new_value(r, irv_inst_operand(old, i)));
    ok = IRV_LAST(operands);
  }
  const irv_type *type = new_type(r, old->value.type);
  irv_value *placeholder = irv_map_get(&r->values, old);
  irv_value *value = ok ? collapsed(old, type, operands.items, r->lanes == 1) : NULL;
  if (ok && (!value || value->kind == IRV_VALUE_PLACEHOLDER)) {
    irv_operation operation = old->op;
    if (operation.type) operation.type = new_type(r, operation.type);
    value = &irv_inst_create(irv_at_end(block), &operation, type, operands.items, operands.count)
                 ->value;
    irv_attachments_copy(value, &old->value);
    irv_value_set_name(value, old->value.name);
  }
  if (ok && placeholder) irv_placeholder_resolve(placeholder, value);
  if (ok) irv_map_put(&r->values, old, value);
  IRV_VEC_FREE(operands);
  return ok;
}

// `at` and `count` are the two widths; or `at` is 0, and `count` lanes from lane `choice` remain.
static irv_function *retype(irv_function *function, const irv_edit *edit) {
  retyping r = {edit->at, edit->count, edit->at ? 0 : edit->count, edit->choice,
                .module = function->global.module};
  irv_function *successor =
      irv_function_successor(function, new_type(&r, irv_function_type(function)));
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    irv_map_put(&r.values, irv_function_argument(function, i), irv_function_argument(successor, i));
    irv_value_set_name(irv_function_argument(successor, i),
                       irv_function_argument(function, i)->name);
  }
  IRV_FOR_EACH_BLOCK (block, function)
    irv_map_put(&r.values, block, irv_block_append(successor, NULL));
  irv_insts insts = irv_insts_of(function);
  for (size_t i = 0; i < insts.count; i++)
    if (insts.items[i]->value.uses)
      irv_map_put(&r.values, insts.items[i],
                  irv_placeholder_create(new_type(&r, insts.items[i]->value.type)));
  size_t copied = 0;
  while (copied < insts.count &&
         copy_inst(&r, insts.items[copied], irv_map_get(&r.values, insts.items[copied]->block)))
    copied++;
  const bool ok = copied == insts.count;
  for (; copied < insts.count; copied++) {
    irv_value *placeholder = irv_map_get(&r.values, insts.items[copied]);
    if (placeholder) irv_placeholder_resolve(placeholder, irv_const_poison(placeholder->type));
  }
  IRV_VEC_FREE(insts);
  irv_map_free(&r.values);
  if (ok) return irv_function_hand_over(function, successor);
  irv_global_erase(&successor->global);
  return function;
}

static void list_for(const irv_type *type, irv_map *seen, irv_edits *edits) {
  static const uint32_t widths[] = {8, 7, 16, 32, 64};
  if (irv_type_is_vector(type) && irv_map_add(seen, seen)) {
    for (uint32_t lane = 0; lane < MOST_LANES_TRIED; lane++)
      IRV_PUSH(*edits, (irv_edit){retype, NULL, 0, 1, lane});
    for (uint32_t lane = 0; lane < MOST_LANES_TRIED; lane++)
      IRV_PUSH(*edits, (irv_edit){retype, NULL, 0, 2, lane});
  }
  type = irv_type_scalar(type);
  if (!irv_type_is_int(type) || type->bits <= 8 || !irv_map_add(seen, type)) return;
  for (size_t i = 0; i < IRV_COUNT_OF(widths); i++)
    if (widths[i] < type->bits) IRV_PUSH(*edits, (irv_edit){retype, NULL, type->bits, widths[i]});
}

void irv_list_type_edits(const irv_function *function, irv_edits *edits) {
  if (!irv_may_change_signature(function)) return;
  irv_map seen = {0};
  for (uint32_t i = 0; i < function->num_arguments; i++)
    list_for(irv_function_argument(function, i)->type, &seen, edits);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) list_for(inst->value.type, &seen, edits);
  }
  irv_map_free(&seen);
}
