// The strategy. Most formulas are easy, so each is first given to Z3 whole, briefly. One that is
// not is split into cases for the simplifier, and what that leaves gets the rest of the time.
#include "oracle/smt/decide.h"

#include "oracle/smt/abstraction.h"
#include "oracle/smt/cases.h"

// In CPU seconds.
static const double FIRST_TRY = 0.03;

enum { MAX_SPLIT_DEPTH = 6 };

// Asks Z3 about ever closer abstractions.
static irv_solver_answer refine(irv_solver *solver, irv_term formula, double deadline,
                                irv_model **model) {
  if (irv_term_is_false(formula)) return IRV_UNSAT;
  irv_abstraction abstraction;
  irv_abstraction_init(&abstraction, formula);
  irv_solver_answer answer = IRV_GAVE_UP;
  for (bool again = true; again;) {
    irv_model *candidate = irv_model_new(formula->graph);
    answer = irv_backend_check(solver, abstraction.formula, deadline, candidate);
    if (answer == IRV_SAT) irv_abstraction_complete(&abstraction, candidate);
    if (answer == IRV_SAT && irv_term_is_true(irv_model_eval(candidate, formula))) {
      *model = candidate;
      break;
    }
    again = answer == IRV_SAT && irv_abstraction_refine(&abstraction, candidate);
    if (answer == IRV_SAT) answer = IRV_GAVE_UP;
    irv_model_free(candidate);
  }
  irv_abstraction_free(&abstraction);
  return answer;
}

static irv_solver_answer decide(irv_solver *solver, irv_term formula, double deadline,
                                unsigned depth, irv_model **model);

// Takes the cases in turn. One without an answer ends the attempt.
static irv_solver_answer decide_cases(irv_solver *solver, irv_term formula,
                                      const irv_term_list *conditions, double deadline,
                                      unsigned depth, irv_model **model) {
  irv_solver_answer answer = IRV_UNSAT;
  for (size_t i = 0; i < conditions->count && answer == IRV_UNSAT; i++) {
    if (irv_solver_clock(solver) > deadline) return IRV_OUT_OF_TIME;
    answer = decide(solver, irv_bv_and(conditions->items[i], formula), deadline, depth + 1, model);
  }
  return answer;
}

static irv_solver_answer decide(irv_solver *solver, irv_term formula, double deadline,
                                unsigned depth, irv_model **model) {
  formula = irv_propagate(formula);
  const double start = irv_solver_clock(solver);
  irv_solver_answer answer = refine(solver, formula, IRV_MIN(start + FIRST_TRY, deadline), model);
  if (answer != IRV_OUT_OF_TIME || start + FIRST_TRY >= deadline) return answer;
  irv_term_list conditions = {0};
  bool splits = false;
  for (irv_split how = 0; how <= IRV_SPLIT_CONDITION && depth < MAX_SPLIT_DEPTH && !splits; how++)
    splits = irv_split_cases(formula, how, &conditions);
  if (splits)
    answer = decide_cases(solver, formula, &conditions, depth ? deadline : (start + deadline) / 2,
                          depth, model);
  IRV_VEC_FREE(conditions);
  if (answer != IRV_OUT_OF_TIME || (splits && depth)) return answer;
  return refine(solver, formula, deadline, model);
}

irv_solver_answer irv_decide(irv_solver *solver, irv_term formula, double deadline,
                             irv_model **model) {
  irv_model *found = NULL;
  const irv_solver_answer answer = decide(solver, formula, deadline, 0, &found);
  if (answer != IRV_SAT) return answer;
  if (irv_term_is_true(irv_model_eval(found, formula))) {
    *model = found;
    return answer;
  }
  irv_model_free(found);
  return IRV_GAVE_UP;
}
