#include "driver/campaign/task.h"

static const irv_schema run_pointer_schema = IRV_POINTER_SCHEMA(&irv_opt_run_schema);

static const irv_field sample_fields[] = {{IRV_FIELD(irv_sample, path)},
                                          {IRV_FIELD_OF(irv_sample, run, &run_pointer_schema)},
                                          {IRV_FIELD_OF(irv_sample, earlier, &irv_opt_runs_schema)},
                                          {IRV_FIELD(irv_sample, local_view)},
                                          {IRV_FIELD(irv_sample, target)},
                                          {IRV_FIELD(irv_sample, slice)},
                                          {IRV_FIELD(irv_sample, slices)},
                                          {0}};
const irv_schema irv_sample_schema = IRV_STRUCT_SCHEMA(irv_sample, sample_fields);
const irv_schema irv_samples_schema = IRV_LIST_SCHEMA(&irv_sample_schema);

// A stopped run stores its tasks, so their keys stay as released.
static const irv_field task_fields[] = {
    {IRV_FIELD_OF(irv_task, job, &irv_job_kind_schema), IRV_FIELD_ALWAYS},
    {IRV_FIELD(irv_task, first)},
    {IRV_FIELD(irv_task, count)},
    {IRV_FIELD_OF(irv_task, sample, &irv_sample_schema), IRV_FIELD_INLINE},
    {IRV_FIELD(irv_task, edits)},
    {IRV_FIELD(irv_task, first_edit)},
    {IRV_FIELD(irv_task, depth)},
    {IRV_FIELD(irv_task, target)},
    {IRV_FIELD(irv_task, weights)},
    {IRV_FIELD(irv_task, twice)},
    {IRV_FIELD(irv_task, skips_survival)},
    {IRV_KEYED_FIELD("moment", irv_task, generation)},
    {IRV_FIELD(irv_task, fired)},
    {IRV_FIELD(irv_task, until)},
    {IRV_FIELD(irv_task, crash)},
    {IRV_FIELD(irv_task, retried)},
    {IRV_FIELD_OF(irv_task, finding, &irv_finding_pointer_schema)},
    {IRV_FIELD(irv_task, triaged_ids)},
    {0}};
const irv_schema irv_task_schema = IRV_STRUCT_SCHEMA(irv_task, task_fields);
const irv_schema irv_tasks_schema = IRV_LIST_SCHEMA(&irv_task_schema);

static const irv_field report_fields[] = {
    {IRV_FIELD_OF(irv_task_report, counters, &irv_counters_schema)},
    {IRV_FIELD_OF(irv_task_report, findings, &irv_findings_schema)},
    {IRV_FIELD(irv_task_report, done)},
    {IRV_FIELD(irv_task_report, first)},
    {IRV_FIELD(irv_task_report, count)},
    {IRV_FIELD(irv_task_report, unusable)},
    {IRV_FIELD(irv_task_report, corpus)},
    {IRV_FIELD(irv_task_report, neighbours)},
    {IRV_FIELD(irv_task_report, fired)},
    {IRV_FIELD(irv_task_report, not_fired)},
    {IRV_FIELD(irv_task_report, missed_forms)},
    {IRV_FIELD(irv_task_report, shapes)},
    {IRV_FIELD(irv_task_report, asked)},
    {IRV_FIELD(irv_task_report, points)},
    {IRV_FIELD(irv_task_report, reached)},
    {IRV_FIELD(irv_task_report, reached_neighbours)},
    {IRV_FIELD_OF(irv_task_report, triaged, &irv_finding_pointer_schema)},
    {IRV_FIELD(irv_task_report, lost)},
    {0}};
const irv_schema irv_task_report_schema = IRV_STRUCT_SCHEMA(irv_task_report, report_fields);

bool irv_task_is_batch(const irv_task *task) {
  return task->job == IRV_JOB_GENERATE || (task->job == IRV_JOB_MUTATE && task->sample.path);
}

irv_task irv_task_part(const irv_task *task, uint64_t from, uint64_t to) {
  irv_task part;
  irv_schema_copy(&irv_task_schema, &part, task);
  part.first += from;
  if (part.edits == IRV_EDITS_SINGLE) part.first_edit += from;
  part.count = to - from;
  part.until = 0;
  return part;
}

irv_subject irv_task_subject(const irv_campaign_options *options, const irv_task *task) {
  if (!task->sample.run) return *options->subject;
  irv_subject subject = irv_subject_for_run(options->subject, task->sample.run);
  subject.local_view = task->sample.local_view;
  return subject;
}
