// Turns a model from the solver into an input that the interpreter can run.
#pragma once

#include "oracle/encode/problem.h"
#include "oracle/interp/input.h"
#include "oracle/term/model.h"

// Fills in `input`, which has only zeroed arguments: the inputs, memory, what unknown callees do,
// and the target's choices.
void irv_input_from_model(irv_input *input, irv_problem *problem, irv_model *model);
