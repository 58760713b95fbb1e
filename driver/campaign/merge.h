// Joining the folders of shards.
#pragma once

#include "corpus/store/store.h"

// Adds a run's findings, counts and corpus to a store. A run that died, or never began, is taken
// as far as it got, and named in the summary's "unfinished_shards". Returns false, with a message
// in `error`, if the folder holds something else or the store cannot be written.
bool irv_merge_run(irv_store *store, const char *folder, irv_buffer *error);

// After the last run: names the shards that no folder was given for, and reduces what the shards
// left unreduced, if their subject can be run here. Then writes the reports.
bool irv_merge_finish(irv_store *store, bool reduce, unsigned jobs, irv_buffer *error);
