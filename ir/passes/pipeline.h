// The built-in passes, and pipelines of them written as text: "constfold,dce".
#pragma once

#include "ir/passes/pass.h"
#include "ir/support/vec.h"

// Run one with irv_passes_run(), and release it with IRV_VEC_FREE().
typedef IRV_VEC(const irv_pass *) irv_pipeline;

// Returns built-in pass number `index`, or NULL past the last.
const irv_pass *irv_builtin_pass(size_t index);

// Appends the passes that `text` names, between commas; `default` stands for the standard ones.
// Returns false, with a one-line message in `error`, for an unknown name.
bool irv_pipeline_parse(irv_pipeline *pipeline, const char *text, irv_buffer *error);
