// Making constants. They are immutable and shared: equal structure means the same address. Each
// has one canonical form (an aggregate of zeros is IRV_VALUE_NULL, and so on), and nothing is
// folded. Integers and floating-point numbers live as long as the context.
#pragma once

#include "ir/core/operation.h"

#include <gmp.h>

// An IRV_VALUE_INT or IRV_VALUE_FLOAT: its bits, lowest word first, zero past the width.
typedef struct irv_const_number {
  irv_value value;
  uint64_t words[];
} irv_const_number;

// An IRV_VALUE_DATA: an array of i8, i16, i32, i64, half, bfloat, float or double, not all zero.
typedef struct irv_const_data {
  irv_value value;
  uint8_t bytes[]; // each element little-endian, whatever the module's layout
} irv_const_data;

typedef struct irv_const_expr {
  irv_value value;
  irv_operation op;
} irv_const_expr;

// Returns how many 64-bit words hold `bits` bits.
static inline size_t irv_words_for(uint64_t bits) { return (size_t)((bits + 63) / 64); }

// Returns the bits of an integer or floating-point constant.
static inline const uint64_t *irv_const_words(const irv_value *number) {
  assert(number->kind == IRV_VALUE_INT || number->kind == IRV_VALUE_FLOAT);
  return ((const irv_const_number *)number)->words;
}

// Returns the packed elements of an IRV_VALUE_DATA.
static inline const uint8_t *irv_const_bytes(const irv_value *data) {
  assert(data->kind == IRV_VALUE_DATA);
  return ((const irv_const_data *)data)->bytes;
}

// Returns the low 64 bits of an integer or floating-point constant.
static inline uint64_t irv_const_low_bits(const irv_value *number) {
  return irv_const_words(number)[0];
}

// If `value` is an integer constant that fits, stores it zero- or sign-extended and returns true.
bool irv_const_to_uint(const irv_value *value, uint64_t *result);
bool irv_const_to_int(const irv_value *value, int64_t *result);

// Stores the bits of an integer or floating-point constant in `result`, read as signed or not.
void irv_const_to_mpz(const irv_value *number, bool is_signed, mpz_t result);

// Returns the integer or floating-point constant with these bits, cut or zero-extended to the
// width. A vector type gives a splat.
irv_value *irv_const_from_words(const irv_type *type, const uint64_t *words, size_t count);

// As irv_const_from_words(), for a number taken modulo the width. It may be negative.
irv_value *irv_const_from_mpz(const irv_type *type, const mpz_t number);

// Each returns the given integer, cut or extended to the type: an integer, a pointer (inttoptr of
// an i64, or null) or a vector of either (a splat).
irv_value *irv_const_uint(const irv_type *type, uint64_t number);
irv_value *irv_const_int(const irv_type *type, int64_t number);

// Returns true or false, as an i1.
irv_value *irv_const_bool(irv_context *context, bool truth);

// Returns the zero of any type that has values: 0, +0.0, null, zeroinitializer or none.
irv_value *irv_const_null(const irv_type *type);

// Returns the integer, floating-point number, pointer or vector with every bit set.
irv_value *irv_const_all_ones(const irv_type *type);

// Each returns that constant of any first-class type.
irv_value *irv_const_undef(const irv_type *type);
irv_value *irv_const_poison(const irv_type *type);

// Returns the array, struct or fixed vector with these elements, of which there are `type->count`.
irv_value *irv_const_aggregate(const irv_type *type, irv_value *const *elements);

// Returns the vector, fixed or scalable, with `element` in each lane.
irv_value *irv_const_splat(const irv_type *type, irv_value *element);

// Says whether arrays of `element` can be packed as IRV_VALUE_DATA.
bool irv_const_data_holds(const irv_type *element);

// Returns the array with these packed, little-endian elements, of a type that can be packed.
irv_value *irv_const_from_bytes(const irv_type *type, const void *bytes);

// Returns the constant expression.
irv_value *irv_const_expression(const irv_operation *operation, const irv_type *type,
                                irv_value *const *operands, size_t count);

// Returns a block address, dso_local_equivalent, no_cfi or ptrauth constant over these operands.
irv_value *irv_const_wrapper(irv_value_kind kind, const irv_type *type, irv_value *const *operands,
                             size_t count);

// Returns the constant like `constant`, a uniqued one, but with these operands.
irv_value *irv_const_with_operands(irv_value *constant, irv_value *const *operands);

// Frees a uniqued constant and all constants that use it. Nothing else may use any of them. An
// integer, floating-point number or poison itself stays, since attributes and metadata rely on it.
void irv_const_destroy(irv_value *constant);

// Frees each uniqued constant over `constant` that no instruction or global uses, however
// indirectly. As when any value dies, metadata that names one loses it.
void irv_const_remove_dead_users(irv_value *constant);

// The text of an inline assembly callee. It is uniqued, and lives as long as the context.
typedef struct irv_asm_spec {
  const irv_type *function_type;
  const irv_symbol *text;
  const irv_symbol *constraints;
  bool side_effects;
  bool align_stack;
  bool intel_dialect;
  bool can_unwind;
} irv_asm_spec;

// Returns the IRV_VALUE_INLINE_ASM for `spec`. Its type is `ptr`.
irv_value *irv_inline_asm_get(const irv_asm_spec *spec);

// Returns what an inline assembly value holds, or NULL for any other value.
const irv_asm_spec *irv_as_inline_asm(const irv_value *value);
