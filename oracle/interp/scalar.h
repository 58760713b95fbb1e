// Operations on one scalar whose operands are ordinary values. Lanes, poison and undef are the
// caller's concern.
#pragma once

#include "ir/core/intrinsic.h"
#include "ir/core/opcode.h"
#include "oracle/interp/word.h"
#include "oracle/model/floats.h"

// The code of an operation is an opcode, or this for an intrinsic.
#define IRV_CALLING(name) (IRV_NUM_OPCODES + IRV_INTRINSIC_##name)

enum {
  IRV_MAX_ARITY = 3,
  IRV_MAX_OPTIONS = 16,
};

typedef enum IRV_PACKED irv_rounding {
  IRV_ROUND_NEAREST,
  IRV_ROUND_DOWN,
  IRV_ROUND_UP,
  IRV_ROUND_TO_ZERO,
  IRV_ROUND_DYNAMIC, // whichever of the others the input has
} irv_rounding;

typedef struct irv_scalar_op {
  uint16_t code;
  irv_predicate predicate;
  irv_rounding rounding; // of fadd, fsub, fmul, fdiv and sqrt
  uint8_t arity;
  uint8_t part;           // which member of a struct result
  bool any_nan;           // as in irv_llvm_rules
  bool lax_minnum;        // likewise
  bool nsz_flips_results; // likewise
  irv_denormal_mode denormal_inputs, denormal_outputs;
  uint32_t error; // the ULPs that !fpmath allows, rounded up
  irv_flags flags;
  uint32_t in_bits; // of the first operand
  uint32_t out_bits;
  uint64_t
      immediate; // the constant last argument of abs, ctlz, cttz or is.fpclass; or fpexcept.strict
  const irv_type *in[IRV_MAX_ARITY];
  const irv_type *out;
} irv_scalar_op;

typedef enum irv_yield { IRV_YIELD_VALUE, IRV_YIELD_POISON, IRV_YIELD_UB } irv_yield;

// The results that a floating-point operation may give. The first is the usual one.
typedef struct irv_leeway {
  uint64_t options[IRV_MAX_OPTIONS];
  uint32_t count;
  bool any_nan;     // and so may every NaN be
  bool any_bits;    // and so may any integer, as from a freeze
  uint64_t inexact; // and so may numbers that differ in these bits, by approximation
} irv_leeway;

// Returns the number with the low `bits` bits set, for `bits` up to 64.
static inline uint64_t irv_low_mask(uint32_t bits) {
  return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

// Returns `bits` with every bit set that is below its highest.
static inline uint64_t irv_fill_down(uint64_t bits) {
  return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

// Reads the low `bits` bits, from 1 to 64, as a signed number.
static inline int64_t irv_signed_of(uint64_t value, uint32_t bits) {
  return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

// Says whether `op` is an integer operation that is modelled, and irv_real_op() likewise.
bool irv_is_integer_op(const irv_scalar_op *op);
bool irv_is_real_op(const irv_scalar_op *op);

// Computes an integer operation whose operands and result have at most 64 bits.
irv_yield irv_integer_op(const irv_scalar_op *op, uint64_t a, uint64_t b, uint64_t c,
                         uint64_t *out);

// Computes an integer operation of any width. It reads and writes only the words' `bits`.
irv_yield irv_wide_op(const irv_scalar_op *op, const irv_word *const *in, irv_word *out);

// Computes an operation to or from floating point. The words get the usual result, and `leeway`
// gets all of them if the result has at most 64 bits.
irv_yield irv_real_op(const irv_scalar_op *op, const irv_word *const *in, irv_word *out,
                      irv_leeway *leeway);
