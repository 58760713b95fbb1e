// Whether undef may be left in an alloca, where a read cannot tell just what it finds there.
#include "oracle/simulation/allocas.h"
#include "oracle/simulation/memory.h"

enum { MAX_STEPS = 400 };

// A search back along the chain, for the last writes to some bytes.
typedef struct search {
  sim_prover *p;
  sim_location at;
  size_t steps;
  irv_map merges; // to the bytes for which each has been searched
} search;

bool irv_sim_writes_undef(const sim_link *write) {
  return write->kind == SIM_LINK_COPY ||
         irv_sim_cells_may_be_undef(write->cells,
                                    write->kind == SIM_LINK_FILL ? 1 : sim_size(&write->at));
}

static bool clobbers_with_undef(const search *s, const sim_link *link) {
  for (size_t i = 0; i < link->num_written; i++)
    if (link->written[i].may_get_undef && !irv_sim_are_disjoint(s->p, &link->written[i], &s->at))
      return true;
  return false;
}

// Takes out of `bytes` those that a write plainly covers. Returns whether it may leave undef in
// any.
static bool leaves_undef(const search *s, const sim_link *write, sim_set *bytes) {
  int64_t start = 0;
  const uint64_t size = sim_size(&write->at);
  if (!size || !irv_sim_distance(&s->at, &write->at, &start)) return irv_sim_writes_undef(write);
  sim_set covered = {0};
  for (uint32_t i = 0; i < sim_size(&s->at); i++)
    if (i - (uint64_t)start < size) sim_set_add(&covered, i);
  const bool is_seen = sim_set_meets(bytes, &covered);
  sim_set_subtract(bytes, &covered);
  return is_seen && irv_sim_writes_undef(write);
}

static bool finds_undef(search *s, const sim_link *link, sim_set bytes) {
  for (; sim_set_meets(&bytes, &bytes); link = link->before) {
    if (link->kind == SIM_LINK_ENTRY || !s->steps) return true;
    s->steps--;
    if (link->kind == SIM_LINK_MERGE) {
      const sim_set *searched = irv_map_get(&s->merges, link);
      if (searched && sim_set_is_within(&bytes, searched)) return false;
      irv_map_put(&s->merges, link, SIM_COPY(s->p, bytes));
      if (finds_undef(s, link->other, bytes)) return true;
    } else if (link->kind == SIM_LINK_CLOBBER ? clobbers_with_undef(s, link)
                                              : !irv_sim_are_disjoint(s->p, &link->at, &s->at) &&
                                                    leaves_undef(s, link, &bytes)) {
      return true;
    }
  }
  return false;
}

bool irv_sim_may_hold_undef(sim_prover *p, const sim_link *link, const sim_location *at) {
  sim_set objects = at->provenance->may;
  sim_set_subtract(&objects, &(sim_set){{UINT64_C(1) << SIM_ROOT_OUTSIDE}});
  if (!sim_set_meets(&objects, &p->roots.objects)) return link->may_be_undef;
  const sim_alloca *alloca = irv_sim_alloca_of(p, SIM_SOURCE, at->object);
  if (!alloca || alloca->is_promoted) return true;
  const irv_sym start = alloca->pointer->sym;
  search s = {p,
              {start.bits, start.object, number_like(start.bits, alloca->size),
               alloca->pointer->provenance},
              MAX_STEPS};
  int64_t offset = 0;
  if (sim_size(at) && irv_sim_lies_in(at, &s.at, &offset))
    s.at = irv_sim_part(&s.at, (uint64_t)offset, sim_size(at));
  if (sim_size(&s.at) > SIM_SET_SIZE) return true;
  sim_set bytes = {0};
  for (uint32_t i = 0; i < sim_size(&s.at); i++) sim_set_add(&bytes, i);
  const bool may = finds_undef(&s, link, bytes);
  irv_map_free(&s.merges);
  return may;
}
