#include "driver/campaign/fuzzer.h"

#include "driver/campaign/cases.h"
#include "driver/campaign/mutants.h"
#include "driver/campaign/steering.h"
#include "driver/campaign/tally.h"
#include "driver/judge/load.h"
#include "driver/judge/new_finding.h"
#include "driver/judge/steps.h"
#include "driver/judge/verdict_cache.h"
#include "driver/triage/joint_losses.h"
#include "driver/triage/triage.h"
#include "driver/triage/write_up.h"
#include "ir/core/clone.h"
#include "ir/support/hash.h"
#include "oracle/identity.h"

enum {
  // Where a subject changes more than one function in so many, testing is most of the cost, and new
  // functions find more than further inputs do.
  MOSTLY_CHANGED_ONE_IN = 4,
  FEW_CHANGES = 8,
  SUSPECTS_A_TASK = 3,   // that get a harder look, whatever the solver's share
  LARGEST_NEW_SHAPE = 8, // a larger one is several rewrites, whose mixture is nearly always new
  CORPUS_PER_TASK = 192, // functions kept for mutation
};

// Most of a query's answers come early, so a small share is spent on short ones.
static const double longest_query_seconds = 0.05, query_seconds_a_share = 0.2;
static const double suspect_seconds = 1, seconds_between_reports = 0.25;
// What a function usually costs without the solver. In a counted run it stands in for the clock.
static const double seconds_a_function = 150e-6;

struct irv_fuzzer {
  const irv_campaign_options *options;
  const irv_novelty *novelty;
  irv_oracle *oracle;
  irv_attribution attribution;
  irv_shape shape;
  // The CPU time of this process, and of its children, goes to these two.
  irv_cost own_cost, children_cost;
  double own_seconds, children_seconds; // when they were last read
  double solver_credit;                 // in seconds

  // The present task.
  irv_pool_worker *worker;
  const irv_task *task;
  irv_task_report report; // the next to be sent
  bool is_file;
  irv_verdict_cache cache;
  irv_step_cache steps;
  irv_proved_steps *proved_steps;
  bool has_fired; // the subject has been seen to change a function
  double last_report;
  size_t first, done, current;
  char *source_file;                  // of a user's file or seed
  const irv_module *sent, *read_back; // see is_the_subject_s_doing()
  irv_map corpus;                     // the set of names to keep
  irv_map fired, not_fired;           // likewise, among neighbours
  irv_map reached;                    // likewise, of the cases that reached a new point
  const irv_batch *batch;
  bool has_hung;             // the subject has hung on it
  irv_paths forms;           // see irv_add_mutants()
  irv_map seen_in_task;      // slots, each plus one
  irv_numbers shapes, asked; // the same, for the last report
  uint64_t functions, changed, suspects;
  double work; // the oracle's, in a counted run
};

irv_fuzzer *irv_fuzzer_create(const irv_campaign_options *options, const irv_novelty *novelty) {
  irv_fuzzer *f = IRV_NEW(irv_fuzzer);
  *f = (irv_fuzzer){options, novelty};
  return f;
}

void irv_fuzzer_destroy(irv_fuzzer *f) {
  irv_oracle_destroy(f->oracle);
  irv_attribution_free(&f->attribution);
  irv_shape_free(&f->shape);
  irv_map_free(&f->seen_in_task);
  irv_map_free(&f->corpus);
  irv_map_free(&f->fired);
  irv_map_free(&f->not_fired);
  irv_map_free(&f->reached);
  free(f);
}

static void charge(irv_fuzzer *f, irv_cost cost, double *last, double now) {
  const double seconds = IRV_MAX(now - *last, 0);
  *last = now;
  f->report.counters.cpu_seconds[cost] += seconds;
  if (!f->is_file && cost != IRV_COST_TRIAGE)
    f->solver_credit += seconds * (f->options->solver_share - (cost == IRV_COST_SOLVE));
}

static void spend_on(irv_fuzzer *f, irv_cost own, irv_cost children) {
  charge(f, f->own_cost, &f->own_seconds, irv_cpu_seconds());
  charge(f, f->children_cost, &f->children_seconds, irv_children_cpu_seconds());
  f->own_cost = own;
  f->children_cost = children;
}

static void note_origin(const irv_fuzzer *f, irv_finding *finding) {
  finding->origin = (irv_case_origin){f->task->job, .seed = {!f->is_file, f->options->seed}};
  if (f->task->job != IRV_JOB_GENERATE)
    irv_finding_set_copy(&finding->origin.path, f->task->sample.path);
  irv_finding_set_copy(&finding->source_file, f->source_file);
}

// Sends what has been counted and found since the last report.
static void report(irv_fuzzer *f, irv_validation *validation) {
  const irv_cost own = f->own_cost, children = f->children_cost;
  spend_on(f, IRV_COST_TRIAGE, IRV_COST_TRIAGE);
  irv_drop_joint_losses(validation);
  for (size_t i = 0; i < validation->findings.count; i++) {
    irv_finding *finding = validation->findings.items[i];
    note_origin(f, finding);
    f->has_hung |= finding->kind == IRV_FINDING_HANG;
    if (!validation->baseline) irv_attribute(&f->attribution, validation->subject, finding);
    if (!f->options->reduce) irv_write_up(finding, validation->subject);
    irv_worker_note_position(f->worker, IRV_NO_POSITION);
  }
  spend_on(f, own, children);
  f->report.findings = validation->findings;
  validation->findings = (irv_findings){0};
  f->report.done = f->done;
  irv_worker_send(f->worker, &f->report);
  irv_schema_free(&irv_task_report_schema, &f->report);
  f->last_report = irv_wall_seconds();
}

static bool on_progress(irv_validation *validation, size_t done, size_t next) {
  irv_fuzzer *f = validation->data;
  const bool between = next == IRV_BETWEEN_CASES;
  if (between)
    spend_on(f, IRV_COST_TEXT, IRV_COST_SUBJECT);
  else if (f->own_cost != IRV_COST_TEST)
    spend_on(f, IRV_COST_TEST, IRV_COST_SOLVE);
  f->done = done - f->first;
  f->current = next;
  // Each case gets other inputs, and the same ones in whichever batch it is.
  if (!between && !f->is_file)
    validation->refine.seed = (uint32_t)irv_hash_mix(f->options->seed, f->task->first + next);
  const double now = irv_wall_seconds();
  // What is done again after a crash starts at the last report, so no clock may set that either.
  if (validation->findings.count ||
      (!f->options->count && now - f->last_report > seconds_between_reports))
    report(f, validation);
  irv_worker_note_position(f->worker, between ? IRV_NO_POSITION : next - f->first);
  return now < f->task->until;
}

// Says whether a hash is new, and if so, adds its slot to `list`.
static bool is_new(irv_fuzzer *f, uint64_t hash, irv_numbers *list) {
  const unsigned slot = irv_novelty_slot(hash);
  if (irv_novelty_had(f->novelty, slot, f->task->generation) ||
      !irv_map_add(&f->seen_in_task, (void *)((uintptr_t)slot + 1)))
    return false;
  IRV_PUSH(*list, slot);
  return true;
}

static bool solver_has_credit(const irv_fuzzer *f) {
  const double share = f->options->solver_share;
  const double credit =
      f->options->count ? share * (seconds_a_function * (double)f->functions + f->work) - f->work
                        : f->solver_credit;
  return share > 0 && credit > 0;
}

// A shape that is met while the solver has no credit stays new to it.
static bool deserves_solver(irv_fuzzer *f, const irv_refine_result *result, bool is_small) {
  if (f->is_file || result->internal) return false;
  if (result->verdict == IRV_VERDICT_SUSPECT)
    return f->suspects++ < SUSPECTS_A_TASK || solver_has_credit(f);
  return (result->verdict == IRV_VERDICT_TESTED || result->verdict == IRV_VERDICT_UNKNOWN) &&
         is_small && solver_has_credit(f) && is_new(f, irv_hash_mix(f->shape.hash, 1), &f->asked);
}

static void ask_solver(irv_validation *validation, const irv_pair *pair,
                       irv_refine_result *result) {
  irv_fuzzer *f = validation->data;
  irv_refine_options options = validation->refine;
  options.rungs = IRV_RUNGS_SYMBOLIC;
  if (result->verdict == IRV_VERDICT_SUSPECT && f->suspects <= SUSPECTS_A_TASK) {
    options.timeout = suspect_seconds;
    options.replay = result->input;
  }
  f->report.counters.solver_calls++;
  spend_on(f, IRV_COST_SOLVE, IRV_COST_SOLVE);
  irv_refine_result deeper = irv_refine(f->oracle, pair->source, pair->target, &options);
  spend_on(f, IRV_COST_TEST, IRV_COST_SOLVE);
  // A proof within a bound does not explain a run that differed.
  const bool says_more =
      deeper.internal || deeper.verdict == IRV_VERDICT_PROVED ||
      deeper.verdict == IRV_VERDICT_WRONG ||
      (result->verdict != IRV_VERDICT_SUSPECT &&
       (deeper.verdict == IRV_VERDICT_BOUNDED || deeper.verdict == IRV_VERDICT_SUSPECT));
  irv_refine_result_free(says_more ? result : &deeper);
  if (says_more) *result = deeper;
}

static bool judge(irv_validation *validation, const irv_pair *pair, irv_refine_result *result) {
  irv_fuzzer *f = validation->data;
  f->functions++;
  validation->refine.hasty = !f->is_file && f->task->edits != IRV_EDITS_SINGLE &&
                             !validation->refine.thorough && f->changed >= FEW_CHANGES &&
                             f->changed * MOSTLY_CHANGED_ONE_IN > f->functions;
  f->cache.hits = 0;
  if (!irv_pair_judge_once(&f->cache, f->oracle, pair, &validation->refine, result)) return false;
  f->report.counters.judged_earlier += f->cache.hits;
  if (result->by == IRV_RUNG_IDENTITY || !pair->target) return true;
  f->changed++;
  // Triage names the pass of a fault.
  if (f->is_file && result->verdict != IRV_VERDICT_WRONG)
    irv_judge_steps(&(irv_step_judge){validation->subject, f->oracle, &validation->refine,
                                      &f->steps, f->proved_steps},
                    pair, false, result);
  irv_shape_of(&f->shape, pair->source, pair->target);
  irv_tally_shape(&f->report.counters, &f->shape);
  if (result->vacuous || result->verdict == IRV_VERDICT_UNSUPPORTED) return true;
  const bool is_small = f->shape.removed.count + f->shape.added.count <= LARGEST_NEW_SHAPE;
  if (is_small && is_new(f, f->shape.hash, &f->shapes)) {
    // Mutants of a case that already fails would only find its fault again.
    if (f->corpus.count < CORPUS_PER_TASK && result->verdict != IRV_VERDICT_WRONG)
      irv_map_add(&f->corpus, pair->source->global.value.name);
  }
  // A test with another flag has the shape of the test, and there are only a few of them.
  const bool is_close = f->task->edits == IRV_EDITS_SINGLE &&
                        result->verdict == IRV_VERDICT_TESTED && !result->internal &&
                        irv_has_edited_flag(pair->source) && solver_has_credit(f);
  if (is_close || deserves_solver(f, result, is_small)) ask_solver(validation, pair, result);
  return true;
}

// opt's reader itself folds constant expressions and drops some flags. Until the subject has been
// seen to do more than that, a change is checked against what an empty pipeline gives.
static bool is_the_subject_s_doing(irv_validation *validation, const irv_pair *pair) {
  irv_fuzzer *f = validation->data;
  if (f->has_fired || validation->subject->kind != IRV_SUBJECT_OPT || validation->baseline ||
      !pair->target)
    return true;
  if (f->sent != pair->source->global.module) {
    irv_subject reader = irv_subject_reader(validation->subject);
    irv_outcome outcome =
        irv_subject_run(&reader, pair->source->global.module, NULL, reader.timeout);
    IRV_VEC_FREE(reader.spec.arguments);
    f->sent = pair->source->global.module;
    f->read_back = outcome.target;
    irv_outcome_free(&outcome);
  }
  const irv_function *as_read =
      f->read_back ? irv_pair_in(pair->source, f->read_back).target : NULL;
  return f->has_fired = !as_read || !irv_same_function(as_read, pair->target);
}

static void on_verdict(irv_validation *validation, const irv_pair *pair,
                       const irv_refine_result *result, bool changed) {
  irv_fuzzer *f = validation->data;
  irv_counters *counters = &f->report.counters;
  // Whoever made it, a change that is not right must be seen.
  changed = changed && (is_the_subject_s_doing(validation, pair) ||
                        (result && result->verdict == IRV_VERDICT_WRONG));
  irv_tally_verdict(counters, f->task, pair, result, changed);
  // A case that fails, or shows nothing, would pass that on to its own neighbours.
  if (f->task->edits && (!changed || (!result->vacuous && !irv_verdict_is_open(result->verdict) &&
                                      result->verdict != IRV_VERDICT_WRONG)))
    irv_map_add(changed ? &f->fired : &f->not_fired, pair->source->global.value.name);
  if (!changed && f->current < f->forms.count / 2 && f->forms.items[2 * f->current])
    for (size_t i = 0; i < 2; i++)
      IRV_PUSH(f->report.missed_forms, irv_strdup(f->forms.items[2 * f->current + i]));
  if (f->task->job != IRV_JOB_GENERATE || f->options->csmith || f->current == IRV_BETWEEN_CASES)
    return;
  const irv_profile profile =
      f->options->profile ? f->options->profile : irv_task_profile(f->options, f->task, f->current);
  counters->functions_by_profile[profile]++;
  counters->changed_by_profile[profile] += changed;
}

// Each part of a file sees all of it, so only the first tells of the module.
static bool is_first_part(const irv_fuzzer *f) {
  return !f->task->sample.slice && !f->task->first && !f->task->retried;
}

static void on_module_change(irv_validation *validation, const irv_module_change *change) {
  irv_fuzzer *f = validation->data;
  if (is_first_part(f)) irv_tally_module_change(&f->report.counters, f->task, change);
}

static irv_refine_options refine_options(irv_fuzzer *f) {
  irv_refine_options options = f->options->refine;
  if (f->is_file) return options;
  options.rungs = IRV_RUNGS_CHEAP;
  options.undef = f->options->undef;
  options.thorough = f->options->csmith && f->task->job == IRV_JOB_GENERATE; // for its fuel
  options.seed = f->options->seed;
  options.timeout = IRV_MIN(query_seconds_a_share * IRV_MAX(f->options->solver_share, 0.1),
                            longest_query_seconds);
  options.test_time = 0;
  options.work = f->options->count ? &f->work : NULL;
  return options;
}

static bool is_for_corpus(void *data, const irv_global *global) {
  return irv_map_find(data, global->value.name);
}

static char *text_of_named(const irv_module *module, irv_map *names) {
  return names->count ? irv_module_text(irv_module_extract(module, is_for_corpus, names, true), 0)
                      : NULL;
}

static void save_crash(irv_validation *validation, const irv_batch *batch, const irv_piece *piece,
                       const char *how) {
  const irv_module *source = validation->independent ? piece->source : batch->module;
  const irv_function *function =
      piece->count == 1 ? batch->functions.items[irv_batch_start(batch, piece->first)] : NULL;
  IRV_PUSH(validation->findings, irv_finding_against(validation->subject, IRV_FINDING_INTERNAL, how,
                                                     how, source, function));
}

// A module that a compiler wrote names the file that the user edits.
static char *source_file_of(const irv_module *module, const char *path) {
  const char *name = module->source_filename ? module->source_filename->data : "";
  const char *extension = strrchr(name, '.');
  const bool is_source =
      extension && strcmp(extension, ".ll") != 0 && strcmp(extension, ".bc") != 0;
  return irv_strdup(is_source ? name : path);
}

// No shape has such a hash but by chance.
static uint64_t hash_of_point(unsigned point) { return irv_hash_mix(UINT64_MAX, point); }

static bool is_new_point(void *data, unsigned point) {
  const irv_fuzzer *f = data;
  irv_worker_note_position(f->worker, IRV_NO_POSITION);
  return !irv_novelty_had(f->novelty, irv_novelty_slot(hash_of_point(point)), f->task->generation);
}

// A gate edits such cases further at once. So does any run with a diff, if they reach its lines.
static void keep_reaching(void *data, const irv_piece *cases, const irv_numbers *points,
                          bool is_changed) {
  irv_fuzzer *f = data;
  irv_worker_note_position(f->worker, IRV_NO_POSITION);
  for (size_t i = 0; i < points->count; i++)
    is_new(f, hash_of_point(points->items[i]), &f->report.points);
  const bool is_near = f->options->diff ? is_changed : f->options->files.count > 0;
  for (size_t i = irv_batch_start(f->batch, cases->first);
       i < irv_batch_start(f->batch, cases->first + cases->count); i++)
    irv_map_add(is_near ? &f->reached : &f->corpus,
                f->batch->functions.items[i]->global.value.name);
}

static void steer(irv_fuzzer *f, irv_validation *validation, const irv_batch *batch,
                  irv_piece piece) {
  if (!f->options->steering || validation->given_target || (f->is_file && !is_first_part(f)))
    return;
  report(f, validation);
  if (f->has_hung || !f->done) return;
  // What there was no time to judge has not been reached.
  if (f->done < piece.count) piece = irv_batch_piece(batch, piece.first, f->done);
  spend_on(f, IRV_COST_TEXT, IRV_COST_SUBJECT);
  f->batch = batch;
  irv_search_points(&(irv_point_search){f->options->steering, validation->subject, batch,
                                        f->task->until, f->is_file || !f->options->feedback, f,
                                        is_new_point, keep_reaching},
                    piece);
  if (!f->reached.count) return;
  const irv_module *reached = irv_module_extract(batch->module, is_for_corpus, &f->reached, true);
  f->report.reached_neighbours = irv_count_neighbours(f->options, reached);
  if (f->report.reached_neighbours) f->report.reached = irv_module_text(reached, 0);
}

enum { FUZZED_DEBUG_INPUTS = 12 };

static void validate(irv_fuzzer *f, irv_validation *validation, const irv_batch *batch,
                     irv_piece piece) {
  const unsigned one_in = f->is_file ? 1 : f->options->survival_one_in;
  f->first = piece.first;
  if (f->is_file) {
    if (is_first_part(f))
      irv_tally_optnone(&f->report.counters, f->task->sample.path, batch->module);
    if (is_first_part(f) && f->options->seconds > 0)
      f->report.neighbours = irv_count_neighbours(f->options, batch->module);
    f->report.first = (irv_optional_count){true, piece.first};
    f->report.count = (irv_optional_count){true, piece.count};
    report(f, validation);
  }
  validation->debug_inputs = f->is_file ? IRV_DEFAULT_DEBUG_INPUTS : FUZZED_DEBUG_INPUTS;
  validation->survival_cases = f->task->skips_survival ? 0 : (piece.count + one_in - 1) / one_in;
  spend_on(f, IRV_COST_TEXT, IRV_COST_SUBJECT);
  irv_validate(validation, batch, piece);
  steer(f, validation, batch, piece);
  if (!f->options->feedback || f->is_file) return;
  f->report.corpus = text_of_named(batch->module, &f->corpus);
  f->report.fired = text_of_named(batch->module, &f->fired);
  // Only a test's own neighbours are known to be one edit from where the subject fires.
  if (f->task->depth == 1) f->report.not_fired = text_of_named(batch->module, &f->not_fired);
}

static void run_cases(irv_fuzzer *f, irv_validation *validation) {
  irv_context *context = irv_context_create();
  irv_batch batch = {0};
  irv_piece piece;
  irv_buffer error = {0};
  const char *target = f->is_file ? f->task->sample.target : NULL;
  if (!irv_task_cases(f->options, f->task, context, &batch, &piece, &f->forms, &error) ||
      (target && !(validation->given_target =
                       irv_load_file(context, target, validation->subject->llvm, &error)))) {
    f->report.unusable = irv_buffer_take(&error);
  } else {
    if (f->is_file) f->proved_steps = irv_proved_steps_create();
    if (f->is_file) f->source_file = source_file_of(batch.module, f->task->sample.path);
    if (f->task->crash) {
      save_crash(validation, &batch, &piece, f->task->crash);
      f->done = piece.count;
    } else {
      validate(f, validation, &batch, piece);
    }
  }
  irv_buffer_free(&error);
  irv_step_cache_free(&f->steps);
  irv_proved_steps_destroy(f->proved_steps);
  f->proved_steps = NULL;
  irv_paths_free(&f->forms);
  irv_batch_free(&batch);
  irv_context_destroy(context);
}

static void heartbeat(void *worker) { irv_worker_note_position(worker, IRV_NO_POSITION); }

static void triage(irv_fuzzer *f) {
  spend_on(f, IRV_COST_TRIAGE, IRV_COST_TRIAGE);
  const irv_triage_options options = {f->options->subject,
                                      .trusts_findings = f->options->files.count > 0,
                                      .has_baseline = f->options->baseline != NULL,
                                      .attribution = &f->attribution,
                                      .triaged_ids = &f->task->triaged_ids,
                                      .heartbeat = heartbeat,
                                      .data = f->worker,
                                      .counts_work = f->options->count > 0};
  f->report.triaged = irv_triage(f->task->finding, &options);
}

static void begin_task(irv_fuzzer *f, irv_pool_worker *worker, const irv_task *task) {
  if (!f->oracle) f->attribution.oracle = f->oracle = irv_oracle_create();
  f->worker = worker;
  f->task = task;
  f->is_file = task->job == IRV_JOB_FILE;
  // Triage blames a fuzzed case in its own time.
  f->attribution.may_blame = !irv_task_is_batch(task) || !f->options->reduce;
  f->has_fired = task->fired;
  f->done = f->functions = f->changed = f->suspects = 0;
  f->work = 0;
  f->current = IRV_BETWEEN_CASES;
  f->sent = NULL;
  f->cache = (irv_verdict_cache){f->is_file ? f->options->cache : NULL};
  irv_map_clear(&f->seen_in_task);
  irv_map_clear(&f->corpus);
  irv_map_clear(&f->fired);
  irv_map_clear(&f->not_fired);
  irv_map_clear(&f->reached);
  f->has_hung = false;
  spend_on(f, IRV_COST_GENERATE, IRV_COST_GENERATE);
}

void irv_fuzzer_work(irv_fuzzer *f, irv_pool_worker *worker, const irv_task *task) {
  begin_task(f, worker, task);
  const irv_subject subject = irv_task_subject(f->options, task);
  irv_validation validation = {&subject,
                               f->options->baseline,
                               .oracle = f->oracle,
                               .refine = refine_options(f),
                               .twice = task->twice,
                               .lost_variables = f->options->lost_variables,
                               .independent = !f->is_file,
                               .data = f,
                               .on_progress = on_progress,
                               .judge = judge,
                               .on_verdict = on_verdict,
                               .on_module_change = on_module_change,
                               .counters = &f->report.counters};
  if (task->job == IRV_JOB_TRIAGE)
    triage(f);
  else
    run_cases(f, &validation);
  f->report.shapes = f->shapes;
  f->report.asked = f->asked;
  f->shapes = f->asked = (irv_numbers){0};
  report(f, &validation);
  irv_finding_set(&f->source_file, NULL);
}
