// Recording the call at which a function's later version first makes the real run go wrong.
#pragma once

#include "driver/build/bisection.h"
#include "oracle/testing/recorded_call.h"

// Release it with irv_recording_free().
typedef struct irv_recording {
  bool reproduces; // the later version of this one function is enough to make the run go wrong
  bool is_taken;   // and `call` is of the call that does
  irv_recorded_call call;
  irv_buffer bytes;
  irv_paths globals;
} irv_recording;

// Builds the program with both versions of a function of the bisection's unit, and finds and
// records that call. It cannot for rustc, which takes no IR.
irv_recording irv_record_call(irv_bisection *b, const irv_function *before,
                              const irv_function *after);

// Releases it.
void irv_recording_free(irv_recording *recording);
