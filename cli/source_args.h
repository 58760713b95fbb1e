// The operands and options that name source code, or a build, in the place of IR.
#pragma once

#include "cli/command.h"
#include "driver/build/sources.h"

// For a command's help.
#define IRV_SOURCE_HELP \
  "A file may also be C, C++ or Rust, with its compiler's flags last, after `--`.\n" \
  "With no subject named, the subject is the pipeline that its compiler runs."

// Release it with irv_sources_free().
typedef struct irv_sources {
  irv_units units;
  irv_named_texts remarks; // on what could not be watched
  irv_subject *subject;    // the one that is named; or NULL.
  bool own_pipeline;       // none is named, so that the subject is each compiler's pipeline
  char *opt;               // the one that the user names to stand in for that pipeline; or NULL
  char *folder;            // for their IR
  bool is_temporary;
} irv_sources;

// Says whether the command line names source code or a build. `build` is its --build, or NULL.
bool irv_arg_names_sources(const irv_args *args, const char *build);

// Fills a zeroed `sources` with their units, and runs the build. Their folder is within `output`,
// a run's, or temporary if that is NULL. Returns false with a message in `error`.
bool irv_arg_sources(const irv_args *args, const char *build, const char *output,
                     irv_sources *sources, irv_buffer *error);

// Returns the subject that is named, or NULL. It is then the caller's to close.
irv_subject *irv_sources_take_subject(irv_sources *sources);

// Releases them, and removes a temporary folder.
void irv_sources_free(irv_sources *sources);
