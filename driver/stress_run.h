// A run of the stress tester on every core, which ends at its first finding.
#pragma once

#include "checker/stress/stress.h"
#include "corpus/store/summary.h"

typedef struct irv_stress_plan {
  uint64_t seed;
  uint64_t steps; // the run ends at whichever of these two comes first
  double seconds;
  unsigned jobs;
  const irv_llvm *llvm;
  bool no_shrink;
} irv_stress_plan;

// Runs the plan, with progress on stderr. It adds to `counters`, and stores the finding or NULL.
// Returns false if it cannot run.
bool irv_stress_carry_out(const irv_stress_plan *plan, irv_counters *counters,
                          irv_finding **finding, irv_buffer *error);
