// Which of opt's flags and passes are safe to take from a file that anyone may have written.
#pragma once

#include "driver/lit/opt_help.h"
#include "ir/support/file.h"

// Why a flag or a pass is left out.
typedef enum irv_flag_hazard {
  IRV_FLAG_SAFE,
  // Without these, the passes make the same code.
  IRV_FLAG_OUTPUT_FORM, // -o, -disable-output, -thinlto-bc
  IRV_FLAG_REPORTS,     // -debug-only, -stats, -pass-remarks, print<loops>
  IRV_FLAG_WRITES_FILE, // -pass-remarks-output, dot-cfg
  // Without these, the run may differ from lit's.
  IRV_FLAG_RUNS_CODE,      // -load-pass-plugin, -exec-on-ir-change, view-cfg
  IRV_FLAG_RESPONSE_FILE,  // @file
  IRV_FLAG_NAMES_FILE,     // a file that is not beside the test, or that it may write
  IRV_FLAG_SUBSTITUTION,   // %loadbye, which only the suite's configuration defines
  IRV_FLAG_ENVIRONMENT,    // env NAME=value
  IRV_FLAG_SKIPS_VERIFIER, // -disable-verify
} irv_flag_hazard;

// Returns a clause that completes "it was left out, because": "it writes a file".
const char *irv_flag_hazard_text(irv_flag_hazard hazard);

// Says whether the passes may make other code for want of a flag with this hazard.
static inline bool irv_flag_hazard_matters(irv_flag_hazard hazard) {
  return hazard >= IRV_FLAG_RUNS_CODE;
}

// Judges the flag `name` (without dashes). `value` is NULL if it has none, and still holds lit's
// substitutions: %s for the test, %S for its folder, and %t for a temporary file.
irv_flag_hazard irv_flag_hazard_of(const char *name, const char *value, irv_opt_option kind);

// Judges one pass, with its parameters: "print<loops>".
irv_flag_hazard irv_pass_hazard_of(const char *pass);

// Returns `pipeline` on the heap, less the passes with a hazard, which it appends to `removed`, and
// less the adaptors that held only those. Sets `changes_code` if a pass is left that is no analysis
// or verifier.
char *irv_pipeline_without_hazards(const char *pipeline, irv_paths *removed, bool *changes_code);
