// Code that maps a few keys to constants, which a pass turns into arithmetic, a bit mask, a range
// test or an array.
#pragma once

#include "generator/engine/demand.h"

// Makes a phi of constants after a switch.
irv_gen_maker irv_gen_switch_table;

// Makes a row of tests for equality, joined by selects or, for a truth value, by `or`.
irv_gen_maker irv_gen_test_table;
