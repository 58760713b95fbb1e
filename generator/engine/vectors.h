// Makers of the instructions that move lanes.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_extract_element;
irv_gen_maker irv_gen_insert_element;
irv_gen_maker irv_gen_shuffle;     // of two vectors
irv_gen_maker irv_gen_permutation; // a shuffle of one
irv_gen_maker irv_gen_splat;       // of a scalar that is no constant
irv_gen_maker irv_gen_reverse;     // by the intrinsic

// Returns a type for the operands of a shuffle that gives `type`.
const irv_type *irv_gen_shuffled_type(irv_gen *g, const irv_type *type);

// Writes a shuffle that gives `type`, with a random mask. `second` may be NULL.
irv_value *irv_gen_emit_shuffle(irv_gen *g, const irv_type *type, irv_value *first,
                                irv_value *second);

// Combines several lanes of one vector with scalar instructions, as a vectoriser likes to find
// them.
irv_gen_maker irv_gen_across_lanes;

// Takes an integer out of a vector, or puts one in, by way of an integer as wide as the whole.
irv_gen_maker irv_gen_through_bits;

// Builds a vector from scalars that are each other's variants.
irv_gen_maker irv_gen_lane_by_lane;
