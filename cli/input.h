// A user's file as a command's input: read, checked, and judged as LLVM's tools judge it.
#pragma once

#include "checker/check.h"
#include "cli/command.h"
#include "ir/text/parse.h"

// A zeroed one is empty.
typedef struct irv_input {
  irv_module *module;        // NULL unless it is valid
  irv_diagnostic diagnostic; // why it could not be read, if its status says so
  irv_failures failures;     // what it breaks; only the strings are sure to stay valid
  bool lacks_debug_version;  // it has debug info that LLVM drops for want of the version flag
} irv_input;

// Reads and checks `path` by the rules of release `llvm`, 0 for the newest. Invalid debug info is
// among the failures, but no error. Returns IRV_EXIT_FINDING for invalid IR, and IRV_EXIT_USAGE if
// the file cannot be read.
irv_exit irv_input_load(irv_input *input, irv_context *context, const char *path, unsigned llvm,
                        unsigned check_groups);

// Prints the errors and warnings on stderr.
void irv_input_report(const irv_input *input, const char *path);

// Releases all but the module, which is its context's.
void irv_input_free(irv_input *input);

// Does all three for a command that needs a valid module, and removes debug info that is invalid.
// Returns NULL if there is no valid module.
irv_module *irv_cli_load(irv_context *context, const char *path, unsigned llvm);
