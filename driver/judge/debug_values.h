// The values that a debugger would show, checked for the cases of a validation.
#pragma once

#include "driver/judge/validation.h"

// One run of the subject on some cases that have debug info.
typedef struct irv_debug_run {
  const irv_batch *batch; // which `piece` is of
  irv_piece piece;
  const irv_module *target, *baseline; // the latter may be NULL
  // If the debug info is synthetic: the batch of the code as it was, and its case that is case 0 of
  // `batch`. Else NULL.
  const irv_batch *plain;
  size_t first_plain;
  size_t done; // what the validation's `on_progress` has last been told
} irv_debug_run;

// Adds a finding for each function of the run in which a wrong value is shown. Returns false if
// `on_progress` stopped it.
bool irv_validate_debug_values(irv_validation *validation, const irv_debug_run *run);
