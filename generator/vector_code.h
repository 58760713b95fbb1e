// Code for vectorisers and for back ends with scalable vectors.
#pragma once

#include "generator/generate.h"
#include "ir/support/rng.h"

// Adds case `number` of the profile `array`: one loop over arrays, which runs long enough for a
// vector body, its runtime checks and its remainder.
void irv_gen_array_loop(irv_module *module, const irv_gen_options *options, uint64_t number,
                        irv_rng rng);

// Adds case `number` of the profile `scalable`: straight-line code on scalable vectors.
void irv_gen_scalable_code(irv_module *module, const irv_gen_options *options, uint64_t number,
                           irv_rng rng);
