// The floating-point literals of LLVM 23: decimal or hexadecimal numbers, which are rounded to
// their type; +inf, -qnan, +nan(0x1) and +snan(0x1); and bit patterns, as f0x3C00.
#pragma once

#include "ir/core/type.h"

// Stores the bits of the literal `text` as a `type`, lowest word first. Returns NULL, or what is
// wrong with it.
const char *irv_ll_float_literal(const char *text, const irv_type *type, uint64_t words[2]);
