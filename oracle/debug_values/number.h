// The numbers on a DIExpression's stack.
//
// LLVM writes an expression as if it computed at its operands' width. A debugger computes at the
// width of an address, with whatever a register holds above the operand. Only the bits on which
// these readings agree are known.
#pragma once

#include "ir/support/compiler.h"

__extension__ typedef unsigned __int128 irv_debug_bits;

enum { IRV_DEBUG_BITS = 128 };

typedef struct irv_debug_number {
  irv_debug_bits bits, unknown; // an unknown bit is 0 in `bits`
  uint32_t width;               // of the operands that it comes from; 0 for a constant
  uint32_t encoding;            // the DW_ATE_ that it was just converted to, or 0
} irv_debug_number;

// Returns the lowest `width` bits set.
static inline irv_debug_bits irv_debug_mask(uint64_t width) {
  return width < IRV_DEBUG_BITS ? ((irv_debug_bits)1 << width) - 1 : ~(irv_debug_bits)0;
}

// Returns an operand of `width` bits.
irv_debug_number irv_debug_operand(irv_debug_bits bits, uint32_t width);

// Returns a number after DW_OP_LLVM_convert.
irv_debug_number irv_debug_convert(irv_debug_number number, uint64_t width, uint64_t encoding);

// Stores the result of a DW_OP_ on two numbers, of which `b` is on top. Returns false if it is no
// such operation.
bool irv_debug_binary(uint64_t code, irv_debug_number a, irv_debug_number b, irv_debug_number *out);
