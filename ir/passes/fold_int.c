// Folds integer operations by computing the exact result, then seeing whether it fits.
#include "ir/core/constant.h"
#include "ir/passes/fold.h"

enum { MAX_OPERANDS = 3 };

typedef enum outcome { UNKNOWN, VALUE, POISON } outcome;

typedef struct folder {
  uint32_t bits; // of the first operand
  irv_flags flags;
  mpz_t u[MAX_OPERANDS]; // the operands, read as unsigned
  mpz_t s[MAX_OPERANDS]; // and as signed
  mpz_t result;
  mpz_t scratch;
  bool overflowed;
} folder;

typedef void arithmetic(mpz_ptr result, mpz_srcptr a, mpz_srcptr b);

static bool fits(folder *f, const mpz_t number, uint32_t bits, bool is_signed) {
  mpz_fdiv_q_2exp(f->scratch, number, is_signed ? bits - 1 : bits);
  return mpz_sgn(f->scratch) == 0 || (is_signed && mpz_cmp_si(f->scratch, -1) == 0);
}

static void shift_left(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  // An amount below the width is the same read as signed or unsigned.
  mpz_mul_2exp(result, a, mpz_get_ui(b));
}

// Computes the exact result, and says whether it leaves the type.
static bool overflows(folder *f, arithmetic *operation, bool is_signed) {
  mpz_t *operands = is_signed ? f->s : f->u;
  operation(f->result, operands[0], operands[1]);
  return !fits(f, f->result, f->bits, is_signed);
}

static outcome wrapping(folder *f, arithmetic *operation) {
  const bool unsigned_wrap = overflows(f, operation, false);
  const bool signed_wrap = overflows(f, operation, true);
  return (unsigned_wrap && (f->flags & IRV_FLAG_NUW)) || (signed_wrap && (f->flags & IRV_FLAG_NSW))
             ? POISON
             : VALUE;
}

static outcome saturating(folder *f, arithmetic *operation, bool is_signed) {
  if (!overflows(f, operation, is_signed)) return VALUE;
  const bool too_low = mpz_sgn(f->result) < 0;
  mpz_set_ui(f->result, 0);
  if (is_signed) mpz_setbit(f->result, f->bits - 1);
  if (!too_low) mpz_sub_ui(f->result, f->result, 1);
  return VALUE;
}

static outcome with_overflow(folder *f, arithmetic *operation, bool is_signed) {
  f->overflowed = overflows(f, operation, is_signed);
  return VALUE;
}

static outcome divide(folder *f, bool is_signed, bool wants_remainder) {
  mpz_t *operands = is_signed ? f->s : f->u;
  if (mpz_sgn(operands[1]) == 0 || overflows(f, mpz_tdiv_q, is_signed)) return UNKNOWN;
  if (wants_remainder) mpz_tdiv_r(f->result, operands[0], operands[1]);
  return (f->flags & IRV_FLAG_EXACT) && !mpz_divisible_p(operands[0], operands[1]) ? POISON : VALUE;
}

static bool amount_too_large(const folder *f) { return mpz_cmp_ui(f->u[1], f->bits) >= 0; }

static outcome shift_right(folder *f, const mpz_t number) {
  const unsigned long amount = mpz_get_ui(f->u[1]);
  mpz_fdiv_q_2exp(f->result, number, amount);
  return (f->flags & IRV_FLAG_EXACT) && !mpz_divisible_2exp_p(number, amount) ? POISON : VALUE;
}

static outcome copy(folder *f, const mpz_t number) {
  mpz_set(f->result, number);
  return VALUE;
}

static outcome small(folder *f, long number) {
  mpz_set_si(f->result, number);
  return VALUE;
}

static outcome compare(folder *f, irv_predicate predicate) {
  if ((f->flags & IRV_FLAG_SAMESIGN) && (mpz_sgn(f->s[0]) < 0) != (mpz_sgn(f->s[1]) < 0))
    return POISON;
  const int order =
      irv_predicate_is_signed(predicate) ? mpz_cmp(f->s[0], f->s[1]) : mpz_cmp(f->u[0], f->u[1]);
  switch (predicate) {
  case IRV_ICMP_EQ: return small(f, order == 0);
  case IRV_ICMP_NE: return small(f, order != 0);
  case IRV_ICMP_UGT:
  case IRV_ICMP_SGT: return small(f, order > 0);
  case IRV_ICMP_UGE:
  case IRV_ICMP_SGE: return small(f, order >= 0);
  case IRV_ICMP_ULT:
  case IRV_ICMP_SLT: return small(f, order < 0);
  default: return small(f, order <= 0);
  }
}

static outcome narrow(folder *f, uint32_t bits) {
  if ((f->flags & IRV_FLAG_NUW) && !fits(f, f->u[0], bits, false)) return POISON;
  if ((f->flags & IRV_FLAG_NSW) && !fits(f, f->s[0], bits, true)) return POISON;
  return copy(f, f->u[0]);
}

static outcome fold_opcode(folder *f, const irv_fold_request *request) {
  const irv_opcode code = request->op->code;
  if (irv_opcode_has(code, IRV_TRAIT_SHIFTS) && amount_too_large(f)) return POISON;
  switch (code) {
  case IRV_OP_ADD: return wrapping(f, mpz_add);
  case IRV_OP_SUB: return wrapping(f, mpz_sub);
  case IRV_OP_MUL: return wrapping(f, mpz_mul);
  case IRV_OP_SHL: return wrapping(f, shift_left);
  case IRV_OP_UDIV: return divide(f, false, false);
  case IRV_OP_SDIV: return divide(f, true, false);
  case IRV_OP_UREM: return divide(f, false, true);
  case IRV_OP_SREM: return divide(f, true, true);
  case IRV_OP_LSHR: return shift_right(f, f->u[0]);
  case IRV_OP_ASHR: return shift_right(f, f->s[0]);
  case IRV_OP_AND: return wrapping(f, mpz_and);
  case IRV_OP_XOR: return wrapping(f, mpz_xor);
  case IRV_OP_OR:
    mpz_and(f->result, f->u[0], f->u[1]);
    return (f->flags & IRV_FLAG_DISJOINT) && mpz_sgn(f->result) ? POISON : wrapping(f, mpz_ior);
  case IRV_OP_TRUNC: return narrow(f, request->type->bits);
  case IRV_OP_ZEXT:
    return (f->flags & IRV_FLAG_NNEG) && mpz_sgn(f->s[0]) < 0 ? POISON : copy(f, f->u[0]);
  case IRV_OP_SEXT: return copy(f, f->s[0]);
  case IRV_OP_BITCAST: return copy(f, f->u[0]);
  case IRV_OP_ICMP: return compare(f, request->op->predicate);
  default: return UNKNOWN;
  }
}

static outcome count_zeros(folder *f, bool leading) {
  if (mpz_sgn(f->u[0]) == 0) return mpz_sgn(f->u[1]) ? POISON : small(f, f->bits);
  return small(f, (long)(leading ? f->bits - mpz_sizeinbase(f->u[0], 2) : mpz_scan1(f->u[0], 0)));
}

// Reverses the order of the groups of `group` bits.
static outcome reverse(folder *f, uint32_t group) {
  mpz_set_ui(f->result, 0);
  for (uint32_t bit = 0; bit < f->bits; bit++)
    if (mpz_tstbit(f->u[0], bit))
      mpz_setbit(f->result, f->bits - (bit / group + 1) * group + bit % group);
  return VALUE;
}

static outcome funnel(folder *f, bool left) {
  const unsigned long amount = mpz_fdiv_ui(f->u[2], f->bits);
  mpz_mul_2exp(f->result, f->u[0], f->bits);
  mpz_ior(f->result, f->result, f->u[1]);
  mpz_fdiv_q_2exp(f->result, f->result, left ? f->bits - amount : amount);
  return VALUE;
}

static int sign_of(int order) { return (order > 0) - (order < 0); }

static outcome fold_intrinsic(folder *f, irv_intrinsic intrinsic) {
  const int signed_order = sign_of(mpz_cmp(f->s[0], f->s[1]));
  const int unsigned_order = sign_of(mpz_cmp(f->u[0], f->u[1]));
  switch (intrinsic) {
  case IRV_INTRINSIC_SMAX: return copy(f, f->u[signed_order < 0]);
  case IRV_INTRINSIC_SMIN: return copy(f, f->u[signed_order > 0]);
  case IRV_INTRINSIC_UMAX: return copy(f, f->u[unsigned_order < 0]);
  case IRV_INTRINSIC_UMIN: return copy(f, f->u[unsigned_order > 0]);
  case IRV_INTRINSIC_SCMP: return small(f, signed_order);
  case IRV_INTRINSIC_UCMP: return small(f, unsigned_order);
  case IRV_INTRINSIC_ABS:
    mpz_abs(f->result, f->s[0]);
    return mpz_sgn(f->u[1]) && !fits(f, f->result, f->bits, true) ? POISON : VALUE;
  case IRV_INTRINSIC_CTLZ: return count_zeros(f, true);
  case IRV_INTRINSIC_CTTZ: return count_zeros(f, false);
  case IRV_INTRINSIC_CTPOP: return small(f, (long)mpz_popcount(f->u[0]));
  case IRV_INTRINSIC_BSWAP: return reverse(f, 8);
  case IRV_INTRINSIC_BITREVERSE: return reverse(f, 1);
  case IRV_INTRINSIC_FSHL: return funnel(f, true);
  case IRV_INTRINSIC_FSHR: return funnel(f, false);
  case IRV_INTRINSIC_SADD_SAT: return saturating(f, mpz_add, true);
  case IRV_INTRINSIC_UADD_SAT: return saturating(f, mpz_add, false);
  case IRV_INTRINSIC_SSUB_SAT: return saturating(f, mpz_sub, true);
  case IRV_INTRINSIC_USUB_SAT: return saturating(f, mpz_sub, false);
  case IRV_INTRINSIC_SSHL_SAT:
    return amount_too_large(f) ? POISON : saturating(f, shift_left, true);
  case IRV_INTRINSIC_USHL_SAT:
    return amount_too_large(f) ? POISON : saturating(f, shift_left, false);
  case IRV_INTRINSIC_SADD_WITH_OVERFLOW: return with_overflow(f, mpz_add, true);
  case IRV_INTRINSIC_UADD_WITH_OVERFLOW: return with_overflow(f, mpz_add, false);
  case IRV_INTRINSIC_SSUB_WITH_OVERFLOW: return with_overflow(f, mpz_sub, true);
  case IRV_INTRINSIC_USUB_WITH_OVERFLOW: return with_overflow(f, mpz_sub, false);
  case IRV_INTRINSIC_SMUL_WITH_OVERFLOW: return with_overflow(f, mpz_mul, true);
  case IRV_INTRINSIC_UMUL_WITH_OVERFLOW: return with_overflow(f, mpz_mul, false);
  default: return UNKNOWN;
  }
}

static irv_value *constant_of(const folder *f, const irv_type *type) {
  if (irv_type_is_int(type)) return irv_const_from_mpz(type, f->result);
  irv_value *const fields[] = {irv_const_from_mpz(type->members[0], f->result),
                               irv_const_bool(type->context, f->overflowed)};
  return irv_const_aggregate(type, fields);
}

irv_value *irv_fold_integers(const irv_fold_request *request) {
  if (!request->count || request->count > MAX_OPERANDS) return NULL;
  folder f = {.bits = request->operands[0]->type->bits, .flags = request->op->flags};
  mpz_inits(f.result, f.scratch, NULL);
  for (size_t i = 0; i < MAX_OPERANDS; i++) mpz_inits(f.u[i], f.s[i], NULL);
  for (size_t i = 0; i < request->count; i++) {
    irv_const_to_mpz(request->operands[i], false, f.u[i]);
    irv_const_to_mpz(request->operands[i], true, f.s[i]);
  }
  const outcome found =
      request->intrinsic ? fold_intrinsic(&f, request->intrinsic) : fold_opcode(&f, request);
  irv_value *constant = NULL;
  if (found == VALUE) constant = constant_of(&f, request->type);
  if (found == POISON) constant = irv_const_poison(request->type);
  for (size_t i = 0; i < MAX_OPERANDS; i++) mpz_clears(f.u[i], f.s[i], NULL);
  mpz_clears(f.result, f.scratch, NULL);
  return constant;
}
