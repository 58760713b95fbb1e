#include "driver/campaign/gate.h"
#include "cli/campaign_args.h"
#include "cli/source_args.h"
#include "driver/build/unit_ir.h"
#include "driver/campaign/tally.h"
#include "driver/judge/verdict_cache.h"

enum { SURVIVAL_ONE_IN = 4 };

static const double default_seconds = 60, solver_share = 0.4;

// Only `opt` may come without a pipeline, for the files' RUN lines to give it.
static irv_subject *open_subject(const irv_args *args, irv_sources *sources, irv_buffer *error) {
  if (sources->own_pipeline) return irv_units_subject(&sources->units, sources->opt, error);
  if (sources->subject) return irv_sources_take_subject(sources);
  const bool may_be_opt = irv_arg_given(args, "--opt") || irv_arg_given(args, "--libllvm");
  if (!may_be_opt || !args->operands.count) return irv_arg_subject(args, error);
  irv_subject_spec spec = {0};
  irv_subject *subject =
      irv_arg_subject_spec(args, &spec, error) ? irv_subject_open(&spec, error) : NULL;
  irv_schema_free(&irv_subject_spec_schema, &spec);
  return subject;
}

static irv_subject *open_baseline(const irv_args *args, const irv_subject *subject,
                                  irv_buffer *error) {
  if (!irv_arg_given(args, "--baseline")) return NULL;
  if (subject->kind != IRV_SUBJECT_OPT) {
    irv_buffer_puts(error, "--baseline needs --opt or --libllvm");
    return NULL;
  }
  irv_subject_spec spec = subject->spec;
  char *program = irv_program_path(irv_arg_text(args, "--baseline", NULL));
  spec.programs[IRV_SUBJECT_OPT] = program;
  spec.libllvm = NULL;
  irv_subject *baseline = irv_subject_open(&spec, error);
  free(program);
  return baseline;
}

static bool find_files(const irv_args *args, const irv_campaign_options *options,
                       irv_gate_files *files, irv_buffer *error) {
  const irv_words *paths = &args->operands;
  for (size_t i = 0; i < paths->count && !error->size; i++)
    if (!strcmp(paths->items[i], "-"))
      irv_buffer_puts(error, "gate reads its files more than once, so not from standard input");
  if (error->size || !irv_gate_find_files(options->subject, paths->items, paths->count,
                                          irv_arg_text(args, "-o", NULL), files, error))
    return false;
  const irv_file_verdicts *skipped = &files->remarks.files;
  if (!files->samples.count && skipped->count)
    irv_buffer_printf(error, "none of the files has a pipeline to run; %s: %s",
                      skipped->items[0].file, skipped->items[0].reason);
  else if (!files->samples.count && (paths->count || options->seconds <= 0))
    irv_buffer_puts(error, paths->count ? "no file is left outside the folder that -o names"
                                        : "--time 0 needs a file to validate");
  return !error->size;
}

// A file may be a finding of the last run, which is about to move.
static bool start_afresh(irv_store *store, irv_gate_files *files, irv_buffer *error) {
  irv_paths real_paths = irv_gate_real_paths(&files->samples);
  irv_named_texts moves = {0};
  const bool ok = irv_store_restart(store, &moves, error);
  irv_gate_follow_moves(&files->samples, &real_paths, &moves);
  irv_counters_add(&store->summary.counters, &files->remarks);
  irv_schema_free(&irv_named_texts_schema, &moves);
  irv_paths_free(&real_paths);
  return ok;
}

// What could not be watched was not judged, and so keeps the gate from accepting.
static void add_sources(const irv_subject *subject, const irv_sources *sources,
                        irv_gate_files *files) {
  irv_gate_add_units(subject, &sources->units, sources->folder, sources->own_pipeline, files);
  for (size_t i = 0; i < sources->remarks.count; i++)
    irv_tally_skipped(&files->remarks, &(irv_sample){sources->remarks.items[i].name},
                      sources->remarks.items[i].text);
}

static irv_exit run_gate(const irv_args *args, const irv_sources *sources,
                         irv_campaign_options *options, irv_buffer *error) {
  irv_gate_files files = {0};
  irv_fail_policy policy = {.may_not_fire = irv_arg_given(args, "--may-not-fire"),
                            .needs_all_judged = true};
  irv_store *store = sources->units.count || find_files(args, options, &files, error)
                         ? irv_arg_store(args, &policy, error)
                         : NULL;
  if (store) add_sources(options->subject, sources, &files);
  irv_exit status = IRV_EXIT_USAGE;
  if (store && start_afresh(store, &files, error)) {
    store->summary.policy = policy;
    options->files = irv_gate_slice_files(&files.samples, options->jobs);
    options->seeds = files.samples;
    if (options->seconds > 0) options->seed = irv_arg_seed(args);
    if (irv_campaign_run(options, store, error)) status = irv_conclude_run(args, store);
  }
  irv_store_close(store);
  irv_schema_free(&irv_samples_schema, &options->files);
  irv_gate_files_free(&files);
  return status;
}

static irv_exit run(const irv_args *args) {
  irv_campaign_options options;
  irv_buffer error = {0};
  if (!irv_arg_campaign(args, &options, &error)) return irv_cli_fail_with(&error);
  const char *build = irv_arg_text(args, "--build", NULL), *output = irv_arg_text(args, "-o", NULL);
  char *cache = irv_format("%s/" IRV_VERDICT_CACHE_NAME, output);
  irv_sources sources = {0};
  if (irv_arg_names_sources(args, build) && irv_arg_sources(args, build, output, &sources, &error))
    options.cache = cache;
  irv_subject *subject = error.size ? NULL : open_subject(args, &sources, &error);
  irv_subject *baseline = subject ? open_baseline(args, subject, &error) : NULL;
  options.subject = subject;
  options.baseline = baseline;
  options.seconds = irv_arg_seconds(args, "--time", default_seconds);
  options.refine = irv_arg_refine(args, options.refine);
  options.refine.undef = !irv_arg_given(args, "--no-undef");
  options.solver_share = solver_share;
  options.survival_one_in = SURVIVAL_ONE_IN;
  options.twice = true;
  const irv_exit status = error.size ? IRV_EXIT_USAGE : run_gate(args, &sources, &options, &error);
  irv_sources_free(&sources);
  free(cache);
  irv_subject_close(baseline);
  irv_subject_close(subject);
  return error.size ? irv_cli_fail_with(&error) : status;
}

static const irv_option options[] = {
    IRV_SUBJECT_OPTIONS,
    {"--build"},
    {"--compiler"},
    {"--time", .help = "how long to fuzz after the files (default 1m; 0: the files alone)"},
    {"--baseline", IRV_OPTION_TEXT, "OPT",
     "count only what the subject does differently from this opt"},
    {"--timeout", .help = "the solver's CPU time for a function of the files (default 10)"},
    {"--test-time", .help = "the CPU time for testing a function of the files"},
    {"--no-undef", .help = "assume that no argument of the files' functions is undef"},
    {"--may-not-fire", IRV_OPTION_FLAG, NULL, "accept a subject that changes nothing"},
    IRV_CAMPAIGN_OPTIONS,
    {0}};

const irv_command irv_command_gate = {
    .name = "gate",
    .usage = "SUBJECT [FILE|DIR...] [--time T] -o DIR [OPTION...]\n--build CMD [--time T] -o DIR "
             "[OPTION...]",
    .summary = "Say whether a pass may merge",
    .details = "Runs every check on the files, then mutates them and generates fresh code. With\n"
               "--opt and no --passes, the files' RUN lines give the passes and flags; they are\n"
               "read, never executed. What cannot be judged leaves the gate undecided, with\n"
               "status 3. Each run starts afresh, and moves old findings to "
               "DIR/earlier.\n\n" IRV_SOURCE_HELP "\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .max_operands = IRV_ANY_NUMBER,
    .run = run,
};
