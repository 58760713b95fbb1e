// Searches for inputs that reach deep into a pair. It keeps each input that takes a new edge,
// records the path of one that it has kept, and changes the input so that some decision on that
// path goes the other way. An input on which the source is undefined is repaired, rather than
// dropped.
#pragma once

#include "oracle/smt/solver.h"
#include "oracle/testing/tester.h"

typedef struct irv_search irv_search;

typedef struct irv_search_budget {
  double seconds;   // of CPU time
  bool counts_work; // `seconds` limits counted work instead, so that the result depends on no clock
  irv_solver *solver; // for the decisions that resist; may be NULL
} irv_search_budget;

// Starts a search on the pair that `tester` has loaded, whose options must have `changes`.
irv_search *irv_search_create(irv_tester *tester);

// Frees a search. NULL is allowed.
void irv_search_destroy(irv_search *search);

// Goes on searching, up to the first input that is wrong. It stops early once it has reached every
// changed block and turned every comparison near them, or has long found nothing new.
irv_test_result irv_search_run(irv_search *search, irv_search_budget budget);

// Returns the work done so far, in the seconds that it usually takes.
double irv_search_work(const irv_search *search);
