// Poison keeps any captures(...), and a pointer that rightly refines it may not. So a target's kept
// promise is taken on trust only where the source's code hands that pointer on too.
#pragma once

#include "ir/core/module.h"

// Says whether the target stores or returns an argument that has a captures(...), or gives it to a
// call that may capture it, though the source nowhere does.
bool irv_is_newly_captured(const irv_function *source, const irv_function *target);

// Likewise for a number that the target makes of such an argument's address, which may not get out
// and which the source nowhere looks at.
bool irv_is_address_newly_captured(const irv_function *source, const irv_function *target);
