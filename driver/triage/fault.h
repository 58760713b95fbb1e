// A fault as something to look for again: in a smaller module, a shorter pipeline or another opt.
#pragma once

#include "corpus/reduce/reduce.h"
#include "driver/judge/examine.h"

typedef struct irv_fault {
  irv_subject subject;
  irv_finding_kind kind;
  const char *signature; // NULL for any
  irv_oracle *oracle;
  irv_refine_options refine;
  bool source_ends;            // a counterexample on which the source never returns does not count
  struct irv_witness *witness; // if set, its input is tried first, and it learns from each finding
  // If set, is called between steps, and returns whether to go on.
  bool (*pulse)(void *data);
  void *data;
} irv_fault;

// Says whether findings of a kind are told apart by their reduced code, rather than by a message.
bool irv_is_grouped_by_shape(irv_finding_kind kind);

// Returns the fault of a finding, which must outlive it. The oracle climbs only as far as it did.
irv_fault irv_fault_of(const irv_finding *finding, const irv_subject *subject, irv_oracle *oracle);

// Returns the first finding of the fault in a module, or NULL if it has none.
irv_finding *irv_fault_find(const irv_fault *fault, irv_module *module);

// Returns the first finding that a fix should have ended too: the fault itself, or any
// crash, hang or invalid output. With none, `refusal` says why if the module could not be judged.
irv_finding *irv_fault_find_any(const irv_fault *fault, irv_module *module, irv_buffer *refusal);

// Says whether a module has the fault.
bool irv_fault_shows(const irv_fault *fault, irv_module *module);

// Gives a hang a short time limit, for searches whose result is then confirmed with the full one.
irv_fault irv_fault_hurried(const irv_fault *fault);

// Returns a smaller module with the fault, which `module` must have. `function` may be NULL.
// `improved`, which may be too, is as for irv_reduce() but gets the fault's `data`.
irv_module *irv_fault_reduce(const irv_fault *fault, const irv_module *module, const char *function,
                             void (*improved)(void *data, const irv_module *module));

// Returns the finding in a reduced module, or NULL. It looks as hard as `replay` will, and under
// the subject's full time limit.
irv_finding *irv_fault_confirm(const irv_fault *fault, irv_module *module);
