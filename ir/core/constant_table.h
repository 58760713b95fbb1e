// The uniquing table of constants, as the functions that make them see it.
#pragma once

#include "ir/core/constant.h"

// The structure of a uniqued constant.
typedef struct irv_const_key {
  irv_value_kind kind;
  const irv_type *type;
  const void *payload;        // a number's words, packed data, or an expression's operation
  irv_value *const *operands; // those of a constant to be made,
  const irv_use *uses;        // or else those of one that exists
  size_t num_operands;
} irv_const_key;

// Returns operand `index` of a key.
static inline irv_value *irv_const_key_operand(const irv_const_key *key, size_t index) {
  return key->operands ? key->operands[index] : key->uses[index].value;
}

// Returns the constant with exactly this structure, making it if need be.
irv_value *irv_const_intern(const irv_const_key *key);

// Returns the canonical form of an aggregate or splat if that is another kind, else NULL.
irv_value *irv_const_simpler_form(const irv_const_key *key);
