#include "oracle/smt/abstraction.h"

#include "oracle/term/graph.h"

enum {
  MAX_EAGER_SITES = 24, // lemmas on pairs are added unasked only among this many operations
  LAZY_ROUNDS = 3,      // after these, refinement no longer goes step by step
  MAX_CONGRUENCES = 4000,
};

bool irv_is_hard(irv_term t) {
  if (t->op == IRV_TERM_MUL) return t->count > 2 || !irv_term_is_const(t->args[0]);
  return t->op == IRV_TERM_APPLY || (t->op >= IRV_TERM_UDIV && t->op <= IRV_TERM_SREM) ||
         t->op >= IRV_TERM_UMUL_OVERFLOWS;
}

irv_term irv_abstraction_site(irv_abstraction *abstraction, irv_term_op op, uint32_t width,
                              uint32_t param, const irv_term *args, size_t count) {
  irv_term_list key = {0};
  for (size_t i = 0; i < count; i++) IRV_PUSH(key, args[i]);
  IRV_PUSH(key, irv_bv_uint(abstraction->graph, 64, (uint64_t)param << 8 | op));
  irv_map_entry *entry = irv_map_at(
      &abstraction->by_key, irv_bv_apply(abstraction->key_function, width, key.items, key.count));
  if (entry->pointer) {
    IRV_VEC_FREE(key);
    return ((const irv_hard_site *)entry->pointer)->result;
  }
  key.count--;
  irv_hard_site *site = IRV_NEW(irv_hard_site);
  *site = (irv_hard_site){op, param, key, irv_bv_var(abstraction->graph, width), false};
  // Its lemmas leave a division by a constant nothing more to define.
  site->exact = (op == IRV_TERM_UDIV || op == IRV_TERM_SDIV) && irv_term_is_const(args[1]);
  entry->pointer = site;
  IRV_PUSH(abstraction->sites, site);
  return site->result;
}

static irv_term lower(void *abstraction, irv_term t, const irv_term *args) {
  const bool kept = ((const irv_abstraction *)abstraction)->keeps_integers &&
                    t->op != IRV_TERM_APPLY && t->op < IRV_TERM_FADD;
  return irv_is_hard(t) && !kept ? irv_lower_hard(abstraction, t, args) : irv_term_rebuild(t, args);
}

static void conjoin(irv_abstraction *abstraction, irv_term fact) {
  abstraction->formula = irv_bv_and(abstraction->formula, fact);
}

static void add_pending(irv_abstraction *abstraction) {
  for (size_t i = 0; i < abstraction->pending.count; i++)
    conjoin(abstraction, irv_term_rewrite(abstraction->pending.items[i], &abstraction->images,
                                          lower, abstraction));
  abstraction->pending.count = 0;
}

// Lemmas about one site may bring new sites, but of simpler operations, so this ends.
static void add_site_lemmas(irv_abstraction *abstraction) {
  add_pending(abstraction);
  while (abstraction->related < abstraction->sites.count) {
    irv_site_lemmas(abstraction->sites.items[abstraction->related++], &abstraction->pending);
    add_pending(abstraction);
  }
}

// Calls `relate` on each pair of operations, if they are few.
static void relate_pairs(irv_abstraction *abstraction,
                         void (*relate)(const irv_hard_site *, const irv_hard_site *,
                                        irv_term_list *)) {
  IRV_VEC(const irv_hard_site *) operations = {0};
  for (size_t i = 0; i < abstraction->sites.count; i++)
    if (abstraction->sites.items[i]->op != IRV_TERM_APPLY)
      IRV_PUSH(operations, abstraction->sites.items[i]);
  for (size_t i = 0; operations.count <= MAX_EAGER_SITES && i < operations.count; i++)
    for (size_t k = 0; k < i; k++)
      relate(operations.items[k], operations.items[i], &abstraction->pending);
  IRV_VEC_FREE(operations);
}

static void relate_by_algebra(const irv_hard_site *a, const irv_hard_site *b,
                              irv_term_list *lemmas) {
  irv_site_pair_lemmas(a, b, lemmas);
  irv_site_pair_lemmas(b, a, lemmas);
}

static void relate_by_congruence(const irv_hard_site *a, const irv_hard_site *b,
                                 irv_term_list *lemmas) {
  if (irv_sites_are_alike(a, b)) IRV_PUSH(*lemmas, irv_site_congruence(a, b));
}

void irv_abstraction_init(irv_abstraction *abstraction, irv_term formula, bool keeps_integers) {
  *abstraction = (irv_abstraction){.graph = formula->graph,
                                   .keeps_integers = keeps_integers,
                                   .formula = irv_bv_bool(formula->graph, true),
                                   .key_function = irv_terms_new_function(formula->graph)};
  IRV_PUSH(abstraction->pending, formula);
  add_pending(abstraction);
  relate_pairs(abstraction, relate_by_congruence);
  add_pending(abstraction);
}

void irv_abstraction_free(irv_abstraction *abstraction) {
  for (size_t i = 0; i < abstraction->sites.count; i++) {
    IRV_VEC_FREE(abstraction->sites.items[i]->args);
    free(abstraction->sites.items[i]);
  }
  IRV_VEC_FREE(abstraction->sites);
  IRV_VEC_FREE(abstraction->pending);
  irv_map_free(&abstraction->images);
  irv_map_free(&abstraction->by_key);
}

static void evaluate_args(const irv_hard_site *site, irv_model *model, irv_term_list *values) {
  values->count = 0;
  for (size_t i = 0; i < site->args.count; i++)
    IRV_PUSH(*values, irv_model_eval(model, site->args.items[i]));
}

void irv_abstraction_complete(const irv_abstraction *abstraction, irv_model *model) {
  IRV_VEC(irv_model_entry) rows = {0};
  irv_term_list values = {0};
  for (size_t i = 0; i < abstraction->sites.count; i++) {
    const irv_hard_site *site = abstraction->sites.items[i];
    if (site->op != IRV_TERM_APPLY) continue;
    evaluate_args(site, model, &values);
    const irv_term call = irv_site_meaning(site, values.items);
    IRV_PUSH(rows, (irv_model_entry){call, irv_model_eval(model, site->result)});
  }
  for (size_t i = 0; i < rows.count; i++)
    irv_model_set(model, rows.items[i].unknown, rows.items[i].value);
  IRV_VEC_FREE(rows);
  IRV_VEC_FREE(values);
}

// Relates a site to all of its kind, as far as `*allowance` goes.
static void relate_to_all(irv_abstraction *abstraction, const irv_hard_site *site,
                          size_t *allowance) {
  for (size_t i = 0; i < abstraction->sites.count && *allowance; i++) {
    const irv_hard_site *other = abstraction->sites.items[i];
    if (other == site || !irv_sites_are_alike(site, other)) continue;
    const irv_term lemma = irv_site_congruence(other, site);
    if (irv_term_is_true(lemma)) continue;
    IRV_PUSH(abstraction->pending, lemma);
    --*allowance;
  }
}

// Adds congruences where equal operands gave different results. Returns whether any did.
static bool refine_congruence(irv_abstraction *abstraction, irv_model *model) {
  irv_map first = {0};
  irv_term_list values = {0};
  size_t allowance = MAX_CONGRUENCES;
  for (size_t i = 0; i < abstraction->sites.count; i++) {
    irv_hard_site *site = abstraction->sites.items[i];
    if (site->exact && abstraction->related) continue;
    evaluate_args(site, model, &values);
    IRV_PUSH(values, irv_bv_uint(abstraction->graph, 64, (uint64_t)site->param << 8 | site->op));
    irv_map_entry *entry =
        irv_map_at(&first, irv_bv_apply(abstraction->key_function, site->result->width,
                                        values.items, values.count));
    const irv_hard_site *earlier = entry->pointer;
    if (!earlier) entry->pointer = site;
    if (!earlier || irv_model_eval(model, earlier->result) == irv_model_eval(model, site->result))
      continue;
    IRV_PUSH(abstraction->pending, irv_site_congruence(earlier, site));
    if (abstraction->rounds > LAZY_ROUNDS) relate_to_all(abstraction, site, &allowance);
  }
  irv_map_free(&first);
  IRV_VEC_FREE(values);
  return abstraction->pending.count;
}

// Defines the operations whose results were wrong. Returns whether it could define any.
static bool refine_operations(irv_abstraction *abstraction, irv_model *model) {
  bool refined = false;
  irv_term_list values = {0};
  for (size_t i = 0; i < abstraction->sites.count; i++) {
    irv_hard_site *site = abstraction->sites.items[i];
    if (site->exact || site->op == IRV_TERM_APPLY) continue;
    evaluate_args(site, model, &values);
    const irv_term right = irv_site_meaning(site, values.items);
    if (right == irv_model_eval(model, site->result) && abstraction->rounds <= LAZY_ROUNDS)
      continue;
    const irv_term circuit = irv_site_circuit(site);
    if (!circuit) continue;
    conjoin(abstraction, irv_bv_eq(site->result, circuit));
    site->exact = refined = true;
  }
  IRV_VEC_FREE(values);
  return refined;
}

bool irv_abstraction_add_algebra(irv_abstraction *abstraction) {
  const irv_term before = abstraction->formula;
  if (abstraction->related) return false;
  add_site_lemmas(abstraction);
  relate_pairs(abstraction, relate_by_algebra);
  add_site_lemmas(abstraction);
  relate_pairs(abstraction, relate_by_congruence);
  add_pending(abstraction);
  return abstraction->formula != before;
}

bool irv_abstraction_refine(irv_abstraction *abstraction, irv_model *model, bool circuits) {
  abstraction->rounds++;
  if (!refine_congruence(abstraction, model))
    return irv_abstraction_add_algebra(abstraction) ||
           (circuits && refine_operations(abstraction, model));
  add_pending(abstraction);
  return true;
}
