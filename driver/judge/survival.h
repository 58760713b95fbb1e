// The second half of an examination: the cases run once more with synthetic metadata.
#pragma once

#include "driver/judge/examine.h"

// Checks what survives in the first `count` cases of a piece, of which the subject made `plain`.
// Losses, and failures that only the metadata brings out, become findings of the exam.
void irv_examine_survival(irv_exam *exam, const irv_batch *batch, const irv_piece *piece,
                          size_t count, const irv_module *plain);
