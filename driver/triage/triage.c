#include "driver/triage/triage.h"

#include "driver/subject/pipeline_text.h"
#include "driver/triage/blame.h"
#include "driver/triage/folding.h"
#include "driver/triage/sign.h"
#include "driver/triage/write_up.h"
#include "ir/core/clone.h"
#include "oracle/identity.h"

enum { RELEASES_LOOKED_AHEAD = 4 };

// The CPU seconds, with its children's, that the search for a smaller case may take.
// A suspect gets less, since each candidate is slow to judge and it may be no fault at all.
static const double longest_reduction = 30, longest_suspect_reduction = 2;
static const double longest_hang_elsewhere = 2;
// The solver's time for a case that was found with far less.
static const double solver_seconds_if_fuzzed = 1, solver_seconds_for_suspect = 0.1;

typedef struct triage {
  const irv_triage_options *options;
  double deadline; // 0 for none
  double work;
} triage;

static double clock_of(const triage *t) {
  return t->options->counts_work ? t->work : irv_cpu_seconds() + irv_children_cpu_seconds();
}

static bool heartbeat(void *data) {
  const triage *t = data;
  t->options->heartbeat(t->options->data);
  return t->deadline == 0 || clock_of(t) < t->deadline;
}

static bool shows_under(const irv_fault *fault, const irv_subject *other, irv_module *module) {
  irv_fault there = *fault;
  there.subject = *other;
  there.subject.timeout = IRV_MIN(other->timeout, longest_hang_elsewhere);
  if (fault->kind == IRV_FINDING_CRASH) there.signature = NULL;
  there.refine.rungs = IRV_RUNGS_ALL;
  there.refine.timeout = IRV_MIN(there.refine.timeout, 1);
  return irv_fault_shows(&there, module);
}

// Notes of each other opt-N or llc-N on PATH whether it has the fault too.
static void try_other_releases(const irv_fault *fault, irv_module *module,
                               irv_named_flags *releases) {
  // Starting them is most of triage's cost, and an opt whose output is wrong has plainly run.
  const bool may_skip_trial = fault->subject.kind == IRV_SUBJECT_OPT &&
                              (fault->kind == IRV_FINDING_WRONG || irv_is_of_metadata(fault->kind));
  for (unsigned llvm = IRV_LLVM_OLDEST; llvm <= IRV_LLVM_NEWEST + RELEASES_LOOKED_AHEAD; llvm++) {
    if (llvm == fault->subject.llvm) continue;
    char *program = irv_format("%s-%u", irv_subject_kind_name(fault->subject.kind), llvm);
    irv_subject other = fault->subject;
    other.program = other.spec.programs[other.kind] = program;
    other.spec.libllvm = NULL;
    other.library = NULL;
    other.llvm = llvm;
    irv_buffer ignored = {0};
    irv_subject *opened = may_skip_trial ? NULL : irv_subject_open(&other.spec, &ignored);
    const bool shows =
        (opened || may_skip_trial) && shows_under(fault, opened ? opened : &other, module);
    if (opened || shows || (may_skip_trial && irv_subject_try(&other, &ignored)))
      IRV_PUSH(*releases, (irv_named_flag){irv_strdup(program), shows});
    irv_subject_close(opened);
    irv_buffer_free(&ignored);
    free(program);
  }
}

// Leaves undef arguments out if the fault shows without them.
static void drop_undef(irv_fault *fault, irv_module *module) {
  irv_fault plain = *fault;
  plain.refine.undef = false;
  if (fault->refine.undef && irv_fault_shows(&plain, module)) *fault = plain;
}

static void inherit(irv_finding *finding, const irv_finding *raw, const char *passes) {
  irv_finding_set_copy(&finding->files[IRV_FILE_ORIGINAL], raw->files[IRV_FILE_SOURCE]);
  finding->origin = raw->origin;
  finding->origin.path = raw->origin.path ? irv_strdup(raw->origin.path) : NULL;
  irv_finding_set_copy(&finding->found_in, raw->pass);
  irv_finding_set_copy(&finding->original_passes, passes);
  irv_finding_set_copy(&finding->source_file, raw->source_file);
  finding->without_plugin = raw->without_plugin;
  if (raw->global) {
    irv_finding_set_copy(&finding->global, raw->global);
    irv_finding_set_copy(&finding->message, raw->message);
  }
  if (!raw->function || !finding->function || !strcmp(raw->function, finding->function)) return;
  finding->reduced_function = finding->function;
  finding->function = irv_strdup(raw->function);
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
  c->pass = irv_blame(fault, *module, &before);
  // What looks like a departure from end to end may have another cause in its own pass.
  const bool drops_departure = !c->pass && fault->departure && fault->subject.spec.passes &&
                               irv_pipeline_has_bundle(fault->subject.spec.passes);
  if (drops_departure) {
    irv_fault any_cause = *fault;
    any_cause.keeps_departure = false;
    c->pass = irv_blame(&any_cause, *module, &before);
  }
  if (!c->pass) return false;
  if (drops_departure) fault->keeps_departure = false;
  fault->subject.spec.passes = c->pass;
  *module = before;
  irv_fault any = irv_fault_hurried(fault);
  any.signature = NULL;
  if (irv_changes_downstream(fault->kind) && (c->alone = irv_fault_find(&any, before)))
    fault->signature = c->alone->signature;
  return true;
}

static irv_module *reduce(triage *t, irv_fault *fault, const irv_module *module) {
  t->deadline = clock_of(t) + (fault->kind == IRV_FINDING_SUSPECT ? longest_suspect_reduction
                                                                  : longest_reduction);
  irv_module *reduced = irv_fault_reduce(fault, module, NULL);
  fault->function = NULL; // it may have another name now
  t->deadline = 0;
  return reduced;
}

// A freeze turns any poison into another value, so it would make each bug that only adds poison a
// miscompile too, and thus new once more.
static void look_past_freezes(triage *t, irv_fault *fault, irv_module **module) {
  if (fault->severity != IRV_SEVERITY_MISCOMPILE) return;
  irv_module *bare = irv_module_clone(*module);
  bool has_freeze = false;
  IRV_FOR_EACH_FUNCTION (function, bare) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST_SAFE (inst, block) {
        if (inst->op.code != IRV_OP_FREEZE || irv_inst_operand(inst, 0) == &inst->value) continue;
        irv_replace_all_uses(&inst->value, irv_inst_operand(inst, 0));
        irv_inst_erase(inst);
        has_freeze = true;
      }
    }
  }
  irv_fault milder = *fault;
  milder.severity = IRV_SEVERITY_POISON;
  if (!has_freeze || !irv_fault_shows(&milder, bare)) return;
  *fault = milder;
  *module = reduce(t, fault, bare);
}

// Returns a reduced finding, or NULL. `fault` then is that finding's, and points into `c`.
static irv_finding *narrow_down(triage *t, irv_fault *fault, irv_module **module, culprit *c) {
  irv_module *part = irv_fault_extract(fault, *module);
  const irv_fault hurried = irv_fault_hurried(fault);
  if (part != *module && irv_fault_shows(&hurried, part)) *module = part;
  drop_undef(fault, *module);
  const bool is_blamed = blame(fault, module, c);
  *module = reduce(t, fault, *module);
  look_past_freezes(t, fault, module);
  c->fold = irv_fault_in_folding(fault, module);
  // A fault that testing seldom met in the large case is easier to follow in the small one.
  if (!is_blamed && blame(fault, module, c)) *module = reduce(t, fault, *module);
  return irv_fault_confirm(fault, *module);
}

// Most of LLVM's passes fold what they touch by the code that this one runs, and nothing else.
static const char plainest_pass[] = "instsimplify";

static bool is_of_another_llvm_pass(const irv_fault *fault, const irv_finding *finding) {
  const irv_subject *subject = &fault->subject;
  if (subject->kind != IRV_SUBJECT_OPT || subject->spec.plugins.count || !subject->spec.passes)
    return false;
  char *pass = irv_pipeline_only_pass(subject->spec.passes);
  const bool is_another = pass && strcmp(pass, plainest_pass) != 0;
  free(pass);
  return is_another && (finding->kind == IRV_FINDING_WRONG || finding->kind == IRV_FINDING_CRASH ||
                        finding->kind == IRV_FINDING_INVALID);
}

// Puts the finding that `other` has in `candidate` in the place of `*finding`, and makes `fault`
// and `module` its own. Returns false if there is none.
static bool move_to(triage *t, irv_fault other, irv_module *candidate, irv_fault *fault,
                    irv_module **module, irv_finding **finding) {
  other.refine.rungs = IRV_RUNGS_CHEAP;
  if (!irv_fault_shows(&other, candidate)) return false;
  if (candidate != *module) candidate = reduce(t, &other, candidate);
  irv_finding *moved = irv_fault_confirm(&other, candidate), *old = *finding;
  if (!moved) return false;
  irv_sign(moved, &other);
  if (strcmp(moved->pass, old->pass) != 0) irv_finding_set_copy(&moved->sharing_pass, old->pass);
  const char *whole = old->whole_signature ? old->whole_signature : old->signature;
  if (strcmp(moved->signature, whole) != 0) irv_finding_set_copy(&moved->whole_signature, whole);
  irv_finding_destroy(old);
  *finding = moved;
  *fault = other;
  *module = candidate;
  return true;
}

static bool blame_shared_code(triage *t, irv_fault *fault, irv_module **module,
                              irv_module *candidate, irv_finding **finding) {
  irv_fault plain = *fault;
  plain.subject.spec.passes = plainest_pass;
  plain.subject.local_view = true;
  return move_to(t, plain, candidate, fault, module, finding);
}

static bool has_same_code(const irv_module *a, const irv_module *b) {
  IRV_FOR_EACH_FUNCTION (function, a) {
    const irv_function *other = function->first ? irv_pair_in(function, b).target : NULL;
    if (function->first && !(other && irv_same_function(function, other))) return false;
  }
  return true;
}

// Signs a finding by the least code of LLVM's that has its fault: a plainer pass, or one step.
static void locate(triage *t, irv_fault *fault, irv_module **module, irv_finding **finding) {
  irv_sign(*finding, fault);
  if (!is_of_another_llvm_pass(fault, *finding) || (*finding)->global ||
      irv_departure_of_cause(*finding) || blame_shared_code(t, fault, module, *module, finding) ||
      irv_texts_have(t->options->triaged_ids, irv_finding_id_of(*finding).text) ||
      (*finding)->kind != IRV_FINDING_WRONG)
    return;
  irv_wrong_step step = irv_find_wrong_step(fault, *module);
  // The earlier steps may have been all that some of the case was needed for.
  if (step.before && !has_same_code(*module, step.before)) {
    if (blame_shared_code(t, fault, module, step.before, finding)) return;
    if (move_to(t, *fault, step.before, fault, module, finding))
      step = irv_find_wrong_step(fault, *module);
  }
  if (step.before) irv_sign_step(*finding, fault, &step);
}

static irv_finding *reduced_finding(triage *t, irv_fault fault, const irv_finding *raw,
                                    irv_module *module) {
  const irv_triage_options *options = t->options;
  const char *passes = fault.subject.spec.passes;
  irv_counterexample *input = irv_counterexample_read(fault.input, NULL);
  fault.current = &input;
  culprit c = {0};
  irv_finding *finding = narrow_down(t, &fault, &module, &c);
  if (finding) {
    locate(t, &fault, &module, &finding);
    finding->reduced = true;
    if (c.fold) irv_finding_set_copy(&finding->folded, c.fold->folded);
    finding->needs_undef =
        finding->kind == IRV_FINDING_WRONG &&
        (fault.refine.undef || strstr(finding->files[IRV_FILE_SOURCE], " undef"));
    if (!options->has_baseline) irv_attribute(options->attribution, &fault.subject, finding);
    const bool is_in_llvm = finding->without_plugin;
    inherit(finding, raw, passes);
    finding->without_plugin |= is_in_llvm;
  }
  if (finding && !irv_texts_have(options->triaged_ids, irv_finding_id_of(finding).text)) {
    // A plugin is built for one release.
    if (finding->kind != IRV_FINDING_SUSPECT && fault.subject.version &&
        !fault.subject.spec.plugins.count)
      try_other_releases(&fault, module, &finding->other_releases);
    irv_write_up(finding, &fault.subject);
  }
  irv_counterexample_free(input);
  irv_finding_destroy(c.alone);
  irv_finding_destroy(c.fold);
  free(c.pass);
  return finding;
}

// Reduction must not trade a fault for one that matters less, or that would be excused.
static irv_fault fault_to_keep(const irv_finding *raw, const irv_triage_options *options,
                               const irv_subject *subject) {
  irv_fault fault = irv_fault_of(raw, subject, options->attribution->oracle);
  irv_subject stock;
  if (irv_without_plugins(options->attribution, subject, &stock)) {
    if (raw->without_plugin) fault.subject = stock;
    if (raw->plugin_differs) fault.blameless = stock.spec.passes;
  }
  if (raw->origin.job != IRV_JOB_FILE) fault.refine.timeout = solver_seconds_if_fuzzed;
  if (raw->kind == IRV_FINDING_SUSPECT) {
    fault.refine.timeout = solver_seconds_for_suspect;
    fault.refine.test_time = solver_seconds_for_suspect;
  }
  if (raw->kind == IRV_FINDING_CODEGEN) fault.severity = raw->severity;
  if (raw->kind != IRV_FINDING_WRONG) return fault;
  fault.severity = raw->severity;
  fault.keeps_departure = raw->cause_kind || raw->severity == IRV_SEVERITY_MISCOMPILE ||
                          raw->origin.job == IRV_JOB_FILE;
  fault.departure = irv_departure_of_cause(raw);
  return fault;
}

irv_finding *irv_triage(const irv_finding *raw, const irv_triage_options *options) {
  triage t = {options};
  irv_subject subject = *options->subject;
  if (options->trusts_findings) {
    subject.spec.passes = raw->subject.passes;
    subject.spec.arguments = raw->subject.arguments;
  }
  irv_fault fault = fault_to_keep(raw, options, &subject);
  fault.heartbeat = heartbeat;
  fault.data = &t;
  if (options->counts_work) fault.refine.work = &t.work;
  irv_context *context = irv_context_create();
  irv_module *module = irv_load_source(context, raw, subject.llvm);
  irv_fault hurried = irv_fault_hurried(&fault);
  bool shows = module && irv_fault_shows(&hurried, module);
  // A closer look at a case may find another cause, or need more than the campaign's inputs.
  if (module && !shows && raw->kind == IRV_FINDING_WRONG) {
    fault.keeps_departure = hurried.keeps_departure = false;
    fault.refine.rungs = hurried.refine.rungs = IRV_RUNGS_ALL;
    shows = irv_fault_shows(&hurried, module);
  }
  irv_finding *finding = shows ? reduced_finding(&t, fault, raw, module) : NULL;
  const char *result = finding ? "reduced"
                       : shows ? "the reduced case did not hold"
                               : "it did not fail again";
  if (finding && finding->without_plugin && raw->plugin_differs) {
    irv_finding_destroy(finding);
    finding = NULL;
    result = "LLVM has a fault of its own on this case, which reduction could not leave out";
  }
  if (!finding) {
    finding = irv_finding_copy(raw);
    irv_finding_set_copy(&finding->found_in, raw->pass);
    if (raw->kind == IRV_FINDING_SUSPECT) irv_sign(finding, &fault);
    irv_write_up(finding, &subject);
  }
  irv_finding_set_copy(&finding->triage, result);
  irv_context_destroy(context);
  return finding;
}
