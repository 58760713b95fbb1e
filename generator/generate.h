// Random modules that are valid by construction. A module is a row of cases. Case N is the function
// `@fN`, with any functions and globals of its own, whose names start with `fN.`. It depends only
// on N and on the options other than `first` and `count`, so it can be made again alone.
#pragma once

#include "generator/profile.h"
#include "generator/target.h"
#include "ir/core/module.h"

// Zero is the default of each field but `count`.
typedef struct irv_gen_options {
  uint64_t seed;
  uint64_t first; // the number of the first case
  uint32_t count; // how many cases
  uint32_t size;  // about how many instructions a case has; 0 varies it, mostly below a dozen
  irv_profile profile;
  unsigned llvm;          // write only what this release reads; 0 is the newest
  irv_gen_target target;  // the module's triple and data layout
  irv_gen_target machine; // what the code is meant for, if the module is to name no target
  bool undef;             // let `undef` and uninitialised memory appear
  bool no_poison;         // write no `poison` constant
  // For the default profile: how often each other profile is drawn. All zero is the standard mix.
  uint8_t weights[IRV_NUM_PROFILES];
} irv_gen_options;

// Returns the machine whose features and intrinsics the code may use.
static inline irv_gen_target irv_gen_machine(const irv_gen_options *options) {
  return options->target ? options->target : options->machine;
}

// The largest `size`.
enum { IRV_GEN_MAX_SIZE = 1000000 };

// Returns a new module of `context` with the cases that `options` asks for.
irv_module *irv_generate(irv_context *context, const irv_gen_options *options);

// Sets the `weights` of every profile to the standard mix, and returns their sum.
unsigned irv_gen_standard_weights(uint8_t *weights);

// Returns the profile that makes case `number`. It is never the default one.
irv_profile irv_gen_profile_of(const irv_gen_options *options, uint64_t number);

// If `global` belongs to a case by its name, stores that case's number and returns true.
// Declarations that cases share, such as intrinsics, belong to none.
bool irv_gen_case_of(const irv_global *global, uint64_t *number);
