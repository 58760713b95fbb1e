#include "cli/source_args.h"
#include "cli/subject_args.h"
#include "driver/triage/reduce_file.h"

#include <unistd.h>

static const double default_script_seconds = 60;

// Writes the IR of source code, and sets `path` to its file. Returns the subject that is named, or
// if there is neither one nor a script, the one that its compiler calls for.
static irv_subject *compile_source(const irv_args *args, irv_sources *sources, char **path,
                                   irv_buffer *error) {
  if (irv_arg_sources(args, NULL, NULL, sources, error) && sources->units.count > 1)
    irv_buffer_printf(error, "%s compiles %zu files; name the one to reduce",
                      args->operands.items[0], sources->units.count);
  if (error->size) return NULL;
  const irv_unit *unit = sources->units.items;
  *path = irv_format("%s/%s.ll", sources->folder, basename(unit->source));
  if (sources->own_pipeline && !irv_arg_given(args, "--test"))
    return irv_unit_case(unit, &(irv_tools){sources->opt}, *path, error);
  const irv_emission emission = sources->subject && sources->subject->kind == IRV_SUBJECT_LLC
                                    ? IRV_EMIT_OPTIMISED_IR
                                    : IRV_EMIT_FRONT_END_IR;
  irv_unit_emit(unit, &(irv_variant){.emission = emission, .output = *path}, NULL, error);
  return irv_sources_take_subject(sources);
}

static irv_exit run(const irv_args *args) {
  const char *test = irv_arg_text(args, "--test", NULL);
  if (test ? irv_arg_names_subject(args) : irv_arg_given(args, "--test-arg"))
    return irv_cli_fail(test ? "name a subject or --test, not both" : "--test-arg needs --test");
  if (!irv_arg_given(args, "-o")) return irv_cli_fail("reduce needs -o FILE");
  if (irv_arg_output_is_input(args)) return IRV_EXIT_USAGE;
  irv_buffer error = {0};
  irv_sources sources = {0};
  char *ir = NULL;
  irv_subject *subject =
      irv_arg_names_sources(args, NULL) ? compile_source(args, &sources, &ir, &error) : NULL;
  if (!subject && !test && !error.size) subject = irv_arg_subject(args, &error);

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
      .input = ir ? ir : args->operands.items[0],
      .name = args->operands.items[0],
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
  const bool ok = !error.size && irv_reduce_file(&options, &error);
  irv_sources_free(&sources);
  free(ir);
  IRV_VEC_FREE(script);
  free(program);
  irv_subject_close(subject);
  return ok ? IRV_EXIT_OK : irv_cli_fail_with(&error);
}

static const irv_option options[] = {
    {"-o", .help = "where the smaller case goes"},
    IRV_SUBJECT_OPTIONS,
    {"--compiler"},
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
        "2.\n\n" IRV_SOURCE_HELP
        "\nIt may be the script that clang writes when it crashes, too.\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
