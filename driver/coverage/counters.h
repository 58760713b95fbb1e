// The counters of a subject that was built with SanitizerCoverage or source coverage. Each counts
// one *point*. The points of all its instrumented objects are numbered together.
#pragma once

#include "driver/subject/subject.h"
#include "ir/core/module.h"

#include <stdatomic.h>

typedef enum irv_dump_format {
  IRV_DUMP_PROFILE,   // .profraw, of -fprofile-instr-generate
  IRV_DUMP_BYTES,     // .counters: a byte for each point
  IRV_DUMP_ADDRESSES, // .sancov: the addresses that were reached, which are hashed to points
} irv_dump_format;

// A file that each run of the subject writes.
typedef struct irv_dump {
  char *path; // of the one from a run on no code
  irv_dump_format format;
  size_t first, count; // its points
  size_t offset;       // of a profile's counters
} irv_dump;

typedef struct irv_subject_counters {
  char *folder;
  irv_coverage_runtime runtime;
  IRV_VEC(irv_dump) dumps;
  size_t num_points;
  bool *is_of_start; // by point: a run on no code reaches it
  // By point, for all runs that counted; after those, how many are not zero. Forks share it.
  _Atomic uint64_t *totals;
} irv_subject_counters;

// Returns the counters of an opt or llc, or NULL if it has none; `why` then says so if it has some
// that irvet cannot read. `folder` is made for scratch files, and removed with them.
irv_subject_counters *irv_subject_counters_open(const irv_subject *subject, const char *folder,
                                                irv_buffer *why);

// Frees them. NULL is allowed.
void irv_subject_counters_close(irv_subject_counters *counters);

// Runs the subject on a module, and appends the points that it reaches, but for those of its start.
// With `counts`, it adds to the totals. Returns false if
// the subject failed, and so wrote nothing.
bool irv_subject_counters_run(const irv_subject_counters *counters, const irv_subject *subject,
                              const irv_module *module, bool counts, irv_numbers *points);

// Returns, on the heap, the path of a file that the run on no code wrote.
char *irv_subject_counters_path(const irv_subject_counters *counters, const char *name);
