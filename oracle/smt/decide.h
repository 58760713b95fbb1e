// Decides formulas without quantifiers.
#pragma once

#include "oracle/smt/backend.h"

// Answers by `deadline`, on irv_solver_clock(). With IRV_SAT, stores a checked model in `*model`,
// which the caller frees.
irv_solver_answer irv_decide(irv_solver *solver, irv_term formula, double deadline,
                             irv_model **model);
