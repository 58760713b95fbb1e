// Do locations, variables and attachments survive a pass? Annotate a module, run the pass on it,
// and compare. Only what no rule of LLVM's HowToUpdateDebugInfo excuses is a loss; docs/survival.md
// has the rules.
#pragma once

#include "ir/core/module.h"
#include "ir/support/vec.h"

// Returns a copy of a module in which each instruction has a location, a name and an attachment of
// its own, each value a variable, and each stack slot one that lives in it. Any debug info that it
// had is gone. The copy is ordinary IR: it may be printed and read back, and its functions may be
// extracted, before it is compared.
irv_module *irv_survival_annotate(const irv_module *module);

typedef enum irv_loss_kind {
  IRV_LOSS_DEBUG_LOC,
  IRV_LOSS_METADATA,
  IRV_LOSS_VARIABLE, // a variable has no value, though it could have: only a loss of quality
} irv_loss_kind;

// The signature of every IRV_LOSS_VARIABLE.
#define IRV_LOST_VARIABLE_SIGNATURE "a replaced value's variable is lost"

typedef struct irv_loss {
  irv_loss_kind kind;
  char *signature; // for grouping: it holds no name, width or constant
  char *message;   // one line, which quotes the instructions
  bool is_certain; // no series of passes can come to it by steps that are each allowed
} irv_loss;

// What became of one kind of metadata. "Merged" is a location of line 0, a variable that is now
// computed from other values, or an attachment whose contents changed.
typedef struct irv_survival_row {
  char *kind; // "location", "variable", "custom", "named", or an attachment's kind, as "!range"
  uint64_t kept;
  uint64_t merged;
  uint64_t dropped;
} irv_survival_row;

// A zeroed one is empty.
typedef struct irv_survival_report {
  IRV_VEC(irv_loss) losses;
  IRV_VEC(irv_survival_row) rows;
  bool wants_lost_variables; // set by the caller; without it they are only counted in `rows`
} irv_survival_report;

// Compares a definition of an annotated module with what a pass made of it. It adds to the report's
// rows, and appends at most one loss of each kind. `plain`, unless it is NULL, is what the pass
// made of the function without the annotations: its code must be the same. All are valid, and of
// one context.
void irv_survival_compare(const irv_function *before, const irv_function *after,
                          const irv_function *plain, irv_survival_report *report);

// Likewise for what belongs to no function: named metadata.
void irv_survival_compare_modules(const irv_module *before, const irv_module *after,
                                  irv_survival_report *report);

// Returns the row of a kind, first adding it if need be. Rows move when one is added.
irv_survival_row *irv_survival_row_of(irv_survival_report *report, const char *kind);

// Appends a loss. It takes both strings, which are on the heap.
void irv_survival_add_loss(irv_survival_report *report, irv_loss_kind kind, char *signature,
                           char *message);

// Removes the losses, and keeps the rows.
void irv_survival_clear_losses(irv_survival_report *report);

// Releases a report and leaves it empty.
void irv_survival_report_free(irv_survival_report *report);
