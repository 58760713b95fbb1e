// Unoptimised code keeps every local variable in an alloca. Where nothing could tell, a run keeps
// such a variable in its frame instead, as mem2reg would, which is many times faster than memory.
//
// The alloca's own slot is poison, since its address is never used, and its `bits` say whether the
// variable is alive. The value is in the slots that follow.
#pragma once

#include "oracle/interp/machine.h"

// Returns the one type that an alloca is loaded and stored as, if nothing else is done with it.
// Otherwise, and for any other instruction, returns NULL.
const irv_type *irv_promoted_type(const irv_layout *layout, const irv_inst *inst);

// Plans anew an op that makes or uses the variable of `alloca`.
void irv_plan_variable_op(const irv_layout *layout, irv_op *op, const irv_op *alloca);

irv_handler irv_do_load_variable, irv_do_store_variable;
