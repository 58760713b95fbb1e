// The pass that rewrites instructions by proved rules.
#pragma once

#include "ir/passes/pass.h"

// Applies the rules, and folds constants, until nothing changes. It erases what it leaves unused.
extern const irv_pass irv_peephole_pass;
