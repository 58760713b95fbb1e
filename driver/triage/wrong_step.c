#include "driver/triage/wrong_step.h"

#include "driver/subject/pipeline_text.h"

// A reduced case needs far fewer.
enum { MOST_STEPS = 256 };

// Returns the debug counter by which a pass can be stopped after any of its rewrites, or NULL.
static const char *counter_of(const irv_subject *subject) {
  char *pass = subject->kind == IRV_SUBJECT_OPT && subject->spec.passes
                   ? irv_pipeline_only_pass(subject->spec.passes)
                   : NULL;
  const bool is_instcombine = pass && !strcmp(pass, "instcombine");
  free(pass);
  return is_instcombine ? "instcombine-visit" : NULL;
}

// Returns the fault under an opt that makes only the first `steps`. The caller frees its subject's
// arguments.
static irv_fault stopped_after(const irv_fault *fault, unsigned steps) {
  irv_fault cut = *fault;
  irv_paths *arguments = &cut.subject.spec.arguments;
  irv_schema_copy(&irv_texts_schema, arguments, &fault->subject.spec.arguments);
  const char *counter = counter_of(&fault->subject);
  // opt takes no empty range, and no range of one.
  IRV_PUSH(*arguments, steps > 1
                           ? irv_format("-debug-counter=%s=0-%u", counter, steps - 1)
                           : irv_format("-debug-counter=%s=%d", counter, steps ? 0 : INT32_MAX));
  cut.refine.rungs = IRV_RUNGS_CHEAP;
  cut.keeps_departure = false;
  return cut;
}

static bool shows_after(const irv_fault *fault, unsigned steps, irv_module *module) {
  irv_fault cut = stopped_after(fault, steps);
  const bool shows = irv_fault_shows(&cut, module);
  irv_paths_free(&cut.subject.spec.arguments);
  return shows;
}

static irv_module *output_after(const irv_fault *fault, unsigned steps, irv_module *module) {
  irv_fault cut = stopped_after(fault, steps);
  irv_outcome outcome = irv_subject_run(&cut.subject, module, NULL, cut.subject.timeout);
  irv_paths_free(&cut.subject.spec.arguments);
  irv_outcome_free(&outcome);
  return outcome.target;
}

irv_wrong_step irv_find_wrong_step(const irv_fault *fault, irv_module *module) {
  const irv_wrong_step none = {0};
  if (!counter_of(&fault->subject)) return none;
  unsigned good = 0, bad = (unsigned)IRV_MIN(irv_count_instructions(module), MOST_STEPS);
  for (; !shows_after(fault, bad, module); good = bad, bad *= 2)
    if (bad >= MOST_STEPS || (!good && !output_after(fault, 0, module))) return none;
  while (good + 1 < bad) {
    const unsigned middle = (good + bad) / 2;
    *(shows_after(fault, middle, module) ? &bad : &good) = middle;
  }
  if (!good && shows_after(fault, 0, module)) return none;
  const irv_wrong_step step = {output_after(fault, good, module), output_after(fault, bad, module)};
  return step.before && step.after ? step : none;
}
