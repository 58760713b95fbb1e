// Running the product program. The target leads, and the source follows as far as is needed to
// match each of its branches, accesses and events. States are merged where the paths of both sides
// meet.
#pragma once

#include "oracle/simulation/state.h"

// The whole function, or one iteration of a loop.
typedef struct sim_region {
  const sim_cut *cut; // NULL for the function
  sim_states work;
  sim_states back_edges; // the target has come to the cut again
  sim_states exits;      // it has left the loop
} sim_region;

// Runs from a state until every path has ended, left the region or failed.
void irv_sim_explore(sim_prover *p, sim_region *region, sim_state *start);

// Releases a region's lists.
void irv_sim_region_free(sim_region *region);

// For an attempt that has failed in a state: learns what might help, or takes back the failure if
// no run comes there.
void irv_sim_recover(sim_prover *p, sim_state *state);

// Appends a state for each way on from the branch that the source is at.
void irv_sim_fork_source(sim_prover *p, sim_state *state, sim_states *children);

// Proves the loop at whose header the target is in each of the states, and appends the states in
// which it leaves that. It takes the states that it is given.
void irv_sim_prove_loop(sim_prover *p, sim_states *entries, sim_states *exits);

// For a source that has gone round a loop too often while the target waited: fails the attempt, and
// notes that the target may have lost that loop.
void irv_sim_suspect_lone_loop(sim_prover *p, sim_state *state);

// Says whether the source is at the start of a loop that the target is taken to have lost.
bool irv_sim_is_at_lone_loop(sim_prover *p, const sim_state *state);

// Shows that this loop ends, and takes the source past it. Returns whether it goes on.
bool irv_sim_skip_lone_loop(sim_prover *p, sim_state *state);
