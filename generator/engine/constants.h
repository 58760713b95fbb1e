// Choosing constants: from the boundaries, and from the neighbours of those already used.
#pragma once

#include "generator/engine/state.h"

// The bits of an integer of up to 128, sign-extended.
__extension__ typedef unsigned __int128 irv_gen_bits;

// Returns the bits of an integer constant.
irv_gen_bits irv_gen_bits_of(const irv_value *constant);

// Returns the integer constant, or splat, with the low bits of `bits`.
irv_value *irv_gen_exactly(const irv_type *type, irv_gen_bits bits);

// Returns the floating-point constant `mantissa` * 2^`exponent`, cut toward zero; infinity if it is
// too large.
irv_value *irv_gen_float(const irv_type *type, int64_t mantissa, int exponent);

// Returns a constant of a type that the generator handles, or of an aggregate of such.
irv_value *irv_gen_constant(irv_gen *g, const irv_type *type);

// Returns `scalar` for a scalar type. For a vector returns its splat, now and then with one lane
// that is different or poison.
irv_value *irv_gen_spread(irv_gen *g, const irv_type *type, irv_value *scalar);

// Returns an integer constant that is a valid shift amount, in all lanes but perhaps one.
irv_value *irv_gen_amount(irv_gen *g, const irv_type *type);

// Returns an integer constant that is not zero or poison in any lane.
irv_value *irv_gen_divisor(irv_gen *g, const irv_type *type);

// Returns a constant like `constant`: its neighbour, negation or complement, or one with a lane
// changed.
irv_value *irv_gen_neighbour(irv_gen *g, irv_value *constant);

// Returns a fixed vector constant with one lane made `odd` or, if that is NULL, its own neighbour.
irv_value *irv_gen_with_lane(irv_gen *g, irv_value *vector, irv_value *odd);

// Returns poison or undef, if the case has either; else NULL.
irv_value *irv_gen_indefinite(irv_gen *g, const irv_type *type);

// Notes a scalar number for later constants to echo, and returns it.
irv_value *irv_gen_remember(irv_gen *g, irv_value *constant);

// Says whether an integer predicate holds of two sign-extended numbers of one type.
bool irv_gen_holds(irv_predicate predicate, irv_gen_bits left, irv_gen_bits right);
