// Judging a pair that needs lowering: once for each vector unit that it may run on.
#pragma once

#include "oracle/refine.h"

// A function that sets no limit is judged up to this vscale, or at its least if that is more.
enum { IRV_MAX_VSCALE = 16 };

// If the pair has scalable vectors, or intrinsics that lowering expands, judges it as irv_refine()
// does and returns true. The result is `proved` only if that was shown for every machine that the
// source allows; otherwise its reason says which vscales were judged.
bool irv_refine_lowered(irv_oracle *oracle, const irv_function *source, const irv_function *target,
                        const irv_refine_options *options, irv_refine_result *result);
