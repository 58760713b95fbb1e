#include "generator/engine/feature.h"

#define F(name) IRV_GEN_##name
#define SCALAR_OFTEN (F(FLAGS) | F(IDIOMS) | F(VARIANTS) | F(INTRINSICS) | F(CASTS) | F(SELECTS))
#define SCALAR_SELDOM (F(FACTS) | F(POISON) | F(UNDEF) | F(ASSUMES) | F(FREEZES) | F(DIVISION))

const irv_gen_recipe irv_gen_recipes[IRV_NUM_PROFILES] = {
    [IRV_PROFILE_INT] = {.often = SCALAR_OFTEN | F(ODD_WIDTHS) | F(DIVISION),
                         .seldom = SCALAR_SELDOM | F(BRANCHES),
                         .least_size = 2,
                         .most_size = 9,
                         .share = 30},
    [IRV_PROFILE_FP] = {.focus = F(FLOATS),
                        .often = SCALAR_OFTEN,
                        .seldom = SCALAR_SELDOM | F(BRANCHES) | F(INEXACT) | F(CALLS) |
                                  F(ODD_WIDTHS) | F(VECTORS),
                        .least_size = 2,
                        .most_size = 7,
                        .share = 13},
    [IRV_PROFILE_VEC] = {.focus = F(VECTORS),
                         .often = SCALAR_OFTEN | F(POISON),
                         .seldom =
                             SCALAR_SELDOM | F(FLOATS) | F(MEMORY) | F(ODD_WIDTHS) | F(BRANCHES),
                         .least_size = 2,
                         .most_size = 8,
                         .effect_percent = 10,
                         .share = 14},
    [IRV_PROFILE_MEM] = {.focus = F(MEMORY),
                         .often = F(FLAGS) | F(VARIANTS) | F(FACTS) | F(BULK) | F(SELECTS),
                         .seldom = SCALAR_OFTEN | SCALAR_SELDOM | F(BRANCHES) | F(CALLS) |
                                   F(VOLATILE) | F(ATOMICS) | F(HEAP) | F(ADDRESSES) |
                                   F(AGGREGATES) | F(FLOATS) | F(VECTORS),
                         .least_size = 3,
                         .most_size = 11,
                         .effect_percent = 55,
                         .share = 15},
    [IRV_PROFILE_CFG] = {.focus = F(BRANCHES),
                         .often = SCALAR_OFTEN | F(TANGLES) | F(DIVISION),
                         .seldom = SCALAR_SELDOM | F(MEMORY) | F(CALLS) | F(EXCEPTIONS) |
                                   F(ODD_WIDTHS) | F(FLOATS) | F(LOOPS) | F(VOLATILE),
                         .least_size = 4,
                         .most_size = 14,
                         .effect_percent = 25,
                         .share = 10},
    [IRV_PROFILE_LOOP] = {.focus = F(LOOPS),
                          .often = F(FLAGS) | F(MEMORY) | F(CASTS) | F(SELECTS),
                          .seldom = SCALAR_OFTEN | SCALAR_SELDOM | F(BRANCHES) | F(TANGLES) |
                                    F(CALLS) | F(FLOATS) | F(ODD_WIDTHS) | F(VECTORS),
                          .least_size = 6,
                          .most_size = 15,
                          .effect_percent = 30,
                          .share = 9},
    [IRV_PROFILE_IPO] = {.focus = F(HELPERS),
                         .often = F(FLAGS) | F(VARIANTS) | F(FACTS) | F(MEMORY) | F(SELECTS),
                         .seldom = SCALAR_OFTEN | SCALAR_SELDOM | F(BRANCHES) | F(CALLS) |
                                   F(VOLATILE) | F(HEAP) | F(ADDRESSES) | F(AGGREGATES) | F(BULK) |
                                   F(FLOATS),
                         .least_size = 4,
                         .most_size = 14,
                         .effect_percent = 25,
                         .share = 6},
    [IRV_PROFILE_META] = {.focus = F(MEMORY) | F(EXPRESSIONS) | F(FACTS),
                          .often =
                              SCALAR_OFTEN | F(BRANCHES) | F(CALLS) | F(HELPERS) | F(ADDRESSES),
                          .seldom = SCALAR_SELDOM | F(LOOPS) | F(AGGREGATES) | F(FLOATS) |
                                    F(VECTORS) | F(BULK),
                          .least_size = 5,
                          .most_size = 16,
                          .effect_percent = 35,
                          .share = 2},
    [IRV_PROFILE_ARC] = {.focus = F(ARC),
                         .often = F(CALLS) | F(BRANCHES) | F(SELECTS) | F(ADDRESSES),
                         .seldom = F(MEMORY) | F(LOOPS) | F(TANGLES) | F(FACTS),
                         .least_size = 3,
                         .most_size = 12,
                         .effect_percent = 55,
                         .share = 1},
};

// Returns 32 bits, each set with a chance of one in two.
static uint32_t coins(irv_rng *rng) { return (uint32_t)irv_rng_next(rng); }

irv_gen_features irv_gen_draw_features(irv_rng *rng, const irv_gen_recipe *recipe) {
  const uint32_t a = coins(rng), b = coins(rng), c = coins(rng);
  const uint32_t five_in_eight = a | (b & c);
  const uint32_t d = coins(rng), e = coins(rng);
  const uint32_t one_in_four = d & e;
  return recipe->focus | (recipe->often & five_in_eight) | (recipe->seldom & one_in_four);
}
