// Choosing types.
#pragma once

#include "generator/engine/state.h"

// Draws the few types that a case keeps to.
void irv_gen_draw_types(irv_gen *g);

// Each returns one of the case's scalar types.
const irv_type *irv_gen_int_type(irv_gen *g);
const irv_type *irv_gen_float_type(irv_gen *g);

// Returns a number or a vector of numbers, as the case's features lean.
const irv_type *irv_gen_number_type(irv_gen *g);

// As irv_gen_number_type(), with elements that are whole bytes, as memory holds them.
const irv_type *irv_gen_stored_type(irv_gen *g);

// Returns a type for a function's result, which is not void.
const irv_type *irv_gen_result_type(irv_gen *g);

// Returns a fixed vector of `element`.
const irv_type *irv_gen_vector_of(irv_gen *g, const irv_type *element);

// Returns a small struct or array, one of whose members is `member`, and stores which.
const irv_type *irv_gen_aggregate_with(irv_gen *g, const irv_type *member, uint32_t *index);

// Returns a type with the lanes and the kind of number of `type`, but wider or narrower. Returns
// NULL if there is none.
const irv_type *irv_gen_resized_type(irv_gen *g, const irv_type *type, bool wider);

// Returns the integer type that indexes memory.
const irv_type *irv_gen_index_type(const irv_gen *g);

// Says whether the generator can make constants and instructions of a type: integers, floating
// point up to double, `ptr`, and short fixed vectors of those numbers.
bool irv_gen_handles(const irv_type *type);

// Returns the lanes of a vector, or 1.
static inline uint32_t irv_gen_lanes(const irv_type *type) {
  return irv_type_is_vector(type) ? (uint32_t)type->count : 1;
}

// Returns the width of a number or of a vector's element.
static inline uint32_t irv_gen_width(const irv_type *type) { return irv_type_scalar(type)->bits; }
