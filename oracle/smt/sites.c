// How each hard operation is put in terms of sites, and what those sites mean.
#include "oracle/smt/abstraction.h"

#include "oracle/term/graph.h"

static bool is_commutative(irv_term_op op) {
  return op == IRV_TERM_MUL || op == IRV_TERM_UMUL_OVERFLOWS || op == IRV_TERM_SMUL_OVERFLOWS ||
         op == IRV_TERM_FADD || op == IRV_TERM_FMUL || op == IRV_TERM_FMA;
}

// Returns an operation on operands that are free of hard ones, as a site unless it is constant.
static irv_term site_of(irv_abstraction *abstraction, irv_term_op op, uint32_t width,
                        uint32_t param, irv_term *args, size_t count) {
  bool constant = op != IRV_TERM_APPLY;
  for (size_t i = 0; i < count; i++) constant &= irv_term_is_const(args[i]);
  if (constant)
    return irv_site_meaning(
        &(irv_hard_site){op, param, {args, count}, irv_bv_uint(args[0]->graph, width, 0)}, args);
  if (is_commutative(op) && args[0]->id > args[1]->id) {
    const irv_term first = args[0];
    args[0] = args[1];
    args[1] = first;
  }
  return irv_abstraction_site(abstraction, op, width, param, args, count);
}

static irv_term lower_product(irv_abstraction *abstraction, irv_term a, irv_term b) {
  if (irv_term_is_const(a) || irv_term_is_const(b)) return irv_bv_mul(a, b);
  return site_of(abstraction, IRV_TERM_MUL, a->width, 0, (irv_term[]){a, b}, 2);
}

// Signs are worked out exactly, so that moving a negation or an abs needs no circuit. The site
// sees only magnitudes, and for a sum, whether the signs differ.
static irv_term lower_float(irv_abstraction *abstraction, irv_term t, const irv_term *args) {
  irv_term plain[3] = {NULL};
  for (size_t i = 0; i < t->count; i++) plain[i] = irv_fp_abs(args[i]);
  const irv_fp_format format = irv_fp_param_format(t->param);
  irv_term sign = irv_bv_sign(args[0]);
  const irv_term differ = t->count > 1 ? irv_bv_xor(sign, irv_bv_sign(args[1])) : sign;
  if (t->op == IRV_TERM_FMUL || t->op == IRV_TERM_FDIV) sign = differ;
  if (t->op == IRV_TERM_FADD) {
    const irv_term x = irv_fp_magnitude(args[0]);
    const irv_term y = irv_fp_magnitude(args[1]);
    const irv_term swap = irv_bv_ult(x, y);
    sign = irv_bv_ite(swap, irv_bv_sign(args[1]), sign);
    sign = irv_bv_and(sign, irv_bv_not(irv_bv_and(differ, irv_bv_eq(x, y))));
    plain[2] = differ;
  }
  const size_t count = t->op == IRV_TERM_FADD ? 3 : t->count;
  const irv_term size = site_of(abstraction, t->op, t->width - 1, t->param, plain, count);
  const irv_term nan = irv_fp_yields_nan(t->op, t->param, args);
  return irv_bv_ite(nan, irv_fp_nan(t->graph, format), irv_bv_concat(sign, size));
}

static bool works_on_magnitudes(irv_term_op op) {
  return op == IRV_TERM_FADD || op == IRV_TERM_FMUL || op == IRV_TERM_FDIV || op == IRV_TERM_FREM ||
         op == IRV_TERM_FCONVERT;
}

irv_term irv_lower_hard(irv_abstraction *abstraction, irv_term t, const irv_term *args) {
  irv_term result = args[0];
  switch (t->op) {
  case IRV_TERM_APPLY:
    return irv_abstraction_site(abstraction, t->op, t->width, t->param, args, t->count);
  case IRV_TERM_MUL:
    for (size_t i = 1; i < t->count; i++) result = lower_product(abstraction, result, args[i]);
    return result;
  case IRV_TERM_UDIV:
  case IRV_TERM_UREM:
  case IRV_TERM_SDIV:
  case IRV_TERM_SREM:
    result = site_of(abstraction, t->op <= IRV_TERM_UREM ? IRV_TERM_UDIV : IRV_TERM_SDIV,
                     2 * t->width, 0, (irv_term[]){args[0], args[1]}, 2);
    return irv_bv_extract(result, t->op == IRV_TERM_UDIV || t->op == IRV_TERM_SDIV ? t->width : 0,
                          t->width);
  default: break;
  }
  if (works_on_magnitudes(t->op)) return lower_float(abstraction, t, args);
  if (t->op == IRV_TERM_FMA) {
    irv_term plain[IRV_SITE_MAX_OPERANDS] = {irv_fp_abs(args[0]), NULL, args[2]};
    plain[1] = irv_fp_abs(args[1]);
    plain[3] = irv_bv_sign(args[0]);
    plain[3] = irv_bv_xor(plain[3], irv_bv_sign(args[1]));
    return site_of(abstraction, t->op, t->width, t->param, plain, IRV_COUNT_OF(plain));
  }
  return site_of(abstraction, t->op, t->width, t->param, (irv_term[]){args[0], args[t->count - 1]},
                 t->count);
}

void irv_site_signed_operands(const irv_hard_site *site, const irv_term *args, irv_term *usual) {
  for (size_t i = 0; i < site->args.count; i++) usual[i] = args[i];
  if (site->op == IRV_TERM_FADD || site->op == IRV_TERM_FMA)
    usual[1] = irv_bv_concat(args[site->args.count - 1], irv_fp_magnitude(args[1]));
}

typedef irv_term builder(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                         size_t count);

static irv_term define(const irv_hard_site *site, const irv_term *args, builder *build) {
  const uint32_t width = site->result->width;
  if (site->op == IRV_TERM_UDIV || site->op == IRV_TERM_SDIV) {
    const irv_term quotient = build(site->op, width / 2, 0, args, 2);
    const irv_term_op remainder = site->op == IRV_TERM_UDIV ? IRV_TERM_UREM : IRV_TERM_SREM;
    return irv_bv_concat(quotient, build(remainder, width / 2, 0, args, 2));
  }
  if (site->op < IRV_TERM_FADD) return build(site->op, width, site->param, args, site->args.count);
  irv_term usual[IRV_SITE_MAX_OPERANDS];
  irv_site_signed_operands(site, args, usual);
  const size_t count = site->args.count - (site->op == IRV_TERM_FADD || site->op == IRV_TERM_FMA);
  if (!works_on_magnitudes(site->op)) return build(site->op, width, site->param, usual, count);
  return irv_fp_magnitude(build(site->op, width + 1, site->param, usual, count));
}

irv_term irv_site_meaning(const irv_hard_site *site, const irv_term *args) {
  return define(site, args, irv_term_build);
}

irv_term irv_leading_bits_meet(irv_term a, irv_term b, bool is_signed, uint32_t slack) {
  const uint32_t bits = a->width - is_signed;
  if (is_signed) {
    a = irv_bv_xor(a, irv_bv_repeat(irv_bv_sign(a), a->width));
    b = irv_bv_xor(b, irv_bv_repeat(irv_bv_sign(b), b->width));
  }
  // The complement of -1 has no bit, so with slack each factor counts as at least 1.
  irv_term meet = irv_bv_bool(a->graph, false);
  irv_term high = meet;
  for (uint32_t i = 0, next = bits; i < bits; i++) {
    for (; next && next - 1 + i + slack >= bits; next--)
      high = irv_bv_or(high, slack && next == 1 ? irv_bv_bool(a->graph, true)
                                                : irv_bv_extract(b, next - 1, 1));
    meet = irv_bv_or(meet, slack && !i ? high : irv_bv_and(high, irv_bv_extract(a, i, 1)));
  }
  return meet;
}

// Where the leading bits are not too high, one more bit of the product tells. That is a quarter of
// the circuit of a product twice as wide.
static irv_term overflow_circuit(irv_term a, irv_term b, bool is_signed) {
  const uint32_t width = a->width;
  const irv_term wide = irv_bv_resize(a, width + 1, is_signed);
  const irv_term product = irv_bv_mul(wide, irv_bv_resize(b, width + 1, is_signed));
  irv_term overflows = irv_bv_sign(product);
  if (is_signed) overflows = irv_bv_xor(overflows, irv_bv_extract(product, width - 1, 1));
  return irv_bv_or(overflows, irv_leading_bits_meet(a, b, is_signed, 0));
}

static irv_term build_circuit(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                              size_t count) {
  if (op >= IRV_TERM_FADD) return irv_fp_circuit(op, width, param, args);
  if (op >= IRV_TERM_UMUL_OVERFLOWS)
    return overflow_circuit(args[0], args[1], op == IRV_TERM_SMUL_OVERFLOWS);
  return irv_term_build(op, width, param, args, count);
}

irv_term irv_site_circuit(const irv_hard_site *site) {
  if (site->op == IRV_TERM_FREM && irv_fp_param_format(site->param) != IRV_FP_HALF) return NULL;
  return define(site, site->args.items, build_circuit);
}

bool irv_sites_are_alike(const irv_hard_site *a, const irv_hard_site *b) {
  return a->op == b->op && a->param == b->param && a->result->width == b->result->width &&
         a->args.items[0]->width == b->args.items[0]->width;
}

// Returns the constant part of a sum.
static irv_term offset_of(irv_term t) {
  const irv_term sum = irv_term_strip_not(t);
  if (sum->op != IRV_TERM_ADD || !irv_term_is_const(sum->args[0])) return irv_term_like(t, 0);
  return sum == t ? sum->args[0] : irv_bv_not(sum->args[0]);
}

// Compares by the difference, which all the bytes at two addresses share.
static irv_term same_address(irv_term a, irv_term b) {
  const irv_term direct = irv_bv_eq(a, b);
  if (irv_term_is_const(direct) ||
      (irv_term_is_zero(offset_of(a)) && irv_term_is_zero(offset_of(b))))
    return direct;
  const irv_term difference = irv_bv_sub(a, b);
  const irv_term offset = offset_of(difference);
  const irv_term rest = irv_bv_sub(difference, offset);
  return irv_bv_eq(rest, irv_bv_neg(offset));
}

irv_term irv_site_congruence(const irv_hard_site *a, const irv_hard_site *b) {
  const irv_term *x = a->args.items;
  const irv_term *y = b->args.items;
  irv_term same = irv_bv_bool(a->result->graph, true);
  for (size_t i = 0; i < a->args.count; i++) {
    same = irv_bv_and(same,
                      a->op == IRV_TERM_APPLY ? same_address(x[i], y[i]) : irv_bv_eq(x[i], y[i]));
    if (i != 1 || !is_commutative(a->op)) continue;
    const irv_term crossed = irv_bv_eq(x[0], y[1]);
    same = irv_bv_or(same, irv_bv_and(crossed, irv_bv_eq(x[1], y[0])));
  }
  return irv_bv_implies(same, irv_bv_eq(a->result, b->result));
}
