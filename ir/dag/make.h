// Shorthands for irv_dag_get(). Nothing is folded, but where a function says so.
#pragma once

#include "ir/dag/dag.h"

// Returns the leaf for an IR value: a constant, an undef, or an input.
irv_dag_value irv_dag_leaf(irv_dag *dag, irv_value *value);

// Returns an integer constant, cut or sign-extended to `type`.
irv_dag_value irv_dag_constant(irv_dag *dag, const irv_type *type, int64_t number);

// Returns the node with one result, of type `type`. `attrs` may be NULL.
irv_dag_value irv_dag_make(irv_dag *dag, irv_dag_opcode opcode, const irv_type *type,
                           const irv_dag_value *operands, size_t count, const irv_dag_attrs *attrs);

// Returns the node with two results: one of the first operand's type, and one of type `second`.
irv_dag_node *irv_dag_make_pair(irv_dag *dag, irv_dag_opcode opcode, const irv_type *second,
                                const irv_dag_value *operands, size_t count);

// Each returns an operation without flags. A cast to the value's own type is the value.
irv_dag_value irv_dag_unary(irv_dag *dag, irv_dag_opcode opcode, irv_dag_value value);
irv_dag_value irv_dag_binary(irv_dag *dag, irv_dag_opcode opcode, irv_dag_value left,
                             irv_dag_value right);
irv_dag_value irv_dag_cast(irv_dag *dag, irv_dag_opcode opcode, irv_dag_value value,
                           const irv_type *to);
irv_dag_value irv_dag_compare(irv_dag *dag, irv_predicate predicate, irv_dag_value left,
                              irv_dag_value right);
irv_dag_value irv_dag_choose(irv_dag *dag, irv_dag_value condition, irv_dag_value if_true,
                             irv_dag_value if_false);

// Returns `base` plus `bytes`, which is `base` for none.
irv_dag_value irv_dag_add_offset(irv_dag *dag, irv_dag_value base, int64_t bytes);

// Returns a chain that comes after all of `chains`: the entry for none, and the chain for one.
irv_dag_value irv_dag_token_factor(irv_dag *dag, const irv_dag_value *chains, size_t count);

// Each returns a chain with that mark on it.
irv_dag_value irv_dag_label(irv_dag *dag, irv_dag_value chain, irv_block *block);
irv_dag_value irv_dag_stop_point(irv_dag *dag, irv_dag_value chain, irv_md_node *location);

// Where and how a load or store goes.
typedef struct irv_dag_access {
  irv_dag_value chain;
  irv_dag_value base;
  irv_dag_value offset; // none, unless it is indexed
  irv_dag_attrs attrs;  // memory type, alignment, volatility, source, extension, indexing...
} irv_dag_access;

// Returns how an existing load or store goes.
irv_dag_access irv_dag_access_of(const irv_dag_node *node);

// Returns a load. Its results are the value, base plus offset if it is indexed, and a chain. It is
// extending if `type` is wider than the memory type, by any bits unless the attributes say.
irv_dag_node *irv_dag_load(irv_dag *dag, const irv_type *type, const irv_dag_access *access);

// Returns a store. Its results are base plus offset if it is indexed, and a chain. It is
// truncating if `value` is wider than the memory type.
irv_dag_node *irv_dag_store(irv_dag *dag, irv_dag_value value, const irv_dag_access *access);

// Returns an atomic swap or read-modify-write of one value, as `attrs.rmw` says; or, given two, a
// compare-and-swap. Its results are the old value, success if it compares, and a chain.
irv_dag_node *irv_dag_atomic(irv_dag *dag, const irv_dag_value *values, size_t count,
                             const irv_dag_access *access);
