// The meanings of intrinsics that the engines have no code for, as formulas (see formula.h).
#pragma once

#include "ir/core/module.h"

typedef struct irv_meaning {
  // A pattern for fnmatch(), with @(a|b), of the name without "llvm.", "experimental.", the table's
  // prefix and the types.
  const char *name;
  const char *formula; // $0 is the first dotted word of that, $1 the second...
} irv_meaning;

// Each table ends with a row of NULLs, and the first row that matches counts.
extern const irv_meaning irv_vector_meanings[], irv_predicated_meanings[], irv_x86_meanings[],
    irv_neon_meanings[], irv_sve_meanings[], irv_riscv_meanings[];

// Returns the formula of an intrinsic, or of a declared variant of a function, for the
// caller to free; or NULL.
char *irv_meaning_of(const irv_function *function);

// Sets r to the lanes of vector `from` that the lanes of `indices` name.
#define IRV_PERMUTE(from, indices) \
  " r=(pick " from " -1) (each [n] r=(insertelement r (extractelement " from \
  " (extractelement " indices " [j])) [j])) "

// Limits signed `x` to what fits `bits` bits, signed or unsigned.
#define IRV_CLAMP_SIGNED(x, bits) "(smin (smax " x " [-(1<<" bits "-1)]) [(1<<" bits "-1)-1])"
#define IRV_CLAMP_UNSIGNED(x, bits) "(smin (smax " x " 0) [(1<<" bits ")-1])"
