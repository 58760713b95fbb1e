// What an iteration changes: which values, which memory, and what else is true of a state.
#include "oracle/simulation/invariant.h"

#include "ir/support/fault.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/lookahead.h"
#include "oracle/simulation/memory.h"

enum { MAX_VARIABLES = 600, MAX_LINKS = 4000, MAX_SEARCHED_ACCESSES = 200 };

void irv_sim_clear_plan(sim_loop_plan *plan) {
  IRV_VEC_FREE(plan->variables);
  IRV_VEC_FREE(plan->written);
  IRV_VEC_FREE(plan->lost_scopes);
  irv_map_free(&plan->rejected);
  *plan = (sim_loop_plan){plan->alignment};
}

static size_t bytes_of(const sim_invariant *v, const irv_type *type) {
  return irv_layout_store_size(v->p->problem->layout, type);
}

static const sim_cell *cells_of(sim_invariant *v, sim_state *state, const sim_path *path,
                                const sim_variable *variable) {
  if (variable->home == SIM_IN_CELLS)
    return (const sim_cell *)sim_get(state, variable->which, variable->slot) + variable->index;
  sim_state view = *state;
  view.path = path;
  sim_location at = irv_sim_as_accessed(v->p, path, variable->at);
  at.is_one_value = true;
  return irv_sim_read(v->p, &view, SIM_SOURCE, &at);
}

const sim_scalar *irv_sim_fetch(sim_invariant *v, sim_state *state, const sim_path *path,
                                const sim_variable *variable) {
  sim_prover *p = v->p;
  const sim_scalar *scalar = NULL;
  if (variable->home == SIM_IN_VALUE) {
    const sim_value *value = sim_get(state, variable->which, variable->slot);
    scalar = value ? value->at[variable->index] : NULL;
  } else if (variable->home == SIM_IN_MEMORY) {
    // It may be as poisonous as a load, for nothing else reads it: see `is_one_value`.
    scalar = irv_sim_from_cells(p, variable->type, cells_of(v, state, path, variable))->at[0];
  } else {
    scalar = irv_sim_as_one(p, cells_of(v, state, path, variable), bytes_of(v, variable->type),
                            variable->type);
  }
  return scalar ? irv_sim_settled(p, path, scalar) : NULL;
}

static sim_variable *add_variable(sim_invariant *v, sim_variable shape, const sim_scalar *before,
                                  const sim_scalar *after) {
  sim_prover *p = v->p;
  sim_variable *variable = irv_pool_copy(&p->pool, &shape, sizeof shape);
  variable->number = sim_next_serial(p);
  const bool is_number = before && !irv_type_is_float(variable->type) &&
                         before->sym.bits->width == after->sym.bits->width &&
                         after->sym.bits->width > 1;
  const irv_term stride = is_number ? irv_bv_sub(after->sym.bits, before->sym.bits) : NULL;
  if (stride && irv_term_is_const(stride) && stride->width <= 64)
    variable->stride = (int64_t)irv_term_uint(irv_bv_resize(stride, 64, true));
  if (variable->stride > INT32_MAX || variable->stride < -INT32_MAX) variable->stride = 0;
  IRV_PUSH(v->plan->variables, variable);
  if (v->plan->variables.count > MAX_VARIABLES)
    irv_sim_fail(p, "a loop that changes too many values");
  return variable;
}

// Adds a variable for each run of `cells`, which lie from `first` to `end` in an alloca.
static void add_cell_variables(sim_invariant *v, sim_which which, uint32_t slot,
                               const sim_cell *cells, uint32_t first, uint32_t end) {
  sim_prover *p = v->p;
  const sim_cell *old = sim_get(v->generic ? v->generic : v->entry, which, slot);
  for (uint32_t size = 0; first < end; first += size) {
    size = (uint32_t)irv_sim_run_length(cells + first, end - first);
    const irv_type *type = irv_sim_run(p, cells + first, size)->sym.type;
    if (irv_layout_bits(p->problem->layout, type) % 8) type = irv_type_int(type->context, 8 * size);
    add_variable(v, (sim_variable){which, SIM_IN_CELLS, slot, first, type},
                 irv_sim_as_one(p, old + first, size, type),
                 irv_sim_as_one(p, cells + first, size, type));
  }
}

// Replaces each variable whose cells are not one value in a state with smaller ones.
static bool split_variables(sim_invariant *v, sim_state *state) {
  bool is_kept = true;
  for (size_t i = v->plan->variables.count; i--;) {
    const sim_variable *variable = v->plan->variables.items[i];
    if (variable->home != SIM_IN_CELLS || irv_sim_fetch(v, state, state->path, variable)) continue;
    v->plan->variables.items[i] = IRV_POP(v->plan->variables);
    add_cell_variables(v, variable->which, variable->slot,
                       sim_get(state, variable->which, variable->slot), variable->index,
                       variable->index + (uint32_t)bytes_of(v, variable->type));
    is_kept = false;
  }
  return is_kept;
}

static void put_variable(sim_invariant *v, sim_state *state, const sim_variable *variable) {
  sim_prover *p = v->p;
  const sim_which which = variable->which;
  if (variable->home == SIM_IN_VALUE) {
    const sim_value *old = sim_get(state, which, variable->slot);
    sim_value *value =
        irv_pool_copy(&p->pool, old, sizeof *old + old->count * sizeof(sim_scalar *));
    value->at[variable->index] = variable->generic;
    irv_sim_set(p, state, which, variable->slot, value);
    return;
  }
  const sim_cell *cells = irv_sim_to_cells(p, variable->type, irv_sim_single(p, variable->generic));
  if (variable->is_hidden) {
    irv_sim_add_unmatched(
        p, state,
        (sim_link){SIM_LINK_STORE, .at = variable->at, .cells = cells, .is_one_value = true});
  } else if (variable->home == SIM_IN_CELLS) {
    const uint64_t size = irv_sim_alloca_with_slot(p, which, variable->slot)->size;
    sim_cell *all =
        irv_pool_copy(&p->pool, sim_get(state, which, variable->slot), size * sizeof *all);
    memcpy(all + variable->index, cells, bytes_of(v, variable->type) * sizeof *cells);
    irv_sim_set(p, state, which, variable->slot, all);
  }
}

sim_state *irv_sim_generalise(sim_invariant *v) {
  sim_prover *p = v->p;
  const sim_loop_plan *plan = v->plan;
  v->generic = NULL;
  split_variables(v, v->entry);
  sim_state *state = irv_sim_copy(p, v->entry);
  state->cut = v->cut;
  state->passes = state->lead = 0;
  state->last_covered = p->serial;
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) state->sides[which].clock++;
  for (size_t i = 0; i < plan->lost_scopes.count; i++)
    irv_sim_set(p, state, plan->lost_scopes.items[i] % 2,
                (uint32_t)(plan->lost_scopes.items[i] / 2), NULL);
  sim_set_unite(&state->escaped, &plan->escaped);
  sim_set_subtract(&state->active, &plan->inactive);
  if (plan->epochs.events) state->epochs.events = sim_next_serial(p);
  if (plan->epochs.frees) state->epochs.frees = sim_next_serial(p);
  if (plan->epochs.markers) state->epochs.markers = sim_next_serial(p);
  const size_t count = plan->written.count + v->written.count;
  sim_location *written = SIM_NEW(p, sim_location, count);
  for (size_t i = 0; i < count; i++)
    written[i] = i < plan->written.count ? plan->written.items[i]
                                         : v->written.items[i - plan->written.count];
  v->link = irv_sim_append(p, state,
                           (sim_link){SIM_LINK_CLOBBER, .written = written, .num_written = count,
                                      .may_be_undef = plan->makes_undef});
  v->generic = state;
  irv_sim_relate(v);
  for (size_t i = 0; i < plan->variables.count; i++)
    if (plan->variables.items[i]->entry) put_variable(v, state, plan->variables.items[i]);
  if (v->is_strong)
    state->path = irv_sim_guess_predicates(v, irv_sim_assume_newer(p, state->path, v->entry_path));
  return irv_sim_copy(p, state);
}

static bool has_variable(const sim_invariant *v, sim_which which, uint32_t slot, uint32_t index) {
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    const sim_variable *variable = v->plan->variables.items[i];
    if (variable->home != SIM_IN_MEMORY && variable->which == which && variable->slot == slot &&
        index - variable->index <
            (variable->home == SIM_IN_CELLS ? bytes_of(v, variable->type) : 1))
      return true;
  }
  return false;
}

static bool is_unchanged(sim_prover *p, const sim_scalar *before, const sim_scalar *after) {
  return before == after ||
         (irv_sim_same_terms(before, after) && (before->undefs || !after->undefs) &&
          irv_sim_either_provenance(p, before->provenance, after->provenance) ==
              before->provenance);
}

static bool cells_are_unchanged(sim_prover *p, const sim_cell *before, const sim_cell *after,
                                size_t count) {
  return irv_sim_run_length(before, count) == count &&
         is_unchanged(p, irv_sim_run(p, before, count), irv_sim_run(p, after, count));
}

static void find_cell_variables(sim_invariant *v, const sim_state *state, sim_which which,
                                uint32_t slot) {
  const sim_cell *before = sim_get(v->generic, which, slot), *after = sim_get(state, which, slot);
  const sim_alloca *alloca = irv_sim_alloca_with_slot(v->p, which, slot);
  if (which == SIM_TARGET && alloca->pointer && irv_sim_learn_to_pair(v->p, alloca)) return;
  const uint32_t size = (uint32_t)alloca->size;
  for (uint32_t first = 0, end = 0; first < size; first = IRV_MAX(end, first + 1)) {
    const uint32_t most = first + (uint32_t)irv_sim_run_length(after + first, size - first);
    for (end = first; end < most && !sim_same_cell(before[end], after[end]) &&
                      !has_variable(v, which, slot, end);)
      end++;
    if (end > first && !cells_are_unchanged(v->p, before + first, after + first, end - first))
      add_cell_variables(v, which, slot, after, first, end);
  }
}

static void find_value_variables(sim_invariant *v, const sim_state *state, sim_which which,
                                 uint32_t slot) {
  sim_prover *p = v->p;
  const sim_value *before = sim_get(v->generic, which, slot), *after = sim_get(state, which, slot);
  if (slot < p->programs[which].num_slots &&
      !irv_sim_slot_dominates(&p->programs[which], slot, v->cut->blocks[which]))
    return;
  if (!after) irv_sim_fail(p, "a value that a loop does not keep");
  for (uint32_t i = 0; after && i < before->count; i++)
    if (!is_unchanged(p, before->at[i], after->at[i]) && !has_variable(v, which, slot, i))
      add_variable(v, (sim_variable){which, SIM_IN_VALUE, slot, i, before->at[i]->sym.type},
                   before->at[i], after->at[i]);
}

static bool keeps_slots(sim_invariant *v, const sim_state *state) {
  sim_prover *p = v->p;
  const size_t count = v->plan->variables.count + v->plan->lost_scopes.count;
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    for (uint32_t slot = 0;
         (slot = irv_sim_next_difference(p, v->generic, state, which, slot)) < p->num_slots[which];
         slot++) {
      if (!sim_get(v->generic, which, slot)) continue;
      const sim_slot_kind kind = irv_sim_slot_kind(p, which, slot);
      if (kind == SIM_SLOT_SCOPE)
        IRV_PUSH(v->plan->lost_scopes, 2 * (uint64_t)slot + which);
      else
        (kind == SIM_SLOT_CELLS ? find_cell_variables : find_value_variables)(v, state, which,
                                                                              slot);
    }
  }
  return count == v->plan->variables.count + v->plan->lost_scopes.count;
}

// Says whether a term has the same value in every iteration.
static bool is_invariant(const sim_invariant *v, irv_term term) {
  irv_term_list work = {0};
  irv_map seen = {0};
  bool holds = true;
  IRV_PUSH(work, term);
  while (work.count && holds) {
    const irv_term t = IRV_POP(work);
    if (t->id < v->first_term || !irv_map_add(&seen, t)) continue;
    holds = t->op != IRV_TERM_VAR;
    for (uint32_t i = 0; i < t->count; i++) IRV_PUSH(work, t->args[i]);
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return holds;
}

static bool is_fixed(const sim_invariant *v, const sim_location *at) {
  return at->address && is_invariant(v, at->address) && is_invariant(v, at->object) &&
         is_invariant(v, at->length);
}

// Returns a location as every iteration sees it.
static sim_location generalised(const sim_invariant *v, const sim_location *at) {
  sim_location aged = irv_sim_aged(v->p, at, v->generic->sides[SIM_SOURCE].clock);
  return is_fixed(v, at) ? (sim_location){at->address,     at->object,  at->length,
                                          aged.provenance, aged.active, aged.tags}
                         : aged;
}

static bool is_written(sim_invariant *v, const sim_location *at, bool may_get_undef) {
  sim_location aged = generalised(v, at);
  aged.may_get_undef = may_get_undef;
  for (size_t i = 0; i < v->plan->written.count; i++)
    if (irv_sim_subsumes(&v->plan->written.items[i], &aged)) return true;
  for (size_t i = 0; i < v->written.count; i++)
    if (irv_sim_subsumes(&v->written.items[i], &aged)) return true;
  if (aged.address)
    IRV_PUSH(v->written, aged);
  else
    IRV_PUSH(v->plan->written, aged);
  return false;
}

static sim_variable *memory_variable_at(const sim_invariant *v, const sim_location *at) {
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    sim_variable *variable = v->plan->variables.items[i];
    if (variable->home == SIM_IN_MEMORY && variable->at.address == at->address &&
        variable->at.object == at->object && variable->at.length == at->length)
      return variable;
  }
  return NULL;
}

static sim_variable *add_memory_variable(sim_invariant *v, sim_state *state, const sim_path *path,
                                         sim_variable shape) {
  v->plan->uses_memory = true;
  shape.at = generalised(v, &shape.at);
  const sim_scalar *after = irv_sim_fetch(v, state, path, &shape);
  if (!after) irv_sim_fail(v->p, "a store that the target moves out of a loop");
  return after ? add_variable(v, shape, irv_sim_fetch(v, v->generic, v->entry_path, &shape), after)
               : NULL;
}

static bool is_of_iteration(const sim_prover *p, const sim_link *store, const void *link) {
  (void)p;
  return store->serial > ((const sim_link *)link)->serial;
}

// The stores that wait must be among those that did on entry, and those to hidden variables.
static bool keeps_waiting_stores(sim_invariant *v, sim_state *state, const sim_path *path) {
  sim_prover *p = v->p;
  if (!irv_sim_same_stores(state->pending, v->entry->pending))
    irv_sim_flush(p, state, is_of_iteration, v->link, SIM_FULLY);
  bool is_kept = true;
  const sim_stores *rest = state->unmatched;
  for (; rest && rest->store->serial > v->link->serial; rest = rest->next) {
    const sim_link *store = rest->store;
    sim_variable *variable = memory_variable_at(v, &store->at);
    if (variable && variable->is_hidden) {
      // What is known of the variable's location must be known of each store to it.
      const sim_location aged = generalised(v, &store->at);
      if (irv_sim_subsumes(&variable->at, &aged)) continue;
      variable->at.tags =
          (sim_tags){variable->at.tags.tbaa == aged.tags.tbaa ? aged.tags.tbaa : NULL};
      if (variable->at.active &&
          !(aged.active && sim_set_is_within(variable->at.active, aged.active)))
        variable->at.active = NULL;
      variable->at.provenance =
          irv_sim_either_provenance(p, variable->at.provenance, aged.provenance);
      is_kept = false;
      continue;
    }
    const uint64_t size = sim_size(&store->at);
    if (store->kind != SIM_LINK_STORE || !is_fixed(v, &store->at) ||
        irv_sim_run_length(store->cells, size) < size)
      return irv_sim_fail(p, "a store in a loop that the target does not make");
    const irv_type *type = irv_sim_run(p, store->cells, size)->sym.type;
    if (irv_layout_bits(p->problem->layout, type) % 8)
      type = irv_type_int(type->context, (uint32_t)(8 * size));
    if (variable) variable->is_hidden = true;
    if (!variable)
      add_memory_variable(v, state, path,
                          (sim_variable){SIM_SOURCE, SIM_IN_MEMORY, .type = type, .at = store->at,
                                         .is_hidden = true});
    is_kept = false;
  }
  // Where a store no longer waits, the target's memory is not what it was on entry.
  for (const sim_stores *old = v->entry->unmatched; old; old = old->next) {
    if (rest && rest->store == old->store)
      rest = rest->next;
    else
      is_kept &= is_written(v, &old->store->at, irv_sim_writes_undef(old->store));
  }
  if (rest || !irv_sim_same_stores(state->pending, v->entry->pending))
    return irv_sim_fail(p, "stores in a loop that do not match");
  return is_kept;
}

static bool keeps_memory(sim_invariant *v, const sim_state *state) {
  sim_links links = {0};
  bool is_kept = !state->memory->may_be_undef || v->link->may_be_undef;
  v->plan->makes_undef |= state->memory->may_be_undef;
  if (!irv_sim_links_since(state->memory, v->link->serial, MAX_LINKS, &links))
    irv_sim_fail(v->p, "too many writes in a loop");
  for (size_t i = 0; i < links.count; i++) {
    const sim_link *link = links.items[i];
    if (irv_sim_is_waiting(state->unmatched, link)) continue;
    if (link->kind != SIM_LINK_CLOBBER)
      is_kept &= is_written(v, &link->at, irv_sim_writes_undef(link));
    for (size_t k = 0; k < link->num_written; k++)
      is_kept &= is_written(v, &link->written[k], link->written[k].may_get_undef);
  }
  IRV_VEC_FREE(links);
  return is_kept;
}

static bool keeps_epoch(uint32_t before, uint32_t after, uint32_t *changes) {
  if (before == after || *changes) return true;
  *changes = 1;
  return false;
}

static bool keeps_roots(sim_invariant *v, const sim_state *state) {
  sim_loop_plan *plan = v->plan;
  const sim_state *generic = v->generic;
  sim_set lost = generic->active;
  sim_set_subtract(&lost, &state->active);
  sim_set_unite(&plan->inactive, &lost);
  sim_set_unite(&plan->escaped, &state->escaped);
  bool is_kept = sim_set_is_within(&generic->active, &state->active) &&
                 sim_set_is_within(&state->escaped, &generic->escaped);
  is_kept &= keeps_epoch(generic->epochs.events, state->epochs.events, &plan->epochs.events);
  is_kept &= keeps_epoch(generic->epochs.frees, state->epochs.frees, &plan->epochs.frees);
  return keeps_epoch(generic->epochs.markers, state->epochs.markers, &plan->epochs.markers) &&
         is_kept;
}

static bool has_partner(sim_invariant *v, sim_state *state, const sim_path *path,
                        const sim_scalar *before, const sim_scalar *after) {
  for (size_t i = 0; i < v->plan->variables.count; i++) {
    const sim_variable *other = v->plan->variables.items[i];
    const sim_scalar *first =
        other->which == SIM_SOURCE ? irv_sim_fetch(v, v->entry, v->entry_path, other) : NULL;
    const sim_scalar *next = first ? irv_sim_fetch(v, state, path, other) : NULL;
    if (next && irv_sim_look_equal(v->p, first->sym.bits, before->sym.bits) &&
        irv_sim_look_equal(v->p, next->sym.bits, after->sym.bits))
      return true;
  }
  return false;
}

// A new variable of the target's alone may hold what the source keeps in memory.
static void find_memory_partner(sim_invariant *v, sim_state *state, const sim_path *path,
                                const sim_variable *variable) {
  const sim_scalar *before = irv_sim_fetch(v, v->entry, v->entry_path, variable),
                   *after = irv_sim_fetch(v, state, path, variable);
  if (!before || !after || has_partner(v, state, path, before, after)) return;
  size_t searched = 0;
  for (const sim_path *fact = path->access; fact && searched++ < MAX_SEARCHED_ACCESSES;
       fact = fact->parent->access) {
    const sim_access *access = fact->data;
    const sim_variable shape = {SIM_SOURCE, SIM_IN_MEMORY, .type = variable->type,
                                .at = access->at};
    if (!access->how || sim_size(&access->at) != bytes_of(v, variable->type) ||
        !is_fixed(v, &access->at) || memory_variable_at(v, &access->at) ||
        !irv_sim_look_equal(v->p, irv_sim_fetch(v, v->entry, v->entry_path, &shape)->sym.bits,
                            before->sym.bits) ||
        !irv_sim_look_equal(v->p, irv_sim_fetch(v, state, path, &shape)->sym.bits, after->sym.bits))
      continue;
    add_memory_variable(v, state, path, shape);
    return;
  }
}

bool irv_sim_is_kept(sim_invariant *v, sim_state *state) {
  sim_prover *p = v->p;
  const sim_path *path = irv_sim_path_ahead(p, state);
  if (state->path == p->impossible) return true;
  bool is_kept = split_variables(v, state);
  is_kept &= keeps_waiting_stores(v, state, path);
  const size_t known = v->plan->variables.count;
  is_kept &= keeps_slots(v, state);
  for (size_t i = known, count = v->plan->variables.count; i < count && !p->obstacle; i++)
    if (v->plan->variables.items[i]->which == SIM_TARGET &&
        v->plan->variables.items[i]->home == SIM_IN_VALUE)
      find_memory_partner(v, state, path, v->plan->variables.items[i]);
  is_kept &= IRV_FAULT("loop-leaves-memory-alone") || keeps_memory(v, state);
  is_kept &= IRV_FAULT("loop-leaves-objects-alone") || keeps_roots(v, state);
  if (p->obstacle) return false;
  is_kept &= irv_sim_check_relations(v, state, path);
  return is_kept && (IRV_FAULT("predicates-are-not-checked") || irv_sim_check_predicates(v, path));
}
