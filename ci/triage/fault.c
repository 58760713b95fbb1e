#include "ci/triage/fault.h"

#include "ir/core/clone.h"

static const double hurried_seconds = 0.4, solver_seconds_a_candidate = 0.5;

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

static void sift(irv_exam *exam) {
  search *s = exam->data;
  for (size_t i = 0; !s->found && i < exam->findings.count; i++) {
    irv_finding *finding = exam->findings.items[i];
    const char *signature = s->fault->signature;
    const bool is_same =
        finding->kind == s->fault->kind && (!signature || !strcmp(finding->signature, signature));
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

static bool judge_nothing(irv_exam *exam, const irv_pair *pair, irv_refine_result *result) {
  (void)exam, (void)pair, (void)result;
  return false;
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
  const bool needs_oracle = kind == IRV_FINDING_WRONG || kind == IRV_FINDING_INTERNAL;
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
                   .judge = needs_oracle ? NULL : judge_nothing,
                   .tell = note_refusal};
  irv_examine(&exam, batch, (irv_piece){0, batch->count, batch->module});
  sift(&exam);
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

irv_module *irv_fault_reduce(const irv_fault *fault, const irv_module *module, const char *function,
                             void (*improved)(void *data, const irv_module *module)) {
  reduction r = {irv_fault_hurried(fault), improved};
  r.fault.refine.timeout = IRV_MIN(fault->refine.timeout, solver_seconds_a_candidate);
  const irv_reduce_options options = {
      &r, shows, first_to_show, improved ? pass_on : NULL, go_on, function, fault->subject.llvm};
  return irv_reduce(module, &options);
}
