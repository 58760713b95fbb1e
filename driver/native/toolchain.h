// Linking what llc wrote, and running it. The host's code is linked by cc and runs directly; any
// other is linked by lld and runs under qemu-user.
#pragma once

#include "driver/native/machine.h"
#include "ir/support/process.h"

// Replaces an object file's bytes by those of the linked program. Else returns false with one line
// in `error`, which names the package if a program is missing.
bool irv_native_link(const irv_native_machine *machine, irv_buffer *object, irv_buffer *error);

// Where a program runs. Zero is the default.
typedef struct irv_processor {
  uint32_t vscale;  // for a machine with scalable vectors
  bool is_emulated; // even if it is the host's
} irv_processor;

// Runs a linked program, with `input` as its standard input.
irv_process_result irv_native_run(const irv_native_machine *machine, irv_processor processor,
                                  const irv_buffer *program, const char *input, size_t input_size,
                                  const irv_limits *limits);

// Appends why a program did not even start up.
void irv_native_describe_failure(const irv_native_machine *machine, const irv_process_result *run,
                                 irv_buffer *out);
