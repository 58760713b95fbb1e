// An intrinsic uses each operand once, but its formula may use one several times. If that operand
// is undef, the expansion has outcomes that the intrinsic lacks. That does no harm where both sides
// have it. Where one side alone does, this tells which verdicts cannot be trusted.
#pragma once

#include "ir/core/function.h"
#include "ir/support/vec.h"

// Where an operand's undef may come from.
typedef enum irv_undef_origin {
  IRV_UNDEF_NOWHERE,
  IRV_UNDEF_IN_INPUTS,
  IRV_UNDEF_IN_CONSTANT,
} irv_undef_origin;

typedef struct irv_repeated_undef {
  const irv_symbol *intrinsic;
  irv_undef_origin origin;
} irv_repeated_undef;

// The expansions that repeat an undef. A zeroed one has none.
typedef struct irv_repeated_undefs {
  IRV_VEC(irv_repeated_undef) of[2]; // the source and the target
} irv_repeated_undefs;

// Notes the expansion of `call`, which runs from `first` up to the call, if it repeats an undef.
void irv_note_expansion(irv_repeated_undefs *repeated, const irv_inst *first, const irv_inst *call,
                        bool is_target);

// Returns the worst origin among the undefs that one side repeats and the other does not.
irv_undef_origin irv_undef_repeated_only_in(const irv_repeated_undefs *repeated, bool is_target);

// Releases the storage.
void irv_repeated_undefs_free(irv_repeated_undefs *repeated);
