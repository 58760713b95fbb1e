#include "oracle/simulation/allocas.h"

#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"
#include "oracle/simulation/access.h"
#include "oracle/simulation/memory.h"

enum { MAX_USE_DEPTH = 12 };

// What the uses of an alloca show before anything runs.
typedef struct survey {
  bool needs_memory;
  const irv_symbol *callee; // of a call that is given it
} survey;

static void survey_uses(const sim_frame *frame, const irv_value *pointer, unsigned depth,
                        survey *found) {
  IRV_FOR_EACH_USE (use, pointer) {
    const irv_inst *user = irv_as_inst(use->user);
    if (!user || !depth) continue;
    const sim_block *part = frame->parts[user->value.index];
    if (user->op.code == IRV_OP_GEP) {
      for (uint32_t i = 1; !frame->parent && i < user->value.num_operands; i++)
        found->needs_memory |= irv_as_inst(irv_inst_operand(user, i)) && part->loop != IRV_NO_LOOP;
      survey_uses(frame, &user->value, depth - 1, found);
    } else if (irv_inst_is_call(user) && !irv_inst_intrinsic(user)) {
      const sim_frame *callee = sim_frame_of_call(frame, user);
      if (callee && irv_use_index(use) < callee->function->num_arguments) {
        survey_uses(callee, irv_function_argument(callee->function, irv_use_index(use)), depth - 1,
                    found);
      } else if (!frame->parent) {
        found->needs_memory = true;
        found->callee = irv_call_callee(user)->name;
      }
    }
  }
}

static void add_alloca(sim_prover *p, sim_which which, const sim_frame *frame,
                       const irv_inst *inst) {
  uint64_t count = 0;
  if (!irv_const_to_uint(irv_inst_operand(inst, 0), &count) || count > UINT32_MAX ||
      inst->op.type->has_scalable || inst->op.flags || inst->value.type->address_space)
    return;
  const uint64_t each = irv_layout_alloc_size(p->problem->layout, inst->op.type);
  if (each > UINT32_MAX / 2 / IRV_MAX(count, 1)) return;
  sim_alloca *alloca =
      SIM_COPY(p, (sim_alloca){frame, inst, irv_sim_key(p, frame->name, inst->value.index, which),
                               count * each, p->num_slots[which]});
  p->num_slots[which] += 2;
  alloca->starts_dead = irv_enc_starts_dead(&inst->value);
  survey found = {0};
  survey_uses(frame, &inst->value, MAX_USE_DEPTH, &found);
  alloca->is_promoted = !found.needs_memory && alloca->size <= SIM_MAX_CELLS &&
                        !irv_map_find(&p->lessons.in_memory, alloca->key);
  alloca->callee = found.callee;
  IRV_PUSH(p->allocas[which], alloca);
  irv_map_put(&p->alloca_at[which], alloca->key, alloca);
}

static bool can_pair(const sim_alloca *source, const sim_alloca *target) {
  return !source->partner && !target->partner && source->size == target->size &&
         source->inst->op.align <= target->inst->op.align;
}

static int likeness(const sim_alloca *source, const sim_alloca *target) {
  const irv_symbol *a = source->inst->value.name, *b = target->inst->value.name;
  const bool is_inlined = a && b && source->frame->parent && a->size < b->size &&
                          b->data[a->size] == '.' && !memcmp(a->data, b->data, a->size);
  return 1 +
         (a && a == b && !source->frame->parent ? 16
          : is_inlined                          ? 8
                                                : 0) +
         4 * (source->callee == target->callee) + 2 * !source->is_promoted +
         2 * (source->inst->op.type == target->inst->op.type);
}

static void pair(sim_alloca *source, sim_alloca *target) {
  source->partner = target;
  target->partner = source;
  source->is_promoted = target->is_promoted = false;
}

// The likeliest pairs are made first, and among equals those that keep the order.
static void pair_allocas(sim_prover *p) {
  sim_alloca **sources = p->allocas[SIM_SOURCE].items, **targets = p->allocas[SIM_TARGET].items;
  for (size_t t = 0; t < p->allocas[SIM_TARGET].count; t++) {
    const void *key = irv_map_get(&p->lessons.partners, targets[t]->key);
    sim_alloca *source = key ? irv_map_get(&p->alloca_at[SIM_SOURCE], key) : NULL;
    if (source && can_pair(source, targets[t])) pair(source, targets[t]);
  }
  static const int thresholds[] = {16, 8, 1};
  for (size_t round = 0; round < IRV_COUNT_OF(thresholds); round++) {
    for (size_t t = 0; t < p->allocas[SIM_TARGET].count; t++) {
      sim_alloca *best = NULL;
      int most = thresholds[round] - 1;
      for (size_t s = 0; !targets[t]->is_promoted && s < p->allocas[SIM_SOURCE].count; s++) {
        if (!can_pair(sources[s], targets[t]) || likeness(sources[s], targets[t]) <= most) continue;
        best = sources[s];
        most = likeness(best, targets[t]);
      }
      if (best) pair(best, targets[t]);
    }
  }
}

void irv_sim_plan_allocas(sim_prover *p) {
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    for (size_t i = 0; i < p->programs[which].frames.count; i++) {
      const sim_frame *frame = p->programs[which].frames.items[i];
      IRV_FOR_EACH_INST (inst, frame->function->first) {
        // Any that come later may end with a restore of the stack, and are events.
        if (irv_inst_intrinsic(inst) == IRV_INTRINSIC_STACKSAVE) break;
        if (inst->op.code == IRV_OP_ALLOCA) add_alloca(p, which, frame, inst);
      }
    }
  }
  pair_allocas(p);
}

static void set_state(sim_prover *p, sim_state *state, sim_which which, const sim_alloca *alloca,
                      bool is_alive) {
  if (!p->truths[is_alive])
    p->truths[is_alive] = irv_sim_single(p, irv_sim_integer(p, is_alive ? p->yes : p->no));
  irv_sim_set(p, state, which, alloca->alive_slot, p->truths[is_alive]);
  if (!alloca->is_promoted) return;
  if (!p->blank_cells[is_alive])
    p->blank_cells[is_alive] =
        irv_sim_fill(p, is_alive ? NULL : irv_sim_poison_byte(p), SIM_MAX_CELLS);
  irv_sim_set(p, state, which, alloca->alive_slot + 1, p->blank_cells[is_alive]);
}

void irv_sim_start_allocas(sim_prover *p, sim_state *state) {
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++)
    for (size_t i = 0; i < p->allocas[which].count; i++)
      set_state(p, state, which, p->allocas[which].items[i], false);
}

sim_alloca *irv_sim_alloca_at(sim_prover *p, sim_which which, const sim_frame *frame,
                              const irv_inst *inst) {
  return irv_map_get(&p->alloca_at[which], irv_sim_key(p, frame->name, inst->value.index, which));
}

sim_alloca *irv_sim_alloca_of(const sim_prover *p, sim_which which, irv_term object) {
  return object ? irv_map_get(&p->alloca_of[which], object) : NULL;
}

sim_alloca *irv_sim_alloca_with_slot(const sim_prover *p, sim_which which, uint32_t slot) {
  const size_t index = (slot - p->programs[which].num_slots) / 2;
  return index < p->allocas[which].count ? p->allocas[which].items[index] : NULL;
}

// Partners have the target's object, whose alignment will do for the source.
static void make_object(sim_prover *p, sim_which which, sim_alloca *alloca) {
  const sim_alloca *owner = which == SIM_SOURCE && alloca->partner ? alloca->partner : alloca;
  irv_side *side = sim_encoder(p, which);
  const irv_sym_global *object = irv_map_get(&p->lessons.alloca_objects, owner->key);
  if (!object) {
    object = irv_enc_new_object(side, owner->size, irv_align_bytes(owner->inst->op.align));
    irv_map_put(&p->lessons.alloca_objects, owner->key, (void *)object);
  }
  const uint32_t root = irv_sim_root(p, owner->key, 0);
  if (!root) irv_sim_give_up(p, "too many allocas");
  sim_set_add(&p->roots.objects, root);
  sim_set_add(&p->roots.allocas, root);
  if (alloca->is_promoted) sim_set_add(&p->roots.promoted, root);
  if (which == SIM_SOURCE && !alloca->partner) sim_set_add(&p->roots.source_only, root);
  irv_sym sym = irv_enc_scalar(side, alloca->inst->value.type, object->address, p->no);
  sym.object = object->object;
  const sim_scalar *pointer = irv_sim_scalar(p, sym, irv_sim_based_on(p, NULL, root));
  for (size_t i = 0; alloca && i < 2; i++, alloca = alloca->partner) {
    alloca->pointer = pointer;
    alloca->root = root;
    irv_map_put(&p->alloca_of[i ? !which : which], sym.object, alloca);
  }
}

const sim_scalar *irv_sim_allocate(sim_prover *p, sim_state *state, sim_which which,
                                   sim_alloca *alloca) {
  if (!alloca->pointer) make_object(p, which, alloca);
  if (!alloca->starts_dead) irv_sim_set_alive(p, state, which, alloca, true);
  return alloca->pointer;
}

irv_term irv_sim_is_alive(const sim_state *state, sim_which which, const sim_alloca *alloca) {
  const sim_value *alive = sim_get(state, which, alloca->alive_slot);
  return alive->at[0]->sym.bits;
}

static bool is_in_object(const sim_prover *p, const sim_link *store, const void *object) {
  (void)p;
  return store->at.object == object;
}

void irv_sim_set_alive(sim_prover *p, sim_state *state, sim_which which, const sim_alloca *alloca,
                       bool is_alive) {
  set_state(p, state, which, alloca, is_alive);
  if (alloca->is_promoted || !alloca->size) return;
  const irv_sym pointer = alloca->pointer->sym;
  const sim_link fill = {
      SIM_LINK_FILL, .cells = irv_sim_fill(p, is_alive ? NULL : irv_sim_poison_byte(p), 1),
      .at = {pointer.bits, pointer.object, number_like(pointer.bits, alloca->size),
             alloca->pointer->provenance}};
  if (which == SIM_SOURCE) state->epochs.markers = sim_next_serial(p);
  const bool is_dead_in_source =
      which == SIM_SOURCE
          ? !is_alive
          : !is_alive && (!alloca->partner ||
                          !may_hold(irv_sim_is_alive(state, SIM_SOURCE, alloca->partner)));
  if (!is_dead_in_source) {
    irv_sim_write(p, state, which, fill);
    return;
  }
  // Anything refines poison, so nothing that either side wrote there is left to compare.
  const sim_state before = *state;
  irv_sim_drop_stores(p, state, is_in_object, pointer.object);
  // A target that is behind may yet read it. To keep the contents only makes the source more
  // defined.
  const bool is_kept = which == SIM_SOURCE && alloca->partner &&
                       before.unmatched == state->unmatched && before.pending == state->pending;
  if (!is_kept) irv_sim_append(p, state, fill);
}

bool irv_sim_partners_live(sim_prover *p, const sim_state *state, const sim_set *roots,
                           bool must_be_sure) {
  if (!sim_set_meets(roots, &p->roots.allocas)) return true;
  for (size_t i = 0; i < p->allocas[SIM_TARGET].count; i++) {
    const sim_alloca *alloca = p->allocas[SIM_TARGET].items[i];
    if (!alloca->partner || !alloca->pointer || !sim_set_has(roots, alloca->root)) continue;
    const irv_term needed =
        must_be_sure ? p->yes : irv_sim_is_alive(state, SIM_SOURCE, alloca->partner);
    if (!irv_sim_prove(p, state->path,
                       irv_bv_implies(needed, irv_sim_is_alive(state, SIM_TARGET, alloca)),
                       SIM_BRIEFLY))
      return false;
  }
  return true;
}

static bool is_inspected(const sim_prover *p, const sim_alloca *alloca) {
  return alloca->partner && alloca->pointer && sim_set_has(&p->roots.inspected, alloca->root);
}

void irv_sim_note_short_lives(sim_prover *p, const sim_state *state, const sim_alloca *ended) {
  for (size_t i = 0; ended->partner && i < p->allocas[SIM_TARGET].count; i++) {
    const sim_alloca *alloca = p->allocas[SIM_TARGET].items[i];
    if (alloca->partner && alloca->pointer &&
        may_hold(but_not(irv_sim_is_alive(state, SIM_SOURCE, alloca->partner),
                         irv_sim_is_alive(state, SIM_TARGET, alloca))))
      sim_set_add(&p->roots.short_lived, alloca->root);
  }
}

bool irv_sim_check_addresses(sim_prover *p) {
  size_t may_share = 0;
  bool is_short = false;
  for (size_t i = 0; i < p->allocas[SIM_TARGET].count; i++) {
    const sim_alloca *alloca = p->allocas[SIM_TARGET].items[i];
    if (!is_inspected(p, alloca)) continue;
    const bool is_this_short = sim_set_has(&p->roots.short_lived, alloca->root);
    is_short |= is_this_short;
    may_share += is_this_short || alloca->starts_dead;
  }
  return !is_short || may_share < 2 ||
         irv_sim_fail(p, "allocas that may share an address only in the target");
}

bool irv_sim_is_source_only(const sim_prover *p, const sim_provenance *provenance) {
  sim_set objects = provenance->may;
  sim_set_intersect(&objects, &p->roots.objects);
  return sim_set_is_within(&objects, &p->roots.source_only);
}

bool irv_sim_need_in_memory(sim_prover *p, const sim_set *roots) {
  if (!sim_set_meets(roots, &p->roots.promoted)) return true;
  for (sim_which which = SIM_SOURCE; which <= SIM_TARGET; which++) {
    for (size_t i = 0; i < p->allocas[which].count; i++) {
      const sim_alloca *alloca = p->allocas[which].items[i];
      if (alloca->pointer && sim_set_has(roots, alloca->root))
        irv_map_add(&p->lessons.in_memory, alloca->key);
    }
  }
  return irv_sim_retry(p, "an alloca that cannot be promoted");
}

bool irv_sim_learn_to_pair(sim_prover *p, const sim_alloca *target) {
  for (size_t i = 0; i < p->allocas[SIM_SOURCE].count; i++) {
    const sim_alloca *source = p->allocas[SIM_SOURCE].items[i];
    if (!source->is_promoted && can_pair(source, target) &&
        source->inst->op.type == target->inst->op.type)
      return !irv_sim_need_in_memory(p, &target->pointer->provenance->may);
  }
  return false;
}

bool irv_sim_learn_partners(sim_prover *p, irv_term source_object, irv_term target_object) {
  const sim_alloca *source = irv_sim_alloca_of(p, SIM_SOURCE, source_object);
  const sim_alloca *target = irv_sim_alloca_of(p, SIM_TARGET, target_object);
  if (!source || !target || source->partner == target || source->size != target->size ||
      irv_map_find(&p->lessons.partners, target->key))
    return false;
  irv_map_put(&p->lessons.partners, target->key, (void *)source->key);
  irv_sim_retry(p, "allocas that were paired wrongly");
  return true;
}

bool irv_sim_may_be_on_stack(const sim_prover *p, const sim_set *roots) {
  sim_set own = p->roots.allocas;
  sim_set_subtract(&own, &p->roots.source_only);
  for (uint32_t root = SIM_FIRST_ROOT; sim_set_has(&p->roots.arguments, root); root++)
    if (irv_attr_has(
            irv_attrs_of_parameter(p->task->target->global.props.attrs, p->roots.parameter[root]),
            IRV_ATTR_BYVAL))
      sim_set_add(&own, root);
  if (p->has_stack_without_root) sim_set_add(&own, SIM_ROOT_OUTSIDE);
  return sim_set_meets(roots, &own);
}
