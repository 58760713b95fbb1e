// What the indices of a getelementptr add to its pointer.
#pragma once

#include "ir/core/layout.h"
#include "ir/core/value.h"

// What one index adds: itself times `stride`, or for a field just `stride`.
typedef struct irv_gep_term {
  uint64_t stride;
  bool is_field;
} irv_gep_term;

// Returns the term of operand `index`, from 1. `type` starts as the source element type, and each
// call steps it further in.
irv_gep_term irv_gep_term_at(const irv_layout *layout, const irv_value *gep, size_t index,
                             const irv_type **type);

// Stores the sum of all terms, modulo 2^64. Returns false unless each index is a scalar constant.
bool irv_gep_constant_offset(const irv_layout *layout, const irv_value *gep, uint64_t *offset);

// Returns where member `index` of a struct or array starts, in bytes.
static inline uint64_t irv_member_offset(const irv_layout *layout, const irv_type *type,
                                         size_t index) {
  return type->kind == IRV_TYPE_STRUCT ? irv_layout_field_offset(layout, type, index)
                                       : index * irv_layout_alloc_size(layout, type->element);
}
