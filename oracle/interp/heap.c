// malloc and its kin.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/call.h"
#include "oracle/interp/choice.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/library.h"
#include "oracle/interp/unknown.h"

enum { HEAP_ALIGN = 16 };

typedef struct request {
  uint64_t count, size, align;
  bool zeroed;
} request;

static bool read_number(irv_machine *machine, const irv_op *op, const irv_word *words, size_t index,
                        uint64_t *number) {
  *number = words[op->in[index]].bits;
  return irv_require_fixed(machine, words + op->in[index], "an allocation of poison or undef size");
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
  const irv_facts facts = irv_result_facts(machine, op, irv_call_function(irv_as_inst(op->value)));
  machine->run.lenient = true;
  if (!facts.nonnull && !facts.dereferenceable && fails(machine)) return NULL;
  irv_object *object = irv_allocate(machine, IRV_OBJECT_HEAP, size,
                                    IRV_MAX(IRV_MAX(wanted.align, HEAP_ALIGN), facts.align));
  if (!object) {
    irv_approximate(machine, IRV_APPROX_HUGE_ALLOCATION);
    return NULL;
  }
  object->zeroed = wanted.zeroed;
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

void irv_do_malloc(irv_machine *machine, const irv_op *op, irv_word *words) {
  request wanted = {.count = 1, .align = 1};
  if (read_number(machine, op, words, 0, &wanted.size)) allocate(machine, op, words, wanted);
}

void irv_do_calloc(irv_machine *machine, const irv_op *op, irv_word *words) {
  request wanted = {.align = 1, .zeroed = true};
  if (read_number(machine, op, words, 0, &wanted.count) &&
      read_number(machine, op, words, 1, &wanted.size))
    allocate(machine, op, words, wanted);
}

void irv_do_aligned_alloc(irv_machine *machine, const irv_op *op, irv_word *words) {
  request wanted = {.count = 1};
  if (read_number(machine, op, words, 0, &wanted.align) &&
      read_number(machine, op, words, 1, &wanted.size))
    allocate(machine, op, words, wanted);
}

void irv_do_realloc(irv_machine *machine, const irv_op *op, irv_word *words) {
  request wanted = {.count = 1, .align = 1};
  if (read_number(machine, op, words, 1, &wanted.size))
    reallocate(machine, op, words, words + op->in[0], wanted);
}

void irv_do_free(irv_machine *machine, const irv_op *op, irv_word *words) {
  release(machine, words + op->in[0]);
}

static const irv_attr *function_attr(const irv_inst *call, irv_attr_kind kind) {
  const irv_attr *attr = irv_attr_find(irv_attrs_of_function(call->op.attrs), kind);
  return attr ? attr
              : irv_attr_find(irv_attrs_of_function(irv_call_function(call)->global.props.attrs),
                              kind);
}

void irv_do_declared_allocator(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_inst *call = irv_as_inst(op->value);
  const uint64_t kind = function_attr(call, IRV_ATTR_ALLOCKIND)->number;
  const irv_attr *size = function_attr(call, IRV_ATTR_ALLOCSIZE);
  request wanted = {.count = 1, .align = 1, .zeroed = kind & IRV_ALLOC_ZEROED};
  const irv_word *old = NULL;
  for (size_t i = 0; i < irv_call_num_arguments(call); i++) {
    if (irv_call_argument_attr(call, i, IRV_ATTR_ALLOCPTR)) old = words + op->in[i];
    if (irv_call_argument_attr(call, i, IRV_ATTR_ALLOCALIGN))
      read_number(machine, op, words, i, &wanted.align);
    if (size && size->number >> 32 == i) read_number(machine, op, words, i, &wanted.size);
    if (size && (uint32_t)size->number == i) read_number(machine, op, words, i, &wanted.count);
  }
  const bool gives_block = size && irv_type_is_pointer(op->value->type);
  if (!(kind & (IRV_ALLOC_UNINITIALIZED | IRV_ALLOC_ZEROED | IRV_ALLOC_FREE | IRV_ALLOC_REALLOC)))
    irv_approximate(machine, IRV_APPROX_CUSTOM_ALLOCATOR);
  if (kind & IRV_ALLOC_FREE && old && !op->num_words)
    release(machine, old);
  else if (kind & IRV_ALLOC_REALLOC && old && gives_block)
    reallocate(machine, op, words, old, wanted);
  else if (kind & IRV_ALLOC_ALLOC && gives_block)
    allocate(machine, op, words, wanted);
  else
    irv_stop(machine, IRV_END_UNSUPPORTED, "allockind without a size or pointer");
}
