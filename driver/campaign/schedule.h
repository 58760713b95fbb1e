// Which cases a campaign examines next: the files, then batches that are generated, or mutated from
// seeds and from the corpus of new rewrites.
#pragma once

#include "driver/campaign/task.h"
#include "ir/support/rng.h"

// How many batches of a counted run may be planned before the first of them has been learnt from.
enum { IRV_MOST_BATCHES_AHEAD = 128 };

typedef struct irv_schedule {
  const irv_campaign_options *options;
  irv_store *store;
  json_t *queue;   // tasks that come first: files, and the rest of those that were cut short
  json_t *running; // those that workers have
  uint64_t next;   // the next case's number
  uint64_t end;
  double until; // when fuzzing ends; 0 until it has begun
  irv_rng rng;
  uint64_t batch_size;
  double cases_a_second; // of one worker, by the wall clock; 0 while it is unknown
  irv_samples seeds;     // those not yet found unusable
  irv_samples corpus;
} irv_schedule;

// Starts a schedule, from where the store's earlier run with the same seed stopped. In a counted
// run it makes no batch unasked, and leaves the earlier run's tasks to the caller.
void irv_schedule_init(irv_schedule *schedule, const irv_campaign_options *options,
                       irv_store *store);

// Releases what it holds.
void irv_schedule_free(irv_schedule *schedule);

// Returns the summary's "resume" if this run carries on from it, else NULL.
const json_t *irv_schedule_resumed(const irv_schedule *schedule);

// Says whether some cases are in no batch yet.
bool irv_schedule_has_cases(const irv_schedule *schedule);

// Returns a task for the next of those cases.
json_t *irv_schedule_new_batch(irv_schedule *schedule);

// Takes a task, and queues it.
void irv_schedule_add(irv_schedule *schedule, json_t *task);

// Says whether a task of this turn is queued or running.
bool irv_schedule_has_turn(const irv_schedule *schedule, uint64_t turn);

// Says whether there is still time to fuzz.
bool irv_schedule_has_time(const irv_schedule *schedule);

// Returns the next task, or NULL if there is none left.
json_t *irv_schedule_next(irv_schedule *schedule);

// Says whether every task has been handed out and has ended.
bool irv_schedule_is_over(const irv_schedule *schedule);

// Follows a task by a worker's message on it, or NULL when it has ended. That may change the task.
void irv_schedule_hear(irv_schedule *schedule, json_t *task, const json_t *message);

// Notes that the file of a task cannot be used. Returns whether that is news.
bool irv_schedule_drop_file(irv_schedule *schedule, const json_t *task, const char *why);

// Adds the module that a task gave to the corpus. Returns false if it cannot write.
bool irv_schedule_keep(irv_schedule *schedule, const json_t *task, const char *text,
                       irv_buffer *error);

// Queues what is left of a lost task, with the case at fault apart. Returns false if that is of no
// use, because the case could not even be saved.
bool irv_schedule_lose(irv_schedule *schedule, json_t *task, const irv_mishap *mishap);

// Notes in the store's summary where to carry on.
void irv_schedule_save(const irv_schedule *schedule);
