// Faults of a whole back end, which show in many shapes of code and would else be many findings.
#pragma once

#include "driver/native/machine.h"
#include "ir/core/module.h"

// Says whether a function names its own processor or features.
bool irv_has_own_features(const irv_function *function);

// Returns in words such a fault that may explain why a function's code differs, or NULL.
// `has_feature_flags` says whether llc's arguments name a processor or features.
const char *irv_native_cause(const irv_native_machine *machine, const irv_function *function,
                             bool has_feature_flags);
