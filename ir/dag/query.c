#include "ir/dag/query.h"

#include "ir/core/constant.h"

bool irv_dag_has_uses(irv_dag_value value, size_t count) {
  IRV_DAG_FOR_EACH_USE (use, value.node)
    if (use->value.result == value.result && count-- == 0) return false;
  return count == 0;
}

bool irv_dag_is_only_user(const irv_dag_node *user, const irv_dag_node *node) {
  IRV_DAG_FOR_EACH_USE (use, node)
    if (use->user != user) return false;
  return node->uses;
}

bool irv_dag_value_is_operand(irv_dag_value value, const irv_dag_node *user) {
  for (size_t i = 0; i < user->num_operands; i++)
    if (irv_dag_same(irv_dag_operand(user, i), value)) return true;
  return false;
}

bool irv_dag_node_is_operand(const irv_dag_node *node, const irv_dag_node *user) {
  for (size_t i = 0; i < user->num_operands; i++)
    if (irv_dag_operand(user, i).node == node) return true;
  return false;
}

bool irv_dag_constant_operand(const irv_dag_node *node, size_t index, uint64_t *number) {
  const irv_value *constant = irv_dag_as_constant(irv_dag_operand(node, index));
  return constant && irv_const_to_uint(constant, number);
}

// Adds a chain to those from `level` on, unless it is among them.
static void add_once(irv_dag_nodes *nodes, size_t level, irv_dag_node *node) {
  for (size_t i = level; i < nodes->count; i++)
    if (nodes->items[i] == node) return;
  IRV_PUSH(*nodes, node);
}

bool irv_dag_reaches_without_side_effects(irv_dag_value chain, irv_dag_value goal, unsigned depth) {
  // A node gives one chain at most, so nodes stand for chains. Every path must end at the goal.
  irv_dag_nodes nodes = {0};
  IRV_PUSH(nodes, chain.node);
  bool reaches = true;
  for (size_t i = 0, level = 1; reaches && i < nodes.count; i++) {
    if (i == level) {
      level = nodes.count;
      depth--;
    }
    const irv_dag_node *node = nodes.items[i];
    if (node == goal.node) continue;
    const bool is_factor = node->opcode == IRV_DAG_TOKEN_FACTOR && node->num_operands;
    reaches = depth && (is_factor || (irv_dag_is_load(node) && irv_dag_is_simple(node)));
    for (size_t k = 0; reaches && k < (is_factor ? node->num_operands : 1); k++)
      add_once(&nodes, level, irv_dag_operand(node, k).node);
  }
  IRV_VEC_FREE(nodes);
  return reaches;
}

static bool is_load_or_store(const irv_dag_node *node) {
  return irv_dag_is_load(node) || irv_dag_is_store(node);
}

bool irv_dag_is_simple(const irv_dag_node *node) {
  return is_load_or_store(node) && !(node->attrs.flags & IRV_FLAG_VOLATILE) &&
         node->attrs.ordering == IRV_ORDER_NOT_ATOMIC;
}

bool irv_dag_has_side_effects(const irv_dag_node *node) {
  return irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_EFFECT) ||
         (irv_dag_is_load(node) && !irv_dag_is_simple(node));
}

bool irv_dag_is_extending(const irv_dag_node *node) {
  return irv_dag_is_load(node) && node->attrs.extension != IRV_DAG_NOT_EXTENDED;
}

bool irv_dag_is_truncating(const irv_dag_node *node) {
  return irv_dag_is_store(node) && irv_dag_type(irv_dag_stored(node)) != node->attrs.type;
}

bool irv_dag_is_indexed(const irv_dag_node *node) {
  return is_load_or_store(node) && node->attrs.indexing != IRV_DAG_UNINDEXED;
}

bool irv_dag_is_normal(const irv_dag_node *node) {
  return is_load_or_store(node) && !irv_dag_is_extending(node) && !irv_dag_is_truncating(node) &&
         !irv_dag_is_indexed(node);
}

bool irv_dag_is_legal(const irv_dag_node *node) {
  if (irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_ANY_WIDTH)) return true;
  if (is_load_or_store(node)) {
    const irv_type *type =
        irv_dag_is_load(node) ? node->types->items[0] : irv_dag_type(irv_dag_stored(node));
    const uint32_t bits = node->attrs.type->bits;
    return irv_dag_type_is_legal(type) ||
           (bits > IRV_DAG_WORD_BITS &&
            (bits % 8 || !irv_dag_is_simple(node) || irv_dag_is_indexed(node)));
  }
  for (size_t i = 0; i < node->types->count; i++)
    if (!irv_dag_type_is_legal(node->types->items[i])) return false;
  for (size_t i = 0; i < node->num_operands; i++)
    if (!irv_dag_type_is_legal(irv_dag_type(irv_dag_operand(node, i)))) return false;
  return true;
}
