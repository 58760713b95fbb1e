// What a command is made of. cli/commands/NAME.c defines `const irv_command irv_command_NAME`,
// which the build finds by the file's name:
//
//   static const irv_option options[] = {
//       {"--seed"},                                // from the shared table in options.c
//       {"-o", .help = "where the module goes"},   // likewise, with its own help
//       {"--size", IRV_OPTION_NUMBER, "N", "instructions in a function", .min = 1, .max = 9999},
//       {0}};
//   const irv_command irv_command_gen = {"gen", "[OPTION...]", "Write a random module", ...};
#pragma once

#include "ir/support/buffer.h"
#include "ir/support/vec.h"

typedef enum irv_exit {
  IRV_EXIT_OK,
  IRV_EXIT_FINDING,   // or invalid IR, from `check`
  IRV_EXIT_USAGE,     // or unreadable input, or a missing program
  IRV_EXIT_UNDECIDED, // nothing wrong was found, but too little was shown right
} irv_exit;

typedef enum irv_option_type {
  IRV_OPTION_SHARED, // the rest comes from the shared table
  IRV_OPTION_FLAG,
  IRV_OPTION_TEXT,
  IRV_OPTION_LIST,   // text, any number of times
  IRV_OPTION_NUMBER, // whole, from `min` to `max`
  IRV_OPTION_TIME,   // 90, 0.5, 90s, 5m or 8h; above zero if `min` is set
} irv_option_type;

typedef struct irv_option {
  const char *name; // with its dashes
  irv_option_type type;
  const char *value_name;
  const char *help;
  uint64_t min;
  uint64_t max; // 0 is no limit
} irv_option;

typedef IRV_VEC(const char *) irv_words;
typedef struct irv_command irv_command;

// A parsed command line. Every value has been checked against its option's type.
typedef struct irv_args {
  const irv_command *command;
  irv_words operands;
  irv_words compiler_flags; // what follows an operand that is source code, and is not irvet's
  IRV_VEC(struct irv_given_option) options; // private
} irv_args;

enum { IRV_ANY_NUMBER = -1 };

struct irv_command {
  const char *name;
  const char *usage;         // what follows the name; one form a line
  const char *summary;       // one line, with no full stop
  const char *details;       // for its help, or NULL; lines of at most 80 columns
  const irv_option *options; // ends with {0}; may be NULL
  int min_operands;
  int max_operands; // or IRV_ANY_NUMBER
  irv_exit (*run)(const irv_args *args);
};

// In the functions below, `name` must be one of the command's options.

// Says whether the option was given.
bool irv_arg_given(const irv_args *args, const char *name);

// Each returns the option's value, or `otherwise` if it was not given.
const char *irv_arg_text(const irv_args *args, const char *name, const char *otherwise);
uint64_t irv_arg_number(const irv_args *args, const char *name, uint64_t otherwise);
double irv_arg_seconds(const irv_args *args, const char *name, double otherwise);

// Returns all values of an IRV_OPTION_LIST, in order.
const irv_words *irv_arg_list(const irv_args *args, const char *name);

// Returns --seed, or else a fresh seed, which it prints on stderr.
uint64_t irv_arg_seed(const irv_args *args);

// Returns -j, or else the number of cores.
unsigned irv_arg_jobs(const irv_args *args);

// Says whether -o names the file that an operand names, or that "-" reads. If so, it prints that
// this will not do.
bool irv_arg_output_is_input(const irv_args *args);

// Prints "irvet: MESSAGE" as a line on stderr, and returns IRV_EXIT_USAGE.
irv_exit irv_cli_fail(const char *format, ...) IRV_PRINTF(1, 2);

// Likewise for the message in `error`, which it releases.
irv_exit irv_cli_fail_with(irv_buffer *error);
