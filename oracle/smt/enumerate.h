// Decides a formula with few unknown bits by trying all their values, in vector registers. That is
// far quicker than Z3 for products and quotients of narrow numbers.
#pragma once

#include "oracle/smt/solver.h"

// Returns IRV_GAVE_UP at once if that would take more than about `seconds`, or if the formula has
// functions, floating point or terms past 64 bits. With IRV_SAT, stores a model in `*model`. If
// `work` is set, no clock is read, and the work done is added to it.
irv_solver_answer irv_enumerate(irv_term formula, double seconds, double *work, irv_model **model);
