// Turns a goal, which must hold for all of the source's choices, into queries for the solver.
#pragma once

#include "oracle/encode/guess.h"
#include "oracle/smt/solver.h"

typedef enum irv_question_form {
  IRV_ASK_GUESS,       // at the best guess, with few axioms: unsatisfiable is final
  IRV_ASK_SMALL,       // in a plain input, with small arguments and no partly undef memory
  IRV_ASK_COMFORTABLE, // in any plain input. For these two, satisfiable is final.
  IRV_ASK_FULLY,
} irv_question_form;

typedef struct irv_question {
  irv_problem *problem;
  irv_term goal;
  irv_guesses guesses;
  size_t best;        // the guess that simplifies the goal most
  irv_term_list rows; // of the last query
} irv_question;

// Prepares the question.
void irv_question_start(irv_question *question, irv_problem *problem, irv_term goal);

// Says whether some guess rewrites the goal to false.
bool irv_question_is_trivial(irv_question *question);

// Says whether the problem has objects. If not, it needs no axioms, and every input is comfortable.
bool irv_question_has_objects(const irv_question *question);

// Returns the query, without its time limit. It holds until the next one.
irv_query irv_question_ask(irv_question *question, irv_question_form form);

// Releases the storage.
void irv_question_free(irv_question *question);

// Returns `goal`, of a problem with undef inputs, for just the cases that a proof without them
// leaves open. That is often none.
irv_term irv_goal_with_undef(irv_problem *problem, irv_term goal);
