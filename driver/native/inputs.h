// Chooses the inputs on which a function's machine code is run.
#pragma once

#include "driver/native/transcript.h"
#include "oracle/refine.h"
#include "oracle/testing/tester.h"

// One input, ready for the machine.
typedef struct irv_trial {
  irv_transcript transcript;
  irv_word *arguments;
} irv_trial;

// A zeroed one is empty.
typedef struct irv_trials {
  IRV_VEC(irv_trial) list;
  uint64_t discarded, undefined; // the second are among the first
  const char *obstacle; // why an input was discarded; undefined behaviour only if there is no other
} irv_trials;

// Adds trials of a function of an isolated, lowered module: random inputs, then those that a search
// finds to reach new edges. `share` is the part of the usual effort that it gets.
void irv_choose_trials(irv_trials *trials, irv_tester *tester, const irv_function *function,
                       const irv_addresses *addresses, const irv_refine_options *options,
                       double share);

// Releases the storage and leaves the trials empty.
void irv_trials_free(irv_trials *trials);
