#include "corpus/reduce/edits/surgery.h"

#include "ir/analysis/cfg.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"
#include "ir/core/inst_query.h"

irv_insts irv_insts_of(const irv_function *function) {
  irv_insts insts = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) IRV_PUSH(insts, inst);
  }
  return insts;
}

irv_inst *irv_inst_at(const irv_function *function, size_t index) {
  irv_insts insts = irv_insts_of(function);
  assert(index < insts.count);
  irv_inst *inst = insts.items[index];
  IRV_VEC_FREE(insts);
  return inst;
}

bool irv_is_plain_type(const irv_type *type) {
  return type->sized && type->kind != IRV_TYPE_TARGET && type->kind != IRV_TYPE_X86_AMX;
}

bool irv_may_change_signature(const irv_function *function) { return !function->global.value.uses; }

irv_function *irv_function_successor(irv_function *function, const irv_type *type) {
  irv_value *old = &function->global.value;
  irv_global *global = irv_global_create(function->global.module, IRV_VALUE_FUNCTION, NULL, type,
                                         old->type->address_space);
  global->props = function->global.props;
  irv_global_move(global, &function->global);
  irv_attachments_copy(&global->value, old);
  for (size_t i = 0; i < IRV_NUM_FUNCTION_OPERANDS; i++)
    irv_set_operand(&global->value, i, irv_operand(old, i));
  return irv_as_function(&global->value);
}

irv_function *irv_function_hand_over(irv_function *function, irv_function *successor) {
  const irv_symbol *name = function->global.value.name;
  irv_global_erase(&function->global);
  irv_value_set_name(&successor->global.value, name);
  return successor;
}

void irv_hand_over_argument(irv_value *argument, irv_value *successor) {
  irv_value_set_name(successor, argument->name);
  irv_replace_all_uses(argument, successor);
}

irv_function *irv_hand_over_body(irv_function *function, irv_function *successor) {
  for (irv_block *block; (block = function->first);) {
    irv_block_remove(block);
    irv_block_insert(block, successor, NULL);
  }
  return irv_function_hand_over(function, successor);
}

irv_function *irv_change_signature(irv_function *function, const irv_type *result,
                                   const irv_type *const *extra, size_t count) {
  const irv_type *old_type = irv_function_type(function);
  const irv_attr_list *attrs = function->global.props.attrs;
  const bool same_result = result == old_type->element;
  IRV_VEC(const irv_type *) types = {0};
  IRV_VEC(const irv_attr_set *) sets = {0};
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    if (!irv_function_argument(function, i)->uses) continue;
    const irv_attr_set *set = irv_attrs_of_parameter(attrs, i);
    IRV_PUSH(types, old_type->members[i]);
    IRV_PUSH(sets,
             same_result ? set : irv_attr_set_remove(result->context, set, IRV_ATTR_RETURNED));
  }
  for (size_t i = 0; i < count; i++) IRV_PUSH(types, extra[i]);
  irv_function *successor = irv_function_successor(
      function, irv_type_function(result, types.items, (uint32_t)types.count, old_type->variadic));
  successor->global.props.attrs =
      irv_attr_list_get(result->context, irv_attrs_of_function(attrs),
                        same_result ? irv_attrs_of_result(attrs) : NULL, sets.items, sets.count);
  for (uint32_t i = 0, kept = 0; i < function->num_arguments; i++) {
    irv_value *argument = irv_function_argument(function, i);
    if (argument->uses) irv_hand_over_argument(argument, irv_function_argument(successor, kept++));
  }
  IRV_VEC_FREE(types);
  IRV_VEC_FREE(sets);
  return irv_hand_over_body(function, successor);
}

static irv_value *simple_constant(const irv_type *type, unsigned choice) {
  if (!irv_is_plain_type(type) || irv_type_is_pointer_like(type)) return NULL;
  if (!choice) return irv_const_null(type);
  if (!irv_type_is_int_like(type) || (choice == 2 && irv_type_scalar(type)->bits == 1)) return NULL;
  return irv_const_int(type, choice == 1 ? 1 : -1);
}

static bool is_harmless(const irv_use *use, const irv_value *constant) {
  const irv_inst *user = irv_as_inst(use->user);
  if (!user) return false;
  const irv_opcode code = user->op.code;
  if (irv_use_index(use) == 1 && irv_opcode_has(code, IRV_TRAIT_DIVIDES))
    return !irv_const_is_null(constant);
  if (irv_use_index(use) == 1 && irv_opcode_has(code, IRV_TRAIT_SHIFTS))
    return !irv_const_is_all_ones(constant);
  return irv_inst_intrinsic(user) != IRV_INTRINSIC_ASSUME || !irv_const_is_null(constant);
}

irv_value *irv_harmless_operand(const irv_use *use, unsigned choice) {
  irv_value *constant = simple_constant(use->value->type, choice);
  return constant && is_harmless(use, constant) ? constant : NULL;
}

irv_value *irv_harmless_constant(const irv_value *value, unsigned choice) {
  irv_value *constant = simple_constant(value->type, choice);
  IRV_FOR_EACH_USE (use, value) {
    if (!constant || !is_harmless(use, constant)) return NULL;
  }
  return constant;
}

static bool is_dead(const irv_inst *inst) {
  return !inst->value.uses &&
         !irv_opcode_has(inst->op.code, IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD) &&
         !irv_type_is_void(inst->value.type) && !irv_inst_has_side_effects(inst);
}

void irv_note_dead(const irv_function *function, irv_map *set) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (is_dead(inst)) irv_map_add(set, inst);
    }
  }
}

irv_function *irv_sweep(irv_function *function, irv_map *set) {
  irv_insts pending = irv_insts_of(function), dead = {0};
  while (pending.count || dead.count) {
    // What is pending is looked at before anything more is erased, so it is still there.
    if (pending.count) {
      irv_inst *inst = IRV_POP(pending);
      if (is_dead(inst) && irv_map_add(set, inst)) IRV_PUSH(dead, inst);
      continue;
    }
    irv_inst *inst = IRV_POP(dead);
    for (uint32_t i = 0; i < inst->value.num_operands; i++)
      if (irv_as_inst(irv_inst_operand(inst, i)))
        IRV_PUSH(pending, irv_as_inst(irv_inst_operand(inst, i)));
    irv_inst_erase(inst);
  }
  IRV_VEC_FREE(pending);
  IRV_VEC_FREE(dead);
  irv_map_free(set);
  for (uint32_t i = 0; irv_may_change_signature(function) && i < function->num_arguments; i++)
    if (!irv_function_argument(function, i)->uses)
      return irv_change_signature(function, irv_function_type(function)->element, NULL, 0);
  return function;
}

// Leaves a phi with one entry for each edge that is still taken. `edges` is zeroed scratch space,
// by block.
static void prune_phi(irv_inst *phi, const irv_cfg *cfg, uint32_t *edges) {
  const irv_cfg_node *node = irv_cfg_at(cfg, phi->block);
  for (uint32_t i = 0; i < node->num_predecessors; i++)
    edges[node->predecessors[i]->value.index] += irv_cfg_reaches(cfg, node->predecessors[i]);
  size_t kept = 0;
  for (uint32_t i = 0; i < irv_phi_count(phi); i++) {
    irv_block *from = irv_phi_block(phi, i);
    if (!edges[from->value.index]) continue;
    edges[from->value.index]--;
    irv_set_operand(&phi->value, kept++, irv_phi_value(phi, i));
    irv_set_operand(&phi->value, kept++, &from->value);
  }
  irv_inst_remove_operands(phi, kept, phi->value.num_operands - kept);
}

static void remove_unreachable(irv_function *function) {
  irv_cfg cfg = irv_cfg_build(function);
  IRV_VEC(irv_block *) dead = {0};
  uint32_t *edges = IRV_NEW_ARRAY(uint32_t, function->num_blocks);
  IRV_FOR_EACH_BLOCK (block, function) {
    if (!irv_cfg_reaches(&cfg, block)) IRV_PUSH(dead, block);
    for (irv_inst *phi = block->first; phi && phi->op.code == IRV_OP_PHI; phi = phi->next)
      prune_phi(phi, &cfg, edges);
  }
  free(edges);
  irv_cfg_free(&cfg);
  for (size_t i = 0; i < dead.count; i++) {
    IRV_FOR_EACH_INST_SAFE (inst, dead.items[i]) {
      if (inst->value.uses) irv_replace_all_uses(&inst->value, irv_const_poison(inst->value.type));
      irv_inst_erase(inst);
    }
  }
  for (size_t i = 0; i < dead.count; i++) irv_block_erase(dead.items[i]);
  IRV_VEC_FREE(dead);
}

static void remove_lone_phis(irv_block *block) {
  IRV_FOR_EACH_INST_SAFE (inst, block) {
    if (inst->op.code != IRV_OP_PHI || irv_phi_count(inst) != 1) return;
    irv_replace_all_uses(&inst->value, irv_phi_value(inst, 0));
    irv_inst_erase(inst);
  }
}

// Returns the block that only `block` leads to, if that is all that its terminator does.
static irv_block *only_successor(const irv_block *block) {
  if (block->last->op.code != IRV_OP_BR || irv_inst_num_successors(block->last) != 1) return NULL;
  irv_block *next = irv_inst_successor(block->last, 0);
  IRV_FOR_EACH_USE (use, &next->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user != block->last && (!user || user->op.code != IRV_OP_PHI)) return NULL;
  }
  return next;
}

void irv_tidy_blocks(irv_function *function) {
  remove_unreachable(function);
  IRV_FOR_EACH_BLOCK (block, function) remove_lone_phis(block);
  // Each chain is joined from its head, so that no instruction moves twice.
  irv_map followers = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    if (only_successor(block)) irv_map_add(&followers, only_successor(block));
  }
  IRV_FOR_EACH_BLOCK (block, function) {
    if (irv_map_find(&followers, block)) continue;
    for (irv_block *next; (next = only_successor(block));) {
      irv_inst_erase(block->last);
      while (next->first) irv_inst_move(next->first, irv_at_end(block));
      irv_replace_all_uses(&next->value, &block->value);
      irv_block_erase(next);
    }
  }
  irv_map_free(&followers);
}
