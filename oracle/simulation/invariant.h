// The relation between the two sides at a cut. It starts as the strongest guess, that an iteration
// changes nothing, and each guess that an iteration does not keep is dropped, until the rest are
// inductive.
//
// A value that changes is a *variable*. The invariant gives each a model that refines the source's
// value and that the target's refines: a new unknown, another variable's, or an affine function of
// another's. So values that the sides compute alike are the same terms again.
#pragma once

#include "oracle/simulation/state.h"

typedef enum sim_home { SIM_IN_VALUE, SIM_IN_CELLS, SIM_IN_MEMORY } sim_home;

typedef enum sim_relation {
  SIM_FREE,
  SIM_SAME,          // as its leader, or as the low bits of that
  SIM_SIGN_EXTENDED, // from its leader
  SIM_ZERO_EXTENDED,
  SIM_SUM,    // or another reduction, of all the lanes of the target's vectors of its type that are
              // free
  SIM_AFFINE, // it moves `ratio` times as far as its leader, which is sign-extended if need be
  SIM_AFFINE_UNSIGNED,
} sim_relation;

typedef struct sim_variable {
  sim_which which;
  sim_home home;
  uint32_t slot;
  uint32_t index; // the lane, or the offset in the cells
  const irv_type *type;
  sim_location at; // in memory
  bool is_hidden;  // the target keeps that in a register, and stores it only after the loop
  uint32_t number;
  int64_t stride;                // by which the first iteration moved it, or 0
  uint64_t samples[SIM_SAMPLES]; // of its value after the last iteration that was tried
  uint32_t significant_bits;     // the most that it has plainly had
  bool may_be_poison, may_be_undef, has_object, object_varies;
  const sim_provenance *provenance;

  // In the present try.
  uint64_t rank; // those of a lower one may lead it
  sim_relation relation;
  const struct sim_variable *leader;
  int64_t ratio;
  uint32_t reduction;      // which one a sum is
  const sim_scalar *entry; // NULL if it takes no part
  const sim_scalar *first; // its model on entry
  const sim_scalar *generic;
  const sim_scalar *model; // of the state that is being checked; NULL if its relation fails there
} sim_variable;

// What has been learnt of a loop. It only ever gets weaker, and outlasts one proof of the loop.
struct sim_loop_plan {
  size_t alignment;       // which way of pairing it with a loop of the source worked last
  const sim_block *block; // the cut of the source for which the rest was learnt
  uint32_t loop, passes;
  IRV_VEC(sim_variable *) variables;
  irv_map rejected; // relations and predicates, by key
  IRV_VEC(sim_location) written;
  IRV_VEC(uint64_t) lost_scopes; // twice the slot, plus the side
  sim_set escaped;
  sim_set inactive;
  sim_epochs epochs; // not zero where they change
  bool makes_undef;
  bool uses_memory; // some variable is there, at an address of one proof only
};

// One proof of a loop, from one state.
typedef struct sim_invariant {
  sim_prover *p;
  sim_loop_plan *plan;
  const sim_cut *cut;
  sim_state *entry;
  const sim_path *entry_path;    // with what the source is about to make sure of
  bool is_strong;                // predicates are guessed too
  uint32_t first_term;           // no variable from here on is the same in every iteration
  IRV_VEC(sim_location) written; // at addresses that do not change
  sim_state *generic;
  const sim_link *link; // what earlier iterations have written
  IRV_VEC(struct sim_predicate) predicates;
} sim_invariant;

// Returns a state that stands for all that keep the invariant. The entry state is one of them.
sim_state *irv_sim_generalise(sim_invariant *v);

// Says whether a state at the end of an iteration keeps the invariant. If not, it is now weaker.
bool irv_sim_is_kept(sim_invariant *v, sim_state *state);

// Forgets all that a plan has learnt but its alignment, and releases its storage.
void irv_sim_clear_plan(sim_loop_plan *plan);

// The parts of those that concern variables. The first gives each its relation and its `generic`.
void irv_sim_relate(sim_invariant *v);
bool irv_sim_check_relations(sim_invariant *v, sim_state *state, const sim_path *path);

// Returns a variable's value in a state, or NULL if it has none or its bytes are not one value.
const sim_scalar *irv_sim_fetch(sim_invariant *v, sim_state *state, const sim_path *path,
                                const sim_variable *variable);

// A comparison of a variable with a bound, which holds unless the variable is poison.
typedef struct sim_predicate {
  const sim_variable *variable;
  uint32_t kind;
  irv_term bound;
  irv_term key;
} sim_predicate;

// Guesses the predicates that hold on entry, and returns `path` with them.
const sim_path *irv_sim_guess_predicates(sim_invariant *v, const sim_path *path);

// Says whether they all hold of the variables' models, and rejects those that may not.
bool irv_sim_check_predicates(sim_invariant *v, const sim_path *path);
