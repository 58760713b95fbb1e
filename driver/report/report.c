#include "driver/report/report.h"

#include "driver/report/console.h"
#include "driver/report/diff.h"

#include <unistd.h>

enum { LARGEST_MODULE_SHOWN = 10000 };

irv_shown_code irv_shown_code_of(const irv_finding *finding) {
  const char *source = finding->files[IRV_FILE_SOURCE], *target = finding->files[IRV_FILE_TARGET];
  const char *function = irv_finding_stored_function(finding);
  irv_shown_code code = {0};
  if (source && function && strlen(source) > LARGEST_MODULE_SHOWN)
    code.source = irv_definition_text(source, function);
  if (code.source) {
    code.target = target ? irv_definition_text(target, function) : NULL;
    code.is_one_function = true;
    return code;
  }
  return (irv_shown_code){source ? irv_strdup(irv_module_text_body(source)) : NULL,
                          target ? irv_strdup(irv_module_text_body(target)) : NULL};
}

void irv_shown_code_free(irv_shown_code *code) {
  free(code->source);
  free(code->target);
}

static const struct {
  const char *name;
  void (*write)(const irv_conclusion *conclusion, irv_buffer *out);
} reports[] = {{"report.html", irv_report_html},
               {"junit.xml", irv_report_junit},
               {"summary.md", irv_report_markdown}};

void irv_report_withdraw(irv_store *store) {
  irv_finding_set(&store->summary.conclusion, NULL);
  for (size_t i = 0; i < IRV_COUNT_OF(reports); i++) {
    char *path = irv_format("%s/%s", store->path, reports[i].name);
    unlink(path);
    free(path);
  }
}

bool irv_report_save(irv_store *store, irv_buffer *error) {
  irv_conclusion conclusion = irv_conclude(store);
  irv_finding_set(&store->summary.conclusion, irv_decision_text(&conclusion));
  bool ok = irv_store_save_summary(store, error);
  for (size_t i = 0; ok && i < IRV_COUNT_OF(reports); i++) {
    irv_buffer text = {0};
    reports[i].write(&conclusion, &text);
    ok = irv_store_write(store, reports[i].name, &text, error);
    irv_buffer_free(&text);
  }
  irv_conclusion_free(&conclusion);
  return ok;
}
