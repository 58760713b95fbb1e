// Asking for values and effects. A table of makers, weighted by the case's features, answers.
#pragma once

#include "generator/engine/state.h"

// Writes an instruction of `type`, with `fuel` for its operands, and returns it. Returns NULL,
// having written nothing, if it cannot make that type.
typedef irv_value *irv_gen_maker(irv_gen *g, const irv_type *type, unsigned fuel);

// Writes code for its effect.
typedef void irv_gen_action(irv_gen *g, unsigned fuel);

// Returns a value that is made of about `fuel` new instructions. With no fuel it is one in scope or
// a new argument, and a constant only as a last resort.
irv_value *irv_gen_value(irv_gen *g, const irv_type *type, unsigned fuel);

// As irv_gen_value(), but with no fuel it is a constant `constant_percent` times in 100.
irv_value *irv_gen_operand(irv_gen *g, const irv_type *type, unsigned fuel,
                           unsigned constant_percent);

// As irv_gen_operand(), for the operand that goes with `first`: seldom that value itself, and now
// and then its variant.
irv_value *irv_gen_partner(irv_gen *g, irv_value *first, unsigned fuel, unsigned constant_percent);

// As irv_gen_value(), with no poison or undef constant in it: for a use that they would make
// undefined.
irv_value *irv_gen_definite(irv_gen *g, const irv_type *type, unsigned fuel);

// Returns an i1 to branch on.
irv_value *irv_gen_condition(irv_gen *g, unsigned fuel);

// Returns the type of a value in scope that `domain` holds and that has as many lanes as `shape`,
// or NULL.
const irv_type *irv_gen_type_in_scope(irv_gen *g, irv_domain domain, const irv_type *shape);

// Spends about `fuel` on effects, such as stores and calls. It writes nothing if the case has none.
void irv_gen_effects(irv_gen *g, unsigned fuel);

// Writes effects and then a value of `type`, and returns that; NULL for void.
irv_value *irv_gen_sequence(irv_gen *g, const irv_type *type, unsigned fuel);
