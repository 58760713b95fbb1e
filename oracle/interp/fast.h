// The main loop's fast path. Most ops on ordinary values need none of the checks that their
// handlers make, so it executes those in line, and leaves every other case to the handler.
#pragma once

#include "oracle/interp/machine.h"

// Gives a planned op of a function its `step`, if the fast path can ever execute it.
void irv_plan_fast_path(const irv_program *program, irv_op *op);

// Says whether `noundef` is all that a load's metadata claims of its value.
bool irv_has_only_noundef(const irv_value *load);

// Executes ops from the run's next on, and counts their steps. It stops at the first that needs its
// handler, or once the run has ended or is out of fuel.
void irv_run_fast_path(irv_machine *machine);
