// Turns a model from the solver into a world that the interpreter can run.
#pragma once

#include "oracle/encode/problem.h"
#include "oracle/interp/world.h"
#include "oracle/term/model.h"

// Fills in `world`, which has only zeroed arguments: the inputs, memory, what unknown callees do,
// and the target's choices.
void irv_witness_fill(irv_world *world, irv_problem *problem, irv_model *model);
