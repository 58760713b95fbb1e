// Moving a function's values of byte types into stack slots. See lowering.h.
#pragma once

#include "ir/core/module.h"

// Says whether an instruction's result or an operand holds bytes.
bool irv_touches_bytes(const irv_inst *inst);

// Says whether a type has a fixed size, and each byte type in it fills whole bytes.
bool irv_type_fits_slot(const irv_type *type);

// Returns the type with an integer in place of each byte type.
const irv_type *irv_type_without_bytes(const irv_type *type);

// Returns the constant of that type with the same bits, or NULL for one that holds an expression.
irv_value *irv_const_without_bytes(irv_value *constant);

// Says whether all that a function's body does with bytes can be done in slots.
bool irv_bytes_fit_slots(const irv_function *function);

// Rewrites such a body, of a function without bytes in its signature.
void irv_move_bytes_to_slots(irv_function *function);
