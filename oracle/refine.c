#include "oracle/refine.h"

#include "ir/core/module.h"
#include "ir/text/print.h"
#include "oracle/call_sequence.h"
#include "oracle/callers.h"
#include "oracle/identity.h"
#include "oracle/lanes/lanes.h"
#include "oracle/later_release.h"
#include "oracle/lower/each_machine.h"
#include "oracle/model/interface.h"
#include "oracle/model/linkage.h"
#include "oracle/search/search.h"
#include "oracle/symbolic.h"
#include "oracle/testing/records.h"

// How much testing each occasion gets: a campaign, a pair that the solver will see next, and one
// on which the solver has failed.
typedef struct effort {
  uint32_t inputs;      // for the complete interpreter
  uint32_t lane_inputs; // for the vector path
  uint64_t enumerate;
} effort;

static const effort quick = {0}, first = {48, 1024, 1 << 17}, last = {2000, 1 << 16, 1 << 22};

// Of the planted faults' cases that 256 inputs expose, the first 64 expose 98%.
enum { HASTY_RUNS = 64, HASTY_LANE_INPUTS = 256, HASTY_FUEL = 250000 };

// A private function is judged through this many of its callers at most.
enum { MAX_CALLERS = 8 };

// The solver's seconds for a suspect, when it is otherwise not to be asked.
#define SUSPECT_SECONDS 0.25

// The default `test_time`, where one function matters more than throughput.
#define THOROUGH_TEST_SECONDS 3.0

// A brief search takes time in proportion to the function's size.
#define BRIEF_SEARCH_SECONDS_A_VALUE 2e-5
#define MOST_BRIEF_SEARCH_SECONDS 0.1
#define MOST_SECONDS_BEFORE_PROOF 0.03
// A shorter search is not worth starting Z3 for.
#define LEAST_SEARCH_WITH_SOLVER 0.25

struct irv_oracle {
  irv_tester *tester;
  irv_lanes *lanes;
  irv_solver *solver;
  irv_changes changes;
};

// One pair on its way up the ladder.
typedef struct climb {
  irv_oracle *oracle;
  const irv_function *source, *target;
  const irv_refine_options *options;
  bool local_view;
  bool loaded, runnable; // the tester has been shown the pair, and can run it
  // What testing has found.
  uint64_t agreed, undefined, inconclusive;
  bool wrong;
  bool exhaustive, exhaustive_with_undef;
  irv_search *search; // once there is one
} climb;

irv_refine_options irv_refine_defaults(void) {
  return (irv_refine_options){
      .llvm = 0, .rungs = IRV_RUNGS_ALL, .timeout = 10, .undef = true, .thorough = true};
}

void irv_refine_result_free(irv_refine_result *result) {
  free(result->reason);
  free(result->counterexample);
  free(result->cause);
  free(result->coverage.unreached);
  irv_counterexample_free(result->input);
  result->reason = result->counterexample = result->cause = result->coverage.unreached = NULL;
  result->input = NULL;
  IRV_VEC_FREE(result->assumes);
  free(result->pass);
  result->pass = NULL;
}

irv_oracle *irv_oracle_create(void) {
  irv_oracle *oracle = IRV_NEW(irv_oracle);
  *oracle = (irv_oracle){irv_tester_create(), irv_lanes_create(irv_lanes_default_engine()),
                         irv_solver_new(0)};
  return oracle;
}

void irv_oracle_destroy(irv_oracle *oracle) {
  if (!oracle) return;
  irv_tester_destroy(oracle->tester);
  irv_lanes_destroy(oracle->lanes);
  irv_solver_free(oracle->solver);
  irv_changes_free(&oracle->changes);
  free(oracle);
}

double irv_refine_test_time(const irv_refine_options *options) {
  return options->test_time > 0 ? options->test_time
         : options->thorough    ? THOROUGH_TEST_SECONDS
                                : 0;
}

static bool load(climb *c) {
  if (c->loaded) return c->runnable;
  const irv_test_options options = {.llvm = c->options->llvm,
                                    .no_undef = !c->options->undef,
                                    .local_view = c->local_view,
                                    .enough = c->options->hasty ? HASTY_RUNS : 0,
                                    .fuel = c->options->hasty ? HASTY_FUEL : 0,
                                    .seed = c->options->seed,
                                    .changes = &c->oracle->changes};
  c->loaded = true;
  return c->runnable = irv_tester_load(c->oracle->tester, c->source, c->target, &options);
}

static bool test_in_lanes(climb *c, effort how) {
  if (c->options->hasty) how.lane_inputs = HASTY_LANE_INPUTS;
  const irv_lanes_options options = {c->options->llvm, how.lane_inputs, how.enumerate,
                                     c->options->seed + c->agreed, &c->oracle->changes};
  irv_lanes_result result;
  if (!irv_lanes_run(c->oracle->lanes, c->source, c->target, &options, &result)) return false;
  c->agreed += result.agreed;
  c->undefined += result.undefined;
  c->exhaustive =
      result.exhaustive && !result.suspects && !irv_interface_change(c->source, c->target);
  if (result.suspects && load(c))
    c->wrong = irv_lanes_confirm(c->oracle->lanes, c->oracle->tester) == IRV_JUDGED_WRONG;
  return true;
}

static void add_runs(climb *c, irv_test_result result) {
  c->agreed += result.agreed;
  c->undefined += result.undefined;
  c->inconclusive += result.inconclusive;
  c->wrong = result.verdict == IRV_TEST_WRONG;
}

static void test_in_full(climb *c, effort how) {
  if (!load(c)) return;
  irv_tester_plan(c->oracle->tester, how.inputs, c->options->seed + c->agreed);
  const irv_test_result result = irv_tester_run(c->oracle->tester);
  add_runs(c, result);
  c->runnable = result.verdict != IRV_TEST_UNSUPPORTED;
  if (result.verdict == IRV_TEST_PROVED && !irv_interface_change(c->source, c->target))
    c->exhaustive = c->exhaustive_with_undef = true;
}

// The vector path never tries undef, so that is left to the solver, or else to the interpreter.
static void test(climb *c, effort how, bool solver_follows) {
  if (!test_in_lanes(c, how) || (c->options->undef && !solver_follows && !c->wrong))
    test_in_full(c, how);
}

// Searches for inputs that reach further, unless every input has been tried.
static void search(climb *c, double seconds, bool counts_work) {
  if (c->wrong || c->exhaustive || seconds <= 0) return;
  load(c);
  if (!irv_tester_can_start(c->oracle->tester)) return;
  if (!c->search) c->search = irv_search_create(c->oracle->tester);
  const double before = irv_search_work(c->search);
  const irv_search_budget budget = {seconds, counts_work || c->options->work,
                                    seconds >= LEAST_SEARCH_WITH_SOLVER ? c->oracle->solver : NULL};
  add_runs(c, irv_search_run(c->search, budget));
  if (c->options->work) *c->options->work += irv_search_work(c->search) - before;
}

// Where the first runs leave a changed block unreached, a short search costs little beside the
// solver, and in a campaign about as much as they did.
static void search_briefly(climb *c) {
  const irv_changes *changes = &c->oracle->changes;
  if (changes->reached == changes->changed) return;
  const double seconds = BRIEF_SEARCH_SECONDS_A_VALUE * changes->target->num_values;
  const bool goes_on_later = irv_refine_test_time(c->options) > 0;
  search(c, IRV_MIN(seconds, goes_on_later ? MOST_SECONDS_BEFORE_PROOF : MOST_BRIEF_SEARCH_SECONDS),
         true);
}

static irv_refine_result explained(const climb *c, irv_refine_result result) {
  const irv_refine_options *options = c->options;
  if (result.verdict == IRV_VERDICT_WRONG && options->rungs & IRV_RUNG_TESTING &&
      (options->thorough || options->seek_worst))
    irv_tester_improve(c->oracle->tester);
  irv_tester_report(c->oracle->tester, &result);
  return result;
}

static irv_refine_result reason_symbolically(climb *c, bool with_solver, const irv_input *input,
                                             double seconds) {
  if (with_solver) load(c);
  const irv_symbolic_task task = {c->source,
                                  c->target,
                                  c->options,
                                  .solver = with_solver ? c->oracle->solver : NULL,
                                  .tester = c->runnable ? c->oracle->tester : NULL,
                                  .seconds = IRV_MIN(seconds, c->options->timeout),
                                  .proved_without_undef = c->exhaustive && !input,
                                  .known_defined = c->agreed || input,
                                  .input = input};
  const irv_refine_result result = irv_symbolic_judge(&task);
  return result.verdict == IRV_VERDICT_WRONG || result.internal ? explained(c, result) : result;
}

// Asks the solver whether any choice of the source's explains the input that testing suspects.
// Returns true if that leaves a final result.
static bool settle_suspect(climb *c, double seconds, irv_refine_result *result) {
  const irv_input *input = c->loaded && !c->wrong ? irv_tester_suspect(c->oracle->tester) : NULL;
  if (!input) return false;
  irv_input copy = {0}; // the tester's own makes way for the solver's models
  irv_input_copy(&copy, input);
  irv_refine_result settled = reason_symbolically(c, true, &copy, seconds);
  irv_input_free(&copy);
  if (settled.verdict == IRV_VERDICT_PROVED || settled.verdict == IRV_VERDICT_BOUNDED) {
    irv_tester_acquit(c->oracle->tester);
    c->agreed++;
  }
  const bool is_final = settled.verdict == IRV_VERDICT_WRONG || settled.internal;
  irv_refine_result_free(is_final ? result : &settled);
  if (is_final) *result = settled;
  return is_final;
}

// Replaces a result that is no verdict with whatever testing has shown.
static irv_refine_result by_testing(const climb *c, irv_refine_result result) {
  if (c->wrong || c->exhaustive) irv_refine_result_free(&result);
  if (c->wrong) return explained(c, (irv_refine_result){IRV_VERDICT_WRONG, IRV_RUNG_TESTING});
  if (c->exhaustive) {
    const bool whole = !c->options->undef || c->exhaustive_with_undef;
    return (irv_refine_result){whole ? IRV_VERDICT_PROVED : IRV_VERDICT_BOUNDED, IRV_RUNG_TESTING,
                               .reason = whole ? NULL : irv_strdup("no undef arguments")};
  }
  if (c->agreed) {
    result.verdict = IRV_VERDICT_TESTED;
    result.by = IRV_RUNG_TESTING;
  } else if (c->loaded && !c->runnable && result.verdict != IRV_VERDICT_UNSUPPORTED) {
    free(result.reason);
    result = (irv_refine_result){IRV_VERDICT_UNSUPPORTED,
                                 .reason = irv_strdup(irv_tester_unsupported(c->oracle->tester))};
  } else if (!result.reason) {
    result.reason =
        irv_strdup(c->undefined && !c->inconclusive ? "the source is undefined on every input tried"
                                                    : "no run could be judged");
  }
  return result;
}

static void prefix_reason(irv_refine_result *result, const char *prefix) {
  char *reason = result->reason ? irv_format("%s: %s", prefix, result->reason) : NULL;
  free(result->reason);
  result->reason = reason;
}

// Weighs what the solver said, short of a proof or a counterexample, with all that testing saw.
static irv_refine_result conclude(const climb *c, irv_refine_result result) {
  const bool is_settled =
      c->wrong || (c->exhaustive && (!c->options->undef || c->exhaustive_with_undef));
  if (is_settled) return by_testing(c, result);
  // What the interpreter cannot run at all is `unsupported`, or else the solver's to judge.
  const bool by_inconclusive_runs =
      c->runnable || (c->agreed && result.verdict != IRV_VERDICT_BOUNDED);
  if (c->loaded && irv_tester_report_suspect(c->oracle->tester, by_inconclusive_runs, &result))
    return result;
  const char *obstacle = c->loaded ? irv_tester_unsupported(c->oracle->tester) : NULL;
  if (result.verdict == IRV_VERDICT_SUSPECT && obstacle) prefix_reason(&result, obstacle);
  return result.verdict == IRV_VERDICT_SUSPECT || result.verdict == IRV_VERDICT_BOUNDED
             ? result
             : by_testing(c, result);
}

static irv_refine_result climb_ladder(climb *c) {
  const irv_refine_options *options = c->options;
  const bool tests = options->rungs & IRV_RUNG_TESTING, solves = options->rungs & IRV_RUNG_SOLVER;
  irv_refine_result result = {IRV_VERDICT_UNKNOWN};
  if (options->replay && load(c)) {
    c->wrong = irv_tester_replay(c->oracle->tester, options->replay) == IRV_JUDGED_WRONG;
    // An input that only the solver could confirm goes to the solver again.
    if (settle_suspect(c, options->timeout, &result)) return result;
  }
  if (tests && !c->wrong) test(c, !options->thorough ? quick : solves ? first : last, solves);
  if (tests) search_briefly(c);
  if (c->wrong || (c->exhaustive && (!options->undef || c->exhaustive_with_undef)))
    return by_testing(c, result);
  if (options->rungs & IRV_RUNGS_SYMBOLIC) {
    result = reason_symbolically(c, solves, NULL, options->timeout);
    if (result.verdict == IRV_VERDICT_PROVED || result.verdict == IRV_VERDICT_WRONG ||
        result.internal)
      return result;
  }
  if (tests && solves && options->thorough) test(c, last, false);
  if (tests) search(c, irv_refine_test_time(options), false);
  const double seconds = options->thorough ? options->timeout / 4 : 0;
  if (settle_suspect(c, IRV_MAX(seconds, SUSPECT_SECONDS), &result)) return result;
  return conclude(c, result);
}

// Tests a pair again in the states that earlier calls leave private variables in.
static void test_after_calls(climb *c, irv_refine_result *result) {
  irv_call_sequence sequence;
  if (c->local_view || !(c->options->rungs & IRV_RUNG_TESTING) || result->internal ||
      result->verdict == IRV_VERDICT_PROVED || result->verdict == IRV_VERDICT_WRONG ||
      !irv_call_sequence_add(&sequence, c->source, c->target, c->options->independent))
    return;
  irv_refine_options options = *c->options;
  options.rungs = IRV_RUNG_TESTING;
  climb later = {c->oracle, sequence.source, sequence.target, &options};
  irv_refine_result found = climb_ladder(&later);
  irv_search_destroy(later.search);
  irv_call_sequence_erase(&sequence);
  c->agreed += later.agreed;
  prefix_reason(&found, "after earlier calls");
  const bool says_more = found.verdict == IRV_VERDICT_WRONG || found.internal ||
                         (found.verdict == IRV_VERDICT_SUSPECT && result->verdict != found.verdict);
  irv_refine_result_free(says_more ? result : &found);
  if (says_more) *result = found;
  if (result->verdict == IRV_VERDICT_UNKNOWN && later.agreed) *result = by_testing(c, *result);
}

// Judges a pair, with testing aimed at the oracle's `changes`.
static irv_refine_result judge(irv_oracle *oracle, const irv_function *source,
                               const irv_function *target, const irv_refine_options *options) {
  if (irv_function_type(source) != irv_function_type(target))
    return (irv_refine_result){IRV_VERDICT_UNSUPPORTED,
                               .reason = irv_strdup("a changed signature")};
  climb c = {oracle, source, target, options,
             options->local_view || source->global.module == target->global.module};
  irv_refine_result result = climb_ladder(&c);
  irv_search_destroy(c.search);
  test_after_calls(&c, &result);
  result.runs = c.agreed;
  const bool is_mostly_inconclusive = c.inconclusive > c.undefined;
  if (c.undefined && !c.agreed && !is_mostly_inconclusive &&
      (c.exhaustive || result.verdict == IRV_VERDICT_UNKNOWN))
    result.vacuous = true;
  if (result.verdict == IRV_VERDICT_TESTED || result.verdict == IRV_VERDICT_BOUNDED)
    result.coverage = irv_coverage_of(&oracle->changes);
  result.coverage.runs_discarded = c.undefined + c.inconclusive;
  return result;
}

static bool is_unchanged(const irv_function *source, const irv_function *target,
                         const irv_refine_options *options) {
  return options->rungs & IRV_RUNG_IDENTITY && irv_same_function(source, target);
}

static irv_refine_result refine_as_given(irv_oracle *oracle, const irv_function *source,
                                         const irv_function *target,
                                         const irv_refine_options *options) {
  if (is_unchanged(source, target, options))
    return (irv_refine_result){IRV_VERDICT_PROVED, IRV_RUNG_IDENTITY};
  irv_refine_result result;
  if (irv_refine_lowered(oracle, source, target, options, &result)) return result;
  irv_find_changes(&oracle->changes, source, target);
  result = judge(oracle, source, target, options);
  const bool has_differed =
      result.verdict == IRV_VERDICT_WRONG || result.verdict == IRV_VERDICT_SUSPECT;
  if (has_differed && !options->local_view && source->global.module != target->global.module &&
      !irv_refine_stands_alone(source)) {
    irv_refine_result_free(&result);
    result = (irv_refine_result){
        IRV_VERDICT_UNKNOWN,
        .reason = irv_strdup("it is private, and so is judged through its callers")};
    result.differs_alone = true;
  }
  return result;
}

irv_refine_result irv_refine(irv_oracle *oracle, const irv_function *source,
                             const irv_function *target, const irv_refine_options *options) {
  irv_refine_options settled = *options;
  settled.llvm = irv_release_of_pair(options->llvm, source->global.module, target->global.module);
  const unsigned written_by = irv_release_of_pair(0, source->global.module, target->global.module);
  return IRV_MAX(settled.llvm, written_by) > IRV_LLVM_DEFAULT
             ? irv_refine_later_release(refine_as_given, oracle, source, target, &settled)
             : refine_as_given(oracle, source, target, &settled);
}

static const irv_function *definition_in(const irv_module *module, const irv_function *function) {
  const irv_global *global = irv_global_counterpart(&function->global, module);
  const irv_function *found = global ? irv_as_function(&global->value) : NULL;
  return found && found->first ? found : NULL;
}

// Ranks the verdicts of callers: the highest is that of their private callee.
static int weight_of(irv_verdict verdict) {
  static const int weights[IRV_NUM_VERDICTS] = {
      [IRV_VERDICT_BOUNDED] = 1, [IRV_VERDICT_TESTED] = 2,  [IRV_VERDICT_UNSUPPORTED] = 3,
      [IRV_VERDICT_UNKNOWN] = 3, [IRV_VERDICT_SUSPECT] = 4, [IRV_VERDICT_WRONG] = 5};
  return weights[verdict];
}

static void name_caller(irv_refine_result *result, const irv_function *caller) {
  if (result->input)
    result->input->starts.items->caller = irv_hash_of_name(caller->global.value.name);
  irv_buffer prefix = {0};
  irv_buffer_puts(&prefix, "through its caller ");
  irv_print_value(&prefix, irv_function_value(caller));
  prefix_reason(result, irv_buffer_text(&prefix));
  irv_buffer_free(&prefix);
}

// Lists the callers that the target still has. The one that a stored input is for comes first.
static irv_callers callers_to_judge(const irv_function *source, const irv_module *target,
                                    const irv_counterexample *replay) {
  irv_callers callers = {0};
  irv_find_outer_callers(source, &callers);
  size_t count = 0;
  for (size_t i = 0; i < callers.count; i++) {
    const irv_function *caller = callers.items[i];
    if (!definition_in(target, caller)) continue;
    const bool leads =
        replay && replay->starts.items->caller == irv_hash_of_name(caller->global.value.name);
    callers.items[count++] = leads ? callers.items[0] : caller;
    if (leads) callers.items[0] = caller;
  }
  callers.count = count;
  return callers;
}

static irv_refine_result judge_callers(irv_oracle *oracle, const irv_callers *callers,
                                       const irv_module *target, bool aims_at_callee,
                                       irv_refine_options options) {
  const size_t count = IRV_MIN(callers->count, MAX_CALLERS);
  options.timeout /= (double)count;
  options.assume_callees = false; // the callee is what is in question
  options.test_time = irv_refine_test_time(&options) / (double)count;
  irv_refine_result worst = {IRV_VERDICT_PROVED, IRV_RUNG_IDENTITY};
  uint64_t runs = 0, discarded = 0;
  for (size_t i = 0; i < count && worst.verdict != IRV_VERDICT_WRONG && !worst.internal; i++) {
    const irv_function *caller = callers->items[i], *after = definition_in(target, caller);
    if (is_unchanged(caller, after, &options)) continue;
    irv_refine_result result;
    if (irv_refine_lowered(oracle, caller, after, &options, &result)) {
      aims_at_callee = false; // the oracle's changes were those of the lowered copies
    } else {
      if (!aims_at_callee) irv_find_changes(&oracle->changes, caller, after);
      result = judge(oracle, caller, after, &options);
    }
    options.replay = NULL;
    runs += result.runs;
    discarded += result.coverage.runs_discarded;
    name_caller(&result, caller);
    const bool is_worse = result.internal || weight_of(result.verdict) >= weight_of(worst.verdict);
    irv_refine_result_free(is_worse ? &worst : &result);
    if (is_worse) worst = result;
  }
  if (count < callers->count && weight_of(worst.verdict) < weight_of(IRV_VERDICT_TESTED)) {
    free(worst.reason);
    worst.verdict = runs ? IRV_VERDICT_TESTED : IRV_VERDICT_UNKNOWN;
    worst.reason = irv_format("only %zu of its %zu callers were judged", count, callers->count);
  }
  if (aims_at_callee &&
      (worst.verdict == IRV_VERDICT_TESTED || worst.verdict == IRV_VERDICT_BOUNDED)) {
    free(worst.coverage.unreached);
    worst.coverage = irv_coverage_of(&oracle->changes);
  }
  worst.runs = runs;
  worst.coverage.runs_discarded = discarded;
  return worst;
}

irv_refine_result irv_refine_through_callers(irv_oracle *oracle, const irv_function *source,
                                             const irv_module *target,
                                             const irv_refine_options *options) {
  const irv_function *after = definition_in(target, source);
  if (after) {
    // On its own only a proof counts, so it gets no more testing than may save the solver work.
    irv_refine_options alone = *options;
    alone.thorough = alone.seek_worst = false;
    alone.replay = NULL;
    alone.test_time = 0;
    irv_refine_result result = irv_refine(oracle, source, after, &alone);
    if (result.verdict == IRV_VERDICT_PROVED) return result;
    irv_refine_result_free(&result);
    irv_find_changes(&oracle->changes, source, after);
  }
  irv_callers callers = callers_to_judge(source, target, options->replay);
  const irv_refine_result result =
      callers.count
          ? judge_callers(oracle, &callers, target, after, *options)
          : (irv_refine_result){
                IRV_VERDICT_UNKNOWN,
                .reason = irv_strdup("it is private, and has no caller to be judged through")};
  IRV_VEC_FREE(callers);
  return result;
}
