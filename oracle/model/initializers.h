// Whether a constant of a target module may stand for one of its source. Private globals may have
// been renamed, and those whose address means nothing may have been merged.
#pragma once

#include "oracle/model/startup.h"
#include "oracle/refine.h"

typedef struct irv_global_pair {
  const irv_global *source, *target;
} irv_global_pair;

// One comparison of two modules. Zero it, and set the first two fields.
typedef struct irv_constant_matcher {
  unsigned llvm;
  const irv_startup *startup; // what the source's dropped constructors wrote
  irv_map forward, backward;  // the globals that are taken to stand for each other
  IRV_VEC(irv_global_pair) work;
  irv_oracle *oracle; // for a function that has taken another's place
  irv_verdict verdict;
} irv_constant_matcher;

// Compares two constants, either of which may be NULL, and the private variables that they point
// to. Each such variable is looked at only once. Returns `proved`, `tested`, `suspect` or `wrong`.
irv_verdict irv_match_constants(irv_constant_matcher *matcher, const irv_value *source,
                                const irv_value *target);

// Releases the storage.
void irv_constant_matcher_free(irv_constant_matcher *matcher);

// Returns the global that a constant points into, through aliases that cannot be replaced, and adds
// the distance to `offset`. Returns NULL for any other constant.
const irv_global *irv_pointee_of(const irv_layout *layout, const irv_value *pointer,
                                 uint64_t *offset);
