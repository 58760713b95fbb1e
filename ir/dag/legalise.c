// Type legalisation. Each illegal node becomes words and a join of them, which its users look
// through. So a join stays only where a whole integer leaves, and a split where one enters.
#include "ir/core/layout.h"
#include "ir/dag/phases.h"
#include "ir/dag/query.h"
#include "ir/dag/rewrite.h"
#include "ir/dag/words.h"

static irv_dag_words operand_words(irv_dag *dag, const irv_dag_node *node, size_t index) {
  return irv_dag_words_of(dag, irv_dag_operand(node, index));
}

static irv_dag_words extend(irv_dag *dag, const irv_dag_node *node) {
  const bool is_signed = node->opcode == IRV_DAG_SEXT;
  const irv_dag_value value = irv_dag_operand(node, 0);
  const irv_dag_words words =
      irv_dag_type(value) == dag->bit
          ? (irv_dag_words){1, 1, {irv_dag_cast(dag, node->opcode, value, dag->word)}}
          : irv_dag_words_fill(dag, irv_dag_words_of(dag, value), is_signed);
  return irv_dag_words_resize(dag, words, node->types->items[0]->bits, is_signed);
}

// Does a one-word operation on filled operands. Its flags hold of those as they did before.
static irv_dag_words promote(irv_dag *dag, const irv_dag_node *node, bool is_signed) {
  const irv_type *type = node->types->items[0];
  irv_dag_value operands[IRV_DAG_MAX_OPERANDS];
  for (size_t i = 0; i < node->num_operands; i++) {
    operands[i] = irv_dag_operand(node, i);
    if (irv_dag_type(operands[i]) == type)
      operands[i] = irv_dag_words_fill(dag, operand_words(dag, node, i), is_signed).at[0];
  }
  return (irv_dag_words){
      type->bits,
      1,
      {irv_dag_make(dag, node->opcode, dag->word, operands, node->num_operands, &node->attrs)}};
}

static irv_dag_words pick(irv_dag *dag, const irv_dag_node *node, irv_predicate first_if) {
  const irv_dag_words a = operand_words(dag, node, 0);
  const irv_dag_words b = operand_words(dag, node, 1);
  if (a.count == 1) return promote(dag, node, irv_predicate_is_signed(first_if));
  return irv_dag_words_choose(dag, irv_dag_words_compare(dag, first_if, a, b), a, &b);
}

static irv_dag_words absolute(irv_dag *dag, const irv_dag_node *node) {
  const irv_dag_words a = operand_words(dag, node, 0);
  if (a.count == 1) return promote(dag, node, true);
  const irv_dag_words zero = irv_dag_words_of(dag, irv_dag_constant(dag, node->types->items[0], 0));
  const irv_dag_value is_negative = irv_dag_words_compare(dag, IRV_ICMP_SLT, a, zero);
  return irv_dag_words_choose(dag, is_negative, irv_dag_words_add(dag, zero, &a, true), &a);
}

static irv_dag_words arithmetic(irv_dag *dag, const irv_dag_node *node) {
  irv_dag_words a = operand_words(dag, node, 0);
  const irv_dag_words b = operand_words(dag, node, 1);
  switch (node->opcode) {
  case IRV_DAG_ADD:
  case IRV_DAG_SUB: return irv_dag_words_add(dag, a, &b, node->opcode == IRV_DAG_SUB);
  case IRV_DAG_MUL: return irv_dag_words_multiply(dag, &a, &b);
  case IRV_DAG_SHL:
  case IRV_DAG_LSHR:
  case IRV_DAG_ASHR: return irv_dag_words_shift(dag, node->opcode, a, &b);
  default:
    for (size_t i = 0; i < a.count; i++)
      a.at[i] = irv_dag_binary(dag, node->opcode, a.at[i], b.at[i]);
    return a;
  }
}

// Returns the words of a node's result, or none if it takes a libcall.
static irv_dag_words compute(irv_dag *dag, const irv_dag_node *node) {
  const uint32_t bits = node->types->items[0]->bits;
  irv_dag_words words = {0};
  switch (node->opcode) {
  case IRV_DAG_ADD:
  case IRV_DAG_SUB:
  case IRV_DAG_MUL:
  case IRV_DAG_SHL:
  case IRV_DAG_LSHR:
  case IRV_DAG_ASHR:
  case IRV_DAG_AND:
  case IRV_DAG_OR:
  case IRV_DAG_XOR: return arithmetic(dag, node);
  case IRV_DAG_UDIV:
  case IRV_DAG_UREM: return bits < IRV_DAG_WORD_BITS ? promote(dag, node, false) : words;
  case IRV_DAG_SDIV:
  case IRV_DAG_SREM: return bits < IRV_DAG_WORD_BITS ? promote(dag, node, true) : words;
  case IRV_DAG_SMIN: return pick(dag, node, IRV_ICMP_SLT);
  case IRV_DAG_SMAX: return pick(dag, node, IRV_ICMP_SGT);
  case IRV_DAG_UMIN: return pick(dag, node, IRV_ICMP_ULT);
  case IRV_DAG_UMAX: return pick(dag, node, IRV_ICMP_UGT);
  case IRV_DAG_ABS: return absolute(dag, node);
  case IRV_DAG_CTPOP: return irv_dag_words_count_ones(dag, operand_words(dag, node, 0));
  case IRV_DAG_TRUNC: return irv_dag_words_resize(dag, operand_words(dag, node, 0), bits, false);
  case IRV_DAG_ZEXT:
  case IRV_DAG_SEXT: return extend(dag, node);
  case IRV_DAG_SELECT: {
    const irv_dag_words if_true = operand_words(dag, node, 1);
    words = operand_words(dag, node, 2);
    return irv_dag_words_choose(dag, irv_dag_operand(node, 0), if_true, &words);
  }
  case IRV_DAG_FREEZE:
    words = operand_words(dag, node, 0);
    for (size_t i = 0; i < words.count; i++) words.at[i] = irv_dag_word_freeze(dag, words.at[i]);
    return words;
  default: return words;
  }
}

// Returns the part of an access that holds word `index`.
static irv_dag_access piece_of(irv_dag *dag, irv_dag_access access, uint32_t index) {
  const uint32_t bits = access.attrs.type->bits;
  if (bits <= IRV_DAG_WORD_BITS) return access;
  const uint32_t below = index * IRV_DAG_WORD_BITS;
  const uint32_t own = IRV_MIN(bits - below, (uint32_t)IRV_DAG_WORD_BITS);
  const uint32_t offset = (dag->layout->big_endian ? bits - below - own : below) / 8;
  access.base = irv_dag_add_offset(dag, access.base, offset);
  access.attrs.type = irv_type_int(dag->context, own);
  access.attrs.source_offset += offset;
  access.attrs.align = irv_align_of_bytes(irv_align_bytes(access.attrs.align) | offset);
  return access;
}

static void legalise_access(irv_dag *dag, irv_dag_node *node, irv_dag_value *results) {
  const bool is_load = node->opcode == IRV_DAG_LOAD;
  const irv_dag_access whole = irv_dag_access_of(node);
  const uint32_t count = irv_dag_words_in(whole.attrs.type);
  irv_dag_words words = is_load ? (irv_dag_words){whole.attrs.type->bits, count}
                                : irv_dag_words_of(dag, irv_dag_stored(node));
  irv_dag_value chains[IRV_DAG_MAX_WORDS];
  for (uint32_t i = 0; i < count; i++) {
    const irv_dag_access access = piece_of(dag, whole, i);
    irv_dag_node *piece =
        is_load ? irv_dag_load(dag, dag->word, &access) : irv_dag_store(dag, words.at[i], &access);
    chains[i] = irv_dag_chain_out(piece);
    if (count == 1) irv_dag_inherit_facts(piece, node);
    if (irv_dag_is_indexed(node)) results[is_load] = irv_dag_result(piece, is_load);
    if (is_load) words.at[i] = irv_dag_result(piece, 0);
    if (is_load && count > 1) words.at[i] = irv_dag_word_freeze(dag, words.at[i]);
  }
  results[node->types->count - 1] = irv_dag_token_factor(dag, chains, count);
  if (!is_load) return;
  words = irv_dag_words_resize(dag, words, node->types->items[0]->bits,
                               whole.attrs.extension == IRV_DAG_SIGN_EXTENDED);
  results[0] = irv_dag_words_join(dag, &words);
}

static bool find_results(irv_dag *dag, irv_dag_node *node, irv_dag_value *results) {
  if (node->opcode == IRV_DAG_LOAD || node->opcode == IRV_DAG_STORE) {
    legalise_access(dag, node, results);
  } else if (node->opcode == IRV_DAG_ICMP) {
    const irv_dag_words left = operand_words(dag, node, 0);
    results[0] =
        irv_dag_words_compare(dag, node->attrs.predicate, left, operand_words(dag, node, 1));
  } else {
    const irv_dag_words words = compute(dag, node);
    if (!words.count) return false;
    results[0] = irv_dag_words_join(dag, &words);
  }
  return true;
}

static void legalise_node(irv_dag *dag, irv_dag_node *node) {
  irv_dag_value results[IRV_DAG_MAX_RESULTS];
  dag->site = node->site;
  if (!find_results(dag, node, results))
    irv_dag_to_libcall(dag, node);
  else
    while (!irv_dag_commit(dag, node, results)) continue;
}

void irv_dag_legalise(irv_dag *dag) {
  irv_dag_enqueue_all(dag, false);
  for (irv_dag_node *node; (node = irv_dag_dequeue(dag));)
    if (!irv_dag_is_legal(node)) legalise_node(dag, node);
  irv_dag_remove_all_dead(dag);
  dag->stage = IRV_DAG_LEGAL;
}
