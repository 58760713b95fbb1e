// Loads, stores, block moves and lifetime markers.
//
// Each byte that the target accesses in memory must be *covered*: the source has accessed it, or is
// bound to, so it is valid, and the source's promises about it hold. Or else it must plainly be
// valid, as in an alloca or a dereferenceable argument.
#pragma once

#include "oracle/simulation/state.h"

// An access of the source's.
typedef struct sim_access {
  sim_location at;
  irv_access how; // none, if an attribute only says that it could be made
  uint64_t align;
  const irv_inst *inst;
  uint32_t serial;
  sim_epochs epochs;
  irv_term poison; // of its pointer, which is false unless it has no bytes
} sim_access;

// What an access or call of the target's says of itself, and what is known of it from the source.
struct sim_claim {
  sim_tags tags;
  sim_location at;
  bool writes;
  bool is_covered;
  const irv_inst *inst;
  bool has_escaped; // others may know its object
};

// Says whether an instruction is one of those, and neither volatile nor atomic.
bool irv_sim_is_plain_access(const irv_inst *inst);

// Runs the one that a side is at. Returns its result, or NULL if the side is stuck.
const sim_value *irv_sim_access(sim_prover *p, sim_state *state, sim_which which);

// Makes it undefined behaviour unless `size` bytes can be read at a pointer that is well defined.
// Returns whether the side goes on.
bool irv_sim_probe(sim_prover *p, sim_state *state, sim_which which, const sim_scalar *pointer,
                   uint64_t size);

// Returns that an access lies in its object.
irv_term irv_sim_access_in_bounds(sim_prover *p, const sim_access *access);

// Says whether the path has an access that vouches for as much as this one.
bool irv_sim_has_same_access(sim_prover *p, const sim_path *path, const sim_access *access);

// Returns a location with the promises of an access that the path has made there, or with none.
sim_location irv_sim_as_accessed(const sim_prover *p, const sim_path *path, sim_location at);

// Says whether all the metadata of the target's instruction that is not checked elsewhere is also
// that of the source's, which may be NULL.
bool irv_sim_has_no_new_metadata(sim_prover *p, const irv_inst *source, const irv_inst *target);

// Notes a claim.
void irv_sim_add_claim(sim_prover *p, sim_claim claim);

// Adds the claims from number `first` on again, as later iterations of their loop see them.
void irv_sim_age_claims(sim_prover *p, size_t first, const sim_state *start);

// Says whether each two accesses that the target's claims part are shown to be disjoint.
bool irv_sim_check_claims(sim_prover *p);
