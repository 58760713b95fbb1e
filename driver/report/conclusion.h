// What a run comes to. The exit status and every report are made from this one reading of it.
#pragma once

#include "corpus/store/store.h"

typedef enum irv_decision {
  IRV_DECISION_ACCEPTED,
  IRV_DECISION_REJECTED,
  IRV_DECISION_UNDECIDED
} irv_decision;

typedef struct irv_ranked_finding {
  const irv_finding *finding;
  irv_standing standing;
} irv_ranked_finding;

// A verdict on a part of the user's files that leaves the question open.
typedef struct irv_open_verdict {
  const irv_file_verdict *verdict;
  bool is_known;
} irv_open_verdict;

// It points into its store. Release it with irv_conclusion_free().
typedef struct irv_conclusion {
  const irv_store *store;
  irv_decision decision;
  irv_paths gaps; // what was not shown, each a clause; any leaves a run undecided at best
  IRV_VEC(irv_ranked_finding) findings; // by standing, then the most severe first
  size_t standings[IRV_NUM_STANDINGS];  // how many of them stand so
  IRV_VEC(irv_open_verdict) open;       // by file
  irv_file_verdicts by_file;            // all verdicts on the user's files; a shallow copy
} irv_conclusion;

// Reads a store under its summary's policy.
irv_conclusion irv_conclude(const irv_store *store);

// Releases it.
void irv_conclusion_free(irv_conclusion *conclusion);

// Returns, on the heap, "accepted", "rejected", or "undecided" with the reasons.
char *irv_decision_text(const irv_conclusion *conclusion);

// Returns, on the heap, how many findings there are, and their statuses unless all are new:
// "3 findings (2 new, 1 known)".
char *irv_standings_text(const irv_conclusion *conclusion);
