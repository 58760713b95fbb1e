#include "oracle/simulation/alias.h"

#include "oracle/model/aliasing.h"

uint32_t irv_sim_root(sim_prover *p, irv_term key, uint32_t clock) {
  irv_map_entry *entry = irv_map_at(&p->roots.by_key, key);
  if (!entry->number && p->roots.count < SIM_SET_SIZE) {
    entry->number = p->roots.count++;
    p->roots.clock[entry->number] = clock;
  }
  return (uint32_t)entry->number;
}

const sim_provenance *irv_sim_outside_provenance(sim_prover *p, const sim_set *escaped) {
  sim_provenance *provenance = SIM_NEW(p, sim_provenance, 1);
  if (escaped) provenance->may = *escaped;
  sim_set_add(&provenance->may, SIM_ROOT_OUTSIDE);
  sim_set_add(&provenance->may, SIM_ROOT_NO_ARGUMENT);
  return provenance;
}

const sim_provenance *irv_sim_any_provenance(sim_prover *p) {
  sim_provenance *provenance = SIM_NEW(p, sim_provenance, 1);
  memset(&provenance->may, 0xFF, sizeof provenance->may);
  sim_set_subtract(&provenance->may, &p->roots.promoted);
  return provenance;
}

const sim_provenance *irv_sim_constant_provenance(sim_prover *p, irv_sym constant) {
  if (!constant.object) return NULL;
  if (!irv_term_is_zero(constant.object)) return irv_sim_outside_provenance(p, NULL);
  // A pointer without an object makes no access, so anything may be said of those that it makes.
  sim_provenance *provenance = SIM_NEW(p, sim_provenance, 1);
  memset(&provenance->must, 0xFF, sizeof provenance->must);
  return provenance;
}

const sim_provenance *irv_sim_based_on(sim_prover *p, const sim_provenance *provenance,
                                       uint32_t root) {
  sim_provenance *based = SIM_NEW(p, sim_provenance, 1);
  if (provenance) *based = *provenance;
  sim_set_add(&based->may, root);
  sim_set_add(&based->must, root);
  return based;
}

static bool allows(const sim_provenance *wide, const sim_provenance *narrow) {
  return sim_set_is_within(&narrow->may, &wide->may) &&
         sim_set_is_within(&wide->must, &narrow->must);
}

const sim_provenance *irv_sim_either_provenance(sim_prover *p, const sim_provenance *a,
                                                const sim_provenance *b) {
  if (a == b) return a;
  if (!a) a = irv_sim_any_provenance(p);
  if (!b) b = irv_sim_any_provenance(p);
  if (allows(a, b)) return a;
  if (allows(b, a)) return b;
  sim_provenance *joined = SIM_NEW(p, sim_provenance, 1);
  *joined = *a;
  sim_set_unite(&joined->may, &b->may);
  sim_set_intersect(&joined->must, &b->must);
  return joined;
}

sim_location irv_sim_part(const sim_location *at, uint64_t offset, uint64_t size) {
  sim_location part = *at;
  part.is_one_value = false;
  part.address = plus(at->address, offset);
  part.length = number_like(at->length, size);
  return part;
}

bool irv_sim_distance(const sim_location *a, const sim_location *b, int64_t *distance) {
  if (!a->address || !b->address || a->object != b->object ||
      a->address->width != b->address->width)
    return false;
  const irv_term difference = irv_bv_sub(b->address, a->address);
  if (!irv_term_is_const(difference)) return false;
  *distance = (int64_t)irv_term_uint(irv_bv_resize(difference, 64, true));
  return true;
}

bool irv_sim_lies_in(const sim_location *inner, const sim_location *outer, int64_t *offset) {
  if (!irv_sim_distance(outer, inner, offset) || !inner->length) return false;
  if (inner->length == outer->length) return !*offset;
  const uint64_t size = sim_size(inner), room = sim_size(outer);
  return size && size <= room && (uint64_t)*offset <= room - size;
}

const irv_md_node *irv_sim_field_tag(const irv_md_node *fields, uint64_t offset, uint64_t size) {
  irv_tbaa_field field;
  for (size_t i = 0; irv_tbaa_field_at(fields, i, &field); i++)
    if (field.offset <= offset && offset + size <= field.offset + field.size) return field.tag;
  return NULL;
}

static const irv_md *domain_of(const sim_scope *scope) {
  return scope->node->num_operands > 1 ? irv_node_operand(scope->node, 1) : NULL;
}

static bool is_listed(const sim_scope *scope, const sim_scopes *list, bool as_claim) {
  for (const sim_scope *other = list->at; other < list->at + list->count; other++)
    if (other->node == scope->node &&
        (scope->instance && other->instance ? scope->instance == other->instance : as_claim))
      return true;
  return false;
}

// Says whether, in some domain, `noalias` lists every one of `scopes`.
static bool scopes_part(const sim_scopes *scopes, const sim_scopes *noalias, bool as_claim) {
  for (uint32_t i = 0; scopes && noalias && i < scopes->count; i++) {
    bool all = domain_of(&scopes->at[i]) && is_listed(&scopes->at[i], noalias, as_claim);
    for (uint32_t k = 0; all && k < scopes->count; k++)
      all = domain_of(&scopes->at[k]) != domain_of(&scopes->at[i]) ||
            is_listed(&scopes->at[k], noalias, as_claim);
    if (all) return true;
  }
  return false;
}

bool irv_sim_tags_part(const sim_tags *a, const sim_tags *b, bool as_claim) {
  return !irv_tbaa_may_alias(a->tbaa, b->tbaa) || scopes_part(a->scopes, b->noalias, as_claim) ||
         scopes_part(b->scopes, a->noalias, as_claim);
}

// What is accessed through a noalias parameter is written through it alone, or if it is readonly
// too, not at all.
static bool parameters_part(const sim_prover *p, const sim_location *a, const sim_location *b) {
  if (!a->active || !b->active) return false;
  for (size_t i = 0; i < SIM_SET_WORDS; i++) {
    const uint64_t promised = a->provenance->must.words[i] & a->active->words[i] &
                              b->active->words[i] & p->roots.noalias.words[i];
    if (promised & (~b->provenance->may.words[i] | p->roots.readonly.words[i])) return true;
  }
  return false;
}

bool irv_sim_arguments_may_part(const sim_prover *p, const sim_location *a, const sim_location *b) {
  sim_set promised = a->provenance->may, shared = a->provenance->must;
  sim_set_unite(&promised, &b->provenance->may);
  sim_set_intersect(&shared, &b->provenance->must);
  sim_set_subtract(&promised, &shared);
  sim_set_intersect(&promised, &p->roots.arguments);
  return sim_set_meets(&promised, &p->roots.noalias);
}

static bool is_one_object(irv_term object) {
  return object && irv_term_is_const(object) && irv_term_uint(object) != IRV_OBJECT_WILD;
}

bool irv_sim_are_disjoint(const sim_prover *p, const sim_location *a, const sim_location *b) {
  sim_set shared = a->provenance->may;
  sim_set_intersect(&shared, &b->provenance->may);
  if (!sim_set_meets(&shared, &p->roots.objects)) return true;
  if (is_one_object(a->object) && is_one_object(b->object) && a->object != b->object) return true;
  int64_t distance = 0;
  if (irv_sim_distance(a, b, &distance)) {
    const uint64_t first_size = sim_size(distance < 0 ? b : a);
    if (first_size)
      return first_size <= (distance < 0 ? 0 - (uint64_t)distance : (uint64_t)distance);
  }
  return parameters_part(p, a, b) || parameters_part(p, b, a) ||
         irv_sim_tags_part(&a->tags, &b->tags, false);
}

static const sim_scopes *aged_scopes(sim_prover *p, const sim_scopes *scopes, uint32_t clock) {
  sim_scopes *aged = NULL;
  for (uint32_t i = 0; scopes && i < scopes->count; i++) {
    const sim_scope *scope = &scopes->at[i];
    if (!scope->instance || scope->clock < clock) continue;
    if (!aged)
      aged = irv_pool_copy(&p->pool, scopes, sizeof *scopes + scopes->count * sizeof *scope);
    aged->at[i].instance = irv_sim_key(p, scope->instance->id, clock, SIM_SET_SIZE);
    aged->at[i].clock = clock - 1;
  }
  return aged ? aged : scopes;
}

// The aged instances of two accesses need not be of one iteration, so they may not part those two:
// an aged access lists none of them as noalias.
static const sim_scopes *older_scopes(sim_prover *p, const sim_scopes *scopes, uint32_t clock) {
  if (!scopes) return NULL;
  sim_scopes *older = irv_pool_alloc(&p->pool, sizeof *scopes + scopes->count * sizeof(sim_scope));
  for (uint32_t i = 0; i < scopes->count; i++)
    if (!scopes->at[i].instance || scopes->at[i].clock < clock)
      older->at[older->count++] = scopes->at[i];
  return older->count ? older : NULL;
}

sim_tags irv_sim_aged_tags(sim_prover *p, sim_tags tags, uint32_t clock) {
  return (sim_tags){tags.tbaa, aged_scopes(p, tags.scopes, clock),
                    older_scopes(p, tags.noalias, clock)};
}

static sim_set roots_since(const sim_prover *p, uint32_t clock) {
  sim_set young = {0};
  for (uint32_t root = SIM_FIRST_ROOT; root < p->roots.count; root++)
    if (p->roots.clock[root] >= clock) sim_set_add(&young, root);
  return young;
}

const sim_provenance *irv_sim_aged_provenance(sim_prover *p, const sim_provenance *provenance,
                                              uint32_t clock) {
  sim_set young = roots_since(p, clock);
  sim_set_intersect(&young, &provenance->may);
  if (!sim_set_meets(&young, &provenance->must)) return provenance;
  sim_provenance *aged = irv_pool_copy(&p->pool, provenance, sizeof *aged);
  sim_set_subtract(&aged->must, &young);
  return aged;
}

sim_location irv_sim_aged(sim_prover *p, const sim_location *at, uint32_t clock) {
  sim_set *active = at->active ? irv_pool_copy(&p->pool, at->active, sizeof *active) : NULL;
  const sim_set young = roots_since(p, clock);
  if (active) sim_set_subtract(active, &young);
  return (sim_location){NULL,   is_one_object(at->object) ? at->object : NULL, NULL, at->provenance,
                        active, irv_sim_aged_tags(p, at->tags, clock)};
}

static bool same_scopes(const sim_scopes *a, const sim_scopes *b) {
  if (!a || !b || a->count != b->count) return a == b;
  for (uint32_t i = 0; i < a->count; i++)
    if (a->at[i].node != b->at[i].node || a->at[i].instance != b->at[i].instance) return false;
  return true;
}

bool irv_sim_same_tags(const sim_tags *a, const sim_tags *b) {
  return a->tbaa == b->tbaa && same_scopes(a->scopes, b->scopes) &&
         same_scopes(a->noalias, b->noalias);
}

bool irv_sim_subsumes(const sim_location *wide, const sim_location *narrow) {
  int64_t offset = 0;
  return allows(wide->provenance, narrow->provenance) &&
         (wide->may_get_undef || !narrow->may_get_undef) &&
         (!wide->object || wide->object == narrow->object) &&
         (!wide->address || irv_sim_lies_in(narrow, wide, &offset)) &&
         (!wide->active || (narrow->active && sim_set_is_within(wide->active, narrow->active))) &&
         (!wide->tags.tbaa || wide->tags.tbaa == narrow->tags.tbaa) &&
         (!wide->tags.scopes || same_scopes(wide->tags.scopes, narrow->tags.scopes)) &&
         (!wide->tags.noalias || same_scopes(wide->tags.noalias, narrow->tags.noalias));
}
