// One line of a source or target: "%r = add nsw i8 %x, C".
#include "ir/passes/rules/reader.h"

#include <ctype.h>

// In a signature the result comes first. `t` is the operation's own type, `b` is i1, `n` is any
// type, and `k` is true or false.
static const struct {
  irv_intrinsic intrinsic;
  const char *signature;
} intrinsics[] = {
#define X(name, signature) {IRV_INTRINSIC_##name, signature}
    X(ABS, "ttk"),
    X(CTLZ, "ttk"),
    X(CTTZ, "ttk"),
    X(CTPOP, "tt"),
    X(BSWAP, "tt"),
    X(BITREVERSE, "tt"),
    X(SMAX, "ttt"),
    X(SMIN, "ttt"),
    X(UMAX, "ttt"),
    X(UMIN, "ttt"),
    X(SADD_SAT, "ttt"),
    X(UADD_SAT, "ttt"),
    X(SSUB_SAT, "ttt"),
    X(USUB_SAT, "ttt"),
    X(SSHL_SAT, "ttt"),
    X(USHL_SAT, "ttt"),
    X(FSHL, "tttt"),
    X(FSHR, "tttt"),
    X(SCMP, "ntt"),
    X(UCMP, "ntt"),
    X(SADD_WITH_OVERFLOW, "btt"),
    X(UADD_WITH_OVERFLOW, "btt"),
    X(SSUB_WITH_OVERFLOW, "btt"),
    X(USUB_WITH_OVERFLOW, "btt"),
    X(SMUL_WITH_OVERFLOW, "btt"),
    X(UMUL_WITH_OVERFLOW, "btt"),
#undef X
};

// Returns NULL for an opcode beyond integers.
static const char *signature_of(irv_opcode code) {
  const irv_opcode_info *info = &irv_opcodes[code];
  if (code == IRV_OP_ICMP) return "btt";
  if (code == IRV_OP_SELECT) return "tbtt";
  if (code == IRV_OP_FREEZE) return "tt";
  if (info->operand != IRV_DOMAIN_INT || info->result != IRV_DOMAIN_INT) return NULL;
  return info->form == IRV_FORM_CAST ? "nt" : "ttt";
}

// Ends the reading of a rule that is well formed, as far as is known, but beyond integers.
static void give_up(irv_rule_reader *r, irv_span construct) {
  if (!r->failed) r->rule.unsupported = irv_reader_keep(r, construct);
  r->failed = true;
}

// A type as written: a width, a name, or neither.
typedef struct written_type {
  irv_span word;
  uint32_t width;
} written_type;

static written_type read_type(irv_rule_reader *r) {
  static const char *const others[] = {"half", "bfloat", "float", "double", "ptr", "null"};
  written_type type = {irv_reader_word(r), 0};
  const char first = irv_reader_peek(r);
  for (size_t i = 0; i < IRV_COUNT_OF(others); i++)
    if (irv_span_is(type.word, others[i])) give_up(r, type.word);
  if (first == '<') give_up(r, (irv_span){"vector", strlen("vector")});
  if (first == 'i' && type.word.size > 1 && isdigit((unsigned char)r->at[1])) {
    r->at++;
    const uint64_t width = irv_reader_number(r);
    if (width < 1 || width > IRV_RULE_WIDE_BITS)
      irv_reader_fail(r, type.word.at, "a type must be from i1 to i%d", IRV_RULE_WIDE_BITS);
    type.width = (uint32_t)width;
  } else if (first == 'T')
    r->at += type.word.size;
  else
    type.word.size = 0;
  if (type.word.size && irv_reader_peek(r) == '*') give_up(r, (irv_span){"ptr", strlen("ptr")});
  return type;
}

static void apply_type(irv_rule_reader *r, written_type type, irv_rule_ref node) {
  if (r->failed || !type.word.size) return;
  const irv_rule_binding *named = irv_reader_find(r, type.word);
  if (type.width)
    irv_reader_fix(r, type.word.at, node, type.width);
  else if (named)
    irv_reader_unify(r, type.word.at, named->node, node);
  else
    IRV_PUSH(r->bindings, (irv_rule_binding){type.word, node, r->part});
}

static irv_rule_ref operand(irv_rule_reader *r) {
  const written_type type = read_type(r);
  const irv_rule_ref value = irv_read_rule_value(r);
  apply_type(r, type, value);
  return value;
}

// Skips "{i8, i1}", whose first field is returned, or any other type.
static written_type read_result_type(irv_rule_reader *r, bool *is_pair) {
  *is_pair = irv_reader_accept(r, "{");
  const written_type type = read_type(r);
  if (!*is_pair) return type;
  irv_reader_expect(r, ",");
  irv_reader_expect(r, "i1");
  irv_reader_expect(r, "}");
  return type;
}

static void read_flags(irv_rule_reader *r, irv_rule_node *node, irv_span name) {
  for (unsigned bit = 0; bit < IRV_NUM_FLAGS; bit++) {
    const irv_flags flag = 1U << bit;
    const irv_span word = irv_reader_word(r);
    if (!irv_span_is(word, irv_flag_name((irv_flag)flag))) continue;
    if (!(irv_rule_possible_flags(node) & flag))
      irv_reader_fail(r, word.at, "%.*s cannot be %.*s", (int)name.size, name.at, (int)word.size,
                      word.at);
    node->flags |= flag;
    r->at += word.size;
    bit = 0;
  }
}

static void read_predicate(irv_rule_reader *r, irv_rule_node *node) {
  for (unsigned p = IRV_ICMP_EQ; p <= IRV_ICMP_SLE; p++) {
    node->predicate = (irv_predicate)p;
    if (irv_reader_accept(r, irv_predicate_name(node->predicate))) return;
  }
  irv_reader_fail(r, r->at, "expected a predicate, such as eq or ult");
}

// Reads the operands, and adds the node.
static irv_rule_ref operation(irv_rule_reader *r, irv_span name, irv_rule_node node,
                              const char *signature) {
  int typical = -1;
  for (const char *kind = signature + 1; *kind; kind++) {
    if (node.count && !irv_reader_accept(r, ",")) {
      irv_reader_fail(r, r->at, "expected ',': %.*s takes %zu operands", (int)name.size, name.at,
                      strlen(signature) - 1);
    }
    irv_reader_peek(r);
    const char *place = r->at;
    const irv_rule_ref arg = node.args[node.count++] = operand(r);
    if (*kind == 'k' && r->nodes[arg].kind != IRV_RULE_LITERAL)
      irv_reader_fail(r, place, "expected true or false");
    if (*kind != 't')
      irv_reader_fix(r, place, arg, 1);
    else if (typical >= 0)
      irv_reader_unify(r, place, (irv_rule_ref)typical, arg);
    else
      typical = arg;
  }
  const irv_rule_ref result = irv_reader_add(r, name.at, node);
  if (*signature == 'b') irv_reader_fix(r, name.at, result, 1);
  if (*signature == 't') irv_reader_unify(r, name.at, result, (irv_rule_ref)typical);
  if (*signature == 'n' && irv_reader_accept(r, "to")) {
    const written_type type = read_type(r);
    if (!type.word.size) irv_reader_fail(r, r->at, "expected a type");
    apply_type(r, type, result);
  }
  r->is_pair[result] = irv_rule_wrapped_opcode(node.intrinsic) != IRV_OP_CALL;
  return result;
}

// Returns the index of the intrinsic that `name` is, perhaps with type suffixes, or -1.
static int find_intrinsic(irv_span name) {
  for (size_t i = 0; i < IRV_COUNT_OF(intrinsics); i++) {
    const char *known = irv_intrinsics[intrinsics[i].intrinsic].name;
    const size_t size = strlen(known);
    if (name.size >= size && !memcmp(name.at, known, size) &&
        (name.size == size || (name.size > size + 1 && !memcmp(name.at + size, ".i", 2))))
      return (int)i;
  }
  return -1;
}

static irv_rule_ref intrinsic(irv_rule_reader *r, irv_span name, int index) {
  const irv_rule_node node = {IRV_RULE_INST, .code = IRV_OP_CALL,
                              .intrinsic = intrinsics[index].intrinsic};
  return operation(r, name, node, intrinsics[index].signature);
}

// LLVM's own spelling: call i8 @llvm.umin.i8(i8 %x, i8 %y).
static irv_rule_ref call(irv_rule_reader *r) {
  bool is_pair = false;
  const written_type type = read_result_type(r, &is_pair);
  const irv_span name = irv_reader_word(r);
  const size_t prefix = strlen("@llvm.");
  if (irv_reader_peek(r) != '@')
    irv_reader_fail(r, r->at, "expected an intrinsic, such as @llvm.umin");
  const int index = name.size > prefix && !memcmp(name.at, "@llvm.", prefix)
                        ? find_intrinsic((irv_span){name.at + prefix, name.size - prefix})
                        : -1;
  if (index < 0) give_up(r, name);
  if (r->failed) return 0;
  r->at += name.size;
  irv_reader_expect(r, "(");
  const irv_rule_ref result = intrinsic(r, name, index);
  irv_reader_expect(r, ")");
  apply_type(r, type, is_pair ? r->nodes[result].args[0] : result);
  return result;
}

static irv_rule_ref extract_value(irv_rule_reader *r) {
  bool is_pair = false;
  const written_type type = read_result_type(r, &is_pair);
  const irv_span name = irv_reader_word(r);
  const irv_rule_binding *pair = irv_reader_find(r, name);
  if (!pair || !r->is_pair[pair->node]) {
    irv_reader_fail(r, name.at, "expected the result of an overflow intrinsic");
    return 0;
  }
  irv_rule_node node = r->nodes[pair->node];
  r->at += name.size;
  apply_type(r, type, node.args[0]);
  irv_reader_expect(r, ",");
  if (irv_reader_accept(r, "1")) return irv_reader_add(r, name.at, node);
  if (!irv_reader_accept(r, "0")) irv_reader_fail(r, r->at, "expected 0 or 1");
  const irv_rule_ref result =
      irv_reader_add(r, name.at,
                     (irv_rule_node){IRV_RULE_INST,
                                     .code = irv_rule_wrapped_opcode(node.intrinsic),
                                     .count = 2,
                                     {node.args[0], node.args[1]}});
  irv_reader_unify(r, name.at, result, node.args[0]);
  return result;
}

// Returns the opcode that `word` is, or -1.
static int find_opcode(irv_span word) {
  for (int code = 0; code < IRV_NUM_OPCODES; code++)
    if (irv_span_is(word, irv_opcodes[code].name)) return code;
  return -1;
}

static irv_rule_ref right_side(irv_rule_reader *r) {
  const irv_span word = irv_reader_word(r);
  const bool resizes = irv_span_is(word, "ZExtOrTrunc");
  const int code = resizes ? IRV_OP_ZEXT : find_opcode(word);
  const int index = find_intrinsic(word);
  const char *after = word.at + word.size;
  if ((code < 0 && index < 0) || (after < r->end && *after == '(')) {
    const bool is_value = irv_span_is(word, "true") || irv_span_is(word, "false") ||
                          irv_span_is(word, "undef") || irv_span_is(word, "poison");
    if (islower((unsigned char)irv_reader_peek(r)) && !is_value && after < r->end &&
        *after == ' ' && (*word.at != 'i' || !isdigit((unsigned char)word.at[1])))
      irv_reader_fail(r, word.at, "unknown instruction '%.*s'", (int)word.size, word.at);
    return operand(r);
  }
  r->at = after;
  if (index >= 0) return intrinsic(r, word, index);
  if (code == IRV_OP_CALL) return call(r);
  if (code == IRV_OP_EXTRACTVALUE) return extract_value(r);
  const char *signature = signature_of((irv_opcode)code);
  if (!signature) {
    give_up(r, word);
    return 0;
  }
  irv_rule_node node = {IRV_RULE_INST, .code = (irv_opcode)code, .any_width = resizes};
  read_flags(r, &node, word);
  if (code == IRV_OP_ICMP) read_predicate(r, &node);
  return operation(r, word, node, signature);
}

irv_rule_binding irv_read_rule_statement(irv_rule_reader *r) {
  const irv_span name = irv_reader_word(r);
  const char first = irv_reader_peek(r);
  if (irv_span_is(name, "store") || irv_span_is(name, "skip") || irv_span_is(name, "unreachable"))
    give_up(r, name);
  if (first == '%' ? name.size < 2 : first != 'C' || r->part == IRV_RULE_SOURCE)
    irv_reader_fail(r, r->at, "expected a statement, such as '%%r = add %%x, C'");
  const irv_rule_binding *earlier = irv_reader_find(r, name);
  if (earlier &&
      (r->part == earlier->part || first == 'C' || r->nodes[earlier->node].kind == IRV_RULE_INPUT))
    irv_reader_fail(r, name.at, "%.*s is already %s", (int)name.size, name.at,
                    r->nodes[earlier->node].kind == IRV_RULE_INPUT ? "in use as an input"
                                                                   : "defined");
  const int replaced = earlier ? earlier->node : -1;
  r->at += name.size;
  irv_reader_expect(r, "=");
  const size_t known = r->bindings.count;
  const irv_rule_ref value = right_side(r);
  if (replaced < 0 && r->bindings.count > known && irv_reader_find(r, name))
    irv_reader_fail(r, name.at, "%.*s is defined by itself", (int)name.size, name.at);
  if (first == 'C' && !irv_rule_is_constant(&r->nodes[value]))
    irv_reader_fail(r, name.at, "%.*s must be a constant", (int)name.size, name.at);
  if (replaced >= 0) irv_reader_unify(r, name.at, (irv_rule_ref)replaced, value);
  if (!r->nodes[value].name && r->nodes[value].kind == IRV_RULE_INST)
    r->nodes[value].name = irv_reader_keep(r, name);
  if (irv_reader_peek(r) != '\n') irv_reader_fail(r, r->at, "expected the end of the line");
  IRV_PUSH(r->bindings, (irv_rule_binding){name, value, r->part});
  return IRV_LAST(r->bindings);
}
