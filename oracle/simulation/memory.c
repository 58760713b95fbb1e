// Writing to the chain of memory, and matching the stores of the two sides.
#include "oracle/simulation/memory.h"

#include "oracle/simulation/allocas.h"
#include "oracle/simulation/initializes.h"

enum { MAX_PASSED_LINKS = 400, MAX_WAITING = 300 };

static size_t count_cells(const sim_link *write) {
  return write->kind == SIM_LINK_STORE ? sim_size(&write->at) : write->kind == SIM_LINK_FILL;
}

const sim_link *irv_sim_append(sim_prover *p, sim_state *state, sim_link link) {
  link.before = state->memory;
  link.serial = sim_next_serial(p);
  const bool is_outside =
      link.at.provenance && sim_set_has(&link.at.provenance->may, SIM_ROOT_OUTSIDE);
  link.may_be_undef |= link.before->may_be_undef || (link.other && link.other->may_be_undef) ||
                       (is_outside && irv_sim_writes_undef(&link));
  link.provenance = sim_set_is_within(&state->escaped, &link.before->provenance->may)
                        ? link.before->provenance
                        : irv_sim_outside_provenance(p, &state->escaped);
  return state->memory = irv_pool_copy(&p->pool, &link, sizeof link);
}

bool irv_sim_may_touch(const sim_prover *p, const sim_location *at, const sim_location *others,
                       size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!irv_sim_are_disjoint(p, at, &others[i])) return true;
  return false;
}

bool irv_sim_is_waiting(const sim_stores *list, const sim_link *store) {
  while (list && list->store->serial > store->serial) list = list->next;
  return list && list->store == store;
}

bool irv_sim_links_since(const sim_link *link, uint32_t serial, size_t most, sim_links *links) {
  sim_links work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, link);
  while (work.count && seen.count <= most) {
    link = IRV_POP(work);
    if (link->serial <= serial || !irv_map_add(&seen, link)) continue;
    IRV_PUSH(work, link->before);
    if (link->other)
      IRV_PUSH(work, link->other);
    else
      IRV_PUSH(*links, link);
  }
  const bool is_whole = seen.count <= most;
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return is_whole;
}

static bool may_write(const sim_prover *p, const sim_link *link, const sim_location *at) {
  return link->kind == SIM_LINK_CLOBBER ? irv_sim_may_touch(p, at, link->written, link->num_written)
                                        : !irv_sim_are_disjoint(p, &link->at, at);
}

bool irv_sim_is_unwritten_since(const sim_prover *p, const sim_state *state, uint32_t serial,
                                const sim_location *at) {
  sim_links links = {0};
  bool is_unwritten = irv_sim_links_since(state->memory, serial, MAX_PASSED_LINKS, &links);
  for (size_t i = 0; is_unwritten && i < links.count; i++)
    is_unwritten = !may_write(p, links.items[i], at);
  IRV_VEC_FREE(links);
  return is_unwritten;
}

// Says whether the order of a write and another link matters.
static bool conflict(const sim_prover *p, const sim_link *write, const sim_link *other) {
  return may_write(p, other, &write->at) ||
         (write->kind == SIM_LINK_COPY && may_write(p, other, &write->from)) ||
         (other->kind == SIM_LINK_COPY && may_write(p, write, &other->from));
}

static const sim_stores *without(sim_prover *p, const sim_stores *list, sim_store_filter *drops,
                                 const void *context) {
  if (!list) return NULL;
  const sim_stores *rest = without(p, list->next, drops, context);
  if (drops(p, list->store, context)) return rest;
  return rest == list->next ? list : SIM_COPY(p, (sim_stores){list->store, rest});
}

void irv_sim_drop_stores(sim_prover *p, sim_state *state, sim_store_filter *is_dead,
                         const void *context) {
  state->unmatched = without(p, state->unmatched, is_dead, context);
  state->pending = without(p, state->pending, is_dead, context);
}

// Accepts the write that is the context, and the older ones that it overwrites.
static bool is_overwritten(const sim_prover *p, const sim_link *store, const void *context) {
  const sim_link *write = context;
  int64_t offset = 0;
  return store == write ||
         (store->serial < write->serial && irv_sim_lies_in(&store->at, &write->at, &offset) &&
          (write->kind != SIM_LINK_COPY || irv_sim_are_disjoint(p, &store->at, &write->from)));
}

// Says whether the target's memory stays as it is if its `pending` store takes the place of the
// source's `unmatched` one in the chain.
static bool can_take_place(sim_prover *p, const sim_state *state, const sim_link *unmatched,
                           const sim_stores *pending) {
  for (const sim_stores *older = pending->next; older; older = older->next)
    if (conflict(p, unmatched, older->store)) return false;
  for (const sim_stores *each = state->unmatched; unmatched->kind == SIM_LINK_COPY && each;
       each = each->next)
    if (each->store->serial < unmatched->serial && may_write(p, each->store, &unmatched->from))
      return false;
  sim_links links = {0};
  bool can = irv_sim_links_since(state->memory, unmatched->serial, MAX_PASSED_LINKS, &links);
  for (size_t i = 0; can && i < links.count; i++)
    can = irv_sim_is_waiting(state->unmatched, links.items[i]) ||
          !conflict(p, unmatched, links.items[i]);
  IRV_VEC_FREE(links);
  return can;
}

static bool same_place(const sim_location *a, const sim_location *b) {
  return a->address == b->address && a->object == b->object && a->length == b->length;
}

static bool cells_look_alike(sim_prover *p, const sim_link *source, const sim_link *target) {
  const size_t size = irv_sim_run_length(source->cells, count_cells(source));
  const sim_scalar *a = irv_sim_run(p, source->cells, size),
                   *b = irv_sim_run(p, target->cells, size);
  return irv_sim_look_alike(p, a, b);
}

// The target's location is already in the source's terms: those of the access that covers it.
static bool try_match(sim_prover *p, sim_state *state, const sim_link *source,
                      const sim_stores *pending, bool is_likely) {
  const sim_link *target = pending->store;
  if (source->kind != target->kind || source->is_one_value ||
      !same_place(&source->at, &target->at) ||
      (source->kind == SIM_LINK_COPY && !same_place(&source->from, &target->from)) ||
      !can_take_place(p, state, source, pending))
    return false;
  const size_t count = count_cells(source);
  if (!irv_sim_cells_refine(p, state->path, source->cells, target->cells, count, SIM_PLAINLY) &&
      !irv_sim_cells_refine(p, state->path, source->cells, target->cells, count,
                            cells_look_alike(p, source, target) ? SIM_FULLY
                            : is_likely                         ? SIM_BRIEFLY
                                                                : SIM_PLAINLY))
    return false;
  state->unmatched = without(p, state->unmatched, is_overwritten, source);
  state->pending = without(p, state->pending, is_overwritten, target);
  return true;
}

static void match_waiting(sim_prover *p, sim_state *state, const sim_link *newest) {
  for (bool again = true; again && state->unmatched;) {
    again = false;
    for (const sim_stores *pending = state->pending; pending && !again; pending = pending->next)
      for (const sim_stores *each = state->unmatched; each && !again; each = each->next)
        if (!newest || pending->store == newest || each->store == newest)
          again = try_match(p, state, each->store, pending, newest);
    newest = NULL;
  }
}

static const sim_stores *push(sim_prover *p, const sim_stores *list, const sim_link *store) {
  size_t count = 0;
  for (const sim_stores *each = list; each; each = each->next) count++;
  if (count > MAX_WAITING) irv_sim_fail(p, "too many stores that the other side does not make");
  return SIM_COPY(p, (sim_stores){store, list});
}

void irv_sim_add_unmatched(sim_prover *p, sim_state *state, sim_link write) {
  state->unmatched = push(p, state->unmatched, irv_sim_append(p, state, write));
}

// A pending copy has yet to be compared by what it read, so what was there must be kept.
static bool has_pending_copy(const sim_state *state) {
  for (const sim_stores *each = state->pending; each; each = each->next)
    if (each->store->kind == SIM_LINK_COPY) return true;
  return false;
}

void irv_sim_write(sim_prover *p, sim_state *state, sim_which which, sim_link write) {
  if (which == SIM_TARGET) {
    write.serial = sim_next_serial(p);
    const sim_link *store = irv_pool_copy(&p->pool, &write, sizeof write);
    if (!has_pending_copy(state))
      state->pending = without(p, state->pending, is_overwritten, store);
    state->pending = push(p, state->pending, store);
    match_waiting(p, state, store);
  } else if (irv_sim_is_source_only(p, write.at.provenance)) {
    irv_sim_append(p, state, write);
  } else {
    irv_sim_add_unmatched(p, state, write);
    match_waiting(p, state, state->memory);
  }
}

static bool is_the_same_there(sim_prover *p, sim_state *state, const sim_link *store,
                              sim_effort effort) {
  const uint64_t size = sim_size(&store->at);
  if (!size || size > SIM_MAX_CELLS) return false;
  const sim_cell *source = irv_sim_read(p, state, SIM_SOURCE, &store->at);
  return irv_sim_cells_refine(p, state->path, source,
                              irv_sim_read(p, state, SIM_TARGET, &store->at), size, effort);
}

static bool is_stored_by(const sim_stores *list, const sim_location *at) {
  int64_t offset = 0;
  while (list && !irv_sim_lies_in(at, &list->store->at, &offset)) list = list->next;
  return list;
}

bool irv_sim_flush(sim_prover *p, sim_state *state, sim_store_filter *is_seen, const void *context,
                   sim_effort effort) {
  const sim_stores *const lists[] = {state->unmatched, state->pending};
  const sim_stores *const left[] = {without(p, lists[0], is_seen, context),
                                    without(p, lists[1], is_seen, context)};
  for (size_t i = 0; i < 2; i++) {
    for (const sim_stores *each = lists[i]; each; each = each->next) {
      if (!is_seen(p, each->store, context)) continue;
      for (size_t k = 0; k < 2; k++)
        for (const sim_stores *other = left[k]; other; other = other->next)
          if (conflict(p, each->store, other->store)) return false;
      if (!is_the_same_there(p, state, each->store, effort)) return false;
    }
  }
  for (const sim_stores *each = lists[0]; each; each = each->next)
    if (!irv_sim_is_waiting(left[0], each->store) && !is_stored_by(lists[1], &each->store->at))
      irv_sim_note_dropped_store(p, state, &each->store->at);
  state->unmatched = left[0];
  state->pending = left[1];
  return true;
}

bool irv_sim_any_store(const sim_prover *p, const sim_link *store, const void *context) {
  (void)p;
  (void)store;
  (void)context;
  return true;
}

static bool may_be_at(const sim_prover *p, const sim_link *store, const void *at) {
  return !irv_sim_are_disjoint(p, &store->at, at);
}

void irv_sim_drop_idle_stores(sim_prover *p, sim_state *state, const sim_location *at) {
  if (state->unmatched) irv_sim_flush(p, state, may_be_at, at, SIM_PLAINLY);
}
