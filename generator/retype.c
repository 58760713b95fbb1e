#include "generator/retype.h"

#include "generator/engine/constants.h"
#include "generator/engine/types.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/support/map.h"

typedef struct retyper {
  const irv_type *from, *to; // NULL when vectorising
  uint32_t lanes;
  bool changed;
  irv_map values;
} retyper;

static const irv_type *new_type(retyper *r, const irv_type *type) {
  const irv_type *result = type;
  if (type->kind == IRV_TYPE_STRUCT && type->count == 2 && !type->name) {
    const irv_type *fields[] = {new_type(r, type->members[0]), new_type(r, type->members[1])};
    result = irv_type_struct(type->context, fields, 2, type->packed);
  } else if (r->from && irv_type_scalar(type) == r->from) {
    result = irv_type_with_scalar(type, r->to);
  } else if (!r->from && (irv_type_is_int(type) || irv_type_is_float(type))) {
    result = irv_type_vector(type, r->lanes, false);
  }
  r->changed |= result != type;
  return result;
}

static irv_value *resized_number(const retyper *r, const irv_value *number) {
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
  if (constant->kind != IRV_VALUE_AGGREGATE || type->count > IRV_GEN_MAX_LANES) return NULL;
  irv_value *elements[IRV_GEN_MAX_LANES];
  for (uint32_t i = 0; i < type->count; i++)
    if (!(elements[i] = new_constant(r, irv_operand(constant, i)))) return NULL;
  return irv_const_aggregate(type, elements);
}

// Says whether an operand keeps its type whatever happens to the others.
static bool is_fixed(const irv_inst *inst, uint32_t index) {
  if (inst->op.code == IRV_OP_SHUFFLEVECTOR) return index == 2;
  if (inst->op.code == IRV_OP_ALLOCA) return irv_is_constant(irv_inst_operand(inst, 0));
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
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
    if (!r->from && count != 1) return NULL;
    if (intrinsic == IRV_INTRINSIC_BSWAP && irv_gen_width(overloads[0]) % 16) return NULL;
    type = irv_intrinsic_type(old->context, intrinsic, overloads);
  }
  for (uint32_t i = 0; i < old->num_members; i++)
    if (type->members[i] != (is_fixed(call, i) ? old->members[i] : new_type(r, old->members[i])))
      return NULL;
  return type->element == new_type(r, old->element) ? type : NULL;
}

// Says whether an instruction, some of whose types change, is still valid then.
static bool stays_valid(retyper *r, const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const irv_type *type = new_type(r, inst->value.type);
  const irv_type *first =
      inst->value.num_operands ? new_type(r, irv_inst_operand(inst, 0)->type) : type;
  const bool resizing = r->from;
  if (irv_opcodes[code].form == IRV_FORM_CAST)
    return code != IRV_OP_PTRTOADDR && irv_cast_is_valid(code, first, type);
  if (irv_opcodes[code].form == IRV_FORM_COMPARE) return resizing || irv_type_is_vector(first);
  switch (code) {
  case IRV_OP_RET:
  case IRV_OP_PHI: return true;
  case IRV_OP_SELECT: return resizing || irv_type_is_vector(type);
  case IRV_OP_EXTRACTVALUE: return irv_indexed_type(first, inst->op.indices) == type;
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_INSERTELEMENT:
  case IRV_OP_SHUFFLEVECTOR: return resizing;
  // A narrower access stays within its object.
  case IRV_OP_LOAD:
  case IRV_OP_STORE:
    return resizing && !inst->op.ordering && r->to->bits % 8 == 0 && r->to->bits < r->from->bits;
  default: return irv_opcodes[code].form != IRV_FORM_OTHER;
  }
}

static bool can_retype(retyper *r, const irv_inst *inst) {
  const irv_type *type = inst->value.type, *overloads[IRV_MAX_OVERLOADS];
  if ((!r->from && irv_type_is_vector(type)) || irv_opcode_has(inst->op.code, IRV_TRAIT_PAD))
    return false;
  bool changes = new_type(r, type) != type;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    irv_value *operand = irv_inst_operand(inst, i);
    if ((!r->from && irv_type_is_vector(operand->type)) || operand->kind == IRV_VALUE_METADATA)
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
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (intrinsic && new_call_type(r, inst, overloads)) {
    irv_function *callee =
        irv_intrinsic_declare(block->function->global.module, intrinsic, overloads);
    irv_set_operand(&copy->value, copy->value.num_operands - 1, irv_function_value(callee));
    if (copy->op.type != irv_function_type(callee)) copy->op.attrs = NULL;
    copy->op.type = irv_function_type(callee);
  }
  irv_value_set_name(&copy->value, inst->value.name);
  irv_map_put(&r->values, inst, copy);
}

static irv_function *copy_function(retyper *r, const irv_function *old, const irv_type *type) {
  irv_function *function = irv_function_create(old->global.module, NULL, type);
  // Attributes of the parameters and the result may be of the old types.
  function->global.props.attrs = irv_attr_list_get(
      type->context,
      irv_attr_set_remove(type->context, irv_attrs_of_function(old->global.props.attrs),
                          IRV_ATTR_ALLOCSIZE),
      NULL, NULL, 0);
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
  const irv_type *type = irv_function_type(old), *parameters[IRV_GEN_MAX_LANES];
  const irv_attr_set *attrs = irv_attrs_of_function(old->global.props.attrs);
  if (value->uses || value->has_handle || irv_has_metadata(value) || type->variadic ||
      old->global.props.comdat || old->global.props.gc || irv_attr_has(attrs, IRV_ATTR_ALLOCKIND) ||
      type->num_members > IRV_COUNT_OF(parameters))
    return NULL;
  IRV_FOR_EACH_BLOCK (block, old) {
    IRV_FOR_EACH_INST (inst, block)
      if (!can_retype(r, inst)) return NULL;
  }
  for (uint32_t i = 0; i < type->num_members; i++) parameters[i] = new_type(r, type->members[i]);
  type = irv_type_function(new_type(r, type->element), parameters, type->num_members, false);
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
  return from->bits > 1 ? retype(&(retyper){from, to}, function) : NULL;
}

irv_function *irv_function_vectorise(irv_function *function, uint32_t lanes) {
  return retype(&(retyper){.lanes = lanes}, function);
}
