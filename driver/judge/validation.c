#include "driver/judge/validation.h"

#include "driver/judge/debug_values.h"
#include "driver/judge/new_finding.h"
#include "driver/judge/survival.h"
#include "driver/native/compare.h"
#include "ir/support/text.h"
#include "oracle/identity.h"

enum { MAX_LOG_BYTES = 1 << 16 };

// A validation at work on one batch.
typedef struct batch_validation {
  irv_validation *validation;
  const irv_batch *batch;
  irv_paths changes_told; // their reasons: the parts of a module may each show the same change
} batch_validation;

static bool reach(irv_validation *validation, size_t done, size_t next) {
  return !validation->on_progress || validation->on_progress(validation, done, next);
}

static void tell_verdict(irv_validation *validation, const irv_pair *pair,
                         const irv_refine_result *result, bool changed) {
  if (validation->on_verdict) validation->on_verdict(validation, pair, result, changed);
}

// The two modules that a finding stores.
typedef struct stored_pair {
  irv_module *source, *target;
  bool is_extract;
} stored_pair;

static stored_pair pair_for_case(const batch_validation *e, size_t index, irv_module *source,
                                 irv_module *target) {
  if (!e->validation->independent || index == IRV_BETWEEN_CASES)
    return (stored_pair){source, target};
  // A pass that merges functions makes one case lean on another.
  target = irv_batch_case_in(e->batch, index, target, NULL);
  return (stored_pair){irv_batch_case_in(e->batch, index, source, target), target, true};
}

static void release(stored_pair stored) {
  if (!stored.is_extract) return;
  irv_module_destroy(stored.source);
  irv_module_destroy(stored.target);
}

static void report_verdict(const batch_validation *e, size_t index, const irv_pair *pair,
                           const irv_refine_result *result) {
  irv_validation *validation = e->validation;
  const stored_pair stored =
      pair_for_case(e, index, pair->source->global.module, pair->target->global.module);
  IRV_PUSH(validation->findings,
           irv_finding_of_verdict(validation->subject, pair, &validation->refine, result,
                                  stored.source, stored.target));
  release(stored);
}

static void count_in_baseline(const irv_validation *validation) {
  if (validation->counters) validation->counters->also_in_baseline++;
}

static bool is_finding(const irv_refine_result *result) {
  return result->verdict == IRV_VERDICT_WRONG || result->verdict == IRV_VERDICT_SUSPECT ||
         result->internal;
}

// The baseline's fault excuses the subject's only if it is as bad, of the same kind, and hides no
// other. That other then takes the place of `result`.
static bool baseline_fails_alike(const irv_validation *validation, const irv_pair *pair,
                                 irv_pair old, irv_refine_result *result) {
  irv_refine_options options = validation->refine;
  options.rungs = IRV_RUNGS_ALL;
  options.seek_worst = true;
  irv_refine_result before;
  if (!old.target || !irv_pair_judge(validation->oracle, &old, &options, &before)) return false;
  irv_refine_result_free(&before);
  if (before.verdict != result->verdict || before.severity > result->severity) return false;
  irv_refine_result own;
  if (!irv_pair_adds_a_fault(validation->oracle, pair, old.target, &options, &own)) return true;
  irv_refine_result_free(result);
  *result = own;
  return false;
}

static void judge_function(const batch_validation *e, size_t index, const irv_pair *pair,
                           const irv_module *baseline) {
  irv_validation *validation = e->validation;
  const irv_pair old = baseline ? irv_pair_in(pair->source, baseline) : (irv_pair){0};
  const bool is_as_baseline = old.target && pair->target
                                  ? irv_same_function(old.target, pair->target)
                                  : baseline && !old.target && !pair->target;
  if (is_as_baseline) {
    tell_verdict(validation, pair, NULL, false);
    return;
  }
  irv_refine_result result;
  if (!(validation->judge ? validation->judge(validation, pair, &result)
                          : irv_pair_judge(validation->oracle, pair, &validation->refine, &result)))
    return;
  if (is_finding(&result) && !result.internal &&
      baseline_fails_alike(validation, pair, old, &result)) {
    count_in_baseline(validation);
    tell_verdict(validation, pair, NULL, false);
  } else {
    tell_verdict(validation, pair, &result, old.target || result.by != IRV_RUNG_IDENTITY);
    if (is_finding(&result)) report_verdict(e, index, pair, &result);
  }
  irv_refine_result_free(&result);
}

static irv_module_changes changes_between(const irv_validation *validation,
                                          const irv_module *source, const irv_module *target) {
  const irv_interface_options options = {validation->subject->llvm,
                                         irv_subject_internalizes(validation->subject)};
  irv_module_changes changes = {0};
  if (target) irv_compare_interfaces(source, target, &options, &changes);
  return changes;
}

static bool has_change(const irv_module_changes *changes, const irv_module_change *change) {
  for (size_t i = 0; i < changes->count; i++)
    if (changes->items[i].kind == change->kind && !strcmp(changes->items[i].name, change->name))
      return true;
  return false;
}

static irv_finding *finding_of_change(const batch_validation *e, const irv_module_change *change,
                                      irv_module *source, irv_module *target) {
  const irv_global *global = irv_module_find(
      e->batch->module, irv_intern(source->context, change->name, strlen(change->name)));
  const irv_map_entry *owner = global ? irv_map_find(&e->batch->cases, global) : NULL;
  const stored_pair stored =
      pair_for_case(e, owner ? owner->number : IRV_BETWEEN_CASES, source, target);
  irv_finding *finding =
      irv_finding_of_change(e->validation->subject, change, stored.source, stored.target);
  release(stored);
  return finding;
}

// A pass may make one kind of change to thousands of globals, which is one finding.
static void report_changes(batch_validation *e, const irv_module_changes *changes,
                           irv_module *source, irv_module *target, const irv_module *baseline) {
  irv_validation *validation = e->validation;
  irv_module_changes old = changes_between(validation, source, changes->count ? baseline : NULL);
  IRV_VEC(const irv_module_change *) firsts = {0};
  const size_t start = validation->findings.count;
  for (size_t i = 0; i < changes->count; i++) {
    const irv_module_change *change = &changes->items[i];
    if (has_change(&old, change)) {
      count_in_baseline(validation);
      continue;
    }
    if (source != e->batch->module && !validation->independent) {
      if (irv_texts_have(&e->changes_told, change->reason)) continue;
      IRV_PUSH(e->changes_told, irv_strdup(change->reason));
    }
    if (validation->on_module_change) validation->on_module_change(validation, change);
    if (change->verdict != IRV_VERDICT_WRONG && change->verdict != IRV_VERDICT_SUSPECT) continue;
    size_t like = 0;
    while (like < firsts.count && (firsts.items[like]->kind != change->kind ||
                                   firsts.items[like]->verdict != change->verdict))
      like++;
    if (like < firsts.count) {
      validation->findings.items[start + like]->count++;
      continue;
    }
    IRV_PUSH(firsts, change);
    irv_finding *finding = finding_of_change(e, change, source, target);
    IRV_PUSH(validation->findings, finding);
  }
  IRV_VEC_FREE(firsts);
  irv_module_changes_free(&old);
}

static bool take_run(batch_validation *e, const irv_piece *piece, irv_module *target,
                     const irv_module *baseline) {
  e->validation->target = target;
  irv_module_changes changes = changes_between(e->validation, piece->source, target);
  report_changes(e, &changes, piece->source, target, baseline);
  bool go_on = true;
  for (size_t index = piece->first; go_on && index < piece->first + piece->count; index++) {
    go_on = reach(e->validation, index, index);
    for (size_t i = irv_batch_start(e->batch, index);
         go_on && i < irv_batch_start(e->batch, index + 1); i++) {
      const irv_pair pair = irv_pair_in(irv_piece_function(piece, e->batch, i), target);
      if (!irv_pair_is_settled_by(&pair, &changes)) judge_function(e, index, &pair, baseline);
    }
  }
  irv_module_changes_free(&changes);
  return go_on;
}

typedef struct progress {
  irv_validation *validation;
  size_t done;
} progress;

static void report_progress(void *data) {
  const progress *p = data;
  reach(p->validation, p->done, IRV_BETWEEN_CASES);
}

static void take_code(const batch_validation *e, const irv_piece *piece,
                      const irv_outcome *outcome) {
  irv_validation *validation = e->validation;
  const size_t first = irv_batch_start(e->batch, piece->first),
               total = irv_batch_start(e->batch, piece->first + piece->count) - first;
  const irv_function **functions = IRV_NEW_ARRAY(const irv_function *, total + 1);
  irv_refine_result *results = IRV_NEW_ARRAY(irv_refine_result, total + 1);
  for (size_t i = 0; i < total; i++) functions[i] = irv_piece_function(piece, e->batch, first + i);
  irv_native_compare(validation->subject, outcome, functions, total, &validation->refine, results,
                     report_progress, &(progress){validation, piece->first});
  for (size_t i = 0, index = piece->first; i < total; i++) {
    while (irv_batch_start(e->batch, index + 1) <= first + i) index++;
    const irv_pair pair = {functions[i]};
    tell_verdict(validation, &pair, &results[i], true);
    if (results[i].verdict == IRV_VERDICT_WRONG) {
      irv_module *part =
          validation->independent ? irv_batch_piece(e->batch, index, 1).source : NULL;
      IRV_PUSH(validation->findings,
               irv_finding_of_verdict(validation->subject, &pair, &validation->refine, &results[i],
                                      part ? part : piece->source, NULL));
      irv_module_destroy(part);
    }
    irv_refine_result_free(&results[i]);
  }
  free(results);
  free(functions);
}

irv_outcome irv_validation_baseline(const irv_validation *validation, const irv_piece *piece,
                                    const irv_outcome *outcome) {
  if (!validation->baseline || outcome->status == IRV_OUTCOME_REFUSED)
    return (irv_outcome){IRV_OUTCOME_REFUSED};
  irv_subject baseline = *validation->baseline;
  baseline.spec.passes = validation->subject->spec.passes;
  baseline.spec.arguments = validation->subject->spec.arguments;
  return irv_subject_run(&baseline, piece->source, NULL, baseline.timeout);
}

void irv_validation_add_failure(irv_validation *validation, const irv_batch *batch,
                                const irv_piece *piece, const irv_outcome *outcome,
                                const irv_outcome *baseline) {
  if (baseline->status == IRV_OUTCOME_FAILED && baseline->kind == outcome->kind &&
      irv_same_text(baseline->signature, outcome->signature)) {
    count_in_baseline(validation);
    return;
  }
  const size_t first = irv_batch_start(batch, piece->first);
  const bool is_one = piece->count == 1 && first < irv_batch_start(batch, piece->first + 1);
  irv_finding *finding =
      irv_finding_against(validation->subject, outcome->kind, outcome->signature, outcome->message,
                          piece->source, is_one ? irv_piece_function(piece, batch, first) : NULL);
  irv_finding_set_copy(&finding->symptom, outcome->symptom);
  const irv_process_result *process = &outcome->process;
  if (process->err.size)
    finding->files[IRV_FILE_LOG] = irv_format("%.*s", MAX_LOG_BYTES, process->err.data);
  if (process->out.size && irv_process_succeeded(process) &&
      validation->subject->kind != IRV_SUBJECT_LLC)
    finding->files[IRV_FILE_TARGET] = irv_strdup(process->out.data);
  IRV_PUSH(validation->findings, finding);
}

bool irv_count_again(irv_validation *validation, irv_finding_kind kind, const char *signature) {
  for (size_t i = 0; validation->independent && i < validation->findings.count; i++) {
    irv_finding *finding = validation->findings.items[i];
    if (finding->kind != kind || strcmp(finding->signature, signature) != 0) continue;
    finding->count++;
    return true;
  }
  return false;
}

static void take_refusal(const batch_validation *e, const irv_piece *piece,
                         const irv_outcome *outcome) {
  irv_validation *validation = e->validation;
  const irv_refine_result result = {IRV_VERDICT_UNSUPPORTED, .reason = outcome->message};
  const size_t first = irv_batch_start(e->batch, piece->first),
               end = irv_batch_start(e->batch, piece->first + piece->count);
  if ((outcome->only_together || first == end) && validation->on_module_change)
    validation->on_module_change(
        validation, &(irv_module_change){.verdict = result.verdict, .reason = result.reason});
  for (size_t i = first; !outcome->only_together && i < end; i++)
    tell_verdict(validation, &(irv_pair){irv_piece_function(piece, e->batch, i)}, &result, true);
}

static bool take(void *data, const irv_piece *piece, const irv_outcome *outcome) {
  batch_validation *e = data;
  irv_validation *validation = e->validation;
  const size_t end = piece->first + piece->count;
  irv_outcome old = irv_validation_baseline(validation, piece, outcome);
  const bool is_code = validation->subject->kind == IRV_SUBJECT_LLC;
  bool go_on = true;
  switch (outcome->status) {
  case IRV_OUTCOME_RAN:
    if (is_code)
      take_code(e, piece, outcome);
    else
      go_on = take_run(e, piece, outcome->target, old.target);
    break;
  case IRV_OUTCOME_REFUSED: take_refusal(e, piece, outcome); break;
  case IRV_OUTCOME_FAILED:
    irv_validation_add_failure(validation, e->batch, piece, outcome, &old);
    break;
  }
  go_on = go_on && reach(validation, end, IRV_BETWEEN_CASES);
  const size_t sample = IRV_MIN(validation->survival_cases, piece->count);
  if (go_on && sample && !is_code && outcome->status == IRV_OUTCOME_RAN) {
    validation->survival_cases -= sample;
    const irv_debug_run own = {
        e->batch, {piece->first, sample, piece->source}, outcome->target, old.target, .done = end};
    go_on = irv_validate_debug_values(validation, &own) &&
            irv_validate_survival(validation, e->batch, piece, sample, outcome->target) &&
            reach(validation, end, IRV_BETWEEN_CASES);
  }
  if (validation->frees_targets) irv_module_destroy(outcome->target);
  irv_module_destroy(old.target);
  irv_outcome_free(&old);
  return go_on;
}

bool irv_validate(irv_validation *validation, const irv_batch *batch, irv_piece piece) {
  batch_validation e = {validation, batch};
  validation->refine.llvm = validation->subject->llvm;
  validation->refine.local_view = validation->subject->local_view;
  validation->refine.independent = validation->independent;
  const bool finished =
      validation->given_target
          ? take_run(&e, &piece, validation->given_target, NULL) &&
                reach(validation, piece.first + piece.count, IRV_BETWEEN_CASES)
          : irv_batch_run(batch, piece,
                          &(irv_batch_runner){validation->subject, validation->twice,
                                              validation->independent, &e, take});
  irv_paths_free(&e.changes_told);
  return finished;
}

void irv_validate_module(irv_validation *validation, irv_module *module) {
  irv_batch batch;
  irv_batch_of_functions(&batch, module);
  irv_validate(validation, &batch, (irv_piece){0, batch.count, module});
  irv_batch_free(&batch);
}
