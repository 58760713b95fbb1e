// A pass such as instcombine makes many rewrites in one run, of which one is wrong. The others,
// before and after it, would make one bug look like several.
#pragma once

#include "driver/triage/fault.h"

// A module just before one step of a pass, and just after it. Both belong to its context.
typedef struct irv_wrong_step {
  irv_module *before, *after;
} irv_wrong_step;

// Returns the step of a fault's one pass that makes `module` wrong. It is zeroed if the pass has no
// debug counter, if this opt ignores those, or if the fault comes before the first step.
irv_wrong_step irv_find_wrong_step(const irv_fault *fault, irv_module *module);
