// Triage turns a failing case into a bug report: it blames one pass, reduces the case, and sees
// which other releases have the fault.
#pragma once

#include "driver/triage/fault.h"

typedef struct irv_triage_options {
  const irv_subject *subject; // the finding gives the pipeline
  irv_oracle *oracle;
  const json_t *have;       // an object whose keys are the IDs that need no write-up; may be NULL
  void (*beat)(void *data); // is called between steps; may be NULL
  void *data;
  bool counts_work; // in place of CPU time, so that the result repeats
} irv_triage_options;

// Returns a new finding for the same fault, whose "triage" says what was done. If the fault cannot
// be seen again, that is a copy.
irv_finding *irv_triage(const irv_finding *raw, const irv_triage_options *options);
