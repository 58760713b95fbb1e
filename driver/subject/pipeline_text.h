// LLVM's pipelines as text: "function(instcombine<max-iterations=2>,loop(indvars)),globalopt".
#pragma once

#include "ir/support/file.h"

// Returns the pipeline as release `llvm` is to be given it, on the heap. From 18 on a bare
// instcombine aborts when it misses a fixpoint, which is no fault of the code; earlier releases
// reject the parameter that prevents this.
char *irv_pipeline_for_release(const char *pipeline, unsigned llvm);

// Appends each pass, in order, as a pipeline of its own, inside the adaptor that it needs.
void irv_pipeline_leaves(const char *pipeline, irv_paths *leaves);

// Returns, on the heap, the bare name of a pipeline's only pass ("licm" for "loop-mssa(licm<x>)").
// Returns NULL if it has several, or is one of LLVM's own, such as "default<O2>".
char *irv_pipeline_only_pass(const char *pipeline);

// Says whether a pipeline names the pass `name`, with or without parameters.
bool irv_pipeline_has(const char *pipeline, const char *name);

// Says whether a pipeline holds one of LLVM's own, such as "default<O2>".
bool irv_pipeline_has_bundle(const char *pipeline);

// Returns, on the heap, a pipeline without the passes that have one of these bare names, and
// without the adaptors that held only those.
char *irv_pipeline_without(const char *pipeline, const irv_paths *names);

// Likewise, but with the passes that `keeps` accepts. It is given each with its parameters.
char *irv_pipeline_filter(const char *pipeline, bool (*keeps)(void *data, const char *pass),
                          void *data);
