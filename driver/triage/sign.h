// The signatures by which reduced findings are grouped, and known from one run to the next.
#pragma once

#include "corpus/store/standing.h"
#include "driver/triage/wrong_step.h"

// Gives a reduced finding of `fault` its signature: its cause if it has one, or else what the pass
// did to its code.
void irv_sign(irv_finding *finding, const irv_fault *fault);

// Signs a signed finding again, by the one step of its pass that is wrong. It alters the
// step's modules.
void irv_sign_step(irv_finding *finding, const irv_fault *fault, const irv_wrong_step *step);

// Loads an earlier run, or a folder of findings, into a zeroed `known`, which must be freed either
// way. A finding that an earlier release signed by other rules is listed as today's would too.
bool irv_known_load(const char *folder, irv_known *known, irv_buffer *error);
