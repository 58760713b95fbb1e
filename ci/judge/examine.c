#include "ci/judge/examine.h"

#include "corpus/shape.h"
#include "ir/core/clone.h"

enum { MAX_LOG_BYTES = 1 << 16 };

irv_finding *irv_finding_against(const irv_subject *subject, irv_finding_kind kind,
                                 const char *signature, const char *message,
                                 const irv_module *source, const irv_function *function) {
  char *name = irv_subject_name(subject);
  irv_finding *finding = irv_finding_create(kind, name, signature, message);
  free(name);
  irv_buffer command = {0};
  irv_subject_command(subject, irv_finding_file_name(IRV_FILE_SOURCE), &command);
  finding->command = irv_buffer_take(&command);
  json_object_set_new(finding->details, "subject", irv_subject_spec(subject));
  json_object_set_new(finding->details, "versions", irv_subject_versions(subject));
  if (source) {
    finding->files[IRV_FILE_SOURCE] = irv_module_text(source, subject->llvm);
    finding->files[IRV_FILE_ORIGINAL] = irv_strdup(finding->files[IRV_FILE_SOURCE]);
  }
  if (function) {
    finding->function = irv_strdup(function->global.value.name->data);
    irv_json_set_text(finding->details, "footprint", irv_footprint_of(function).digits);
  }
  return finding;
}

irv_finding *irv_finding_of_verdict(const irv_subject *subject, const irv_pair *pair,
                                    const irv_refine_options *options,
                                    const irv_refine_result *result, const irv_module *source,
                                    const irv_module *target) {
  char *signature = irv_shape_signature(pair->source, pair->target, false);
  irv_finding *finding = irv_finding_against(
      subject, result->internal ? IRV_FINDING_INTERNAL : IRV_FINDING_WRONG, signature,
      result->reason ? result->reason : "the target does not refine the source", source,
      pair->source);
  free(signature);
  finding->files[IRV_FILE_TARGET] = irv_module_text(target, subject->llvm);
  if (result->counterexample) finding->counterexample = irv_strdup(result->counterexample);
  // With these the oracle finds the same counterexample again.
  json_object_set_new(finding->details, "oracle",
                      json_pack("{ss sb sb sI si}", "by", irv_rung_name(result->by), "undef",
                                options->undef, "thorough", options->thorough, "seed",
                                (json_int_t)options->seed, "unroll", (int)options->unroll));
  return finding;
}

typedef struct examination {
  irv_exam *exam;
  const irv_batch *batch;
} examination;

static bool reach(irv_exam *exam, size_t done, size_t next) {
  return !exam->at || exam->at(exam, done, next);
}

// Returns a batch's function as the piece's module has it.
static const irv_function *function_in(const irv_piece *piece, const irv_batch *batch,
                                       size_t index) {
  const irv_function *function = batch->functions.items[index];
  if (piece->source == batch->module) return function;
  return irv_as_function(&irv_module_find(piece->source, function->global.value.name)->value);
}

typedef struct case_filter {
  const irv_batch *batch;
  size_t index;
  const irv_module *also; // the globals that have a namesake here are kept too
} case_filter;

static bool is_of_case(void *data, const irv_global *global) {
  const case_filter *filter = data;
  const irv_global *original = irv_module_find(filter->batch->module, global->value.name);
  const irv_map_entry *entry = original ? irv_map_find(&filter->batch->cases, original) : NULL;
  return (entry && entry->number == filter->index) ||
         (entry && filter->also && irv_module_find(filter->also, global->value.name));
}

static void report_verdict(const examination *e, size_t index, const irv_pair *pair,
                           const irv_refine_result *result) {
  irv_exam *exam = e->exam;
  irv_module *source = pair->source->global.module, *target = pair->target->global.module;
  if (exam->independent) {
    // A pass that merges functions makes one case lean on another.
    target = irv_module_extract(target, is_of_case, &(case_filter){e->batch, index}, true);
    source = irv_module_extract(source, is_of_case, &(case_filter){e->batch, index, target}, true);
  }
  IRV_PUSH(exam->findings,
           irv_finding_of_verdict(exam->subject, pair, &exam->refine, result, source, target));
  if (!exam->independent) return;
  irv_module_destroy(source);
  irv_module_destroy(target);
}

static irv_verdict verdict_on(irv_exam *exam, irv_pair pair, unsigned rungs) {
  irv_refine_options options = exam->refine;
  options.rungs = rungs;
  irv_refine_result result;
  if (!pair.source || !irv_pair_judge(exam->oracle, &pair, &options, &result))
    return IRV_VERDICT_UNKNOWN;
  irv_refine_result_free(&result);
  return result.verdict;
}

static void count(irv_exam *exam, const char *key) {
  if (exam->counters) irv_json_count(exam->counters, key, 1);
}

static void judge_function(const examination *e, size_t index, const irv_function *function,
                           const irv_module *target, const irv_module *baseline) {
  irv_exam *exam = e->exam;
  const irv_pair pair = irv_pair_in(function, target);
  const irv_pair old = baseline ? irv_pair_in(function, baseline) : (irv_pair){0};
  if (verdict_on(exam, (irv_pair){old.target, pair.target}, IRV_RUNG_IDENTITY) ==
      IRV_VERDICT_PROVED) {
    if (exam->tell) exam->tell(exam, &pair, NULL, false);
    return;
  }
  irv_refine_result result;
  if (!(exam->judge ? exam->judge(exam, &pair, &result)
                    : irv_pair_judge(exam->oracle, &pair, &exam->refine, &result)))
    return;
  if (result.verdict == IRV_VERDICT_WRONG &&
      verdict_on(exam, old, IRV_RUNGS_ALL) == IRV_VERDICT_WRONG) {
    count(exam, "also_in_baseline");
    if (exam->tell) exam->tell(exam, &pair, NULL, false);
  } else {
    if (exam->tell) exam->tell(exam, &pair, &result, old.target || result.by != IRV_RUNG_IDENTITY);
    if (result.verdict == IRV_VERDICT_WRONG || result.internal)
      report_verdict(e, index, &pair, &result);
  }
  irv_refine_result_free(&result);
}

static bool take_run(const examination *e, const irv_piece *piece, const irv_module *target,
                     const irv_module *baseline) {
  for (size_t index = piece->first; index < piece->first + piece->count; index++) {
    if (!reach(e->exam, index, index)) return false;
    for (size_t i = irv_batch_start(e->batch, index); i < irv_batch_start(e->batch, index + 1); i++)
      judge_function(e, index, function_in(piece, e->batch, i), target, baseline);
  }
  return true;
}

static void take_failure(const examination *e, const irv_piece *piece, const irv_outcome *outcome) {
  const size_t first = irv_batch_start(e->batch, piece->first);
  const bool is_one = piece->count == 1 && first < irv_batch_start(e->batch, piece->first + 1);
  irv_finding *finding =
      irv_finding_against(e->exam->subject, outcome->kind, outcome->signature, outcome->message,
                          piece->source, is_one ? function_in(piece, e->batch, first) : NULL);
  const irv_process_result *process = &outcome->process;
  if (process->err.size)
    finding->files[IRV_FILE_LOG] = irv_format("%.*s", MAX_LOG_BYTES, process->err.data);
  if (process->out.size && irv_process_succeeded(process))
    finding->files[IRV_FILE_TARGET] = irv_strdup(process->out.data);
  IRV_PUSH(e->exam->findings, finding);
}

static void take_refusal(const examination *e, const irv_piece *piece, const irv_outcome *outcome) {
  const irv_refine_result result = {IRV_VERDICT_UNSUPPORTED, .reason = outcome->message};
  const size_t end = irv_batch_start(e->batch, piece->first + piece->count);
  for (size_t i = irv_batch_start(e->batch, piece->first); e->exam->tell && i < end; i++)
    e->exam->tell(e->exam, &(irv_pair){function_in(piece, e->batch, i)}, &result, false);
}

static bool take(void *data, const irv_piece *piece, const irv_outcome *outcome) {
  const examination *e = data;
  irv_exam *exam = e->exam;
  irv_outcome old = {IRV_OUTCOME_REFUSED};
  if (exam->baseline && outcome->status != IRV_OUTCOME_REFUSED) {
    irv_subject baseline = *exam->baseline;
    baseline.passes = exam->subject->passes;
    old = irv_subject_run(&baseline, piece->source, NULL, baseline.timeout);
  }
  bool go_on = true;
  if (outcome->status == IRV_OUTCOME_RAN)
    go_on = take_run(e, piece, outcome->target, old.target);
  else if (outcome->status == IRV_OUTCOME_REFUSED)
    take_refusal(e, piece, outcome);
  else if (old.status == IRV_OUTCOME_FAILED && old.kind == outcome->kind)
    count(exam, "also_in_baseline");
  else
    take_failure(e, piece, outcome);
  if (exam->is_brief) irv_module_destroy(outcome->target);
  irv_module_destroy(old.target);
  irv_outcome_free(&old);
  return go_on && reach(exam, piece->first + piece->count, IRV_BETWEEN_CASES);
}

bool irv_examine(irv_exam *exam, const irv_batch *batch, irv_piece piece) {
  examination e = {exam, batch};
  exam->refine.llvm = exam->subject->llvm;
  exam->refine.local_view = exam->subject->local_view;
  return irv_batch_run(batch, piece, &(irv_batch_runner){exam->subject, exam->twice, &e, take});
}

void irv_examine_module(irv_exam *exam, irv_module *module) {
  irv_batch batch;
  irv_batch_of_functions(&batch, module);
  irv_examine(exam, &batch, (irv_piece){0, batch.count, module});
  irv_batch_free(&batch);
}
