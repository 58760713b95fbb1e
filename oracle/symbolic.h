// The ladder's last two rungs: rewriting, and the solver.
#pragma once

#include "oracle/refine.h"
#include "oracle/smt/solver.h"
#include "oracle/testing/tester.h"

typedef struct irv_symbolic_task {
  const irv_function *source;
  const irv_function *target;
  const irv_refine_options *options;
  irv_solver *solver; // NULL for rewriting alone
  irv_tester *tester; // loaded with the pair; NULL if it cannot run them
  double seconds;
  bool proved_without_undef; // by a lower rung
  bool known_defined;        // the source is, on some input
  // If given, only a counterexample with its arguments, and its choices for the target, is sought.
  const irv_input *input;
} irv_symbolic_task;

// Returns the verdict: `unknown` or `unsupported` if there is none. With `wrong` or `internal`, the
// tester has judged the counterexample last, and has the explanation. With `suspect`, it has kept
// it.
irv_refine_result irv_symbolic_judge(const irv_symbolic_task *task);
