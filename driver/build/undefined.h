// Findings of kind `undefined`: the user's program has undefined behaviour, and no pass is to
// blame.
#pragma once

#include "corpus/store/finding.h"
#include "driver/build/watch.h"
#include "ir/core/inst.h"

// Builds the program with sanitizers, named as -fsanitize takes them, and runs it for at most
// `seconds`. Returns the finding for their first report, or NULL. If they cannot be used, a
// sentence in `remarks` says why.
irv_finding *irv_sanitize(irv_watch *watch, const char *sanitizers, const char *run, double seconds,
                          irv_paths *remarks);

// Returns the finding for undefined behaviour that the interpreter met at an instruction of a
// unit's front-end IR.
irv_finding *irv_finding_of_undefined(const irv_unit *unit, const irv_inst *inst, const char *what,
                                      const char *details);
