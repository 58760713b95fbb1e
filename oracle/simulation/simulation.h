// Proves that a target refines its source by running the two side by side, one region at a time,
// with loops cut at paired points and proved by induction. docs/proofs.md explains the method. It
// gives a proof or nothing: a failure is never a counterexample.
#pragma once

#include "ir/core/function.h"
#include "oracle/model/interface.h"
#include "oracle/smt/solver.h"

typedef struct irv_simulation_task {
  const irv_function *source;
  const irv_function *target;
  unsigned llvm;
  bool undef;         // arguments, memory and what callees give may be undef
  irv_solver *solver; // NULL for rewriting alone
  double seconds;
  double *work; // as in irv_query
} irv_simulation_task;

typedef struct irv_simulation {
  char *obstacle; // what stood in the way, or NULL if there is a proof
  bool vacuous;   // the source is plainly undefined on every input
  // The changed callees, of the source's module, that the proof takes to refine their sources.
  irv_function_list assumed;
} irv_simulation;

// Tries to prove a pair of one signature.
irv_simulation irv_simulate(const irv_simulation_task *task);

// Releases what a result holds.
void irv_simulation_free(irv_simulation *simulation);
