// The reducer: makes a module smaller while it keeps a fault. Every candidate is valid IR, and none
// gains undef, poison, or an operand that is sure to be undefined behaviour.
#pragma once

#include "ir/core/module.h"

// Zero is the default of all but `shows`.
typedef struct irv_reduce_options {
  void *data;
  // Says whether a module has the fault.
  bool (*shows)(void *data, irv_module *module);
  // For a test that is slow to start. `variants` are functions of `module` that nothing uses.
  // Returns the index of the first that has the fault, or `count`.
  size_t (*first_to_show)(void *data, irv_module *module, irv_function *const *variants,
                          size_t count);
  // Is given the best so far now and then, and whenever it has halved, once `shows` has accepted
  // it.
  void (*improved)(void *data, const irv_module *module);
  // Returns the constant that an instruction had when the fault last showed, or NULL. Names carry
  // over from one candidate to the next.
  irv_value *(*value_of)(void *data, const irv_value *value);
  // Is asked between tests whether to go on.
  bool (*go_on)(void *data);
  const char *function;      // where the fault is thought to be
  unsigned llvm;             // whose rules a candidate must keep
  bool only_removes_effects; // for a costly test: just instructions with side effects, one by one
} irv_reduce_options;

// Returns a new module that has the fault, which `module` must have. Its globals must be named.
irv_module *irv_reduce(const irv_module *module, const irv_reduce_options *options);

// Gives arguments, blocks and instructions short names in order.
void irv_rename_locals(irv_function *function);

// Counts the instructions of a module.
size_t irv_count_instructions(const irv_module *module);
