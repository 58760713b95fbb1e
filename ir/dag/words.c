#include "ir/dag/words.h"

#include "ir/core/constant.h"
#include "ir/dag/query.h"
#include "ir/support/fault.h"

#include <string.h>

enum { WORD = IRV_DAG_WORD_BITS };

static irv_dag_value number(irv_dag *dag, uint32_t bits) {
  return irv_dag_constant(dag, dag->word, bits);
}

static irv_dag_words zeros(irv_dag *dag, uint32_t bits) {
  irv_dag_words words = {bits, (bits + WORD - 1) / WORD};
  for (size_t i = 0; i < words.count; i++) words.at[i] = number(dag, 0);
  return words;
}

static irv_dag_value sign_of(irv_dag *dag, const irv_dag_words *filled) {
  return irv_dag_binary(dag, IRV_DAG_ASHR, filled->at[filled->count - 1], number(dag, WORD - 1));
}

irv_dag_words irv_dag_words_of(irv_dag *dag, irv_dag_value value) {
  const irv_type *type = irv_dag_type(value);
  irv_dag_words words = {type->bits, irv_dag_words_in(type), {value}};
  irv_dag_node *node = value.node;
  if (type == dag->word) return words;
  if (node->opcode == IRV_DAG_UNDEF) return zeros(dag, type->bits);
  if (node->opcode == IRV_DAG_CONSTANT) {
    const uint64_t *bits = irv_const_words(node->attrs.value);
    for (size_t i = 0; i < words.count; i++)
      words.at[i] = number(dag, (uint32_t)(bits[i / 2] >> (i % 2 * WORD)));
    return words;
  }
  if (node->opcode == IRV_DAG_JOIN) {
    for (size_t i = 0; i < words.count; i++) words.at[i] = irv_dag_operand(node, i);
    return words;
  }
  const irv_type *types[IRV_DAG_MAX_WORDS] = {0};
  for (size_t i = 0; i < words.count; i++) types[i] = dag->word;
  node = irv_dag_get(
      dag, &(irv_dag_spec){IRV_DAG_SPLIT, irv_dag_types_get(dag, types, words.count), &value, 1});
  for (size_t i = 0; i < words.count; i++) words.at[i] = irv_dag_result(node, i);
  return words;
}

irv_dag_value irv_dag_words_join(irv_dag *dag, const irv_dag_words *words) {
  if (words->bits == WORD) return words->at[0];
  const irv_type *type = irv_type_int(dag->context, words->bits);
  return irv_dag_make(dag, words->bits == 1 ? IRV_DAG_TRUNC : IRV_DAG_JOIN, type, words->at,
                      words->count, NULL);
}

irv_dag_value irv_dag_word_freeze(irv_dag *dag, irv_dag_value word) {
  const irv_dag_node *node = word.node;
  if (node->opcode == IRV_DAG_CONSTANT || node->opcode == IRV_DAG_FREEZE ||
      (node->opcode == IRV_DAG_SPLIT && node->types->count > 1))
    return word;
  return irv_dag_unary(dag, IRV_DAG_FREEZE, word);
}

irv_dag_words irv_dag_words_fill(irv_dag *dag, irv_dag_words words, bool is_signed) {
  const uint32_t spare = words.count * WORD - words.bits;
  irv_dag_value *top = &words.at[words.count - 1];
  if (!spare) return words;
  if (is_signed) {
    const irv_dag_value amount = number(dag, spare);
    *top =
        irv_dag_binary(dag, IRV_DAG_ASHR, irv_dag_binary(dag, IRV_DAG_SHL, *top, amount), amount);
  } else {
    *top = irv_dag_binary(dag, IRV_DAG_AND, *top, number(dag, UINT32_MAX >> spare));
  }
  return words;
}

irv_dag_words irv_dag_words_resize(irv_dag *dag, irv_dag_words words, uint32_t bits,
                                   bool is_signed) {
  const uint32_t count = (bits + WORD - 1) / WORD;
  if (count > words.count) {
    if (words.count == 1) words.at[0] = irv_dag_word_freeze(dag, words.at[0]);
    const irv_dag_value rest = is_signed ? sign_of(dag, &words) : number(dag, 0);
    for (size_t i = words.count; i < count; i++) words.at[i] = rest;
  }
  words.bits = bits;
  words.count = count;
  return words;
}

// Adds or subtracts `count` words in place, each passing its carry to the next.
static void add_into(irv_dag *dag, irv_dag_value *sum, const irv_dag_value *other, size_t count,
                     bool subtract) {
  if (count == 1) {
    *sum = irv_dag_binary(dag, subtract ? IRV_DAG_SUB : IRV_DAG_ADD, *sum, *other);
    return;
  }
  const irv_dag_opcode first = subtract ? IRV_DAG_USUBO : IRV_DAG_UADDO;
  const irv_dag_opcode later = subtract ? IRV_DAG_SUB_CARRY : IRV_DAG_ADD_CARRY;
  irv_dag_value carry = {0};
  for (size_t i = 0; i < count; i++) {
    const irv_dag_value operands[] = {sum[i], other[i], carry};
    irv_dag_node *step =
        irv_dag_make_pair(dag, carry.node ? later : first, dag->bit, operands, carry.node ? 3 : 2);
    sum[i] = irv_dag_result(step, 0);
    if (!(IRV_FAULT("dag-expand-drops-borrow") && subtract)) carry = irv_dag_result(step, 1);
  }
}

irv_dag_words irv_dag_words_add(irv_dag *dag, irv_dag_words a, const irv_dag_words *b,
                                bool subtract) {
  add_into(dag, a.at, b->at, a.count, subtract);
  return a;
}

// Long multiplication: each word of `a` gives a row of low halves and a row of high ones.
irv_dag_words irv_dag_words_multiply(irv_dag *dag, const irv_dag_words *a, const irv_dag_words *b) {
  irv_dag_words product = {a->bits, a->count};
  for (size_t row = 0; row < a->count; row++) {
    const size_t length = a->count - row;
    irv_dag_value lows[IRV_DAG_MAX_WORDS];
    irv_dag_value highs[IRV_DAG_MAX_WORDS];
    for (size_t i = 0; i + 1 < length; i++) {
      irv_dag_node *wide = irv_dag_make_pair(dag, IRV_DAG_UMUL_LOHI, dag->word,
                                             (irv_dag_value[]){a->at[row], b->at[i]}, 2);
      lows[i] = irv_dag_result(wide, 0);
      highs[i] = irv_dag_result(wide, 1);
    }
    lows[length - 1] = irv_dag_binary(dag, IRV_DAG_MUL, a->at[row], b->at[length - 1]);
    if (row)
      add_into(dag, &product.at[row], lows, length, false);
    else
      memcpy(product.at, lows, length * sizeof *lows);
    if (length > 1) add_into(dag, &product.at[row + 1], highs, length - 1, false);
  }
  return product;
}

irv_dag_words irv_dag_words_choose(irv_dag *dag, irv_dag_value condition, irv_dag_words if_true,
                                   const irv_dag_words *if_false) {
  if (if_true.count > 1) condition = irv_dag_word_freeze(dag, condition);
  for (size_t i = 0; i < if_true.count; i++)
    if_true.at[i] = irv_dag_choose(dag, condition, if_true.at[i], if_false->at[i]);
  return if_true;
}

// Returns word `index`, or `outside` past either end.
static irv_dag_value word_or(const irv_dag_words *words, int index, irv_dag_value outside) {
  return index >= 0 && index < (int)words->count ? words->at[index] : outside;
}

// A barrel shifter moves whole words, by one bit of the amount at a time; funnel shifts do the
// rest. An amount that needs more than its lowest word gives poison, so any result will do for it.
irv_dag_words irv_dag_words_shift(irv_dag *dag, irv_dag_opcode opcode, irv_dag_words a,
                                  const irv_dag_words *amount) {
  const bool is_left = opcode == IRV_DAG_SHL;
  const irv_dag_value by = irv_dag_words_fill(dag, *amount, false).at[0];
  if (!is_left && !(IRV_FAULT("dag-promote-skips-fill") && a.count == 1))
    a = irv_dag_words_fill(dag, a, opcode == IRV_DAG_ASHR);
  if (a.count == 1) return (irv_dag_words){a.bits, 1, {irv_dag_binary(dag, opcode, a.at[0], by)}};
  const irv_dag_value outside = opcode == IRV_DAG_ASHR ? sign_of(dag, &a) : number(dag, 0);
  const int count = (int)a.count;
  for (int step = 1; step < count; step *= 2) {
    const irv_dag_value bit =
        irv_dag_binary(dag, IRV_DAG_AND, by, number(dag, (uint32_t)step * WORD));
    const irv_dag_value moves = irv_dag_compare(dag, IRV_ICMP_NE, bit, number(dag, 0));
    const irv_dag_words before = a;
    for (int i = 0; i < count; i++)
      a.at[i] = irv_dag_choose(dag, moves, word_or(&before, is_left ? i - step : i + step, outside),
                               before.at[i]);
  }
  const irv_dag_words before = a;
  for (int i = 0; i < count; i++) {
    const int high = is_left ? i : i + 1;
    const irv_dag_value operands[] = {word_or(&before, high, outside),
                                      word_or(&before, high - 1, outside), by};
    a.at[i] =
        irv_dag_make(dag, is_left ? IRV_DAG_FSHL : IRV_DAG_FSHR, dag->word, operands, 3, NULL);
  }
  return a;
}

// The highest words that differ decide. Only the top ones have a sign.
irv_dag_value irv_dag_words_compare(irv_dag *dag, irv_predicate predicate, irv_dag_words a,
                                    irv_dag_words b) {
  const bool is_signed = irv_predicate_is_signed(predicate);
  const irv_predicate lower =
      is_signed ? (irv_predicate)(predicate - IRV_ICMP_SGT + IRV_ICMP_UGT) : predicate;
  a = irv_dag_words_fill(dag, a, is_signed);
  b = irv_dag_words_fill(dag, b, is_signed);
  irv_dag_value result = {0};
  for (size_t i = 0; i < a.count; i++) {
    const irv_dag_value here =
        irv_dag_compare(dag, i + 1 == a.count ? predicate : lower, a.at[i], b.at[i]);
    if (!i)
      result = here;
    else if (predicate == IRV_ICMP_EQ || predicate == IRV_ICMP_NE)
      result =
          irv_dag_binary(dag, predicate == IRV_ICMP_EQ ? IRV_DAG_AND : IRV_DAG_OR, result, here);
    else
      result =
          irv_dag_choose(dag, irv_dag_compare(dag, IRV_ICMP_EQ, a.at[i], b.at[i]), result, here);
  }
  return result;
}

irv_dag_words irv_dag_words_count_ones(irv_dag *dag, irv_dag_words words) {
  irv_dag_words total = zeros(dag, words.bits);
  words = irv_dag_words_fill(dag, words, false);
  for (size_t i = 0; i < words.count; i++) {
    const irv_dag_value ones = irv_dag_unary(dag, IRV_DAG_CTPOP, words.at[i]);
    total.at[0] = i ? irv_dag_binary(dag, IRV_DAG_ADD, total.at[0], ones) : ones;
  }
  return total;
}
