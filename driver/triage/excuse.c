#include "driver/triage/excuse.h"

#include "driver/judge/load.h"
#include "driver/subject/pipeline_text.h"
#include "driver/triage/blame.h"
#include "ir/core/clone.h"

static bool has_passes_to_part(const irv_subject *subject) {
  char *only = subject->passes ? irv_pipeline_only_pass(subject->passes) : NULL;
  const bool has_several = subject->passes && !only;
  free(only);
  // A plugin may add its pass to one of LLVM's own pipelines, where it has no name to be run by.
  return has_several &&
         !(json_object_get(subject->spec, "plugins") && strstr(subject->passes, "<O"));
}

static bool is_named(void *name, const irv_global *global) {
  return irv_symbol_is(global->value.name, name);
}

static bool has_one_culprit(const irv_exam *exam, const irv_finding *finding) {
  irv_context *context = irv_context_create();
  irv_buffer ignored = {0};
  const irv_module *whole =
      irv_load_text(context, finding->files[IRV_FILE_SOURCE], "", exam->subject->llvm, &ignored);
  const irv_fault fault = irv_fault_of(finding, exam->subject, exam->oracle);
  irv_module *before;
  char *pass =
      whole
          ? irv_blame(&fault, irv_module_extract(whole, is_named, finding->function, true), &before)
          : NULL;
  const bool has_one = pass || !whole;
  free(pass);
  irv_buffer_free(&ignored);
  irv_context_destroy(context);
  return has_one;
}

static bool is_upheld_already(const irv_findings *kept, const irv_finding *finding) {
  for (size_t i = 0; i < kept->count; i++)
    if (!strcmp(kept->items[i]->signature, finding->signature)) return true;
  return false;
}

void irv_excuse_joint_losses(irv_exam *exam) {
  if (!exam->findings.count || !has_passes_to_part(exam->subject)) return;
  irv_findings kept = {0};
  for (size_t i = 0; i < exam->findings.count; i++) {
    irv_finding *finding = exam->findings.items[i];
    if (!irv_json_get_bool(finding->details, "needs_one_pass") ||
        is_upheld_already(&kept, finding) || has_one_culprit(exam, finding))
      IRV_PUSH(kept, finding);
    else
      irv_finding_destroy(finding);
  }
  IRV_VEC_FREE(exam->findings);
  exam->findings = kept;
}
