// Triage turns a failing case into a bug report: it blames one pass, reduces the case, and sees
// which other releases have the fault.
#pragma once

#include "driver/triage/attribution.h"

typedef struct irv_triage_options {
  const irv_subject *subject;
  bool trusts_findings; // this run has written them, so each may give its own passes and arguments
  bool has_baseline;    // which has none of the faults, so that all are the user's
  irv_attribution *attribution;
  const irv_paths *triaged_ids;  // findings with these need no write-up
  void (*heartbeat)(void *data); // is called between steps
  void *data;
  bool counts_work; // in place of CPU time, so that the result repeats
} irv_triage_options;

// Returns a new finding for the same fault, whose `triage` says what was done. If the fault cannot
// be seen again, that is a copy.
irv_finding *irv_triage(const irv_finding *raw, const irv_triage_options *options);
