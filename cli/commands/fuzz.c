#include "cli/campaign_args.h"

#include "ir/support/file.h"

#include <ctype.h>

enum { DEFAULT_SOLVER_PERCENT = 20, SURVIVAL_ONE_IN = 16, MOST_SHARDS = 100000 };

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
  irv_paths paths = {0};
  for (size_t i = 0; i < folders->count && !error->size; i++) {
    const size_t before = paths.count;
    if (!irv_same_file(folders->items[i], folders->items[i]))
      irv_buffer_printf(error, "--seeds %s: no such file or folder", folders->items[i]);
    else if (irv_files_under(folders->items[i], ".ll", &paths, error) && paths.count == before)
      irv_buffer_printf(error, "--seeds %s holds no .ll file", folders->items[i]);
  }
  for (size_t i = 0; i < paths.count; i++) irv_samples_add(seeds, paths.items[i], NULL);
  irv_paths_free(&paths);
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
  json_t *earlier = json_deep_copy(json_object_get(store->summary, "subject")),
         *now = irv_subject_spec(subject);
  json_object_del(earlier, "timeout");
  json_object_del(now, "timeout");
  if (earlier && !json_equal(earlier, now))
    irv_buffer_printf(error, "%s holds a run on another subject; name a new folder", store->path);
  json_decref(earlier);
  json_decref(now);
  return !error->size;
}

static uint64_t seed_for(const irv_args *args, const irv_store *store) {
  if (!json_object_get(store->summary, "seed") || irv_arg_given(args, "--seed"))
    return irv_arg_seed(args);
  const uint64_t seed = irv_json_get_count(store->summary, "seed");
  fprintf(stderr, "irvet: carrying on the run in %s, with seed %llu\n", store->path,
          (unsigned long long)seed);
  return seed;
}

static irv_exit run(const irv_args *args) {
  irv_campaign_options options;
  irv_buffer error = {0};
  irv_subject *subject =
      read_options(args, &options, &error) ? irv_arg_subject(args, &error) : NULL;
  irv_store *store = subject ? irv_arg_store(args, &error) : NULL;
  irv_exit status = IRV_EXIT_USAGE;
  if (store && may_carry_on(store, subject, &error)) {
    options.subject = subject;
    options.seed = seed_for(args, store);
    if (irv_campaign_run(&options, store, &error))
      status = irv_status_with_rules(subject, irv_conclude_run(args, store));
  }
  irv_store_close(store);
  irv_subject_close(subject);
  irv_samples_free(&options.seeds);
  return error.size ? irv_cli_fail_with(&error) : status;
}

static const irv_option options[] = {
    IRV_SUBJECT_OPTIONS,
    {"--time", .help = "how long to run: 90, 90s, 5m or 8h (default: until Ctrl-C)"},
    {"--count", .help = "how many cases to run; one seed then gives the same findings"},
    {"--seeds", IRV_OPTION_LIST, "DIR", "also mutate the .ll files under this folder"},
    {"--shard", IRV_OPTION_TEXT, "I/N", "do part I, from 0, of N"},
    {"--solver-share", IRV_OPTION_NUMBER, "PERCENT", "of the CPU time, for proofs (default 20)", 0,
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
