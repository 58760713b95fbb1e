// The values of a rule's constant expressions and analyses, once its source has been matched.
#pragma once

#include "ir/passes/rules/match.h"

__extension__ typedef unsigned __int128 irv_rule_number;

// What a rule's source was matched with.
typedef struct irv_rule_match {
  const irv_rule *rule;
  const irv_rule_graph *graph;
  irv_rule_typing typing;
  void *values[IRV_RULE_MAX_NODES];            // NULL where there is none
  irv_rule_number numbers[IRV_RULE_MAX_NODES]; // of the constant nodes, zero past their widths
} irv_rule_match;

// Returns the graph's value for a node, made from `values` and `numbers`; NULL if it refuses.
void *irv_rule_build(irv_rule_match *match, irv_context *context, irv_rule_ref ref);

// Fills in `numbers`.
void irv_rule_evaluate(irv_rule_match *match);

// Returns the bits of an integer constant of at most IRV_RULE_WIDE_BITS.
irv_rule_number irv_rule_number_of(const irv_value *constant);

// Returns the low `width` bits of a literal.
irv_rule_number irv_rule_literal(const irv_rule_node *node, uint32_t width);
