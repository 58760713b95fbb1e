// The checks on one traced function. Each appends at most one loss, and returns whether it did.
#pragma once

#include "checker/survival/trace.h"

// Looks for an instruction that lost its location, or took the place of one and has none.
bool irv_find_lost_location(const irv_trace *trace, irv_survival_report *report);

// Looks for a variable without a value, though its value was merely replaced.
bool irv_find_lost_variable(const irv_trace *trace, irv_survival_report *report);

// Looks for a clone without the attachment of its original.
bool irv_find_bare_clone(const irv_trace *trace, irv_survival_report *report);

// Looks for a difference, metadata and names aside, between the output and `plain`.
bool irv_find_changed_code(const irv_trace *trace, const irv_function *plain,
                           irv_survival_report *report);
