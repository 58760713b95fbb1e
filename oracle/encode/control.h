// Running the blocks of one function symbolically: every path at once, with loops unrolled.
#pragma once

#include "oracle/encode/value.h"

// Runs a function's body from the present symbolic state, on arguments to which its attributes have
// been applied. Afterwards the present symbolic state is its return, and the side's `raised` its
// unwinding.
irv_syms irv_enc_run_body(irv_side *side, const irv_function *function, const irv_syms *arguments);
