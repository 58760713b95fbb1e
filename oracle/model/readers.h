// What its module can do with a private variable. A pass may drop stores to bytes that nothing
// reads.
#pragma once

#include "ir/core/module.h"

// Says whether the module may read any byte of `variable` in [from, to), or give its address away.
// It errs toward yes.
bool irv_may_be_read(const irv_global *variable, uint64_t from, uint64_t to);

// Says whether the address of `variable` may reach code that its module does not have. It errs
// toward yes.
bool irv_may_escape(const irv_global *variable);
