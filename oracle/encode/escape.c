// Which locals the environment can reach, and the numbers by which it knows them.
//
// Escape is tracked without regard to paths. That lets unknown code do more than it really can,
// which may cost a proof but cannot give a false one.
#include "oracle/encode/problem.h"

static bool may_be(irv_term object, const irv_local *local) {
  return !irv_term_is_true(irv_enc_is_outer(object)) && may_hold(irv_bv_eq(object, local->object));
}

static const irv_symbol *name_of(const irv_local *local) {
  return local->site.inst ? local->site.inst->value.name : NULL;
}

// Returns the source's public local that one of the target's most likely stands for, or NULL.
static irv_local *find_partner(const irv_side *source, const irv_local *local) {
  irv_local *best = NULL;
  for (size_t i = 0; i < source->locals.count; i++) {
    irv_local *other = source->locals.items[i];
    if (!other->public_object || other->partner || other->on_heap != local->on_heap) continue;
    if (!best || irv_term_uint(other->public_object) < irv_term_uint(best->public_object))
      best = other;
  }
  for (size_t i = 0; best && name_of(local) && i < source->locals.count; i++) {
    irv_local *other = source->locals.items[i];
    if (name_of(best) != name_of(local) && name_of(other) == name_of(local) &&
        other->public_object && !other->partner && other->on_heap == local->on_heap)
      best = other;
  }
  return best;
}

static void publish(irv_side *side, irv_local *local, bool escape) {
  local->escaped = local->escaped || escape;
  if (local->public_object) return;
  irv_problem *problem = side->problem;
  problem->inexact = true;
  if (side->is_target) local->partner = find_partner(&problem->sides[IRV_SOURCE_SIDE], local);
  if (local->partner) local->partner->partner = local;
  local->public_object = local->partner
                             ? local->partner->public_object
                             : irv_enc_object(side, IRV_OBJECT_PUBLIC | problem->num_public++);
}

void irv_enc_publish(irv_side *side, irv_term object, bool escape) {
  for (size_t i = 0; i < side->locals.count; i++)
    if (may_be(object, side->locals.items[i])) publish(side, side->locals.items[i], escape);
}

static void hold(irv_side *side, irv_term holder, irv_local *held) {
  if (may_hold(irv_enc_is_outer(holder))) publish(side, held, true);
  for (size_t i = 0; i < side->locals.count; i++) {
    const irv_holding holding = {side->locals.items[i], held};
    bool is_new = may_be(holder, holding.holder);
    for (size_t j = 0; is_new && j < side->holdings.count; j++)
      is_new = memcmp(&side->holdings.items[j], &holding, sizeof holding) != 0;
    if (is_new) IRV_PUSH(side->holdings, holding);
  }
}

void irv_enc_note_held(irv_side *side, irv_term holder, irv_term held) {
  for (size_t i = 0; i < side->locals.count; i++)
    if (may_be(held, side->locals.items[i])) hold(side, holder, side->locals.items[i]);
}

void irv_enc_note_copy(irv_side *side, irv_term holder, irv_term from) {
  for (size_t i = 0, count = side->holdings.count; i < count; i++)
    if (may_be(from, side->holdings.items[i].holder))
      hold(side, holder, side->holdings.items[i].held);
}

void irv_enc_spread_escapes(irv_side *side, irv_term holder) {
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < side->holdings.count; i++) {
      const irv_holding holding = side->holdings.items[i];
      if (holding.held->escaped) continue;
      if (!holding.holder->escaped && !(holder && may_be(holder, holding.holder))) continue;
      publish(side, holding.held, true);
      changed = true;
    }
  }
}

bool irv_enc_may_be_shared(const irv_side *side, irv_term object) {
  bool may = may_hold(irv_enc_is_outer(object));
  for (size_t i = 0; !may && i < side->locals.count; i++)
    may = side->locals.items[i]->escaped && may_be(object, side->locals.items[i]);
  return may;
}

irv_term irv_enc_public_object(irv_side *side, irv_term object) {
  irv_term result = object;
  for (size_t i = 0; i < side->locals.count; i++) {
    const irv_local *local = side->locals.items[i];
    if (!may_be(object, local)) continue;
    // One that is not public equals nothing on the other side.
    const irv_term unique = plus(local->object, side->is_target ? IRV_MAX_OBJECTS : 0);
    result = irv_bv_ite(irv_bv_eq(object, local->object),
                        local->public_object ? local->public_object : unique, result);
  }
  return result;
}

irv_term irv_enc_private_object(irv_side *side, irv_term number, const bool *known, size_t count) {
  irv_term result = irv_bv_zext(irv_bv_extract(number, 0, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
  for (size_t i = 0; i < count; i++) {
    const irv_local *local = side->locals.items[i];
    if (known[i])
      result = irv_bv_ite(irv_bv_eq(number, local->public_object), local->object, result);
  }
  return result;
}
