// The rules of the IR that have changed between LLVM releases. A subject is judged by its own.
#pragma once

#include "ir/core/fwd.h"

typedef struct irv_llvm_rules {
  bool undef_mask_gives_undef; // an undef lane of a shuffle mask gives undef, not poison
  bool bad_metadata_is_ub;     // a broken !range, !nonnull or !align is UB, not poison
  bool any_nan;                // arithmetic may give any NaN, not only those of today's list
  bool lax_minnum; // minnum and maxnum take a signalling NaN for a quiet one, and order no zeros
  bool select_flags_cover_arms; // nnan and ninf on a select may speak of the arm not taken too
  bool nsz_flips_results;       // nsz frees the sign of a zero result, not only of a zero operand
  bool dereferenceable_lasts;   // memory that is said to be dereferenceable is not freed
  bool volatile_synchronises;   // a volatile access breaks nosync
  unsigned release;
  bool progress_covers_callees; // mustprogress may speak of all that a function calls
} irv_llvm_rules;

// Returns the rules of release `llvm`. 0 is the default, and one newer than irvet knows gets the
// newest rules.
static inline irv_llvm_rules irv_llvm_rules_of(unsigned llvm) {
  const unsigned release = llvm ? llvm : IRV_LLVM_DEFAULT;
  return (irv_llvm_rules){
      .progress_covers_callees = release < IRV_SINCE_CALLEES_MAY_LOOP,
      .undef_mask_gives_undef = release < IRV_SINCE_POISON_MASK_LANES,
      .bad_metadata_is_ub = release < IRV_SINCE_POISON_FROM_METADATA,
      .select_flags_cover_arms = release < IRV_SINCE_SELECT_FLAGS_ON_RESULT,
      .nsz_flips_results = release < IRV_SINCE_NSZ_ON_OPERANDS,
      .dereferenceable_lasts = release < IRV_SINCE_DEREFERENCEABLE_AT_POINT,
      .volatile_synchronises = release < IRV_SINCE_NOSYNC_VOLATILE,
      .release = release,
      .any_nan = release < IRV_SINCE_NAN_RULES,
      .lax_minnum = release < IRV_SINCE_STRICT_MINNUM,
  };
}
