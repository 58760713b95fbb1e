// The verdicts of earlier runs, kept in a folder, so that a function is judged once for as long as
// nothing that its verdict rests on changes.
#pragma once

#include "driver/judge/pair.h"

// Its folder's name, within a run's.
#define IRV_VERDICT_CACHE_NAME "judged"

// A zeroed one, or one without a folder, keeps nothing. It must be zeroed anew, but for its folder,
// once a module that it has seen is freed.
typedef struct irv_verdict_cache {
  const char *folder;
  uint64_t hits;
  // The rest is private.
  const irv_module *source, *target;
  uint64_t modules_hash;
} irv_verdict_cache;

// As irv_pair_judge(). A verdict that found nothing wrong is kept, and is given again for the same
// pair, options and build of irvet. A file that is damaged, or of another format, counts as absent.
bool irv_pair_judge_once(irv_verdict_cache *cache, irv_oracle *oracle, const irv_pair *pair,
                         const irv_refine_options *options, irv_refine_result *result);

// Returns a hash of a named function and all that it reaches, but for its own name. What is known
// of a private function or variable rests on all its uses, anywhere: then this sets
// `rests_on_module`.
uint64_t irv_hash_of_reach(const irv_function *function, bool *rests_on_module);
