// Inlining one call.
#pragma once

#include "ir/core/inst.h"

// Says whether a function's body could be inlined anywhere.
bool irv_function_can_be_inlined(const irv_function *function);

// Says whether `call`, whose callee can be inlined, is a place where that keeps the meaning.
bool irv_call_can_be_inlined(const irv_inst *call);

// Replaces such a call with a copy of the callee's body. Locations and variables come along, marked
// as inlined at the call.
void irv_inline_call(irv_inst *call);
