// Private to the legaliser: an integer as machine words, and arithmetic on it.
//
// An integer narrower than a word is promoted to one, and a wider one expanded to several. Bits
// past its width hold anything. An expansion uses its words many times, and each use of undef may
// differ, so of several words none is ever undef. A promoted word may be, and is used once.
#pragma once

#include "ir/dag/make.h"

typedef struct irv_dag_words {
  uint32_t bits; // of the integer
  uint32_t count;
  irv_dag_value at[IRV_DAG_MAX_WORDS]; // lowest first
} irv_dag_words;

// Returns the words of an integer of two bits or more.
irv_dag_words irv_dag_words_of(irv_dag *dag, irv_dag_value value);

// Returns the integer that they make.
irv_dag_value irv_dag_words_join(irv_dag *dag, const irv_dag_words *words);

// Returns `word`, frozen unless it is known to be.
irv_dag_value irv_dag_word_freeze(irv_dag *dag, irv_dag_value word);

// Returns the same integer with zeros, or copies of its sign, in the bits past its width.
irv_dag_words irv_dag_words_fill(irv_dag *dag, irv_dag_words words, bool is_signed);

// Returns an integer whose words are already filled, cut or extended to `bits`.
irv_dag_words irv_dag_words_resize(irv_dag *dag, irv_dag_words words, uint32_t bits,
                                   bool is_signed);

// Each returns the result of an operation on integers of one width.
irv_dag_words irv_dag_words_add(irv_dag *dag, irv_dag_words a, const irv_dag_words *b,
                                bool subtract);
irv_dag_words irv_dag_words_multiply(irv_dag *dag, const irv_dag_words *a, const irv_dag_words *b);
irv_dag_words irv_dag_words_shift(irv_dag *dag, irv_dag_opcode opcode, irv_dag_words a,
                                  const irv_dag_words *amount);
irv_dag_words irv_dag_words_choose(irv_dag *dag, irv_dag_value condition, irv_dag_words if_true,
                                   const irv_dag_words *if_false);
irv_dag_value irv_dag_words_compare(irv_dag *dag, irv_predicate predicate, irv_dag_words a,
                                    irv_dag_words b);

// Returns how many bits are set.
irv_dag_words irv_dag_words_count_ones(irv_dag *dag, irv_dag_words words);
