// A RUN line split into commands, by the rules of lit's own shell.
#pragma once

#include "ir/support/file.h"

typedef struct irv_shell_command {
  irv_paths words;    // unquoted, and without the redirections
  char *input;        // the file after "<", or NULL
  char *output;       // the file after ">" or ">>", or NULL
  bool reads_pipe;    // "|" joins it to the command before it
  bool shares_output; // it appends, or it ends a subshell of several commands
} irv_shell_command;

typedef IRV_VEC(irv_shell_command) irv_shell_commands;

// Appends the commands of `line` in order, whichever of |, &&, || and ; parts them. Returns NULL,
// or what is wrong with the line.
const char *irv_shell_commands_split(const char *line, irv_shell_commands *commands);

// Releases them.
void irv_shell_commands_free(irv_shell_commands *commands);
