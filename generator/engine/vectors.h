// Makers of the instructions that move lanes.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_extract_element;
irv_gen_maker irv_gen_insert_element;
irv_gen_maker irv_gen_shuffle;

// Combines several lanes of one vector with scalar instructions, as a vectoriser likes to find
// them.
irv_gen_maker irv_gen_across_lanes;

// Takes an integer out of a vector, or puts one in, by way of an integer as wide as the whole.
irv_gen_maker irv_gen_through_bits;

// Builds a vector from scalars that are each other's near-twins.
irv_gen_maker irv_gen_lane_by_lane;
