// Loops that end: counted, nested and triangular, with second counters, reductions, early exits,
// and values that are used afterwards.
#pragma once

#include "generator/engine/demand.h"

// Makes a value that a loop computes.
irv_gen_maker irv_gen_loop_result;

// Writes a loop with effects in its body.
irv_gen_action irv_gen_loop_effects;
