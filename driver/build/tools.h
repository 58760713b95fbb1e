// The opt and llc that stand in for a unit's compiler, and the IR that they start from.
#pragma once

#include "driver/build/unit.h"
#include "driver/subject/subject.h"
#include "ir/core/module.h"

// What the user has said of them. Either may be NULL.
typedef struct irv_tools {
  const char *opt;
  const char *llc;
} irv_tools;

// Returns the passes, plugins and options with which opt or llc does what a unit's compiler does.
// It names no program. Release it with its schema.
irv_subject_spec irv_unit_spec(const irv_unit *unit, irv_subject_kind kind);

// Returns the opt or llc of release `llvm` that is beside a unit's compiler or on the path, with
// that unit's level of optimisation, plugins and options. Else returns NULL, with a message in
// `error` that names the package.
irv_subject *irv_unit_subject(const irv_unit *unit, irv_subject_kind kind, unsigned llvm,
                              const irv_tools *tools, irv_buffer *error);

// Writes a unit's IR, as `variant` has it, to that variant's output. Returns false, with a message
// in `error`, if the compiler fails; `crashed`, unless it is NULL, then says whether by a crash.
bool irv_unit_emit(const irv_unit *unit, const irv_variant *variant, bool *crashed,
                   irv_buffer *error);

// Likewise, and returns that IR as a module, or NULL.
irv_module *irv_unit_module(irv_context *context, const irv_unit *unit, const irv_variant *variant,
                            unsigned llvm, irv_buffer *error);

// Writes to `path` the IR with which a unit is best reduced, and returns the subject for it: llc if
// the compiler crashes only when it generates code, and otherwise opt. Returns NULL, with a message
// in `error`, if the front end fails or the program is missing.
irv_subject *irv_unit_case(const irv_unit *unit, const irv_tools *tools, const char *path,
                           irv_buffer *error);
