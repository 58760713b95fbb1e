// The graph itself: uniquing, constants and unknowns.
#include "oracle/term/graph.h"

#include "ir/support/alloc.h"
#include "ir/support/hash.h"

static_assert(sizeof(mp_limb_t) == sizeof(uint64_t), "constants double as GMP's limbs");

// A node's fields, with its operands or a constant's words.
typedef struct shape {
  struct irv_term_node *head;
  const void *tail;
  size_t tail_size;
} shape;

static size_t words_for(uint32_t width) { return ((size_t)width + 63) / 64; }

irv_terms *irv_terms_new(void) {
  irv_terms *graph = IRV_NEW(irv_terms);
  graph->booleans[0] = irv_bv_uint(graph, 1, 0);
  graph->booleans[1] = irv_bv_uint(graph, 1, 1);
  return graph;
}

void irv_terms_free(irv_terms *graph) {
  if (!graph) return;
  irv_pool_free(&graph->pool);
  irv_table_free(&graph->nodes);
  irv_table_free(&graph->extracts);
  irv_map_free(&graph->equations);
  free(graph);
}

uint32_t irv_terms_count(const irv_terms *graph) { return graph->count; }

double irv_terms_work(const irv_terms *graph) {
  const double seconds_a_step = 150e-9;
  return seconds_a_step * (double)graph->steps;
}

static bool has_shape(const void *item, const void *key) {
  const irv_term t = item;
  const shape *s = key;
  return t->op == s->head->op && t->width == s->head->width && t->param == s->head->param &&
         t->count == s->head->count && memcmp((const void *)t->args, s->tail, s->tail_size) == 0;
}

static irv_term add_node(const shape *s, uint64_t hash) {
  irv_terms *graph = s->head->graph;
  struct irv_term_node *node = irv_pool_alloc(&graph->pool, sizeof *node + s->tail_size);
  *node = *s->head;
  node->id = graph->count++;
  memcpy((void *)node->args, s->tail, s->tail_size);
  irv_table_add(&graph->nodes, hash, node);
  return node;
}

// The words have no bits past the width.
static irv_term constant(irv_terms *graph, uint32_t width, const uint64_t *words) {
  assert(width > 0);
  struct irv_term_node head = {.graph = graph,
                               .op = IRV_TERM_CONST,
                               .width = width,
                               .ones = words[0],
                               .zeros = ~words[0] & irv_term_mask(width)};
  const shape s = {&head, words, words_for(width) * sizeof *words};
  graph->steps++;
  uint64_t hash = width;
  for (size_t i = 0; i < words_for(width); i++) hash = irv_hash_mix(hash, words[i]);
  const irv_term found = irv_table_find(&graph->nodes, hash, has_shape, &s);
  return found ? found : add_node(&s, hash);
}

// Takes `count` words, and `fill` for each one beyond them.
static irv_term padded_constant(irv_terms *graph, uint32_t width, const uint64_t *words,
                                size_t count, uint64_t fill) {
  const size_t size = words_for(width);
  uint64_t few[4] = {0};
  uint64_t *all = size <= IRV_COUNT_OF(few) ? few : IRV_NEW_ARRAY(uint64_t, size);
  for (size_t i = 0; i < size; i++)
    all[i] = (i < count ? words[i] : fill) & irv_term_mask(width - 64 * i);
  const irv_term result = constant(graph, width, all);
  if (all != few) free(all);
  return result;
}

irv_term irv_bv_bool(irv_terms *graph, bool value) { return graph->booleans[value]; }

irv_term irv_bv_uint(irv_terms *graph, uint32_t width, uint64_t value) {
  return padded_constant(graph, width, &value, 1, 0);
}

irv_term irv_bv_int(irv_terms *graph, uint32_t width, int64_t value) {
  if (width == 1) return graph->booleans[value & 1];
  return padded_constant(graph, width, &(uint64_t){(uint64_t)value}, 1, value < 0 ? UINT64_MAX : 0);
}

irv_term irv_bv_words(irv_terms *graph, uint32_t width, const uint64_t *words) {
  return padded_constant(graph, width, words, words_for(width), 0);
}

irv_term irv_bv_mpz(irv_terms *graph, uint32_t width, mpz_srcptr value) {
  if (mpz_sgn(value) >= 0)
    return padded_constant(graph, width, mpz_limbs_read(value), mpz_size(value), 0);
  mpz_t reduced;
  mpz_init(reduced);
  mpz_fdiv_r_2exp(reduced, value, width);
  const irv_term result =
      padded_constant(graph, width, mpz_limbs_read(reduced), mpz_size(reduced), 0);
  mpz_clear(reduced);
  return result;
}

static irv_term single_bit(irv_terms *graph, uint32_t width, uint32_t position) {
  if (position < 64) return irv_bv_uint(graph, width, UINT64_C(1) << position);
  mpz_t value;
  mpz_init(value);
  mpz_setbit(value, position);
  const irv_term result = irv_bv_mpz(graph, width, value);
  mpz_clear(value);
  return result;
}

irv_term irv_term_power_of_two(irv_term t, uint32_t exponent) {
  return single_bit(t->graph, t->width, exponent);
}

irv_term irv_bv_signed_min(irv_terms *graph, uint32_t width) {
  return single_bit(graph, width, width - 1);
}

irv_term irv_bv_signed_max(irv_terms *graph, uint32_t width) {
  return irv_bv_not(irv_bv_signed_min(graph, width));
}

const uint64_t *irv_term_words(irv_term constant) {
  assert(irv_term_is_const(constant));
  return (const void *)constant->args;
}

mpz_srcptr irv_term_mpz(irv_term constant, mpz_ptr view) {
  return mpz_roinit_n(view, irv_term_words(constant), (mp_size_t)words_for(constant->width));
}

static bool is_filled_with(irv_term t, uint64_t fill) {
  if (!irv_term_is_const(t)) return false;
  for (size_t i = 0; i < words_for(t->width); i++)
    if (irv_term_words(t)[i] != (fill & irv_term_mask(t->width - 64 * i))) return false;
  return true;
}

bool irv_term_is_zero(irv_term t) { return is_filled_with(t, 0); }
bool irv_term_is_ones(irv_term t) { return is_filled_with(t, UINT64_MAX); }

int64_t irv_term_log2(irv_term t) {
  if (!irv_term_is_const(t) || (t->ones & (t->ones - 1))) return -1;
  mpz_t view;
  irv_term_mpz(t, view);
  return mpz_popcount(view) == 1 ? (int64_t)mpz_scan1(view, 0) : -1;
}

static irv_term operation(struct irv_term_node *head, const irv_term *args) {
  const shape s = {head, (const void *)args, head->count * sizeof(irv_term)};
  head->graph->steps++;
  uint64_t hash = irv_hash_mix((uint64_t)head->width << 8 | head->op, head->param);
  for (size_t i = 0; i < head->count; i++) {
    assert(args[i]->graph == head->graph);
    hash = irv_hash_mix(hash, args[i]->id);
  }
  const irv_term found = irv_table_find(&head->graph->nodes, hash, has_shape, &s);
  if (found) return found;
  irv_term_find_known_bits(head, args);
  if (head->width <= 64 && (head->zeros | head->ones) == irv_term_mask(head->width))
    return irv_bv_uint(head->graph, head->width, head->ones);
  return add_node(&s, hash);
}

irv_term irv_term_make(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                       size_t count) {
  assert(count > 0 && width > 0);
  bool foldable = op != IRV_TERM_APPLY;
  for (size_t i = 0; i < count && foldable; i++) foldable = irv_term_is_const(args[i]);
  if (foldable && op >= IRV_TERM_FADD) return irv_fp_circuit(op, width, param, args);
  if (foldable) return irv_term_fold(op, width, param, args, count);
  const bool is_costly =
      op >= IRV_TERM_UMUL_OVERFLOWS || (op >= IRV_TERM_MUL && op <= IRV_TERM_SREM &&
                                        !(op == IRV_TERM_MUL && irv_term_is_const(args[0])));
  const irv_term lifted = is_costly ? irv_term_lift_arm(op, width, param, args, count) : NULL;
  if (lifted) return lifted;
  struct irv_term_node head = {
      .graph = args[0]->graph, .op = op, .width = width, .param = param, .count = (uint32_t)count};
  return operation(&head, args);
}

irv_term irv_bv_var(irv_terms *graph, uint32_t width) {
  assert(width > 0);
  struct irv_term_node *node = irv_pool_alloc(&graph->pool, sizeof *node);
  *node = (struct irv_term_node){.graph = graph,
                                 .op = IRV_TERM_VAR,
                                 .id = graph->count++,
                                 .width = width,
                                 .param = graph->variables++};
  return node;
}

uint32_t irv_terms_new_function(irv_terms *graph) { return graph->functions++; }

irv_term irv_bv_apply(uint32_t function, uint32_t width, const irv_term *args, size_t count) {
  return irv_term_make(IRV_TERM_APPLY, width, function, args, count);
}
