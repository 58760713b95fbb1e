// Guesses which value a freeze in the source must give to match a target in which the pass has
// moved, merged or folded that freeze. A freeze of poison may give any value, so no guess is wrong.
#pragma once

#include "oracle/interp/machine.h"

// Guesses word `at` of the executing op's result from the policy's examples. Returns false, for all
// words of that result alike, if it has no guess.
bool irv_guess_frozen_bits(const irv_machine *machine, uint32_t at, uint64_t *bits);
