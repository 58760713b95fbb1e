#include "oracle/interp/access.h"

#include "ir/core/call.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/call.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/observed.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/promises.h"

static bool names_no_object(const irv_machine *machine, const irv_word *pointer) {
  // Where null may be used, so may any address made from it.
  return pointer->block == IRV_ANY_BLOCK ||
         (!pointer->block && machine->program->features & IRV_HAS_VALID_NULL);
}

irv_object *irv_provenance(irv_machine *machine, const irv_word *pointer, uint64_t size) {
  if (!names_no_object(machine, pointer)) return irv_base_at(machine, pointer->block);
  machine->run.lenient = true;
  return irv_object_holding(machine, pointer->bits, size);
}

bool irv_is_aligned(irv_machine *machine, const irv_word *pointer, uint64_t align) {
  if (pointer->bits & (align - 1)) return false;
  const irv_object *object = irv_base_at(machine, pointer->block);
  if (!object || object->shared || align <= object->align) return true;
  // Code that has seen the address may have checked it.
  if (object->exposed) machine->run.open = true;
  return object->exposed;
}

// Returns why a pointer cannot be used for an access, or NULL.
static const char *obstacle(irv_machine *machine, irv_object *object, const irv_word *pointer,
                            uint64_t size, uint64_t align, irv_access how) {
  if (!object) return pointer->bits ? "an access to no object" : "an access through null";
  if (object->dead)
    return object->kind == IRV_OBJECT_STACK ? "an access to the stack of a call that has returned"
                                            : "an access to freed memory";
  if (!irv_claim_bytes(object, pointer, size)) return "an access out of bounds";
  if (align > 1 && !irv_is_aligned(machine, pointer, align)) return "a misaligned access";
  if (how == IRV_ACCESS_READ) return NULL;
  if (object->read_only) return "a write to read-only memory";
  return object->dormant ? "a write outside the object's lifetime" : NULL;
}

// Says whether the attributes of a call to an intrinsic or library function rule an access out.
static bool call_forbids(const irv_machine *machine, const irv_op *call, const irv_word *pointer,
                         irv_access how) {
  const irv_inst *inst = irv_as_inst(call->value);
  const irv_function *callee = irv_call_function(inst);
  if (!inst->op.attrs && callee->intrinsic) return false;
  if (how & ~irv_effects_at(irv_call_effects(inst), IRV_MEMORY_ARGUMENT)) return true;
  // The pointer is an argument's very word, or else comes from any that is into the same object.
  bool some_forbid = false, some_allow = false;
  for (uint32_t i = 0; i < irv_call_num_arguments(inst); i++) {
    const irv_word *argument = machine->frame->words + call->in[i];
    if (!irv_type_is_pointer(irv_op_type(call, i)) || argument->block != pointer->block) continue;
    const bool forbids = how & ~irv_argument_facts(machine, call, callee, i).promises.allowed;
    if (argument == pointer) return forbids;
    some_forbid |= forbids;
    some_allow |= !forbids;
  }
  return some_forbid && !some_allow;
}

irv_place irv_access_memory(irv_machine *machine, const irv_word *pointer, uint64_t size,
                            uint64_t align, irv_access how) {
  if (!irv_require_fixed(machine, pointer, "an access through a poison or undef pointer"))
    return (irv_place){0};
  if (pointer->state & IRV_UNDEF) irv_approximate(machine, IRV_APPROX_UNDEF_POINTER);
  irv_object *object = irv_provenance(machine, pointer, size);
  const char *why = obstacle(machine, object, pointer, size, align, how);
  if (why) {
    machine->run.read_freed =
        object && object->dead && object->kind == IRV_OBJECT_HEAP && how == IRV_ACCESS_READ;
    irv_undefined(machine, why);
    return (irv_place){0};
  }
  // In such a run, an address that was taken from the object would have unknown bits.
  if (machine->policy.leaves_unknown && !object->shared && !pointer->state &&
      names_no_object(machine, pointer))
    irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_ADDRESS);
  irv_place place = {object, pointer->bits - object->address, NULL};
  if (object->dormant) place.poison = "it reads outside the object's lifetime";
  const irv_op *op = machine->run.op;
  const bool is_known_call = op && op->from && op->callee;
  if (is_known_call && irv_is_tail_call(op) && irv_is_on_stack(machine, object))
    irv_undefined(machine, "a tail call accesses its caller's stack");
  if (is_known_call && size && irv_is_audited(machine) && call_forbids(machine, op, pointer, how))
    irv_break_promise(machine, IRV_APPROX_BROKEN_ATTRIBUTE, true,
                      "a call accesses memory against its own attributes");
  if (machine->run.watchers || pointer->block != object->id)
    irv_keep_promises(machine, pointer, size, how, &place);
  if (machine->program->features & IRV_HAS_ALIAS_FACTS)
    irv_check_alias_facts(machine, &place, size, how);
  if (machine->program->features & IRV_HAS_ATOMICS)
    irv_note_plain_access(machine, &place, size, how);
  return irv_running(machine) ? place : (irv_place){0};
}

void irv_load(irv_machine *machine, const irv_word *pointer, const irv_type *type, uint64_t size,
              uint64_t align, irv_word *out) {
  // Whether an access of no bytes needs a valid pointer is not settled.
  if (!size && machine->setting.is_target) return;
  const irv_place place = irv_access_memory(machine, pointer, size, align, IRV_ACCESS_READ);
  if (!place.object) return;
  if (place.poison) {
    irv_make_poison(machine, out, irv_words_of(type), place.poison);
    return;
  }
  irv_byte *bytes = irv_scratch_bytes(machine, size);
  irv_read_bytes(machine, place.object, place.offset, size, bytes);
  for (uint64_t left = place.poison_bytes; left; left &= left - 1)
    bytes[__builtin_ctzll(left)] = IRV_POISON_BYTE;
  irv_decode(machine, type, bytes, out);
  machine->run.steps += size / 16;
}

void irv_load_unwatched(irv_machine *machine, const irv_word *pointer, const irv_type *type,
                        uint64_t size, irv_word *out) {
  const uint32_t watchers = machine->run.watchers;
  machine->run.watchers = 0;
  irv_load(machine, pointer, type, size, 1, out);
  machine->run.watchers = watchers;
}

void irv_store(irv_machine *machine, const irv_word *pointer, const irv_type *type, uint64_t size,
               uint64_t align, const irv_word *value) {
  if (!size && machine->setting.is_target) return;
  const irv_place place = irv_access_memory(machine, pointer, size, align, IRV_ACCESS_WRITE);
  if (!place.object) return;
  irv_byte *bytes = irv_scratch_bytes(machine, size);
  irv_encode(machine, type, value, bytes);
  irv_write_bytes(machine, place.object, place.offset, size, bytes);
  machine->run.steps += size / 16;
}

void irv_copy_memory(irv_machine *machine, const irv_word *to, const irv_word *from, uint64_t size,
                     bool may_overlap) {
  if (!size) return;
  const irv_place source = irv_access_memory(machine, from, size, 1, IRV_ACCESS_READ);
  const irv_place target = irv_access_memory(machine, to, size, 1, IRV_ACCESS_WRITE);
  if (!source.object || !target.object) return;
  const bool backward = target.offset > source.offset;
  const uint64_t distance =
      backward ? target.offset - source.offset : source.offset - target.offset;
  if (!may_overlap && source.object == target.object && distance && distance < size)
    irv_undefined(machine, "a copy between ranges that overlap");
  if (source.poison) {
    irv_fill_bytes(machine, target.object, target.offset, size, IRV_POISON_BYTE);
    return;
  }
  machine->run.steps += size / 8;
  if (machine->run.steps > machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
  for (uint64_t done = 0; done < size && irv_running(machine); done += IRV_PAGE_SIZE) {
    irv_byte bytes[IRV_PAGE_SIZE];
    const size_t count = IRV_MIN(size - done, IRV_PAGE_SIZE);
    const uint64_t at = backward && source.object == target.object ? size - done - count : done;
    irv_read_bytes(machine, source.object, source.offset + at, count, bytes);
    irv_write_bytes(machine, target.object, target.offset + at, count, bytes);
  }
}

void irv_set_memory(irv_machine *machine, const irv_word *to, const irv_word *value,
                    uint64_t size) {
  if (!size) return;
  const irv_place place = irv_access_memory(machine, to, size, 1, IRV_ACCESS_WRITE);
  if (!place.object) return;
  irv_byte byte;
  irv_encode(machine, irv_type_int(machine->program->module->context, 8), value, &byte);
  irv_fill_bytes(machine, place.object, place.offset, size, byte);
}

enum { MAX_FREED_BYTES_CHECKED = 64 };

void irv_end_allocation(irv_machine *machine, const irv_word *pointer) {
  irv_object *object = irv_provenance(machine, pointer, 0);
  if (!object || object->kind != IRV_OBJECT_HEAP || pointer->bits != object->address) {
    irv_undefined(machine, "a free of what was not allocated");
    return;
  }
  if (object->dead) irv_undefined(machine, "a second free");
  if (!irv_access_memory(machine, pointer, 0, 1, IRV_ACCESS_WRITE).object) return;
  // To `noalias`, a free writes its object.
  if (machine->run.watchers)
    irv_keep_promises(machine, pointer, IRV_MIN(object->size, MAX_FREED_BYTES_CHECKED),
                      IRV_ACCESS_WRITE, &(irv_place){object});
  // LLVM takes a dereferenceable argument to stay so for the whole call.
  machine->run.freed_too_soon |= object->must_stay;
  if (object->never_freed) irv_approximate(machine, IRV_APPROX_FREED_TOO_SOON);
  object->leaked = true;
  irv_retire(machine, object);
  machine->run.changes++;
}

void irv_free_memory(irv_machine *machine, const irv_word *pointer) {
  const bool is_allowed = irv_may_free(machine, pointer);
  irv_end_allocation(machine, pointer);
  if (!is_allowed) irv_undefined(machine, "a free that nofree rules out");
}
