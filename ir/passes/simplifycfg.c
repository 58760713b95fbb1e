#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/constant_query.h"
#include "ir/core/debug_build.h"
#include "ir/core/record.h"
#include "ir/passes/builtin.h"
#include "ir/support/fault.h"
#include "ir/support/vec.h"

// Returns the block that a block does nothing after but go to, or NULL.
static irv_block *sole_successor(const irv_block *block) {
  const irv_inst *last = block->last;
  return last->op.code == IRV_OP_BR && last->value.num_operands == 1 ? irv_inst_successor(last, 0)
                                                                     : NULL;
}

// Returns the source of the only edge into a block, or NULL.
static irv_block *sole_predecessor(const irv_block *block) {
  irv_block *found = NULL;
  IRV_FOR_EACH_USE (use, &block->value) {
    irv_block *predecessor = irv_use_predecessor(use);
    if (predecessor && found) return NULL;
    if (predecessor) found = predecessor;
  }
  return found;
}

static bool has_its_address_taken(const irv_block *block) {
  IRV_FOR_EACH_USE (use, &block->value) {
    if (use->user->kind == IRV_VALUE_BLOCK_ADDRESS) return true;
  }
  return false;
}

static bool has_phis(const irv_block *block) { return block->first->op.code == IRV_OP_PHI; }

// Returns an expression that has nothing but the fragment of `expression`, if that has one.
static irv_md *fragment_alone(const irv_md_node *expression) {
  const uint64_t *at = irv_node_numbers(expression), *const end = at + expression->num_numbers;
  while (at < end && *at != IRV_DW_OP_LLVM_fragment)
    at += IRV_MIN(1 + irv_dwarf_op_arguments(*at), end - at);
  return irv_node_md(irv_di_expression(expression->context, at, (size_t)(end - at)));
}

// An empty block is about to be left out, or to run whichever way a branch goes. What it assigned
// to variables is then not known in `join`, which must not show their earlier values either.
static void forget_assignments(irv_block *empty, irv_block *join) {
  irv_context *context = irv_value_context(&empty->value);
  irv_record *moved = NULL;
  for (const irv_record *record = empty->last->records; record; record = record->next) {
    if (record->kind == IRV_RECORD_LABEL || IRV_FAULT("simplifycfg-drops-assignment")) continue;
    irv_md *fields[IRV_NUM_RECORD_FIELDS] = {0};
    for (size_t i = 0; i < record->num_fields; i++) fields[i] = record->fields[i].md;
    const irv_md_node *expression =
        irv_as_node_of(fields[IRV_RECORD_EXPRESSION], IRV_NODE_EXPRESSION);
    const bool assigns = record->kind == IRV_RECORD_VALUE || record->kind == IRV_RECORD_ASSIGN;
    if (assigns && expression) {
      fields[IRV_RECORD_OPERAND] = irv_md_handle_get(irv_const_poison(irv_type_int(context, 1)));
      fields[IRV_RECORD_EXPRESSION] = fragment_alone(expression);
    }
    irv_record_append(context, &moved, assigns ? IRV_RECORD_VALUE : record->kind, fields);
  }
  irv_records_clear(context, &empty->last->records);
  irv_records_prepend(&irv_block_first_non_phi(join)->records, &moved);
}

// Ends a block with a jump to `target`, one of its successors, and forgets its other edges.
static void keep_one_edge(irv_block *block, irv_block *target) {
  irv_inst *old = block->last;
  bool kept = false;
  for (size_t i = 0; i < irv_inst_num_successors(old); i++) {
    irv_block *successor = irv_inst_successor(old, i);
    if (successor == target && !kept)
      kept = true;
    else
      irv_block_remove_incoming(successor, block);
  }
  irv_value *jump = irv_build_br(irv_at_end(block), target);
  irv_attachment_set(jump, IRV_KIND_DBG, irv_attachment_get(&old->value, IRV_KIND_DBG));
  irv_inst_erase(old);
}

// Returns where a conditional branch or a switch is sure to go, or NULL.
static irv_block *known_target(const irv_inst *branch) {
  const irv_value *condition = irv_inst_operand(branch, 0);
  irv_block *first = irv_inst_successor(branch, 0);
  const bool is_known = condition->kind == IRV_VALUE_INT;
  if (is_known && branch->op.code == IRV_OP_BR)
    return irv_inst_successor(branch, irv_const_is_null(condition));
  for (size_t i = 1; i < irv_inst_num_successors(branch); i++) {
    irv_block *successor = irv_inst_successor(branch, i);
    if (is_known && irv_switch_value(branch, i - 1) == condition) return successor;
    if (!is_known && successor != first) return NULL;
  }
  return first;
}

static bool is_conditional(const irv_inst *inst) {
  return inst->op.code == IRV_OP_SWITCH ||
         (inst->op.code == IRV_OP_BR && inst->value.num_operands == 3);
}

static bool fold_branch(const irv_pass_run *run, irv_block *block) {
  irv_block *target = is_conditional(block->last) ? known_target(block->last) : NULL;
  if (!target) return false;
  irv_pass_trace(run, block->last, "a jump");
  keep_one_edge(block, target);
  return true;
}

static bool absorb_successor(const irv_pass_run *run, irv_block *block) {
  irv_block *next = sole_successor(block);
  if (!next || next == block || sole_predecessor(next) != block || has_its_address_taken(next))
    return false;
  irv_pass_trace(run, block->last, "the two blocks are joined");
  while (has_phis(next)) {
    irv_inst *phi = next->first;
    irv_value *value = irv_phi_value(phi, 0);
    irv_replace_all_uses(&phi->value, value == &phi->value ? irv_const_poison(value->type) : value);
    irv_inst_erase(phi);
  }
  irv_inst_erase(block->last);
  while (next->first) {
    irv_inst *inst = next->first;
    irv_records_prepend(&inst->records, &block->trailing_records);
    irv_records_prepend(&block->trailing_records, &inst->records);
    irv_inst_move(inst, irv_at_end(block));
  }
  irv_replace_all_uses(&next->value, &block->value);
  irv_block_erase(next);
  return true;
}

// Returns where an edge into `arm` ends up, if `arm` is empty and has no other way in.
static irv_block *past_empty_arm(irv_block *arm) {
  irv_block *next = arm->first == arm->last ? sole_successor(arm) : NULL;
  return next && sole_predecessor(arm) && !has_its_address_taken(arm) ? next : arm;
}

static bool can_select(const irv_block *join, irv_block *const from[2]) {
  for (const irv_inst *phi = join->first; phi->op.code == IRV_OP_PHI; phi = phi->next)
    for (size_t side = 0; side < 2; side++)
      if (irv_const_can_trap(irv_phi_value_from(phi, from[side]))) return false;
  return true;
}

// A branch whose two sides meet again, having done nothing, only chooses the values of phis.
static bool make_selects(const irv_pass_run *run, irv_block *block) {
  irv_inst *branch = block->last;
  if (branch->op.code != IRV_OP_BR || !is_conditional(branch)) return false;
  irv_block *const arms[] = {irv_inst_successor(branch, 0), irv_inst_successor(branch, 1)};
  irv_block *join = past_empty_arm(arms[0]);
  if (past_empty_arm(arms[1]) != join) join = arms[0];
  if (arms[1] != join && past_empty_arm(arms[1]) != join) return false;
  irv_block *const from[] = {arms[0] == join ? block : arms[0], arms[1] == join ? block : arms[1]};
  if (!can_select(join, from)) return false;
  irv_pass_trace(run, branch, "selects");
  for (irv_inst *phi = join->first; phi->op.code == IRV_OP_PHI; phi = phi->next) {
    irv_value *value = irv_phi_value_from(phi, from[0]);
    irv_value *other = irv_phi_value_from(phi, from[1]);
    if (value == other) continue;
    value = irv_build_select(irv_before(branch), irv_inst_operand(branch, 0), value, other);
    irv_attachment_set(value, IRV_KIND_DBG, irv_attachment_get(&branch->value, IRV_KIND_DBG));
    for (size_t i = 0; i < irv_phi_count(phi); i++)
      if (irv_phi_block(phi, i) == from[0]) irv_set_operand(&phi->value, 2 * i, value);
  }
  for (size_t side = 0; side < 2; side++)
    if (arms[side] != join) forget_assignments(arms[side], join);
  keep_one_edge(block, arms[0]);
  if (arms[1] != join) {
    irv_block_remove_incoming(join, arms[1]);
    irv_block_erase(arms[1]);
  }
  return true;
}

// Says whether the predecessors of an empty block can go straight to `next` instead.
static bool can_bypass(const irv_block *block, const irv_block *next) {
  IRV_FOR_EACH_USE (use, &block->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (!user) return false;
    if (user->op.code == IRV_OP_PHI) continue;
    if (user->op.code != IRV_OP_BR && user->op.code != IRV_OP_SWITCH) return false;
    // A phi cannot tell two edges from one block apart.
    if (has_phis(next) && irv_phi_value_from(next->first, user->block)) return false;
  }
  return true;
}

static bool bypass(const irv_pass_run *run, irv_block *block) {
  irv_block *next = block->first == block->last ? sole_successor(block) : NULL;
  if (!next || next == block || !block->previous || !can_bypass(block, next)) return false;
  irv_pass_trace(run, block->last, "its block is bypassed");
  for (irv_inst *phi = next->first; phi->op.code == IRV_OP_PHI; phi = phi->next) {
    irv_value *value = irv_phi_value_from(phi, block);
    IRV_FOR_EACH_USE (use, &block->value) {
      irv_block *predecessor = irv_use_predecessor(use);
      if (predecessor) irv_phi_add(phi, value, predecessor);
    }
  }
  forget_assignments(block, next);
  irv_block_remove_incoming(next, block);
  irv_replace_all_uses(&block->value, &next->value);
  irv_block_erase(block);
  return true;
}

static bool remove_unreachable(const irv_pass_run *run, irv_function *function) {
  irv_cfg cfg = irv_cfg_build(function);
  IRV_VEC(irv_block *) dead = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    if (irv_cfg_reaches(&cfg, block)) continue;
    irv_pass_trace(run, block->first, "its block is unreachable");
    IRV_PUSH(dead, block);
  }
  for (size_t i = 0; i < dead.count; i++) {
    const irv_inst *last = dead.items[i]->last;
    for (size_t edge = 0; edge < irv_inst_num_successors(last); edge++)
      irv_block_remove_incoming(irv_inst_successor(last, edge), dead.items[i]);
  }
  for (size_t i = 0; i < dead.count; i++) {
    IRV_FOR_EACH_INST (inst, dead.items[i])
      irv_inst_remove_operands(inst, 0, inst->value.num_operands);
  }
  const bool changed = dead.count;
  while (dead.count) irv_block_erase(IRV_POP(dead));
  IRV_VEC_FREE(dead);
  irv_cfg_free(&cfg);
  return changed;
}

static irv_change simplifycfg(irv_pass_run *run, irv_function *function) {
  for (irv_change change = IRV_UNCHANGED;; change = IRV_CHANGED_CFG) {
    bool changed = remove_unreachable(run, function);
    IRV_FOR_EACH_BLOCK (block, function) {
      while (fold_branch(run, block) || make_selects(run, block) || absorb_successor(run, block))
        changed = true;
    }
    for (irv_block *block = function->first, *next; block; block = next) {
      next = block->next;
      changed |= bypass(run, block);
    }
    if (!changed) return change;
  }
}

const irv_pass irv_simplifycfg_pass = {"simplifycfg", "simplify branches and blocks", simplifycfg};
