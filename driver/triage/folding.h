// A constant that is folded wrongly breaks whatever uses it, each time with other symptoms.
#pragma once

#include "driver/triage/fault.h"

// If a reduced module has an operation on constants on which the subject fails even with nothing
// around it, returns that finding. `fault` and `module` then become its own, and the finding must
// outlive `fault`. Otherwise it returns NULL and changes neither.
irv_finding *irv_fault_in_folding(irv_fault *fault, irv_module **module);
