// Seeded random numbers (SplitMix64), the same on every compiler and machine. C leaves the order
// of a call's arguments open, so draw at most once in an expression.
#pragma once

#include "ir/support/compiler.h"

typedef struct irv_rng {
  uint64_t state; // any value is a good seed
} irv_rng;

// Returns 64 random bits.
static inline uint64_t irv_rng_next(irv_rng *rng) {
  uint64_t x = rng->state += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

// Returns a number from 0 to `bound` - 1. `bound` is at most 2^32; 0 gives 0.
static inline uint32_t irv_rng_below(irv_rng *rng, size_t bound) {
  return (uint32_t)(((irv_rng_next(rng) >> 32) * bound) >> 32);
}

// Returns true `percent` times in 100.
static inline bool irv_rng_percent(irv_rng *rng, unsigned percent) {
  return irv_rng_below(rng, 100) < percent;
}

// Returns a generator for item `index` of the run with `seed`, unrelated to its neighbours'.
static inline irv_rng irv_rng_for(uint64_t seed, uint64_t index) {
  irv_rng rng = {seed};
  rng.state = irv_rng_next(&rng) ^ index;
  return (irv_rng){irv_rng_next(&rng)};
}
