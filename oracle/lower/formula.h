// A formula is a small IR function that leaves its types out, so that one serves every overload of
// an intrinsic. It is a row of terms, of which the last is the result:
//
//   x=(add (uwide a) (uwide b))  (narrow (lshr (add x 1) 1))
//
// a to h are the arguments, and `x=` binds any other letter. A scalar beside a vector is splat. The
// result is bitcast to the call's type if need be. A number, `poison` or `undef` takes the type of
// its neighbour, and a number may be a C expression in square brackets, over:
//
//   i     the lane                       w  bits in an element of the result
//   j     the iteration of `each`        v  bits in an element of the first vector but a mask
//   n     lanes of the result, or m      k  such elements in 128 bits
//   m     lanes of the first vector      a to h, if constant; vscale; splits_tail
//   o     lanes of argument b
//
// An operator is an opcode, a predicate, or an intrinsic of intrinsic_table.h. A cast opcode casts
// to the result's element type, and `@trunc` is the intrinsic. The others are:
//
//   (uN x) (sN x)             zero- or sign-extends or truncates to N bits
//   (ufit x) (sfit x)         likewise, to the width of the result's elements
//   (uwide x) (swide x)       to twice the width, and (narrow x) to half
//   (asN x) (bits x)          bitcasts to lanes of N bits, or to integer lanes of the same width
//   (like x y)                x, with the type of y
//   (fwide x)                 extends to double, and (address x) is inttoptr
//   (&NAME x...)              calls function NAME on each lane, with the call's attributes
//   (?NAME mask x...)         likewise, on the enabled lanes; the others are unsettled
//   (strict TERM...)          leaves the call's fast-math flags off the terms
//   (cmp P x y)               compares by the predicate that metadata argument P names
//   (pick x [y] INDEX)        a shuffle with n lanes; a negative index gives poison
//   (take COUNT x [y] INDEX)  likewise, with COUNT lanes; a scalar counts as one lane
//   (each COUNT TERM...)      repeats the terms
//   (field x INDEX)           sets a field of the result, a struct, and gives it so far
//   (gep p bytes) (load p mask otherwise) (store x p mask)
//   (unspecified x...)        undef; in a source, poison where an operand is
//   (unsettled x)             undef of the type of x; in a source, poison
//   (lenient x)               x; in a target, frozen
#pragma once

#include "oracle/lower/lower.h"

enum { IRV_MAX_FORMULA_ARGUMENTS = 8 };

// Builds a formula's instructions before `call`, over `arguments`, and returns the result, or any
// value if that is void. Returns NULL if the call's types do not fit, and then leaves the caller to
// erase what was built.
irv_value *irv_formula_build(const char *formula, irv_inst *call, irv_value *const *arguments,
                             irv_vector_unit unit, bool is_target);
