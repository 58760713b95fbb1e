#include "driver/triage/replay.h"

#include "checker/stress/stress.h"
#include "driver/judge/load.h"
#include "driver/subject/outcome.h"
#include "driver/triage/fault.h"
#include "oracle/identity.h"

// The child's exit statuses start here, clear of those of a crash under a sanitizer.
enum { FIRST_STATUS = 70, LONGEST_REPLAY = 600 };

typedef struct replay {
  const irv_finding *finding;
  const irv_subject_spec *changes;
} replay;

// Returns a spec that shares its parts with the finding's and with the changes.
static irv_subject_spec spec_for(const replay *r) {
  irv_subject_spec spec = *r->changes;
  const irv_subject_spec *stored = &r->finding->subject;
  const irv_subject_kind kind = irv_spec_kind(stored);
  // A library that is named alone stands in for whichever tool the finding had.
  if (spec.libllvm && !irv_spec_is_whole(&spec) && kind == IRV_SUBJECT_LLC) {
    spec.programs[IRV_SUBJECT_OPT] = NULL;
    spec.programs[kind] = irv_subject_kind_name(kind);
  }
  const irv_subject_kind new_kind = irv_spec_kind(&spec);
  // Another program keeps the pipeline, plugins and arguments only if it is of the same kind.
  if (new_kind != IRV_SUBJECT_BUILTIN && new_kind != kind) return spec;
  if (!spec.programs[kind]) spec.libllvm = stored->libllvm;
  if (!spec.programs[kind]) spec.programs[kind] = stored->programs[kind];
  if (!spec.passes) spec.passes = stored->passes;
  if (!spec.plugins.count) spec.plugins = stored->plugins;
  if (!spec.arguments.count) spec.arguments = stored->arguments;
  if (!spec.rules.count) spec.rules = stored->rules;
  if (spec.timeout == 0) spec.timeout = stored->timeout;
  if (!spec.llvm) spec.llvm = stored->llvm;
  return spec;
}

static irv_replay_status replay_text(const irv_fault *fault, const char *text, const char *name,
                                     irv_buffer *message) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_load_text(context, text, name, fault->subject.llvm, message);
  irv_replay_status status = IRV_REPLAY_ERROR;
  if (module) {
    irv_finding *again = irv_fault_find_any(fault, module, message);
    status = again ? IRV_REPLAY_FAILS : message->size ? IRV_REPLAY_ERROR : IRV_REPLAY_FIXED;
    message->size = again ? 0 : message->size;
    if (again)
      irv_buffer_printf(message, "%s: %s", irv_finding_kind_name(again->kind), again->message);
    irv_finding_destroy(again);
  }
  irv_context_destroy(context);
  return status;
}

static const irv_function *definition_in(const irv_module *module, const char *name) {
  const irv_function *function = module ? irv_module_find_function(module, name) : NULL;
  return function && function->first ? function : NULL;
}

// Release 0.1.0 stored no counterexample to replay, and testing need not meet one again. So while
// the subject's output is what it was, only a proof shows that the fault is gone.
static bool gives_the_wrong_target(const irv_fault *fault, const irv_finding *finding) {
  if (finding->kind != IRV_FINDING_WRONG || !fault->function || !finding->files[IRV_FILE_TARGET])
    return false;
  irv_context *context = irv_context_create();
  irv_buffer ignored = {0};
  const irv_subject *subject = &fault->subject;
  irv_module *source =
      irv_load_text(context, finding->files[IRV_FILE_SOURCE], "src.ll", subject->llvm, &ignored);
  const irv_module *stored =
      irv_load_text(context, finding->files[IRV_FILE_TARGET], "tgt.ll", subject->llvm, &ignored);
  irv_outcome outcome = irv_subject_run(subject, source, NULL, subject->timeout);
  const irv_function *before = definition_in(source, fault->function);
  const irv_function *then = definition_in(stored, fault->function);
  const irv_function *now = definition_in(outcome.target, fault->function);
  bool still = before && then && now && irv_same_function(then, now);
  if (still) {
    irv_refine_options options = fault->refine;
    options.llvm = subject->llvm;
    irv_refine_result result = irv_refine(fault->oracle, before, now, &options);
    still = result.verdict != IRV_VERDICT_PROVED;
    irv_refine_result_free(&result);
  }
  irv_outcome_free(&outcome);
  irv_buffer_free(&ignored);
  irv_context_destroy(context);
  return still;
}

static irv_replay_status replay_case(const replay *r, irv_buffer *message) {
  const irv_finding *finding = r->finding;
  const irv_subject_spec spec = spec_for(r);
  const bool has_case = finding->files[IRV_FILE_SOURCE] && irv_spec_is_whole(&spec);
  irv_subject *subject = has_case ? irv_subject_open(&spec, message) : NULL;
  if (!has_case) irv_buffer_puts(message, "it has no case, or no subject, to run");
  if (!subject) return IRV_REPLAY_ERROR;
  irv_fault fault = irv_fault_of(finding, subject, irv_oracle_create());
  fault.refine.rungs = IRV_RUNGS_ALL;
  // A user may have edited the case, and what it calls its function.
  irv_fault anywhere = fault;
  if (finding->reduced) anywhere.function = NULL;
  irv_replay_status status =
      replay_text(&anywhere, finding->files[IRV_FILE_SOURCE], "src.ll", message);
  if (status == IRV_REPLAY_FIXED && gives_the_wrong_target(&fault, finding)) {
    status = IRV_REPLAY_FAILS;
    irv_buffer_puts(message, "wrong: the output is still that of tgt.ll");
  }
  // A fix must also mend the case as it was met, under the pipeline that it was met with.
  const char *original = finding->files[IRV_FILE_ORIGINAL], *passes = finding->original_passes;
  if (passes && subject->spec.passes && !r->changes->passes) fault.subject.spec.passes = passes;
  if (status == IRV_REPLAY_FIXED && finding->reduced && original) {
    fault.function = finding->global ? NULL : finding->function;
    status = replay_text(&fault, original, "original.ll", message);
    if (status == IRV_REPLAY_FAILS) irv_buffer_puts(message, " (only original.ll)");
  }
  irv_oracle_destroy(fault.oracle);
  irv_subject_close(subject);
  return status;
}

static irv_replay_status replay_trace(const char *trace, irv_buffer *message) {
  irv_stress_result result = irv_stress_replay(trace);
  const irv_stress_verdict verdict = result.verdict;
  if (result.message) irv_buffer_puts(message, result.message);
  irv_stress_result_free(&result);
  return verdict == IRV_STRESS_PASSED       ? IRV_REPLAY_FIXED
         : verdict == IRV_STRESS_UNREADABLE ? IRV_REPLAY_ERROR
                                            : IRV_REPLAY_FAILS;
}

static int replay_in_child(void *data) {
  irv_buffer message = {0};
  const char *trace = ((replay *)data)->finding->files[IRV_FILE_TRACE];
  const irv_replay_status status =
      trace ? replay_trace(trace, &message) : replay_case(data, &message);
  fputs(irv_buffer_text(&message), stdout);
  irv_buffer_free(&message);
  return FIRST_STATUS + (int)status;
}

irv_replay_status irv_replay(const irv_finding *finding, const irv_subject_spec *changes,
                             irv_buffer *message) {
  const irv_limits limits = {.cpu_seconds = LONGEST_REPLAY};
  irv_process_result result =
      irv_process_call(replay_in_child, &(replay){finding, changes}, &limits);
  irv_replay_status status =
      result.ending == IRV_ENDED_NOT_STARTED ? IRV_REPLAY_ERROR : IRV_REPLAY_FAILS;
  if (result.ending == IRV_ENDED_EXIT && result.code >= FIRST_STATUS &&
      result.code <= FIRST_STATUS + IRV_REPLAY_ERROR) {
    status = (irv_replay_status)(result.code - FIRST_STATUS);
    irv_buffer_printf(message, "%.*s", (int)strcspn(result.out.data, "\n"), result.out.data);
  } else {
    irv_buffer_puts(message, "irvet ");
    irv_process_describe(&result, message);
  }
  irv_process_result_free(&result);
  return status;
}
