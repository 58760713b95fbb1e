// Division, shifts, overflow and counts of bits.
#include "oracle/term/graph.h"

#include "oracle/term/walk.h"

static bool is_one(irv_term t) { return irv_term_log2(t) == 0; }

// Applies `build` to `a` and each value of `b`, if that is a choice of constants; else NULL.
static irv_term by_each_choice(irv_term_binary *build, irv_term a, irv_term b) {
  irv_term_choice choice;
  if (!irv_term_as_choice(b, &choice)) return irv_term_lift_choice(build, a, b);
  const irv_term then = build(a, choice.then);
  return irv_bv_ite(choice.condition, then, build(a, choice.otherwise));
}

// Returns n if `t` is 1 << n, else NULL.
static irv_term exponent_of(irv_term t) {
  const int64_t log = irv_term_log2(t);
  if (log >= 0) return irv_term_like(t, log);
  return t->op == IRV_TERM_SHL && is_one(t->args[0]) ? t->args[1] : NULL;
}

// Applies `build` without the leading zeros that both operands have. Returns NULL if there are
// none.
static irv_term narrowed(irv_term_binary *build, irv_term a, irv_term b) {
  const uint32_t zeros = IRV_MIN(irv_term_leading_zeros(a), irv_term_leading_zeros(b));
  if (!zeros || zeros == a->width || !irv_term_enter(a)) return NULL;
  const irv_term x = irv_bv_extract(a, 0, a->width - zeros);
  const irv_term y = irv_bv_extract(b, 0, a->width - zeros);
  return irv_term_leave(irv_bv_zext(build(x, y), a->width));
}

irv_term irv_bv_udiv(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (irv_term_is_const(a) && irv_term_is_const(b))
    return irv_term_make2(IRV_TERM_UDIV, a->width, a, b);
  irv_term quotient = by_each_choice(irv_bv_udiv, a, b);
  if (quotient) return quotient;
  if (a == b || irv_term_is_zero(a) || irv_term_is_zero(b))
    quotient = irv_term_like(a, a == b);
  else if (exponent_of(b))
    quotient = irv_bv_lshr(a, exponent_of(b));
  else if (irv_term_is_true(irv_bv_sign(b)))
    quotient = irv_bv_zext(irv_bv_ule(b, a), a->width);
  else
    quotient = narrowed(irv_bv_udiv, a, b);
  if (!quotient) return irv_term_make2(IRV_TERM_UDIV, a->width, a, b);
  return irv_bv_ite(irv_bv_is_zero(b), irv_term_like(a, -1), quotient);
}

irv_term irv_bv_urem(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (irv_term_is_const(a) && irv_term_is_const(b))
    return irv_term_make2(IRV_TERM_UREM, a->width, a, b);
  if (a == b) return irv_term_like(a, 0);
  if (irv_term_is_zero(a) || irv_term_is_zero(b)) return a;
  if (exponent_of(b)) return irv_bv_and(a, irv_bv_add(b, irv_term_like(b, -1)));
  if (a->op == IRV_TERM_UREM && a->args[1] == b) return a;
  if (irv_term_is_true(irv_bv_sign(b))) {
    const irv_term fits = irv_bv_ult(a, b);
    return irv_bv_ite(fits, a, irv_bv_sub(a, b));
  }
  irv_term result = by_each_choice(irv_bv_urem, a, b);
  if (!result) result = narrowed(irv_bv_urem, a, b);
  return result ? result : irv_term_make2(IRV_TERM_UREM, a->width, a, b);
}

// Returns `a`, plus `power` - 1 if it is negative, so that dropping low bits rounds toward zero.
static irv_term biased(irv_term a, irv_term power) {
  const irv_term bias = irv_bv_add(power, irv_term_like(a, -1));
  return irv_bv_add(a, irv_bv_ite(irv_bv_sign(a), bias, irv_term_like(a, 0)));
}

// Says whether `t` is a negative constant whose negation is positive.
static bool has_positive_twin(irv_term t) {
  return irv_term_is_const(t) && irv_bv_sign(t)->ones && irv_term_log2(t) < 0;
}

irv_term irv_bv_sdiv(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (irv_term_is_const(a) && irv_term_is_const(b))
    return irv_term_make2(IRV_TERM_SDIV, a->width, a, b);
  if (irv_term_leading_zeros(a) && irv_term_leading_zeros(b)) return irv_bv_udiv(a, b);
  if (has_positive_twin(b)) return irv_bv_neg(irv_bv_sdiv(a, irv_bv_neg(b)));
  if (a == b || irv_term_is_zero(a))
    return irv_bv_ite(irv_bv_is_zero(b), irv_term_like(a, -1), irv_term_like(a, a == b));
  const int64_t log = irv_term_log2(b);
  if (log == a->width - 1) return irv_bv_zext(irv_bv_eq(a, b), a->width);
  if (log >= 0) return irv_bv_ashr(biased(a, b), irv_term_like(a, log));
  const irv_term result = by_each_choice(irv_bv_sdiv, a, b);
  return result ? result : irv_term_make2(IRV_TERM_SDIV, a->width, a, b);
}

irv_term irv_bv_srem(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (irv_term_is_const(a) && irv_term_is_const(b))
    return irv_term_make2(IRV_TERM_SREM, a->width, a, b);
  if (irv_term_leading_zeros(a) && irv_term_leading_zeros(b)) return irv_bv_urem(a, b);
  if (has_positive_twin(b)) return irv_bv_srem(a, irv_bv_neg(b));
  if (a == b || is_one(b)) return irv_term_like(a, 0);
  if (irv_term_is_zero(a) || irv_term_is_zero(b)) return a;
  if (a->op == IRV_TERM_SREM && a->args[1] == b) return a;
  const int64_t log = irv_term_log2(b);
  if (log > 0) {
    const irv_term low = irv_bv_extract(a, 0, (uint32_t)log);
    const irv_term inexact = irv_bv_not(irv_bv_is_zero(low));
    const irv_term negative = irv_bv_and(irv_bv_sign(a), inexact);
    return irv_bv_concat(irv_bv_repeat(negative, a->width - low->width), low);
  }
  const irv_term result = by_each_choice(irv_bv_srem, a, b);
  return result ? result : irv_term_make2(IRV_TERM_SREM, a->width, a, b);
}

// Returns the value of a constant amount, or the width if it is more.
static uint32_t clamped(irv_term amount) {
  mpz_t view;
  const bool small = mpz_cmp_ui(irv_term_mpz(amount, view), amount->width) < 0;
  return small ? (uint32_t)amount->ones : amount->width;
}

irv_term irv_bv_shl(irv_term a, irv_term amount) {
  assert(a->width == amount->width);
  if (irv_term_is_zero(a)) return a;
  if (irv_term_is_const(amount)) return irv_bv_mul(a, irv_term_power_of_two(a, clamped(amount)));
  const irv_term result = by_each_choice(irv_bv_shl, a, amount);
  return result ? result : irv_term_make2(IRV_TERM_SHL, a->width, a, amount);
}

irv_term irv_bv_lshr(irv_term a, irv_term amount) {
  assert(a->width == amount->width);
  if (irv_term_is_zero(a)) return a;
  if (irv_term_is_const(amount)) {
    const uint32_t by = clamped(amount);
    if (by == a->width) return irv_term_like(a, 0);
    return irv_bv_zext(irv_bv_extract(a, by, a->width - by), a->width);
  }
  const irv_term result = by_each_choice(irv_bv_lshr, a, amount);
  return result ? result : irv_term_make2(IRV_TERM_LSHR, a->width, a, amount);
}

irv_term irv_bv_ashr(irv_term a, irv_term amount) {
  assert(a->width == amount->width);
  if (irv_term_leading_zeros(a)) return irv_bv_lshr(a, amount);
  if (irv_term_sign_copies(a) == a->width - 1) return a;
  if (irv_term_is_const(amount)) {
    const uint32_t by = IRV_MIN(clamped(amount), a->width - 1);
    return irv_bv_sext(irv_bv_extract(a, by, a->width - by), a->width);
  }
  const irv_term result = by_each_choice(irv_bv_ashr, a, amount);
  if (result) return result;
  const irv_term shifted = irv_term_make2(IRV_TERM_ASHR, a->width, irv_term_strip_not(a), amount);
  return a->op == IRV_TERM_NOT ? irv_bv_not(shifted) : shifted;
}

// Says whether the signed `a` is outside the constants `least` to `most`.
static irv_term outside(irv_term a, irv_term least, irv_term most) {
  const irv_term below = irv_bv_slt(a, least);
  return irv_bv_or(below, irv_bv_slt(most, a));
}

static bool goes_first(irv_term a, irv_term b) {
  return irv_term_is_const(b) || (!irv_term_is_const(a) && a->id < b->id);
}

// Says whether the signed a + b or a - b overflows.
static irv_term signed_overflow(irv_term a, irv_term b, bool subtracts) {
  if (irv_term_sign_copies(a) && irv_term_sign_copies(b)) return irv_bv_bool(a->graph, false);
  irv_term_binary *const undo = subtracts ? irv_bv_add : irv_bv_sub;
  if (irv_term_is_const(b)) {
    const irv_term least = irv_bv_signed_min(a->graph, a->width);
    if (irv_term_is_true(irv_bv_sign(b)) != subtracts) return irv_bv_slt(a, undo(least, b));
    return irv_bv_slt(undo(irv_bv_not(least), b), a);
  }
  const irv_term result = irv_bv_sign(subtracts ? irv_bv_sub(a, b) : irv_bv_add(a, b));
  const irv_term changed = irv_bv_xor(irv_bv_sign(a), result);
  const irv_term differ = irv_bv_xor(irv_bv_sign(a), irv_bv_sign(b));
  return irv_bv_and(changed, subtracts ? differ : irv_bv_not(differ));
}

irv_term irv_bv_add_overflows(irv_term a, irv_term b, bool is_signed) {
  const irv_term x = goes_first(a, b) ? a : b;
  const irv_term y = goes_first(a, b) ? b : a;
  return is_signed ? signed_overflow(x, y, false) : irv_bv_ult(irv_bv_not(y), x);
}

irv_term irv_bv_sub_overflows(irv_term a, irv_term b, bool is_signed) {
  return is_signed ? signed_overflow(a, b, true) : irv_bv_ult(a, b);
}

static irv_term product_by_constant_overflows(irv_term a, irv_term factor, bool is_signed) {
  if (irv_term_is_zero(factor)) return irv_bv_bool(a->graph, false);
  if (!is_signed) return irv_bv_ult(irv_bv_udiv(irv_term_like(a, -1), factor), a);
  const irv_term least = irv_bv_signed_min(a->graph, a->width);
  if (irv_term_is_ones(factor)) return irv_bv_eq(a, least);
  const irv_term from_least = irv_bv_sdiv(least, factor);
  const irv_term from_most = irv_bv_sdiv(irv_bv_not(least), factor);
  return irv_bv_sign(factor)->ones ? outside(a, from_most, from_least)
                                   : outside(a, from_least, from_most);
}

irv_term irv_bv_mul_overflows(irv_term a, irv_term b, bool is_signed) {
  assert(a->width == b->width);
  const irv_term x = goes_first(a, b) ? a : b;
  const irv_term y = goes_first(a, b) ? b : a;
  if (a->width == 1) return is_signed ? irv_bv_and(a, b) : irv_bv_bool(a->graph, false);
  if (irv_term_is_const(y) && !irv_term_is_const(x))
    return product_by_constant_overflows(x, y, is_signed);
  uint32_t spare = is_signed ? irv_term_sign_copies(x) : irv_term_leading_zeros(x);
  spare += is_signed ? irv_term_sign_copies(y) : irv_term_leading_zeros(y);
  if (spare >= a->width) return irv_bv_bool(a->graph, false);
  return irv_term_make2(is_signed ? IRV_TERM_SMUL_OVERFLOWS : IRV_TERM_UMUL_OVERFLOWS, 1, x, y);
}

// Returns the bits needed to hold `count`.
static uint32_t bits_for(uint32_t count) { return 32 - (uint32_t)__builtin_clz(count); }

static int by_id(const void *a, const void *b) {
  const uint32_t x = (*(const irv_term *)a)->id;
  const uint32_t y = (*(const irv_term *)b)->id;
  return (x > y) - (x < y);
}

irv_term irv_bv_ctpop(irv_term a) {
  // The bits are sorted, so that a permutation of them has the same count.
  irv_term_list sums = {0};
  for (uint32_t i = 0; i < a->width; i++) {
    const irv_term bit = irv_bv_extract(a, i, 1);
    if (!irv_term_is_false(bit)) IRV_PUSH(sums, bit);
  }
  if (!sums.count) return irv_term_like(a, 0);
  qsort((void *)sums.items, sums.count, sizeof(irv_term), by_id);
  for (size_t next = 0; next + 1 < sums.count; next += 2) {
    const uint32_t width = IRV_MAX(sums.items[next]->width, sums.items[next + 1]->width) + 1;
    const irv_term left = irv_bv_zext(sums.items[next], width);
    const irv_term both = irv_bv_add(left, irv_bv_zext(sums.items[next + 1], width));
    IRV_PUSH(sums, both);
  }
  const irv_term total = IRV_LAST(sums);
  IRV_VEC_FREE(sums);
  return irv_bv_resize(total, a->width, false);
}

static irv_term count_zeros(irv_term a, bool leading) {
  const uint32_t width = bits_for(a->width);
  irv_term count = irv_bv_uint(a->graph, width, a->width);
  for (uint32_t i = a->width; i--;) {
    const irv_term bit = irv_bv_extract(a, leading ? a->width - 1 - i : i, 1);
    count = irv_bv_ite(bit, irv_bv_uint(a->graph, width, i), count);
  }
  return irv_bv_zext(count, a->width);
}

irv_term irv_bv_ctlz(irv_term a) { return count_zeros(a, true); }
irv_term irv_bv_cttz(irv_term a) { return count_zeros(a, false); }
