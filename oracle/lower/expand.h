// Replacing calls of intrinsics by their meanings.
#pragma once

#include "oracle/lower/lower.h"

// Gives each predicated load and store the alignment that it has by default. That depends on the
// scalable type, so this comes before lengths are fixed.
void irv_state_default_alignments(irv_module *module);

// Expands each call in a function that meanings.h has a formula for. One that does not fit its
// formula stays, for the engines to refuse by name. `repeated` may be NULL.
void irv_expand_intrinsics(irv_function *function, irv_vector_unit unit, bool is_target,
                           irv_repeated_undefs *repeated);
