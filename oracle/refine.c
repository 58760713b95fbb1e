#include "oracle/refine.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/support/alloc.h"
#include "oracle/identity.h"
#include "oracle/lanes/lanes.h"
#include "oracle/model/interface.h"
#include "oracle/symbolic.h"

// How much testing each occasion gets: a campaign, a pair that the solver will see next, and one
// on which the solver has failed.
typedef struct effort {
  uint32_t inputs;      // for the complete interpreter
  uint32_t lane_inputs; // for the vector path
  uint64_t enumerate;
} effort;

static const effort quick = {0}, first = {48, 1024, 1 << 17}, last = {2000, 1 << 16, 1 << 22};

// Of the planted faults' cases that 256 inputs expose, the first 64 expose 98%.
enum { HASTY_RUNS = 64, HASTY_FUEL = 250000 };

// The solver's seconds for a suspect, when it is otherwise not to be asked.
#define SUSPECT_SECONDS 0.25

struct irv_oracle {
  irv_tester *tester;
  irv_lanes *lanes;
  irv_solver *solver;
};

// One pair on its way up the ladder.
typedef struct climb {
  irv_oracle *oracle;
  const irv_function *source, *target;
  const irv_refine_options *options;
  bool local_view;
  bool loaded, runnable; // the tester has been shown the pair, and can run it
  // What testing has found.
  uint64_t agreed, undefined;
  bool wrong;
  bool exhaustive, exhaustive_with_undef;
  bool suspect;
} climb;

irv_refine_options irv_refine_defaults(void) {
  return (irv_refine_options){.llvm = IRV_LLVM_NEWEST,
                              .rungs = IRV_RUNGS_ALL,
                              .timeout = 10,
                              .undef = true,
                              .thorough = true};
}

void irv_refine_result_free(irv_refine_result *result) {
  free(result->reason);
  free(result->counterexample);
  free(result->cause);
  free(result->coverage.unreached);
  irv_counterexample_free(result->input);
  result->reason = result->counterexample = result->cause = result->coverage.unreached = NULL;
  result->input = NULL;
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
  free(oracle);
}

// Says whether a call only reasons about its operands.
static bool is_hint(const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  return intrinsic == IRV_INTRINSIC_ASSUME || intrinsic == IRV_INTRINSIC_OBJECTSIZE ||
         intrinsic == IRV_INTRINSIC_IS_CONSTANT || intrinsic == IRV_INTRINSIC_INVARIANT_START ||
         intrinsic == IRV_INTRINSIC_INVARIANT_END || intrinsic == IRV_INTRINSIC_VAR_ANNOTATION ||
         intrinsic == IRV_INTRINSIC_PTR_ANNOTATION;
}

static bool has_address_taken(const irv_value *pointer, bool is_cast) {
  IRV_FOR_EACH_USE (use, pointer) {
    const irv_inst *user = irv_as_inst(use->user);
    const irv_operation *op = irv_operation_of(use->user);
    if (op && (op->code == IRV_OP_BITCAST || op->code == IRV_OP_ADDRSPACECAST) && !is_cast) {
      if (has_address_taken(use->user, true)) return true;
    } else if (user) {
      const bool calls_it =
          !is_cast && irv_inst_is_call(user) && irv_use_index(use) + 1 == user->value.num_operands;
      if (!calls_it && !is_hint(user)) return true;
    } else if (irv_is_global(use->user) ||
               (use->user->kind != IRV_VALUE_BLOCK_ADDRESS && irv_const_is_used(use->user))) {
      return true;
    }
  }
  return false;
}

bool irv_refine_stands_alone(const irv_function *function) {
  return !irv_global_is_local(&function->global) ||
         has_address_taken(irv_function_value(function), false);
}

static bool load(climb *c, uint32_t inputs) {
  const irv_test_options options = {.llvm = c->options->llvm,
                                    .no_undef = !c->options->undef,
                                    .local_view = c->local_view,
                                    .inputs = inputs,
                                    .enough = c->options->hasty ? HASTY_RUNS : 0,
                                    .fuel = c->options->hasty ? HASTY_FUEL : 0,
                                    .seed = c->options->seed + c->agreed};
  c->loaded = true;
  return c->runnable = irv_tester_load(c->oracle->tester, c->source, c->target, &options);
}

static bool test_in_lanes(climb *c, effort how) {
  const irv_lanes_options options = {c->options->llvm, how.lane_inputs, how.enumerate,
                                     c->options->seed + c->agreed};
  irv_lanes_result result;
  if (!irv_lanes_run(c->oracle->lanes, c->source, c->target, &options, &result)) return false;
  c->agreed += result.agreed;
  c->undefined += result.undefined;
  c->exhaustive =
      result.exhaustive && !result.suspects && !irv_interface_change(c->source, c->target);
  if (!result.suspects || !load(c, how.inputs)) return true;
  const irv_judgement judgement = irv_lanes_confirm(c->oracle->lanes, c->oracle->tester);
  c->wrong = judgement == IRV_JUDGED_WRONG;
  c->suspect = judgement == IRV_JUDGED_SUSPECT;
  return true;
}

static void test_in_full(climb *c, effort how) {
  if (!load(c, how.inputs)) return;
  const irv_test_result result = irv_tester_run(c->oracle->tester);
  c->agreed += result.agreed;
  c->undefined += result.undefined;
  c->wrong = result.verdict == IRV_TEST_WRONG;
  c->suspect = result.suspects;
  c->runnable = result.verdict != IRV_TEST_UNSUPPORTED;
  if (result.verdict == IRV_TEST_PROVED && !irv_interface_change(c->source, c->target))
    c->exhaustive = c->exhaustive_with_undef = true;
}

// The vector path never tries undef, so that is left to the solver, or else to the interpreter.
static void test(climb *c, effort how, bool solver_follows) {
  if (!test_in_lanes(c, how) || (c->options->undef && !solver_follows && !c->wrong && !c->suspect))
    test_in_full(c, how);
}

static irv_refine_result explained(const climb *c, irv_refine_result result) {
  irv_tester_report(c->oracle->tester, &result);
  return result;
}

static irv_refine_result reason_symbolically(climb *c, bool with_solver, const irv_word *arguments,
                                             double seconds) {
  if (with_solver && !c->loaded) load(c, 0);
  const irv_symbolic_task task = {c->source,
                                  c->target,
                                  c->options,
                                  .solver = with_solver ? c->oracle->solver : NULL,
                                  .tester = c->runnable ? c->oracle->tester : NULL,
                                  .seconds = IRV_MIN(seconds, c->options->timeout),
                                  .proved_without_undef = c->exhaustive && !arguments,
                                  .known_defined = c->agreed || arguments,
                                  .arguments = arguments};
  const irv_refine_result result = irv_symbolic_judge(&task);
  return result.verdict == IRV_VERDICT_WRONG || result.internal ? explained(c, result) : result;
}

// Asks the solver whether any choice of the source's explains an input that testing suspects.
static bool settle(climb *c, const irv_input *input, double seconds, irv_refine_result *result) {
  size_t count = 0;
  for (uint32_t i = 0; i < c->source->num_arguments; i++)
    count += irv_words_of(c->source->arguments[i].value.type);
  irv_word *arguments = IRV_NEW_ARRAY(irv_word, count + 1);
  if (count) memcpy(arguments, input->arguments, count * sizeof *arguments);
  irv_refine_result settled = reason_symbolically(c, true, arguments, seconds);
  free(arguments);
  const bool is_news = settled.verdict == IRV_VERDICT_WRONG || settled.internal;
  irv_refine_result_free(is_news ? result : &settled);
  if (is_news) *result = settled;
  return is_news;
}

static bool settle_suspect(climb *c, irv_refine_result *result) {
  const irv_input *input = c->suspect ? irv_tester_suspect(c->oracle->tester) : NULL;
  return input && settle(c, input, SUSPECT_SECONDS, result);
}

// Tries the caller's input. One that only the solver could confirm goes to the solver again.
static bool replay(climb *c, irv_refine_result *result) {
  if (!c->options->replay || !load(c, 0)) return false;
  irv_tester *tester = c->oracle->tester;
  const irv_judgement judgement = irv_tester_replay(tester, c->options->replay);
  if (judgement == IRV_JUDGED_SUSPECT)
    return settle(c, irv_tester_input(tester), c->options->timeout, result);
  if (judgement != IRV_JUDGED_WRONG) return false;
  *result = explained(c, (irv_refine_result){IRV_VERDICT_WRONG, IRV_RUNG_TESTING});
  return true;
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
    result.reason = irv_strdup(c->undefined ? "the source is undefined on every input tried"
                                            : "no run could be judged");
  }
  return result;
}

static irv_refine_result climb_ladder(climb *c) {
  const irv_refine_options *options = c->options;
  const bool tests = options->rungs & IRV_RUNG_TESTING, solves = options->rungs & IRV_RUNG_SOLVER;
  irv_refine_result result = {IRV_VERDICT_UNKNOWN};
  if (replay(c, &result)) return result;
  if (tests) test(c, !options->thorough ? quick : solves ? first : last, solves);
  if (c->wrong || (c->exhaustive && (!options->undef || c->exhaustive_with_undef)))
    return by_testing(c, result);
  if (options->rungs & IRV_RUNGS_SYMBOLIC) {
    result = reason_symbolically(c, solves, NULL, options->timeout);
    if (result.verdict == IRV_VERDICT_PROVED || result.verdict == IRV_VERDICT_WRONG ||
        result.internal)
      return result;
  }
  if (result.verdict != IRV_VERDICT_BOUNDED && settle_suspect(c, &result)) return result;
  if (tests && solves && options->thorough) {
    test(c, last, false);
    if (!c->wrong && settle_suspect(c, &result)) return result;
  }
  if (result.verdict == IRV_VERDICT_BOUNDED && !c->wrong && !c->exhaustive_with_undef)
    return result;
  return by_testing(c, result);
}

irv_refine_result irv_refine(irv_oracle *oracle, const irv_function *source,
                             const irv_function *target, const irv_refine_options *options) {
  if (options->rungs & IRV_RUNG_IDENTITY && irv_same_function(source, target))
    return (irv_refine_result){IRV_VERDICT_PROVED, IRV_RUNG_IDENTITY};
  if (irv_function_type(source) != irv_function_type(target))
    return (irv_refine_result){IRV_VERDICT_UNSUPPORTED,
                               .reason = irv_strdup("a changed signature")};
  climb c = {oracle, source, target, options,
             options->local_view || source->global.module == target->global.module};
  irv_refine_result result = climb_ladder(&c);
  result.runs = c.agreed;
  if (c.undefined && !c.agreed && (c.exhaustive || result.verdict == IRV_VERDICT_UNKNOWN))
    result.vacuous = true;
  if (result.verdict == IRV_VERDICT_WRONG && !c.local_view && !irv_refine_stands_alone(source)) {
    irv_refine_result_free(&result);
    result = (irv_refine_result){
        IRV_VERDICT_UNKNOWN,
        .reason = irv_strdup("it is private, and so is judged through its callers")};
  }
  return result;
}
