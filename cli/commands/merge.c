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
  irv_store *store = check_folders(args, &error) ? irv_arg_store(args, &error) : NULL;
  bool ok = store && irv_store_restart(store, &error);
  for (size_t i = 0; ok && i < args->operands.count; i++)
    ok = irv_merge_run(store, args->operands.items[i], &error);
  ok = ok &&
       irv_merge_finish(store, !irv_arg_given(args, "--no-reduce"), irv_arg_jobs(args), &error);
  const irv_exit status = ok ? irv_conclude_run(args, store) : irv_cli_fail_with(&error);
  irv_store_close(store);
  return status;
}

static const irv_option options[] = {
    {"-o", .value_name = "DIR", .help = "the folder for the joined run"},
    {"--no-reduce", .help = "leave unreduced what the shards did"},
    {"--known"},
    {"-j"},
    {"--json"},
    {0}};

const irv_command irv_command_merge = {
    .name = "merge",
    .usage = "DIR... -o DIR [OPTION...]",
    .summary = "Join the findings, counts and corpora of shards, and write the report",
    .details = "Shards that died are taken as far as they got, and named. To reduce what is left\n"
               "unreduced, it runs the subject that the shards name.",
    .options = options,
    .min_operands = 1,
    .max_operands = IRV_ANY_NUMBER,
    .run = run,
};
