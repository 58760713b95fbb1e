// irvet gen: writes one random module.
#include "cli/campaign_args.h"
#include "generator/csmith.h"
#include "ir/support/file.h"
#include "ir/text/print.h"

// The text is held whole, and must stay below the size of file that irvet reads.
enum { MOST_INSTRUCTIONS = 20000000, USUAL_SIZE = 12, USUAL_COUNT = 10, PART_INSTRUCTIONS = 1500 };

static const irv_option options[] = {
    {"--seed"},
    {"--count", .help = "how many functions (default 10)", .max = MOST_INSTRUCTIONS / USUAL_SIZE},
    {"--first", IRV_OPTION_NUMBER, "N", "the number of the first function (default 0)", 0,
     INT64_MAX},
    {"--size", IRV_OPTION_NUMBER, "N", "about how many instructions each has (default: varied)", 1,
     IRV_GEN_MAX_SIZE},
    {"--profile"},
    {"--llvm", IRV_OPTION_NUMBER, "MAJOR", "write what this release reads (default 22)",
     IRV_LLVM_OLDEST, 999},
    {"--target", IRV_OPTION_TEXT, "ARCH", "x86_64, aarch64, riscv64, i686, powerpc64 or none"},
    {"--undef", .help = "let undef and uninitialised memory appear"},
    {"-o"},
    {0}};

// Each part has a context of its own, which stays in the cache and then gives its memory back.
// With `streams`, its text then goes to standard output; a file must be written whole.
static bool print_cases(irv_buffer *text, const irv_gen_options *wanted, bool streams,
                        irv_buffer *error) {
  const uint32_t per_part = 1 + PART_INSTRUCTIONS / (wanted->size ? wanted->size : USUAL_SIZE);
  irv_print_progress progress = {0};
  irv_gen_options part = *wanted;
  for (uint32_t left = wanted->count; left && !error->size;
       left -= part.count, part.first += part.count) {
    part.count = IRV_MIN(left, per_part);
    irv_context *context = irv_context_create();
    const bool printed =
        irv_print_module_part(text, irv_generate(context, &part), part.llvm, &progress, NULL);
    assert(printed && "the generator writes only what the release reads");
    irv_context_destroy(context);
    if (streams && irv_file_write("-", text->data, text->size, error)) text->size = 0;
  }
  irv_print_progress_free(&progress);
  return !error->size;
}

static bool print_program(irv_buffer *text, const irv_gen_options *wanted, irv_buffer *error) {
  irv_context *context = irv_context_create();
  irv_diagnostic refusal = {0};
  const irv_module *module = irv_csmith_generate(context, wanted, error);
  if (module && !irv_print_module(text, module, wanted->llvm, &refusal))
    irv_buffer_puts(error, refusal.message);
  irv_context_destroy(context);
  return !error->size;
}

static irv_exit run(const irv_args *args) {
  const uint64_t llvm = irv_arg_number(args, "--llvm", IRV_LLVM_DEFAULT);
  irv_gen_options wanted = {.first = irv_arg_number(args, "--first", 0),
                            .count = (uint32_t)irv_arg_number(args, "--count", USUAL_COUNT),
                            .size = (uint32_t)irv_arg_number(args, "--size", 0),
                            .llvm = (unsigned)IRV_MIN(llvm, IRV_LLVM_NEXT),
                            .undef = irv_arg_given(args, "--undef")};
  irv_buffer text = {0}, error = {0};
  bool csmith;
  if (!irv_arg_profile(args, &wanted.profile, &csmith, &error)) return irv_cli_fail_with(&error);
  const char *target = irv_arg_text(args, "--target", "none");
  if (!irv_gen_target_find(target, &wanted.target))
    return irv_cli_fail("unknown target '%s'; see irvet gen --help", target);
  if (csmith && (irv_arg_number(args, "--count", 1) > 1 || wanted.size || wanted.target))
    return irv_cli_fail("the profile csmith writes one program, for this machine: choose it with "
                        "--seed and --first, not --count, --size or --target");
  if ((uint64_t)wanted.count * wanted.size > MOST_INSTRUCTIONS)
    return irv_cli_fail("--count times --size is past the limit of %d instructions",
                        MOST_INSTRUCTIONS);
  wanted.seed = irv_arg_seed(args);

  const char *path = irv_arg_text(args, "-o", "-");
  const bool printed = csmith ? print_program(&text, &wanted, &error)
                              : print_cases(&text, &wanted, strcmp(path, "-") == 0, &error);
  const bool written = printed && irv_file_write(path, text.data, text.size, &error);
  irv_buffer_free(&text);
  return written ? IRV_EXIT_OK : irv_cli_fail_with(&error);
}

#define X(name, spelling, summary) "\n  " spelling ": " summary
const irv_command irv_command_gen = {
    .name = "gen",
    .usage = "[OPTION...]",
    .summary = "Write a random module",
    .details =
        "Function @fN depends only on the seed, the options and N.\n\nProfiles:" IRV_PROFILE_TABLE(
            X),
    .options = options,
    .run = run};
