// Judging a pair on a recording: the arguments and memory with which a real run, on this machine,
// called the function. Of the memory, only what the two sides read becomes part of the input.
#pragma once

#include "ir/core/layout.h"
#include "ir/support/vec.h"
#include "oracle/refine.h"

// Each argument is stored at the start of a slot of so many bytes.
enum { IRV_RECORDED_SLOT = 64 };

typedef struct irv_recorded_region {
  uint64_t address, size;
  const uint8_t *bytes;
} irv_recorded_region;

typedef struct irv_recorded_global {
  const char *name;
  uint64_t address;
} irv_recorded_global;

// It owns only its two lists.
typedef struct irv_recorded_call {
  const uint8_t *arguments;
  uint64_t argument_bytes;
  IRV_VEC(irv_recorded_global) globals;
  IRV_VEC(irv_recorded_region) regions; // by rising address
} irv_recorded_call;

// Releases the lists.
void irv_recorded_call_free(irv_recorded_call *call);

// Says whether a recording can hold an argument of this type.
bool irv_can_record(const irv_layout *layout, const irv_type *type);

// What a recording shows of a pair. Release it with irv_recorded_call_result_free().
typedef struct irv_recorded_call_result {
  irv_counterexample *input; // if the target may differ on it
  // If the source has undefined behaviour that rests on the recording alone: the instruction that
  // has it, or that made the poison which led to it; a clause on what it does; and lines on how the
  // run came to it.
  const irv_inst *undefined_at;
  char *what;
  char *details;
} irv_recorded_call_result;

// Runs two valid definitions of one context on a recording, by the rules of release `llvm`. They
// may be the same. Every variable may hold anything, as for `local_view`.
irv_recorded_call_result irv_judge_recorded_call(const irv_function *source,
                                                 const irv_function *target,
                                                 const irv_recorded_call *call, unsigned llvm);

// Releases what a result holds.
void irv_recorded_call_result_free(irv_recorded_call_result *result);
