// A run of the stress tester on every core, which ends at its first finding.
#pragma once

#include "checker/stress/stress.h"
#include "corpus/store/finding.h"

typedef struct irv_stress_plan {
  uint64_t seed;
  uint64_t steps; // the run ends at whichever of these two comes first
  double seconds;
  unsigned jobs;
  const irv_llvm *llvm;
  bool no_shrink;
} irv_stress_plan;

// Runs the plan, with progress on stderr. It adds "steps", "episodes", "cpu_seconds", "actions" and
// "events" to `summary`, and stores the finding or NULL. Returns false if it cannot run.
bool irv_stress_carry_out(const irv_stress_plan *plan, json_t *summary, irv_finding **finding,
                          irv_buffer *error);
