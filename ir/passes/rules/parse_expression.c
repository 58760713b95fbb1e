// Constant expressions and preconditions. Comparisons bind more loosely than any arithmetic.
#include "ir/passes/rules/reader.h"

#include <ctype.h>

enum { MAX_DEPTH = 64 };

typedef enum level { EITHER, BOTH, COMPARE, OR, XOR, AND, SHIFT, SUM, PRODUCT } level;

// A spelling comes before those that it starts with.
static const struct {
  const char *spelling;
  level level;
  irv_opcode code;
  irv_predicate predicate;
} operators[] = {
    {"||", EITHER, IRV_OP_OR},
    {"&&", BOTH, IRV_OP_AND},
    {"<<", SHIFT, IRV_OP_SHL},
    {">>", SHIFT, IRV_OP_ASHR},
    {"u>>", SHIFT, IRV_OP_LSHR},
    {"==", COMPARE, IRV_OP_ICMP, IRV_ICMP_EQ},
    {"!=", COMPARE, IRV_OP_ICMP, IRV_ICMP_NE},
    {"<=", COMPARE, IRV_OP_ICMP, IRV_ICMP_SLE},
    {">=", COMPARE, IRV_OP_ICMP, IRV_ICMP_SGE},
    {"<", COMPARE, IRV_OP_ICMP, IRV_ICMP_SLT},
    {">", COMPARE, IRV_OP_ICMP, IRV_ICMP_SGT},
    {"u<=", COMPARE, IRV_OP_ICMP, IRV_ICMP_ULE},
    {"u>=", COMPARE, IRV_OP_ICMP, IRV_ICMP_UGE},
    {"u<", COMPARE, IRV_OP_ICMP, IRV_ICMP_ULT},
    {"u>", COMPARE, IRV_OP_ICMP, IRV_ICMP_UGT},
    {"|", OR, IRV_OP_OR},
    {"^", XOR, IRV_OP_XOR},
    {"&", AND, IRV_OP_AND},
    {"+", SUM, IRV_OP_ADD},
    {"-", SUM, IRV_OP_SUB},
    {"*", PRODUCT, IRV_OP_MUL},
    {"/u", PRODUCT, IRV_OP_UDIV},
    {"/", PRODUCT, IRV_OP_SDIV},
    {"%u", PRODUCT, IRV_OP_UREM},
    {"%", PRODUCT, IRV_OP_SREM},
};

// Instructions and intrinsics that are written as functions of constants.
static const struct {
  const char *name;
  const char *signature;
  irv_opcode code;
  irv_intrinsic intrinsic;
} operations[] = {
    {"abs", "tt", IRV_OP_CALL, IRV_INTRINSIC_ABS},
    {"max", "ttt", IRV_OP_CALL, IRV_INTRINSIC_SMAX},
    {"min", "ttt", IRV_OP_CALL, IRV_INTRINSIC_SMIN},
    {"smax", "ttt", IRV_OP_CALL, IRV_INTRINSIC_SMAX},
    {"smin", "ttt", IRV_OP_CALL, IRV_INTRINSIC_SMIN},
    {"umax", "ttt", IRV_OP_CALL, IRV_INTRINSIC_UMAX},
    {"umin", "ttt", IRV_OP_CALL, IRV_INTRINSIC_UMIN},
    {"lshr", "ttt", IRV_OP_LSHR},
    {"ashr", "ttt", IRV_OP_ASHR},
    {"udiv", "ttt", IRV_OP_UDIV},
    {"urem", "ttt", IRV_OP_UREM},
    {"zext", "nt", IRV_OP_ZEXT},
    {"sext", "nt", IRV_OP_SEXT},
    {"trunc", "nt", IRV_OP_TRUNC},
};

static const struct {
  const char *name;
  const char *signature;
} functions[] = {
#define X(name, spelling, signature) {spelling, signature},
    IRV_RULE_FUNCTION_TABLE(X)
#undef X
};

static irv_rule_ref expression(irv_rule_reader *r, level loosest);

static irv_rule_ref literal(irv_rule_reader *r, const char *place, uint64_t magnitude,
                            bool negative) {
  return irv_reader_add(r, place,
                        (irv_rule_node){IRV_RULE_LITERAL, .magnitude = magnitude,
                                        .is_negative = negative && magnitude});
}

static void need_constant(irv_rule_reader *r, const char *place, irv_rule_ref ref) {
  if (!irv_rule_is_constant(&r->nodes[ref]))
    irv_reader_fail(r, place, "only constants may stand in this expression");
}

static irv_rule_ref binary(irv_rule_reader *r, const char *place, irv_opcode code,
                           irv_predicate predicate, irv_rule_ref a, irv_rule_ref b) {
  need_constant(r, place, a);
  need_constant(r, place, b);
  irv_reader_unify(r, place, a, b);
  const irv_rule_ref result = irv_reader_add(
      r, place,
      (irv_rule_node){IRV_RULE_EXPR, .code = code, .predicate = predicate, .count = 2, {a, b}});
  if (code == IRV_OP_ICMP)
    irv_reader_fix(r, place, result, 1);
  else
    irv_reader_unify(r, place, result, a);
  return result;
}

// Returns the signature of the function called `name`, or NULL, and fills in its node.
static const char *look_up(irv_span name, irv_rule_node *node) {
  for (size_t i = 0; i < IRV_COUNT_OF(operations); i++) {
    *node = (irv_rule_node){IRV_RULE_EXPR, .code = operations[i].code,
                            .intrinsic = operations[i].intrinsic};
    if (irv_span_is(name, operations[i].name)) return operations[i].signature;
  }
  for (size_t i = 0; i < IRV_COUNT_OF(functions); i++) {
    *node = (irv_rule_node){IRV_RULE_FUNCTION, .function = (irv_rule_function)i};
    if (irv_span_is(name, functions[i].name)) return functions[i].signature;
  }
  return NULL;
}

static irv_rule_ref call(irv_rule_reader *r, irv_span name) {
  irv_rule_node node;
  const char *signature = look_up(name, &node);
  if (!signature) {
    irv_reader_fail(r, name.at, "unknown function '%.*s'", (int)name.size, name.at);
    return 0;
  }
  const size_t wanted = strlen(signature) - 1;
  const bool analyses = node.kind == IRV_RULE_FUNCTION && (node.function == IRV_RULE_FN_WIDTH ||
                                                           node.function > IRV_RULE_FN_POPULATION);
  do {
    irv_reader_peek(r);
    const char *place = r->at;
    const irv_rule_ref arg = expression(r, EITHER);
    const bool of_target =
        r->nodes[arg].part == IRV_RULE_TARGET && !irv_rule_is_constant(&r->nodes[arg]);
    if (!analyses)
      need_constant(r, place, arg);
    else if (of_target && node.function != IRV_RULE_FN_WIDTH)
      irv_reader_fail(r, place, "only the source's values can be analysed");
    node.args[node.count++] = arg;
    irv_reader_unify(r, place, node.args[0], arg);
  } while (node.count < wanted && irv_reader_accept(r, ","));
  if (node.count < wanted || irv_reader_peek(r) == ',')
    irv_reader_fail(r, name.at, "%.*s takes %zu argument%s", (int)name.size, name.at, wanted,
                    wanted == 1 ? "" : "s");
  irv_reader_expect(r, ")");
  const irv_rule_ref result = irv_reader_add(r, name.at, node);
  if (*signature == 'b') irv_reader_fix(r, name.at, result, 1);
  if (*signature == 't') irv_reader_unify(r, name.at, result, node.args[0]);
  return result;
}

// Returns a register or symbolic constant. Only the source may bring in a new one.
static irv_rule_ref named(irv_rule_reader *r, irv_span name, irv_rule_node_kind kind) {
  const irv_rule_binding *binding = irv_reader_find(r, name);
  if (binding && r->is_pair[binding->node])
    irv_reader_fail(r, name.at, "%.*s is a pair; use extractvalue", (int)name.size, name.at);
  if (binding) return binding->node;
  if (r->part != IRV_RULE_SOURCE)
    irv_reader_fail(r, name.at, "%.*s is not defined%s", (int)name.size, name.at,
                    r->part == IRV_RULE_PRE || kind == IRV_RULE_SYMBOL ? " in the source" : "");
  const irv_rule_ref ref =
      irv_reader_add(r, name.at, (irv_rule_node){kind, .name = irv_reader_keep(r, name)});
  IRV_PUSH(r->bindings, (irv_rule_binding){name, ref, r->part});
  return ref;
}

static irv_rule_ref primary(irv_rule_reader *r) {
  const irv_span word = irv_reader_word(r);
  if (isdigit((unsigned char)irv_reader_peek(r)))
    return literal(r, word.at, irv_reader_number(r), false);
  if (irv_reader_accept(r, "(")) {
    const irv_rule_ref inner = expression(r, EITHER);
    irv_reader_expect(r, ")");
    return inner;
  }
  r->at += word.size;
  if (word.size > 1 && *word.at == '%') return named(r, word, IRV_RULE_INPUT);
  if (word.size && irv_reader_accept(r, "(")) return call(r, word);
  if (word.size && *word.at == 'C') return named(r, word, IRV_RULE_SYMBOL);
  if (irv_span_is(word, "undef"))
    return irv_reader_add(r, word.at, (irv_rule_node){IRV_RULE_UNDEF});
  if (irv_span_is(word, "poison"))
    return irv_reader_add(r, word.at, (irv_rule_node){IRV_RULE_POISON});
  if (irv_span_is(word, "true") || irv_span_is(word, "false"))
    return irv_reader_add(
        r, word.at, (irv_rule_node){IRV_RULE_LITERAL, .width = 1, .magnitude = *word.at == 't'});
  if (word.size > 1) irv_reader_fail(r, word.at, "unknown word '%.*s'", (int)word.size, word.at);
  irv_reader_fail(r, word.at, "expected a register or a constant");
  return 0;
}

static irv_rule_ref unary(irv_rule_reader *r) {
  const char sign = irv_reader_peek(r);
  const char *place = r->at;
  if (sign != '-' && sign != '~' && sign != '!') return primary(r);
  r->at++;
  if (sign == '-' && isdigit((unsigned char)irv_reader_peek(r)))
    return literal(r, place, irv_reader_number(r), true);
  const irv_rule_ref operand = expression(r, sign == '!' ? COMPARE : PRODUCT + 1);
  if (sign == '!') irv_reader_fix(r, place, operand, 1);
  return binary(r, place, sign == '-' ? IRV_OP_SUB : IRV_OP_XOR, 0,
                literal(r, place, sign != '-', true), operand);
}

// Takes an operator of level `loosest` or above, and returns its index, or -1.
static int take_operator(irv_rule_reader *r, level loosest) {
  irv_reader_peek(r);
  const char *start = r->at;
  // A register where an operator should be is a missing comma, not a remainder.
  const irv_span word = irv_reader_word(r);
  if (word.size > 1 && *start == '%' && islower((unsigned char)start[1]) &&
      !irv_span_is(word, "%u"))
    return -1;
  for (size_t i = 0; i < IRV_COUNT_OF(operators); i++) {
    if (!irv_reader_accept(r, operators[i].spelling)) continue;
    if (operators[i].level >= loosest) return (int)i;
    break;
  }
  r->at = start;
  return -1;
}

static irv_rule_ref expression(irv_rule_reader *r, level loosest) {
  if (++r->depth > MAX_DEPTH) irv_reader_fail(r, r->at, "the expression is nested too deeply");
  irv_rule_ref left = r->failed ? 0 : unary(r);
  for (int i = take_operator(r, loosest); i >= 0; i = take_operator(r, loosest)) {
    const char *place = r->at - strlen(operators[i].spelling);
    const bool logical = operators[i].level <= BOTH;
    if (logical && irv_reader_peek(r) == '\n' && r->at < r->end) r->at++;
    const irv_rule_ref right = expression(r, operators[i].level + 1);
    if (logical) irv_reader_fix(r, place, left, 1);
    left = binary(r, place, operators[i].code, operators[i].predicate, left, right);
  }
  r->depth--;
  return left;
}

irv_rule_ref irv_read_rule_value(irv_rule_reader *r) { return expression(r, EITHER); }

irv_rule_ref irv_read_rule_condition(irv_rule_reader *r) {
  irv_reader_peek(r);
  const char *place = r->at;
  const irv_rule_ref condition = expression(r, EITHER);
  need_constant(r, place, condition);
  if (r->nodes[irv_reader_type_of(r, condition)].width != 1)
    irv_reader_fail(r, place, "a precondition is a comparison or a predicate");
  return condition;
}
