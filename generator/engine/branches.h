// Control flow without cycles: triangles, diamonds, switches and tangles of them, joined by phis.
#pragma once

#include "generator/engine/demand.h"

// Makes a phi, with the branches that lead to it.
irv_gen_maker irv_gen_merge;

// Writes branches with effects in their arms.
irv_gen_action irv_gen_branch_effects;

// Writes a test that leaves the function early, or says that it cannot fail.
irv_gen_action irv_gen_guard;

// Ends the present block with a return.
void irv_gen_return(irv_gen *g, unsigned fuel);

// Adds to a finished function a block that nothing leads to, but that leads into it. There a value
// may be used without being dominated, even by itself.
void irv_gen_add_orphan(irv_gen *g, irv_function *function);
