// The rules of the IR that have changed between LLVM releases. A subject is judged by its own.
#pragma once

#include "ir/core/fwd.h"

typedef struct irv_llvm_rules {
  bool undef_mask_gives_undef; // an undef lane of a shuffle mask gives undef, not poison
  bool bad_metadata_is_ub;     // a broken !range, !nonnull or !align is UB, not poison
  bool any_nan;                // arithmetic may give any NaN, not only those of today's list
  bool lax_minnum; // minnum and maxnum take a signalling NaN for a quiet one, and order no zeros
  bool select_flags_cover_arms; // nnan and ninf on a select may speak of the arm not taken too
} irv_llvm_rules;

// Returns the rules of release `llvm`. 0, or a release newer than irvet knows, gives the newest.
static inline irv_llvm_rules irv_llvm_rules_of(unsigned llvm) {
  const unsigned release = llvm ? llvm : IRV_LLVM_DEFAULT;
  return (irv_llvm_rules){
      .undef_mask_gives_undef = release < IRV_SINCE_POISON_MASK_LANES,
      .bad_metadata_is_ub = release < IRV_SINCE_POISON_FROM_METADATA,
      .select_flags_cover_arms = release < IRV_SINCE_SELECT_FLAGS_ON_RESULT,
      .any_nan = release < IRV_SINCE_NAN_RULES,
      .lax_minnum = release < IRV_SINCE_STRICT_MINNUM,
  };
}
