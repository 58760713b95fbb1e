// What is true of objects in every real run. A proof may use as little of it as it likes; a
// counterexample needs all of it.
#pragma once

#include "oracle/encode/guess.h"

// Returns that the environment's objects are well formed. With `used`, the set of terms in a
// formula after the substitution `guess`, it speaks only of the objects that matter there.
irv_term irv_axioms_of_objects(irv_problem *problem, const irv_map *used, irv_map *guess);

// Returns that they do not overlap, that they own their addresses, and what small constants hold.
irv_term irv_axioms_of_layout(irv_problem *problem);

// Returns what is not always true, but makes a counterexample plain: small objects that lie well
// apart, callees that change nothing, and allocations that succeed.
irv_term irv_axioms_of_comfort(irv_problem *problem);

// Returns `goal`, for addresses of locals that are possible. It speaks of those in the set `used`.
irv_term irv_axioms_place_locals(irv_problem *problem, irv_term goal, const irv_map *used,
                                 irv_map *guess);

// Returns that one object of the environment's is well formed. If it is a global and `described`,
// the unknown functions of objects also agree with what is known of it.
irv_term irv_axioms_of_object(irv_problem *problem, irv_term number, bool described);
