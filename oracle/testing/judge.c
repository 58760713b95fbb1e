// Judges one input: for each run of the target, looks for a run of the source that allows it.
#include "oracle/interp/choice.h"
#include "oracle/interp/endless.h"
#include "oracle/interp/observed.h"
#include "oracle/testing/state.h"

enum {
  FEW_TARGET_RUNS = 4,
  AUDITED_INPUTS = 32,
  AUDITED_STEPS = 4000,
  MANY_TARGET_RUNS = 300,
  MAX_SUGGESTIONS = IRV_MAX_PICKED + 16,
  RANDOM_SOURCE_RUNS = 6,
  STEPS_TO_SHOW_A_CYCLE = 1500000,
};

static void run(irv_tester *tester, irv_tested_side *side, irv_policy policy) {
  policy.checked |= tester->replaying;
  tester->chooser.running = &side->machine;
  irv_machine_run(&side->machine, side->function, &policy);
  tester->steps += side->machine.run.steps + 8;
  if (side->machine.run.end == IRV_END_UNSUPPORTED) tester->unsupported = side->machine.run.why;
}

static void set_choices(irv_target_choices *choices, const uint32_t *script, size_t size,
                        uint64_t seed) {
  choices->script.count = 0;
  for (size_t i = 0; i < size; i++) IRV_PUSH(choices->script, script[i]);
  choices->seed = seed;
}

static void blame_target(irv_tester *tester) {
  const irv_policy *policy = &tester->target.machine.policy;
  set_choices(&tester->culprit, policy->script, policy->script_size, policy->seed);
}

// Where a freeze picks a loop's bound in the source, it could run as long as the target does.
static bool source_picks_values(const irv_tester *tester) {
  return tester->source.machine.picked.count;
}

static void run_target(irv_tester *tester, irv_policy policy) {
  irv_machine *machine = &tester->target.machine;
  const irv_run_state *source = &tester->source.machine.run;
  machine->fuel =
      (source->end == IRV_END_NEVER && source->steps > IRV_SHORT_FUEL ? 1 : 8) * source->steps +
      4000;
  run(tester, &tester->target, policy);
  if (machine->run.end != IRV_END_EXHAUSTED || source->end == IRV_END_NEVER) return;
  if (machine->run.steps > machine->fuel && irv_machine_is_trapped(machine)) {
    machine->run.end = IRV_END_NEVER;
    machine->run.why = "no path leads out of the loop that it is in";
  } else if (machine->run.steps > machine->fuel && tester->steps < STEPS_TO_SHOW_A_CYCLE) {
    machine->fuel += STEPS_TO_SHOW_A_CYCLE;
    run(tester, &tester->target, policy);
    // No pass has a reason to make a run so much longer.
    if (machine->run.steps > machine->fuel && !source->inexact && !source->approximation &&
        !source_picks_values(tester)) {
      blame_target(tester);
      irv_note_suspicion(tester, IRV_SUSPECTED_OF_LOOPING,
                         "it has not ended after a million more steps");
    }
  }
}

// Makes `script` that of the run after the machine's last, in an order that visits all of them.
// Returns false if there is none.
static bool advance(irv_script *script, const irv_machine *machine) {
  size_t count = machine->choices.count;
  const irv_choice *choices = machine->choices.items;
  while (count && choices[count - 1].pick + 1 == choices[count - 1].options) count--;
  script->count = 0;
  for (size_t i = 0; i < count; i++) IRV_PUSH(*script, choices[i].pick + (i + 1 == count));
  return count;
}

static irv_policy following(const irv_script *script) {
  return (irv_policy){.script = script->items, .script_size = script->count};
}

// Says whether the run's choices have at most `limit` combinations.
static bool has_few_choices(const irv_machine *machine, uint64_t limit) {
  uint64_t total = 1;
  for (size_t i = 0; i < machine->choices.count && total <= limit; i++)
    total *= machine->choices.items[i].options;
  return total <= limit;
}

static bool has_ended_well(const irv_machine *machine) {
  return machine->run.end < IRV_END_EXHAUSTED;
}

static irv_match compare(irv_tester *tester) {
  return irv_compare_runs(&tester->comparer, &tester->source.machine, &tester->target.machine,
                          irv_function_type(tester->source.function)->element);
}

// What the source's runs so far make of one run of the target.
typedef struct search {
  irv_match best;
  irv_approximation approximation; // some mismatch rests on this
  bool unfinished;                 // some run did not end
  bool inexact;                    // some mismatch may be due to inexact floating point
  bool uncovered; // some run does not stand for all that make the same listed choices
} search;

static void approximate(search *s, irv_approximation approximation) {
  s->approximation = irv_weightier_approximation(s->approximation, approximation);
}

static bool is_discarded(const search *s) {
  return s->approximation && irv_approximations[s->approximation].effect == IRV_EFFECT_UNDEFINED;
}

// Weighs the source's last run. Returns whether it allows the target's.
static bool weigh(irv_tester *tester, search *s) {
  const irv_machine *source = &tester->source.machine;
  irv_match match = IRV_MATCH_OPEN;
  if (source->run.end == IRV_END_UB)
    match = source->run.inexact ? IRV_MATCH_LIKELY : IRV_MATCH_EXACT;
  else if (has_ended_well(source))
    match = compare(tester);
  s->best = IRV_MIN(s->best, match);
  if (match <= IRV_MATCH_LIKELY) return true;
  s->unfinished |= !has_ended_well(source);
  approximate(s, source->run.approximation);
  if (has_ended_well(source)) approximate(s, tester->comparer.difference.approximation);
  if (has_ended_well(source) && source->calls.count &&
      !irv_outcomes_are_consistent(&tester->comparer))
    approximate(s, IRV_APPROX_IMPOSSIBLE_CALLEE);
  s->inexact |= source->run.inexact || source->run.undef_nan;
  s->uncovered |= match == IRV_MATCH_OPEN || source->run.open || source->run.boundless;
  return false;
}

// Tries the source's listed choices in order. Returns whether that was all of them.
static bool enumerate(irv_tester *tester, search *s, irv_policy policy) {
  irv_tested_side *source = &tester->source;
  const uint64_t deadline = tester->steps + 4 * source->machine.fuel;
  source->script.count = 0;
  s->uncovered = false;
  for (uint32_t runs = 0; runs < tester->effort && tester->steps < deadline; runs++) {
    policy.script = source->script.items;
    policy.script_size = source->script.count;
    run(tester, source, policy);
    if (weigh(tester, s)) return false;
    if (!advance(&source->script, &source->machine)) return true;
  }
  return false;
}

// Tries choices that are like the target's, or like its result.
static void imitate(irv_tester *tester, search *s) {
  const irv_machine *target = &tester->target.machine;
  uint64_t values[MAX_SUGGESTIONS];
  size_t count = 0;
  for (size_t i = 0; i < target->picked.count; i++) values[count++] = target->picked.items[i];
  const irv_type *type = irv_function_type(tester->target.function)->element;
  const size_t words = target->run.end == IRV_END_RETURNED ? irv_words_of(type) : 0;
  for (size_t i = 0; i < words && count < MAX_SUGGESTIONS; i++)
    values[count++] = target->run.result[i].bits;
  // A freeze that has been moved gives what some value of the target has.
  irv_policy traced = target->policy;
  traced.checked = true;
  if (!target->policy.checked && (target->picked.count || tester->source.machine.picked.count))
    run(tester, &tester->target, traced);
  // Where the two sides make their choices in the same order, the same ones may do.
  irv_policy same = target->policy;
  same.checked = false;
  same.placed_like = target;
  run(tester, &tester->source, same);
  weigh(tester, s);
  const uint64_t runs = IRV_MAX(RANDOM_SOURCE_RUNS, tester->effort / 8);
  const uint64_t deadline = tester->steps + IRV_SHORT_FUEL;
  for (uint64_t seed = 1; seed <= runs && s->best > IRV_MATCH_LIKELY &&
                          (seed <= RANDOM_SOURCE_RUNS || tester->steps < deadline);
       seed++) {
    run(tester, &tester->source,
        (irv_policy){.seed = seed,
                     .suggestions = values,
                     .num_suggestions = count,
                     .placed_like = seed % 4 ? target : NULL,
                     .examples = target->trace.items,
                     .num_examples = target->trace.count});
    weigh(tester, s);
  }
}

static bool calls_functions(const irv_machine *machine) {
  return machine->calls.count > machine->run.num_events + machine->run.num_outside_reads;
}

// Returns whether every run of the source is ruled out. Its usual run has been weighed.
static bool rule_out(irv_tester *tester, search *s) {
  const irv_machine *source = &tester->source.machine;
  if (!source->choices.count && !source->run.boundless) {
    const bool ruled_out = !s->uncovered;
    if (!ruled_out && source->run.seeded_choices) imitate(tester, s);
    return ruled_out;
  }
  // A function's outcomes are checked for one run of the source at a time.
  const bool alone = !calls_functions(source);
  const bool listed = !source->run.boundless && has_few_choices(source, tester->effort);
  if (listed && enumerate(tester, s, (irv_policy){0}) && !s->uncovered && alone) return true;
  if (s->best <= IRV_MATCH_LIKELY) return false;
  // The listed choices may hold a match, even where they are not all the choices that there are.
  if (!listed && source->choices.count && has_few_choices(source, tester->effort))
    enumerate(tester, s, (irv_policy){.placed_like = &tester->target.machine});
  if (s->best <= IRV_MATCH_LIKELY) return false;
  // One run with unknown bits stands for all. If it looks alike, that settles nothing.
  search all = {.best = IRV_MATCH_NONE};
  bool covered = enumerate(tester, &all, (irv_policy){.leaves_unknown = true}) && !all.uncovered;
  if (!covered && source->run.open && alone) {
    all = (search){.best = IRV_MATCH_NONE};
    covered = enumerate(tester, &all, (irv_policy){.leaves_unknown = true, .splits = true}) &&
              !all.uncovered;
  }
  approximate(s, all.approximation);
  s->unfinished |= all.unfinished;
  if (covered && (alone || !source->choices.count)) return true;
  if (!listed) imitate(tester, s);
  return false;
}

// Only a checked run looks at every promise that the source makes. Returns whether it is
// still defined.
static bool audit_source(irv_tester *tester, search *s) {
  run(tester, &tester->source, (irv_policy){.checked = true});
  approximate(s, tester->source.machine.run.approximation);
  return tester->source.machine.run.end != IRV_END_UB;
}

static irv_policy policy_of(const irv_target_choices *choices) {
  irv_policy policy = following(&choices->script);
  policy.seed = choices->seed;
  return policy;
}

static void note_reached_blocks(const irv_tester *tester) {
  irv_changes *changes = tester->options.changes;
  const irv_machine *target = &tester->target.machine;
  if (!changes || changes->reached == changes->changed ||
      !irv_machine_has_entered(target, changes->target))
    return;
  irv_reach_block(changes, 0);
  for (size_t i = 0; i < target->edges.count; i++) {
    const irv_block *block = irv_as_inst(target->edges.items[i]->to->value)->block;
    if (block->function == changes->target) irv_reach_block(changes, block->value.index);
  }
}

// Judges a run of the target that the source's usual run does not allow.
static irv_judgement judge_mismatch(irv_tester *tester, search *s) {
  const irv_machine *source = &tester->source.machine, *target = &tester->target.machine;
  // Inexact floating point has decided where the target went, and may rightly have.
  if (target->run.inexact && target->run.open) return IRV_JUDGED_INCONCLUSIVE;
  // A difference that the signs and payloads of many NaNs or zeros may explain is seldom a fault,
  // and not worth a solver's time.
  const bool only_floats_differ =
      !tester->replaying && !source->picked.count && source->run.chose_float;
  memcpy(tester->reason, tester->comparer.difference.reason, sizeof tester->reason);
  approximate(s, target->run.approximation);
  // Where the source's bits come of undef, the two may differ only in what each run took them for.
  // If it has branched on such bits, it is most likely undefined.
  const irv_difference *difference = &tester->comparer.difference;
  const bool is_within_undef =
      (difference->on_undef && difference->match == IRV_MATCH_OPEN) || source->run.may_be_undefined;
  // Nor is one that some of many results of llvm.is.constant may explain.
  const bool asked_compiler = source->run.asked_compiler;
  const bool ruled_out = rule_out(tester, s);
  if (s->best <= IRV_MATCH_LIKELY) return IRV_JUDGED_AGREES;
  if (!ruled_out && (only_floats_differ || asked_compiler || s->inexact || target->run.inexact))
    return IRV_JUDGED_INCONCLUSIVE;
  if (!is_discarded(s) && !audit_source(tester, s)) return IRV_JUDGED_INCONCLUSIVE;
  if (is_discarded(s)) {
    blame_target(tester);
    if (ruled_out && irv_approximations[s->approximation].side == IRV_AFFECTS_SOURCE)
      irv_note_suspicion(tester, IRV_SUSPECTED_IF_DEFINED,
                         irv_approximations[s->approximation].sentence);
    return IRV_JUDGED_INCONCLUSIVE;
  }
  if (is_within_undef && s->approximation) return IRV_JUDGED_INCONCLUSIVE;
  if (s->unfinished && !s->approximation && source_picks_values(tester) &&
      tester->target.machine.picked.count)
    return IRV_JUDGED_INCONCLUSIVE;
  const char *obstacle = s->approximation ? irv_approximations[s->approximation].sentence
                         : s->unfinished  ? "with other choices, the source runs too long to follow"
                                          : NULL;
  blame_target(tester);
  if (obstacle)
    irv_note_suspicion(tester, IRV_SUSPECTED_UNDER_APPROXIMATION, obstacle);
  else if (!ruled_out)
    irv_note_suspicion(tester,
                       is_within_undef ? IRV_SUSPECTED_WITHIN_UNDEF : IRV_SUSPECTED_DESPITE_CHOICES,
                       "a choice of the source's (a freeze, an undef, a NaN or an address)");
  return obstacle ? IRV_JUDGED_INCONCLUSIVE : ruled_out ? IRV_JUDGED_WRONG : IRV_JUDGED_SUSPECT;
}

// Judges the target's last run. The source's last is its usual one, and is left so.
static irv_judgement judge_run(irv_tester *tester) {
  const irv_machine *source = &tester->source.machine, *target = &tester->target.machine;
  if (!has_ended_well(target)) return IRV_JUDGED_INCONCLUSIVE;
  search s = {.best = IRV_MATCH_NONE};
  const uint64_t serial = source->serial;
  const irv_judgement judgement =
      weigh(tester, &s) ? IRV_JUDGED_AGREES : judge_mismatch(tester, &s);
  if (judgement == IRV_JUDGED_AGREES) note_reached_blocks(tester);
  // An endless loop may be one that metadata makes undefined.
  tester->certain &= target->run.end != IRV_END_NEVER;
  tester->certain &= s.best == IRV_MATCH_EXACT && !target->run.open && !target->run.boundless &&
                     !target->run.inexact && !target->run.approximation;
  if (source->serial != serial && judgement != IRV_JUDGED_WRONG)
    run(tester, &tester->source, (irv_policy){0});
  return judgement;
}

// Counts an input on which the source is defined, after the target's usual run has been judged.
static void count_hidden(irv_tester *tester, irv_judgement judgement) {
  const irv_run_state *source = &tester->source.machine.run, *target = &tester->target.machine.run;
  if (source->inexact || source->end == IRV_END_NEVER) return;
  tester->source_runs++;
  const char *obstacle = target->end == IRV_END_EXHAUSTED ? "it runs out of fuel, stack or memory"
                         : target->end == IRV_END_UNSUPPORTED ? target->why
                         : target->inexact ? irv_approximations[target->inexact].sentence
                         : target->approximation && !source->approximation
                             ? irv_approximations[target->approximation].sentence
                             : NULL;
  if (judgement != IRV_JUDGED_INCONCLUSIVE || !obstacle) return;
  tester->hidden_runs++;
  blame_target(tester);
  irv_note_suspicion(tester, IRV_SUSPECTED_OF_HIDING, obstacle);
}

static int weight_of(irv_judgement judgement) {
  return judgement == IRV_JUDGED_WRONG     ? 3
         : judgement == IRV_JUDGED_SUSPECT ? 2
                                           : judgement == IRV_JUDGED_AGREES;
}

static irv_judgement judge_input(irv_tester *tester, uint64_t fuel) {
  irv_tested_side *target = &tester->target;
  const irv_machine *source = &tester->source.machine;
  tester->source.machine.fuel = fuel;
  run(tester, &tester->source, (irv_policy){0});
  tester->exhausted = source->run.end == IRV_END_EXHAUSTED;
  tester->has_choices = false;
  tester->certain = has_ended_well(source) && !source->run.inexact && !source->run.approximation;
  if (source->run.end == IRV_END_UB) return IRV_JUDGED_UNDEFINED;
  if (!has_ended_well(source)) return IRV_JUDGED_INCONCLUSIVE;
  const uint32_t limit =
      tester->exhaustive || tester->replaying ? MANY_TARGET_RUNS : FEW_TARGET_RUNS;
  irv_judgement worst = IRV_JUDGED_INCONCLUSIVE;
  if (tester->first_choices.script.count || tester->first_choices.seed) {
    run_target(tester, policy_of(&tester->first_choices));
    worst = judge_run(tester);
    if (worst == IRV_JUDGED_WRONG || worst == IRV_JUDGED_SUSPECT) return worst;
  }
  // A few short runs of the target have their promises audited too.
  const uint64_t audited = IRV_MAX(AUDITED_INPUTS, tester->options.inputs / 8);
  const bool is_due = tester->source_runs % 4 == 0 && tester->source_runs < audited;
  irv_policy policy = {.checked =
                           (is_due || tester->audits_all) && source->run.steps < AUDITED_STEPS};
  bool in_order = true;
  for (uint32_t runs = 1;; runs++) {
    run_target(tester, policy);
    const irv_judgement judgement = judge_run(tester);
    if (runs == 1) count_hidden(tester, judgement);
    tester->certain &= judgement == IRV_JUDGED_AGREES;
    if (weight_of(judgement) > weight_of(worst)) worst = judgement;
    const irv_machine *machine = &target->machine;
    const bool unlisted = machine->run.seeded_choices || machine->run.boundless;
    tester->has_choices |= unlisted || machine->choices.count;
    if (worst == IRV_JUDGED_WRONG || (worst == IRV_JUDGED_SUSPECT && !tester->replaying) ||
        !has_ended_well(machine) || runs == tester->target_runs)
      break;
    if (in_order && (!has_few_choices(machine, limit) || runs == limit))
      in_order = tester->certain = false;
    if (in_order && advance(&target->script, machine)) {
      policy = following(&target->script);
      continue;
    }
    // Runs on a seed are no part of a proof, so a few will do.
    if ((in_order && !unlisted) || runs >= (tester->replaying ? 40 : FEW_TARGET_RUNS - 1)) break;
    in_order = false;
    policy = (irv_policy){.seed = irv_rng_next(&tester->input.rng) | 1};
  }
  return worst;
}

irv_judgement irv_judge_input(irv_tester *tester, uint64_t fuel) {
  const irv_machine *source = &tester->source.machine;
  tester->input.last_volatile = 0;
  const irv_judgement judgement = judge_input(tester, fuel);
  if (judgement != IRV_JUDGED_UNDEFINED || !source->run.last_volatile_store ||
      source->choices.count || source->run.boundless || source->run.approximation ||
      irv_has_volatile_bulk(source))
    return judgement;
  // A volatile store need not return, and the source is defined if its last one does not.
  tester->input.last_volatile = source->run.last_volatile_store;
  if (judge_input(tester, fuel) == IRV_JUDGED_WRONG) return IRV_JUDGED_WRONG;
  tester->input.last_volatile = 0;
  return judge_input(tester, fuel);
}

static void rerun(irv_tester *tester, irv_policy source_policy, irv_policy target_policy) {
  source_policy.checked = target_policy.checked = true;
  tester->steps = 0;
  run(tester, &tester->source, source_policy);
  run_target(tester, target_policy);
  const irv_machine *source = &tester->source.machine;
  tester->comparer.difference = (irv_difference){0};
  if (source->run.end < IRV_END_UB && has_ended_well(&tester->target.machine)) compare(tester);
}

void irv_rerun_culprit(irv_tester *tester, bool record_choices) {
  irv_policy policy = policy_of(&tester->culprit);
  policy.records_choices = record_choices;
  rerun(tester, (irv_policy){0}, policy);
}

void irv_listen_to_culprit(irv_tester *tester, irv_listener *of_source, irv_listener *of_target,
                           void *data) {
  irv_policy policy = policy_of(&tester->culprit);
  policy.listener = of_target;
  policy.observer_data = data;
  rerun(tester, (irv_policy){.listener = of_source, .observer_data = data}, policy);
}

void irv_save_input(const irv_tester *tester, irv_saved_input *saved) {
  const irv_target_choices *culprit = &tester->culprit;
  irv_input_copy(&saved->input, &tester->input);
  set_choices(&saved->culprit, culprit->script.items, culprit->script.count, culprit->seed);
  saved->style = tester->chooser.style;
  saved->fuel = tester->source.machine.fuel;
  saved->replaying = tester->replaying;
}

void irv_restore_input(irv_tester *tester, const irv_saved_input *saved) {
  const irv_target_choices *culprit = &saved->culprit;
  irv_input_copy(&tester->input, &saved->input);
  set_choices(&tester->culprit, culprit->script.items, culprit->script.count, culprit->seed);
  irv_chooser_resume(&tester->chooser, saved->style);
  tester->source.machine.fuel = saved->fuel;
  tester->replaying = saved->replaying;
}

void irv_saved_input_free(irv_saved_input *saved) {
  irv_input_free(&saved->input);
  IRV_VEC_FREE(saved->culprit.script);
}
