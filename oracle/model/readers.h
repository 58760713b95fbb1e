// Which bytes of a private variable its module can read. A pass may drop stores to the others.
#pragma once

#include "ir/core/module.h"

// Says whether the module may read any byte of `variable` in [from, to), or give its address away.
// It errs toward yes.
bool irv_may_be_read(const irv_global *variable, uint64_t from, uint64_t to);
