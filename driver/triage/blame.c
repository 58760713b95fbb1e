#include "driver/triage/blame.h"

#include "driver/subject/pass_log.h"
#include "driver/subject/pipeline_text.h"
#include "ir/passes/pipeline.h"

#include <ctype.h>

// Up to this many passes, running them one by one is cheaper than bisecting.
enum { FEW_PASSES = 6, LIKELY_NAMES = 4, LONGEST_NAME = 63 };

bool irv_changes_downstream(irv_finding_kind kind) {
  return kind == IRV_FINDING_CRASH || kind == IRV_FINDING_INVALID ||
         kind == IRV_FINDING_DEBUG_VALUE;
}

static bool shows_alone(const irv_fault *fault, const char *pass, irv_module *module) {
  irv_fault alone = *fault;
  alone.subject.spec.passes = pass;
  if (irv_changes_downstream(fault->kind)) alone.signature = NULL;
  return irv_fault_shows(&alone, module);
}

static bool may_be_blamed(const irv_fault *fault, const char *pass) {
  char *name = fault->blameless ? irv_pipeline_only_pass(pass) : NULL;
  const bool is_blameless = name && irv_pipeline_has(fault->blameless, name);
  free(name);
  return !is_blameless;
}

static char *step_through(const irv_fault *fault, const irv_paths *passes, irv_module *module,
                          irv_module **before) {
  irv_subject step = fault->subject;
  for (size_t i = 0; module && i < passes->count; i++) {
    if (fault->heartbeat && !fault->heartbeat(fault->data)) break;
    step.spec.passes = passes->items[i];
    if (may_be_blamed(fault, step.spec.passes) && shows_alone(fault, step.spec.passes, module)) {
      *before = module;
      return irv_strdup(step.spec.passes);
    }
    irv_outcome outcome = irv_subject_run(&step, module, NULL, step.timeout);
    module = outcome.target;
    irv_outcome_free(&outcome);
  }
  return NULL;
}

static void list_passes(const irv_subject *subject, irv_paths *passes) {
  if (subject->kind == IRV_SUBJECT_BUILTIN) {
    irv_pipeline pipeline = {0};
    irv_buffer ignored = {0};
    irv_pipeline_parse(&pipeline, subject->spec.passes, &ignored);
    for (size_t i = 0; i < pipeline.count; i++)
      IRV_PUSH(*passes, irv_strdup(pipeline.items[i]->name));
    IRV_VEC_FREE(pipeline);
    irv_buffer_free(&ignored);
    return;
  }
  // opt prints a plugin's pass by its class, which it cannot read back, so ask it only if need be.
  irv_pipeline_leaves(subject->spec.passes, passes);
  irv_paths expanded = {0};
  for (size_t i = 0; i < passes->count; i++) {
    char *only = irv_pipeline_only_pass(passes->items[i]);
    // The C API cannot list what one of LLVM's own pipelines holds.
    if (only || subject->library) {
      IRV_PUSH(expanded, irv_strdup(passes->items[i]));
    } else {
      irv_subject bundle = *subject;
      bundle.spec.passes = passes->items[i];
      irv_process_result printed =
          irv_subject_exec(&bundle, &(irv_buffer){0}, "-print-pipeline-passes", subject->timeout);
      printed.out.data[strcspn(printed.out.data, "\n")] = '\0';
      irv_pipeline_leaves(printed.out.data, &expanded);
      irv_process_result_free(&printed);
    }
    free(only);
  }
  irv_paths_free(passes);
  *passes = expanded;
}

// Returns the fault under an opt that runs only the first `limit` of its optional passes. The
// caller frees its subject's arguments.
static irv_fault limited(const irv_fault *fault, long limit) {
  irv_fault cut = *fault;
  irv_schema_copy(&irv_texts_schema, &cut.subject.spec.arguments, &fault->subject.spec.arguments);
  IRV_PUSH(cut.subject.spec.arguments, irv_format("-opt-bisect-limit=%ld", limit));
  if (irv_changes_downstream(fault->kind)) cut.signature = NULL;
  return cut;
}

static irv_outcome run_limited(const irv_fault *fault, long limit, irv_module *module) {
  irv_fault cut = limited(fault, limit);
  const irv_outcome outcome = irv_subject_run(&cut.subject, module, NULL, cut.subject.timeout);
  irv_paths_free(&cut.subject.spec.arguments);
  return outcome;
}

static bool shows_limited(const irv_fault *fault, long limit, irv_module *module) {
  irv_fault cut = limited(fault, limit);
  const bool shows = irv_fault_shows(&cut, module);
  irv_paths_free(&cut.subject.spec.arguments);
  return shows;
}

static void squeeze(const char *text, size_t size, char letters[LONGEST_NAME + 1]) {
  size_t count = 0;
  for (size_t i = 0; i < size && count < LONGEST_NAME; i++)
    if (isalnum((unsigned char)text[i])) letters[count++] = (char)tolower(text[i]);
  if (count > 4 && !memcmp(letters + count - 4, "pass", 4)) count -= 4;
  letters[count] = '\0';
}

// Older releases log "InstCombinePass" for instcombine. Returns how alike the two are, from 0 to 1,
// by their longest common subsequence.
static double likeness(const char *logged, const char *pass) {
  char a[LONGEST_NAME + 1], b[LONGEST_NAME + 1], *name = irv_pipeline_only_pass(pass);
  squeeze(logged, strcspn(logged, " <\n"), a);
  squeeze(name, name ? strlen(name) : 0, b);
  free(name);
  size_t common[LONGEST_NAME + 1] = {0};
  for (size_t i = 0; a[i]; i++) {
    for (size_t j = 0, diagonal = 0; b[j]; j++) {
      const size_t above = common[j + 1];
      common[j + 1] = a[i] == b[j] ? diagonal + 1 : IRV_MAX(above, common[j]);
      diagonal = above;
    }
  }
  return 2.0 * (double)common[strlen(b)] / (double)(strlen(a) + strlen(b) + 1);
}

static char *try_likely(const irv_fault *fault, const irv_paths *passes, const char *logged,
                        irv_module *module) {
  double *scores = IRV_NEW_ARRAY(double, passes->count + 1);
  for (size_t i = 0; i < passes->count; i++) scores[i] = likeness(logged, passes->items[i]);
  char *blamed = NULL;
  for (size_t tries = 0; !blamed && tries < IRV_MIN(passes->count, LIKELY_NAMES); tries++) {
    size_t best = 0;
    for (size_t i = 0; i < passes->count; i++)
      if (scores[i] > scores[best]) best = i;
    for (size_t i = 0; i < passes->count; i++)
      if (!strcmp(passes->items[i], passes->items[best])) scores[i] = -1;
    if (shows_alone(fault, passes->items[best], module)) blamed = irv_strdup(passes->items[best]);
  }
  free(scores);
  return blamed;
}

// Returns the names that the subject knows of those that a logged name suggests: itself, "sroa" for
// SROAPass, "jump-threading" for llvm::JumpThreadingPass.
static irv_paths names_for_logged(const irv_subject *subject, const char *logged) {
  const char *name = strrchr(logged, ':') ? strrchr(logged, ':') + 1 : logged;
  const size_t size = strcspn(name, "<");
  char joined[LONGEST_NAME + 1];
  squeeze(name, size, joined);
  irv_buffer spelt = {0}, ignored = {0};
  for (size_t i = 0;
       i < size && (i + strlen("Pass") != size || strncmp(name + i, "Pass", strlen("Pass")) != 0);
       i++) {
    if (i && isupper((unsigned char)name[i]) &&
        (islower((unsigned char)name[i - 1]) || islower((unsigned char)name[i + 1])))
      irv_buffer_putc(&spelt, '-');
    irv_buffer_putc(&spelt, (char)tolower((unsigned char)name[i]));
  }
  // The log leaves out parameters, and late in LLVM's pipelines this pass has many.
  const char *late = strcmp(joined, "simplifycfg") != 0
                         ? ""
                         : "simplifycfg<forward-switch-cond;switch-to-lookup;no-keep-loops;"
                           "hoist-common-insts;sink-common-insts>";
  const char *const candidates[] = {logged, irv_buffer_text(&spelt), joined, late};
  irv_paths names = {0};
  for (size_t i = 0; i < IRV_COUNT_OF(candidates); i++) {
    irv_subject alone = *subject;
    alone.spec.passes = candidates[i];
    if (*candidates[i] && !irv_texts_have(&names, candidates[i]) &&
        irv_subject_try(&alone, &ignored))
      IRV_PUSH(names, irv_strdup(candidates[i]));
  }
  // A plugin's pass may have no name. At -O0 little runs but what plugins have added.
  if (!names.count && subject->spec.plugins.count) IRV_PUSH(names, irv_strdup("default<O0>"));
  irv_buffer_free(&spelt);
  irv_buffer_free(&ignored);
  return names;
}

static char *try_logged(const irv_fault *fault, const char *logged, irv_module *module) {
  irv_paths names = names_for_logged(&fault->subject, logged);
  char *blamed = NULL;
  for (size_t i = 0; !blamed && i < names.count; i++)
    if (shows_alone(fault, names.items[i], module)) blamed = irv_strdup(names.items[i]);
  irv_paths_free(&names);
  return blamed;
}

static bool has_unlisted_passes(const irv_subject *subject) {
  return subject->library && irv_pipeline_has_bundle(subject->spec.passes);
}

static char *bisect(const irv_fault *fault, const irv_paths *passes, irv_module *module,
                    irv_module **before) {
  irv_outcome whole = run_limited(fault, INT32_MAX, module);
  irv_pass_log names = irv_pass_log_read(whole.process.err.data ? whole.process.err.data : "");
  long good = 0, bad = (long)names.count;
  // A crash or a hang is nearly always in the last pass that began.
  for (long next = whole.status == IRV_OUTCOME_RAN ? bad / 2 : bad - 1; good + 1 < bad;
       next = (good + bad) / 2)
    *(shows_limited(fault, next, module) ? &bad : &good) = next;
  char *blamed = NULL;
  if (bad) {
    irv_outcome earlier = run_limited(fault, bad - 1, module);
    *before = earlier.target;
    const bool is_unlisted = has_unlisted_passes(&fault->subject);
    if (*before && (is_unlisted || fault->subject.spec.plugins.count))
      blamed = try_logged(fault, names.items[bad - 1].pass, *before);
    if (*before && !blamed && !is_unlisted)
      blamed = try_likely(fault, passes, names.items[bad - 1].pass, *before);
    irv_outcome_free(&earlier);
  }
  irv_pass_log_free(&names);
  irv_outcome_free(&whole);
  return blamed;
}

char *irv_blame(const irv_fault *fault, irv_module *module, irv_module **before) {
  if (!fault->subject.spec.passes) return NULL;
  irv_paths passes = {0};
  list_passes(&fault->subject, &passes);
  const irv_fault hurried = irv_fault_hurried(fault);
  char *blamed = NULL;
  if ((passes.count > FEW_PASSES || has_unlisted_passes(&fault->subject)) &&
      fault->subject.kind == IRV_SUBJECT_OPT && !fault->blameless)
    blamed = bisect(&hurried, &passes, module, before);
  if (passes.count > 1 && !blamed) blamed = step_through(&hurried, &passes, module, before);
  irv_paths_free(&passes);
  // The bare name is easier to read, and other releases know it.
  char *bare = blamed ? irv_pipeline_only_pass(blamed) : NULL;
  if (bare && strcmp(bare, blamed) != 0 && shows_alone(&hurried, bare, *before)) {
    free(blamed);
    return bare;
  }
  free(bare);
  return blamed;
}

static irv_finding *find_under(const irv_fault *fault, const char *passes, irv_module *module) {
  irv_fault alone = *fault;
  alone.subject.spec.passes = passes;
  irv_buffer ignored = {0};
  const bool runs = passes && irv_subject_try(&alone.subject, &ignored);
  irv_buffer_free(&ignored);
  return runs ? irv_fault_find(&alone, module) : NULL;
}

irv_finding *irv_fault_find_in_pass(const irv_fault *fault, const char *logged,
                                    irv_module *module) {
  irv_paths names = names_for_logged(&fault->subject, logged);
  irv_finding *found = NULL;
  for (size_t i = 0; !found && i < names.count; i++)
    found = find_under(fault, names.items[i], module);
  irv_paths_free(&names);
  if (found) return found;
  // The pipeline may run the pass with parameters that matter.
  irv_paths passes = {0};
  list_passes(&fault->subject, &passes);
  irv_fault cheap = *fault;
  cheap.refine.rungs = IRV_RUNGS_CHEAP;
  char *likely = try_likely(&cheap, &passes, logged, module);
  found = find_under(fault, likely, module);
  free(likely);
  irv_paths_free(&passes);
  return found;
}
