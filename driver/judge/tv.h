// Translation validation of files: every function climbs the whole ladder, in worker processes.
#pragma once

#include "driver/subject/subject.h"
#include "oracle/refine.h"

typedef struct irv_tv_options {
  const char *source_path;
  const char *target_path;    // or NULL
  const irv_subject *subject; // or NULL. With neither, the source holds @src and @tgt.
  const char *function;       // only this one; or NULL
  const char *name;  // of the source code that the IR is of, which may define nothing; or NULL
  const char *cache; // the folder of an irv_verdict_cache; or NULL
  irv_refine_options refine;
  bool lost_variables; // as in irv_validation
  unsigned jobs;
  bool json;
} irv_tv_options;

typedef struct irv_tv_totals {
  size_t verdicts[IRV_NUM_VERDICTS]; // on functions, and on changes outside their bodies
  size_t findings;                   // of other kinds than `wrong`
  size_t judged_earlier;
  bool has_open_assumption; // a proof assumes a callee that was not judged
  bool interrupted;
} irv_tv_totals;

// Prints a verdict for each function on standard output, in the source's order, and adds to the
// counts, which it prints too unless the options have a `name`.
// Returns false, with a message in `error`, if the input is bad or holds nothing to judge.
bool irv_tv(const irv_tv_options *options, irv_tv_totals *totals, irv_buffer *error);

// Prints the counts as a line.
void irv_tv_print_totals(const irv_tv_totals *totals);
