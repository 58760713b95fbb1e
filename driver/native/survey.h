// Whether a function can be run as machine code and compared with the interpreter, and what memory
// such a run shows.
#pragma once

#include "ir/core/module.h"
#include "ir/support/vec.h"

// Pointer arguments point into this variable of the harness.
#define IRV_NATIVE_BUFFER "harness.buffer"

enum { IRV_NATIVE_BUFFER_BYTES = 192, IRV_NATIVE_ALIGN = 256 };

typedef struct irv_region {
  irv_global *variable;
  uint32_t offset; // in a record, in bytes
  uint32_t size;
} irv_region;

// One run reads and rewrites one record: the arguments as 64-bit words, in the order of the
// interpreter's words and a pointer as its offset in the buffer; the result likewise; the regions.
typedef struct irv_survey {
  const char *refusal;    // why it cannot be run, or NULL
  const irv_type *result; // void if it is not compared
  uint32_t argument_words;
  uint32_t result_words;
  uint32_t record_bytes;
  IRV_VEC(irv_region) regions; // the variables that it may change
} irv_survey;

enum { IRV_MAX_RECORD_BYTES = 4096 };

// Surveys a function of a harness, and all that it calls. Release it with IRV_VEC_FREE(regions).
irv_survey irv_survey_of(const irv_function *function, unsigned llvm);
