// The runs of `opt` that a lit test asks for. Its RUN lines are read as lit reads them, and never
// executed.
#pragma once

#include "driver/lit/opt_flags.h"

// A flag, pass or environment variable of a RUN line that is not passed on.
typedef struct irv_lit_omission {
  char *word; // as the line has it: "-pass-remarks-output=%t", "dot-cfg"
  irv_flag_hazard hazard;
} irv_lit_omission;

// One run of opt. It is `opt -S FLAGS [-passes=PIPELINE]`, with the IR on standard input.
typedef struct irv_lit_run {
  unsigned line;   // of the first RUN line that asks for it
  char *pipeline;  // from -passes, -p, or -O2 and its kin; else NULL
  irv_paths flags; // in order, each one word: "-mtriple=x86_64", "-force-vector-width=4"
  // The passes that `flags` name in the old way, as in "codegenprepare,loop-reduce"; else NULL.
  char *legacy_passes;
  IRV_VEC(irv_lit_omission) left_out;
  char *input; // the file that the first stage reads: the test, or one beside it
  const struct irv_lit_run
      *previous; // the stage whose output this one reads; NULL if it reads `input`
} irv_lit_run;

typedef enum irv_lit_skip_kind {
  IRV_LIT_NO_OPT,           // the line runs other programs only, as FileCheck or llc
  IRV_LIT_NO_PASS,          // opt is given no pass that could change the code
  IRV_LIT_EXPECTED_TO_FAIL, // by `not`, or by XFAIL
  IRV_LIT_NOT_FOR_HOST,     // by REQUIRES or UNSUPPORTED
  IRV_LIT_UNKNOWN_INPUT,    // another program makes opt's input, as sed or split-file
  IRV_LIT_UNCLEAR,          // it may run a pass, by a wrapper or by a word that irvet does not know
  IRV_LIT_MALFORMED,        // lit would refuse the line too, or it is past a limit
} irv_lit_skip_kind;

// A RUN line that gives no run, or a run of opt in it that cannot be repeated.
typedef struct irv_lit_skip {
  unsigned line;
  irv_lit_skip_kind kind;
  char *reason; // a clause: "its input is made by sed"
} irv_lit_skip;

typedef struct irv_lit_test {
  IRV_VEC(const irv_lit_run *) runs; // those that name a pass, distinct and in order
  IRV_VEC(irv_lit_skip) skips;
  IRV_VEC(irv_lit_run *) stages; // owns `runs`, and the stages with no pass that they follow
} irv_lit_test;

// Reads the test `text`, which is stored at `path`. `help` describes the opt that will be run, and
// may be NULL; then no flag is known to name a pass. A condition that the text cannot settle, such
// as `asserts`, excludes nothing: the test is read, and so are both branches of a %if.
irv_lit_test irv_lit_read(const char *text, const char *path, const irv_opt_help *help);

// Releases all that irv_lit_read() returned.
void irv_lit_free(irv_lit_test *test);
