#include "ir/text/float_bits.h"

enum { WIDE_FRACTION = 52, WIDE_BIAS = 1023, WIDE_TOP = 2047 };

typedef struct format {
  int fraction_bits;
  int exponent_bits;
} format;

static format format_of(irv_type_kind kind) {
  if (kind == IRV_TYPE_HALF) return (format){10, 5};
  return kind == IRV_TYPE_BFLOAT ? (format){7, 8} : (format){23, 8};
}

static uint64_t low_bits(uint64_t bits, int count) { return bits & ((UINT64_C(1) << count) - 1); }

uint64_t irv_ll_widen_float(irv_type_kind kind, uint64_t bits) {
  if (kind == IRV_TYPE_DOUBLE) return bits;
  const format f = format_of(kind);
  const int top = (1 << f.exponent_bits) - 1;
  const uint64_t sign = bits >> (f.fraction_bits + f.exponent_bits) << 63;
  int exponent = (int)low_bits(bits >> f.fraction_bits, f.exponent_bits);
  uint64_t fraction = low_bits(bits, f.fraction_bits) << (WIDE_FRACTION - f.fraction_bits);
  if (exponent == top) return sign | (uint64_t)WIDE_TOP << WIDE_FRACTION | fraction;
  if (!exponent && !fraction) return sign;
  if (!exponent) {
    const int shift = __builtin_clzll(fraction) - (63 - WIDE_FRACTION);
    fraction = low_bits(fraction << shift, WIDE_FRACTION);
    exponent = 1 - shift;
  }
  return sign | (uint64_t)(exponent - top / 2 + WIDE_BIAS) << WIDE_FRACTION | fraction;
}

bool irv_ll_narrow_float(irv_type_kind kind, uint64_t wide, uint64_t *bits) {
  *bits = wide;
  if (kind == IRV_TYPE_DOUBLE) return true;
  const format f = format_of(kind);
  const int top = (1 << f.exponent_bits) - 1;
  const int wide_exponent = (int)(wide >> WIDE_FRACTION & WIDE_TOP);
  int exponent = wide_exponent == WIDE_TOP ? top : wide_exponent - WIDE_BIAS + top / 2;
  uint64_t fraction = low_bits(wide, WIDE_FRACTION);
  if (exponent <= 0) {
    fraction = (fraction | UINT64_C(1) << WIDE_FRACTION) >> IRV_MIN(1 - exponent, 63);
    exponent = 0;
  }
  *bits = wide >> 63 << (f.fraction_bits + f.exponent_bits) |
          (uint64_t)IRV_MIN(exponent, top) << f.fraction_bits |
          fraction >> (WIDE_FRACTION - f.fraction_bits);
  return irv_ll_widen_float(kind, *bits) == wide;
}
