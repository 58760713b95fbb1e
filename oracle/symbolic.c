#include "oracle/symbolic.h"

#include "ir/support/process.h"
#include "oracle/encode/counterexample.h"
#include "oracle/encode/question.h"
#include "oracle/modular.h"

// The bounds that are tried in turn when the user gives none.
static const unsigned unrolls[] = {2, 8, 33};

// The shares of the time limit for work that can only better a verdict that is already in hand.
#define DEEPER_SHARE 0.125
#define UNDEF_SHARE 0.25
// And the share of a question's time that is kept for a second try.
#define SECOND_SHARE 0.25
// The share that a proof by regions may take before one formula for the whole function is tried,
// and that which is left to the latter.
#define REGIONS_SHARE 0.7
#define LEAST_SHARE 0.3
#define LEAST_ENCODING_SECONDS 0.05

typedef enum finding { HOLDS, REFUTED, DISPUTED, OPEN } finding;

typedef struct prover {
  const irv_symbolic_task *task;
  double *work; // the clock, if work is counted
  double deadline;
  irv_rung by;
  const char *why_open;
  bool probes;      // its models are only inputs worth a try, and no evidence of a difference
  bool unconfirmed; // some other model was neither confirmed nor shown to be none
} prover;

static double clock_of(const prover *p) {
  if (p->work) return *p->work;
  return irv_cpu_seconds() + (p->task->solver ? irv_solver_totals(p->task->solver).seconds : 0);
}

static irv_solver_answer ask(prover *p, irv_question *question, irv_question_form form,
                             double deadline, irv_model **model) {
  irv_query query = irv_question_ask(question, form);
  query.work = p->work;
  query.seconds = IRV_MIN(deadline, p->deadline) - clock_of(p);
  return query.seconds > 0 ? irv_solver_check(p->task->solver, &query, model) : IRV_OUT_OF_TIME;
}

static bool uses_memory(const irv_problem *problem) {
  for (size_t i = 0; i < problem->inputs.count; i++)
    if (problem->inputs.items[i].value.object) return true;
  for (size_t i = 0; i < problem->globals.count; i++) {
    const irv_sym_global *global = problem->globals.items[i];
    if (!irv_as_function(&global->of[!global->of[0]]->value)) return true;
  }
  return problem->sides[IRV_TARGET_SIDE].locals.count;
}

// Looks for a model, the plainest first, up to the `last` form.
static irv_solver_answer search(prover *p, irv_question *question, irv_question_form form,
                                irv_question_form last, double deadline, irv_model **model) {
  irv_solver_answer answer = IRV_UNSAT;
  for (; answer == IRV_UNSAT && form <= last; form++)
    answer = ask(p, question, form, deadline, model);
  return answer;
}

static irv_solver_answer solve(prover *p, irv_question *question, bool wants_model, double deadline,
                               irv_model **model) {
  const bool has_objects = irv_question_has_objects(question);
  if (!has_objects && !question->guesses.variables.count)
    return ask(p, question, IRV_ASK_GUESS, deadline, model);
  // Where addresses make the question hard, it may still be easy to find a plain counterexample.
  const bool has_second_try = wants_model && question->problem->objects.count;
  const double kept = has_second_try ? SECOND_SHARE * (deadline - clock_of(p)) : 0;
  const irv_solver_answer guessed = ask(p, question, IRV_ASK_GUESS, deadline - kept, NULL);
  if (guessed == IRV_SAT) {
    // Without memory, only the source's choices are left to explain the model.
    const irv_question_form first = has_second_try ? IRV_ASK_SMALL
                                    : wants_model && uses_memory(question->problem)
                                        ? IRV_ASK_COMFORTABLE
                                        : IRV_ASK_FULLY;
    return search(p, question, first, IRV_ASK_FULLY, deadline, model);
  }
  if (guessed == IRV_UNSAT || !has_second_try) return guessed;
  return search(p, question, IRV_ASK_SMALL, IRV_ASK_COMFORTABLE, deadline, model) == IRV_SAT
             ? IRV_SAT
             : guessed;
}

// Has the interpreter judge a model. It is irvet's own fault only if an exact one is denied.
static finding confirm(prover *p, irv_problem *problem, irv_model *model) {
  irv_tester *tester = p->task->tester;
  if (!tester) return OPEN;
  irv_input_from_model(irv_tester_new_input(tester), problem, model);
  const irv_judgement judgement = irv_tester_judge(tester);
  if (judgement == IRV_JUDGED_WRONG) return REFUTED;
  if (problem->approximate) return OPEN;
  // A suspect leans on the solver to rule out the source's choices. A formula that is inexact, or
  // whose memory the input may not reproduce, may have held for some other reason.
  if (judgement == IRV_JUDGED_SUSPECT)
    return problem->inexact || problem->reads_entry ? OPEN : REFUTED;
  const bool exact = !problem->inexact && !problem->has_undef && !problem->reads_entry &&
                     !problem->objects.count && !problem->globals.count;
  return judgement != IRV_JUDGED_INCONCLUSIVE && exact ? DISPUTED : OPEN;
}

static void note_unconfirmed(prover *p, const irv_problem *problem, irv_model *model) {
  p->why_open = "the solver's counterexample is none when it is run";
  if (p->probes) return;
  const bool shows_claim = irv_term_is_true(irv_model_eval(model, problem->claims_more));
  p->unconfirmed |= !p->task->tester || irv_tester_keep_unconfirmed(p->task->tester, shows_claim);
}

// Shows that no input meets `goal` for all of the source's choices. With `refutes`, one that does
// is a counterexample.
static finding decide(prover *p, irv_problem *problem, irv_term goal, bool refutes,
                      double deadline) {
  irv_question question;
  irv_question_start(&question, problem, goal);
  finding result = OPEN;
  irv_model *model = NULL;
  p->why_open = "the solver was not asked";
  if (irv_question_is_trivial(&question)) {
    result = HOLDS;
  } else if (p->task->solver) {
    const irv_solver_answer answer = solve(p, &question, refutes, deadline, &model);
    p->why_open = answer == IRV_OUT_OF_TIME     ? "the solver ran out of time"
                  : answer == IRV_OUT_OF_MEMORY ? "the solver ran out of memory"
                                                : "the solver gave up";
    if (answer == IRV_UNSAT) result = HOLDS;
    if (answer == IRV_SAT && refutes) result = confirm(p, problem, model);
    if (answer == IRV_SAT && refutes && result == OPEN) note_unconfirmed(p, problem, model);
    if (result != OPEN) p->by = IRV_RUNG_SOLVER;
  }
  irv_model_free(model);
  irv_question_free(&question);
  return result;
}

static irv_problem *encode(const prover *p, unsigned unroll, bool undef, double deadline) {
  const irv_symbolic_task *task = p->task;
  const double seconds =
      IRV_MAX(IRV_MIN(deadline, p->deadline) - clock_of(p), LEAST_ENCODING_SECONDS);
  const irv_encode_options options = {
      task->options->llvm, unroll,         undef, p->work ? seconds : irv_cpu_seconds() + seconds,
      task->input,         p->work != NULL};
  irv_problem *problem = irv_problem_create(task->source, task->target, &options);
  if (p->work) *p->work += irv_terms_work(problem->graph);
  return problem;
}

static double share(const prover *p, double part) { return clock_of(p) + part * p->task->seconds; }

// Says whether a formula is shown never to hold. This is for asides, which do not set the rung.
static bool never(prover *p, irv_problem *problem, irv_term formula) {
  prover aside = *p;
  return decide(&aside, problem, formula, false, share(p, DEEPER_SHARE)) == HOLDS;
}

typedef struct outcome {
  finding finding;
  unsigned unroll;
  bool complete; // no defined run goes past the bound
  bool empty;    // none stays within it
  char *refusal;
  bool too_large;
} outcome;

static outcome prove_within(prover *p, unsigned unroll, double deadline) {
  irv_problem *problem = encode(p, unroll, false, deadline);
  outcome o = {OPEN, unroll, .too_large = problem->too_large};
  if (problem->refusal)
    o.refusal = irv_strdup(problem->refusal);
  else
    o.finding = decide(p, problem, problem->differs, true, deadline);
  if (o.finding == HOLDS) {
    // With choices, the same ones must both match the target and keep within the bound.
    const bool chooses = problem->sides[IRV_SOURCE_SIDE].choices.count;
    const irv_term longer =
        chooses ? either(problem->leaves_bound, problem->differs) : problem->leaves_bound;
    // A run past the bound is no counterexample, but the interpreter may find that it is one.
    prover aside = *p;
    aside.probes = problem->approximate = true;
    const finding past = may_hold(problem->leaves_bound)
                             ? decide(&aside, problem, longer, true, share(p, DEEPER_SHARE))
                             : HOLDS;
    o.complete = past == HOLDS;
    if (past == REFUTED) {
      o.finding = REFUTED;
      p->by = aside.by;
    }
    o.empty = o.finding == HOLDS && (!o.complete || !p->task->known_defined) &&
              never(p, problem, problem->in_bound);
  }
  irv_problem_free(problem);
  return o;
}

// Unrolls further and further, until that is complete or takes too long.
static outcome prove_without_undef(prover *p) {
  const unsigned given = p->task->options->unroll;
  outcome best = prove_within(p, given ? given : unrolls[0], p->deadline);
  for (size_t i = 1; i < IRV_COUNT_OF(unrolls) && best.finding == HOLDS && !best.complete; i++) {
    if (unrolls[i] <= best.unroll || (given && !best.empty)) continue;
    if (!best.empty && p->deadline - clock_of(p) < (1 - DEEPER_SHARE / 8) * p->task->seconds) break;
    const irv_rung by = p->by;
    const outcome deeper =
        prove_within(p, unrolls[i], share(p, best.empty ? UNDEF_SHARE : DEEPER_SHARE));
    free(deeper.refusal);
    if (deeper.finding == OPEN) {
      p->by = by;
      break;
    }
    best = deeper;
  }
  return best;
}

static finding prove_with_undef(prover *p, const outcome *without) {
  const double deadline = share(p, UNDEF_SHARE);
  irv_problem *problem = encode(p, without->unroll, true, deadline);
  finding result = OPEN;
  if (!problem->refusal) {
    result = decide(p, problem, irv_goal_with_undef(problem, problem->differs), true, deadline);
    if (result == HOLDS && without->complete && may_hold(problem->leaves_bound) &&
        !never(p, problem,
               irv_goal_with_undef(problem, either(problem->differs, problem->leaves_bound))))
      result = OPEN;
  }
  irv_problem_free(problem);
  return result;
}

static char *name_limits(const outcome *o, bool without_undef) {
  if (o->complete) return without_undef ? irv_strdup("no undef arguments or memory") : NULL;
  return irv_format("loops, recursion and strings up to %u iterations%s", o->unroll,
                    without_undef ? "; no undef arguments or memory" : "");
}

static irv_refine_result judge_whole(const irv_symbolic_task *task, double *work) {
  prover p = {task, work, .by = task->proved_without_undef ? IRV_RUNG_TESTING : IRV_RUNG_REWRITING};
  p.deadline = clock_of(&p) + task->seconds;
  outcome o = {HOLDS, IRV_MAX(task->options->unroll, unrolls[1]), .complete = true};
  if (!task->proved_without_undef) o = prove_without_undef(&p);
  if (o.refusal)
    return (irv_refine_result){o.too_large ? IRV_VERDICT_UNKNOWN : IRV_VERDICT_UNSUPPORTED,
                               .reason = o.refusal};
  if (o.finding == HOLDS && o.empty && !o.complete) {
    o.finding = OPEN;
    p.why_open = "no run ends within the bound on loops";
  }
  bool without_undef = false;
  if (o.finding == HOLDS && task->options->undef && !task->input) {
    const finding with_undef = prove_with_undef(&p, &o);
    without_undef = with_undef == OPEN;
    if (!without_undef) o.finding = with_undef;
  }
  if (p.unconfirmed && (o.finding == HOLDS || o.finding == OPEN))
    return (irv_refine_result){
        IRV_VERDICT_SUSPECT, IRV_RUNG_SOLVER,
        .reason = irv_strdup("the solver has a counterexample that the interpreter cannot run")};
  irv_refine_result result = {IRV_VERDICT_UNKNOWN, p.by};
  switch (o.finding) {
  case HOLDS:
    result.reason = name_limits(&o, without_undef);
    result.verdict = result.reason ? IRV_VERDICT_BOUNDED : IRV_VERDICT_PROVED;
    result.vacuous = o.empty;
    break;
  case REFUTED: result.verdict = IRV_VERDICT_WRONG; break;
  case DISPUTED:
    result.internal = true;
    result.reason = irv_strdup("the interpreter denies the solver's counterexample");
    break;
  case OPEN:
    result = (irv_refine_result){IRV_VERDICT_UNKNOWN, .reason = irv_strdup(p.why_open)};
    break;
  }
  return result;
}

static bool is_final(const irv_refine_result *result) {
  return result->verdict == IRV_VERDICT_PROVED || result->verdict == IRV_VERDICT_WRONG ||
         result->internal;
}

// Returns `proved`, or `bounded` if the proof needs inputs without undef; else `unknown`.
static irv_refine_result prove_by_regions(const irv_symbolic_task *task, double seconds,
                                          double *work) {
  const prover p = {task, work};
  const double deadline = clock_of(&p) + seconds;
  irv_refine_result result = irv_prove_modularly(
      task, task->options->undef, task->options->undef ? seconds / 2 : seconds, work);
  if (result.verdict == IRV_VERDICT_PROVED || !task->options->undef) return result;
  irv_refine_result_free(&result);
  result = irv_prove_modularly(task, false, deadline - clock_of(&p), work);
  if (result.verdict == IRV_VERDICT_PROVED) {
    result.verdict = IRV_VERDICT_BOUNDED;
    result.reason = name_limits(&(outcome){.complete = true}, true);
  }
  return result;
}

// Returns the result that says more, and frees the other. Only the whole formula finds faults.
static irv_refine_result better_of(irv_refine_result whole, irv_refine_result regions) {
  const bool by_regions =
      !is_final(&whole) &&
      (regions.verdict == IRV_VERDICT_PROVED ||
       (regions.verdict == IRV_VERDICT_BOUNDED && whole.verdict != IRV_VERDICT_SUSPECT));
  irv_refine_result_free(by_regions ? &whole : &regions);
  return by_regions ? regions : whole;
}

static irv_refine_result judge(const irv_symbolic_task *task, double *work) {
  const prover p = {task, work};
  const double deadline = clock_of(&p) + task->seconds;
  if (task->input || irv_suits_one_formula(task->source, task->target)) {
    const irv_refine_result whole = judge_whole(task, work);
    if (task->input || is_final(&whole) || whole.verdict == IRV_VERDICT_SUSPECT) return whole;
    const double left = IRV_MAX(deadline - clock_of(&p), DEEPER_SHARE / 8 * task->seconds);
    return better_of(whole,
                     prove_by_regions(task, IRV_MIN(left, DEEPER_SHARE * task->seconds), work));
  }
  const irv_refine_result regions = prove_by_regions(task, REGIONS_SHARE * task->seconds, work);
  if (regions.verdict == IRV_VERDICT_PROVED) return regions;
  irv_symbolic_task rest = *task;
  rest.seconds = IRV_MAX(deadline - clock_of(&p), LEAST_SHARE * task->seconds);
  return better_of(judge_whole(&rest, work), regions);
}

irv_refine_result irv_symbolic_judge(const irv_symbolic_task *task) {
  double work = 0; // from zero, so that not even rounding depends on earlier pairs
  const irv_refine_result result = judge(task, task->options->work ? &work : NULL);
  if (task->options->work) *task->options->work += work;
  return result;
}
