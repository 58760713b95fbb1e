// The ladder's second rung: runs a function and its rewritten counterpart on concrete inputs, and
// judges whether the target refines the source.
#pragma once

#include "ir/support/buffer.h"
#include "oracle/interp/input.h"
#include "oracle/testing/changes.h"

typedef struct irv_tester irv_tester;

// Zero is the default throughout.
typedef struct irv_test_options {
  unsigned llvm;   // the subject's release
  bool no_undef;   // leave out undef arguments, and undef that is stored over poison
  bool local_view; // as in irv_global_role_of()
  uint32_t inputs; // how many to try
  uint32_t enough; // stop once this many have agreed, unless all inputs can be tried
  uint64_t fuel;   // the instructions that one run may execute
  uint64_t seed;
  irv_changes *changes;    // of the pair or of a callee, if set: what runs reach is noted there
  bool keeps_allocas;      // as in irv_program
  bool trusts_substitutes; // any definition may stand for another, as while two such are compared
} irv_test_options;

// What one input shows.
typedef enum irv_judgement {
  IRV_JUDGED_AGREES,       // some run of the source allows what the target did
  IRV_JUDGED_UNDEFINED,    // the source has undefined behaviour
  IRV_JUDGED_WRONG,        // no choice of the source's allows what the target did
  IRV_JUDGED_SUSPECT,      // no run that was tried allows it, but the source has other choices
  IRV_JUDGED_INCONCLUSIVE, // out of fuel, or a difference that rests on something inexact or
                           // unmodelled
} irv_judgement;

typedef enum irv_test_verdict {
  IRV_TEST_PASSED,      // `agreed` runs agreed, perhaps none, and none was wrong
  IRV_TEST_PROVED,      // every input and choice was tried; undef arguments too, unless `no_undef`
  IRV_TEST_WRONG,       // irv_tester_explain() has the counterexample
  IRV_TEST_UNSUPPORTED, // irv_tester_unsupported() names the construct
} irv_test_verdict;

typedef struct irv_test_result {
  irv_test_verdict verdict;
  uint32_t agreed;
  uint32_t undefined;
  uint32_t suspects;
  uint32_t inconclusive;
  bool vacuous; // the source was undefined on every input tried; certain only with IRV_TEST_PROVED
} irv_test_result;

// Returns a tester. Keep it for many pairs: it reuses its storage.
irv_tester *irv_tester_create(void);

// Frees a tester. NULL is allowed.
void irv_tester_destroy(irv_tester *tester);

// Turns to a pair of valid definitions in one context, of one module or two. They must not change
// until the next pair. Returns false if they cannot be run; irv_tester_unsupported() says why.
bool irv_tester_load(irv_tester *tester, const irv_function *source, const irv_function *target,
                     const irv_test_options *options);

// Says whether the last pair was loaded, even if runs of it have since met what is not modelled.
bool irv_tester_can_start(const irv_tester *tester);

// Returns the name of the construct that last stopped the tester, or NULL.
const char *irv_tester_unsupported(const irv_tester *tester);

// Sets the options `inputs` and `seed` anew.
void irv_tester_plan(irv_tester *tester, uint32_t inputs, uint64_t seed);

// Tests the loaded pair on inputs of the tester's choosing, up to the first that is wrong.
irv_test_result irv_tester_run(irv_tester *tester);

// Returns an empty input with zeroed arguments, to be filled in and judged. It is the tester's.
irv_input *irv_tester_new_input(irv_tester *tester);

// Judges the pair on that input. The target follows the input's fixed choices, and tries several
// ways where it has none. For a model from the solver, which has ruled out the source's other
// choices, IRV_JUDGED_SUSPECT is a confirmation too.
irv_judgement irv_tester_judge(irv_tester *tester);

// Judges the pair on a stored input, as irv_tester_judge() does.
irv_judgement irv_tester_replay(irv_tester *tester, const irv_counterexample *counterexample);

// Returns the first input that was judged suspect, with the target's choices fixed, or NULL. It
// becomes the input that irv_tester_judge() judges.
irv_input *irv_tester_suspect(irv_tester *tester);

// Forgets that input, since a choice of the source's is known to explain it.
void irv_tester_acquit(irv_tester *tester);

// After a solver's model has been judged and not found wrong: returns false if the runs show that
// it is no counterexample. Otherwise keeps it as a suspect. With `shows_claim`, the target has
// metadata on it that the source does not bear out.
bool irv_tester_keep_unconfirmed(irv_tester *tester, bool shows_claim);

// After a wrong or suspect judgement: one line on what differs, as "the target returns poison".
const char *irv_tester_reason(const irv_tester *tester);

// Likewise, appends the counterexample for a person to read: the inputs and memory, then each
// side's values, and where its poison or undefined behaviour came from.
void irv_tester_explain(irv_tester *tester, irv_buffer *out);

// After a judgement: stores the counterexample, as text and as a value, in a result that has none.
// If its verdict is `wrong`, this first simplifies the input, and also stores the reason, the kind
// of difference, the cause and the severity.
void irv_tester_report(irv_tester *tester, irv_refine_result *result);

// After a wrong judgement: looks briefly for a counterexample of a worse severity, to report
// instead, and shrinks a long one.
void irv_tester_improve(irv_tester *tester);

// If anything since the pair was loaded is evidence of a difference, replaces `result` with a
// suspect and returns true. With `by_inconclusive_runs`, so is a target that spoils most of the
// source's runs.
bool irv_tester_report_suspect(irv_tester *tester, bool by_inconclusive_runs,
                               irv_refine_result *result);
