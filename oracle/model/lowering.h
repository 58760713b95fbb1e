// What LLVM 23 and 24 added, said in older instructions where the LangRef itself defines it so.
//
// A value of a byte type is raw memory in a register, and its bitcast is a store and a load. So
// each such value gets a stack slot, and moves by memcpy, which keeps poison bits and pieces of
// pointers. A masked division is an ordinary one whose masked-off lanes divide by one.
#pragma once

#include "ir/core/module.h"

// Says whether a type is a byte type, or has one among its members.
bool irv_type_holds_bytes(const irv_type *type);

// Says whether irv_lower_module() has work to do on this instruction.
bool irv_needs_lowering(const irv_inst *inst);

// Returns the copy of `function` in `*copy`, a new copy of its module, which it makes unless
// `*copy` is set already. The caller destroys that.
irv_function *irv_copy_in_module(const irv_function *function, irv_module **copy);

// Lowers each function of a module. One that does something else with bytes, as `freeze` or a call,
// is left with them, and the oracle names it unsupported.
void irv_lower_module(irv_module *module);

// If two functions of one type take or return bytes, replaces both by ones that take them `byval`
// and return them through a last parameter. Call it before irv_lower_module().
void irv_lower_signatures(irv_function **source, irv_function **target);
