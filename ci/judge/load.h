// Reading a module that is to be judged, and so must be valid.
#pragma once

#include "ir/core/module.h"
#include "ir/support/buffer.h"

// Returns the module in the file `path`, as release `llvm` reads it (0: any). If it is malformed or
// invalid, returns NULL with a located message in `error`. Invalid debug info is dropped, as LLVM
// drops it.
irv_module *irv_load_file(irv_context *context, const char *path, unsigned llvm, irv_buffer *error);

// Likewise for a C string, which messages call `name`.
irv_module *irv_load_text(irv_context *context, const char *text, const char *name, unsigned llvm,
                          irv_buffer *error);
