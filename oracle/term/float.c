// Floating-point terms: classes and comparisons on the bits, and a node for each operation.
#include "oracle/term/graph.h"

static const struct {
  uint32_t width;
  uint32_t fraction;
} formats[] = {
    [IRV_FP_HALF] = {16, 10},
    [IRV_FP_BFLOAT] = {16, 7},
    [IRV_FP_FLOAT] = {32, 23},
    [IRV_FP_DOUBLE] = {64, 52},
};

uint32_t irv_fp_width(irv_fp_format format) { return formats[format].width; }
uint32_t irv_fp_fraction_width(irv_fp_format format) { return formats[format].fraction; }

static uint32_t exponent_width(irv_fp_format format) {
  return formats[format].width - formats[format].fraction - 1;
}

irv_term irv_fp_infinite_magnitude(irv_terms *graph, irv_fp_format format) {
  return irv_bv_uint(graph, formats[format].width - 1, UINT64_MAX << formats[format].fraction);
}

irv_term irv_fp_nan(irv_terms *graph, irv_fp_format format) {
  const uint32_t width = formats[format].width;
  const uint64_t quiet = UINT64_MAX << (formats[format].fraction - 1);
  return irv_bv_uint(graph, width, quiet & irv_term_mask(width - 1));
}

irv_term irv_fp_number(irv_terms *graph, irv_fp_format format, double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return irv_fp_convert(IRV_FP_DOUBLE, format, irv_bv_uint(graph, 64, bits));
}

static irv_term exponent_is(irv_fp_format format, irv_term a, int64_t value) {
  assert(a->width == formats[format].width);
  const irv_term exponent = irv_bv_extract(a, formats[format].fraction, exponent_width(format));
  return irv_bv_eq(exponent, irv_term_like(exponent, value));
}

static irv_term has_fields(irv_fp_format format, irv_term a, int64_t exponent, bool fraction) {
  const irv_term none = irv_bv_is_zero(irv_bv_extract(a, 0, formats[format].fraction));
  const irv_term wanted = fraction ? irv_bv_not(none) : none;
  return irv_bv_and(exponent_is(format, a, exponent), wanted);
}

irv_term irv_fp_is_nan(irv_fp_format format, irv_term a) { return has_fields(format, a, -1, true); }
irv_term irv_fp_is_inf(irv_fp_format format, irv_term a) {
  return has_fields(format, a, -1, false);
}
irv_term irv_fp_is_zero(irv_fp_format format, irv_term a) {
  return has_fields(format, a, 0, false);
}
irv_term irv_fp_is_subnormal(irv_fp_format format, irv_term a) {
  return has_fields(format, a, 0, true);
}
irv_term irv_fp_is_normal(irv_fp_format format, irv_term a) {
  const irv_term small = exponent_is(format, a, 0);
  return irv_bv_not(irv_bv_or(small, exponent_is(format, a, -1)));
}

static irv_term ordered(irv_fp_format format, irv_term a, irv_term b) {
  const irv_term nan = irv_fp_is_nan(format, a);
  return irv_bv_not(irv_bv_or(nan, irv_fp_is_nan(format, b)));
}

static irv_term both_zero(irv_fp_format format, irv_term a, irv_term b) {
  const irv_term zero = irv_fp_is_zero(format, a);
  return irv_bv_and(zero, irv_fp_is_zero(format, b));
}

irv_term irv_fp_eq(irv_fp_format format, irv_term a, irv_term b) {
  const irv_term zeros = both_zero(format, a, b);
  const irv_term size = irv_fp_magnitude(a);
  const irv_term equal_sizes = irv_bv_eq(size, irv_fp_magnitude(b));
  const irv_term sign = irv_bv_sign(a);
  const irv_term same = irv_bv_or(zeros, irv_bv_and(equal_sizes, irv_bv_eq(sign, irv_bv_sign(b))));
  return irv_bv_and(same, ordered(format, a, b));
}

// Both orders of two magnitudes share one comparison, and the equation.
static irv_term smaller(irv_term x, irv_term y) {
  if (x->id < y->id || irv_term_is_const(x) || irv_term_is_const(y)) return irv_bv_ult(x, y);
  const irv_term differ = irv_bv_ne(x, y);
  return irv_bv_and(differ, irv_bv_ule(x, y));
}

irv_term irv_fp_lt(irv_fp_format format, irv_term a, irv_term b) {
  if (a == b) return irv_bv_bool(a->graph, false);
  const irv_term x = irv_fp_magnitude(a);
  const irv_term y = irv_fp_magnitude(b);
  const irv_term b_positive = irv_bv_not(irv_bv_sign(b));
  const irv_term nonzero = irv_bv_not(both_zero(format, a, b));
  const irv_term if_negative = irv_bv_ite(b_positive, nonzero, smaller(y, x));
  const irv_term if_positive = irv_bv_and(b_positive, smaller(x, y));
  const irv_term less = irv_bv_ite(irv_bv_sign(a), if_negative, if_positive);
  return irv_bv_and(less, ordered(format, a, b));
}

static irv_term with_sign(irv_term a, irv_term sign) {
  return sign == irv_bv_sign(a) ? a : irv_bv_concat(sign, irv_fp_magnitude(a));
}

irv_term irv_fp_neg(irv_term a) { return with_sign(a, irv_bv_not(irv_bv_sign(a))); }
irv_term irv_fp_abs(irv_term a) { return with_sign(a, irv_bv_bool(a->graph, false)); }
irv_term irv_fp_copysign(irv_term magnitude, irv_term sign) {
  return with_sign(magnitude, irv_bv_sign(sign));
}

// Returns the result of an operation that leaves the number `a` as it is.
static irv_term unchanged(irv_fp_format format, irv_term a) {
  const irv_term nan = irv_fp_is_nan(format, a);
  return irv_bv_ite(nan, irv_fp_nan(a->graph, format), a);
}

static irv_term operation(irv_term_op op, irv_fp_format format, const irv_term *args,
                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    assert(args[i]->width == formats[format].width);
    if (irv_term_is_const(args[i]) && irv_fp_is_nan(format, args[i])->ones)
      return irv_fp_nan(args[i]->graph, format);
  }
  return irv_term_make(op, formats[format].width, irv_fp_param(format, 0), args, count);
}

static bool goes_first(irv_term a, irv_term b) {
  return irv_term_is_const(b) || (!irv_term_is_const(a) && a->id < b->id);
}

// Returns the power of two with this exponent, which must be that of a normal number.
static irv_term power_of_two(irv_terms *graph, irv_fp_format format, int64_t exponent) {
  const uint64_t biased = irv_term_mask(exponent_width(format) - 1) + (uint64_t)exponent;
  return irv_bv_uint(graph, formats[format].width, biased << formats[format].fraction);
}

irv_term irv_fp_add(irv_fp_format format, irv_term a, irv_term b) {
  const irv_term args[] = {goes_first(a, b) ? a : b, goes_first(a, b) ? b : a};
  if (a == b) return irv_fp_mul(format, a, power_of_two(a->graph, format, 1));
  if (args[1] == irv_bv_signed_min(a->graph, a->width)) return unchanged(format, args[0]);
  return operation(IRV_TERM_FADD, format, args, 2);
}

irv_term irv_fp_sub(irv_fp_format format, irv_term a, irv_term b) {
  return irv_fp_add(format, a, irv_fp_neg(b));
}

irv_term irv_fp_mul(irv_fp_format format, irv_term a, irv_term b) {
  const irv_term args[] = {goes_first(a, b) ? a : b, goes_first(a, b) ? b : a};
  if (irv_term_is_const(args[1]) && irv_fp_abs(args[1]) == power_of_two(a->graph, format, 0))
    return unchanged(format, irv_bv_sign(args[1])->ones ? irv_fp_neg(args[0]) : args[0]);
  return operation(IRV_TERM_FMUL, format, args, 2);
}

irv_term irv_fp_div(irv_fp_format format, irv_term a, irv_term b) {
  // The reciprocal of a normal power of two is exact.
  if (irv_term_is_const(b) && !irv_term_is_const(a) && irv_fp_is_normal(format, b)->ones &&
      !(b->ones & irv_term_mask(formats[format].fraction)))
    return irv_fp_mul(format, a, irv_fp_div(format, power_of_two(a->graph, format, 0), b));
  return operation(IRV_TERM_FDIV, format, (irv_term[]){a, b}, 2);
}

irv_term irv_fp_rem(irv_fp_format format, irv_term a, irv_term b) {
  return operation(IRV_TERM_FREM, format, (irv_term[]){a, irv_fp_abs(b)}, 2);
}

irv_term irv_fp_fma(irv_fp_format format, irv_term a, irv_term b, irv_term c) {
  const irv_term args[] = {goes_first(a, b) ? a : b, goes_first(a, b) ? b : a, c};
  if (c == irv_bv_signed_min(a->graph, a->width)) return irv_fp_mul(format, a, b);
  if (irv_term_is_const(args[1]) && irv_fp_abs(args[1]) == power_of_two(a->graph, format, 0))
    return irv_fp_add(format, irv_bv_sign(args[1])->ones ? irv_fp_neg(args[0]) : args[0], c);
  return operation(IRV_TERM_FMA, format, args, 3);
}

irv_term irv_fp_sqrt(irv_fp_format format, irv_term a) {
  return operation(IRV_TERM_FSQRT, format, &a, 1);
}

irv_term irv_fp_round(irv_fp_format format, irv_fp_rounding rounding, irv_term a) {
  assert(a->width == formats[format].width);
  if ((a->op == IRV_TERM_FROUND || a->op == IRV_TERM_FROM_SIGNED ||
       a->op == IRV_TERM_FROM_UNSIGNED) &&
      irv_fp_param_format(a->param) == format)
    return a;
  return irv_term_make(IRV_TERM_FROUND, a->width, irv_fp_param(format, rounding), &a, 1);
}

// Returns the number of format `to` that `a` was widened from, or NULL.
static irv_term before_widening(irv_fp_format from, irv_fp_format to, irv_term a) {
  const bool is_widened = a->op == IRV_TERM_FCONVERT && a->param == irv_fp_param(from, to);
  return is_widened ? a->args[0] : NULL;
}

// One operation on narrow numbers may be done in a format with over twice their precision and a
// wider range: rounding twice then does no harm. Returns it done in `to`, or NULL.
static irv_term in_narrow_format(irv_fp_format from, irv_fp_format to, irv_term a) {
  const bool is_roomy =
      formats[from].fraction >= 2 * formats[to].fraction + 3 &&
      formats[from].width - formats[from].fraction > formats[to].width - formats[to].fraction + 1;
  const bool is_basic = a->op == IRV_TERM_FADD || a->op == IRV_TERM_FMUL ||
                        a->op == IRV_TERM_FDIV || a->op == IRV_TERM_FSQRT;
  if (!is_roomy || !is_basic || irv_fp_param_format(a->param) != from) return NULL;
  const irv_term x = before_widening(from, to, a->args[0]);
  if (x && a->op == IRV_TERM_FSQRT) return irv_fp_sqrt(to, x);
  const irv_term y = x ? before_widening(from, to, a->args[1]) : NULL;
  if (!y) return NULL;
  return (a->op == IRV_TERM_FADD   ? irv_fp_add
          : a->op == IRV_TERM_FMUL ? irv_fp_mul
                                   : irv_fp_div)(to, x, y);
}

irv_term irv_fp_convert(irv_fp_format from, irv_fp_format to, irv_term a) {
  assert(a->width == formats[from].width);
  if (from == to) return unchanged(to, a);
  // Widening is exact, so it can be skipped.
  if (a->op == IRV_TERM_FCONVERT && irv_fp_param_format(a->param) == from &&
      a->args[0]->width < a->width)
    return irv_fp_convert((irv_fp_format)irv_fp_param_detail(a->param), to, a->args[0]);
  const irv_term narrow = in_narrow_format(from, to, a);
  if (narrow) return narrow;
  return irv_term_make(IRV_TERM_FCONVERT, formats[to].width, irv_fp_param(to, from), &a, 1);
}

irv_term irv_fp_from_int(irv_fp_format format, irv_term a, bool is_signed) {
  const uint32_t zeros = irv_term_leading_zeros(a);
  const bool negative = is_signed && !zeros;
  const uint32_t spare = negative ? irv_term_sign_copies(a) : IRV_MIN(zeros, a->width - 1);
  const irv_term number = irv_bv_extract(a, 0, a->width - spare);
  return irv_term_make(negative ? IRV_TERM_FROM_SIGNED : IRV_TERM_FROM_UNSIGNED,
                       formats[format].width, irv_fp_param(format, 0), &number, 1);
}

irv_term irv_fp_to_int(irv_fp_format format, irv_term a, uint32_t width, bool is_signed) {
  assert(a->width == formats[format].width);
  return irv_term_make(is_signed ? IRV_TERM_TO_SIGNED : IRV_TERM_TO_UNSIGNED, width,
                       irv_fp_param(format, 0), &a, 1);
}

irv_term irv_fp_fits_int(irv_fp_format format, irv_term a, uint32_t width, bool is_signed) {
  irv_terms *graph = a->graph;
  const uint32_t fraction = formats[format].fraction;
  const uint32_t bits = width - is_signed;
  const bool in_range = bits <= irv_term_mask(exponent_width(format) - 1);
  // Magnitudes are ordered as their bit patterns are. Each limit is the first that does not fit.
  const irv_term above = in_range ? irv_fp_magnitude(power_of_two(graph, format, bits))
                                  : irv_fp_infinite_magnitude(graph, format);
  irv_term below = above;
  if (!is_signed)
    below = irv_fp_magnitude(power_of_two(graph, format, 0));
  else if (in_range)
    below = irv_bv_add(above, irv_term_power_of_two(above, bits < fraction ? fraction - bits : 0));
  const irv_term magnitude = irv_fp_magnitude(a);
  const irv_term if_negative = irv_bv_ult(magnitude, below);
  const irv_term if_positive = irv_bv_ult(magnitude, above);
  return irv_bv_ite(irv_bv_sign(a), if_negative, if_positive);
}
