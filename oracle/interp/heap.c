// malloc, operator new, and every other allocator and its way of freeing.
#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "oracle/interp/access.h"
#include "oracle/interp/call.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/unknown.h"

enum { HEAP_ALIGN = 16 };

typedef struct request {
  uint64_t count, size, align;
  bool zeroed, throws;
  uint32_t family;
} request;

// Returns argument `index`, or 1 for IRV_NO_ARGUMENT.
static uint64_t number_at(irv_machine *machine, const irv_op *op, const irv_word *words,
                          int index) {
  if (index == IRV_NO_ARGUMENT) return 1;
  irv_require_fixed(machine, words + op->in[index], "an allocation of poison or undef size");
  return words[op->in[index]].bits;
}

static bool fails(irv_machine *machine) {
  if (!machine->input->memory_short) return false;
  const irv_word *fixed = irv_fixed_value(machine, IRV_CHOICE_OF_RESULT);
  const bool has_failed = fixed ? !fixed->bits && !fixed->block : irv_choose(machine, 2);
  if (has_failed && machine->program->features & IRV_HAS_VALID_NULL)
    irv_approximate(machine, IRV_APPROX_NULL_POINTER);
  return has_failed;
}

// Sets the call's result. Returns the new object, or NULL if the allocation fails.
static irv_object *allocate(irv_machine *machine, const irv_op *op, irv_word *words,
                            request wanted) {
  irv_word *result = words + op->out;
  *result = (irv_word){0};
  irv_touch_hidden_state(machine);
  uint64_t size;
  const uint32_t bits = irv_scalar_bits(machine->program->layout, op->value->type);
  if (__builtin_mul_overflow(wanted.count, wanted.size, &size) || size > irv_low_mask(bits) ||
      !wanted.align || wanted.align & (wanted.align - 1)) {
    // It must fail, yet LLVM may drop an allocation that nothing uses and take it to succeed.
    irv_approximate(machine, IRV_APPROX_HUGE_ALLOCATION);
    return NULL;
  }
  const irv_function *callee = irv_call_function(irv_as_inst(op->value));
  const irv_facts facts = irv_result_facts(machine, op, callee);
  machine->run.lenient = true;
  // What the source says of an allocation is a fact, and what only the target says is a promise.
  const irv_program *source =
      machine->program->source ? machine->program->source : machine->program;
  const bool is_sure =
      (facts.nonnull || facts.dereferenceable) && source->features & IRV_HAS_SURE_ALLOCATIONS;
  if (wanted.throws ? !irv_either_has(op, callee, IRV_ATTR_NOUNWIND) && irv_may_unwind(machine, op)
                    : !is_sure) {
    if (fails(machine)) {
      if (wanted.throws) irv_throw(machine, 0);
      return NULL;
    }
  }
  const uint64_t align = IRV_MAX(wanted.align, HEAP_ALIGN);
  irv_object *object = irv_allocate(machine, IRV_OBJECT_HEAP, size,
                                    IRV_MAX(align, IRV_MIN(facts.align, source->heap_align)));
  if (!object) {
    irv_approximate(machine, IRV_APPROX_HUGE_ALLOCATION);
    return NULL;
  }
  object->zeroed = wanted.zeroed;
  object->made_by = wanted.family;
  object->asked_align = align;
  *result = irv_pointer_to(object);
  return object;
}

static void release(irv_machine *machine, const irv_word *pointer) {
  if (!irv_require_fixed(machine, pointer, "a free of poison or undef")) return;
  if (pointer->bits)
    irv_free_memory(machine, pointer);
  else if (irv_base_at(machine, pointer->block))
    irv_approximate(machine, IRV_APPROX_NULL_POINTER);
}

static void reallocate(irv_machine *machine, const irv_op *op, irv_word *words, const irv_word *old,
                       request wanted) {
  if (!irv_require_fixed(machine, old, "a free of poison or undef")) return;
  if (old->bits && !wanted.size) irv_approximate(machine, IRV_APPROX_HUGE_ALLOCATION);
  const irv_object *from = old->bits ? irv_provenance(machine, old, 0) : NULL;
  if (old->bits &&
      (!from || from->dead || from->kind != IRV_OBJECT_HEAP || from->address != old->bits))
    irv_undefined(machine, "a reallocation of what was not allocated");
  const irv_object *to = allocate(machine, op, words, wanted);
  if (!to || !from || !irv_running(machine)) return;
  irv_copy_memory(machine, words + op->out, old, IRV_MIN(from->size, to->size), false);
  if (irv_running(machine)) irv_free_memory(machine, old);
}

// Some allocators are told again the size or alignment that an object was made with.
static void check_description(irv_machine *machine, const irv_op *op, const irv_word *words,
                              const irv_allocator *allocator) {
  const irv_word *pointer = words + op->in[allocator->freed];
  irv_object *object = pointer->state ? NULL : irv_base_at(machine, pointer->block);
  if (!object) return;
  object->freed_by = allocator->family;
  machine->run.mixes_families |= object->made_by && object->made_by != allocator->family;
  for (uint32_t i = 0; i < irv_call_num_arguments(irv_as_inst(op->value)); i++) {
    if (!irv_type_is_int(irv_op_type(op, i))) continue;
    const uint64_t told = number_at(machine, op, words, (int)i);
    object->freed_with = irv_hash_mix(object->freed_with, told);
    if ((int)i == allocator->size && !object->block && told != object->size)
      irv_undefined(machine, "a sized delete is given another size than new was");
  }
}

void irv_do_allocator(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_allocator allocator = irv_allocator_of(op->library, irv_as_inst(op->value));
  if (!allocator.kind) {
    irv_stop(machine, IRV_END_UNSUPPORTED, "allockind without a size or pointer");
    return;
  }
  if (allocator.kind & IRV_ALLOC_FREE) {
    check_description(machine, op, words, &allocator);
    release(machine, words + op->in[allocator.freed]);
    return;
  }
  const request wanted = {number_at(machine, op, words, allocator.count),
                          number_at(machine, op, words, allocator.size),
                          number_at(machine, op, words, allocator.align),
                          allocator.kind & IRV_ALLOC_ZEROED,
                          allocator.throws,
                          allocator.family};
  if (!(allocator.kind & (IRV_ALLOC_UNINITIALIZED | IRV_ALLOC_ZEROED | IRV_ALLOC_REALLOC)))
    irv_approximate(machine, IRV_APPROX_CUSTOM_ALLOCATOR);
  if (!irv_running(machine)) return;
  if (allocator.kind & IRV_ALLOC_REALLOC)
    reallocate(machine, op, words, words + op->in[allocator.freed], wanted);
  else
    allocate(machine, op, words, wanted);
}

void irv_do_strdup(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *string = words + op->in[0];
  const bool has_limit = irv_call_num_arguments(irv_as_inst(op->value)) == 2;
  const uint64_t length =
      irv_string_length(machine, string, has_limit ? number_at(machine, op, words, 1) : UINT64_MAX);
  const request wanted = {1, length + 1, 1, .zeroed = true,
                          .family = irv_allocator_family("malloc")};
  if (irv_running(machine) && allocate(machine, op, words, wanted))
    irv_copy_memory(machine, words + op->out, string, length, false);
}
