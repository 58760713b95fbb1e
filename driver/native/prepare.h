// The module that the interpreter and the machine both run. It is the source, with every global
// defined here or else a stub, and with all calls of stubs kept in order.
#pragma once

#include "driver/native/machine.h"

// Returns the prepared form of `source`, whose globals must be named, as a new module.
irv_module *irv_native_prepare(const irv_module *source, const irv_native_machine *machine,
                               unsigned llvm);

// Returns what stands for a function of the source in a prepared module, or in a copy of one.
irv_function *irv_native_counterpart(const irv_module *prepared, const irv_function *function);

// Says whether a global of a prepared module has a place in the harness's table of addresses.
bool irv_native_is_listed(const irv_global *global);

// Makes a copy of a prepared module run as it does in one thread, with no devices, and with the
// system's libraries.
void irv_native_isolate(irv_module *copy, unsigned llvm);

// Returns a module's declaration of the one personality that a harness has: C's, which runs every
// landing pad.
irv_value *irv_native_personality(irv_module *module);
