// Chooses inputs: the arguments at once, and memory and callees' outcomes as runs ask for them.
#pragma once

#include "oracle/interp/facts.h"
#include "oracle/interp/unknown.h"
#include "oracle/testing/lookahead.h"
#include "oracle/testing/numbers.h"

// The leanings of one input, as percentages.
typedef struct irv_style {
  unsigned poison, undef;
  unsigned small;    // numbers that would do as an index or a count
  unsigned aliasing; // pointers into a block that another points into
  unsigned tight;    // blocks with nothing to spare in size or alignment
  unsigned at_start; // pointers with nothing before them
  unsigned odd;      // null, wild and read-only pointers, and values that break attributes
  unsigned busy;     // callees that do all they may
  bool roomy;        // for a search: large blocks, few nulls, and numbers that suit their use
  bool exact;        // floating-point numbers are small integers
} irv_style;

typedef struct irv_chooser {
  irv_input *input;
  const irv_program *source, *target;
  irv_setting setting;

  const irv_machine *running; // the one that last started a run
  irv_hints hints;
  irv_lookahead lookahead;
  irv_style style;
  uint64_t last_integer, last_real;
  const irv_type *last_real_type;
  IRV_VEC(irv_word) pointers; // those given out so far
  irv_chance chance;
} irv_chooser;

// Readies a chooser whose fields down to `setting` are set, for the pair that the programs hold.
void irv_chooser_start(irv_chooser *chooser);

// Empties the input, and gives it zeroed arguments and a plain style.
void irv_chooser_clear(irv_chooser *chooser, const irv_function *function, irv_rng rng);

// Goes on with an input that has been restored, in `style`.
void irv_chooser_resume(irv_chooser *chooser, irv_style style);

// Fills a cleared input's arguments. The first few inputs are the plainest.
void irv_choose_arguments(irv_chooser *chooser, const irv_function *function, uint32_t number);

// Likewise, for an input that has no poison or undef.
void irv_choose_defined_arguments(irv_chooser *chooser, const irv_function *function,
                                  uint32_t number);

// Returns a style in which the source is as likely as can be to stay defined.
irv_style irv_choose_roomy_style(irv_chooser *chooser);

// Fills a cleared input's arguments, in such a style.
void irv_choose_roomy_arguments(irv_chooser *chooser, const irv_function *function);

// Chooses a value that mostly keeps to `facts`.
void irv_choose_value(irv_chooser *chooser, const irv_type *type, const irv_facts *facts,
                      irv_word *out);

// In a roomy style, may choose an integer that suits the op which asks for it. Returns whether it
// did.
bool irv_choose_to_suit(irv_chooser *chooser, const irv_type *type, irv_word *out);

// These two are `side_effects` and `result` of irv_chance, with the chooser as `self`.
void irv_choose_side_effects(void *self, irv_machine *machine, const irv_call_record *call,
                             irv_call_outcome *outcome);
void irv_choose_outcome(void *self, irv_machine *machine, const irv_call_record *call,
                        irv_word *out);
