// The inside of a tester, for the files that make it up.
#pragma once

#include "oracle/testing/chooser.h"
#include "oracle/testing/compare.h"
#include "oracle/testing/tester.h"

typedef IRV_VEC(uint32_t) irv_script;

typedef struct irv_tested_side {
  const irv_function *function;
  irv_program program;
  irv_machine machine;
  irv_script script;
} irv_tested_side;

struct irv_tester {
  irv_tested_side source, target;
  irv_test_options options;
  irv_input input;
  irv_chooser chooser;
  irv_comparer comparer;
  const char *unsupported;
  char reason[sizeof((irv_difference *)0)->reason];
  uint64_t steps;     // of all runs since the pair was loaded
  bool replaying;     // the input is a caller's, and may name sites
  bool exhaustive;    // every run of the target is wanted
  bool certain;       // all of them have been shown to refine the source
  bool has_choices;   // the target had some, in the last input
  bool exhausted;     // the source ran out of fuel, in the last input
  uint32_t effort;    // how many runs the source may take to match one of the target's
  irv_policy culprit; // of the target's run that was last found wrong or suspect
  irv_script culprit_script;
  bool has_suspect;
  uint32_t suspect_input;
  uint64_t suspect_fuel;
};

// Judges the pair in the tester's input, giving the source `fuel`.
irv_judgement irv_judge_input(irv_tester *tester, uint64_t fuel);

// Runs the source as usual and the target as its culprit run did, both with care, and compares
// them.
void irv_rerun_culprit(irv_tester *tester, bool record_choices);
