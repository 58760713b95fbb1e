#include "driver/triage/sign.h"

#include "corpus/store/shape.h"
#include "corpus/store/signature.h"
#include "driver/judge/load.h"

// A finding's "grouping": the edition of the rules that signed it. The first had no such member.
enum { GROUPING = 2 };

static const double solver_seconds = 1;

static const irv_function *failing_function(const irv_finding *finding, const irv_module *module) {
  const irv_function *named =
      finding->function ? irv_module_find_function(module, finding->function) : NULL;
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
  return irv_refine(fault->oracle, pair->source, pair->target, &options);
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

// A function of either side, whose attributes are on trial.
typedef struct suspect {
  const irv_function *before;
  irv_function *after;
} suspect;

static void acquit_at(const irv_fault *fault, const irv_pair *pair, suspect s, irv_attr_place place,
                      uint32_t index) {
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
static void acquit_attributes(const irv_fault *fault, const irv_pair *pair) {
  IRV_FOR_EACH_FUNCTION (after, pair->target->global.module) {
    const irv_function *before = after->first && after->global.value.name
                                     ? irv_pair_in(after, pair->source->global.module).target
                                     : NULL;
    if (!before) continue;
    const suspect s = {before, after};
    acquit_at(fault, pair, s, IRV_ON_FUNCTION, 0);
    for (uint32_t i = 0; i < after->num_arguments; i++)
      acquit_at(fault, pair, s, IRV_ON_PARAMETER, i);
    acquit_at(fault, pair, s, IRV_ON_RESULT, 0);
  }
}

// Returns the finding's function and, for wrong code, what became of it. Either may be NULL.
static irv_pair load_pair(irv_context *context, const irv_finding *finding, unsigned llvm) {
  irv_buffer ignored = {0};
  const irv_module *source =
      irv_load_text(context, finding->files[IRV_FILE_SOURCE], "", llvm, &ignored);
  const char *text = finding->kind == IRV_FINDING_WRONG ? finding->files[IRV_FILE_TARGET] : NULL;
  const irv_module *target = text ? irv_load_text(context, text, "", llvm, &ignored) : NULL;
  irv_buffer_free(&ignored);
  const irv_function *function = source ? failing_function(finding, source) : NULL;
  return function && target ? irv_pair_in(function, target) : (irv_pair){function};
}

static char *signature_of(const irv_fault *fault, const irv_pair *pair, const char *cause) {
  if (cause) return irv_strdup(cause);
  char *signature = irv_signature_of(pair->source, pair->target);
  if (!pair->target || !strstr(signature, " inferred, ")) return signature;
  free(signature);
  acquit_attributes(fault, pair);
  return irv_signature_of(pair->source, pair->target);
}

void irv_sign(irv_finding *finding, const irv_fault *fault) {
  irv_context *context = irv_context_create();
  const irv_pair pair = load_pair(context, finding, fault->subject.llvm);
  if (pair.source) {
    irv_finding_set(&finding->signature,
                    signature_of(fault, &pair, irv_json_get_text(finding->details, "cause")));
    irv_json_set_text(finding->details, "footprint", irv_footprint_of(pair.source).digits);
    irv_json_set_count(finding->details, "grouping", GROUPING);
  }
  irv_context_destroy(context);
}

static bool has_old_signature(const irv_finding *finding) {
  return finding->kind == IRV_FINDING_WRONG && finding->reduced &&
         finding->files[IRV_FILE_SOURCE] &&
         irv_json_get_count(finding->details, "grouping") < GROUPING;
}

static unsigned release_of(const irv_finding *finding) {
  const char *version = irv_json_get_text(json_object_get(finding->details, "versions"), "subject");
  const unsigned long major =
      version ? strtoul(version + strcspn(version, "0123456789"), NULL, 10) : 0;
  return major >= IRV_LLVM_OLDEST && major < IRV_LLVM_NEWEST ? (unsigned)major : IRV_LLVM_NEWEST;
}

// The stored pair is judged again, so the subject need not be at hand.
static void sign_anew(irv_finding *finding, irv_oracle *oracle) {
  const irv_subject subject = {.llvm = release_of(finding), .local_view = true};
  irv_fault fault = irv_fault_of(finding, &subject, oracle);
  fault.refine.rungs = IRV_RUNGS_ALL;
  irv_context *context = irv_context_create();
  const irv_pair pair = load_pair(context, finding, subject.llvm);
  if (pair.target) {
    irv_refine_result result = judge(&fault, &pair);
    irv_finding_set(&finding->signature, signature_of(&fault, &pair, result.cause));
    irv_refine_result_free(&result);
  }
  irv_context_destroy(context);
}

bool irv_known_load(const char *folder, irv_findings *known, irv_buffer *error) {
  if (!irv_findings_load(folder, known, error)) return false;
  irv_oracle *oracle = irv_oracle_create();
  for (size_t i = 0, count = known->count; i < count; i++) {
    if (!has_old_signature(known->items[i])) continue;
    irv_finding *copy = irv_finding_copy(known->items[i]);
    sign_anew(copy, oracle);
    IRV_PUSH(*known, copy);
  }
  irv_oracle_destroy(oracle);
  return true;
}
