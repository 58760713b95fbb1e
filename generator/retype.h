// Rewriting a whole function at other types. Each of these replaces a function that nothing uses
// with a new one of the same name, and returns that. It returns NULL, with nothing changed, if the
// function holds something that has no form at the new types.
#pragma once

#include "ir/core/module.h"

// Makes each value of type `from` one of type `to`: both integers, of which i1 cannot be changed,
// both floating point up to double, or both pointers. Integer constants keep their place relative
// to the width: the least signed number stays the least, a shift by the width less one stays that.
irv_function *irv_function_resize(irv_function *function, const irv_type *from, const irv_type *to);

// Makes each vector that is as long as `old` one of `lanes`, whose constants repeat their lanes. If
// `old` is NULL, the function must have no vector: each number becomes one, and each constant a
// splat.
irv_function *irv_function_reshape(irv_function *function, const irv_type *old, uint32_t lanes,
                                   bool scalable);
