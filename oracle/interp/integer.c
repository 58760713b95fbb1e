// Integer operations of up to 64 bits.
#include "ir/support/fault.h"
#include "oracle/interp/scalar.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

bool irv_is_integer_op(const irv_scalar_op *op) {
  return (op->code >= IRV_OP_ADD && op->code <= IRV_OP_XOR) ||
         (op->code >= IRV_OP_TRUNC && op->code <= IRV_OP_SEXT) || op->code == IRV_OP_ICMP ||
         (op->code >= IRV_CALLING(ABS) && op->code <= IRV_CALLING(CLMUL)) ||
         (op->code >= IRV_CALLING(PEXT) && op->code <= IRV_CALLING(UMULH));
}

static bool fits_signed(int128 exact, uint32_t bits) {
  return exact == irv_signed_of((uint64_t)exact, bits);
}

static uint64_t clamp_signed(int128 exact, uint32_t bits) {
  if (fits_signed(exact, bits)) return (uint64_t)exact;
  return irv_low_mask(bits - 1) + (exact < 0);
}

static bool compare(irv_predicate predicate, uint64_t a, uint64_t b, int64_t sa, int64_t sb) {
  switch (predicate) {
  case IRV_ICMP_EQ: return a == b;
  case IRV_ICMP_NE: return a != b;
  case IRV_ICMP_UGT: return a > b;
  case IRV_ICMP_UGE: return a >= b;
  case IRV_ICMP_ULT: return a < b;
  case IRV_ICMP_ULE: return a <= b;
  case IRV_ICMP_SGT: return sa > sb;
  case IRV_ICMP_SGE: return sa >= sb;
  case IRV_ICMP_SLT: return sa < sb;
  default: return sa <= sb;
  }
}

static uint64_t reverse_bits(uint64_t value) {
  value = (value >> 1 & 0x5555555555555555U) | (value & 0x5555555555555555U) << 1;
  value = (value >> 2 & 0x3333333333333333U) | (value & 0x3333333333333333U) << 2;
  value = (value >> 4 & 0x0F0F0F0F0F0F0F0FU) | (value & 0x0F0F0F0F0F0F0F0FU) << 4;
  return __builtin_bswap64(value);
}

static uint64_t carryless_product(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  for (; b; b &= b - 1) product ^= a << __builtin_ctzll(b);
  return product;
}

// Moves bits between the low end and the set bits of `mask`: pext gathers, and pdep scatters.
static uint64_t move_bits(uint64_t value, uint64_t mask, bool gathers) {
  uint64_t result = 0;
  for (uint64_t low = 1; mask; mask &= mask - 1, low <<= 1)
    if (value & (gathers ? mask & -mask : low)) result |= gathers ? low : mask & -mask;
  return result;
}

static uint64_t signed_part(const irv_scalar_op *op, int128 exact) {
  return op->part ? !fits_signed(exact, op->in_bits) : (uint64_t)exact;
}

static uint64_t unsigned_part(const irv_scalar_op *op, uint128 exact) {
  return op->part ? exact > irv_low_mask(op->in_bits) : (uint64_t)exact;
}

static uint64_t intrinsic(const irv_scalar_op *op, uint64_t a, uint64_t b, uint64_t c,
                          bool *poison) {
  const uint32_t bits = op->in_bits;
  const uint64_t mask = irv_low_mask(bits);
  const int128 sa = irv_signed_of(a, bits), sb = irv_signed_of(b, bits);
  switch (op->code) {
  case IRV_CALLING(ABS): *poison = op->immediate && !fits_signed(-sa, bits); return sa < 0 ? -a : a;
  case IRV_CALLING(CTLZ):
    *poison = op->immediate && !a;
    return a ? (uint32_t)__builtin_clzll(a) - (64 - bits) : bits;
  case IRV_CALLING(CTTZ):
    *poison = op->immediate && !a;
    return a ? (uint32_t)__builtin_ctzll(a) : bits;
  case IRV_CALLING(SMAX): return sa > sb ? a : b;
  case IRV_CALLING(SMIN): return sa < sb ? a : b;
  case IRV_CALLING(UMAX): return IRV_MAX(a, b);
  case IRV_CALLING(UMIN): return IRV_MIN(a, b);
  case IRV_CALLING(SADD_SAT): return clamp_signed(sa + sb, bits);
  case IRV_CALLING(SSUB_SAT): return clamp_signed(sa - sb, bits);
  case IRV_CALLING(UADD_SAT): return b > mask - a ? mask : a + b;
  case IRV_CALLING(USUB_SAT): return b > a ? 0 : a - b;
  case IRV_CALLING(SSHL_SAT):
    *poison = b >= bits;
    return clamp_signed(sa * ((int128)1 << b % 64), bits);
  case IRV_CALLING(USHL_SAT): *poison = b >= bits; return a > mask >> b % 64 ? mask : a << b % 64;
  case IRV_CALLING(CTPOP): return (uint64_t)__builtin_popcountll(a);
  case IRV_CALLING(BSWAP): return __builtin_bswap64(a) >> (64 - bits);
  case IRV_CALLING(BITREVERSE): return reverse_bits(a) >> (64 - bits);
  case IRV_CALLING(FSHL): return (uint64_t)(((uint128)a << bits | b) >> (bits - c % bits));
  case IRV_CALLING(FSHR): return (uint64_t)(((uint128)a << bits | b) >> c % bits);
  case IRV_CALLING(SADD_WITH_OVERFLOW): return signed_part(op, sa + sb);
  case IRV_CALLING(SSUB_WITH_OVERFLOW): return signed_part(op, sa - sb);
  case IRV_CALLING(SMUL_WITH_OVERFLOW): return signed_part(op, sa * sb);
  case IRV_CALLING(UADD_WITH_OVERFLOW): return unsigned_part(op, (uint128)a + b);
  case IRV_CALLING(USUB_WITH_OVERFLOW): return unsigned_part(op, (uint128)a - b);
  case IRV_CALLING(UMUL_WITH_OVERFLOW): return unsigned_part(op, (uint128)a * b);
  case IRV_CALLING(SCMP): return (uint64_t)((sa > sb) - (sa < sb));
  case IRV_CALLING(UCMP): return (uint64_t)((a > b) - (a < b));
  case IRV_CALLING(PEXT): return move_bits(a, b, true);
  case IRV_CALLING(PDEP): return move_bits(a, b, false);
  case IRV_CALLING(SMULH): return (uint64_t)(sa * sb >> bits);
  case IRV_CALLING(UMULH): return (uint64_t)((uint128)a * b >> bits);
  default: assert(op->code == IRV_CALLING(CLMUL)); return carryless_product(a, b);
  }
}

static bool wraps(const irv_scalar_op *op, uint128 as_unsigned, int128 as_signed) {
  return (op->flags & IRV_FLAG_NUW && as_unsigned > irv_low_mask(op->out_bits)) ||
         (op->flags & IRV_FLAG_NSW && !fits_signed(as_signed, op->out_bits) &&
          !IRV_FAULT("interpreter-ignores-nsw"));
}

irv_yield irv_integer_op(const irv_scalar_op *op, uint64_t a, uint64_t b, uint64_t c,
                         uint64_t *out) {
  const uint32_t bits = op->in_bits;
  const int64_t sa = irv_signed_of(a, bits), sb = irv_signed_of(b, bits);
  const irv_flags flags = op->flags;
  bool poison = false;
  uint64_t result;
  switch (op->code) {
  case IRV_OP_ADD:
    result = a + b;
    poison = flags && wraps(op, (uint128)a + b, (int128)sa + sb);
    break;
  case IRV_OP_SUB:
    result = a - b;
    poison = flags && wraps(op, (uint128)a - b, (int128)sa - sb);
    break;
  case IRV_OP_MUL:
    result = a * b;
    poison = flags && wraps(op, (uint128)a * b, (int128)sa * sb);
    break;
  case IRV_OP_UDIV:
  case IRV_OP_UREM:
    if (!b) return IRV_YIELD_UB;
    result = op->code == IRV_OP_UDIV ? a / b : a % b;
    poison = flags && a % b;
    break;
  case IRV_OP_SDIV:
  case IRV_OP_SREM:
    if (!b || (sb == -1 && a == UINT64_C(1) << (bits - 1))) return IRV_YIELD_UB;
    result = (uint64_t)(op->code == IRV_OP_SDIV ? sa / sb : sa % sb);
    poison = flags && sa % sb;
    break;
  case IRV_OP_SHL:
    result = a << b % 64;
    poison = b >= bits || (flags && wraps(op, (uint128)a << b, sa * ((int128)1 << b)));
    break;
  case IRV_OP_LSHR:
  case IRV_OP_ASHR:
    result = op->code == IRV_OP_LSHR ? a >> b % 64 : (uint64_t)(sa >> b % 64);
    poison = b >= bits || (flags && a & irv_low_mask((uint32_t)b));
    break;
  case IRV_OP_AND: result = a & b; break;
  case IRV_OP_OR:
    result = a | b;
    poison = flags && a & b;
    break;
  case IRV_OP_XOR: result = a ^ b; break;
  case IRV_OP_TRUNC:
    result = a;
    poison = flags && wraps(op, a, sa);
    break;
  case IRV_OP_ZEXT:
    result = a;
    poison = flags && sa < 0;
    break;
  case IRV_OP_SEXT: result = (uint64_t)sa; break;
  case IRV_OP_ICMP:
    result = compare(op->predicate, a, b, sa, sb);
    poison = flags && (sa < 0) != (sb < 0);
    break;
  default: result = intrinsic(op, a, b, c, &poison); break;
  }
  *out = result & irv_low_mask(op->out_bits);
  return poison ? IRV_YIELD_POISON : IRV_YIELD_VALUE;
}
