// A naive model of a SelectionDAG, for the stress tester. It has no use list and no hash table: it
// finds users and duplicates by scanning. Tell it each change after the DAG has made it, then
// compare.
#pragma once

#include "ir/dag/dag.h"
#include "ir/support/buffer.h"

enum { IRV_DAG_MODEL_OPERANDS = 4, IRV_DAG_MODEL_RESULTS = 3 };

#define IRV_DAG_MODEL_NONE UINT32_MAX

// A result of the node with this id.
typedef struct irv_dag_model_value {
  uint32_t id;
  uint32_t result;
} irv_dag_model_value;

typedef struct irv_dag_model_node {
  uint32_t id;
  irv_dag_opcode opcode;
  uint32_t num_results;
  uint32_t num_operands;
  const irv_type *types[IRV_DAG_MODEL_RESULTS];
  irv_dag_model_value operands[IRV_DAG_MODEL_OPERANDS];
  irv_dag_attrs attrs;
} irv_dag_model_node;

typedef struct irv_dag_model {
  const irv_dag *dag;
  IRV_VEC(irv_dag_model_node) nodes;    // in the order of their ids
  IRV_VEC(irv_dag_model_value) watches; // of each watch, its first part
} irv_dag_model;

// Returns the model of a new DAG.
irv_dag_model irv_dag_model_of(const irv_dag *dag);

// Releases a model.
void irv_dag_model_free(irv_dag_model *model);

// Returns the model's name for a value.
static inline irv_dag_model_value irv_dag_model_name(irv_dag_value value) {
  return (irv_dag_model_value){value.node ? value.node->id : IRV_DAG_MODEL_NONE, value.result};
}

// Returns the description of the node that `spec` asks for. Take it before the call.
irv_dag_model_node irv_dag_model_describe(const irv_dag_spec *spec, uint32_t id);

// Returns the id of the node so described, first adding it if there is none or it is a handle.
uint32_t irv_dag_model_get(irv_dag_model *model, const irv_dag_model_node *node);

// Replaces each of `count` values by its counterpart, all at once, and merges the duplicates.
void irv_dag_model_replace(irv_dag_model *model, const irv_dag_model_value *olds,
                           const irv_dag_model_value *replacements, size_t count);

// Makes the node with that id as described, and merges the duplicates.
void irv_dag_model_morph(irv_dag_model *model, const irv_dag_model_node *node);

// Removes one unused node; with `cascade`, also those that this leaves dead.
void irv_dag_model_erase(irv_dag_model *model, uint32_t id, bool cascade);

// Removes every dead node.
void irv_dag_model_remove_all_dead(irv_dag_model *model);

// Says whether the node `user` is the node `id`, or depends on it.
bool irv_dag_model_depends(const irv_dag_model *model, uint32_t user, uint32_t id);

// Says whether the DAG, whose invariants hold, has the model's nodes and watches, and answers
// questions about uses as a scan does. If not, it appends one line, without a newline.
bool irv_dag_model_agrees(const irv_dag_model *model, irv_buffer *message);
