// The choices that a side makes as it runs: frozen values, uses of undef, NaNs, addresses.
//
// Each is a variable. One that stands for undef is *live*: every use of a value renews the live
// variables in it, so that each use may see something else.
#pragma once

#include "oracle/encode/value.h"

typedef enum irv_choice_kind {
  IRV_CHOICE_UNDEF,
  IRV_CHOICE_FREEZE,
  IRV_CHOICE_SIGN,     // of a NaN or a zero
  IRV_CHOICE_PAYLOAD,  // the fraction of a NaN
  IRV_CHOICE_ARGUMENT, // what a callee makes of a poison argument
  IRV_CHOICE_ADDRESS,
  IRV_CHOICE_OTHER,
} irv_choice_kind;

typedef struct irv_choice {
  irv_term variable; // in an offer of the target's, any term
  irv_term origin;   // what it was made for: the two sides' choices are paired by this
  irv_choice_kind kind;
  bool live;
  bool late; // made while the two sides were compared, for one byte that was never written
} irv_choice;

// Returns a new choice.
irv_term irv_enc_choose(irv_side *side, irv_choice_kind kind, irv_term origin, uint32_t width);

// Tells the source's choices of this kind and origin that `term` is worth trying.
void irv_enc_offer(irv_side *side, irv_choice_kind kind, irv_term origin, irv_term term);

// Returns a new live variable as wide as `origin`.
irv_term irv_enc_undef(irv_side *side, irv_term origin);

// Returns `bits` with undef in all but the `fixed` ones. NULL fixes none.
irv_term irv_enc_partly_undef(irv_side *side, irv_term bits, irv_term fixed);

// Say whether a term or a value holds a live variable.
bool irv_enc_is_live(irv_side *side, irv_term term);
bool irv_enc_has_undef(irv_side *side, irv_syms value);

// Return it with new variables for its live ones, which are themselves live unless `settle`.
irv_term irv_enc_renew_term(irv_side *side, irv_term term, bool settle);
irv_syms irv_enc_renew(irv_side *side, irv_syms value, bool settle);

// Makes it undefined behaviour for the value to be poison or to vary with undef, and returns what
// it is otherwise.
irv_syms irv_enc_well_defined(irv_side *side, irv_syms value);
irv_sym irv_enc_well_defined_scalar(irv_side *side, irv_sym value);

// Returns the result of `freeze`.
irv_syms irv_enc_freeze(irv_side *side, irv_syms value);
