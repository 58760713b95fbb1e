// Floating-point terms. Operands and results are bit patterns, so a bit cast is free.
//
// Arithmetic is IEEE 754's, rounding to nearest even, with subnormals. Every NaN that it yields is
// irv_fp_nan(): a caller that models NaN payloads puts its own choice in that one's place.
#pragma once

#include "oracle/term/term.h"

typedef enum irv_fp_format {
  IRV_FP_HALF,
  IRV_FP_BFLOAT,
  IRV_FP_FLOAT,
  IRV_FP_DOUBLE,
} irv_fp_format;

typedef enum irv_fp_rounding {
  IRV_FP_NEAREST_EVEN,
  IRV_FP_NEAREST_AWAY,
  IRV_FP_UPWARD,
  IRV_FP_DOWNWARD,
  IRV_FP_TOWARD_ZERO,
} irv_fp_rounding;

// Return the bits of the whole format, and of its stored fraction (23 for a float).
uint32_t irv_fp_width(irv_fp_format format);
uint32_t irv_fp_fraction_width(irv_fp_format format);

// Return the positive quiet NaN with no payload, and the number nearest to `value`.
irv_term irv_fp_nan(irv_terms *graph, irv_fp_format format);
irv_term irv_fp_number(irv_terms *graph, irv_fp_format format, double value);

// Classes, of either sign.
irv_term irv_fp_is_nan(irv_fp_format format, irv_term a);
irv_term irv_fp_is_inf(irv_fp_format format, irv_term a);
irv_term irv_fp_is_zero(irv_fp_format format, irv_term a);
irv_term irv_fp_is_subnormal(irv_fp_format format, irv_term a);
irv_term irv_fp_is_normal(irv_fp_format format, irv_term a);

// Ordered comparisons: false if either side is a NaN, and -0 equals +0.
irv_term irv_fp_eq(irv_fp_format format, irv_term a, irv_term b);
irv_term irv_fp_lt(irv_fp_format format, irv_term a, irv_term b);

// These change the sign bit alone, a NaN's too.
irv_term irv_fp_neg(irv_term a);
irv_term irv_fp_abs(irv_term a);
irv_term irv_fp_copysign(irv_term magnitude, irv_term sign);

irv_term irv_fp_add(irv_fp_format format, irv_term a, irv_term b);
irv_term irv_fp_sub(irv_fp_format format, irv_term a, irv_term b);
irv_term irv_fp_mul(irv_fp_format format, irv_term a, irv_term b);
irv_term irv_fp_div(irv_fp_format format, irv_term a, irv_term b);
// C's fmod(), which is LLVM's frem.
irv_term irv_fp_rem(irv_fp_format format, irv_term a, irv_term b);
// a * b + c, rounded once.
irv_term irv_fp_fma(irv_fp_format format, irv_term a, irv_term b, irv_term c);
irv_term irv_fp_sqrt(irv_fp_format format, irv_term a);
// Rounds to an integral value of the same format.
irv_term irv_fp_round(irv_fp_format format, irv_fp_rounding rounding, irv_term a);

irv_term irv_fp_convert(irv_fp_format from, irv_fp_format to, irv_term a);
irv_term irv_fp_from_int(irv_fp_format format, irv_term a, bool is_signed);
// Rounds toward zero and saturates; a NaN gives 0.
irv_term irv_fp_to_int(irv_fp_format format, irv_term a, uint32_t width, bool is_signed);
// Says whether `a` is finite and, rounded toward zero, fits `width` bits.
irv_term irv_fp_fits_int(irv_fp_format format, irv_term a, uint32_t width, bool is_signed);
