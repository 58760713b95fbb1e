// Small sets of numbers, held by value.
#pragma once

#include "ir/support/compiler.h"

enum { SIM_SET_WORDS = 8, SIM_SET_SIZE = 64 * SIM_SET_WORDS };

typedef struct sim_set {
  uint64_t words[SIM_SET_WORDS];
} sim_set;

static inline bool sim_set_has(const sim_set *set, uint32_t member) {
  return set->words[member / 64] >> (member % 64) & 1;
}

static inline void sim_set_add(sim_set *set, uint32_t member) {
  set->words[member / 64] |= UINT64_C(1) << (member % 64);
}

// Each changes `set` to its union with `other`, their intersection, or their difference.
static inline void sim_set_unite(sim_set *set, const sim_set *other) {
  for (size_t i = 0; i < SIM_SET_WORDS; i++) set->words[i] |= other->words[i];
}
static inline void sim_set_intersect(sim_set *set, const sim_set *other) {
  for (size_t i = 0; i < SIM_SET_WORDS; i++) set->words[i] &= other->words[i];
}
static inline void sim_set_subtract(sim_set *set, const sim_set *other) {
  for (size_t i = 0; i < SIM_SET_WORDS; i++) set->words[i] &= ~other->words[i];
}

// Says whether two sets have a member in common.
static inline bool sim_set_meets(const sim_set *a, const sim_set *b) {
  uint64_t common = 0;
  for (size_t i = 0; i < SIM_SET_WORDS; i++) common |= a->words[i] & b->words[i];
  return common;
}

// Says whether every member of `a` is in `b`.
static inline bool sim_set_is_within(const sim_set *a, const sim_set *b) {
  uint64_t extra = 0;
  for (size_t i = 0; i < SIM_SET_WORDS; i++) extra |= a->words[i] & ~b->words[i];
  return !extra;
}
