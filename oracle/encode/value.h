// Symbolic values, and the instructions that only compute them.
#pragma once

#include "ir/core/inst.h"
#include "ir/core/intrinsic.h"
#include "oracle/encode/logic.h"

typedef struct irv_side irv_side;

// One integer, floating-point number or pointer.
typedef struct irv_sym {
  const irv_type *type;
  irv_term bits; // of a pointer into a local object, its offset; of any other, its address
  irv_term poison;
  irv_term object;     // pointer: what it may access (see object.h)
  irv_term provenance; // pointer: the arguments that it is based on (see promise.h)
  // Floating point: the same as `bits`, but for which NaN it is. Arithmetic reads this, so that
  // the choice of a NaN does not spread.
  irv_term number;
} irv_sym;

// A value of any type, flattened. The scalars live as long as the problem.
typedef struct irv_syms {
  irv_sym *at;
  uint32_t count;
} irv_syms;

// An instruction or constant expression, with its operands evaluated.
typedef struct irv_step {
  const irv_operation *op;
  const irv_type *type;
  const irv_value *user;
  irv_syms *operands;
} irv_step;

// Returns whether values of `type` can be encoded, and gives up on the problem if not.
bool irv_enc_accepts(irv_side *side, const irv_type *type);

// Returns the number of scalars in an accepted type.
uint32_t irv_enc_count(const irv_type *type);

// Returns the bits of a scalar type.
uint32_t irv_enc_width(const irv_side *side, const irv_type *type);

// Returns the scalar with these bits. A pointer has no object.
irv_sym irv_enc_scalar(irv_side *side, const irv_type *type, irv_term bits, irv_term poison);

// Returns a new value of an accepted type, all poison, for the caller to fill in.
irv_syms irv_enc_blank(irv_side *side, const irv_type *type);

// Returns a copy that the caller may change.
irv_syms irv_enc_copy(irv_side *side, irv_syms value);

// Returns a value that is just this scalar.
irv_syms irv_enc_single(irv_side *side, irv_sym scalar);

// Returns lane `index` of a vector; a scalar stands for every lane.
static inline irv_sym irv_enc_lane(irv_syms value, uint32_t index) {
  return value.at[value.count == 1 ? 0 : index];
}

// Return `then` where `condition` holds, else `otherwise`.
irv_sym irv_enc_pick(irv_term condition, irv_sym then, irv_sym otherwise);
irv_syms irv_enc_pick_all(irv_side *side, irv_term condition, irv_syms then, irv_syms otherwise);

// Returns the value of a constant. Each undef in it is new.
irv_syms irv_enc_constant(irv_side *side, const irv_value *constant);

// Returns the result of an operation that touches neither memory nor control.
irv_syms irv_enc_operation(irv_side *side, const irv_step *step);

// Returns one lane of an operation on integers or floating-point numbers, other than icmp.
irv_sym irv_enc_arithmetic(irv_side *side, const irv_operation *op, const irv_type *type,
                           const irv_sym *operands);

// The parts of those: one lane of an integer operation, of a comparison, of a floating-point one;
// and the operations that move lanes about. There are two `operands`: a cast has its own twice. The
// first adds to `undefined` when a division is undefined behaviour.
irv_sym irv_enc_integer_op(const irv_operation *op, const irv_type *type, const irv_sym *operands,
                           irv_term *undefined);
irv_sym irv_enc_icmp(const irv_operation *op, const irv_type *type, irv_sym a, irv_sym b);
irv_sym irv_enc_float_op(irv_side *side, const irv_operation *op, const irv_type *type,
                         const irv_sym *operands);
irv_syms irv_enc_rearrange(irv_side *side, const irv_step *step);

// Returns the lanes of a vector or scalar as one, in the order of a bit cast. `bits` gets their
// bits, and `poison` a mask of those that are poison.
void irv_enc_pack(const irv_side *side, irv_syms value, irv_term *bits, irv_term *poison);

// Returns the value of `type`, which holds no pointers, that packs to `bits` and `poison`.
irv_syms irv_enc_unpack(irv_side *side, const irv_type *type, irv_term bits, irv_term poison);

// Each stores the result of an intrinsic of its family, or returns false for any other. The first
// two compute one lane, from four `operands` of which the unused are zeroed. `results` are two
// scalars that come with their types and widths; the second is zeroed unless the result is a pair.
bool irv_enc_integer_intrinsic(irv_intrinsic intrinsic, const irv_sym *operands, irv_sym *results);
bool irv_enc_float_intrinsic(irv_side *side, irv_intrinsic intrinsic, irv_flags flags,
                             const irv_sym *operands, irv_sym *results);
bool irv_enc_vector_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step,
                              irv_syms *result);

// Returns a floating-point scalar after nnan, ninf and nsz have applied to it as a result.
irv_sym irv_enc_fast_math(irv_side *side, irv_flags flags, irv_sym value);

// Says whether a floating-point scalar is in one of `classes`, a set of irv_fp_class.
irv_term irv_enc_is_class(irv_side *side, irv_sym value, uint64_t classes);
