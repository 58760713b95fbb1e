#include "driver/judge/tv.h"
#include "cli/subject_args.h"

#include <stdio.h>

static irv_exit status_of(const irv_tv_totals *totals, const irv_subject *subject) {
  if ((subject && subject->has_wrong_rule) || totals->findings ||
      totals->verdicts[IRV_VERDICT_WRONG])
    return IRV_EXIT_FINDING;
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++)
    if (i != IRV_VERDICT_PROVED && totals->verdicts[i]) return IRV_EXIT_UNDECIDED;
  return totals->interrupted || !totals->verdicts[IRV_VERDICT_PROVED] ? IRV_EXIT_UNDECIDED
                                                                      : IRV_EXIT_OK;
}

static irv_exit run(const irv_args *args) {
  irv_tv_options options = {
      .source_path = args->operands.items[0],
      .target_path = args->operands.count > 1 ? args->operands.items[1] : NULL,
      .function = irv_arg_text(args, "--function", NULL),
      .refine = irv_arg_refine(args, irv_refine_defaults()),
      .lost_variables = irv_arg_given(args, "--fail-on-lost-variables"),
      .jobs = irv_arg_jobs(args),
      .json = irv_arg_given(args, "--json"),
  };
  options.refine.undef = !irv_arg_given(args, "--no-undef");
  options.refine.seed = irv_arg_number(args, "--seed", options.refine.seed);
  options.refine.llvm = (unsigned)irv_arg_number(args, "--llvm", options.refine.llvm);
  irv_buffer error = {0};
  irv_subject *subject = NULL;
  if (irv_arg_names_subject(args)) {
    if (options.target_path) return irv_cli_fail("name a target file or a subject, not both");
    if (!(options.subject = subject = irv_arg_subject(args, &error)))
      return irv_cli_fail_with(&error);
  }
  char *note = irv_newer_release_note(subject ? subject->llvm : options.refine.llvm);
  if (note) fprintf(stderr, "irvet: note: %s\n", note);
  free(note);
  irv_tv_totals totals;
  const irv_exit status =
      irv_tv(&options, &totals, &error) ? status_of(&totals, subject) : irv_cli_fail_with(&error);
  irv_subject_close(subject);
  return status;
}

static const irv_option options[] = {
    {"--function"},
    {"--timeout", .help = "the solver's CPU time for one function (default 10)"},
    {"--test-time"},
    {"--unroll"},
    {"--no-undef"},
    {"--fail-on-lost-variables"},
    IRV_SUBJECT_OPTIONS,
    {"--seed", .help = "the seed of the inputs that are tested (default: fixed)"},
    {"-j"},
    {"--json"},
    {0}};

const irv_command irv_command_tv = {
    .name = "tv",
    .usage = "SRC TGT [OPTION...]\nFILE [OPTION...]\nFILE SUBJECT [OPTION...]",
    .summary = "Check that a target refines its source, function by function",
    .details = "Two files are paired by their functions' names. One file alone holds the pairs\n"
               "@src and @tgt, @src1 and @tgt1, and so on. With a subject, the target is what the\n"
               "subject makes of the file. The exit status is 0 only if all is "
               "proved.\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
