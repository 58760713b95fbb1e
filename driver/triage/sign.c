#include "driver/triage/sign.h"

#include "corpus/reduce/edits/surgery.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/shape.h"
#include "corpus/store/signature.h"
#include "driver/judge/load.h"
#include "driver/judge/new_finding.h"
#include "driver/subject/crash_log.h"
#include "driver/triage/overlooked.h"

// A finding's "grouping": the edition of the rules that signed it. The first had no such member.
// The third added the symptom. The fourth signs one step of a pass, tells the rewrites of one cause
// apart, and signs a suspect by what stood in the way.
enum { GROUPING = 4 };

static const irv_function *failing_function(const irv_finding *finding, const irv_module *module) {
  const char *name = irv_finding_stored_function(finding);
  const irv_function *named = name ? irv_module_find_function(module, name) : NULL;
  if (named) return named;
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->first) return function;
  }
  return NULL;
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
    if (*attrs != with && !irv_pair_is_wrong(fault, pair)) *attrs = with;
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

// Several bugs may have one cause. What tells them apart depends on the cause.
static void sign_by_cause(irv_finding *finding, const irv_pair *pair) {
  irv_finding_set_copy(&finding->signature, finding->cause);
  switch (finding->cause_kind) {
  // A loop or a variable is rewritten as a whole, so only the symptom hints at the faulty part.
  case IRV_CAUSE_POISON_IN_CLOSED_FORM:
  case IRV_CAUSE_POISON_IN_PROMOTED_VARIABLE: return;
  // One analysis is at fault, whichever rewrite asks it.
  case IRV_CAUSE_NONE:
  case IRV_CAUSE_NSZ_ZERO:
  case IRV_CAUSE_MINNUM_SIGNALLING: break;
  default: {
    char *rewritten = pair->target ? irv_rewritten_operations(pair->source, pair->target) : NULL;
    if (rewritten && *rewritten)
      irv_finding_set(&finding->signature, irv_format("%s; at %s", finding->cause, rewritten));
    free(rewritten);
  }
  }
  irv_finding_set(&finding->symptom, NULL);
}

// A suspect shows a limit of irvet's sooner than a bug, and any rewrite may meet that limit. Its
// reason tells first how the runs differ, and then what stood in the way.
static void sign_suspect(irv_finding *finding, const irv_function *source) {
  static const char *const turns[] = {", unless ", ", in a run ", ", on many inputs"};
  const char *obstacle = finding->message;
  for (size_t i = 0; i < IRV_COUNT_OF(turns); i++) {
    const char *turn = strstr(finding->message, turns[i]);
    if (turn && (obstacle == finding->message || turn < obstacle)) obstacle = turn + strlen(", ");
  }
  irv_insts insts = irv_insts_of(source);
  bool freezes = false;
  for (size_t i = 0; i < insts.count; i++) freezes |= insts.items[i]->op.code == IRV_OP_FREEZE;
  IRV_VEC_FREE(insts);
  char *general = irv_message_in_general(obstacle);
  irv_finding_set(&finding->signature,
                  irv_format("%s%s", general, freezes ? "; given freeze" : ""));
  irv_finding_set(&finding->symptom, NULL);
  free(general);
}

static void sign_pair(irv_finding *finding, const irv_fault *fault, const irv_pair *pair) {
  const bool is_judged = pair->target && finding->kind == IRV_FINDING_WRONG;
  if (is_judged && !finding->cause_kind && !finding->cause)
    irv_finding_set_copy(&finding->cause, irv_overlooked_rule(fault, pair, &finding->cause_kind));
  if (finding->kind == IRV_FINDING_SUSPECT) {
    sign_suspect(finding, pair->source);
  } else if (finding->cause) {
    sign_by_cause(finding, pair);
  } else {
    if (is_judged) undo_harmless_inferences(fault, pair);
    irv_finding_set(&finding->signature, irv_signature_of(pair->source, pair->target));
    // Which flag is misplaced decides whether that shows as poison or as another value.
    if (is_judged && irv_has_fast_math(pair->source)) irv_finding_set(&finding->symptom, NULL);
  }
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

// Earlier steps may have inferred flags, which another case of the bug need not have.
static void forget_inferred_flags(const irv_finding *finding, const irv_fault *fault,
                                  const irv_pair *step) {
  irv_context *context = irv_context_create();
  const irv_function *stored = load_pair(context, finding, fault->subject.llvm).source;
  irv_flags inferred = 0, written = 0;
  const irv_function *sides[] = {stored, step->source, step->target};
  for (size_t k = 0; stored && k < IRV_COUNT_OF(sides); k++) {
    irv_insts insts = irv_insts_of(sides[k]);
    for (size_t i = 0; i < insts.count; i++) {
      irv_flags *flags = &insts.items[i]->op.flags;
      if (k == 0) written |= *flags;
      if (k == 1) inferred |= *flags & ~written & IRV_FLAGS_OPTIONAL;
      *flags &= ~inferred;
    }
    IRV_VEC_FREE(insts);
  }
  irv_context_destroy(context);
}

void irv_sign_step(irv_finding *finding, const irv_fault *fault, const irv_wrong_step *step) {
  const irv_function *source = failing_function(finding, step->before);
  const irv_pair pair = source ? irv_pair_in(source, step->after) : (irv_pair){0};
  if (!pair.target) return;
  if (!finding->whole_signature)
    irv_finding_set_copy(&finding->whole_signature, finding->signature);
  forget_inferred_flags(finding, fault, &pair);
  irv_fault own = *fault;
  own.input = finding->files[IRV_FILE_INPUT];
  sign_pair(finding, &own, &pair);
  if (!strcmp(finding->signature, finding->whole_signature))
    irv_finding_set(&finding->whole_signature, NULL);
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
  irv_refine_result result = pair.target ? irv_pair_rejudge(&fault, &pair) : (irv_refine_result){0};
  if (result.verdict == IRV_VERDICT_WRONG) {
    finding->severity = result.severity;
    irv_finding_set_copy(&finding->symptom, irv_symptom_of(result.difference));
    finding->cause_kind = result.cause_kind;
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
  const bool is_signed_by_code = old->reduced && irv_is_grouped_by_code(old->kind);
  if (old->grouping >= GROUPING || (old->symptom && !is_signed_by_code) || old->global ||
      old->departure)
    return NULL;
  irv_finding *copy = irv_finding_copy(old);
  if (old->kind == IRV_FINDING_WRONG) {
    if (rejudge(copy, oracle)) return copy;
  } else {
    const bool has_new_symptom = !copy->symptom && read_symptom(copy);
    if (is_signed_by_code) irv_sign(copy, &(irv_fault){.subject.llvm = release_of(old)});
    if (has_new_symptom || is_signed_by_code) return copy;
  }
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
