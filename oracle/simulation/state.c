#include "oracle/simulation/state.h"

#include "oracle/simulation/allocas.h"
#include "oracle/simulation/memory.h"

// Among more states than this, only neighbours are compared to find the closest relatives.
enum { MAX_COMPARED = 16 };

static size_t count_tables(const sim_prover *p, sim_which which) {
  return p->num_slots[which] / SIM_TABLE_SLOTS + 1;
}

sim_state *irv_sim_new_state(sim_prover *p) {
  sim_state *state = SIM_COPY(p, (sim_state){.owner = sim_next_serial(p)});
  sim_path *start = SIM_NEW(p, sim_path, 1);
  state->path = start->jump = start;
  state->memory = p->entry_memory;
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    const sim_block *entry = p->programs[which].blocks.items[0];
    state->sides[which] = (sim_side){entry, entry->first, .clock = 1,
                                     .tables = SIM_NEW(p, const void *, count_tables(p, which))};
  }
  return state;
}

sim_state *irv_sim_copy(sim_prover *p, sim_state *state) {
  sim_state *copy = irv_pool_copy(&p->pool, state, sizeof *state);
  state->owner = sim_next_serial(p);
  copy->owner = sim_next_serial(p);
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++)
    copy->sides[which].tables = irv_pool_copy(&p->pool, (void *)state->sides[which].tables,
                                              count_tables(p, which) * sizeof(sim_page *));
  return copy;
}

// Returns the page that `place` points to, after making it the state's own.
static sim_page *own_page(sim_prover *p, const sim_state *state, const void **place) {
  sim_page *page = (sim_page *)*place;
  if (page && page->owner == state->owner) return page;
  *place = page = page ? irv_pool_copy(&p->pool, page, sizeof *page) : SIM_NEW(p, sim_page, 1);
  page->owner = state->owner;
  return page;
}

void irv_sim_set(sim_prover *p, sim_state *state, sim_which which, uint32_t slot,
                 const void *item) {
  sim_page *table = own_page(p, state, &state->sides[which].tables[slot / SIM_TABLE_SLOTS]);
  sim_page *page = own_page(p, state, &table->slots[slot / SIM_PAGE_SLOTS % SIM_PAGE_SLOTS]);
  page->slots[slot % SIM_PAGE_SLOTS] = item;
}

sim_slot_kind irv_sim_slot_kind(const sim_prover *p, sim_which which, uint32_t slot) {
  if (slot < p->programs[which].num_slots) return SIM_SLOT_VALUE;
  const sim_alloca *alloca = irv_sim_alloca_with_slot(p, which, slot);
  return !alloca ? SIM_SLOT_SCOPE : slot == alloca->alive_slot ? SIM_SLOT_ALIVE : SIM_SLOT_CELLS;
}

uint32_t irv_sim_next_difference(const sim_prover *p, const sim_state *a, const sim_state *b,
                                 sim_which which, uint32_t slot) {
  for (; slot < p->num_slots[which]; slot++) {
    const size_t table = slot / SIM_TABLE_SLOTS;
    if (a->sides[which].tables[table] == b->sides[which].tables[table])
      slot |= SIM_TABLE_SLOTS - 1;
    else if (sim_page_of(a, which, slot) == sim_page_of(b, which, slot))
      slot |= SIM_PAGE_SLOTS - 1;
    else if (sim_get(a, which, slot) != sim_get(b, which, slot))
      return slot;
  }
  return p->num_slots[which];
}

bool irv_sim_same_stores(const sim_stores *a, const sim_stores *b) {
  for (; a && b && a->store == b->store; a = a->next) b = b->next;
  return !a && !b;
}

static bool can_merge(const sim_state *a, const sim_state *b) {
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    const sim_side *x = &a->sides[which], *y = &b->sides[which];
    if (x->block != y->block || x->inst != y->inst || x->ending || y->ending) return false;
  }
  return a->passes == b->passes && irv_sim_same_stores(a->unmatched, b->unmatched) &&
         irv_sim_same_stores(a->pending, b->pending);
}

static const void *merge_slot(sim_prover *p, irv_term is_a, sim_which which, uint32_t slot,
                              const void *a, const void *b) {
  if (!a || !b) return NULL;
  switch (irv_sim_slot_kind(p, which, slot)) {
  case SIM_SLOT_CELLS:
    return irv_sim_pick_cells(p, is_a, a, b, irv_sim_alloca_with_slot(p, which, slot)->size);
  case SIM_SLOT_SCOPE:
    return ((const sim_scope *)a)->instance == ((const sim_scope *)b)->instance ? a : NULL;
  default: return irv_sim_pick_value(p, is_a, a, b);
  }
}

static uint32_t merge_epoch(sim_prover *p, uint32_t a, uint32_t b) {
  return a == b ? a : sim_next_serial(p);
}

// Makes `a` the state that is one or the other.
static void merge(sim_prover *p, sim_state *a, const sim_state *b) {
  irv_term is_a = NULL;
  const sim_path *path = irv_sim_merge_paths(p, a->path, b->path, &is_a);
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    for (uint32_t slot = 0;
         (slot = irv_sim_next_difference(p, a, b, which, slot)) < p->num_slots[which]; slot++)
      if (sim_get(a, which, slot))
        irv_sim_set(
            p, a, which, slot,
            merge_slot(p, is_a, which, slot, sim_get(a, which, slot), sim_get(b, which, slot)));
    a->sides[which].clock = IRV_MAX(a->sides[which].clock, b->sides[which].clock);
  }
  sim_set_unite(&a->escaped, &b->escaped);
  sim_set_intersect(&a->active, &b->active);
  sim_set_intersect(&a->initialized, &b->initialized);
  if (a->memory != b->memory)
    irv_sim_append(p, a,
                   (sim_link){SIM_LINK_MERGE, .other = b->memory, .condition = is_a,
                              .paths = {a->path, b->path}});
  a->path = path;
  a->epochs = (sim_epochs){merge_epoch(p, a->epochs.events, b->epochs.events),
                           merge_epoch(p, a->epochs.frees, b->epochs.frees),
                           merge_epoch(p, a->epochs.markers, b->epochs.markers)};
  a->last_covered = IRV_MAX(a->last_covered, b->last_covered);
  a->lead = IRV_MIN(a->lead, b->lead);
  a->lead_clock = IRV_MAX(a->lead_clock, b->lead_clock);
}

void irv_sim_merge_all(sim_prover *p, sim_states *states) {
  while (irv_sim_tick(p)) {
    size_t first = 0, second = 0;
    uint32_t deepest = 0;
    for (size_t i = 0; i < states->count; i++) {
      for (size_t k = i + 1, compared = 0; k < states->count && compared < MAX_COMPARED; k++) {
        if (!can_merge(states->items[i], states->items[k])) continue;
        compared += states->count > MAX_COMPARED ? MAX_COMPARED : 0;
        const uint32_t depth =
            irv_sim_common_path(states->items[i]->path, states->items[k]->path)->depth + 1;
        if (depth < deepest) continue;
        first = i;
        second = k;
        deepest = depth;
      }
    }
    if (!deepest) return;
    merge(p, states->items[first], states->items[second]);
    for (states->count--; second < states->count; second++)
      states->items[second] = states->items[second + 1];
  }
}
