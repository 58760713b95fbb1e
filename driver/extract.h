// Cutting a module down to one function.
#pragma once

#include "ir/core/module.h"

// Returns a new module with the global of this name, if there is one, and all that it reaches.
irv_module *irv_extract_named(const irv_module *module, const irv_symbol *name);
