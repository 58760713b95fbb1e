// Makers of code that repeats itself. Much of what a pass simplifies is a step taken twice, and
// independent draws would seldom give one.
#pragma once

#include "generator/engine/demand.h"

// Applies two or three steps, often of one kind and with one constant or set of flags, to a value.
irv_gen_maker irv_gen_chain;

// Makes a value, and uses one of its intermediate results again. A pass that changes that one in
// place, for the sake of its first user, is then seen to.
irv_gen_maker irv_gen_second_use;

// Chooses between two values that differ only in what they promise.
irv_gen_maker irv_gen_rivals;

// Writes a binary instruction or intrinsic of any kind on two values of one type.
irv_value *irv_gen_combine(irv_gen *g, irv_value *left, irv_value *right);
