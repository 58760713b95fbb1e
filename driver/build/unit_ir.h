// The IR of a build's units, on disk, for `tv` and `gate` to judge.
#pragma once

#include "driver/build/tools.h"
#include "driver/subject/input.h"

// It owns all that it points to.
typedef struct irv_unit_ir {
  char *name;      // of the source file
  unsigned llvm;   // its compiler's release
  char *source;    // the file of what that compiler's first pass gets
  irv_opt_run run; // the run of opt that stands for its pipeline
  char *target;  // what its last pass makes; NULL if that run makes the same, or was not asked for
  char *failure; // why there is no IR; or NULL
} irv_unit_ir;

// Returns the opt that stands for the units' compiler, with their plugins: `opt`, unless that
// is NULL. Else returns NULL with a message in `error`. Here and below, the units have been
// surveyed.
irv_subject *irv_units_subject(const irv_units *units, const char *opt, irv_buffer *error);

// Writes the IR of a unit into `folder`. With `own_pipeline`, the target is written too,
// unless `opt`, which may be NULL, makes the same of the source.
irv_unit_ir irv_write_unit_ir(const irv_unit *unit, const char *folder, bool own_pipeline,
                              const irv_subject *opt);

// Releases it, and leaves the files.
void irv_unit_ir_free(irv_unit_ir *ir);
