// The arguments of one opt command, sorted into those that are passed on and those that are not.
#pragma once

#include "driver/lit/lit.h"

typedef struct irv_opt_arguments {
  irv_lit_run *run;    // on the heap, with neither `line`, `input` nor `previous` yet
  const char *input;   // the word that names the input; NULL if there is none
  const char *output;  // the value of -o; NULL if there is none
  const char *unclear; // a word that may name a pass in a way that irvet cannot follow, or NULL
  bool runs_pass;      // it names a pass that could change the code
  bool is_silent;      // it writes no IR
} irv_opt_arguments;

// Reads the `count` words that follow "opt" in the test at `path`. The result points into `words`.
irv_opt_arguments irv_opt_arguments_read(char *const *words, size_t count, const char *path,
                                         const irv_opt_help *help);

// Notes in `run` that `word` is left out.
void irv_lit_run_leave_out(irv_lit_run *run, const char *word, irv_flag_hazard hazard);

// Releases a run, but not the stages before it.
void irv_lit_run_free(irv_lit_run *run);
