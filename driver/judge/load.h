// A user's module as an input: read, checked, and judged as LLVM's tools judge it.
#pragma once

#include "checker/check.h"
#include "ir/text/diagnostic.h"

// What came of reading a module. Release it with irv_reading_free().
typedef struct irv_reading {
  const char *name;          // for messages
  irv_module *module;        // NULL unless it is valid; it is its context's
  irv_diagnostic diagnostic; // why it could not be parsed, if its status says so
  irv_failures failures;     // what it breaks; only the strings are sure to stay valid
  bool lacks_debug_version;  // it has debug info that LLVM drops for want of the version flag
} irv_reading;

// Reads and checks `path` by the rules of release `llvm`, 0 for the newest. Invalid debug info is
// among the failures, but no error.
irv_reading irv_read_module(irv_context *context, const char *path, unsigned llvm,
                            unsigned check_groups);

// Prints the errors and warnings on standard error.
void irv_reading_report(const irv_reading *reading);

// Releases all but the module.
void irv_reading_free(irv_reading *reading);

// Returns the valid module in a file, without any debug info that is invalid. Else returns NULL
// with located messages in `error`. If that is NULL, they are printed, and so are warnings.
irv_module *irv_load_file(irv_context *context, const char *path, unsigned llvm, irv_buffer *error);

// Likewise for a C string, which messages call `name`.
irv_module *irv_load_text(irv_context *context, const char *text, const char *name, unsigned llvm,
                          irv_buffer *error);

// Says whether a module's data layout is more than a guess. If not, appends why to `error`.
bool irv_has_known_layout(const irv_module *module, const char *path, irv_buffer *error);

// Loads two files that are to be compared, as irv_load_file() does. If only one states a data
// layout for their machine, it holds for both. Returns false with a message in `error`.
bool irv_load_pair(irv_context *context, const char *const paths[2], unsigned llvm,
                   irv_module *modules[2], irv_buffer *error);
