// Small random changes to existing code: flags, constants, predicates, opcodes, operands, widths,
// extra uses, scalars made vectors, and spliced code. Valid IR stays valid.
#pragma once

#include "ir/core/module.h"

typedef struct irv_mutate_options {
  uint64_t seed;  // the same seed and function give the same mutant
  unsigned llvm;  // add only what this release reads; 0 is the newest
  unsigned count; // how many changes; 0 picks one to three
  bool undef;     // may add `undef`
  // Keep the function's type and name, as when the mutant is to be compared with the original.
  bool keep_signature;
  const irv_function *donor; // code to splice in, from any module of the context; may be NULL
} irv_mutate_options;

// Changes a function that has a body. Returns it, or the function that took its place and name in
// the module if its type changed (only one that nothing uses is replaced). Returns NULL, with
// nothing changed, if no mutation applies. To keep the original, mutate an irv_function_clone() or
// irv_module_extract() of it.
irv_function *irv_mutate(irv_function *function, const irv_mutate_options *options);
