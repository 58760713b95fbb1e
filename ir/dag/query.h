// Questions about nodes and values. Those about accesses hold for machine nodes too.
#pragma once

#include "ir/dag/dag.h"

// Says whether no result of a node is used; and whether all together have exactly one use.
static inline bool irv_dag_node_unused(const irv_dag_node *node) { return !node->uses; }
static inline bool irv_dag_node_has_one_use(const irv_dag_node *node) {
  return node->uses && !node->uses->next;
}

// Says whether one result has exactly `count` uses.
bool irv_dag_has_uses(irv_dag_value value, size_t count);

// Says whether one result has exactly one use; and whether it has any.
static inline bool irv_dag_has_one_use(irv_dag_value value) { return irv_dag_has_uses(value, 1); }
static inline bool irv_dag_is_used(irv_dag_value value) { return !irv_dag_has_uses(value, 0); }

// Says whether `user` uses `node`, and nothing else does.
bool irv_dag_is_only_user(const irv_dag_node *user, const irv_dag_node *node);

// Says whether this value, or any result of this node, is an operand of `user`.
bool irv_dag_value_is_operand(irv_dag_value value, const irv_dag_node *user);
bool irv_dag_node_is_operand(const irv_dag_node *node, const irv_dag_node *user);

// Returns the integer constant that a value is, or NULL.
static inline irv_value *irv_dag_as_constant(irv_dag_value value) {
  return irv_dag_opcode_base(value.node->opcode) == IRV_DAG_CONSTANT ? value.node->attrs.value
                                                                     : NULL;
}

// If operand `index` is an integer constant that fits, stores it, zero-extended, and returns true.
bool irv_dag_constant_operand(const irv_dag_node *node, size_t index, uint64_t *number);

// Says whether `chain` is `goal`, or comes after it with no side effect in between or alongside.
// It looks through at most `depth` token factors and simple loads, and past that says no.
bool irv_dag_reaches_without_side_effects(irv_dag_value chain, irv_dag_value goal, unsigned depth);

// Returns the generic or target opcode that a node computes, be it a machine node or a libcall.
static inline irv_dag_opcode irv_dag_meaning(const irv_dag_node *node) {
  return node->opcode == IRV_DAG_LIBCALL ? node->attrs.routine : irv_dag_opcode_base(node->opcode);
}

// Says whether a node's first operand is a chain; and whether its last result is.
static inline bool irv_dag_takes_chain(const irv_dag_node *node) {
  return node->num_operands && irv_type_is_void(irv_dag_type(irv_dag_operand(node, 0)));
}
static inline bool irv_dag_gives_chain(const irv_dag_node *node) {
  return node->types->count && irv_type_is_void(node->types->items[node->types->count - 1]);
}

// Returns the chain that a node gives.
static inline irv_dag_value irv_dag_chain_out(irv_dag_node *node) {
  assert(irv_dag_gives_chain(node));
  return irv_dag_result(node, node->types->count - 1);
}

// Tests of a node's kind.
static inline bool irv_dag_is_load(const irv_dag_node *node) {
  return irv_dag_opcode_base(node->opcode) == IRV_DAG_LOAD;
}
static inline bool irv_dag_is_store(const irv_dag_node *node) {
  return irv_dag_opcode_base(node->opcode) == IRV_DAG_STORE;
}

// Is it a load or store that is neither volatile nor atomic?
bool irv_dag_is_simple(const irv_dag_node *node);

// Must it happen, and in order? Of loads, only those that are not simple must.
bool irv_dag_has_side_effects(const irv_dag_node *node);

// Is it a load wider, or a store narrower, than its memory type?
bool irv_dag_is_extending(const irv_dag_node *node);
bool irv_dag_is_truncating(const irv_dag_node *node);

// Is it a load or store that also gives base plus offset?
bool irv_dag_is_indexed(const irv_dag_node *node);

// Is it a load or store that is none of extending, truncating and indexed?
bool irv_dag_is_normal(const irv_dag_node *node);

// Return the base of any access, the offset of a load or store, and what a store writes.
static inline irv_dag_value irv_dag_base(const irv_dag_node *access) {
  return irv_dag_operand(access, irv_dag_is_store(access) ? 2 : 1);
}
static inline irv_dag_value irv_dag_offset(const irv_dag_node *access) {
  return irv_dag_operand(access, access->num_operands - 1);
}
static inline irv_dag_value irv_dag_stored(const irv_dag_node *store) {
  return irv_dag_operand(store, 1);
}

// Says whether the machine has this type: any but an integer that is neither a bit nor a word.
static inline bool irv_dag_type_is_legal(const irv_type *type) {
  return !irv_type_is_int(type) || type->bits == 1 || type->bits == IRV_DAG_WORD_BITS;
}

// Returns how many words hold an integer type.
static inline uint32_t irv_dag_words_in(const irv_type *type) {
  return (type->bits + IRV_DAG_WORD_BITS - 1) / IRV_DAG_WORD_BITS;
}

// Says whether the machine can do a node with the types that it has. It can do an access that is
// wider than a word and must stay whole: one that is volatile, atomic, indexed or not whole bytes.
bool irv_dag_is_legal(const irv_dag_node *node);
