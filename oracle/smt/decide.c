// The strategy. Most formulas are easy, so each is first given to Z3 whole and briefly, in each
// theory that suits it. One that is not easy is split into cases for the simplifier, and if that
// fails too, the whole gets the rest of the time.
#include "oracle/smt/decide.h"

#include "oracle/smt/abstraction.h"
#include "oracle/smt/cases.h"
#include "oracle/smt/enumerate.h"

// The CPU seconds of a first try, and what each term adds to them.
static const double FIRST_TRY = 0.04;
static const double PER_TERM = 0.0002;
// Enumeration goes first if it takes no longer than the quickest of Z3's answers, and before any
// splitting if it takes no more than this.
static const double QUICK = 0.004;
static const double PATIENT = 1;

enum { MAX_SPLIT_DEPTH = 6, NARROW = 8 };

typedef struct task {
  irv_solver *solver;
  irv_term formula;
  irv_model **model;
  size_t size;
  irv_theory theories[2]; // those worth trying, the likelier first
  size_t num_theories;
} task;

static void choose_theories(task *t) {
  irv_term_list all = {0};
  irv_term_collect(&t->formula, 1, &all);
  size_t arithmetic = 0;
  size_t bitwise = 0;
  for (size_t i = 0; i < all.count; i++) {
    const irv_term_op op = all.items[i]->op;
    if (all.items[i]->width <= NARROW && op < IRV_TERM_UDIV && op != IRV_TERM_MUL) continue;
    arithmetic += op >= IRV_TERM_ADD && op <= IRV_TERM_SREM;
    bitwise +=
        op == IRV_TERM_AND || op == IRV_TERM_XOR || (op >= IRV_TERM_SHL && op <= IRV_TERM_ASHR);
  }
  t->size = all.count;
  t->num_theories = arithmetic ? 2 : 1;
  t->theories[0] = arithmetic > 4 * bitwise ? IRV_AS_INTEGERS : IRV_AS_BITS;
  t->theories[1] = t->theories[0] == IRV_AS_BITS ? IRV_AS_INTEGERS : IRV_AS_BITS;
  IRV_VEC_FREE(all);
}

// Asks Z3 about ever closer abstractions.
static irv_solver_answer refine(const task *t, irv_theory theory, double deadline) {
  irv_abstraction abstraction;
  irv_abstraction_init(&abstraction, t->formula, theory == IRV_AS_INTEGERS);
  irv_solver_answer answer = IRV_GAVE_UP;
  for (bool again = true; again;) {
    irv_model *candidate = irv_model_new(t->formula->graph);
    answer = irv_backend_check(t->solver, abstraction.formula, theory, deadline, candidate);
    if (answer == IRV_SAT) irv_abstraction_complete(&abstraction, candidate);
    if (answer == IRV_SAT && irv_term_is_true(irv_model_eval(candidate, t->formula))) {
      *t->model = candidate;
      break;
    }
    again = answer == IRV_SAT && irv_term_is_true(irv_model_eval(candidate, abstraction.formula)) &&
            irv_abstraction_refine(&abstraction, candidate, theory == IRV_AS_BITS);
    if (answer == IRV_SAT) answer = IRV_GAVE_UP;
    irv_model_free(candidate);
  }
  irv_abstraction_free(&abstraction);
  return answer;
}

// Gives each theory in turn its share of the time, but at most `limit`. One that fails for a reason
// other than time is dropped.
static irv_solver_answer try_theories(task *t, double deadline, double limit) {
  irv_solver_answer failure = IRV_OUT_OF_TIME;
  for (size_t i = 0; i < t->num_theories;) {
    const double now = irv_solver_clock(t->solver);
    const double share = (deadline - now) / (double)(t->num_theories - i);
    const irv_solver_answer answer = refine(t, t->theories[i], now + IRV_MIN(share, limit));
    if (answer == IRV_SAT || answer == IRV_UNSAT) return answer;
    if (answer == IRV_OUT_OF_TIME)
      i++;
    else
      t->theories[i] = t->theories[--t->num_theories];
    if (failure != IRV_OUT_OF_MEMORY) failure = answer;
  }
  return t->num_theories ? IRV_OUT_OF_TIME : failure;
}

static irv_solver_answer decide(irv_solver *solver, irv_term formula, double deadline,
                                unsigned depth, irv_model **model);

// Takes the cases in turn, until one has a model or no answer. Returns false if there are none.
static bool try_cases(const task *t, double deadline, unsigned depth, irv_solver_answer *answer) {
  irv_term_list conditions = {0};
  for (irv_split how = 0; how <= IRV_SPLIT_CONDITION && depth < MAX_SPLIT_DEPTH; how++)
    if (irv_split_cases(t->formula, how, &conditions)) break;
  const bool splits = conditions.count;
  if (splits) *answer = IRV_UNSAT;
  for (size_t i = 0; i < conditions.count && *answer == IRV_UNSAT; i++)
    *answer = irv_solver_clock(t->solver) > deadline
                  ? IRV_OUT_OF_TIME
                  : decide(t->solver, irv_bv_and(conditions.items[i], t->formula), deadline,
                           depth + 1, t->model);
  IRV_VEC_FREE(conditions);
  return splits;
}

static irv_solver_answer decide(irv_solver *solver, irv_term formula, double deadline,
                                unsigned depth, irv_model **model) {
  task t = {solver, irv_propagate(formula), model};
  if (irv_term_is_false(t.formula)) return IRV_UNSAT;
  irv_solver_answer answer =
      irv_enumerate(t.formula, IRV_MIN(QUICK, deadline - irv_solver_clock(solver)), model);
  if (answer != IRV_GAVE_UP) return answer;
  choose_theories(&t);
  answer = try_theories(&t, deadline, FIRST_TRY + PER_TERM * (double)t.size);
  const double now = irv_solver_clock(solver);
  if (answer != IRV_OUT_OF_TIME || now >= deadline) return answer;
  const irv_solver_answer tried = irv_enumerate(t.formula, IRV_MIN(PATIENT, deadline - now), model);
  if (tried != IRV_GAVE_UP) return tried;
  const bool splits = try_cases(&t, depth ? deadline : (now + deadline) / 2, depth, &answer);
  if (answer != IRV_OUT_OF_TIME || (splits && depth)) return answer;
  answer = irv_enumerate(t.formula, deadline - irv_solver_clock(solver), model);
  if (answer != IRV_GAVE_UP) return answer;
  return try_theories(&t, deadline, deadline - now);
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
