// The files of a gate: a change's own tests, each with the runs of opt that it is meant for.
#pragma once

#include "driver/build/unit.h"
#include "driver/campaign/campaign.h"

// A zeroed one has no file. Release it with irv_gate_files_free().
typedef struct irv_gate_files {
  irv_samples samples;
  irv_counters remarks; // its `files` name what was skipped, and its `notes` what was left out
} irv_gate_files;

// Finds the .ll and .bc files that `paths` name or hold, but not those in the folder `output`. If
// the subject names no pass, a file is listed once for each run of opt in its RUN lines. What
// cannot be used of a folder is skipped; for a file given by name, it returns false with a message
// in `error`.
bool irv_gate_find_files(const irv_subject *subject, const char *const *paths, size_t count,
                         const char *output, irv_gate_files *files, irv_buffer *error);

// Writes the IR of units into `folder`, and lists it. With `own_pipeline`, each is to go through
// its compiler's. A unit that yields no IR, or is of another release than the subject, is skipped.
void irv_gate_add_units(const irv_subject *subject, const irv_units *units, const char *folder,
                        bool own_pipeline, irv_gate_files *files);

// Follows the files that lay in folders that have moved, as irv_store_restart() tells of them.
// `real_paths` has the real path that each sample had.
void irv_gate_follow_moves(irv_samples *samples, const irv_paths *real_paths,
                           const irv_named_texts *moves);

// Returns the real path of each sample.
irv_paths irv_gate_real_paths(const irv_samples *samples);

// Returns the samples with each large file in slices, if there are too few to keep `jobs` workers
// busy.
irv_samples irv_gate_slice_files(const irv_samples *samples, unsigned jobs);

// Releases them.
void irv_gate_files_free(irv_gate_files *files);
