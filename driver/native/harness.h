// A harness is a module made into a whole program. Its `main` reads requests from standard input,
// each the number of a driver, a size and a record (see survey.h); runs them; and writes the
// records back. Unknown callees are stubs, never the host's functions.
#pragma once

#include "driver/native/survey.h"
#include "generator/target.h"

// Returns the harness of `source`, a new module whose globals must be named.
irv_module *irv_harness_of(const irv_module *source, irv_gen_target target, unsigned llvm);

// Returns what stands in a harness for a function of its source.
irv_function *irv_harness_function(const irv_module *harness, const irv_function *function);

// Finds the number of a function's driver. Returns false if its survey has a refusal.
bool irv_harness_driver(const irv_function *function, uint64_t *number);

// Three functions of one type, by which the tester can judge a real run. Their arguments are the
// function's own, a pointer as an offset; the result that was observed; and for each region, its
// bytes before and as observed after.
typedef struct irv_native_model {
  irv_function *interpreted; // does what a driver does
  irv_function *observed;    // just returns and stores what was observed
  irv_function *undefined;   // refines `interpreted` only on inputs where that is undefined
} irv_native_model;

// Adds them to the harness of `function`.
irv_native_model irv_native_model_of(irv_function *function, const irv_survey *survey);
