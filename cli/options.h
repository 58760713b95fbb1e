// Reading a command line against a command's options.
#pragma once

#include "cli/command.h"

typedef struct irv_given_option {
  irv_option option; // complete, even if the command only named it
  irv_words values;  // a flag has its own name
  uint64_t number;
  double seconds;
} irv_given_option;

// Makes `args` an empty command line of `command`.
void irv_args_init(irv_args *args, const irv_command *command);

// Reads the words after the command's name. Returns false with a one-line message in `error`.
bool irv_args_parse(irv_args *args, int count, char *const *words, irv_buffer *error);

// Releases what the two functions above allocated.
void irv_args_free(irv_args *args);
