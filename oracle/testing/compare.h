// Whether one run of a target refines one run of a source: in its calls, volatile accesses, output,
// ending, result and final memory.
#pragma once

#include "oracle/difference.h"
#include "oracle/interp/unknown.h"
#include "oracle/testing/match.h"

// The first of the worst differences.
typedef struct irv_difference {
  irv_match match;
  irv_difference_kind kind;
  irv_mismatch mismatch; // if it is in a value or in memory
  bool on_undef;
  char reason[160];
  irv_excess excess;               // if the target has poison there, or is undefined by it
  irv_approximation approximation; // why it may not be called wrong
  // If it is in memory: the moment, the objects, and the source's offset or UINT64_MAX.
  irv_side sides[2];
  irv_pairing where;
  uint64_t offset;
} irv_difference;

// A zeroed one is ready.
typedef struct irv_comparer {
  irv_machine *source, *target;
  irv_matcher matcher;
  IRV_VEC(irv_pairing) escaped; // what callees may have kept a pointer to
  irv_difference difference;
} irv_comparer;

// Compares two runs in one input that have ended, the source's without undefined behaviour. The
// result is in `comparer->difference`.
irv_match irv_compare_runs(irv_comparer *comparer, irv_machine *source, irv_machine *target,
                           const irv_type *result_type);

// Says whether the outcomes that the two runs were given could be those of real callees.
bool irv_outcomes_are_consistent(irv_comparer *comparer);

// Releases the storage.
void irv_comparer_free(irv_comparer *comparer);
