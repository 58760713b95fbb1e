// Loads, stores, atomics, and copying and setting memory.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/facts.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/observed.h"
#include "oracle/interp/outside.h"
#include "oracle/model/aliasing.h"
#include "oracle/model/threads.h"

static uint64_t align_of(const irv_op *op) { return irv_align_bytes(op->operation->align); }

void irv_do_load(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *pointer = words + op->in[0];
  if (irv_is_observed(op)) {
    irv_observed_load(machine, pointer, op->value->type, words + op->out);
    irv_note_observed(machine, pointer, IRV_ATOMIC_LOAD);
  } else {
    irv_load(machine, pointer, op->value->type, op->size, align_of(op), words + op->out);
  }
  if (op->alias && op->alias->is_in_group)
    irv_check_invariant_group(machine, pointer, words + op->out);
  if (op->has_facts && irv_running(machine)) irv_apply_metadata(machine, op, words + op->out);
}

void irv_do_fence(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)op, (void)words;
  irv_note_observed(machine, NULL, IRV_ATOMIC_FENCE);
}

void irv_do_store(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *pointer = words + op->in[1];
  if (irv_is_observed(op)) {
    irv_observed_store(machine, pointer, irv_op_type(op, 0), words + op->in[0]);
    irv_note_observed(machine, pointer, IRV_ATOMIC_STORE);
  } else if (machine->volatiles.count && irv_stores_back_what_was_read(machine, pointer)) {
    irv_access_memory(machine, pointer, op->size, align_of(op), IRV_ACCESS_WRITE);
  } else {
    irv_store(machine, pointer, irv_op_type(op, 0), op->size, align_of(op), words + op->in[0]);
  }
  if (op->alias && op->alias->is_in_group)
    irv_check_invariant_group(machine, pointer, words + op->in[0]);
  if (op->has_facts) irv_approximate(machine, IRV_APPROX_OTHER_CLAIM);
}

static void compare(irv_machine *machine, irv_predicate predicate, const irv_type *type,
                    const irv_word *a, const irv_word *b, irv_word *out) {
  const irv_type *integer =
      irv_type_int(type->context, irv_scalar_bits(machine->program->layout, type));
  irv_scalar_op op = irv_plan_scalar(machine->program, IRV_OP_ICMP, integer, 2);
  op.predicate = predicate;
  op.out = irv_type_int(type->context, 1);
  op.out_bits = 1;
  irv_evaluate(machine, &op, (const irv_word *[]){a, b}, out, 0);
}

void irv_do_cmpxchg(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_type *type = irv_op_type(op, 1);
  const irv_word *pointer = words + op->in[0];
  irv_word *old = words + op->out, *success = old + op->num_words - 1;
  irv_observed_load(machine, pointer, type, old);
  if (!irv_running(machine)) return;
  compare(machine, IRV_ICMP_EQ, type, old, words + op->in[1], success);
  if (irv_type_is_pointer(type)) irv_note_comparison(machine, old, words + op->in[1]);
  if (irv_type_is_pointer(type) && irv_is_audited(machine))
    irv_audit_comparison(machine, old, words + op->in[1]);
  if (success->state) irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
  if (success->bits && op->operation->flags & IRV_FLAG_WEAK)
    success->bits = !irv_choose(machine, 2);
  irv_observed_store(machine, pointer, type, success->bits ? words + op->in[2] : old);
  irv_note_observed(machine, pointer, success->bits ? IRV_ATOMIC_UPDATE : IRV_ATOMIC_LOAD);
}

static void apply(irv_machine *machine, uint16_t code, const irv_type *type, const irv_word *a,
                  const irv_word *b, irv_word *out) {
  const irv_scalar_op op = irv_plan_scalar(machine->program, code, type, 2);
  if (irv_is_integer_op(&op) || irv_is_real_op(&op))
    irv_evaluate(machine, &op, (const irv_word *[]){a, b}, out, 0);
  else
    irv_stop(machine, IRV_END_UNSUPPORTED, irv_type_kind_spelling(type->kind));
}

// Stores in `out` what an atomicrmw makes of one scalar. `spare` has room for three more, zeroed.
static void modify(irv_machine *machine, irv_rmw rmw, const irv_type *type, const irv_word *old,
                   const irv_word *value, irv_word *out, irv_word *spare) {
  static const uint16_t codes[IRV_NUM_RMWS] = {
      [IRV_RMW_ADD] = IRV_OP_ADD,
      [IRV_RMW_SUB] = IRV_OP_SUB,
      [IRV_RMW_AND] = IRV_OP_AND,
      [IRV_RMW_OR] = IRV_OP_OR,
      [IRV_RMW_XOR] = IRV_OP_XOR,
      [IRV_RMW_MAX] = IRV_CALLING(SMAX),
      [IRV_RMW_MIN] = IRV_CALLING(SMIN),
      [IRV_RMW_UMAX] = IRV_CALLING(UMAX),
      [IRV_RMW_UMIN] = IRV_CALLING(UMIN),
      [IRV_RMW_FADD] = IRV_OP_FADD,
      [IRV_RMW_FSUB] = IRV_OP_FSUB,
      [IRV_RMW_FMAX] = IRV_CALLING(MAXNUM),
      [IRV_RMW_FMIN] = IRV_CALLING(MINNUM),
      [IRV_RMW_FMAXIMUM] = IRV_CALLING(MAXIMUM),
      [IRV_RMW_FMINIMUM] = IRV_CALLING(MINIMUM),
      [IRV_RMW_FMAXIMUMNUM] = IRV_CALLING(MAXIMUMNUM),
      [IRV_RMW_FMINIMUMNUM] = IRV_CALLING(MINIMUMNUM),
      [IRV_RMW_USUB_SAT] = IRV_CALLING(USUB_SAT),
  };
  const uint32_t per_scalar = irv_scalar_words(type);
  irv_word *zero = spare, *constant = zero + per_scalar, *changed = constant + per_scalar, test;
  constant->bits = 1;
  switch (rmw) {
  case IRV_RMW_XCHG: irv_copy_words(out, value, per_scalar); return;
  case IRV_RMW_NAND:
    for (uint32_t i = 0; i < per_scalar; i++) constant[i].bits = irv_word_mask(type->bits, i);
    apply(machine, IRV_OP_AND, type, old, value, changed);
    apply(machine, IRV_OP_XOR, type, changed, constant, out);
    return;
  case IRV_RMW_UINC_WRAP:
    apply(machine, IRV_OP_ADD, type, old, constant, changed);
    compare(machine, IRV_ICMP_UGE, type, old, value, &test);
    irv_select_scalar(machine, type, &test, zero, changed, out);
    return;
  case IRV_RMW_UDEC_WRAP:
    // From zero the decrement wraps to the greatest number, which is never below `value`.
    apply(machine, IRV_OP_SUB, type, old, constant, changed);
    apply(machine, IRV_CALLING(UMIN), type, changed, value, out);
    return;
  case IRV_RMW_USUB_COND:
    apply(machine, IRV_OP_SUB, type, old, value, changed);
    compare(machine, IRV_ICMP_UGE, type, old, value, &test);
    irv_select_scalar(machine, type, &test, changed, old, out);
    return;
  default: apply(machine, codes[rmw], type, old, value, out); return;
  }
}

void irv_do_atomicrmw(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_type *type = op->value->type, *scalar = irv_type_scalar(type);
  const irv_word *pointer = words + op->in[0];
  irv_observed_load(machine, pointer, type, words + op->out);
  const size_t per_scalar = irv_scalar_words(scalar);
  irv_word *result = IRV_NEW_ARRAY(irv_word, op->num_words + 3 * per_scalar);
  for (size_t at = 0; at < op->num_words && irv_running(machine); at += per_scalar)
    modify(machine, op->operation->rmw, scalar, words + op->out + at, words + op->in[1] + at,
           result + at, result + op->num_words);
  if (irv_running(machine)) irv_observed_store(machine, pointer, type, result);
  irv_note_observed(machine, pointer, IRV_ATOMIC_UPDATE);
  free(result);
}

// Says whether a call is a volatile copy from one object to another.
static bool reads_from_device(const irv_machine *machine, const irv_op *op, const irv_word *words) {
  return irv_is_volatile_bulk(irv_as_inst(op->value)) && irv_type_is_pointer(irv_op_type(op, 1)) &&
         irv_base_at(machine, words[op->in[0]].block) !=
             irv_base_at(machine, words[op->in[1]].block);
}

// Reads the length of a memcpy, memmove or memset, be it the intrinsic or the C function.
static bool begin_bulk(irv_machine *machine, const irv_op *op, irv_word *words, uint64_t *size) {
  const irv_word *length = words + op->in[2];
  if (!irv_require_fixed(machine, length, "a length that is poison or undef")) return false;
  *size = length->bits;
  for (size_t i = 1; i < irv_scalar_words(irv_op_type(op, 2)); i++)
    if (length[i].bits) *size = UINT64_MAX;
  if (op->num_words) words[op->out] = words[op->in[0]];
  if (reads_from_device(machine, op, words))
    irv_let_device_answer(machine, words + op->in[1], *size, false);
  return irv_passes_size_check(machine, op, words, *size);
}

static void end_bulk(irv_machine *machine, const irv_op *op, const irv_word *words, uint64_t size) {
  if (size && irv_is_volatile_bulk(irv_as_inst(op->value)))
    irv_note_volatile_bulk(machine, words + op->in[0], size);
  if (reads_from_device(machine, op, words))
    irv_let_device_answer(machine, words + op->in[1], size, true);
}

enum { MAX_PADDED_COPY = 256 };

static bool is_padding(const irv_md_node *fields, uint64_t offset) {
  irv_tbaa_field field;
  for (size_t i = 0; irv_tbaa_field_at(fields, i, &field); i++)
    if (offset - field.offset < field.size) return false;
  return true;
}

// Reads the bytes that a copy is about to access, or returns false if they are not there.
static bool peek(irv_machine *machine, const irv_word *pointer, uint64_t size, irv_byte *bytes) {
  irv_object *object = pointer->state ? NULL : irv_provenance(machine, pointer, size);
  if (!irv_object_holds(object, pointer, size) || object->dead) return false;
  irv_read_bytes(machine, object, pointer->bits - object->address, size, bytes);
  return true;
}

// A pass may copy only the fields of a !tbaa.struct, and leave the padding as it was.
static void copy_fields(irv_machine *machine, const irv_md_node *fields, const irv_word *to,
                        const irv_word *from, uint64_t size) {
  irv_byte old[MAX_PADDED_COPY], copied[MAX_PADDED_COPY];
  const uint64_t count = IRV_MIN(size, MAX_PADDED_COPY);
  const bool is_there = peek(machine, to, count, old);
  irv_copy_memory(machine, to, from, size, false);
  if (!is_there || !irv_running(machine) || !peek(machine, to, count, copied)) return;
  irv_object *object = irv_provenance(machine, to, size);
  for (uint64_t i = 0; i < count; i++) {
    if (!is_padding(fields, i)) continue;
    irv_reveal(machine, old + i, 1, NULL);
    irv_reveal(machine, copied + i, 1, NULL);
    irv_fill_bytes(machine, object, to->bits - object->address + i, 1,
                   (old[i].state | copied[i].state) & IRV_POISON ? IRV_POISON_BYTE
                                                                 : IRV_UNDEF_BYTE);
  }
}

void irv_do_memcpy(irv_machine *machine, const irv_op *op, irv_word *words) {
  uint64_t size;
  if (!begin_bulk(machine, op, words, &size)) return;
  if (size && op->alias && op->alias->fields && machine->setting.source &&
      !machine->setting.is_target)
    copy_fields(machine, op->alias->fields, words + op->in[0], words + op->in[1], size);
  else
    irv_copy_memory(machine, words + op->in[0], words + op->in[1], size, false);
  end_bulk(machine, op, words, size);
}

void irv_do_memmove(irv_machine *machine, const irv_op *op, irv_word *words) {
  uint64_t size;
  if (!begin_bulk(machine, op, words, &size)) return;
  irv_copy_memory(machine, words + op->in[0], words + op->in[1], size, true);
  end_bulk(machine, op, words, size);
}

void irv_do_memset(irv_machine *machine, const irv_op *op, irv_word *words) {
  uint64_t size;
  if (!begin_bulk(machine, op, words, &size)) return;
  irv_set_memory(machine, words + op->in[0], words + op->in[1], size);
  end_bulk(machine, op, words, size);
}
