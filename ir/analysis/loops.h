// The cycles of a function's control flow, as a nest of loops. A loop is a strongly connected set
// of blocks, and the loops inside it are those that remain without its header. So irreducible
// cycles are loops too. The snapshot holds as long as the irv_cfg that it was made from.
#pragma once

#include "ir/analysis/cfg.h"

#define IRV_NO_LOOP UINT32_MAX

// Loops nest at most this deep; see irv_loops.
enum { IRV_MAX_LOOP_DEPTH = 64 };

// The blocks at places `first` to `end` - 1 of the order. The first is the header.
typedef struct irv_loop {
  uint32_t first;
  uint32_t end;
  uint32_t parent; // or IRV_NO_LOOP
  bool reducible;  // it is entered only through its header
} irv_loop;

typedef struct irv_loops {
  // The reachable blocks. Each loop is contiguous, and an edge leads backward only to the header of
  // a loop that holds both of its ends.
  irv_block **order;
  uint32_t num_blocks;
  uint32_t *place;     // by block index: its place in the order
  uint32_t *innermost; // by block index: the smallest loop that holds it, or IRV_NO_LOOP
  irv_loop *loops;     // each after its parent
  uint32_t num_loops;
  bool too_deep; // loops past IRV_MAX_LOOP_DEPTH are left out, so other edges may lead backward
} irv_loops;

// Finds the loops, in time proportional to the edges and the depth of the nest.
irv_loops irv_loops_build(const irv_cfg *cfg);

// Releases the snapshot.
void irv_loops_free(irv_loops *loops);

// Says whether loop number `loop` holds a reachable block, directly or in an inner loop.
static inline bool irv_loop_holds(const irv_loops *loops, uint32_t loop, const irv_block *block) {
  const uint32_t place = loops->place[block->value.index];
  return place >= loops->loops[loop].first && place < loops->loops[loop].end;
}

// Says whether a branch's !llvm.loop has the property `name`.
bool irv_branch_has_loop_property(const irv_inst *branch, const char *name);

// Says so of any branch in a definition.
bool irv_has_loop_property(const irv_function *function, const char *name);
