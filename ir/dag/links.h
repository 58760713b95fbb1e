// Private to the library: the steps that leave a DAG inconsistent until the caller has finished.
#pragma once

#include "ir/dag/dag.h"

// Makes an operand or a part of a watch hold `value`, which may be none.
void irv_dag_link(irv_dag_use *use, irv_dag_value value);

// Gives a node that is not filed these operands in place of its own.
void irv_dag_set_operands(irv_dag *dag, irv_dag_node *node, const irv_dag_value *operands,
                          size_t count);

// Takes a node out of the CSE map, if it is there.
void irv_dag_unfile(irv_dag *dag, irv_dag_node *node);

// Files a node and returns NULL; or, if an equal one is filed, returns that.
irv_dag_node *irv_dag_file(irv_dag *dag, irv_dag_node *node);

// Notes that `node` now also stands for an equal node from `site`.
void irv_dag_share(irv_dag_node *node, const irv_dag_site *site);

// Queues a node if the DAG queues changes.
static inline void irv_dag_touch(irv_dag *dag, irv_dag_node *node) {
  if (dag->queues_changes) irv_dag_enqueue(dag, node);
}
