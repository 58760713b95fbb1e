// The value of each integer operation on constants: in a word where that is enough, else in GMP.
#include "oracle/term/graph.h"

static int64_t as_signed(irv_term t) {
  const unsigned unused = 64 - t->width;
  return (int64_t)(t->ones << unused) >> unused;
}

static bool signed_product_overflows(irv_term a, irv_term b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(as_signed(a), as_signed(b), &product)) return true;
  const int64_t excess = product >> (a->width - 1);
  return excess != 0 && excess != -1;
}

static uint64_t fold_word(irv_term_op op, uint32_t param, irv_term left, irv_term right) {
  const uint64_t a = left->ones;
  const uint64_t b = right->ones;
  const int64_t sa = as_signed(left);
  const int64_t sb = as_signed(right);
  uint64_t product = 0;
  switch (op) {
  case IRV_TERM_NOT: return ~a;
  case IRV_TERM_AND: return a & b;
  case IRV_TERM_XOR: return a ^ b;
  case IRV_TERM_ADD: return a + b;
  case IRV_TERM_MUL: return a * b;
  case IRV_TERM_UDIV: return b ? a / b : UINT64_MAX;
  case IRV_TERM_UREM: return b ? a % b : a;
  case IRV_TERM_SDIV:
    if (!b) return sa < 0 ? 1 : UINT64_MAX;
    return sb == -1 ? -a : (uint64_t)(sa / sb);
  case IRV_TERM_SREM:
    if (!b) return a;
    return sb == -1 ? 0 : (uint64_t)(sa % sb);
  case IRV_TERM_SHL: return b < left->width ? a << b : 0;
  case IRV_TERM_LSHR: return b < left->width ? a >> b : 0;
  case IRV_TERM_ASHR: return (uint64_t)(sa >> IRV_MIN(b, 63));
  case IRV_TERM_CONCAT: return a << right->width | b;
  case IRV_TERM_EXTRACT: return a >> param;
  case IRV_TERM_REPEAT: return -a;
  case IRV_TERM_EQ: return a == b;
  case IRV_TERM_ULT: return a < b;
  case IRV_TERM_SLT: return sa < sb;
  case IRV_TERM_UMUL_OVERFLOWS:
    return __builtin_mul_overflow(a, b, &product) || product > irv_term_mask(left->width);
  case IRV_TERM_SMUL_OVERFLOWS: return signed_product_overflows(left, right);
  default: assert(false); return 0;
  }
}

static void load(mpz_t number, irv_term t, bool is_signed) {
  mpz_t view;
  mpz_init_set(number, irv_term_mpz(t, view));
  if (is_signed && mpz_tstbit(number, t->width - 1)) mpz_cdiv_r_2exp(number, number, t->width);
}

// Leaves the result, not yet reduced, in `a`.
static void fold_numbers(irv_term_op op, uint32_t param, mpz_t a, const mpz_t b, uint32_t b_width) {
  const mp_bitcnt_t amount = mpz_cmpabs_ui(b, b_width) < 0 ? mpz_get_ui(b) : b_width;
  switch (op) {
  case IRV_TERM_NOT: mpz_com(a, a); break;
  case IRV_TERM_AND: mpz_and(a, a, b); break;
  case IRV_TERM_XOR: mpz_xor(a, a, b); break;
  case IRV_TERM_ADD: mpz_add(a, a, b); break;
  case IRV_TERM_MUL: mpz_mul(a, a, b); break;
  case IRV_TERM_UDIV:
  case IRV_TERM_SDIV:
    if (mpz_sgn(b))
      mpz_tdiv_q(a, a, b);
    else
      mpz_set_si(a, mpz_sgn(a) < 0 ? 1 : -1);
    break;
  case IRV_TERM_UREM:
  case IRV_TERM_SREM:
    if (mpz_sgn(b)) mpz_tdiv_r(a, a, b);
    break;
  case IRV_TERM_SHL: mpz_mul_2exp(a, a, amount); break;
  case IRV_TERM_LSHR:
  case IRV_TERM_ASHR: mpz_fdiv_q_2exp(a, a, amount); break;
  case IRV_TERM_CONCAT:
    mpz_mul_2exp(a, a, b_width);
    mpz_ior(a, a, b);
    break;
  case IRV_TERM_EXTRACT: mpz_fdiv_q_2exp(a, a, param); break;
  case IRV_TERM_REPEAT: mpz_neg(a, a); break;
  case IRV_TERM_EQ: mpz_set_ui(a, mpz_cmp(a, b) == 0); break;
  case IRV_TERM_ULT:
  case IRV_TERM_SLT: mpz_set_ui(a, mpz_cmp(a, b) < 0); break;
  case IRV_TERM_UMUL_OVERFLOWS:
  case IRV_TERM_SMUL_OVERFLOWS:
    mpz_mul(a, a, b);
    mpz_fdiv_q_2exp(a, a, b_width - (op == IRV_TERM_SMUL_OVERFLOWS));
    mpz_set_ui(a, mpz_sgn(a) != 0 && mpz_cmp_si(a, -1) != 0);
    break;
  default: assert(false);
  }
}

static irv_term fold_pair(irv_term_op op, uint32_t width, uint32_t param, irv_term left,
                          irv_term right) {
  if (width <= 64 && left->width <= 64)
    return irv_bv_int(left->graph, width, (int64_t)fold_word(op, param, left, right));
  const bool is_signed = op == IRV_TERM_SDIV || op == IRV_TERM_SREM || op == IRV_TERM_SLT ||
                         op == IRV_TERM_SMUL_OVERFLOWS;
  mpz_t a;
  mpz_t b;
  load(a, left, is_signed || op == IRV_TERM_ASHR);
  load(b, right, is_signed);
  fold_numbers(op, param, a, b, right->width);
  const irv_term result = irv_bv_mpz(left->graph, width, a);
  mpz_clears(a, b, NULL);
  return result;
}

irv_term irv_term_fold(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                       size_t count) {
  if (op == IRV_TERM_ITE) return args[0]->ones ? args[1] : args[2];
  if (count == 1) return fold_pair(op, width, param, args[0], args[0]);
  irv_term result = args[0];
  for (size_t i = 1; i < count; i++) {
    const uint32_t so_far = op == IRV_TERM_CONCAT ? result->width + args[i]->width : width;
    result = fold_pair(op, so_far, param, result, args[i]);
  }
  return result;
}
