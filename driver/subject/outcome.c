#include "driver/subject/outcome.h"

#include "checker/check.h"
#include "checker/dag/invariants.h"
#include "driver/native/harness.h"
#include "driver/native/prepare.h"
#include "driver/native/toolchain.h"
#include "driver/subject/crash_log.h"
#include "driver/subject/vector_bits.h"
#include "ir/core/layout.h"
#include "ir/passes/pipeline.h"
#include "ir/support/text.h"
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
  free(outcome->symptom);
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
  if (!irv_pipeline_parse(&pipeline, run->subject->spec.passes, &text) ||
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

// llc ends with a fatal error, or worse, on what only another machine has.
static const char *needs_another_machine(const irv_subject *subject, const irv_module *module,
                                         const irv_buffer *text) {
  if (module->triple || irv_subject_has_flag(subject, "mtriple") ||
      irv_subject_has_flag(subject, "march"))
    return NULL;
  if (memmem(text->data, text->size, "<vscale x ", strlen("<vscale x ")))
    return "a scalable vector";
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->intrinsic == IRV_UNKNOWN_INTRINSIC)
      return "an intrinsic that irvet does not know";
  }
  return NULL;
}

// Returns, on the heap, why opt's reader refuses a text, or NULL if it does not.
static char *refusal_by_reader(const irv_subject *opt, const irv_buffer *text) {
  irv_process_result read = irv_subject_reprint(opt, text);
  const char *rejection = irv_log_rejection(read.err.data);
  char *why = read.ending == IRV_ENDED_EXIT && read.code
                  ? irv_first_line(rejection ? rejection : irv_log_first_complaint(read.err.data))
                  : NULL;
  irv_process_result_free(&read);
  return why;
}

// Returns, on the heap, why the subject declined to work on a text, or NULL if it tried and failed.
// A pass may print anything as it fails, so opt is believed only if it refuses with no pass too.
static char *refusal_of(const irv_subject *subject, const irv_process_result *process,
                        const irv_buffer *text) {
  enum { LAST_OWN_STATUS = 128 }; // past it, a shell tells of its child's signal
  const char *log = process->err.data, *reason = irv_log_decline(log);
  if (reason) return irv_first_line(reason);
  if (process->ending != IRV_ENDED_EXIT || process->code > LAST_OWN_STATUS) return NULL;
  if (subject->kind == IRV_SUBJECT_OPT) return refusal_by_reader(subject, text);
  reason = irv_log_rejection(log);
  if (!reason && subject->kind == IRV_SUBJECT_LLC && strstr(log, "error: ") &&
      !strstr(log, "LLVM ERROR"))
    reason = strstr(log, "error: ") + strlen("error: ");
  return reason ? irv_first_line(reason) : NULL;
}

static void explain_failure(const irv_subject *subject, const irv_buffer *text,
                            irv_outcome *outcome) {
  const irv_process_result *process = &outcome->process;
  const char *log = process->err.data;
  const bool exited = process->ending == IRV_ENDED_EXIT;
  char *refusal = NULL;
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
                     irv_first_line(log));
  } else if ((refusal = refusal_of(subject, process, text))) {
    // A command may be several programs, of which any may have refused what it was given.
    refuse(outcome,
           subject->kind == IRV_SUBJECT_COMMAND
               ? "the command cannot read its input, or what it made of it"
               : "the subject rejects the input",
           refusal);
  } else if (irv_log_says_broken(log)) {
    irv_outcome_fail(outcome, IRV_FINDING_INVALID, irv_first_line(irv_log_first_complaint(log)));
  } else {
    const char *cause = irv_log_cause(log);
    irv_outcome_fail(outcome, IRV_FINDING_CRASH,
                     cause ? irv_first_line(cause) : irv_buffer_take(&how));
    if (!cause) outcome->symptom = irv_format("%s %d", exited ? "status" : "signal", process->code);
  }
  free(refusal);
  irv_buffer_free(&how);
}

// irvet cannot read the output. Only opt's own reader can show that this is not irvet's fault.
static void explain_unreadable(const irv_subject *subject, const irv_diagnostic *problem,
                               irv_outcome *outcome) {
  const bool is_known_release = subject->spec.llvm && subject->llvm <= IRV_LLVM_NEWEST;
  bool invalid = problem->status == IRV_TEXT_MALFORMED ||
                 (problem->status == IRV_TEXT_UNFAMILIAR && is_known_release);
  if (subject->kind == IRV_SUBJECT_OPT) {
    char *refusal = refusal_by_reader(subject, &outcome->process.out);
    invalid = refusal != NULL;
    free(refusal);
  }
  if (invalid)
    irv_outcome_fail(outcome, IRV_FINDING_INVALID,
                     irv_format("unreadable output: %s", problem->message));
  else
    refuse(outcome, "irvet cannot read the subject's output", problem->message);
}

// opt has verified its output, as the built-in passes' hook has theirs, unless told not to.
static bool verifies_itself(const irv_subject *subject) {
  return subject->kind != IRV_SUBJECT_COMMAND && !irv_subject_has_flag(subject, "disable-verify");
}

// opt settles the triple and the layout as it reads, before any pass runs, so they hold for both
// sides.
static void adopt_machine(const irv_subject *subject, irv_module *source, irv_module *target) {
  if (irv_subject_has_flag(subject, "mtriple")) source->triple = target->triple;
  if (irv_subject_has_flag(subject, "data-layout") ||
      (source->triple && !source->layout->text->size))
    source->layout = target->layout;
  irv_state_vector_bits(subject, source);
  irv_state_vector_bits(subject, target);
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
    adopt_machine(subject, source, target);
  }
}

// Runs the subject on `sent`, which is `source` or its harness, and explains any failure. Returns
// whether it succeeded.
static bool run_on(const irv_subject *subject, irv_module *source, const irv_module *sent,
                   const char *extra, double seconds, irv_outcome *outcome) {
  irv_buffer text = {0};
  irv_diagnostic problem;
  if (subject->kind != IRV_SUBJECT_BUILTIN &&
      !irv_print_module(&text, sent, subject->llvm, &problem)) {
    refuse(outcome, "not sent to the subject", problem.message);
  } else {
    outcome->process = start(subject, source, &text, extra, seconds);
    if (may_be_the_machine(&outcome->process, seconds)) {
      irv_process_result_free(&outcome->process);
      outcome->process = start(subject, source, &text, extra, seconds);
    }
    const bool has_failed = !irv_process_succeeded(&outcome->process);
    const char *foreign =
        has_failed && subject->machine ? needs_another_machine(subject, source, &text) : NULL;
    if (foreign)
      refuse(outcome, "not compiled, in a module that names no machine", foreign);
    else if (has_failed)
      explain_failure(subject, &text, outcome);
  }
  irv_buffer_free(&text);
  return outcome->status == IRV_OUTCOME_RAN;
}

// llc's arguments choose the machine, or else the module does. If they disagree, it is not run.
static const irv_native_machine *machine_for(const irv_subject *llc, const irv_module *source) {
  if (!source->triple) return llc->machine;
  const irv_native_machine *own = irv_native_machine_of(source->triple->data);
  const bool is_chosen = irv_subject_has_flag(llc, "mtriple") || irv_subject_has_flag(llc, "march");
  return is_chosen && own != llc->machine ? NULL : own;
}

// A crash is a finding only if the user's module has it without the harness too.
static bool compile(const irv_subject *llc, irv_module *source, const irv_module *harness,
                    const char *extra, double seconds, irv_outcome *outcome) {
  if (run_on(llc, source, harness, extra, seconds, outcome)) return true;
  if (outcome->status != IRV_OUTCOME_FAILED || outcome->kind == IRV_FINDING_HANG) return false;
  irv_outcome first = *outcome;
  *outcome = (irv_outcome){0};
  if (run_on(llc, source, source, extra, seconds, outcome)) {
    irv_outcome_free(outcome);
    *outcome = (irv_outcome){0};
    // GlobalISel may be unable to select what only the harness has.
    if (!irv_subject_has_flag(llc, "global-isel") ||
        !run_on(llc, source, harness, "-global-isel-abort=0", seconds, outcome)) {
      irv_outcome_free(outcome);
      *outcome = (irv_outcome){0};
      refuse(outcome, "llc fails on irvet's harness, and not on the module", first.message);
    }
  }
  irv_outcome_free(&first);
  return outcome->status == IRV_OUTCOME_RAN;
}

static irv_outcome run_llc(irv_subject llc, irv_module *source, const char *extra, double seconds) {
  irv_outcome outcome = {0};
  llc.machine = machine_for(&llc, source);
  if (!llc.machine) {
    run_on(&llc, source, source, extra, seconds, &outcome);
    return outcome;
  }
  irv_module *prepared = irv_native_prepare(source, llc.machine, llc.llvm);
  irv_module *harness = irv_harness_of(prepared, llc.machine, llc.llvm);
  irv_buffer why = {0};
  if (compile(&llc, source, harness, extra, seconds, &outcome)) {
    if (irv_native_link(llc.machine, &outcome.process.out, &why))
      outcome.target = prepared;
    else
      refuse(&outcome, "not linked", irv_buffer_text(&why));
  }
  irv_buffer_free(&why);
  irv_module_destroy(harness);
  if (!outcome.target) irv_module_destroy(prepared);
  return outcome;
}

irv_outcome irv_subject_run(const irv_subject *subject, irv_module *source, const char *extra,
                            double seconds) {
  if (subject->kind == IRV_SUBJECT_LLC) return run_llc(*subject, source, extra, seconds);
  irv_outcome outcome = {0};
  if (run_on(subject, source, source, extra, seconds, &outcome))
    read_target(subject, source, &outcome);
  return outcome;
}
