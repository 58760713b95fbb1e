// What the environment sees of a call or other event, and what it gives back.
#include "ir/core/call.h"
#include "oracle/encode/problem.h"
#include "oracle/model/threads.h"

enum { MAX_CALLS = 1500, MAX_SHOWN_BYTES = 1024 };

irv_sym_call *irv_enc_new_call(irv_side *side, uint32_t num_arguments) {
  irv_sym_call *call = IRV_ENC_NEW(side, irv_sym_call, 1);
  *call = (irv_sym_call){.site = side->site,
                         .reached = side->now.reached,
                         .store_chain = side->now.store_chain,
                         .arguments = IRV_ENC_NEW(side, irv_sym_argument, num_arguments),
                         .num_arguments = num_arguments,
                         .frees = side->no,
                         .halts = side->no,
                         .unwinds = side->no};
  for (size_t i = 0; i < IRV_COUNT_OF(call->reads); i++)
    call->reads[i] = call->writes[i] = side->no;
  for (irv_sym_argument *a = call->arguments; a < call->arguments + num_arguments; a++)
    a->reads = a->writes = a->captures = side->no;
  IRV_PUSH(side->calls, call);
  if (side->calls.count > MAX_CALLS) irv_enc_too_large(side, "calls");
  side->problem->inexact = true;
  return call;
}

void irv_enc_make_event(irv_side *side, irv_sym_call *call) {
  call->is_event = true;
  call->outcome = irv_bv_concat(side->yes, side->now.events);
  side->now.events = plus(side->now.events, 1);
}

void irv_enc_note_escaped(irv_side *side, irv_sym_call *call) {
  bool *escaped = IRV_ENC_NEW(side, bool, side->locals.count);
  for (size_t i = 0; i < side->locals.count; i++) escaped[i] = side->locals.items[i]->escaped;
  call->escaped = escaped;
  call->num_locals = side->locals.count;
}

irv_term irv_enc_side_effect(irv_side *side, const irv_sym_call *call, uint32_t side_effect,
                             uint64_t detail) {
  return irv_enc_unknown(side, IRV_UNKNOWN_SIDE_EFFECT, detail << 8 | side_effect, 1,
                         &call->outcome, 1);
}

irv_term irv_enc_result_is_undef(irv_side *side, const irv_sym_call *call, uint32_t index) {
  return irv_enc_unknown(side, IRV_UNKNOWN_RESULT_UNDEF, index, 1, &call->outcome, 1);
}

irv_term irv_enc_result_fixed_bits(irv_side *side, const irv_sym_call *call, uint32_t index) {
  return irv_enc_unknown(side, IRV_UNKNOWN_RESULT_FIXED, index, call->result.at[index].bits->width,
                         &call->outcome, 1);
}

void irv_enc_call_outcome(irv_side *side, irv_sym_call *call, const irv_type *type) {
  call->result = irv_enc_blank(side, type);
  for (uint32_t i = 0; i < call->result.count; i++) {
    irv_sym *x = &call->result.at[i];
    const irv_term *outcome = &call->outcome;
    *x = irv_enc_scalar(side, x->type,
                        irv_enc_unknown(side, IRV_UNKNOWN_RESULT, i, x->bits->width, outcome, 1),
                        irv_enc_unknown(side, IRV_UNKNOWN_RESULT_POISON, i, 1, outcome, 1));
    if (x->object) {
      const irv_term number =
          irv_enc_unknown(side, IRV_UNKNOWN_RESULT_OBJECT, i, IRV_OBJECT_BITS, outcome, 1);
      x->object = irv_enc_private_object(side, number, call->escaped, call->num_locals);
    }
    if (!side->problem->options.undef_inputs) continue;
    const irv_sym_input given = {*x, irv_enc_result_is_undef(side, call, i),
                                 irv_enc_result_fixed_bits(side, call, i)};
    // Only a fixed place in the sequence of events tells one result from every other.
    if (irv_term_is_const(call->outcome))
      IRV_PUSH(side->problem->event_results, given);
    else
      IRV_PUSH(side->problem->other_undefs, given.is_undef);
    *x = irv_enc_input(side, &given);
  }
}

void irv_enc_leave_call(irv_side *side, const irv_sym_call *call) {
  irv_enc_break_promise(side, IRV_ATTR_WILLRETURN, call->halts);
  // What memory holds when a run halts is not compared, so the store chains need not be joined.
  irv_sym_state halted = side->now;
  halted.reached = both(halted.reached, call->halts);
  halted.store_chain = side->halted.store_chain;
  side->halted = irv_enc_join(side, side->halted, halted);
  side->now.reached = but_not(side->now.reached, call->halts);
  side->raised = side->now;
  side->raised.reached = both(side->now.reached, call->unwinds);
  side->now.reached = but_not(side->now.reached, call->unwinds);
}

void irv_enc_show_bytes(irv_side *side, irv_sym_argument *argument, irv_place place,
                        uint64_t size) {
  if (size > MAX_SHOWN_BYTES) {
    irv_enc_too_large(side, "bytes passed by value");
    return;
  }
  irv_sym_byte *bytes = IRV_ENC_NEW(side, irv_sym_byte, size);
  for (uint64_t i = 0; i < size; i++) {
    bytes[i] = irv_enc_read(side, side->now.store_chain, place, i);
    irv_enc_note_capture(side, side->yes, bytes[i].provenance, IRV_CAPTURE_ALL, false);
  }
  irv_enc_spread_escapes(side, place.object);
  argument->copy = bytes;
  argument->copy_size = size;
}

irv_sym_call *irv_enc_start_event(irv_side *side, const irv_syms *shown, uint32_t count) {
  irv_sym_call *call = irv_enc_new_call(side, count);
  for (uint32_t i = 0; i < count; i++) {
    call->arguments[i].value = shown[i];
    for (const irv_sym *x = shown[i].at; x < shown[i].at + shown[i].count; x++) {
      if (!x->object) continue;
      const bool is_thrown = side->site.inst->op.code == IRV_OP_RESUME;
      irv_enc_publish(side, x->object, is_thrown);
      if (is_thrown) irv_enc_note_capture(side, side->yes, x->provenance, IRV_CAPTURE_ALL, false);
    }
  }
  irv_enc_make_event(side, call);
  return call;
}

irv_syms irv_enc_end_event(irv_side *side, irv_sym_call *call, const irv_type *type,
                           bool may_halt) {
  irv_enc_note_escaped(side, call);
  if (type) irv_enc_call_outcome(side, call, type);
  if (may_halt) call->halts = irv_enc_side_effect(side, call, IRV_SIDE_EFFECT_HALTS, 0);
  irv_enc_leave_call(side, call);
  return call->result;
}

irv_syms irv_enc_event(irv_side *side, const irv_syms *shown, uint32_t count, const irv_type *type,
                       bool may_halt) {
  return irv_enc_end_event(side, irv_enc_start_event(side, shown, count), type, may_halt);
}

// Says whether unknown code can reach an object without being handed it.
static irv_term is_in_reach(irv_side *side, const irv_sym_call *call, irv_term object) {
  irv_term reached = irv_enc_is_outer(object);
  for (size_t i = 0; i < call->num_locals && !irv_term_is_true(reached); i++)
    if (call->escaped[i])
      reached = either(reached, irv_bv_eq(object, side->locals.items[i]->object));
  return reached;
}

irv_term irv_enc_call_touches(irv_side *side, const irv_sym_call *call, irv_term object,
                              irv_access access) {
  if (access == IRV_ACCESS_READ_WRITE)
    return either(irv_enc_call_touches(side, call, object, IRV_ACCESS_READ),
                  irv_enc_call_touches(side, call, object, IRV_ACCESS_WRITE));
  const bool writes = access == IRV_ACCESS_WRITE;
  const irv_term *places = writes ? call->writes : call->reads;
  irv_term touches = both(places[IRV_MEMORY_OTHER], is_in_reach(side, call, object));
  // errno is somewhere in the environment, but is no global of the module's own.
  if (!irv_enc_global_at(side, object))
    touches = either(touches, both(places[IRV_MEMORY_ERRNO], irv_enc_is_outer(object)));
  for (const irv_sym_argument *a = call->arguments; a < call->arguments + call->num_arguments;
       a++) {
    const irv_term through = writes ? a->writes : a->reads;
    if (may_hold(through)) touches = either(touches, both(through, irv_bv_eq(object, a->object)));
  }
  return writes && may_hold(touches) ? both(touches, irv_enc_is_writable(side, object)) : touches;
}

irv_term irv_enc_call_frees(irv_side *side, const irv_sym_call *call, irv_term object) {
  if (!may_hold(call->frees)) return call->frees;
  irv_term can = is_in_reach(side, call, object);
  for (const irv_sym_argument *a = call->arguments; a < call->arguments + call->num_arguments; a++)
    if (may_hold(a->writes)) can = either(can, irv_bv_eq(object, a->object));
  for (const irv_sym_argument *a = call->arguments; a < call->arguments + call->num_arguments; a++)
    if (a->stays) can = but_not(can, irv_bv_eq(object, a->object));
  can = both(can, both(irv_enc_is_on_heap(side, object), irv_enc_is_writable(side, object)));
  const irv_term_list *kept = &side->problem->kept_objects;
  for (size_t i = 0; i < kept->count; i++) can = but_not(can, irv_bv_eq(object, kept->items[i]));
  if (!may_hold(can)) return can;
  const irv_term which[] = {call->outcome, irv_enc_public_object(side, object)};
  return both(both(can, call->frees), irv_enc_unknown(side, IRV_UNKNOWN_FREED, 0, 1, which, 2));
}

irv_sym_byte irv_enc_call_byte(irv_side *side, const irv_sym_call *call, irv_term object,
                               irv_term offset) {
  const irv_term at[] = {call->outcome, irv_enc_public_object(side, object), offset};
  irv_sym_byte byte =
      irv_enc_number_byte(side, irv_enc_unknown(side, IRV_UNKNOWN_BYTE, 0, 8, at, 3),
                          irv_enc_unknown(side, IRV_UNKNOWN_BYTE_POISON, 0, 1, at, 3));
  byte.object = irv_enc_private_object(
      side, irv_enc_unknown(side, IRV_UNKNOWN_BYTE_OBJECT, 0, IRV_OBJECT_BITS, at, 3),
      call->escaped, call->num_locals);
  return irv_enc_perhaps_undef(side, byte,
                               irv_enc_unknown(side, IRV_UNKNOWN_BYTE_UNDEF, 0, 1, at, 3));
}

const void *irv_enc_callee_name(const irv_inst *call) {
  const irv_value *callee = irv_call_callee(call);
  return callee->name ? (const void *)callee->name : callee;
}

static bool same_argument_shape(const irv_sym_argument *a, const irv_sym_argument *b) {
  if (a->value.count != b->value.count || a->metadata != b->metadata ||
      a->copy_size != b->copy_size || !irv_same_abi(a->abi, b->abi))
    return false;
  for (uint32_t i = 0; i < a->value.count; i++)
    if (a->value.at[i].type != b->value.at[i].type) return false;
  return true;
}

bool irv_enc_same_call_shape(const irv_sym_call *a, const irv_sym_call *b) {
  const irv_inst *first = a->site.inst, *second = b->site.inst;
  const irv_operation *x = &first->op, *y = &second->op;
  if (a->num_arguments != b->num_arguments || a->callee.type != b->callee.type) return false;
  for (uint32_t i = 0; i < a->num_arguments; i++)
    if (!same_argument_shape(&a->arguments[i], &b->arguments[i])) return false;
  if (irv_inst_is_call(first) && irv_inst_is_call(second))
    return x->type == y->type &&
           irv_same_abi(irv_attrs_of_result(x->attrs), irv_attrs_of_result(y->attrs)) &&
           x->bundles == y->bundles && x->calling_convention == y->calling_convention &&
           (a->callee.type || irv_enc_callee_name(first) == irv_enc_callee_name(second));
  return x->code == y->code && first->value.type == second->value.type &&
         irv_ordering_covers(y->ordering, x->ordering) &&
         irv_ordering_covers(y->failure_ordering, x->failure_ordering) &&
         irv_scope_covers(y->scope, x->scope) &&
         !((x->flags ^ y->flags) & ~(irv_flags)IRV_FLAG_WEAK);
}
