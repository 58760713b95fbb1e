// What a worker counts of the functions and files that it validates.
#pragma once

#include "corpus/store/shape.h"
#include "driver/campaign/task.h"
#include "driver/judge/pair.h"

// Counts a function of a task. `result` is NULL if it has no verdict. A changed function of the
// user's files is also listed by name.
void irv_tally_verdict(irv_counters *counters, const irv_task *task, const irv_pair *pair,
                       const irv_refine_result *result, bool changed);

// Lists a change outside function bodies, if it is to one of the user's files.
void irv_tally_module_change(irv_counters *counters, const irv_task *task,
                             const irv_module_change *change);

// Lists a file, or one of its RUN lines, as skipped for the reason in the first line of `why`.
void irv_tally_skipped(irv_counters *counters, const irv_sample *sample, const char *why);

// Notes which functions of a user's file are optnone.
void irv_tally_optnone(irv_counters *counters, const char *path, const irv_module *module);

// Counts what a rewrite removed.
void irv_tally_shape(irv_counters *counters, const irv_shape *shape);
