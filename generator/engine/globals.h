// A case's own global variables, and constant expressions over them.
#pragma once

#include "generator/engine/state.h"

// Adds a variable that holds `type`, and returns it. The slot's value is NULL if the case has
// enough.
irv_gen_slot irv_gen_add_global(irv_gen *g, const irv_type *type, bool writable);

// Returns a constant expression of `type`, built on one of the case's variables, that every release
// reads. Returns NULL if there is none of that type.
irv_value *irv_gen_expression(irv_gen *g, const irv_type *type);

// Returns the constant address `offset` bytes into `base`.
irv_value *irv_gen_constant_offset(irv_gen *g, irv_value *base, uint32_t offset);
