// Runs a whole program: every global starts from its initialiser, and no callee is unknown.
#pragma once

#include "ir/core/function.h"
#include "ir/support/buffer.h"

// Zero is the default throughout.
typedef struct irv_run_options {
  unsigned llvm; // whose rules hold
  uint64_t fuel; // the instructions that may be executed
  bool trace;    // the report lists values too
} irv_run_options;

enum { IRV_DEFAULT_RUN_FUEL = 2000000000 };

typedef enum irv_run_status {
  IRV_RUN_RETURNED,
  IRV_RUN_EXITED, // it called exit()
  IRV_RUN_STUCK,  // it aborted, trapped, unwound, or is shown never to end
  IRV_RUN_UNDEFINED,
  IRV_RUN_EXHAUSTED, // of fuel, stack or memory
  IRV_RUN_UNSUPPORTED,
} irv_run_status;

typedef struct irv_run_result {
  irv_run_status status;
  int64_t code;    // the integer returned, if there is one of up to 64 bits; or the exit status
  bool determined; // what it printed and returned rests on no choice, undef or approximation
  uint64_t steps;
  irv_buffer output; // what it printed
  irv_buffer value;  // what it returned, as text
  irv_buffer report; // lines on how it ended, and for undefined behaviour where and why
} irv_run_result;

// Runs a valid definition. `arguments` has a constant of the right type for each parameter; if it
// is NULL, all are zero, except that `main(int, char **)` gets a program's name.
irv_run_result irv_run(const irv_function *function, irv_value *const *arguments,
                       const irv_run_options *options);

// Releases a result's text.
void irv_run_result_free(irv_run_result *result);
