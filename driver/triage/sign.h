// The signatures by which reduced findings are grouped, and known from one run to the next.
#pragma once

#include "driver/triage/fault.h"

// Gives a reduced finding of `fault` its signature: its cause if it has one, or else what the pass
// did to its code.
void irv_sign(irv_finding *finding, const irv_fault *fault);

// Appends the findings of an earlier run, as irv_findings_load() does. One that an earlier release
// signed by other rules is listed under today's signature too.
bool irv_known_load(const char *folder, irv_findings *known, irv_buffer *error);
