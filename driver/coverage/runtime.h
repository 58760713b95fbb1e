// irvet's runtime for SanitizerCoverage (preload/runtime.c), as something to preload.
#pragma once

#include "ir/support/compiler.h"

// A zeroed one is closed.
typedef struct irv_coverage_runtime {
  char *setting; // "LD_PRELOAD=...", for any descendant of this process while that lives
  int file;
} irv_coverage_runtime;

// Returns the runtime, which is closed if the system refuses to hold it.
irv_coverage_runtime irv_coverage_runtime_open(void);

// Closes it.
void irv_coverage_runtime_close(irv_coverage_runtime *runtime);

// Says whether the plugin at `path` cannot be loaded without such a runtime.
bool irv_needs_coverage_runtime(const char *path);
