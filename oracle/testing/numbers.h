// Chooses the numbers that are most likely to tell two functions apart: boundaries, the constants
// in their code, and the neighbours of both.
#pragma once

#include "ir/core/function.h"
#include "ir/support/rng.h"

enum { IRV_MAX_HINTS = 64 };

// Constants seen in the code. A zeroed one has none.
typedef struct irv_hints {
  int64_t integers[IRV_MAX_HINTS]; // sign-extended, or cut to 64 bits
  double reals[IRV_MAX_HINTS];
  uint32_t num_integers;
  uint32_t num_reals;
} irv_hints;

// Adds the constants of a function's instructions.
void irv_hints_gather(irv_hints *hints, const irv_function *function);

// Returns an integer of `bits` bits, from 1 to 64.
uint64_t irv_choose_integer(const irv_hints *hints, irv_rng *rng, unsigned bits);

// Returns an integer of `bits` bits, from 1 to 64, that is related to `other`: the same, next to
// it, its negation or complement, or a constant away.
uint64_t irv_choose_relative(const irv_hints *hints, irv_rng *rng, unsigned bits, uint64_t other);

// Returns the bits of a half, bfloat, float or double.
uint64_t irv_choose_real(const irv_hints *hints, irv_rng *rng, const irv_type *type);
