// Looks for values that make some of a list of conditions true, by changing one variable at a time:
// from a condition that is false, the value that each term should have is worked out down to one
// variable. That finds most models in microseconds. It can never show that there is none.
#pragma once

#include "oracle/term/model.h"

typedef struct irv_local_search irv_local_search;

// Returns a search in which no condition is wanted yet, or NULL if some term is too wide for it.
irv_local_search *irv_local_search_new(const irv_term *conditions, size_t count);

// Releases a search, which may be NULL.
void irv_local_search_free(irv_local_search *search);

// Adds condition `index` to those that are wanted.
void irv_local_search_want(irv_local_search *search, size_t index);

// Set the value from which the next run starts, and return the low bits of that which the last
// left. A variable that no condition has is 0.
void irv_local_search_set(irv_local_search *search, irv_term variable, uint64_t value);
uint64_t irv_local_search_get(const irv_local_search *search, irv_term variable);

// Makes at most `moves` changes, and returns whether all wanted conditions then hold. Adds to
// `broken[i]` how often condition i was found false. It is the same in every run.
bool irv_local_search_run(irv_local_search *search, size_t moves, unsigned *broken);

// Says whether a condition holds of the values that the last run or load left.
bool irv_local_search_holds(const irv_local_search *search, size_t index);

// Says whether those values are a true model. Functions and floating point are only guessed at.
bool irv_local_search_is_exact(const irv_local_search *search);

// Takes the values that a model gives to all that the conditions marked in `which` reach.
void irv_local_search_load(irv_local_search *search, irv_model *model, const bool *which);

// Returns the work done so far, in the seconds that it usually takes.
double irv_local_search_work(const irv_local_search *search);
