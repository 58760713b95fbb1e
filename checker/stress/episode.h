// Running episodes in this process. Each step is written down before it is made.
#pragma once

#include "checker/stress/stress.h"
#include "checker/stress/trace.h"

// A few steps that take this much CPU time end the process with SIGVTALRM.
enum { IRV_HANG_SECONDS = 1 };

// What a child leaves for its parent, whether or not it survives.
typedef struct irv_journal {
  irv_trace trace; // the episode so far, with the step that is being made
  irv_stress_session session;
  irv_stress_counts counts;
  char notes[1 << 16]; // in a replay, a line on each step
} irv_journal;

// Makes random episodes until one fails or the steps are done.
void irv_episodes_explore(irv_journal *journal, const irv_stress_options *options);

// Makes the steps of `trace` that still suit the state, until one fails.
void irv_episode_replay(irv_journal *journal, const irv_trace *trace, const irv_llvm *llvm);
