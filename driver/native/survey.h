// Whether a function's machine code can be run, and compared with the interpreter.
#pragma once

#include "driver/native/machine.h"

// Returns why not, for a function of a prepared module and all that it reaches; or NULL.
const char *irv_native_refusal(const irv_function *function, const irv_native_machine *machine,
                               unsigned llvm);
