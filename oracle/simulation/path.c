#include "oracle/simulation/path.h"

#include "oracle/simulation/access.h"

enum { MAX_KNOWING_STEPS = 400, MAX_SEARCHED_FACTS = 32 };

// Each kind of fact about a term has a list of its own, under an address within the term.
static const void *key_of(irv_term term, sim_fact_kind kind) { return (const char *)term + kind; }

const sim_path *irv_sim_note(sim_prover *p, const sim_path *path, sim_fact_kind kind, irv_term term,
                             const void *data) {
  if (path == p->impossible) return path;
  const sim_path *far = path->jump;
  const bool doubles = path->depth - far->depth == far->depth - far->jump->depth;
  irv_map_entry *newest = irv_map_at(&p->facts, key_of(term, kind));
  sim_path *fact =
      SIM_COPY(p, (sim_path){kind, path->depth + 1, term, data, path, doubles ? far->jump : path,
                             newest->pointer, path->access});
  if (kind == SIM_ACCESS) fact->access = fact;
  newest->pointer = fact;
  IRV_PUSH(p->fact_log, fact);
  return fact;
}

void irv_sim_forget_facts(sim_prover *p, size_t first, size_t end) {
  for (size_t i = end; i-- > first;) {
    const sim_path *fact = p->fact_log.items[i];
    if (!fact) continue;
    irv_map_entry *newest = irv_map_at(&p->facts, key_of(fact->term, fact->kind));
    sim_path *newer = newest->pointer;
    while (newer != fact && newer->alike != fact) newer = newer->alike;
    if (newer == fact)
      newest->pointer = fact->alike;
    else
      newer->alike = fact->alike;
    p->fact_log.items[i] = NULL;
  }
}

static const sim_path *ancestor(const sim_path *path, uint32_t depth) {
  while (path->depth > depth) path = path->jump->depth >= depth ? path->jump : path->parent;
  return path;
}

const sim_path *irv_sim_find(const sim_prover *p, const sim_path *path, sim_fact_kind kind,
                             irv_term term, const sim_path *before) {
  // To miss a fact is only to know less, but a choice must be the one that was made.
  size_t left = kind == SIM_CHOICE ? SIZE_MAX : MAX_SEARCHED_FACTS;
  for (const sim_path *fact = before ? before->alike : irv_map_get(&p->facts, key_of(term, kind));
       fact && left--; fact = fact->alike)
    if (ancestor(path, fact->depth) == fact) return fact;
  return NULL;
}

static bool is_listed(const sim_prover *p, const sim_path *path, irv_term term) {
  return irv_term_is_true(term) || irv_sim_find(p, path, SIM_FACT, term, NULL);
}

static bool knows(const sim_prover *p, const sim_path *path, irv_term term, size_t *steps) {
  if (is_listed(p, path, term)) return true;
  if (!*steps) return false;
  --*steps;
  const bool is_negated = term->op == IRV_TERM_NOT;
  const irv_term inner = is_negated ? term->args[0] : term;
  if (inner->op == IRV_TERM_ITE) {
    const bool may_be_true = !is_listed(p, path, irv_bv_not(inner->args[0]));
    const bool may_be_false = !is_listed(p, path, inner->args[0]);
    for (size_t arm = may_be_true ? 1 : 2; arm <= (may_be_false ? 2 : 1); arm++)
      if (!knows(p, path, is_negated ? irv_bv_not(inner->args[arm]) : inner->args[arm], steps))
        return false;
    return true;
  }
  if (inner->op != IRV_TERM_AND) return false;
  for (uint32_t i = 0; i < inner->count; i++)
    if (knows(p, path, is_negated ? irv_bv_not(inner->args[i]) : inner->args[i], steps) ==
        is_negated)
      return is_negated;
  return !is_negated;
}

bool irv_sim_knows(const sim_prover *p, const sim_path *path, irv_term term) {
  size_t steps = MAX_KNOWING_STEPS;
  return path == p->impossible || knows(p, path, term, &steps);
}

const sim_path *irv_sim_assume(sim_prover *p, const sim_path *path, irv_term term) {
  if (path == p->impossible || is_listed(p, path, term)) return path;
  irv_term_list work = {0};
  IRV_PUSH(work, term);
  while (work.count && path != p->impossible) {
    const irv_term next = IRV_POP(work);
    if (is_listed(p, path, next)) continue;
    path = is_listed(p, path, irv_bv_not(next)) ? p->impossible
                                                : irv_sim_note(p, path, SIM_FACT, next, NULL);
    for (uint32_t i = 0; next->op == IRV_TERM_AND && i < next->count; i++)
      IRV_PUSH(work, next->args[i]);
  }
  IRV_VEC_FREE(work);
  return path;
}

const sim_path *irv_sim_fork(sim_prover *p, const sim_path *path, irv_term condition) {
  if (irv_sim_knows(p, path, irv_bv_not(condition))) return p->impossible;
  return irv_sim_assume(p, irv_sim_note(p, path, SIM_CONDITION, condition, NULL), condition);
}

const sim_path *irv_sim_common_path(const sim_path *a, const sim_path *b) {
  a = ancestor(a, b->depth);
  b = ancestor(b, a->depth);
  while (a != b) {
    const bool is_far = a->jump != b->jump;
    a = is_far ? a->jump : a->parent;
    b = is_far ? b->jump : b->parent;
  }
  return a;
}

const sim_path *irv_sim_assume_newer(sim_prover *p, const sim_path *path, const sim_path *other) {
  if (path == p->impossible || other == p->impossible) return p->impossible;
  for (const sim_path *common = irv_sim_common_path(path, other); other != common;
       other = other->parent)
    if (other->kind == SIM_FACT) path = irv_sim_assume(p, path, other->term);
  return path;
}

// The conditions on which a path has forked since an older one.
typedef struct forks {
  irv_term all;
  irv_term first;
  size_t count;
} forks;

static forks forks_since(const sim_prover *p, const sim_path *path, const sim_path *older) {
  forks found = {p->yes, p->yes};
  for (; path != older; path = path->parent)
    if (path->kind == SIM_CONDITION)
      found = (forks){both(path->term, found.all), path->term, found.count + 1};
  return found;
}

// Adds to `merged` the facts of `arm` that hold whichever arm was taken.
static const sim_path *keep_shared(sim_prover *p, const sim_path *merged, const sim_path *arm,
                                   const sim_path *other, const sim_path *common, bool all_kinds) {
  IRV_VEC(const sim_path *) kept = {0};
  for (; arm != common; arm = arm->parent) {
    const bool is_statement = arm->kind == SIM_FACT || arm->kind == SIM_DEFINED;
    // The target's choices are kept from both arms, so that it never makes the same one twice.
    if (arm->kind == SIM_CHOICE ||
        (all_kinds && is_statement && irv_sim_find(p, other, arm->kind, arm->term, NULL)) ||
        (all_kinds && arm->kind == SIM_ACCESS && irv_sim_has_same_access(p, other, arm->data)))
      IRV_PUSH(kept, arm);
  }
  while (kept.count) {
    const sim_path *fact = IRV_POP(kept);
    merged = irv_sim_note(p, merged, fact->kind, fact->term, fact->data);
  }
  IRV_VEC_FREE(kept);
  return merged;
}

// Two paths have parted at a fork, so the conditions of one are false on the other.
const sim_path *irv_sim_merge_paths(sim_prover *p, const sim_path *a, const sim_path *b,
                                    irv_term *is_a) {
  const sim_path *common = irv_sim_common_path(a, b);
  const forks of_a = forks_since(p, a, common), of_b = forks_since(p, b, common);
  *is_a = of_a.first == irv_bv_not(of_b.first) ? of_a.first
          : of_a.count <= of_b.count           ? of_a.all
                                               : irv_bv_not(of_b.all);
  const irv_term taken = either(of_a.all, of_b.all);
  const sim_path *merged = common;
  if (!irv_term_is_true(taken)) merged = irv_sim_note(p, merged, SIM_CONDITION, taken, NULL);
  merged = irv_sim_note(p, merged, SIM_MERGED, *is_a, a);
  merged = irv_sim_note(p, merged, SIM_MERGED, irv_bv_not(*is_a), b);
  merged = keep_shared(p, merged, a, b, common, true);
  return irv_sim_assume(p, keep_shared(p, merged, b, a, common, false), taken);
}
