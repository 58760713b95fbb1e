#include "driver/subject/subject.h"

#include "driver/native/harness.h"
#include "driver/native/prepare.h"
#include "driver/native/toolchain.h"
#include "driver/report/escape.h"
#include "driver/subject/libllvm/server.h"
#include "driver/subject/pipeline_text.h"
#include "ir/passes/pipeline.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "oracle/rule_proof/load.h"

#include <fnmatch.h>
#include <signal.h>

enum { MEMORY_LIMIT_MIB = 2048 };

static const double default_seconds = 10, probe_seconds = 60;

irv_limits irv_subject_limits(double seconds) {
  // The wall clock only catches a child that sleeps, so a busy machine must not reach it.
  return (irv_limits){seconds, 5 * seconds + 5, (size_t)MEMORY_LIMIT_MIB << 20};
}

static void add_each(irv_paths *words, const irv_paths *values, const char *prefix) {
  for (size_t i = 0; i < values->count; i++)
    IRV_PUSH(*words, irv_format("%s%s", prefix, values->items[i]));
}

static bool is_flag(const char *word, const char *name) {
  if (*word != '-') return false;
  word += strspn(word, "-");
  return strcspn(word, "=") == strlen(name) && !strncmp(word, name, strlen(name));
}

static bool is_machine_flag(const char *word) {
  static const char *const names[] = {"mtriple", "march", "mcpu", "mattr", "data-layout"};
  for (size_t i = 0; i < IRV_COUNT_OF(names); i++)
    if (is_flag(word, names[i])) return true;
  return false;
}

bool irv_subject_has_flag(const irv_subject *subject, const char *name) {
  for (size_t i = 0; i < subject->spec.arguments.count; i++)
    if (is_flag(subject->spec.arguments.items[i], name)) return true;
  return false;
}

bool irv_subject_names_machine(const irv_subject *subject) {
  for (size_t i = 0; i < subject->spec.arguments.count; i++)
    if (is_machine_flag(subject->spec.arguments.items[i])) return true;
  return false;
}

bool irv_subject_internalizes(const irv_subject *subject) {
  if (subject->kind != IRV_SUBJECT_OPT) return false;
  return irv_subject_has_flag(subject, "internalize") ||
         (subject->spec.passes && irv_pipeline_has(subject->spec.passes, "internalize"));
}

static void add_opt_arguments(irv_paths *words, const irv_subject *subject) {
  if (subject->kind == IRV_SUBJECT_OPT) IRV_PUSH(*words, irv_strdup("-S"));
  if (subject->llvm < IRV_SINCE_OPAQUE_POINTERS) IRV_PUSH(*words, irv_strdup("-opaque-pointers"));
  add_each(words, &subject->spec.plugins, "-load-pass-plugin=");
  // The user's own arguments come later, and so win.
  if (subject->machine && subject->machine->llc_argument)
    IRV_PUSH(*words, irv_strdup(subject->machine->llc_argument));
  add_each(words, &subject->spec.arguments, "");
  if (!subject->spec.passes) return;
  char *pipeline = irv_pipeline_for_release(subject->spec.passes, subject->llvm);
  IRV_PUSH(*words, irv_format("-passes=%s", pipeline));
  free(pipeline);
}

static irv_process_result run_tool(const irv_subject *subject, const char *const *argv,
                                   const irv_buffer *input, const irv_limits *limits) {
  if (subject->library)
    return irv_libllvm_run(subject->library, argv, input->data, input->size, limits);
  // A program with source coverage would overwrite default.profraw in the user's folder.
  static const char profile[] = "LLVM_PROFILE_FILE";
  const bool is_unset = !getenv(profile);
  if (is_unset) setenv(profile, "/dev/null", true);
  const irv_process_result result = irv_process_run(argv, input->data, input->size, limits);
  if (is_unset) unsetenv(profile);
  return result;
}

irv_process_result irv_subject_exec(const irv_subject *subject, const irv_buffer *text,
                                    const char *extra, double seconds) {
  const irv_limits limits = irv_subject_limits(seconds);
  if (subject->kind == IRV_SUBJECT_COMMAND)
    return irv_process_run((const char *[]){"/bin/sh", "-c", subject->program, NULL}, text->data,
                           text->size, &limits);
  assert(subject->kind != IRV_SUBJECT_BUILTIN);
  irv_paths words = {0};
  if (subject->runtime.setting || subject->environment.count) IRV_PUSH(words, irv_strdup("env"));
  if (subject->runtime.setting) IRV_PUSH(words, irv_strdup(subject->runtime.setting));
  add_each(&words, &subject->environment, "");
  IRV_PUSH(words, irv_strdup(subject->program));
  add_opt_arguments(&words, subject);
  // The symbolizer would take seconds over each crash, and exported names are printed without it.
  if (!subject->library) IRV_PUSH(words, irv_strdup("-disable-symbolication"));
  if (subject->machine) IRV_PUSH(words, irv_strdup("-filetype=obj"));
  if (extra) IRV_PUSH(words, irv_strdup(extra));
  IRV_PUSH(words, NULL);
  const irv_process_result result =
      run_tool(subject, (const char *const *)words.items, text, &limits);
  irv_paths_free(&words);
  return result;
}

irv_subject irv_subject_reader(const irv_subject *opt) {
  const irv_paths *given = &opt->spec.arguments;
  irv_subject reader = *opt;
  reader.spec = (irv_subject_spec){.passes = "verify"};
  for (size_t i = 0; i < given->count; i++) {
    if (!is_machine_flag(given->items[i])) continue;
    IRV_PUSH(reader.spec.arguments, given->items[i]);
    if (!strchr(given->items[i], '=') && i + 1 < given->count) {
      i++;
      IRV_PUSH(reader.spec.arguments, given->items[i]);
    }
  }
  return reader;
}

irv_process_result irv_subject_reprint(const irv_subject *opt, const irv_buffer *text) {
  irv_subject reader = irv_subject_reader(opt);
  const irv_process_result result = irv_subject_exec(&reader, text, NULL, probe_seconds);
  IRV_VEC_FREE(reader.spec.arguments);
  return result;
}

static void add_words(irv_buffer *out, irv_paths *words) {
  for (size_t i = 0; i < words->count; i++) {
    irv_buffer_putc(out, ' ');
    irv_escape_shell(out, words->items[i]);
  }
  irv_paths_free(words);
}

void irv_subject_command(const irv_subject *subject, const char *input, irv_buffer *out) {
  irv_paths words = {0};
  switch (subject->kind) {
  case IRV_SUBJECT_BUILTIN:
    irv_buffer_puts(out, "irvet opt");
    irv_subject_options(subject, out);
    break;
  case IRV_SUBJECT_OPT:
  case IRV_SUBJECT_LLC:
    irv_escape_shell(out, subject->program);
    add_opt_arguments(&words, subject);
    add_words(out, &words);
    if (subject->kind == IRV_SUBJECT_LLC) irv_buffer_puts(out, " -o -");
    break;
  case IRV_SUBJECT_COMMAND:
    irv_buffer_puts(out, "sh -c ");
    irv_escape_shell(out, subject->program);
    irv_buffer_puts(out, " <");
    break;
  }
  irv_buffer_printf(out, " %s", input);
}

void irv_subject_options(const irv_subject *subject, irv_buffer *out) {
  const bool is_llc = subject->kind == IRV_SUBJECT_LLC;
  irv_paths words = {0};
  if (subject->library) {
    IRV_PUSH(words, irv_strdup("--libllvm"));
    IRV_PUSH(words, irv_strdup(subject->spec.libllvm));
  } else if (subject->program) {
    IRV_PUSH(words, irv_format("--%s", irv_subject_kind_name(subject->kind)));
    IRV_PUSH(words, irv_strdup(subject->program));
  }
  if (subject->spec.llvm) IRV_PUSH(words, irv_format("--llvm=%u", subject->llvm));
  add_each(&words, &subject->spec.plugins, "--load-pass-plugin=");
  add_each(&words, &subject->spec.arguments, is_llc ? "--llc-arg=" : "--opt-arg=");
  add_each(&words, &subject->spec.rules, "--rules=");
  if (subject->spec.passes) {
    IRV_PUSH(words, irv_strdup("--passes"));
    IRV_PUSH(words, irv_strdup(subject->spec.passes));
  }
  add_words(out, &words);
}

irv_versions irv_subject_versions(const irv_subject *subject) {
  return (irv_versions){irv_strdup(IRV_VERSION),
                        subject->version ? irv_strdup(subject->version) : NULL};
}

char *irv_newer_release_note(unsigned llvm) {
  if (llvm <= IRV_LLVM_NEWEST) return NULL;
  return irv_format("LLVM %u is newer than irvet's rules, which are those of %d", llvm,
                    IRV_LLVM_NEWEST);
}

char *irv_subject_name(const irv_subject *subject) {
  if (subject->kind == IRV_SUBJECT_LLC) return irv_strdup("llc");
  if (!subject->spec.passes)
    return irv_strdup(subject->kind == IRV_SUBJECT_OPT ? "opt" : subject->program);
  char *only = irv_pipeline_only_pass(subject->spec.passes);
  return only ? only : irv_strdup(subject->spec.passes);
}

// Says why a probe failed: in the program's own first line if it wrote one.
static bool refuse(const irv_subject *subject, irv_process_result *result, irv_buffer *error) {
  const char *said = result->err.data;
  const size_t size = strlen(subject->program);
  if (!strncmp(said, subject->program, size) && !strncmp(said + size, ": ", 2)) said += size + 2;
  irv_buffer_puts(error, subject->library ? subject->spec.libllvm : subject->program);
  if (*said) {
    irv_buffer_printf(error, ": %.*s", (int)strcspn(said, "\n"), said);
  } else {
    irv_buffer_putc(error, ' ');
    irv_process_describe(result, error);
  }
  irv_process_result_free(result);
  return false;
}

static bool read_version(irv_subject *subject, irv_buffer *error) {
  static const char marker[] = "LLVM version ";
  const irv_limits limits = irv_subject_limits(probe_seconds);
  irv_process_result result = run_tool(
      subject, (const char *[]){subject->program, "--version", NULL}, &(irv_buffer){0}, &limits);
  if (!irv_process_succeeded(&result)) return refuse(subject, &result, error);
  const char *number = strstr(result.out.data, marker);
  number = number ? number + strlen(marker) : "";
  subject->llvm = (unsigned)strtoul(number, NULL, 10);
  subject->version = irv_format("LLVM %.*s", (int)strcspn(number, " \r\n"), number);
  irv_process_result_free(&result);
  if (!subject->llvm)
    irv_buffer_printf(error, "%s is not of LLVM: its --version names no release", subject->program);
  else if (subject->llvm < IRV_LLVM_OLDEST)
    irv_buffer_printf(error, "%s is %s, and irvet needs %d or later", subject->program,
                      subject->version, IRV_LLVM_OLDEST);
  return subject->llvm >= IRV_LLVM_OLDEST;
}

// The module has no code, so that a pass that fails on all code is still a finding.
static bool probe(const irv_subject *subject, irv_buffer *error) {
  irv_buffer text = {0};
  irv_buffer_puts(&text, "@probe = global i8 0\n");
  irv_process_result result = irv_subject_exec(
      subject, &text, NULL, subject->kind == IRV_SUBJECT_OPT ? probe_seconds : subject->timeout);
  irv_buffer_free(&text);
  // Before 17, opt goes on without a plugin that it cannot load.
  if (!irv_process_succeeded(&result) || strstr(result.err.data, "Failed to load passes"))
    return refuse(subject, &result, error);
  irv_context *context = irv_context_create();
  irv_diagnostic problem;
  const bool is_ir =
      result.out.size && (irv_parse(context, result.out.data, result.out.size, NULL, &problem) ||
                          subject->llvm > IRV_LLVM_NEWEST);
  if (!is_ir)
    irv_buffer_printf(error, "%s writes no textual IR on standard output", subject->program);
  irv_context_destroy(context);
  irv_process_result_free(&result);
  return is_ir;
}

// A pipeline that opt accepts inside function(...) holds no pass over more than one function.
bool irv_subject_try(irv_subject *subject, irv_buffer *error) {
  subject->local_view = false;
  if (subject->spec.passes) {
    irv_subject wrapped = *subject;
    char *pipeline = irv_format("function(%s)", subject->spec.passes);
    wrapped.spec.passes = pipeline;
    irv_buffer ignored = {0};
    subject->local_view = probe(&wrapped, &ignored);
    irv_buffer_free(&ignored);
    free(pipeline);
  }
  // opt takes the level of a list from its first pass, so not all that nests also stands alone.
  const bool is_proven = subject->local_view && !strchr(subject->spec.passes, ',');
  return is_proven || probe(subject, error);
}

const char *irv_subject_triple(const irv_subject *subject) {
  const irv_paths *arguments = &subject->spec.arguments;
  const char *machine = NULL;
  for (size_t i = 0; i < arguments->count; i++) {
    const char *word = arguments->items[i], *equals = strchr(word, '=');
    if (is_flag(word, "mtriple") || is_flag(word, "march"))
      machine = equals ? equals + 1 : i + 1 < arguments->count ? arguments->items[i + 1] : NULL;
  }
  return machine;
}

bool irv_subject_has_scalable_vectors(const irv_subject *subject) {
  bool has_them = false;
  for (size_t i = 0; i < subject->spec.arguments.count; i++) {
    const char *word = subject->spec.arguments.items[i];
    has_them |= is_flag(word, "mattr") && !fnmatch("*[=,]?(+)@(sve*|v|v,*)", word, FNM_EXTMATCH);
  }
  return has_them;
}

// Compiles, links and runs an empty harness, so that a missing tool is no finding.
static bool probe_llc(irv_subject *subject, irv_buffer *error) {
  const irv_native_machine *machine = irv_native_machine_of(irv_subject_triple(subject));
  subject->machine = machine;
  irv_context *context = irv_context_create();
  irv_module *module = irv_module_create(context);
  if (machine)
    module =
        irv_harness_of(irv_native_prepare(module, machine, subject->llvm), machine, subject->llvm);
  irv_buffer text = {0};
  irv_print_module(&text, module, subject->llvm, NULL);
  irv_context_destroy(context);
  irv_process_result result = irv_subject_exec(subject, &text, NULL, probe_seconds);
  irv_buffer_free(&text);
  if (!irv_process_succeeded(&result)) return refuse(subject, &result, error);
  if (machine && irv_native_link(machine, &result.out, error)) {
    const irv_limits limits = irv_subject_limits(probe_seconds);
    irv_process_result ran =
        irv_native_run(machine, (irv_processor){0}, &result.out, NULL, 0, &limits);
    // The processor that the arguments name may need more than this one has, even to start.
    if (!irv_process_succeeded(&ran) && (ran.ending != IRV_ENDED_SIGNAL || ran.code != SIGILL))
      irv_native_describe_failure(machine, &ran, error);
    irv_process_result_free(&ran);
  }
  irv_process_result_free(&result);
  return !error->size;
}

static bool load_rules(irv_subject *subject, irv_buffer *error) {
  const irv_paths *paths = &subject->spec.rules;
  irv_buffer messages = {0};
  subject->rules = IRV_NEW(irv_rule_set);
  const irv_rules_status status =
      irv_rules_load(subject->rules, (const char *const *)paths->items, paths->count, &messages);
  subject->has_wrong_rule = status == IRV_RULES_WRONG;
  if (status == IRV_RULES_UNUSABLE)
    irv_buffer_puts(error, irv_buffer_text(&messages));
  else
    fputs(irv_buffer_text(&messages), stderr);
  irv_buffer_free(&messages);
  return status != IRV_RULES_UNUSABLE;
}

static bool check_builtin(irv_subject *subject, irv_buffer *error) {
  irv_pipeline pipeline = {0};
  const bool ok =
      irv_pipeline_parse(&pipeline, subject->spec.passes ? subject->spec.passes : "", error);
  if (!ok) irv_buffer_puts(error, "; LLVM's passes need --opt PATH");
  subject->local_view = true;
  bool uses_rules = false;
  for (size_t i = 0; i < pipeline.count; i++) {
    subject->local_view &= !pipeline.items[i]->on_module;
    uses_rules |= pipeline.items[i]->uses_rules;
  }
  IRV_VEC_FREE(pipeline);
  if (ok && !uses_rules && subject->spec.rules.count)
    irv_buffer_puts(error, "--rules needs a pass that runs them, such as peephole");
  return !error->size && (!uses_rules || load_rules(subject, error));
}

static bool check(irv_subject *subject, irv_buffer *error) {
  if (subject->spec.libllvm && subject->spec.plugins.count) {
    irv_buffer_puts(error, "LLVM's C API loads no plugin, so a plugin needs --opt");
    return false;
  }
  if (subject->spec.libllvm && !(subject->library = irv_libllvm_open(subject->spec.libllvm, error)))
    return false;
  for (size_t i = 0; !subject->runtime.setting && i < subject->spec.plugins.count; i++)
    if (irv_needs_coverage_runtime(subject->spec.plugins.items[i]))
      subject->runtime = irv_coverage_runtime_open();
  switch (subject->kind) {
  case IRV_SUBJECT_OPT: return read_version(subject, error) && irv_subject_try(subject, error);
  case IRV_SUBJECT_LLC: return read_version(subject, error) && probe_llc(subject, error);
  case IRV_SUBJECT_COMMAND: return probe(subject, error);
  default: return check_builtin(subject, error);
  }
}

irv_subject *irv_subject_open(const irv_subject_spec *spec, irv_buffer *error) {
  irv_subject *subject = IRV_NEW(irv_subject);
  irv_schema_copy(&irv_subject_spec_schema, &subject->spec, spec);
  subject->kind = irv_spec_kind(spec);
  if (subject->kind != IRV_SUBJECT_BUILTIN)
    subject->program = subject->spec.programs[subject->kind];
  subject->timeout = spec->timeout > 0 ? spec->timeout : default_seconds;
  subject->llvm = spec->llvm ? spec->llvm : IRV_LLVM_DEFAULT;
  if (check(subject, error)) return subject;
  irv_subject_close(subject);
  return NULL;
}

void irv_subject_close(irv_subject *subject) {
  if (!subject) return;
  irv_libllvm_close(subject->library);
  irv_coverage_runtime_close(&subject->runtime);
  if (subject->rules) irv_rules_free(subject->rules);
  free(subject->rules);
  irv_schema_free(&irv_subject_spec_schema, &subject->spec);
  free(subject->version);
  free(subject);
}
