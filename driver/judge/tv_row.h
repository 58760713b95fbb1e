// One line of what `tv` prints: the verdict on a function or on a change to a global, or a finding
// of another kind.
#pragma once

#include "corpus/store/summary.h"
#include "oracle/model/interface.h"

// The verdict on a function. It owns all that it points to.
typedef struct irv_tv_row {
  char *function;
  char *file; // of the source code, if that is what was given
  irv_verdict verdict;
  irv_rung by;
  char *reason;
  char *counterexample;
  bool vacuous;
  uint64_t runs;
  bool internal;
  bool optnone;
  bool judged_earlier;
  irv_severity severity;
  char *departure;
  irv_coverage *coverage; // of `tested` and `bounded`
  char *pass;
  irv_paths assumes;
} irv_tv_row;

extern const irv_schema irv_tv_row_schema;

// Returns the row for a result, with copies of its texts.
irv_tv_row irv_tv_row_of(const char *function, const irv_refine_result *result);

// Each prints on standard output, for a person or as a line of JSON. Without `knows_pass`, a
// departure is one only if LLVM's own pass made the target.
void irv_tv_print_row(const irv_tv_row *row, bool knows_pass, bool json);
void irv_tv_print_change(const irv_module_change *change, bool json);
void irv_tv_print_finding(const char *function, irv_finding_kind kind, const char *message,
                          bool json);
