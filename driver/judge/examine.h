// Examining cases under a subject: run it, judge each function, and make a finding of each fault.
#pragma once

#include "driver/judge/pair.h"
#include "driver/subject/batch.h"

// What `at` is told when no case is being judged.
#define IRV_BETWEEN_CASES SIZE_MAX

typedef struct irv_exam irv_exam;

// Zero is the default of all but `subject`, `oracle` and `refine`.
struct irv_exam {
  const irv_subject *subject;
  const irv_subject *baseline; // only what the subject does differently from it counts
  irv_oracle *oracle;
  irv_refine_options refine;
  bool twice; // as in irv_batch_runner
  size_t
      survival_cases; // how many are run once more, with synthetic metadata, to see what survives
  bool is_brief;      // no hook keeps a pair, so each target is freed once it is judged
  bool independent; // the cases have nothing to do with each other, so a finding holds only its own

  void *data;
  // Is told that all cases before `done` are finished and that case `next` is begun. Returns
  // whether to go on.
  bool (*at)(irv_exam *exam, size_t done, size_t next);
  // Stands in for irv_pair_judge().
  bool (*judge)(irv_exam *exam, const irv_pair *pair, irv_refine_result *result);
  // Is told each verdict, and whether the subject changed the function. `result` is NULL if it
  // does as the baseline does.
  void (*tell)(irv_exam *exam, const irv_pair *pair, const irv_refine_result *result, bool changed);

  // The results, which the caller takes and frees.
  irv_findings findings;
  json_t *counters; // if the caller set it to an object: "survival", "also_in_baseline"
};

// Examines a piece of a batch. Returns false if `at` stopped it.
bool irv_examine(irv_exam *exam, const irv_batch *batch, irv_piece piece);

// Examines all of a module, each function a case.
void irv_examine_module(irv_exam *exam, irv_module *module);

// Runs the baseline, if there is one, on a piece that the subject made `outcome` of.
irv_outcome irv_exam_baseline(const irv_exam *exam, const irv_piece *piece,
                              const irv_outcome *outcome);

// Adds the finding for an outcome that is a failure, unless the baseline's is one of its kind.
void irv_exam_add_failure(irv_exam *exam, const irv_batch *batch, const irv_piece *piece,
                          const irv_outcome *outcome, const irv_outcome *baseline);

// Returns the finding for a verdict that is wrong or internal. Its files hold the two modules.
// With no `target`, it is about machine code.
irv_finding *irv_finding_of_verdict(const irv_subject *subject, const irv_pair *pair,
                                    const irv_refine_options *options,
                                    const irv_refine_result *result, const irv_module *source,
                                    const irv_module *target);

// Returns a finding against `subject` whose source is `source`. `function` may be NULL.
irv_finding *irv_finding_against(const irv_subject *subject, irv_finding_kind kind,
                                 const char *signature, const char *message,
                                 const irv_module *source, const irv_function *function);
