// Bytes of memory. A cell names a byte of the scalar that was stored, so a value that is read as it
// was written is the very same, and is cut into bytes only where a read needs that.
#pragma once

#include "oracle/simulation/value.h"

// No more bytes than this are held one by one.
enum { SIM_MAX_CELLS = 1024 };

typedef struct sim_merge sim_merge;

// Byte `index` of a scalar, or of merged cells. With neither, it was never written.
struct sim_cell {
  const sim_scalar *scalar;
  const sim_merge *merge;
  uint32_t index;
};

// Returns `count` cells that were never written, or that all hold one byte.
sim_cell *irv_sim_fill(sim_prover *p, const sim_scalar *byte, size_t count);

// Returns the byte that is poison.
const sim_scalar *irv_sim_poison_byte(sim_prover *p);

// Returns the cells that a store of a value writes. Gives up on a type that it cannot lay out.
const sim_cell *irv_sim_to_cells(sim_prover *p, const irv_type *type, const sim_value *value);

// Returns the value that a load finds in cells.
const sim_value *irv_sim_from_cells(sim_prover *p, const irv_type *type, const sim_cell *cells);

// Returns `a` where `condition` holds, else `b`.
const sim_cell *irv_sim_pick_cells(sim_prover *p, irv_term condition, const sim_cell *a,
                                   const sim_cell *b, size_t count);

// Says whether two cells are the very same.
static inline bool sim_same_cell(sim_cell a, sim_cell b) {
  return a.scalar == b.scalar && a.merge == b.merge && a.index == b.index;
}

// Returns how many cells, from the first on and at most `most`, come from one scalar on any path.
size_t irv_sim_run_length(const sim_cell *cells, size_t most);

// Returns such a run as one scalar: of its own type if it is a whole one, else as an integer that
// keeps the object of its bytes.
const sim_scalar *irv_sim_run(sim_prover *p, const sim_cell *cells, size_t count);

// Returns the cells as one scalar of `type`, or NULL if that would make more of them poison.
const sim_scalar *irv_sim_as_one(sim_prover *p, const sim_cell *cells, size_t count,
                                 const irv_type *type);

// Adds to `roots` those that pointers in the cells may be based on.
void irv_sim_cell_roots(const sim_cell *cells, size_t count, sim_set *roots);

// Says whether some of the cells may be undef.
bool irv_sim_cells_may_be_undef(const sim_cell *cells, size_t count);

// Says whether the target's cells are shown to refine the source's.
bool irv_sim_cells_refine(sim_prover *p, const sim_path *path, const sim_cell *source,
                          const sim_cell *target, size_t count, sim_effort effort);
