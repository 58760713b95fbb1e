// Exists-forall queries, by counterexamples. A candidate must satisfy some instances of the
// formula; if other values of the universal variables refute it, they give one more instance. An
// instance with terms for values rules out far more than one with constants, so terms are sought.
#include "oracle/smt/decide.h"

#include "oracle/term/graph.h"
#include "oracle/term/walk.h"

enum { MAX_INSTANCES = 300, MAX_PROPOSALS = 48, MAX_INVERSION_STEPS = 400, MAX_TRIALS = 400 };

// A term that a universal variable might usefully equal.
typedef struct proposal {
  irv_term variable;
  irv_term value;
} proposal;

typedef struct search {
  irv_term formula;
  irv_term_list universals; // those that the formula uses
  irv_map dependent;        // the terms that reach one
  IRV_VEC(proposal) proposals;
} search;

static bool depends(const search *s, irv_term t) { return irv_map_find(&s->dependent, t); }

// Returns what operand `index` of `t` should be for `t` to be `value`, at least where that can be.
// Returns NULL if there is no good guess.
static irv_term invert(irv_term t, size_t index, irv_term value) {
  const irv_term operand = t->args[index];
  const irv_term other = t->count == 2 ? t->args[1 - index] : NULL;
  uint32_t low = 0;
  switch (t->op) {
  case IRV_TERM_NOT: return irv_bv_not(value);
  case IRV_TERM_AND: return value;
  case IRV_TERM_XOR: return irv_bv_xor(irv_bv_xor(t, operand), value);
  case IRV_TERM_ADD: return irv_bv_sub(value, irv_bv_sub(t, operand));
  case IRV_TERM_MUL: return other ? irv_bv_sdiv(value, other) : NULL;
  case IRV_TERM_UDIV:
  case IRV_TERM_SDIV: return index ? NULL : irv_bv_mul(value, other);
  case IRV_TERM_UREM:
  case IRV_TERM_SREM: return index ? NULL : value;
  case IRV_TERM_SHL: return index ? NULL : irv_bv_lshr(value, other);
  case IRV_TERM_LSHR:
  case IRV_TERM_ASHR: return index ? NULL : irv_bv_shl(value, other);
  case IRV_TERM_ITE: return index ? value : NULL;
  case IRV_TERM_REPEAT: return irv_bv_sign(value);
  case IRV_TERM_EXTRACT:
    return irv_bv_shl(irv_bv_zext(value, operand->width), irv_term_like(operand, t->param));
  case IRV_TERM_CONCAT:
    for (size_t i = index + 1; i < t->count; i++) low += t->args[i]->width;
    return irv_bv_extract(value, low, operand->width);
  default: return NULL;
  }
}

// Proposes values for the universal variables in `t` that would make it equal `value`.
static void propose_equal(search *s, irv_term t, irv_term value, size_t *steps) {
  IRV_VEC(proposal) work = {0};
  IRV_PUSH(work, (proposal){t, value});
  for (; work.count && *steps; --*steps) {
    const proposal goal = IRV_POP(work);
    if (goal.variable->op == IRV_TERM_VAR) IRV_PUSH(s->proposals, goal);
    for (size_t i = 0; i < goal.variable->count; i++) {
      const irv_term operand = goal.variable->args[i];
      const irv_term wanted = depends(s, operand) ? invert(goal.variable, i, goal.value) : NULL;
      if (wanted) IRV_PUSH(work, (proposal){operand, wanted});
    }
  }
  IRV_VEC_FREE(work);
}

// Finds the universal variables in use, and proposals for them: solutions of the formula's
// comparisons first, then the other variables.
static void prepare(search *s, const irv_query *query) {
  irv_term_list all = {0};
  irv_term_collect(&s->formula, 1, &all);
  for (size_t i = 0; i < query->forall_count; i++) irv_map_add(&s->dependent, query->forall[i]);
  for (size_t i = 0; i < all.count; i++) {
    const irv_term t = all.items[i];
    if (t->op == IRV_TERM_VAR && depends(s, t)) IRV_PUSH(s->universals, t);
    for (size_t k = 0; k < t->count; k++)
      if (depends(s, t->args[k])) irv_map_add(&s->dependent, t);
  }
  size_t steps = MAX_INVERSION_STEPS * s->universals.count;
  for (size_t i = all.count; i--;) {
    const irv_term t = all.items[i];
    const bool compares = t->op == IRV_TERM_EQ || (t->op == IRV_TERM_XOR && t->width == 1);
    for (size_t side = 0; compares && side < 2; side++)
      if (depends(s, t->args[side])) propose_equal(s, t->args[side], t->args[1 - side], &steps);
  }
  for (size_t k = 0; k < s->universals.count; k++) {
    const irv_term variable = s->universals.items[k];
    for (size_t i = all.count, found = 0; variable->width > 1 && found < MAX_PROPOSALS && i--;) {
      const irv_term t = all.items[i];
      if (t->width != variable->width || depends(s, t)) continue;
      if (t->op != IRV_TERM_VAR && t->op != IRV_TERM_APPLY) continue;
      IRV_PUSH(s->proposals, (proposal){variable, t});
      found++;
    }
  }
  IRV_VEC_FREE(all);
}

// Returns `t` with `values` for the universal variables.
static irv_term instance(const search *s, irv_term t, const irv_term *values) {
  irv_map map = {0};
  for (size_t i = 0; i < s->universals.count; i++)
    irv_term_map_put(&map, s->universals.items[i], values[i]);
  const irv_term result = irv_term_substitute(t, &map);
  irv_map_free(&map);
  return result;
}

// `values` refute `candidate`. Puts terms in their place, as far as they still do.
static void generalise(const search *s, irv_model *candidate, irv_term bound, irv_term *values) {
  irv_term *constants = IRV_NEW_ARRAY(irv_term, s->universals.count);
  for (size_t k = 0; k < s->universals.count; k++) constants[k] = values[k];
  size_t trials = MAX_TRIALS;
  for (size_t k = 0; k < s->universals.count; k++) {
    for (size_t i = 0; i < s->proposals.count && irv_term_is_const(values[k]); i++) {
      if (s->proposals.items[i].variable != s->universals.items[k]) continue;
      const irv_term value = instance(s, s->proposals.items[i].value, values);
      if (irv_term_is_const(value)) continue;
      const irv_term before = constants[k];
      constants[k] = irv_model_eval(candidate, value);
      const bool needs_trial = constants[k] != before;
      if (!needs_trial || (trials && irv_term_is_false(instance(s, bound, constants))))
        values[k] = value;
      else
        constants[k] = before;
      if (needs_trial && trials) trials--;
    }
  }
  free((void *)constants);
}

// Returns the conjunction of the instances that the caller guessed, or of one with zeros.
static irv_term first_instances(const irv_query *query) {
  irv_term all = irv_bv_bool(query->formula->graph, true);
  for (size_t row = 0; row < IRV_MAX(query->guess_count, 1); row++) {
    irv_map map = {0};
    for (size_t i = 0; i < query->forall_count; i++) {
      const irv_term guess =
          query->guess_count ? query->guesses[row * query->forall_count + i] : NULL;
      irv_term_map_put(&map, query->forall[i], guess ? guess : irv_term_like(query->forall[i], 0));
    }
    all = irv_bv_and(all, irv_term_substitute(query->formula, &map));
    irv_map_free(&map);
  }
  return all;
}

static irv_solver_answer search_model(irv_solver *solver, const search *s, irv_term instances,
                                      double deadline, irv_model **model) {
  irv_solver_answer answer = IRV_GAVE_UP;
  irv_term *values = IRV_NEW_ARRAY(irv_term, s->universals.count);
  for (size_t round = 0; round < MAX_INSTANCES; round++) {
    irv_model *candidate = NULL;
    answer = irv_decide(solver, instances, deadline, &candidate);
    if (answer != IRV_SAT) break;
    const irv_term bound =
        irv_model_bind(candidate, s->formula, s->universals.items, s->universals.count);
    irv_model *refutation = NULL;
    const irv_solver_answer refuted = irv_decide(solver, irv_bv_not(bound), deadline, &refutation);
    if (refuted == IRV_UNSAT) {
      *model = candidate;
      break;
    }
    if (refuted == IRV_SAT) {
      for (size_t i = 0; i < s->universals.count; i++)
        values[i] = irv_model_eval(refutation, s->universals.items[i]);
      generalise(s, candidate, bound, values);
      instances = irv_bv_and(instances, instance(s, s->formula, values));
    }
    irv_model_free(refutation);
    irv_model_free(candidate);
    answer = refuted == IRV_SAT ? IRV_GAVE_UP : refuted;
    if (refuted != IRV_SAT) break;
  }
  free((void *)values);
  return answer;
}

irv_solver_answer irv_solver_check(irv_solver *solver, const irv_query *query, irv_model **model) {
  assert(query->formula->width == 1);
  solver->counted = query->work ? query->formula->graph : NULL;
  solver->work = 0;
  solver->owns_context = false;
  const double start = irv_solver_clock(solver), deadline = start + query->seconds;
  solver->stats.queries++;
  search s = {.formula = query->formula};
  const irv_term instances = query->forall_count ? first_instances(query) : query->formula;
  if (instances != query->formula && !irv_term_is_false(instances)) prepare(&s, query);
  irv_model *found = NULL;
  const irv_solver_answer answer = s.universals.count
                                       ? search_model(solver, &s, instances, deadline, &found)
                                       : irv_decide(solver, instances, deadline, &found);
  if (model)
    *model = found;
  else
    irv_model_free(found);
  IRV_VEC_FREE(s.universals);
  IRV_VEC_FREE(s.proposals);
  irv_map_free(&s.dependent);
  if (query->work) *query->work += irv_solver_clock(solver) - start;
  solver->counted = NULL;
  return answer;
}
