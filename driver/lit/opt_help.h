// The options of one `opt`, as its --help-hidden lists them.
#pragma once

#include <stdbool.h>

typedef struct irv_opt_help irv_opt_help;

typedef enum irv_opt_option {
  IRV_OPT_UNLISTED,
  IRV_OPT_SWITCH, // it needs no value, and takes one only after "="
  IRV_OPT_VALUE,  // it needs a value, which may be the next word
  IRV_OPT_PATH,   // it needs a value, which the help calls a file or a folder
  IRV_OPT_PASS,   // it names a pass of the legacy pass manager
} irv_opt_option;

// Reads what `opt --help-hidden` printed.
irv_opt_help *irv_opt_help_parse(const char *text);

// Releases it. NULL is allowed.
void irv_opt_help_free(irv_opt_help *help);

// Looks up an option by its name without dashes. A NULL `help` lists nothing.
irv_opt_option irv_opt_help_find(const irv_opt_help *help, const char *name);
