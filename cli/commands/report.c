#include "driver/report/report.h"
#include "cli/campaign_args.h"

static irv_exit run(const irv_args *args) {
  const char *folder = args->operands.items[0];
  irv_buffer error = {0};
  irv_summary summary = {0};
  irv_known known = {0};
  irv_fail_policy given = {0};
  // Opening would make a run of any empty folder.
  const bool ok =
      irv_summary_load(folder, &summary, &error) && irv_arg_policy(args, &known, &given, &error);
  irv_store *store = ok ? irv_store_open(folder, NULL, &error) : NULL;
  if (store) {
    store->known = known;
    if (given.fail_on) store->summary.policy.fail_on = given.fail_on;
    store->summary.policy.fail_on_departures |= given.fail_on_departures;
    if (irv_report_save(store, &error)) irv_conclude_run(args, store);
  } else {
    irv_known_free(&known);
  }
  irv_store_close(store);
  irv_schema_free(&irv_summary_schema, &summary);
  return error.size ? irv_cli_fail_with(&error) : IRV_EXIT_OK;
}

static const irv_option options[] = {IRV_POLICY_OPTIONS, {"--json"}, {0}};

const irv_command irv_command_report = {
    .name = "report",
    .usage = "DIR [OPTION...]",
    .summary = "Write a run's reports again, and list its findings",
    .details = "The folder does not remember --known, so give it again.",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
