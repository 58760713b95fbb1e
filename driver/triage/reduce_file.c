#include "driver/triage/reduce_file.h"

#include "driver/judge/load.h"
#include "driver/report/console.h"
#include "driver/subject/input.h"
#include "driver/triage/fault.h"
#include "driver/triage/joint_losses.h"
#include "ir/support/file.h"
#include "ir/text/print.h"

typedef struct job {
  const irv_reduce_file_options *options;
  irv_buffer *error;
  unsigned llvm;
  double until;
  char *candidate_path; // for the script
} job;

static bool go_on(void *data) {
  const job *j = data;
  return !j->error->size && (j->until == 0 || irv_wall_seconds() < j->until);
}

static void save(job *j, const irv_module *module) {
  char *text = irv_module_text(module, j->llvm);
  if (!j->error->size) irv_file_write(j->options->output, text, strlen(text), j->error);
  free(text);
}

static void save_progress(void *data, const irv_module *module) {
  job *j = data;
  if (strcmp(j->options->output, "-") != 0) save(j, module);
  fprintf(stderr, "irvet: %zu instructions left\n", irv_count_instructions(module));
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

static irv_module *by_script(job *j, irv_module *module) {
  char *folder = irv_temporary_folder(j->error);
  if (!folder) return NULL;
  j->candidate_path = irv_format("%s/candidate.ll", folder);
  irv_process_result first = run_script(j, module);
  irv_module *reduced = NULL;
  if (irv_process_succeeded(&first)) {
    reduced = irv_reduce(module, &(irv_reduce_options){
                                     j, interests_script, .improved = save_progress, .go_on = go_on,
                                     .function = j->options->function, .llvm = j->llvm});
  } else if (!j->error->size) {
    if (first.ending != IRV_ENDED_NOT_STARTED)
      irv_buffer_printf(j->error, "%s is not interesting: ", j->options->input);
    irv_buffer_printf(j->error, "%s ", j->options->script[0]);
    irv_process_describe(&first, j->error);
  }
  irv_process_result_free(&first);
  irv_remove_tree(folder);
  free(j->candidate_path);
  free(folder);
  return reduced;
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
  return is_wanted(validation->data, irv_pair_name(pair)) &&
         irv_pair_judge(validation->oracle, pair, &validation->refine, result);
}

// Looks in the cheapest and gravest way first: tests, then the solver, then lost metadata, then
// variables that have no value.
static irv_finding *see_how_it_fails(job *j, irv_oracle *oracle, irv_module *module) {
  irv_finding *found = NULL;
  for (unsigned round = 0; !found && round < 4; round++) {
    irv_validation validation = {j->options->subject,
                                 .oracle = oracle,
                                 .refine = j->options->refine,
                                 .twice = round == 2,
                                 .survival_cases = round >= 2 ? SIZE_MAX : 0,
                                 .lost_variables = round == 3,
                                 .frees_targets = true,
                                 .data = j,
                                 .on_progress = until_one_fails,
                                 .judge = judge_if_wanted};
    validation.refine.rungs = round == 1 ? IRV_RUNGS_ALL : IRV_RUNGS_CHEAP;
    validation.refine.thorough = round == 1;
    validation.refine.undef &= round == 1;
    irv_validate_module(&validation, module);
    irv_drop_joint_losses(&validation);
    const irv_finding *wanted = first_wanted(&validation, false);
    if (!wanted && round == 1) wanted = first_wanted(&validation, true);
    if (wanted) found = irv_finding_copy(wanted);
    irv_findings_free(&validation.findings);
  }
  return found;
}

static irv_module *by_subject(job *j, irv_module *module, irv_finding **last) {
  irv_oracle *oracle = irv_oracle_create();
  irv_finding *first = see_how_it_fails(j, oracle, module);
  irv_module *reduced = NULL;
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
                                      j->options->input, j->llvm, j->error);
    reduced = start ? irv_fault_reduce(&fault, start, save_progress) : NULL;
    fault.function = NULL; // it may have another name now
    j->until = 0;
    if (reduced && !(*last = irv_fault_confirm(&fault, reduced))) {
      fputs("irvet: the smaller case does not fail every time, so the larger one is kept\n",
            stderr);
      reduced = start;
    }
    irv_counterexample_free(input);
  } else {
    irv_buffer_printf(j->error,
                      "%s does not fail under this subject, so there is nothing to reduce",
                      j->options->input);
  }
  irv_finding_destroy(first);
  irv_oracle_destroy(oracle);
  return reduced;
}

static void conclude(const job *j, size_t before, size_t after, const irv_finding *finding) {
  const irv_reduce_file_options *options = j->options;
  const bool has_stdout = strcmp(options->output, "-") != 0;
  if (options->json && has_stdout) {
    irv_json_print_line(
        json_pack("{so sI sI ss? so so}", "output", irv_json_text(options->output),
                  "instructions_before", (json_int_t)before, "instructions", (json_int_t)after,
                  "kind", finding ? irv_finding_kind_name(finding->kind) : NULL, "reason",
                  irv_json_text(finding ? finding->message : NULL), "counterexample",
                  irv_json_text(finding ? finding->counterexample : NULL)));
    return;
  }
  fprintf(has_stdout ? stdout : stderr, "reduced from %zu instructions to %zu%s%s\n", before, after,
          has_stdout ? ", in " : "", has_stdout ? options->output : "");
  if (!finding || !has_stdout) return;
  printf("%s: %s\n", irv_finding_kind_name(finding->kind), finding->message);
  irv_print_indented(finding->counterexample);
}

bool irv_reduce_file(const irv_reduce_file_options *options, irv_buffer *error) {
  job j = {options, error, options->subject ? options->subject->llvm : options->llvm,
           options->seconds > 0 ? irv_wall_seconds() + options->seconds : 0};
  irv_context *context = irv_context_create();
  irv_module *module = options->subject ? irv_load_for_subject(context, options->subject,
                                                               options->input, NULL, error)
                                        : irv_load_file(context, options->input, j.llvm, error);
  irv_module *reduced = NULL;
  irv_finding *finding = NULL;
  if (module) {
    irv_name_globals(module);
    reduced = options->subject ? by_subject(&j, module, &finding) : by_script(&j, module);
  }
  if (reduced) save(&j, reduced);
  if (!error->size)
    conclude(&j, irv_count_instructions(module), irv_count_instructions(reduced), finding);
  irv_finding_destroy(finding);
  irv_context_destroy(context);
  return !error->size;
}
