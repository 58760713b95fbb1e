// The inside of a tester, for the files that make it up.
#pragma once

#include "oracle/model/startup.h"
#include "oracle/testing/chooser.h"
#include "oracle/testing/compare.h"
#include "oracle/testing/tester.h"

typedef IRV_VEC(uint32_t) irv_script;

// How one run of the target makes its choices, as in irv_policy.
typedef struct irv_target_choices {
  irv_script script;
  uint64_t seed;
} irv_target_choices;

// An input that was judged, with all that is needed to judge or explain it again.
typedef struct irv_saved_input {
  irv_input input;
  irv_style style;
  irv_target_choices culprit;
  uint64_t fuel;
  bool replaying;
} irv_saved_input;

// The kinds of evidence that fall short of a counterexample, the strongest first.
typedef enum irv_suspicion_kind {
  IRV_SUSPECTED_UNDER_APPROXIMATION,
  IRV_SUSPECTED_DESPITE_CHOICES,
  IRV_SUSPECTED_OF_LOOPING,
  IRV_SUSPECTED_BY_SOLVER,
  IRV_SUSPECTED_OF_HIDING,    // the target alone makes a run inconclusive; it counts if most are so
  IRV_SUSPECTED_IF_DEFINED,   // the runs differ, but the source may be undefined; likewise
  IRV_SUSPECTED_WITHIN_UNDEF, // no evidence by itself, but worth asking the solver about
  IRV_NUM_SUSPICION_KINDS,
} irv_suspicion_kind;

// The first input with one kind of evidence.
typedef struct irv_suspicion {
  const char *obstacle; // what keeps it from being a counterexample; NULL if there is no such input
  uint64_t count;       // of such inputs
  irv_saved_input input;
} irv_suspicion;

// What a run gets first, since most that need more would need far more.
enum { IRV_SHORT_FUEL = 20000 };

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
  irv_startup startup; // the source starts as the constructors that the target lacks leave it
  irv_chooser chooser;
  irv_comparer comparer;
  const char *unsupported;
  bool audits_all; // the target adds a promise that one input among many may break
  bool can_start;  // the signature is one that runs can have
  char reason[sizeof((irv_difference *)0)->reason];
  uint64_t steps;       // of all runs since the pair was loaded
  bool replaying;       // the input is a caller's, and may name sites
  bool exhaustive;      // every run of the target is wanted
  bool certain;         // all of them have been shown to refine the source
  bool has_choices;     // the target had some, in the last input
  bool exhausted;       // the source ran out of fuel, in the last input
  uint32_t target_runs; // if not 0, the most that one input gets
  uint32_t effort;      // how many runs the source may take to match one of the target's
  irv_target_choices first_choices; // of the target's first run on an input
  irv_target_choices culprit;       // of the target's run that was last found wrong or suspect
  irv_saved_input before_edit;
  irv_suspicion suspicions[IRV_NUM_SUSPICION_KINDS];
  uint64_t source_runs; // the inputs on which the source was defined and exact
  uint64_t hidden_runs; // those of them that the target made inconclusive
};

// Cuts the caller's blocks to what the source has just relied on, to catch a target that needs
// more. Returns whether any was cut.
bool irv_fit_blocks(irv_tester *tester);

// Adds one judgement to a result.
void irv_count_judgement(irv_test_result *result, irv_judgement judgement);

// Starts an input with zeroed arguments.
void irv_clear_input(irv_tester *tester, irv_rng rng);

// Keeps the input being judged, if it is the first of its kind.
void irv_note_suspicion(irv_tester *tester, irv_suspicion_kind kind, const char *obstacle);

// As irv_tester_explain(). `is_wrong` says that all of the source's other runs are ruled out.
void irv_explain_runs(irv_tester *tester, bool is_wrong, irv_buffer *out);

// Judges the pair on the tester's input, giving the source `fuel`.
irv_judgement irv_judge_input(irv_tester *tester, uint64_t fuel);

// Makes a checked replay of the source's usual run and of the target's culprit run, and compares
// them.
void irv_rerun_culprit(irv_tester *tester, bool record_choices);

// Likewise, with a listener on each side.
void irv_listen_to_culprit(irv_tester *tester, irv_listener *of_source, irv_listener *of_target,
                           void *data);

// After irv_rerun_culprit(), if the runs differ: appends lines on where they part.
void irv_explain_parting(irv_tester *tester, irv_buffer *out);

// Copy the input that was last judged out of the tester, and back into it.
void irv_save_input(const irv_tester *tester, irv_saved_input *saved);
void irv_restore_input(irv_tester *tester, const irv_saved_input *saved);

// Releases the storage.
void irv_saved_input_free(irv_saved_input *saved);

// Judges an input that was wrong and has been edited. If it is no longer, restores `before_edit`
// and returns false.
bool irv_keep_if_wrong(irv_tester *tester);

// Takes out of a wrong input the undef, poison and NaN payloads that it can do without.
void irv_simplify_input(irv_tester *tester);

// Zeroes the parts of a wrong input that its difference can do without, if its run is long.
void irv_shrink_input(irv_tester *tester);

// Say whether the input has any poison or undef, or a NaN argument or result that is not the usual.
bool irv_input_has_state(irv_tester *tester, irv_state state);
bool irv_input_has_nan_payload(irv_tester *tester);

// After irv_rerun_culprit(): stores the cause and the severity of the difference.
void irv_classify_difference(irv_tester *tester, irv_refine_result *result);

// After irv_rerun_culprit(): returns the input as a value.
irv_counterexample *irv_capture_counterexample(const irv_tester *tester);
