// The points at which the rules let a run go more than one way.
#pragma once

#include "oracle/interp/machine.h"

// A machine notes the first so many values that it picks.
enum { IRV_MAX_PICKED = 256 };

// Returns one of `options`, from 0, by the machine's policy.
uint32_t irv_choose(irv_machine *machine, uint32_t options);

// Returns the fixed value for the result or an operand of the op executing, or NULL.
const irv_word *irv_fixed_value(const irv_machine *machine, int operand);

// Adds the result that `op` has just given to the input, as a fixed choice.
void irv_record_choice(irv_machine *machine, const irv_op *op, const irv_word *result);

// Fixes the unknown bits of a scalar, as a freeze does. `at` is its first word's place in the
// result.
void irv_choose_bits(irv_machine *machine, irv_word *words, uint32_t bits, uint32_t at);

// Gives an undef scalar of an operand the `bits` that this use of it sees.
void irv_observe(irv_machine *machine, irv_word *words, uint32_t bits, int operand, uint32_t at);

// Notes that the undef scalars of a value come of one choice, so that not every pattern of their
// bits is possible.
void irv_tie_words(const irv_type *type, irv_word *words);

// Sets `out` to one of the results that a floating-point operation may give.
void irv_choose_result(irv_machine *machine, const irv_scalar_op *op, const irv_leeway *leeway,
                       irv_word *out, uint32_t lane);

// Notes that the `unknown` bits of `word` could have been others, too many to list.
void irv_could_differ(irv_machine *machine, irv_word *word, uint64_t unknown);

// Under a policy that splits, tries each value of a word that has few unknown bits in turn.
void irv_split_on_few_bits(irv_machine *machine, irv_word *word);

// Returns the low bits of `number`, spread over the places that are set in `mask`.
uint64_t irv_deposit(uint64_t number, uint64_t mask);
