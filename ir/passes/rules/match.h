// Applying rules to any graph of integer operations: the IR, or the SelectionDAG.
#pragma once

#include "ir/passes/rules/rule.h"

// One operation of the graph. Values are opaque, and equal pointers are the same value. An
// overflow intrinsic whose `type` is i1 stands for its overflow bit; a graph may refuse to make
// one.
typedef struct irv_rule_view {
  irv_opcode code;         // IRV_OP_CALL for an intrinsic
  irv_intrinsic intrinsic; // else IRV_NOT_INTRINSIC
  irv_predicate predicate; // of an icmp
  irv_flags flags;
  const irv_type *type; // of the result
  uint32_t count;
  void *operands[IRV_RULE_MAX_OPERANDS];
} irv_rule_view;

// Each function is given `data` first.
typedef struct irv_rule_graph {
  void *data;
  // Describes the operation that gives `value` in a zeroed view. Returns false for a leaf.
  bool (*view)(void *data, void *value, irv_rule_view *view);
  const irv_type *(*type)(void *data, void *value);
  // Returns the integer, undef or poison that `value` is, or NULL.
  irv_value *(*constant)(void *data, void *value);
  bool (*has_one_use)(void *data, void *value);
  // Each returns a value, or NULL to refuse. The rule is then abandoned, and whatever it had made
  // is left unused.
  void *(*make_constant)(void *data, irv_value *constant);
  void *(*make)(void *data, const irv_rule_view *view);
} irv_rule_graph;

// Finds the first rule that matches at `root`, an operation on scalar integers, and makes its
// target. Returns the value that should replace `root` and stores the rule's name, or returns NULL.
// It replaces and erases nothing. Applying the shipped rules again and again comes to an end, but a
// user's rules may cycle, so a caller also counts rewrites against irv_rule_fuel().
void *irv_rules_apply(const irv_rule_set *rules, const irv_rule_graph *graph, void *root,
                      const char **name);

// Returns how many rewrites a graph of `size` operations may be given.
static inline size_t irv_rule_fuel(size_t size) { return 64 * size + 64; }
