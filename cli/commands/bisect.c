#include "driver/build/bisect.h"
#include "cli/subject_args.h"
#include "driver/report/console.h"

static const double default_build_seconds = 4 * 3600, default_run_seconds = 600;

static irv_exit conclude(const irv_args *args, const irv_store *store, irv_bisect_ending ending) {
  irv_conclusion conclusion = irv_conclude(store);
  irv_print_run(&conclusion, irv_arg_given(args, "--json"));
  irv_conclusion_free(&conclusion);
  const bool is_confirmed =
      store->findings.count && store->findings.items[0]->kind != IRV_FINDING_SUSPECT;
  return is_confirmed                ? IRV_EXIT_FINDING
         : ending == IRV_BISECT_SAME ? IRV_EXIT_OK
                                     : IRV_EXIT_UNDECIDED;
}

static irv_exit run(const irv_args *args) {
  if (!irv_arg_given(args, "--build") || !irv_arg_given(args, "--run") ||
      !irv_arg_given(args, "-o"))
    return irv_cli_fail("bisect needs --build CMD, --run CMD and -o DIR");
  char *opt = irv_arg_given(args, "--opt") ? irv_program_path(irv_arg_text(args, "--opt", NULL))
                                           : NULL,
       *llc = irv_arg_given(args, "--llc") ? irv_program_path(irv_arg_text(args, "--llc", NULL))
                                           : NULL;
  const irv_bisect_options options = {
      irv_arg_text(args, "--build", NULL),
      irv_arg_text(args, "--run", NULL),
      irv_arg_seconds(args, "--build-timeout", default_build_seconds),
      irv_arg_seconds(args, "--run-timeout", default_run_seconds),
      {opt, llc}};
  irv_buffer reason = {0};
  irv_store *store = irv_store_open(irv_arg_text(args, "-o", NULL), args->command->name, &reason);
  const irv_bisect_ending ending = store && irv_store_restart(store, NULL, &reason)
                                       ? irv_bisect(&options, store, &reason)
                                       : IRV_BISECT_FAILED;
  const irv_exit status =
      ending == IRV_BISECT_FAILED ? irv_cli_fail_with(&reason) : conclude(args, store, ending);
  irv_buffer_free(&reason);
  irv_store_close(store);
  free(opt);
  free(llc);
  return status;
}

static const irv_option options[] = {
    {"--build", .help = "the shell command that builds the program"},
    {"--run", IRV_OPTION_TEXT, "CMD", "the shell command that runs it, and goes wrong"},
    {"-o", .value_name = "DIR", .help = "where the finding and the report go"},
    {"--opt", .help = "the opt to reduce under (default: the compiler's)"},
    {"--llc", .help = "the llc to reduce under (default: the compiler's)"},
    {"--build-timeout", IRV_OPTION_TIME, "T", "how long one build may take (default 4h)", 1},
    {"--run-timeout", IRV_OPTION_TIME, "T", "the CPU time of the unoptimised run (default 10m)", 1},
    {"--json"},
    {0}};

const irv_command irv_command_bisect = {
    .name = "bisect",
    .usage = "--build CMD --run CMD -o DIR [OPTION...]",
    .summary = "Go from a program that breaks when optimised to a reduced finding",
    .details = "It watches the calls of clang and rustc that the build makes, and takes the\n"
               "unoptimised program's output and status to be right. It finds the file, function\n"
               "and pass, or the program's own undefined behaviour. The build is left as it was.\n"
               "The status is 1 for a finding, 0 if optimisation changes nothing, and 3 if the\n"
               "run varies or the oracle cannot confirm the fault.",
    .options = options,
    .run = run,
};
