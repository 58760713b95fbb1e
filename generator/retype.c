#include "generator/retype.h"

#include "generator/engine/constants.h"
#include "generator/engine/types.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/support/map.h"

typedef struct retyper {
  const irv_type *from, *to; // NULL when reshaping
  const irv_type *old_vector;
  uint32_t lanes;
  bool scalable;
  bool changed;
  irv_map values;
} retyper;

static bool is_vectorising(const retyper *r) { return !r->from && !r->old_vector; }

static const irv_type *new_type(retyper *r, const irv_type *type) {
  const irv_type *result = type;
  if (type->kind == IRV_TYPE_STRUCT && type->count == 2 && !type->name) {
    const irv_type *fields[] = {new_type(r, type->members[0]), new_type(r, type->members[1])};
    result = irv_type_struct(type->context, fields, 2, type->packed);
  } else if (r->from && irv_type_scalar(type) == r->from) {
    result = irv_type_with_scalar(type, r->to);
  } else if (is_vectorising(r)
                 ? irv_type_is_int(type) || irv_type_is_float(type)
                 : !r->from && irv_type_is_vector(type) && type->count == r->old_vector->count &&
                       type->scalable == r->old_vector->scalable) {
    result = irv_type_vector(irv_type_scalar(type), r->lanes, r->scalable);
  }
  r->changed |= result != type;
  return result;
}

// An infinity has the fraction's bits clear, and all of the exponent's set.
static uint64_t infinity_of(const irv_type *type) {
  return irv_const_low_bits(irv_gen_float(type, 1, 2000));
}

static irv_value *resized_float(const retyper *r, const irv_value *number) {
  const uint64_t sign = UINT64_C(1) << (r->from->bits - 1), bits = irv_const_low_bits(number),
                 infinity = infinity_of(r->from), unit = infinity & -infinity,
                 biased = (bits & ~sign) / unit, fraction = bits % unit;
  const int exponent = (int)IRV_MAX(biased, 1) - (int)(infinity / unit / 2) - __builtin_ctzll(unit);
  uint64_t result = infinity_of(r->to);
  if (biased * unit != infinity)
    result = irv_const_low_bits(
        irv_gen_float(r->to, (int64_t)(fraction + (biased ? unit : 0)), exponent));
  else if (fraction)
    result |= result >> 1;
  if (bits & sign) result |= UINT64_C(1) << (r->to->bits - 1);
  return irv_const_from_words(r->to, &result, 1);
}

static irv_value *resized_number(const retyper *r, const irv_value *number) {
  if (irv_type_is_float(r->from)) return resized_float(r, number);
  const irv_gen_bits bits = irv_gen_bits_of(number);
  const irv_gen_bits old_sign = (irv_gen_bits)1 << (r->from->bits - 1);
  const irv_gen_bits new_sign = (irv_gen_bits)1 << (r->to->bits - 1);
  const irv_gen_bits marks[][2] = {
      {r->from->bits, r->to->bits}, {old_sign, new_sign}, {-old_sign, -new_sign}};
  for (size_t i = 0; bits + 2 > 4 && i < IRV_COUNT_OF(marks); i++)
    if (bits - marks[i][0] + 2 <= 3)
      return irv_gen_exactly(r->to, bits - marks[i][0] + marks[i][1]);
  return irv_gen_exactly(r->to, bits);
}

// Returns a constant at its new type, or NULL.
static irv_value *new_constant(retyper *r, irv_value *constant) {
  const irv_type *type = new_type(r, constant->type);
  if (type == constant->type) return constant;
  if (constant->kind == IRV_VALUE_POISON) return irv_const_poison(type);
  if (constant->kind == IRV_VALUE_UNDEF) return irv_const_undef(type);
  if (constant->kind == IRV_VALUE_NULL) return irv_const_null(type);
  if (constant->kind == IRV_VALUE_INT || constant->kind == IRV_VALUE_FLOAT)
    return r->from ? resized_number(r, constant) : irv_const_splat(type, constant);
  if (constant->kind != IRV_VALUE_AGGREGATE && constant->kind != IRV_VALUE_SPLAT) return NULL;
  if (type->count > IRV_GEN_MAX_LANES) return NULL;
  irv_value *elements[IRV_GEN_MAX_LANES];
  for (uint32_t i = 0; i < type->count; i++)
    if (!(elements[i] = new_constant(r, irv_operand(constant, i % constant->num_operands))))
      return NULL;
  if (type->scalable) return irv_const_splat(type, elements[0]);
  return irv_const_aggregate(type, elements);
}

// Returns a shuffle's mask for vectors of the new length, or NULL.
static irv_value *new_mask(retyper *r, const irv_inst *shuffle) {
  irv_value *mask = irv_inst_operand(shuffle, 2);
  if (r->from) return mask;
  const irv_type *type = new_type(r, mask->type), *from = irv_inst_operand(shuffle, 0)->type,
                 *to = new_type(r, from);
  if (type->scalable != to->scalable) return NULL;
  if (mask->kind != IRV_VALUE_AGGREGATE) return new_constant(r, mask);
  if (type->scalable || type->count > IRV_GEN_MAX_LANES) return NULL;
  irv_value *lanes[IRV_GEN_MAX_LANES];
  for (uint64_t i = 0, old; i < type->count; i++) {
    lanes[i] = irv_operand(mask, i % mask->num_operands);
    if (irv_const_to_uint(lanes[i], &old))
      lanes[i] = irv_const_uint(type->element,
                                old / from->count * to->count +
                                    (old % from->count + i / mask->num_operands * from->count) %
                                        to->count);
  }
  return irv_const_aggregate(type, lanes);
}

static bool moves_bytes(irv_intrinsic intrinsic) {
  return intrinsic >= IRV_INTRINSIC_MEMCPY && intrinsic <= IRV_INTRINSIC_MEMSET_INLINE;
}

// Says whether an operand keeps its type whatever happens to the others.
static bool is_fixed(const irv_inst *inst, uint32_t index) {
  if (inst->op.code == IRV_OP_SHUFFLEVECTOR) return index == 2;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (inst->op.code == IRV_OP_ALLOCA || inst->op.code == IRV_OP_GEP || moves_bytes(intrinsic))
    return irv_is_constant(irv_inst_operand(inst, index)) && !irv_type_is_vector(inst->value.type);
  return intrinsic > IRV_UNKNOWN_INTRINSIC && index < irv_call_num_arguments(inst) &&
         irv_intrinsic_wants_immediate(intrinsic, index);
}

// Says whether an intrinsic works on each lane of numbers of any width.
static bool is_generic(irv_intrinsic intrinsic) {
  const irv_intrinsic_info *info = &irv_intrinsics[intrinsic];
  return info->traits & IRV_INTRINSIC_SPECULATABLE && !strpbrk(info->overloads, "pa") &&
         !strstr(info->name, "fix") && intrinsic != IRV_INTRINSIC_VSCALE &&
         intrinsic != IRV_INTRINSIC_STEPVECTOR;
}

static const irv_type *new_function_type(retyper *r, const irv_type *type) {
  const irv_type *parameters[IRV_GEN_MAX_LANES];
  if (type->variadic || type->num_members > IRV_COUNT_OF(parameters)) return NULL;
  for (uint32_t i = 0; i < type->num_members; i++) parameters[i] = new_type(r, type->members[i]);
  return irv_type_function(new_type(r, type->element), parameters, type->num_members, false);
}

// Returns the attributes without those that may be of a type that has changed.
static const irv_attr_list *new_attrs(const irv_attr_list *list, const irv_type *old,
                                      const irv_type *type) {
  irv_context *context = type->context;
  const irv_attr_set *sets[IRV_GEN_MAX_LANES];
  const uint32_t count = IRV_MIN(type->num_members, IRV_GEN_MAX_LANES);
  for (uint32_t i = 0; i < count; i++)
    sets[i] = type->members[i] == old->members[i]
                  ? irv_attr_set_remove(context, irv_attrs_of_parameter(list, i), IRV_ATTR_RETURNED)
                  : NULL;
  const irv_attr_set *set =
      irv_attr_set_remove(context, irv_attrs_of_function(list), IRV_ATTR_ALLOCSIZE);
  return irv_attr_list_get(context, irv_attr_set_remove(context, set, IRV_ATTR_ALLOCKIND),
                           type->element == old->element ? irv_attrs_of_result(list) : NULL, sets,
                           count);
}

// Returns the type that a call has at the new types, or NULL. For an intrinsic it stores the
// overloads.
static const irv_type *new_call_type(retyper *r, const irv_inst *call,
                                     const irv_type *overloads[IRV_MAX_OVERLOADS]) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  const irv_type *old = call->op.type, *type = old;
  if (call->op.code != IRV_OP_CALL || call->op.bundles || call->op.tail == IRV_TAIL_MUST ||
      old->variadic || intrinsic == IRV_UNKNOWN_INTRINSIC ||
      (intrinsic && !irv_intrinsic_match(intrinsic, old, overloads)))
    return NULL;
  if (intrinsic && is_generic(intrinsic)) {
    const size_t count = strlen(irv_intrinsics[intrinsic].overloads);
    for (size_t i = 0; i < count; i++) overloads[i] = new_type(r, overloads[i]);
    if (is_vectorising(r) && count != 1) return NULL;
    if (intrinsic == IRV_INTRINSIC_BSWAP && irv_gen_width(overloads[0]) % 16) return NULL;
    type = irv_intrinsic_type(old->context, intrinsic, overloads);
  } else if (r->from && moves_bytes(intrinsic) && !is_fixed(call, 2)) {
    const size_t length = strlen(irv_intrinsics[intrinsic].overloads) - 1;
    overloads[length] = new_type(r, overloads[length]);
    type = irv_intrinsic_type(old->context, intrinsic, overloads);
  } else if (!intrinsic && irv_call_function(call) && !irv_call_function(call)->first) {
    if (!(type = new_function_type(r, old))) return NULL;
  }
  for (uint32_t i = 0; i < old->num_members; i++)
    if (type->members[i] != (is_fixed(call, i) ? old->members[i] : new_type(r, old->members[i])))
      return NULL;
  return type->element == new_type(r, old->element) ? type : NULL;
}

static bool has_distinct_cases(retyper *r, const irv_inst *inst) {
  irv_map seen = {0};
  bool are_distinct = true;
  for (uint32_t i = 0; i < irv_switch_count(inst); i++)
    are_distinct &= irv_map_add(&seen, new_constant(r, irv_switch_value(inst, i)));
  irv_map_free(&seen);
  return are_distinct;
}

// Says whether an instruction, some of whose types change, is still valid then.
static bool stays_valid(retyper *r, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const irv_type *type = new_type(r, inst->value.type);
  const irv_type *first =
      inst->value.num_operands ? new_type(r, irv_inst_operand(inst, 0)->type) : type;
  const bool keeps_scalars = !is_vectorising(r);
  if (irv_opcodes[code].form == IRV_FORM_CAST)
    return code != IRV_OP_PTRTOADDR && irv_cast_is_valid(code, first, type);
  if (irv_opcodes[code].form == IRV_FORM_COMPARE) return keeps_scalars || irv_type_is_vector(first);
  switch (code) {
  case IRV_OP_RET:
  case IRV_OP_PHI: return true;
  case IRV_OP_SELECT: return keeps_scalars || irv_type_is_vector(type);
  case IRV_OP_EXTRACTVALUE: return irv_indexed_type(first, inst->op.indices) == type;
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_INSERTELEMENT: return keeps_scalars;
  case IRV_OP_SHUFFLEVECTOR: return keeps_scalars && new_mask(r, inst);
  case IRV_OP_GEP: return r->from;
  case IRV_OP_SWITCH: return r->from && has_distinct_cases(r, inst);
  case IRV_OP_LOAD:
  case IRV_OP_STORE: return !inst->op.ordering;
  default: return irv_opcodes[code].form != IRV_FORM_OTHER;
  }
}

static bool can_retype(retyper *r, const irv_inst *inst) {
  const irv_type *type = inst->value.type, *overloads[IRV_MAX_OVERLOADS];
  if ((is_vectorising(r) && irv_type_is_vector(type)) ||
      irv_opcode_has(inst->op.code, IRV_TRAIT_PAD))
    return false;
  bool changes = new_type(r, type) != type;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    irv_value *operand = irv_inst_operand(inst, i);
    if ((is_vectorising(r) && irv_type_is_vector(operand->type)) ||
        operand->kind == IRV_VALUE_METADATA)
      return false;
    if (is_fixed(inst, i)) continue;
    if (irv_is_constant(operand) && !new_constant(r, operand)) return false;
    changes |= new_type(r, operand->type) != operand->type;
  }
  if (irv_inst_is_call(inst)) return new_call_type(r, inst, overloads);
  return !changes || stays_valid(r, inst);
}

static void copy_inst(retyper *r, const irv_inst *inst, irv_block *block) {
  irv_operation op = inst->op;
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  irv_inst *copy = irv_inst_create(irv_at_end(block), &op, new_type(r, inst->value.type), NULL, 0);
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    irv_value *operand = irv_inst_operand(inst, i);
    irv_inst_append_operand(
        copy, irv_is_constant(operand) && !is_fixed(inst, i) ? new_constant(r, operand) : operand);
  }
  if (op.code == IRV_OP_SHUFFLEVECTOR && new_mask(r, inst))
    irv_set_operand(&copy->value, 2, new_mask(r, inst));
  // Objects and steps keep pace with what is stored in them, but for those that count bytes.
  if ((op.code == IRV_OP_ALLOCA || (op.code == IRV_OP_GEP && op.type->bits > 8)) &&
      irv_type_is_number(irv_type_scalar(op.type)))
    copy->op.type = new_type(r, op.type);
  const irv_type *type = irv_inst_is_call(inst) ? new_call_type(r, inst, overloads) : NULL;
  if (type && type != op.type) {
    const irv_function *old = irv_call_function(inst);
    irv_module *module = old->global.module;
    irv_function *callee = old->intrinsic ? irv_intrinsic_declare(module, old->intrinsic, overloads)
                                          : irv_function_create(module, "retyped", type);
    if (!old->intrinsic) {
      callee->global.props.attrs = new_attrs(old->global.props.attrs, op.type, type);
      callee->global.props.calling_convention = op.calling_convention;
    }
    irv_set_operand(&copy->value, copy->value.num_operands - 1, irv_function_value(callee));
    copy->op.attrs = new_attrs(op.attrs, op.type, type);
    copy->op.type = type;
  }
  irv_value_set_name(&copy->value, inst->value.name);
  irv_map_put(&r->values, inst, copy);
}

static irv_function *copy_function(retyper *r, const irv_function *old, const irv_type *type) {
  irv_function *function = irv_function_create(old->global.module, NULL, type);
  function->global.props.attrs = new_attrs(old->global.props.attrs, irv_function_type(old), type);
  for (uint32_t i = 0; i < old->num_arguments; i++) {
    irv_map_put(&r->values, irv_function_argument(old, i), irv_function_argument(function, i));
    irv_value_set_name(irv_function_argument(function, i), irv_function_argument(old, i)->name);
  }
  IRV_FOR_EACH_BLOCK (block, old) {
    irv_block *copy = irv_block_append(function, NULL);
    irv_value_set_name(&copy->value, block->value.name);
    irv_map_put(&r->values, block, copy);
    IRV_FOR_EACH_INST (inst, block) copy_inst(r, inst, copy);
  }
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      for (uint32_t i = 0; i < inst->value.num_operands; i++) {
        irv_value *mapped = irv_map_get(&r->values, irv_inst_operand(inst, i));
        if (mapped) irv_set_operand(&inst->value, i, mapped);
      }
    }
  }
  return function;
}

static irv_function *retype(retyper *r, irv_function *old) {
  const irv_value *value = irv_function_value(old);
  const irv_type *type = new_function_type(r, irv_function_type(old));
  if (!type || value->uses || value->has_handle || irv_has_metadata(value) ||
      old->global.props.comdat || old->global.props.gc)
    return NULL;
  IRV_FOR_EACH_BLOCK (block, old) {
    IRV_FOR_EACH_INST (inst, block)
      if (!can_retype(r, inst)) return NULL;
  }
  if (!r->changed) return NULL;
  irv_function *function = copy_function(r, old, type);
  irv_map_free(&r->values);
  const irv_symbol *name = value->name;
  irv_global_move(&function->global, &old->global);
  irv_global_erase(&old->global);
  irv_value_set_name(irv_function_value(function), name);
  return function;
}

irv_function *irv_function_resize(irv_function *function, const irv_type *from,
                                  const irv_type *to) {
  return from->bits != 1 && irv_type_is_int(from) == irv_type_is_int(to)
             ? retype(&(retyper){from, to}, function)
             : NULL;
}

irv_function *irv_function_reshape(irv_function *function, const irv_type *old, uint32_t lanes,
                                   bool scalable) {
  return retype(&(retyper){.old_vector = old, .lanes = lanes, .scalable = scalable}, function);
}
