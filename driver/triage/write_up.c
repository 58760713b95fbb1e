#include "driver/triage/write_up.h"

#include "checker/survival/survival.h"
#include "driver/judge/load.h"
#include "driver/judge/pair.h"
#include "driver/report/console.h"
#include "driver/report/escape.h"
#include "driver/report/wording.h"
#include "driver/subject/outcome.h"
#include "driver/triage/departure.h"
#include "ir/core/clone.h"

#include <ctype.h>

// Writes text as part of a RUN line, where lit gives % a meaning.
static void add_for_lit(irv_buffer *out, const char *text) {
  for (; *text; text++) {
    if (*text == '%') irv_buffer_putc(out, '%');
    irv_buffer_putc(out, *text);
  }
}

// A RUN line cannot hold a line break. Returns, on the heap, a command of one line that has the
// shell make and run `command`.
static char *on_one_line(const char *command) {
  if (!command[strcspn(command, "\r\n")]) return irv_strdup(command);
  irv_buffer escaped = {0}, out = {0};
  for (const char *at = command; *at; at++) {
    if (strchr("\\\r\n", *at))
      irv_buffer_printf(&escaped, "\\%c", *at == '\n' ? 'n' : *at == '\r' ? 'r' : *at);
    else
      irv_buffer_putc(&escaped, *at);
  }
  irv_buffer_puts(&out, "eval \"$(printf %b ");
  irv_escape_shell(&out, irv_buffer_text(&escaped));
  irv_buffer_puts(&out, ")\"");
  irv_buffer_free(&escaped);
  return irv_buffer_take(&out);
}

// The test fails while the bug is there. It holds no CHECK lines, since what the fixed pass will
// write is not known: where the fault is more than an exit status, irvet itself judges.
static char *lit_test(const irv_finding *finding, const irv_subject *subject) {
  const irv_finding_kind kind = finding->kind;
  const bool status_tells = kind == IRV_FINDING_CRASH || kind == IRV_FINDING_HANG ||
                            (kind == IRV_FINDING_INVALID && subject->kind == IRV_SUBJECT_OPT);
  irv_subject in_tree = *subject;
  if (subject->kind == IRV_SUBJECT_OPT) in_tree.program = "opt";
  if (subject->kind == IRV_SUBJECT_LLC) in_tree.program = "llc";
  // With the plugin, the gate would excuse the fault.
  if (finding->without_plugin && finding->reduced) in_tree.spec.plugins = (irv_paths){0};
  char *script = subject->kind == IRV_SUBJECT_COMMAND ? on_one_line(subject->program) : NULL;
  if (script) in_tree.program = script;
  irv_buffer command = {0}, out = {0};
  if (status_tells) {
    if (kind == IRV_FINDING_HANG) irv_buffer_printf(&command, "timeout %g ", subject->timeout);
    irv_subject_command(&in_tree, "", &command);
  } else {
    irv_buffer_puts(&command, "irvet gate --time 0 --no-reduce");
    if (!finding->oracle.undef) irv_buffer_puts(&command, " --no-undef");
    if (finding->departure) irv_buffer_puts(&command, " --fail-on-departures");
    if (!strcmp(finding->signature, IRV_LOST_VARIABLE_SIGNATURE))
      irv_buffer_puts(&command, " --fail-on-lost-variables");
    irv_subject_options(&in_tree, &command);
    irv_buffer_putc(&command, ' ');
  }
  irv_buffer_puts(&out, "; RUN: ");
  add_for_lit(&out, irv_buffer_text(&command));
  // Status 3 says that the pass now leaves the code alone, which is a fix too.
  irv_buffer_puts(&out, status_tells ? "%s > /dev/null\n" : "%s -o %t.irvet --may-not-fire\n");
  // lit would take a "RUN:" in one of the module's strings for a command.
  irv_buffer_printf(&out, "; END.\n\n%s", irv_module_text_body(finding->files[IRV_FILE_SOURCE]));
  irv_buffer_free(&command);
  free(script);
  return irv_buffer_take(&out);
}

static size_t count_definitions(const irv_module *module) {
  size_t count = 0;
  IRV_FOR_EACH_FUNCTION (function, module) count += function->first != NULL;
  return count;
}

// Returns the two functions as @src and @tgt of one module, or NULL if more than they differ.
static char *pair_text(const irv_finding *finding, unsigned llvm) {
  const char *name = irv_finding_stored_function(finding);
  const bool is_verdict =
      finding->kind == IRV_FINDING_WRONG || finding->kind == IRV_FINDING_SUSPECT;
  if (!is_verdict || !name || !finding->files[IRV_FILE_TARGET]) return NULL;
  irv_context *context = irv_context_create();
  irv_buffer ignored = {0};
  irv_module *source = irv_load_text(context, finding->files[IRV_FILE_SOURCE], "", llvm, &ignored);
  irv_module *target = irv_load_text(context, finding->files[IRV_FILE_TARGET], "", llvm, &ignored);
  irv_function *before = source && target ? irv_module_find_function(source, name) : NULL;
  const irv_function *after =
      before && count_definitions(source) == 1 ? irv_pair_in(before, target).target : NULL;
  char *text = NULL;
  if (after && count_definitions(target) == 1) {
    irv_function *copy = irv_function_clone(after, source);
    irv_value_set_name_text(&before->global.value, "src");
    irv_value_set_name_text(&copy->global.value, "tgt");
    text = irv_module_text(source, llvm);
  }
  irv_buffer_free(&ignored);
  irv_context_destroy(context);
  return text;
}

static void add_section(irv_buffer *out, const char *heading, const char *language,
                        const char *text) {
  if (!text) return;
  irv_buffer_printf(out, "%s:\n\n", heading);
  irv_escape_markdown_block(out, language, irv_module_text_body(text));
}

static void add_releases(irv_buffer *out, const irv_named_flags *releases, bool with_fault) {
  const char *separator = with_fault ? " It is also seen with " : " It is not seen with ";
  for (size_t i = 0; i < releases->count; i++) {
    if (releases->items[i].flag != with_fault) continue;
    irv_buffer_printf(out, "%s%s", separator, releases->items[i].name);
    separator = ", ";
  }
  if (*separator == ',') irv_buffer_putc(out, '.');
}

// The reader of a tracker has not read irvet's manual.
static const char *meaning_of_severity(const irv_finding *finding) {
  if (finding->kind == IRV_FINDING_SUSPECT) return ", if it is real: irvet could not confirm it";
  if (finding->kind != IRV_FINDING_WRONG || finding->global) return "";
  switch (finding->severity) {
  case IRV_SEVERITY_MISCOMPILE: return ": a well-defined input gives another result";
  case IRV_SEVERITY_POISON:
    return ": the pass adds poison or undefined behaviour, or the case needs a poison input";
  case IRV_SEVERITY_PEDANTIC: return ": it needs undef, or rests on a NaN's bits";
  default: return "";
  }
}

static void add_introduction(irv_buffer *out, const irv_finding *finding,
                             const irv_subject *subject) {
  const char *kind = irv_kind_in_words(finding->kind);
  irv_buffer_printf(out, "# %c%s in ", toupper((unsigned char)*kind), kind + 1);
  irv_escape_markdown_span(out, finding->pass);
  irv_buffer_puts(out, ": ");
  irv_escape_markdown_span(out, finding->message);
  irv_buffer_puts(out, "\n\nFound by irvet " IRV_VERSION);
  if (subject->version) {
    irv_buffer_puts(out, " in ");
    irv_escape_markdown_span(out, subject->version);
  }
  char *place = irv_finding_place(finding);
  if (*place) {
    irv_buffer_puts(out, ", at ");
    irv_escape_markdown_span(out, place);
  }
  free(place);
  irv_buffer_printf(out, ". Its severity is `%s`%s.", irv_severity_name(finding->severity),
                    meaning_of_severity(finding));
  add_releases(out, &finding->other_releases, true);
  add_releases(out, &finding->other_releases, false);
  if (finding->kind == IRV_FINDING_WRONG && finding->reduced && !finding->global)
    irv_buffer_puts(out, finding->needs_undef ? " It needs undef." : " It needs no undef.");
  const irv_departure *departure = irv_departure_named(finding->departure);
  if (departure)
    irv_buffer_printf(out, " It is LLVM's known departure `%s` (%s).", departure->name,
                      departure->link);
  irv_buffer_puts(out, "\n\n");
}

static char *bug_report(const irv_finding *finding, const irv_subject *subject) {
  irv_buffer out = {0};
  add_introduction(&out, finding, subject);
  char *pair = pair_text(finding, subject->llvm);
  add_section(&out, "Command", "sh", finding->command);
  add_section(&out, "Source, before the pass (`src.ll`)", "llvm", finding->files[IRV_FILE_SOURCE]);
  add_section(&out, "With synthetic metadata (`annotated.ll`)", "llvm",
              finding->files[IRV_FILE_ANNOTATED]);
  add_section(&out, "Target, after it", "llvm", finding->files[IRV_FILE_TARGET]);
  add_section(&out, "Counterexample", "text", finding->counterexample);
  add_section(&out, "Standard error", "text", finding->files[IRV_FILE_LOG]);
  add_section(&out, "As one file, for `irvet tv` or Alive2", "llvm", pair);
  free(pair);
  return irv_buffer_take(&out);
}

void irv_write_up(irv_finding *finding, const irv_subject *subject) {
  if (!finding->files[IRV_FILE_SOURCE] || finding->kind == IRV_FINDING_INTERNAL) return;
  irv_finding_set(&finding->files[IRV_FILE_TEST], lit_test(finding, subject));
  irv_write_report(finding, subject);
}

void irv_write_report(irv_finding *finding, const irv_subject *subject) {
  irv_finding_set(&finding->files[IRV_FILE_REPORT], bug_report(finding, subject));
}
