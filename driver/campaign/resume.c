#include "driver/campaign/resume.h"

// What must be the same for an invocation to carry on from another's cases.
typedef struct identity {
  uint64_t seed;
  const char *profile;
  unsigned size, shard, shards;
  uint64_t count; // if there are shards, since it says where each starts
} identity;

// What else a counted run needs, to go on as if it had never stopped.
typedef struct counts {
  uint64_t batches, triages, duplicates, duplicates_while_fuzzing;
  unsigned generation;
  irv_named_flags stored_early;
} counts;

typedef struct resume {
  identity of;
  uint64_t next;
  irv_tasks tasks;
  counts counts;
} resume;

// The keys stay as released.
static const irv_field identity_fields[] = {{IRV_FIELD(identity, seed)},
                                            {IRV_FIELD(identity, profile)},
                                            {IRV_FIELD(identity, size)},
                                            {IRV_FIELD(identity, shard)},
                                            {IRV_FIELD(identity, shards)},
                                            {IRV_KEYED_FIELD("start", identity, count)},
                                            {0}};
static const irv_schema identity_schema = IRV_STRUCT_SCHEMA(identity, identity_fields);

static const irv_field counts_fields[] = {
    {IRV_FIELD(counts, batches)},
    {IRV_FIELD(counts, triages)},
    {IRV_KEYED_FIELD("lookalikes", counts, duplicates)},
    {IRV_KEYED_FIELD("lookalikes_while_fuzzing", counts, duplicates_while_fuzzing)},
    {IRV_KEYED_FIELD("moment", counts, generation)},
    {IRV_KEYED_FIELD("early", counts, stored_early)},
    {0}};
static const irv_schema counts_schema = IRV_STRUCT_SCHEMA(counts, counts_fields);

static const irv_field resume_fields[] = {{IRV_FIELD_OF(resume, of, &identity_schema)},
                                          {IRV_FIELD(resume, next), IRV_FIELD_ALWAYS},
                                          {IRV_FIELD_OF(resume, tasks, &irv_tasks_schema)},
                                          {"turns", offsetof(resume, counts), &counts_schema},
                                          {0}};
static const irv_schema resume_schema = IRV_STRUCT_SCHEMA(resume, resume_fields);

static identity identity_of(const irv_campaign_options *options) {
  return (identity){options->seed,   irv_campaign_profile(options),
                    options->size,   options->shard,
                    options->shards, options->shards > 1 ? options->count : 0};
}

static void take_out_early_findings(irv_store *store, const irv_named_flags *ids) {
  for (size_t i = store->findings.count; i-- > 0;)
    if (irv_schema_find(&irv_named_flags_schema, ids,
                        irv_finding_id_of(store->findings.items[i]).text))
      irv_store_remove(store, store->findings.items[i]);
}

static void reopen_jobs(irv_schedule *s, irv_tasks *tasks) {
  for (size_t i = 0; i < tasks->count; i++) {
    irv_task *task = &tasks->items[i];
    if (!irv_task_is_batch(task) &&
        !(task->job == IRV_JOB_TRIAGE && irv_backlog_resume(&s->backlog, task)))
      continue;
    if (s->clock.kind == IRV_CLOCK_TIME) task->generation = IRV_EVERY_GENERATION;
    irv_schedule_add(s, *task);
    *task = (irv_task){0};
  }
}

bool irv_resume_load(irv_schedule *s, irv_buffer *error) {
  const irv_campaign_options *options = s->clock.options;
  const identity now = identity_of(options);
  resume earlier = {0};
  if (irv_schema_read(&resume_schema, s->store->summary.resume, &earlier) &&
      irv_schema_equal(&identity_schema, &earlier.of, &now)) {
    irv_planner_resume(&s->planner, earlier.next);
    s->clock.batches = earlier.counts.batches;
    s->clock.triages = earlier.counts.triages;
    s->backlog.duplicates_taken = earlier.counts.duplicates;
    s->duplicates_while_fuzzing = earlier.counts.duplicates_while_fuzzing;
    take_out_early_findings(s->store, &earlier.counts.stored_early);
    reopen_jobs(s, &earlier.tasks);
  } else {
    earlier.counts.generation = 0;
  }
  const bool ok = irv_novelty_open(&s->novelty, options->count ? s->store : NULL,
                                   earlier.counts.generation, error);
  irv_schema_free(&resume_schema, &earlier);
  return ok;
}

static void add_batch(irv_tasks *tasks, const irv_task *task, uint64_t done) {
  if (irv_task_is_batch(task) && done < task->count)
    IRV_PUSH(*tasks, irv_task_part(task, done, task->count));
}

// Nothing of a job has been recorded while it is open in order, so it is done again whole.
static irv_tasks unrecorded_tasks(const irv_schedule *s) {
  irv_tasks tasks = {0};
  for (size_t i = 0; i < s->jobs.count; i++) {
    const irv_job *job = s->jobs.items[i];
    if (s->clock.kind == IRV_CLOCK_COUNT) {
      IRV_PUSH(tasks, irv_task_part(&job->plan, 0, job->plan.count));
      continue;
    }
    for (size_t k = 0; k < job->running.count; k++)
      add_batch(&tasks, &job->running.items[k]->task, job->running.items[k]->done);
    for (size_t k = 0; k < job->waiting.count; k++) add_batch(&tasks, &job->waiting.items[k], 0);
  }
  return tasks;
}

void irv_resume_save(const irv_schedule *s) {
  const irv_campaign_options *options = s->clock.options;
  resume now = {identity_of(options), s->planner.next, unrecorded_tasks(s)};
  if (options->count)
    now.counts = (counts){s->clock.batches,
                          s->clock.triages,
                          s->backlog.duplicates_taken,
                          s->duplicates_while_fuzzing,
                          s->novelty.generation,
                          s->stored_early};
  json_decref(s->store->summary.resume);
  s->store->summary.resume = irv_schema_write_exactly(&resume_schema, &now);
  irv_schema_free(&irv_tasks_schema, &now.tasks);
}
