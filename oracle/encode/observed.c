// Loads and stores, and the volatile and atomic accesses that the environment observes.
//
// Each of those is an event, and what it reads comes from outside. A release shows all the memory
// that other threads can reach, and at an acquire they may change any of it.
#include "ir/core/call.h"
#include "oracle/encode/problem.h"
#include "oracle/model/threads.h"

enum { MAX_VOLATILE_COPY = 64 };

// Says whether the environment can tell the present access from a plain one.
static bool is_observed(const irv_side *side, const irv_operation *op, irv_sym pointer) {
  if (op->flags & IRV_FLAG_VOLATILE) return true;
  const irv_local *local = irv_enc_local_at(side, pointer.object);
  const irv_sym_global *global = irv_enc_global_at(side, pointer.object);
  const irv_global *variable = global ? global->of[side->is_target] : NULL;
  return irv_is_ordered(op) && !(local && !local->escaped) &&
         !(variable && variable->props.is_constant);
}

static void check_volatile(irv_side *side, irv_sym pointer) {
  if (side->problem->rules.volatile_synchronises)
    irv_enc_break_promise(side, IRV_ATTR_NOSYNC, side->yes);
  irv_enc_check_hidden_effects(side, IRV_MEMORY_INACCESSIBLE);
  irv_enc_note_capture(side, side->yes, pointer.provenance, IRV_CAPTURE_ADDRESS, false);
}

// Makes the present access an event that shows `count` values.
static irv_sym_call *start_observing(irv_side *side, const irv_operation *op, const irv_syms *shown,
                                     uint32_t count) {
  if (op->flags & IRV_FLAG_VOLATILE) check_volatile(side, *shown->at);
  if (irv_synchronises(op)) irv_enc_break_promise(side, IRV_ATTR_NOSYNC, side->yes);
  if (op->code == IRV_OP_FENCE) irv_enc_check_hidden_effects(side, IRV_MEMORY_OTHER);
  irv_enc_spread_escapes(side, NULL);
  irv_sym_call *event = irv_enc_start_event(side, shown, count);
  if (op->code != IRV_OP_LOAD && irv_releases(op->ordering)) {
    event->reads[IRV_MEMORY_OTHER] = side->yes;
    side->has_released = true;
  }
  return event;
}

// A target may acquire where its source does not, and no thread may then write for it to see.
static void let_other_threads_write(irv_side *side, const irv_operation *op, irv_sym_call *event) {
  if (!irv_is_ordered(op) || op->code == IRV_OP_STORE) return;
  const irv_term writes =
      irv_enc_side_effect(side, event, IRV_SIDE_EFFECT_WRITES, IRV_MEMORY_OTHER);
  if (!irv_acquires(op->ordering) && !irv_acquires(op->failure_ordering)) {
    if (!side->is_target) irv_enc_undefined_if(side, writes);
    return;
  }
  event->writes[IRV_MEMORY_OTHER] = writes;
  irv_enc_check_foreign_write(side, writes);
  side->writes_widely = true;
  irv_enc_record(side, (irv_store_chain){IRV_STORE_CHAIN_CALL, .call = event});
}

// Does the reading of the present access, of `type`. It may give anything, so what memory holds is
// shown instead. The event is left for the caller to show more.
static irv_sym_call *observe_read(irv_side *side, const irv_step *step, const irv_type *type) {
  const irv_syms shown[3] = {step->operands[0]};
  const uint64_t size = irv_layout_store_size(side->problem->layout, type);
  const irv_place place = irv_enc_access(side, *shown->at, irv_enc_fixed_size(side, size),
                                         irv_align_bytes(step->op->align), IRV_ACCESS_READ);
  irv_sym_call *event = start_observing(side, step->op, shown, IRV_COUNT_OF(shown));
  irv_enc_show_bytes(side, event->arguments, place, size);
  side->lost_provenance |= side->stored_provenance;
  irv_enc_end_event(side, event, step->type, false);
  let_other_threads_write(side, step->op, event);
  if (step->op->code == IRV_OP_LOAD && !(step->op->flags & IRV_FLAG_VOLATILE))
    irv_enc_write(side, irv_enc_is_writable(side, place.object), place, type, event->result);
  return event;
}

static void note_unordered(irv_side *side, const irv_step *step, irv_sym pointer,
                           const irv_type *type, irv_term stored) {
  const bool is_plain_load = !step->op->ordering && !stored && side->is_target &&
                             side->problem->sides[IRV_SOURCE_SIDE].unordered.count;
  if (step->op->ordering != IRV_ORDER_UNORDERED && !is_plain_load) return;
  const irv_sym_unordered access = {irv_enc_place(side, pointer),
                                    irv_layout_store_size(side->problem->layout, type), stored,
                                    step->user->uses};
  if (!irv_enc_may_be_shared(side, access.place.object)) return;
  // Another thread may store between two loads, and a plain one then gives undef. The formula has
  // no such thread, so it would let either load stand for the other.
  const irv_side *rivals = is_plain_load ? &side->problem->sides[IRV_SOURCE_SIDE] : side;
  for (size_t i = 0; side->is_target && access.is_used && !stored && i < rivals->unordered.count;
       i++) {
    const irv_sym_unordered *other = &rivals->unordered.items[i];
    if (other->is_used && !other->stored && other->place.object == access.place.object &&
        other->place.offset == access.place.offset)
      irv_enc_refuse(side, "an unordered load beside another load of the same place");
  }
  if (!is_plain_load) IRV_PUSH(side->unordered, access);
}

static bool has_same_bytes(const irv_sym_unordered *a, const irv_sym_unordered *b) {
  return a->place.object == b->place.object && a->place.offset == b->place.offset &&
         a->size == b->size;
}

void irv_enc_check_unordered(const irv_side *source, irv_side *target) {
  const irv_sym_unordered *old = source->unordered.items, *made = target->unordered.items;
  bool *spent = IRV_ENC_NEW(target, bool, source->unordered.count);
  bool is_kept = true;
  for (size_t k = 0; is_kept && source->unordered.count && k < target->unordered.count; k++) {
    size_t i = 0;
    while (i < source->unordered.count &&
           (spent[i] || !has_same_bytes(&old[i], &made[k]) || old[i].stored != made[k].stored))
      i++;
    is_kept = i < source->unordered.count;
    if (is_kept) spent[i] = true;
  }
  // A load may take its value from another atomic access, but not from a plain one.
  for (size_t i = 0; is_kept && i < source->unordered.count; i++) {
    is_kept = spent[i] || old[i].stored || !old[i].is_used;
    for (size_t k = 0; !is_kept && k < target->unordered.count; k++)
      is_kept = has_same_bytes(&old[i], &made[k]);
  }
  if (!is_kept) irv_enc_refuse(target, "an unordered atomic that is split, added or replaced");
}

static irv_syms load(irv_side *side, const irv_step *step) {
  const irv_sym pointer = *step->operands[0].at;
  note_unordered(side, step, pointer, step->type, NULL);
  return irv_enc_apply_metadata(
      side, is_observed(side, step->op, pointer)
                ? observe_read(side, step, step->type)->result
                : irv_enc_load(side, pointer, step->type, irv_align_bytes(step->op->align)));
}

static void store(irv_side *side, const irv_step *step) {
  const irv_syms value = step->operands[0], pointer = step->operands[1];
  if (value.count)
    note_unordered(side, step, *pointer.at, irv_operand(step->user, 0)->type, value.at->bits);
  irv_enc_store(side, *pointer.at, irv_operand(step->user, 0)->type, value,
                irv_align_bytes(step->op->align));
  if (is_observed(side, step->op, *pointer.at))
    irv_enc_end_event(side, start_observing(side, step->op, (irv_syms[]){pointer, value}, 2), NULL,
                      step->op->flags & IRV_FLAG_VOLATILE);
}

static void fence(irv_side *side, const irv_step *step) {
  irv_sym_call *event = start_observing(side, step->op, &(irv_syms){0}, 1);
  irv_enc_end_event(side, event, NULL, false);
  let_other_threads_write(side, step->op, event);
}

static irv_sym wrapping_update(irv_side *side, irv_rmw rmw, irv_sym old, irv_sym operand) {
  const irv_term a = old.bits, b = operand.bits;
  irv_term bits = NULL;
  switch (rmw) {
  case IRV_RMW_NAND: bits = irv_bv_not(irv_bv_and(a, b)); break;
  case IRV_RMW_UINC_WRAP: bits = irv_bv_ite(irv_bv_ult(a, b), plus(a, 1), number_like(a, 0)); break;
  case IRV_RMW_UDEC_WRAP:
    bits = irv_bv_ite(either(irv_bv_is_zero(a), irv_bv_ult(b, a)), b, plus(a, UINT64_MAX));
    break;
  default: bits = irv_bv_ite(irv_bv_ult(a, b), a, irv_bv_sub(a, b));
  }
  return irv_enc_scalar(side, old.type, bits, either(old.poison, operand.poison));
}

static irv_sym update(irv_side *side, irv_rmw rmw, irv_sym old, irv_sym operand) {
  static const struct {
    irv_opcode code;
    irv_intrinsic intrinsic;
  } meanings[IRV_NUM_RMWS] = {
      [IRV_RMW_ADD] = {IRV_OP_ADD},
      [IRV_RMW_SUB] = {IRV_OP_SUB},
      [IRV_RMW_AND] = {IRV_OP_AND},
      [IRV_RMW_OR] = {IRV_OP_OR},
      [IRV_RMW_XOR] = {IRV_OP_XOR},
      [IRV_RMW_FADD] = {IRV_OP_FADD},
      [IRV_RMW_FSUB] = {IRV_OP_FSUB},
      [IRV_RMW_MAX] = {.intrinsic = IRV_INTRINSIC_SMAX},
      [IRV_RMW_MIN] = {.intrinsic = IRV_INTRINSIC_SMIN},
      [IRV_RMW_UMAX] = {.intrinsic = IRV_INTRINSIC_UMAX},
      [IRV_RMW_UMIN] = {.intrinsic = IRV_INTRINSIC_UMIN},
      [IRV_RMW_USUB_SAT] = {.intrinsic = IRV_INTRINSIC_USUB_SAT},
      [IRV_RMW_FMAX] = {.intrinsic = IRV_INTRINSIC_MAXNUM},
      [IRV_RMW_FMIN] = {.intrinsic = IRV_INTRINSIC_MINNUM},
      [IRV_RMW_FMAXIMUM] = {.intrinsic = IRV_INTRINSIC_MAXIMUM},
      [IRV_RMW_FMINIMUM] = {.intrinsic = IRV_INTRINSIC_MINIMUM},
      [IRV_RMW_FMAXIMUMNUM] = {.intrinsic = IRV_INTRINSIC_MAXIMUMNUM},
      [IRV_RMW_FMINIMUMNUM] = {.intrinsic = IRV_INTRINSIC_MINIMUMNUM},
  };
  if (rmw == IRV_RMW_XCHG) return operand;
  const irv_sym in[4] = {old, operand};
  const irv_operation op = {.code = meanings[rmw].code};
  if (op.code) return irv_enc_arithmetic(side, &op, old.type, in);
  if (!meanings[rmw].intrinsic) return wrapping_update(side, rmw, old, operand);
  irv_sym result[2] = {old};
  if (old.number)
    irv_enc_float_intrinsic(side, meanings[rmw].intrinsic, 0, in, result);
  else
    irv_enc_integer_intrinsic(meanings[rmw].intrinsic, in, result);
  return *result;
}

// Returns whether a cmpxchg succeeds.
static irv_sym exchanges(irv_side *side, const irv_step *step, irv_sym old) {
  const irv_sym expected = step->operands[1].at[0];
  irv_term equal = old.object
                       ? irv_bv_eq(irv_enc_address(side, old), irv_enc_address(side, expected))
                       : irv_bv_eq(old.bits, expected.bits);
  if (old.object)
    irv_enc_note_capture(side, side->yes, either(old.provenance, expected.provenance),
                         IRV_CAPTURE_ADDRESS, false);
  if (step->op->flags & IRV_FLAG_WEAK)
    equal = both(equal, irv_enc_choose(side, IRV_CHOICE_OTHER, equal, 1));
  return (irv_sym){step->type->members[1], irv_enc_renew_term(side, equal, true),
                   either(old.poison, expected.poison)};
}

static irv_syms read_modify_write(irv_side *side, const irv_step *step) {
  const irv_type *type = irv_operand(step->user, 1)->type;
  const irv_sym pointer = *step->operands[0].at;
  const uint64_t align = irv_align_bytes(step->op->align);
  const bool is_event = is_observed(side, step->op, pointer);
  const irv_syms given = step->operands[step->user->num_operands - 1];
  if (is_event && given.at->object) irv_enc_publish(side, given.at->object, true);
  irv_sym_call *event = is_event ? observe_read(side, step, type) : NULL;
  irv_syms result = event ? event->result : irv_enc_load(side, pointer, type, align);
  result.count = irv_enc_count(type);
  const irv_syms written = irv_enc_copy(side, result);
  if (step->op->code == IRV_OP_CMPXCHG) {
    const irv_sym success = exchanges(side, step, *result.at);
    *written.at = irv_enc_pick(success.bits, *given.at, *result.at);
    written.at->poison = either(written.at->poison, success.poison);
    result = irv_enc_copy(side, (irv_syms){(irv_sym[]){*result.at, success}, 2});
    if (event) event->arguments[2].value = irv_enc_single(side, success);
  } else {
    for (uint32_t i = 0; i < written.count; i++)
      written.at[i] = update(side, step->op->rmw, result.at[i], given.at[i]);
  }
  if (event) event->arguments[1].value = written;
  irv_enc_store(side, pointer, type, written, align);
  return result;
}

irv_syms irv_enc_access_op(irv_side *side, const irv_step *step) {
  switch (step->op->code) {
  case IRV_OP_LOAD: return load(side, step);
  case IRV_OP_STORE: store(side, step); break;
  case IRV_OP_FENCE: fence(side, step); break;
  default: return read_modify_write(side, step);
  }
  return (irv_syms){0};
}

void irv_enc_observe_move(irv_side *side, const irv_syms *in, const irv_store_chain *before) {
  check_volatile(side, *in[0].at);
  irv_sym_call *event = irv_enc_start_event(side, in, 3);
  irv_enc_end_event(side, event, NULL, false);
  if (!in[1].at->object) return;
  event->store_chain = before;
  event->arguments[1].object = irv_enc_place(side, *in[1].at).object;
  event->arguments[1].reads = side->yes;
  const irv_term size = in[2].at->bits;
  if (!irv_term_is_const(size) || irv_term_uint(size) > MAX_VOLATILE_COPY) {
    irv_enc_refuse(side, "a long volatile memcpy");
    return;
  }
  const irv_type *byte = irv_type_int(in->at->type->context, 8);
  for (uint64_t i = 0; i < irv_term_uint(size); i++) {
    const irv_term bits = irv_enc_unknown(side, IRV_UNKNOWN_RESULT, i, 8, &event->outcome, 1);
    irv_enc_write(side, side->yes, irv_enc_place(side, irv_enc_advance(*in[0].at, i)), byte,
                  irv_enc_single(side, irv_enc_scalar(side, byte, bits, side->no)));
  }
}
