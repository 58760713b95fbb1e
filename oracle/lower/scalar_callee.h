// The functions that a vector call is expanded into calls of, one for each lane.
#pragma once

#include "ir/core/function.h"

// Returns the function of this name in the module of `call`, and declares it with `type` if need
// be. It then claims no more than the vector callee does, unless it is the library's.
irv_function *irv_scalar_callee(const irv_inst *call, const char *name, const irv_type *type);

// Returns a function that takes an i1 first, and calls `callee` if that is set. If it is not, the
// result is poison, or undef in a target.
irv_function *irv_masked_callee(irv_function *callee, bool is_target);

// Returns what a vector call and its callee say of the call as a whole.
const irv_attr_list *irv_attrs_of_each_lane(const irv_inst *call);
