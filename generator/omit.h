// Taking single constructs out of a module, for a subject that cannot read them. A construct is
// named as in the text: "!range", "flag nuw", "attribute nofree", "llvm.fshl", "instruction frem",
// or "debug info".
#pragma once

#include "ir/core/module.h"
#include "ir/support/file.h"

// Appends, on the heap and once each, the constructs that a module has. Those whose loss costs the
// least come first.
void irv_list_constructs(irv_module *module, irv_paths *constructs);

// Takes out each of `count` constructs. What used an instruction that goes uses one of its operands
// instead, or zero. The module has no unused intrinsic afterwards, unless `count` is 0.
void irv_omit_constructs(irv_module *module, char *const *constructs, size_t count);
