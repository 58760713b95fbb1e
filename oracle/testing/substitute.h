// Whether a target may hand out one function where its source hands out another, as after
// mergefunc.
#pragma once

#include "ir/core/function.h"
#include "ir/support/vec.h"

struct irv_test_options;

typedef struct irv_substitute {
  const irv_function *source, *target;
  bool is_allowed;
} irv_substitute;

// What has been found out for one pair of functions under test.
typedef struct irv_substitutes {
  const struct irv_test_options *options; // of that pair
  IRV_VEC(irv_substitute) known;
} irv_substitutes;

// Says whether `target` is what has become of the definition `source`, or else agrees with it in
// tests.
bool irv_may_stand_for(irv_substitutes *substitutes, const irv_function *source,
                       const irv_function *target);
