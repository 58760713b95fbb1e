#include "driver/subject/outcome.h"

#include "checker/check.h"
#include "checker/dag/invariants.h"
#include "driver/native/harness.h"
#include "driver/native/toolchain.h"
#include "driver/subject/crash_log.h"
#include "ir/core/layout.h"
#include "ir/passes/pipeline.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

#include <signal.h>

// The exit statuses of the child that runs built-in passes, clear of those that sanitizers use.
enum { BUILTIN_INVALID = 70, BUILTIN_INVARIANT };

char *irv_module_text(const irv_module *module, unsigned llvm) {
  irv_buffer text = {0};
  irv_diagnostic problem;
  if (!irv_print_module(&text, module, llvm, NULL) && !irv_print_module(&text, module, 0, &problem))
    irv_buffer_printf(&text, "; %s\n", problem.message);
  return irv_buffer_take(&text);
}

void irv_outcome_fail(irv_outcome *outcome, irv_finding_kind kind, char *message) {
  outcome->status = IRV_OUTCOME_FAILED;
  outcome->kind = kind;
  outcome->message = message;
  outcome->signature =
      irv_crash_signature(message, kind == IRV_FINDING_CRASH ? outcome->process.err.data : "");
}

static void refuse(irv_outcome *outcome, const char *what, const char *cause) {
  outcome->status = IRV_OUTCOME_REFUSED;
  outcome->message = irv_format("%s: %.*s", what, (int)strcspn(cause, "\n"), cause);
}

void irv_outcome_free(irv_outcome *outcome) {
  free(outcome->message);
  free(outcome->signature);
  irv_process_result_free(&outcome->process);
}

// Appends the first invariant that `module` breaks, if there is one.
static bool is_valid(const irv_module *module, unsigned llvm, irv_buffer *error) {
  irv_failures failures = {0};
  const bool valid =
      irv_check_module(module, &(irv_check_options){.llvm = llvm, .limit = 1}, &failures);
  if (!valid)
    irv_buffer_printf(error, "%s [%s]", failures.items[0].message, failures.items[0].name);
  irv_failures_free(&failures);
  return valid;
}

typedef struct builtin_run {
  const irv_subject *subject;
  irv_module *module;
  bool invalid;
} builtin_run;

static bool verify_module(void *data, const irv_module *module, const irv_pass *pass,
                          irv_buffer *error) {
  (void)pass;
  builtin_run *run = data;
  run->invalid = !is_valid(module, 0, error);
  return !run->invalid;
}

static int run_builtin(void *data) {
  builtin_run *run = data;
  const irv_pass_options options = {.verify = verify_module,
                                    .verify_dag = irv_check_dag_hook,
                                    .verify_data = run,
                                    .rules = run->subject->rules};
  irv_pipeline pipeline = {0};
  irv_buffer text = {0};
  irv_diagnostic problem;
  if (!irv_pipeline_parse(&pipeline, run->subject->passes, &text) ||
      !irv_passes_run(pipeline.items, pipeline.count, run->module, &options, NULL, &text)) {
    fprintf(stderr, "%s\n", irv_buffer_text(&text));
    return run->invalid ? BUILTIN_INVALID : BUILTIN_INVARIANT;
  }
  if (!irv_print_module(&text, run->module, 0, &problem)) {
    fprintf(stderr, "%s\n", problem.message);
    return BUILTIN_INVALID;
  }
  return fwrite(text.data, 1, text.size, stdout) != text.size;
}

static irv_process_result start(const irv_subject *subject, irv_module *source,
                                const irv_buffer *text, const char *extra, double seconds) {
  if (subject->kind != IRV_SUBJECT_BUILTIN) return irv_subject_exec(subject, text, extra, seconds);
  const irv_limits limits = irv_subject_limits(seconds);
  return irv_process_call(run_builtin, &(builtin_run){subject, source}, &limits);
}

// The kernel may have killed it for another's memory, or a stalled machine run out its wall clock.
static bool may_be_the_machine(const irv_process_result *process, double seconds) {
  return (process->ending == IRV_ENDED_SIGNAL && process->code == SIGKILL) ||
         process->ending == IRV_ENDED_NOT_STARTED ||
         (process->ending == IRV_ENDED_TIME && process->cpu_seconds < seconds / 2);
}

static char *first_line(const char *text) {
  return irv_format("%.*s", (int)strcspn(text, "\n"), text);
}

static bool has_argument(const irv_subject *subject, const char *part) {
  const json_t *arguments = json_object_get(subject->spec, "arguments");
  for (size_t i = 0; i < json_array_size(arguments); i++) {
    const char *argument = json_string_value(json_array_get(arguments, i));
    if (argument && strstr(argument, part)) return true;
  }
  return false;
}

// llc ends with a fatal error, or worse, on what only another machine has.
static const char *needs_another_machine(const irv_subject *subject, const irv_module *module,
                                         const irv_buffer *text) {
  if (module->triple || has_argument(subject, "-mtriple") || has_argument(subject, "-march"))
    return NULL;
  if (memmem(text->data, text->size, "<vscale x ", strlen("<vscale x ")))
    return "a scalable vector";
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->intrinsic == IRV_UNKNOWN_INTRINSIC)
      return "an intrinsic that irvet does not know";
  }
  return NULL;
}

static void explain_failure(const irv_subject *subject, irv_outcome *outcome) {
  const irv_process_result *process = &outcome->process;
  const char *log = process->err.data, *rejection = irv_log_rejection(log);
  const bool exited = process->ending == IRV_ENDED_EXIT;
  irv_buffer how = {0};
  irv_buffer_puts(&how, "the subject ");
  irv_process_describe(process, &how);
  if (process->ending == IRV_ENDED_NOT_STARTED) {
    refuse(outcome, "not run", irv_buffer_text(&how));
  } else if (process->ending == IRV_ENDED_TIME || process->ending == IRV_ENDED_MEMORY) {
    irv_outcome_fail(outcome, IRV_FINDING_HANG, irv_buffer_take(&how));
    // Which limit an endless loop reaches first depends on the machine.
    irv_finding_set(&outcome->signature, irv_strdup("no end"));
  } else if (subject->kind == IRV_SUBJECT_BUILTIN && exited && process->code >= BUILTIN_INVALID) {
    irv_outcome_fail(outcome,
                     process->code == BUILTIN_INVALID ? IRV_FINDING_INVALID : IRV_FINDING_INVARIANT,
                     first_line(log));
  } else if (rejection) {
    refuse(outcome, "the subject rejects the input", rejection);
  } else if (subject->kind == IRV_SUBJECT_LLC && exited && strstr(log, "error: ") &&
             !strstr(log, "LLVM ERROR")) {
    refuse(outcome, "the subject rejects the input", strstr(log, "error: ") + strlen("error: "));
  } else if (irv_log_says_broken(log)) {
    irv_outcome_fail(outcome, IRV_FINDING_INVALID, first_line(irv_log_verifier_message(log)));
  } else {
    const char *cause = irv_log_cause(log);
    irv_outcome_fail(outcome, IRV_FINDING_CRASH, cause ? first_line(cause) : irv_buffer_take(&how));
  }
  irv_buffer_free(&how);
}

// irvet cannot read the output. Only opt's own reader can show that this is not irvet's fault.
static void explain_unreadable(const irv_subject *subject, const irv_diagnostic *problem,
                               irv_outcome *outcome) {
  const bool is_known_release =
      json_object_get(subject->spec, "llvm") && subject->llvm <= IRV_LLVM_NEWEST;
  bool invalid = problem->status == IRV_TEXT_MALFORMED ||
                 (problem->status == IRV_TEXT_UNFAMILIAR && is_known_release);
  if (subject->kind == IRV_SUBJECT_OPT) {
    irv_subject reader = *subject;
    reader.passes = "verify";
    irv_process_result again =
        irv_subject_exec(&reader, &outcome->process.out, NULL, subject->timeout);
    invalid = !irv_process_succeeded(&again) && irv_log_rejection(again.err.data);
    irv_process_result_free(&again);
  }
  if (invalid)
    irv_outcome_fail(outcome, IRV_FINDING_INVALID,
                     irv_format("unreadable output: %s", problem->message));
  else
    refuse(outcome, "unfamiliar output", problem->message);
}

// opt has verified its output, as the built-in passes' hook has theirs, unless told not to.
static bool verifies_itself(const irv_subject *subject) {
  return subject->kind != IRV_SUBJECT_COMMAND && !has_argument(subject, "-disable-verify");
}

static void read_target(const irv_subject *subject, irv_module *source, irv_outcome *outcome) {
  const irv_buffer *output = &outcome->process.out;
  const irv_parse_options options = {"the subject's output", subject->llvm};
  irv_diagnostic problem;
  irv_buffer broken = {0};
  irv_module *target = irv_parse(source->context, output->data, output->size, &options, &problem);
  if (!target) {
    explain_unreadable(subject, &problem, outcome);
  } else if (!verifies_itself(subject) && !is_valid(target, subject->llvm, &broken)) {
    irv_outcome_fail(outcome, IRV_FINDING_INVALID, irv_buffer_take(&broken));
  } else {
    outcome->target = target;
    if (source->triple && !source->layout->text->size) source->layout = target->layout;
  }
}

// A module that asks for another machine is compiled as it is, and not run.
static irv_module *harness_for(const irv_subject *subject, const irv_module *source) {
  const bool can_run =
      subject->target &&
      (!source->triple || irv_native_target(source->triple->data) == subject->target);
  return can_run ? irv_harness_of(source, subject->target, subject->llvm) : NULL;
}

static void link_harness(const irv_subject *subject, irv_module *harness, irv_outcome *outcome) {
  irv_buffer why = {0};
  if (irv_native_link(subject->target, &outcome->process.out, &why))
    outcome->target = harness;
  else
    refuse(outcome, "not linked", irv_buffer_text(&why));
  irv_buffer_free(&why);
}

irv_outcome irv_subject_run(const irv_subject *subject, irv_module *source, const char *extra,
                            double seconds) {
  irv_outcome outcome = {0};
  irv_buffer text = {0};
  irv_diagnostic problem;
  irv_module *harness = harness_for(subject, source);
  if (subject->kind != IRV_SUBJECT_BUILTIN &&
      !irv_print_module(&text, harness ? harness : source, subject->llvm, &problem)) {
    refuse(&outcome, "not sent to the subject", problem.message);
  } else {
    outcome.process = start(subject, source, &text, extra, seconds);
    if (may_be_the_machine(&outcome.process, seconds)) {
      irv_process_result_free(&outcome.process);
      outcome.process = start(subject, source, &text, extra, seconds);
    }
    const bool has_failed = !irv_process_succeeded(&outcome.process);
    const char *foreign =
        has_failed && harness ? needs_another_machine(subject, source, &text) : NULL;
    if (foreign)
      refuse(&outcome, "not compiled, in a module that names no machine", foreign);
    else if (has_failed)
      explain_failure(subject, &outcome);
    else if (harness)
      link_harness(subject, harness, &outcome);
    else if (subject->kind != IRV_SUBJECT_LLC)
      read_target(subject, source, &outcome);
  }
  if (!outcome.target) irv_module_destroy(harness);
  irv_buffer_free(&text);
  return outcome;
}
