// The pipelines of a lit test. Its RUN lines are read, never executed.
#pragma once

#include "ir/support/file.h"

// Appends each distinct pipeline that the RUN lines of `text` give, by -passes or by -O2 and its
// kin. A line that expects a failure (`not opt`) gives none.
void irv_run_line_pipelines(const char *text, irv_paths *pipelines);
