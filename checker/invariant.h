// The table of invariants. Their names are stable: findings and scripts hold them.
#pragma once

#include "ir/support/compiler.h"

// name, stable name, group (as in irv_check_group)
// clang-format off
#define IRV_INVARIANT_TABLE(X) \
  X(TERMINATOR, "terminator", RULES)
// clang-format on

typedef enum irv_invariant {
#define X(name, spelling, group) IRV_INV_##name,
  IRV_INVARIANT_TABLE(X)
#undef X
      IRV_NUM_INVARIANTS
} irv_invariant;

// Returns an invariant's stable name.
const char *irv_invariant_name(irv_invariant invariant);
