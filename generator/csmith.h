// The profile `csmith`: whole C programs, free of undefined behaviour, from the real Csmith and
// through clang. Not all of them end, so whoever runs one must give it limited fuel.
#pragma once

#include "generator/generate.h"
#include "ir/support/buffer.h"

// How the profile is spelt on the command line.
#define IRV_CSMITH_PROFILE "csmith"

// Appends the C text of program `number` of a run. Its one external function, `uint32_t fN(void)`,
// runs it and returns its checksum. On failure it appends one line to `error`.
bool irv_csmith_source(uint64_t seed, uint64_t number, irv_buffer *source, irv_buffer *error);

// Returns that program for `options->seed` and `options->first` as IR that no pass has touched, for
// the machine that this runs on. It is compiled by the newest installed clang that is no newer than
// `options->llvm`, or else by `clang`. Returns NULL, with one line in `error`, if a program is
// missing or fails.
irv_module *irv_csmith_generate(irv_context *context, const irv_gen_options *options,
                                irv_buffer *error);
