// What a campaign's coordinator asks of a worker, and what the worker reports.
#pragma once

#include "driver/campaign/campaign.h"

// How a batch mutates its sample.
typedef enum irv_edit_plan {
  IRV_EDITS_RANDOM, // as irv_mutate() does
  IRV_EDITS_SINGLE, // each of its neighbours in turn
  IRV_EDITS_ONWARD, // it is of mutants on which the subject fired, and each case has one edit more
  IRV_EDITS_BACK,   // likewise where it did not: the edit is likely to make up for the last one
} irv_edit_plan;

// A zeroed member is unset.
typedef struct irv_task {
  irv_job_kind job;
  uint64_t first;      // the number of its first case
  uint64_t count;      // of its cases; for a file, 0 until the worker has counted them
  irv_sample sample;   // the file or seed; for generated cases, only its run of opt counts
  unsigned edits;      // an irv_edit_plan
  uint64_t first_edit; // for IRV_EDITS_SINGLE: the number of its first case among the neighbours
  unsigned depth;      // the edits that a case is from one of the gate's files
  unsigned target;     // an irv_gen_target; mutants take only its byte order or pointer size
  irv_numbers weights; // of the profiles
  bool skips_survival; // none of its cases runs again with synthetic metadata
  bool twice;          // as in irv_batch_runner
  unsigned generation; // of the shapes that count as seen: see novelty.h
  bool fired;          // the subject had changed a function when this was planned
  double until;        // when to stop, by irv_wall_seconds()
  char *crash;         // what happened to the worker that last tried it: only save its case
  bool retried;

  irv_finding *finding;  // the one to triage
  irv_paths triaged_ids; // findings with these need no write-up
} irv_task;

typedef IRV_VEC(irv_task) irv_tasks;

// A worker sends these as it goes, and one at the end.
typedef struct irv_task_report {
  irv_counters counters;           // since the last report
  irv_findings findings;           // likewise
  uint64_t done;                   // of the task's cases
  irv_optional_count first, count; // of a file's cases, once the worker has read it
  char *unusable;                  // why its file cannot be used
  char *corpus;                    // a module whose functions are worth mutating
  uint64_t neighbours;             // how many a file's functions have
  char *fired, *not_fired;     // modules of the neighbours that the subject changed, and did not
  irv_paths missed_forms;      // in pairs: a function, and a usual form of it that was not changed
  irv_numbers shapes, asked;   // the slots of the shapes that were new, and new to the solver
  irv_numbers points;          // likewise of the points of the subject's coverage
  char *reached;               // a module of the cases that reached those, to be edited further
  uint64_t reached_neighbours; // how many those have
  irv_finding *triaged;
  char *lost; // from the coordinator: what happened to the worker of a triage
} irv_task_report;

extern const irv_schema irv_task_schema, irv_tasks_schema, irv_task_report_schema;

// Says whether a task, which may come from a damaged summary, generates or mutates cases.
bool irv_task_is_batch(const irv_task *task);

// Returns a new task for the cases of `task` from its `from`th up to its `to`th.
irv_task irv_task_part(const irv_task *task, uint64_t from, uint64_t to);

// Returns the subject as a task is to run it: a plain copy that points into the task.
irv_subject irv_task_subject(const irv_campaign_options *options, const irv_task *task);
