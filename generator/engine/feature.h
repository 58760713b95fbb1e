// Features are the kinds of construct that a case may hold. Each case has a random subset of its
// profile's: leaving most of them out makes the rest meet each other more often.
#pragma once

#include "generator/profile.h"
#include "ir/support/rng.h"

typedef enum irv_gen_feature {
  IRV_GEN_FLOATS = 1 << 0,
  IRV_GEN_VECTORS = 1 << 1,
  IRV_GEN_MEMORY = 1 << 2,
  IRV_GEN_BRANCHES = 1 << 3,
  IRV_GEN_TANGLES = 1 << 4, // unstructured branches, early returns, unreachable blocks
  IRV_GEN_LOOPS = 1 << 5,
  IRV_GEN_CALLS = 1 << 6,   // of functions without a body
  IRV_GEN_HELPERS = 1 << 7, // calls of the case's own functions
  IRV_GEN_ARC = 1 << 8,
  IRV_GEN_EXPRESSIONS = 1 << 9, // constant expressions over globals
  IRV_GEN_FLAGS = 1 << 10,
  IRV_GEN_FACTS = 1 << 11, // attributes and metadata that promise something of a value
  IRV_GEN_POISON = 1 << 12,
  IRV_GEN_UNDEF = 1 << 13,
  IRV_GEN_IDIOMS = 1 << 14,
  IRV_GEN_VARIANTS = 1 << 15, // a copy of some code, with one difference
  IRV_GEN_INTRINSICS = 1 << 16,
  IRV_GEN_DIVISION = 1 << 17,
  IRV_GEN_ASSUMES = 1 << 18,
  IRV_GEN_FREEZES = 1 << 19,
  IRV_GEN_CASTS = 1 << 20,
  IRV_GEN_SELECTS = 1 << 21,
  IRV_GEN_ODD_WIDTHS = 1 << 22,
  IRV_GEN_VOLATILE = 1 << 23,
  IRV_GEN_ATOMICS = 1 << 24,
  IRV_GEN_HEAP = 1 << 25,
  IRV_GEN_ADDRESSES = 1 << 26, // pointers compared, and cast to integers
  IRV_GEN_AGGREGATES = 1 << 27,
  IRV_GEN_EXCEPTIONS = 1 << 28,
  IRV_GEN_INEXACT = 1 << 29, // flags and functions that leave a floating-point result open
  IRV_GEN_BULK = 1 << 30,    // memset, memcpy and memmove
} irv_gen_feature;

// A set of irv_gen_feature.
typedef uint32_t irv_gen_features;

// How a profile draws its cases.
typedef struct irv_gen_recipe {
  irv_gen_features focus;  // always on, and drawn more often
  irv_gen_features often;  // each on in most cases
  irv_gen_features seldom; // each on in a few
  uint8_t least_size;
  uint8_t most_size;
  uint8_t effect_percent; // how much of a case is there for its effects
  uint8_t share;          // of the default mix
} irv_gen_recipe;

extern const irv_gen_recipe irv_gen_recipes[IRV_NUM_PROFILES];

// Returns the features of one case.
irv_gen_features irv_gen_draw_features(irv_rng *rng, const irv_gen_recipe *recipe);
