#include "driver/judge/tv.h"

#include "driver/extract.h"
#include "driver/judge/load.h"
#include "driver/judge/new_finding.h"
#include "driver/judge/steps.h"
#include "driver/judge/tv_row.h"
#include "driver/judge/verdict_cache.h"
#include "driver/report/console.h"
#include "driver/report/wording.h"
#include "driver/subject/input.h"
#include "driver/triage/attribution.h"
#include "driver/triage/joint_losses.h"
#include "driver/worker_pool.h"

// A function to judge, or whose row is already known.
typedef struct entry {
  uint64_t index; // among the entries, which is all that a worker is told
  irv_pair pair;
  const irv_module *target;
  bool is_done;
  irv_tv_row row; // has no function if its callers answer for it
} entry;

typedef struct tv_run {
  const irv_tv_options *options;
  irv_tv_totals *totals;
  const char *wanted; // the one function's name, or NULL
  IRV_VEC(entry) entries;
  irv_module_changes changes;
  size_t started;
  size_t printed;
  irv_verdict_cache cache;
  irv_attribution attribution; // each worker has its own, and its own oracle in it
  irv_step_cache steps;        // likewise
  irv_proved_steps *proved_steps;
  unsigned jobs_a_function;
} tv_run;

static void print_finding(tv_run *run, const char *function, irv_finding_kind kind,
                          const char *message) {
  run->totals->findings++;
  irv_tv_print_finding(function, kind, message, run->options->json);
}

static void print_entry(tv_run *run, entry *e) {
  const irv_tv_options *options = run->options;
  if (!e->row.function) {
    if (!options->json)
      printf("@%s: %s, so judged only through its callers\n", irv_pair_name(&e->pair),
             irv_global_is_local(&e->pair.source->global) ? "private" : "dropped");
    return;
  }
  e->row.optnone = options->subject && options->subject->kind != IRV_SUBJECT_LLC &&
                   irv_is_optnone(e->pair.source);
  if (options->name) e->row.file = irv_strdup(options->name);
  run->totals->verdicts[e->row.verdict]++;
  run->totals->judged_earlier += e->row.judged_earlier;
  run->totals->has_open_assumption |= run->wanted && e->row.assumes.count;
  irv_tv_print_row(&e->row, options->subject, options->json);
  if (e->row.internal) print_finding(run, e->row.function, IRV_FINDING_INTERNAL, e->row.reason);
}

static void print_ready(tv_run *run) {
  for (; run->printed < run->entries.count && run->entries.items[run->printed].is_done;
       run->printed++)
    print_entry(run, &run->entries.items[run->printed]);
}

// Returns, on the heap, the name of the departure that a wrong result is an instance of, or NULL.
static char *departure_of(tv_run *run, const entry *e, const irv_refine_result *result) {
  const irv_subject *subject = run->options->subject;
  const irv_finding outline = {IRV_FINDING_WRONG, .severity = result->severity,
                               .cause_kind = result->cause_kind};
  const irv_departure *departure = irv_departure_of_cause(&outline);
  if (!departure || !subject) return departure ? irv_strdup(departure->name) : NULL;
  irv_finding *finding = irv_finding_of_verdict(subject, &e->pair, &run->options->refine, result,
                                                e->pair.source->global.module, e->target);
  irv_attribute(&run->attribution, subject, finding);
  char *name = finding->departure ? irv_strdup(finding->departure) : NULL;
  irv_finding_destroy(finding);
  return name;
}

static bool has_row(const tv_run *run, const irv_symbol *name, const irv_module *source) {
  const irv_function *callee = irv_as_function(&irv_module_find(source, name)->value);
  return callee && (run->options->refine.local_view || irv_refine_stands_alone(callee));
}

// A proof may assume a callee only if the user is told that callee's verdict, or that it has none.
static bool judge_pair(tv_run *run, irv_oracle *oracle, const irv_pair *pair,
                       irv_refine_result *result) {
  irv_refine_options options = run->options->refine;
  options.assume_callees = true;
  if (!irv_pair_judge_once(&run->cache, oracle, pair, &options, result)) return false;
  bool may_assume = true;
  for (size_t i = 0; !run->wanted && i < result->assumes.count; i++)
    may_assume = may_assume && has_row(run, result->assumes.items[i], pair->source->global.module);
  if (may_assume) return true;
  irv_refine_result_free(result);
  return irv_pair_judge_once(&run->cache, oracle, pair, &run->options->refine, result);
}

// Says whether the user has given both versions of a private function, and none of its callers.
static bool is_cut_out(const tv_run *run, const irv_pair *pair) {
  return !run->options->subject && pair->target && !irv_function_value(pair->source)->uses;
}

static void note_progress(void *worker) { irv_worker_note_position(worker, IRV_NO_POSITION); }

static void work(void *data, irv_pool_worker *worker, const void *index) {
  tv_run *run = data;
  if (!run->attribution.oracle) run->attribution.oracle = irv_oracle_create();
  irv_oracle *oracle = run->attribution.oracle;
  const entry *e = &run->entries.items[*(const uint64_t *)index];
  irv_refine_result result;
  run->cache.hits = 0;
  if (!judge_pair(run, oracle, &e->pair, &result)) {
    if (!run->wanted && !is_cut_out(run, &e->pair)) return;
    irv_worker_note_position(worker, IRV_NO_POSITION);
    irv_refine_options options = run->options->refine;
    options.assume_callees = true;
    result = irv_refine_through_callers(oracle, e->pair.source, e->target, &options);
  }
  irv_judge_steps(&(irv_step_judge){run->options->subject, oracle, &run->options->refine,
                                    &run->steps, run->proved_steps, run->jobs_a_function,
                                    note_progress, worker},
                  &e->pair, run->wanted, &result);
  irv_tv_row row = irv_tv_row_of(irv_pair_name(&e->pair), &result);
  row.judged_earlier = run->cache.hits > 0;
  irv_worker_note_position(worker, IRV_NO_POSITION);
  if (result.verdict == IRV_VERDICT_WRONG) row.departure = departure_of(run, e, &result);
  irv_worker_send(worker, &row);
  irv_schema_free(&irv_tv_row_schema, &row);
  irv_refine_result_free(&result);
}

static void end_worker(void *data) {
  irv_attribution *attribution = &((tv_run *)data)->attribution;
  irv_oracle_destroy(attribution->oracle);
  irv_attribution_free(attribution);
  irv_step_cache_free(&((tv_run *)data)->steps);
}

static void *next_entry(void *data) {
  tv_run *run = data;
  while (run->started < run->entries.count && run->entries.items[run->started].is_done)
    run->started++;
  return run->started < run->entries.count ? &run->entries.items[run->started++] : NULL;
}

static void on_row(void *data, void *task, void *row) {
  (void)data;
  ((entry *)task)->row = *(irv_tv_row *)row;
  *(irv_tv_row *)row = (irv_tv_row){0};
}

static void on_end(void *data, void *task, const irv_worker_failure *failure) {
  entry *e = task;
  if (failure && !failure->how) return;
  if (failure && !e->row.function)
    e->row = irv_tv_row_of(irv_pair_name(&e->pair),
                           &(irv_refine_result){IRV_VERDICT_UNKNOWN, .internal = failure->crashed,
                                                .reason = (char *)failure->how});
  e->is_done = true;
  print_ready(data);
}

static bool is_wanted(const tv_run *run, const char *name) {
  return !run->wanted || !name || !strcmp(run->wanted, name);
}

// A proof of one function takes for granted that those whose addresses it hands out are right.
static void add_changed_callbacks(tv_run *run, const irv_pair *pair, const irv_module *target) {
  irv_function_list callbacks = {0};
  if (pair->target && pair->source->global.module != target)
    irv_changed_callbacks(pair->source, pair->target, &callbacks);
  for (size_t i = 0; i < callbacks.count; i++)
    if (callbacks.items[i] != pair->source)
      IRV_PUSH(run->entries,
               (entry){run->entries.count, irv_pair_in(callbacks.items[i], target), target});
  IRV_VEC_FREE(callbacks);
}

static void add_entry(tv_run *run, const irv_pair *pair, const irv_module *target,
                      const irv_refine_result *known) {
  if (!is_wanted(run, irv_pair_name(pair))) return;
  entry e = {run->entries.count, *pair, target, known != NULL};
  if (known) e.row = irv_tv_row_of(irv_pair_name(pair), known);
  IRV_PUSH(run->entries, e);
  if (run->wanted && !known) add_changed_callbacks(run, pair, target);
}

static bool defer(irv_validation *validation, const irv_pair *pair, irv_refine_result *result) {
  (void)result;
  add_entry(validation->data, pair, validation->target, NULL);
  return false;
}

static void on_verdict(irv_validation *validation, const irv_pair *pair,
                       const irv_refine_result *result, bool changed) {
  (void)changed;
  add_entry(validation->data, pair, NULL, result);
}

static void on_module_change(irv_validation *validation, const irv_module_change *change) {
  tv_run *run = validation->data;
  IRV_PUSH(run->changes,
           (irv_module_change){change->name ? irv_strdup(change->name) : NULL, change->kind,
                               change->verdict, irv_strdup(change->reason)});
}

static void run_subject(tv_run *run, irv_module *source) {
  irv_validation validation = {run->options->subject,
                               .refine = run->options->refine,
                               .survival_cases = SIZE_MAX,
                               .debug_inputs = IRV_DEFAULT_DEBUG_INPUTS,
                               .debug_function = run->wanted,
                               .lost_variables = run->options->lost_variables,
                               .data = run,
                               .judge = defer,
                               .on_verdict = on_verdict,
                               .on_module_change = on_module_change};
  irv_validate_module(&validation, source);
  irv_drop_joint_losses(&validation);
  for (size_t i = 0; i < validation.findings.count; i++) {
    const irv_finding *finding = validation.findings.items[i];
    // Wrong machine code and changes to the module have their verdicts already.
    if (!is_wanted(run, finding->function) || finding->kind == IRV_FINDING_CODEGEN ||
        finding->global)
      continue;
    print_finding(run, finding->function, finding->kind, finding->message);
    if (!run->options->json)
      irv_print_indented(finding->kind == IRV_FINDING_DEBUG_VALUE ? finding->counterexample
                                                                  : finding->files[IRV_FILE_LOG]);
  }
  irv_findings_free(&validation.findings);
}

static void check_debug_values(tv_run *run, const irv_pairs *pairs) {
  const irv_refine_options *refine = &run->options->refine;
  irv_debug_checker *checker = irv_debug_checker_create();
  for (size_t i = 0; i < pairs->count; i++) {
    const irv_pair *pair = &pairs->items[i];
    if (!pair->target || !is_wanted(run, irv_pair_name(pair))) continue;
    irv_debug_result result =
        irv_check_debug_values(checker, pair->source, pair->target,
                               &(irv_debug_options){refine->llvm, .seed = refine->seed});
    if (result.message)
      print_finding(run, irv_pair_name(pair), IRV_FINDING_DEBUG_VALUE, result.message);
    if (!run->options->json) irv_print_indented(result.explanation);
    irv_debug_result_free(&result);
  }
  irv_debug_checker_destroy(checker);
}

// A slip in the name of a source would leave its target unjudged.
static void note_lone_targets(tv_run *run, const irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    const irv_symbol *name = function->global.value.name;
    if (!function->first || !irv_symbol_starts_with(name, "tgt") || function->global.value.uses)
      continue;
    char *source = irv_format("src%s", name->data + strlen("tgt"));
    if (!irv_module_find_function(module, source))
      IRV_PUSH(run->changes,
               (irv_module_change){
                   irv_strdup(name->data), IRV_CHANGE_ADDED, IRV_VERDICT_UNKNOWN,
                   irv_format("@%s has no @%s to be compared with", name->data, source)});
    free(source);
  }
}

static void pair_up(tv_run *run, irv_module *source, irv_module *target) {
  irv_pairs pairs = {0};
  if (target) {
    irv_pairs_between(source, target, &pairs);
    irv_compare_interfaces(source, target, &(irv_interface_options){run->options->refine.llvm},
                           &run->changes);
  } else {
    irv_pairs_within(source, &pairs);
    note_lone_targets(run, source);
  }
  for (size_t i = 0; i < pairs.count; i++)
    if (!irv_pair_is_settled_by(&pairs.items[i], &run->changes))
      add_entry(run, &pairs.items[i], target ? target : source, NULL);
  check_debug_values(run, &pairs);
  IRV_VEC_FREE(pairs);
}

// For one function, only changes to what it reaches matter, and those to no particular global.
static void drop_unrelated_changes(tv_run *run, const irv_module *source) {
  irv_module *reached = irv_extract_named(source, irv_intern_text(source->context, run->wanted));
  irv_module_changes kept = {0}, dropped = {0};
  for (size_t i = 0; i < run->changes.count; i++) {
    const char *text = run->changes.items[i].name;
    const irv_symbol *name = text ? irv_intern(source->context, text, strlen(text)) : NULL;
    if (name && irv_module_find(source, name) && !irv_module_find(reached, name))
      IRV_PUSH(dropped, run->changes.items[i]);
    else
      IRV_PUSH(kept, run->changes.items[i]);
  }
  IRV_VEC_FREE(run->changes);
  run->changes = kept;
  irv_module_changes_free(&dropped);
  irv_module_destroy(reached);
}

static bool load_modules(const irv_tv_options *options, irv_context *context,
                         irv_module *modules[2], irv_buffer *error) {
  const char *const paths[] = {options->source_path, options->target_path};
  if (paths[1]) return irv_load_pair(context, paths, options->refine.llvm, modules, error);
  if (options->subject)
    return (modules[0] = irv_load_for_subject(context, options->subject, paths[0], NULL, error));
  return (modules[0] = irv_load_file(context, paths[0], options->refine.llvm, error)) &&
         irv_has_known_layout(modules[0], paths[0], error);
}

static bool find_entries(tv_run *run, irv_context *context, irv_buffer *error) {
  const irv_tv_options *options = run->options;
  irv_module *modules[2] = {0};
  if (!load_modules(options, context, modules, error)) return false;
  if (options->subject)
    run_subject(run, modules[0]);
  else
    pair_up(run, modules[0], modules[1]);
  if (run->wanted && run->changes.count) drop_unrelated_changes(run, modules[0]);
  if (run->entries.count || run->totals->findings || run->changes.count || options->name)
    return true;
  if (options->function)
    irv_buffer_printf(error, "%s has no function %s to judge", options->source_path,
                      options->function);
  else if (options->subject || options->target_path)
    irv_buffer_printf(error, "%s defines no function", options->source_path);
  else
    irv_buffer_printf(error, "%s defines no @src and @tgt; name a target file or a subject too",
                      options->source_path);
  return false;
}

void irv_tv_print_totals(const irv_tv_totals *totals) {
  const char *separator = "\n";
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++) {
    if (!totals->verdicts[i]) continue;
    printf("%s%zu %s", separator, totals->verdicts[i], irv_verdict_name((irv_verdict)i));
    separator = ", ";
  }
  if (totals->findings)
    printf("%s%zu other finding%s", separator, totals->findings, irv_plural(totals->findings));
  if (totals->judged_earlier) printf("; %zu judged by an earlier run", totals->judged_earlier);
  putchar('\n');
}

static irv_workers_end judge_entries(tv_run *run, irv_buffer *error) {
  const irv_tv_options *options = run->options;
  const irv_worker_pool pool = {
      options->jobs,
      irv_stall_seconds(options->refine.timeout + options->refine.test_time),
      &irv_count_schema,
      &irv_tv_row_schema,
      run,
      work,
      end_worker,
      next_entry,
      on_row,
      on_end};
  // Where there are fewer functions than jobs, their steps get the rest.
  size_t open = 0;
  for (size_t i = 0; i < run->entries.count; i++) open += !run->entries.items[i].is_done;
  run->jobs_a_function = (unsigned)(options->jobs / IRV_MAX(open, 1));
  run->proved_steps = irv_proved_steps_create();
  const irv_workers_end end = irv_worker_pool_run(&pool, error);
  irv_proved_steps_destroy(run->proved_steps);
  print_ready(run);
  for (size_t i = 0; i < run->changes.count; i++) {
    run->totals->verdicts[run->changes.items[i].verdict]++;
    irv_tv_print_change(&run->changes.items[i], options->json);
  }
  if (!options->json && !options->name &&
      run->printed + run->changes.count + run->totals->findings > 1)
    irv_tv_print_totals(run->totals);
  return end;
}

bool irv_tv(const irv_tv_options *given, irv_tv_totals *totals, irv_buffer *error) {
  irv_tv_options options = *given;
  if (options.subject) {
    options.refine.llvm = options.subject->llvm;
    options.refine.local_view = options.subject->local_view;
  }
  tv_run run = {&options, totals, .cache.folder = options.cache, .attribution.may_blame = true};
  if (options.function) run.wanted = options.function + (*options.function == '@');
  irv_context *context = irv_context_create();
  const irv_workers_end end =
      find_entries(&run, context, error) ? judge_entries(&run, error) : IRV_WORKERS_FAILED;
  totals->interrupted = end == IRV_WORKERS_INTERRUPTED;
  for (size_t i = 0; i < run.entries.count; i++)
    irv_schema_free(&irv_tv_row_schema, &run.entries.items[i].row);
  IRV_VEC_FREE(run.entries);
  irv_module_changes_free(&run.changes);
  irv_context_destroy(context);
  return end != IRV_WORKERS_FAILED;
}
