// Blame: cutting a pipeline down to the one pass at fault, and the IR just before it.
#pragma once

#include "driver/triage/fault.h"

// Says whether the passes that follow may give a fault of this kind another message or other
// frames, or show it in another value.
bool irv_changes_downstream(irv_finding_kind kind);

// Returns, on the heap, a pipeline of one pass that shows the fault alone on `*before`, a module of
// the same context. Returns NULL if there is none, as when the fault lies in what an analysis kept
// from an earlier pass.
char *irv_blame(const irv_fault *fault, irv_module *module, irv_module **before);

// Returns the finding of wrong code that one pass of the subject's pipeline makes alone, or NULL.
// The pass is given by its name in the log of -opt-bisect-limit.
irv_finding *irv_fault_find_in_pass(const irv_fault *fault, const char *logged, irv_module *module);
