// The combiner's driver: it tries each part on each node that is new or touched.
#include "ir/dag/phases.h"
#include "ir/dag/rewrite.h"
#include "ir/passes/rules/match.h"

static const char *combine_node(irv_dag *dag, irv_dag_node *node, const irv_rule_set *rules) {
  irv_dag_rewrite rewrite = {0};
  if (!irv_dag_combine_arithmetic(dag, node, &rewrite) &&
      !irv_dag_combine_chains(dag, node, &rewrite) &&
      !(rules && irv_dag_combine_rules(dag, node, rules, &rewrite)))
    return irv_dag_combine_addressing(dag, node);
  if (!irv_dag_commit(dag, node, rewrite.results)) irv_dag_enqueue(dag, node);
  return rewrite.name;
}

void irv_dag_combine(irv_dag *dag, const irv_rule_set *rules, const irv_pass_run *run) {
  // A user's rules may cycle, or undo a combine.
  size_t budget = irv_rule_fuel(dag->num_nodes);
  irv_dag_enqueue_all(dag, false);
  dag->queues_changes = true;
  for (irv_dag_node *node; (node = irv_dag_dequeue(dag));) {
    if (irv_dag_is_dead(node)) {
      irv_dag_remove_dead(dag, node);
      continue;
    }
    if (!budget || !node->num_operands || !node->types->count) continue;
    const irv_dag_site site = dag->site = node->site;
    const char *opcode = irv_dag_opcodes[node->opcode].name;
    const char *name = combine_node(dag, node, rules);
    if (!name) continue;
    budget--;
    if (run && site.origin) irv_pass_trace(run, site.origin, "%s node: %s", opcode, name);
  }
  dag->queues_changes = false;
}
