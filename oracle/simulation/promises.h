// The attributes of the target function. It keeps those that the source has too, as far as it does
// what the source does. Those that it adds are checked against all that it does.
#pragma once

#include "oracle/simulation/callee.h"

// Says whether each attribute that the target adds is one that is checked here. Gives up if not.
bool irv_sim_can_check_promises(sim_prover *p);

// Applies to the target's arguments the claims about their values that the source does not make.
bool irv_sim_apply_new_argument_attrs(sim_prover *p, sim_state *state);

// Each says whether the target may do this, and fails the attempt if not. The source makes an
// access that `is_covered` too. `components` are a set of irv_capture.
bool irv_sim_may_access(sim_prover *p, const sim_location *at, irv_access how, bool is_covered);
bool irv_sim_may_capture(sim_prover *p, const sim_set *roots, unsigned components, bool by_return);
bool irv_sim_may_loop(sim_prover *p, bool source_must_progress, bool loop_must_progress);
bool irv_sim_event_keeps_promises(sim_prover *p, const sim_state *state, const sim_call *source,
                                  const irv_inst *target, const sim_value *const *operands);

// Likewise for telling whether pointers are null. Of one that has moved away from its argument,
// that tells more than `address_is_null` allows.
bool irv_sim_may_test_for_null(sim_prover *p, const sim_state *state, const sim_value *pointers);

// Returns what the target gives at its end, after its attributes; or NULL if it may break one.
const sim_value *irv_sim_end_keeps_promises(sim_prover *p, sim_state *state);
