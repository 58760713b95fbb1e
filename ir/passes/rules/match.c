#include "ir/passes/rules/match.h"

#include "ir/core/constant.h"
#include "ir/passes/rules/evaluate.h"
#include "ir/support/fault.h"

// Trying both orders of every commutative operation is exponential, so a match gives up after this.
enum { MAX_STEPS = 4096 };

// The nodes that are still to be matched, as a list on the stack, which makes backtracking simple.
typedef struct goal {
  irv_rule_ref node;
  void *value;
  const struct goal *next;
} goal;

typedef struct matcher {
  irv_rule_match match;
  unsigned steps;
} matcher;

static bool solve(matcher *m, const goal *first);

// The checks that need the whole match.
static bool accept(irv_rule_match *match) {
  const irv_rule *rule = match->rule;
  if (!irv_rule_has_typing(rule, match->typing)) return false;
  for (size_t i = 0; i < rule->withheld.count; i++)
    if (!memcmp(&rule->withheld.items[i], &match->typing, sizeof match->typing)) return false;
  irv_rule_evaluate(match);
  for (size_t i = 0; i < rule->count; i++)
    if (match->values[i] && irv_rule_is_constant(&rule->nodes[i]) &&
        match->numbers[i] !=
            irv_rule_number_of(match->graph->constant(match->graph->data, match->values[i])))
      return false;
  return match->numbers[rule->precondition] || IRV_FAULT("rule-ignores-precondition");
}

static bool is_commutative(const irv_rule_node *node) {
  return node->code == IRV_OP_CALL
             ? irv_intrinsics[node->intrinsic].traits & IRV_INTRINSIC_COMMUTATIVE
             : irv_opcode_has(node->code, IRV_TRAIT_COMMUTATIVE);
}

static bool solve_instruction(matcher *m, const irv_rule_node *node, const goal *first) {
  const irv_rule_graph *graph = m->match.graph;
  irv_rule_view view = {0};
  if (!graph->view(graph->data, first->value, &view) || view.code != node->code ||
      view.intrinsic != node->intrinsic || view.count != node->count)
    return false;
  // More flags only make the source less defined, unless the target goes on using the instruction.
  const irv_flags flags = node->is_kept ? view.flags : view.flags & node->flags;
  if (flags != node->flags && !IRV_FAULT("rule-ignores-flags")) return false;
  if (node->is_private && !graph->has_one_use(graph->data, first->value)) return false;
  const bool compares = node->code == IRV_OP_ICMP;
  goal operands[IRV_RULE_MAX_OPERANDS];
  for (size_t i = 0; i < node->count; i++)
    operands[i] = (goal){node->args[i], view.operands[i],
                         i + 1 < node->count ? &operands[i + 1] : first->next};
  if ((!compares || view.predicate == node->predicate) && solve(m, operands)) return true;
  if (compares ? irv_predicate_swapped(view.predicate) != node->predicate : !is_commutative(node))
    return false;
  operands[0].value = view.operands[1];
  operands[1].value = view.operands[0];
  return solve(m, operands);
}

static bool fits_leaf(const irv_rule_node *node, const irv_value *constant) {
  if (node->kind == IRV_RULE_INPUT) return true;
  if (!constant) return false;
  if (node->kind == IRV_RULE_UNDEF) return constant->kind == IRV_VALUE_UNDEF;
  if (node->kind == IRV_RULE_POISON) return constant->kind == IRV_VALUE_POISON;
  return constant->kind == IRV_VALUE_INT &&
         (node->kind != IRV_RULE_LITERAL ||
          irv_rule_number_of(constant) == irv_rule_literal(node, constant->type->bits));
}

// Matches the goals. On failure it leaves the match as it found it.
static bool solve(matcher *m, const goal *first) {
  irv_rule_match *match = &m->match;
  if (!first) return accept(match);
  if (++m->steps > MAX_STEPS) return false;
  if (match->values[first->node])
    return match->values[first->node] == first->value && solve(m, first->next);
  const irv_rule_node *node = &match->rule->nodes[first->node];
  const irv_type *type = match->graph->type(match->graph->data, first->value);
  const uint32_t width = irv_rule_width(match->rule, match->typing, first->node);
  if (!irv_type_is_int(type) || (width ? type->bits != width : type->bits > IRV_RULE_MAX_WIDTH))
    return false;
  if (!width) match->typing.widths[node->variable] = (uint8_t)type->bits;
  match->values[first->node] = first->value;
  if (node->kind == IRV_RULE_INST
          ? solve_instruction(m, node, first)
          : fits_leaf(node, match->graph->constant(match->graph->data, first->value)) &&
                solve(m, first->next))
    return true;
  match->values[first->node] = NULL;
  if (!width) match->typing.widths[node->variable] = 0;
  return false;
}

static void *make(irv_rule_match *match, irv_context *context, irv_rule_ref ref) {
  const irv_rule_graph *graph = match->graph;
  const irv_rule_node *node = &match->rule->nodes[ref];
  const irv_type *type = irv_type_int(context, irv_rule_width(match->rule, match->typing, ref));
  if (node->kind == IRV_RULE_UNDEF) return graph->make_constant(graph->data, irv_const_undef(type));
  if (node->kind == IRV_RULE_POISON)
    return graph->make_constant(graph->data, irv_const_poison(type));
  if (node->kind != IRV_RULE_INST) {
    const uint64_t words[] = {(uint64_t)match->numbers[ref], (uint64_t)(match->numbers[ref] >> 64)};
    return graph->make_constant(graph->data, irv_const_from_words(type, words, 2));
  }
  irv_rule_view view = {node->code, node->intrinsic, node->predicate, node->flags,
                        type,       node->count};
  for (size_t i = 0; i < node->count; i++) {
    view.operands[i] = irv_rule_build(match, context, node->args[i]);
    if (!view.operands[i]) return NULL;
  }
  const uint32_t from = irv_rule_width(match->rule, match->typing, node->args[0]);
  if (node->any_width && from == type->bits) return view.operands[0];
  if (node->any_width && from > type->bits) view.code = IRV_OP_TRUNC;
  return graph->make(graph->data, &view);
}

void *irv_rule_build(irv_rule_match *match, irv_context *context, irv_rule_ref ref) {
  if (!match->values[ref]) match->values[ref] = make(match, context, ref);
  return match->values[ref];
}

void *irv_rules_apply(const irv_rule_set *rules, const irv_rule_graph *graph, void *root,
                      const char **name) {
  irv_rule_view view = {0};
  if (!graph->view(graph->data, root, &view)) return NULL;
  irv_context *context = graph->type(graph->data, root)->context;
  matcher m;
  m.match.graph = graph;
  for (size_t i = 0; i < rules->by_root[view.code].count; i++) {
    const irv_rule *rule = m.match.rule = rules->by_root[view.code].items[i];
    if (rule->nodes[rule->source].intrinsic != view.intrinsic) continue;
    m.steps = 0;
    m.match.typing = (irv_rule_typing){0};
    memset((void *)m.match.values, 0, rule->count * sizeof *m.match.values);
    if (!solve(&m, &(goal){rule->source, root, NULL})) continue;
    void *replacement = irv_rule_build(&m.match, context, rule->target);
    if (!replacement || replacement == root) continue;
    *name = rule->name;
    return replacement;
  }
  return NULL;
}
