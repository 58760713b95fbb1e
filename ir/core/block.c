#include "ir/core/block.h"

#include "ir/core/internal.h"
#include "ir/core/record.h"
#include "ir/support/list.h"

irv_block *irv_block_create(irv_context *context) {
  return irv_value_allocate(IRV_VALUE_BLOCK, irv_type_simple(context, IRV_TYPE_LABEL),
                            sizeof(irv_block), NULL, 0);
}

irv_block *irv_block_append(irv_function *function, const char *name) {
  irv_block *block = irv_block_create(function->global.module->context);
  irv_value_set_name_text(&block->value, name);
  irv_block_insert(block, function, NULL);
  return block;
}

void irv_block_insert(irv_block *block, irv_function *function, irv_block *before) {
  assert(!block->function && (!before || before->function == function));
  IRV_LIST_INSERT(function->first, function->last, block, before);
  block->function = function;
  function->numbered = false;
  irv_names_add(&function->names, &block->value);
  IRV_FOR_EACH_INST (inst, block) irv_names_add(&function->names, &inst->value);
}

void irv_block_remove(irv_block *block) {
  irv_function *function = block->function;
  assert(function);
  IRV_LIST_REMOVE(function->first, function->last, block);
  block->function = NULL;
  function->numbered = false;
  irv_names_remove(&function->names, &block->value);
  IRV_FOR_EACH_INST (inst, block) irv_names_remove(&function->names, &inst->value);
}

static irv_value *address_of(const irv_block *block) {
  IRV_FOR_EACH_USE (use, &block->value) {
    if (use->user->kind == IRV_VALUE_BLOCK_ADDRESS) return use->user;
  }
  return NULL;
}

void irv_block_drop_references(irv_block *block) {
  irv_context *context = irv_value_context(&block->value);
  IRV_FOR_EACH_INST (inst, block) {
    irv_value_drop_operands(&inst->value);
    irv_records_clear(context, &inst->records);
  }
  irv_records_clear(context, &block->trailing_records);
  for (irv_value *address = address_of(block); address; address = address_of(block)) {
    irv_replace_all_uses(address, irv_const_dead_block_address(address->type));
    irv_const_destroy(address);
  }
}

void irv_block_free(irv_block *block) {
  IRV_FOR_EACH_INST_SAFE (inst, block) irv_inst_free(inst);
  irv_value_free(&block->value, sizeof *block);
}

void irv_block_erase(irv_block *block) {
  if (block->function) irv_block_remove(block);
  irv_block_drop_references(block);
  irv_block_free(block);
}

irv_block *irv_block_split(irv_inst *first) {
  irv_block *head = first->block;
  irv_block *tail = irv_block_create(irv_value_context(&first->value));
  if (head->function) irv_block_insert(tail, head->function, head->next);
  tail->first = first;
  tail->last = head->last;
  head->last = first->previous;
  *(head->last ? &head->last->next : &head->first) = NULL;
  first->previous = NULL;
  IRV_FOR_EACH_INST (inst, tail) inst->block = tail;
  irv_records_prepend(&tail->trailing_records, &head->trailing_records);
  for (size_t i = 0; i < irv_inst_num_successors(tail->last); i++)
    irv_block_redirect_incoming(irv_inst_successor(tail->last, i), head, tail);
  return tail;
}

irv_inst *irv_block_first_non_phi(const irv_block *block) {
  irv_inst *inst = block->first;
  while (inst && inst->op.code == IRV_OP_PHI) inst = inst->next;
  return inst;
}

void irv_block_remove_incoming(irv_block *block, const irv_block *from) {
  for (irv_inst *phi = block->first; phi && phi->op.code == IRV_OP_PHI; phi = phi->next) {
    size_t edge = irv_phi_count(phi);
    while (edge && irv_phi_block(phi, edge - 1) != from) edge--;
    if (edge) irv_inst_remove_operands(phi, 2 * (edge - 1), 2);
  }
}

void irv_block_redirect_incoming(irv_block *block, const irv_block *from, irv_block *to) {
  for (irv_inst *phi = block->first; phi && phi->op.code == IRV_OP_PHI; phi = phi->next)
    for (size_t edge = 0; edge < irv_phi_count(phi); edge++)
      if (irv_phi_block(phi, edge) == from) irv_set_operand(&phi->value, 2 * edge + 1, &to->value);
}
