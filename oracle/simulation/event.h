// Events: calls that are not inlined, volatile and atomic accesses, and the like. The two sides
// must come to the same one, with operands and visible memory that refine the source's. It then has
// one outcome, whatever it does.
#pragma once

#include "oracle/simulation/state.h"

// Assumes what the event that the source is at demands of its operands.
void irv_sim_assume_operands(sim_prover *p, sim_state *state);

// Says whether the source is at a call that has no effect, and that the target has most likely
// lost.
bool irv_sim_target_lacks_call(sim_prover *p, const sim_state *state);

// Returns the result of such a call, or NULL if the source is stuck.
const sim_value *irv_sim_skip_call(sim_prover *p, sim_state *state);

// Takes both sides past their events, or else the source past a call without effect. Stores the
// state in which they unwind, if there is one that needs following. Returns whether they go on.
bool irv_sim_match_event(sim_prover *p, sim_state *state, sim_state **unwinding);

// Learns to inline the call that the source is at, if the target seems to have. Returns whether so.
bool irv_sim_learn_inlining(sim_prover *p, const sim_state *state);

// Counts each side's calls, and finds the type of its exceptions.
void irv_sim_survey_calls(sim_prover *p);

// Compares the two sides where both have ended.
bool irv_sim_match_ends(sim_prover *p, sim_state *state);
