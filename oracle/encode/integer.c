// Integer instructions and intrinsics, one lane at a time.
#include "ir/support/fault.h"
#include "oracle/encode/value.h"

static irv_term wraps(irv_flags flags, irv_term (*overflows)(irv_term, irv_term, bool), irv_term a,
                      irv_term b) {
  irv_term poison = irv_bv_bool(a->graph, false);
  if (flags & IRV_FLAG_NSW && !IRV_FAULT("encoder-ignores-nsw")) poison = overflows(a, b, true);
  return flags & IRV_FLAG_NUW ? either(poison, overflows(a, b, false)) : poison;
}

static irv_term shl_overflows(irv_term a, irv_term amount, bool is_signed) {
  return irv_bv_ne((is_signed ? irv_bv_ashr : irv_bv_lshr)(irv_bv_shl(a, amount), amount), a);
}

static irv_term shift_is_too_far(irv_term amount) {
  return irv_bv_not(is_below(amount, amount->width));
}

static irv_term division_is_undefined(irv_sym a, irv_sym b, bool is_signed) {
  const irv_term by_zero = either(b.poison, irv_bv_is_zero(b.bits));
  if (!is_signed) return by_zero;
  const irv_term is_least = irv_bv_eq(a.bits, irv_bv_signed_min(a.bits->graph, a.bits->width));
  return either(by_zero, both(irv_bv_is_zero(irv_bv_not(b.bits)), either(a.poison, is_least)));
}

irv_sym irv_enc_integer_op(const irv_operation *op, const irv_type *type, const irv_sym *operands,
                           irv_term *undefined) {
  const irv_term a = operands[0].bits, b = operands[1].bits;
  const irv_flags flags = op->flags;
  const bool exact = flags & IRV_FLAG_EXACT;
  irv_term bits = NULL, poison = irv_bv_bool(a->graph, false);
  switch (op->code) {
  case IRV_OP_ADD:
    bits = irv_bv_add(a, b);
    poison = wraps(flags, irv_bv_add_overflows, a, b);
    break;
  case IRV_OP_SUB:
    bits = irv_bv_sub(a, b);
    poison = wraps(flags, irv_bv_sub_overflows, a, b);
    break;
  case IRV_OP_MUL:
    bits = irv_bv_mul(a, b);
    poison = wraps(flags, irv_bv_mul_overflows, a, b);
    break;
  case IRV_OP_UDIV:
    bits = irv_bv_udiv(a, b);
    if (exact) poison = is_nonzero(irv_bv_urem(a, b));
    break;
  case IRV_OP_SDIV:
    bits = irv_bv_sdiv(a, b);
    if (exact) poison = is_nonzero(irv_bv_srem(a, b));
    break;
  case IRV_OP_UREM: bits = irv_bv_urem(a, b); break;
  case IRV_OP_SREM: bits = irv_bv_srem(a, b); break;
  case IRV_OP_SHL:
    bits = irv_bv_shl(a, b);
    poison = wraps(flags, shl_overflows, a, b);
    break;
  case IRV_OP_LSHR:
  case IRV_OP_ASHR:
    bits = (op->code == IRV_OP_LSHR ? irv_bv_lshr : irv_bv_ashr)(a, b);
    if (exact) poison = irv_bv_ne(irv_bv_shl(irv_bv_lshr(a, b), b), a);
    break;
  case IRV_OP_AND: bits = irv_bv_and(a, b); break;
  case IRV_OP_XOR: bits = irv_bv_xor(a, b); break;
  case IRV_OP_OR:
    bits = irv_bv_or(a, b);
    if (flags & IRV_FLAG_DISJOINT) poison = is_nonzero(irv_bv_and(a, b));
    break;
  case IRV_OP_TRUNC:
    bits = irv_bv_extract(a, 0, type->bits);
    if (flags & IRV_FLAG_NUW) poison = irv_bv_ne(irv_bv_zext(bits, a->width), a);
    if (flags & IRV_FLAG_NSW) poison = either(poison, irv_bv_ne(irv_bv_sext(bits, a->width), a));
    break;
  case IRV_OP_ZEXT:
    bits = irv_bv_zext(a, type->bits);
    if (flags & IRV_FLAG_NNEG) poison = irv_bv_sign(a);
    break;
  default: assert(op->code == IRV_OP_SEXT); bits = irv_bv_sext(a, type->bits);
  }
  if (irv_opcode_has(op->code, IRV_TRAIT_SHIFTS)) poison = either(poison, shift_is_too_far(b));
  if (irv_opcode_has(op->code, IRV_TRAIT_DIVIDES))
    *undefined = either(*undefined,
                        division_is_undefined(operands[0], operands[1],
                                              op->code == IRV_OP_SDIV || op->code == IRV_OP_SREM));
  return (irv_sym){type, bits, either(poison, either(operands[0].poison, operands[1].poison))};
}

static irv_term compare(irv_predicate predicate, irv_term a, irv_term b) {
  switch (predicate) {
  case IRV_ICMP_EQ: return irv_bv_eq(a, b);
  case IRV_ICMP_NE: return irv_bv_ne(a, b);
  case IRV_ICMP_UGT: return irv_bv_ult(b, a);
  case IRV_ICMP_UGE: return irv_bv_ule(b, a);
  case IRV_ICMP_ULT: return irv_bv_ult(a, b);
  case IRV_ICMP_ULE: return irv_bv_ule(a, b);
  case IRV_ICMP_SGT: return irv_bv_slt(b, a);
  case IRV_ICMP_SGE: return irv_bv_sle(b, a);
  case IRV_ICMP_SLT: return irv_bv_slt(a, b);
  default: return irv_bv_sle(a, b);
  }
}

irv_sym irv_enc_icmp(const irv_operation *op, const irv_type *type, irv_sym a, irv_sym b) {
  irv_term poison = either(a.poison, b.poison);
  if (op->flags & IRV_FLAG_SAMESIGN && !IRV_FAULT("encoder-ignores-samesign"))
    poison = either(poison, irv_bv_xor(irv_bv_sign(a.bits), irv_bv_sign(b.bits)));
  return (irv_sym){type, compare(op->predicate, a.bits, b.bits), poison};
}

// Returns the signed bound on the side that `negative` says.
static irv_term signed_limit(irv_term negative, uint32_t width) {
  return irv_bv_ite(negative, irv_bv_signed_min(negative->graph, width),
                    irv_bv_signed_max(negative->graph, width));
}

static irv_term funnel_shift(irv_term high, irv_term low, irv_term amount, bool left) {
  const irv_term width = number_like(high, high->width);
  if (high->width == 1) return left ? high : low;
  amount = irv_bv_urem(amount, width);
  const irv_term rest = irv_bv_sub(width, amount);
  return irv_bv_or(irv_bv_shl(high, left ? amount : rest), irv_bv_lshr(low, left ? rest : amount));
}

static irv_term carryless_product(irv_term a, irv_term b) {
  irv_term product = number_like(a, 0);
  for (uint32_t i = 0; i < a->width; i++)
    product = irv_bv_xor(product, irv_bv_and(irv_bv_shl(a, number_like(a, i)),
                                             irv_bv_sext(irv_bv_extract(b, i, 1), a->width)));
  return product;
}

// pext goes down the mask and shifts each chosen bit in; pdep goes up it and shifts each one out.
static irv_term move_bits(irv_term value, irv_term mask, bool gathers) {
  const uint32_t width = value->width;
  irv_term result = number_like(value, 0);
  for (uint32_t step = 0; step < width; step++) {
    const uint32_t bit = gathers ? width - 1 - step : step;
    const irv_term chosen = irv_bv_extract(mask, bit, 1), one = number_like(value, 1);
    const irv_term taken = irv_bv_zext(irv_bv_extract(value, gathers ? bit : 0, 1), width);
    result = irv_bv_ite(chosen,
                        gathers ? irv_bv_or(irv_bv_shl(result, one), taken)
                                : irv_bv_or(result, irv_bv_shl(taken, number_like(value, bit))),
                        result);
    if (!gathers) value = irv_bv_ite(chosen, irv_bv_lshr(value, one), value);
  }
  return result;
}

static irv_term high_product(irv_term a, irv_term b, irv_term (*extend)(irv_term, uint32_t)) {
  return irv_bv_extract(irv_bv_mul(extend(a, 2 * a->width), extend(b, 2 * a->width)), a->width,
                        a->width);
}

static irv_term three_way(irv_term less, irv_term greater, uint32_t width) {
  return irv_bv_ite(less, irv_bv_int(less->graph, width, -1), irv_bv_zext(greater, width));
}

// Returns the bits of an intrinsic that is poison only if an operand is, or NULL.
static irv_term total_intrinsic(irv_intrinsic intrinsic, const irv_sym *in, uint32_t width) {
  const irv_term a = in[0].bits, b = in[1].bits;
  switch (intrinsic) {
  case IRV_INTRINSIC_SMAX: return irv_bv_ite(irv_bv_slt(a, b), b, a);
  case IRV_INTRINSIC_SMIN: return irv_bv_ite(irv_bv_slt(a, b), a, b);
  case IRV_INTRINSIC_UMAX: return irv_bv_ite(irv_bv_ult(a, b), b, a);
  case IRV_INTRINSIC_UMIN: return irv_bv_ite(irv_bv_ult(a, b), a, b);
  case IRV_INTRINSIC_SADD_SAT:
    return irv_bv_ite(irv_bv_add_overflows(a, b, true), signed_limit(irv_bv_sign(a), width),
                      irv_bv_add(a, b));
  case IRV_INTRINSIC_SSUB_SAT:
    return irv_bv_ite(irv_bv_sub_overflows(a, b, true), signed_limit(irv_bv_sign(a), width),
                      irv_bv_sub(a, b));
  case IRV_INTRINSIC_UADD_SAT:
    return irv_bv_ite(irv_bv_add_overflows(a, b, false), irv_bv_int(a->graph, width, -1),
                      irv_bv_add(a, b));
  case IRV_INTRINSIC_USUB_SAT:
    return irv_bv_ite(irv_bv_ult(a, b), number_like(a, 0), irv_bv_sub(a, b));
  case IRV_INTRINSIC_CTPOP: return irv_bv_ctpop(a);
  case IRV_INTRINSIC_BSWAP: return irv_bv_reverse(a, 8);
  case IRV_INTRINSIC_BITREVERSE: return irv_bv_reverse(a, 1);
  case IRV_INTRINSIC_FSHL: return funnel_shift(a, b, in[2].bits, true);
  case IRV_INTRINSIC_FSHR: return funnel_shift(a, b, in[2].bits, false);
  case IRV_INTRINSIC_SCMP: return three_way(irv_bv_slt(a, b), irv_bv_slt(b, a), width);
  case IRV_INTRINSIC_UCMP: return three_way(irv_bv_ult(a, b), irv_bv_ult(b, a), width);
  case IRV_INTRINSIC_CLMUL: return carryless_product(a, b);
  case IRV_INTRINSIC_PEXT: return move_bits(a, b, true);
  case IRV_INTRINSIC_PDEP: return move_bits(a, b, false);
  case IRV_INTRINSIC_SMULH: return high_product(a, b, irv_bv_sext);
  case IRV_INTRINSIC_UMULH: return high_product(a, b, irv_bv_zext);
  default: return NULL;
  }
}

static const struct {
  irv_term (*compute)(irv_term, irv_term);
  irv_term (*overflows)(irv_term, irv_term, bool);
  irv_intrinsic intrinsic;
  bool is_signed;
} with_overflow[] = {
    {irv_bv_add, irv_bv_add_overflows, IRV_INTRINSIC_SADD_WITH_OVERFLOW, true},
    {irv_bv_add, irv_bv_add_overflows, IRV_INTRINSIC_UADD_WITH_OVERFLOW, false},
    {irv_bv_sub, irv_bv_sub_overflows, IRV_INTRINSIC_SSUB_WITH_OVERFLOW, true},
    {irv_bv_sub, irv_bv_sub_overflows, IRV_INTRINSIC_USUB_WITH_OVERFLOW, false},
    {irv_bv_mul, irv_bv_mul_overflows, IRV_INTRINSIC_SMUL_WITH_OVERFLOW, true},
    {irv_bv_mul, irv_bv_mul_overflows, IRV_INTRINSIC_UMUL_WITH_OVERFLOW, false},
};

bool irv_enc_integer_intrinsic(irv_intrinsic intrinsic, const irv_sym *operands, irv_sym *results) {
  const irv_term a = operands[0].bits, b = operands[1].bits;
  irv_term bits = total_intrinsic(intrinsic, operands, results->bits->width),
           poison = irv_bv_bool(a->graph, false);
  for (size_t i = 0; i < IRV_COUNT_OF(with_overflow); i++) {
    if (with_overflow[i].intrinsic != intrinsic) continue;
    bits = with_overflow[i].compute(a, b);
    results[1].bits = with_overflow[i].overflows(a, b, with_overflow[i].is_signed);
    results[1].poison = either(operands[0].poison, operands[1].poison);
  }
  switch (intrinsic) {
  case IRV_INTRINSIC_ABS:
    bits = irv_bv_ite(irv_bv_sign(a), irv_bv_neg(a), a);
    poison = both(b, irv_bv_eq(a, irv_bv_signed_min(a->graph, a->width)));
    break;
  case IRV_INTRINSIC_CTLZ:
  case IRV_INTRINSIC_CTTZ:
    bits = (intrinsic == IRV_INTRINSIC_CTLZ ? irv_bv_ctlz : irv_bv_cttz)(a);
    poison = both(b, irv_bv_is_zero(a));
    break;
  case IRV_INTRINSIC_SSHL_SAT:
    bits = irv_bv_ite(shl_overflows(a, b, true), signed_limit(irv_bv_sign(a), a->width),
                      irv_bv_shl(a, b));
    poison = shift_is_too_far(b);
    break;
  case IRV_INTRINSIC_USHL_SAT:
    bits = irv_bv_ite(shl_overflows(a, b, false), irv_bv_int(a->graph, a->width, -1),
                      irv_bv_shl(a, b));
    poison = shift_is_too_far(b);
    break;
  default:
    if (!bits) return false;
  }
  for (const irv_sym *operand = operands; operand->type; operand++)
    poison = either(poison, operand->poison);
  results->bits = bits;
  results->poison = poison;
  return true;
}
