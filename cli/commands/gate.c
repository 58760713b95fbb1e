#include "driver/campaign/gate.h"
#include "cli/campaign_args.h"

enum { SURVIVAL_ONE_IN = 4 };

static const double default_seconds = 60, solver_share = 0.4;

// Only `opt` may come without a pipeline, for the files' RUN lines to give it.
static irv_subject *open_subject(const irv_args *args, irv_buffer *error) {
  if (!irv_arg_given(args, "--opt") || !args->operands.count) return irv_arg_subject(args, error);
  json_t *spec = irv_arg_subject_spec(args, error);
  irv_subject *subject = spec ? irv_subject_open(spec, error) : NULL;
  json_decref(spec);
  return subject;
}

static irv_subject *open_baseline(const irv_args *args, const irv_subject *subject,
                                  irv_buffer *error) {
  if (!irv_arg_given(args, "--baseline")) return NULL;
  if (subject->kind != IRV_SUBJECT_OPT) {
    irv_buffer_puts(error, "--baseline needs --opt");
    return NULL;
  }
  json_t *spec = irv_subject_spec(subject);
  json_object_set_new(spec, "opt", irv_program_path(irv_arg_text(args, "--baseline", NULL)));
  irv_subject *baseline = irv_subject_open(spec, error);
  json_decref(spec);
  return baseline;
}

static bool add_files(const irv_args *args, irv_campaign_options *options, irv_buffer *error) {
  json_t *pipelines = json_object();
  for (size_t i = 0; i < args->operands.count && !error->size; i++) {
    if (!strcmp(args->operands.items[i], "-"))
      irv_buffer_puts(error, "gate reads its files more than once, so not from standard input");
    else
      irv_gate_add_files(options->subject, args->operands.items[i], pipelines, &options->files,
                         error);
  }
  json_decref(pipelines);
  if (!error->size && !options->files.count && (args->operands.count || options->seconds <= 0))
    irv_buffer_puts(error, args->operands.count ? "none of the files has a pipeline to run"
                                                : "--time 0 needs a file to examine");
  options->seeds = options->files;
  return !error->size;
}

static irv_exit conclude(const irv_args *args, const irv_subject *subject, const irv_store *store) {
  irv_exit status = irv_status_with_rules(subject, irv_conclude_run(args, store));
  const char *verdict = status == IRV_EXIT_FINDING ? "rejected"
                        : status == IRV_EXIT_OK
                            ? "accepted"
                            : "undecided: the subject changed nothing that could be judged";
  if (status == IRV_EXIT_UNDECIDED && irv_arg_given(args, "--may-not-fire")) {
    status = IRV_EXIT_OK;
    verdict = "accepted, though the subject changed nothing that could be judged";
  }
  if (status == IRV_EXIT_OK && irv_json_get_bool(store->summary, "interrupted")) {
    status = IRV_EXIT_UNDECIDED;
    verdict = "undecided: interrupted";
  }
  if (!irv_arg_given(args, "--json")) printf("gate: %s\n", verdict);
  return status;
}

static irv_exit run(const irv_args *args) {
  irv_campaign_options options;
  irv_buffer error = {0};
  irv_subject *subject =
      irv_arg_campaign(args, &options, &error) ? open_subject(args, &error) : NULL;
  irv_subject *baseline = subject ? open_baseline(args, subject, &error) : NULL;
  options.subject = subject;
  options.baseline = baseline;
  options.seconds = irv_arg_seconds(args, "--time", default_seconds);
  options.refine = irv_arg_refine(args, options.refine);
  options.refine.undef = !irv_arg_given(args, "--no-undef");
  options.solver_share = solver_share;
  options.survival_one_in = SURVIVAL_ONE_IN;
  options.twice = true;
  irv_store *store =
      !error.size && add_files(args, &options, &error) ? irv_arg_store(args, &error) : NULL;
  irv_exit status = IRV_EXIT_USAGE;
  if (store && irv_store_restart(store, &error)) {
    if (options.seconds > 0) options.seed = irv_arg_seed(args);
    if (irv_campaign_run(&options, store, &error)) status = conclude(args, subject, store);
  }
  irv_store_close(store);
  irv_subject_close(baseline);
  irv_subject_close(subject);
  irv_samples_free(&options.files);
  return error.size ? irv_cli_fail_with(&error) : status;
}

static const irv_option options[] = {
    IRV_SUBJECT_OPTIONS,
    {"--time", .help = "how long to fuzz after the files (default 1m; 0: the files alone)"},
    {"--baseline", IRV_OPTION_TEXT, "OPT",
     "count only what the subject does differently from this opt"},
    {"--timeout", .help = "the solver's CPU time for a function of the files (default 10)"},
    {"--no-undef", .help = "assume that no argument of the files' functions is undef"},
    {"--may-not-fire", IRV_OPTION_FLAG, NULL, "accept a subject that changes nothing"},
    IRV_CAMPAIGN_OPTIONS,
    {0}};

const irv_command irv_command_gate = {
    .name = "gate",
    .usage = "SUBJECT [FILE|DIR...] [--time T] -o DIR [OPTION...]",
    .summary = "Say whether a pass may merge",
    .details = "Runs every check on the files, then mutates them and generates fresh code. With\n"
               "--opt and no --passes, the files' RUN lines give the pipelines; they are read,\n"
               "never executed. Each run starts afresh, and moves old findings to "
               "DIR/earlier.\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .max_operands = IRV_ANY_NUMBER,
    .run = run,
};
