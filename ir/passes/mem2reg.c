// Phis go at the iterated dominance frontier of the stores, where the variable is live. Then one
// walk of the dominator tree gives each load the value that reaches it.
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/record.h"
#include "ir/passes/builtin.h"
#include "ir/support/fault.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

typedef IRV_VEC(irv_block *) block_list;

typedef struct variable {
  irv_inst *alloca;
  irv_value *value;                   // what it holds at the present point of the walk
  IRV_VEC(irv_record *) declarations; // its #dbg_declare records, and the #dbg_assign of its alloca
} variable;

// Undoes an assignment when the walk leaves the blocks that it dominates.
typedef struct assignment {
  variable *target;
  irv_value *earlier;
  uint32_t until; // a place in the tree order
} assignment;

// Marks hold the variable for which they were made, so that none needs clearing.
typedef struct block_state {
  block_list frontier;
  const variable *assigned;
  const variable *live_in;
  const variable *queued;
  const irv_inst *first_access; // of the variable in `accessed`
  const variable *accessed;
} block_state;

typedef struct promotion {
  irv_context *context;
  const irv_cfg *cfg;
  IRV_VEC(variable) variables;
  irv_map owners; // the variable of each alloca and each new phi
  block_state *blocks;
  IRV_VEC(assignment) undo;
  irv_record *declarations; // taken out of the function, and kept until the end
} promotion;

static bool is_lifetime_marker(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  return inst->op.code == IRV_OP_CALL &&
         (intrinsic == IRV_INTRINSIC_LIFETIME_START || intrinsic == IRV_INTRINSIC_LIFETIME_END);
}

static bool is_promotable(const irv_inst *alloca) {
  if (alloca->op.code != IRV_OP_ALLOCA || !irv_const_is_one(irv_inst_operand(alloca, 0)))
    return false;
  IRV_FOR_EACH_USE (use, &alloca->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (is_lifetime_marker(user)) continue;
    const bool loads = user->op.code == IRV_OP_LOAD;
    const bool stores = user->op.code == IRV_OP_STORE && irv_use_index(use) == 1;
    if ((!loads && !stores) || (user->op.flags & IRV_FLAG_VOLATILE) || user->op.ordering)
      return false;
    if ((loads ? &user->value : irv_inst_operand(user, 0))->type != alloca->op.type) return false;
  }
  return true;
}

static block_state *state_of(const promotion *p, const irv_block *block) {
  return &p->blocks[block->value.index];
}

static void find_frontiers(const promotion *p) {
  for (size_t i = 0; i < p->cfg->num_reachable; i++) {
    irv_block *join = p->cfg->order[i];
    const irv_cfg_node *node = irv_cfg_at(p->cfg, join);
    for (size_t edge = 0; edge < node->num_predecessors; edge++) {
      const irv_block *block = node->predecessors[edge];
      if (!irv_cfg_reaches(p->cfg, block)) continue;
      for (; block != node->dominator; block = irv_cfg_at(p->cfg, block)->dominator) {
        block_list *frontier = &state_of(p, block)->frontier;
        if (frontier->count && IRV_LAST(*frontier) == join) break;
        IRV_PUSH(*frontier, join);
      }
    }
  }
}

// Lists the blocks that assign a variable, and marks those at whose start it is live.
static void find_liveness(const promotion *p, const variable *v, block_list *assigning) {
  IRV_FOR_EACH_USE (use, &v->alloca->value) {
    const irv_inst *user = irv_as_inst(use->user);
    block_state *state = state_of(p, user->block);
    if (state->accessed != v || user->value.index < state->first_access->value.index)
      state->first_access = user;
    state->accessed = v;
    if (user->op.code == IRV_OP_LOAD || state->assigned == v) continue;
    state->assigned = v;
    IRV_PUSH(*assigning, user->block);
  }
  block_list pending = {0};
  IRV_FOR_EACH_USE (use, &v->alloca->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user->op.code == IRV_OP_LOAD && state_of(p, user->block)->first_access == user)
      IRV_PUSH(pending, user->block);
  }
  while (pending.count) {
    const irv_cfg_node *node = irv_cfg_at(p->cfg, IRV_POP(pending));
    if (state_of(p, node->block)->live_in == v) continue;
    state_of(p, node->block)->live_in = v;
    for (size_t i = 0; i < node->num_predecessors; i++)
      if (state_of(p, node->predecessors[i])->assigned != v)
        IRV_PUSH(pending, node->predecessors[i]);
  }
  IRV_VEC_FREE(pending);
}

static void place_phis(promotion *p, variable *v) {
  block_list pending = {0};
  find_liveness(p, v, &pending);
  while (pending.count) {
    const block_list *frontier = &state_of(p, IRV_POP(pending))->frontier;
    for (size_t i = 0; i < frontier->count; i++) {
      irv_block *join = frontier->items[i];
      if (state_of(p, join)->queued == v || state_of(p, join)->live_in != v) continue;
      state_of(p, join)->queued = v;
      IRV_PUSH(pending, join);
      irv_value *phi = irv_build_phi(irv_before(join->first), v->alloca->op.type);
      irv_value_set_name(phi, v->alloca->value.name);
      irv_map_put(&p->owners, phi, v);
    }
  }
  IRV_VEC_FREE(pending);
}

static const irv_md *assignment_id(const irv_inst *inst) {
  return irv_node_md(irv_attachment_get(&inst->value, IRV_KIND_ASSIGN_ID));
}

static void take_declarations(promotion *p, irv_inst *inst) {
  for (irv_record *record = inst->records, *next; record; record = next) {
    next = record->next;
    const bool declares = record->kind == IRV_RECORD_DECLARE;
    if (!declares && record->kind != IRV_RECORD_ASSIGN) continue;
    const irv_md *address = record->fields[declares ? IRV_RECORD_OPERAND : IRV_RECORD_ADDRESS].md;
    variable *v = irv_map_get(&p->owners, irv_md_value(address));
    if (!v || (!declares && record->fields[IRV_RECORD_ASSIGN_ID].md != assignment_id(v->alloca)))
      continue;
    irv_md *fields[IRV_NUM_RECORD_FIELDS] = {0};
    for (size_t i = 0; i < record->num_fields; i++) fields[i] = record->fields[i].md;
    irv_record *kept = irv_record_append(p->context, &p->declarations, record->kind, fields);
    IRV_PUSH(v->declarations, kept);
    if (declares) irv_record_erase(p->context, &inst->records, record);
  }
}

// Says, just before `place`, that the source variables which lived in `v` now have its value. A
// store that is linked to a #dbg_assign has its record already.
static void describe(const promotion *p, const variable *v, irv_inst *place, bool is_linked) {
  for (size_t i = 0; i < v->declarations.count; i++) {
    if (is_linked && v->declarations.items[i]->kind == IRV_RECORD_ASSIGN) continue;
    const irv_md_use *declared = v->declarations.items[i]->fields;
    irv_md *const fields[] = {declared[IRV_RECORD_DEBUG_LOC].md, declared[IRV_RECORD_VARIABLE].md,
                              irv_md_handle_get(v->value), declared[IRV_RECORD_EXPRESSION].md};
    irv_record_append(p->context, &place->records, IRV_RECORD_VALUE, fields);
  }
}

static void assign(promotion *p, variable *v, irv_value *value, const irv_block *block) {
  IRV_PUSH(p->undo, (assignment){v, v->value, irv_cfg_at(p->cfg, block)->tree_exit});
  v->value = value;
}

static void rewrite(promotion *p, irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  const irv_value *key = NULL;
  if (code == IRV_OP_PHI) key = &inst->value;
  if (code == IRV_OP_STORE) key = irv_inst_operand(inst, 1);
  if (code == IRV_OP_LOAD || is_lifetime_marker(inst)) key = irv_inst_operand(inst, 0);
  variable *v = irv_map_get(&p->owners, key);
  if (!v || (code != IRV_OP_PHI && key != &v->alloca->value)) return;
  if (code == IRV_OP_PHI) {
    assign(p, v, &inst->value, inst->block);
    irv_inst *place = irv_block_first_non_phi(inst->block);
    if (irv_opcode_has(place->op.code, IRV_TRAIT_PAD)) place = place->next;
    if (place) describe(p, v, place, false);
    return;
  }
  if (code == IRV_OP_LOAD) {
    irv_replace_all_uses(&inst->value, v->value);
  } else if (code == IRV_OP_STORE) {
    const variable before = *v;
    // Unreachable code may store a value before it is defined, or load it into itself.
    if (irv_cfg_reaches(p->cfg, inst->block)) assign(p, v, irv_inst_operand(inst, 0), inst->block);
    if (!(IRV_FAULT("mem2reg-skips-constant-store") && irv_is_constant(v->value)))
      describe(p, IRV_FAULT("mem2reg-describes-old-value") ? &before : v, inst,
               assignment_id(inst));
  } else {
    assign(p, v, irv_const_undef(v->value->type), inst->block);
  }
  irv_inst_erase(inst);
}

static void rewrite_block(promotion *p, irv_block *block, uint32_t place) {
  while (p->undo.count && IRV_LAST(p->undo).until <= place) {
    const assignment undone = IRV_POP(p->undo);
    undone.target->value = undone.earlier;
  }
  IRV_FOR_EACH_INST_SAFE (inst, block) rewrite(p, inst);
  for (size_t edge = 0; edge < irv_inst_num_successors(block->last); edge++) {
    // The new phis come first in their blocks.
    for (irv_inst *phi = irv_inst_successor(block->last, edge)->first; phi->op.code == IRV_OP_PHI;
         phi = phi->next) {
      const variable *v = irv_map_get(&p->owners, phi);
      if (!v) break;
      irv_phi_add(phi, v->value, block);
    }
  }
}

static void promote(promotion *p, irv_function *function) {
  for (size_t i = 0; i < p->variables.count; i++)
    irv_map_put(&p->owners, p->variables.items[i].alloca, &p->variables.items[i]);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) take_declarations(p, inst);
  }
  find_frontiers(p);
  for (size_t i = 0; i < p->variables.count; i++) place_phis(p, &p->variables.items[i]);
  for (uint32_t i = 0; i < p->cfg->num_reachable; i++) rewrite_block(p, p->cfg->tree_order[i], i);
  IRV_FOR_EACH_BLOCK (block, function) {
    if (!irv_cfg_reaches(p->cfg, block)) rewrite_block(p, block, UINT32_MAX);
    IRV_VEC_FREE(state_of(p, block)->frontier);
  }
  irv_records_clear(p->context, &p->declarations);
  for (size_t i = 0; i < p->variables.count; i++) {
    irv_inst_erase(p->variables.items[i].alloca);
    IRV_VEC_FREE(p->variables.items[i].declarations);
  }
}

static irv_change mem2reg(irv_pass_run *run, irv_function *function) {
  promotion p = {.context = function->global.module->context};
  IRV_FOR_EACH_INST (inst, function->first) {
    if (!is_promotable(inst)) continue;
    irv_pass_trace(run, inst, "promoted");
    IRV_PUSH(p.variables, (variable){inst, irv_const_undef(inst->op.type)});
  }
  if (!p.variables.count) return IRV_UNCHANGED;
  p.cfg = irv_pass_cfg(run, function);
  irv_function_number(function);
  p.blocks = IRV_NEW_ARRAY(block_state, function->num_blocks);
  promote(&p, function);
  free(p.blocks);
  irv_map_free(&p.owners);
  IRV_VEC_FREE(p.undo);
  IRV_VEC_FREE(p.variables);
  return IRV_CHANGED_INSTRUCTIONS;
}

const irv_pass irv_mem2reg_pass = {"mem2reg", "turn allocas into SSA values", mem2reg};
