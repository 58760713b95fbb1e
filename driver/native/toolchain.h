// Linking what llc wrote, and running it: directly on the host's own kind of processor, and
// otherwise through a cross compiler and qemu-user.
#pragma once

#include "generator/target.h"
#include "ir/support/process.h"

// Returns the target whose code can be run for a triple or -march value; the host's for NULL.
// Returns IRV_TARGET_NONE if there is none.
irv_gen_target irv_native_target(const char *triple);

// The object must define this function, to stand for each routine that the system's libraries lack.
#define IRV_NATIVE_MISSING "harness.missing"

// Replaces an object file's bytes by those of the linked program. Else returns false with one line
// in `error`.
bool irv_native_link(irv_gen_target target, irv_buffer *object, irv_buffer *error);

// Runs a linked program, with `input` as its standard input.
irv_process_result irv_native_run(irv_gen_target target, const irv_buffer *program,
                                  const char *input, size_t input_size, const irv_limits *limits);
