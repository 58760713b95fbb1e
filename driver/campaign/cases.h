// Where a task's cases come from: the generator, a file, or mutants of a file's functions.
#pragma once

#include "driver/campaign/task.h"
#include "driver/subject/batch.h"

// Makes the batch of a task, and the piece of it that is to be validated. Returns false, with the
// reason in `error`, if its file cannot be used.
// Mutants add to `forms`, as for irv_add_mutants().
bool irv_task_cases(const irv_campaign_options *options, const irv_task *task, irv_context *context,
                    irv_batch *batch, irv_piece *piece, irv_paths *forms, irv_buffer *error);

// Returns the profile that makes case `index` of a task that generates.
irv_profile irv_task_profile(const irv_campaign_options *options, const irv_task *task,
                             size_t index);
