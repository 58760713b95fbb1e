#include "driver/triage/triage.h"

#include "driver/judge/load.h"
#include "driver/triage/blame.h"
#include "driver/triage/folding.h"
#include "driver/triage/sign.h"
#include "driver/triage/write_up.h"

enum { RELEASES_LOOKED_AHEAD = 4 };

// The CPU seconds, with its children's, that the search for a smaller case may take.
static const double longest_reduction = 30, longest_hang_elsewhere = 2;

typedef struct triage {
  const irv_triage_options *options;
  double deadline; // 0 for none
  double work;
} triage;

static double clock_of(const triage *t) {
  return t->options->counts_work ? t->work : irv_cpu_seconds() + irv_children_cpu_seconds();
}

static bool pulse(void *data) {
  const triage *t = data;
  if (t->options->beat) t->options->beat(t->options->data);
  return t->deadline == 0 || clock_of(t) < t->deadline;
}

// Returns an object that says of each other opt-N or llc-N on PATH whether it has the fault too.
static json_t *other_releases(const irv_fault *fault, irv_module *module) {
  json_t *releases = json_object();
  for (unsigned llvm = IRV_LLVM_OLDEST; llvm <= IRV_LLVM_NEWEST + RELEASES_LOOKED_AHEAD; llvm++) {
    if (llvm == fault->subject.llvm) continue;
    json_t *spec = irv_subject_spec(&fault->subject);
    const char *program = fault->subject.kind == IRV_SUBJECT_LLC ? "llc" : "opt";
    json_object_set_new(spec, program, json_sprintf("%s-%u", program, llvm));
    irv_buffer ignored = {0};
    irv_subject *other = irv_subject_open(spec, &ignored);
    if (other) {
      irv_fault there = *fault;
      there.subject = *other;
      there.subject.timeout = IRV_MIN(other->timeout, longest_hang_elsewhere);
      if (fault->kind == IRV_FINDING_CRASH) there.signature = NULL;
      there.refine.rungs = IRV_RUNGS_ALL;
      there.refine.timeout = IRV_MIN(there.refine.timeout, 1);
      json_object_set_new(releases, other->program, json_boolean(irv_fault_shows(&there, module)));
    }
    irv_subject_close(other);
    irv_buffer_free(&ignored);
    json_decref(spec);
  }
  return releases;
}

// Leaves undef arguments out if the fault shows without them.
static void drop_undef(irv_fault *fault, irv_module *module) {
  irv_fault plain = *fault;
  plain.refine.undef = false;
  if (fault->refine.undef && irv_fault_shows(&plain, module)) *fault = plain;
}

static void inherit(irv_finding *finding, const irv_finding *raw) {
  irv_finding_set(&finding->files[IRV_FILE_ORIGINAL], irv_strdup(raw->files[IRV_FILE_SOURCE]));
  json_object_set(finding->details, "origin", json_object_get(raw->details, "origin"));
  irv_json_set_text(finding->details, "found_in", raw->pass);
  json_object_set(finding->details, "original_passes",
                  json_object_get(json_object_get(raw->details, "subject"), "passes"));
}

// What a fault has been narrowed down to. It owns the texts that the fault then points to.
typedef struct culprit {
  char *pass;
  irv_finding *alone; // of that pass alone
  irv_finding *fold;  // of one constant operation alone
} culprit;

// Narrows `fault` down to one pass, and `module` to what that pass is given. Says whether it could.
static bool blame(irv_fault *fault, irv_module **module, culprit *c) {
  irv_module *before = NULL;
  if (!(c->pass = irv_blame(fault, *module, &before))) return false;
  fault->subject.passes = c->pass;
  *module = before;
  irv_fault any = irv_fault_hurried(fault);
  any.signature = NULL;
  if (irv_changes_downstream(fault->kind) && (c->alone = irv_fault_find(&any, before)))
    fault->signature = c->alone->signature;
  return true;
}

static irv_module *reduce(triage *t, const irv_fault *fault, const irv_module *module,
                          const char *function) {
  t->deadline = clock_of(t) + longest_reduction;
  irv_module *reduced = irv_fault_reduce(fault, module, function, NULL);
  t->deadline = 0;
  return reduced;
}

// Returns the finding in the reduced module, or NULL.
static irv_finding *refine_finding(triage *t, irv_fault fault, const irv_finding *raw,
                                   irv_module *module) {
  drop_undef(&fault, module);
  culprit c = {0};
  const bool is_blamed = blame(&fault, &module, &c);
  irv_module *reduced = reduce(t, &fault, module, raw->function);
  c.fold = irv_fault_in_folding(&fault, &reduced);
  // A fault that testing seldom met in the large case is easier to follow in the small one.
  if (!is_blamed && blame(&fault, &reduced, &c)) reduced = reduce(t, &fault, reduced, NULL);
  irv_finding *finding = irv_fault_confirm(&fault, reduced);
  if (finding) {
    finding->reduced = true;
    if (irv_is_grouped_by_shape(finding->kind)) irv_sign(finding, &fault);
    inherit(finding, raw);
    const bool needs_undef =
        fault.refine.undef || strstr(finding->files[IRV_FILE_SOURCE], " undef");
    if (fault.kind == IRV_FINDING_WRONG)
      json_object_set_new(finding->details, "needs_undef", json_boolean(needs_undef));
    const bool is_new = !json_object_get(t->options->have, irv_finding_id_of(finding).text);
    // A plugin is built for one release.
    if (is_new && fault.subject.version && !json_object_get(fault.subject.spec, "plugins"))
      json_object_set_new(finding->details, "other_releases", other_releases(&fault, reduced));
    if (is_new) irv_write_up(finding, &fault.subject);
  }
  irv_finding_destroy(c.alone);
  irv_finding_destroy(c.fold);
  free(c.pass);
  return finding;
}

irv_finding *irv_triage(const irv_finding *raw, const irv_triage_options *options) {
  triage t = {options};
  irv_subject subject = *options->subject;
  subject.passes = irv_json_get_text(json_object_get(raw->details, "subject"), "passes");
  irv_fault fault = irv_fault_of(raw, &subject, options->oracle);
  fault.pulse = pulse;
  fault.data = &t;
  if (options->counts_work) fault.refine.work = &t.work;
  irv_context *context = irv_context_create();
  irv_buffer ignored = {0};
  const char *text = raw->files[IRV_FILE_SOURCE];
  irv_module *module = text ? irv_load_text(context, text, "", subject.llvm, &ignored) : NULL;
  const irv_fault hurried = irv_fault_hurried(&fault);
  const bool shows = module && irv_fault_shows(&hurried, module);
  irv_finding *finding = shows ? refine_finding(&t, fault, raw, module) : NULL;
  const char *result = finding ? "reduced"
                       : shows ? "the reduced case did not hold"
                               : "it did not fail again";
  if (!finding) {
    finding = irv_finding_copy(raw);
    irv_json_set_text(finding->details, "found_in", raw->pass);
    irv_write_up(finding, &subject);
  }
  irv_json_set_text(finding->details, "triage", result);
  irv_buffer_free(&ignored);
  irv_context_destroy(context);
  return finding;
}
