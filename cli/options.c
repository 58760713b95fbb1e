#include "cli/options.h"

#include "driver/build/sources.h"
#include "ir/support/file.h"
#include "ir/support/process.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

// Options that mean the same to several commands.
static const irv_option shared_options[] = {
    {"-o", IRV_OPTION_TEXT, "FILE", "where to write (default: standard output)"},
    {"--json", IRV_OPTION_FLAG, NULL, "print JSON Lines on standard output"},
    {"-j", IRV_OPTION_NUMBER, "N", "worker processes (default: one a core)", 1, 1024},
    {"--seed", IRV_OPTION_NUMBER, "N", "the random seed (default: a fresh one, which is printed)"},
    {"--time", IRV_OPTION_TIME, "T", "how long to run: 90, 90s, 5m or 8h"},
    {"--count", IRV_OPTION_NUMBER, "N", "how many functions", 1},
    {"--profile", IRV_OPTION_TEXT, "P", "the kind of code to generate"},
    {"--size", IRV_OPTION_NUMBER, "N", "about how many instructions a function has", 1, 10000},
    {"--function", IRV_OPTION_TEXT, "F", "only the function of this name"},
    {"--timeout", IRV_OPTION_TIME, "SECONDS", "the solver's time for one function", 1},
    {"--test-time", IRV_OPTION_TIME, "T", "the CPU time for testing one function", 1},
    {"--unroll", IRV_OPTION_NUMBER, "N", "loop iterations that the solver follows", 0, 4096},
    {"--no-undef", IRV_OPTION_FLAG, NULL, "assume that no argument is undef"},
    {"--undef", IRV_OPTION_FLAG, NULL, "let arguments be undef too"},
    {"--diff", IRV_OPTION_TEXT, "FILE",
     "aim at the lines that this patch changed in a subject with coverage"},
    {"--no-reduce", IRV_OPTION_FLAG, NULL, "save findings as they were met"},
    {"--known", IRV_OPTION_TEXT, "DIR", "an earlier run, whose findings and gaps are accepted"},
    {"--fail-on", IRV_OPTION_TEXT, "SEVERITY",
     "miscompile, crash, poison, debug or pedantic (default)"},
    {"--fail-on-lost-variables", IRV_OPTION_FLAG, NULL,
     "report a variable that needlessly has no value in a debugger"},
    {"--fail-on-departures", IRV_OPTION_FLAG, NULL, "let LLVM's known departures fail the run too"},
    {"--build", IRV_OPTION_TEXT, "CMD",
     "a build command or compile_commands.json, whose code is meant"},
    {"--compiler", IRV_OPTION_TEXT, "PATH", "the clang or rustc for a source file"},
    {"--passes", IRV_OPTION_TEXT, "PIPELINE", "built-in passes, or with --opt, LLVM's"},
    {"--rules", IRV_OPTION_LIST, "FILE", "more peephole rules for the built-in passes"},
    {"--opt", IRV_OPTION_TEXT, "PATH", "the subject is this opt"},
    {"--load-pass-plugin", IRV_OPTION_LIST, "SO", "a plugin for opt to load"},
    {"--opt-arg", IRV_OPTION_LIST, "ARG", "one more argument for opt"},
    {"--llc", IRV_OPTION_TEXT, "PATH", "the subject is this llc, whose code is run"},
    {"--llc-arg", IRV_OPTION_LIST, "ARG", "one more argument for llc"},
    {"--libllvm", IRV_OPTION_TEXT, "SO", "the subject is this libLLVM, in place of opt or llc"},
    {"--command", IRV_OPTION_TEXT, "CMD", "the subject is this shell command, from IR to IR"},
    {"--llvm", IRV_OPTION_NUMBER, "MAJOR", "the LLVM release whose text and rules apply", 14, 999},
    {"--subject-timeout", IRV_OPTION_TIME, "T", "CPU time that makes one case a hang (default 10)",
     1},
};

static irv_option completed(const irv_option *listed) {
  if (listed->type != IRV_OPTION_SHARED) return *listed;
  for (size_t i = 0; i < IRV_COUNT_OF(shared_options); i++) {
    irv_option option = shared_options[i];
    if (strcmp(option.name, listed->name) != 0) continue;
    if (listed->help) option.help = listed->help;
    if (listed->value_name) option.value_name = listed->value_name;
    if (listed->max) option.max = listed->max;
    return option;
  }
  assert(false && "the option is not in the shared table");
  return *listed;
}

void irv_args_init(irv_args *args, const irv_command *command) {
  *args = (irv_args){.command = command};
  for (const irv_option *option = command->options; option && option->name; option++)
    IRV_PUSH(args->options, (irv_given_option){completed(option)});
}

void irv_args_free(irv_args *args) {
  for (size_t i = 0; i < args->options.count; i++) IRV_VEC_FREE(args->options.items[i].values);
  IRV_VEC_FREE(args->options);
  IRV_VEC_FREE(args->operands);
  IRV_VEC_FREE(args->compiler_flags);
}

static irv_given_option *find(const irv_args *args, const char *name, size_t size) {
  for (size_t i = 0; i < args->options.count; i++) {
    irv_given_option *given = &args->options.items[i];
    if (strlen(given->option.name) == size && !memcmp(given->option.name, name, size)) return given;
  }
  return NULL;
}

static bool read_number(irv_given_option *given, const char *text, irv_buffer *error) {
  const irv_option *option = &given->option;
  const uint64_t max = option->max ? option->max : UINT64_MAX;
  char *end;
  errno = 0;
  given->number = strtoull(text, &end, 10);
  if (isdigit((unsigned char)*text) && !*end && !errno && given->number >= option->min &&
      given->number <= max)
    return true;
  irv_buffer_printf(error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    option->name, option->min, max, text);
  return false;
}

static bool read_time(irv_given_option *given, const char *text, irv_buffer *error) {
  static const struct {
    const char *suffix;
    double seconds;
  } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const double longest = 1e8;
  char *end;
  const double amount = strtod(text, &end);
  const bool is_decimal = end != text && end == text + strspn(text, "0123456789.");
  for (size_t i = 0; is_decimal && i < IRV_COUNT_OF(units); i++) {
    given->seconds = IRV_MIN(amount * units[i].seconds, longest);
    if (!strcmp(end, units[i].suffix) && (amount > 0 || !given->option.min)) return true;
  }
  irv_buffer_printf(error, "%s takes a time%s, such as 90, 90s, 5m or 8h, not '%s'",
                    given->option.name, given->option.min ? " above zero" : "", text);
  return false;
}

static bool store(irv_given_option *given, const char *value, irv_buffer *error) {
  const irv_option_type type = given->option.type;
  if (given->values.count && type != IRV_OPTION_LIST && type != IRV_OPTION_FLAG) {
    irv_buffer_printf(error, "%s is given twice", given->option.name);
    return false;
  }
  IRV_PUSH(given->values, value);
  if (type == IRV_OPTION_NUMBER) return read_number(given, value, error);
  return type != IRV_OPTION_TIME || read_time(given, value, error);
}

// opt's users write a long option with one dash, and -passes as -p.
static irv_given_option *find_as_opt_spells(const irv_args *args, const char *word, size_t size) {
  char *name =
      size == 2 && word[1] == 'p' ? irv_strdup("--passes") : irv_format("-%.*s", (int)size, word);
  irv_given_option *given = find(args, name, strlen(name));
  free(name);
  return given;
}

// Finds the option that `word` starts with, and the value attached to it: --seed=1, -j2.
static irv_given_option *match(const irv_args *args, const char *word, const char **value) {
  const size_t size = strcspn(word, "=");
  *value = word[size] ? word + size + 1 : NULL;
  irv_given_option *given = find(args, word, size);
  if (!given) given = find_as_opt_spells(args, word, size);
  if (given || !isdigit((unsigned char)word[2])) return given;
  *value = word + 2;
  return find(args, word, 2);
}

// "-" is standard input, and "-1" or "-inf" an argument for `run`.
static bool is_operand(const char *word) {
  char *end;
  (void)strtod(word, &end);
  return word[0] != '-' || !word[1] || end != word;
}

// Text that was pasted from a page or a chat has these: U+2010 to U+2015, and U+2212.
static bool starts_with_typographic_dash(const char *word) {
  const unsigned char last = (unsigned char)(strncmp(word, "\xE2\x80", 2) ? 0 : word[2]);
  return (last >= 0x90 && last <= 0x95) || !strncmp(word, "\xE2\x88\x92", 3);
}

static void explain_unknown(const irv_args *args, const char *word, irv_buffer *error) {
  irv_buffer_printf(error, "unknown option '%s'", word);
  if (!find(args, "--opt-arg", strlen("--opt-arg"))) return;
  if (!strcmp(word, "-S"))
    irv_buffer_puts(error, "; leave it out, since irvet reads and writes text anyway");
  else if (word[1] == 'O' && word[2] && !word[3])
    irv_buffer_printf(error, "; for opt, write --passes 'default<%s>', and for llc, --llc-arg=%s",
                      word + 1, word);
  else
    irv_buffer_printf(error, "; if it is opt's, write --opt-arg=%s", word);
}

static bool count_operands(const irv_args *args, irv_buffer *error) {
  const irv_command *command = args->command;
  if (args->operands.count < (size_t)command->min_operands)
    irv_buffer_printf(error, "too few arguments; usage: irvet %s %.*s", command->name,
                      (int)strcspn(command->usage, "\n"), command->usage);
  else if (args->operands.count > (size_t)command->max_operands)
    irv_buffer_printf(error, "unexpected argument '%s'",
                      args->operands.items[command->max_operands]);
  return !error->size;
}

static bool is_compiler_flag(const irv_args *args, const char *word) {
  const char *value;
  return !is_operand(word) && word[1] != '-' && !match(args, word, &value);
}

bool irv_args_parse(irv_args *args, int count, char *const *words, irv_buffer *error) {
  bool options_ended = false, has_source = false;
  for (int i = 0; i < count && !error->size; i++) {
    const char *word = words[i];
    if (!options_ended && starts_with_typographic_dash(word) && !irv_same_file(word, word)) {
      irv_buffer_printf(error, "'%s' starts with a typographic dash; type - or -- in its place",
                        word);
      continue;
    }
    if (has_source && (options_ended || is_compiler_flag(args, word))) {
      IRV_PUSH(args->compiler_flags, word);
      continue;
    }
    if (options_ended || is_operand(word)) {
      has_source |= find(args, "--compiler", strlen("--compiler")) && irv_is_source_input(word);
      IRV_PUSH(args->operands, word);
      continue;
    }
    if ((options_ended = !strcmp(word, "--"))) continue;
    const char *value;
    irv_given_option *given = match(args, word, &value);
    if (!given)
      explain_unknown(args, word, error);
    else if (given->option.type == IRV_OPTION_FLAG && value)
      irv_buffer_printf(error, "%s takes no value", given->option.name);
    else if (given->option.type == IRV_OPTION_FLAG)
      store(given, word, error);
    else if (!value && i + 1 == count)
      irv_buffer_printf(error, "%s needs a value", word);
    else
      store(given, value ? value : words[++i], error);
  }
  return !error->size && count_operands(args, error);
}

static const irv_given_option *declared(const irv_args *args, const char *name) {
  const irv_given_option *given = find(args, name, strlen(name));
  assert(given && "the command does not list this option");
  return given;
}

const irv_words *irv_arg_list(const irv_args *args, const char *name) {
  return &declared(args, name)->values;
}

bool irv_arg_given(const irv_args *args, const char *name) {
  return irv_arg_list(args, name)->count > 0;
}

const char *irv_arg_text(const irv_args *args, const char *name, const char *otherwise) {
  return irv_arg_given(args, name) ? irv_arg_list(args, name)->items[0] : otherwise;
}

uint64_t irv_arg_number(const irv_args *args, const char *name, uint64_t otherwise) {
  return irv_arg_given(args, name) ? declared(args, name)->number : otherwise;
}

double irv_arg_seconds(const irv_args *args, const char *name, double otherwise) {
  return irv_arg_given(args, name) ? declared(args, name)->seconds : otherwise;
}

uint64_t irv_arg_seed(const irv_args *args) {
  if (irv_arg_given(args, "--seed")) return irv_arg_number(args, "--seed", 0);
  uint32_t seed = 0; // short enough to retype, and exact in every reader of JSON
  if (getrandom(&seed, sizeof seed, 0) < 0) seed = (uint32_t)(uint64_t)(irv_wall_seconds() * 1e6);
  fprintf(stderr, "irvet: seed %" PRIu32 "\n", seed);
  return seed;
}

unsigned irv_arg_jobs(const irv_args *args) {
  return (unsigned)irv_arg_number(args, "-j", irv_core_count());
}

bool irv_arg_output_is_input(const irv_args *args) {
  const char *output = irv_arg_text(args, "-o", "-");
  for (size_t i = 0; strcmp(output, "-") != 0 && i < args->operands.count; i++) {
    const char *input = args->operands.items[i];
    if (!irv_same_file(strcmp(input, "-") ? input : "/dev/stdin", output) ||
        irv_same_file(output, "/dev/null"))
      continue;
    irv_cli_fail("-o names the input, %s, which %s never changes", output, args->command->name);
    return true;
  }
  return false;
}
