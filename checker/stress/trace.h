// A trace: the text that an episode starts from, and its steps. docs/stress.md shows the format.
#pragma once

#include "checker/stress/suite.h"
#include "ir/support/vec.h"

enum { IRV_TRACE_FORMAT = 1, IRV_TRACE_MAX_STEPS = 1024, IRV_TRACE_MAX_TEXT = 1 << 18 };

typedef struct irv_step {
  uint32_t label;  // its number in the episode in which it was first made
  uint32_t action; // an index into the suite's table
  uint32_t arguments[IRV_STRESS_MAX_ARGUMENTS];
} irv_step;

// It holds no pointer, so that it can live in memory that outlasts a crashed child.
typedef struct irv_trace {
  size_t suite;
  size_t count;
  uint64_t seed; // of the starting text, for when a failure came before there was one
  irv_step steps[IRV_TRACE_MAX_STEPS];
  char against[4096]; // the path of the LLVM library, or ""
  char start[IRV_TRACE_MAX_TEXT];
} irv_trace;

// Appends a trace's text. `title` is one line. `notes` has a line for each step, or fewer.
void irv_trace_write(irv_buffer *out, const irv_trace *trace, const char *title, const char *notes);

// Reads such a text into a zeroed trace. Returns false, with the cause in `error`, if it cannot.
bool irv_trace_read(irv_trace *trace, const char *text, irv_buffer *error);
