// lit's conditions on features: "asserts && !(system-windows || target={{.*}}-aix{{.*}})".
#pragma once

#include <stddef.h>

// Ordered, so that "and" is the lesser of two and "or" the greater.
typedef enum irv_truth { IRV_FALSE, IRV_UNDECIDED, IRV_TRUE } irv_truth;

// Evaluates the `size` bytes at `text`. Only the host's system is known: a feature of LLVM's build
// is undecided, and so is a malformed condition.
irv_truth irv_lit_condition(const char *text, size_t size);
