#include "oracle/smt/local_search.h"

#include "ir/support/rng.h"
#include "oracle/term/walk.h"

__extension__ typedef unsigned __int128 word;
__extension__ typedef __int128 signed_word;

enum { WORD_BITS = 128, KEPT_BAD_MOVES = 4 };

typedef struct node {
  irv_term term;
  word value;
  word mask;
  struct node **operands;
  bool is_wanted; // some wanted condition reaches it
} node;

typedef IRV_VEC(node *) node_list;

struct irv_local_search {
  node *nodes; // operands before their users
  size_t num_nodes;
  node **edges;
  node **conditions;
  IRV_VEC(size_t) wanted;
  node_list live; // the nodes that wanted conditions reach, operands first
  irv_map places; // of terms, among the nodes
  bool is_stale;  // a variable has been set since the nodes were evaluated
  irv_rng rng;
  uint64_t steps;
};

static bool is_free(irv_term t) {
  return t->op == IRV_TERM_VAR || t->op == IRV_TERM_APPLY || t->op >= IRV_TERM_FADD;
}

static word constant_of(irv_term t) {
  const uint64_t *words = irv_term_words(t);
  return t->width > 64 ? (word)words[1] << 64 | words[0] : words[0];
}

static signed_word signed_value(const node *n) {
  const uint32_t spare = WORD_BITS - n->term->width;
  return (signed_word)(n->value << spare) >> spare;
}

static word magnitude(const node *n) {
  return signed_value(n) < 0 ? (0 - n->value) & n->mask : n->value;
}

static word signed_quotient(const node *a, const node *b) {
  const word size = b->value ? magnitude(a) / magnitude(b) : ~(word)0;
  return (signed_value(a) < 0) != (signed_value(b) < 0) ? 0 - size : size;
}

static bool product_overflows(const node *a, const node *b, bool is_signed) {
  word product = 0;
  if (!is_signed) return __builtin_mul_overflow(a->value, b->value, &product) || product > a->mask;
  const bool is_negative = (signed_value(a) < 0) != (signed_value(b) < 0);
  return __builtin_mul_overflow(magnitude(a), magnitude(b), &product) ||
         product > (a->mask >> 1) + is_negative;
}

static word fold(const node *n) {
  word value = n->operands[0]->value;
  for (uint32_t i = 1; i < n->term->count; i++) {
    const node *next = n->operands[i];
    switch (n->term->op) {
    case IRV_TERM_AND: value &= next->value; break;
    case IRV_TERM_XOR: value ^= next->value; break;
    case IRV_TERM_ADD: value += next->value; break;
    case IRV_TERM_MUL: value *= next->value; break;
    default: value = value << next->term->width | next->value;
    }
  }
  return value;
}

static word evaluate(const node *n) {
  const irv_term t = n->term;
  if (!t->count || is_free(t)) return n->value;
  const node *a = n->operands[0], *b = n->operands[t->count > 1];
  switch (t->op) {
  case IRV_TERM_NOT: return ~a->value;
  case IRV_TERM_UDIV: return b->value ? a->value / b->value : n->mask;
  case IRV_TERM_UREM: return b->value ? a->value % b->value : a->value;
  case IRV_TERM_SDIV: return signed_quotient(a, b);
  case IRV_TERM_SREM: return a->value - signed_quotient(a, b) * b->value;
  case IRV_TERM_SHL: return b->value < t->width ? a->value << (uint32_t)b->value : 0;
  case IRV_TERM_LSHR: return b->value < t->width ? a->value >> (uint32_t)b->value : 0;
  case IRV_TERM_ASHR: return (word)(signed_value(a) >> (uint32_t)IRV_MIN(b->value, WORD_BITS - 1));
  case IRV_TERM_EXTRACT: return a->value >> t->param;
  case IRV_TERM_REPEAT: return 0 - a->value;
  case IRV_TERM_ITE: return n->operands[a->value ? 1 : 2]->value;
  case IRV_TERM_EQ: return a->value == b->value;
  case IRV_TERM_ULT: return a->value < b->value;
  case IRV_TERM_SLT: return signed_value(a) < signed_value(b);
  case IRV_TERM_UMUL_OVERFLOWS: return product_overflows(a, b, false);
  case IRV_TERM_SMUL_OVERFLOWS: return product_overflows(a, b, true);
  default: return fold(n);
  }
}

static void evaluate_all(irv_local_search *s) {
  for (node *n = s->nodes; n < s->nodes + s->num_nodes; n++) n->value = evaluate(n) & n->mask;
  s->steps += s->num_nodes;
  s->is_stale = false;
}

irv_local_search *irv_local_search_new(const irv_term *conditions, size_t count) {
  irv_term_list all = {0};
  irv_term_collect(conditions, count, &all);
  size_t num_edges = 0;
  bool fits = true;
  for (size_t i = 0; i < all.count; i++) {
    num_edges += all.items[i]->count;
    fits = fits && all.items[i]->width <= WORD_BITS;
  }
  irv_local_search *s = fits ? IRV_NEW(irv_local_search) : NULL;
  if (s)
    *s = (irv_local_search){IRV_NEW_ARRAY(node, all.count), all.count,
                            IRV_NEW_ARRAY(node *, num_edges + 1), IRV_NEW_ARRAY(node *, count),
                            .rng = irv_rng_for(1, 0)};
  for (size_t i = 0, edge = 0; s && i < all.count; i++) {
    const irv_term t = all.items[i];
    s->nodes[i] = (node){t, irv_term_is_const(t) ? constant_of(t) : 0,
                         ~(word)0 >> (WORD_BITS - t->width), s->edges + edge};
    for (uint32_t k = 0; k < t->count; k++) s->edges[edge++] = irv_map_get(&s->places, t->args[k]);
    irv_map_put(&s->places, t, &s->nodes[i]);
  }
  for (size_t i = 0; s && i < count; i++) s->conditions[i] = irv_map_get(&s->places, conditions[i]);
  if (s) evaluate_all(s);
  IRV_VEC_FREE(all);
  return s;
}

void irv_local_search_free(irv_local_search *s) {
  if (!s) return;
  irv_map_free(&s->places);
  free(s->nodes);
  free((void *)s->edges);
  free((void *)s->conditions);
  IRV_VEC_FREE(s->wanted);
  IRV_VEC_FREE(s->live);
  free(s);
}

void irv_local_search_set(irv_local_search *s, irv_term variable, uint64_t value) {
  node *n = irv_map_get(&s->places, variable);
  if (n) n->value = value & n->mask;
  s->is_stale = true;
}

uint64_t irv_local_search_get(const irv_local_search *s, irv_term variable) {
  const node *n = irv_map_get(&s->places, variable);
  return n ? (uint64_t)n->value : 0;
}

// Marks in `reached` all that the marked nodes reach.
static void spread(const irv_local_search *s, bool *reached) {
  for (size_t i = s->num_nodes; i--;)
    for (uint32_t k = 0; reached[i] && k < s->nodes[i].term->count; k++)
      reached[s->nodes[i].operands[k] - s->nodes] = true;
}

void irv_local_search_want(irv_local_search *s, size_t index) {
  IRV_PUSH(s->wanted, index);
  bool *reached = IRV_NEW_ARRAY(bool, s->num_nodes);
  reached[s->conditions[index] - s->nodes] = true;
  spread(s, reached);
  for (size_t i = 0; i < s->num_nodes; i++) {
    if (reached[i] && !s->nodes[i].is_wanted && s->nodes[i].term->count)
      IRV_PUSH(s->live, &s->nodes[i]);
    s->nodes[i].is_wanted |= reached[i];
  }
  free(reached);
}

static word some_amount(irv_local_search *s) {
  const uint64_t bits = irv_rng_next(&s->rng);
  return bits % 4 ? (bits >> 8) % 3 : bits >> (bits >> 2) % 64;
}

static word inverse_of(word odd) {
  word inverse = odd;
  for (int i = 0; i < 6; i++) inverse *= 2 - odd * inverse;
  return inverse;
}

// Says whether changing operand `index` alone can bring a node nearer to `wanted`.
static bool can_help(const node *n, uint32_t index, uint32_t low, word wanted) {
  const node *operand = n->operands[index];
  if (irv_term_is_const(operand->term)) return false;
  switch (n->term->op) {
  case IRV_TERM_AND: return wanted & ~n->value ? wanted & ~operand->value : true;
  case IRV_TERM_CONCAT: return ((wanted ^ n->value) >> low) & operand->mask;
  case IRV_TERM_ITE: return !index || index == (n->operands[0]->value ? 1 : 2);
  default: return true;
  }
}

// Returns what operand `index` should be for a node to be `wanted`.
static word invert(irv_local_search *s, const node *n, uint32_t index, uint32_t low, word wanted) {
  const node *operand = n->operands[index], *other = n->operands[n->term->count > 1 && !index];
  switch (n->term->op) {
  case IRV_TERM_NOT: return ~wanted;
  case IRV_TERM_AND: return (operand->value | wanted) & ~(n->value & ~wanted);
  case IRV_TERM_XOR: return operand->value ^ n->value ^ wanted;
  case IRV_TERM_ADD: return operand->value + wanted - n->value;
  case IRV_TERM_MUL:
    if (other->value & 1) return wanted * inverse_of(other->value);
    return other->value ? wanted / other->value : 1 + some_amount(s);
  case IRV_TERM_UDIV:
  case IRV_TERM_SDIV: return index ? 1 + some_amount(s) : wanted * other->value;
  case IRV_TERM_SHL: return index ? some_amount(s) : wanted >> (uint32_t)(other->value % WORD_BITS);
  case IRV_TERM_LSHR:
  case IRV_TERM_ASHR:
    return index ? some_amount(s) : wanted << (uint32_t)(other->value % WORD_BITS);
  case IRV_TERM_CONCAT: return wanted >> low;
  case IRV_TERM_EXTRACT: return operand->value ^ (n->value ^ wanted) << n->term->param;
  case IRV_TERM_REPEAT: return wanted >> (n->term->width - 1);
  case IRV_TERM_ITE: return index ? wanted : !operand->value;
  case IRV_TERM_EQ: return wanted ? other->value : other->value + 1 + some_amount(s);
  case IRV_TERM_ULT:
  case IRV_TERM_SLT: {
    const word gap = some_amount(s) + (wanted != 0);
    return (wanted != 0) == !index ? other->value - gap : other->value + gap;
  }
  case IRV_TERM_UMUL_OVERFLOWS:
  case IRV_TERM_SMUL_OVERFLOWS: return wanted ? operand->mask >> 1 : some_amount(s);
  default: return index ? wanted + 1 + some_amount(s) : wanted;
  }
}

static void evaluate_live(irv_local_search *s) {
  for (size_t i = 0; i < s->live.count; i++)
    s->live.items[i]->value = evaluate(s->live.items[i]) & s->live.items[i]->mask;
  s->steps += s->live.count;
}

static size_t count_false(const irv_local_search *s) {
  size_t count = 0;
  for (size_t i = 0; i < s->wanted.count; i++) count += !s->conditions[s->wanted.items[i]]->value;
  return count;
}

static void move(irv_local_search *s, node *n) {
  word wanted = 1;
  while (!is_free(n->term)) {
    uint32_t chosen = 0, chosen_low = 0, count = 0;
    for (uint32_t i = n->term->count, low = 0; i--; low += n->operands[i]->term->width) {
      if (!can_help(n, i, low % WORD_BITS, wanted) || irv_rng_below(&s->rng, ++count)) continue;
      chosen = i;
      chosen_low = low % WORD_BITS;
    }
    if (!count) return;
    wanted = invert(s, n, chosen, chosen_low, wanted) & n->operands[chosen]->mask;
    n = n->operands[chosen];
    if (wanted == n->value) wanted = (wanted + 1 + some_amount(s)) & n->mask;
  }
  const word old = n->value;
  const size_t before = count_false(s);
  n->value = wanted;
  evaluate_live(s);
  // Most moves that break more than they mend are taken back.
  if (count_false(s) <= before || !irv_rng_below(&s->rng, KEPT_BAD_MOVES)) return;
  n->value = old;
  evaluate_live(s);
}

bool irv_local_search_run(irv_local_search *s, size_t moves, unsigned *broken) {
  if (s->is_stale) evaluate_all(s);
  size_t count = 1;
  for (size_t made = 0; count && made <= moves; made++) {
    size_t chosen = 0;
    count = 0;
    for (size_t i = 0; i < s->wanted.count; i++)
      if (!s->conditions[s->wanted.items[i]]->value && !irv_rng_below(&s->rng, ++count))
        chosen = s->wanted.items[i];
    if (!count || made == moves) break;
    broken[chosen]++;
    move(s, s->conditions[chosen]);
  }
  evaluate_all(s);
  return !count;
}

bool irv_local_search_holds(const irv_local_search *s, size_t index) {
  return s->conditions[index]->value;
}

static bool contradict(const node *a, const node *b) {
  bool same = a->term->op == b->term->op && a->term->param == b->term->param &&
              a->term->count == b->term->count;
  for (uint32_t i = 0; same && i < a->term->count; i++)
    same = a->operands[i]->value == b->operands[i]->value;
  return same && a->value != b->value;
}

bool irv_local_search_is_exact(const irv_local_search *s) {
  node_list seen = {0};
  bool is_exact = true;
  for (node *n = s->nodes; is_exact && n < s->nodes + s->num_nodes; n++) {
    if (!n->term->count || !is_free(n->term)) continue;
    for (size_t i = 0; is_exact && i < seen.count; i++) is_exact = !contradict(seen.items[i], n);
    is_exact = is_exact && (n->term->op == IRV_TERM_APPLY || !n->is_wanted);
    IRV_PUSH(seen, n);
  }
  IRV_VEC_FREE(seen);
  return is_exact;
}

void irv_local_search_load(irv_local_search *s, irv_model *model, const bool *which) {
  bool *reached = IRV_NEW_ARRAY(bool, s->num_nodes);
  for (size_t i = 0; i < s->wanted.count; i++)
    if (which[s->wanted.items[i]]) reached[s->conditions[s->wanted.items[i]] - s->nodes] = true;
  spread(s, reached);
  for (size_t i = 0; i < s->num_nodes; i++)
    if (reached[i] && is_free(s->nodes[i].term))
      s->nodes[i].value = constant_of(irv_model_eval(model, s->nodes[i].term));
  free(reached);
  evaluate_all(s);
}

double irv_local_search_work(const irv_local_search *s) {
  const double seconds_a_step = 8e-9;
  return seconds_a_step * (double)s->steps;
}
