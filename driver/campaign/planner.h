// Which cases a campaign fuzzes next: batches that are near a gate's files, generated, or mutated
// from seeds and from the corpus of new rewrites.
#pragma once

#include "driver/campaign/frontier.h"

enum { IRV_CORPUS_FILES = 256 };

typedef struct irv_planner {
  const irv_campaign_options *options;
  irv_store *store;
  uint64_t next; // the next case's number
  uint64_t end;
  uint64_t batch_size;
  double cases_a_second;               // of one worker, by the wall clock; 0 while it is unknown
  irv_samples seeds;                   // those not yet found unusable
  irv_sample corpus[IRV_CORPUS_FILES]; // each file's run of opt, if it has its own
  irv_frontier frontier;
} irv_planner;

// Starts at the shard's first case.
void irv_planner_init(irv_planner *planner, const irv_campaign_options *options, irv_store *store);

// Releases what it holds.
void irv_planner_free(irv_planner *planner);

// Carries on an earlier invocation, from case `next`.
void irv_planner_resume(irv_planner *planner, uint64_t next);

// Says whether some cases are in no batch yet.
bool irv_planner_has_cases(const irv_planner *planner);

// Returns a task for the next of those, sized to end by `until`.
irv_task irv_planner_next_batch(irv_planner *planner, double until);

// Learns how long a batch took. A counted run takes no notice.
void irv_planner_time_batch(irv_planner *planner, const irv_task *task, double cpu_seconds,
                            double wall_seconds);

// Notes that the seed of a task cannot be used. Returns whether that is news.
bool irv_planner_drop_seed(irv_planner *planner, const irv_task *task, const char *why);

// Adds the module that a task gave to the corpus. Returns false if it cannot write.
bool irv_planner_keep(irv_planner *planner, const irv_task *task, const char *text,
                      irv_buffer *error);
