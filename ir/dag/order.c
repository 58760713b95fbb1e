// Orders in which to visit nodes: topological, and the queue.
#include "ir/dag/dag.h"

typedef enum IRV_PACKED visit { UNSEEN, OPEN, DONE } visit;

typedef struct frame {
  irv_dag_node *node;
  uint32_t next_operand;
} frame;

bool irv_dag_topological_order(const irv_dag *dag, irv_dag_nodes *order) {
  visit *visits = IRV_NEW_ARRAY(visit, dag->num_ids);
  IRV_VEC(frame) stack = {0};
  IRV_RESERVE(*order, order->count + dag->num_nodes);
  bool acyclic = true;
  for (irv_dag_node *start = dag->first; start && acyclic; start = start->next) {
    if (visits[start->id] != UNSEEN) continue;
    visits[start->id] = OPEN;
    IRV_PUSH(stack, (frame){start});
    while (stack.count && acyclic) {
      frame *top = &IRV_LAST(stack);
      if (top->next_operand == top->node->num_operands) {
        visits[top->node->id] = DONE;
        IRV_PUSH(*order, IRV_POP(stack).node);
        continue;
      }
      irv_dag_node *operand = irv_dag_operand(top->node, top->next_operand++).node;
      acyclic = visits[operand->id] != OPEN;
      if (visits[operand->id] != UNSEEN) continue;
      visits[operand->id] = OPEN;
      IRV_PUSH(stack, (frame){operand});
    }
  }
  IRV_VEC_FREE(stack);
  free(visits);
  return acyclic;
}

void irv_dag_enqueue(irv_dag *dag, irv_dag_node *node) {
  if (node->slot) return;
  IRV_PUSH(dag->queue, node);
  node->slot = (uint32_t)dag->queue.count;
}

irv_dag_node *irv_dag_dequeue(irv_dag *dag) {
  while (dag->queue_head < dag->queue.count) {
    irv_dag_node *node = dag->queue.items[dag->queue_head++];
    if (!node) continue;
    node->slot = 0;
    return node;
  }
  dag->queue.count = dag->queue_head = 0;
  return NULL;
}

void irv_dag_enqueue_all(irv_dag *dag, bool users_first) {
  irv_dag_nodes order = {0};
  irv_dag_topological_order(dag, &order);
  for (size_t i = 0; i < order.count; i++)
    irv_dag_enqueue(dag, order.items[users_first ? order.count - 1 - i : i]);
  IRV_VEC_FREE(order);
}
