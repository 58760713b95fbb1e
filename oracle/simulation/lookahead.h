// Running a copy of the source ahead, as far as it is bound to go. It can neither stop nor be
// observed on the way, so whatever would make it undefined there may be assumed already.
#pragma once

#include "oracle/simulation/execute.h"

typedef struct sim_lookahead {
  sim_state *state; // the original, until the first step
  sim_state *original;
  sim_stop stop;
  uint32_t fuel;
  bool has_crossed; // the start of a loop, or of an iteration
} sim_lookahead;

// Returns a look that has not moved yet.
sim_lookahead irv_sim_look(sim_state *state);

// Runs one instruction of the source. Returns false if it has stopped instead.
bool irv_sim_look_one(sim_prover *p, sim_lookahead *look);

// Runs the source until the path has a new fact. Returns false if it has stopped for good.
bool irv_sim_look_on(sim_prover *p, sim_lookahead *look);

// Runs it until it stops.
void irv_sim_look_to_stop(sim_prover *p, sim_lookahead *look);

// Returns the path with what the source is about to make sure of, before it starts another
// iteration.
const sim_path *irv_sim_path_ahead(sim_prover *p, sim_state *state);

// Takes the source past the branch at which it has stopped, if the solver decides that.
bool irv_sim_look_past_branch(sim_prover *p, sim_lookahead *look);

// Says whether no cut stands for a loop of the source's yet.
bool irv_sim_is_new_loop(const sim_prover *p, const sim_state *state, uint32_t loop);

// Says whether a look has crossed, or has started at the header of such a loop.
bool irv_sim_has_begun_iteration(const sim_prover *p, const sim_lookahead *look);

// Makes the original state the one that was run ahead, unless that would take the source into a
// loop or iteration that the target is about to start. Returns whether it did.
bool irv_sim_catch_up(sim_prover *p, sim_lookahead *look);

// For a look that has not found what the target needs. If the source has stopped at a branch, it
// catches up, so that the target can try again on each arm; else the attempt fails. Returns false.
bool irv_sim_wait_for_source(sim_prover *p, sim_lookahead *look, const char *obstacle);

// Shows that `holds` unless the source is undefined, and that `defined`, which may be NULL, does
// not vary with undef. Returns whether the target can go on.
bool irv_sim_require(sim_prover *p, sim_state *state, irv_term holds, const sim_scalar *defined);

// Returns the arm that the path is shown to take, or NULL.
const sim_arm *irv_sim_decide(sim_prover *p, const sim_path *path, const sim_arms *arms,
                              sim_effort effort);

// Says whether the source's branch is a plain choice between ways that soon meet again.
bool irv_sim_is_diamond(const sim_state *state);
