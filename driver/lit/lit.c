// Follows the IR through a test's commands: from the test itself, along pipes, and into and out of
// temporary files.
#include "driver/lit/lit.h"

#include "corpus/store/schema.h"
#include "driver/lit/commands.h"
#include "driver/lit/condition.h"
#include "driver/lit/directives.h"
#include "driver/lit/opt_arguments.h"
#include "driver/lit/substitute.h"
#include "ir/support/text.h"

#include <ctype.h>

enum { MAX_DIRECTIVES = 2000 };

// What a pipe or a file holds. It is IR that can be made again if `file` is set.
typedef struct contents {
  const char *file;         // as the test spells it: "%s", "%S/Inputs/a.ll"
  const irv_lit_run *stage; // the last run of opt on that file, or NULL
  const char *maker;        // if `file` is not set, the program that made it; or NULL
} contents;

typedef struct temporary {
  const char *name;
  contents holds;
} temporary;

typedef struct reader {
  irv_lit_test test;
  const char *path;
  const irv_opt_help *help;
  IRV_VEC(temporary) temporaries;
  IRV_VEC(irv_shell_commands) scripts; // kept to the end, since `contents` point into them
  unsigned line;
  bool line_has_run;
  const char *line_program; // the first program of this line
} reader;

// Takes `reason`, which is on the heap.
static void skip(reader *r, irv_lit_skip_kind kind, char *reason) {
  if (r->test.skips.count && IRV_LAST(r->test.skips).line == r->line &&
      IRV_LAST(r->test.skips).kind == kind)
    free(reason);
  else
    IRV_PUSH(r->test.skips, (irv_lit_skip){r->line, kind, reason});
}

static contents read_file(const reader *r, const char *name) {
  for (size_t i = r->temporaries.count; i--;) {
    const temporary *file = &r->temporaries.items[i];
    const size_t size = strlen(file->name);
    if (!strcmp(file->name, name)) return file->holds;
    if (!strncmp(file->name, name, size) && name[size] == '/')
      return (contents){.maker = file->holds.maker};
  }
  const bool is_beside_test = !strncmp(name, "%s", 2) || !strncmp(name, "%S/", 3);
  return (contents){is_beside_test && !isalpha((unsigned char)name[2]) ? name : NULL};
}

static bool same_run(const irv_lit_run *a, const irv_lit_run *b) {
  bool same = a->previous == b->previous && a->flags.count == b->flags.count &&
              irv_same_text(a->pipeline, b->pipeline) && irv_same_text(a->input, b->input);
  for (size_t i = 0; same && i < a->flags.count; i++)
    same = irv_same_text(a->flags.items[i], b->flags.items[i]);
  return same;
}

// Takes `run`, and returns it or the equal one that came first.
static const irv_lit_run *add_stage(reader *r, irv_lit_run *run, bool runs_pass) {
  for (size_t i = 0; i < r->test.stages.count; i++) {
    irv_lit_run *first = r->test.stages.items[i];
    if (!same_run(first, run)) continue;
    for (size_t j = 0; j < run->left_out.count; j++)
      irv_lit_run_leave_out(first, run->left_out.items[j].word, run->left_out.items[j].hazard);
    irv_lit_run_free(run);
    return first;
  }
  IRV_PUSH(r->test.stages, run);
  if (runs_pass) IRV_PUSH(r->test.runs, run);
  return run;
}

// The words that stand before a program: `not`, `not --crash`, `env -u NAME NAME=value`.
typedef struct prefix {
  size_t size;
  bool expects_failure;
} prefix;

static bool is_assignment(const char *word) {
  return (isalpha((unsigned char)*word) || *word == '_') && strchr(word, '=');
}

static prefix read_prefix(const irv_paths *words) {
  prefix found = {0};
  for (; found.size < words->count; found.size++) {
    const char *word = words->items[found.size];
    if (!strcmp(word, "not") || !strcmp(word, "!"))
      found.expects_failure = !found.expects_failure;
    else if (!strcmp(word, "-u") && found.size + 1 < words->count)
      found.size++;
    else if (strcmp(word, "env") != 0 && *word != '-' && !is_assignment(word))
      break;
  }
  return found;
}

// Says whether `word` is `program`, with or without a folder, a "%" or a release: "/bin/opt-22".
static bool is_program(const char *word, const char *program) {
  const char *slash = strrchr(word, '/');
  word = slash ? slash + 1 : word + strspn(word, "%{");
  if (strncmp(word, program, strlen(program)) != 0) return false;
  word += strlen(program);
  return !word[strspn(word, "-.0123456789}")] || !strcmp(word, ".exe");
}

// Returns what the opt of `command` writes, and sets `output` if it names the file for that.
static contents follow_opt(reader *r, const irv_shell_command *command, prefix before,
                           contents input, const char **output) {
  const irv_opt_arguments arguments =
      irv_opt_arguments_read(command->words.items + before.size + 1,
                             command->words.count - before.size - 1, r->path, r->help);
  irv_lit_run *run = arguments.run;
  for (size_t i = 0; i < before.size; i++)
    if (is_assignment(command->words.items[i]))
      irv_lit_run_leave_out(run, command->words.items[i], IRV_FLAG_ENVIRONMENT);
  if (arguments.input && strcmp(arguments.input, "-") != 0) input = read_file(r, arguments.input);
  *output = arguments.output;
  if (before.expects_failure || !input.file) {
    irv_lit_run_free(run);
    if (before.expects_failure)
      skip(r, IRV_LIT_EXPECTED_TO_FAIL, irv_strdup("it expects opt to fail"));
    else if (arguments.runs_pass)
      skip(r, IRV_LIT_UNKNOWN_INPUT,
           input.maker ? irv_format("its input is made by %s", input.maker)
                       : irv_strdup("its input is neither the test nor a file beside it"));
    return (contents){.maker = input.file ? "an opt that fails" : input.maker};
  }
  if (!arguments.runs_pass && arguments.unclear)
    skip(r, IRV_LIT_UNCLEAR, irv_format("irvet cannot tell what %s has opt do", arguments.unclear));
  r->line_has_run |= arguments.runs_pass;
  run->line = r->line;
  run->input = irv_substitute_paths(input.file, r->path);
  run->previous = input.stage;
  if (run->pipeline || run->flags.count)
    input.stage = add_stage(r, run, arguments.runs_pass);
  else
    irv_lit_run_free(run);
  return arguments.is_silent ? (contents){.maker = "opt -disable-output"} : input;
}

// Says whether a command that is not opt may run it: `timeout 9 opt`, `sh -c "opt"`, `%my_opt`.
static bool may_run_opt(char *const *words, size_t count) {
  const bool is_defined_elsewhere = *words[0] == '%';
  bool may = is_defined_elsewhere && strstr(words[0], "opt");
  const bool takes_text = is_program(words[0], "FileCheck") || is_program(words[0], "echo") ||
                          is_program(words[0], "grep");
  for (size_t i = 1; i < count && !takes_text; i++)
    may |= is_program(words[i], "opt") || irv_after_prefix(words[i], "opt ") ||
           strstr(words[i], " opt ") || (is_defined_elsewhere && strstr(words[i], "-passes="));
  return may;
}

// Returns what another program writes, and sets `output` if it names the file for that.
static contents follow_other(reader *r, char *const *words, size_t count, contents input,
                             const char **output) {
  const bool copies = is_program(words[0], "cp") || is_program(words[0], "mv");
  const bool keeps_ir = copies || is_program(words[0], "cat") || is_program(words[0], "llvm-as") ||
                        is_program(words[0], "llvm-dis");
  if (may_run_opt(words, count))
    skip(r, IRV_LIT_UNCLEAR, irv_format("irvet cannot tell how %s runs opt", words[0]));
  if (count > 2 && (copies || is_program(words[0], "split-file"))) *output = words[--count];
  size_t files = 0;
  for (size_t i = 1; i < count; i++) {
    if (!strcmp(words[i], "-o") && i + 1 < count) {
      *output = words[++i];
    } else if (!strncmp(words[i], "-o=", 3)) {
      *output = words[i] + 3;
    } else if (*words[i] != '-') {
      input = read_file(r, words[i]);
      files++;
    }
  }
  return keeps_ir && files <= 1 ? input : (contents){.maker = words[0]};
}

// Returns whether any command is opt.
static bool follow(reader *r, const irv_shell_commands *commands) {
  bool has_opt = false;
  contents piped = {0};
  for (size_t i = 0; i < commands->count; i++) {
    const irv_shell_command *command = &commands->items[i];
    const prefix before = read_prefix(&command->words);
    if (before.size == command->words.count) continue;
    char *const *words = command->words.items + before.size;
    if (!r->line_program) r->line_program = words[0];
    const contents input = command->input        ? read_file(r, command->input)
                           : command->reads_pipe ? piped
                                                 : (contents){0};
    const char *output = NULL;
    const bool is_opt = is_program(words[0], "opt");
    has_opt |= is_opt;
    piped = is_opt ? follow_opt(r, command, before, input, &output)
                   : follow_other(r, words, command->words.count - before.size, input, &output);
    if (command->shares_output) piped = (contents){.maker = "several commands"};
    if (!output || !strcmp(output, "-")) output = command->output;
    if (!output) continue;
    IRV_PUSH(r->temporaries, (temporary){output, piped});
    piped = (contents){.maker = words[0]};
  }
  return has_opt;
}

static void read_run_line(reader *r, const irv_substitutions *substitutions, const char *text) {
  const size_t skips_before = r->test.skips.count;
  bool has_opt = false;
  r->line_has_run = false;
  r->line_program = NULL;
  irv_paths lines = {0};
  const char *problem = NULL;
  for (irv_assumptions assumed = {0}; !problem && !(assumed.fails >> assumed.count);
       assumed.fails++) {
    irv_buffer line = {0};
    problem = irv_substitute(substitutions, text, &assumed, &line);
    if (!problem && !irv_texts_have(&lines, irv_buffer_text(&line))) {
      IRV_PUSH(lines, irv_strdup(line.data));
      IRV_PUSH(r->scripts, (irv_shell_commands){0});
      problem = irv_shell_commands_split(line.data, &IRV_LAST(r->scripts));
      if (!problem) has_opt |= follow(r, &IRV_LAST(r->scripts));
    }
    irv_buffer_free(&line);
  }
  irv_paths_free(&lines);
  if (problem) skip(r, IRV_LIT_MALFORMED, irv_strdup(problem));
  if (r->line_has_run || r->test.skips.count > skips_before) return;
  if (has_opt)
    skip(r, IRV_LIT_NO_PASS, irv_strdup("it names no pass of this opt that could change the code"));
  else
    skip(r, IRV_LIT_NO_OPT,
         r->line_program ? irv_format("it runs %s, not opt", r->line_program)
                         : irv_strdup("it runs nothing"));
}

// Says whether a REQUIRES, UNSUPPORTED or XFAIL line surely holds against running the test.
static bool excludes(const irv_directive *directive) {
  if (directive->kind < IRV_DIRECTIVE_REQUIRES) return false;
  const irv_truth against = directive->kind == IRV_DIRECTIVE_REQUIRES ? IRV_FALSE : IRV_TRUE;
  for (const char *at = directive->text; *(at += strspn(at, ", \t")); at += strcspn(at, ","))
    if ((*at == '*' ? IRV_TRUE : irv_lit_condition(at, strcspn(at, ","))) == against) return true;
  return false;
}

static void skip_excluded(reader *r, const irv_directive *cause) {
  skip(r, cause->kind == IRV_DIRECTIVE_XFAIL ? IRV_LIT_EXPECTED_TO_FAIL : IRV_LIT_NOT_FOR_HOST,
       irv_format("the test says %s:%s",
                  cause->kind == IRV_DIRECTIVE_XFAIL      ? "XFAIL"
                  : cause->kind == IRV_DIRECTIVE_REQUIRES ? "REQUIRES"
                                                          : "UNSUPPORTED",
                  cause->text));
}

irv_lit_test irv_lit_read(const char *text, const char *path, const irv_opt_help *help) {
  reader r = {.path = path, .help = help};
  irv_directives directives = irv_directives_read(text);
  irv_substitutions substitutions = {0};
  const irv_directive *exclusion = NULL;
  for (size_t i = 0; i < directives.count && !exclusion; i++)
    if (excludes(&directives.items[i])) exclusion = &directives.items[i];
  for (size_t i = 0; i < directives.count; i++) {
    const irv_directive *directive = &directives.items[i];
    r.line = directive->line;
    if (i == MAX_DIRECTIVES) {
      skip(&r, IRV_LIT_MALFORMED,
           irv_format("only %d directives of a test are read", MAX_DIRECTIVES));
      break;
    }
    if (directive->kind >= IRV_DIRECTIVE_REQUIRES) continue;
    if (directive->unterminated)
      skip(&r, IRV_LIT_MALFORMED, irv_strdup("it ends in a backslash, and no line continues it"));
    else if (directive->kind == IRV_DIRECTIVE_RUN && exclusion)
      skip_excluded(&r, exclusion);
    else if (directive->kind == IRV_DIRECTIVE_RUN)
      read_run_line(&r, &substitutions, directive->text);
    else if (!irv_substitutions_define(&substitutions, directive->text))
      skip(&r, IRV_LIT_MALFORMED, irv_strdup("it is not of the form %{name} = value"));
  }
  for (size_t i = 0; i < r.scripts.count; i++) irv_shell_commands_free(&r.scripts.items[i]);
  IRV_VEC_FREE(r.scripts);
  IRV_VEC_FREE(r.temporaries);
  irv_substitutions_free(&substitutions);
  irv_directives_free(&directives);
  return r.test;
}

void irv_lit_free(irv_lit_test *test) {
  for (size_t i = 0; i < test->stages.count; i++) irv_lit_run_free(test->stages.items[i]);
  for (size_t i = 0; i < test->skips.count; i++) free(test->skips.items[i].reason);
  IRV_VEC_FREE(test->stages);
  IRV_VEC_FREE(test->skips);
  IRV_VEC_FREE(test->runs);
}
