// Validating cases under a subject: run it, judge each function and what it did to the module, and
// make a finding of each fault.
#pragma once

#include "corpus/store/summary.h"
#include "driver/judge/pair.h"
#include "driver/subject/batch.h"
#include "oracle/debug_values/debug_values.h"

// What `on_progress` is told when no case is being judged.
#define IRV_BETWEEN_CASES SIZE_MAX

typedef struct irv_validation irv_validation;

// Zero is the default of all but `subject`, `oracle` and `refine`.
struct irv_validation {
  const irv_subject *subject;
  const irv_subject *baseline; // only what the subject does differently from it counts
  irv_module *given_target;    // is judged in the place of what the subject would make
  irv_oracle *oracle;
  irv_refine_options refine;
  bool twice;            // as in irv_batch_runner
  size_t survival_cases; // how many run once more, with synthetic metadata, to see what survives
  bool lost_variables;   // a variable that needlessly has no value there is a finding
  uint32_t debug_inputs; // on how many inputs the debug values of those cases are checked
  const char *debug_function; // if set, only this function's are
  bool frees_targets;         // no hook keeps a pair, so each target is freed once it is judged
  bool independent; // the cases have nothing to do with each other, so a finding holds only its own

  // The hooks, each of which may be NULL.
  void *data;
  // Is told that all cases before `done` are finished and that case `next` is begun. Returns
  // whether to go on.
  bool (*on_progress)(irv_validation *validation, size_t done, size_t next);
  // Stands in for irv_pair_judge().
  bool (*judge)(irv_validation *validation, const irv_pair *pair, irv_refine_result *result);
  // Is told each verdict, and whether the subject changed the function, or may have. `result` is
  // NULL if it does as the baseline does.
  void (*on_verdict)(irv_validation *validation, const irv_pair *pair,
                     const irv_refine_result *result, bool changed);
  // Is told each change outside function bodies. One without a name says that the module as a
  // whole could not be judged.
  void (*on_module_change)(irv_validation *validation, const irv_module_change *change);

  const irv_module *target; // for the hooks: what the subject made of the piece in hand
  irv_findings findings;    // the results, which the caller takes and frees
  irv_counters *counters;   // if set, gets `survival` and `also_in_baseline`
};

// Validates a piece of a batch. Returns false if `on_progress` stopped it.
bool irv_validate(irv_validation *validation, const irv_batch *batch, irv_piece piece);

// Validates all of a module, each function a case.
void irv_validate_module(irv_validation *validation, irv_module *module);

// Runs the baseline, if there is one, on a piece that the subject made `outcome` of.
irv_outcome irv_validation_baseline(const irv_validation *validation, const irv_piece *piece,
                                    const irv_outcome *outcome);

// If the cases are independent and a finding has this kind and signature, counts one more case of
// it and returns true. Generated code may show one loss thousands of times, and a finding is dear.
bool irv_count_again(irv_validation *validation, irv_finding_kind kind, const char *signature);

// Adds the finding for an outcome that is a failure, unless the baseline's is one of its kind.
void irv_validation_add_failure(irv_validation *validation, const irv_batch *batch,
                                const irv_piece *piece, const irv_outcome *outcome,
                                const irv_outcome *baseline);
