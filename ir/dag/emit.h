// Private to raising: the instructions that each node stands for.
#pragma once

#include "ir/dag/dag.h"
#include "ir/support/map.h"

typedef struct irv_dag_emitter {
  const irv_dag *dag;
  irv_inst *cursor; // what is emitted goes before it; it and all after it are not yet kept
  IRV_VEC(irv_record *) records; // those of each instruction, by order - 1, until they are placed
  size_t records_placed;
  IRV_VEC(irv_value *) values; // of the results emitted so far; NULL for a chain or one unused
  uint32_t *firsts;            // by node id: where its results start in `values`
  irv_map kept;                // the instructions that stay
  irv_dag_node *node;          // the one being emitted
  bool changed;
} irv_dag_emitter;

// Emits a node, after its operands.
void irv_dag_emit(irv_dag_emitter *emitter, irv_dag_node *node);

// Returns what was emitted for a value.
static inline irv_value *irv_dag_emitted(const irv_dag_emitter *emitter, irv_dag_value value) {
  return emitter->values.items[emitter->firsts[value.node->id] + value.result];
}

// Places the instruction that the present node came from, now over `operands`.
irv_value *irv_dag_emit_origin(irv_dag_emitter *emitter, irv_value *const *operands, size_t count);

// Places a new instruction, with the present node's location. An intrinsic's callee is added.
// `is_main` says that it is the node's own operation, for which the original may serve.
irv_value *irv_dag_emit_inst(irv_dag_emitter *emitter, irv_operation operation,
                             irv_intrinsic intrinsic, const irv_type *type,
                             irv_value *const *operands, size_t count, bool is_main);
