// Private to the phases: the steps that several of them take.
#pragma once

#include "ir/dag/dag.h"
#include "ir/passes/pass.h"

// The most results, and operands, of a node that a phase rewrites.
enum { IRV_DAG_MAX_RESULTS = 3, IRV_DAG_MAX_OPERANDS = 4 };

// What the results of a node are to become. One that is none must be unused.
typedef struct irv_dag_rewrite {
  const char *name; // for the trace
  irv_dag_value results[IRV_DAG_MAX_RESULTS];
} irv_dag_rewrite;

// Replaces a node's results. Frees the node and returns true, unless a user merged into it.
bool irv_dag_commit(irv_dag *dag, irv_dag_node *node, const irv_dag_value *results);

// Morphs a node to another opcode and attributes, over the same operands.
void irv_dag_relabel(irv_dag *dag, irv_dag_node *node, irv_dag_opcode opcode, irv_dag_attrs attrs);

// Morphs a generic node to a call of the runtime library.
void irv_dag_to_libcall(irv_dag *dag, irv_dag_node *node);

// Says that `access`, just got, touches the same bytes as `old` in its place. If it is new, what is
// attached to the instruction of `old` holds of it.
static inline void irv_dag_inherit_facts(irv_dag_node *access, const irv_dag_node *old) {
  access->intact = old->intact && !access->uses && access->site.origin == old->site.origin;
}

// The combiner's parts. Each says whether it found a rewrite of `node`, whose nodes it has made.
bool irv_dag_combine_arithmetic(irv_dag *dag, irv_dag_node *node, irv_dag_rewrite *rewrite);
bool irv_dag_combine_rules(irv_dag *dag, irv_dag_node *node, const irv_rule_set *rules,
                           irv_dag_rewrite *rewrite);
bool irv_dag_combine_chains(irv_dag *dag, irv_dag_node *node, irv_dag_rewrite *rewrite);

// Widens a load or indexes an access. These replace a second node too, so they make the change
// themselves, and return its name; or NULL.
const char *irv_dag_combine_addressing(irv_dag *dag, irv_dag_node *node);

// If `pointer` adds a small constant to another, stores the bytes and returns true.
bool irv_dag_constant_step(const irv_dag *dag, irv_dag_value pointer, int64_t *bytes);
