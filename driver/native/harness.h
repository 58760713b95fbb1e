// A harness is a prepared module made into a whole program. Each definition gets a driver, which
// takes its arguments from @harness.values and leaves its result there. Each declaration becomes a
// stub, which does the reverse, and is never the host's function.
//
// A value lies there in 64-bit slots, one for each of the interpreter's words.
#pragma once

#include "driver/native/machine.h"

// The table of addresses starts with these. Then each listed global of the prepared module, in
// order, has its own address and that of its driver, or 0.
enum { IRV_TABLE_VALUES, IRV_TABLE_SAVED, IRV_TABLE_GLOBALS };

// Returns the harness of a prepared module, as a new module.
irv_module *irv_harness_of(const irv_module *prepared, const irv_native_machine *machine,
                           unsigned llvm);
