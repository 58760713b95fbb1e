#include "driver/triage/replay.h"
#include "cli/campaign_args.h"
#include "corpus/store/finding_folder.h"

static irv_exit replay_all(const irv_store *run, const irv_subject_spec *changes, bool json) {
  static const char *const names[] = {"fixed", "fails", "error"};
  size_t counts[IRV_COUNT_OF(names)] = {0}, new_failures = 0;
  for (size_t i = 0; i < run->findings.count; i++) {
    const irv_finding *finding = run->findings.items[i];
    irv_buffer message = {0};
    const irv_replay_status status = irv_replay(finding, changes, &message);
    const irv_standing standing = irv_store_standing(run, finding);
    const bool known = standing == IRV_STANDING_KNOWN, fails = standing <= IRV_STANDING_SUSPECT;
    char *remark = fails ? irv_strdup("") : irv_format(" (%s)", irv_standing_name(standing));
    counts[status]++;
    new_failures += status == IRV_REPLAY_FAILS && fails;
    if (json)
      irv_json_print_line(
          json_pack("{ss ss ss sb so}", "id", irv_finding_id_of(finding).text, "kind",
                    irv_finding_kind_name(finding->kind), "status", names[status], "known", known,
                    "reason", irv_json_text(message.size ? irv_buffer_text(&message) : NULL)));
    else
      printf("%s: %s%s%s%s\n", irv_finding_id_of(finding).text, names[status], remark,
             message.size ? ": " : "", irv_buffer_text(&message));
    fflush(stdout);
    free(remark);
    irv_buffer_free(&message);
  }
  if (!json)
    printf("%zu still failing, %zu fixed, %zu not run\n", counts[IRV_REPLAY_FAILS],
           counts[IRV_REPLAY_FIXED], counts[IRV_REPLAY_ERROR]);
  return new_failures ? IRV_EXIT_FINDING : counts[IRV_REPLAY_ERROR] ? IRV_EXIT_USAGE : IRV_EXIT_OK;
}

static irv_exit run(const irv_args *args) {
  irv_buffer error = {0};
  irv_store run = {0}; // only read, so it needs no lock
  irv_subject_spec changes = {0};
  irv_arg_subject_spec(args, &changes, &error);
  for (size_t i = 0; i < args->operands.count && !error.size; i++)
    irv_findings_load(args->operands.items[i], &run.findings, NULL, &error);
  if (!error.size) irv_arg_policy(args, &run.known, &run.summary.policy, &error);
  const irv_exit status = error.size ? irv_cli_fail_with(&error)
                                     : replay_all(&run, &changes, irv_arg_given(args, "--json"));
  irv_findings_free(&run.findings);
  irv_known_free(&run.known);
  irv_schema_free(&irv_subject_spec_schema, &changes);
  return status;
}

static const irv_option options[] = {IRV_SUBJECT_OPTIONS, IRV_POLICY_OPTIONS, {"--json"}, {0}};

const irv_command irv_command_replay = {
    .name = "replay",
    .usage = "DIR... [SUBJECT] [OPTION...]",
    .summary = "Run findings again, and say which still fail",
    .details = "DIR is a run's folder, or one finding's. Each finding runs the program that its\n"
               "finding.json names, so replay only folders that you trust. An option of a subject\n"
               "replaces that part of the stored one: --opt alone keeps the pipeline.",
    .options = options,
    .min_operands = 1,
    .max_operands = IRV_ANY_NUMBER,
    .run = run,
};
