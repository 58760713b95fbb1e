// Stack objects and their lifetimes.
#include "ir/core/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/memory.h"

enum { MAX_CASTS = 4 };

// Old releases put casts between an alloca and its lifetime markers.
static bool has_lifetime_start(const irv_value *pointer, unsigned casts) {
  IRV_FOR_EACH_USE (use, pointer) {
    const irv_inst *user = irv_as_inst(use->user);
    if (irv_inst_intrinsic(user) == IRV_INTRINSIC_LIFETIME_START) return true;
    if (user->op.code == IRV_OP_BITCAST && casts < MAX_CASTS &&
        has_lifetime_start(&user->value, casts + 1))
      return true;
  }
  return false;
}

bool irv_starts_dormant(const irv_value *alloca) { return has_lifetime_start(alloca, 0); }

void irv_do_alloca(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *count = words + op->in[0];
  if (!irv_require_fixed(machine, count, "an alloca whose size is poison or undef")) return;
  uint64_t size;
  irv_object *object = NULL;
  if (!__builtin_mul_overflow(count->bits, op->size, &size))
    object = irv_allocate(machine, IRV_OBJECT_STACK, size, irv_align_bytes(op->operation->align));
  if (!object) {
    irv_stop(machine, IRV_END_EXHAUSTED, "stack");
    return;
  }
  object->dormant = op->starts_dormant;
  IRV_PUSH(machine->locals, object);
  words[op->out] = irv_pointer_to(object);
}

void irv_do_lifetime(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *pointer = words + op->in[0];
  if (pointer->state & (IRV_POISON | IRV_UNDEF)) return;
  irv_object *object = irv_base_at(machine, pointer->block);
  if (!object || object->kind != IRV_OBJECT_STACK || object->dead ||
      pointer->bits != object->address) {
    irv_approximate(machine, IRV_APPROX_OTHER_CLAIM);
    return;
  }
  object->dormant = irv_inst_intrinsic(irv_as_inst(op->value)) == IRV_INTRINSIC_LIFETIME_END;
  object->is_invariant = false;
  object->renewed_at = machine->run.accesses;
  irv_drop_pages(machine, object);
  machine->run.changes++;
}

// The saved pointer's address is how many locals there were.
void irv_do_stacksave(irv_machine *machine, const irv_op *op, irv_word *words) {
  words[op->out] = (irv_word){.bits = machine->locals.count + 1};
  IRV_FOR_EACH_USE (use, op->value)
    if (irv_inst_intrinsic(irv_as_inst(use->user)) != IRV_INTRINSIC_STACKRESTORE)
      irv_approximate(machine, IRV_APPROX_OPAQUE_ADDRESS);
}

void irv_do_stackrestore(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *saved = words + op->in[0];
  const size_t least = machine->frame->first_local + machine->frame->num_provenances;
  if (saved->state || saved->block || saved->bits <= least ||
      saved->bits > machine->locals.count + 1) {
    irv_stop(machine, IRV_END_UNSUPPORTED, "llvm.stackrestore of what this call did not save");
    return;
  }
  while (machine->locals.count >= saved->bits) {
    irv_object *object = IRV_POP(machine->locals);
    object->leaked = true; // the frame's values may still name it
    irv_retire(machine, object);
  }
}
