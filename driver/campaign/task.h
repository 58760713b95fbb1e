// A campaign's tasks, and the worker that does them. A task is a JSON object:
//
//   "job"      "file", "generate", "mutate" or "triage"
//   "first"    the number of its first case, and
//   "count"    how many it has (for a file, 0 until the worker has counted them)
//   "path"     the file or seed, and "passes", its own pipeline
//   "target"   an irv_gen_target, and "weights", of the profiles
//   "until"    when to stop, by irv_wall_seconds()
//   "crash"    what befell the worker that last tried it: its case is only to be saved
//   "finding"  the one to triage, and "have", the IDs that need no write-up
//   "turn"     in a counted run: the one that it belongs to. When that was planned, "moment" was
//              the irv_novelty's, and "fired" says whether the subject had changed a function.
//
// The worker's messages may hold "counters" to add to the summary, "findings", "done" (how many
// cases), "count", "corpus" (a module worth mutating), "unusable" (why the file is) and "triaged".
// In a counted run, "shapes" and "asked" list the slots of the shapes that were new at the task's
// moment, and new to the solver.
#pragma once

#include "driver/campaign/campaign.h"
#include "driver/campaign/novelty.h"
#include "driver/subject/batch.h"
#include "driver/worker_pool.h"

// Says whether a task is of this job.
static inline bool irv_task_is(const json_t *task, const char *job) {
  return !strcmp(irv_json_get_text(task, "job"), job);
}

// Says whether a task, which may come from a damaged summary, generates or mutates cases.
static inline bool irv_task_is_batch(const json_t *task) {
  return irv_json_get_text(task, "job") &&
         (irv_task_is(task, "generate") ||
          (irv_task_is(task, "mutate") && irv_json_get_text(task, "path")));
}

// Removes the members that tell of one worker's try at a task.
static inline void irv_task_forget_try(json_t *task) {
  static const char *const keys[] = {"done", "until", "started", "cpu_seconds"};
  for (size_t i = 0; i < IRV_COUNT_OF(keys); i++) json_object_del(task, keys[i]);
}

// Makes the batch of a task, and the piece of it that is to be examined. Returns false, with the
// reason in `error`, if its file cannot be used.
bool irv_task_cases(const irv_campaign_options *options, const json_t *task, irv_context *context,
                    irv_batch *batch, irv_piece *piece, irv_buffer *error);

// Returns the profile that makes case `index` of a task that generates.
irv_profile irv_task_profile(const irv_campaign_options *options, const json_t *task, size_t index);

typedef struct irv_fuzzer irv_fuzzer;

// Returns the state that each worker starts from. Those forked later share the set of shapes seen,
// which in a counted run is `novelty`.
irv_fuzzer *irv_fuzzer_create(const irv_campaign_options *options, const irv_novelty *novelty);

// Frees it, and ends its solver.
void irv_fuzzer_destroy(irv_fuzzer *fuzzer);

// In a worker: does one task.
void irv_fuzzer_work(irv_fuzzer *fuzzer, irv_hand *hand, const json_t *task);
