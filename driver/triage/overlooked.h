// Finds a rule that a pass has overlooked, where the counterexample shows none: a pair that would
// be right without the rule has that as its cause.
#pragma once

#include "driver/triage/fault.h"

// Says whether a pair is wrong. The fault's stored input is tried first.
bool irv_pair_is_wrong(const irv_fault *fault, const irv_pair *pair);

// Returns the oracle's verdict, likewise.
irv_refine_result irv_pair_rejudge(const irv_fault *fault, const irv_pair *pair);

// Returns the overlooked rule of a reduced, wrong pair in words, or NULL. Stores its cause, which
// is none for a rule that the oracle has no name for.
const char *irv_overlooked_rule(const irv_fault *fault, const irv_pair *pair, irv_cause *cause);
