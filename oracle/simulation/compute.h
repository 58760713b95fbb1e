// The instructions, attributes and metadata that only concern values. The encoder gives each its
// meaning, just as it does in a whole function.
#pragma once

#include "oracle/simulation/state.h"

// Says whether a call is to an intrinsic that only computes a value or states an assumption.
bool irv_sim_only_computes(const irv_inst *call);

// Returns the result of the instruction that a side is at, or NULL if the side is stuck.
const sim_value *irv_sim_compute(sim_prover *p, sim_state *state, sim_which which);

// Returns a value after the metadata of `inst`, which gives it, has applied; or NULL likewise.
const sim_value *irv_sim_apply_metadata(sim_prover *p, sim_state *state, sim_which which,
                                        const irv_inst *inst, const sim_value *value);

// Likewise for the claims that a set of attributes makes of a value.
const sim_value *irv_sim_apply_attrs(sim_prover *p, sim_state *state, sim_which which,
                                     const sim_value *value, const irv_attr_set *attrs);

// Makes it undefined behaviour unless `holds`, or unless a scalar is neither poison nor undef.
// Returns whether the side goes on.
bool irv_sim_insist(sim_prover *p, sim_state *state, sim_which which, irv_term holds);
bool irv_sim_insist_defined(sim_prover *p, sim_state *state, sim_which which, const sim_scalar *x);
