// Steering by the subject's own coverage, if it was built with any. The subject counts only for a
// whole run, so a batch that reaches a new point is halved until the cases that do are found.
#pragma once

#include "corpus/store/summary.h"
#include "driver/coverage/lines.h"
#include "driver/subject/batch.h"

// A zeroed one steers by nothing.
typedef struct irv_steering {
  irv_subject_counters *counters;
  irv_diff diff;
  irv_changed_code changed;
} irv_steering;

// Looks for a subject's counters, with scratch files in the run's `folder`, and for the lines of
// the diff at `diff_path`, which may be NULL. Returns false, with a message in `error`, if that
// diff cannot be used. It must be closed either way.
bool irv_steering_open(irv_steering *steering, const irv_subject *subject, const char *folder,
                       const char *diff_path, irv_buffer *error);

// Puts notes on what was reached in the place of an earlier invocation's.
void irv_steering_report(const irv_steering *steering, irv_paths *notes);

// Releases what it holds.
void irv_steering_close(irv_steering *steering);

// How a worker looks for the cases of a batch that reach new points.
typedef struct irv_point_search {
  const irv_steering *steering;
  const irv_subject *subject;
  const irv_batch *batch;
  double until;    // by irv_wall_seconds(): no run starts later
  bool only_notes; // all new points are given to `found` at once, with no case
  void *data;
  bool (*is_new)(void *data, unsigned point);
  // Is given a case, and the new points that it reaches; some of the diff's if `is_changed`.
  void (*found)(void *data, const irv_piece *cases, const irv_numbers *points, bool is_changed);
} irv_point_search;

// Counts what a piece reaches, and searches it. Points for which it has no time stay new.
void irv_search_points(const irv_point_search *search, irv_piece piece);
