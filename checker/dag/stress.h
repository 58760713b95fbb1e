// The SelectionDAG's suite for the stress tester.
#pragma once

#include "checker/stress/suite.h"

extern const irv_stress_suite irv_stress_dag_suite;
