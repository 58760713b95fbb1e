// The limits that LLVM's own options, such as -riscv-v-vector-bits-max, put on vscale.
#pragma once

#include "driver/subject/subject.h"

// Gives a `vscale_range` to each function of `module` that has none, if the subject's arguments
// limit the length of its vectors. A pass may rely on that limit.
void irv_state_vector_bits(const irv_subject *subject, irv_module *module);
