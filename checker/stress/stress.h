// Stress testing the IR library: episodes of random calls, each step checked against every
// invariant and a naive model. All of it runs in child processes, so a crash is a failure like any.
#pragma once

#include "checker/stress/suite.h"

enum { IRV_STRESS_MAX_SUITES = 2 };

typedef struct irv_stress_options {
  uint64_t seed;
  uint64_t first_episode; // an episode depends only on the seed and its number
  uint64_t steps;         // the run ends after this many, or at the first failure
  const irv_llvm *llvm;   // from irv_llvm_open(), or NULL
  bool no_shrink;
} irv_stress_options;

typedef enum irv_stress_verdict {
  IRV_STRESS_PASSED,
  IRV_STRESS_FAILED, // an invariant is broken, or the model or LLVM disagrees
  IRV_STRESS_CRASHED,
  IRV_STRESS_HUNG,
  IRV_STRESS_UNREADABLE, // a trace that cannot be run; `message` says why
} irv_stress_verdict;

typedef struct irv_stress_counts {
  uint64_t steps;
  uint64_t episodes;
  uint64_t actions[IRV_STRESS_MAX_SUITES][IRV_STRESS_MAX_ACTIONS];
  uint64_t events[IRV_STRESS_MAX_SUITES][IRV_STRESS_MAX_EVENTS];
} irv_stress_counts;

// Its strings are NULL if it passed. Release it with irv_stress_result_free().
typedef struct irv_stress_result {
  irv_stress_verdict verdict;
  irv_stress_counts counts;
  double cpu_seconds; // of the episodes, without shrinking
  char *name;         // what is broken: an invariant's name, "crash" or "hang"
  char *action;       // of the failing step; "start" if there was none
  char *message;
  char *log;   // what a crash wrote to standard error
  char *trace; // for irv_stress_replay()
  size_t trace_steps;
} irv_stress_result;

// Runs episodes, and shrinks the trace of one that fails.
irv_stress_result irv_stress_run(const irv_stress_options *options);

// Runs a trace again. It loads the LLVM library that the trace names, if any.
irv_stress_result irv_stress_replay(const char *text);

// Releases the strings.
void irv_stress_result_free(irv_stress_result *result);
