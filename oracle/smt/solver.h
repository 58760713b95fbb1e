// Decides formulas over terms. Z3 runs in a child process, which starts with the first query that
// needs it, serves the later ones, is killed when it passes a limit, and dies with its parent.
#pragma once

#include "oracle/term/model.h"

typedef struct irv_solver irv_solver;

// Is there a value of the free variables and functions that makes `formula` true for all values of
// the `forall` variables?
typedef struct irv_query {
  irv_term formula;
  const irv_term *forall; // those that the formula does not use cost nothing
  size_t forall_count;
  // Optional: `guess_count` rows of `forall_count` terms, each row a likely way to make the formula
  // false (say, the target's matching choice for each of the source's). An entry may be NULL, and
  // uses no `forall` variable. Guesses change the time taken, never the answer.
  const irv_term *guesses;
  size_t guess_count;
  double seconds; // of CPU time
  // If set, `seconds` limits counted work instead, and the work done is added here. A second of
  // work is as many steps, of Z3's and of irvet's own, as usually take that long. The answer and
  // the model then depend neither on the machine nor on earlier queries.
  double *work;
} irv_query;

typedef enum irv_solver_answer {
  IRV_UNSAT,
  IRV_SAT,
  IRV_OUT_OF_TIME,
  IRV_OUT_OF_MEMORY,
  IRV_GAVE_UP, // Z3 failed, crashed or is incomplete for this query
} irv_solver_answer;

typedef struct irv_solver_stats {
  uint64_t queries;
  uint64_t solved_by_z3; // those that reached the child
  uint64_t restarts;
  double seconds; // the child's CPU time
} irv_solver_stats;

// Returns a solver whose child may use `memory_mb` MiB (0: 2,048). A process made by fork() must
// not query its parent's solver.
irv_solver *irv_solver_new(size_t memory_mb);

// Ends the child and releases the solver, which may be NULL.
void irv_solver_free(irv_solver *solver);

// Answers the query. With IRV_SAT, stores in `*model` (unless `model` is NULL) a model that the
// caller frees, and that irvet's own evaluator has checked.
irv_solver_answer irv_solver_check(irv_solver *solver, const irv_query *query, irv_model **model);

// Returns the totals so far.
irv_solver_stats irv_solver_totals(const irv_solver *solver);
