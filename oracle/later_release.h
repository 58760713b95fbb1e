// Judging IR of a release after the default one: what must be lowered first, and what irvet has
// read without knowing its meaning.
#pragma once

#include "oracle/refine.h"

typedef irv_refine_result irv_refiner(irv_oracle *oracle, const irv_function *source,
                                      const irv_function *target,
                                      const irv_refine_options *options);

// Returns the release whose rules apply: `llvm`, or if that is 0, the one that either module shows.
unsigned irv_release_of_pair(unsigned llvm, const irv_module *source, const irv_module *target);

// Judges a pair with `refine`. A function that reaches an unreadable one is unsupported. An unknown
// attribute leaves no proof standing, and one in the source makes a difference only suspect.
irv_refine_result irv_refine_later_release(irv_refiner *refine, irv_oracle *oracle,
                                           const irv_function *source, const irv_function *target,
                                           const irv_refine_options *options);
