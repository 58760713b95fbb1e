#include "driver/triage/attribution.h"

#include "driver/judge/load.h"
#include "driver/judge/new_finding.h"
#include "driver/subject/pipeline_text.h"
#include "driver/triage/blame.h"

// How many of a departure's passes are tried alone. Each try is a run of opt.
enum { LIKELIEST_PASSES = 3 };

// The solver's work on whether a plugin has a fault beside one of LLVM's.
static const double seconds_for_a_plugin = 2;

void irv_attribution_free(irv_attribution *attribution) {
  irv_schema_free(&irv_named_texts_schema, &attribution->stock_pipelines);
}

static bool runs(irv_subject stock, const char *passes) {
  irv_buffer ignored = {0};
  stock.spec.passes = passes;
  const bool ok = irv_subject_try(&stock, &ignored);
  irv_buffer_free(&ignored);
  return ok;
}

// opt runs this before any loop pass, unasked, and it is known to leave wrong debug values.
static const char implied_pass[] = "loop-simplify";

// A plugin's passes are those that opt does not know without it.
static char *stock_pipeline(const irv_subject *stock, const char *pipeline) {
  if (runs(*stock, pipeline)) return irv_strdup(pipeline);
  irv_paths leaves = {0}, unknown = {0};
  irv_pipeline_leaves(pipeline, &leaves);
  for (size_t i = 0; i < leaves.count; i++) {
    char *name = irv_pipeline_only_pass(leaves.items[i]);
    if (name && (leaves.count == 1 || !runs(*stock, leaves.items[i])))
      IRV_PUSH(unknown, irv_strdup(name));
    free(name);
  }
  char *rest = irv_pipeline_without(pipeline, &unknown);
  if (!*rest) irv_finding_set_copy(&rest, implied_pass);
  if (!runs(*stock, rest)) irv_finding_set(&rest, NULL);
  irv_paths_free(&leaves);
  irv_paths_free(&unknown);
  return rest;
}

bool irv_without_plugins(irv_attribution *attribution, const irv_subject *subject,
                         irv_subject *stock) {
  const char *pipeline = subject->spec.passes;
  if (!subject->spec.plugins.count || !pipeline) return false;
  *stock = *subject;
  stock->spec.plugins = (irv_paths){0};
  irv_named_texts *known = &attribution->stock_pipelines;
  if (!irv_schema_find(&irv_named_texts_schema, known, pipeline))
    IRV_PUSH(*known, (irv_named_text){irv_strdup(pipeline), stock_pipeline(stock, pipeline)});
  const irv_named_text *entry = irv_schema_find(&irv_named_texts_schema, known, pipeline);
  stock->spec.passes = entry->text;
  return entry->text != NULL;
}

static const irv_function *definition_in_text(const irv_fault *fault, irv_context *context,
                                              const char *text) {
  irv_buffer ignored = {0};
  const irv_module *module = irv_load_text(context, text, "", fault->subject.llvm, &ignored);
  irv_buffer_free(&ignored);
  const irv_function *function = module ? irv_module_find_function(module, fault->function) : NULL;
  return function && function->first ? function : NULL;
}

// Says whether what the subject made of a function is wrong even against what LLVM alone made. The
// finding then tells of that.
static bool plugin_adds_a_fault(const irv_fault *fault, irv_context *context, irv_finding *with,
                                const irv_finding *without) {
  if (with->kind != IRV_FINDING_WRONG || !fault->function) return false;
  const irv_pair pair = {definition_in_text(fault, context, with->files[IRV_FILE_SOURCE]),
                         definition_in_text(fault, context, with->files[IRV_FILE_TARGET])};
  const irv_function *stock = definition_in_text(fault, context, without->files[IRV_FILE_TARGET]);
  irv_refine_options options = fault->refine;
  options.llvm = fault->subject.llvm;
  options.local_view = fault->subject.local_view;
  options.rungs = options.thorough ? IRV_RUNGS_ALL : IRV_RUNGS_CHEAP;
  options.timeout = seconds_for_a_plugin;
  irv_refine_result result;
  if (!pair.source || !pair.target || !stock ||
      !irv_pair_adds_a_fault(fault->oracle, &pair, stock, &options, &result))
    return false;
  irv_finding_take_evidence(with, &result);
  irv_refine_result_free(&result);
  return true;
}

static bool shows_alone(const irv_fault *fault, const char *pass, irv_module *module) {
  irv_fault alone = *fault;
  alone.subject.spec.passes = pass;
  return irv_fault_shows(&alone, module);
}

// Returns, on the heap, the bare name of the pass that makes an instance of a departure, or NULL.
static char *pass_behind(const irv_attribution *attribution, const irv_fault *fault,
                         irv_module *module) {
  const char *pipeline = fault->subject.spec.passes;
  const irv_departure *departure = fault->departure;
  module = irv_fault_extract(fault, module);
  size_t tries = 0;
  for (const char *const *pass = departure->passes; *pass && tries < LIKELIEST_PASSES; pass++) {
    if (!irv_pipeline_has(pipeline, *pass) && !irv_pipeline_has_bundle(pipeline)) continue;
    if (shows_alone(fault, *pass, module)) return irv_strdup(*pass);
    tries++;
  }
  irv_module *before;
  char *blamed = attribution->may_blame ? irv_blame(fault, module, &before) : NULL;
  char *name = blamed ? irv_pipeline_only_pass(blamed) : NULL;
  free(blamed);
  return name;
}

static void recognise_departure(const irv_attribution *attribution, irv_fault fault,
                                irv_context *context, irv_finding *finding) {
  const char *pipeline = fault.subject.spec.passes;
  fault.keeps_departure = true;
  if (!pipeline || !(fault.departure = irv_departure_of_cause(finding))) return;
  char *pass = irv_pipeline_only_pass(pipeline);
  irv_module *module = pass ? NULL : irv_load_source(context, finding, fault.subject.llvm);
  if (module) pass = pass_behind(attribution, &fault, module);
  if (pass && irv_departure_is_made_by(fault.departure, pass, fault.subject.llvm)) {
    irv_finding_set_copy(&finding->pass, pass);
    irv_finding_set_copy(&finding->departure, fault.departure->name);
    irv_finding_set_copy(&finding->signature, irv_cause_phrase(finding->cause_kind));
    irv_finding_set(&finding->symptom, NULL);
  }
  free(pass);
}

void irv_attribute(irv_attribution *attribution, const irv_subject *subject, irv_finding *finding) {
  if (subject->kind != IRV_SUBJECT_OPT || finding->kind == IRV_FINDING_INTERNAL) return;
  irv_context *context = irv_context_create();
  irv_fault fault = irv_fault_of(finding, subject, attribution->oracle);
  fault.severity = finding->severity;
  double work = 0; // so that no clock decides
  fault.refine.work = &work;
  irv_subject stock;
  if (irv_without_plugins(attribution, subject, &stock) &&
      (finding->kind == IRV_FINDING_DEBUG_VALUE || strcmp(stock.spec.passes, implied_pass) != 0 ||
       irv_pipeline_has(subject->spec.passes, implied_pass))) {
    fault.subject = stock;
    irv_module *module = irv_load_source(context, finding, subject->llvm);
    irv_finding *without = module ? irv_fault_find(&fault, module) : NULL;
    finding->plugin_differs = without && plugin_adds_a_fault(&fault, context, finding, without);
    finding->without_plugin = without && !finding->plugin_differs;
    irv_finding_destroy(without);
  }
  if (!subject->spec.plugins.count || finding->without_plugin)
    recognise_departure(attribution, fault, context, finding);
  irv_context_destroy(context);
}
