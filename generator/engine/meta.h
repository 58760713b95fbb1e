// What the profile `meta` adds to a finished case: more globals, aliases, metadata and debug info.
#pragma once

#include "generator/engine/state.h"

// Enriches the case, whose functions are those from `first` to the module's end.
void irv_gen_add_metadata(irv_gen *g, irv_function *first);

// Gives a function a subprogram, scopes, locations and variables.
void irv_gen_add_debug_info(irv_gen *g, irv_function *function);

// Describes a variable in debug info.
void irv_gen_describe_global(irv_gen *g, irv_global *variable);
