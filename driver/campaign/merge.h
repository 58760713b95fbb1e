// Joining the folders of shards.
#pragma once

#include "corpus/store/store.h"
#include "driver/subject/subject.h"

// Adds a run's findings, counts and corpus to a store. A run that died, never began or is damaged
// is taken as far as it can be read, and named in the summary's `unfinished_shards`. Returns false,
// with a message in `error`, if the store cannot be written.
bool irv_merge_run(irv_store *store, const char *folder, irv_buffer *error);

// After the last run: names the shards that no folder was given for, and with a `subject`, reduces
// what the shards left unreduced. Nothing that a shard names is run. Then writes the reports.
bool irv_merge_finish(irv_store *store, const irv_subject *subject, unsigned jobs,
                      irv_buffer *error);
