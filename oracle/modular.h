// Proofs one function at a time: a call is not followed, but taken to do the same on both sides,
// and a callee that has changed has a proof of its own.
#pragma once

#include "oracle/symbolic.h"

// Returns `proved`, or `unknown` with what stood in the way. Changed callees are proved too, unless
// the options let them be assumed. With `undef`, inputs may be undef. `work` is as in irv_query.
irv_refine_result irv_prove_modularly(const irv_symbolic_task *task, bool undef, double seconds,
                                      double *work);

// Says whether a pair is so small and plain that one formula for all of it is the better first try.
bool irv_suits_one_formula(const irv_function *source, const irv_function *target);
