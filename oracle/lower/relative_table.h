// llvm.load.relative makes a pointer of two numbers, so neither engine could tell what it points
// to. A table of such offsets is turned back into one of pointers, as LLVM's constant folder reads
// it.
#pragma once

#include "ir/core/module.h"

// Replaces each call that reads a constant table of that form. Any other stays.
void irv_expand_relative_loads(irv_module *module);
