// Allocas of fixed size. One that is only loaded and stored at known offsets is *promoted*: its
// cells are values of its own side, so that splitting or removing it changes no term. Any other of
// the target's is in memory, as one object with its *partner* in the source. An attempt starts by
// promoting all that it can, and learns better.
#pragma once

#include "oracle/simulation/state.h"

// An access to a promoted alloca of the target's that has metadata.
typedef struct sim_tagged_range {
  uint64_t offset, size;
  bool writes;
  sim_tags tags;
  const struct sim_tagged_range *next;
} sim_tagged_range;

struct sim_alloca {
  const sim_frame *frame;
  const irv_inst *inst;
  irv_term key; // the same in every attempt
  uint64_t size;
  uint32_t alive_slot; // its cells are in the next
  bool is_promoted;
  bool starts_dead;
  const irv_symbol *callee; // that is given it, if any: a clue to its partner
  sim_alloca *partner;
  const sim_scalar *pointer; // once it has run
  uint32_t root;
  const sim_tagged_range *tagged;
};

// Finds, pairs and gives slots to the allocas of both programs.
void irv_sim_plan_allocas(sim_prover *p);

// Gives each alloca the state that it has before it runs.
void irv_sim_start_allocas(sim_prover *p, sim_state *state);

// Each returns that alloca, or NULL.
sim_alloca *irv_sim_alloca_at(sim_prover *p, sim_which which, const sim_frame *frame,
                              const irv_inst *inst);
sim_alloca *irv_sim_alloca_of(const sim_prover *p, sim_which which, irv_term object);
sim_alloca *irv_sim_alloca_with_slot(const sim_prover *p, sim_which which, uint32_t slot);

// Returns the pointer to an alloca, which starts to live unless a marker will say when.
const sim_scalar *irv_sim_allocate(sim_prover *p, sim_state *state, sim_which which,
                                   sim_alloca *alloca);

// Starts or ends the life of an alloca.
void irv_sim_set_alive(sim_prover *p, sim_state *state, sim_which which, const sim_alloca *alloca,
                       bool is_alive);

// Says whether an alloca is alive.
irv_term irv_sim_is_alive(const sim_state *state, sim_which which, const sim_alloca *alloca);

// Says whether each of the target's allocas among `roots` is alive if its partner is. With
// `must_be_sure`, the source's may have been alive or dead.
bool irv_sim_partners_live(sim_prover *p, const sim_state *state, const sim_set *roots,
                           bool must_be_sure);

// Says whether a pointer can only lead to allocas that the target has no part in.
bool irv_sim_is_source_only(const sim_prover *p, const sim_provenance *provenance);

// Returns true if none of `roots` is a promoted alloca. Else it learns that they cannot be.
bool irv_sim_need_in_memory(sim_prover *p, const sim_set *roots);

// For a promoted alloca of the target's that a loop changes. Learns to keep it in memory if the
// source seems to have it there, and then returns true.
bool irv_sim_learn_to_pair(sim_prover *p, const sim_alloca *target);

// Learns to pair two allocas, if that is what two pointers that should be equal point to.
bool irv_sim_learn_partners(sim_prover *p, irv_term source_object, irv_term target_object);

// Says whether pointers with these roots may lead into the target's own frame.
bool irv_sim_may_be_on_stack(const sim_prover *p, const sim_set *roots);

// Notes, as the target ends the life of an alloca, which are alive only in the source.
void irv_sim_note_short_lives(sim_prover *p, const sim_state *state, const sim_alloca *ended);

// Two allocas whose lives do not overlap may have one address. Says whether the source's partners
// may then too, as far as anything looks, and fails the attempt if not.
bool irv_sim_check_addresses(sim_prover *p);
