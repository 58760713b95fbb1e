// Control flow without cycles: triangles, diamonds, switches and tangles of them, joined by phis.
#pragma once

#include "generator/engine/demand.h"

// Makes a phi, with the branches that lead to it.
irv_gen_maker irv_gen_merge;

// Writes branches with effects in their arms.
irv_gen_action irv_gen_branch_effects;

// Writes a test that leaves the function early, or says that it cannot fail.
irv_gen_action irv_gen_guard;

// Writes a branch with two empty arms or, unless `both_arms`, one, and goes on where they meet.
// Stores the two blocks that lead there.
void irv_gen_fork(irv_gen *g, irv_value *condition, bool both_arms, irv_block *from[2]);

// Writes a phi after irv_gen_fork(). It is not yet in scope.
irv_value *irv_gen_phi_of(irv_gen *g, irv_value *const values[2], irv_block *const from[2]);

// Ends the present block with a return.
void irv_gen_return(irv_gen *g, unsigned fuel);

// Adds to a finished function a block that nothing leads to, but that leads into it. There a value
// may be used without being dominated, even by itself.
void irv_gen_add_orphan(irv_gen *g, irv_function *function);
