// What a user's program does when it is run, and whether two runs did the same.
#pragma once

#include "ir/support/file.h"
#include "ir/support/process.h"

// Runs a shell command for at most `seconds` of CPU time. `environment`, which may be NULL,
// holds more variables, as "NAME=VALUE".
irv_process_result irv_run_program(const char *command, const irv_paths *environment,
                                   double seconds);

// Says whether two runs ended alike and printed the same on standard output, and with
// `with_errors`, on standard error too.
bool irv_same_behaviour(const irv_process_result *a, const irv_process_result *b, bool with_errors);

// Appends how a run differs from the right one: how each ended, or their first different lines.
void irv_describe_misbehaviour(const irv_process_result *right, const irv_process_result *wrong,
                               irv_buffer *out);
