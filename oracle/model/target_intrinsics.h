// The intrinsics of one processor that have a plain meaning, and that front ends emit for ordinary
// code.
#pragma once

#include "ir/core/inst.h"

// If a call shifts each lane of a vector by one i32, as llvm.x86.sse2.psrli.q does, stores shl,
// lshr or ashr and returns true. A count past the width gives 0 or the sign, not poison.
bool irv_is_saturating_shift(const irv_inst *call, irv_opcode *code);
