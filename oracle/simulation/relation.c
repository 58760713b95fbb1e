// How the variables of a loop relate to each other.
#include "ir/support/fault.h"
#include "oracle/simulation/invariant.h"

static irv_term relation_key(sim_invariant *v, const sim_variable *variable) {
  return irv_sim_key(v->p, variable->number, variable->leader->number, variable->relation);
}

static uint32_t width_of(const sim_variable *variable) { return variable->entry->sym.bits->width; }

static bool is_affine(sim_relation relation) { return relation >= SIM_AFFINE; }

static const sim_scalar *first_model(sim_invariant *v, const sim_variable *variable);

// Returns the model of a variable that has a leader, given the leader's.
static sim_scalar *derive(sim_invariant *v, const sim_variable *variable,
                          const sim_scalar *leader) {
  sim_prover *p = v->p;
  const uint32_t width = width_of(variable);
  const bool is_signed =
      variable->relation == SIM_SIGN_EXTENDED || variable->relation == SIM_AFFINE;
  irv_term bits = irv_bv_resize(leader->sym.bits, width, is_signed);
  const sim_scalar *base = leader;
  if (is_affine(variable->relation)) {
    base = variable->entry;
    bits = irv_bv_sub(bits,
                      irv_bv_resize(first_model(v, variable->leader)->sym.bits, width, is_signed));
    bits =
        irv_bv_add(base->sym.bits, irv_bv_mul(bits, irv_bv_int(p->graph, width, variable->ratio)));
  }
  sim_scalar *model = irv_pool_copy(&p->pool, base, sizeof *base);
  if (base->sym.type == variable->type && bits == base->sym.bits && base == leader) return model;
  model->sym =
      irv_enc_scalar(sim_encoder(p, variable->which), variable->type, bits, base->sym.poison);
  const bool has_object = base->sym.object && (model->sym.object || variable->home != SIM_IN_VALUE);
  model->sym.object = has_object ? base->sym.object : NULL;
  model->provenance = has_object ? base->provenance : NULL;
  if (width > leader->sym.bits->width) model->is_undef = p->no;
  if (is_affine(variable->relation))
    model->sym.poison =
        variable->may_be_poison ? either(base->sym.poison, leader->sym.poison) : p->no;
  return model;
}

// Says whether a model may stand for a variable's value.
static bool stands_for(sim_invariant *v, const sim_path *path, const sim_variable *variable,
                       const sim_scalar *model, const sim_scalar *actual) {
  sim_prover *p = v->p;
  const sim_effort effort = irv_sim_look_alike(p, model, actual) ? SIM_FULLY
                            : v->is_strong                       ? SIM_BRIEFLY
                                                                 : SIM_PLAINLY;
  // The source's promises about a pointer come with its own provenance.
  if (variable->which == SIM_SOURCE && actual->provenance && model->provenance &&
      irv_sim_either_provenance(p, model->provenance, actual->provenance) != model->provenance)
    return false;
  return variable->which == SIM_SOURCE ? irv_sim_refines(p, path, actual, model, effort)
                                       : irv_sim_refines(p, path, model, actual, effort);
}

// Weakens what is said of a variable on its own until it holds of a value. Returns whether it held.
static bool admit(sim_invariant *v, const sim_path *path, sim_variable *variable,
                  const sim_scalar *value) {
  sim_prover *p = v->p;
  const sim_variable old = *variable;
  const sim_effort effort =
      v->is_strong || (variable->which == SIM_TARGET && is_affine(variable->relation))
          ? SIM_BRIEFLY
          : SIM_PLAINLY;
  variable->may_be_poison =
      variable->may_be_poison || !irv_sim_prove(p, path, irv_bv_not(value->sym.poison), effort);
  const uint64_t possible = ~value->sym.bits->zeros << (64 - IRV_MIN(value->sym.bits->width, 64));
  const uint32_t bits =
      value->sym.bits->width > 64
          ? 64
          : value->sym.bits->width -
                (possible ? (uint32_t)__builtin_clzll(possible) : value->sym.bits->width);
  variable->significant_bits = IRV_MAX(variable->significant_bits, bits);
  variable->may_be_undef |= value->undefs != NULL;
  variable->has_object |= value->sym.object != NULL;
  const irv_term first = variable->entry->sym.object;
  if (variable->has_object) {
    variable->object_varies =
        variable->object_varies || !first || !value->sym.object ||
        !irv_sim_prove(p, path, irv_bv_eq(first, value->sym.object), SIM_PLAINLY);
    const bool is_nothing =
        irv_term_is_true(value->sym.poison) || irv_term_is_true(value->is_undef);
    if (value->provenance || !is_nothing)
      variable->provenance =
          variable->provenance
              ? irv_sim_either_provenance(p, variable->provenance, value->provenance)
          : value->provenance ? value->provenance
                              : irv_sim_any_provenance(p);
    if (!variable->provenance) variable->provenance = irv_sim_outside_provenance(p, NULL);
    variable->provenance =
        irv_sim_aged_provenance(p, variable->provenance, v->generic->sides[SIM_SOURCE].clock);
  }
  return old.may_be_poison == variable->may_be_poison &&
         old.may_be_undef == variable->may_be_undef && old.has_object == variable->has_object &&
         old.object_varies == variable->object_varies && old.provenance == variable->provenance;
}

static const sim_scalar *new_unknown(sim_invariant *v, const sim_variable *variable) {
  sim_prover *p = v->p;
  sim_scalar *x = irv_sim_unknown(p, variable->type, NULL, variable->may_be_undef);
  if (!variable->may_be_poison) x->sym.poison = p->no;
  if (variable->has_object) {
    x->sym.object = variable->object_varies
                        ? irv_bv_zext(irv_bv_var(p->graph, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS)
                        : variable->entry->sym.object;
    x->provenance = variable->provenance;
  }
  if (may_hold(variable->entry->is_undef)) x->is_undef = irv_bv_var(p->graph, 1);
  const irv_term header = irv_sim_key(p, v->cut->blocks[SIM_TARGET]->order, 0, 0);
  irv_map_put(&p->loop_of_variable, x->sym.bits, (void *)header);
  if (variable->may_be_poison) irv_map_put(&p->loop_of_variable, x->sym.poison, (void *)header);
  return x;
}

static bool ran_alike(const sim_variable *a, const sim_variable *b) {
  const uint32_t width = IRV_MIN(IRV_MIN(width_of(a), width_of(b)), 64);
  size_t differing = 0;
  for (size_t i = 0; i < SIM_SAMPLES; i++)
    differing += (a->samples[i] ^ b->samples[i]) << (64 - width) != 0;
  return differing < 2;
}

static const sim_scalar *first_model(sim_invariant *v, const sim_variable *variable) {
  if (!variable->leader || (is_affine(variable->relation) && variable->which == SIM_SOURCE))
    return variable->entry;
  return derive(v, variable, first_model(v, variable->leader));
}

static bool try_relation(sim_invariant *v, sim_variable *variable, const sim_variable *leader,
                         sim_relation relation) {
  variable->leader = leader;
  variable->relation = relation;
  if (!irv_map_find(&v->plan->rejected, relation_key(v, variable)) &&
      (is_affine(relation) ||
       stands_for(v, v->entry_path, variable, derive(v, variable, first_model(v, leader)),
                  variable->entry)))
    return true;
  variable->leader = NULL;
  variable->relation = SIM_FREE;
  return false;
}

static bool can_follow(const sim_variable *variable, const sim_variable *leader) {
  const bool needs_object = irv_type_is_pointer(variable->type);
  return leader->entry && leader->relation != SIM_SAME &&
         (leader->which == SIM_SOURCE || variable->which == SIM_TARGET) &&
         (width_of(variable) == width_of(leader)
              ? !needs_object || (leader->entry->sym.object && leader->has_object)
              : irv_type_is_int(variable->type) && irv_type_is_int(leader->type));
}

static bool find_equal(sim_invariant *v, size_t index, bool heeds_samples) {
  sim_variable **all = v->plan->variables.items, *variable = all[index];
  for (size_t round = 0; round < 2; round++) {
    for (size_t i = 0; i < index; i++) {
      const sim_variable *leader = all[i];
      if (!leader->entry || !can_follow(variable, leader) ||
          (width_of(variable) != width_of(leader)) != round ||
          ran_alike(variable, leader) != heeds_samples ||
          (round && variable->which == leader->which))
        continue;
      if (width_of(variable) <= width_of(leader)
              ? try_relation(v, variable, leader, SIM_SAME)
              : try_relation(v, variable, leader, SIM_SIGN_EXTENDED) ||
                    try_relation(v, variable, leader, SIM_ZERO_EXTENDED))
        return true;
    }
  }
  return false;
}

static bool can_be_affine(const sim_variable *variable) {
  return variable->entry && variable->stride && !variable->may_be_undef &&
         !variable->object_varies && !variable->entry->undefs &&
         (variable->home != SIM_IN_MEMORY || variable->is_hidden);
}

static void find_affine(sim_invariant *v, size_t index) {
  sim_variable **all = v->plan->variables.items, *variable = all[index];
  if (!can_be_affine(variable)) return;
  // A leader that is as wide needs no reasoning about overflow.
  for (size_t round = 0; round < 2; round++) {
    for (size_t i = 0; i < index; i++) {
      const sim_variable *leader = all[i];
      if (!can_be_affine(leader) || leader->relation == SIM_SAME || is_affine(leader->relation) ||
          variable->stride % leader->stride || (width_of(variable) > width_of(leader)) != round)
        continue;
      variable->ratio = variable->stride / leader->stride;
      if (try_relation(v, variable, leader, SIM_AFFINE) ||
          (round && try_relation(v, variable, leader, SIM_AFFINE_UNSIGNED)))
        return;
    }
  }
}

// A counter that starts at a constant gives the simplest terms to those that follow it.
static uint64_t place_among_equals(const sim_variable *variable) {
  const bool starts_fixed = variable->entry && irv_term_is_const(variable->entry->sym.bits);
  return (uint64_t)!starts_fixed << 32 | variable->number;
}

// Leaders come before their followers: the shortest stride first, and the source before the target.
static int in_order(const void *a, const void *b) {
  const sim_variable *x = *(const sim_variable *const *)a, *y = *(const sim_variable *const *)b;
  const uint64_t keys[2][5] = {
      {x->rank, x->which, x->home != SIM_IN_MEMORY, x->type->bits, place_among_equals(x)},
      {y->rank, y->which, y->home != SIM_IN_MEMORY, y->type->bits, place_among_equals(y)}};
  for (size_t i = 0; i < IRV_COUNT_OF(keys[0]); i++)
    if (keys[0][i] != keys[1][i]) return keys[0][i] < keys[1][i] ? -1 : 1;
  return 0;
}

static bool is_lane(const sim_invariant *v, const sim_variable *variable) {
  return variable->home == SIM_IN_VALUE &&
         ((const sim_value *)sim_get(v->entry, variable->which, variable->slot))->count > 1;
}

static void choose_relations(sim_invariant *v, bool with_affine) {
  sim_variable **all = v->plan->variables.items;
  const size_t count = v->plan->variables.count;
  for (size_t i = 0; i < count; i++) {
    const uint64_t stride = (uint64_t)llabs(all[i]->stride);
    all[i]->rank = !with_affine ? 0 : stride ? stride : UINT64_MAX;
    all[i]->relation = SIM_FREE;
    all[i]->leader = NULL;
  }
  if (count) qsort((void *)all, count, sizeof(sim_variable *), in_order);
  for (size_t i = 0; i < count; i++) {
    if (!all[i]->entry || (all[i]->home == SIM_IN_MEMORY && !all[i]->is_hidden) ||
        find_equal(v, i, true))
      continue;
    if (with_affine) find_affine(v, i);
    if (!all[i]->leader && v->is_strong && all[i]->which == SIM_TARGET && !is_lane(v, all[i]))
      find_equal(v, i, false);
  }
}

static bool is_summand(const sim_invariant *v, const sim_variable *lane, const sim_variable *sum) {
  return lane->entry && lane->which == SIM_TARGET && is_lane(v, lane) && !lane->leader &&
         lane->type == sum->type && !lane->may_be_undef;
}

typedef enum reduction { ADD, XOR, OR, AND, MUL, SMAX, SMIN, UMAX, UMIN, NUM_REDUCTIONS } reduction;

static irv_term combine(reduction how, irv_term a, irv_term b) {
  static irv_term (*const operations[])(irv_term, irv_term) = {irv_bv_add, irv_bv_xor, irv_bv_or,
                                                               irv_bv_and, irv_bv_mul, irv_bv_slt,
                                                               irv_bv_slt, irv_bv_ult, irv_bv_ult};
  const irv_term result = operations[how](a, b);
  return how < SMAX                   ? result
         : how == SMAX || how == UMAX ? irv_bv_ite(result, b, a)
                                      : irv_bv_ite(result, a, b);
}

// Says whether the last iteration that was tried left a variable the reduction of the lanes.
static bool ran_as_reduction(const sim_invariant *v, const sim_variable *sum) {
  size_t differing = 0;
  for (size_t k = 0; k < SIM_SAMPLES; k++) {
    irv_term total = NULL;
    for (size_t i = 0; i < v->plan->variables.count; i++) {
      const sim_variable *lane = v->plan->variables.items[i];
      if (!is_summand(v, lane, sum)) continue;
      const irv_term part = number_like(sum->entry->sym.bits, lane->samples[k]);
      total = total ? combine(sum->reduction, total, part) : part;
    }
    differing += irv_term_uint(total) != sum->samples[k];
  }
  return !differing;
}

// Returns the model of a sum, from the lanes' scalars at `offset` in a sim_variable.
static const sim_scalar *sum_of(sim_invariant *v, const sim_variable *sum, size_t offset) {
  sim_prover *p = v->p;
  irv_sym total = {sum->type, NULL, p->no};
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    const sim_variable *lane = v->plan->variables.items[i];
    if (!is_summand(v, lane, sum)) continue;
    const sim_scalar *part = *(const sim_scalar *const *)((const char *)lane + offset);
    total.bits = total.bits ? combine(sum->reduction, total.bits, part->sym.bits) : part->sym.bits;
    total.poison = either(total.poison, part->sym.poison);
  }
  return irv_sim_scalar(p, total, NULL);
}

// A vectorised loop keeps in the lanes of its vectors what the source adds up in one value.
static void find_sum(sim_invariant *v, sim_variable *variable) {
  const sim_variable *lane = NULL;
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    const sim_variable *other = v->plan->variables.items[i];
    if (other->leader == variable) return;
    if (is_summand(v, other, variable)) lane = other;
  }
  if (!lane) return;
  variable->leader = lane;
  variable->relation = SIM_SUM;
  variable->reduction = ADD;
  while (variable->reduction < NUM_REDUCTIONS && !ran_as_reduction(v, variable))
    variable->reduction++;
  variable->reduction %= NUM_REDUCTIONS; // a sum, if the samples tell nothing
  if (!irv_map_find(&v->plan->rejected, relation_key(v, variable)) &&
      stands_for(v, v->entry_path, variable, sum_of(v, variable, offsetof(sim_variable, entry)),
                 variable->entry))
    return;
  variable->leader = NULL;
  variable->relation = SIM_FREE;
}

// Says whether the pass has added or removed an induction variable.
static bool has_lone_counter(const sim_invariant *v) {
  sim_variable *const *all = v->plan->variables.items;
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    bool is_lone = all[i]->entry && all[i]->stride && !all[i]->leader;
    for (size_t k = 0; is_lone && k < v->plan->variables.count; k++)
      is_lone = all[k]->leader != all[i] || all[k]->which == all[i]->which;
    if (is_lone) return true;
  }
  return false;
}

void irv_sim_relate(sim_invariant *v) {
  sim_prover *p = v->p;
  sim_variable **all = v->plan->variables.items;
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    all[i]->relation = SIM_FREE;
    all[i]->entry = irv_sim_fetch(v, v->entry, v->entry_path, all[i]);
    if (all[i]->entry) admit(v, v->entry_path, all[i], all[i]->entry);
    if (!all[i]->entry && all[i]->home != SIM_IN_VALUE)
      irv_sim_fail(p, "memory that a loop changes in parts");
  }
  choose_relations(v, false);
  if (has_lone_counter(v)) choose_relations(v, true);
  for (size_t i = 0; v->cut->passes > 1 && i < v->plan->variables.count; i++)
    if (all[i]->entry && all[i]->which == SIM_SOURCE && !all[i]->leader &&
        all[i]->home == SIM_IN_VALUE && irv_type_is_int(all[i]->type))
      find_sum(v, all[i]);
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    sim_variable *variable = all[i];
    if (!variable->entry || variable->relation == SIM_SUM) continue;
    variable->first = first_model(v, variable);
    if (variable->home == SIM_IN_MEMORY && !variable->is_hidden) {
      variable->generic = irv_sim_fetch(v, v->generic, v->generic->path, variable);
    } else if (!variable->leader) {
      variable->generic = new_unknown(v, variable);
    } else {
      sim_scalar *model = derive(v, variable, variable->leader->generic);
      if (is_affine(variable->relation) && variable->which == SIM_SOURCE && variable->may_be_poison)
        model->sym.poison = irv_bv_var(p->graph, 1);
      if (is_affine(variable->relation) && model->provenance)
        model->provenance = variable->provenance;
      variable->generic = model;
    }
  }
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    if (all[i]->relation != SIM_SUM) continue;
    all[i]->first = sum_of(v, all[i], offsetof(sim_variable, first));
    all[i]->generic = sum_of(v, all[i], offsetof(sim_variable, generic));
  }
}

static bool check_relation(sim_invariant *v, const sim_path *path, sim_variable *variable,
                           const sim_scalar *value) {
  variable->model = value;
  if (variable->home == SIM_IN_MEMORY && !variable->is_hidden) return true;
  const bool is_admitted =
      !variable->leader || is_affine(variable->relation) ? admit(v, path, variable, value) : true;
  if (!variable->leader) return is_admitted;
  variable->model = NULL;
  if (!variable->leader->model || (is_affine(variable->relation) && !is_admitted)) return false;
  sim_scalar *model = derive(v, variable, variable->leader->model);
  if (is_affine(variable->relation) && variable->which == SIM_SOURCE && variable->may_be_poison)
    model->sym.poison = value->sym.poison;
  // The generic state has the provenance of the leader's, which is at least as wide as this.
  if (model->provenance && variable->generic->provenance)
    model->provenance = variable->generic->provenance;
  if (stands_for(v, path, variable, model, value) || IRV_FAULT("relation-is-not-checked"))
    variable->model = model;
  else
    irv_map_add(&v->plan->rejected, relation_key(v, variable));
  return variable->model;
}

bool irv_sim_check_relations(sim_invariant *v, sim_state *state, const sim_path *path) {
  bool is_kept = true;
  for (size_t i = 0; i < v->plan->variables.count; i++) v->plan->variables.items[i]->model = NULL;
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    sim_variable *variable = v->plan->variables.items[i];
    const sim_scalar *value = irv_sim_fetch(v, state, path, variable);
    for (size_t k = 0; value && k < SIM_SAMPLES; k++)
      variable->samples[k] = irv_sim_sample(v->p, irv_sim_normal(v->p, value->sym.bits), k);
    if (!variable->entry) continue;
    if (!value) return irv_sim_fail(v->p, "a value that a loop does not keep");
    if (variable->relation != SIM_SUM) is_kept &= check_relation(v, path, variable, value);
  }
  for (size_t i = 0; is_kept && i < v->plan->variables.count; i++) {
    sim_variable *sum = v->plan->variables.items[i];
    if (sum->relation != SIM_SUM) continue;
    sum->model = sum_of(v, sum, offsetof(sim_variable, model));
    is_kept = stands_for(v, path, sum, sum->model, irv_sim_fetch(v, state, path, sum));
    if (!is_kept) irv_map_add(&v->plan->rejected, relation_key(v, sum));
  }
  return is_kept;
}
