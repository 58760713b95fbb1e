// The locations that a debugger is given. The back end does not know which path a run took, so at a
// join a variable keeps its location only if every predecessor agrees on it.
//
// A set of locations is `set_words` words, with a bit for each of the function's.
#pragma once

#include "oracle/debug_values/variables.h"

// Works out the set at the start of each block, unless that has been done.
void irv_find_available_locations(irv_debug_function *function);

// Makes `set` the one at the start of a block.
void irv_enter_block(const irv_debug_function *function, const irv_block *block, uint64_t *set);

// Takes a set past the records that stand before an instruction.
void irv_pass_records(const irv_debug_function *function, const irv_debug_point *point,
                      uint64_t *set);

// Takes it past the instruction itself.
void irv_pass_inst(const irv_debug_function *function, const irv_debug_point *point, uint64_t *set);

// Says whether a set has a location.
static inline bool irv_set_has(const uint64_t *set, uint32_t location) {
  return set[location / 64] >> location % 64 & 1;
}
