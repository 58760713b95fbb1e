// Which cases a campaign examines next: the files, then batches that are generated, or mutated from
// seeds and from the corpus of new rewrites.
#pragma once

#include "ci/campaign/task.h"
#include "ir/support/rng.h"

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

// Starts a schedule, from where the store's earlier run with the same seed stopped.
void irv_schedule_init(irv_schedule *schedule, const irv_campaign_options *options,
                       irv_store *store);

// Releases what it holds.
void irv_schedule_free(irv_schedule *schedule);

// Returns the next task, or NULL if there is none left.
json_t *irv_schedule_next(irv_schedule *schedule);

// Says whether every task has been handed out and has ended.
bool irv_schedule_is_over(const irv_schedule *schedule);

// Takes a worker's message on a task, or NULL when it has ended. Returns false if it cannot write.
bool irv_schedule_hear(irv_schedule *schedule, json_t *task, const json_t *message,
                       irv_buffer *error);

// Queues what is left of a lost task, with the case at fault apart. Returns false if that is of no
// use, because the case could not even be saved.
bool irv_schedule_lose(irv_schedule *schedule, json_t *task, const irv_mishap *mishap);

// Notes in the store's summary where to carry on.
void irv_schedule_save(const irv_schedule *schedule);
