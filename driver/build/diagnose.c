// Turns what a bisection has narrowed down into a finding, and has the oracle confirm and reduce
// it.
#include "driver/build/record.h"
#include "driver/build/undefined.h"
#include "driver/judge/load.h"
#include "driver/subject/crash_log.h"
#include "driver/subject/pipeline_text.h"
#include "driver/triage/blame.h"
#include "driver/triage/triage.h"
#include "driver/triage/write_up.h"
#include "ir/core/debug_info.h"
#include "ir/support/text.h"
#include "oracle/identity.h"

// How many of the functions that a pass over the module changed are each tried in the real run.
enum { MOST_FUNCTIONS_TRIED = 8 };

static const double solver_seconds = 5;

typedef struct diagnosis {
  irv_bisection *b;
  irv_context *context;
  irv_attribution attribution;
  irv_module *front_end, *before, *after; // the last two are the same for the code generator
  const char *function;                   // NULL until it is known
  irv_recording recording;
  const char *obstacle; // why the oracle has confirmed nothing
} diagnosis;

static const irv_pass_run_entry *blamed_run(const irv_bisection *b) {
  return b->limit ? &b->log.items[b->limit - 1] : NULL;
}

static void name_place(const irv_bisection *b, irv_finding *finding, const char *function) {
  irv_finding_set_copy(&finding->origin.path, b->unit->source);
  irv_finding_set_copy(&finding->source_file, b->unit->source);
  if (function) irv_finding_set_copy(&finding->function, function);
}

static irv_finding *outline(const irv_bisection *b, const char *function) {
  const irv_pass_run_entry *run = blamed_run(b);
  char *message = irv_format("the optimised program %s", b->symptom.data);
  char *pass = run && run->is_codegen ? irv_format("code generator: %s", run->pass)
                                      : irv_strdup(run ? run->pass : "unknown");
  irv_finding *finding =
      irv_finding_create(IRV_FINDING_SUSPECT, pass, "seen only in the real run", message);
  name_place(b, finding, function ? function : run ? run->function : NULL);
  finding->triage = irv_strdup("the search had not ended");
  free(message);
  free(pass);
  return finding;
}

void irv_offer_outline(irv_bisection *b) {
  irv_finding *finding = outline(b, NULL);
  irv_bisection_offer(b, finding);
  irv_finding_destroy(finding);
}

static irv_module *emit(diagnosis *d, irv_variant variant) {
  char *path = irv_bisection_path(d->b, "emitted.ll");
  variant.output = path;
  irv_buffer why = {0};
  irv_module *module = irv_unit_module(d->context, d->b->unit, &variant, d->b->llvm, &why);
  if (module)
    irv_name_globals(module);
  else
    irv_bisection_note(d->b, "no IR: %.*s", (int)strcspn(irv_buffer_text(&why), "\n"), why.data);
  irv_buffer_free(&why);
  free(path);
  return module;
}

// With no one pass to blame, the two sides are those of the whole pipeline.
static bool emit_sides(diagnosis *d) {
  const irv_pass_run_entry *run = blamed_run(d->b);
  irv_variant side = {.emission = IRV_EMIT_OPTIMISED_IR, .limit = {run != NULL, d->b->limit}};
  d->front_end = emit(d, (irv_variant){.emission = IRV_EMIT_FRONT_END_IR, .line_tables = true});
  d->after = emit(d, side);
  side.limit.value--;
  d->before = !run ? d->front_end : run->is_codegen ? d->after : emit(d, side);
  return d->front_end && d->before && d->after;
}

static irv_pair pair_named(const irv_module *source, const irv_module *target, const char *name) {
  const irv_function *function = name ? irv_module_find_function(source, name) : NULL;
  return function && function->first ? irv_pair_in(function, target) : (irv_pair){0};
}

static bool try_function(diagnosis *d, irv_pair pair) {
  irv_recording_free(&d->recording);
  d->recording = irv_record_call(d->b, pair.source, pair.target);
  if (d->recording.reproduces) d->function = irv_pair_name(&pair);
  return d->recording.reproduces;
}

static void find_function(diagnosis *d) {
  const irv_pass_run_entry *run = blamed_run(d->b);
  const irv_pair named = pair_named(d->before, d->after, run ? run->function : NULL);
  if (named.target) {
    d->function = irv_pair_name(&named);
    if (d->before != d->after) try_function(d, named);
    return;
  }
  size_t changed = 0;
  const char *last = NULL;
  IRV_FOR_EACH_FUNCTION (function, d->before) {
    const irv_pair pair = function->first ? irv_pair_in(function, d->after) : (irv_pair){0};
    if (!pair.target || irv_same_function(function, pair.target)) continue;
    last = irv_pair_name(&pair);
    if (changed++ < MOST_FUNCTIONS_TRIED && try_function(d, pair)) return;
  }
  if (changed == 1) d->function = last;
}

// The front end's IR has all that the source promises, and nothing that a pass has added.
static irv_finding *undefined_on_recorded_call(const diagnosis *d) {
  const irv_function *source = pair_named(d->front_end, d->front_end, d->function).source;
  if (!source || !d->recording.is_taken) return NULL;
  irv_recorded_call_result result =
      irv_judge_recorded_call(source, source, &d->recording.call, d->b->llvm);
  irv_finding *finding =
      result.undefined_at
          ? irv_finding_of_undefined(d->b->unit, result.undefined_at, result.what, result.details)
          : NULL;
  irv_recorded_call_result_free(&result);
  return finding;
}

// Returns, on the heap, the recorded call as a stored counterexample for a source, or NULL.
static char *recorded_input(const diagnosis *d, const irv_module *source) {
  const irv_pair pair = pair_named(source, d->after, d->function);
  if (!pair.target || !d->recording.is_taken) return NULL;
  irv_recorded_call_result result =
      irv_judge_recorded_call(pair.source, pair.target, &d->recording.call, d->b->llvm);
  irv_buffer text = {0};
  if (result.input) irv_counterexample_write(&text, result.input);
  irv_recorded_call_result_free(&result);
  return text.size ? irv_buffer_take(&text) : NULL;
}

static void heartbeat(void *worker) { irv_worker_note_position(worker, IRV_NO_POSITION); }

static bool keep_going(void *worker) {
  heartbeat(worker);
  return true;
}

static irv_fault fault_under(const diagnosis *d, const irv_subject *subject,
                             irv_finding_kind kind) {
  irv_fault fault = {*subject,
                     kind,
                     .function = d->function,
                     .oracle = d->attribution.oracle,
                     .refine = irv_refine_defaults(),
                     .heartbeat = keep_going,
                     .data = d->b->worker};
  // A real run has no undef, and a departure that the function happens to hold is not its fault.
  fault.refine.undef = false;
  fault.refine.timeout = solver_seconds;
  fault.keeps_departure = kind == IRV_FINDING_WRONG;
  return fault;
}

// Offers a finding as it is, and then reduced. It takes the finding.
static void offer_reduced(diagnosis *d, irv_finding *raw, irv_subject subject, const char *pass) {
  name_place(d->b, raw, NULL);
  subject.spec.passes = raw->subject.passes;
  irv_write_up(raw, &subject);
  irv_bisection_offer(d->b, raw);
  irv_bisection_progress(d->b, "reducing");
  const irv_triage_options options = {&subject, .attribution = &d->attribution,
                                      .triaged_ids = &(irv_paths){0}, .heartbeat = heartbeat,
                                      .data = d->b->worker};
  irv_finding *reduced = irv_triage(raw, &options);
  // A plugin's pass may have no name that opt can run it by.
  if (pass && irv_pipeline_has_bundle(reduced->pass)) {
    irv_finding_set_copy(&reduced->pass, pass);
    subject.spec.passes = reduced->subject.passes;
    irv_write_up(reduced, &subject);
  }
  irv_bisection_offer(d->b, reduced);
  irv_finding_destroy(reduced);
  irv_finding_destroy(raw);
}

// A whole pipeline may rely on all that the module shows of a private function or variable. The
// recorded call is to hold for them whatever that is.
static void open_up(irv_module *module, const char *function) {
  IRV_FOR_EACH_GLOBAL (global, module) {
    const bool is_variable = global->value.kind == IRV_VALUE_VARIABLE && !global->props.is_constant;
    if (irv_global_is_local(global) &&
        (is_variable || (function && irv_symbol_is(global->value.name, function))))
      global->props.linkage = IRV_LINKAGE_EXTERNAL;
  }
}

static irv_finding *find_under_opt(diagnosis *d, const irv_subject *opt) {
  const irv_pass_run_entry *run = blamed_run(d->b);
  irv_fault fault = fault_under(d, opt, IRV_FINDING_WRONG);
  irv_module *const sources[] = {run ? d->before : NULL, d->front_end};
  irv_finding *found = NULL;
  for (size_t i = 0; !found && i < IRV_COUNT_OF(sources); i++) {
    if (!sources[i]) continue;
    char *input = recorded_input(d, sources[i]);
    fault.input = input;
    irv_module *part = irv_fault_extract(&fault, sources[i]);
    open_up(part, d->function);
    if (i) irv_di_strip(part);
    // The pass that shows the fault may only have relied on what an earlier one got wrong.
    found = i ? irv_fault_find(&fault, part) : irv_fault_find_in_pass(&fault, run->pass, part);
    free(input);
  }
  return found;
}

// With no opt to reduce under, the compiler's own two sides can still be judged.
static void judge_sides(diagnosis *d, irv_finding *finding) {
  const irv_pair pair = pair_named(d->before, d->after, d->function);
  if (!pair.target || d->before == d->after) return;
  char *text = recorded_input(d, d->before);
  irv_counterexample *input = irv_counterexample_read(text, NULL);
  irv_refine_options options = fault_under(d, &(irv_subject){0}, IRV_FINDING_WRONG).refine;
  options.llvm = d->b->llvm;
  options.local_view = blamed_run(d->b) && blamed_run(d->b)->function;
  options.replay = input;
  irv_refine_result result = irv_refine(d->attribution.oracle, pair.source, pair.target, &options);
  if (result.verdict == IRV_VERDICT_PROVED)
    d->obstacle = "this step is proved right, so the program probably has undefined behaviour, or "
                  "an earlier pass is at fault";
  if (result.verdict == IRV_VERDICT_WRONG && result.severity == IRV_SEVERITY_MISCOMPILE) {
    finding->kind = IRV_FINDING_WRONG;
    irv_finding_set_copy(&finding->counterexample, result.counterexample);
    d->obstacle = "the fault did not show under opt, so it is not reduced";
  }
  irv_refine_result_free(&result);
  irv_counterexample_free(input);
  free(text);
}

static void offer_unconfirmed(diagnosis *d, const irv_subject *subject) {
  irv_finding *finding = outline(d->b, d->function);
  if (d->before && d->after) {
    judge_sides(d, finding);
    finding->files[IRV_FILE_SOURCE] = irv_module_text(d->before, d->b->llvm);
    finding->files[IRV_FILE_TARGET] = irv_module_text(d->after, d->b->llvm);
    irv_write_report(finding, subject ? subject : &(irv_subject){.llvm = d->b->llvm});
  }
  irv_finding_set_copy(&finding->triage, d->obstacle);
  irv_bisection_note(d->b, "%s", d->obstacle);
  irv_bisection_offer(d->b, finding);
  irv_finding_destroy(finding);
}

static irv_subject *open_tool(diagnosis *d, irv_subject_kind kind) {
  irv_buffer why = {0};
  irv_subject *subject =
      irv_unit_subject(d->b->unit, kind, d->b->llvm, &d->b->options->tools, &why);
  if (!subject) irv_bisection_note(d->b, "%s", irv_buffer_text(&why));
  irv_buffer_free(&why);
  return subject;
}

static irv_finding *find_under_llc(const diagnosis *d, const irv_subject *llc) {
  const irv_fault fault = fault_under(d, llc, IRV_FINDING_CODEGEN);
  return irv_fault_find(&fault, irv_fault_extract(&fault, d->after));
}

// These two raise false alarms, on code that they have not instrumented and on unions. So they are
// asked last, and believed only about the file or function at fault. MemorySanitizer cannot see
// into the C++ library.
static irv_finding *undefined_by_other_sanitizers(irv_bisection *b, const char *function) {
  static const char *const sanitizers[] = {"type", "memory"};
  const char *language = irv_unit_option(b->unit, "-x");
  const size_t count = !language ? 0 : strstr(language, "++") ? 1 : IRV_COUNT_OF(sanitizers);
  for (size_t i = 0; i < count; i++) {
    irv_bisection_progress(b, "trying -fsanitize=%s", sanitizers[i]);
    irv_paths ignored = {0};
    irv_finding *finding = irv_sanitize(b->watch, sanitizers[i], b->options->run,
                                        IRV_SANITIZER_SLOWDOWN * b->run_seconds, &ignored);
    irv_paths_free(&ignored);
    if (finding && ((finding->source_file &&
                     !strcmp(basename(finding->source_file), basename(b->unit->source))) ||
                    (finding->function && function && !strcmp(finding->function, function))))
      return finding;
    irv_finding_destroy(finding);
  }
  return NULL;
}

// Instruction selection always runs, so a pass may only have handed it what it gets wrong.
static void confirm(diagnosis *d) {
  const irv_pass_run_entry *run = blamed_run(d->b);
  irv_bisection_progress(d->b, "asking the oracle");
  irv_subject *opt = run && run->is_codegen ? NULL : open_tool(d, IRV_SUBJECT_OPT), *llc = NULL;
  irv_finding *found = opt ? find_under_opt(d, opt) : NULL;
  if (!found && (llc = open_tool(d, IRV_SUBJECT_LLC))) found = find_under_llc(d, llc);
  irv_finding *undefined = found ? NULL : undefined_by_other_sanitizers(d->b, d->function);
  if (found)
    offer_reduced(d, found, llc ? *llc : *opt, run && !llc ? run->pass : NULL);
  else if (undefined)
    irv_bisection_offer(d->b, undefined);
  else
    offer_unconfirmed(d, opt ? opt : llc);
  irv_finding_destroy(undefined);
  irv_subject_close(opt);
  irv_subject_close(llc);
}

static diagnosis start(irv_bisection *b) {
  return (diagnosis){b,
                     irv_context_create(),
                     {irv_oracle_create(), true},
                     .obstacle = "the oracle could not confirm it, so the program's own undefined "
                                 "behaviour is not ruled out"};
}

static void finish(diagnosis *d) {
  irv_recording_free(&d->recording);
  irv_oracle_destroy(d->attribution.oracle);
  irv_attribution_free(&d->attribution);
  irv_context_destroy(d->context);
}

void irv_diagnose(irv_bisection *b) {
  diagnosis d = start(b);
  const bool has_sides = emit_sides(&d);
  if (has_sides) find_function(&d);
  irv_finding *undefined = has_sides ? undefined_on_recorded_call(&d) : NULL;
  if (undefined)
    irv_bisection_offer(b, undefined);
  else if (has_sides)
    confirm(&d);
  else
    offer_unconfirmed(&d, NULL);
  irv_finding_destroy(undefined);
  finish(&d);
}

// The compiler's own crash, for when neither opt nor llc has it.
static irv_finding *crash_of_compiler(const irv_bisection *b, const char *log) {
  const char *cause = irv_log_cause(log);
  char *message = cause ? irv_first_line(cause) : irv_strdup("the compiler crashed");
  char *signature = irv_crash_signature(message, log), *function = irv_log_last_function(log);
  irv_finding *finding = irv_finding_create(IRV_FINDING_CRASH, b->unit->is_rust ? "rustc" : "clang",
                                            signature, message);
  name_place(b, finding, function);
  finding->files[IRV_FILE_LOG] = irv_strdup(log);
  finding->triage = irv_strdup("it did not fail under opt or llc");
  free(message);
  free(signature);
  free(function);
  return finding;
}

static bool judge_nothing(irv_validation *validation, const irv_pair *pair,
                          irv_refine_result *result) {
  (void)validation, (void)pair, (void)result;
  return false;
}

static bool until_it_fails(irv_validation *validation, size_t done, size_t next) {
  (void)done, (void)next;
  heartbeat(validation->data);
  return !validation->findings.count;
}

void irv_diagnose_crash(irv_bisection *b, const char *log) {
  irv_bisection_progress(b, "the compiler crashes on %s", b->unit->source);
  irv_finding *crash = crash_of_compiler(b, log);
  irv_bisection_offer(b, crash);
  irv_finding_destroy(crash);
  diagnosis d = start(b);
  irv_buffer why = {0};
  char *path = irv_bisection_path(b, "case.ll");
  irv_subject *subject = irv_unit_case(b->unit, &b->options->tools, path, &why);
  irv_module *module = subject ? irv_load_file(d.context, path, subject->llvm, &why) : NULL;
  irv_validation validation = {subject, .refine = irv_refine_defaults(), .data = b->worker,
                               .on_progress = until_it_fails, .judge = judge_nothing};
  if (module)
    irv_validate_module(&validation, module);
  else
    irv_bisection_note(b, "%.*s", (int)strcspn(irv_buffer_text(&why), "\n"), why.data);
  char *pass = irv_log_last_pass(log);
  if (subject && validation.findings.count)
    offer_reduced(&d, irv_finding_copy(validation.findings.items[0]), *subject, pass);
  free(pass);
  irv_findings_free(&validation.findings);
  irv_subject_close(subject);
  irv_buffer_free(&why);
  free(path);
  finish(&d);
}
