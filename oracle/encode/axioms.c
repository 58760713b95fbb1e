#include "oracle/encode/axioms.h"

#include "oracle/model/library.h"

enum { MAX_KNOWN_CONSTANT = 128, COMFORTABLE_SIZE = 4096, COMFORTABLE_GAP = 1 << 16 };

// An object of the environment's, as a range of addresses.
typedef struct extent {
  irv_term object, low, high;
  const irv_sym_global *global;
} extent;

typedef IRV_VEC(extent) extent_list;

static bool may_lie_at_null(const irv_local *local) {
  const irv_inst *inst = local->site.inst;
  return inst && inst->op.code == IRV_OP_ALLOCA && inst->value.type->address_space;
}

static extent extent_of(irv_side *side, irv_term number) {
  const irv_term object = irv_bv_zext(number, IRV_OBJECT_BITS);
  return (extent){object, irv_enc_low(side, object), irv_enc_high(side, object),
                  irv_enc_global_at(side, object)};
}

static extent_list all_extents(irv_problem *problem) {
  irv_side *side = problem->sides;
  extent_list list = {0};
  for (size_t i = 0; i < problem->globals.count + problem->objects.count; i++) {
    const size_t globals = problem->globals.count;
    const extent next = extent_of(side, i < globals ? problem->globals.items[i]->object
                                                    : problem->objects.items[i - globals]);
    IRV_PUSH(list, next);
  }
  return list;
}

static irv_term is_well_formed(const irv_problem *problem, extent e) {
  const irv_term size = irv_bv_sub(e.high, e.low);
  irv_term holds = but_not(irv_bv_ule(e.low, e.high), irv_bv_sign(size));
  // Only in the default address space does no object lie at null.
  const irv_global *global = e.global ? e.global->of[!e.global->of[0]] : NULL;
  if (global && global->value.type->address_space) return holds;
  if (e.global) return both(holds, is_nonzero(e.low));
  if (!problem->null_may_be_valid)
    holds = both(holds, irv_bv_eq(irv_bv_is_zero(e.low), irv_bv_is_zero(e.high)));
  return both(holds, irv_bv_implies(irv_bv_is_zero(e.object), irv_bv_is_zero(e.high)));
}

// Returns that the unknown functions of objects agree with what is known of a global.
static irv_term describe_global(irv_side *side, extent e) {
  const irv_term number = irv_bv_extract(e.object, 0, IRV_OUTER_OBJECT_BITS);
  const struct {
    irv_unknown family;
    irv_term value;
  } known[] = {{IRV_UNKNOWN_LOW, e.low},
               {IRV_UNKNOWN_HIGH, e.high},
               {IRV_UNKNOWN_WRITABLE, irv_enc_is_writable(side, e.object)},
               {IRV_UNKNOWN_ON_HEAP, side->no},
               {IRV_UNKNOWN_ALIVE, side->yes}};
  irv_term all = side->yes;
  for (size_t i = 0; i < IRV_COUNT_OF(known); i++)
    all = both(all, irv_bv_eq(known[i].value, irv_enc_unknown(side, known[i].family, 0,
                                                              known[i].value->width, &number, 1)));
  return all;
}

irv_term irv_axioms_of_object(irv_problem *problem, irv_term number, bool described) {
  const extent e = extent_of(problem->sides, number);
  const irv_term holds = is_well_formed(problem, e);
  return described && e.global ? both(holds, describe_global(problem->sides, e)) : holds;
}

static bool is_used(const irv_map *used, irv_map *guess, extent e) {
  if (!used) return true;
  irv_term low = irv_term_substitute(e.low, guess);
  while (e.global && low->op == IRV_TERM_CONCAT) low = low->args[irv_term_is_const(low->args[0])];
  return irv_map_find(used, low) || irv_map_find(used, irv_term_substitute(e.high, guess));
}

irv_term irv_axioms_of_objects(irv_problem *problem, const irv_map *used, irv_map *guess) {
  irv_side *side = problem->sides;
  extent_list list = all_extents(problem);
  irv_term all = side->yes;
  bool any_unknown = !used;
  for (size_t i = list.count; i--;) {
    const extent e = list.items[i];
    const bool is_variable =
        e.global && e.global->of[!e.global->of[0]]->value.kind == IRV_VALUE_VARIABLE;
    if (!is_used(used, guess, e) && !(is_variable && any_unknown)) continue;
    all = both(all, is_well_formed(problem, e));
    if (!e.global)
      any_unknown = true;
    else if (any_unknown)
      all = both(all, describe_global(side, e));
  }
  IRV_VEC_FREE(list);
  return all;
}

static irv_term are_apart(irv_term low, irv_term high, irv_term other_low, irv_term other_high) {
  return either(either(irv_bv_ule(high, other_low), irv_bv_ule(other_high, low)),
                either(irv_bv_eq(low, high), irv_bv_eq(other_low, other_high)));
}

// Says whether the linker may give a global the address of another.
static bool may_merge(const irv_sym_global *entry) {
  return entry && entry->of[!entry->of[0]]->props.unnamed_addr == IRV_ADDRESS_UNNAMED;
}

static irv_term constant_contents(irv_problem *problem, extent e) {
  irv_side *side = &problem->sides[!e.global->of[0]];
  irv_term all = side->yes;
  if (!irv_term_is_const(e.global->size) || irv_term_uint(e.global->size) > MAX_KNOWN_CONSTANT)
    return all;
  irv_sym_byte byte;
  for (uint64_t i = 0; i < irv_term_uint(e.global->size); i++) {
    if (!irv_enc_constant_byte(side, (irv_place){e.object, e.low, .align = 1}, i, &byte)) break;
    if (!irv_term_is_const(byte.bits) || may_hold(byte.poison)) continue;
    const irv_sym_byte seen = irv_enc_entry_byte(side, e.object, plus(e.low, i));
    all = both(all, but_not(irv_bv_eq(seen.bits, byte.bits), seen.poison));
  }
  return all;
}

static irv_term owns_its_addresses(irv_problem *problem, extent e) {
  irv_side *side = problem->sides;
  irv_term all = side->yes;
  for (size_t i = 0; i < problem->wild_addresses.count && !may_merge(e.global); i++) {
    const irv_term address = problem->wild_addresses.items[i];
    const irv_term inside = both(both(irv_bv_ule(e.low, address), irv_bv_ult(address, e.high)),
                                 irv_enc_starts_alive(side, e.object));
    const irv_term owner =
        irv_enc_unknown(side, IRV_UNKNOWN_OWNER, 0, IRV_OUTER_OBJECT_BITS, &address, 1);
    all =
        both(all, irv_bv_implies(inside, irv_bv_eq(irv_bv_zext(owner, IRV_OBJECT_BITS), e.object)));
  }
  return all;
}

irv_term irv_axioms_of_layout(irv_problem *problem) {
  irv_side *side = problem->sides;
  extent_list list = all_extents(problem);
  irv_term all = side->yes;
  for (size_t i = 0; i < list.count; i++) {
    const extent a = list.items[i];
    all = both(all, owns_its_addresses(problem, a));
    if (a.global && problem->reads_entry && problem->objects.count)
      all = both(all, constant_contents(problem, a));
    for (size_t k = 0; k < i; k++) {
      const extent b = list.items[k];
      if (a.global && (may_merge(a.global) || may_merge(b.global))) continue;
      const irv_term coexist =
          both(irv_bv_ne(a.object, b.object),
               both(irv_enc_starts_alive(side, a.object), irv_enc_starts_alive(side, b.object)));
      all = both(all, irv_bv_implies(coexist, are_apart(a.low, a.high, b.low, b.high)));
    }
  }
  IRV_VEC_FREE(list);
  return all;
}

static irv_term calls_are_idle(const irv_side *side) {
  irv_term any = side->no;
  for (size_t i = 0; i < side->clobbers.count; i++)
    any = either(any, side->clobbers.items[i].happened);
  return irv_bv_not(any);
}

// Says whether a pointer from outside has no object, or lies in or near it.
static irv_term is_near_its_object(irv_side *side, irv_sym pointer) {
  if (!pointer.object) return side->yes;
  const irv_term offset =
      irv_bv_sub(irv_bv_resize(pointer.bits, side->problem->address_bits, false),
                 irv_enc_low(side, pointer.object));
  return either(irv_bv_is_zero(pointer.object),
                is_below(plus(offset, COMFORTABLE_SIZE), 3 * COMFORTABLE_SIZE));
}

static irv_term given_pointers_are_near(irv_problem *problem) {
  irv_term all = problem->sides->yes;
  for (size_t i = 0; i < problem->inputs.count; i++)
    all = both(all, is_near_its_object(problem->sides, problem->inputs.items[i].value));
  for (irv_side *side = problem->sides; side < problem->sides + 2; side++)
    for (size_t i = 0; i < side->calls.count; i++)
      if (side->calls.items[i]->result.count == 1)
        all = both(all, is_near_its_object(side, *side->calls.items[i]->result.at));
  return all;
}

irv_term irv_axioms_of_comfort(irv_problem *problem) {
  irv_side *side = problem->sides;
  irv_term all =
      but_not(both(calls_are_idle(side), calls_are_idle(side + 1)), problem->memory_is_short);
  all = both(all, both(problem->volatile_is_memory, given_pointers_are_near(problem)));
  if (problem->address_bits < 32) return both(all, irv_axioms_of_layout(problem));
  extent_list list = all_extents(problem);
  for (size_t i = 0; i < list.count; i++) {
    // Each object has a slot of its own, by its number.
    const extent e = list.items[i];
    const irv_term slot =
        irv_bv_mul(irv_bv_zext(e.object, e.low->width), number_like(e.low, COMFORTABLE_GAP));
    const irv_term size = irv_bv_sub(e.high, slot);
    const irv_term plain =
        both(irv_bv_eq(e.low, slot), is_below(size, e.global ? COMFORTABLE_GAP : COMFORTABLE_SIZE));
    all = both(all, both(plain, owns_its_addresses(problem, e)));
    // A library function that is unknown here may read its arguments in a run, where a function has
    // no bytes.
    const irv_value *global = e.global ? &e.global->of[!e.global->of[0]]->value : NULL;
    const bool is_library =
        side->calls.count && irv_as_function(global) && irv_is_library_name(global->name);
    for (size_t k = 0; is_library && k < problem->inputs.count; k++)
      if (problem->inputs.items[k].value.object)
        all = both(all, irv_bv_ne(problem->inputs.items[k].value.object, e.object));
    if (!e.global)
      all = both(all, irv_bv_eq(irv_bv_is_zero(size), irv_bv_is_zero(e.object)));
    else if (problem->reads_entry && problem->objects.count)
      all = both(all, constant_contents(problem, e));
  }
  IRV_VEC_FREE(list);
  return all;
}

typedef struct placer {
  irv_problem *problem;
  const irv_map *used;
  extent_list outer;
  irv_term required; // of the side's addresses
  irv_term granted;  // the part that a guess is sure to meet, as its addresses are its own
} placer;

static bool matters(const placer *p, const irv_side *side, const irv_local *local) {
  if (irv_map_find(p->used, local->address_choice)) return true;
  const irv_side *source = p->problem->sides;
  for (size_t i = 0; side->is_target && i < source->locals.count; i++)
    if (irv_map_find(p->used, source->locals.items[i]->address_choice) &&
        irv_guess_address(p->problem, source->locals.items[i]) == local)
      return true;
  return false;
}

static bool is_unpaired(const placer *p, const irv_side *side, const irv_local *local) {
  return !side->is_target && !irv_guess_address(p->problem, local);
}

static void require(placer *p, irv_term condition, bool granted) {
  p->required = both(p->required, condition);
  if (granted) p->granted = both(p->granted, condition);
}

static void place_birth(placer *p, irv_side *side, const irv_sym_birth *birth) {
  const irv_local *local = birth->local;
  const irv_term low = local->address, high = irv_bv_add(low, local->size);
  const bool unpaired = is_unpaired(p, side, local);
  irv_term fits = irv_bv_ule(low, high);
  for (size_t i = 0; i < p->outer.count; i++) {
    const extent e = p->outer.items[i];
    fits = both(fits, irv_bv_implies(irv_enc_is_alive(side, birth->state.store_chain, e.object),
                                     are_apart(low, high, e.low, e.high)));
  }
  require(p, irv_bv_implies(birth->state.reached, fits), unpaired);
  for (size_t i = 0; i < side->locals.count; i++) {
    const irv_local *other = side->locals.items[i];
    if (other == local || !matters(p, side, other)) continue;
    const irv_term coexist =
        both(birth->state.reached, irv_enc_is_alive(side, birth->state.store_chain, other->object));
    require(p,
            irv_bv_implies(coexist, are_apart(low, high, other->address,
                                              irv_bv_add(other->address, other->size))),
            unpaired || is_unpaired(p, side, other));
  }
}

static void place_side(placer *p, irv_side *side) {
  p->required = p->granted = side->yes;
  for (size_t i = 0; i < side->locals.count; i++) {
    const irv_local *local = side->locals.items[i];
    if (matters(p, side, local))
      if (!may_lie_at_null(local))
        require(p, is_nonzero(local->address), is_unpaired(p, side, local));
  }
  for (size_t i = 0; i < side->births.count; i++)
    if (matters(p, side, side->births.items[i].local)) place_birth(p, side, &side->births.items[i]);
}

irv_term irv_axioms_place_locals(irv_problem *problem, irv_term goal, const irv_map *used,
                                 irv_map *guess) {
  // One more object stands for all those that the functions never touch.
  if (!problem->bystander) {
    problem->bystander = irv_bv_var(problem->graph, IRV_OUTER_OBJECT_BITS);
    extent_of(problem->sides, problem->bystander);
  }
  placer p = {problem, used, all_extents(problem)};
  place_side(&p, &problem->sides[IRV_SOURCE_SIDE]);
  // There is room for the source's locals, which keeps its choice from being an empty one.
  goal = both(irv_term_substitute(p.granted, guess), irv_bv_implies(p.required, goal));
  place_side(&p, &problem->sides[IRV_TARGET_SIDE]);
  IRV_VEC_FREE(p.outer);
  return both(p.required, goal);
}
