// Would a debugger show the right value? A function and what a pass made of it run on the same
// inputs, and each variable that the target's debug records show is compared with the source's.
// docs/survival.md says which points of the two runs match.
#pragma once

#include "ir/core/function.h"

typedef struct irv_debug_checker irv_debug_checker;

enum { IRV_DEFAULT_DEBUG_INPUTS = 200 };

// Zero is the default throughout.
typedef struct irv_debug_options {
  unsigned llvm;   // the release whose rules apply
  bool local_view; // as in irv_refine_options
  uint32_t inputs; // how many to try; fewer are, if the runs are long
  uint64_t seed;
} irv_debug_options;

typedef struct irv_debug_result {
  bool is_changed;   // both have debug info, and their code or records differ
  uint32_t runs;     // the inputs on which both sides could be followed
  uint64_t compared; // how often a value that the target shows was compared with the source's
  // All three are NULL unless a wrong value is shown.
  char *signature;   // for grouping: it holds no name, width or constant
  char *message;     // one line, with the variable, the shown value and the right one
  char *explanation; // lines on the variable, the stop and the input
  // One pass may rightly move a store or a call, and the next remove what showed that it had. This
  // says that the wrong value cannot have come about so.
  bool is_certain;
} irv_debug_result;

// Returns a checker. Keep it for many pairs: it reuses its storage.
irv_debug_checker *irv_debug_checker_create(void);

// Frees a checker. NULL is allowed.
void irv_debug_checker_destroy(irv_debug_checker *checker);

// Checks two valid definitions of one context, up to the first wrong value. Variables correspond by
// name, line and scope. Nothing is run if either has no debug info, or nothing has changed. An
// input on which the target does not refine the source shows nothing here.
irv_debug_result irv_check_debug_values(irv_debug_checker *checker, const irv_function *source,
                                        const irv_function *target,
                                        const irv_debug_options *options);

// Releases what a result holds, and sets those fields to NULL.
void irv_debug_result_free(irv_debug_result *result);
