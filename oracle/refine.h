// Does a target function refine its source? The oracle climbs a ladder, cheapest rung first:
// identity, testing, rewriting, Z3. docs/semantics.md says what each verdict promises.
#pragma once

#include "ir/core/function.h"
#include "oracle/verdict.h"

typedef struct irv_oracle irv_oracle;

typedef struct irv_refine_options {
  unsigned llvm;   // the release whose rules apply; a newer one counts as the newest known
  unsigned rungs;  // a set of irv_rung: those that may be climbed
  unsigned unroll; // iterations of each loop that the solver sees; 0 lets the oracle choose
  double timeout;  // CPU seconds for one function's solver queries together
  bool undef;      // arguments may be undef. Without it, a proof that leaves them out is `proved`.
  bool thorough;   // test many more inputs, as when one function matters more than throughput
  bool hasty;      // test fewer, as when another changed function costs less than the last inputs
  // The subject looks at one function at a time, so that private functions and variables can be
  // judged as if anyone might use them. It is implied for two functions of one module.
  bool local_view;
  uint64_t seed; // of the inputs that testing chooses
  // If set, the result depends on no clock: `timeout` limits the solver's counted work (see
  // irv_query), and the work done is added here.
  double *work;
} irv_refine_options;

// Returns what `tv` starts from: the newest release, every rung, undef arguments, 10 seconds.
irv_refine_options irv_refine_defaults(void);

typedef struct irv_refine_result {
  irv_verdict verdict;
  irv_rung by;   // the rung that gave the verdict, or none
  bool vacuous;  // the source is undefined on every input (`tested`, `unknown`: on all tried)
  bool internal; // the interpreter and the encoder disagree: irvet's own fault, told in `reason`
  uint64_t runs; // defined runs on which testing saw the two agree
  // One line, or NULL. wrong: what differs, in a fixed phrase fit for grouping. bounded: the
  // limit. unsupported: the construct. tested, unknown: why there is no more.
  char *reason;
  char *counterexample; // wrong or internal: lines with the inputs, then each side's values
  char *cause;          // wrong: as irv_tester_cause() gives it, or NULL
} irv_refine_result;

// Releases a result's text.
void irv_refine_result_free(irv_refine_result *result);

// Returns an oracle, which is cheap until it first needs Z3 and keeps no reference to any IR
// between calls. It belongs to the process that made it: after fork(), make another.
irv_oracle *irv_oracle_create(void);

// Stops the oracle's solver and frees it. NULL is allowed.
void irv_oracle_destroy(irv_oracle *oracle);

// Judges two valid functions with bodies, of one context and of one module or two. Across modules,
// globals correspond by name. Without the solver's rung, Z3 is still asked, briefly, to settle a
// differing run that the source's own choices might explain.
irv_refine_result irv_refine(irv_oracle *oracle, const irv_function *source,
                             const irv_function *target, const irv_refine_options *options);

// Says whether `function` can be judged on its own without `local_view`. One that is private to its
// module, and whose address is not taken, may rely on what its callers pass and ignore. It is
// judged through them, and irv_refine() calls it `unknown` rather than `wrong`.
bool irv_refine_stands_alone(const irv_function *function);
