#include "driver/triage/joint_losses.h"

#include "driver/subject/pipeline_text.h"
#include "driver/triage/blame.h"

static bool has_separable_passes(const irv_subject *subject) {
  char *only = subject->spec.passes ? irv_pipeline_only_pass(subject->spec.passes) : NULL;
  const bool has_several = subject->spec.passes && !only;
  free(only);
  // A plugin may add its pass to one of LLVM's own pipelines, where it has no name to be run by.
  return has_several &&
         !(subject->spec.plugins.count && irv_pipeline_has_bundle(subject->spec.passes));
}

static bool has_one_culprit(const irv_validation *validation, const irv_finding *finding) {
  irv_context *context = irv_context_create();
  irv_module *whole = irv_load_source(context, finding, validation->subject->llvm);
  const irv_fault fault = irv_fault_of(finding, validation->subject, validation->oracle);
  irv_module *before;
  char *pass = whole ? irv_blame(&fault, irv_fault_extract(&fault, whole), &before) : NULL;
  const bool has_one = pass || !whole;
  free(pass);
  irv_context_destroy(context);
  return has_one;
}

// A step may go wrong only on the records that earlier steps make, such as several for one
// variable. The annotated module then becomes the source, so that each step is given them.
static bool has_culprit_when_annotated(const irv_validation *validation, irv_finding *finding) {
  char **files = finding->files;
  if (finding->kind != IRV_FINDING_DEBUG_VALUE || !files[IRV_FILE_ANNOTATED]) return false;
  irv_finding_set_copy(&files[IRV_FILE_SOURCE], files[IRV_FILE_ANNOTATED]);
  irv_finding_set_copy(&files[IRV_FILE_ORIGINAL], files[IRV_FILE_ANNOTATED]);
  return has_one_culprit(validation, finding);
}

static bool is_kept_already(const irv_findings *kept, const irv_finding *finding) {
  for (size_t i = 0; i < kept->count; i++)
    if (!strcmp(kept->items[i]->signature, finding->signature)) return true;
  return false;
}

void irv_drop_joint_losses(irv_validation *validation) {
  if (!validation->findings.count || !has_separable_passes(validation->subject)) return;
  irv_findings kept = {0};
  for (size_t i = 0; i < validation->findings.count; i++) {
    irv_finding *finding = validation->findings.items[i];
    if (!finding->needs_one_pass || is_kept_already(&kept, finding) ||
        has_one_culprit(validation, finding) || has_culprit_when_annotated(validation, finding))
      IRV_PUSH(kept, finding);
    else
      irv_finding_destroy(finding);
  }
  IRV_VEC_FREE(validation->findings);
  validation->findings = kept;
}
