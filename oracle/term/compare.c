// Comparisons.
#include "oracle/term/graph.h"

static irv_term truth(irv_term t, bool value) { return irv_bv_bool(t->graph, value); }
static irv_term low_bits(irv_term t, uint32_t width) { return irv_bv_extract(t, 0, width); }
static irv_term high_bits(irv_term t, uint32_t low) {
  return irv_bv_extract(t, low, t->width - low);
}

static irv_term equal_parts(irv_term a, irv_term b) {
  irv_term all = truth(a, true);
  uint32_t low = a->width;
  for (size_t i = 0; i < a->count; i++) {
    low -= a->args[i]->width;
    all = irv_bv_and(all, irv_bv_eq(a->args[i], irv_bv_extract(b, low, a->args[i]->width)));
  }
  return all;
}

static irv_term equal_arms(irv_term condition, const irv_term *a, const irv_term *b) {
  const irv_term then = irv_bv_eq(a[0], b[0]);
  return irv_bv_ite(condition, then, irv_bv_eq(a[1], b[1]));
}

// The rules of a == b that look into `a`. Returns NULL if none applies.
static irv_term equal_one_way(irv_term a, irv_term b) {
  const bool constant = irv_term_is_const(b);
  switch (a->op) {
  case IRV_TERM_NOT:
    return constant || b->op == IRV_TERM_NOT ? irv_bv_eq(a->args[0], irv_bv_not(b)) : NULL;
  case IRV_TERM_CONCAT: return constant || b->op == IRV_TERM_CONCAT ? equal_parts(a, b) : NULL;
  case IRV_TERM_REPEAT: return b->op == a->op ? irv_bv_eq(a->args[0], b->args[0]) : NULL;
  case IRV_TERM_ITE:
    if (b->op == IRV_TERM_ITE && a->args[0] == b->args[0])
      return equal_arms(a->args[0], a->args + 1, b->args + 1);
    if (a->args[1] == b || a->args[2] == b ||
        (constant && (irv_term_is_const(a->args[1]) || irv_term_is_const(a->args[2]))))
      return equal_arms(a->args[0], a->args + 1, (irv_term[]){b, b});
    return NULL;
  case IRV_TERM_XOR: {
    const irv_term difference = irv_bv_xor(a, b);
    const irv_term inner = irv_term_strip_not(difference);
    if (inner->op != IRV_TERM_XOR) return irv_bv_is_zero(difference);
    if (inner->count > 2) return NULL;
    return irv_bv_eq(inner->args[1],
                     inner == difference ? inner->args[0] : irv_bv_not(inner->args[0]));
  }
  default: return NULL;
  }
}

static bool is_arithmetic(irv_term t) {
  return irv_term_strip_not(t)->op == IRV_TERM_ADD || irv_term_strip_not(t)->op == IRV_TERM_MUL;
}

irv_term irv_bv_eq(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (a == b) return truth(a, true);
  if ((irv_term_is_const(a) && irv_term_is_const(b)) || (a->zeros & b->ones) ||
      (a->ones & b->zeros))
    return truth(a, false);
  if (a->width == 1) return irv_bv_not(irv_bv_xor(a, b));
  const bool in_order = irv_term_is_const(a) || (!irv_term_is_const(b) && a->id < b->id);
  const irv_term x = in_order ? a : b;
  const irv_term y = in_order ? b : a;
  irv_term result = irv_term_lift_choice(irv_bv_eq, x, y);
  if (!result && irv_term_enter(a)) {
    result = equal_one_way(y, x);
    if (!result) result = equal_one_way(x, y);
    if (!result) result = irv_term_solve_linear(x, y);
    irv_term_leave(a);
  }
  if (result) return result;
  return is_arithmetic(x) || is_arithmetic(y) ? irv_term_equation(x, y)
                                              : irv_term_make2(IRV_TERM_EQ, 1, x, y);
}

irv_term irv_bv_ne(irv_term a, irv_term b) { return irv_bv_not(irv_bv_eq(a, b)); }
irv_term irv_bv_is_zero(irv_term a) { return irv_bv_eq(a, irv_term_like(a, 0)); }

// Returns a < b if the known bits decide it, else NULL. `flip` is the sign bit, or 0 if unsigned.
static irv_term less_by_range(irv_term a, irv_term b, uint64_t flip) {
  const uint64_t mask = irv_term_mask(a->width);
  const uint64_t a_least = (a->ones & ~flip) | (a->zeros & flip);
  const uint64_t b_least = (b->ones & ~flip) | (b->zeros & flip);
  if ((a_least | (mask & ~(a->zeros | a->ones))) < b_least) return truth(a, true);
  if (a_least >= (b_least | (mask & ~(b->zeros | b->ones)))) return truth(a, false);
  return NULL;
}

// Returns the width of the constant at one end of a concatenation, or of a whole constant.
static uint32_t constant_end(irv_term t, bool high) {
  const irv_term end = t->op == IRV_TERM_CONCAT ? t->args[high ? 0 : t->count - 1] : t;
  return irv_term_is_const(end) ? end->width : 0;
}

static irv_term less(irv_term a, irv_term b, bool is_signed);

// The rules that drop bits from both sides. Returns NULL if none applies.
static irv_term less_narrowed(irv_term a, irv_term b, bool is_signed) {
  const uint32_t top = IRV_MIN(constant_end(a, true), constant_end(b, true));
  if (top) {
    const uint32_t rest = a->width - top;
    const irv_term x = high_bits(a, rest);
    const irv_term y = high_bits(b, rest);
    if (x != y) return less(x, y, is_signed);
    const irv_term low = low_bits(a, rest);
    return less(low, low_bits(b, rest), false);
  }
  const uint32_t bottom = IRV_MIN(constant_end(a, false), constant_end(b, false));
  if (bottom) {
    const irv_term x = high_bits(a, bottom);
    const irv_term y = high_bits(b, bottom);
    const irv_term low = low_bits(a, bottom);
    if (less(low, low_bits(b, bottom), false)->ones) return irv_bv_not(less(y, x, is_signed));
    return less(x, y, is_signed);
  }
  const uint32_t a_copies = irv_term_sign_copies(a);
  const uint32_t b_copies = irv_term_sign_copies(b);
  const uint32_t copies = IRV_MIN(a_copies, b_copies);
  if (!copies) return NULL;
  const irv_term x = low_bits(a, a->width - copies);
  return less(x, low_bits(b, b->width - copies), is_signed);
}

// The rules of a < bound, for a constant bound above the least value.
static irv_term less_than_constant(irv_term a, irv_term bound, irv_term least, bool is_signed) {
  if (bound == irv_bv_add(least, irv_term_like(a, 1))) return irv_bv_eq(a, least);
  if (bound == irv_bv_not(least)) return irv_bv_ne(a, bound);
  if (a->op == IRV_TERM_NOT) return less(irv_bv_not(bound), a->args[0], is_signed);
  if (is_signed) return irv_term_is_zero(bound) ? irv_bv_sign(a) : NULL;
  const int64_t below = irv_term_log2(bound);
  if (below >= 0) return irv_bv_is_zero(high_bits(a, (uint32_t)below));
  const int64_t above = irv_term_log2(irv_bv_neg(bound));
  if (above < 0) return NULL;
  return irv_bv_not(irv_bv_is_zero(irv_bv_not(high_bits(a, (uint32_t)above))));
}

static irv_term less_inward(irv_term a, irv_term b, bool is_signed) {
  const irv_term least = is_signed ? irv_bv_signed_min(a->graph, a->width) : irv_term_like(a, 0);
  if (b == least || a == irv_bv_not(least)) return truth(a, false);
  if (irv_term_is_const(a))
    return irv_bv_not(less(b, irv_bv_add(a, irv_term_like(a, 1)), is_signed));
  if (a->op == IRV_TERM_NOT && b->op == IRV_TERM_NOT)
    return less(b->args[0], a->args[0], is_signed);
  if (is_signed && irv_term_leading_zeros(a) && irv_term_leading_zeros(b)) return less(a, b, false);
  const irv_term result = irv_term_is_const(b) ? less_than_constant(a, b, least, is_signed) : NULL;
  return result ? result : less_narrowed(a, b, is_signed);
}

static irv_term less(irv_term a, irv_term b, bool is_signed) {
  assert(a->width == b->width);
  const irv_term_op op = is_signed ? IRV_TERM_SLT : IRV_TERM_ULT;
  if (a == b) return truth(a, false);
  if (irv_term_is_const(a) && irv_term_is_const(b)) return irv_term_make2(op, 1, a, b);
  if (a->width == 1) return is_signed ? irv_bv_and(a, irv_bv_not(b)) : irv_bv_and(irv_bv_not(a), b);
  irv_term result = irv_term_lift_choice(is_signed ? irv_bv_slt : irv_bv_ult, a, b);
  if (!result && a->width <= 64)
    result = less_by_range(a, b, (uint64_t)is_signed << (a->width - 1));
  if (!result && irv_term_enter(a)) {
    result = less_inward(a, b, is_signed);
    irv_term_leave(a);
  }
  return result ? result : irv_term_make2(op, 1, a, b);
}

irv_term irv_bv_ult(irv_term a, irv_term b) { return less(a, b, false); }
irv_term irv_bv_slt(irv_term a, irv_term b) { return less(a, b, true); }
irv_term irv_bv_ule(irv_term a, irv_term b) { return irv_bv_not(less(b, a, false)); }
irv_term irv_bv_sle(irv_term a, irv_term b) { return irv_bv_not(less(b, a, true)); }
