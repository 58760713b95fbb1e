// What a function's attributes and an instruction's flags and metadata allow its floating point.
#pragma once

#include "ir/core/function.h"

// The flags that let an expression be rewritten to one with another value.
#define IRV_REWRITE_FLAGS (IRV_FLAG_REASSOC | IRV_FLAG_ARCP | IRV_FLAG_CONTRACT | IRV_FLAG_AFN)

// Returns the fast-math flags that attributes such as "no-nans-fp-math" stand for. `function` may
// be NULL.
irv_flags irv_fast_math_of_function(const irv_function *function);

// Says whether a call is of llvm.canonicalize, on what another such call has given.
bool irv_canonicalizes_again(const irv_inst *call);

// Returns the error that an instruction's !fpmath allows, in ULPs, or 0.
double irv_allowed_error(const irv_value *inst);
