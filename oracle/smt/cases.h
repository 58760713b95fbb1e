// Reasoning about whole words, before any circuit is built: what a conjunction's parts say about
// each other, and ways to split it into cases that each simplify.
#pragma once

#include "oracle/term/walk.h"

// Appends the conjuncts of `t`, through nested ANDs.
void irv_conjuncts(irv_term t, irv_term_list *out);

// Returns an equivalent formula in which each conjunct has been used to simplify the others.
irv_term irv_propagate(irv_term formula);

typedef enum irv_split {
  IRV_SPLIT_VALUES,      // of a shift amount, or of a power of two
  IRV_SPLIT_DISJUNCTION, // the largest one among the conjuncts
  IRV_SPLIT_CONDITION,   // that chooses an operand of a hard operation
} irv_split;

// Appends conditions of which `formula` implies at least one. Returns false if it has no such
// split.
bool irv_split_cases(irv_term formula, irv_split how, irv_term_list *conditions);
