#include "driver/judge/debug_values.h"

#include "driver/extract.h"
#include "driver/judge/new_finding.h"
#include "ir/core/attachment.h"
#include "ir/core/debug_info.h"

typedef struct inspection {
  irv_validation *validation;
  const irv_debug_run *run;
  irv_debug_checker *checker;
  irv_paths signatures; // of the findings so far
} inspection;

static irv_debug_result check(const inspection *in, const irv_function *source,
                              const irv_module *output) {
  const irv_validation *validation = in->validation;
  const irv_function *target = output ? irv_pair_in(source, output).target : NULL;
  if (!target) return (irv_debug_result){0};
  return irv_check_debug_values(
      in->checker, source, target,
      &(irv_debug_options){validation->subject->llvm, validation->subject->local_view,
                           validation->debug_inputs, validation->refine.seed});
}

static bool baseline_is_wrong_too(const inspection *in, const irv_function *source) {
  irv_debug_result result = check(in, source, in->run->baseline);
  const bool is_wrong = result.message;
  irv_debug_result_free(&result);
  if (is_wrong && in->validation->counters) in->validation->counters->also_in_baseline++;
  return is_wrong;
}

// Returns a new module with what a finding stores of `module`, or NULL if that is all of it. A
// large module may show one fault in hundreds of functions, and only the first finding holds it
// all.
static irv_module *part_to_store(const inspection *in, const irv_batch *batch, size_t index,
                                 const irv_module *module, const irv_function *function,
                                 bool is_repeat) {
  if (in->validation->independent) return irv_batch_case_in(batch, index, module, NULL);
  return is_repeat ? irv_extract_named(module, function->global.value.name) : NULL;
}

static void add_finding(inspection *in, size_t index, const irv_function *function,
                        irv_debug_result *result) {
  irv_validation *validation = in->validation;
  const irv_debug_run *run = in->run;
  const bool is_repeat = irv_texts_have(&in->signatures, result->signature);
  if (is_repeat && irv_count_again(validation, IRV_FINDING_DEBUG_VALUE, result->signature)) return;
  if (!is_repeat) IRV_PUSH(in->signatures, irv_strdup(result->signature));
  irv_finding *finding = irv_finding_against(validation->subject, IRV_FINDING_DEBUG_VALUE,
                                             result->signature, result->message, NULL, function);
  const struct {
    irv_finding_file file;
    const irv_batch *batch;
    size_t index;
    const irv_module *module;
  } files[] = {
      {IRV_FILE_TARGET, run->batch, index, run->target},
      {run->plain ? IRV_FILE_ANNOTATED : IRV_FILE_SOURCE, run->batch, index, run->piece.source},
      {IRV_FILE_SOURCE, run->plain, run->first_plain + index,
       run->plain ? run->plain->module : NULL},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(files) && files[i].batch; i++) {
    irv_module *part =
        part_to_store(in, files[i].batch, files[i].index, files[i].module, function, is_repeat);
    finding->files[files[i].file] =
        irv_module_text(part ? part : files[i].module, validation->subject->llvm);
    irv_module_destroy(part);
  }
  finding->files[IRV_FILE_ORIGINAL] = irv_strdup(finding->files[IRV_FILE_SOURCE]);
  irv_buffer command = {0};
  irv_subject_command(validation->subject, irv_finding_file_name(files[1].file), &command);
  irv_finding_set(&finding->command, irv_buffer_take(&command));
  irv_finding_set_copy(&finding->counterexample, result->explanation);
  finding->oracle.seed = validation->refine.seed;
  finding->needs_one_pass = !result->is_certain;
  IRV_PUSH(validation->findings, finding);
}

// The generator's debug info has scopes at random, which say nothing of where a variable matters.
static bool is_generated(const irv_md_node *subprogram) {
  const irv_symbol *producer = irv_di_text(irv_di_node(subprogram, IRV_DI_UNIT), IRV_DI_PRODUCER);
  return producer && irv_symbol_is(producer, "irvet");
}

// Returns whether to go on.
static bool check_function(inspection *in, size_t index, const irv_function *function) {
  irv_validation *validation = in->validation;
  const irv_md_node *subprogram = irv_attachment_get(irv_function_value(function), IRV_KIND_DBG);
  if (!subprogram || (validation->independent && !in->run->plain && is_generated(subprogram)) ||
      (validation->debug_function &&
       !irv_symbol_is(function->global.value.name, validation->debug_function)))
    return true;
  if (!in->checker) in->checker = irv_debug_checker_create();
  irv_debug_result result = check(in, function, in->run->target);
  if (validation->counters && result.is_changed)
    ++*(result.runs ? &validation->counters->debug_values_checked
                    : &validation->counters->debug_values_not_checked);
  if (result.message && !baseline_is_wrong_too(in, function))
    add_finding(in, index, function, &result);
  irv_debug_result_free(&result);
  return validation->independent || !validation->on_progress ||
         validation->on_progress(validation, in->run->done, IRV_BETWEEN_CASES);
}

bool irv_validate_debug_values(irv_validation *validation, const irv_debug_run *run) {
  inspection in = {validation, run};
  const size_t end = validation->debug_inputs ? run->piece.first + run->piece.count : 0;
  bool go_on = true;
  for (size_t index = run->piece.first; go_on && index < end; index++)
    for (size_t i = irv_batch_start(run->batch, index);
         go_on && i < irv_batch_start(run->batch, index + 1); i++)
      go_on = check_function(&in, index, irv_piece_function(&run->piece, run->batch, i));
  irv_debug_checker_destroy(in.checker);
  irv_paths_free(&in.signatures);
  return go_on;
}
