#include "driver/report/report.h"
#include "cli/command.h"
#include "driver/report/console.h"
#include "driver/triage/sign.h"

static irv_exit run(const irv_args *args) {
  const char *folder = args->operands.items[0];
  irv_buffer error = {0};
  irv_findings known = {0};
  char *path = irv_format("%s/summary.json", folder);
  json_t *summary = irv_json_load(path, IRV_RUN_FORMAT, &error);
  if (summary && irv_arg_given(args, "--known"))
    irv_known_load(irv_arg_text(args, "--known", NULL), &known, &error);
  irv_store *store = error.size ? NULL : irv_store_open(folder, NULL, &error);
  if (store) {
    store->known = known;
    if (irv_report_save(store, &error)) irv_print_run(store, irv_arg_given(args, "--json"));
  } else {
    irv_findings_free(&known);
  }
  irv_store_close(store);
  json_decref(summary);
  free(path);
  return error.size ? irv_cli_fail_with(&error) : IRV_EXIT_OK;
}

static const irv_option options[] = {{"--known"}, {"--json"}, {0}};

const irv_command irv_command_report = {
    .name = "report",
    .usage = "DIR [OPTION...]",
    .summary = "Write a run's reports again, and list its findings",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
