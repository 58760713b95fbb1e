// Makers of calls to the intrinsics that compute on numbers. Their signatures and first releases
// come from the intrinsic table.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_intrinsic;
irv_gen_maker irv_gen_masked_division;
irv_gen_maker irv_gen_reduction;

// Says whether the case's release has an intrinsic, for values of `type`.
bool irv_gen_intrinsic_fits(const irv_gen *g, irv_intrinsic intrinsic, const irv_type *type);

// Returns another intrinsic with the same signature, or this one.
irv_intrinsic irv_gen_sibling_intrinsic(irv_gen *g, irv_intrinsic intrinsic, const irv_type *type);

// Writes a call with random flags and facts, and puts it in scope. Where the intrinsic wants a
// constant, a NULL argument is filled in.
irv_value *irv_gen_emit_intrinsic(irv_gen *g, irv_intrinsic intrinsic,
                                  const irv_type *const *overloads, irv_value **arguments);
