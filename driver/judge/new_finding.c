#include "driver/judge/new_finding.h"

#include "corpus/store/shape.h"
#include "driver/subject/outcome.h"

irv_finding *irv_finding_against(const irv_subject *subject, irv_finding_kind kind,
                                 const char *signature, const char *message,
                                 const irv_module *source, const irv_function *function) {
  char *name = irv_subject_name(subject);
  irv_finding *finding = irv_finding_create(kind, name, signature, message);
  free(name);
  irv_buffer command = {0};
  irv_subject_command(subject, irv_finding_file_name(IRV_FILE_SOURCE), &command);
  finding->command = irv_buffer_take(&command);
  irv_schema_copy(&irv_subject_spec_schema, &finding->subject, &subject->spec);
  finding->versions = irv_subject_versions(subject);
  if (source) {
    finding->files[IRV_FILE_SOURCE] = irv_module_text(source, subject->llvm);
    finding->files[IRV_FILE_ORIGINAL] = irv_strdup(finding->files[IRV_FILE_SOURCE]);
  }
  if (function) {
    finding->function = irv_strdup(function->global.value.name->data);
    finding->footprint = irv_strdup(irv_footprint_of(function).digits);
  }
  return finding;
}

const char *irv_symptom_of(irv_difference_kind difference) {
  switch (difference) {
  case IRV_DIFFERENCE_NONE: return NULL;
  case IRV_DIFFERENCE_VALUE:
  case IRV_DIFFERENCE_MEMORY:
  case IRV_DIFFERENCE_CALL:
  case IRV_DIFFERENCE_OUTPUT: return irv_difference_name(IRV_DIFFERENCE_VALUE);
  default: return irv_difference_name(difference);
  }
}

static irv_finding_kind kind_of(const irv_refine_result *result, bool has_target) {
  if (result->internal) return IRV_FINDING_INTERNAL;
  if (result->verdict == IRV_VERDICT_SUSPECT) return IRV_FINDING_SUSPECT;
  return has_target ? IRV_FINDING_WRONG : IRV_FINDING_CODEGEN;
}

void irv_finding_take_evidence(irv_finding *finding, const irv_refine_result *result) {
  if (result->input) {
    irv_buffer text = {0};
    irv_counterexample_write(&text, result->input);
    irv_finding_set(&finding->files[IRV_FILE_INPUT], irv_buffer_take(&text));
  }
  if (result->severity && !result->internal) finding->severity = result->severity;
  finding->difference = result->difference;
  finding->cause_kind = result->cause_kind;
  irv_finding_set_copy(&finding->cause, result->cause);
  irv_finding_set_copy(&finding->counterexample, result->counterexample);
  irv_finding_set_copy(&finding->symptom, irv_symptom_of(result->difference));
}

irv_finding *irv_finding_of_verdict(const irv_subject *subject, const irv_pair *pair,
                                    const irv_refine_options *options,
                                    const irv_refine_result *result, const irv_module *source,
                                    const irv_module *target) {
  char *signature = irv_shape_signature(pair->source, pair->target);
  irv_finding *finding =
      irv_finding_against(subject, kind_of(result, target), signature,
                          result->reason ? result->reason : "the target does not refine the source",
                          source, pair->source);
  free(signature);
  if (target) finding->files[IRV_FILE_TARGET] = irv_module_text(target, subject->llvm);
  irv_finding_take_evidence(finding, result);
  finding->oracle = (irv_oracle_settings){result->by, options->undef, options->thorough,
                                          options->seed, options->unroll};
  return finding;
}

irv_finding *irv_finding_of_change(const irv_subject *subject, const irv_module_change *change,
                                   const irv_module *source, const irv_module *target) {
  char *signature = irv_format("outside function bodies: %s", irv_change_kind_name(change->kind));
  irv_finding *finding = irv_finding_against(
      subject, change->verdict == IRV_VERDICT_WRONG ? IRV_FINDING_WRONG : IRV_FINDING_SUSPECT,
      signature, change->reason, source, NULL);
  free(signature);
  finding->global = irv_strdup(change->name);
  finding->files[IRV_FILE_TARGET] = irv_module_text(target, subject->llvm);
  return finding;
}
