// A fault as something to look for again: in a smaller module, a shorter pipeline or another opt.
#pragma once

#include "corpus/reduce/reduce.h"
#include "driver/judge/validation.h"
#include "driver/triage/departure.h"

// A zeroed member that describes the fault stands for any.
typedef struct irv_fault {
  irv_subject subject;
  irv_finding_kind kind;
  const char *signature;
  const char *symptom;   // counts only beside `signature`
  const char *function;  // no other is judged
  irv_severity severity; // a milder finding is not the fault
  bool outside_bodies;   // it is a change to the module, and no function's
  bool keeps_departure;  // its cause must be that of `departure`, or if that is NULL, of none
  const irv_departure *departure;
  bool source_ends;      // a counterexample on which the source never returns does not count
  const char *blameless; // a pipeline whose passes are not to be blamed for it

  irv_oracle *oracle;
  irv_refine_options refine;
  const char *input;            // a stored counterexample, which is tried first
  irv_counterexample **current; // if set, it takes that one's place, and follows each finding
  // If set, is called between steps, and returns whether to go on.
  bool (*heartbeat)(void *data);
  void *data;
} irv_fault;

// Returns the fault of a finding, which must outlive it. The oracle climbs only as far as it did.
irv_fault irv_fault_of(const irv_finding *finding, const irv_subject *subject, irv_oracle *oracle);

// Returns a finding's source as a module of `context`, or NULL if it has none that can be read.
irv_module *irv_load_source(irv_context *context, const irv_finding *finding, unsigned llvm);

// Returns a new module with only the fault's function and what that reaches; or `module` itself, if
// the fault is no one function's.
irv_module *irv_fault_extract(const irv_fault *fault, irv_module *module);

// Returns the first finding of the fault in a module, or NULL if it has none.
irv_finding *irv_fault_find(const irv_fault *fault, irv_module *module);

// Returns the first finding that a fix should have ended too: the fault itself, or any
// crash, hang or invalid output. With none, `refusal` says why if the module could not be judged.
irv_finding *irv_fault_find_any(const irv_fault *fault, irv_module *module, irv_buffer *refusal);

// Says whether a module has the fault.
bool irv_fault_shows(const irv_fault *fault, irv_module *module);

// Gives a hang a short time limit, for searches whose result is then confirmed with the full one.
irv_fault irv_fault_hurried(const irv_fault *fault);

// Returns a smaller module with the fault, which `module` must have. `improved`, which
// may be NULL, is as for irv_reduce() but gets the fault's `data`.
irv_module *irv_fault_reduce(const irv_fault *fault, const irv_module *module,
                             void (*improved)(void *data, const irv_module *module));

// Returns the finding in a reduced module, or NULL. It looks as hard as `replay` will, and under
// the subject's full time limit.
irv_finding *irv_fault_confirm(const irv_fault *fault, irv_module *module);
