// The built-in passes on the IR itself. pipeline.h finds them by name.
#pragma once

#include "ir/passes/pass.h"

// Replaces each instruction whose operands are constants by its value.
extern const irv_pass irv_constfold_pass;

// Erases the instructions that nothing with an effect depends on, dead cycles included.
extern const irv_pass irv_dce_pass;

// Merges an instruction into an equal one that dominates it, and forwards stores to loads.
extern const irv_pass irv_cse_pass;

// Folds branches, removes unreachable and empty blocks, joins blocks, and makes selects of phis.
extern const irv_pass irv_simplifycfg_pass;

// Turns the entry block's allocas that are only loaded and stored into SSA values.
extern const irv_pass irv_mem2reg_pass;

// Inlines calls of small functions, and erases the internal ones that this leaves unused.
extern const irv_pass irv_inline_pass;

// Makes the uses of each ARC runtime call that returns its argument use that argument.
extern const irv_pass irv_objc_arc_expand_pass;
