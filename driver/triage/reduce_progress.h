// A reduction runs in a worker, which reports each smaller case. Its parent writes those out and
// watches the clock, so that a time limit holds whatever the worker is in the middle of.
#pragma once

#include "driver/triage/reduce_file.h"

// What the worker says. All but the first and the last come with a text.
typedef enum irv_reduce_event {
  IRV_REDUCE_INPUT_READ,   // with its number of instructions
  IRV_REDUCE_FAILING_CASE, // the best so far, likewise
  IRV_REDUCE_KIND,         // of the finding; this and the next two replace what was said before
  IRV_REDUCE_REASON,
  IRV_REDUCE_COUNTEREXAMPLE,
  IRV_REDUCE_ERROR,
  IRV_REDUCE_ENDED, // with 1 if it stopped for lack of time
  IRV_NUM_REDUCE_EVENTS
} irv_reduce_event;

// Reports an event to the parent. `text` may be NULL.
void irv_reduce_tell(int channel, irv_reduce_event event, size_t number, const char *text);

// The worker's job. `path` is where it can read the input.
typedef void irv_reduce_job(void *data, const char *path, int channel);

// Runs `job` in a worker until it ends or irv_wall_seconds() reaches `deadline`, which is 0 for
// never. Then it writes the best case and says what was done, as irv_reduce_file() promises.
bool irv_reduce_watch(const irv_reduce_file_options *options, double deadline, irv_reduce_job *job,
                      void *data, irv_buffer *error);
