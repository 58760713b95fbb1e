// The invariants of a SelectionDAG. Their names are stable: findings and scripts hold them.
#pragma once

#include "ir/dag/dag.h"
#include "ir/passes/pass.h"

// name, stable name, the first stage at which it holds. Each is checked only if those before it
// hold, since it relies on them.
#define IRV_DAG_INVARIANT_TABLE(X) \
  X(NODE_LIST, "dag-node-list", FREE_FORM) /* links, count, ids, entry and root */ \
  X(USE_LIST, "dag-use-list", FREE_FORM)   /* operands and watches match the lists, both ways */ \
  X(TYPE_LIST, "dag-type-list", FREE_FORM) /* one object for each list of types */ \
  X(CSE_MAP, "dag-cse-map", FREE_FORM) /* each node but a handle is filed, and has no duplicate */ \
  X(CYCLE, "dag-cycle", FREE_FORM) \
  X(TYPES, "dag-types", FREE_FORM) /* signatures, casts, constants and accesses */ \
  X(DEAD_NODE, "dag-dead-node", BUILT) \
  X(CHAIN_ORDER, "dag-chain-order", BUILT) /* chains keep the block's order of effects */ \
  X(LEGAL, "dag-legal", LEGAL) \
  X(SELECTED, "dag-selected", SELECTED)

// clang-format off
typedef enum irv_dag_invariant {
#define X(name, ...) IRV_DAG_INV_##name,
  IRV_DAG_INVARIANT_TABLE(X)
#undef X
  IRV_DAG_NUM_INVARIANTS
} irv_dag_invariant;
// clang-format on

// Returns an invariant's stable name.
const char *irv_dag_invariant_name(irv_dag_invariant invariant);

// Checks all that must hold at the DAG's stage, in time linear in its size. Returns NULL; or the
// name of the first broken invariant, having appended a line, without its newline, to `message`.
const char *irv_check_dag(const irv_dag *dag, irv_buffer *message);

// The verify_dag hook that runs irv_check_dag(). It needs no data, and its message is
// "@f, block %b, after PHASE: MESSAGE [NAME]".
irv_dag_verify_hook irv_check_dag_hook;

// Takes each reachable block of a valid module through every phase, with that hook, and changes
// nothing. Returns false, with the message in `error`, if an invariant breaks.
bool irv_check_module_dags(irv_module *module, irv_buffer *error);
