#include "driver/judge/survival.h"

#include "checker/survival/survival.h"
#include "driver/judge/debug_values.h"
#include "driver/judge/new_finding.h"

typedef struct inspection {
  irv_validation *validation;
  const irv_batch *batch; // of the code as it was
  size_t first;           // its case that is case 0 of `annotated`
  irv_batch annotated;
  const irv_module *plain;
  irv_survival_report report;
  size_t done; // as in irv_debug_run
  bool stopped;
} inspection;

static irv_finding_kind kind_of(const irv_loss *loss) {
  return loss->kind == IRV_LOSS_DEBUG_LOC ? IRV_FINDING_DEBUG_LOC : IRV_FINDING_METADATA;
}

static char *text_of_case(const inspection *in, const irv_module *module, size_t index) {
  irv_module *part =
      in->validation->independent ? irv_batch_case_in(&in->annotated, index, module, NULL) : NULL;
  char *text = irv_module_text(part ? part : module, in->validation->subject->llvm);
  irv_module_destroy(part);
  return text;
}

// Its source is the plain code, which is what can be read and reduced.
static void add_finding(inspection *in, const irv_loss *loss, size_t index,
                        const irv_function *function, const irv_module *before,
                        const irv_module *after) {
  irv_validation *validation = in->validation;
  if (irv_count_again(validation, kind_of(loss), loss->signature)) return;
  irv_module *part =
      validation->independent ? irv_batch_piece(in->batch, in->first + index, 1).source : NULL;
  irv_finding *finding =
      irv_finding_against(validation->subject, kind_of(loss), loss->signature, loss->message,
                          part ? part : in->batch->module, function);
  irv_module_destroy(part);
  finding->needs_one_pass = !loss->is_certain;
  finding->files[IRV_FILE_ANNOTATED] = text_of_case(in, before, index);
  finding->files[IRV_FILE_TARGET] = text_of_case(in, after, index);
  irv_buffer command = {0};
  irv_subject_command(validation->subject, irv_finding_file_name(IRV_FILE_ANNOTATED), &command);
  irv_finding_set(&finding->command, irv_buffer_take(&command));
  IRV_PUSH(validation->findings, finding);
}

static bool baseline_loses_too(const irv_function *before, const irv_module *baseline,
                               const irv_loss *loss) {
  const irv_function *after = baseline ? irv_pair_in(before, baseline).target : NULL;
  irv_survival_report report = {.wants_lost_variables = true};
  if (after) irv_survival_compare(before, after, NULL, &report);
  bool found = false;
  for (size_t i = 0; i < report.losses.count; i++)
    found |= report.losses.items[i].kind == loss->kind;
  irv_survival_report_free(&report);
  return found;
}

static void compare(inspection *in, const irv_piece *piece, const irv_module *after,
                    const irv_module *baseline) {
  // A pass over modules may rightly do otherwise with a part than with the whole.
  const bool is_comparable =
      piece->source == in->annotated.module || in->validation->subject->local_view;
  for (size_t index = piece->first; index < piece->first + piece->count; index++) {
    for (size_t i = irv_batch_start(&in->annotated, index);
         i < irv_batch_start(&in->annotated, index + 1); i++) {
      const irv_pair pair = irv_pair_in(irv_piece_function(piece, &in->annotated, i), after);
      if (!pair.target) continue;
      const irv_function *plain =
          is_comparable && in->plain ? irv_pair_in(pair.source, in->plain).target : NULL;
      irv_survival_compare(pair.source, pair.target, plain, &in->report);
      for (size_t j = 0; j < in->report.losses.count; j++)
        if (!baseline_loses_too(pair.source, baseline, &in->report.losses.items[j]))
          add_finding(in, &in->report.losses.items[j], index, pair.source, piece->source, after);
      irv_survival_clear_losses(&in->report);
    }
  }
  irv_survival_compare_modules(piece->source, after, &in->report);
  for (size_t j = 0; piece->count && j < in->report.losses.count; j++)
    add_finding(in, &in->report.losses.items[j], piece->first, NULL, piece->source, after);
  irv_survival_clear_losses(&in->report);
}

static bool take(void *data, const irv_piece *piece, const irv_outcome *outcome) {
  inspection *in = data;
  irv_outcome old = irv_validation_baseline(in->validation, piece, outcome);
  if (outcome->status == IRV_OUTCOME_RAN) {
    compare(in, piece, outcome->target, old.target);
    in->stopped = !irv_validate_debug_values(
        in->validation, &(irv_debug_run){&in->annotated, *piece, outcome->target, old.target,
                                         in->batch, in->first, in->done});
  }
  if (outcome->status == IRV_OUTCOME_FAILED)
    irv_validation_add_failure(in->validation, &in->annotated, piece, outcome, &old);
  irv_module_destroy(outcome->target);
  irv_module_destroy(old.target);
  irv_outcome_free(&old);
  return !in->stopped;
}

static void add_rows(irv_validation *validation, const irv_survival_report *report) {
  if (!validation->counters) return;
  char *name = irv_subject_name(validation->subject);
  for (size_t i = 0; i < report->rows.count; i++) {
    const irv_survival_row *row = &report->rows.items[i];
    irv_survival_counts *counts = irv_survival_counts_of(validation->counters, name, row->kind);
    counts->kept += row->kept;
    counts->merged += row->merged;
    counts->dropped += row->dropped;
  }
  free(name);
}

bool irv_validate_survival(irv_validation *validation, const irv_batch *batch,
                           const irv_piece *piece, size_t count, const irv_module *plain) {
  inspection in = {validation,
                   batch,
                   piece->first,
                   .plain = plain,
                   .report.wants_lost_variables = validation->lost_variables,
                   .done = piece->first + piece->count};
  irv_module *part =
      count < piece->count ? irv_batch_piece(batch, piece->first, count).source : NULL;
  irv_outcome rerun = {0};
  if (part && !validation->subject->local_view) {
    rerun = irv_subject_run(validation->subject, part, NULL, validation->subject->timeout);
    in.plain = rerun.target;
  }
  irv_batch_like(&in.annotated, irv_survival_annotate(part ? part : piece->source), batch,
                 piece->first, count);
  irv_batch_run(
      &in.annotated, (irv_piece){0, count, in.annotated.module},
      &(irv_batch_runner){validation->subject, false, validation->independent, &in, take});
  add_rows(validation, &in.report);
  irv_survival_report_free(&in.report);
  irv_module_destroy(in.annotated.module);
  irv_module_destroy(rerun.target);
  irv_module_destroy(part);
  irv_batch_free(&in.annotated);
  irv_outcome_free(&rerun);
  return !in.stopped;
}
