// Ties a subject's counters to the lines of a diff. LLVM's own tools read the object files for
// that: llvm-profdata and llvm-cov for source coverage, and llvm-symbolizer for SanitizerCoverage.
#pragma once

#include "driver/coverage/counters.h"
#include "driver/coverage/diff.h"
#include "ir/support/map.h"

// A line of one of the diff's files, changed or not, with a number: a point, or a count.
typedef struct irv_line_number {
  const irv_changed_file *file;
  unsigned line;
  uint64_t number;
} irv_line_number;

typedef IRV_VEC(irv_line_number) irv_line_numbers;

typedef struct irv_changed_code {
  const irv_subject_counters *counters;
  const irv_diff *diff;
  unsigned llvm;             // whose tools are tried first
  irv_line_numbers by_table; // the points of SanitizerCoverage
  irv_map points;            // the set of those, each plus one, that are on or just before a change
} irv_changed_code;

// Finds the points of a diff's lines, in a `code` whose first three members are set. Returns false,
// with a message in `error`, if a tool fails or none of the lines has one. It must be freed either
// way.
bool irv_changed_code_locate(irv_changed_code *code, irv_buffer *error);

// Says whether a point is of the changed lines.
bool irv_changed_code_has(const irv_changed_code *code, unsigned point);

// Appends sentences on how many of the changed lines the totals show as reached, and which not.
void irv_changed_code_describe(const irv_changed_code *code, irv_paths *sentences);

// Releases what it holds.
void irv_changed_code_free(irv_changed_code *code);
