// The signature of a reduced finding: what the pass did, in words that leave out widths, constants,
// names, and whatever only carries the result to where it can be seen.
#pragma once

#include "ir/core/function.h"

// Returns, on the heap, a text such as "lshr, given shl nsw" or "load hoisted, given a branch,
// store". If `source` itself is unchanged, it tells of another function of its module. `target` is
// in the same context; if it is NULL, the text lists the operations of `source`.
char *irv_signature_of(const irv_function *source, const irv_function *target);

// Returns, on the heap, only the operations that were rewritten, such as "freeze"; or "".
char *irv_rewritten_operations(const irv_function *source, const irv_function *target);

// Says whether any of a function's instructions has a fast-math flag.
bool irv_has_fast_math(const irv_function *function);
