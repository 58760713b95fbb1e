#include "cli/subject_args.h"
#include "driver/triage/reduce_file.h"

#include <unistd.h>

static const double default_script_seconds = 60;

static irv_exit run(const irv_args *args) {
  const char *test = irv_arg_text(args, "--test", NULL);
  if (test ? irv_arg_names_subject(args) : irv_arg_given(args, "--test-arg"))
    return irv_cli_fail(test ? "name a subject or --test, not both" : "--test-arg needs --test");
  if (!irv_arg_given(args, "-o")) return irv_cli_fail("reduce needs -o FILE");
  if (irv_arg_output_is_input(args)) return IRV_EXIT_USAGE;
  irv_buffer error = {0};
  irv_subject *subject = test ? NULL : irv_arg_subject(args, &error);
  if (error.size) return irv_cli_fail_with(&error);

  // As for llvm-reduce, a bare name is a file here before it is a program on PATH.
  char *program =
      test ? irv_format("%s%s", !strchr(test, '/') && access(test, F_OK) == 0 ? "./" : "", test)
           : NULL;
  irv_words script = {0};
  IRV_PUSH(script, program);
  const irv_words *arguments = irv_arg_list(args, "--test-arg");
  for (size_t i = 0; i < arguments->count; i++) IRV_PUSH(script, arguments->items[i]);
  IRV_PUSH(script, NULL);
  irv_reduce_file_options options = {
      .input = args->operands.items[0],
      .output = irv_arg_text(args, "-o", NULL),
      .subject = subject,
      .script = script.items,
      .script_seconds = irv_arg_seconds(args, "--subject-timeout", default_script_seconds),
      .llvm = (unsigned)irv_arg_number(args, "--llvm", IRV_LLVM_DEFAULT),
      .function = irv_arg_text(args, "--function", NULL),
      .refine = irv_arg_refine(args, irv_refine_defaults()),
      .seconds = irv_arg_seconds(args, "--time", 0),
      .json = irv_arg_given(args, "--json"),
  };
  options.refine.undef = !irv_arg_given(args, "--no-undef");
  const bool ok = irv_reduce_file(&options, &error);
  IRV_VEC_FREE(script);
  free(program);
  irv_subject_close(subject);
  return ok ? IRV_EXIT_OK : irv_cli_fail_with(&error);
}

static const irv_option options[] = {
    {"-o", .help = "where the smaller case goes"},
    IRV_SUBJECT_OPTIONS,
    {"--test", IRV_OPTION_TEXT, "SCRIPT",
     "as for llvm-reduce: exits 0 if the file that it is given fails"},
    {"--test-arg", IRV_OPTION_LIST, "ARG", "an argument for the script, before the file"},
    {"--function", .help = "reduce the fault in this function (default: the first that fails)"},
    {"--time", .help = "stop after this long, with the best so far"},
    {"--timeout"},
    {"--test-time"},
    {"--unroll"},
    {"--no-undef"},
    {"--json"},
    {0}};

const irv_command irv_command_reduce = {
    .name = "reduce",
    .usage = "FILE SUBJECT -o FILE [OPTION...]\nFILE --test SCRIPT -o FILE [OPTION...]",
    .summary = "Make a smaller case with the same fault",
    .details =
        "With a subject, irvet sees how the file fails, and keeps that failure. The best so\n"
        "far is written as it goes. An input that does not fail gives exit status "
        "2.\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
