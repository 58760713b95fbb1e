// Reading what a subject wrote on its standard error. A result that is not on the heap ends with
// its line, and lives as long as `log`.
#pragma once

#include "ir/support/compiler.h"

// If opt refused its input, or the way that it was asked to run, returns its reason. Else NULL.
const char *irv_log_rejection(const char *log);

// Says whether LLVM's verifier stopped the subject.
bool irv_log_says_broken(const char *log);

// Returns the verifier's first complaint, given that it stopped the subject.
const char *irv_log_verifier_message(const char *log);

// Returns the failed assertion or fatal error, or NULL.
const char *irv_log_cause(const char *log);

// Returns, on the heap, `message` and the top frames of the stack dump in `log`, without what
// differs between two cases of one bug: names of values, numbers and folders.
char *irv_crash_signature(const char *message, const char *log);

// Returns, on the heap, the function that opt was last seen to work on, going by its stack dump or
// by -debug-pass-manager. Returns NULL if the log names none.
char *irv_log_last_function(const char *log);
