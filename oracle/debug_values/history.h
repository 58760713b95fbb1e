// The values that the source's variables have during one run. A variable has what was last
// assigned to it on the path that the run took, whether or not a debugger could show that.
#pragma once

#include "oracle/debug_values/timeline.h"

// A variable's value from one time until that of the next.
typedef struct irv_assignment {
  irv_time time;           // of the first instruction that sees it
  uint32_t first_byte;     // in the history's `bytes`
  const irv_value *origin; // what the record named, or NULL if the value came from memory
} irv_assignment;

typedef struct irv_variable_history {
  const irv_debug_variable *variable;
  size_t depth;                        // of its frame
  IRV_VEC(irv_assignment) assignments; // the first is at time 0, and has nothing assigned
  uint32_t last_match;                 // for the comparison: where to look first
} irv_variable_history;

// Memory whose changes are a variable's.
typedef struct irv_home {
  const irv_debug_location *location;
  uint32_t depth, history;
  bool is_tracked; // a store that is linked to a record leaves the assignment to that
  irv_read_range range;
  irv_debug_byte bytes[IRV_MAX_VARIABLE_BYTES]; // as last seen
} irv_home;

// A zeroed one is ready for irv_history_start().
typedef struct irv_history {
  irv_timeline timeline;
  irv_map indices;                         // by key: one more than the index of the variable
  IRV_VEC(irv_variable_history) variables; // those past `num_variables` are spare
  size_t num_variables;
  IRV_VEC(irv_debug_byte) bytes;
  IRV_VEC(irv_home) homes;
  size_t recursion_depth; // of the first frame whose function was entered again while it ran
  uint64_t work;          // in about the time of a step
} irv_history;

// Readies it for a run.
void irv_history_start(irv_history *history);

// The irv_observer of the source's run, with the history as its data.
void irv_history_observe(void *data, irv_machine *machine, const irv_op *op);

// Returns the history of the variable with this key, or NULL if there is none to compare with.
irv_variable_history *irv_history_find(const irv_history *history, uint64_t key);

// Returns the bytes of one of a variable's values.
static inline const irv_debug_byte *
irv_history_bytes(const irv_history *history, const irv_variable_history *variable, size_t index) {
  return history->bytes.items + variable->assignments.items[index].first_byte;
}

// Releases the storage.
void irv_history_free(irv_history *history);
