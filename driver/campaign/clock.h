// The two clocks that a campaign can go by. By time, reports are recorded as they come, and budgets
// are CPU seconds. By count, jobs are recorded in the order in which they were planned, and budgets
// are numbers of jobs, so that a run repeats whatever its workers and their pace.
#pragma once

#include "driver/campaign/backlog.h"
#include "driver/campaign/campaign.h"

typedef enum irv_clock_kind { IRV_CLOCK_TIME, IRV_CLOCK_COUNT } irv_clock_kind;

// How many jobs may be planned by count before the first of them has been learnt from.
enum { IRV_MOST_JOBS_AHEAD = 128 };

typedef struct irv_clock {
  const irv_campaign_options *options;
  irv_clock_kind kind;
  double until;                        // when fuzzing ends; 0 until it has begun
  double last_fuzzing;                 // when it was last seen to go on
  uint64_t batches, triages;           // jobs that have been recorded
  double fuzz_seconds, triage_seconds; // of CPU time, in this invocation
} irv_clock;

// Returns the clock of a campaign that starts now: by count, if it has one.
irv_clock irv_clock_start(const irv_campaign_options *options);

// Says whether there is still time to fuzz.
bool irv_clock_has_time(const irv_clock *clock);

// Returns when fuzzing ends. The first call starts it.
double irv_clock_deadline(irv_clock *clock);

// Says whether even triage must stop. What it leaves stays unreduced until the run is resumed or
// merged.
bool irv_clock_is_overdue(const irv_clock *clock);

// Returns how many jobs are to be open at all times, or 0 if each is planned when a worker is free.
size_t irv_clock_window(const irv_clock *clock);

// Says whether one more triage may be open beside `open` others.
bool irv_clock_allows_triage(const irv_clock *clock, size_t open, bool is_fuzzing);

// Returns how much of the backlog triage's share allows for, while there is code to fuzz.
irv_urgency irv_clock_triage_budget(const irv_clock *clock, size_t open);
