#include "oracle/interp/float_format.h"

#include <math.h>
#include <string.h>

#define FORMAT(exponent, fraction) \
  {(fraction), (1 << ((exponent) - 1)) - 1, UINT64_C(1) << ((exponent) + (fraction)), \
   ((UINT64_C(1) << (exponent)) - 1) << (fraction), UINT64_C(1) << ((fraction) - 1)}

static const irv_float_format formats[] = {FORMAT(5, 10), FORMAT(8, 7), FORMAT(8, 23),
                                           FORMAT(11, 52)};

const irv_float_format *irv_float_format_of(const irv_type *type) {
  const bool known = type->kind >= IRV_TYPE_HALF && type->kind <= IRV_TYPE_DOUBLE;
  return known ? &formats[type->kind - IRV_TYPE_HALF] : NULL;
}

irv_fp_class irv_float_class(const irv_float_format *format, uint64_t bits) {
  const bool negative = bits & format->sign;
  const uint64_t size = bits & ~format->sign;
  if (size > format->infinity) return size & format->quiet ? IRV_FP_QNAN : IRV_FP_SNAN;
  if (size == format->infinity) return negative ? IRV_FP_NEG_INF : IRV_FP_POS_INF;
  if (size & format->infinity) return negative ? IRV_FP_NEG_NORMAL : IRV_FP_POS_NORMAL;
  if (size) return negative ? IRV_FP_NEG_SUBNORMAL : IRV_FP_POS_SUBNORMAL;
  return negative ? IRV_FP_NEG_ZERO : IRV_FP_POS_ZERO;
}

double irv_float_to_double(const irv_float_format *format, uint64_t bits) {
  const uint64_t size = bits & ~format->sign;
  if (size > format->infinity) return NAN;
  const irv_float_format *wide = &formats[IRV_COUNT_OF(formats) - 1];
  double number = INFINITY;
  if (!(size & format->infinity)) {
    number = size ? ldexp((double)size, 1 - format->bias - (int)format->fraction_bits) : 0;
  } else if (size < format->infinity) {
    const uint64_t widened = (size << (wide->fraction_bits - format->fraction_bits)) +
                             ((uint64_t)(wide->bias - format->bias) << wide->fraction_bits);
    memcpy(&number, &widened, sizeof number);
  }
  return bits & format->sign ? -number : number;
}

uint64_t irv_float_round(const irv_float_format *format, uint64_t significand, int64_t exponent) {
  if (!significand) return 0;
  const int spare = __builtin_clzll(significand);
  significand <<= spare;
  const int64_t biased = exponent - spare + 63 + format->bias;
  if (biased > 2 * (int64_t)format->bias) return format->infinity;
  const int64_t dropped = 63 - (int64_t)format->fraction_bits + (biased < 1 ? 1 - biased : 0);
  if (dropped > 64) return 0;
  const uint64_t kept = dropped == 64 ? 0 : significand >> dropped;
  const uint64_t rest = significand << (64 - dropped);
  const uint64_t half = UINT64_C(1) << 63;
  const bool up = rest > half || (rest == half && kept & 1);
  // The hidden bit, and any carry, add to the exponent.
  return ((uint64_t)(IRV_MAX(biased, 1) - 1) << format->fraction_bits) + kept + up;
}

uint64_t irv_float_from_double(const irv_float_format *format, double number) {
  if (isnan(number)) return format->infinity | format->quiet;
  const uint64_t sign = signbit(number) ? format->sign : 0;
  if (isinf(number)) return sign | format->infinity;
  int exponent;
  const double fraction = frexp(fabs(number), &exponent);
  return sign | irv_float_round(format, (uint64_t)(fraction * 0x1p53), exponent - 53);
}
