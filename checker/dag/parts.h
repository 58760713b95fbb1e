// Private to the DAG's checker: a function for each invariant.
#pragma once

#include "checker/dag/invariants.h"
#include "ir/support/map.h"

typedef struct irv_dag_check {
  const irv_dag *dag;
  irv_buffer *message;
  irv_map nodes;       // those on the list, once that is checked
  irv_dag_nodes order; // topological, once there is known to be one
} irv_dag_check;

// Writes the message, after the id and opcode of `node` unless that is NULL, and returns false.
bool irv_dag_check_fail(irv_dag_check *check, const irv_dag_node *node, const char *format, ...)
    IRV_PRINTF(3, 4);

// Each says whether its invariant holds.
#define X(name, ...) bool irv_dag_check_##name(irv_dag_check *check);
IRV_DAG_INVARIANT_TABLE(X)
#undef X
