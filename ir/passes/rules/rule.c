// Questions about one rule: its typings and its weight.
#include "ir/passes/rules/rule.h"

#define WIDTH(n) (UINT64_C(1) << ((n) - 1))

uint64_t irv_rule_widths(const irv_rule *rule) {
  const uint64_t few = 0xf | WIDTH(8) | WIDTH(16) | WIDTH(32) | WIDTH(64);
  const uint64_t some = few | 0xff | WIDTH(13) | WIDTH(33);
  const uint64_t sample = rule->variables == 2 ? some : few;
  // A short list is taken as it is.
  const bool all =
      rule->variables < 2 || __builtin_popcountll(rule->widths) <= __builtin_popcountll(sample);
  return all ? rule->widths : rule->widths & sample;
}

// A literal may be read as signed or as unsigned.
static bool literal_fits(const irv_rule_node *node, uint32_t width) {
  const uint32_t bits = width - node->is_negative;
  return bits >= 64 || !((node->magnitude - node->is_negative) >> bits);
}

static bool is_well_typed(const irv_rule *rule, irv_rule_typing typing, size_t index) {
  const irv_rule_node *node = &rule->nodes[index];
  const uint32_t width = irv_rule_width(rule, typing, index);
  if (node->kind == IRV_RULE_LITERAL) return literal_fits(node, width);
  if (node->kind != IRV_RULE_INST && node->kind != IRV_RULE_EXPR) return true;
  const uint32_t from = irv_rule_width(rule, typing, node->args[0]);
  if (node->any_width || (node->kind == IRV_RULE_EXPR && from == width)) return true;
  if (irv_opcode_has(node->code, IRV_TRAIT_WIDENS)) return from < width;
  if (irv_opcode_has(node->code, IRV_TRAIT_NARROWS)) return from > width;
  if (node->intrinsic == IRV_INTRINSIC_BSWAP) return width % 16 == 0;
  return width > 1 ||
         (node->intrinsic != IRV_INTRINSIC_SCMP && node->intrinsic != IRV_INTRINSIC_UCMP);
}

bool irv_rule_has_typing(const irv_rule *rule, irv_rule_typing typing) {
  const uint64_t widths = irv_rule_widths(rule);
  for (size_t i = 0; i < rule->variables; i++)
    if (typing.widths[i] > IRV_RULE_MAX_WIDTH || !(widths & WIDTH(typing.widths[i]))) return false;
  for (size_t i = 0; i < rule->count; i++)
    if (!is_well_typed(rule, typing, i)) return false;
  return true;
}

// Steps to the next combination of widths; a zeroed typing to the first. Returns false at the end.
static bool advance(const irv_rule *rule, irv_rule_typing *typing) {
  const uint64_t widths = irv_rule_widths(rule);
  if (!widths) return false;
  for (size_t i = 0; i < rule->variables; i++) {
    const uint8_t now = typing->widths[i];
    const uint64_t above = now == IRV_RULE_MAX_WIDTH ? 0 : widths >> now << now;
    typing->widths[i] = (uint8_t)(__builtin_ctzll(above ? above : widths) + 1);
    if (above && (now || i + 1 == rule->variables)) return true;
  }
  return false;
}

bool irv_rule_is_typable(const irv_rule *rule) {
  irv_rule_typing typing = {0};
  if (!rule->variables) return irv_rule_has_typing(rule, typing);
  while (advance(rule, &typing))
    if (irv_rule_has_typing(rule, typing)) return true;
  return false;
}

static int by_size(const void *left, const void *right) {
  int difference = 0;
  for (size_t i = 0; i < IRV_RULE_MAX_TYPES; i++)
    difference +=
        ((const irv_rule_typing *)left)->widths[i] - ((const irv_rule_typing *)right)->widths[i];
  return difference ? difference : memcmp(left, right, sizeof(irv_rule_typing));
}

void irv_rule_list_typings(const irv_rule *rule, irv_rule_typings *typings) {
  irv_rule_typing typing = {0};
  if (!rule->variables) IRV_PUSH(*typings, typing);
  while (advance(rule, &typing))
    if (irv_rule_has_typing(rule, typing)) IRV_PUSH(*typings, typing);
  if (typings->count) qsort(typings->items, typings->count, sizeof typing, by_size);
}

irv_flags irv_rule_possible_flags(const irv_rule_node *node) {
  if (node->kind != IRV_RULE_INST || node->any_width) return 0;
  return irv_opcodes[node->code].flags & ~IRV_FLAGS_FAST;
}

irv_opcode irv_rule_wrapped_opcode(irv_intrinsic intrinsic) {
  switch (intrinsic) {
  case IRV_INTRINSIC_SADD_WITH_OVERFLOW:
  case IRV_INTRINSIC_UADD_WITH_OVERFLOW: return IRV_OP_ADD;
  case IRV_INTRINSIC_SSUB_WITH_OVERFLOW:
  case IRV_INTRINSIC_USUB_WITH_OVERFLOW: return IRV_OP_SUB;
  case IRV_INTRINSIC_SMUL_WITH_OVERFLOW:
  case IRV_INTRINSIC_UMUL_WITH_OVERFLOW: return IRV_OP_MUL;
  default: return IRV_OP_CALL;
  }
}

// The order of these weights is the direction in which equal forms are rewritten.
static double weight(const irv_rule_node *node) {
  switch (node->code) {
  case IRV_OP_SDIV:
  case IRV_OP_SREM: return 14;
  case IRV_OP_UDIV:
  case IRV_OP_UREM: return 13;
  case IRV_OP_MUL: return 7;
  case IRV_OP_SUB: return 6;
  case IRV_OP_ADD:
  case IRV_OP_ASHR:
  case IRV_OP_SELECT: return 5;
  case IRV_OP_ICMP:
    if (node->predicate <= IRV_ICMP_NE) return 4;
    return (node->predicate - IRV_ICMP_UGT) % 2 ? 6 : 5;
  default: return 4;
  }
}

// Stores how often each node occurs in `root` written out as a tree.
static void count_occurrences(const irv_rule *rule, irv_rule_ref root, double *counts) {
  counts[root] = 1;
  for (size_t i = root + 1U; i--;)
    for (size_t k = 0; rule->nodes[i].kind == IRV_RULE_INST && k < rule->nodes[i].count; k++)
      counts[rule->nodes[i].args[k]] += counts[i];
}

bool irv_rule_shrinks(const irv_rule *rule) {
  double before[IRV_RULE_MAX_NODES] = {0};
  double after[IRV_RULE_MAX_NODES] = {0};
  count_occurrences(rule, rule->source, before);
  count_occurrences(rule, rule->target, after);
  double saved = 0;
  for (size_t i = 0; i < rule->count; i++) {
    if (rule->nodes[i].kind == IRV_RULE_INPUT && after[i] > before[i]) return false;
    if (rule->nodes[i].kind == IRV_RULE_INST)
      saved += (before[i] - after[i]) * weight(&rule->nodes[i]);
  }
  return saved > 0;
}
