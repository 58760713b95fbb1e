// The suite `ir`: calls on a module's instructions, constants and metadata.
#pragma once

#include "checker/stress/suite.h"

extern const irv_stress_suite irv_stress_ir_suite;
