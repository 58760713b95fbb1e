// What a worker counts between two messages, and where its CPU time goes.
#pragma once

#include "corpus/store/json.h"
#include "corpus/store/shape.h"
#include "generator/profile.h"
#include "oracle/refine.h"

// name, spelling
// clang-format off
#define IRV_COST_TABLE(X) \
  X(GENERATE, "generate") X(TEXT, "print_and_parse") X(SUBJECT, "subject") X(TEST, "test") \
  X(SOLVE, "solve") X(TRIAGE, "triage")
// clang-format on

typedef enum irv_cost {
#define X(name, spelling) IRV_COST_##name,
  IRV_COST_TABLE(X)
#undef X
} irv_cost;

enum { IRV_NUM_COSTS = IRV_COST_TRIAGE + 1 };

// A zeroed one is empty.
typedef struct irv_tally {
  uint64_t functions;
  uint64_t changed;
  uint64_t judged; // changed, and with a verdict that says something
  uint64_t vacuous;
  uint64_t shapes; // new ones
  uint64_t solver_calls;
  uint64_t verdicts[IRV_NUM_VERDICTS];
  uint64_t verdicts_on_changed[IRV_NUM_VERDICTS];
  uint64_t opcodes[IRV_NUM_OPCODES]; // of the instructions that the subject removed or changed
  uint64_t flags[IRV_NUM_FLAGS];
  uint64_t profile_functions[IRV_NUM_PROFILES];
  uint64_t profile_changed[IRV_NUM_PROFILES];
  double seconds[IRV_NUM_COSTS];
  json_t *unsupported; // a count for each reason; NULL if there is none
} irv_tally;

// Counts one function. `result` is NULL if it has no verdict.
void irv_tally_verdict(irv_tally *tally, const irv_refine_result *result, bool changed);

// Counts what a rewrite removed.
void irv_tally_shape(irv_tally *tally, const irv_shape *shape);

// Adds the tally to `counters`, under the names that summary.json has, and empties it.
void irv_tally_drain(irv_tally *tally, json_t *counters);
