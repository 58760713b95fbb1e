// Turning scalable vectors into fixed ones.
#pragma once

#include "ir/core/module.h"

// Gives every value of a module the type that it has at `vscale`, a power of two. Intrinsics keep
// their names. Returns NULL, or the name of what has no such form.
const char *irv_fix_vector_lengths(irv_module *module, uint32_t vscale);
