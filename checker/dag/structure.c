// The invariants of a DAG's lists and tables. No pointer is followed before it is known to be good.
#include "checker/dag/parts.h"
#include "ir/dag/query.h"

#include <inttypes.h>

bool irv_dag_check_NODE_LIST(irv_dag_check *check) {
  const irv_dag *dag = check->dag;
  const irv_dag_node *previous = NULL;
  IRV_DAG_FOR_EACH_NODE (node, dag) {
    if (node->previous != previous)
      return irv_dag_check_fail(check, node, "does not link back to the node before it");
    if (node->id >= dag->num_ids || (previous && node->id <= previous->id))
      return irv_dag_check_fail(check, node, "has an id out of sequence");
    irv_map_add(&check->nodes, node);
    previous = node;
  }
  if (dag->last != previous || dag->num_nodes != check->nodes.count)
    return irv_dag_check_fail(check, NULL, "the list does not end, or count, as the DAG says");
  if (!irv_map_find(&check->nodes, dag->entry) || dag->entry->opcode != IRV_DAG_ENTRY ||
      !irv_map_find(&check->nodes, dag->root) || dag->root->opcode != IRV_DAG_HANDLE)
    return irv_dag_check_fail(check, NULL, "the entry or the root is missing");
  return true;
}

// Adds a slot to `slots`, if it holds a result of a live node.
static bool add_slot(const irv_dag_check *check, irv_map *slots, const irv_dag_use *use) {
  return use->value.node && irv_map_find(&check->nodes, use->value.node) &&
         use->value.result < use->value.node->types->count && irv_map_add(slots, use);
}

static bool gather_slots(irv_dag_check *check, irv_map *slots) {
  const irv_dag *dag = check->dag;
  IRV_DAG_FOR_EACH_NODE (node, dag)
    for (size_t i = 0; i < node->num_operands; i++)
      if (node->operands[i].user != node || !add_slot(check, slots, &node->operands[i]))
        return irv_dag_check_fail(check, node, "has a bad user or value in operand %zu", i);
  for (size_t w = 0; w < dag->watches.count; w++) {
    const irv_dag_watch *watch = dag->watches.items[w];
    for (size_t i = 0; i < watch->num_parts; i++)
      if (watch->parts[i].value.node && !add_slot(check, slots, &watch->parts[i]))
        return irv_dag_check_fail(check, NULL, "watch %zu follows a value that is gone", w);
  }
  return true;
}

static bool check_list(irv_dag_check *check, const irv_map *slots, const irv_dag_node *node,
                       irv_dag_use *const *link, size_t *count) {
  for (const bool is_uses = link == &node->uses; *link; link = &(*link)->next, ++*count) {
    const irv_dag_use *use = *link;
    if (!irv_map_find(slots, use) || use->value.node != node || (use->user != NULL) != is_uses)
      return irv_dag_check_fail(check, node, "lists a use that does not hold it");
    if (use->previous != link)
      return irv_dag_check_fail(check, node, "lists a use that does not link back");
  }
  return true;
}

bool irv_dag_check_USE_LIST(irv_dag_check *check) {
  irv_map slots = {0};
  size_t listed = 0;
  bool holds = gather_slots(check, &slots);
  for (const irv_dag_node *node = check->dag->first; holds && node; node = node->next)
    holds = check_list(check, &slots, node, &node->uses, &listed) &&
            check_list(check, &slots, node, &node->watches, &listed);
  if (holds && listed != slots.count)
    holds =
        irv_dag_check_fail(check, NULL, "%zu operands are on no use list", slots.count - listed);
  irv_map_free(&slots);
  return holds;
}

bool irv_dag_check_TYPE_LIST(irv_dag_check *check) {
  IRV_DAG_FOR_EACH_NODE (node, check->dag)
    if (irv_dag_types_find(check->dag, node->types->items, node->types->count) != node->types)
      return irv_dag_check_fail(check, node, "has a list of types that is not the interned one");
  return true;
}

static const irv_dag_node *look_up(const irv_dag *dag, const irv_dag_node *node) {
  irv_dag_value few[4];
  irv_dag_value *operands = node->num_operands <= IRV_COUNT_OF(few)
                                ? few
                                : IRV_NEW_ARRAY(irv_dag_value, node->num_operands);
  for (size_t i = 0; i < node->num_operands; i++) operands[i] = irv_dag_operand(node, i);
  const irv_dag_node *found = irv_dag_find(
      dag, &(irv_dag_spec){node->opcode, node->types, operands, node->num_operands, node->attrs});
  if (operands != few) free(operands);
  return found;
}

bool irv_dag_check_CSE_MAP(irv_dag_check *check) {
  const irv_dag *dag = check->dag;
  for (size_t slot = 0; slot < dag->cse.capacity; slot++)
    if (dag->cse.items[slot] && !irv_map_find(&check->nodes, dag->cse.items[slot]))
      return irv_dag_check_fail(check, NULL, "the map holds a node that is gone");
  uint32_t filed = 0;
  IRV_DAG_FOR_EACH_NODE (node, dag) {
    if (node->opcode == IRV_DAG_HANDLE) {
      if (node->filed) return irv_dag_check_fail(check, node, "is filed");
      continue;
    }
    if (!irv_dag_is_filed(dag, node))
      return irv_dag_check_fail(check, node, "is not filed under what it holds");
    if (look_up(dag, node) != node) return irv_dag_check_fail(check, node, "has a duplicate");
    filed++;
  }
  return filed == dag->cse.count ||
         irv_dag_check_fail(check, NULL, "the map has %" PRIu32 " entries for %" PRIu32 " nodes",
                            dag->cse.count, filed);
}

bool irv_dag_check_CYCLE(irv_dag_check *check) {
  return irv_dag_topological_order(check->dag, &check->order) ||
         irv_dag_check_fail(check, NULL, "a node depends on itself");
}

bool irv_dag_check_DEAD_NODE(irv_dag_check *check) {
  IRV_DAG_FOR_EACH_NODE (node, check->dag)
    if (irv_dag_is_dead(node)) return irv_dag_check_fail(check, node, "has no use");
  return true;
}

bool irv_dag_check_LEGAL(irv_dag_check *check) {
  IRV_DAG_FOR_EACH_NODE (node, check->dag)
    if (!irv_dag_is_legal(node))
      return irv_dag_check_fail(check, node, "has an integer type that the machine lacks");
  return true;
}

bool irv_dag_check_SELECTED(irv_dag_check *check) {
  IRV_DAG_FOR_EACH_NODE (node, check->dag)
    if (!irv_dag_opcode_is_machine(node->opcode) &&
        !irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_PSEUDO))
      return irv_dag_check_fail(check, node, "is no instruction of the machine");
  return true;
}
