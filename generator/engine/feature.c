#include "generator/engine/feature.h"

#define F(name) IRV_GEN_##name
#define SCALAR_OFTEN (F(FLAGS) | F(IDIOMS) | F(TWINS) | F(INTRINSICS) | F(CASTS) | F(SELECTS))
#define SCALAR_SELDOM (F(FACTS) | F(POISON) | F(UNDEF) | F(ASSUMES) | F(FREEZES) | F(DIVISION))

const irv_gen_recipe irv_gen_recipes[IRV_NUM_PROFILES] = {
    [IRV_PROFILE_INT] = {0, SCALAR_OFTEN | F(ODD_WIDTHS) | F(DIVISION), SCALAR_SELDOM | F(BRANCHES),
                         2, 9, 0, 30},
    [IRV_PROFILE_FP] = {F(FLOATS), SCALAR_OFTEN,
                        SCALAR_SELDOM | F(BRANCHES) | F(INEXACT) | F(CALLS) | F(ODD_WIDTHS) |
                            F(VECTORS),
                        2, 7, 0, 13},
    [IRV_PROFILE_VEC] = {F(VECTORS), SCALAR_OFTEN | F(POISON),
                         SCALAR_SELDOM | F(FLOATS) | F(MEMORY) | F(ODD_WIDTHS) | F(BRANCHES), 2, 8,
                         10, 14},
    [IRV_PROFILE_MEM] = {F(MEMORY), F(FLAGS) | F(TWINS) | F(FACTS) | F(BULK) | F(SELECTS),
                         SCALAR_OFTEN | SCALAR_SELDOM | F(BRANCHES) | F(CALLS) | F(VOLATILE) |
                             F(ATOMICS) | F(HEAP) | F(ADDRESSES) | F(AGGREGATES) | F(FLOATS) |
                             F(VECTORS),
                         3, 11, 55, 15},
    [IRV_PROFILE_CFG] = {F(BRANCHES), SCALAR_OFTEN | F(TANGLES) | F(DIVISION),
                         SCALAR_SELDOM | F(MEMORY) | F(CALLS) | F(EXCEPTIONS) | F(ODD_WIDTHS) |
                             F(FLOATS) | F(LOOPS) | F(VOLATILE),
                         4, 14, 25, 10},
    [IRV_PROFILE_LOOP] = {F(LOOPS), F(FLAGS) | F(MEMORY) | F(CASTS) | F(SELECTS),
                          SCALAR_OFTEN | SCALAR_SELDOM | F(BRANCHES) | F(TANGLES) | F(CALLS) |
                              F(FLOATS) | F(ODD_WIDTHS) | F(VECTORS),
                          6, 15, 30, 9},
    [IRV_PROFILE_IPO] = {F(HELPERS), F(FLAGS) | F(TWINS) | F(FACTS) | F(MEMORY) | F(SELECTS),
                         SCALAR_OFTEN | SCALAR_SELDOM | F(BRANCHES) | F(CALLS) | F(VOLATILE) |
                             F(HEAP) | F(ADDRESSES) | F(AGGREGATES) | F(BULK) | F(FLOATS),
                         4, 14, 25, 6},
    [IRV_PROFILE_META] = {F(MEMORY) | F(EXPRESSIONS) | F(FACTS),
                          SCALAR_OFTEN | F(BRANCHES) | F(CALLS) | F(HELPERS) | F(ADDRESSES),
                          SCALAR_SELDOM | F(LOOPS) | F(AGGREGATES) | F(FLOATS) | F(VECTORS) |
                              F(BULK),
                          5, 16, 35, 2},
    [IRV_PROFILE_ARC] = {F(ARC), F(CALLS) | F(BRANCHES) | F(SELECTS) | F(ADDRESSES),
                         F(MEMORY) | F(LOOPS) | F(TANGLES) | F(FACTS), 3, 12, 55, 1},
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
