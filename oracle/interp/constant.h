// The values of constants.
#pragma once

#include "oracle/interp/machine.h"

// Stores a constant that is the same in every run. Returns false for any other.
bool irv_plain_constant(const irv_layout *layout, const irv_value *constant, irv_word *out);

// Stores any constant of a type that is modelled. It may end the run.
void irv_evaluate_constant(irv_machine *machine, const irv_value *constant, irv_word *out);

// Overlays `out` with what an initialiser holds in the `size` bytes from `offset` on.
void irv_constant_bytes(irv_machine *machine, const irv_value *constant, uint64_t offset,
                        size_t size, irv_byte *out);
