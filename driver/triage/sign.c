#include "driver/triage/sign.h"

#include "corpus/store/finding_folder.h"
#include "corpus/store/shape.h"
#include "corpus/store/signature.h"
#include "driver/judge/load.h"
#include "driver/judge/new_finding.h"

// A finding's "grouping": the edition of the rules that signed it. The first had no such member.
// The third added the symptom.
enum { GROUPING = 3 };

static const double solver_seconds = 1;

static const irv_function *failing_function(const irv_finding *finding, const irv_module *module) {
  const char *name = irv_finding_stored_function(finding);
  const irv_function *named = name ? irv_module_find_function(module, name) : NULL;
  if (named) return named;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->first) return function;
  }
  return NULL;
}

static irv_refine_result judge(const irv_fault *fault, const irv_pair *pair) {
  irv_refine_options options = fault->refine;
  options.llvm = fault->subject.llvm;
  options.local_view = fault->subject.local_view;
  options.timeout = IRV_MIN(options.timeout, solver_seconds);
  irv_counterexample *input = irv_counterexample_read(fault->input, NULL);
  options.replay = input;
  const irv_refine_result result = irv_refine(fault->oracle, pair->source, pair->target, &options);
  irv_counterexample_free(input);
  return result;
}

static bool is_wrong(const irv_fault *fault, const irv_pair *pair) {
  irv_refine_result result = judge(fault, pair);
  irv_refine_result_free(&result);
  return result.verdict == IRV_VERDICT_WRONG;
}

static const irv_attr_set *attrs_at(const irv_function *function, irv_attr_place place,
                                    uint32_t index) {
  const irv_attr_list *list = function->global.props.attrs;
  if (place == IRV_ON_PARAMETER) return irv_attrs_of_parameter(list, index);
  return place == IRV_ON_RESULT ? irv_attrs_of_result(list) : irv_attrs_of_function(list);
}

// A function on both sides, whose inferred attributes may be at fault.
typedef struct inference {
  const irv_function *before;
  irv_function *after;
} inference;

static void undo_harmless_at(const irv_fault *fault, const irv_pair *pair, inference s,
                             irv_attr_place place, uint32_t index) {
  irv_context *context = s.after->global.module->context;
  const irv_attr_list **attrs = &s.after->global.props.attrs;
  const irv_attr_set *inferred = attrs_at(s.after, place, index);
  for (uint32_t i = 0; inferred && i < inferred->count; i++) {
    const irv_attr_kind kind = inferred->items[i].kind;
    if (kind == IRV_ATTR_STRING) continue;
    const irv_attr *had = irv_attr_find(attrs_at(s.before, place, index), kind);
    const irv_attr_set *without =
        irv_attr_set_remove(context, attrs_at(s.after, place, index), kind);
    const irv_attr_list *with = *attrs;
    *attrs = irv_attr_list_with(context, with, place, index,
                                had ? irv_attr_set_add(context, without, *had) : without);
    if (*attrs != with && !is_wrong(fault, pair)) *attrs = with;
  }
}

// A pass infers many attributes at once. This takes back those without which it is still wrong.
static void undo_harmless_inferences(const irv_fault *fault, const irv_pair *pair) {
  IRV_FOR_EACH_FUNCTION (after, pair->target->global.module) {
    const irv_function *before = after->first && after->global.value.name
                                     ? irv_pair_in(after, pair->source->global.module).target
                                     : NULL;
    if (!before) continue;
    const inference s = {before, after};
    undo_harmless_at(fault, pair, s, IRV_ON_FUNCTION, 0);
    for (uint32_t i = 0; i < after->num_arguments; i++)
      undo_harmless_at(fault, pair, s, IRV_ON_PARAMETER, i);
    undo_harmless_at(fault, pair, s, IRV_ON_RESULT, 0);
  }
}

// Returns the finding's function and, for wrong code, what became of it. Either may be NULL.
static irv_pair load_pair(irv_context *context, const irv_finding *finding, unsigned llvm) {
  irv_buffer ignored = {0};
  const irv_module *source = irv_load_source(context, finding, llvm);
  const bool has_target =
      finding->kind == IRV_FINDING_WRONG || finding->kind == IRV_FINDING_SUSPECT;
  const char *text = has_target ? finding->files[IRV_FILE_TARGET] : NULL;
  const irv_module *target = text ? irv_load_text(context, text, "", llvm, &ignored) : NULL;
  irv_buffer_free(&ignored);
  const irv_function *function = source ? failing_function(finding, source) : NULL;
  return function && target ? irv_pair_in(function, target) : (irv_pair){function};
}

// One cause is one bug, whatever it does to the code and however that shows.
static void sign_pair(irv_finding *finding, const irv_fault *fault, const irv_pair *pair) {
  if (finding->cause) {
    irv_finding_set_copy(&finding->signature, finding->cause);
    irv_finding_set(&finding->symptom, NULL);
    return;
  }
  if (pair->target && finding->kind == IRV_FINDING_WRONG) undo_harmless_inferences(fault, pair);
  irv_finding_set(&finding->signature, irv_signature_of(pair->source, pair->target));
}

void irv_sign(irv_finding *finding, const irv_fault *fault) {
  finding->grouping = GROUPING;
  if (!irv_is_grouped_by_code(finding->kind) || finding->global) return;
  irv_context *context = irv_context_create();
  const irv_pair pair = load_pair(context, finding, fault->subject.llvm);
  if (pair.source) {
    irv_fault own = *fault;
    own.input = finding->files[IRV_FILE_INPUT];
    sign_pair(finding, &own, &pair);
    irv_finding_set_copy(&finding->footprint, irv_footprint_of(pair.source).digits);
  }
  irv_context_destroy(context);
}

static unsigned release_of(const irv_finding *finding) {
  const char *version = finding->versions.subject;
  const unsigned long major =
      version ? strtoul(version + strcspn(version, "0123456789"), NULL, 10) : 0;
  return major >= IRV_LLVM_OLDEST && major <= UINT16_MAX ? (unsigned)major : IRV_LLVM_DEFAULT;
}

// The stored pair is judged again, so the subject need not be at hand.
static bool rejudge(irv_finding *finding, irv_oracle *oracle) {
  const irv_subject subject = {.llvm = release_of(finding), .local_view = true};
  irv_fault fault = irv_fault_of(finding, &subject, oracle);
  fault.refine.rungs = IRV_RUNGS_ALL;
  fault.refine.seek_worst = true;
  irv_context *context = irv_context_create();
  const irv_pair pair = load_pair(context, finding, subject.llvm);
  irv_refine_result result = pair.target ? judge(&fault, &pair) : (irv_refine_result){0};
  if (result.verdict == IRV_VERDICT_WRONG) {
    finding->severity = result.severity;
    irv_finding_set_copy(&finding->symptom, irv_symptom_of(result.difference));
    irv_finding_set_copy(&finding->cause, result.cause);
    if (finding->reduced) sign_pair(finding, &fault, &pair);
  }
  irv_refine_result_free(&result);
  irv_context_destroy(context);
  return result.verdict == IRV_VERDICT_WRONG;
}

// Release 0.1.0 told how a crash ended, and how machine code differed, only in the message.
static bool read_symptom(irv_finding *finding) {
  static const char *const endings[] = {"the subject died of ", "the subject exited with "};
  for (size_t i = 0; i < IRV_COUNT_OF(endings); i++) {
    if (strncmp(finding->message, endings[i], strlen(endings[i])) != 0) continue;
    const char *ending = finding->message + strlen(endings[i]), *remark = strstr(ending, " (");
    finding->symptom =
        irv_format("%.*s", (int)(remark ? (size_t)(remark - ending) : strlen(ending)), ending);
  }
  if (finding->kind == IRV_FINDING_CODEGEN)
    irv_finding_set_copy(&finding->symptom, irv_symptom_of(IRV_DIFFERENCE_VALUE));
  return finding->symptom != NULL;
}

// Returns a finding of an earlier edition as today's rules would sign it, or NULL if they agree.
static irv_finding *signed_anew(const irv_finding *old, irv_oracle *oracle) {
  if (old->grouping >= GROUPING || old->symptom || old->global || old->departure) return NULL;
  irv_finding *copy = irv_finding_copy(old);
  if (old->kind == IRV_FINDING_WRONG ? rejudge(copy, oracle) : read_symptom(copy)) return copy;
  irv_finding_destroy(copy);
  return NULL;
}

bool irv_known_load(const char *folder, irv_known *known, irv_buffer *error) {
  irv_paths damaged = {0};
  const bool ok = irv_findings_load(folder, &known->findings, &damaged, error);
  for (size_t i = 0; i < damaged.count; i++)
    fprintf(stderr, "irvet: not taken as known: %s\n", damaged.items[i]);
  irv_paths_free(&damaged);
  // A folder of findings alone has no summary, and so makes no open verdict known.
  irv_buffer ignored = {0};
  irv_summary_load(folder, &known->summary, &ignored);
  irv_buffer_free(&ignored);
  irv_oracle *oracle = irv_oracle_create();
  for (size_t i = 0, count = known->findings.count; i < count; i++) {
    irv_finding *copy = signed_anew(known->findings.items[i], oracle);
    if (copy) IRV_PUSH(known->findings, copy);
  }
  irv_oracle_destroy(oracle);
  return ok;
}
