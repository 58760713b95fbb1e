// Which bits of a term are the same under every model. Only the low 64 are tracked.
#include "oracle/term/graph.h"

typedef struct known {
  uint64_t zeros;
  uint64_t ones;
} known;

static known known_of(irv_term t) { return (known){t->zeros, t->ones}; }

static unsigned trailing_ones(uint64_t word) {
  return ~word ? (unsigned)__builtin_ctzll(~word) : 64;
}

// The largest value of a term of at most 64 bits.
static uint64_t largest(irv_term t) { return ~t->zeros & irv_term_mask(t->width); }

static known at_most(uint64_t limit) {
  return (known){limit ? ~(UINT64_MAX >> __builtin_clzll(limit)) : UINT64_MAX, 0};
}

// A carry is known where the smallest and the largest operands agree on it.
static known known_sum(known a, known b) {
  const uint64_t low = a.ones + b.ones;
  const uint64_t high = ~a.zeros + ~b.zeros;
  const uint64_t sure = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(low ^ high);
  return (known){~low & sure, low & sure};
}

static known known_product(known a, known b, uint32_t width) {
  const uint64_t mask = irv_term_mask(width);
  const uint64_t exact = irv_term_mask(trailing_ones((a.zeros | a.ones) & (b.zeros | b.ones)));
  const uint64_t low = a.ones * b.ones;
  known result = {~low & exact, low & exact};
  result.zeros |= irv_term_mask(trailing_ones(a.zeros) + trailing_ones(b.zeros));
  uint64_t limit = 0;
  if (!__builtin_mul_overflow(~a.zeros & mask, ~b.zeros & mask, &limit))
    result.zeros |= at_most(limit).zeros;
  return result;
}

static known known_step(irv_term_op op, known a, irv_term next) {
  const known b = known_of(next);
  switch (op) {
  case IRV_TERM_AND: return (known){a.zeros | b.zeros, a.ones & b.ones};
  case IRV_TERM_XOR:
    return (known){(a.zeros & b.zeros) | (a.ones & b.ones),
                   (a.zeros & b.ones) | (a.ones & b.zeros)};
  case IRV_TERM_ADD: return known_sum(a, b);
  case IRV_TERM_MUL: return known_product(a, b, next->width);
  default:
    assert(op == IRV_TERM_CONCAT);
    if (next->width >= 64) return b;
    return (known){a.zeros << next->width | b.zeros, a.ones << next->width | b.ones};
  }
}

// For the operations whose low bits depend on high ones, and so only up to 64 bits.
static known known_by_size(irv_term_op op, irv_term a, irv_term b) {
  if (a->width > 64) return (known){0, 0};
  const bool is_positive = a->zeros >> (a->width - 1);
  if (op == IRV_TERM_UDIV && b->ones) return at_most(largest(a) / b->ones);
  if (op == IRV_TERM_UREM)
    return at_most(IRV_MIN(largest(a), b->ones ? largest(b) - 1 : UINT64_MAX));
  if (op == IRV_TERM_LSHR || (op == IRV_TERM_ASHR && is_positive))
    return at_most(b->ones < 64 ? largest(a) >> b->ones : 0);
  if (op == IRV_TERM_SREM && is_positive) return at_most(largest(a));
  return (known){0, 0};
}

static known known_result(const struct irv_term_node *node, const irv_term *args) {
  known result = {0, 0};
  switch (node->op) {
  case IRV_TERM_NOT: return (known){args[0]->ones, args[0]->zeros};
  case IRV_TERM_AND:
  case IRV_TERM_XOR:
  case IRV_TERM_ADD:
  case IRV_TERM_MUL:
  case IRV_TERM_CONCAT:
    result = known_of(args[0]);
    for (size_t i = 1; i < node->count; i++) result = known_step(node->op, result, args[i]);
    return result;
  case IRV_TERM_EXTRACT:
    if (node->param >= 64) return result;
    return (known){args[0]->zeros >> node->param, args[0]->ones >> node->param};
  case IRV_TERM_ITE: return (known){args[1]->zeros & args[2]->zeros, args[1]->ones & args[2]->ones};
  case IRV_TERM_SHL:
    result.zeros = irv_term_mask(trailing_ones(args[0]->zeros) + IRV_MIN(args[1]->ones, 64));
    return result;
  case IRV_TERM_UDIV:
  case IRV_TERM_UREM:
  case IRV_TERM_SREM:
  case IRV_TERM_LSHR:
  case IRV_TERM_ASHR: return known_by_size(node->op, args[0], args[1]);
  default: return result;
  }
}

void irv_term_find_known_bits(struct irv_term_node *node, const irv_term *args) {
  const known result = known_result(node, args);
  node->zeros = result.zeros & irv_term_mask(node->width);
  node->ones = result.ones & irv_term_mask(node->width);
  assert(!(node->zeros & node->ones));
}

uint32_t irv_term_leading_zeros(irv_term t) {
  if (t->width <= 64)
    return t->width - (largest(t) ? 64 - (uint32_t)__builtin_clzll(largest(t)) : 0);
  const irv_term top = t->op == IRV_TERM_CONCAT ? t->args[0] : t;
  if (!irv_term_is_const(top)) return 0;
  mpz_t view;
  irv_term_mpz(top, view);
  return top->width - (mpz_sgn(view) ? (uint32_t)mpz_sizeinbase(view, 2) : 0);
}

uint32_t irv_term_sign_copies(irv_term t) {
  const uint32_t zeros = irv_term_leading_zeros(t);
  if (zeros) return zeros - 1;
  if (irv_term_is_const(t)) return irv_term_leading_zeros(irv_bv_not(t)) - 1;
  const irv_term top = t->op == IRV_TERM_CONCAT ? t->args[0] : t;
  const uint32_t run = irv_term_strip_not(top)->op == IRV_TERM_REPEAT ? top->width : 1;
  if (top != t && run == top->width && irv_bv_sign(top) == irv_bv_sign(t->args[1])) return run;
  return run - 1;
}
