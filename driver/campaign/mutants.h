// The cases of a batch that mutates a module. Each follows from its number, whatever the batch.
#pragma once

#include "driver/campaign/task.h"
#include "driver/subject/batch.h"

// In values. A larger function takes too long to judge, over and over, for one small change.
enum { IRV_LARGEST_MUTATED = 400 };

// Returns how many cases IRV_EDITS_SINGLE has for a module.
uint64_t irv_count_neighbours(const irv_campaign_options *options, const irv_module *module);

// Adds a task's mutants to `module`, and makes them the cases of `batch`. Returns false if the
// module has nothing to mutate. Appends two texts a case to `forms`: its original's name and which
// usual form of that it is (see irv_make_neighbour()), or twice NULL.
bool irv_add_mutants(const irv_campaign_options *options, const irv_task *task, irv_module *module,
                     irv_batch *batch, irv_paths *forms);

// Says whether a mutant's last edit was of a flag. What that breaks, few inputs may show.
bool irv_has_edited_flag(const irv_function *mutant);
