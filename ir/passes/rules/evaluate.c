#include "ir/passes/rules/evaluate.h"

#include "ir/core/constant.h"

typedef irv_rule_number number;
__extension__ typedef __int128 signed_number;

enum { ANALYSIS_DEPTH = 4 };

static number mask_of(uint32_t width) { return ~(number)0 >> (IRV_RULE_WIDE_BITS - width); }
static number sign_of(uint32_t width) { return (number)1 << (width - 1); }
static signed_number as_signed(number x, uint32_t width) {
  return (signed_number)((x ^ sign_of(width)) - sign_of(width));
}

static uint32_t length_of(number x) {
  uint32_t length = 0;
  for (; x; x >>= 1) length++;
  return length;
}

static uint32_t population_of(number x) {
  return (uint32_t)(__builtin_popcountll((uint64_t)x) + __builtin_popcountll((uint64_t)(x >> 64)));
}

irv_rule_number irv_rule_number_of(const irv_value *constant) {
  const uint64_t *words = irv_const_words(constant);
  return constant->type->bits > 64 ? (number)words[1] << 64 | words[0] : words[0];
}

irv_rule_number irv_rule_literal(const irv_rule_node *node, uint32_t width) {
  return (node->is_negative ? -(number)node->magnitude : node->magnitude) & mask_of(width);
}

static bool compare(irv_predicate predicate, number a, number b, uint32_t width) {
  const number flip = irv_predicate_is_signed(predicate) ? sign_of(width) : 0;
  a ^= flip;
  b ^= flip;
  switch (predicate) {
  case IRV_ICMP_EQ: return a == b;
  case IRV_ICMP_NE: return a != b;
  case IRV_ICMP_UGT:
  case IRV_ICMP_SGT: return a > b;
  case IRV_ICMP_UGE:
  case IRV_ICMP_SGE: return a >= b;
  case IRV_ICMP_ULT:
  case IRV_ICMP_SLT: return a < b;
  default: return a <= b;
  }
}

// The operations are total, as in the prover: see docs/rules.md.
static number operate(irv_opcode code, number a, number b, uint32_t width) {
  const signed_number x = as_signed(a, width);
  const signed_number y = as_signed(b, width);
  switch (code) {
  case IRV_OP_ADD: return a + b;
  case IRV_OP_SUB: return a - b;
  case IRV_OP_MUL: return a * b;
  case IRV_OP_UDIV: return b ? a / b : ~(number)0;
  case IRV_OP_UREM: return b ? a % b : a;
  case IRV_OP_SDIV:
    if (!y) return x < 0 ? 1 : ~(number)0;
    return y == -1 ? -a : (number)(x / y);
  case IRV_OP_SREM:
    if (!y) return a;
    return y == -1 ? 0 : (number)(x % y);
  case IRV_OP_SHL: return b < width ? a << b : 0;
  case IRV_OP_LSHR: return b < width ? a >> b : 0;
  case IRV_OP_ASHR: return (number)(x >> IRV_MIN(b, width - 1));
  case IRV_OP_AND: return a & b;
  case IRV_OP_OR: return a | b;
  case IRV_OP_XOR: return a ^ b;
  case IRV_OP_SEXT: return (number)x;
  default: return a;
  }
}

static number expression(const irv_rule_node *node, number a, number b, uint32_t width) {
  switch (node->intrinsic) {
  case IRV_INTRINSIC_ABS: return a & sign_of(width) ? -a : a;
  case IRV_INTRINSIC_SMAX: return compare(IRV_ICMP_SLT, a, b, width) ? b : a;
  case IRV_INTRINSIC_SMIN: return compare(IRV_ICMP_SLT, a, b, width) ? a : b;
  case IRV_INTRINSIC_UMAX: return IRV_MAX(a, b);
  case IRV_INTRINSIC_UMIN: return IRV_MIN(a, b);
  default: break;
  }
  return node->code == IRV_OP_ICMP ? compare(node->predicate, a, b, width)
                                   : operate(node->code, a, b, width);
}

// The bits that are set in every value that is not poison, and those that may be.
typedef struct bounds {
  number least;
  number most;
} bounds;

// It relies on no flag, so it holds for any way in which the value's instructions were matched.
static bounds analyse(const irv_rule_graph *graph, void *value, unsigned depth) {
  const irv_type *type = graph->type(graph->data, value);
  const bounds unknown = {0, mask_of(type->bits)};
  const irv_value *constant = graph->constant(graph->data, value);
  if (constant && constant->kind == IRV_VALUE_INT)
    return (bounds){irv_rule_number_of(constant), irv_rule_number_of(constant)};
  irv_rule_view view = {0};
  if (constant || !depth || !graph->view(graph->data, value, &view) || view.code == IRV_OP_CALL)
    return unknown;
  const irv_type *from = graph->type(graph->data, view.operands[view.count - 1]);
  if (!irv_type_is_int(from) || from->bits > IRV_RULE_WIDE_BITS) return unknown;
  const bounds a = analyse(graph, view.operands[view.code == IRV_OP_SELECT], depth - 1);
  const bounds b = view.count > 1 ? analyse(graph, view.operands[view.count - 1], depth - 1) : a;
  const number sure = ~((a.least ^ a.most) | (b.least ^ b.most));
  switch (view.code) {
  case IRV_OP_SELECT: return (bounds){a.least & b.least, a.most | b.most};
  case IRV_OP_XOR: return (bounds){(a.least ^ b.least) & sure, ((a.least ^ b.least) | ~sure)};
  case IRV_OP_UREM: return (bounds){0, b.most ? mask_of(length_of(b.most)) : 0};
  case IRV_OP_SHL:
  case IRV_OP_LSHR:
  case IRV_OP_ASHR:
    if (b.least != b.most) return unknown;
    break;
  case IRV_OP_AND:
  case IRV_OP_OR:
  case IRV_OP_ZEXT:
  case IRV_OP_SEXT:
  case IRV_OP_TRUNC: break;
  default: return unknown;
  }
  // Each of these moves or combines bits, and never clears one for another being set.
  return (bounds){operate(view.code, a.least, b.least, from->bits) & unknown.most,
                  operate(view.code, a.most, b.most, from->bits) & unknown.most};
}

static bounds bounds_of(const irv_rule_match *match, irv_rule_ref ref) {
  if (!irv_rule_is_constant(&match->rule->nodes[ref]))
    return match->values[ref]
               ? analyse(match->graph, match->values[ref], ANALYSIS_DEPTH)
               : (bounds){0, mask_of(irv_rule_width(match->rule, match->typing, ref))};
  return (bounds){match->numbers[ref], match->numbers[ref]};
}

// Says whether one operation fits, on these very numbers.
static bool fits(irv_opcode code, bool is_signed, number a, number b, uint32_t width) {
  const number result = operate(code, a, b, width) & mask_of(width);
  const irv_predicate less = is_signed ? IRV_ICMP_SLT : IRV_ICMP_ULT;
  const bool backward = is_signed && (b & sign_of(width));
  if (code == IRV_OP_ADD) return compare(less, result, a, width) == backward;
  if (code == IRV_OP_SUB) return compare(less, a, result, width) == backward;
  if (code == IRV_OP_SHL)
    return b < width &&
           (operate(is_signed ? IRV_OP_ASHR : IRV_OP_LSHR, result, b, width) & mask_of(width)) == a;
  if (is_signed && a == sign_of(width) && b == mask_of(width)) return false;
  return !b ||
         (operate(is_signed ? IRV_OP_SDIV : IRV_OP_UDIV, result, b, width) & mask_of(width)) == a;
}

// The operations are monotonic in each operand, so the four corners decide.
static bool always_fits(irv_opcode code, bool is_signed, bounds a, bounds b, uint32_t width) {
  const number a_flip = is_signed ? (a.least ^ a.most) & sign_of(width) : 0;
  const number b_flip = is_signed && code != IRV_OP_SHL ? (b.least ^ b.most) & sign_of(width) : 0;
  for (unsigned corner = 0; corner < 4; corner++)
    if (!fits(code, is_signed, (corner & 1 ? a.most : a.least) ^ a_flip,
              (corner & 2 ? b.most : b.least) ^ b_flip, width))
      return false;
  return true;
}

static bool is_shifted_one(const irv_rule_match *match, irv_rule_ref ref) {
  const irv_rule_graph *graph = match->graph;
  irv_rule_view view = {0};
  if (!match->values[ref] || irv_rule_is_constant(&match->rule->nodes[ref]) ||
      !graph->view(graph->data, match->values[ref], &view) || view.code != IRV_OP_SHL)
    return false;
  const bounds shifted = analyse(graph, view.operands[0], 0);
  return shifted.least == 1 && shifted.most == 1;
}

// On constants every answer is exact.
static number function(const irv_rule_match *match, const irv_rule_node *node, uint32_t width) {
  static const irv_opcode checked[] = {IRV_OP_ADD, IRV_OP_SUB, IRV_OP_MUL, IRV_OP_SHL};
  if (node->function == IRV_RULE_FN_WIDTH) return width;
  void *value = match->values[node->args[0]];
  if (node->function == IRV_RULE_FN_HAS_ONE_USE)
    return value && match->graph->has_one_use(match->graph->data, value);
  const bounds a = bounds_of(match, node->args[0]);
  const bool known = a.least == a.most;
  const number lowest = a.least & -a.least;
  switch (node->function) {
  case IRV_RULE_FN_LOG2: return a.least ? length_of(a.least) - 1 : 0;
  case IRV_RULE_FN_LEADING_ZEROS: return width - length_of(a.least);
  case IRV_RULE_FN_TRAILING_ZEROS: return lowest ? length_of(lowest) - 1 : width;
  case IRV_RULE_FN_POPULATION: return population_of(a.least);
  case IRV_RULE_FN_SIGN_BITS:
    return IRV_MAX(1, width - IRV_MIN(length_of(a.most), length_of(~a.least & mask_of(width))));
  case IRV_RULE_FN_KNOWN_ZEROS: return ~a.most;
  case IRV_RULE_FN_KNOWN_ONES: return a.least;
  case IRV_RULE_FN_IS_CONSTANT: return known;
  case IRV_RULE_FN_IS_POWER_OF_TWO:
    return (known && population_of(a.least) == 1) || is_shifted_one(match, node->args[0]);
  case IRV_RULE_FN_IS_POWER_OF_TWO_OR_ZERO:
    return population_of(a.most) <= 1 || is_shifted_one(match, node->args[0]);
  case IRV_RULE_FN_IS_SIGN_BIT: return known && a.least == sign_of(width);
  case IRV_RULE_FN_IS_SHIFTED_MASK: return known && a.least && !((a.least + lowest) & a.least);
  case IRV_RULE_FN_MASKED_IS_ZERO: return !(a.most & bounds_of(match, node->args[1]).most);
  default: break;
  }
  const unsigned which = (unsigned)node->function - IRV_RULE_FN_SADD_FITS;
  return always_fits(checked[which / 2], which % 2 == 0, a, bounds_of(match, node->args[1]), width);
}

static number evaluate(const irv_rule_match *match, irv_rule_ref ref) {
  const irv_rule_node *node = &match->rule->nodes[ref];
  if (node->kind == IRV_RULE_LITERAL) return irv_rule_literal(node, IRV_RULE_WIDE_BITS);
  if (node->kind == IRV_RULE_SYMBOL)
    return irv_rule_number_of(match->graph->constant(match->graph->data, match->values[ref]));
  const uint32_t from = irv_rule_width(match->rule, match->typing, node->args[0]);
  if (node->kind == IRV_RULE_FUNCTION) return function(match, node, from);
  const irv_rule_number *numbers = match->numbers;
  return expression(node, numbers[node->args[0]], numbers[node->args[node->count - 1]], from);
}

void irv_rule_evaluate(irv_rule_match *match) {
  const irv_rule *rule = match->rule;
  for (irv_rule_ref i = 0; i < rule->count; i++)
    if (irv_rule_is_constant(&rule->nodes[i]))
      match->numbers[i] = evaluate(match, i) & mask_of(irv_rule_width(rule, match->typing, i));
}
