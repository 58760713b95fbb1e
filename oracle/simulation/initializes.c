#include "oracle/simulation/initializes.h"

#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/simulation/execute.h"

// The bytes of one range, which are members of a sim_set from `first` on.
typedef struct range {
  uint32_t root;
  sim_location start; // of its parameter
  int64_t low, high;
  uint32_t first;
} range;

typedef IRV_VEC(range) range_list;

static int64_t bound_of(const irv_attr *attr, size_t index) {
  return (int64_t)irv_const_low_bits(attr->bounds[index]);
}

// Lists the added ranges, or all once a store has been dropped. Gives up if they have too many
// bytes.
static range_list tracked_ranges(sim_prover *p, const sim_state *state) {
  range_list list = {0};
  const bool wants_all = p->lessons.tracks_kept_initializes;
  if (!wants_all && p->task->source->global.props.attrs == p->task->target->global.props.attrs)
    return list;
  uint32_t used = 0;
  for (uint32_t root = SIM_FIRST_ROOT; sim_set_has(&p->roots.arguments, root); root++) {
    const uint32_t index = p->roots.parameter[root];
    const irv_attr *attr = irv_attr_find(
        irv_attrs_of_parameter(p->task->target->global.props.attrs, index), IRV_ATTR_INITIALIZES);
    if (!attr ||
        (!wants_all && irv_sim_attr_follows(attr, irv_attrs_of_parameter(
                                                      p->task->source->global.props.attrs, index))))
      continue;
    const sim_value *argument = sim_get(state, SIM_SOURCE, index);
    const irv_sym pointer = argument->at[0]->sym;
    for (size_t i = 0; i < attr->num_bounds; i += 2) {
      const uint64_t size = (uint64_t)bound_of(attr, i + 1) - (uint64_t)bound_of(attr, i);
      if (size > SIM_SET_SIZE - used) {
        irv_sim_give_up(p, "an added initializes of so many bytes");
        return list;
      }
      IRV_PUSH(list, (range){root,
                             {pointer.bits, pointer.object},
                             bound_of(attr, i),
                             bound_of(attr, i + 1),
                             used});
      used += (uint32_t)size;
    }
  }
  return list;
}

// Adds to `bytes` those of a range that are among the `size` at `offset` from its parameter.
static void add_bytes(const range *r, uint64_t offset, uint64_t size, sim_set *bytes) {
  for (int64_t at = r->low; at < r->high; at++)
    if ((uint64_t)at - offset < size) sim_set_add(bytes, r->first + (uint32_t)(at - r->low));
}

static void add_all_bytes(const range *r, sim_set *bytes) {
  add_bytes(r, (uint64_t)r->low, SIM_SET_SIZE, bytes);
}

bool irv_sim_track_initializes(sim_prover *p, sim_state *state, const sim_location *at,
                               irv_access how) {
  range_list list = tracked_ranges(p, state);
  sim_set read = {0};
  for (size_t i = 0; i < list.count; i++) {
    const range *r = &list.items[i];
    int64_t offset = 0;
    const bool is_plain = sim_size(at) && irv_sim_distance(&r->start, at, &offset);
    if (how == IRV_ACCESS_WRITE) {
      if (is_plain && sim_set_has(&at->provenance->must, r->root))
        add_bytes(r, (uint64_t)offset, sim_size(at), &state->initialized);
    } else if (is_plain) {
      add_bytes(r, (uint64_t)offset, sim_size(at), &read);
    } else if (sim_set_has(&at->provenance->may, r->root)) {
      add_all_bytes(r, &read);
    }
  }
  IRV_VEC_FREE(list);
  return sim_set_is_within(&read, &state->initialized) ||
         irv_sim_fail(p, "a read that an added initializes may rule out");
}

// Adds the bytes of a range that the call at which the target is says that it initializes.
static void add_callee_bytes(sim_prover *p, const sim_state *state, const range *r,
                             sim_set *bytes) {
  const irv_inst *call = state->sides[SIM_TARGET].inst;
  if (!irv_inst_is_call(call)) return;
  const sim_call described = irv_sim_describe_call(call);
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++) {
    const irv_attr *attr = irv_call_argument_attr(call, i, IRV_ATTR_INITIALIZES);
    if (!attr || irv_call_argument_attr(call, i, IRV_ATTR_BYVAL) ||
        !(irv_sim_argument_access(&described, i) & IRV_ACCESS_WRITE))
      continue;
    const sim_scalar *pointer = irv_sim_operand(p, state, SIM_TARGET, i)->at[0];
    int64_t offset = 0;
    if (!sim_set_has(&pointer->provenance->must, r->root) ||
        !irv_sim_distance(&r->start, &(sim_location){pointer->sym.bits, pointer->sym.object},
                          &offset))
      continue;
    for (size_t k = 0; k < attr->num_bounds; k += 2)
      add_bytes(r, (uint64_t)offset + (uint64_t)bound_of(attr, k),
                (uint64_t)bound_of(attr, k + 1) - (uint64_t)bound_of(attr, k), bytes);
  }
}

bool irv_sim_event_initializes(sim_prover *p, const sim_state *state, const sim_location *touched,
                               size_t count, sim_set *written) {
  range_list list = tracked_ranges(p, state);
  sim_set needed = {0};
  *written = state->initialized;
  for (size_t i = 0; i < list.count; i++) {
    const range *r = &list.items[i];
    size_t ways = 0;
    for (size_t k = 0; k < count; k++) ways += sim_set_has(&touched[k].provenance->may, r->root);
    if (ways) add_all_bytes(r, &needed);
    // By any other way than the one argument, the callee might read first.
    if (ways == 1) add_callee_bytes(p, state, r, written);
  }
  IRV_VEC_FREE(list);
  return sim_set_is_within(&needed, written) ||
         irv_sim_fail(p, "a call that an added initializes may rule out");
}

bool irv_sim_has_initialized(sim_prover *p, const sim_state *state) {
  range_list list = tracked_ranges(p, state);
  sim_set needed = {0};
  for (size_t i = 0; i < list.count; i++) add_all_bytes(&list.items[i], &needed);
  IRV_VEC_FREE(list);
  return !p->obstacle && sim_set_is_within(&needed, &state->initialized);
}

static bool may_name(const irv_attr *attr, const sim_value *argument, const sim_location *at) {
  int64_t offset = 0;
  if (!argument || !sim_size(at) ||
      !irv_sim_distance(&(sim_location){argument->at[0]->sym.bits, argument->at[0]->sym.object}, at,
                        &offset))
    return true;
  for (size_t i = 0; i < attr->num_bounds; i += 2)
    if (offset < bound_of(attr, i + 1) &&
        (offset >= bound_of(attr, i) ||
         (uint64_t)bound_of(attr, i) - (uint64_t)offset < sim_size(at)))
      return true;
  return false;
}

void irv_sim_note_dropped_store(sim_prover *p, const sim_state *state, const sim_location *at) {
  for (uint32_t root = SIM_FIRST_ROOT; sim_set_has(&p->roots.arguments, root); root++) {
    const uint32_t index = p->roots.parameter[root];
    const irv_attr *attr = irv_attr_find(
        irv_attrs_of_parameter(p->task->target->global.props.attrs, index), IRV_ATTR_INITIALIZES);
    if (attr && sim_set_has(&at->provenance->may, root) &&
        may_name(attr, sim_get(state, SIM_SOURCE, index), at))
      sim_set_add(&p->roots.uninitialized, root);
  }
}

bool irv_sim_check_dropped_stores(sim_prover *p) {
  if (sim_set_meets(&p->roots.uninitialized, &p->roots.arguments) &&
      !p->lessons.tracks_kept_initializes) {
    p->lessons.tracks_kept_initializes = true;
    return irv_sim_retry(p, "a dropped store that initializes may need");
  }
  return !sim_set_meets(&p->roots.uninitialized, &p->roots.written_by_events) ||
         irv_sim_fail(p, "a dropped store that initializes may need");
}
