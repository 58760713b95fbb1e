// What follows from a whole rule: its type variables, and whether the matcher can run it.
#include "ir/passes/rules/reader.h"

// A type that belongs to no value of the IR is only that of some numbers, and is made wide.
static void number_variables(irv_rule_reader *r) {
  bool of_value[IRV_RULE_MAX_NODES] = {false};
  for (irv_rule_ref i = 0; i < r->rule.count; i++) {
    const irv_rule_node *node = &r->nodes[i];
    if (node->kind == IRV_RULE_SYMBOL || !irv_rule_is_constant(node))
      of_value[irv_reader_type_of(r, i)] = true;
    for (size_t k = 0; node->kind == IRV_RULE_INST && k < node->count; k++)
      of_value[irv_reader_type_of(r, node->args[k])] = true;
  }
  of_value[irv_reader_type_of(r, r->rule.source)] = true;
  for (irv_rule_ref i = 0; i < r->rule.count; i++) {
    irv_rule_node *node = &r->nodes[i];
    const irv_rule_node *root = &r->nodes[irv_reader_type_of(r, i)];
    if (root != node) {
      node->width = root->width;
      node->variable = root->variable;
    } else if (!node->width && !of_value[i])
      node->width = IRV_RULE_WIDE_BITS;
    else if (!node->width)
      node->variable = (uint8_t)r->rule.variables++;
    if (node->kind == IRV_RULE_EXPR && node->code == IRV_OP_TRUNC &&
        !of_value[irv_reader_type_of(r, i)])
      irv_reader_fail(r, r->places[i], "nothing says to which type this truncates");
  }
}

// Marks what `root` reaches through instructions.
static void mark_operands(const irv_rule *rule, irv_rule_ref root, bool *marks) {
  marks[root] = true;
  for (size_t i = root + 1U; i--;)
    for (size_t k = 0; marks[i] && rule->nodes[i].kind == IRV_RULE_INST && k < rule->nodes[i].count;
         k++)
      marks[rule->nodes[i].args[k]] = true;
}

static const char *find_obstacle(const irv_rule_reader *r, const bool *matched) {
  const irv_rule *rule = &r->rule;
  bool known[IRV_RULE_MAX_TYPES] = {false};
  if (rule->nodes[rule->source].kind != IRV_RULE_INST) return "its source is no instruction";
  for (size_t i = 0; i < rule->count; i++) {
    const irv_rule_node *node = &rule->nodes[i];
    if (matched[i] && !node->width) known[node->variable] = true;
    if (matched[i] && node->any_width) return "its source has a ZExtOrTrunc";
    if (matched[i] || node->part != IRV_RULE_SOURCE || r->is_pair[i]) continue;
    if (node->kind == IRV_RULE_SYMBOL) return "a constant stands only inside an expression";
    if (!irv_rule_is_constant(node)) return "part of its source does not lead to the result";
  }
  for (size_t i = 0; i < rule->variables; i++)
    if (!known[i]) return "its source does not decide every type";
  return NULL;
}

static void prepare_matching(irv_rule_reader *r) {
  bool matched[IRV_RULE_MAX_NODES] = {false};
  bool kept[IRV_RULE_MAX_NODES] = {false};
  mark_operands(&r->rule, r->rule.source, matched);
  mark_operands(&r->rule, r->rule.target, kept);
  r->rule.unrunnable = find_obstacle(r, matched);
  if (kept[r->rule.source]) r->rule.unrunnable = "its target uses the result of its source";
  for (size_t i = 0; i < r->rule.count; i++) {
    irv_rule_node *node = &r->nodes[i];
    if (node->kind != IRV_RULE_INST || node->part != IRV_RULE_SOURCE) continue;
    node->is_kept = kept[i];
    node->is_private = node->code == IRV_OP_FREEZE;
    for (size_t k = 0; k < node->count; k++) node->is_private |= r->nodes[node->args[k]].is_private;
  }
  r->nodes[r->rule.source].is_private = false;
}

void irv_reader_resolve(irv_rule_reader *r, const char *place) {
  number_variables(r);
  if (r->failed) return;
  if (r->rule.variables > IRV_RULE_MAX_TYPES) {
    r->rule.unsupported = "more than 4 types that vary";
    return;
  }
  if (!irv_rule_is_typable(&r->rule))
    irv_reader_fail(r, place,
                    "no widths fit the rule: check its casts, literals and stated widths");
  prepare_matching(r);
}
