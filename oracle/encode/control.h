// Running the blocks of one function symbolically: every path at once, with loops unrolled.
#pragma once

#include "oracle/encode/value.h"

// Runs a function's body from the side's `now`, on arguments to which its attributes have been
// applied. Afterwards `now` is the state in which it returns, and `raised` that in which it
// unwinds.
irv_syms irv_enc_run_body(irv_side *side, const irv_function *function, const irv_syms *arguments);

// Returns the result of the present instruction, which is no phi, and no terminator but an invoke.
irv_syms irv_enc_evaluate(irv_side *side, const irv_step *step);
