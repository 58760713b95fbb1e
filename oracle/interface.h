// Changes to a function that no run of it shows, but that may still break a program.
#pragma once

#include "ir/core/function.h"

// Says whether two sets pass a value in the same way: zeroext, byval, sret and so on.
bool irv_same_abi(const irv_attr_set *a, const irv_attr_set *b);

// Names such a change between two functions of one signature, or returns NULL. With one, agreement
// on every input is no proof.
const char *irv_interface_change(const irv_function *source, const irv_function *target);

// Likewise for a callee whose calls change with it, so that its linkage and convention may.
const char *irv_callee_change(const irv_function *source, const irv_function *target);
