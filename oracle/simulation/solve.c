// Goals on a path. The solver sees only the newest part of a goal, with variables in place of the
// older terms that both sides share, and only the facts that its models break. So a query is as
// large as the change, not as the function. Each of these steps only loses knowledge.
#include "ir/support/hash.h"
#include "oracle/encode/axioms.h"
#include "oracle/simulation/access.h"
#include "oracle/smt/cases.h"
#include "oracle/smt/local_search.h"

enum {
  FACT_OUTLINE = 20,
  MAX_SCANNED = 3000,
  MAX_MERGED_FACTS = 600,
  MAX_NEAR_FACTS = 90,
  MAX_FAR_FACTS = 60,
  FACTS_PER_ROUND = 3,
  FACTS_OF_WIDE_GOAL = 12,
  MOVES = 300,
  RARE = 8,
  MAX_DIFFERENCE = 1500,
};

// One try at a goal: how many of its operations are kept, and how long the solver may take.
typedef struct tier {
  size_t operations;
  size_t rounds;
  double seconds;
} tier;

// Nearly all that the solver proves it proves quickly, so it gets more time only in a later
// attempt.
enum { NUM_TIERS = 3 };
static const tier hasty_tiers[NUM_TIERS] = {{16, 3, 0.02}, {80, 5, 0.03}, {400, 6, 0.06}};
static const tier patient_tiers[NUM_TIERS] = {{16, 3, 0.05}, {80, 5, 0.15}, {400, 6, 0.4}};

// The most and the least seconds for what is asked in passing, and what a waste of them leaves.
#define MOST_GUESS_SECONDS 0.015
#define LEAST_GUESS_SECONDS 0.004
#define GUESS_DECAY 0.6

// The newest operations of a term, and then the terms at which those stop.
typedef struct outline {
  irv_term *terms;
  size_t num_operations;
  size_t count;
} outline;

typedef struct candidate {
  irv_term term;
  const outline *outline;
  size_t score;
  size_t age;
} candidate;

typedef struct query {
  sim_prover *p;
  const sim_path *path;
  irv_map kept;           // operations that the solver sees
  irv_map cone;           // those, and the terms below them
  irv_map images;         // what the solver sees of each
  irv_term_list replaced; // the term that each variable stands for
  bool is_cut;            // some operation of the goal became a variable
  bool is_late;
  bool has_timed_out;
  IRV_VEC(candidate) facts;
} query;

static irv_term without_not(irv_term t) { return t->op == IRV_TERM_NOT ? t->args[0] : t; }

static irv_term known_value(const sim_prover *p, const sim_path *path, irv_term t) {
  if (t->width != 1 || !path) return NULL;
  if (irv_sim_find(p, path, SIM_FACT, t, NULL)) return p->yes;
  return irv_sim_find(p, path, SIM_FACT, irv_bv_not(t), NULL) ? p->no : NULL;
}

static irv_term pop_newest(irv_term_list *terms) {
  size_t newest = 0;
  for (size_t i = 1; i < terms->count; i++)
    if (terms->items[i]->id > terms->items[newest]->id) newest = i;
  const irv_term t = terms->items[newest];
  terms->items[newest] = IRV_LAST(*terms);
  terms->count--;
  return t;
}

// Adds to `difference` the operations that only one of two terms has, unless they are too many.
// Returns whether the two are known to have the same variables.
static bool find_difference(irv_term a, irv_term b, irv_map *difference) {
  enum { IN_A = 1, IN_B = 2, IN_BOTH = 3 };
  irv_map sides = {0};
  irv_term_list frontier = {0};
  size_t unshared = 0; // in the frontier
  const irv_term roots[] = {a, b};
  bool has_own_variable = false;
  // Operands are older than their users, so a term's sides are all known when it is the newest.
  for (irv_term user = NULL; !user || (unshared && difference->count <= MAX_DIFFERENCE);) {
    const bool is_start = !sides.count;
    user = is_start ? a : pop_newest(&frontier);
    const uint64_t of_user = is_start ? IN_BOTH : irv_map_at(&sides, user)->number;
    unshared -= of_user != IN_BOTH;
    has_own_variable |= of_user != IN_BOTH && user->op == IRV_TERM_VAR;
    if (of_user != IN_BOTH && user->count) irv_map_add(difference, user);
    for (uint32_t i = 0; i < (is_start ? 2 : user->count); i++) {
      const irv_term operand = without_not(is_start ? roots[i] : user->args[i]);
      if (!is_start && irv_term_is_const(operand)) continue;
      irv_map_entry *entry = irv_map_at(&sides, operand);
      if (!entry->number) IRV_PUSH(frontier, operand);
      unshared -= entry->number && entry->number != IN_BOTH;
      entry->number |= !is_start ? of_user : i ? IN_B : IN_A;
      unshared += entry->number != IN_BOTH;
    }
  }
  if (unshared) irv_map_clear(difference);
  irv_map_free(&sides);
  IRV_VEC_FREE(frontier);
  return !unshared && !has_own_variable;
}

bool irv_sim_have_same_variables(irv_term a, irv_term b) {
  irv_map difference = {0};
  const bool same = find_difference(a, b, &difference);
  irv_map_free(&difference);
  return same;
}

// With a `path`, what it decides is not looked into. Operations in `uncounted`, which may be NULL,
// are free.
static outline outline_of(sim_prover *p, const sim_path *path, irv_term root, size_t budget,
                          const irv_map *uncounted) {
  irv_term_list operations = {0}, frontier = {0}, leaves = {0};
  irv_map seen = {0};
  IRV_PUSH(frontier, without_not(root));
  while (frontier.count && (budget || uncounted)) {
    const irv_term t = pop_newest(&frontier);
    const bool is_free = uncounted && irv_map_find(uncounted, t);
    if (!t->count || !(budget || is_free)) IRV_PUSH(leaves, t);
    if (!t->count || !(budget || is_free) || known_value(p, path, t)) continue;
    IRV_PUSH(operations, t);
    budget -= !is_free && t->op != IRV_TERM_EXTRACT && t->op != IRV_TERM_REPEAT;
    for (uint32_t i = 0; i < t->count; i++) {
      const irv_term operand = without_not(t->args[i]);
      if (!irv_term_is_const(operand) && irv_map_add(&seen, operand)) IRV_PUSH(frontier, operand);
    }
  }
  outline o = {.num_operations = operations.count};
  for (size_t i = 0; i < frontier.count; i++) IRV_PUSH(operations, frontier.items[i]);
  for (size_t i = 0; i < leaves.count; i++) IRV_PUSH(operations, leaves.items[i]);
  o.count = operations.count;
  o.terms = SIM_NEW(p, irv_term, o.count);
  for (size_t i = 0; i < o.count; i++) o.terms[i] = operations.items[i];
  IRV_VEC_FREE(operations);
  IRV_VEC_FREE(frontier);
  IRV_VEC_FREE(leaves);
  irv_map_free(&seen);
  return o;
}

static const outline *fact_outline(sim_prover *p, irv_term fact) {
  outline *o = irv_map_get(&p->outlines, fact);
  if (o) return o;
  o = SIM_NEW(p, outline, 1);
  *o = outline_of(p, NULL, fact, FACT_OUTLINE, NULL);
  irv_map_put(&p->outlines, fact, o);
  return o;
}

static void keep(query *q, const outline *o) {
  for (size_t i = 0; i < o->count; i++) {
    irv_map_add(&q->cone, o->terms[i]);
    if (i < o->num_operations) irv_map_add(&q->kept, o->terms[i]);
  }
}

// Variables are numbered as they are met, so that goals of one shape are one formula.
static irv_term variable_at(const query *q, size_t index) {
  const irv_term number = sim_number(q->p, index);
  return irv_sim_named(q->p, SIM_NAME_ABSTRACT, q->replaced.items[index]->width, &number, 1);
}

static irv_term variable_for(query *q, irv_term t) {
  IRV_PUSH(q->replaced, t);
  const irv_term variable = variable_at(q, q->replaced.count - 1);
  if (t->width > 64 || !(t->zeros | t->ones)) return variable;
  return either(both(variable, number_like(t, ~(t->zeros | t->ones))), number_like(t, t->ones));
}

static irv_term abstract(query *q, irv_term t, bool is_root) {
  if (irv_term_is_const(t)) return t;
  if (t->op == IRV_TERM_NOT) return irv_bv_not(abstract(q, t->args[0], is_root));
  irv_term image = is_root ? NULL : known_value(q->p, q->path, t);
  if (!image) image = irv_term_map_get(&q->images, t);
  if (image) return image;
  if (irv_map_find(&q->kept, t)) {
    irv_term_list operands = {0};
    for (uint32_t i = 0; i < t->count; i++) {
      const irv_term operand = abstract(q, t->args[i], false);
      IRV_PUSH(operands, operand);
    }
    image = irv_term_rebuild(t, operands.items);
    IRV_VEC_FREE(operands);
  } else {
    q->is_cut |= t->count != 0;
    image = variable_for(q, t);
  }
  irv_term_map_put(&q->images, t, image);
  return image;
}

// Appends what the path says from its newest fact back to `end`.
static void list_facts(sim_prover *p, const sim_path *path, const sim_path *end, size_t most,
                       irv_term_list *out);

static void list_merged_facts(sim_prover *p, const sim_path *merged, irv_term_list *out) {
  irv_term *facts = irv_map_get(&p->merged_facts, merged);
  if (!facts) {
    irv_term_list inner = {0};
    list_facts(p, merged->data, irv_sim_common_path(merged, merged->data), MAX_MERGED_FACTS,
               &inner);
    facts = SIM_NEW(p, irv_term, inner.count + 1);
    for (size_t i = 0; i < inner.count; i++)
      facts[i] = irv_bv_implies(merged->term, inner.items[i]);
    irv_map_put(&p->merged_facts, merged, (void *)facts);
    IRV_VEC_FREE(inner);
  }
  for (; *facts; facts++)
    if (!irv_term_is_const(*facts)) IRV_PUSH(*out, *facts);
}

static void list_facts(sim_prover *p, const sim_path *path, const sim_path *end, size_t most,
                       irv_term_list *out) {
  for (; path != end && path->depth && out->count < most; path = path->parent) {
    if (path->kind == SIM_MERGED) list_merged_facts(p, path, out);
    if (path->kind == SIM_FACT && path->term->op != IRV_TERM_AND) IRV_PUSH(*out, path->term);
    if (path->kind != SIM_ACCESS) continue;
    const irv_term in_bounds = irv_sim_access_in_bounds(p, path->data);
    if (!irv_term_is_const(in_bounds)) irv_conjuncts(in_bounds, out);
  }
}

static int by_score(const void *a, const void *b) {
  const candidate *x = a, *y = b;
  if (x->score != y->score) return x->score < y->score ? 1 : -1;
  return (x->age > y->age) - (x->age < y->age);
}

// Adds the facts that have most in common with the cone, and takes them out of `all`.
static void add_relevant(query *q, irv_term_list *all, size_t most) {
  const size_t first = q->facts.count;
  for (size_t i = 0; i < all->count; i++) {
    if (!all->items[i]) continue;
    candidate c = {all->items[i], fact_outline(q->p, all->items[i]), .age = i};
    size_t shared = 0;
    for (size_t k = 0; k < c.outline->count; k++)
      shared += irv_map_find(&q->cone, c.outline->terms[k]) != NULL;
    // The nearer a shared term is to the top of a fact, the more the fact says of it.
    size_t nearest = 0;
    while (shared && !irv_map_find(&q->cone, c.outline->terms[nearest])) nearest++;
    c.score = 8 * shared / c.outline->count + 8 / (1 + nearest / 2);
    if (shared) IRV_PUSH(q->facts, c);
  }
  if (q->facts.count == first) return;
  qsort(q->facts.items + first, q->facts.count - first, sizeof(candidate), by_score);
  q->facts.count = IRV_MIN(q->facts.count, first + most);
  for (size_t i = first; i < q->facts.count; i++) {
    all->items[q->facts.items[i].age] = NULL;
    keep(q, q->facts.items[i].outline);
  }
}

static void add_axiom(query *q, irv_term axiom) {
  irv_term_list parts = {0};
  irv_conjuncts(axiom, &parts);
  for (size_t i = 0; i < parts.count; i++) {
    if (irv_term_is_const(parts.items[i]) ||
        !irv_map_add(&q->cone, irv_sim_key(q->p, 0, 0, parts.items[i]->id)))
      continue;
    IRV_PUSH(q->facts, (candidate){parts.items[i], fact_outline(q->p, parts.items[i])});
    keep(q, IRV_LAST(q->facts).outline);
  }
  IRV_VEC_FREE(parts);
}

static void describe_objects(query *q, irv_term number, unsigned depth) {
  irv_problem *problem = q->p->problem;
  if (irv_term_is_const(number)) add_axiom(q, irv_axioms_of_object(problem, number, true));
  for (uint32_t i = 1; depth && number->op == IRV_TERM_ITE && i < 3; i++)
    describe_objects(q, number->args[i], depth - 1);
}

// Returns the number of the object whose bound or address a term is, or NULL.
static irv_term object_of(sim_prover *p, irv_term t) {
  const irv_problem *problem = p->problem;
  if (t->op == IRV_TERM_APPLY)
    return t->param == p->bound_functions[0] || t->param == p->bound_functions[1] ? t->args[0]
                                                                                  : NULL;
  while (p->object_at.count < problem->globals.count) {
    const irv_sym_global *global = problem->globals.items[p->object_at.count];
    irv_term address = global->address;
    while (address->op == IRV_TERM_CONCAT)
      address = address->args[irv_term_is_const(address->args[0])];
    irv_term_map_put(&p->object_at, address,
                     irv_bv_extract(global->object, 0, IRV_OUTER_OBJECT_BITS));
  }
  return irv_term_map_get(&p->object_at, t);
}

// Adds that the objects whose bounds or addresses occur are well formed.
static void add_axioms(query *q, const outline *o) {
  irv_problem *problem = q->p->problem;
  for (size_t i = 0; i < o->count; i++) {
    const irv_term number = object_of(q->p, o->terms[i]);
    if (!number) continue;
    add_axiom(q, irv_axioms_of_object(problem, number, false));
    if (number->op == IRV_TERM_ITE) describe_objects(q, number, 3);
  }
}

// Returns the model, or NULL after storing why there is none. Answers are kept by formula.
static irv_model *check(sim_prover *p, irv_term formula, double seconds, bool *is_unsat) {
  const irv_map_entry *known = irv_map_find(&p->answers, formula);
  irv_model *model = known ? known->pointer : NULL;
  *is_unsat = !may_hold(formula) || (known && !model);
  if (known || *is_unsat) return model;
  const irv_query asked = {formula, .seconds = IRV_MIN(seconds, irv_sim_time_left(p)),
                           .work = p->task->work};
  // What has run out of time is not asked again with much the same.
  irv_map_entry *spent = irv_map_at(&p->timeouts, formula);
  const uint64_t microseconds = (uint64_t)(IRV_MAX(asked.seconds, 0) * 1e6);
  if (microseconds <= 2 * spent->number) return NULL;
  spent->number = microseconds;
  const irv_solver_answer answer = irv_solver_check(p->task->solver, &asked, &model);
  *is_unsat = answer == IRV_UNSAT;
  if (answer <= IRV_SAT) irv_map_put(&p->answers, formula, model);
  if (model) IRV_PUSH(p->models, model);
  return model;
}

// A goal's negation, which is condition 0, with the facts that may refute it.
typedef struct refutation {
  sim_prover *p;
  irv_term_list conditions;
  irv_local_search *search;
  bool *is_wanted;
  bool *is_asked; // the solver is given it
  unsigned *broken;
  bool is_late; // it has stopped at a limit, with no model
  bool has_timed_out;
} refutation;

// Makes the first few conditions that do not hold wanted. Returns whether there was one.
static bool want_more(refutation *r) {
  size_t added = 0;
  for (size_t i = 0; i < r->conditions.count && added < FACTS_PER_ROUND; i++) {
    if (r->is_wanted[i] || irv_local_search_holds(r->search, i)) continue;
    irv_local_search_want(r->search, i);
    r->is_wanted[i] = true;
    added++;
  }
  return added;
}

// Returns the conditions that the search could not keep true, which are likely to be the ones that
// contradict each other, together with those that were asked before.
static irv_term likely_core(refutation *r, bool takes_all) {
  unsigned most = 0;
  for (size_t i = 1; i < r->conditions.count; i++)
    if (!r->is_asked[i]) most = IRV_MAX(most, r->broken[i]);
  irv_term formula = r->p->yes;
  for (size_t i = 0; i < r->conditions.count; i++) {
    r->is_asked[i] |= !i || (r->is_wanted[i] && (takes_all || r->broken[i] > most / RARE));
    if (r->is_asked[i]) formula = both(formula, r->conditions.items[i]);
  }
  return formula;
}

// A search finds most models, so the solver is seldom asked what has one.
static bool refute(refutation *r, const tier *how) {
  sim_prover *p = r->p;
  const double end = irv_sim_time_left(p) - how->seconds;
  irv_local_search_want(r->search, 0);
  r->is_wanted[0] = true;
  irv_term last = NULL;
  for (size_t asked = 0; asked < how->rounds;) {
    memset(r->broken, 0, r->conditions.count * sizeof *r->broken);
    const bool is_found = irv_local_search_run(r->search, MOVES, r->broken);
    if (is_found && want_more(r)) continue;
    if (is_found && irv_local_search_is_exact(r->search)) return false;
    irv_term formula = likely_core(r, is_found);
    if (formula == last) formula = likely_core(r, true);
    if (formula == last) return false;
    bool is_unsat = false;
    irv_model *model = check(p, last = formula, irv_sim_time_left(p) - end, &is_unsat);
    r->is_late = r->has_timed_out = !model && !is_unsat;
    if (!model) return is_unsat;
    irv_local_search_load(r->search, model, r->is_asked);
    asked++;
  }
  r->is_late = true;
  return false;
}

// Goals on one path have the same facts, which the values that were found last mostly meet.
static void recall_values(const query *q, irv_local_search *search) {
  for (size_t i = 0; i < q->replaced.count; i++) {
    const irv_map_entry *last = irv_map_find(&q->p->last_values, q->replaced.items[i]);
    if (last) irv_local_search_set(search, variable_at(q, i), last->number);
  }
}

static void remember_values(const query *q, const irv_local_search *search) {
  for (size_t i = 0; i < q->replaced.count; i++)
    irv_map_at(&q->p->last_values, q->replaced.items[i])->number =
        irv_local_search_get(search, variable_at(q, i));
}

static bool is_refuted(query *q, irv_term formula, const tier *how) {
  sim_prover *p = q->p;
  refutation r = {p};
  IRV_PUSH(r.conditions, formula);
  for (size_t i = 0; i < q->facts.count; i++) {
    const irv_term fact = abstract(q, q->facts.items[i].term, true);
    if (!irv_term_is_true(fact)) IRV_PUSH(r.conditions, fact);
  }
  const size_t count = r.conditions.count;
  r.search = irv_local_search_new(r.conditions.items, count);
  bool refuted = false;
  if (r.search) {
    r.is_wanted = SIM_NEW(p, bool, count);
    r.is_asked = SIM_NEW(p, bool, count);
    r.broken = SIM_NEW(p, unsigned, count);
    recall_values(q, r.search);
    refuted = refute(&r, how);
    q->is_late = r.is_late;
    q->has_timed_out = r.has_timed_out;
    p->num_timeouts += r.has_timed_out;
    if (!refuted && !r.is_late) remember_values(q, r.search);
    if (p->task->work) *p->task->work += irv_local_search_work(r.search);
  } else {
    for (size_t i = 1; i < IRV_MIN(count, FACTS_OF_WIDE_GOAL); i++)
      formula = both(formula, r.conditions.items[i]);
    check(p, formula, how->seconds, &refuted);
  }
  irv_local_search_free(r.search);
  IRV_VEC_FREE(r.conditions);
  return refuted;
}

// What came of one try at a goal.
typedef enum outcome { PROVED, NOT_SHOWN, MAY_DO_BETTER, TIMED_OUT } outcome;

// The two terms that a goal compares, if it does, and the operations in which they differ.
typedef struct comparison {
  irv_term terms[2];
  bool is_known;
  irv_map difference;
} comparison;

static outcome prove_within(sim_prover *p, const sim_path *path, irv_term goal, const tier *how,
                            const comparison *compared) {
  query q = {p, path};
  const irv_map *difference = compared ? &compared->difference : NULL;
  const outline of_goal = outline_of(p, path, goal, how->operations, difference);
  keep(&q, &of_goal);
  // The facts about the source's poison need as close a look as the goal about the target's.
  if (compared && compared->terms[0]->width == 1) {
    const outline of_source = outline_of(p, NULL, compared->terms[0], 0, difference);
    keep(&q, &of_source);
  }
  // Many goals hold whatever the path says, and these are the ones that recur.
  bool proved = !may_hold(irv_bv_not(abstract(&q, goal, false)));
  const bool is_cut = q.is_cut;
  if (!proved && p->task->solver) {
    irv_term_list all = {0};
    list_facts(p, path, NULL, MAX_SCANNED, &all);
    add_relevant(&q, &all, MAX_NEAR_FACTS);
    const size_t near = q.facts.count;
    add_axioms(&q, &of_goal);
    for (size_t i = 0; i < near; i++) add_axioms(&q, q.facts.items[i].outline);
    add_relevant(&q, &all, MAX_FAR_FACTS);
    IRV_VEC_FREE(all);
    irv_map_clear(&q.images);
    q.replaced.count = 0;
    proved = is_refuted(&q, irv_bv_not(abstract(&q, goal, false)), how);
  }
  irv_map_free(&q.kept);
  irv_map_free(&q.cone);
  irv_map_free(&q.images);
  IRV_VEC_FREE(q.facts);
  IRV_VEC_FREE(q.replaced);
  return proved                ? PROVED
         : q.has_timed_out     ? TIMED_OUT
         : is_cut || q.is_late ? MAY_DO_BETTER
                               : NOT_SHOWN;
}

static bool prove_in_passing(sim_prover *p, const sim_path *path, irv_term goal) {
  if (p->guess_seconds == 0) p->guess_seconds = MOST_GUESS_SECONDS;
  tier how = hasty_tiers[0];
  how.seconds = p->guess_seconds;
  const outcome result = irv_sim_tick(p) ? prove_within(p, path, goal, &how, NULL) : NOT_SHOWN;
  if (result == TIMED_OUT)
    p->guess_seconds = IRV_MAX(GUESS_DECAY * p->guess_seconds, LEAST_GUESS_SECONDS);
  return result == PROVED;
}

static bool differs_widely(comparison *compared) {
  if (compared->terms[0] && !compared->is_known)
    find_difference(compared->terms[0], compared->terms[1], &compared->difference);
  compared->is_known = true;
  return compared->difference.count;
}

static bool prove_part(sim_prover *p, const sim_path *path, irv_term goal, comparison *compared,
                       sim_effort effort) {
  if (effort == SIM_IN_PASSING) return prove_in_passing(p, path, goal);
  const tier *tiers = p->lessons.is_patient ? patient_tiers : hasty_tiers;
  outcome result = irv_sim_tick(p) ? prove_within(p, path, goal, &tiers[0], NULL) : NOT_SHOWN;
  const bool has_difference = result > NOT_SHOWN && differs_widely(compared);
  const size_t count = effort == SIM_FULLY ? NUM_TIERS : 1;
  const outcome worst = p->lessons.is_patient ? TIMED_OUT : MAY_DO_BETTER;
  for (size_t i = !has_difference || result == TIMED_OUT;
       i < count && result > NOT_SHOWN && result <= worst && irv_sim_tick(p); i++)
    result = prove_within(p, path, goal, &tiers[i], has_difference ? compared : NULL);
  if (result != PROVED && effort == SIM_FULLY) p->unproved = goal;
  p->was_hasty |= result == TIMED_OUT;
  return result == PROVED;
}

bool irv_sim_prove(sim_prover *p, const sim_path *path, irv_term goal, sim_effort effort) {
  return irv_sim_prove_alike(p, path, goal, NULL, NULL, effort);
}

bool irv_sim_prove_equal(sim_prover *p, const sim_path *path, irv_term a, irv_term b,
                         sim_effort effort) {
  return irv_sim_prove_alike(p, path, irv_bv_eq(a, b), a, b, effort);
}

bool irv_sim_prove_alike(sim_prover *p, const sim_path *path, irv_term goal, irv_term a, irv_term b,
                         sim_effort effort) {
  if (irv_sim_knows(p, path, goal)) return true;
  if (effort == SIM_PLAINLY || !may_hold(goal)) return false;
  irv_term_list work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, goal);
  comparison compared = {{a, b}};
  bool proved = true;
  while (work.count && proved) {
    const irv_term part = IRV_POP(work);
    if (!irv_map_add(&seen, part) || irv_sim_knows(p, path, part)) continue;
    if (part->op != IRV_TERM_AND) proved = prove_part(p, path, part, &compared, effort);
    for (uint32_t i = 0; part->op == IRV_TERM_AND && i < part->count; i++)
      IRV_PUSH(work, part->args[i]);
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  irv_map_free(&compared.difference);
  return proved;
}

bool irv_sim_refute_path(sim_prover *p, const sim_path *path, size_t forks) {
  const irv_term unproved = p->unproved;
  bool refuted = path == p->impossible;
  for (size_t tried = 0; !refuted && path->depth && tried < forks; path = path->parent) {
    if (path->kind != SIM_CONDITION) continue;
    refuted =
        irv_sim_prove(p, path->parent, irv_bv_not(path->term), tried ? SIM_BRIEFLY : SIM_FULLY);
    tried++;
  }
  p->unproved = unproved;
  return refuted;
}

typedef struct sampler {
  size_t sample;
} sampler;

// Half of the samples have small numbers, which compare equal now and then and never overflow.
static irv_term sample_term(void *context, irv_term t, const irv_term *args) {
  const size_t sample = ((const sampler *)context)->sample;
  if (t->op != IRV_TERM_VAR && t->op != IRV_TERM_APPLY && t->op < IRV_TERM_FADD)
    return irv_term_rebuild(t, args);
  uint64_t hash = irv_hash_mix(irv_hash_mix(sample + 1, t->op), t->param);
  for (uint32_t i = 0; i < t->count; i++) hash = irv_hash_mix(hash, irv_term_uint(args[i]));
  hash = irv_hash_mix(hash, sample) >> 20;
  return number_like(t, hash & (sample % 2 ? 0x3F3F : 3));
}

uint64_t irv_sim_sample(sim_prover *p, irv_term term, size_t sample) {
  return irv_term_uint(
      irv_term_rewrite(term, &p->samples[sample], sample_term, &(sampler){sample}));
}

bool irv_sim_look_equal(sim_prover *p, irv_term a, irv_term b) {
  if (a == b || a->width != b->width) return a == b;
  size_t differing = 0;
  for (size_t i = 0; i < SIM_SAMPLES && differing < 2; i++)
    differing += irv_sim_sample(p, a, i) != irv_sim_sample(p, b, i);
  return differing < (a->width > 1 ? 2 : 1);
}
