// Running one instruction of one side. What is undefined in the source becomes a fact of the path,
// and what is undefined in the target must be shown not to happen.
#pragma once

#include "oracle/simulation/state.h"

// Why a side does not go on.
typedef enum sim_stop {
  SIM_MOVED,     // it does
  SIM_AT_BRANCH, // that the path does not plainly decide
  SIM_AT_EVENT,  // which the sides must take together
  SIM_AT_END,    // of the function
  SIM_STUCK,     // the attempt has failed, the path is impossible, or the source must fork first
} sim_stop;

// One way on from a branch.
typedef struct sim_arm {
  irv_term condition;
  const irv_block *to;
} sim_arm;

typedef struct sim_arms {
  const sim_scalar *value; // that is branched on
  sim_arm *at;
  size_t count;
  bool is_settled;            // the value equals one that is well defined
  const sim_arm *partners[2]; // of the two arms of the source, if they are known
} sim_arms;

// Gives slots to the scopes of both programs.
void irv_sim_plan_scopes(sim_prover *p);

// Gives both sides their arguments.
bool irv_sim_enter(sim_prover *p, sim_state *state);

// Runs a side's next instruction, if it can on its own. A branch of the target's is left to the
// caller unless it has only one way.
sim_stop irv_sim_step(sim_prover *p, sim_state *state, sim_which which);

// Returns the arms of the branch that a side is at. Just one of them holds.
sim_arms irv_sim_arms(sim_prover *p, const sim_state *state, sim_which which);

// Moves a side from its terminator to a block of its frame.
void irv_sim_jump(sim_prover *p, sim_state *state, sim_which which, const irv_block *to);

// Moves a side from the call or resume that it is at to where an exception is caught. A NULL
// `exception` is one that no landing pad of the function takes.
void irv_sim_unwind(sim_prover *p, sim_state *state, sim_which which, const sim_value *exception);

// Gives the instruction that a side is at its result, and moves past it.
void irv_sim_finish(sim_prover *p, sim_state *state, sim_which which, const sim_value *result);

// Returns operand `index` of the instruction that a side is at.
const sim_value *irv_sim_operand(sim_prover *p, const sim_state *state, sim_which which,
                                 size_t index);

// Returns the metadata of that instruction, and of the inlined calls around it.
sim_tags irv_sim_tags(sim_prover *p, const sim_state *state, sim_which which);

// Notes that the outside may come to know pointers with these roots, in the ways of `components`, a
// set of irv_capture.
bool irv_sim_capture(sim_prover *p, sim_state *state, sim_which which, const sim_set *roots,
                     unsigned components);

// Returns the roots of the pointers in a value.
sim_set irv_sim_roots_of(const sim_value *value);
