// Making a module record a call of one of its functions, and reading what it recorded.
#pragma once

#include "ir/core/module.h"
#include "ir/support/file.h"
#include "oracle/testing/recorded_call.h"

// Returns a copy of the module of `before` in which each call of that function first asks the
// preloaded library, and then runs it or `after`, its later version. The names of the globals whose
// addresses it records are appended to `globals`. Returns NULL if the calls cannot be passed on.
irv_module *irv_instrument(const irv_function *before, const irv_function *after,
                           irv_paths *globals);

// Makes `call` of a recording by that module. It points into `recording` and `globals`. Returns
// false if the recording is cut short; it must be freed either way.
bool irv_read_recording(const irv_buffer *recording, const irv_paths *globals,
                        irv_recorded_call *call);
