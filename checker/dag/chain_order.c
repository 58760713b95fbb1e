// The invariant that chains keep the block's order: by chains alone, each access and side effect
// comes after the side effect before it in the source, and before the one after it.
#include "checker/dag/parts.h"
#include "ir/dag/query.h"

#include <inttypes.h>

// For a node, the orders of the nearest side effects that chains put before and after it.
typedef struct bounds {
  uint32_t before;
  uint32_t after;
} bounds;

static bool is_chain(irv_dag_value value) { return irv_type_is_void(irv_dag_type(value)); }

static bounds *follow_chains(const irv_dag_check *check) {
  bounds *by_id = IRV_NEW_ARRAY(bounds, check->dag->num_ids);
  for (size_t n = 0; n < check->order.count; n++) {
    const irv_dag_node *node = check->order.items[n];
    bounds *own = &by_id[node->id];
    own->after = UINT32_MAX;
    for (size_t i = 0; i < node->num_operands && is_chain(irv_dag_operand(node, i)); i++) {
      const irv_dag_node *earlier = irv_dag_operand(node, i).node;
      const uint32_t order =
          irv_dag_has_side_effects(earlier) ? earlier->site.order : by_id[earlier->id].before;
      own->before = IRV_MAX(own->before, order);
    }
  }
  for (size_t n = check->order.count; n-- > 0;) {
    const irv_dag_node *node = check->order.items[n];
    const uint32_t order =
        irv_dag_has_side_effects(node) ? node->site.order : by_id[node->id].after;
    for (size_t i = 0; i < node->num_operands && is_chain(irv_dag_operand(node, i)); i++) {
      bounds *earlier = &by_id[irv_dag_operand(node, i).node->id];
      earlier->after = IRV_MIN(earlier->after, order);
    }
  }
  return by_id;
}

// For each place in the source, the orders of the nearest side effects on either side.
static bounds *follow_source(const irv_dag *dag) {
  uint32_t last = 0;
  IRV_DAG_FOR_EACH_NODE (node, dag)
    if (irv_dag_gives_chain(node)) last = IRV_MAX(last, node->site.order);
  bounds *by_order = IRV_NEW_ARRAY(bounds, (size_t)last + 1);
  bool *has_effect = IRV_NEW_ARRAY(bool, (size_t)last + 1);
  IRV_DAG_FOR_EACH_NODE (node, dag)
    if (irv_dag_has_side_effects(node)) has_effect[node->site.order] = true;
  for (uint32_t i = 1; i <= last; i++)
    by_order[i].before = has_effect[i - 1] ? i - 1 : by_order[i - 1].before;
  by_order[last].after = UINT32_MAX;
  for (uint32_t i = last; i > 0; i--) by_order[i - 1].after = has_effect[i] ? i : by_order[i].after;
  free(has_effect);
  return by_order;
}

static bool sites_are_in_order(irv_dag_check *check) {
  IRV_DAG_FOR_EACH_NODE (node, check->dag)
    for (size_t i = 0; i < node->num_operands; i++)
      if (irv_dag_operand(node, i).node->site.order > node->site.order)
        return irv_dag_check_fail(check, node, "comes before its operand %zu in the source", i);
  return true;
}

bool irv_dag_check_CHAIN_ORDER(irv_dag_check *check) {
  if (!is_chain(irv_dag_root(check->dag)))
    return irv_dag_check_fail(check, NULL, "the root is no chain");
  if (!sites_are_in_order(check)) return false;
  bounds *by_chains = follow_chains(check);
  bounds *by_source = follow_source(check->dag);
  bool holds = true;
  for (const irv_dag_node *node = check->dag->first; holds && node; node = node->next) {
    if (!irv_dag_has_side_effects(node) && !irv_dag_is_load(node)) continue;
    const bounds has = by_chains[node->id];
    const bounds needs = by_source[node->site.order];
    if (has.before < needs.before)
      holds = irv_dag_check_fail(check, node, "is not chained after instruction %" PRIu32,
                                 needs.before);
    else if (has.after > needs.after)
      holds = irv_dag_check_fail(check, node, "is not chained before instruction %" PRIu32,
                                 needs.after);
  }
  free(by_chains);
  free(by_source);
  return holds;
}
