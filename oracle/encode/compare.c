// Builds the formula that says how the target's run differs from the source's.
#include "ir/core/call.h"
#include "oracle/encode/problem.h"

// Up to these many bytes are compared one by one; more are compared at an unknown witness.
enum { MAX_STORED_BYTES = 1024, MAX_LOCAL_BYTES = 64 };

typedef struct judge {
  irv_problem *problem;
  irv_side *source, *target;
  bool at_witness;
} judge;

static void hint(const judge *j, irv_term source, irv_term target) {
  if (source == target || !j->source->choices.count) return;
  if (j->at_witness)
    IRV_PUSH(j->problem->witness_hints, (irv_hint){source, target});
  else
    IRV_PUSH(j->problem->hints, (irv_hint){source, target});
}

static irv_term same_object(const judge *j, irv_term source, irv_term target) {
  return irv_bv_eq(irv_enc_public_object(j->source, source),
                   irv_enc_public_object(j->target, target));
}

// Says whether, at one address, the target's pointer may access all that the source's may.
static irv_term reaches_as_far(const judge *j, irv_sym source, irv_sym target, irv_term address) {
  irv_term enough =
      either(same_object(j, source.object, target.object), irv_bv_is_zero(source.object));
  if (irv_term_is_true(enough)) return enough;
  if (!irv_enc_null_is_valid(j->source, source.type))
    enough = either(enough, irv_bv_is_zero(address));
  return enough;
}

static irv_term scalar_refines(const judge *j, irv_sym source, irv_sym target) {
  const irv_term a = source.object ? irv_enc_address(j->source, source) : source.bits;
  const irv_term b = target.object ? irv_enc_address(j->target, target) : target.bits;
  hint(j, a, b);
  irv_term same = irv_bv_eq(a, b);
  if (source.object) same = both(same, reaches_as_far(j, source, target, a));
  return either(source.poison, but_not(same, target.poison));
}

static irv_term value_refines(const judge *j, irv_syms source, irv_syms target) {
  irv_term all = j->source->yes;
  for (uint32_t i = 0; i < source.count; i++)
    all = both(all, scalar_refines(j, source.at[i], target.at[i]));
  return all;
}

static irv_term byte_refines(const judge *j, irv_sym_byte source, irv_sym_byte target) {
  hint(j, source.bits, target.bits);
  const irv_term bad_bits =
      but_not(either(irv_bv_xor(source.bits, target.bits),
                     either(target.poison_bits, irv_bv_sext(target.poison, 8))),
              source.poison_bits);
  const bool is_whole =
      irv_term_is_zero(source.poison_bits) && irv_term_is_zero(target.poison_bits);
  const irv_term same = is_whole ? but_not(irv_bv_eq(source.bits, target.bits), target.poison)
                                 : irv_bv_is_zero(bad_bits);
  const irv_term is_number_byte =
      either(irv_bv_is_zero(source.object), is_number(source.object, IRV_OBJECT_NUMBER));
  return either(source.poison,
                both(same, either(is_number_byte,
                                  same_object(j, source.object,
                                              irv_enc_object_of_bytes(j->target, target.object)))));
}

// The two memories at one symbolic state. With a `reader`, only what that call reads is compared.
typedef struct memories {
  const irv_store_chain *source, *target;
  const irv_sym_call *reader;
} memories;

static irv_term is_seen(const judge *j, const memories *m, irv_term object) {
  const irv_term read = m->reader
                            ? irv_enc_call_touches(j->source, m->reader, object, IRV_ACCESS_READ)
                            : j->source->yes;
  return may_hold(read) ? both(read, irv_enc_is_alive(j->source, m->source, object)) : read;
}

static irv_term bytes_refine(const judge *j, const memories *m, irv_place source, irv_place target,
                             uint64_t count) {
  irv_term all = j->source->yes;
  for (uint64_t i = 0; i < count; i++)
    all = both(all, byte_refines(j, irv_enc_read(j->source, m->source, source, i),
                                 irv_enc_read(j->target, m->target, target, i)));
  return all;
}

static irv_place witness(const judge *j) {
  irv_problem *problem = j->problem;
  if (!problem->witness[0]) {
    problem->witness[0] = irv_bv_var(problem->graph, IRV_OUTER_OBJECT_BITS);
    problem->witness[1] = irv_bv_var(problem->graph, problem->address_bits);
  }
  return (irv_place){irv_bv_zext(problem->witness[0], IRV_OBJECT_BITS), problem->witness[1],
                     .align = 1};
}

static irv_term refines_at_witness(judge j, const memories *m, irv_place source, irv_place target) {
  j.at_witness = true;
  const irv_term refines = bytes_refine(&j, m, source, target, 1);
  if (irv_term_is_true(refines)) return refines;
  IRV_PUSH(j.problem->witnessed, refines);
  return irv_bv_implies(
      irv_enc_in_bounds(j.source, source.object, source.offset, number_like(source.offset, 1)),
      refines);
}

static bool needs_witness(const judge *j) {
  uint64_t bytes = 0;
  for (const irv_side *side = j->source; side <= j->target; side++) {
    if (side->writes_widely) return true;
    for (size_t i = 0; i < side->stores.count; i++)
      if (may_hold(irv_enc_is_outer(side->stores.items[i].place.object)))
        bytes += side->stores.items[i].size;
  }
  return bytes > MAX_STORED_BYTES;
}

static irv_term outer_memory_refines(const judge *j, const memories *m) {
  irv_term all = j->source->yes;
  if (j->source->frees || j->target->frees) {
    const irv_term object = witness(j).object;
    all = irv_bv_eq(irv_enc_is_alive(j->source, m->source, object),
                    irv_enc_is_alive(j->target, m->target, object));
    IRV_PUSH(j->problem->witnessed, all);
  }
  if (needs_witness(j)) {
    const irv_place at = witness(j);
    const irv_term seen = is_seen(j, m, at.object);
    return may_hold(seen) ? both(all, irv_bv_implies(seen, refines_at_witness(*j, m, at, at)))
                          : all;
  }
  for (const irv_side *side = j->source; side <= j->target; side++) {
    for (size_t i = 0; i < side->stores.count; i++) {
      const irv_sym_store *store = &side->stores.items[i];
      irv_place at = store->place;
      const irv_term applies = both(store->reached, irv_enc_is_outer(at.object));
      if (!may_hold(applies)) continue;
      at.object = irv_bv_zext(irv_bv_extract(at.object, 0, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
      all = both(all, irv_bv_implies(both(applies, is_seen(j, m, at.object)),
                                     bytes_refine(j, m, at, at, store->size)));
    }
  }
  return all;
}

static irv_term local_refines(const judge *j, const memories *m, const irv_local *local) {
  const irv_term seen = is_seen(j, m, local->object);
  const irv_local *partner = local->partner;
  irv_term needed = irv_enc_is_alive(j->source, m->source, local->object);
  if (m->reader)
    needed = both(needed,
                  irv_enc_call_touches(j->source, m->reader, local->object, IRV_ACCESS_READ_WRITE));
  const irv_term lives =
      irv_bv_implies(needed, irv_enc_is_alive(j->target, m->target, partner->object));
  if (!may_hold(seen)) return lives;
  irv_place source = {local->object, number_like(local->size, 0), .align = local->align};
  irv_place target = {partner->object, source.offset, .align = partner->align};
  irv_term same = NULL;
  if (irv_term_is_const(local->size) && irv_term_uint(local->size) <= MAX_LOCAL_BYTES) {
    same = bytes_refine(j, m, source, target, irv_term_uint(local->size));
  } else {
    source.offset = target.offset = witness(j).offset;
    source.align = target.align = 1;
    same = refines_at_witness(*j, m, source, target);
  }
  return both(lives, irv_bv_implies(seen, same));
}

// A public local without a partner needs no look: some pointer to it has no match.
static irv_term memory_refines(const judge *j, const memories *m) {
  irv_term all = outer_memory_refines(j, m);
  for (size_t i = 0; i < j->source->locals.count; i++) {
    const irv_local *local = j->source->locals.items[i];
    if (local->partner && (m->reader || local->escaped))
      all = both(all, local_refines(j, m, local));
  }
  return all;
}

// Says whether each public local of the target's is as large as the source's, and may stand for it.
static irv_term partners_fit(const judge *j) {
  irv_term all = j->source->yes;
  for (size_t i = 0; i < j->source->births.count; i++) {
    const irv_sym_birth *birth = &j->source->births.items[i];
    const irv_local *partner = birth->local->partner;
    if (!partner) continue;
    // Whoever frees an allocation may have to tell its size and alignment again.
    const irv_term fits = !partner->on_heap ? irv_bv_ule(birth->local->size, partner->size)
                          : birth->local->asked_align == partner->asked_align
                              ? irv_bv_eq(birth->local->size, partner->size)
                              : j->source->no;
    all = both(all, irv_bv_implies(birth->state.reached, fits));
  }
  return all;
}

static irv_term event_refines(const judge *j, const irv_sym_call *source,
                              const irv_sym_call *target) {
  if (!irv_enc_same_call_shape(source, target)) return j->source->no;
  irv_term all =
      source->callee.type ? irv_bv_eq(source->callee.bits, target->callee.bits) : j->source->yes;
  for (uint32_t i = 0; i < source->num_arguments; i++) {
    const irv_sym_argument *a = &source->arguments[i], *b = &target->arguments[i];
    all = both(all, value_refines(j, a->value, b->value));
    for (uint64_t k = 0; k < a->copy_size; k++)
      all = both(all, byte_refines(j, a->copy[k], b->copy[k]));
  }
  if (!may_hold(all) ||
      !(irv_inst_is_call(source->site.inst) || may_hold(source->reads[IRV_MEMORY_OTHER])))
    return all;
  return both(all,
              memory_refines(j, &(memories){source->store_chain, target->store_chain, source}));
}

static irv_term events_refine(const judge *j) {
  irv_term all = j->source->yes;
  for (size_t s = 0; s < j->source->calls.count; s++) {
    const irv_sym_call *source = j->source->calls.items[s];
    for (size_t t = 0; source->is_event && t < j->target->calls.count && !j->problem->refusal;
         t++) {
      const irv_sym_call *target = j->target->calls.items[t];
      const irv_term same_turn = irv_bv_eq(source->outcome, target->outcome);
      if (!may_hold(same_turn)) continue;
      irv_enc_tick(j->target);
      const irv_term together = both(same_turn, both(source->reached, target->reached));
      if (may_hold(together))
        all = both(all, irv_bv_implies(together, event_refines(j, source, target)));
    }
  }
  return all;
}

static irv_term final_events(const irv_side *side) {
  return irv_bv_ite(side->halted.reached, side->halted.events,
                    irv_bv_ite(side->unwound.reached, side->unwound.events, side->returned.events));
}

static irv_term ending_refines(const judge *j) {
  const irv_side *source = j->source, *target = j->target;
  irv_term all = irv_bv_eq(final_events(source), final_events(target));
  const irv_sym_state *const ends[][2] = {{&source->returned, &target->returned},
                                          {&source->unwound, &target->unwound}};
  for (size_t i = 0; i < IRV_COUNT_OF(ends); i++) {
    const irv_sym_state *a = ends[i][0], *b = ends[i][1];
    all = both(all, irv_bv_eq(a->reached, b->reached));
    if (!may_hold(both(a->reached, b->reached))) continue;
    irv_term same = i ? source->yes : value_refines(j, source->result, target->result);
    same = both(same, memory_refines(j, &(memories){a->store_chain, b->store_chain}));
    all = both(all, irv_bv_implies(a->reached, same));
  }
  return all;
}

static void hint_stores(const judge *j) {
  if (!j->source->choices.count || j->source->stores.count * j->target->stores.count > 10000)
    return;
  for (size_t s = 0; s < j->source->stores.count; s++) {
    for (size_t t = 0; t < j->target->stores.count; t++) {
      const irv_sym_store *a = &j->source->stores.items[s], *b = &j->target->stores.items[t];
      if (a->place.offset != b->place.offset || a->value.count != b->value.count) continue;
      for (uint32_t i = 0; i < a->value.count; i++)
        if (a->value.at[i].bits->width == b->value.at[i].bits->width)
          hint(j, a->value.at[i].bits, b->value.at[i].bits);
    }
  }
}

// An undef that the target shows may be looked at twice, and the source must then match both looks
// with the same frozen values. Returns `matches` with that second look, where it can matter.
static irv_term look_twice(const judge *j, irv_term matches) {
  irv_problem *problem = j->problem;
  if (!irv_enc_is_live(j->source, matches)) return matches;
  irv_term_list variables = {0};
  irv_map present = {0}, second = {0};
  irv_term_collect_vars(matches, &variables);
  for (size_t i = 0; i < variables.count; i++) irv_map_add(&present, variables.items[i]);
  bool has[2] = {false, false};
  for (irv_side *side = j->source; side <= j->target; side++) {
    for (size_t i = 0; i < side->choices.count; i++) {
      const irv_choice *choice = side->choices.items[i];
      if (choice->kind != IRV_CHOICE_ADDRESS && choice->kind != IRV_CHOICE_ARGUMENT &&
          choice->live == side->is_target && irv_map_find(&present, choice->variable))
        has[side->is_target] = true;
    }
  }
  for (irv_side *side = j->source; has[0] && has[1] && side <= j->target; side++) {
    for (size_t i = 0, count = side->choices.count; i < count; i++) {
      const irv_choice *choice = side->choices.items[i];
      if (choice->live && irv_map_find(&present, choice->variable))
        irv_term_map_put(&second, choice->variable,
                         irv_enc_renew_term(side, choice->variable, false));
    }
  }
  if (second.count) {
    matches = both(matches, irv_term_substitute(matches, &second));
    for (size_t i = 0, count = problem->hints.count; i < count; i++)
      hint(j, irv_term_substitute(problem->hints.items[i].source, &second),
           irv_term_substitute(problem->hints.items[i].target, &second));
    for (size_t i = 0, count = problem->witnessed.count; i < count; i++) {
      const irv_term again = irv_term_substitute(problem->witnessed.items[i], &second);
      IRV_PUSH(problem->witnessed, again);
    }
  }
  IRV_VEC_FREE(variables);
  irv_map_free(&present);
  irv_map_free(&second);
  return matches;
}

void irv_enc_compare(irv_problem *problem) {
  const judge j = {problem, &problem->sides[IRV_SOURCE_SIDE], &problem->sides[IRV_TARGET_SIDE]};
  problem->comparing = true;

  hint_stores(&j);
  irv_term matches = ending_refines(&j);
  matches = both(matches, events_refine(&j));
  matches = look_twice(&j, both(matches, partners_fit(&j)));
  matches = but_not(matches, irv_enc_adds_stores(j.source, j.target));
  matches = but_not(matches, irv_enc_reads_too_late(j.source, j.target));

  irv_enc_check_families(j.source, j.target);
  irv_enc_check_aliasing(j.source, j.target);
  problem->claims_more = irv_enc_claims_too_much(j.source, j.target);
  if (may_hold(irv_bv_not(problem->claims_more))) irv_enc_check_unordered(j.source, j.target);
  const irv_term target_undefined = either(j.target->undefined, problem->claims_more);
  const irv_term defined = irv_bv_not(j.source->undefined);
  const irv_term cut_off = either(j.source->cut_off, j.target->cut_off);
  problem->differs = both(but_not(defined, j.source->cut_off),
                          either(target_undefined, irv_bv_not(either(j.target->cut_off, matches))));
  problem->in_bound = but_not(defined, cut_off);
  problem->leaves_bound = both(defined, cut_off);
}
