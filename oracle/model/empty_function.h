// Functions that plainly do nothing, as the destructor of a class with nothing to release.
#pragma once

#include "ir/core/function.h"

// Says whether a call of atexit or __cxa_atexit registers a function that does nothing, so that
// LLVM may drop the call. It errs toward no.
bool irv_registers_nothing(const irv_inst *call);
