#include "driver/triage/fault.h"

#include "driver/extract.h"
#include "driver/judge/load.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/inst_query.h"

static const double hurried_seconds = 0.4, solver_seconds_a_candidate = 0.5,
                    search_seconds_a_candidate = 0.05, solver_seconds_an_effect = 0.2;
// The work of running and testing the subject, where that is counted.
static const double work_a_run = 0.03, work_an_instruction = 5e-5;

irv_fault irv_fault_of(const irv_finding *finding, const irv_subject *subject, irv_oracle *oracle) {
  const bool has_message = !irv_is_grouped_by_code(finding->kind) || finding->global;
  irv_fault fault = {*subject,
                     finding->kind,
                     has_message ? finding->signature : NULL,
                     finding->symptom,
                     irv_finding_stored_function(finding),
                     .outside_bodies = finding->global != NULL,
                     .oracle = oracle,
                     .refine = irv_refine_defaults(),
                     .input = finding->files[IRV_FILE_INPUT]};
  if (finding->oracle.by == IRV_RUNG_TESTING) fault.refine.rungs = IRV_RUNGS_CHEAP;
  fault.refine.undef = finding->oracle.undef;
  fault.refine.thorough = finding->oracle.thorough;
  fault.refine.seed = finding->oracle.seed;
  fault.refine.unroll = finding->oracle.unroll;
  return fault;
}

irv_module *irv_load_source(irv_context *context, const irv_finding *finding, unsigned llvm) {
  const char *text = finding->files[IRV_FILE_SOURCE];
  irv_buffer ignored = {0};
  irv_module *module = text ? irv_load_text(context, text, "", llvm, &ignored) : NULL;
  irv_buffer_free(&ignored);
  return module;
}

irv_module *irv_fault_extract(const irv_fault *fault, irv_module *module) {
  if (!fault->function || !irv_module_find_function(module, fault->function)) return module;
  return irv_extract_named(module, irv_intern_text(module->context, fault->function));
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

static bool is_the_fault(const irv_fault *fault, const irv_finding *finding) {
  // A suspect that a smaller case confirms is still the fault.
  const bool is_confirmed =
      fault->kind == IRV_FINDING_SUSPECT && finding->kind == IRV_FINDING_WRONG;
  if (finding->kind != fault->kind && !is_confirmed) return false;
  if (fault->outside_bodies != (finding->global != NULL)) return false;
  if (fault->signature && strcmp(finding->signature, fault->signature) != 0) return false;
  if (fault->signature && fault->symptom &&
      !(finding->symptom && !strcmp(finding->symptom, fault->symptom)))
    return false;
  if (fault->severity && finding->severity > fault->severity) return false;
  if (fault->keeps_departure && irv_departure_of_cause(finding) != fault->departure) return false;
  return !fault->source_ends || finding->difference != IRV_DIFFERENCE_SOURCE_NEVER_RETURNS;
}

static bool is_grave(irv_finding_kind kind) {
  return kind == IRV_FINDING_WRONG || kind == IRV_FINDING_CRASH || kind == IRV_FINDING_HANG ||
         kind == IRV_FINDING_INVALID || kind == IRV_FINDING_CODEGEN;
}

static void sift(irv_validation *validation) {
  search *s = validation->data;
  for (size_t i = 0; !s->found && i < validation->findings.count; i++) {
    irv_finding *finding = validation->findings.items[i];
    if (!is_the_fault(s->fault, finding) && !(s->refusal && is_grave(finding->kind))) continue;
    s->found = finding;
    validation->findings.items[i] = NULL;
  }
  irv_findings_free(&validation->findings);
}

static bool until_found(irv_validation *validation, size_t done, size_t next) {
  (void)next;
  const search *s = validation->data;
  sift(validation);
  // The first case is judged even when time is up, or the best so far could not be confirmed.
  return !s->found && (!s->fault->heartbeat || s->fault->heartbeat(s->fault->data) || !done);
}

static bool is_of_verdict(const irv_fault *fault) {
  return !fault->outside_bodies &&
         (fault->kind == IRV_FINDING_WRONG || fault->kind == IRV_FINDING_SUSPECT ||
          fault->kind == IRV_FINDING_INTERNAL);
}

static bool may_run_long(const irv_function *function) {
  irv_function_number(function);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_function *callee = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
      if (callee && callee->first) return true;
    }
    for (uint32_t i = 0; i < irv_inst_num_successors(block->last); i++)
      if (irv_inst_successor(block->last, i)->value.index <= block->value.index) return true;
  }
  return false;
}

static bool judge(irv_validation *validation, const irv_pair *pair, irv_refine_result *result) {
  const irv_fault *fault = ((search *)validation->data)->fault;
  if (!is_of_verdict(fault) || (fault->function ? strcmp(fault->function, irv_pair_name(pair)) != 0
                                                : !irv_pair_may_fail(pair, &validation->refine)))
    return false;
  validation->refine.hasty = fault->refine.hasty && may_run_long(pair->source);
  return irv_pair_judge(validation->oracle, pair, &validation->refine, result);
}

static void note_refusal(irv_validation *validation, const irv_pair *pair,
                         const irv_refine_result *result, bool changed) {
  (void)pair, (void)changed;
  irv_buffer *refusal = ((search *)validation->data)->refusal;
  if (refusal && !refusal->size && result->verdict == IRV_VERDICT_UNSUPPORTED)
    irv_buffer_printf(refusal, "unsupported: %s", result->reason);
}

static irv_finding *find_in(const irv_fault *fault, const irv_batch *batch, irv_buffer *refusal) {
  const irv_finding_kind kind = fault->kind;
  // A name that is not UTF-8 is stored with escapes, and then names nothing.
  irv_fault present = *fault;
  if (fault->function && !irv_module_find_function(batch->module, fault->function))
    present.function = NULL;
  search s = {&present, refusal};
  irv_validation validation = {&fault->subject,
                               .oracle = fault->oracle,
                               .refine = fault->refine,
                               .twice = kind == IRV_FINDING_UNSTABLE,
                               .survival_cases = irv_is_of_metadata(kind) ? SIZE_MAX : 0,
                               .debug_inputs =
                                   kind == IRV_FINDING_DEBUG_VALUE ? IRV_DEFAULT_DEBUG_INPUTS : 0,
                               .debug_function = present.function,
                               .lost_variables = kind == IRV_FINDING_METADATA,
                               .frees_targets = true,
                               .data = &s,
                               .on_progress = until_found,
                               .judge = judge,
                               .on_verdict = note_refusal};
  irv_counterexample *stored = fault->current ? NULL : irv_counterexample_read(fault->input, NULL);
  validation.refine.replay = fault->current ? *fault->current : stored;
  // A milder counterexample may be the first that testing meets.
  validation.refine.seek_worst |= fault->severity != IRV_SEVERITY_NONE;
  irv_validate(&validation, batch, (irv_piece){0, batch->count, batch->module});
  sift(&validation);
  if (fault->refine.work)
    *fault->refine.work +=
        s.found && kind == IRV_FINDING_HANG
            ? fault->subject.timeout
            : work_a_run + work_an_instruction * (double)irv_count_instructions(batch->module);
  irv_counterexample_free(stored);
  if (s.found && s.found->files[IRV_FILE_INPUT] && fault->current) {
    irv_counterexample_free(*fault->current);
    *fault->current = irv_counterexample_read(s.found->files[IRV_FILE_INPUT], NULL);
  }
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
  bool only_removes_effects;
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
  return !fault->heartbeat || fault->heartbeat(fault->data);
}

static irv_value *value_of(void *data, const irv_value *value) {
  const irv_counterexample *current = *((reduction *)data)->fault.current;
  return current ? irv_counterexample_value(current, value) : NULL;
}

static irv_module *reduce_by(reduction *r, const irv_module *module, const char *function) {
  const irv_reduce_options options = {r,
                                      shows,
                                      first_to_show,
                                      r->improved ? pass_on : NULL,
                                      r->fault.current ? value_of : NULL,
                                      go_on,
                                      function,
                                      r->fault.subject.llvm,
                                      r->only_removes_effects};
  return irv_reduce(module, &options);
}

static void name_if_unnamed(irv_value *value, unsigned *number) {
  if (value->name || irv_type_is_void(value->type)) return;
  char name[24];
  snprintf(name, sizeof name, "unnamed%u", ++*number);
  irv_value_set_name_text(value, name);
}

static void name_unnamed_locals(irv_function *function) {
  unsigned number = 0;
  for (uint32_t i = 0; i < function->num_arguments; i++)
    name_if_unnamed(irv_function_argument(function, i), &number);
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) name_if_unnamed(&inst->value, &number);
  }
}

// A store or a call may be there only because testing seldom gives memory what it leaves there.
// A thorough look does, so it is taken at the few that a small case has.
static irv_module *without_idle_effects(reduction *r, irv_module *module, const char *function) {
  enum { FEWEST_EFFECTS = 3, LARGEST = 12 };
  const size_t size = irv_count_instructions(module);
  size_t effects = 0;
  IRV_FOR_EACH_FUNCTION (each, module) {
    IRV_FOR_EACH_BLOCK (block, each) {
      IRV_FOR_EACH_INST (inst, block)
        effects += !irv_inst_is_terminator(inst) && irv_inst_has_side_effects(inst);
    }
  }
  if (effects < FEWEST_EFFECTS || size > LARGEST || !go_on(r)) return module;
  reduction costly = *r;
  costly.only_removes_effects = true;
  costly.fault.refine.rungs = IRV_RUNGS_ALL;
  costly.fault.refine.thorough = true;
  costly.fault.refine.test_time = search_seconds_a_candidate;
  costly.fault.refine.timeout = IRV_MIN(r->fault.refine.timeout, solver_seconds_an_effect);
  irv_module *barer = reduce_by(&costly, module, function);
  irv_module_destroy(module);
  if (irv_count_instructions(barer) == size) return barer;
  module = reduce_by(r, barer, function);
  irv_module_destroy(barer);
  return module;
}

irv_module *irv_fault_reduce(const irv_fault *fault, const irv_module *module,
                             void (*improved)(void *data, const irv_module *module)) {
  const char *function = fault->function;
  reduction r = {irv_fault_hurried(fault), improved};
  // The reducer renames functions, and tries copies of them.
  r.fault.function = NULL;
  if (!is_of_verdict(fault)) return reduce_by(&r, module, function);
  // A counterexample knows values by their names, so each must have one.
  irv_module *named = irv_module_clone(module);
  IRV_FOR_EACH_FUNCTION (each, named) {
    if (each->first) name_unnamed_locals(each);
  }
  irv_counterexample *current = fault->current ? NULL : irv_counterexample_read(fault->input, NULL);
  if (!fault->current) r.fault.current = &current;
  irv_fault of_function = r.fault;
  of_function.function = function;
  irv_finding *first = irv_fault_find(&of_function, named);
  if (first) module = named;
  // An endless loop makes a poor example, and each of its variants is slow to test.
  r.fault.source_ends = first && first->difference != IRV_DIFFERENCE_SOURCE_NEVER_RETURNS;
  irv_finding_destroy(first);
  // Most of the way needs only the known input. The solver is left for what is small by then.
  r.fault.refine.rungs = IRV_RUNGS_CHEAP;
  r.fault.refine.timeout = IRV_MIN(fault->refine.timeout, solver_seconds_a_candidate);
  if (fault->refine.thorough) r.fault.refine.test_time = search_seconds_a_candidate;
  // An edit often makes a loop endless, and then each input costs all its fuel.
  r.fault.refine.hasty = !fault->refine.thorough;
  irv_module *reduced = reduce_by(&r, module, function);
  if (fault->refine.rungs == IRV_RUNGS_CHEAP && fault->kind == IRV_FINDING_WRONG)
    reduced = without_idle_effects(&r, reduced, function);
  if (fault->refine.rungs != IRV_RUNGS_CHEAP && go_on(&r)) {
    irv_module *halfway = reduced;
    r.fault.refine.rungs = fault->refine.rungs;
    reduced = reduce_by(&r, halfway, function);
    irv_module_destroy(halfway);
  }
  irv_counterexample_free(current);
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
