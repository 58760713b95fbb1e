// The pass `dag`, which takes each reachable block through all phases and raises it back to IR.
#pragma once

#include "ir/passes/pass.h"

extern const irv_pass irv_dag_pass;
