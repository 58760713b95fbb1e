#include "oracle/lower/fixed_length.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/support/vec.h"

enum { MAX_LANES = 1 << 14 };

typedef struct fixer {
  const irv_layout *layout;
  uint32_t vscale;
  const char *refusal;
  irv_map constants;
} fixer;

static const irv_type *refuse(fixer *f, const irv_type *type, const char *why) {
  if (!f->refusal) f->refusal = why;
  return type;
}

// A fixed vector is padded up to its alignment, which grows with its length. So where only sizes
// and offsets matter, an array stands for a scalable vector.
static const irv_type *array_for(fixer *f, const irv_type *vector) {
  const uint64_t bytes = irv_layout_alloc_size(f->layout, vector) * f->vscale;
  const uint64_t each = irv_layout_alloc_size(f->layout, vector->element);
  return irv_layout_bits(f->layout, vector->element) == 8 * each && bytes % each == 0
             ? irv_type_array(vector->element, bytes / each)
             : irv_type_array(irv_type_int(vector->context, 8), bytes);
}

static const irv_type *fixed_type(fixer *f, const irv_type *type, bool for_layout) {
  if (!type->has_scalable && type->kind != IRV_TYPE_FUNCTION) return type;
  if (type->kind == IRV_TYPE_TARGET) return refuse(f, type, "target type");
  if (irv_type_is_vector(type)) {
    if (type->count * f->vscale > MAX_LANES) return refuse(f, type, "a value that is too large");
    return for_layout ? array_for(f, type)
                      : irv_type_vector(type->element, type->count * f->vscale, false);
  }
  irv_type shape = *type;
  const irv_type **members = IRV_NEW_ARRAY(const irv_type *, type->num_members + 1);
  for (uint32_t i = 0; i < type->num_members; i++)
    members[i] = fixed_type(f, type->members[i], for_layout);
  if (type->num_members) shape.members = members;
  if (type->element) shape.element = fixed_type(f, type->element, for_layout);
  const irv_type *fixed = irv_type_get(type->context, &shape);
  free(members);
  return fixed;
}

// Says whether a type holds a scalable vector whose lanes do not fill their memory.
static bool has_padded_lanes(const fixer *f, const irv_type *type, bool each_lane) {
  if (!type->has_scalable) return false;
  if (irv_type_is_vector(type)) {
    const irv_type *part = each_lane ? type->element : type;
    return irv_layout_bits(f->layout, part) != 8 * irv_layout_alloc_size(f->layout, part);
  }
  bool found = type->element && has_padded_lanes(f, type->element, each_lane);
  for (uint32_t i = 0; !found && i < type->num_members; i++)
    found = has_padded_lanes(f, type->members[i], each_lane);
  return found;
}

static void fix_operation(fixer *f, irv_operation *op, const irv_value *user) {
  if (op->code == IRV_OP_GEP && user->num_operands > 2 && has_padded_lanes(f, op->type, true))
    refuse(f, NULL, "the address of a lane that is not whole bytes");
  if (op->type) op->type = fixed_type(f, op->type, op->type->kind != IRV_TYPE_FUNCTION);
  for (uint32_t i = 0; op->attrs && i < op->attrs->num_parameters; i++) {
    const irv_attr *byval = irv_attr_find(op->attrs->parameters[i], IRV_ATTR_BYVAL);
    if (byval && byval->type->has_scalable) refuse(f, NULL, "a scalable vector passed in memory");
  }
}

// The parser bounds how deeply constants nest.
static irv_value *fixed_constant(fixer *f, irv_value *value) {
  if (!irv_is_uniqued(value) || (!value->type->has_scalable && !value->num_operands)) return value;
  irv_value *fixed = irv_map_get(&f->constants, value);
  if (fixed) return fixed;
  const irv_type *type = fixed_type(f, value->type, false);
  irv_value **operands = IRV_NEW_ARRAY(irv_value *, value->num_operands + 1);
  for (uint32_t i = 0; i < value->num_operands; i++)
    operands[i] = fixed_constant(f, irv_operand(value, i));
  irv_operation op = value->kind == IRV_VALUE_EXPR ? *irv_operation_of(value) : (irv_operation){0};
  fix_operation(f, &op, value);
  fixed = f->refusal                           ? value
          : value->kind == IRV_VALUE_NULL      ? irv_const_null(type)
          : value->kind == IRV_VALUE_UNDEF     ? irv_const_undef(type)
          : value->kind == IRV_VALUE_POISON    ? irv_const_poison(type)
          : value->kind == IRV_VALUE_SPLAT     ? irv_const_splat(type, operands[0])
          : value->kind == IRV_VALUE_AGGREGATE ? irv_const_aggregate(type, operands)
          : value->kind == IRV_VALUE_EXPR
              ? irv_const_expression(&op, type, operands, value->num_operands)
              : value;
  free(operands);
  irv_map_put(&f->constants, value, fixed);
  return fixed;
}

// The index of a scalable subvector counts in units of vscale.
static void scale_subvector_index(const fixer *f, irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if (intrinsic != IRV_INTRINSIC_VECTOR_INSERT && intrinsic != IRV_INTRINSIC_VECTOR_EXTRACT) return;
  const size_t last = irv_call_num_arguments(inst) - 1;
  const irv_value *part = last == 2 ? irv_inst_operand(inst, 1) : &inst->value;
  const irv_value *index = irv_inst_operand(inst, last);
  if (part->type->scalable)
    irv_set_operand(&inst->value, last,
                    irv_const_uint(index->type, irv_const_low_bits(index) * f->vscale));
}

// Does what depends on knowing which types were scalable.
static void prepare(fixer *f, irv_inst *inst) {
  scale_subvector_index(f, inst);
  const irv_value *moved = inst->op.code == IRV_OP_LOAD    ? &inst->value
                           : inst->op.code == IRV_OP_STORE ? irv_inst_operand(inst, 0)
                                                           : NULL;
  if (moved && f->vscale > 1 && has_padded_lanes(f, moved->type, false))
    refuse(f, NULL, "a scalable vector with padding, in memory");
  if (irv_inst_intrinsic(inst) != IRV_INTRINSIC_VSCALE || inst->op.code != IRV_OP_CALL) return;
  // The call stays, as an identity, since its attributes still hold.
  const irv_type *type = inst->value.type;
  irv_value *number = type->bits < 32 && f->vscale >> type->bits ? irv_const_poison(type)
                                                                 : irv_const_uint(type, f->vscale);
  if (!irv_attrs_of_result(inst->op.attrs) && !inst->attachments &&
      !irv_call_has_attr(inst, IRV_ATTR_NORETURN)) {
    irv_replace_all_uses(&inst->value, number);
    irv_inst_erase(inst);
    return;
  }
  irv_function *same =
      irv_intrinsic_declare(inst->block->function->global.module, IRV_INTRINSIC_UMAX, &type);
  irv_inst_remove_operands(inst, 0, inst->value.num_operands);
  irv_inst_append_operand(inst, number);
  irv_inst_append_operand(inst, number);
  irv_inst_append_operand(inst, irv_function_value(same));
  inst->op.type = irv_function_type(same);
}

static void fix_inst(fixer *f, irv_inst *inst) {
  fix_operation(f, &inst->op, &inst->value);
  inst->value.type = fixed_type(f, inst->value.type, false);
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    irv_value *operand = irv_inst_operand(inst, i), *fixed = fixed_constant(f, operand);
    if (fixed != operand) irv_set_operand(&inst->value, i, fixed);
  }
}

const char *irv_fix_vector_lengths(irv_module *module, uint32_t vscale) {
  fixer f = {module->layout, vscale};
  IRV_FOR_EACH_FUNCTION (function, module) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST_SAFE (inst, block) prepare(&f, inst);
    }
  }
  IRV_FOR_EACH_FUNCTION (function, module) {
    function->global.value_type = fixed_type(&f, function->global.value_type, false);
    for (uint32_t i = 0; i < function->num_arguments; i++)
      function->arguments[i].value.type = function->global.value_type->members[i];
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) fix_inst(&f, inst);
    }
  }
  irv_map_free(&f.constants);
  return f.refusal;
}
