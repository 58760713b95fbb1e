#include "driver/triage/reduce_file.h"

#include "driver/judge/load.h"
#include "driver/subject/input.h"
#include "driver/triage/fault.h"
#include "driver/triage/joint_losses.h"
#include "driver/triage/reduce_progress.h"
#include "ir/support/file.h"
#include "ir/text/print.h"
#include "oracle/identity.h"

// The search stops when this part of the time is left, so that its result can still be confirmed.
static const double share_kept_back = 0.1;
// For a function, in the look that tests more inputs: the search for inputs has its turn later.
static const double brief_test_seconds = 0.01;

// The ways of looking for a fault, the cheapest and gravest first. More tests come before the
// solver, since their cost grows only with the size of the code.
typedef enum look { FEW_TESTS, MORE_TESTS, SOLVER, LOST_METADATA, LOST_VARIABLES, NUM_LOOKS } look;

typedef struct job {
  const irv_reduce_file_options *options;
  unsigned llvm;
  double until;         // when the search is to stop; 0 for never
  char *candidate_path; // for the script
  // In the worker.
  int channel;
  irv_buffer *error;
  look look;
  char *not_judged; // the first function that could not be, and why
  bool is_late;
} job;

static bool go_on(void *data) {
  job *j = data;
  j->is_late |= j->until > 0 && irv_wall_seconds() >= j->until;
  return !j->error->size && !j->is_late;
}

static void save_progress(void *data, const irv_module *module) {
  const job *j = data;
  char *text = irv_module_text(module, j->llvm);
  irv_reduce_tell(j->channel, IRV_REDUCE_FAILING_CASE, irv_count_instructions(module), text);
  free(text);
}

static irv_process_result run_script(const job *j, const irv_module *module) {
  irv_buffer text = {0};
  irv_process_result result = {IRV_ENDED_EXIT, 1};
  if (irv_print_module(&text, module, j->llvm, NULL) &&
      irv_file_write(j->candidate_path, text.data, text.size, j->error)) {
    IRV_VEC(const char *) words = {0};
    for (const char *const *word = j->options->script; *word; word++) IRV_PUSH(words, *word);
    IRV_PUSH(words, j->candidate_path);
    IRV_PUSH(words, NULL);
    const irv_limits limits = irv_subject_limits(j->options->script_seconds);
    result = irv_process_run(words.items, NULL, 0, &limits);
    IRV_VEC_FREE(words);
  }
  irv_buffer_free(&text);
  return result;
}

static bool interests_script(void *data, irv_module *module) {
  irv_process_result result = run_script(data, module);
  irv_process_result_free(&result);
  return irv_process_succeeded(&result);
}

static void by_script(job *j, irv_module *module) {
  irv_process_result first = run_script(j, module);
  if (irv_process_succeeded(&first)) {
    save_progress(j, module);
    const irv_reduce_options options = {j,
                                        interests_script,
                                        .improved = save_progress,
                                        .go_on = go_on,
                                        .function = j->options->function,
                                        .llvm = j->llvm};
    save_progress(j, irv_reduce(module, &options));
  } else if (!j->error->size) {
    if (first.ending != IRV_ENDED_NOT_STARTED)
      irv_buffer_printf(j->error, "%s is not interesting: ", j->options->name);
    irv_buffer_printf(j->error, "%s ", j->options->script[0]);
    irv_process_describe(&first, j->error);
  }
  irv_process_result_free(&first);
}

static bool is_wanted(const job *j, const char *name) {
  const char *wanted = j->options->function;
  return !wanted || (name && !strcmp(wanted + (*wanted == '@'), name));
}

// A suspect is worth reducing only if a harder look finds nothing certain.
static const irv_finding *first_wanted(const irv_validation *validation, bool may_be_suspect) {
  for (size_t i = 0; i < validation->findings.count; i++) {
    const irv_finding *finding = validation->findings.items[i];
    if ((may_be_suspect || finding->kind != IRV_FINDING_SUSPECT) &&
        is_wanted(validation->data, finding->function ? finding->function : finding->global))
      return finding;
  }
  return NULL;
}

static bool until_one_fails(irv_validation *validation, size_t done, size_t next) {
  (void)done, (void)next;
  return !first_wanted(validation, false);
}

static bool judge_if_wanted(irv_validation *validation, const irv_pair *pair,
                            irv_refine_result *result) {
  job *j = validation->data;
  if (j->look > SOLVER || !is_wanted(j, irv_pair_name(pair)) ||
      !irv_pair_may_fail(pair, &validation->refine))
    return false;
  // A fault in an exported callee is met in that callee, at a part of the cost.
  if (j->look < SOLVER && !j->options->function && pair->target &&
      irv_same_but_for_exports(pair->source, pair->target))
    return false;
  if (!irv_pair_judge(validation->oracle, pair, &validation->refine, result)) return false;
  if (j->look == SOLVER && !j->not_judged && result->reason &&
      (result->verdict == IRV_VERDICT_UNSUPPORTED || result->verdict == IRV_VERDICT_UNKNOWN))
    j->not_judged = irv_format("@%s could not be judged: %s", irv_pair_name(pair), result->reason);
  return true;
}

static irv_finding *see_how_it_fails(job *j, irv_oracle *oracle, irv_module *module) {
  irv_finding *found = NULL;
  for (look round = FEW_TESTS; !found && round < NUM_LOOKS; round++) {
    j->look = round;
    irv_validation validation = {j->options->subject,
                                 .oracle = oracle,
                                 .refine = j->options->refine,
                                 .twice = round == LOST_METADATA,
                                 .survival_cases = round >= LOST_METADATA ? SIZE_MAX : 0,
                                 .lost_variables = round == LOST_VARIABLES,
                                 .debug_inputs = IRV_DEFAULT_DEBUG_INPUTS,
                                 .frees_targets = true,
                                 .data = j,
                                 .on_progress = until_one_fails,
                                 .judge = judge_if_wanted};
    validation.refine.rungs = round == SOLVER ? IRV_RUNGS_ALL : IRV_RUNGS_CHEAP;
    validation.refine.thorough = round == MORE_TESTS || round == SOLVER;
    if (round == MORE_TESTS) validation.refine.test_time = brief_test_seconds;
    validation.refine.undef &= round == SOLVER;
    irv_validate_module(&validation, module);
    irv_drop_joint_losses(&validation);
    const irv_finding *wanted = first_wanted(&validation, false);
    if (!wanted && round == SOLVER) wanted = first_wanted(&validation, true);
    if (wanted) found = irv_finding_copy(wanted);
    irv_findings_free(&validation.findings);
  }
  return found;
}

static void tell_finding(const job *j, const irv_finding *finding, const char *counterexample) {
  irv_reduce_tell(j->channel, IRV_REDUCE_KIND, 0, irv_finding_kind_name(finding->kind));
  irv_reduce_tell(j->channel, IRV_REDUCE_REASON, 0, finding->message);
  irv_reduce_tell(j->channel, IRV_REDUCE_COUNTEREXAMPLE, 0, counterexample);
}

static void by_subject(job *j, irv_module *module) {
  irv_oracle *oracle = irv_oracle_create();
  irv_finding *first = see_how_it_fails(j, oracle, module);
  if (first) {
    fprintf(stderr, "irvet: reducing a finding of kind %s: %s\n",
            irv_finding_kind_name(first->kind), first->message);
    irv_fault fault = irv_fault_of(first, j->options->subject, oracle);
    fault.heartbeat = go_on;
    fault.data = j;
    irv_counterexample *input = irv_counterexample_read(fault.input, NULL);
    fault.current = &input;
    if (first->kind == IRV_FINDING_WRONG) fault.severity = first->severity;
    // The case of a crash has been split off already.
    irv_module *start = irv_load_text(module->context, first->files[IRV_FILE_SOURCE],
                                      j->options->name, j->llvm, j->error);
    tell_finding(j, first, NULL);
    if (start) save_progress(j, start);
    irv_module *reduced = start ? irv_fault_reduce(&fault, start, save_progress) : NULL;
    if (reduced) save_progress(j, reduced);
    fault.function = NULL; // it may have another name now
    fault.heartbeat = NULL;
    irv_finding *last = reduced ? irv_fault_confirm(&fault, reduced) : NULL;
    if (last) {
      tell_finding(j, last, last->counterexample);
    } else if (reduced) {
      fputs("irvet: the smaller case does not fail every time, so the larger one is kept\n",
            stderr);
      save_progress(j, start);
    }
    irv_finding_destroy(last);
    irv_counterexample_free(input);
  } else if (j->not_judged) {
    irv_buffer_printf(j->error, "%s was not seen to fail under this subject; %s", j->options->name,
                      j->not_judged);
  } else {
    irv_buffer_printf(j->error,
                      "%s does not fail under this subject, so there is nothing to reduce",
                      j->options->name);
  }
  free(j->not_judged);
  irv_finding_destroy(first);
  irv_oracle_destroy(oracle);
}

static void work(void *data, const char *path, int channel) {
  job *j = data;
  const irv_subject *subject = j->options->subject;
  irv_buffer error = {0};
  j->channel = channel;
  j->error = &error;
  irv_context *context = irv_context_create();
  irv_module *module = subject ? irv_load_for_subject(context, subject, path, NULL, &error)
                               : irv_load_file(context, path, j->llvm, &error);
  if (module) {
    irv_name_globals(module);
    irv_reduce_tell(channel, IRV_REDUCE_INPUT_READ, irv_count_instructions(module), NULL);
    (subject ? by_subject : by_script)(j, module);
  }
  irv_reduce_tell(channel, error.size ? IRV_REDUCE_ERROR : IRV_REDUCE_ENDED, j->is_late,
                  irv_buffer_text(&error));
  irv_buffer_free(&error);
  irv_context_destroy(context);
}

bool irv_reduce_file(const irv_reduce_file_options *options, irv_buffer *error) {
  const double deadline = options->seconds > 0 ? irv_wall_seconds() + options->seconds : 0;
  // The worker may be stopped at any point, so it is not the one to clean up.
  char *folder = options->subject ? NULL : irv_temporary_folder(error);
  if (error->size) return false;
  job j = {options, options->subject ? options->subject->llvm : options->llvm,
           deadline - share_kept_back * options->seconds,
           folder ? irv_format("%s/candidate.ll", folder) : NULL};
  const bool ok = irv_reduce_watch(options, deadline, work, &j, error);
  if (folder) irv_remove_tree(folder);
  free(j.candidate_path);
  free(folder);
  return ok;
}
