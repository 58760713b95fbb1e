// Reading what a subject wrote on its standard error. A result that is not on the heap ends with
// its line, and lives as long as `log`.
#pragma once

#include "ir/support/compiler.h"

// If the log reads as that of an LLVM tool that refused its input, returns the reason. Else NULL.
const char *irv_log_rejection(const char *log);

// If LLVM ended with a fatal error by which it declines what it is not meant to do, returns that.
const char *irv_log_decline(const char *log);

// Says whether LLVM's verifier stopped the subject.
bool irv_log_says_broken(const char *log);

// Returns the first line that is no warning or remark; "" if there is none.
const char *irv_log_first_complaint(const char *log);

// Returns the failed assertion or fatal error, or NULL.
const char *irv_log_cause(const char *log);

// Returns, on the heap, a message without what differs between two cases of one kind: names of
// values, numbers and folders.
char *irv_message_in_general(const char *message);

// Returns, on the heap, `message` and the top frames of the stack dump in `log`, in general.
char *irv_crash_signature(const char *message, const char *log);

// Returns, on the heap, the function that opt was last seen to work on, going by its stack dump or
// by -debug-pass-manager. Returns NULL if the log names none.
char *irv_log_last_function(const char *log);

// Returns, on the heap, the innermost pass that a stack dump names, or NULL.
char *irv_log_last_pass(const char *log);
