// A snapshot of a function's control flow: predecessors, an order, and dominators. It holds until a
// block or an edge is added, moved or removed. Blocks may lack a terminator.
#pragma once

#include "ir/core/function.h"

#define IRV_UNREACHED UINT32_MAX

typedef struct irv_cfg_node {
  irv_block *block;
  irv_block **predecessors; // one for each edge, unreachable ones too, in the function's order
  uint32_t num_predecessors;
  uint32_t order;       // its place in reverse post-order, or IRV_UNREACHED
  irv_block *dominator; // the immediate one; NULL for the entry and for unreachable blocks
  uint32_t tree_enter;  // its place in a pre-order walk of the dominator tree
  uint32_t tree_exit;   // one past the places of all that it dominates
} irv_cfg_node;

typedef struct irv_cfg {
  const irv_function *function;
  irv_cfg_node *nodes;    // by block index
  irv_block **order;      // the reachable blocks, in reverse post-order
  irv_block **tree_order; // the reachable blocks, in pre-order of the dominator tree
  uint32_t num_reachable;
  irv_block **edges; // storage for the predecessor lists
} irv_cfg;

// Analyses a function with a body, in near-linear time. It numbers the function.
irv_cfg irv_cfg_build(const irv_function *function);

// Releases the snapshot.
void irv_cfg_free(irv_cfg *cfg);

// Returns what is known of a block.
static inline const irv_cfg_node *irv_cfg_at(const irv_cfg *cfg, const irv_block *block) {
  return &cfg->nodes[block->value.index];
}

// Says whether the entry reaches a block.
static inline bool irv_cfg_reaches(const irv_cfg *cfg, const irv_block *block) {
  return irv_cfg_at(cfg, block)->order != IRV_UNREACHED;
}

// Says whether every path from the entry to `b` passes `a`. A block dominates itself, and anything
// dominates an unreachable block.
bool irv_block_dominates(const irv_cfg *cfg, const irv_block *a, const irv_block *b);

// Says whether every path from the entry to `block` takes the one edge from `from` to `to`.
bool irv_edge_dominates(const irv_cfg *cfg, const irv_block *from, const irv_block *to,
                        const irv_block *block);

// Says whether `value` is defined on every path to just before `inst`. Anything but an instruction
// is; an invoke's result is defined only past its normal edge. It renumbers a changed function.
bool irv_dominates_inst(const irv_cfg *cfg, const irv_value *value, const irv_inst *inst);

// As irv_dominates_inst(), for an operand of an instruction. A phi uses its value at the end of the
// incoming block.
bool irv_dominates_use(const irv_cfg *cfg, const irv_value *value, const irv_use *use);
