#include "driver/judge/tv.h"
#include "cli/source_args.h"
#include "cli/subject_args.h"
#include "driver/build/unit_ir.h"
#include "driver/judge/tv_row.h"
#include "driver/judge/verdict_cache.h"

#include <stdio.h>

static irv_exit status_of(const irv_tv_totals *totals, const irv_subject *subject) {
  if ((subject && subject->has_wrong_rule) || totals->findings ||
      totals->verdicts[IRV_VERDICT_WRONG])
    return IRV_EXIT_FINDING;
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++)
    if (i != IRV_VERDICT_PROVED && totals->verdicts[i]) return IRV_EXIT_UNDECIDED;
  return totals->interrupted || totals->has_open_assumption || !totals->verdicts[IRV_VERDICT_PROVED]
             ? IRV_EXIT_UNDECIDED
             : IRV_EXIT_OK;
}

static void judge_unit(irv_tv_options options, const irv_sources *sources, const irv_unit_ir *ir,
                       irv_tv_totals *totals) {
  irv_subject stand_in;
  options.name = ir->name;
  options.source_path = ir->source;
  options.target_path = ir->target;
  if (sources->own_pipeline) {
    if (!ir->target && !ir->failure) stand_in = irv_subject_for_run(options.subject, &ir->run);
    options.subject = ir->target ? NULL : &stand_in;
    options.refine.llvm = ir->llvm;
  }
  irv_buffer why = {0};
  if (!options.json) printf("%s:\n", ir->name);
  if (ir->failure || !irv_tv(&options, totals, &why)) {
    totals->verdicts[IRV_VERDICT_UNSUPPORTED]++;
    irv_tv_print_change(&(irv_module_change){.verdict = IRV_VERDICT_UNSUPPORTED,
                                             .reason = ir->failure ? ir->failure : why.data},
                        options.json);
  }
  irv_buffer_free(&why);
}

// Without an opt of its release, the compiler's own output is still judged.
static void judge_sources(const irv_args *args, irv_tv_options options, irv_tv_totals *totals,
                          irv_buffer *error) {
  irv_sources sources = {0};
  irv_subject *subject = NULL;
  irv_buffer ignored = {0};
  if (irv_arg_sources(args, irv_arg_text(args, "--build", NULL), irv_arg_text(args, "-o", NULL),
                      &sources, error))
    options.subject = subject =
        sources.own_pipeline
            ? irv_units_subject(&sources.units, sources.opt, sources.opt ? error : &ignored)
            : irv_sources_take_subject(&sources);
  irv_buffer_free(&ignored);
  for (size_t i = 0; i < sources.remarks.count && !error->size; i++)
    fprintf(stderr, "note: %s\n", sources.remarks.items[i].text);
  for (size_t i = 0; i < sources.units.count && !error->size && !totals->interrupted; i++) {
    irv_unit_ir ir =
        irv_write_unit_ir(&sources.units.items[i], sources.folder, sources.own_pipeline, subject);
    judge_unit(options, &sources, &ir, totals);
    irv_unit_ir_free(&ir);
  }
  size_t rows = totals->findings;
  for (unsigned i = 0; i < IRV_NUM_VERDICTS; i++) rows += totals->verdicts[i];
  if (!error->size && !rows && options.function && !totals->interrupted)
    irv_buffer_printf(error, "no file has a function %s; give its name in the IR, which is mangled",
                      options.function);
  if (!error->size && !options.json) irv_tv_print_totals(totals);
  // What was not seen is not proved.
  totals->verdicts[IRV_VERDICT_UNSUPPORTED] += sources.remarks.count;
  irv_subject_close(subject);
  irv_sources_free(&sources);
}

static irv_exit judge_files(const irv_args *args, irv_tv_options options, irv_buffer *error) {
  irv_tv_totals totals = {0};
  irv_subject *subject = NULL;
  if (irv_arg_names_sources(args, irv_arg_text(args, "--build", NULL)))
    judge_sources(args, options, &totals, error);
  else if (!args->operands.count)
    irv_buffer_puts(error, "too few arguments; name a file or --build (see `irvet tv --help`)");
  else if (args->operands.count > 2)
    irv_buffer_printf(error, "unexpected argument '%s'", args->operands.items[2]);
  else if (irv_arg_names_subject(args) && options.target_path)
    irv_buffer_puts(error, "name a target file or a subject, not both");
  else if (!irv_arg_names_subject(args) ||
           (options.subject = subject = irv_arg_subject(args, error)))
    irv_tv(&options, &totals, error);
  const irv_exit status = error->size ? IRV_EXIT_USAGE : status_of(&totals, subject);
  irv_subject_close(subject);
  return status;
}

static irv_exit run(const irv_args *args) {
  const char *output = irv_arg_text(args, "-o", NULL);
  char *cache = output ? irv_format("%s/" IRV_VERDICT_CACHE_NAME, output) : NULL;
  irv_tv_options options = {
      .cache = cache,
      .source_path = args->operands.count ? args->operands.items[0] : NULL,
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
  const irv_exit status = judge_files(args, options, &error);
  free(cache);
  if (error.size) return irv_cli_fail_with(&error);
  irv_buffer_free(&error);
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
    {"--build"},
    {"--compiler"},
    {"-o", .value_name = "DIR",
     .help = "keep verdicts here, and skip what an earlier run has judged"},
    {"--seed", .help = "the seed of the inputs that are tested (default: fixed)"},
    {"-j"},
    {"--json"},
    {0}};

const irv_command irv_command_tv = {
    .name = "tv",
    .usage = "SRC TGT [OPTION...]\nFILE [OPTION...]\nFILE SUBJECT [OPTION...]\n--build CMD [-o "
             "DIR] [OPTION...]",
    .summary = "Check that a target refines its source, function by function",
    .details = "Two files are paired by their functions' names. One file alone holds the pairs\n"
               "@src and @tgt, @src1 and @tgt1, and so on. With a subject, the target is what the\n"
               "subject makes of the file. The exit status is 0 only if all is "
               "proved.\n\n" IRV_SOURCE_HELP "\n\n" IRV_SUBJECT_HELP,
    .options = options,
    .max_operands = IRV_ANY_NUMBER,
    .run = run,
};
