// Makers of code that repeats itself. Most of what a pass simplifies is a step taken twice, or the
// same step taken on both sides of an operation, and independent draws would seldom give either.
#pragma once

#include "generator/engine/demand.h"

// Applies two or three steps, often of one kind and with one constant or set of flags, to a value.
irv_gen_maker irv_gen_chain;

// Combines, compares or chooses between the results of one operation on different operands.
irv_gen_maker irv_gen_parallel;

// Chooses between two values that differ only in what they promise.
irv_gen_maker irv_gen_rivals;
