// One search from a program that misbehaves when optimised to the pass at fault: what its steps
// share. It runs in a worker, which tells the coordinator of each step.
#pragma once

#include "driver/build/behaviour.h"
#include "driver/build/bisect.h"
#include "driver/build/watch.h"
#include "driver/subject/pass_log.h"
#include "driver/worker_pool.h"

// A message to the coordinator. Any member may be unset.
typedef struct irv_bisect_report {
  char *progress;
  irv_paths notes;
  irv_finding *finding; // the best so far, in the place of any before
  unsigned ending;      // an irv_bisect_ending
  char *reason;         // for an ending without a finding
} irv_bisect_report;

extern const irv_schema irv_bisect_report_schema;

typedef struct irv_bisection {
  const irv_bisect_options *options;
  irv_watch *watch;
  irv_pool_worker *worker;
  irv_buffer error; // once it is set, no trial means anything

  irv_process_result right; // what the unoptimised program does
  bool compares_errors;     // its standard error is the same each time, and so counts
  double run_seconds;       // the limit of a run
  irv_buffer symptom;       // how the optimised one differs

  // What has been narrowed down so far.
  irv_build_plan plan;  // with it the program misbehaves; its `optimised` shares the units' keys
  const irv_unit *unit; // it behaves if this one is not optimised too
  unsigned llvm;        // that unit's release
  irv_pass_log log;     // of that unit
  uint64_t limit;       // it misbehaves once so many of those passes have run
} irv_bisection;

// How much longer than its limit a run may take under a sanitizer.
#define IRV_SANITIZER_SLOWDOWN 5.0

// Tells the coordinator what is being done.
void irv_bisection_progress(irv_bisection *b, const char *format, ...) IRV_PRINTF(2, 3);

// Adds a sentence to the run's notes.
void irv_bisection_note(irv_bisection *b, const char *format, ...) IRV_PRINTF(2, 3);

// Has a finding stored, which stays the caller's.
void irv_bisection_offer(irv_bisection *b, const irv_finding *finding);

// Runs the program as it is built, with more variables or NULL, and says whether it misbehaves.
bool irv_bisection_misbehaves(irv_bisection *b, const irv_paths *environment);

// Builds by a plan, and then does likewise. If the build fails it sets `error`, and returns false.
bool irv_bisection_try(irv_bisection *b, const irv_build_plan *plan);

// Returns the least number above `good` and up to `bad` for which `is_bad` holds.
uint64_t irv_bisection_search(irv_bisection *b, uint64_t good, uint64_t bad,
                              bool (*is_bad)(irv_bisection *b, uint64_t number));

// Returns a path in the watch's folder, on the heap.
char *irv_bisection_path(const irv_bisection *b, const char *name);

// In narrow.c: does the whole search, and reports its ending.
void irv_bisection_run(irv_bisection *b);

// In diagnose.c. Each offers the finding for what has been narrowed down: as far as is known
// without the oracle; as far as the oracle can take it; and for a unit whose compiler crashed.
void irv_offer_outline(irv_bisection *b);
void irv_diagnose(irv_bisection *b);
void irv_diagnose_crash(irv_bisection *b, const char *log);
