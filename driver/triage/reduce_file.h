// Reducing a user's file, under a subject or by an interestingness script.
#pragma once

#include "driver/subject/subject.h"
#include "oracle/refine.h"

typedef struct irv_reduce_file_options {
  const char *input;
  const char *name; // of the input, for messages
  const char *output;
  const irv_subject *subject; // or else:
  const char *const *script;  // the program and its arguments; the candidate's path follows them
  double script_seconds;      // past this, a candidate is of no interest
  unsigned llvm;              // the release that candidates for the script are written for
  const char *function;       // look for the fault only here; or NULL
  irv_refine_options refine;
  double seconds; // to stop after; 0 for no limit
  bool json;
} irv_reduce_file_options;

// Writes a smaller module with the same fault, and says what it did. The best so far is written
// atomically as it goes. Returns false, with a message in `error`, if the input does not fail,
// or was not seen to within `seconds`; in that case the output is a copy of it.
bool irv_reduce_file(const irv_reduce_file_options *options, irv_buffer *error);
