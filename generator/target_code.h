// Calls of a machine's own intrinsics, often on constants, since that is what passes fold.
#pragma once

#include "generator/generate.h"
#include "ir/support/rng.h"

// Says whether the generator knows intrinsics of `machine`.
bool irv_gen_has_target_code(irv_gen_target machine);

// Adds case `number` of the profile `target`, for such a machine.
void irv_gen_target_code(irv_module *module, const irv_gen_options *options, uint64_t number,
                         irv_rng rng);
