#include "driver/judge/examine.h"

#include "corpus/store/shape.h"
#include "driver/judge/survival.h"
#include "driver/native/compare.h"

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
  char *signature = irv_shape_signature(pair->source, pair->target);
  irv_finding *finding = irv_finding_against(
      subject,
      result->internal ? IRV_FINDING_INTERNAL
      : target         ? IRV_FINDING_WRONG
                       : IRV_FINDING_CODEGEN,
      signature, result->reason ? result->reason : "the target does not refine the source", source,
      pair->source);
  free(signature);
  if (target) finding->files[IRV_FILE_TARGET] = irv_module_text(target, subject->llvm);
  if (result->counterexample) finding->counterexample = irv_strdup(result->counterexample);
  if (result->cause) irv_json_set_text(finding->details, "cause", result->cause);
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

static void report_verdict(const examination *e, size_t index, const irv_pair *pair,
                           const irv_refine_result *result) {
  irv_exam *exam = e->exam;
  irv_module *source = pair->source->global.module, *target = pair->target->global.module;
  if (exam->independent) {
    // A pass that merges functions makes one case lean on another.
    target = irv_batch_case_in(e->batch, index, target, NULL);
    source = irv_batch_case_in(e->batch, index, source, target);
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
      judge_function(e, index, irv_piece_function(piece, e->batch, i), target, baseline);
  }
  return true;
}

typedef struct progress {
  irv_exam *exam;
  size_t done;
} progress;

static void show_life(void *data) {
  const progress *p = data;
  reach(p->exam, p->done, IRV_BETWEEN_CASES);
}

static void take_code(const examination *e, const irv_piece *piece, const irv_outcome *outcome) {
  irv_exam *exam = e->exam;
  const size_t first = irv_batch_start(e->batch, piece->first),
               total = irv_batch_start(e->batch, piece->first + piece->count) - first;
  const irv_function **functions = IRV_NEW_ARRAY(const irv_function *, total + 1);
  irv_refine_result *results = IRV_NEW_ARRAY(irv_refine_result, total + 1);
  for (size_t i = 0; i < total; i++) functions[i] = irv_piece_function(piece, e->batch, first + i);
  irv_native_compare(exam->subject, outcome, functions, total, &exam->refine, results, show_life,
                     &(progress){exam, piece->first});
  for (size_t i = 0, index = piece->first; i < total; i++) {
    while (irv_batch_start(e->batch, index + 1) <= first + i) index++;
    const irv_pair pair = {functions[i]};
    if (exam->tell) exam->tell(exam, &pair, &results[i], true);
    if (results[i].verdict == IRV_VERDICT_WRONG) {
      irv_module *part = exam->independent ? irv_batch_piece(e->batch, index, 1).source : NULL;
      IRV_PUSH(exam->findings,
               irv_finding_of_verdict(exam->subject, &pair, &exam->refine, &results[i],
                                      part ? part : piece->source, NULL));
      irv_module_destroy(part);
    }
    irv_refine_result_free(&results[i]);
  }
  free(results);
  free(functions);
}

irv_outcome irv_exam_baseline(const irv_exam *exam, const irv_piece *piece,
                              const irv_outcome *outcome) {
  if (!exam->baseline || outcome->status == IRV_OUTCOME_REFUSED)
    return (irv_outcome){IRV_OUTCOME_REFUSED};
  irv_subject baseline = *exam->baseline;
  baseline.passes = exam->subject->passes;
  return irv_subject_run(&baseline, piece->source, NULL, baseline.timeout);
}

void irv_exam_add_failure(irv_exam *exam, const irv_batch *batch, const irv_piece *piece,
                          const irv_outcome *outcome, const irv_outcome *baseline) {
  if (baseline->status == IRV_OUTCOME_FAILED && baseline->kind == outcome->kind) {
    count(exam, "also_in_baseline");
    return;
  }
  const size_t first = irv_batch_start(batch, piece->first);
  const bool is_one = piece->count == 1 && first < irv_batch_start(batch, piece->first + 1);
  irv_finding *finding =
      irv_finding_against(exam->subject, outcome->kind, outcome->signature, outcome->message,
                          piece->source, is_one ? irv_piece_function(piece, batch, first) : NULL);
  const irv_process_result *process = &outcome->process;
  if (process->err.size)
    finding->files[IRV_FILE_LOG] = irv_format("%.*s", MAX_LOG_BYTES, process->err.data);
  if (process->out.size && irv_process_succeeded(process) && exam->subject->kind != IRV_SUBJECT_LLC)
    finding->files[IRV_FILE_TARGET] = irv_strdup(process->out.data);
  IRV_PUSH(exam->findings, finding);
}

static void take_refusal(const examination *e, const irv_piece *piece, const irv_outcome *outcome) {
  const irv_refine_result result = {IRV_VERDICT_UNSUPPORTED, .reason = outcome->message};
  const size_t end = irv_batch_start(e->batch, piece->first + piece->count);
  for (size_t i = irv_batch_start(e->batch, piece->first); e->exam->tell && i < end; i++)
    e->exam->tell(e->exam, &(irv_pair){irv_piece_function(piece, e->batch, i)}, &result, false);
}

static bool take(void *data, const irv_piece *piece, const irv_outcome *outcome) {
  const examination *e = data;
  irv_exam *exam = e->exam;
  const size_t end = piece->first + piece->count;
  irv_outcome old = irv_exam_baseline(exam, piece, outcome);
  const bool is_code = exam->subject->kind == IRV_SUBJECT_LLC;
  bool go_on = true;
  switch (outcome->status) {
  case IRV_OUTCOME_RAN:
    if (is_code)
      take_code(e, piece, outcome);
    else
      go_on = take_run(e, piece, outcome->target, old.target);
    break;
  case IRV_OUTCOME_REFUSED: take_refusal(e, piece, outcome); break;
  case IRV_OUTCOME_FAILED: irv_exam_add_failure(exam, e->batch, piece, outcome, &old); break;
  }
  go_on = go_on && reach(exam, end, IRV_BETWEEN_CASES);
  const size_t sample = IRV_MIN(exam->survival_cases, piece->count);
  if (go_on && sample && !is_code && outcome->status == IRV_OUTCOME_RAN) {
    exam->survival_cases -= sample;
    irv_examine_survival(exam, e->batch, piece, sample, outcome->target);
    go_on = reach(exam, end, IRV_BETWEEN_CASES);
  }
  if (exam->is_brief) irv_module_destroy(outcome->target);
  irv_module_destroy(old.target);
  irv_outcome_free(&old);
  return go_on;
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
