// One run of a subject on a module, and what came of it.
#pragma once

#include "driver/subject/subject.h"

typedef enum irv_outcome_status {
  IRV_OUTCOME_RAN,     // `target` is valid IR; from llc, what `process.out` runs, or NULL
  IRV_OUTCOME_FAILED,  // a finding of `kind`
  IRV_OUTCOME_REFUSED, // nothing can be said: the subject or irvet cannot read the other's text
} irv_outcome_status;

// Release it with irv_outcome_free(), which leaves `target` to its context.
typedef struct irv_outcome {
  irv_outcome_status status;
  irv_finding_kind kind;
  irv_module *target;
  char *message;      // one line, unless it ran
  char *signature;    // if it failed: the message and top frames, without names and numbers
  char *symptom;      // of a crash that gave no cause: "signal 11"
  bool only_together; // no part of the piece has this outcome alone, and each has had its own
  irv_process_result process;
} irv_outcome;

// Runs the subject on `source` for at most `seconds` of CPU time. The target is a new module of the
// same context. A source with no data layout gets the one that opt infers from its triple or its
// arguments. `extra` is as for irv_subject_exec().
irv_outcome irv_subject_run(const irv_subject *subject, irv_module *source, const char *extra,
                            double seconds);

// Makes an outcome a failure. It takes `message`, which is on the heap.
void irv_outcome_fail(irv_outcome *outcome, irv_finding_kind kind, char *message);

// Releases its texts.
void irv_outcome_free(irv_outcome *outcome);

// Returns a module's text for release `llvm`, on the heap; in the newest spelling if it has no
// other.
char *irv_module_text(const irv_module *module, unsigned llvm);
