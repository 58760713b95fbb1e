#include "cli/campaign_args.h"

#include "ir/support/file.h"

#include <ctype.h>

enum { DEFAULT_SOLVER_PERCENT = 10, SURVIVAL_ONE_IN = 16, MOST_SHARDS = 100000 };

static bool read_shard(const char *text, irv_campaign_options *options, irv_buffer *error) {
  char *slash, *end;
  const unsigned long shard = strtoul(text, &slash, 10),
                      shards = strtoul(slash + (*slash == '/'), &end, 10);
  if (isdigit((unsigned char)*text) && *slash == '/' && !*end && shard < shards &&
      shards <= MOST_SHARDS) {
    options->shard = (unsigned)shard;
    options->shards = (unsigned)shards;
    return true;
  }
  irv_buffer_printf(error, "--shard takes I/N, with I from 0 to N - 1, not '%s'", text);
  return false;
}

static bool read_seeds(const irv_words *folders, irv_samples *seeds, irv_buffer *error) {
  irv_paths paths = {0}, unreadable = {0};
  for (size_t i = 0; i < folders->count && !error->size; i++) {
    const size_t before = paths.count;
    irv_ir_files_under(folders->items[i], &paths, &unreadable);
    if (!irv_same_file(folders->items[i], folders->items[i]))
      irv_buffer_printf(error, "--seeds %s: no such file or folder", folders->items[i]);
    else if (paths.count == before)
      irv_buffer_printf(error, "--seeds %s holds no .ll or .bc file", folders->items[i]);
  }
  for (size_t i = 0; !error->size && i < unreadable.count; i++)
    fprintf(stderr, "irvet: skipped: %s\n", unreadable.items[i]);
  for (size_t i = 0; i < paths.count; i++) IRV_PUSH(*seeds, (irv_sample){paths.items[i]});
  IRV_VEC_FREE(paths);
  irv_paths_free(&unreadable);
  return !error->size;
}

static bool read_options(const irv_args *args, irv_campaign_options *options, irv_buffer *error) {
  if (!irv_arg_campaign(args, options, error)) return false;
  options->seconds = irv_arg_seconds(args, "--time", IRV_NO_TIME_LIMIT);
  options->count = irv_arg_number(args, "--count", 0);
  options->solver_share =
      (double)irv_arg_number(args, "--solver-share", DEFAULT_SOLVER_PERCENT) / 100;
  options->survival_one_in = SURVIVAL_ONE_IN;
  options->feedback = !irv_arg_given(args, "--no-feedback");
  return read_shard(irv_arg_text(args, "--shard", "0/1"), options, error) &&
         read_seeds(irv_arg_list(args, "--seeds"), &options->seeds, error);
}

// Counts and findings of two subjects must not be mixed.
static bool may_carry_on(const irv_store *store, const irv_subject *subject, irv_buffer *error) {
  irv_subject_spec earlier = store->summary.subject;
  earlier.timeout = subject->spec.timeout;
  if (irv_spec_is_whole(&earlier) &&
      !irv_schema_equal(&irv_subject_spec_schema, &earlier, &subject->spec))
    irv_buffer_printf(error, "%s holds a run on another subject; name a new folder", store->path);
  return !error->size;
}

static uint64_t seed_for(const irv_args *args, const irv_store *store) {
  if (!store->summary.seed.present || irv_arg_given(args, "--seed")) return irv_arg_seed(args);
  const uint64_t seed = store->summary.seed.value;
  fprintf(stderr, "irvet: carrying on the run in %s, with seed %llu\n", store->path,
          (unsigned long long)seed);
  return seed;
}

static irv_exit run(const irv_args *args) {
  irv_campaign_options options;
  irv_buffer error = {0};
  irv_subject *subject =
      read_options(args, &options, &error) ? irv_arg_subject(args, &error) : NULL;
  irv_fail_policy policy = {0};
  irv_store *store = subject ? irv_arg_store(args, &policy, &error) : NULL;
  irv_exit status = IRV_EXIT_USAGE;
  if (store && may_carry_on(store, subject, &error)) {
    store->summary.policy = policy;
    options.subject = subject;
    options.seed = seed_for(args, store);
    if (irv_campaign_run(&options, store, &error)) status = irv_conclude_run(args, store);
  }
  irv_store_close(store);
  irv_subject_close(subject);
  irv_schema_free(&irv_samples_schema, &options.seeds);
  return error.size ? irv_cli_fail_with(&error) : status;
}

static const irv_option options[] = {
    IRV_SUBJECT_OPTIONS,
    {"--time", .help = "how long to run: 90, 90s, 5m or 8h (default: until Ctrl-C)"},
    {"--count", .help = "how many cases to run; one seed then gives the same findings"},
    {"--seeds", IRV_OPTION_LIST, "DIR", "also mutate the .ll and .bc files under this folder"},
    {"--shard", IRV_OPTION_TEXT, "I/N", "do part I, from 0, of N"},
    {"--solver-share", IRV_OPTION_NUMBER, "PERCENT", "of the CPU time, for proofs (default 10)", 0,
     95},
    {"--no-feedback", IRV_OPTION_FLAG, NULL, "do not mutate the cases whose rewrite was new"},
    IRV_CAMPAIGN_OPTIONS,
    {0}};

const irv_command irv_command_fuzz = {
    .name = "fuzz",
    .usage = "SUBJECT [--time T | --count N] -o DIR [OPTION...]",
    .summary = "Run a campaign: generate code, run the subject, and keep what fails",
    .details = "Findings are written to DIR at once, and reduced as the run goes on. Ctrl-C keeps\n"
               "them, and the same command carries on.\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .run = run,
};
