// Arithmetic to or from fp128, x86_fp80 and ppc_fp128, by MPFR.
#pragma once

#include "oracle/interp/machine.h"

// Says whether a scalar type is one of the three.
static inline bool irv_is_wide_real(const irv_type *type) {
  return type->kind == IRV_TYPE_FP128 || type->kind == IRV_TYPE_X86_FP80 ||
         type->kind == IRV_TYPE_PPC_FP128;
}

// Says whether an operation has such an operand or result.
static inline bool irv_has_wide_real(const irv_scalar_op *op) {
  return irv_is_wide_real(op->in[0]) || irv_is_wide_real(op->out);
}

// Says whether such an operation is modelled. Those that a library only approximates are not.
bool irv_is_wide_real_op(const irv_scalar_op *op);

// Computes one that is, on operands that are not poison.
void irv_evaluate_wide_real(irv_machine *machine, const irv_scalar_op *op,
                            const irv_word *const *in, irv_word *out);

// Returns the class of a number of such a type.
irv_fp_class irv_wide_real_class(const irv_type *type, const irv_word *words);

// Sets two words to a number of such a type: mostly one near 1 or a power of two, or a special one.
void irv_choose_wide_real(irv_rng *rng, const irv_type *type, irv_word *out);
