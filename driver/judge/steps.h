// A pipeline, one pass at a time. Refinement composes, so a function is proved if each step that
// changes it is, and the last leads to the pipeline's real output.
#pragma once

#include "driver/judge/pair.h"
#include "driver/judge/proved_steps.h"
#include "driver/subject/subject.h"
#include "ir/support/map.h"

// What one process has found out about a source and its target. A zeroed one knows nothing.
typedef struct irv_step_cache {
  const irv_module *source, *target;
  irv_map proofs; // by a function's name
  IRV_VEC(struct irv_step_proof *) all;
} irv_step_cache;

typedef struct irv_step_judge {
  const irv_subject *subject; // which made the target; may be NULL
  irv_oracle *oracle;
  const irv_refine_options *options;
  irv_step_cache *cache;
  irv_proved_steps *proved;        // under these options; may be NULL
  unsigned jobs;                   // with more than one, workers take the steps
  void (*on_progress)(void *data); // is called between steps; may be NULL
  void *data;
} irv_step_judge;

// Betters a pair's result from end to end, if the subject has several passes: it becomes `proved`
// if each step is, or else names the `pass` at which the proof fails or the fault appears. The
// callees that a step assumes are proved by their own steps, unless `may_assume`.
void irv_judge_steps(const irv_step_judge *judge, const irv_pair *pair, bool may_assume,
                     irv_refine_result *result);

// Releases what a cache holds, and leaves it zeroed.
void irv_step_cache_free(irv_step_cache *cache);
