// Random nodes for the stress tester, drawn from the signatures in the table of opcodes.
#pragma once

#include "checker/dag/model.h"

// A spec with room for its parts.
typedef struct irv_dag_draft {
  irv_dag_opcode opcode;
  const irv_type *types[IRV_DAG_MODEL_RESULTS];
  size_t num_results;
  irv_dag_value operands[IRV_DAG_MODEL_OPERANDS];
  size_t num_operands;
  irv_dag_attrs attrs;
} irv_dag_draft;

// Returns the opcode that a number stands for. Half of all numbers give one of a few, so that
// nodes collide.
irv_dag_opcode irv_dag_draft_opcode(uint32_t number);

// Returns the draft of a node.
irv_dag_draft irv_dag_draft_of(const irv_dag_node *node);

// Says whether `value` could be the next operand of a draft.
bool irv_dag_draft_accepts(const irv_dag_draft *draft, irv_dag_value value);

// Gives a draft that has its opcode and operands the results and attributes that `variant` chooses.
void irv_dag_draft_complete(irv_dag_draft *draft, const irv_dag *dag, uint32_t variant);

// Says whether a draft is well typed.
bool irv_dag_draft_is_sound(const irv_dag_draft *draft, irv_dag *dag);

// Returns the spec of a draft, which points into it.
irv_dag_spec irv_dag_draft_spec(const irv_dag_draft *draft, irv_dag *dag);

// Returns the type, and the IR value for a leaf, that a number stands for.
const irv_type *irv_dag_draft_type(const irv_dag *dag, uint32_t number);
irv_value *irv_dag_draft_leaf(const irv_dag *dag, uint32_t number);
