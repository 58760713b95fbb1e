// Comparing instructions, and asking what they may do.
#pragma once

#include "ir/core/inst.h"

// Do they have the same operation, flags, type and operands? Attachments do not count.
bool irv_inst_identical(const irv_inst *a, const irv_inst *b);

// As irv_inst_identical(), ignoring the flags that may be dropped (nsw, exact, fast-math...).
bool irv_inst_identical_when_defined(const irv_inst *a, const irv_inst *b);

typedef enum irv_sameness {
  IRV_SAME_EXACTLY = 0,
  IRV_SAME_IGNORING_ALIGNMENT = 1 << 0,
  IRV_SAME_BY_SCALAR_TYPES = 1 << 1,
} irv_sameness;

// As irv_inst_identical_when_defined(), but operands need only agree in type. `options` is a set
// of irv_sameness.
bool irv_inst_same_operation(const irv_inst *a, const irv_inst *b, unsigned options);

// Is it used outside `block`? A phi's use counts in its incoming block.
bool irv_inst_used_outside(const irv_inst *inst, const irv_block *block);

// May it read, or write, memory? A volatile or ordered access does both.
bool irv_inst_may_read(const irv_inst *inst);
bool irv_inst_may_write(const irv_inst *inst);

// May it unwind out of its function? An invoke unwinds to its own pad, so it does not.
bool irv_inst_may_throw(const irv_inst *inst);

// May control come back from it? False only for `unreachable` and a noreturn call.
bool irv_inst_may_return(const irv_inst *inst);

// Is it sure to finish, by returning or unwinding?
bool irv_inst_will_return(const irv_inst *inst);

// May it write, throw or fail to finish?
bool irv_inst_has_side_effects(const irv_inst *inst);

// Algebraic laws, for the value computed without nsw and its kin. fadd and fmul are associative
// with reassoc and nsz. Symmetric comparisons and intrinsics are commutative too.
bool irv_inst_is_associative(const irv_inst *inst);
bool irv_inst_is_commutative(const irv_inst *inst);
bool irv_inst_is_idempotent(const irv_inst *inst);
bool irv_inst_is_nilpotent(const irv_inst *inst);
