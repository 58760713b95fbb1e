// How releases before an intrinsic's `since` spell it. The reader and the writer both go by this.
#pragma once

#include "ir/core/intrinsic.h"

// A parameter that the old form has, and the new one lacks.
typedef enum irv_ll_old_parameter {
  IRV_LL_NO_PARAMETER,
  IRV_LL_SIZE_PARAMETER,      // an i64: the size of the object
  IRV_LL_ALIGNMENT_PARAMETER, // an i32: now the `align` of the argument before it
} irv_ll_old_parameter;

typedef struct irv_ll_old_intrinsic {
  irv_intrinsic intrinsic;
  const char *prefix;   // between "llvm." and its present name
  uint8_t num_suffixes; // how many of its overloads are in its name
  irv_ll_old_parameter parameter;
  uint8_t position; // of that parameter
} irv_ll_old_intrinsic;

// Returns an intrinsic's old form, or NULL if it has none.
const irv_ll_old_intrinsic *irv_ll_old_form(irv_intrinsic intrinsic);
