// From a program that misbehaves when it is optimised to a reduced finding.
#pragma once

#include "corpus/store/store.h"
#include "driver/build/tools.h"

typedef struct irv_bisect_options {
  const char *build;    // a shell command
  const char *run;      // likewise
  double build_seconds; // the limit of one build, by the wall clock
  double run_seconds;   // that of the unoptimised run, in CPU time
  irv_tools tools;
} irv_bisect_options;

typedef enum irv_bisect_ending {
  IRV_BISECT_INTERRUPTED,
  IRV_BISECT_FOUND,  // the store has a finding
  IRV_BISECT_SAME,   // optimisation makes no difference to the run
  IRV_BISECT_VARIES, // the run varies by itself
  IRV_BISECT_FAILED, // the build or the run cannot be used
} irv_bisect_ending;

// Searches, with progress on standard error, and keeps in `store` the best finding so far. However
// it ends, it leaves the build as an ordinary one would. An ending without a finding has its reason
// in `reason`.
irv_bisect_ending irv_bisect(const irv_bisect_options *options, irv_store *store,
                             irv_buffer *reason);
