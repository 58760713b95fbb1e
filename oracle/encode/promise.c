#include "ir/core/call.h"
#include "oracle/encode/problem.h"
#include "oracle/model/aliasing.h"
#include "oracle/model/library.h"

enum { MAX_ACCESSES = 600 };

#define FOR_EACH_PROMISE(promise, side, first) \
  for (const irv_promise *promise = (side)->promises.items + (first); \
       promise < (side)->promises.items + (side)->promises.count; promise++)

static uint32_t new_bit(irv_side *side) {
  const uint32_t bit = ~side->used_bits & (side->used_bits + 1);
  if (!bit) irv_enc_too_large(side, "pointer arguments with attributes");
  side->used_bits |= bit;
  return bit;
}

static void add_provenance(irv_side *side, irv_syms *value, uint32_t bit) {
  *value = irv_enc_copy(side, *value);
  for (irv_sym *x = value->at; x < value->at + value->count; x++)
    if (x->provenance) x->provenance = either(x->provenance, number_like(x->provenance, bit));
}

irv_term irv_enc_is_based_on(irv_term provenance, uint32_t bit) {
  return is_nonzero(both(provenance, number_like(provenance, bit)));
}

bool irv_enc_is_new_promise(const irv_side *side, const irv_promise *promise, irv_attr_kind kind) {
  const irv_attr *made = irv_attr_find(promise->attrs, kind);
  const irv_attr *inherited = irv_attr_find(promise->inherited, kind);
  return side->is_target && made && !(inherited && irv_attr_equal(made, inherited));
}

static const irv_attr_kind argument_promises[] = {
    IRV_ATTR_READNONE,       IRV_ATTR_READONLY,       IRV_ATTR_WRITEONLY,
    IRV_ATTR_NOALIAS,        IRV_ATTR_CAPTURES,       IRV_ATTR_NOFREE,
    IRV_ATTR_DEAD_ON_RETURN, IRV_ATTR_DEAD_ON_UNWIND, IRV_ATTR_INITIALIZES};

static irv_promise blank_promise(const irv_side *side) {
  return (irv_promise){.first_local = side->locals.count, .first_access = side->accesses.count};
}

static void note_argument_bit(irv_side *side, irv_promise *promise, uint32_t index) {
  const irv_side *source = &side->problem->sides[IRV_SOURCE_SIDE];
  IRV_PUSH(side->argument_bits, promise->bit);
  if (index < source->argument_bits.count) promise->source_bit = source->argument_bits.items[index];
}

void irv_enc_make_promises(irv_side *side, const irv_attr_list *attrs,
                           const irv_attr_list *inherited, irv_syms *arguments, uint32_t count) {
  irv_promise whole = blank_promise(side);
  whole.of_function = true;
  whole.attrs = irv_attrs_of_function(attrs);
  whole.inherited = irv_attrs_of_function(inherited);
  if (irv_attr_has(whole.attrs, IRV_ATTR_MEMORY)) whole.bit = new_bit(side);
  if (whole.attrs) IRV_PUSH(side->promises, whole);
  for (uint32_t i = 0; whole.attrs && i < whole.attrs->count; i++) {
    const irv_attr_kind kind = whole.attrs->items[i].kind;
    if (irv_attr_meaning_of(kind) == IRV_MEANS_UNCHECKED &&
        irv_enc_is_new_promise(side, &whole, kind))
      irv_enc_unmodelled(side, irv_attr_kinds[kind].name);
  }
  for (uint32_t i = 0; i < count; i++) {
    irv_promise one = blank_promise(side);
    one.attrs = irv_attrs_of_parameter(attrs, i);
    one.inherited = irv_attrs_of_parameter(inherited, i);
    if (side->is_target && irv_attr_has(one.attrs, IRV_ATTR_INITIALIZES))
      irv_enc_promise_initializes(side, &one, arguments[i]);
    if (irv_enc_is_new_promise(side, &one, IRV_ATTR_CAPTURES))
      one.is_null = arguments[i].count == 1 ? irv_enc_is_null(side, *arguments[i].at) : side->no;
    for (size_t k = 0; !one.bit && k < IRV_COUNT_OF(argument_promises); k++)
      if (irv_attr_has(one.attrs, argument_promises[k])) one.bit = new_bit(side);
    if (!side->stack.count && attrs) note_argument_bit(side, &one, i);
    if (one.bit) IRV_PUSH(side->promises, one);
    if (!(one.bit | whole.bit)) continue;
    side->problem->inexact = true;
    add_provenance(side, &arguments[i], one.bit | whole.bit);
  }
}

void irv_enc_promise_tail(irv_side *side) {
  irv_promise promise = blank_promise(side);
  promise.tail_call = side->site.inst;
  promise.caller_locals = side->frame_locals;
  IRV_PUSH(side->promises, promise);
}

irv_syms irv_enc_end_promises(irv_side *side, size_t first, irv_syms result) {
  uint32_t provenance = 0;
  FOR_EACH_PROMISE(promise, side, first) provenance |= promise->bit;
  side->promises.count = first;
  if (!provenance) return result;
  side->used_bits &= ~(provenance & ~(side->stored_provenance | side->lost_provenance));
  result = irv_enc_copy(side, result);
  for (irv_sym *x = result.at; x < result.at + result.count; x++)
    if (x->provenance)
      x->provenance = but_not(x->provenance, number_like(x->provenance, provenance));
  return result;
}

// Says whether an object existed before the promise was made.
static irv_term is_older(const irv_promise *promise, irv_term object) {
  return is_below(object, IRV_OBJECT_LOCAL + promise->first_local);
}

// Says whether an access that `allowed` does not cover is undefined behaviour. A read of write-only
// memory is not, but may give poison: the target is let off one only if the source has one too.
static bool is_forbidden(irv_side *side, irv_access allowed, irv_access access, bool is_new) {
  if (!(access & ~allowed)) return false;
  if (allowed != IRV_ACCESS_WRITE) return true;
  side->problem->inexact = true;
  if (!side->is_target) side->reads_write_only = true;
  return side->is_target && (is_new || !side->problem->sides[IRV_SOURCE_SIDE].reads_write_only);
}

static irv_term breaks_effects(irv_side *side, const irv_promise *promise, irv_place place,
                               irv_access access) {
  const irv_memory_effects effects = irv_attr_effects(promise->attrs);
  irv_term seen = is_older(promise, place.object);
  const irv_term is_wild = irv_bv_bool(side->graph, side->lost_provenance & promise->bit);
  const bool is_new = irv_enc_is_new_promise(side, promise, IRV_ATTR_MEMORY);
  // To read a constant is no effect. A new promise must hold whatever the environment's objects
  // are.
  if (access == IRV_ACCESS_READ && (!is_new || irv_enc_global_at(side, place.object)))
    seen = both(seen, irv_enc_is_writable(side, place.object));
  if (!may_hold(seen) || (side->site.inst && irv_loads_constant(&side->site.inst->value)))
    return side->no;
  const irv_term argument =
      irv_bv_bool(side->graph,
                  is_forbidden(side, irv_effects_at(effects, IRV_MEMORY_ARGUMENT), access, is_new));
  irv_term other = irv_bv_bool(
      side->graph, is_forbidden(side, irv_effects_at(effects, IRV_MEMORY_OTHER), access, is_new));
  const irv_sym_global *global = irv_enc_global_at(side, place.object);
  if (irv_may_be_errno(global ? global->of[side->is_target] : NULL) &&
      irv_effects_at(effects, IRV_MEMORY_ERRNO) != irv_effects_at(effects, IRV_MEMORY_OTHER)) {
    const irv_term as_errno = irv_bv_bool(
        side->graph, is_forbidden(side, irv_effects_at(effects, IRV_MEMORY_ERRNO), access, is_new));
    side->problem->inexact = true;
    other = irv_bv_ite(irv_enc_is_outer(place.object),
                       (side->is_target ? either : both)(as_errno, other), other);
  }
  // A pointer without the bit may still be based on an argument that got out.
  other = irv_bv_ite(is_wild, (is_new ? either : both)(argument, other), other);
  return both(seen,
              irv_bv_ite(irv_enc_is_based_on(place.provenance, promise->bit), argument, other));
}

static irv_term breaks_argument(irv_side *side, const irv_promise *promise, irv_place place,
                                irv_access access) {
  static const struct {
    irv_attr_kind kind;
    irv_access allowed;
  } rules[] = {{IRV_ATTR_READNONE, IRV_ACCESS_NONE},
               {IRV_ATTR_READONLY, IRV_ACCESS_READ},
               {IRV_ATTR_WRITEONLY, IRV_ACCESS_WRITE},
               {IRV_ATTR_INITIALIZES, IRV_ACCESS_WRITE}};
  const irv_term based = irv_enc_is_based_on(place.provenance, promise->bit);
  for (size_t i = 0; i < IRV_COUNT_OF(rules); i++) {
    if (!irv_attr_has(promise->attrs, rules[i].kind)) continue;
    const bool is_new = irv_enc_is_new_promise(side, promise, rules[i].kind);
    const bool is_lost = is_new && side->lost_provenance & promise->bit;
    if ((is_lost || may_hold(based)) && is_forbidden(side, rules[i].allowed, access, is_new))
      return is_lost ? is_older(promise, place.object) : based;
  }
  return side->no;
}

void irv_enc_check_access(irv_side *side, irv_term condition, irv_place place, irv_access access) {
  if (!may_hold(condition)) return;
  FOR_EACH_PROMISE(promise, side, 0) {
    irv_term broken = side->no;
    if (promise->tail_call)
      broken = both(irv_enc_is_on_stack(side, place.object),
                    but_not(is_older(promise, place.object),
                            is_below(place.object, IRV_OBJECT_LOCAL + promise->caller_locals)));
    else if (promise->bit)
      broken =
          (promise->of_function ? breaks_effects : breaks_argument)(side, promise, place, access);
    // The variable arguments then lie somewhere in the environment.
    if (promise->tail_call && side->is_target && side->shares_variadic &&
        irv_inst_intrinsic(promise->tail_call) != IRV_INTRINSIC_VA_END)
      broken = either(broken, irv_enc_is_outer(place.object));
    irv_enc_undefined_if(side, both(condition, broken));
  }
}

static void check_noalias(irv_side *side, const irv_promise *promise, irv_sym_access now) {
  if (side->lost_provenance & promise->bit &&
      !irv_enc_is_new_promise(side, promise, IRV_ATTR_NOALIAS))
    return;
  for (size_t i = promise->first_access; i < side->accesses.count; i++) {
    const irv_sym_access then = side->accesses.items[i];
    if (!((now.access | then.access) & IRV_ACCESS_WRITE)) continue;
    const irv_term apart =
        irv_enc_is_based_on(irv_bv_xor(now.place.provenance, then.place.provenance), promise->bit);
    if (may_hold(apart)) irv_enc_undefined_if(side, both(apart, irv_enc_overlap(now, then)));
  }
}

// Says whether an access is neither an event nor of an object that only this thread knows.
static bool may_race(const irv_side *side, irv_sym_access access) {
  const irv_local *local = irv_enc_local_at(side, access.place.object);
  const irv_inst *inst = side->site.inst;
  return (!local || local->escaped) &&
         (!access.is_special || (inst && inst->op.ordering == IRV_ORDER_UNORDERED));
}

void irv_enc_note_access(irv_side *side, irv_sym_access access) {
  irv_enc_check_access(side, side->yes, access.place, access.access);
  irv_enc_note_claims(side, access);
  if (access.access & IRV_ACCESS_WRITE && irv_enc_may_be_shared(side, access.place.object))
    IRV_PUSH(side->writes, (irv_sym_write){access, side->now.events});
  if (side->has_released && may_race(side, access))
    IRV_PUSH(side->late_accesses, (irv_sym_write){access, side->now.events});
  irv_enc_keep_access(side, access);
}

void irv_enc_keep_access(irv_side *side, irv_sym_access access) {
  bool needed = false;
  FOR_EACH_PROMISE(promise, side, 0) {
    if (promise->of_function) continue;
    const bool noalias = irv_attr_has(promise->attrs, IRV_ATTR_NOALIAS);
    if (noalias) check_noalias(side, promise, access);
    if (promise->start.object) irv_enc_check_early_access(side, promise, access);
    needed = needed || noalias || promise->start.object ||
             irv_attr_has(promise->attrs, IRV_ATTR_DEAD_ON_RETURN) ||
             irv_attr_has(promise->attrs, IRV_ATTR_DEAD_ON_UNWIND);
  }
  if (needed) IRV_PUSH(side->accesses, access);
  if (side->accesses.count > MAX_ACCESSES) irv_enc_too_large(side, "accesses under noalias");
}

// Says whether a capture of `components` is to count as breaking a promise that allows `allowed`.
static bool breaks_captures(const irv_side *side, const irv_promise *promise, uint64_t allowed,
                            unsigned components, bool certain) {
  if (!irv_attr_has(promise->attrs, IRV_ATTR_CAPTURES) || !(components & ~allowed)) return false;
  return (certain && !allowed) || irv_enc_is_new_promise(side, promise, IRV_ATTR_CAPTURES);
}

void irv_enc_note_capture(irv_side *side, irv_term condition, irv_term provenance,
                          unsigned components, bool certain) {
  if (!may_hold(condition) || irv_term_is_zero(provenance)) return;
  if (components & IRV_CAPTURE_PROVENANCE) side->lost_provenance |= (uint32_t)~provenance->zeros;
  FOR_EACH_PROMISE(promise, side, 0) {
    const uint64_t allowed = irv_attr_number(promise->attrs, IRV_ATTR_CAPTURES) & IRV_CAPTURE_ALL;
    if (breaks_captures(side, promise, allowed, components, certain))
      irv_enc_undefined_if(side, both(condition, irv_enc_is_based_on(provenance, promise->bit)));
  }
}

void irv_enc_note_null_test(irv_side *side, irv_term condition, irv_sym pointer) {
  FOR_EACH_PROMISE(promise, side, 0) {
    const uint64_t allowed = irv_attr_number(promise->attrs, IRV_ATTR_CAPTURES);
    if (!promise->is_null || (allowed & IRV_CAPTURE_ADDRESS) != IRV_CAPTURE_ADDRESS_IS_NULL)
      continue;
    const irv_term is_tested = but_not(
        both(condition, irv_enc_is_based_on(pointer.provenance, promise->bit)), pointer.poison);
    if (may_hold(is_tested))
      irv_enc_undefined_if(
          side, both(is_tested, but_not(irv_enc_is_null(side, pointer), promise->is_null)));
  }
}

void irv_enc_break_promise(irv_side *side, irv_attr_kind kind, irv_term condition) {
  FOR_EACH_PROMISE(promise, side, 0) {
    if (promise->of_function && irv_attr_has(promise->attrs, kind))
      irv_enc_undefined_if(side, condition);
  }
}

// Says whether callees may know an allocation that was made since the promise.
static bool shares_own_allocation(const irv_side *side, const irv_promise *promise) {
  for (size_t i = promise->first_local; i < side->locals.count; i++)
    if (side->locals.items[i]->on_heap && side->locals.items[i]->public_object) return true;
  return false;
}

void irv_enc_check_callee_frees(irv_side *side, irv_term condition) {
  FOR_EACH_PROMISE(promise, side, 0) {
    if (promise->of_function && irv_attr_has(promise->attrs, IRV_ATTR_NOFREE) &&
        (irv_enc_is_new_promise(side, promise, IRV_ATTR_NOFREE) ||
         !shares_own_allocation(side, promise)))
      irv_enc_undefined_if(side, condition);
  }
}

void irv_enc_check_foreign_write(irv_side *side, irv_term condition) {
  FOR_EACH_PROMISE(promise, side, 0) {
    if (irv_enc_is_new_promise(side, promise, IRV_ATTR_NOALIAS))
      irv_enc_undefined_if(side, condition);
  }
}

void irv_enc_check_hidden_effects(irv_side *side, irv_memory_place place) {
  FOR_EACH_PROMISE(promise, side, 0) {
    if (irv_enc_is_new_promise(side, promise, IRV_ATTR_MEMORY) &&
        irv_effects_at(irv_attr_effects(promise->attrs), place) != IRV_ACCESS_READ_WRITE)
      irv_enc_undefined_if(side, side->yes);
  }
}

void irv_enc_check_free(irv_side *side, irv_term condition, irv_place place) {
  irv_enc_check_access(side, condition, place, IRV_ACCESS_WRITE);
  FOR_EACH_PROMISE(promise, side, 0) {
    // A free writes all of its object, which other pointers may have accessed.
    if (irv_enc_is_new_promise(side, promise, IRV_ATTR_NOALIAS))
      irv_enc_undefined_if(side, both(condition, is_older(promise, place.object)));
    if (!irv_attr_has(promise->attrs, IRV_ATTR_NOFREE)) continue;
    irv_enc_undefined_if(
        side, both(condition, promise->of_function
                                  ? is_older(promise, place.object)
                                  : irv_enc_is_based_on(place.provenance, promise->bit)));
  }
}

// Checks what a call does to memory that it does not reach through its arguments.
static void check_call_effects(irv_side *side, const irv_promise *promise,
                               const irv_sym_call *call) {
  const irv_term touches = either(call->reads[IRV_MEMORY_OTHER], call->writes[IRV_MEMORY_OTHER]);
  bool own_escaped = false;
  for (size_t i = promise->tail_call ? promise->caller_locals : promise->first_local;
       i < call->num_locals; i++) {
    const irv_local *local = side->locals.items[i];
    own_escaped |= call->escaped[i];
    if (promise->tail_call && call->escaped[i] && !local->on_heap)
      irv_enc_undefined_if(side,
                           both(touches, irv_enc_side_effect(side, call, IRV_SIDE_EFFECT_USES_STACK,
                                                             irv_term_uint(local->public_object))));
  }
  if (promise->tail_call && side->shares_variadic)
    irv_enc_undefined_if(
        side, both(touches, irv_enc_side_effect(side, call, IRV_SIDE_EFFECT_USES_STACK, 0)));
  if (!promise->of_function) return;
  const irv_memory_effects effects = irv_attr_effects(promise->attrs);
  const bool is_new = irv_enc_is_new_promise(side, promise, IRV_ATTR_MEMORY);
  for (irv_memory_place at = IRV_MEMORY_INACCESSIBLE; at <= IRV_MEMORY_TARGET1; at++) {
    // The callee may mean the function's own locals, or its arguments, which is allowed.
    if (at == IRV_MEMORY_OTHER && !is_new && (own_escaped || side->lost_provenance & promise->bit))
      continue;
    const irv_access allowed = irv_effects_at(effects, at);
    if (may_hold(call->reads[at]) && is_forbidden(side, allowed, IRV_ACCESS_READ, is_new))
      irv_enc_undefined_if(side, call->reads[at]);
    if (!(allowed & IRV_ACCESS_WRITE)) irv_enc_undefined_if(side, call->writes[at]);
  }
}

// Says whether an argument has got out of the target, and never does of the source.
static bool is_newly_lost(const irv_side *side, const irv_promise *promise) {
  return side->is_target && promise->source_bit && side->lost_provenance & promise->bit &&
         !(side->problem->sides[IRV_SOURCE_SIDE].lost_provenance & promise->source_bit);
}

void irv_enc_check_call(irv_side *side, const irv_sym_call *call) {
  static const irv_attr_kind unchecked[] = {
      IRV_ATTR_NOALIAS,   IRV_ATTR_NOFREE,         IRV_ATTR_READNONE,      IRV_ATTR_READONLY,
      IRV_ATTR_WRITEONLY, IRV_ATTR_DEAD_ON_RETURN, IRV_ATTR_DEAD_ON_UNWIND};
  FOR_EACH_PROMISE(promise, side, 0) {
    check_call_effects(side, promise, call);
    if (promise->start.object) irv_enc_check_early_call(side, promise, call);
    if (promise->of_function) continue;
    // Unknown code may do anything with a pointer that got out, or that noalias rules out.
    for (size_t i = 0; i < IRV_COUNT_OF(unchecked); i++) {
      if (!irv_enc_is_new_promise(side, promise, unchecked[i]) &&
          !(irv_attr_has(promise->attrs, unchecked[i]) && is_newly_lost(side, promise)))
        continue;
      if (unchecked[i] == IRV_ATTR_NOFREE)
        irv_enc_undefined_if(side, call->frees);
      else if (unchecked[i] == IRV_ATTR_NOALIAS || unchecked[i] == IRV_ATTR_DEAD_ON_RETURN ||
               unchecked[i] == IRV_ATTR_DEAD_ON_UNWIND || side->lost_provenance & promise->bit)
        irv_enc_undefined_if(side, side->yes);
    }
  }
}

// Makes poison what was written through an argument whose memory is dead on the way out.
static void discard_writes(irv_side *side, const irv_promise *promise) {
  if (irv_attr_number(promise->attrs, IRV_ATTR_DEAD_ON_RETURN))
    irv_enc_refuse(side, "dead_on_return with a size");
  irv_sym_byte *poison = IRV_ENC_NEW(side, irv_sym_byte, 1);
  *poison = irv_enc_number_byte(side, irv_bv_uint(side->graph, 8, 0), side->yes);
  for (size_t i = promise->first_access; i < side->accesses.count; i++) {
    const irv_sym_access write = side->accesses.items[i];
    if (!(write.access & IRV_ACCESS_WRITE)) continue;
    const irv_term condition =
        both(write.reached, irv_enc_is_based_on(write.place.provenance, promise->bit));
    irv_enc_record(side,
                   (irv_store_chain){IRV_STORE_CHAIN_FILL, .count = 1, .condition = condition,
                                     .place = write.place, .size = write.size, .bytes = poison});
  }
}

// A pointer is captured if it is returned, or left in memory that outlives the function.
static void check_captures(irv_side *side, const irv_promise *promise, const irv_syms *result) {
  const uint64_t allowed = irv_attr_number(promise->attrs, IRV_ATTR_CAPTURES);
  if (result && breaks_captures(side, promise, allowed >> 4, IRV_CAPTURE_ALL, true))
    for (const irv_sym *x = result->at; x < result->at + result->count; x++)
      if (x->provenance)
        irv_enc_undefined_if(side,
                             but_not(irv_enc_is_based_on(x->provenance, promise->bit), x->poison));
  if (!(side->stored_provenance & promise->bit) ||
      !breaks_captures(side, promise, allowed & IRV_CAPTURE_ALL, IRV_CAPTURE_ALL, true))
    return;
  for (size_t i = 0; i < side->stores.count; i++) {
    const irv_sym_store store = side->stores.items[i];
    if (irv_enc_is_new_promise(side, promise, IRV_ATTR_CAPTURES)) {
      // Others may have read it from the heap or a local that they know, whatever is there now.
      const irv_term is_public =
          either(irv_enc_is_on_heap(side, store.place.object),
                 irv_bv_ule(irv_enc_object(side, IRV_OBJECT_PUBLIC),
                            irv_enc_public_object(side, store.place.object)));
      irv_enc_undefined_if(side, both(both(store.reached, is_public),
                                      irv_enc_is_based_on(store.provenance, promise->bit)));
    }
    const irv_term outlives = both(store.reached, is_older(promise, store.place.object));
    if (!may_hold(outlives)) continue;
    const irv_sym_byte byte = irv_enc_read(side, side->now.store_chain, store.place, 0);
    irv_enc_undefined_if(
        side,
        both(outlives, but_not(irv_enc_is_based_on(byte.provenance, promise->bit), byte.poison)));
  }
}

// These promises are checked by the bit alone, which a pointer that comes back does not have.
static void refuse_if_lost(irv_side *side, const irv_promise *promise) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_NOALIAS, IRV_ATTR_NOFREE, IRV_ATTR_DEAD_ON_RETURN,
                                        IRV_ATTR_DEAD_ON_UNWIND};
  if (promise->of_function || !(side->lost_provenance & promise->bit)) return;
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    if (irv_enc_is_new_promise(side, promise, kinds[i]))
      irv_enc_refuse(side, "an added %s on an argument that gets out",
                     irv_attr_kinds[kinds[i]].name);
}

void irv_enc_check_exit(irv_side *side, size_t first, const irv_syms *result) {
  if (!may_hold(side->now.reached)) return;
  FOR_EACH_PROMISE(promise, side, first) {
    const irv_attr_set *attrs = promise->attrs;
    if (irv_attr_has(attrs, result ? IRV_ATTR_NORETURN : IRV_ATTR_NOUNWIND))
      irv_enc_undefined_if(side, side->yes);
    check_captures(side, promise, result);
    refuse_if_lost(side, promise);
    if (result && promise->start.object) irv_enc_check_initialized(side, promise);
    if (irv_attr_has(attrs, IRV_ATTR_DEAD_ON_RETURN) ||
        (!result && irv_attr_has(attrs, IRV_ATTR_DEAD_ON_UNWIND)))
      discard_writes(side, promise);
  }
}
