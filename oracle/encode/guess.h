// Guesses at the choices with which the source matches the target. A right guess makes the two
// sides the same term, or at least spares the solver a search.
#pragma once

#include "oracle/encode/problem.h"

enum { IRV_NUM_GUESSES = 4 };

typedef struct irv_guesses {
  irv_term_list variables; // the source's choices that the goal depends on
  // A row of as many terms for each guess. None uses a choice of the source's.
  irv_term_list values;
  irv_map maps[IRV_NUM_GUESSES]; // for irv_term_substitute()
  size_t count;
} irv_guesses;

// Makes the first guess for `goal`. A local's address is guessed to be its partner's, if that will
// do, and else a new variable.
void irv_guesses_start(irv_guesses *guesses, irv_problem *problem, irv_term goal);

// Makes the other guesses.
void irv_guesses_widen(irv_guesses *guesses, irv_problem *problem, irv_term goal);

// Returns the target's local whose address a local of the source's is guessed to have, or NULL.
const irv_local *irv_guess_address(const irv_problem *problem, const irv_local *local);

// Releases the storage.
void irv_guesses_free(irv_guesses *guesses);
