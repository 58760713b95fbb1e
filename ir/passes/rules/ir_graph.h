// The IR's instructions as a graph for rules.
#pragma once

#include "ir/core/inst.h"
#include "ir/passes/rules/match.h"

typedef struct irv_ir_graph {
  irv_position at;          // where new instructions go
  IRV_VEC(irv_inst *) made; // they are appended here
} irv_ir_graph;

// Returns the graph whose values are irv_values. It keeps a pointer to `ir`.
irv_rule_graph irv_ir_graph_of(irv_ir_graph *ir);
