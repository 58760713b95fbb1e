#include "oracle/encode/guess.h"

enum { MAX_HINT_STEPS = 20000 };

// How one row is made: from the target's like choices or from the hints first, and in what order.
typedef struct strategy {
  bool hints_first;
  bool reversed;
  bool flips_signs;
  bool flips_others;
  bool repeats; // every use of an undef sees the same
} strategy;

static const strategy strategies[IRV_NUM_GUESSES] = {{0},
                                                     {.hints_first = true},
                                                     {.reversed = true, .flips_signs = true},
                                                     {.repeats = true, .flips_others = true}};

typedef struct guesser {
  irv_problem *problem;
  irv_map used;   // the terms that the goal reaches
  irv_map chosen; // the terms that reach a choice of the source's
  irv_map hinted; // by term of the source's: what it should equal
  IRV_VEC(const irv_choice *) source;
  IRV_VEC(const irv_choice *) target;
} guesser;

static void survey(guesser *g, irv_term goal) {
  irv_term_list all = {0};
  irv_term_collect(&goal, 1, &all);
  for (size_t i = 0; i < all.count; i++) irv_map_add(&g->used, all.items[i]);
  const irv_side *source = &g->problem->sides[IRV_SOURCE_SIDE], *target = source + 1;
  for (size_t i = 0; i < source->choices.count; i++) {
    const irv_choice *choice = source->choices.items[i];
    irv_map_add(&g->chosen, choice->variable);
    if (irv_map_find(&g->used, choice->variable) || choice->kind == IRV_CHOICE_ADDRESS)
      IRV_PUSH(g->source, choice);
  }
  for (size_t i = 0; i < target->choices.count; i++) {
    const irv_choice *choice = target->choices.items[i];
    if (irv_map_find(&g->used, choice->variable) || choice->kind == IRV_CHOICE_ARGUMENT)
      IRV_PUSH(g->target, choice);
  }
  all.count = 0;
  irv_term_list roots = {0};
  for (size_t i = 0; i < g->problem->hints.count; i++)
    IRV_PUSH(roots, g->problem->hints.items[i].source);
  for (size_t i = 0; i < g->problem->witness_hints.count; i++)
    IRV_PUSH(roots, g->problem->witness_hints.items[i].source);
  irv_term_collect(roots.items, roots.count, &all);
  for (size_t i = 0; i < all.count; i++)
    for (uint32_t k = 0; k < all.items[i]->count; k++)
      if (irv_map_find(&g->chosen, all.items[i]->args[k])) irv_map_add(&g->chosen, all.items[i]);
  IRV_VEC_FREE(roots);
  IRV_VEC_FREE(all);
}

// Returns `wanted` over the other factor of a product, if that is an odd constant; else `wanted`.
static irv_term divided(irv_term wanted, irv_term product, uint32_t index) {
  const irv_term factor = product->args[!index];
  if (product->count != 2 || !irv_term_is_const(factor) || !(factor->ones & 1)) return wanted;
  // An odd number is its own inverse modulo 8, and each step of Newton's doubles the bits.
  irv_term inverse = factor;
  for (uint32_t bits = 3; bits < factor->width; bits *= 2)
    inverse = irv_bv_mul(inverse, irv_bv_sub(number_like(factor, 2), irv_bv_mul(factor, inverse)));
  return irv_bv_mul(wanted, inverse);
}

// Returns what operand `index` of `term` should be for `term` to be `wanted`, or NULL.
static irv_term wanted_of_operand(const guesser *g, irv_term term, uint32_t index,
                                  irv_term wanted) {
  const irv_term operand = term->args[index];
  uint32_t low = 0, others = 0;
  for (uint32_t i = 0; i < term->count; i++) {
    others += i != index && irv_map_find(&g->chosen, term->args[i]);
    if (i > index) low += term->args[i]->width;
  }
  switch (term->op) {
  case IRV_TERM_NOT: return irv_bv_not(wanted);
  case IRV_TERM_ITE: return index ? wanted : NULL;
  case IRV_TERM_CONCAT: return irv_bv_extract(wanted, low, operand->width);
  case IRV_TERM_EXTRACT:
    return irv_bv_shl(irv_bv_zext(wanted, operand->width), number_like(operand, term->param));
  case IRV_TERM_MUL: return others ? NULL : divided(wanted, term, index);
  case IRV_TERM_ADD: return others ? NULL : irv_bv_sub(wanted, irv_bv_sub(term, operand));
  case IRV_TERM_XOR: return others ? NULL : irv_bv_xor(wanted, irv_bv_xor(term, operand));
  default: return operand->width == wanted->width ? wanted : NULL;
  }
}

// Carries a hint down to the choices under it. One that depends on the witness may only settle a
// choice that was made for the witness's own byte.
static void spread_hint(guesser *g, irv_hint hint, bool at_witness, size_t *steps) {
  IRV_VEC(irv_hint) work = {0};
  IRV_PUSH(work, hint);
  for (; work.count && *steps; --*steps) {
    const irv_hint next = IRV_POP(work);
    if (!irv_map_find(&g->chosen, next.source) || irv_map_find(&g->hinted, next.source)) continue;
    const irv_choice *choice = irv_map_get(&g->problem->choice_of, next.source);
    if (at_witness && choice && !choice->late) continue;
    irv_term_map_put(&g->hinted, next.source, next.target);
    for (uint32_t i = 0; i < next.source->count; i++) {
      if (!irv_map_find(&g->chosen, next.source->args[i])) continue;
      const irv_term wanted = wanted_of_operand(g, next.source, i, next.target);
      if (wanted) IRV_PUSH(work, (irv_hint){next.source->args[i], wanted});
    }
  }
  IRV_VEC_FREE(work);
}

// Says whether `term` is free of the source's choices, which simplification need not have
// cancelled.
static bool is_usable(const guesser *g, irv_term term) {
  irv_term_list variables = {0};
  irv_term_collect_vars(term, &variables);
  bool usable = true;
  for (size_t i = 0; i < variables.count; i++)
    usable = usable && !irv_map_find(&g->chosen, variables.items[i]);
  IRV_VEC_FREE(variables);
  return usable;
}

static const irv_local *same_site(const irv_side *target, const irv_local *local) {
  const irv_symbol *name = local->site.inst ? local->site.inst->value.name : NULL;
  const irv_side *source = target - 1;
  size_t rank = 0; // among the source's like locals
  for (size_t pass = 0; pass < 2; pass++) {
    const irv_side *side = pass ? target : source;
    for (size_t i = 0; i < side->locals.count && side->locals.items[i] != local; i++) {
      const irv_local *other = side->locals.items[i];
      if (other->partner || other->size != local->size || other->on_heap != local->on_heap ||
          (other->site.inst ? other->site.inst->value.name : NULL) != name)
        continue;
      if (pass && !rank) return other;
      rank = pass ? rank - 1 : rank + 1;
    }
  }
  return NULL;
}

const irv_local *irv_guess_address(const irv_problem *problem, const irv_local *local) {
  const irv_local *other =
      local->partner ? local->partner : same_site(&problem->sides[IRV_TARGET_SIDE], local);
  return other && other->align >= local->align && (local->has_markers || !other->has_markers)
             ? other
             : NULL;
}

static irv_term guess_address(const guesser *g, irv_term variable) {
  const irv_side *source = &g->problem->sides[IRV_SOURCE_SIDE];
  for (size_t i = 0; i < source->locals.count; i++) {
    if (source->locals.items[i]->address_choice != variable) continue;
    const irv_local *other = irv_guess_address(g->problem, source->locals.items[i]);
    if (other)
      return irv_bv_extract(other->address, other->address->width - variable->width,
                            variable->width);
  }
  return irv_bv_var(variable->graph, variable->width);
}

static bool are_alike(const irv_choice *a, const irv_choice *b) {
  return a->kind == b->kind && a->late == b->late && a->variable->width == b->variable->width;
}

// Returns the target's choice that has the same rank among those like the source's number `index`;
// with `origins`, among those of its origin too.
static irv_term like_choice(const guesser *g, size_t index, const irv_term *origins, strategy how) {
  const irv_choice *own = g->source.items[index];
  size_t rank = 0, count = 0;
  for (size_t i = 0; i < index && !how.repeats; i++)
    rank += are_alike(own, g->source.items[i]) && (!origins || origins[i] == origins[index]);
  irv_term found = NULL;
  for (size_t i = 0; i < g->target.count && count <= rank; i++) {
    const irv_choice *other = g->target.items[how.reversed ? g->target.count - 1 - i : i];
    if (!are_alike(own, other) || (origins && other->origin != origins[index])) continue;
    found = other->variable;
    count++;
  }
  return found;
}

// Returns the hint for the source's choice number `index`, or for one like it.
static irv_term hint_for(const guesser *g, size_t index, bool borrow) {
  const irv_choice *own = g->source.items[index];
  irv_term hint = irv_term_map_get(&g->hinted, own->variable);
  for (size_t i = index + 1; borrow && !hint && i < g->source.count; i++)
    if (are_alike(own, g->source.items[i]))
      hint = irv_term_map_get(&g->hinted, g->source.items[i]->variable);
  return hint && is_usable(g, hint) ? hint : NULL;
}

static irv_term guess_one(const guesser *g, size_t index, const irv_term *origins, strategy how) {
  const irv_choice *own = g->source.items[index];
  const bool of_nan = own->kind == IRV_CHOICE_SIGN || own->kind == IRV_CHOICE_PAYLOAD;
  irv_term guess = how.hints_first ? hint_for(g, index, of_nan) : NULL;
  if (!guess) guess = like_choice(g, index, origins, how);
  if (!guess) guess = hint_for(g, index, of_nan);
  if (!guess) guess = like_choice(g, index, NULL, how);
  if (!guess && origins[index]->width == own->variable->width && is_usable(g, origins[index]))
    guess = origins[index];
  if (!guess) guess = number_like(own->variable, 0);
  const bool flips = own->kind == IRV_CHOICE_SIGN
                         ? how.flips_signs
                         : how.flips_others && own->kind == IRV_CHOICE_OTHER && guess->width == 1;
  return flips ? irv_bv_not(guess) : guess;
}

static void add_row(const guesser *g, irv_guesses *guesses) {
  const size_t row = guesses->count++;
  irv_term *origins = IRV_NEW_ARRAY(irv_term, g->source.count + 1);
  irv_map so_far = {0};
  for (size_t i = 0; i < g->source.count; i++) {
    const irv_choice *choice = g->source.items[i];
    // An origin holds only earlier choices, so what the map has cached stays right.
    origins[i] = irv_term_substitute(choice->origin, &so_far);
    irv_term guess = NULL;
    if (choice->kind != IRV_CHOICE_ADDRESS)
      guess = guess_one(g, i, origins, strategies[row]);
    else
      guess = row ? guesses->values.items[i] : guess_address(g, choice->variable);
    if (!row) IRV_PUSH(guesses->variables, choice->variable);
    IRV_PUSH(guesses->values, guess);
    irv_term_map_put(&so_far, choice->variable, guess);
    irv_term_map_put(&guesses->maps[row], choice->variable, guess);
  }
  irv_map_free(&so_far);
  free((void *)origins);
}

static void add_rows(irv_guesses *guesses, irv_problem *problem, irv_term goal, size_t total) {
  guesser g = {problem};
  if (problem->sides[IRV_SOURCE_SIDE].choices.count) survey(&g, goal);
  size_t steps = MAX_HINT_STEPS;
  for (size_t i = 0; i < problem->hints.count; i++)
    spread_hint(&g, problem->hints.items[i], false, &steps);
  for (size_t i = 0; i < problem->witness_hints.count; i++)
    spread_hint(&g, problem->witness_hints.items[i], true, &steps);
  while (guesses->count < total) add_row(&g, guesses);
  irv_map_free(&g.used);
  irv_map_free(&g.chosen);
  irv_map_free(&g.hinted);
  IRV_VEC_FREE(g.source);
  IRV_VEC_FREE(g.target);
}

void irv_guesses_start(irv_guesses *guesses, irv_problem *problem, irv_term goal) {
  *guesses = (irv_guesses){0};
  add_rows(guesses, problem, goal, 1);
}

void irv_guesses_widen(irv_guesses *guesses, irv_problem *problem, irv_term goal) {
  if (guesses->variables.count && guesses->count < IRV_NUM_GUESSES)
    add_rows(guesses, problem, goal, IRV_NUM_GUESSES);
}

void irv_guesses_free(irv_guesses *guesses) {
  IRV_VEC_FREE(guesses->variables);
  IRV_VEC_FREE(guesses->values);
  for (size_t i = 0; i < IRV_NUM_GUESSES; i++) irv_map_free(&guesses->maps[i]);
}
