// A campaign's one scheduler. A job is a file, a batch or a triage, from when it is planned until
// it is recorded. Workers do it as one task, or as several if one of them is lost. The clock says
// how far ahead jobs are planned, and whether they are recorded in that order.
#pragma once

#include "driver/campaign/clock.h"
#include "driver/campaign/novelty.h"
#include "driver/campaign/planner.h"
#include "driver/worker_pool.h"

// A report that waits for all earlier jobs to be recorded.
typedef struct irv_held_report {
  irv_task task;
  irv_task_report report;
} irv_held_report;

// A task that a worker has. The worker pool sees only its first member.
typedef struct irv_running_task {
  irv_task task;
  struct irv_job *job;
  uint64_t done; // of its cases, by its last report
  double started, cpu_seconds;
} irv_running_task;

typedef struct irv_job {
  irv_task plan;
  irv_tasks waiting;
  IRV_VEC(irv_running_task *) running;
  IRV_VEC(irv_held_report) held;
} irv_job;

// Takes in a report on a task, and may take what the report owns.
typedef void irv_recorder(void *data, const irv_task *task, irv_task_report *report);

typedef struct irv_schedule {
  irv_store *store;
  irv_clock clock;
  irv_planner planner;
  irv_backlog backlog;
  irv_novelty novelty;
  IRV_VEC(irv_job *) jobs; // the open ones, the oldest first
  uint64_t duplicates_while_fuzzing;
  irv_named_flags stored_early; // see irv_schedule_close(); by ID
  irv_recorder *record;
  void *data;
} irv_schedule;

// Starts a schedule, from where the store's earlier invocation with the same seed stopped. Returns
// false if it cannot use the folder; it must be closed either way.
bool irv_schedule_open(irv_schedule *schedule, const irv_campaign_options *options,
                       irv_store *store, irv_recorder *record, void *data, irv_buffer *error);

// Ends a schedule, and notes in the summary where to carry on. The findings that open jobs hold are
// stored ahead of their order; an invocation that carries on takes them out again.
void irv_schedule_close(irv_schedule *schedule, irv_buffer *error);

// Returns a task for a free worker, or NULL if there is none for now.
irv_running_task *irv_schedule_next(irv_schedule *schedule);

// Takes a worker's report on a task, and what it owns.
void irv_schedule_report(irv_schedule *schedule, irv_running_task *running,
                         irv_task_report *report);

// Ends and frees a task. What is left of it is done later; after a `failure`, with the case at
// fault apart. Returns whether a job was recorded in order, which the summary should follow.
bool irv_schedule_end(irv_schedule *schedule, irv_running_task *running,
                      const irv_worker_failure *failure);

// Looks at the wall clock. Returns whether the campaign may go on.
bool irv_schedule_tick(irv_schedule *schedule);

// Opens a job that is to do `plan`, which it takes.
void irv_schedule_add(irv_schedule *schedule, irv_task plan);
