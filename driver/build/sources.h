// Source code as an input of `tv`, `gate` and `reduce`: a build command, compile_commands.json, a
// C, C++ or Rust file, or the script that clang writes when it crashes.
#pragma once

#include "driver/build/tools.h"
#include "driver/build/watch.h"

// How a source file is compiled. A zeroed one is the default.
typedef struct irv_source_options {
  const char *compiler; // else clang, or rustc
  unsigned llvm;        // of the clang to look for first; 0 for any
  irv_paths flags;      // -O2 unless they give a level
} irv_source_options;

// Says whether a path is one of those kinds of file, going by its name.
bool irv_is_source_input(const char *path);

// Appends the units of such a file. No object is written, and no script is run. `remarks` are as
// irv_watch_remarks() makes them. Returns false, with a message in `error`, if it has none.
bool irv_units_of_file(const char *path, const irv_source_options *options, irv_units *units,
                       irv_named_texts *remarks, irv_buffer *error);

// Runs a build, and appends the units that it compiles. Likewise. They are remembered in `folder`,
// and count for a later run of the same command that finds them up to date, even if this one fails
// or is killed.
bool irv_units_of_build(const char *command, const char *folder, irv_units *units,
                        irv_named_texts *remarks, irv_buffer *error);
