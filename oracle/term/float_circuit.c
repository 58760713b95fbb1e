// Floating-point arithmetic spelled out in integer terms. On constants this folds to the result;
// on anything else it is the circuit that the solver sees, so Z3 needs no theory of floats.
#include "oracle/term/graph.h"

// The magnitude significand * 2^(exponent - width of significand + 1). The exponent is signed and
// without bias, and the significand may have leading zeros.
typedef struct unpacked {
  irv_term sign;
  irv_term exponent;
  irv_term significand;
} unpacked;

static uint32_t precision(irv_fp_format format) { return irv_fp_fraction_width(format) + 1; }
static uint32_t field_width(irv_fp_format format) {
  return irv_fp_width(format) - precision(format);
}
static int64_t bias(irv_fp_format format) {
  return (int64_t)irv_term_mask(field_width(format) - 1);
}
static irv_term zeros(irv_term t, uint32_t width) { return irv_bv_uint(t->graph, width, 0); }
static irv_term plus(irv_term t, int64_t n) { return irv_bv_add(t, irv_term_like(t, n)); }
static irv_term any_bit(irv_term t) { return irv_bv_not(irv_bv_is_zero(t)); }
static irv_term top(irv_term t, uint32_t width) {
  return irv_bv_extract(t, t->width - width, width);
}

// Appends zeros up to `width`.
static irv_term padded(irv_term t, uint32_t width) {
  return width > t->width ? irv_bv_concat(t, zeros(t, width - t->width)) : t;
}

static unpacked unpack(irv_fp_format format, irv_term a) {
  const uint32_t fraction = irv_fp_fraction_width(format);
  const irv_term field = irv_bv_extract(a, fraction, field_width(format));
  const irv_term normal = any_bit(field);
  const irv_term biased = irv_bv_ite(normal, field, irv_term_like(field, 1));
  // Three more bits hold the exponent of any product or quotient.
  unpacked x = {irv_bv_sign(a), NULL, NULL};
  x.exponent = plus(irv_bv_zext(biased, field->width + 3), -bias(format));
  x.significand = irv_bv_concat(normal, irv_bv_extract(a, 0, fraction));
  return x;
}

// Shifts the leading one to the top.
static unpacked normalize(unpacked x) {
  const uint32_t width = x.significand->width;
  irv_term count = zeros(x.sign, 1);
  for (uint32_t step = UINT32_C(1) << (31 - __builtin_clz(width)); step; step /= 2) {
    if (step == width) continue;
    const irv_term empty = irv_bv_is_zero(top(x.significand, step));
    const irv_term shifted = padded(irv_bv_extract(x.significand, 0, width - step), width);
    x.significand = irv_bv_ite(empty, shifted, x.significand);
    count = irv_bv_concat(count, empty);
  }
  x.exponent = irv_bv_sub(x.exponent, irv_bv_resize(count, x.exponent->width, false));
  return x;
}

// Keeps the top `width` bits, the last of which also says whether any lower one was set.
static irv_term squeezed(irv_term t, uint32_t width) {
  if (t->width <= width) return padded(t, width);
  const irv_term sticky = any_bit(irv_bv_extract(t, 0, t->width - width + 1));
  return irv_bv_concat(top(t, width - 1), sticky);
}

// Shifts down by an unsigned amount, with what is lost kept in the lowest bit.
static irv_term shift_sticky(irv_term t, irv_term amount) {
  uint32_t bit = 0;
  for (; bit < amount->width && UINT32_C(1) << bit < t->width; bit++) {
    const irv_term shifted = squeezed(irv_bv_zext(t, t->width + (UINT32_C(1) << bit)), t->width);
    t = irv_bv_ite(irv_bv_extract(amount, bit, 1), shifted, t);
  }
  if (bit == amount->width) return t;
  const irv_term all_out = any_bit(top(amount, amount->width - bit));
  return irv_bv_ite(all_out, irv_bv_zext(any_bit(t), t->width), t);
}

// Returns the magnitude nearest to that of `x`.
static irv_term round_magnitude(irv_fp_format format, unpacked x) {
  const uint32_t p = precision(format);
  const irv_term is_zero = irv_bv_is_zero(x.significand);
  x.exponent = irv_bv_sext(x.exponent, IRV_MAX(x.exponent->width, field_width(format) + 3));
  x = normalize(x);
  // The leading one will add 1 to the exponent field.
  const irv_term field = plus(x.exponent, bias(format) - 1);
  const irv_term subnormal = irv_bv_sign(field);
  const irv_term none = irv_term_like(field, 0);
  const irv_term amount = irv_bv_ite(subnormal, irv_bv_neg(field), none);
  const irv_term bits = shift_sticky(squeezed(x.significand, p + 2), amount);
  const irv_term tie_breaks = irv_bv_extract(bits, 2, 1);
  const irv_term past_half = irv_bv_or(tie_breaks, irv_bv_extract(bits, 0, 1));
  const irv_term up = irv_bv_and(past_half, irv_bv_extract(bits, 1, 1));
  const irv_term stored = irv_bv_ite(subnormal, none, plus(field, 1));
  const irv_term fraction = irv_bv_extract(bits, 2, p - 1);
  const irv_term cut = irv_bv_concat(irv_bv_extract(stored, 0, field_width(format)), fraction);
  irv_term result = irv_bv_add(cut, irv_bv_zext(up, cut->width));
  const irv_term too_big = irv_bv_slt(irv_term_like(field, bias(format)), x.exponent);
  result = irv_bv_ite(too_big, irv_fp_infinite_magnitude(cut->graph, format), result);
  return irv_bv_ite(is_zero, irv_term_like(result, 0), result);
}

// Returns `x` rounded, or infinity of its sign.
static irv_term pack(irv_fp_format format, unpacked x, irv_term infinite) {
  const irv_term finite = round_magnitude(format, x);
  const irv_term limit = irv_fp_infinite_magnitude(finite->graph, format);
  return irv_bv_concat(x.sign, irv_bv_ite(infinite, limit, finite));
}

static unpacked pick(irv_term condition, unpacked a, unpacked b) {
  a.sign = irv_bv_ite(condition, a.sign, b.sign);
  a.exponent = irv_bv_ite(condition, a.exponent, b.exponent);
  a.significand = irv_bv_ite(condition, a.significand, b.significand);
  return a;
}

// `big` has the greater magnitude, and unless `small` is zero, no lower exponent.
static unpacked add_ordered(unpacked big, unpacked small) {
  const uint32_t width = big.significand->width + 4;
  const irv_term x = irv_bv_zext(padded(big.significand, width - 1), width);
  const irv_term distance = irv_bv_sub(big.exponent, small.exponent);
  const irv_term y =
      irv_bv_zext(shift_sticky(padded(small.significand, width - 1), distance), width);
  const irv_term subtracts = irv_bv_xor(big.sign, small.sign);
  unpacked sum = {NULL, plus(big.exponent, 1), NULL};
  sum.significand = irv_bv_add(x, irv_bv_ite(subtracts, irv_bv_neg(y), y));
  const irv_term cancels = irv_bv_and(subtracts, irv_bv_is_zero(sum.significand));
  sum.sign = irv_bv_and(big.sign, irv_bv_not(cancels));
  return sum;
}

static irv_term either_is_inf(irv_fp_format format, const irv_term *args) {
  const irv_term first = irv_fp_is_inf(format, args[0]);
  return irv_bv_or(first, irv_fp_is_inf(format, args[1]));
}

static irv_term signs_differ(const irv_term *args) {
  const irv_term first = irv_bv_sign(args[0]);
  return irv_bv_xor(first, irv_bv_sign(args[1]));
}

static irv_term add(irv_fp_format format, const irv_term *args) {
  const irv_term first = irv_fp_magnitude(args[0]);
  const irv_term swap = irv_bv_ult(first, irv_fp_magnitude(args[1]));
  const unpacked big = unpack(format, irv_bv_ite(swap, args[1], args[0]));
  const unpacked sum = add_ordered(big, unpack(format, irv_bv_ite(swap, args[0], args[1])));
  return pack(format, sum, either_is_inf(format, args));
}

static unpacked multiply(irv_fp_format format, const irv_term *args) {
  const unpacked a = unpack(format, args[0]);
  const unpacked b = unpack(format, args[1]);
  const irv_term wide = irv_bv_zext(a.significand, 2 * precision(format));
  unpacked product = {signs_differ(args), NULL, NULL};
  product.exponent = plus(irv_bv_add(a.exponent, b.exponent), 1);
  product.significand = irv_bv_mul(wide, irv_bv_zext(b.significand, wide->width));
  return product;
}

// Returns a key that orders normalised numbers by magnitude.
static irv_term size_key(unpacked x) {
  const irv_term exponent =
      irv_bv_add(x.exponent, irv_bv_signed_min(x.sign->graph, x.exponent->width));
  const irv_term key = irv_bv_concat(exponent, x.significand);
  return irv_bv_concat(irv_bv_sign(x.significand), key);
}

static irv_term fused(irv_fp_format format, const irv_term *args) {
  const unpacked product = normalize(multiply(format, args));
  unpacked addend = normalize(unpack(format, args[2]));
  addend.significand = padded(addend.significand, product.significand->width);
  const irv_term key = size_key(product);
  const irv_term swap = irv_bv_ult(key, size_key(addend));
  const unpacked big = pick(swap, addend, product);
  unpacked sum = add_ordered(big, pick(swap, product, addend));
  const irv_term infinite_product = either_is_inf(format, args);
  const irv_term infinite_addend = irv_fp_is_inf(format, args[2]);
  sum.sign = irv_bv_ite(infinite_addend, addend.sign, sum.sign);
  sum.sign = irv_bv_ite(infinite_product, product.sign, sum.sign);
  return pack(format, sum, irv_bv_or(infinite_product, infinite_addend));
}

// One step of long division: subtracts `part` from `*rest` if it fits, and says whether it did.
static irv_term take(irv_term *rest, irv_term part) {
  const irv_term fits = irv_bv_ule(part, *rest);
  *rest = irv_bv_ite(fits, irv_bv_sub(*rest, part), *rest);
  return fits;
}

static irv_term divide(irv_fp_format format, const irv_term *args) {
  const uint32_t p = precision(format);
  const unpacked a = normalize(unpack(format, args[0]));
  const unpacked b = normalize(unpack(format, args[1]));
  const irv_term divisor = irv_bv_zext(b.significand, p + 1);
  irv_term rest = irv_bv_zext(a.significand, p + 1);
  irv_term digits = take(&rest, divisor);
  for (uint32_t i = 0; i < p + 1; i++) {
    rest = padded(irv_bv_extract(rest, 0, p), p + 1);
    digits = irv_bv_concat(digits, take(&rest, divisor));
  }
  digits = irv_bv_concat(digits, any_bit(rest));
  unpacked quotient = {signs_differ(args), NULL, NULL};
  quotient.exponent = irv_bv_sub(a.exponent, b.exponent);
  const irv_term vanishes = irv_fp_is_inf(format, args[1]);
  quotient.significand = irv_bv_ite(vanishes, irv_term_like(digits, 0), digits);
  const irv_term infinite = irv_fp_is_inf(format, args[0]);
  return pack(format, quotient, irv_bv_or(infinite, irv_fp_is_zero(format, args[1])));
}

static irv_term square_root(irv_fp_format format, irv_term a) {
  const uint32_t p = precision(format);
  unpacked x = normalize(unpack(format, a));
  // The radicand has two bits before the point, so that the exponent can be even.
  const irv_term odd = irv_bv_extract(x.exponent, 0, 1);
  const irv_term doubled = padded(x.significand, p + 1);
  const irv_term radicand =
      padded(irv_bv_ite(odd, doubled, irv_bv_zext(x.significand, p + 1)), 2 * (p + 1));
  irv_term root = zeros(a, 1);
  irv_term rest = zeros(a, 1);
  for (uint32_t low = radicand->width; low; low -= 2) {
    rest = irv_bv_resize(rest, root->width + 1, false);
    rest = irv_bv_concat(rest, irv_bv_extract(radicand, low - 2, 2));
    const irv_term part = irv_bv_concat(root, irv_bv_uint(a->graph, 2, 1));
    root = irv_bv_concat(root, take(&rest, irv_bv_zext(part, rest->width)));
  }
  root = irv_bv_extract(root, 0, p + 1);
  x.significand = irv_bv_concat(root, any_bit(rest));
  x.exponent = irv_bv_ashr(x.exponent, irv_term_like(x.exponent, 1));
  return pack(format, x, irv_fp_is_inf(format, a));
}

static irv_term modulus(irv_fp_format format, const irv_term *args) {
  const unpacked a = unpack(format, args[0]);
  unpacked b = unpack(format, args[1]);
  const uint32_t width = precision(format) + 2 * (uint32_t)bias(format);
  const irv_term distance = irv_bv_zext(irv_bv_sub(a.exponent, b.exponent), width);
  const irv_term scaled = irv_bv_shl(irv_bv_zext(a.significand, width), distance);
  const irv_term rest = irv_bv_urem(scaled, irv_bv_zext(b.significand, width));
  b.sign = a.sign;
  b.significand = irv_bv_extract(rest, 0, precision(format));
  const irv_term reduced = pack(format, b, irv_bv_bool(rest->graph, false));
  const irv_term size = irv_fp_magnitude(args[0]);
  return irv_bv_ite(irv_bv_ult(size, irv_fp_magnitude(args[1])), args[0], reduced);
}

// Works on the bit pattern, where a carry out of the fraction rightly raises the exponent.
static irv_term round_to_integral(irv_fp_format format, irv_fp_rounding rounding, irv_term a) {
  const uint32_t fraction = irv_fp_fraction_width(format);
  const irv_term size = irv_fp_magnitude(a);
  const irv_term none = irv_term_like(size, 0);
  const irv_term one = irv_term_like(size, bias(format) << fraction);
  const irv_term half = irv_term_like(size, (bias(format) - 1) << fraction);
  const irv_term exponent =
      irv_bv_zext(plus(top(size, field_width(format)), -bias(format)), size->width);
  const irv_term below_point =
      irv_bv_lshr(irv_term_like(size, (int64_t)irv_term_mask(fraction)), exponent);
  const irv_term under_half = irv_bv_lshr(below_point, irv_term_like(size, 1));
  irv_term increment = none;
  irv_term reaches_one = irv_bv_bool(a->graph, false);
  if (rounding == IRV_FP_NEAREST_EVEN) {
    const irv_term odd = any_bit(irv_bv_and(size, plus(below_point, 1)));
    increment = irv_bv_and(below_point, irv_bv_add(under_half, irv_bv_zext(odd, size->width)));
    reaches_one = irv_bv_ult(half, size);
  } else if (rounding == IRV_FP_NEAREST_AWAY) {
    increment = irv_bv_xor(below_point, under_half);
    reaches_one = irv_bv_ule(half, size);
  } else if (rounding != IRV_FP_TOWARD_ZERO) {
    const irv_term away = rounding == IRV_FP_DOWNWARD ? irv_bv_sign(a) : irv_bv_not(irv_bv_sign(a));
    increment = irv_bv_ite(away, below_point, none);
    reaches_one = irv_bv_and(away, any_bit(size));
  }
  const irv_term raised = irv_bv_add(size, increment);
  const irv_term large = irv_bv_and(raised, irv_bv_not(below_point));
  const irv_term small = irv_bv_ite(reaches_one, one, none);
  const irv_term result = irv_bv_ite(irv_bv_ult(size, one), small, large);
  return irv_bv_concat(irv_bv_sign(a), result);
}

static irv_term from_integer(irv_fp_format format, irv_term a, bool is_signed) {
  unpacked x = {is_signed ? irv_bv_sign(a) : irv_bv_bool(a->graph, false), NULL, NULL};
  x.exponent = irv_bv_uint(a->graph, 35 - (uint32_t)__builtin_clz(a->width), a->width - 1);
  x.significand = irv_bv_ite(x.sign, irv_bv_neg(a), a);
  return pack(format, x, irv_bv_bool(a->graph, false));
}

static irv_term to_integer(irv_fp_format format, irv_term a, uint32_t width, bool is_signed) {
  const unpacked x = unpack(format, a);
  const uint32_t wide = precision(format) + width;
  const irv_term amount = irv_bv_resize(x.exponent, wide, false);
  const irv_term moved = irv_bv_shl(irv_bv_zext(x.significand, wide), amount);
  const irv_term none = zeros(a, width);
  irv_term value = irv_bv_extract(moved, precision(format) - 1, width);
  value = irv_bv_ite(irv_bv_sign(x.exponent), none, value);
  if (is_signed) value = irv_bv_ite(x.sign, irv_bv_neg(value), value);
  const irv_term least = is_signed ? irv_bv_signed_min(a->graph, width) : none;
  const irv_term limit = irv_bv_ite(x.sign, least, irv_bv_not(least));
  value = irv_bv_ite(irv_fp_fits_int(format, a, width, is_signed), value, limit);
  return irv_bv_ite(irv_fp_is_nan(format, a), none, value);
}

static irv_term inf_times_zero(irv_fp_format format, irv_term a, irv_term b) {
  const irv_term infinite = irv_fp_is_inf(format, a);
  return irv_bv_and(infinite, irv_fp_is_zero(format, b));
}

static irv_term invalid_product(irv_fp_format format, const irv_term *args) {
  const irv_term one_way = inf_times_zero(format, args[0], args[1]);
  return irv_bv_or(one_way, inf_times_zero(format, args[1], args[0]));
}

// Returns the condition under which operands that are no NaNs yield one.
static irv_term is_invalid(irv_term_op op, irv_fp_format format, const irv_term *args) {
  const irv_term infinite = irv_fp_is_inf(format, args[0]);
  const irv_term zero = irv_fp_is_zero(format, args[0]);
  irv_term part = NULL;
  switch (op) {
  case IRV_TERM_FADD:
    part = irv_bv_and(infinite, irv_fp_is_inf(format, args[1]));
    return irv_bv_and(part, signs_differ(args));
  case IRV_TERM_FMUL: return invalid_product(format, args);
  case IRV_TERM_FDIV:
    part = irv_bv_and(infinite, irv_fp_is_inf(format, args[1]));
    return irv_bv_or(part, irv_bv_and(zero, irv_fp_is_zero(format, args[1])));
  case IRV_TERM_FREM: return irv_bv_or(infinite, irv_fp_is_zero(format, args[1]));
  case IRV_TERM_FMA:
    part = signs_differ(args);
    part = irv_bv_xor(part, irv_bv_sign(args[2]));
    part = irv_bv_and(part, irv_fp_is_inf(format, args[2]));
    part = irv_bv_and(part, either_is_inf(format, args));
    return irv_bv_or(part, invalid_product(format, args));
  case IRV_TERM_FSQRT: part = irv_bv_not(zero); return irv_bv_and(part, irv_bv_sign(args[0]));
  default: return irv_bv_bool(zero->graph, false);
  }
}

irv_term irv_fp_yields_nan(irv_term_op op, uint32_t param, const irv_term *args) {
  if (op >= IRV_TERM_FROM_SIGNED) return irv_bv_bool(args[0]->graph, false);
  if (op == IRV_TERM_FCONVERT)
    return irv_fp_is_nan((irv_fp_format)irv_fp_param_detail(param), args[0]);
  const irv_fp_format format = irv_fp_param_format(param);
  const size_t count = op == IRV_TERM_FMA ? 3 : op < IRV_TERM_FMA ? 2 : 1;
  irv_term nan = is_invalid(op, format, args);
  for (size_t i = 0; i < count; i++) nan = irv_bv_or(nan, irv_fp_is_nan(format, args[i]));
  return nan;
}

// Returns the result of an operation, given that it is no NaN.
static irv_term number(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args) {
  const irv_fp_format format = irv_fp_param_format(param);
  const uint32_t detail = irv_fp_param_detail(param);
  unpacked x;
  switch (op) {
  case IRV_TERM_FADD: return add(format, args);
  case IRV_TERM_FMUL:
    x = multiply(format, args);
    return pack(format, x, either_is_inf(format, args));
  case IRV_TERM_FDIV: return divide(format, args);
  case IRV_TERM_FREM: return modulus(format, args);
  case IRV_TERM_FMA: return fused(format, args);
  case IRV_TERM_FSQRT: return square_root(format, args[0]);
  case IRV_TERM_FROUND: return round_to_integral(format, (irv_fp_rounding)detail, args[0]);
  case IRV_TERM_FCONVERT:
    x = unpack((irv_fp_format)detail, args[0]);
    return pack(format, x, irv_fp_is_inf((irv_fp_format)detail, args[0]));
  case IRV_TERM_FROM_SIGNED:
  case IRV_TERM_FROM_UNSIGNED: return from_integer(format, args[0], op == IRV_TERM_FROM_SIGNED);
  default: return to_integer(format, args[0], width, op == IRV_TERM_TO_SIGNED);
  }
}

irv_term irv_fp_circuit(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args) {
  const irv_term nan = irv_fp_yields_nan(op, param, args);
  if (irv_term_is_false(nan)) return number(op, width, param, args);
  const irv_term quiet = irv_fp_nan(nan->graph, irv_fp_param_format(param));
  return irv_term_is_true(nan) ? quiet : irv_bv_ite(nan, quiet, number(op, width, param, args));
}
