// Planted faults, which show that irvet's own checks can fail. They exist only in a build with
// IRVET_FAULTS, where the environment variable IRVET_FAULT names the one that is on.
#pragma once

#include "ir/support/compiler.h"

#ifdef IRVET_FAULTS
// Says whether the fault called `name` is switched on.
bool irv_fault_is_on(const char *name);
#define IRV_FAULT(name) irv_fault_is_on(name)
#else
#define IRV_FAULT(name) false
#endif
