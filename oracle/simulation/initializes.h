// An `initializes` that the target adds to a parameter. The target must write each of its bytes
// before it reads that or returns, so each state says which have been written.
#pragma once

#include "oracle/simulation/callee.h"

// Notes an access of the target's. Returns false, and fails the attempt, if it may read too soon.
bool irv_sim_track_initializes(sim_prover *p, sim_state *state, const sim_location *at,
                               irv_access how);

// Stores what has been written once an event of the target's has returned, given the `count`
// locations that it touches. Returns false, and fails the attempt, if it may touch one too soon.
bool irv_sim_event_initializes(sim_prover *p, const sim_state *state, const sim_location *touched,
                               size_t count, sim_set *written);

// Says whether all the bytes have been written.
bool irv_sim_has_initialized(sim_prover *p, const sim_state *state);

// Under any `initializes`, even one that is kept, the first write of a byte may be neither atomic
// nor volatile. So a store matters though it changes nothing. The first notes one that only the
// source makes. The second says whether no event may write in its place, and fails the attempt if
// one may. It has the attempt made again with the bytes tracked, as one that is never written
// becomes undef.
void irv_sim_note_dropped_store(sim_prover *p, const sim_state *state, const sim_location *at);
bool irv_sim_check_dropped_stores(sim_prover *p);
