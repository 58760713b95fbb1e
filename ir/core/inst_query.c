#include "ir/core/inst_query.h"

#include "ir/core/block.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"

static irv_operation without_optional_flags(const irv_inst *inst) {
  irv_operation operation = inst->op;
  operation.flags &= ~IRV_FLAGS_OPTIONAL;
  return operation;
}

bool irv_inst_identical(const irv_inst *a, const irv_inst *b) {
  return a->op.flags == b->op.flags && irv_inst_identical_when_defined(a, b);
}

bool irv_inst_identical_when_defined(const irv_inst *a, const irv_inst *b) {
  if (!irv_inst_same_operation(a, b, IRV_SAME_EXACTLY)) return false;
  for (size_t i = 0; i < a->value.num_operands; i++)
    if (irv_inst_operand(a, i) != irv_inst_operand(b, i)) return false;
  return true;
}

static bool same_type(const irv_value *a, const irv_value *b, unsigned options) {
  return options & IRV_SAME_BY_SCALAR_TYPES ? irv_type_scalar(a->type) == irv_type_scalar(b->type)
                                            : a->type == b->type;
}

bool irv_inst_same_operation(const irv_inst *a, const irv_inst *b, unsigned options) {
  const irv_operation left = without_optional_flags(a);
  irv_operation right = without_optional_flags(b);
  if (options & IRV_SAME_IGNORING_ALIGNMENT) right.align = left.align;
  if (!irv_operation_equal(&left, &right) || a->value.num_operands != b->value.num_operands ||
      !same_type(&a->value, &b->value, options))
    return false;
  for (size_t i = 0; i < a->value.num_operands; i++)
    if (!same_type(irv_inst_operand(a, i), irv_inst_operand(b, i), options)) return false;
  // A shuffle's mask is stored as an operand, but is part of what the operation does.
  return left.code != IRV_OP_SHUFFLEVECTOR || irv_inst_operand(a, 2) == irv_inst_operand(b, 2);
}

bool irv_inst_used_outside(const irv_inst *inst, const irv_block *block) {
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_inst *user = irv_as_inst(use->user);
    const irv_block *where =
        user->op.code == IRV_OP_PHI ? irv_phi_block(user, irv_use_index(use) / 2) : user->block;
    if (where != block) return true;
  }
  return false;
}

static bool is_volatile_call(const irv_inst *call) {
  const irv_asm_spec *assembly = irv_as_inline_asm(irv_call_callee(call));
  if (assembly) return assembly->side_effects;
  switch (irv_inst_intrinsic(call)) {
  case IRV_INTRINSIC_MEMCPY:
  case IRV_INTRINSIC_MEMCPY_INLINE:
  case IRV_INTRINSIC_MEMMOVE:
  case IRV_INTRINSIC_MEMSET:
  case IRV_INTRINSIC_MEMSET_INLINE:
    return irv_call_num_arguments(call) != 4 || !irv_const_is_null(irv_inst_operand(call, 3));
  default: return false;
  }
}

static bool is_volatile(const irv_inst *inst) {
  return (inst->op.flags & IRV_FLAG_VOLATILE) || (irv_inst_is_call(inst) && is_volatile_call(inst));
}

static bool may_access(const irv_inst *inst, irv_trait trait, irv_memory_effects effects) {
  if (is_volatile(inst) || inst->op.ordering > IRV_ORDER_UNORDERED) return true;
  if (irv_inst_is_call(inst)) return irv_call_effects(inst) & effects;
  return irv_opcode_has(inst->op.code, trait);
}

bool irv_inst_may_read(const irv_inst *inst) {
  return may_access(inst, IRV_TRAIT_READS, IRV_EFFECTS_READ);
}

bool irv_inst_may_write(const irv_inst *inst) {
  return may_access(inst, IRV_TRAIT_WRITES, IRV_EFFECTS_WRITE);
}

bool irv_inst_may_throw(const irv_inst *inst) {
  switch (inst->op.code) {
  case IRV_OP_CALL: return !irv_call_has_attr(inst, IRV_ATTR_NOUNWIND);
  case IRV_OP_RESUME: return true;
  case IRV_OP_CLEANUPRET: return irv_inst_num_successors(inst) == 0;
  case IRV_OP_CATCHSWITCH: return !inst->op.has_unwind;
  default: return false;
  }
}

bool irv_inst_may_return(const irv_inst *inst) {
  return irv_inst_is_call(inst) ? !irv_call_has_attr(inst, IRV_ATTR_NORETURN)
                                : inst->op.code != IRV_OP_UNREACHABLE;
}

bool irv_inst_will_return(const irv_inst *inst) {
  // The LangRef lets a volatile store halt the program, but not a volatile load.
  if (is_volatile(inst) && inst->op.code != IRV_OP_LOAD) return false;
  return !irv_inst_is_call(inst) || irv_call_has_attr(inst, IRV_ATTR_WILLRETURN);
}

bool irv_inst_has_side_effects(const irv_inst *inst) {
  return irv_inst_may_write(inst) || irv_inst_may_throw(inst) || !irv_inst_will_return(inst);
}

static bool is_integer_min_or_max(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  return intrinsic == IRV_INTRINSIC_SMAX || intrinsic == IRV_INTRINSIC_SMIN ||
         intrinsic == IRV_INTRINSIC_UMAX || intrinsic == IRV_INTRINSIC_UMIN;
}

bool irv_inst_is_associative(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_FADD || inst->op.code == IRV_OP_FMUL)
    return (inst->op.flags & IRV_FLAG_REASSOC) && (inst->op.flags & IRV_FLAG_NSZ);
  return irv_opcode_has(inst->op.code, IRV_TRAIT_ASSOCIATIVE) || is_integer_min_or_max(inst);
}

bool irv_inst_is_commutative(const irv_inst *inst) {
  if (irv_opcodes[inst->op.code].form == IRV_FORM_COMPARE)
    return irv_predicate_swapped(inst->op.predicate) == inst->op.predicate;
  return irv_opcode_has(inst->op.code, IRV_TRAIT_COMMUTATIVE) ||
         (irv_intrinsics[irv_inst_intrinsic(inst)].traits & IRV_INTRINSIC_COMMUTATIVE);
}

bool irv_inst_is_idempotent(const irv_inst *inst) {
  return irv_opcode_has(inst->op.code, IRV_TRAIT_IDEMPOTENT) || is_integer_min_or_max(inst);
}

bool irv_inst_is_nilpotent(const irv_inst *inst) {
  return irv_opcode_has(inst->op.code, IRV_TRAIT_NILPOTENT);
}
