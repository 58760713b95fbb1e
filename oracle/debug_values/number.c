#include "oracle/debug_values/number.h"

#include "ir/core/dwarf.h"

static const irv_debug_bits all_bits = ~(irv_debug_bits)0;

// Past its width, a number is the same in every reading only if it is not negative and has not
// overflowed.
static irv_debug_number at_width(irv_debug_bits bits, irv_debug_bits unknown, uint32_t width) {
  const uint32_t known = width ? width : 64;
  if ((bits | unknown) & ~irv_debug_mask(known - 1)) unknown |= ~irv_debug_mask(known);
  return (irv_debug_number){bits & ~unknown, unknown, width};
}

irv_debug_number irv_debug_operand(irv_debug_bits bits, uint32_t width) {
  return at_width(bits, 0, width);
}

static irv_debug_bits sign_extended(irv_debug_bits bits, uint32_t width) {
  const irv_debug_bits mask = irv_debug_mask(width);
  return bits >> (width - 1) & 1 ? bits | ~mask : bits & mask;
}

irv_debug_number irv_debug_convert(irv_debug_number number, uint64_t width, uint64_t encoding) {
  if (!width || width > IRV_DEBUG_BITS ||
      (encoding != IRV_DW_ATE_signed && encoding != IRV_DW_ATE_unsigned))
    return (irv_debug_number){0, all_bits};
  if (number.encoding == IRV_DW_ATE_signed) {
    number.bits = sign_extended(number.bits, number.width);
    number.unknown = sign_extended(number.unknown, number.width);
  } else if (number.encoding) {
    number.unknown &= irv_debug_mask(number.width);
  }
  const irv_debug_bits mask = irv_debug_mask(width);
  number = at_width(number.bits & mask, number.unknown & mask, (uint32_t)width);
  number.encoding = (uint32_t)encoding;
  return number;
}

// Returns every bit from the lowest unknown one up, since a carry may reach them.
static irv_debug_bits carried(irv_debug_bits unknown) { return unknown | -unknown; }

static irv_debug_number shift(uint64_t code, irv_debug_number a, irv_debug_number b,
                              uint32_t width) {
  if (b.unknown || b.bits >= (width ? width : 64)) return at_width(0, all_bits, width);
  if (code == IRV_DW_OP_shl) return at_width(a.bits << b.bits, a.unknown << b.bits, width);
  // What fills a whole register is shifted alike in every reading.
  if (a.width >= 64) {
    const irv_debug_bits mask = irv_debug_mask(a.width), top = mask & ~(mask >> b.bits);
    const bool fills = code == IRV_DW_OP_shra;
    return at_width(
        (a.bits & mask) >> b.bits | (fills && a.bits >> (a.width - 1) & 1 ? top : 0),
        (a.unknown & mask) >> b.bits | (fills && a.unknown >> (a.width - 1) & 1 ? top : 0), width);
  }
  return at_width(a.bits >> b.bits, a.unknown >> b.bits, width);
}

// Says whether two numbers are known, and the same whether they are taken as signed or not.
static bool are_plain(irv_debug_number a, irv_debug_number b) {
  return !(a.unknown | b.unknown) && !((a.bits | b.bits) >> (IRV_DEBUG_BITS - 1));
}

static bool holds(uint64_t code, irv_debug_bits a, irv_debug_bits b) {
  switch (code) {
  case IRV_DW_OP_eq: return a == b;
  case IRV_DW_OP_ne: return a != b;
  case IRV_DW_OP_lt: return a < b;
  case IRV_DW_OP_le: return a <= b;
  case IRV_DW_OP_gt: return a > b;
  default: return a >= b;
  }
}

// LLVM writes signed and unsigned comparisons alike, so one with a negative number is unknown.
static irv_debug_number compare(uint64_t code, irv_debug_number a, irv_debug_number b,
                                uint32_t width) {
  const irv_debug_bits unknown = a.unknown | b.unknown;
  const bool is_equality = code == IRV_DW_OP_eq || code == IRV_DW_OP_ne;
  const bool differ = (a.bits ^ b.bits) & ~unknown & irv_debug_mask(width);
  if (!are_plain(a, b) && !(is_equality && differ)) return at_width(0, all_bits, width);
  return at_width(holds(code, a.bits, b.bits), 0, width);
}

// A constant is meant at the other operand's width, though it has only 64 bits.
static irv_debug_number prepared(irv_debug_number number, uint32_t width) {
  if (width > 64 && !number.width && number.bits >> 63) number.unknown |= ~irv_debug_mask(64);
  return number.width ? number : at_width(number.bits, number.unknown, width);
}

bool irv_debug_binary(uint64_t code, irv_debug_number a, irv_debug_number b,
                      irv_debug_number *out) {
  const uint32_t width = IRV_MAX(a.width, b.width);
  a = prepared(a, width);
  b = prepared(b, width);
  const irv_debug_bits unknown = a.unknown | b.unknown;
  switch (code) {
  case IRV_DW_OP_plus: *out = at_width(a.bits + b.bits, carried(unknown), width); break;
  case IRV_DW_OP_minus: *out = at_width(a.bits - b.bits, carried(unknown), width); break;
  case IRV_DW_OP_mul: *out = at_width(a.bits * b.bits, carried(unknown), width); break;
  case IRV_DW_OP_and:
    *out = at_width(a.bits & b.bits, unknown & (a.bits | a.unknown) & (b.bits | b.unknown), width);
    break;
  case IRV_DW_OP_or: *out = at_width(a.bits | b.bits, unknown, width); break;
  case IRV_DW_OP_xor: *out = at_width(a.bits ^ b.bits, unknown, width); break;
  case IRV_DW_OP_div:
  case IRV_DW_OP_mod:
    *out = !are_plain(a, b) || !b.bits
               ? at_width(0, all_bits, width)
               : at_width(code == IRV_DW_OP_div ? a.bits / b.bits : a.bits % b.bits, 0, width);
    break;
  case IRV_DW_OP_shl:
  case IRV_DW_OP_shr:
  case IRV_DW_OP_shra: *out = shift(code, a, b, width); break;
  case IRV_DW_OP_eq:
  case IRV_DW_OP_ne:
  case IRV_DW_OP_lt:
  case IRV_DW_OP_le:
  case IRV_DW_OP_gt:
  case IRV_DW_OP_ge: *out = compare(code, a, b, width); break;
  default: return false;
  }
  return true;
}
