#include "ir/core/inst.h"

#include "ir/core/attachment.h"
#include "ir/core/internal.h"
#include "ir/core/record.h"
#include "ir/support/list.h"

irv_inst *irv_inst_create(irv_position position, const irv_operation *operation,
                          const irv_type *type, irv_value *const *operands, size_t count) {
  irv_inst *inst = irv_value_allocate(IRV_VALUE_INST, type, sizeof *inst, operands, count);
  inst->op = *operation;
  if (position.block) irv_inst_insert(inst, position);
  return inst;
}

irv_inst *irv_inst_clone(const irv_inst *inst) {
  const irv_value *value = &inst->value;
  irv_inst *copy = irv_inst_create(IRV_NOWHERE, &inst->op, value->type, NULL, value->num_operands);
  for (size_t i = 0; i < value->num_operands; i++)
    irv_use_set(&copy->value.operands[i], irv_operand(value, i));
  irv_attachments_copy(&copy->value, value);
  if (IRV_FAULT("clone-loses-location")) irv_attachment_remove(&copy->value, IRV_KIND_DBG);
  if (IRV_FAULT("clone-loses-flags")) copy->op.flags = 0;
  return copy;
}

void irv_inst_insert(irv_inst *inst, irv_position position) {
  irv_block *block = position.block;
  assert(!inst->block && block && (!position.before || position.before->block == block));
  IRV_LIST_INSERT(block->first, block->last, inst, position.before);
  inst->block = block;
  if (!position.before && block->trailing_records)
    irv_records_prepend(&inst->records, &block->trailing_records);
  if (!block->function) return;
  block->function->numbered = false;
  irv_names_add(&block->function->names, &inst->value);
}

void irv_inst_remove(irv_inst *inst) {
  irv_block *block = inst->block;
  assert(block);
  if (inst->records && !IRV_FAULT("records-leave-with-instruction"))
    irv_records_prepend(inst->next ? &inst->next->records : &block->trailing_records,
                        &inst->records);
  IRV_LIST_REMOVE(block->first, block->last, inst);
  inst->block = NULL;
  if (!block->function) return;
  block->function->numbered = false;
  if (!IRV_FAULT("remove-leaves-name")) irv_names_remove(&block->function->names, &inst->value);
}

void irv_inst_move(irv_inst *inst, irv_position position) {
  if (position.before == inst) return;
  irv_block *old_block = inst->block;
  if (old_block) irv_inst_remove(inst);
  irv_inst_insert(inst, position);
  if (IRV_FAULT("move-keeps-parent")) inst->block = old_block;
}

void irv_inst_free(irv_inst *inst) {
  if (!IRV_FAULT("erase-leaks-attachments")) irv_attachments_clear(&inst->value);
  irv_records_clear(irv_value_context(&inst->value), &inst->records);
  irv_value_free(&inst->value, sizeof *inst);
}

void irv_inst_erase(irv_inst *inst) {
  if (inst->block) irv_inst_remove(inst);
  irv_inst_free(inst);
}

// Moves a use to an empty slot of the same user, keeping its place in its value's list.
static void relocate(irv_use *to, irv_use *from) {
  *to = *from;
  from->value = NULL;
  if (!to->value) return;
  *to->previous = to;
  if (to->next) to->next->previous = &to->next;
}

void irv_inst_append_operand(irv_inst *inst, irv_value *operand) {
  irv_value *user = &inst->value;
  if (user->num_operands == user->operand_capacity) {
    irv_pool *pool = &irv_value_context(user)->pool;
    const uint32_t capacity = IRV_MAX(2 * user->operand_capacity, 4);
    irv_use *operands = irv_pool_alloc(pool, capacity * sizeof *operands);
    for (size_t i = 0; i < user->num_operands; i++) relocate(&operands[i], &user->operands[i]);
    if (user->operands)
      irv_pool_release(pool, user->operands, user->operand_capacity * sizeof *operands);
    user->operands = operands;
    user->operand_capacity = capacity;
  }
  irv_use *use = &user->operands[user->num_operands++];
  use->user = user;
  irv_use_set(use, operand);
}

void irv_inst_remove_operands(irv_inst *inst, size_t first, size_t count) {
  irv_value *user = &inst->value;
  assert(first + count <= user->num_operands);
  if (!count) return;
  for (size_t i = first; i < first + count; i++) irv_use_set(&user->operands[i], NULL);
  user->num_operands -= (uint32_t)count;
  for (size_t i = first; i < user->num_operands; i++)
    relocate(&user->operands[i], &user->operands[i + count]);
}

// Floating point, or a vector of it, in any nest of arrays or in a literal struct of equal fields.
static bool is_fast_math_type(const irv_type *type) {
  if (type->kind == IRV_TYPE_STRUCT) {
    if (type->name || !type->num_members) return false;
    for (size_t i = 1; i < type->num_members; i++)
      if (type->members[i] != type->members[0]) return false;
    return irv_type_is_float_like(type->members[0]);
  }
  while (type->kind == IRV_TYPE_ARRAY) type = type->element;
  return irv_type_is_float_like(type);
}

bool irv_inst_takes_fast_math(const irv_inst *inst) {
  return (irv_opcodes[inst->op.code].flags & IRV_FLAGS_FAST) &&
         (inst->op.code == IRV_OP_FCMP || is_fast_math_type(inst->value.type));
}

void irv_inst_set_fast_math(irv_inst *inst, irv_flags flags) {
  assert(!(flags & ~IRV_FLAGS_FAST) && (!flags || irv_inst_takes_fast_math(inst)));
  inst->op.flags = (inst->op.flags & ~IRV_FLAGS_FAST) | flags;
}

void irv_inst_copy_fast_math(irv_inst *to, const irv_inst *from) {
  irv_inst_set_fast_math(to, irv_inst_fast_math(from));
}

static uint32_t callbr_successors(const irv_inst *inst) {
  const uint32_t callee = inst->value.num_operands - 1;
  uint32_t first = callee;
  while (first && irv_as_block(irv_inst_operand(inst, first - 1))) first--;
  return callee - first;
}

uint32_t irv_inst_num_successors(const irv_inst *inst) {
  const uint32_t count = inst->value.num_operands;
  if (count < irv_opcodes[inst->op.code].min_operands) return 0;
  switch (inst->op.code) {
  case IRV_OP_BR: return count == 1 ? 1 : count - 1;
  case IRV_OP_SWITCH: return count / 2;
  case IRV_OP_INVOKE: return 2;
  case IRV_OP_CALLBR: return callbr_successors(inst);
  case IRV_OP_INDIRECTBR:
  case IRV_OP_CLEANUPRET:
  case IRV_OP_CATCHRET:
  case IRV_OP_CATCHSWITCH: return count - 1;
  default: return 0;
  }
}

uint32_t irv_inst_successor_operand(const irv_inst *inst, size_t index) {
  const uint32_t successors = irv_inst_num_successors(inst);
  assert(index < successors);
  if (inst->op.code == IRV_OP_SWITCH) return 2 * (uint32_t)index + 1;
  const uint32_t callee = irv_opcodes[inst->op.code].form == IRV_FORM_CALL;
  return inst->value.num_operands - callee - successors + (uint32_t)index;
}

void irv_phi_add(irv_inst *phi, irv_value *value, irv_block *from) {
  assert(phi->op.code == IRV_OP_PHI);
  irv_inst_append_operand(phi, value);
  irv_inst_append_operand(phi, &from->value);
}

irv_value *irv_phi_value_from(const irv_inst *phi, const irv_block *from) {
  // The entry is both among the phi's operands and among the block's uses. Either may be many.
  const irv_use *use = from->value.uses;
  for (size_t i = 0; use && i < irv_phi_count(phi); i++, use = use->next) {
    if (irv_phi_block(phi, i) == from) return irv_phi_value(phi, i);
    if (use->user == &phi->value && irv_use_index(use) % 2)
      return irv_phi_value(phi, irv_use_index(use) / 2);
  }
  return NULL;
}

void irv_switch_add(irv_inst *inst, irv_value *constant, irv_block *to) {
  assert(inst->op.code == IRV_OP_SWITCH);
  irv_inst_append_operand(inst, constant);
  irv_inst_append_operand(inst, &to->value);
}
