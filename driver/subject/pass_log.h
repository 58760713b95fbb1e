// The lines that -opt-bisect-limit writes: "BISECT: running pass (7) gvn on f".
#pragma once

#include "ir/support/vec.h"

// One run of one pass.
typedef struct irv_pass_run_entry {
  char *pass;     // as the log has it: "gvn" from LLVM 22, "GVNPass" from earlier ones
  char *function; // NULL if the line names none
  bool is_codegen;
} irv_pass_run_entry;

typedef IRV_VEC(irv_pass_run_entry) irv_pass_log;

// Says whether a line is one of those.
bool irv_is_pass_log_line(const char *line);

// Returns the runs in a compiler's standard error. The nth is what a limit of n first lets run.
irv_pass_log irv_pass_log_read(const char *text);

// Releases them.
void irv_pass_log_free(irv_pass_log *log);
