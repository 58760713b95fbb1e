// Short names for the terms that the encoder builds on nearly every line.
#pragma once

#include "oracle/term/term.h"

static inline irv_term both(irv_term a, irv_term b) { return irv_bv_and(a, b); }
static inline irv_term either(irv_term a, irv_term b) { return irv_bv_or(a, b); }
static inline irv_term but_not(irv_term a, irv_term b) { return irv_bv_and(a, irv_bv_not(b)); }

// Returns the constant `value` in the width of `like`.
static inline irv_term number_like(irv_term like, uint64_t value) {
  return irv_bv_uint(like->graph, like->width, value);
}

// Say whether `t` is the number `value`, and whether it is not zero.
static inline irv_term is_number(irv_term t, uint64_t value) {
  return irv_bv_eq(t, number_like(t, value));
}
static inline irv_term is_nonzero(irv_term t) { return irv_bv_not(irv_bv_is_zero(t)); }

// Returns `t` + `value`.
static inline irv_term plus(irv_term t, uint64_t value) {
  return irv_bv_add(t, number_like(t, value));
}

// Says whether `t`, read as unsigned, is less than `bound`, which need not fit its width.
static inline irv_term is_below(irv_term t, uint64_t bound) {
  if (t->width < 64 && bound >> t->width) return irv_bv_bool(t->graph, true);
  return irv_bv_ult(t, number_like(t, bound));
}

// Says whether `t` is a multiple of `align`, a power of two.
static inline irv_term is_multiple(irv_term t, uint64_t align) {
  if (align <= 1) return irv_bv_bool(t->graph, true);
  const uint32_t low = (uint32_t)__builtin_ctzll(align);
  return irv_bv_is_zero(irv_bv_extract(t, 0, IRV_MIN(low, t->width)));
}

// Says whether the condition `t` is not plainly false.
static inline bool may_hold(irv_term t) { return !irv_term_is_false(t); }
