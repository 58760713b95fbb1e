// The blocks that a pass has changed, and which of them testing has reached.
#pragma once

#include "ir/support/vec.h"
#include "oracle/refine.h"

typedef enum IRV_PACKED irv_block_status {
  IRV_CHANGE_NONE,
  IRV_CHANGE_UNREACHED, // and changed
  IRV_CHANGE_REACHED,   // likewise
} irv_block_status;

// A zeroed one is ready for irv_find_changes().
typedef struct irv_changes {
  const irv_function *source, *target;
  IRV_VEC(irv_block_status) blocks; // the target's, by index
  uint32_t changed, reached;
} irv_changes;

// Finds the target's blocks that the source has none like, apart from those that no defined run can
// reach. None has been reached yet.
void irv_find_changes(irv_changes *changes, const irv_function *source, const irv_function *target);

// Notes that a run reached the target's block `index`.
static inline void irv_reach_block(irv_changes *changes, size_t index) {
  if (changes->blocks.items[index] != IRV_CHANGE_UNREACHED) return;
  changes->blocks.items[index] = IRV_CHANGE_REACHED;
  changes->reached++;
}

// Returns the counts, and the labels of the blocks that were not reached.
irv_coverage irv_coverage_of(const irv_changes *changes);

// Releases the storage.
void irv_changes_free(irv_changes *changes);
