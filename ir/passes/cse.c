#include "ir/core/call.h"
#include "ir/core/inst_query.h"
#include "ir/core/replace.h"
#include "ir/passes/builtin.h"
#include "ir/support/alloc.h"
#include "ir/support/hash.h"
#include "ir/support/map.h"
#include "ir/support/pool.h"

// The latest instruction of some structure. In a pre-order walk of the dominator tree, an earlier
// one that does not dominate the present block never will again, so one is enough.
typedef struct candidate {
  irv_inst *inst;
  uint32_t generation;
} candidate;

typedef struct cse {
  irv_pass_run *run;
  const irv_cfg *cfg;
  irv_table candidates;
  irv_map stores; // by pointer
  irv_pool pool;
  uint32_t generation; // memory is unchanged while this is
  uint32_t generations;
  bool changed;
} cse;

static bool can_be_shared(const irv_inst *inst) {
  const irv_type_kind result = inst->value.type->kind;
  if (result == IRV_TYPE_VOID || result == IRV_TYPE_TOKEN || irv_inst_has_side_effects(inst))
    return false;
  return !irv_inst_is_call(inst) ||
         (inst->op.tail != IRV_TAIL_MUST && !irv_call_has_attr(inst, IRV_ATTR_CONVERGENT) &&
          !irv_call_result_attr(inst, IRV_ATTR_NOALIAS));
}

// The first two operands count in either order.
static uint64_t hash_inst(const irv_inst *inst) {
  uint64_t hash = irv_hash_pointer(inst->op.code * 64U + inst->op.predicate, inst->value.type);
  for (size_t i = 0; i < inst->value.num_operands; i++)
    hash += irv_hash_pointer(IRV_MAX(i, 1), irv_inst_operand(inst, i));
  return hash;
}

static bool has_swapped_operands(const irv_inst *a, const irv_inst *b) {
  return a->op.code == b->op.code && a->op.predicate == b->op.predicate &&
         a->value.num_operands == 2 && !irv_inst_is_call(a) && irv_inst_is_commutative(a) &&
         irv_inst_operand(a, 0) == irv_inst_operand(b, 1) &&
         irv_inst_operand(a, 1) == irv_inst_operand(b, 0);
}

static bool computes_the_same(const void *item, const void *key) {
  const irv_inst *a = ((const candidate *)item)->inst;
  const irv_inst *b = key;
  if (a->op.code == IRV_OP_PHI && a->block != b->block) return false;
  return has_swapped_operands(a, b) || irv_inst_can_merge(a, b);
}

static bool is_available(const cse *c, const candidate *earlier, const irv_inst *inst) {
  return earlier && irv_block_dominates(c->cfg, earlier->inst->block, inst->block) &&
         (!irv_inst_may_read(inst) || earlier->generation == c->generation);
}

static bool is_plain_access(const irv_inst *inst, irv_opcode code) {
  return inst->op.code == code && !inst->op.ordering && !(inst->op.flags & IRV_FLAG_VOLATILE);
}

static bool forward_store(cse *c, irv_inst *load) {
  const candidate *store = irv_map_get(&c->stores, irv_inst_operand(load, 0));
  if (!is_available(c, store, load)) return false;
  irv_value *stored = irv_inst_operand(store->inst, 0);
  if (stored->type != load->value.type) return false;
  irv_pass_trace(c->run, load, "the value just stored");
  irv_replace_all_uses(&load->value, stored);
  irv_inst_erase(load);
  c->changed = true;
  return true;
}

static candidate *new_candidate(cse *c, irv_inst *inst) {
  return irv_pool_copy(&c->pool, &(candidate){inst, c->generation}, sizeof(candidate));
}

static void share(cse *c, irv_inst *inst) {
  const uint64_t hash = hash_inst(inst);
  candidate *earlier = irv_table_find(&c->candidates, hash, computes_the_same, inst);
  if (!earlier) {
    irv_table_add(&c->candidates, hash, new_candidate(c, inst));
  } else if (!is_available(c, earlier, inst)) {
    *earlier = (candidate){inst, c->generation};
  } else {
    irv_pass_trace(c->run, inst, "merged into an earlier one");
    const bool swapped = has_swapped_operands(earlier->inst, inst);
    for (size_t i = 0; swapped && i < 2; i++)
      irv_set_operand(&inst->value, i, irv_inst_operand(earlier->inst, i));
    irv_inst_merge(earlier->inst, inst);
    c->changed = true;
  }
}

static void visit(cse *c, irv_inst *inst) {
  if (irv_inst_may_write(inst)) c->generation = ++c->generations;
  if (is_plain_access(inst, IRV_OP_STORE))
    irv_map_put(&c->stores, irv_inst_operand(inst, 1), new_candidate(c, inst));
  if (is_plain_access(inst, IRV_OP_LOAD) && forward_store(c, inst)) return;
  if (inst->op.code != IRV_OP_ALLOCA && can_be_shared(inst)) share(c, inst);
}

static irv_change run_cse(irv_pass_run *run, irv_function *function) {
  cse c = {.run = run, .cfg = irv_pass_cfg(run, function)};
  uint32_t *final_generations = IRV_NEW_ARRAY(uint32_t, function->num_blocks);
  for (size_t i = 0; i < c.cfg->num_reachable; i++) {
    irv_block *block = c.cfg->tree_order[i];
    const irv_cfg_node *node = irv_cfg_at(c.cfg, block);
    c.generation = node->num_predecessors == 1
                       ? final_generations[node->predecessors[0]->value.index]
                       : ++c.generations;
    IRV_FOR_EACH_INST_SAFE (inst, block) visit(&c, inst);
    final_generations[block->value.index] = c.generation;
  }
  free(final_generations);
  irv_table_free(&c.candidates);
  irv_map_free(&c.stores);
  irv_pool_free(&c.pool);
  return c.changed ? IRV_CHANGED_INSTRUCTIONS : IRV_UNCHANGED;
}

const irv_pass irv_cse_pass = {"cse", "merge equal instructions", run_cse};
