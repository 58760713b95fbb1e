// The way that one run takes through the source program: its calls in progress, the position of
// each instruction that it executes, and which of those the outside sees.
#pragma once

#include "oracle/debug_values/evaluate.h"

// Instruction N of a run executes at time N, from 1.
typedef uint32_t irv_time;

// A zeroed one is ready for irv_timeline_load().
typedef struct irv_timeline {
  const irv_md_node *nameless; // as for irv_debug_function_create()
  irv_map known;               // from a function to its irv_debug_function
  IRV_VEC(irv_debug_function *) functions;
  IRV_VEC(irv_debug_frame) frames;
  IRV_VEC(uint64_t) positions; // by time: a key, or 0 where a debugger cannot stop
  // The times of what no pass may reorder: the events, and then the return.
  IRV_VEC(irv_time) events;
  size_t events_seen; // by the machine's count
  bool has_returned;
} irv_timeline;

// Forgets the functions of the last pair.
void irv_timeline_load(irv_timeline *timeline, const irv_md_node *nameless);

// Readies it for a run.
void irv_timeline_start(irv_timeline *timeline);

// Releases the storage.
void irv_timeline_free(irv_timeline *timeline);

// Returns what a definition's debug info says, which lasts until the next pair.
irv_debug_function *irv_timeline_function(irv_timeline *timeline, const irv_function *function);

// Adds the machine's top frame if the timeline lacks it, and returns whether it did.
bool irv_timeline_enter(irv_timeline *timeline, const irv_machine *machine);

// Notes that `op` is about to execute, and returns its point.
const irv_debug_point *irv_timeline_step(irv_timeline *timeline, const irv_op *op);

// Notes that it has. Returns whether it was an event. The frames that it has left stay, for the
// caller to pop.
bool irv_timeline_finish_step(irv_timeline *timeline, const irv_machine *machine);

// Says whether `op`, which is about to execute, returns from the run's first function.
static inline bool irv_ends_run(const irv_machine *machine, const irv_op *op) {
  return machine->depth == 1 && op->operation->code == IRV_OP_RET;
}

// Returns the time of the op that was last noted.
static inline irv_time irv_timeline_time(const irv_timeline *timeline) {
  return (irv_time)timeline->positions.count - 1;
}
