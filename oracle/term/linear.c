// Sums and products. A sum is kept as a constant plus multiples of distinct atoms.
#include "oracle/term/graph.h"

enum {
  MAX_SUMMANDS = 2 * IRV_TERM_MAX_FLAT,
  MAX_FACTORS = 4,
  MAX_UNWRAPPING = 6,
  MAX_EXPANSION = 3
};

typedef struct summand {
  irv_term atom;
  irv_term factor; // a constant other than 0
} summand;

typedef struct sum {
  irv_term constant;
  bool merged; // an atom was added twice
  size_t count;
  summand items[MAX_SUMMANDS]; // in order of the atoms' ids
} sum;

static irv_term plus(irv_term a, irv_term b) {
  return irv_term_make2(IRV_TERM_ADD, a->width, a, b);
}
static irv_term times(irv_term a, irv_term b) {
  return irv_term_make2(IRV_TERM_MUL, a->width, a, b);
}
static irv_term minus(irv_term constant) { return times(constant, irv_term_like(constant, -1)); }
static bool is_one(irv_term t) { return irv_term_log2(t) == 0; }

// The lowest value is its own negation, and counts as positive.
static bool is_negative(irv_term constant) {
  return irv_bv_sign(constant)->ones && irv_term_log2(constant) < 0;
}

// Returns false if there is no room.
static bool add_atom(sum *s, irv_term atom, irv_term factor) {
  size_t at = 0;
  while (at < s->count && s->items[at].atom->id < atom->id) at++;
  if (at < s->count && s->items[at].atom == atom) {
    s->merged = true;
    s->items[at].factor = plus(s->items[at].factor, factor);
    if (irv_term_is_zero(s->items[at].factor))
      memmove(&s->items[at], &s->items[at + 1], (--s->count - at) * sizeof(summand));
    return true;
  }
  if (s->count == MAX_SUMMANDS) return false;
  memmove(&s->items[at + 1], &s->items[at], (s->count++ - at) * sizeof(summand));
  s->items[at] = (summand){atom, factor};
  return true;
}

// Returns a term that, shifted up by `amount`, has the high bits of the concatenation `t`. Its own
// high bits are free, so they are those that the term most likely had before it was shifted.
static irv_term unshift(irv_term t, uint32_t amount) {
  const irv_term high = irv_bv_extract(t, amount, t->width - amount);
  const irv_term slice = irv_term_strip_not(high);
  if (slice->op != IRV_TERM_EXTRACT || slice->param || slice->args[0]->width < t->width)
    return irv_bv_resize(high, t->width, irv_term_sign_copies(high) > 0);
  const irv_term whole = irv_bv_extract(slice->args[0], 0, t->width);
  return slice == high ? whole : irv_bv_not(whole);
}

// Adds `factor` times `t`, looking through `levels` operations. Returns false if there is no room.
static bool add_term(sum *s, irv_term t, irv_term factor, unsigned levels) {
  if (irv_term_is_zero(factor)) return true;
  if (irv_term_is_const(t)) {
    s->constant = plus(s->constant, times(t, factor));
    return true;
  }
  if (!levels--) return add_atom(s, t, factor);
  if (t->op == IRV_TERM_ADD && t->count <= IRV_TERM_MAX_FLAT) {
    for (size_t i = 0; i < t->count; i++)
      if (!add_term(s, t->args[i], factor, levels)) return false;
    return true;
  }
  if (t->op == IRV_TERM_MUL && irv_term_is_const(t->args[0]))
    return add_term(s, t->args[1], times(t->args[0], factor), levels);
  if (t->op == IRV_TERM_NOT) {
    s->constant = plus(s->constant, minus(factor));
    return add_term(s, t->args[0], minus(factor), levels);
  }
  if (t->op == IRV_TERM_REPEAT)
    return add_atom(s, irv_bv_zext(t->args[0], t->width), minus(factor));
  const irv_term low = t->op == IRV_TERM_CONCAT ? t->args[t->count - 1] : t;
  if (!irv_term_is_const(low)) return add_atom(s, t, factor);
  s->constant = plus(s->constant, times(irv_bv_zext(low, t->width), factor));
  const irv_term scaled = times(irv_term_power_of_two(t, low->width), factor);
  return add_term(s, unshift(t, low->width), scaled, levels);
}

// Makes `s` a + factor * b. `a` may be NULL.
static void decompose(sum *s, irv_term a, irv_term b, irv_term factor) {
  for (unsigned levels = MAX_UNWRAPPING;; levels /= 2) {
    s->constant = irv_term_like(b, 0);
    s->merged = false;
    s->count = 0;
    if ((!a || add_term(s, a, irv_term_like(a, 1), levels)) && add_term(s, b, factor, levels))
      return;
  }
}

static void negate(sum *s) {
  s->constant = minus(s->constant);
  for (size_t i = 0; i < s->count; i++) s->items[i].factor = minus(s->items[i].factor);
}

static irv_term multiple(summand item) {
  const irv_term lifted = irv_term_lift_choice(times, item.factor, item.atom);
  if (lifted) return lifted;
  const int64_t shift = irv_term_log2(item.factor);
  return shift < 0 ? times(item.factor, item.atom) : irv_term_shift_up(item.atom, (uint32_t)shift);
}

static bool share_no_bits(const irv_term *args, size_t count) {
  if (args[0]->width > 64) return false;
  uint64_t used = 0;
  for (size_t i = 0; i < count; i++) {
    const uint64_t bits = ~args[i]->zeros & irv_term_mask(args[i]->width);
    if (used & bits) return false;
    used |= bits;
  }
  return true;
}

static irv_term compose_as_is(const sum *s) {
  irv_term args[MAX_SUMMANDS + 1];
  size_t count = 0;
  if (!irv_term_is_zero(s->constant) || !s->count) args[count++] = s->constant;
  for (size_t i = 0; i < s->count; i++) args[count++] = multiple(s->items[i]);
  if (count == 1) return args[0];
  const irv_term lifted = count == 2 ? irv_term_lift_choice(plus, args[0], args[1]) : NULL;
  if (lifted) return lifted;
  if (!share_no_bits(args, count) || !irv_term_enter(args[0]))
    return irv_term_make(IRV_TERM_ADD, args[0]->width, 0, args, count);
  irv_term result = args[0];
  for (size_t i = 1; i < count; i++) result = irv_bv_or(result, args[i]);
  return irv_term_leave(result);
}

// Of a sum and its complement, the one whose first factor is positive is the node.
static irv_term compose(sum *s) {
  if (!s->count || !is_negative(s->items[0].factor)) return compose_as_is(s);
  negate(s);
  s->constant = plus(s->constant, irv_term_like(s->constant, -1));
  return irv_bv_not(compose_as_is(s));
}

// Returns a + factor * b. `a` may be NULL.
static irv_term add_multiple(irv_term a, irv_term b, irv_term factor) {
  assert(!a || a->width == b->width);
  if (irv_term_is_const(b) && (!a || irv_term_is_const(a)))
    return a ? plus(a, times(b, factor)) : times(b, factor);
  if (a && irv_term_is_zero(b)) return a;
  if (is_one(factor) && (!a || irv_term_is_zero(a))) return b;
  if (b->width == 1) return a ? irv_bv_xor(a, irv_bv_and(b, factor)) : irv_bv_and(b, factor);
  sum s;
  decompose(&s, a, b, factor);
  return compose(&s);
}

irv_term irv_bv_add(irv_term a, irv_term b) { return add_multiple(a, b, irv_term_like(a, 1)); }
irv_term irv_bv_sub(irv_term a, irv_term b) { return add_multiple(a, b, irv_term_like(a, -1)); }
irv_term irv_bv_neg(irv_term a) { return add_multiple(NULL, a, irv_term_like(a, -1)); }

// Returns `t` without its constant factor, by which `*factor` is multiplied.
static irv_term without_factor(irv_term t, irv_term *factor) {
  sum s;
  decompose(&s, NULL, t, irv_term_like(t, 1));
  if (s.count == 1 && irv_term_is_zero(s.constant)) {
    *factor = times(*factor, s.items[0].factor);
    return s.items[0].atom;
  }
  if (!s.count || !is_negative(s.items[0].factor)) return t;
  *factor = minus(*factor);
  negate(&s);
  return compose_as_is(&s);
}

static size_t add_factors(irv_term *factors, size_t count, irv_term t) {
  const bool flat =
      t->op == IRV_TERM_MUL && t->count <= MAX_FACTORS && !irv_term_is_const(t->args[0]);
  for (size_t i = 0; i < (flat ? t->count : 1); i++) {
    const irv_term factor = flat ? t->args[i] : t;
    size_t at = count++;
    for (; at && factors[at - 1]->id > factor->id; at--) factors[at] = factors[at - 1];
    factors[at] = factor;
  }
  return count;
}

// A product with a choice of constants is a choice of sums, which needs no multiplier.
static irv_term product(irv_term a, irv_term b) {
  if (irv_term_is_const(a) || irv_term_is_const(b)) return irv_bv_mul(a, b);
  irv_term_choice choice;
  const irv_term other = irv_term_as_choice(a, &choice)   ? b
                         : irv_term_as_choice(b, &choice) ? a
                                                          : NULL;
  if (other) {
    const irv_term then = irv_bv_mul(other, choice.then);
    return irv_bv_ite(choice.condition, then, irv_bv_mul(other, choice.otherwise));
  }
  // x * (y << n) is (x * y) << n.
  const irv_term shift = a->op == IRV_TERM_SHL ? a : b;
  if (shift->op == IRV_TERM_SHL && irv_term_enter(a))
    return irv_term_leave(
        irv_bv_shl(irv_bv_mul(shift == a ? b : a, shift->args[0]), shift->args[1]));
  irv_term factors[2 * MAX_FACTORS];
  const size_t count = add_factors(factors, add_factors(factors, 0, a), b);
  return irv_term_make(IRV_TERM_MUL, a->width, 0, factors, count);
}

irv_term irv_bv_mul(irv_term a, irv_term b) {
  assert(a->width == b->width);
  if (irv_term_is_const(a)) return add_multiple(NULL, b, a);
  if (irv_term_is_const(b)) return add_multiple(NULL, a, b);
  if (a->width == 1) return irv_bv_and(a, b);
  irv_term factor = irv_term_like(a, 1);
  const irv_term x = without_factor(a, &factor);
  const irv_term y = without_factor(b, &factor);
  return add_multiple(NULL, product(x, y), factor);
}

// Solves factor * atom == value, where the factor is an odd number times 2^k.
static irv_term solve_multiple(summand item, irv_term value) {
  mpz_t view;
  const uint32_t k = (uint32_t)mpz_scan1(irv_term_mpz(item.factor, view), 0);
  if (k && !irv_term_is_zero(irv_bv_extract(value, 0, k))) return irv_bv_bool(value->graph, false);
  const uint32_t width = value->width - k;
  const irv_term odd = irv_bv_extract(item.factor, k, width);
  irv_term inverse = odd;
  // Each of Newton's steps doubles the number of right bits.
  while (!is_one(times(inverse, odd)))
    inverse = times(inverse, plus(irv_term_like(odd, 2), minus(times(inverse, odd))));
  const irv_term solution = times(inverse, irv_bv_extract(value, k, width));
  return irv_bv_eq(irv_bv_extract(item.atom, 0, width), solution);
}

irv_term irv_term_solve_linear(irv_term a, irv_term b) {
  sum s;
  decompose(&s, a, b, irv_term_like(a, -1));
  if (!s.count) return irv_bv_bool(a->graph, irv_term_is_zero(s.constant));
  if (s.count == 1) {
    const bool solved = (s.items[0].atom == a && irv_term_is_const(b)) ||
                        (s.items[0].atom == b && irv_term_is_const(a));
    return solved ? NULL : solve_multiple(s.items[0], minus(s.constant));
  }
  if (is_negative(s.items[0].factor)) negate(&s);
  const bool difference = s.count == 2 && is_one(s.items[0].factor) &&
                          irv_term_is_ones(s.items[1].factor) && irv_term_is_zero(s.constant);
  // Unless it gets smaller, an equation keeps the sums that other terms share.
  if (!difference && !s.merged) return NULL;
  sum sides[2] = {{.constant = s.constant}, {.constant = irv_term_like(a, 0)}};
  for (size_t i = 0; i < s.count; i++) {
    const bool moves = is_negative(s.items[i].factor);
    add_atom(&sides[moves], s.items[i].atom, moves ? minus(s.items[i].factor) : s.items[i].factor);
  }
  const irv_term left = compose_as_is(&sides[0]);
  const irv_term right = compose_as_is(&sides[1]);
  return (left == a && right == b) || (left == b && right == a) ? NULL : irv_bv_eq(left, right);
}
