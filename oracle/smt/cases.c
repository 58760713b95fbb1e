#include "oracle/smt/cases.h"

#include "oracle/smt/abstraction.h"
#include "oracle/term/graph.h"

enum { MAX_PASSES = 4, MAX_VALUES = 130, MAX_DISJUNCTS = 200 };

void irv_conjuncts(irv_term t, irv_term_list *out) {
  irv_term_list work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, t);
  while (work.count) {
    const irv_term next = IRV_POP(work);
    if (!irv_map_add(&seen, next)) continue;
    if (next->op != IRV_TERM_AND) IRV_PUSH(*out, next);
    for (size_t i = next->count; next->op == IRV_TERM_AND && i--;) IRV_PUSH(work, next->args[i]);
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
}

// What the conjuncts so far say: terms, and the simpler terms that they equal.
typedef struct facts {
  irv_map known;
  irv_map images;
} facts;

static irv_term apply_facts(void *context, irv_term t, const irv_term *args) {
  const facts *f = context;
  const irv_term rebuilt = irv_term_rebuild(t, args);
  const irv_term plain = irv_term_strip_not(rebuilt);
  const irv_term known = irv_term_map_get(&f->known, plain);
  if (!known) return rebuilt;
  return plain == rebuilt ? known : irv_bv_not(known);
}

static void equate(facts *f, irv_term from, irv_term to) {
  irv_term_map_put(&f->known, irv_term_strip_not(from),
                   from->op == IRV_TERM_NOT ? irv_bv_not(to) : to);
}

// Learns from one conjunct. Of two equal terms the newer gives way, so nothing goes in a circle.
static void learn(facts *f, irv_term t) {
  equate(f, t, irv_bv_bool(t->graph, true));
  if (t->op != IRV_TERM_EQ) return;
  const bool first_stays = irv_term_is_const(t->args[0]) || t->args[0]->id < t->args[1]->id;
  const irv_term from = t->args[first_stays];
  const irv_term to = t->args[!first_stays];
  equate(f, from, to);
  // What was rewritten without this equation is still right, but may hide its use.
  if (irv_term_map_get(&f->images, from) && f->images.count < 20000) irv_map_clear(&f->images);
}

static int by_age(const void *a, const void *b) {
  const uint32_t x = (*(const irv_term *)a)->id;
  const uint32_t y = (*(const irv_term *)b)->id;
  return (x > y) - (x < y);
}

// The conjuncts that say most go first.
typedef enum turn { FIXES_VARIABLE, FIXES_TERM, OTHER_ATOM, DISJUNCTION } turn;

static turn turn_of(irv_term t) {
  const irv_term_op op = irv_term_strip_not(t)->op;
  if (t->op == IRV_TERM_EQ && irv_term_is_const(t->args[0]))
    return t->args[1]->op == IRV_TERM_VAR ? FIXES_VARIABLE : FIXES_TERM;
  if (op == IRV_TERM_VAR) return FIXES_VARIABLE;
  if (op == IRV_TERM_EXTRACT) return FIXES_TERM;
  return op == IRV_TERM_AND ? DISJUNCTION : OTHER_ATOM;
}

// Each conjunct is simplified only by those before it, which keeps the whole equivalent.
static irv_term propagate_once(irv_term formula) {
  irv_term_list parts = {0};
  irv_conjuncts(formula, &parts);
  qsort((void *)parts.items, parts.count, sizeof(irv_term), by_age);
  facts f = {0};
  irv_term all = irv_bv_bool(formula->graph, true);
  for (turn now = FIXES_VARIABLE; now <= DISJUNCTION; now++) {
    if (f.images.count) irv_map_clear(&f.images);
    for (size_t i = 0; i < parts.count && !irv_term_is_false(all); i++) {
      const irv_term part = parts.items[i];
      if (turn_of(part) != now) continue;
      const irv_term simpler = irv_term_rewrite(part, &f.images, apply_facts, &f);
      if (irv_term_is_true(simpler)) continue;
      all = irv_bv_and(all, simpler);
      if (irv_term_is_false(simpler)) break;
      learn(&f, simpler);
      irv_term_map_put(&f.images, irv_term_strip_not(part),
                       irv_bv_bool(part->graph, part->op != IRV_TERM_NOT));
    }
  }
  irv_map_free(&f.known);
  irv_map_free(&f.images);
  IRV_VEC_FREE(parts);
  return all;
}

irv_term irv_propagate(irv_term formula) {
  for (int pass = 0; pass < MAX_PASSES && formula->op == IRV_TERM_AND; pass++) {
    const irv_term simpler = propagate_once(formula);
    if (simpler == formula) break;
    formula = simpler;
  }
  return formula;
}

static void split_disjunction(const irv_term_list *parts, irv_term_list *conditions) {
  irv_term best = NULL;
  size_t best_size = 0;
  for (size_t i = parts->count, tried = 0; i-- && tried < MAX_DISJUNCTS;) {
    const irv_term part = parts->items[i];
    if (part->op != IRV_TERM_NOT || part->args[0]->op != IRV_TERM_AND) continue;
    const size_t size = irv_term_size(part);
    tried++;
    if (size <= best_size) continue;
    best = part;
    best_size = size;
  }
  if (best) irv_conjuncts(best->args[0], conditions);
  for (size_t i = 0; i < conditions->count; i++)
    conditions->items[i] = irv_bv_not(conditions->items[i]);
  if (conditions->count > MAX_DISJUNCTS) conditions->count = 0;
}

// Returns x if `t` is x & (x - 1) == 0, else NULL.
static irv_term single_bit_of(irv_term t) {
  if (t->op != IRV_TERM_EQ || !irv_term_is_zero(t->args[0]) || t->args[1]->op != IRV_TERM_AND)
    return NULL;
  for (size_t i = 0; i < t->args[1]->count; i++) {
    const irv_term x = t->args[1]->args[i];
    if (irv_bv_and(x, irv_bv_add(x, irv_term_like(x, -1))) == t->args[1]) return x;
  }
  return NULL;
}

static void split_values(const irv_term_list *parts, const irv_term_list *all,
                         irv_term_list *conditions) {
  for (size_t i = 0; i < parts->count; i++) {
    const irv_term x = single_bit_of(parts->items[i]);
    if (!x || x->width > MAX_VALUES) continue;
    for (uint32_t bit = 0; bit <= x->width; bit++)
      IRV_PUSH(*conditions, irv_bv_eq(x, irv_term_power_of_two(x, bit)));
    return;
  }
  for (size_t i = 0; i < all->count; i++) {
    const irv_term t = all->items[i];
    if (t->op < IRV_TERM_SHL || t->op > IRV_TERM_ASHR || t->width > MAX_VALUES) continue;
    const irv_term amount = t->args[1];
    irv_term beyond = irv_bv_ult(irv_term_like(amount, t->width - 1), amount);
    for (uint32_t n = 0; n < t->width; n++)
      IRV_PUSH(*conditions, irv_bv_eq(amount, irv_term_like(amount, n)));
    // Past the width, every amount shifts alike.
    const irv_term far =
        irv_term_build(t->op, t->width, 0, (irv_term[]){t->args[0], irv_term_like(t, -1)}, 2);
    beyond = irv_bv_and(beyond, irv_bv_eq(t, far));
    IRV_PUSH(*conditions, beyond);
    return;
  }
}

static void split_condition(const irv_term_list *all, irv_term_list *conditions) {
  irv_map feeds = {0};
  irv_term condition = NULL;
  for (size_t i = all->count; i--;) {
    const irv_term t = all->items[i];
    const bool fed = irv_map_find(&feeds, t);
    if (fed && (t->op == IRV_TERM_ITE || t->op == IRV_TERM_REPEAT)) condition = t->args[0];
    if (!fed && (t->op == IRV_TERM_APPLY || !irv_is_hard(t))) continue;
    for (size_t k = t->op == IRV_TERM_ITE; k < t->count; k++) irv_map_add(&feeds, t->args[k]);
  }
  irv_map_free(&feeds);
  if (!condition) return;
  IRV_PUSH(*conditions, condition);
  IRV_PUSH(*conditions, irv_bv_not(condition));
}

bool irv_split_cases(irv_term formula, irv_split how, irv_term_list *conditions) {
  irv_term_list parts = {0};
  irv_term_list all = {0};
  irv_conjuncts(formula, &parts);
  if (how != IRV_SPLIT_DISJUNCTION) irv_term_collect(&formula, 1, &all);
  if (how == IRV_SPLIT_DISJUNCTION)
    split_disjunction(&parts, conditions);
  else if (how == IRV_SPLIT_VALUES)
    split_values(&parts, &all, conditions);
  else
    split_condition(&all, conditions);
  IRV_VEC_FREE(parts);
  IRV_VEC_FREE(all);
  return conditions->count;
}
