// Which points of the source's run match a stop of the target's, and whether the value that is
// shown there is one that the variable has at such a point. docs/survival.md states the rule.
#pragma once

#include "oracle/debug_values/debugger.h"
#include "oracle/debug_values/history.h"

typedef enum irv_wrong_value_kind {
  IRV_SHOWS_STALE_VALUE, // the variable has it only before the matching point
  IRV_SHOWS_EARLY_VALUE, // only after it
  IRV_SHOWS_OTHER_VALUE, // at no time
} irv_wrong_value_kind;

typedef struct irv_wrong_value {
  irv_wrong_value_kind kind;
  const irv_shown_value *shown;
  const irv_variable_history *variable;
  size_t right;  // the assignment that holds at the matching point
  bool is_exact; // that point is one instruction, and not a stretch of the run
} irv_wrong_value;

// Compares two runs on one input, and adds to `compared`. Returns whether a wrong value is shown.
// If so it stores the first, but rather one at an exact point.
bool irv_find_wrong_value(irv_history *source, const irv_debugger *target, uint64_t *compared,
                          irv_wrong_value *wrong);
