// Does a target function refine its source? The oracle climbs a ladder, cheapest rung first:
// identity, testing, rewriting, Z3. docs/semantics.md says what each verdict promises.
#pragma once

#include "ir/core/function.h"
#include "ir/support/vec.h"
#include "oracle/counterexample.h"
#include "oracle/difference.h"
#include "oracle/verdict.h"

typedef struct irv_oracle irv_oracle;

typedef struct irv_refine_options {
  unsigned llvm; // the release whose rules apply; 0 for the one that the text shows, or the default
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
  // CPU seconds that testing may spend in search of inputs that reach what has changed. 0 is the
  // default: a few seconds if `thorough`, and otherwise about as long as the first runs took.
  double test_time;
  // If set, this input is tried before all else, whatever the rungs. It stays the caller's.
  const irv_counterexample *replay;
  bool seek_worst; // after a counterexample, look briefly for a worse one; `thorough` implies it
  bool as_written; // nothing is lowered first (see lower/lower.h), as when that has been done
  // A proof may take changed callees to refine their sources, and name them in `assumes`. The
  // caller must then see to it that each gets a verdict of its own.
  bool assume_callees;
  // The module's functions are cases that have nothing to do with each other, so none is tested
  // after calls of one that it does not reach.
  bool independent;
} irv_refine_options;

// Returns what `tv` starts from: the text's own release, every rung, undef arguments, 10 seconds.
irv_refine_options irv_refine_defaults(void);

// Returns the `test_time`, or the default for a thorough check. 0 is left as it is in a campaign.
double irv_refine_test_time(const irv_refine_options *options);

// How much of a change testing has seen.
typedef struct irv_coverage {
  uint32_t changed_blocks; // of the target: those that the source has none like
  uint32_t reached;        // of those, by a run that was judged
  uint64_t runs_discarded; // the source was undefined, or the run was inconclusive
  char *unreached;         // the labels of the rest, as "%if.then %7"; NULL if there are none
} irv_coverage;

typedef struct irv_refine_result {
  irv_verdict verdict;
  irv_rung by;        // the rung that gave the verdict, or none
  bool vacuous;       // the source is undefined on every input (`tested`, `unknown`: on all tried)
  bool differs_alone; // unknown: a private function differs on an input that no caller may give it
  bool internal; // the interpreter and the encoder disagree: irvet's own fault, told in `reason`
  uint64_t runs; // defined runs on which testing saw the two agree
  // One line, or NULL. wrong: what differs, in a fixed phrase fit for grouping. bounded: the
  // limit. unsupported: the construct. tested, unknown: why there is no more. suspect: what
  // differs, and what keeps that from being confirmed.
  char *reason;
  // wrong, internal and most suspects: lines with the inputs, then each side's values
  char *counterexample;
  char *cause;               // wrong: the phrase of a cause that groups (see irv_cause), or NULL
  irv_counterexample *input; // beside `counterexample`: the same as a value
  irv_difference_kind difference; // wrong, and a suspect on which the runs differ
  irv_cause cause_kind;           // wrong
  irv_severity severity;          // wrong
  irv_coverage coverage;          // tested, bounded
  // proved, or bounded by undef: the names of the callees that `assume_callees` has let it assume
  IRV_VEC(const irv_symbol *) assumes;
  char *pass; // for a caller that takes a pipeline apart: the one that this verdict is due to
} irv_refine_result;

// Releases what a result holds, and sets those fields to NULL.
void irv_refine_result_free(irv_refine_result *result);

// Returns an oracle, which is cheap until it first needs Z3 and keeps no reference to any IR
// between calls. It belongs to the process that made it: after fork(), make another.
irv_oracle *irv_oracle_create(void);

// Stops the oracle's solver and frees it. NULL is allowed.
void irv_oracle_destroy(irv_oracle *oracle);

// Judges two valid functions with bodies, of one context and of one module or two. Across modules,
// globals correspond by name. Without the solver's rung, Z3 is still asked, briefly, to settle a
// differing run that the source's own choices might explain. Meanwhile each module may have one
// more function (see call_sequence.h).
irv_refine_result irv_refine(irv_oracle *oracle, const irv_function *source,
                             const irv_function *target, const irv_refine_options *options);

// Judges a function that does not stand alone. Unless it is proved as it is, its verdict is the
// worst among the callers that do, whose inputs are aimed at it; the reason names the caller, and a
// counterexample is an input of that caller's. `target` may have changed its signature, or dropped
// it.
irv_refine_result irv_refine_through_callers(irv_oracle *oracle, const irv_function *source,
                                             const irv_module *target,
                                             const irv_refine_options *options);

// Says whether `function` can be judged on its own without `local_view`. One that is private to its
// module, and whose address is not taken, may rely on what its callers pass and ignore. It is
// judged through them, and irv_refine() calls it `unknown` rather than `wrong` or `suspect`.
bool irv_refine_stands_alone(const irv_function *function);
