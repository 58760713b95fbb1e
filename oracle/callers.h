// Who can make a private function run.
#pragma once

#include "ir/core/function.h"
#include "ir/support/vec.h"

typedef IRV_VEC(const irv_function *) irv_callers;

// Says whether its module does more with a function than call it by its own type.
bool irv_has_address_taken(const irv_function *function);

// Appends the functions that stand alone (see irv_refine_stands_alone()) and that reach `function`
// through calls of private ones only, the nearest first.
void irv_find_outer_callers(const irv_function *function, irv_callers *out);
