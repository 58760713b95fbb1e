// The numbers in a formula that are known before the program runs: C's integer expressions over the
// lane's index, the shape of the call, and its constant arguments. formula.h lists the names.
#pragma once

#include "oracle/lower/lower.h"

typedef struct irv_lane_scope {
  const irv_inst *call;
  irv_vector_unit unit;
  int64_t lane, iteration;
  bool used_lane; // an expression has named `i`
  bool failed;    // one has named an argument that is no constant, or is malformed
} irv_lane_scope;

// Returns the value of the literal, or of the expression in square brackets, at `text`.
int64_t irv_lane_number(irv_lane_scope *scope, const char *text);
