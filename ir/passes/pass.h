// The pass manager. A pass works on a function or a module, and says what it changed.
#pragma once

#include "ir/analysis/cfg.h"
#include "ir/core/module.h"
#include "ir/support/buffer.h"

#include <stdio.h>

// What one run of a pass did, and so what it preserved.
typedef enum irv_change {
  IRV_UNCHANGED,
  IRV_CHANGED_INSTRUCTIONS, // blocks and edges are as they were, so an irv_cfg still holds
  IRV_CHANGED_CFG,
} irv_change;

typedef struct irv_rule_set irv_rule_set;
typedef struct irv_pass irv_pass;

// Checks a module after `pass` changed it. To stop the pipeline, it says why and returns false.
typedef bool irv_verify_hook(void *data, const irv_module *module, const irv_pass *pass,
                             irv_buffer *error);

// Checks a SelectionDAG after a phase of the pass `dag`, likewise.
struct irv_dag;
typedef bool irv_dag_verify_hook(void *data, const struct irv_dag *dag, const char *phase,
                                 irv_buffer *error);

// What the caller of a pipeline chooses. Zero is the default throughout.
typedef struct irv_pass_options {
  FILE *trace; // where passes say what they rewrite
  irv_verify_hook *verify;
  irv_dag_verify_hook *verify_dag;
  void *verify_data;
  const irv_rule_set *rules; // for `peephole` and `dag`; NULL for the shipped ones
  bool no_arc_optimisation;  // switches `objc-arc-expand` off
} irv_pass_options;

// What a pass is given while it runs.
typedef struct irv_pass_run {
  const irv_pass *pass;
  const irv_pass_options *options;
  const irv_rule_set *rules; // the options' rules, or the shipped ones if the pass `uses_rules`
  irv_cfg cfg;               // private: see irv_pass_cfg()
  irv_buffer *error;         // a pass that cannot go on writes why here, which ends the pipeline
} irv_pass_run;

// Exactly one of the two functions is set.
struct irv_pass {
  const char *name;
  const char *summary;
  irv_change (*on_function)(irv_pass_run *run, irv_function *function);
  irv_change (*on_module)(irv_pass_run *run, irv_module *module);
  bool uses_rules;
};

// Returns the control flow of `function`. It is kept for later passes until one changes the CFG.
const irv_cfg *irv_pass_cfg(irv_pass_run *run, const irv_function *function);

// If tracing is on, writes one line: the pass, the function, `inst`, and what becomes of it.
void irv_pass_trace(const irv_pass_run *run, const irv_inst *inst, const char *format, ...)
    IRV_PRINTF(3, 4);

// Runs passes in order, and stores the greatest change in `change`, which may be NULL. Returns
// false, with the cause in `error`, if a pass or a verify hook failed.
bool irv_passes_run(const irv_pass *const *passes, size_t count, irv_module *module,
                    const irv_pass_options *options, irv_change *change, irv_buffer *error);
