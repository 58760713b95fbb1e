#include "oracle/simulation/equivalents.h"

#include "ir/support/hash.h"
#include "oracle/simulation/lookahead.h"

enum { LOOK_FUEL = 200, MAX_SCANNED = 32, MAX_TRIED = 2, MAX_TRIED_PHIS = 4 };

// Scalars with one key, the newest first.
typedef struct bucket {
  const sim_scalar *scalar;
  const struct bucket *next;
} bucket;

struct sim_equivalents {
  irv_map by_bits;
  irv_map by_samples;
  IRV_VEC(const sim_scalar *) unsampled;
  // The last look ahead, which goes on for as long as its state stays where it was.
  sim_lookahead look;
  const sim_path *look_path;
  const irv_inst *look_start;
};

static sim_equivalents *table_of(sim_prover *p) {
  if (!p->equivalents) p->equivalents = SIM_NEW(p, sim_equivalents, 1);
  return p->equivalents;
}

void irv_sim_clear_equivalents(sim_prover *p) {
  sim_equivalents *table = table_of(p);
  irv_map_free(&table->by_bits);
  irv_map_free(&table->by_samples);
  IRV_VEC_FREE(table->unsampled);
  *table = (sim_equivalents){0};
}

static void add_to(sim_prover *p, irv_map *buckets, irv_term key, const sim_scalar *scalar) {
  irv_map_entry *entry = irv_map_at(buckets, key);
  entry->pointer = SIM_COPY(p, (bucket){scalar, entry->pointer});
}

static bool source_has(sim_prover *p, const sim_scalar *x) {
  if (irv_term_is_const(x->sym.bits) && irv_term_is_const(x->sym.poison)) return true;
  size_t left = MAX_SCANNED;
  for (const bucket *b = irv_map_get(&table_of(p)->by_bits, x->sym.bits); b && left--; b = b->next)
    if (irv_sim_same_terms(b->scalar, x)) return true;
  return false;
}

void irv_sim_note_computed(sim_prover *p, const sim_value *value) {
  sim_equivalents *table = table_of(p);
  for (uint32_t i = 0; i < value->count; i++) {
    const sim_scalar *x = value->at[i];
    if (irv_term_is_const(x->sym.bits) || source_has(p, x)) continue;
    add_to(p, &table->by_bits, x->sym.bits, x);
    if (x->sym.bits->width > 1) IRV_PUSH(table->unsampled, x);
  }
}

// Runs the source ahead until it has computed a scalar, if it is about to. Returns whether it has.
static bool look_for(sim_prover *p, sim_state *state, const sim_scalar *x) {
  sim_equivalents *table = table_of(p);
  sim_lookahead *look = &table->look;
  if (look->original != state || table->look_path != state->path ||
      table->look_start != state->sides[SIM_SOURCE].inst) {
    *look = irv_sim_look(state);
    look->fuel = LOOK_FUEL;
    table->look_path = state->path;
    table->look_start = state->sides[SIM_SOURCE].inst;
  }
  while (!look->has_crossed && irv_sim_look_one(p, look))
    if (source_has(p, x)) return true;
  return false;
}

// Only the samples with small numbers make the key, for flags rule out the overflows of the others.
static irv_term samples_key(sim_prover *p, const sim_scalar *x) {
  const irv_term bits = irv_sim_normal(p, x->sym.bits);
  uint64_t hash = 0;
  for (size_t i = 0; i < SIM_SAMPLES; i += 2) hash = irv_hash_mix(hash, irv_sim_sample(p, bits, i));
  return irv_sim_key(p, hash, (uintptr_t)x->sym.type, x->sym.object ? x->sym.object->id : 0);
}

// How well two scalars with one key agree in the samples, the best first.
typedef enum likeness { AGREE, AGREE_IF_SMALL, UNLIKE } likeness;

static likeness likeness_of(sim_prover *p, const sim_scalar *source, const sim_scalar *target) {
  const irv_term a = irv_sim_normal(p, source->sym.bits), b = irv_sim_normal(p, target->sym.bits);
  bool agree = true, varies[2] = {false, false};
  for (size_t i = 1; a != b && i < SIM_SAMPLES; i++) {
    agree &= irv_sim_sample(p, a, i) == irv_sim_sample(p, b, i);
    varies[i % 2] |= irv_sim_sample(p, a, i) != irv_sim_sample(p, a, 0);
  }
  if (!agree)
    return varies[0] && source->sym.poison != target->sym.poison ? AGREE_IF_SMALL : UNLIKE;
  return varies[0] || varies[1] || irv_sim_have_same_variables(a, b) ? AGREE : UNLIKE;
}

static bool can_replace(const sim_scalar *source, const sim_scalar *target) {
  return source->sym.type == target->sym.type && source->sym.object == target->sym.object &&
         (target->undefs || !source->undefs);
}

static const sim_scalar *find_equivalent(sim_prover *p, const sim_path *path, const sim_scalar *x) {
  sim_equivalents *table = table_of(p);
  for (size_t i = 0; i < table->unsampled.count; i++)
    add_to(p, &table->by_samples, samples_key(p, table->unsampled.items[i]),
           table->unsampled.items[i]);
  table->unsampled.count = 0;
  const bucket *first = irv_map_get(&table->by_bits, x->sym.bits);
  if (!first && x->sym.bits->width > 1) first = irv_map_get(&table->by_samples, samples_key(p, x));
  size_t tried = 0;
  for (likeness wanted = AGREE; wanted < UNLIKE; wanted++) {
    size_t left = MAX_SCANNED;
    for (const bucket *b = first; b && left-- && tried < MAX_TRIED; b = b->next) {
      const sim_scalar *source = irv_sim_settled(p, path, b->scalar);
      if (!can_replace(source, x) || likeness_of(p, source, x) != wanted) continue;
      tried++;
      if (irv_sim_refines(p, path, source, x, SIM_BRIEFLY)) return source;
    }
  }
  return NULL;
}

// Returns the scalar with which the target goes on, given one of the source's that `x` refines.
static const sim_scalar *in_place_of(sim_prover *p, const sim_path *path, const sim_scalar *source,
                                     const sim_scalar *x) {
  // The target may need a value where the source's is poison, as when it has hoisted it.
  if (!irv_sim_knows(p, irv_sim_assume(p, path, irv_bv_not(x->sym.poison)),
                     irv_bv_not(source->sym.poison))) {
    if (p->lessons.keeps_own_poison) return x;
    p->has_added_poison = true;
  }
  sim_scalar *taken = irv_pool_copy(&p->pool, source, sizeof *source);
  taken->provenance = x->provenance;
  return taken;
}

static const sim_scalar *use_equivalent(sim_prover *p, sim_state *state, const sim_scalar *x) {
  if (irv_term_is_const(x->sym.bits) || source_has(p, x) || look_for(p, state, x) || p->obstacle ||
      state->path == p->impossible)
    return x;
  const sim_path *ahead = table_of(p)->look.state->path;
  const irv_inst *inst = state->sides[SIM_TARGET].inst;
  const uint32_t timeouts = p->num_timeouts;
  const sim_scalar *source =
      irv_map_find(&p->hard_instructions, inst) ? NULL : find_equivalent(p, ahead, x);
  if (!source && p->num_timeouts != timeouts) irv_map_add(&p->hard_instructions, inst);
  return source ? in_place_of(p, state->path, source, x) : x;
}

const sim_value *irv_sim_use_equivalents(sim_prover *p, sim_state *state, const sim_value *value) {
  sim_value *result = irv_sim_new_value(p, value->count);
  for (uint32_t i = 0; i < value->count; i++)
    result->at[i] = use_equivalent(p, state, value->at[i]);
  return p->obstacle || state->path == p->impossible ? NULL : result;
}

static const sim_scalar *value_of_phi(const sim_state *state, sim_which which,
                                      const irv_inst *phi) {
  const sim_value *value =
      sim_get(state, which, state->sides[which].block->frame->first_slot + phi->value.index);
  return value && value->count == 1 && value->at[0]->sym.type == phi->value.type ? value->at[0]
                                                                                 : NULL;
}

static const sim_scalar *find_phi(sim_prover *p, const sim_state *state, const sim_scalar *x,
                                  sim_effort effort) {
  size_t tried = 0;
  for (const irv_inst *phi = state->sides[SIM_SOURCE].inst->block->first;
       phi->op.code == IRV_OP_PHI && (!effort || tried < MAX_TRIED_PHIS); phi = phi->next) {
    const sim_scalar *source = value_of_phi(state, SIM_SOURCE, phi);
    if (!source || !can_replace(source, x) || irv_term_is_const(source->sym.bits)) continue;
    tried++;
    if (irv_sim_refines(p, state->path, source, x, effort)) return source;
  }
  return NULL;
}

void irv_sim_match_phis(sim_prover *p, sim_state *state) {
  for (const irv_inst *phi = state->sides[SIM_TARGET].inst->block->first;
       phi->op.code == IRV_OP_PHI; phi = phi->next) {
    const sim_scalar *x = value_of_phi(state, SIM_TARGET, phi);
    if (!x || irv_term_is_const(x->sym.bits) || find_phi(p, state, x, SIM_PLAINLY)) continue;
    const sim_scalar *source = find_phi(p, state, x, SIM_BRIEFLY);
    if (source)
      irv_sim_set(p, state, SIM_TARGET, phi->value.index,
                  irv_sim_single(p, in_place_of(p, state->path, source, x)));
  }
}
