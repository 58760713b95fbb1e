// What a debugger would show during one run of the target. It looks at every variable at each
// event and at the return, and at the first stop after a variable gets a location.
#pragma once

#include "oracle/debug_values/timeline.h"

// A fragment of a variable, as it is shown at one stop.
typedef struct irv_shown_value {
  uint64_t key; // of the variable
  const irv_debug_variable *variable;
  const irv_debug_location *location;
  const irv_inst *stop; // in the variable's own function
  irv_time time;
  uint32_t first_byte; // in the debugger's `bytes`
} irv_shown_value;

// What is kept for a call in progress.
typedef struct irv_stopped_frame {
  const irv_inst *inst; // the one executing
  size_t first_word;    // of its set of locations, in the debugger's `sets`
} irv_stopped_frame;

// A zeroed one is ready for irv_debugger_start().
typedef struct irv_debugger {
  irv_timeline timeline;
  IRV_VEC(irv_shown_value) shown; // in order of time
  IRV_VEC(irv_debug_byte) bytes;
  IRV_VEC(irv_stopped_frame) frames;
  IRV_VEC(uint64_t) sets;
  IRV_VEC(uint32_t) unseen; // locations of the first frame that are new since the last stop
  uint64_t work;            // in about the time of a step
} irv_debugger;

// Readies it for a run.
void irv_debugger_start(irv_debugger *debugger);

// The irv_observer of the target's run, with the debugger as its data.
void irv_debugger_observe(void *data, irv_machine *machine, const irv_op *op);

// Releases the storage.
void irv_debugger_free(irv_debugger *debugger);
