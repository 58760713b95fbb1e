#include "checker/survival/survival.h"

#include <string.h>

irv_survival_row *irv_survival_row_of(irv_survival_report *report, const char *kind) {
  for (size_t i = 0; i < report->rows.count; i++)
    if (strcmp(report->rows.items[i].kind, kind) == 0) return &report->rows.items[i];
  IRV_PUSH(report->rows, (irv_survival_row){irv_strdup(kind)});
  return &IRV_LAST(report->rows);
}

void irv_survival_add_loss(irv_survival_report *report, irv_loss_kind kind, char *signature,
                           char *message) {
  irv_loss loss = {kind};
  loss.signature = signature;
  loss.message = message;
  IRV_PUSH(report->losses, loss);
}

void irv_survival_clear_losses(irv_survival_report *report) {
  for (size_t i = 0; i < report->losses.count; i++) {
    free(report->losses.items[i].signature);
    free(report->losses.items[i].message);
  }
  IRV_VEC_FREE(report->losses);
}

void irv_survival_report_free(irv_survival_report *report) {
  irv_survival_clear_losses(report);
  for (size_t i = 0; i < report->rows.count; i++) free(report->rows.items[i].kind);
  IRV_VEC_FREE(report->rows);
}
