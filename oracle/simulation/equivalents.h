// Value numbering across the two sides. Where the target computes in a new way what the source
// computes, that is proved on the spot, and the target goes on with the source's terms. All that
// follows is then the same on both sides again.
#pragma once

#include "oracle/simulation/state.h"

// Notes a value that the source has computed, on any path or in a look ahead.
void irv_sim_note_computed(sim_prover *p, const sim_value *value);

// Returns a value that the target has computed, with the source's terms in each lane that is shown
// to refine them; or NULL if the target is stuck.
const sim_value *irv_sim_use_equivalents(sim_prover *p, sim_state *state, const sim_value *value);

// For a state with both sides at the starts of blocks: gives each scalar phi of the target's the
// value of one of the source's that it is shown to refine. Such values are often equal on this path
// only.
void irv_sim_match_phis(sim_prover *p, sim_state *state);

// Forgets all that has been noted.
void irv_sim_clear_equivalents(sim_prover *p);
