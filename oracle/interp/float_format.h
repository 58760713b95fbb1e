// The bits of half, bfloat, float and double.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/type.h"

typedef struct irv_float_format {
  uint32_t fraction_bits;
  int bias;
  uint64_t sign;     // its bit
  uint64_t infinity; // the positive one, and so the exponent's bits
  uint64_t quiet;    // the bit that makes a NaN quiet
} irv_float_format;

// Returns the format of a scalar type, or NULL if it is not one of the four.
const irv_float_format *irv_float_format_of(const irv_type *type);

// Says whether `bits` are a NaN.
static inline bool irv_float_is_nan(const irv_float_format *format, uint64_t bits) {
  return (bits & ~format->sign) > format->infinity;
}

// Returns the one class that `bits` are in.
irv_fp_class irv_float_class(const irv_float_format *format, uint64_t bits);

// Returns the number, exactly. A NaN loses its payload.
double irv_float_to_double(const irv_float_format *format, uint64_t bits);

// Returns `number` rounded to nearest, ties to even. Any NaN gives the preferred one.
uint64_t irv_float_from_double(const irv_float_format *format, double number);

// Likewise for `significand` times two to the power `exponent`. If bits were cut from the end of
// the significand, it must have its top bit set and the last one too.
uint64_t irv_float_round(const irv_float_format *format, uint64_t significand, int64_t exponent);
