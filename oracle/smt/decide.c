#include "oracle/smt/decide.h"

#include "oracle/smt/abstraction.h"

irv_solver_answer irv_decide(irv_solver *solver, irv_term formula, double deadline,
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
