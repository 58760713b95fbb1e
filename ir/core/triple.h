// The data layout that opt gives a module with a target triple and no layout of its own.
#pragma once

#include "ir/core/module.h"

// Returns the layout that release `llvm` has for `triple`, or NULL if irvet does not know the
// target. An `llvm` of 0 is the default release.
const irv_layout *irv_layout_of_triple(irv_context *context, const irv_symbol *triple,
                                       unsigned llvm);

// For two files that are compared: returns the layout that `other` states, if it holds for `module`
// too, and `module` does not have it yet; else NULL. It holds if `module` states none, and names no
// other triple. Missing alignments come from the layout, so the caller then reads `module` again,
// with this as the `layout` of its irv_parse_options.
const char *irv_layout_to_borrow(const irv_module *module, const irv_module *other);
