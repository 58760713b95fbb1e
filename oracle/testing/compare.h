// Whether one run of a target refines one run of a source: in its calls, volatile accesses, output,
// ending, result and final memory.
#pragma once

#include "oracle/difference.h"
#include "oracle/interp/observed.h"
#include "oracle/testing/match.h"

// The first of the worst differences.
typedef struct irv_difference {
  irv_match match;
  bool is_late_store; // see irv_compare_published()
  irv_difference_kind kind;
  irv_mismatch mismatch; // if it is in a value or in memory
  bool on_undef;
  const irv_call_record *calls[2]; // if it is in an event: the two sides', of which one may be NULL
  char reason[160];
  irv_excess excess;               // if the target has poison there, or is undefined by it
  irv_approximation approximation; // why it may not be called wrong
  // If it is in memory: the moment, the objects, and the source's offset or UINT64_MAX.
  irv_side sides[2];
  irv_pairing where;
  uint64_t offset;
} irv_difference;

// A zeroed one is ready, once its matcher's `substitutes` have their options.
typedef struct irv_comparer {
  irv_machine *source, *target;
  irv_matcher matcher;
  IRV_VEC(irv_pairing) escaped;           // what callees may have kept a pointer to
  const irv_call_record *last_release[2]; // the last calls, of each run, that may synchronise
  irv_difference difference;
} irv_comparer;

// Compares two runs in one input that have ended, the source's without undefined behaviour. The
// result is in `comparer->difference`.
irv_match irv_compare_runs(irv_comparer *comparer, irv_machine *source, irv_machine *target,
                           const irv_type *result_type);

// Says whether the outcomes that the two runs were given could be those of real callees.
bool irv_outcomes_are_consistent(irv_comparer *comparer);

// The rest is for the files that do the comparing.

// Records a difference, and returns true, if it is worse than any so far.
bool irv_differ(irv_comparer *comparer, irv_match match, irv_difference_kind kind,
                const char *format, ...) IRV_PRINTF(4, 5);

// Gives that difference the place in memory at which the matcher found it.
void irv_keep_place(irv_comparer *comparer);

// Notes an approximation that any difference between the runs may be due to.
void irv_excuse_difference(irv_comparer *comparer, irv_approximation approximation);

// Another thread's write is known by the number of its fence, which merging changes, so such runs
// are not of one input. A fence that is really lost shows where no other thread writes.
void irv_excuse_writes_at_merged_fences(irv_comparer *comparer);

// Compares what other threads can see of the runs: atomics, fences, and memory at each release.
// `has_ended` says that both have returned or unwound.
void irv_compare_atomics(irv_comparer *comparer, bool has_ended);

// Says whether what other threads did to the source's run is free of races with it.
bool irv_other_threads_are_possible(const irv_machine *source);

// Compares the new objects that the final comparison has reached, as the last call that may release
// left them. The caller may publish them with no more than a relaxed store.
void irv_compare_published(irv_comparer *comparer);

// Looks for a byte that the target writes and the source does not, with which a thread may race.
void irv_compare_written_bytes(irv_comparer *comparer);

// Releases the storage.
void irv_comparer_free(irv_comparer *comparer);
