// Turns what the tester has found into a result.
#include "oracle/testing/state.h"

// How long the look for a worse counterexample goes on.
enum { MORE_INPUTS = 400, MORE_WRONG_INPUTS = 40, MORE_STEPS = 1000000 };

// More than a campaign has runs: its generated sources often break their promises.
enum { LEAST_DISCARDED_DIFFERENCES = 500 };

static irv_severity severity_of_input(irv_tester *tester) {
  irv_refine_result result = {IRV_VERDICT_WRONG};
  irv_rerun_culprit(tester, false);
  irv_classify_difference(tester, &result);
  free(result.cause);
  return result.severity;
}

static void seek_worst(irv_tester *tester) {
  irv_simplify_input(tester);
  irv_severity worst = severity_of_input(tester);
  if (worst == IRV_SEVERITY_MISCOMPILE) return;
  irv_saved_input best = {0};
  irv_save_input(tester, &best);
  tester->replaying = tester->exhaustive = false;
  uint64_t steps = 0;
  for (uint32_t number = 0, wrong = 0; number < MORE_INPUTS && wrong < MORE_WRONG_INPUTS &&
                                       steps < MORE_STEPS && worst != IRV_SEVERITY_MISCOMPILE;
       number++) {
    irv_clear_input(tester, irv_rng_for(~tester->options.seed, number));
    irv_choose_defined_arguments(&tester->chooser, tester->source.function, number);
    tester->steps = 0;
    const bool is_wrong = irv_judge_input(tester, IRV_SHORT_FUEL) == IRV_JUDGED_WRONG;
    steps += tester->steps;
    wrong += is_wrong;
    const irv_severity severity = is_wrong ? severity_of_input(tester) : worst;
    if (severity >= worst) continue;
    worst = severity;
    irv_save_input(tester, &best);
  }
  irv_restore_input(tester, &best);
  irv_saved_input_free(&best);
}

void irv_tester_improve(irv_tester *tester) {
  seek_worst(tester);
  irv_shrink_input(tester);
}

static void describe(irv_tester *tester, irv_refine_result *result) {
  irv_buffer text = {0};
  irv_explain_runs(tester, result->verdict == IRV_VERDICT_WRONG, &text);
  result->counterexample = irv_buffer_take(&text);
  result->input = irv_capture_counterexample(tester);
  const irv_difference *difference = &tester->comparer.difference;
  if (difference->match > IRV_MATCH_LIKELY) result->difference = difference->kind;
}

void irv_tester_report(irv_tester *tester, irv_refine_result *result) {
  const bool is_wrong = result->verdict == IRV_VERDICT_WRONG;
  if (is_wrong) irv_simplify_input(tester);
  describe(tester, result);
  if (!is_wrong) return;
  result->reason = irv_strdup(tester->comparer.difference.reason);
  irv_classify_difference(tester, result);
}

void irv_note_suspicion(irv_tester *tester, irv_suspicion_kind kind, const char *obstacle) {
  irv_suspicion *suspicion = &tester->suspicions[kind];
  suspicion->count = suspicion->obstacle ? suspicion->count + 1 : 1;
  if (suspicion->obstacle) return;
  suspicion->obstacle = obstacle;
  irv_save_input(tester, &suspicion->input);
}

// A target's promises are taken on trust, unless it is run as a source is.
static bool may_break_promise(irv_tested_side *side) {
  irv_machine *machine = &side->machine;
  const bool is_target = machine->setting.is_target;
  machine->setting.is_target = false;
  irv_machine_run(machine, side->function, &(irv_policy){.checked = true});
  machine->setting.is_target = is_target;
  return machine->run.end == IRV_END_UB || machine->run.approximation;
}

// Returns why running a solver's model has not shown that it is no counterexample, or NULL.
static const char *why_model_stands(irv_tester *tester, bool shows_claim) {
  const irv_run_state *source = &tester->source.machine.run, *target = &tester->target.machine.run;
  if (source->end == IRV_END_UB) return NULL;
  const irv_run_state *stopped = source->end > IRV_END_UB ? source : target;
  if (stopped->end == IRV_END_EXHAUSTED) return "its run is too long";
  if (stopped->end == IRV_END_UNSUPPORTED) return stopped->why;
  if (target->breaks_captures && tester->comparer.difference.approximation == IRV_APPROX_CAPTURES)
    return NULL;
  if (shows_claim)
    return "the target has metadata that claims more than the source's, or drops an `unordered`";
  // A target may look at an address that it does not capture, if it behaves alike whatever it sees.
  if (!may_break_promise(&tester->source) && may_break_promise(&tester->target) &&
      (target->end == IRV_END_UB || target->approximation != IRV_APPROX_CAPTURES))
    return "the target may break a promise of its attributes, which runs take on trust";
  return NULL;
}

bool irv_tester_keep_unconfirmed(irv_tester *tester, bool shows_claim) {
  const char *obstacle = why_model_stands(tester, shows_claim);
  if (obstacle) irv_note_suspicion(tester, IRV_SUSPECTED_BY_SOLVER, obstacle);
  return obstacle;
}

static irv_suspicion *left_to_solver(irv_tester *tester) {
  irv_suspicion *suspicion = &tester->suspicions[IRV_SUSPECTED_DESPITE_CHOICES];
  return suspicion->obstacle ? suspicion : &tester->suspicions[IRV_SUSPECTED_WITHIN_UNDEF];
}

irv_input *irv_tester_suspect(irv_tester *tester) {
  const irv_suspicion *suspicion = left_to_solver(tester);
  if (!suspicion->obstacle) return NULL;
  irv_restore_input(tester, &suspicion->input);
  irv_rerun_culprit(tester, true);
  return &tester->input;
}

void irv_tester_acquit(irv_tester *tester) { left_to_solver(tester)->obstacle = NULL; }

static char *reason_for(const irv_tester *tester, irv_suspicion_kind kind) {
  const char *obstacle = tester->suspicions[kind].obstacle;
  const irv_difference *difference = &tester->comparer.difference;
  const char *what = difference->match > IRV_MATCH_LIKELY ? difference->reason : "the runs differ";
  switch (kind) {
  case IRV_SUSPECTED_UNDER_APPROXIMATION:
    return irv_format("%s, in a run that irvet only approximates: %s", what, obstacle);
  case IRV_SUSPECTED_DESPITE_CHOICES:
    return irv_format("%s, unless %s explains it; there are too many to try", what, obstacle);
  case IRV_SUSPECTED_OF_LOOPING:
    return irv_format("the target may never end, where the source does: %s", obstacle);
  case IRV_SUSPECTED_BY_SOLVER:
    return irv_format("the solver's counterexample could not be confirmed: %s", obstacle);
  case IRV_SUSPECTED_IF_DEFINED:
    return irv_format("%s, on many inputs, unless the source is undefined on them all: %s", what,
                      obstacle);
  default:
    return irv_format("most runs of the target cannot be judged, though the source's can: %s",
                      obstacle);
  }
}

// The runs that agree are worth little if about as many differ and are discarded.
static bool discards_many_differences(const irv_tester *tester) {
  const irv_suspicion *suspicion = &tester->suspicions[IRV_SUSPECTED_IF_DEFINED];
  return suspicion->obstacle && suspicion->count >= LEAST_DISCARDED_DIFFERENCES &&
         4 * suspicion->count > tester->source_runs && suspicion->count < tester->source_runs;
}

bool irv_tester_report_suspect(irv_tester *tester, bool by_inconclusive_runs,
                               irv_refine_result *result) {
  irv_suspicion_kind kind = 0;
  while (kind < IRV_SUSPECTED_OF_HIDING && !tester->suspicions[kind].obstacle) kind++;
  if (kind == IRV_SUSPECTED_OF_HIDING &&
      !(by_inconclusive_runs && 2 * tester->hidden_runs > tester->source_runs)) {
    if (result->verdict == IRV_VERDICT_BOUNDED || !discards_many_differences(tester)) return false;
    kind = IRV_SUSPECTED_IF_DEFINED;
  }
  irv_refine_result_free(result);
  *result = (irv_refine_result){
      IRV_VERDICT_SUSPECT, kind == IRV_SUSPECTED_BY_SOLVER ? IRV_RUNG_SOLVER : IRV_RUNG_TESTING};
  irv_restore_input(tester, &tester->suspicions[kind].input);
  describe(tester, result);
  result->reason = reason_for(tester, kind);
  return true;
}
