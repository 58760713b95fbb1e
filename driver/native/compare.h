// Judging machine code: it runs on inputs that the interpreter finds defined, and its results and
// memory must be ones that the interpreter allows.
#pragma once

#include "driver/subject/outcome.h"
#include "oracle/refine.h"

// Stores a verdict for each of `count` functions, of the module that llc made `compiled` of.
// `heartbeat`, unless it is NULL, is called now and then.
void irv_native_compare(const irv_subject *subject, const irv_outcome *compiled,
                        const irv_function *const *functions, size_t count,
                        const irv_refine_options *options, irv_refine_result *results,
                        void (*heartbeat)(void *data), void *data);
