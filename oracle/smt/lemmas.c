// Facts about integer products and quotients that cost far less than their circuits.
#include "oracle/smt/abstraction.h"

#include "oracle/term/graph.h"

// The order in which operands are built changes the ids of terms, and so at most the time taken.
static irv_term both(irv_term a, irv_term b) { return irv_bv_and(a, b); }
static irv_term is(irv_term a, int64_t value) { return irv_bv_eq(a, irv_term_like(a, value)); }
static irv_term is_not(irv_term a, int64_t value) { return irv_bv_not(is(a, value)); }
static irv_term low_bit(irv_term a) { return irv_bv_extract(a, 0, 1); }
static irv_term size_of(irv_term a) { return irv_bv_ite(irv_bv_sign(a), irv_bv_neg(a), a); }

void irv_lemma(irv_term_list *lemmas, irv_term premise, irv_term conclusion) {
  IRV_PUSH(*lemmas, irv_bv_implies(premise, conclusion));
}

static void product_lemmas(irv_term a, irv_term b, irv_term product, irv_term_list *out) {
  irv_lemma(out, is(a, 1), irv_bv_eq(product, b));
  irv_lemma(out, is(a, -1), irv_bv_eq(product, irv_bv_neg(b)));
  irv_lemma(out, both(low_bit(a), is_not(b, 0)), is_not(product, 0));
  irv_lemma(out, both(low_bit(a), low_bit(b)), low_bit(product));
  // The product has the trailing zeros of each factor.
  IRV_PUSH(*out, is(irv_bv_and(product, irv_bv_not(irv_bv_or(a, irv_bv_neg(a)))), 0));
}

static void overflow_lemmas(const irv_hard_site *site, irv_term_list *out) {
  const irv_term a = site->args.items[0];
  const irv_term b = site->args.items[1];
  const bool is_signed = site->op == IRV_TERM_SMUL_OVERFLOWS;
  const irv_term product = irv_bv_mul(a, b);
  const irv_term nonzero = both(is_not(a, 0), is_not(b, 0));
  const irv_term fits = both(irv_bv_not(site->result), nonzero);
  irv_lemma(out, site->result, both(nonzero, both(is_not(a, 1), is_not(b, 1))));
  irv_lemma(out, irv_leading_bits_meet(a, b, is_signed, 0), site->result);
  irv_lemma(out, site->result, irv_leading_bits_meet(a, b, is_signed, is_signed ? 2 : 1));
  if (!is_signed) {
    irv_lemma(out, fits, both(irv_bv_ule(a, product), irv_bv_ule(b, product)));
    return;
  }
  const irv_term negative = irv_bv_xor(irv_bv_sign(a), irv_bv_sign(b));
  irv_lemma(out, fits, both(is_not(product, 0), irv_bv_eq(irv_bv_sign(product), negative)));
  irv_lemma(out, is(a, -1),
            irv_bv_eq(site->result, irv_bv_eq(b, irv_bv_signed_min(a->graph, a->width))));
  irv_lemma(out, is(b, -1),
            irv_bv_eq(site->result, irv_bv_eq(a, irv_bv_signed_min(a->graph, a->width))));
}

static irv_term quotient_of(const irv_hard_site *site) {
  return irv_bv_extract(site->result, site->result->width / 2, site->result->width / 2);
}

static irv_term remainder_of(const irv_hard_site *site) {
  return irv_bv_extract(site->result, 0, site->result->width / 2);
}

static irv_term division_overflows(const irv_hard_site *site) {
  const irv_term a = site->args.items[0];
  return both(irv_bv_eq(a, irv_bv_signed_min(a->graph, a->width)), is(site->args.items[1], -1));
}

// These define a division wholly, by a product.
static void division_lemmas(const irv_hard_site *site, irv_term_list *out) {
  const irv_term a = site->args.items[0];
  const irv_term b = site->args.items[1];
  const irv_term q = quotient_of(site);
  const irv_term r = remainder_of(site);
  const bool is_signed = site->op == IRV_TERM_SDIV;
  const irv_term fits = irv_bv_not(irv_bv_mul_overflows(q, b, is_signed));
  IRV_PUSH(*out, irv_bv_eq(a, irv_bv_add(irv_bv_mul(q, b), r)));
  if (!is_signed) {
    irv_lemma(out, is(b, 0), is(q, -1));
    irv_lemma(out, is_not(b, 0), irv_bv_ult(r, b));
    IRV_PUSH(*out, both(fits, irv_bv_ule(r, a)));
    return;
  }
  irv_lemma(out, is(b, 0),
            irv_bv_eq(q, irv_bv_ite(irv_bv_sign(a), irv_term_like(a, 1), irv_term_like(a, -1))));
  irv_lemma(out, is_not(b, 0), irv_bv_ult(size_of(r), size_of(b)));
  irv_lemma(out, irv_bv_not(division_overflows(site)), fits);
  const irv_term zero = irv_term_like(a, 0);
  irv_lemma(out, irv_bv_sign(a), both(irv_bv_sle(a, r), irv_bv_sle(r, zero)));
  irv_lemma(out, irv_bv_not(irv_bv_sign(a)), irv_bv_ule(r, a));
  irv_lemma(out, irv_bv_ult(size_of(a), size_of(b)), is(q, 0));
  irv_lemma(out, is_not(b, 0), irv_bv_ule(size_of(q), size_of(a)));
}

void irv_site_lemmas(const irv_hard_site *site, irv_term_list *lemmas) {
  const irv_term *args = site->args.items;
  switch (site->op) {
  case IRV_TERM_APPLY: break;
  case IRV_TERM_MUL:
    product_lemmas(args[0], args[1], site->result, lemmas);
    product_lemmas(args[1], args[0], site->result, lemmas);
    break;
  case IRV_TERM_UMUL_OVERFLOWS:
  case IRV_TERM_SMUL_OVERFLOWS: overflow_lemmas(site, lemmas); break;
  case IRV_TERM_UDIV:
  case IRV_TERM_SDIV: division_lemmas(site, lemmas); break;
  default: irv_float_lemmas(site, lemmas);
  }
}

// Says whether the operands of `site` are `a` and `b`, in either order.
static irv_term has_factors(const irv_hard_site *site, irv_term a, irv_term b) {
  const irv_term *x = site->args.items;
  return irv_bv_or(both(irv_bv_eq(x[0], a), irv_bv_eq(x[1], b)),
                   both(irv_bv_eq(x[0], b), irv_bv_eq(x[1], a)));
}

// `wide` is a product of more bits than the operands of `narrow` have.
static void width_lemmas(const irv_hard_site *narrow, const irv_hard_site *wide,
                         irv_term_list *out) {
  const irv_term *x = narrow->args.items;
  const irv_term *y = wide->args.items;
  const uint32_t width = x[0]->width;
  const irv_term low = irv_bv_extract(wide->result, 0, width);
  if (narrow->op == IRV_TERM_MUL) {
    irv_lemma(out,
              has_factors(narrow, irv_bv_extract(y[0], 0, width), irv_bv_extract(y[1], 0, width)),
              irv_bv_eq(narrow->result, low));
    return;
  }
  const bool is_signed = narrow->op == IRV_TERM_SMUL_OVERFLOWS;
  const uint32_t full = y[0]->width;
  const irv_term same =
      has_factors(wide, irv_bv_resize(x[0], full, is_signed), irv_bv_resize(x[1], full, is_signed));
  const irv_term fits = irv_bv_eq(wide->result, irv_bv_resize(low, full, is_signed));
  irv_lemma(out, both(same, irv_bv_not(narrow->result)), fits);
  if (full >= 2 * width) irv_lemma(out, both(same, narrow->result), irv_bv_not(fits));
}

// Two products, x * z and y * z.
static void common_factor_lemmas(const irv_hard_site *a, const irv_hard_site *b, irv_term x,
                                 irv_term y, irv_term z, irv_term_list *out) {
  if (a->op == IRV_TERM_MUL) {
    irv_lemma(out, both(low_bit(z), irv_bv_ne(x, y)), irv_bv_ne(a->result, b->result));
    irv_lemma(out, irv_bv_eq(x, irv_bv_neg(y)), irv_bv_eq(a->result, irv_bv_neg(b->result)));
    return;
  }
  const irv_term first = irv_bv_mul(x, z);
  const irv_term second = irv_bv_mul(y, z);
  const irv_term fit = irv_bv_not(irv_bv_or(a->result, b->result));
  const irv_term gap = irv_bv_sub(second, first);
  if (a->op == IRV_TERM_UMUL_OVERFLOWS) {
    irv_lemma(out, both(irv_bv_ule(x, y), a->result), b->result);
    irv_lemma(out, both(fit, irv_bv_ult(x, y)),
              both(irv_bv_ule(first, second), irv_bv_ule(z, gap)));
    return;
  }
  const irv_term rising = both(irv_bv_sle(first, second), irv_bv_ule(z, gap));
  const irv_term falling = both(irv_bv_slt(second, first), irv_bv_ule(gap, z));
  irv_lemma(out, both(fit, irv_bv_slt(x, y)), irv_bv_ite(irv_bv_sign(z), falling, rising));
}

// The same division, in more bits or with the other signedness.
static void division_pair_lemmas(const irv_hard_site *a, const irv_hard_site *b,
                                 irv_term_list *out) {
  const irv_term *x = a->args.items;
  const irv_term *y = b->args.items;
  const uint32_t width = y[0]->width;
  const bool is_signed = a->op == IRV_TERM_SDIV;
  if (x[0]->width > width || (x[0]->width == width && a->op >= b->op)) return;
  irv_term same = is_not(x[1], 0);
  for (size_t i = 0; i < 2; i++) {
    same = both(same, irv_bv_eq(irv_bv_resize(x[i], width, is_signed), y[i]));
    if (a->op != b->op) same = both(same, irv_bv_not(irv_bv_sign(y[i])));
  }
  if (is_signed) same = both(same, irv_bv_not(division_overflows(a)));
  irv_lemma(out, same,
            both(irv_bv_eq(irv_bv_resize(quotient_of(a), width, is_signed), quotient_of(b)),
                 irv_bv_eq(irv_bv_resize(remainder_of(a), width, is_signed), remainder_of(b))));
}

static bool divides(const irv_hard_site *site) {
  return site->op == IRV_TERM_UDIV || site->op == IRV_TERM_SDIV;
}

static bool multiplies(const irv_hard_site *site) {
  return site->op == IRV_TERM_MUL || site->op == IRV_TERM_UMUL_OVERFLOWS ||
         site->op == IRV_TERM_SMUL_OVERFLOWS;
}

void irv_site_pair_lemmas(const irv_hard_site *a, const irv_hard_site *b, irv_term_list *lemmas) {
  const irv_term *x = a->args.items;
  const irv_term *y = b->args.items;
  if (a->op == IRV_TERM_FCONVERT && b->op == a->op) irv_conversion_pair_lemmas(a, b, lemmas);
  if (divides(a) && divides(b)) division_pair_lemmas(a, b, lemmas);
  if (!multiplies(a) || !multiplies(b)) return;
  if (b->op == IRV_TERM_MUL && x[0]->width < y[0]->width) width_lemmas(a, b, lemmas);
  if (x[0]->width != y[0]->width) return;
  if (a->op == IRV_TERM_UMUL_OVERFLOWS && b->op == IRV_TERM_SMUL_OVERFLOWS) {
    const irv_term positive = irv_bv_not(irv_bv_or(irv_bv_sign(x[0]), irv_bv_sign(x[1])));
    const irv_term too_big = irv_bv_or(a->result, irv_bv_sign(irv_bv_mul(x[0], x[1])));
    irv_lemma(lemmas, both(positive, has_factors(b, x[0], x[1])), irv_bv_eq(b->result, too_big));
  }
  for (size_t i = 0; a->op == b->op && i < 4; i++)
    if (x[i / 2] == y[i % 2])
      common_factor_lemmas(a, b, x[1 - i / 2], y[1 - i % 2], x[i / 2], lemmas);
}
