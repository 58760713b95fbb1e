// Replacing values and changing nodes. A user that becomes equal to another node merges into it
// and is freed, which can cascade. So a plain pointer to any node that depends on what is replaced
// may dangle afterwards: keep it in a handle, or in the queue. Watches follow like uses.
#pragma once

#include "ir/dag/dag.h"

// Makes each use of `old` a use of `replacement`, which has its type and does not depend on it.
// The node of `old` stays, and so do the uses of its other results. A user may come to equal that
// node and merge into it, which gives it uses again.
void irv_dag_replace_value(irv_dag *dag, irv_dag_value old, irv_dag_value replacement);

// Likewise for all results of `old` at once: `replacements` has a value, or none, for each.
void irv_dag_replace_results(irv_dag *dag, irv_dag_node *old, const irv_dag_value *replacements);

// Likewise, with the same results of `replacement`.
void irv_dag_replace_node(irv_dag *dag, irv_dag_node *old, irv_dag_node *replacement);

// Turns `node` into what `spec` describes, keeping its uses and its site, and returns it. If such
// a node exists, `node` merges into that, which is returned. Each result that is used or watched
// must keep its type, and no new operand may depend on `node`. Old operands stay, dead or not.
irv_dag_node *irv_dag_morph(irv_dag *dag, irv_dag_node *node, const irv_dag_spec *spec);
