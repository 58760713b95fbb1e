#include "driver/campaign/merge.h"
#include "cli/campaign_args.h"
#include "ir/support/file.h"

static bool check_folders(const irv_args *args, irv_buffer *error) {
  const char *output = irv_arg_text(args, "-o", NULL);
  const irv_words *folders = &args->operands;
  if (!output) irv_buffer_puts(error, "merge needs -o DIR");
  for (size_t i = 0; !error->size && i < folders->count; i++) {
    if (irv_same_file(folders->items[i], output))
      irv_buffer_printf(error, "-o names %s, which is to be merged", output);
    for (size_t j = 0; !error->size && j < i; j++)
      if (irv_same_file(folders->items[i], folders->items[j]))
        irv_buffer_printf(error, "%s is named twice", folders->items[i]);
  }
  return !error->size;
}

static irv_exit run(const irv_args *args) {
  irv_buffer error = {0};
  const bool reduces = irv_arg_names_subject(args) && !irv_arg_given(args, "--no-reduce");
  irv_subject *subject =
      check_folders(args, &error) && reduces ? irv_arg_subject(args, &error) : NULL;
  irv_fail_policy policy = {0};
  irv_store *store = error.size ? NULL : irv_arg_store(args, &policy, &error);
  bool ok = store && irv_store_restart(store, NULL, &error);
  if (ok) store->summary.policy = policy;
  for (size_t i = 0; ok && i < args->operands.count; i++)
    ok = irv_merge_run(store, args->operands.items[i], &error);
  ok = ok && irv_merge_finish(store, subject, irv_arg_jobs(args), &error);
  const irv_exit status = ok ? irv_conclude_run(args, store) : irv_cli_fail_with(&error);
  irv_store_close(store);
  irv_subject_close(subject);
  return status;
}

static const irv_option options[] = {
    {"-o", .value_name = "DIR", .help = "the folder for the joined run"},
    {"--no-reduce", .help = "leave unreduced what the shards did"},
    IRV_SUBJECT_OPTIONS,
    IRV_POLICY_OPTIONS,
    {"-j"},
    {"--json"},
    {0}};

const irv_command irv_command_merge = {
    .name = "merge",
    .usage = "DIR... [SUBJECT] -o DIR [OPTION...]",
    .summary = "Join the findings, counts and corpora of shards, and write the report",
    .details = "A shard that is missing, damaged or died is named, and makes the status 3. With a\n"
               "SUBJECT, it reduces what the shards left unreduced. It never runs a program that\n"
               "a folder names.\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .min_operands = 1,
    .max_operands = IRV_ANY_NUMBER,
    .run = run,
};
