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
static const double CASES_SHARE = 0.7;

enum { MAX_SPLIT_DEPTH = 6, NARROW = 8, SMALL = 200, LARGE = 1000 };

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

// Asks Z3 about ever closer abstractions. If `briefly`, each gets only a first try.
static irv_solver_answer refine(const task *t, irv_theory theory, double deadline, bool briefly) {
  irv_abstraction abstraction;
  irv_abstraction_init(&abstraction, t->formula, theory == IRV_AS_INTEGERS);
  irv_solver_answer answer = IRV_GAVE_UP;
  for (bool again = true; again;) {
    irv_model *candidate = irv_model_new(t->formula->graph);
    const size_t size = irv_term_size(abstraction.formula);
    const double soon =
        irv_solver_clock(t->solver) + FIRST_TRY + PER_TERM * (double)IRV_MIN(size, LARGE);
    answer = irv_backend_check(t->solver, abstraction.formula, theory,
                               briefly ? IRV_MIN(soon, deadline) : deadline, candidate);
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

// Gives each theory in turn its share of the time. One that fails for another reason is dropped.
static irv_solver_answer try_theories(task *t, double deadline, bool briefly) {
  irv_solver_answer failure = IRV_OUT_OF_TIME;
  for (size_t i = 0; i < t->num_theories;) {
    const double now = irv_solver_clock(t->solver);
    const double share = (deadline - now) / (double)(t->num_theories - i);
    const irv_solver_answer answer = refine(t, t->theories[i], now + share, briefly);
    if (answer == IRV_SAT || answer == IRV_UNSAT) return answer;
    if (answer == IRV_OUT_OF_TIME)
      i++;
    else
      t->theories[i] = t->theories[--t->num_theories];
    if (failure != IRV_OUT_OF_MEMORY) failure = answer;
  }
  return t->num_theories ? IRV_OUT_OF_TIME : failure;
}

// Where a formula stands among the splits.
typedef struct level {
  unsigned depth;
  bool by_values;    // the last split was, and any further one of that kind comes before Z3
  size_t size_above; // of the formula that was split
} level;

static irv_solver_answer decide(irv_solver *solver, irv_term formula, double deadline, level at,
                                irv_model **model);

// Takes the cases of the first split up to `last` that there is, until one has a model or no
// answer. Returns false if there is none.
static bool try_cases(const task *t, irv_split last, double deadline, level at,
                      irv_solver_answer *answer) {
  irv_term_list conditions = {0};
  // A large formula is likely several problems, whose values would multiply.
  irv_split how = t->size > SMALL && last > IRV_SPLIT_VALUES && at.depth == 0
                      ? IRV_SPLIT_DISJUNCTION
                      : IRV_SPLIT_VALUES;
  while (at.depth < MAX_SPLIT_DEPTH && how <= last &&
         !irv_split_cases(t->formula, how, &conditions))
    how++;
  const level below = {at.depth + 1, how == IRV_SPLIT_VALUES, t->size};
  const bool splits = conditions.count;
  if (splits) *answer = IRV_UNSAT;
  for (size_t i = 0; i < conditions.count && *answer == IRV_UNSAT; i++)
    *answer = irv_solver_clock(t->solver) > deadline
                  ? IRV_OUT_OF_TIME
                  : decide(t->solver, irv_bv_and(conditions.items[i], t->formula), deadline, below,
                           t->model);
  IRV_VEC_FREE(conditions);
  return splits;
}

// Says whether the simplifier alone refutes the formula for each value of its first shift amount.
static bool falls_by_values(irv_term formula) {
  irv_term_list conditions = {0};
  bool falls = irv_split_cases(formula, IRV_SPLIT_VALUES, &conditions);
  for (size_t i = 0; i < conditions.count && falls; i++)
    falls = irv_term_is_false(irv_propagate(irv_bv_and(conditions.items[i], formula)));
  IRV_VEC_FREE(conditions);
  return falls;
}

static irv_solver_answer enumerate(const task *t, double deadline, double limit) {
  const double left = deadline - irv_solver_clock(t->solver);
  return irv_enumerate(t->formula, IRV_MIN(left, limit),
                       t->solver->counted ? &t->solver->work : NULL, t->model);
}

// For a formula that the first try did not settle. Only the whole one is worth a second, long try.
static irv_solver_answer persist(task *t, double deadline, level at) {
  irv_solver_answer answer = enumerate(t, deadline, PATIENT);
  if (answer != IRV_GAVE_UP) return answer;
  const double now = irv_solver_clock(t->solver);
  const double until = at.depth ? deadline : now + CASES_SHARE * (deadline - now);
  // If the last split took little away, so would the next.
  const bool is_promising =
      !at.depth || at.by_values || t->size < at.size_above - at.size_above / 10;
  if (is_promising && try_cases(t, IRV_SPLIT_CONDITION, until, at, &answer) &&
      (at.depth || answer <= IRV_SAT))
    return answer;
  answer = enumerate(t, deadline, deadline);
  return answer == IRV_GAVE_UP ? try_theories(t, deadline, false) : answer;
}

static irv_solver_answer decide(irv_solver *solver, irv_term formula, double deadline, level at,
                                irv_model **model) {
  task t = {solver, irv_propagate(formula), model};
  if (irv_term_is_false(t.formula)) return IRV_UNSAT;
  if (irv_term_is_true(t.formula)) return irv_enumerate(t.formula, 1, NULL, model);
  irv_solver_answer answer = enumerate(&t, deadline, at.by_values ? QUICK / 10 : QUICK);
  if (answer != IRV_GAVE_UP) return answer;
  if (at.by_values && try_cases(&t, IRV_SPLIT_VALUES, deadline, at, &answer)) return answer;
  choose_theories(&t);
  if (t.size <= SMALL && irv_solver_clock(solver) < deadline && falls_by_values(t.formula))
    return IRV_UNSAT;
  answer = try_theories(&t, deadline, true);
  const bool goes_on = answer == IRV_OUT_OF_TIME && irv_solver_clock(solver) < deadline;
  return goes_on ? persist(&t, deadline, at) : answer;
}

irv_solver_answer irv_decide(irv_solver *solver, irv_term formula, double deadline,
                             irv_model **model) {
  irv_model *found = NULL;
  const irv_solver_answer answer = decide(solver, formula, deadline, (level){0}, &found);
  if (answer != IRV_SAT) return answer;
  if (irv_term_is_true(irv_model_eval(found, formula))) {
    *model = found;
    return answer;
  }
  irv_model_free(found);
  return IRV_GAVE_UP;
}
