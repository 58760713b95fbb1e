// Calls of functions that have no body: unknown ones, which all cases share, and malloc and free.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_unknown_result;
irv_gen_action irv_gen_unknown_effect;

// Allocates a block, uses it if that succeeded, and frees it.
irv_gen_action irv_gen_on_heap;

// Returns the module's function called `name`, first declaring it if need be. Stores whether it is
// new, unless `is_new` is NULL.
irv_function *irv_gen_declare(irv_gen *g, const char *name, const irv_type *type, bool *is_new);

// Writes a call, or now and then an invoke, and puts it in scope.
irv_value *irv_gen_emit_call(irv_gen *g, irv_function *callee, irv_value *const *arguments);

// Returns the personality of functions that catch exceptions.
irv_value *irv_gen_personality(irv_gen *g);
