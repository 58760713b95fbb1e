// The data layout that opt gives a module with a target triple and no layout of its own.
#pragma once

#include "ir/core/context.h"

// Returns LLVM 22's layout for a triple, or NULL for a target that irvet does not know.
const irv_symbol *irv_ll_layout_of_triple(irv_context *context, const irv_symbol *triple);
