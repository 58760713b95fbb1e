#include "driver/triage/fault.h"

#include "driver/triage/witness.h"
#include "ir/core/clone.h"

static const double hurried_seconds = 0.4, solver_seconds_a_candidate = 0.5;
// The work of running and testing the subject, where that is counted.
static const double work_a_run = 0.03, work_an_instruction = 5e-5;

bool irv_is_grouped_by_shape(irv_finding_kind kind) {
  return kind == IRV_FINDING_WRONG || kind == IRV_FINDING_HANG || kind == IRV_FINDING_CODEGEN ||
         kind == IRV_FINDING_UNSTABLE || kind == IRV_FINDING_INTERNAL;
}

irv_fault irv_fault_of(const irv_finding *finding, const irv_subject *subject, irv_oracle *oracle) {
  irv_fault fault = {*subject, finding->kind,
                     irv_is_grouped_by_shape(finding->kind) ? NULL : finding->signature, oracle,
                     irv_refine_defaults()};
  const json_t *how = json_object_get(finding->details, "oracle");
  const char *by = irv_json_get_text(how, "by");
  if (by && !strcmp(by, irv_rung_name(IRV_RUNG_TESTING))) fault.refine.rungs = IRV_RUNGS_CHEAP;
  fault.refine.undef = irv_json_get_bool(how, "undef");
  fault.refine.thorough = irv_json_get_bool(how, "thorough");
  fault.refine.seed = irv_json_get_count(how, "seed");
  fault.refine.unroll = (unsigned)irv_json_get_count(how, "unroll");
  return fault;
}

irv_fault irv_fault_hurried(const irv_fault *fault) {
  irv_fault hurried = *fault;
  if (fault->kind == IRV_FINDING_HANG)
    hurried.subject.timeout = IRV_MIN(fault->subject.timeout, hurried_seconds);
  return hurried;
}

typedef struct search {
  const irv_fault *fault;
  irv_buffer *refusal; // if set, other faults count too
  irv_finding *found;
} search;

static bool source_never_returns(const irv_finding *finding) {
  return strstr(finding->message, "the source never returns");
}

static void sift(irv_exam *exam) {
  search *s = exam->data;
  for (size_t i = 0; !s->found && i < exam->findings.count; i++) {
    irv_finding *finding = exam->findings.items[i];
    const char *signature = s->fault->signature;
    const bool is_same = finding->kind == s->fault->kind &&
                         (!signature || !strcmp(finding->signature, signature)) &&
                         !(s->fault->source_ends && source_never_returns(finding));
    if (!is_same && !(s->refusal && finding->kind <= IRV_FINDING_CODEGEN)) continue;
    s->found = finding;
    exam->findings.items[i] = NULL;
  }
  irv_findings_free(&exam->findings);
}

static bool until_found(irv_exam *exam, size_t done, size_t next) {
  (void)done, (void)next;
  const search *s = exam->data;
  sift(exam);
  return !s->found && (!s->fault->pulse || s->fault->pulse(s->fault->data));
}

static bool judge(irv_exam *exam, const irv_pair *pair, irv_refine_result *result) {
  const irv_fault *fault = ((search *)exam->data)->fault;
  if (fault->kind != IRV_FINDING_WRONG && fault->kind != IRV_FINDING_INTERNAL) return false;
  return (fault->witness && irv_witness_refutes(fault->witness, pair, &exam->refine, result)) ||
         irv_pair_judge(exam->oracle, pair, &exam->refine, result);
}

static void note_refusal(irv_exam *exam, const irv_pair *pair, const irv_refine_result *result,
                         bool changed) {
  (void)pair, (void)changed;
  irv_buffer *refusal = ((search *)exam->data)->refusal;
  if (refusal && !refusal->size && result->verdict == IRV_VERDICT_UNSUPPORTED)
    irv_buffer_printf(refusal, "unsupported: %s", result->reason);
}

static irv_finding *find_in(const irv_fault *fault, const irv_batch *batch, irv_buffer *refusal) {
  const irv_finding_kind kind = fault->kind;
  search s = {fault, refusal};
  irv_exam exam = {&fault->subject,
                   .oracle = fault->oracle,
                   .refine = fault->refine,
                   .twice = kind == IRV_FINDING_UNSTABLE,
                   .survival_cases =
                       kind == IRV_FINDING_DEBUG_LOC || kind == IRV_FINDING_METADATA ? SIZE_MAX : 0,
                   .is_brief = true,
                   .data = &s,
                   .at = until_found,
                   .judge = judge,
                   .tell = note_refusal};
  irv_examine(&exam, batch, (irv_piece){0, batch->count, batch->module});
  sift(&exam);
  if (fault->refine.work)
    *fault->refine.work +=
        s.found && kind == IRV_FINDING_HANG
            ? fault->subject.timeout
            : work_a_run + work_an_instruction * (double)irv_count_instructions(batch->module);
  if (s.found && fault->witness)
    irv_witness_read(fault->witness, batch->module, s.found->counterexample);
  return s.found;
}

irv_finding *irv_fault_find(const irv_fault *fault, irv_module *module) {
  return irv_fault_find_any(fault, module, NULL);
}

irv_finding *irv_fault_find_any(const irv_fault *fault, irv_module *module, irv_buffer *refusal) {
  irv_batch batch;
  irv_batch_of_whole(&batch, module);
  irv_finding *found = find_in(fault, &batch, refusal);
  irv_batch_free(&batch);
  return found;
}

bool irv_fault_shows(const irv_fault *fault, irv_module *module) {
  irv_finding *found = irv_fault_find(fault, module);
  irv_finding_destroy(found);
  return found != NULL;
}

typedef struct reduction {
  irv_fault fault;
  void (*improved)(void *data, const irv_module *module);
} reduction;

static bool shows(void *data, irv_module *module) {
  return irv_fault_shows(&((reduction *)data)->fault, module);
}

static size_t first_to_show(void *data, irv_module *module, irv_function *const *variants,
                            size_t count) {
  irv_batch batch;
  irv_batch_init(&batch, module);
  for (size_t i = 0; i < count; i++) irv_batch_add(&batch, variants[i]);
  irv_finding *found = find_in(&((reduction *)data)->fault, &batch, NULL);
  const irv_function *variant =
      found && found->function ? irv_module_find_function(module, found->function) : NULL;
  size_t index = 0;
  while (index < count && variants[index] != variant) index++;
  irv_finding_destroy(found);
  irv_batch_free(&batch);
  return index;
}

static void pass_on(void *data, const irv_module *module) {
  const reduction *r = data;
  if (r->improved) r->improved(r->fault.data, module);
}

static bool go_on(void *data) {
  const irv_fault *fault = &((reduction *)data)->fault;
  return !fault->pulse || fault->pulse(fault->data);
}

static irv_value *value_of(void *data, const irv_value *value) {
  return irv_witness_value(((reduction *)data)->fault.witness, value);
}

static irv_module *reduce_by(reduction *r, const irv_module *module, const char *function) {
  const irv_reduce_options options = {r,
                                      shows,
                                      first_to_show,
                                      r->improved ? pass_on : NULL,
                                      r->fault.witness ? value_of : NULL,
                                      go_on,
                                      function,
                                      r->fault.subject.llvm};
  return irv_reduce(module, &options);
}

irv_module *irv_fault_reduce(const irv_fault *fault, const irv_module *module, const char *function,
                             void (*improved)(void *data, const irv_module *module)) {
  reduction r = {irv_fault_hurried(fault), improved};
  if (fault->kind != IRV_FINDING_WRONG) return reduce_by(&r, module, function);
  // A counterexample knows values by their names, so each must have one.
  irv_module *named = irv_module_clone(module);
  IRV_FOR_EACH_FUNCTION (each, named) {
    if (each->first) irv_rename_locals(each);
  }
  irv_witness witness = {0};
  r.fault.witness = &witness;
  irv_finding *first = irv_fault_find(&r.fault, named);
  if (first) module = named;
  // An endless loop makes a poor example, and each of its variants is slow to test.
  r.fault.source_ends = first && !source_never_returns(first);
  irv_finding_destroy(first);
  // Most of the way needs only the known input. The solver is left for what is small by then.
  r.fault.refine.rungs = IRV_RUNGS_CHEAP;
  r.fault.refine.timeout = IRV_MIN(fault->refine.timeout, solver_seconds_a_candidate);
  irv_module *reduced = reduce_by(&r, module, function);
  if (fault->refine.rungs != IRV_RUNGS_CHEAP) {
    irv_module *halfway = reduced;
    r.fault.refine.rungs = fault->refine.rungs;
    reduced = reduce_by(&r, halfway, function);
    irv_module_destroy(halfway);
  }
  irv_witness_free(&witness);
  irv_module_destroy(named);
  return reduced;
}

irv_finding *irv_fault_confirm(const irv_fault *fault, irv_module *module) {
  irv_fault in_full = *fault;
  in_full.refine.rungs = IRV_RUNGS_ALL;
  irv_finding *found = irv_fault_find(&in_full, module);
  in_full.refine.thorough = true;
  return found || fault->refine.thorough ? found : irv_fault_find(&in_full, module);
}
