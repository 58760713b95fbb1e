// The second half of a validation: the cases run once more with synthetic metadata.
#pragma once

#include "driver/judge/validation.h"

// Checks what survives in the first `count` cases of a piece, of which the subject made `plain`.
// Losses, wrong values, and failures that only the metadata brings out, become findings of the
// validation. Returns false if `on_progress` stopped it.
bool irv_validate_survival(irv_validation *validation, const irv_batch *batch,
                           const irv_piece *piece, size_t count, const irv_module *plain);
