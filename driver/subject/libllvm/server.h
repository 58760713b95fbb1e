// A libLLVM that stands in for `opt` and `llc`. A child process loads it once and forks for each
// job, so a job starts in a fraction of a program's time, and still cannot harm irvet or the next.
#pragma once

#include "ir/support/process.h"

typedef struct irv_libllvm irv_libllvm;

// Returns the library at `path`, once it has been seen to load. Else returns NULL with one line in
// `error`.
irv_libllvm *irv_libllvm_open(const char *path, irv_buffer *error);

// Ends its server. NULL is allowed.
void irv_libllvm_close(irv_libllvm *library);

// Does as irv_process_run() would for the tool that `argv[0]` names, "opt" or "llc". A forked copy
// of the process that opened the library starts a server of its own.
irv_process_result irv_libllvm_run(irv_libllvm *library, const char *const *argv, const void *input,
                                   size_t input_size, const irv_limits *limits);
