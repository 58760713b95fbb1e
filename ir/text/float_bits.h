// The text writes half, bfloat and float as the double of the same value. These convert by bits,
// so that a NaN keeps its payload and stays signalling.
#pragma once

#include "ir/core/type.h"

// Returns the bits of the double equal to a half, bfloat, float or double.
uint64_t irv_ll_widen_float(irv_type_kind kind, uint64_t bits);

// The reverse. Returns false if the type cannot hold the double exactly.
bool irv_ll_narrow_float(irv_type_kind kind, uint64_t wide, uint64_t *bits);
