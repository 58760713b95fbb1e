#include "driver/campaign/schedule.h"

#include "driver/campaign/resume.h"

// How many likely duplicates are still triaged once fuzzing is over.
enum { DUPLICATES_AT_END = 8 };

static bool is_ordered(const irv_schedule *s) { return s->clock.kind == IRV_CLOCK_COUNT; }

void irv_schedule_add(irv_schedule *s, irv_task plan) {
  irv_job *job = IRV_NEW(irv_job);
  job->plan = plan;
  IRV_PUSH(job->waiting, irv_task_part(&plan, 0, plan.count));
  IRV_PUSH(s->jobs, job);
}

static void record_held(irv_schedule *s, irv_job *job, bool records) {
  for (size_t i = 0; i < job->held.count; i++) {
    irv_held_report *held = &job->held.items[i];
    if (records) s->record(s->data, &held->task, &held->report);
    irv_schema_free(&irv_task_schema, &held->task);
    irv_schema_free(&irv_task_report_schema, &held->report);
  }
  IRV_VEC_FREE(job->held);
}

static void remove_job(irv_schedule *s, size_t index) {
  irv_job **place = &s->jobs.items[index], *job = *place;
  memmove(place, place + 1, (--s->jobs.count - index) * sizeof *place);
  record_held(s, job, false);
  irv_schema_free(&irv_task_schema, &job->plan);
  irv_schema_free(&irv_tasks_schema, &job->waiting);
  IRV_VEC_FREE(job->running);
  free(job);
}

// Once time is up, only what the user named, or what must be saved, is still done.
static bool is_due(const irv_schedule *s, const irv_task *task) {
  return !irv_task_is_batch(task) || task->crash || irv_clock_has_time(&s->clock);
}

static irv_task *first_due(const irv_schedule *s, const irv_job *job) {
  for (size_t i = 0; i < job->waiting.count; i++)
    if (is_due(s, &job->waiting.items[i])) return &job->waiting.items[i];
  return NULL;
}

static bool can_plan_batch(const irv_schedule *s) {
  return irv_planner_has_cases(&s->planner) && (is_ordered(s) || irv_clock_has_time(&s->clock));
}

static bool is_fuzzing(const irv_schedule *s) {
  for (size_t i = 0; i < s->jobs.count; i++) {
    const irv_job *job = s->jobs.items[i];
    if (job->plan.job != IRV_JOB_TRIAGE &&
        (is_ordered(s) || job->running.count || first_due(s, job)))
      return true;
  }
  return can_plan_batch(s);
}

static irv_urgency urgency(irv_schedule *s) {
  const size_t open = s->backlog.running.count;
  const bool fuzzing = is_fuzzing(s);
  if (fuzzing) s->duplicates_while_fuzzing = s->backlog.duplicates_taken;
  if (!irv_clock_allows_triage(&s->clock, open, fuzzing)) return IRV_TRIAGE_NOTHING;
  if (fuzzing) return irv_clock_triage_budget(&s->clock, open);
  const bool was_fuzzed = s->clock.options->seconds > 0;
  return was_fuzzed &&
                 s->backlog.duplicates_taken >= s->duplicates_while_fuzzing + DUPLICATES_AT_END
             ? IRV_TRIAGE_NOVEL
             : IRV_TRIAGE_ALL;
}

static bool plan_triage(irv_schedule *s) {
  irv_task task;
  const bool has_one = irv_backlog_next(&s->backlog, urgency(s), &task);
  if (has_one) irv_schedule_add(s, task);
  return has_one;
}

static bool plan_batch(irv_schedule *s) {
  if (!can_plan_batch(s)) return false;
  irv_task task = irv_planner_next_batch(&s->planner, s->clock.until);
  task.generation = is_ordered(s) ? s->novelty.generation : IRV_EVERY_GENERATION;
  task.fired = s->store->summary.counters.changed > 0;
  irv_schedule_add(s, task);
  return true;
}

static int by_identity(const void *a, const void *b) {
  return irv_finding_compare(*(irv_finding *const *)a, *(irv_finding *const *)b);
}

// Each job that is planned here follows from the same recorded results, whatever the workers' pace.
static void fill_window(irv_schedule *s) {
  const irv_findings *findings = &s->store->findings;
  // The backlog breaks ties by the store's order, which would else change when a run is resumed.
  if (is_ordered(s) && findings->count)
    qsort((void *)findings->items, findings->count, sizeof *findings->items, by_identity);
  while (s->jobs.count < irv_clock_window(&s->clock) && (plan_triage(s) || plan_batch(s))) continue;
}

bool irv_schedule_open(irv_schedule *s, const irv_campaign_options *options, irv_store *store,
                       irv_recorder *record, void *data, irv_buffer *error) {
  *s = (irv_schedule){store, irv_clock_start(options), .backlog = {store, options->reduce},
                      .record = record, .data = data};
  irv_planner_init(&s->planner, options, store);
  for (size_t i = 0; i < options->files.count; i++) {
    irv_task task = {IRV_JOB_FILE, .twice = options->twice, .generation = IRV_EVERY_GENERATION};
    irv_schema_copy(&irv_sample_schema, &task.sample, &options->files.items[i]);
    irv_schedule_add(s, task);
  }
  if (!irv_resume_load(s, error)) return false;
  fill_window(s);
  return true;
}

// With both a count and a time, a run repeats only if the count comes first.
static void give_up_order_if_late(irv_schedule *s) {
  if (!is_ordered(s) || irv_clock_has_time(&s->clock)) return;
  s->clock.kind = IRV_CLOCK_TIME;
  for (size_t i = 0; i < s->jobs.count;) {
    irv_job *job = s->jobs.items[i];
    record_held(s, job, true);
    if (job->running.count || job->waiting.count)
      i++;
    else
      remove_job(s, i);
  }
}

// Triage goes first. After it comes the oldest job, since in order all later ones wait for it.
static irv_running_task *start_waiting(irv_schedule *s) {
  irv_job *job = NULL;
  for (size_t i = 0; i < s->jobs.count; i++) {
    irv_job *other = s->jobs.items[i];
    const bool is_better =
        !job || (other->plan.job == IRV_JOB_TRIAGE && job->plan.job != IRV_JOB_TRIAGE);
    if (is_better && first_due(s, other)) job = other;
  }
  irv_task *task = job ? first_due(s, job) : NULL;
  if (!task) return NULL;
  irv_running_task *running = IRV_NEW(irv_running_task);
  *running = (irv_running_task){*task, job, .started = irv_wall_seconds()};
  const irv_task *end = job->waiting.items + --job->waiting.count;
  memmove(task, task + 1, (size_t)(end - task) * sizeof *task);
  running->task.until = irv_task_is_batch(&running->task) ? irv_clock_deadline(&s->clock)
                                                          : running->started + IRV_NO_TIME_LIMIT;
  IRV_PUSH(job->running, running);
  return running;
}

irv_running_task *irv_schedule_next(irv_schedule *s) {
  give_up_order_if_late(s);
  if (is_ordered(s)) return start_waiting(s);
  plan_triage(s);
  irv_running_task *running = start_waiting(s);
  return running || !plan_batch(s) ? running : start_waiting(s);
}

static void hold(irv_running_task *running, irv_task_report *report) {
  irv_held_report held = {.report = *report};
  *report = (irv_task_report){0};
  irv_schema_copy(&irv_task_schema, &held.task, &running->task);
  // The parts of a batch whose worker was lost may run side by side.
  irv_job *job = running->job;
  IRV_PUSH(job->held, held);
  size_t place = job->held.count - 1;
  for (; place && job->held.items[place - 1].task.first > held.task.first; place--)
    job->held.items[place] = job->held.items[place - 1];
  job->held.items[place] = held;
}

void irv_schedule_report(irv_schedule *s, irv_running_task *running, irv_task_report *report) {
  irv_task *task = &running->task;
  const double seconds = irv_counters_seconds(&report->counters);
  running->cpu_seconds += seconds;
  *(task->job == IRV_JOB_TRIAGE ? &s->clock.triage_seconds : &s->clock.fuzz_seconds) += seconds;
  running->done = report->done;
  if (report->count.present) {
    task->first = report->first.value;
    task->count = report->count.value;
  }
  const bool is_unusable = report->unusable != NULL;
  if (is_ordered(s))
    hold(running, report);
  else
    s->record(s->data, task, report);
  if (!is_unusable) return;
  // The numbers of an unusable seed's cases go to fresh ones, so that a count is still reached.
  if (task->job == IRV_JOB_MUTATE && !s->clock.options->csmith)
    task->job = IRV_JOB_GENERATE;
  else
    running->done = task->count;
}

static irv_task *add_part(irv_running_task *running, uint64_t from, uint64_t to) {
  if (from >= to) return NULL;
  IRV_PUSH(running->job->waiting, irv_task_part(&running->task, from, to));
  return &IRV_LAST(running->job->waiting);
}

// Queues what is left of a lost task, with the case at fault apart. Returns false if that is of no
// use, because the case could not even be saved.
static bool isolate_fault(irv_running_task *running, const irv_worker_failure *failure) {
  const irv_task *task = &running->task;
  const uint64_t done = running->done, count = task->count;
  if (task->crash || done >= count) return false;
  const bool is_placed = failure->position >= done && failure->position < count;
  // Each part of a file reads and runs all of it again, so halving would find nothing.
  if (!is_placed && count - done > 1 && task->job != IRV_JOB_FILE) {
    add_part(running, done, (done + count) / 2);
    add_part(running, (done + count) / 2, count);
    return true;
  }
  const uint64_t from = is_placed ? failure->position : done, to = is_placed ? from + 1 : count;
  irv_task *culprit = add_part(running, from, to);
  // A worker that the machine killed gets one more try.
  if (failure->crashed || task->retried) culprit->crash = irv_strdup(failure->how);
  culprit->retried = true;
  add_part(running, done, from);
  add_part(running, to, count);
  return true;
}

static irv_finding *finding_of_lost_task(const irv_schedule *s, const irv_task *task,
                                         const char *how) {
  irv_finding *finding = irv_finding_create(IRV_FINDING_INTERNAL, "irvet", how, how);
  finding->origin = (irv_case_origin){task->job, .seed = s->store->summary.seed,
                                      .first = task->first, .count = task->count};
  if (task->job != IRV_JOB_GENERATE) irv_finding_set_copy(&finding->origin.path, task->sample.path);
  if (task->job == IRV_JOB_FILE) irv_finding_set_copy(&finding->source_file, task->sample.path);
  return finding;
}

static void handle_failure(irv_schedule *s, irv_running_task *running,
                           const irv_worker_failure *failure) {
  irv_task_report report = {.done = running->done};
  if (running->task.job == IRV_JOB_TRIAGE)
    report.lost = irv_strdup(failure->how);
  else if (isolate_fault(running, failure))
    return;
  else
    IRV_PUSH(report.findings, finding_of_lost_task(s, &running->task, failure->how));
  irv_schedule_report(s, running, &report);
  irv_schema_free(&irv_task_report_schema, &report);
}

static bool record_ended_jobs(irv_schedule *s) {
  bool has_moved = false;
  for (size_t i = 0; i < s->jobs.count;) {
    irv_job *job = s->jobs.items[i];
    if (job->running.count || job->waiting.count) {
      if (is_ordered(s)) break;
      i++;
      continue;
    }
    record_held(s, job, true);
    ++*(job->plan.job == IRV_JOB_TRIAGE ? &s->clock.triages : &s->clock.batches);
    remove_job(s, i);
    fill_window(s);
    has_moved = true;
  }
  return has_moved && is_ordered(s);
}

bool irv_schedule_end(irv_schedule *s, irv_running_task *running,
                      const irv_worker_failure *failure) {
  irv_job *job = running->job;
  const irv_task *task = &running->task;
  const bool was_stopped = failure && !failure->how;
  if (failure && !was_stopped) {
    handle_failure(s, running, failure);
  } else if (task->job == IRV_JOB_TRIAGE) {
    if (was_stopped) IRV_PUSH(job->waiting, irv_task_part(task, 0, 0));
  } else if (irv_task_is_batch(task)) {
    add_part(running, running->done, task->count);
    if (!was_stopped)
      irv_planner_time_batch(&s->planner, task, running->cpu_seconds,
                             irv_wall_seconds() - running->started);
  }
  for (size_t i = 0; i < job->running.count; i++)
    if (job->running.items[i] == running) job->running.items[i] = IRV_POP(job->running);
  irv_schema_free(&irv_task_schema, &running->task);
  free(running);
  return !was_stopped && record_ended_jobs(s);
}

bool irv_schedule_tick(irv_schedule *s) {
  if (is_ordered(s) || is_fuzzing(s)) s->clock.last_fuzzing = irv_wall_seconds();
  give_up_order_if_late(s);
  return !irv_clock_is_overdue(&s->clock);
}

static void store_early(irv_schedule *s, const irv_findings *findings, irv_buffer *error) {
  irv_store *store = s->store;
  // Those that find no room are counted when their job is recorded.
  const uint64_t unsaved = store->summary.counters.unsaved;
  for (size_t i = 0; !error->size && i < findings->count; i++) {
    const irv_finding *finding = findings->items[i];
    if (irv_store_find(store, finding)) continue;
    irv_store_add(store, irv_finding_copy(finding), error);
    if (irv_store_find(store, finding))
      IRV_PUSH(s->stored_early,
               (irv_named_flag){irv_strdup(irv_finding_id_of(finding).text), true});
  }
  store->summary.counters.unsaved = unsaved;
}

void irv_schedule_close(irv_schedule *s, irv_buffer *error) {
  for (size_t i = 0; i < s->jobs.count; i++)
    for (size_t k = 0; k < s->jobs.items[i]->held.count; k++)
      store_early(s, &s->jobs.items[i]->held.items[k].report.findings, error);
  // What still waits must be there for the jobs that are done again.
  if ((is_ordered(s) && s->jobs.count) || error->size) s->backlog.reduce = false;
  irv_resume_save(s);
  irv_backlog_close(&s->backlog, error);
  while (s->jobs.count) remove_job(s, s->jobs.count - 1);
  IRV_VEC_FREE(s->jobs);
  irv_schema_free(&irv_named_flags_schema, &s->stored_early);
  irv_novelty_close(&s->novelty);
  irv_planner_free(&s->planner);
}
