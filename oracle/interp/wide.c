// Integer operations of any width.
#include "oracle/interp/wide.h"

#include "ir/core/constant.h"
#include "oracle/interp/scalar.h"

_Static_assert(GMP_NUMB_BITS == 64, "a limb is a word");

static void subtract_power(mpz_t number, uint32_t exponent) {
  mpz_t power;
  mpz_init(power);
  mpz_setbit(power, exponent);
  mpz_sub(number, number, power);
  mpz_clear(power);
}

void irv_words_to_mpz(mpz_t number, const irv_word *words, uint32_t bits, bool is_signed) {
  const mp_size_t count = (mp_size_t)irv_words_for(bits);
  mp_limb_t *limbs = mpz_limbs_write(number, count);
  for (mp_size_t i = 0; i < count; i++) limbs[i] = words[i].bits;
  mpz_limbs_finish(number, count);
  if (is_signed && mpz_tstbit(number, bits - 1)) subtract_power(number, bits);
}

void irv_words_from_mpz(irv_word *words, uint32_t bits, mpz_t number) {
  mpz_fdiv_r_2exp(number, number, bits);
  for (size_t i = 0; i < irv_words_for(bits); i++) words[i].bits = mpz_getlimbn(number, (long)i);
}

bool irv_mpz_fits(const mpz_t number, uint32_t bits, bool is_signed) {
  if (mpz_sgn(number) < 0) return is_signed && mpz_scan0(number, bits - 1) == ~(mp_bitcnt_t)0;
  return mpz_scan1(number, bits - is_signed) == ~(mp_bitcnt_t)0;
}

void irv_mpz_clamp(mpz_t number, uint32_t bits, bool is_signed) {
  if (irv_mpz_fits(number, bits, is_signed)) return;
  const bool negative = mpz_sgn(number) < 0;
  mpz_set_ui(number, 0);
  if (negative && !is_signed) return;
  subtract_power(number, bits - is_signed);
  if (!negative) mpz_com(number, number);
}

// The operands, each read as unsigned [0] and as signed [1].
typedef struct operands {
  mpz_t a[2], b[2], c;
  uint32_t bits;
} operands;

// The exact result of an addition, subtraction, multiplication, left shift or truncation.
static void exact(mpz_t result, irv_opcode code, const operands *x, bool is_signed) {
  switch (code) {
  case IRV_OP_ADD: mpz_add(result, x->a[is_signed], x->b[is_signed]); break;
  case IRV_OP_SUB: mpz_sub(result, x->a[is_signed], x->b[is_signed]); break;
  case IRV_OP_MUL: mpz_mul(result, x->a[is_signed], x->b[is_signed]); break;
  case IRV_OP_SHL: mpz_mul_2exp(result, x->a[is_signed], mpz_get_ui(x->b[0])); break;
  default: mpz_set(result, x->a[is_signed]); break;
  }
}

static bool shifts_too_far(const operands *x) { return mpz_cmp_ui(x->b[0], x->bits) >= 0; }

static irv_yield poison_if(bool poison) { return poison ? IRV_YIELD_POISON : IRV_YIELD_VALUE; }

static irv_yield wrapping(const irv_scalar_op *op, const operands *x, mpz_t result) {
  if (op->code == IRV_OP_SHL && shifts_too_far(x)) return IRV_YIELD_POISON;
  if (op->flags & IRV_FLAG_NSW) {
    exact(result, (irv_opcode)op->code, x, true);
    if (!irv_mpz_fits(result, op->out_bits, true)) return IRV_YIELD_POISON;
  }
  exact(result, (irv_opcode)op->code, x, false);
  return poison_if(op->flags & IRV_FLAG_NUW && !irv_mpz_fits(result, op->out_bits, false));
}

static irv_yield divide(const irv_scalar_op *op, const operands *x, mpz_t result) {
  const bool is_signed = op->code == IRV_OP_SDIV || op->code == IRV_OP_SREM;
  if (!mpz_sgn(x->b[0])) return IRV_YIELD_UB;
  mpz_tdiv_q(result, x->a[is_signed], x->b[is_signed]);
  if (!irv_mpz_fits(result, x->bits, is_signed)) return IRV_YIELD_UB;
  if (op->code == IRV_OP_UREM || op->code == IRV_OP_SREM)
    mpz_tdiv_r(result, x->a[is_signed], x->b[is_signed]);
  return poison_if(op->flags && !mpz_divisible_p(x->a[is_signed], x->b[is_signed]));
}

static int order(const operands *x, bool is_signed) {
  const int sign = mpz_cmp(x->a[is_signed], x->b[is_signed]);
  return (sign > 0) - (sign < 0);
}

static bool compare(irv_predicate predicate, const operands *x) {
  const int sign = order(x, irv_predicate_is_signed(predicate));
  switch (predicate) {
  case IRV_ICMP_EQ: return sign == 0;
  case IRV_ICMP_NE: return sign != 0;
  case IRV_ICMP_UGT:
  case IRV_ICMP_SGT: return sign > 0;
  case IRV_ICMP_UGE:
  case IRV_ICMP_SGE: return sign >= 0;
  case IRV_ICMP_ULT:
  case IRV_ICMP_SLT: return sign < 0;
  default: return sign <= 0;
  }
}

static irv_yield instruction(const irv_scalar_op *op, const operands *x, mpz_t result) {
  switch (op->code) {
  case IRV_OP_UDIV:
  case IRV_OP_SDIV:
  case IRV_OP_UREM:
  case IRV_OP_SREM: return divide(op, x, result);
  case IRV_OP_LSHR:
  case IRV_OP_ASHR:
    if (shifts_too_far(x)) return IRV_YIELD_POISON;
    mpz_fdiv_q_2exp(result, x->a[op->code == IRV_OP_ASHR], mpz_get_ui(x->b[0]));
    return poison_if(op->flags && !mpz_divisible_2exp_p(x->a[0], mpz_get_ui(x->b[0])));
  case IRV_OP_AND: mpz_and(result, x->a[0], x->b[0]); return IRV_YIELD_VALUE;
  case IRV_OP_XOR: mpz_xor(result, x->a[0], x->b[0]); return IRV_YIELD_VALUE;
  case IRV_OP_OR:
    mpz_and(result, x->a[0], x->b[0]);
    if (op->flags && mpz_sgn(result)) return IRV_YIELD_POISON;
    mpz_ior(result, x->a[0], x->b[0]);
    return IRV_YIELD_VALUE;
  case IRV_OP_ZEXT: mpz_set(result, x->a[0]); return poison_if(op->flags && mpz_sgn(x->a[1]) < 0);
  case IRV_OP_SEXT: mpz_set(result, x->a[1]); return IRV_YIELD_VALUE;
  case IRV_OP_ICMP:
    mpz_set_ui(result, compare(op->predicate, x));
    return poison_if(op->flags && (mpz_sgn(x->a[1]) < 0) != (mpz_sgn(x->b[1]) < 0));
  default: return wrapping(op, x, result);
  }
}

static const struct checked {
  uint16_t code;
  irv_opcode opcode;
  bool is_signed;
  bool saturates;
} checked_ops[] = {
    {IRV_CALLING(SADD_SAT), IRV_OP_ADD, true, true},
    {IRV_CALLING(UADD_SAT), IRV_OP_ADD, false, true},
    {IRV_CALLING(SSUB_SAT), IRV_OP_SUB, true, true},
    {IRV_CALLING(USUB_SAT), IRV_OP_SUB, false, true},
    {IRV_CALLING(SSHL_SAT), IRV_OP_SHL, true, true},
    {IRV_CALLING(USHL_SAT), IRV_OP_SHL, false, true},
    {IRV_CALLING(SADD_WITH_OVERFLOW), IRV_OP_ADD, true, false},
    {IRV_CALLING(UADD_WITH_OVERFLOW), IRV_OP_ADD, false, false},
    {IRV_CALLING(SSUB_WITH_OVERFLOW), IRV_OP_SUB, true, false},
    {IRV_CALLING(USUB_WITH_OVERFLOW), IRV_OP_SUB, false, false},
    {IRV_CALLING(SMUL_WITH_OVERFLOW), IRV_OP_MUL, true, false},
    {IRV_CALLING(UMUL_WITH_OVERFLOW), IRV_OP_MUL, false, false},
};

static irv_yield checked(const irv_scalar_op *op, const operands *x, mpz_t result) {
  const struct checked *row = checked_ops;
  while (row->code != op->code) row++;
  if (row->opcode == IRV_OP_SHL && shifts_too_far(x)) return IRV_YIELD_POISON;
  exact(result, row->opcode, x, row->is_signed);
  if (row->saturates) irv_mpz_clamp(result, x->bits, row->is_signed);
  if (op->part) mpz_set_ui(result, !irv_mpz_fits(result, x->bits, row->is_signed));
  return IRV_YIELD_VALUE;
}

// Reverses the order of the groups of `unit` bits.
static void reverse(mpz_t result, const operands *x, uint32_t unit) {
  for (uint32_t bit = 0; bit < x->bits; bit++)
    if (mpz_tstbit(x->a[0], bit))
      mpz_setbit(result, x->bits - (bit / unit + 1) * unit + bit % unit);
}

static irv_yield intrinsic(const irv_scalar_op *op, operands *x, mpz_t result) {
  const bool zero = !mpz_sgn(x->a[0]);
  switch (op->code) {
  case IRV_CALLING(ABS):
    mpz_abs(result, x->a[1]);
    return poison_if(op->immediate && !irv_mpz_fits(result, x->bits, true));
  case IRV_CALLING(CTLZ):
    mpz_set_ui(result, zero ? x->bits : x->bits - mpz_sizeinbase(x->a[0], 2));
    return poison_if(op->immediate && zero);
  case IRV_CALLING(CTTZ):
    mpz_set_ui(result, zero ? x->bits : mpz_scan1(x->a[0], 0));
    return poison_if(op->immediate && zero);
  case IRV_CALLING(SMAX): mpz_set(result, order(x, true) > 0 ? x->a[0] : x->b[0]); break;
  case IRV_CALLING(SMIN): mpz_set(result, order(x, true) < 0 ? x->a[0] : x->b[0]); break;
  case IRV_CALLING(UMAX): mpz_set(result, order(x, false) > 0 ? x->a[0] : x->b[0]); break;
  case IRV_CALLING(UMIN): mpz_set(result, order(x, false) < 0 ? x->a[0] : x->b[0]); break;
  case IRV_CALLING(CTPOP): mpz_set_ui(result, mpz_popcount(x->a[0])); break;
  case IRV_CALLING(BSWAP): reverse(result, x, 8); break;
  case IRV_CALLING(BITREVERSE): reverse(result, x, 1); break;
  case IRV_CALLING(FSHL):
  case IRV_CALLING(FSHR): {
    const unsigned long amount = mpz_fdiv_ui(x->c, x->bits);
    mpz_mul_2exp(result, x->a[0], x->bits);
    mpz_ior(result, result, x->b[0]);
    mpz_fdiv_q_2exp(result, result, op->code == IRV_CALLING(FSHL) ? x->bits - amount : amount);
    break;
  }
  case IRV_CALLING(SCMP): mpz_set_si(result, order(x, true)); break;
  case IRV_CALLING(UCMP): mpz_set_si(result, order(x, false)); break;
  case IRV_CALLING(CLMUL):
    for (uint32_t bit = 0; bit < x->bits; bit++) {
      if (mpz_tstbit(x->b[0], bit)) mpz_xor(result, result, x->a[0]);
      mpz_mul_2exp(x->a[0], x->a[0], 1);
    }
    break;
  case IRV_CALLING(PEXT):
  case IRV_CALLING(PDEP):
    for (uint32_t bit = 0, low = 0; bit < x->bits; low += (uint32_t)mpz_tstbit(x->b[0], bit++)) {
      const bool gathers = op->code == IRV_CALLING(PEXT);
      if (mpz_tstbit(x->b[0], bit) && mpz_tstbit(x->a[0], gathers ? bit : low))
        mpz_setbit(result, gathers ? low : bit);
    }
    break;
  case IRV_CALLING(SMULH):
  case IRV_CALLING(UMULH):
    exact(result, IRV_OP_MUL, x, op->code == IRV_CALLING(SMULH));
    mpz_fdiv_q_2exp(result, result, x->bits);
    break;
  default: return checked(op, x, result);
  }
  return IRV_YIELD_VALUE;
}

irv_yield irv_wide_op(const irv_scalar_op *op, const irv_word *const *in, irv_word *out) {
  operands x = {.bits = op->in_bits};
  mpz_t result;
  mpz_inits(x.a[0], x.a[1], x.b[0], x.b[1], x.c, result, NULL);
  for (int is_signed = 0; is_signed < 2; is_signed++) {
    irv_words_to_mpz(x.a[is_signed], in[0], x.bits, is_signed);
    if (op->arity > 1) irv_words_to_mpz(x.b[is_signed], in[1], x.bits, is_signed);
  }
  if (op->arity > 2) irv_words_to_mpz(x.c, in[2], x.bits, false);
  const irv_yield yield =
      op->code < IRV_NUM_OPCODES ? instruction(op, &x, result) : intrinsic(op, &x, result);
  irv_words_from_mpz(out, op->out_bits, result);
  mpz_clears(x.a[0], x.a[1], x.b[0], x.b[1], x.c, result, NULL);
  return yield;
}
