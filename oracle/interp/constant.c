// Constants nest no deeper than the parser allows, so they are walked by recursion.
#include "oracle/interp/constant.h"

#include "ir/core/constant_query.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/outside.h"

static void uniform(const irv_layout *layout, const irv_value *constant, irv_word *out) {
  const uint32_t count = irv_words_of(constant->type);
  for (uint32_t at = 0; at < count; at++)
    out[at] = (irv_word){.state = constant->kind == IRV_VALUE_POISON ? IRV_POISON : 0};
  for (uint32_t at = 0; constant->kind == IRV_VALUE_UNDEF && at < count;) {
    const irv_type *scalar = irv_scalar_at(constant->type, at);
    irv_make_unknown(out + at, irv_scalar_bits(layout, scalar), IRV_UNDEF);
    at += irv_scalar_words(scalar);
  }
}

bool irv_plain_constant(const irv_layout *layout, const irv_value *constant, irv_word *out) {
  switch (constant->kind) {
  case IRV_VALUE_INT:
  case IRV_VALUE_FLOAT:
    for (size_t i = 0; i < irv_scalar_words(constant->type); i++)
      out[i] = (irv_word){.bits = irv_const_words(constant)[i]};
    return true;
  case IRV_VALUE_NULL:
  case IRV_VALUE_UNDEF:
  case IRV_VALUE_POISON: uniform(layout, constant, out); return true;
  case IRV_VALUE_DATA:
  case IRV_VALUE_AGGREGATE:
    for (size_t i = 0; i < constant->type->count; i++) {
      const irv_value *element = irv_const_element(constant, i);
      if (!irv_plain_constant(layout, element, out)) return false;
      out += irv_words_of(element->type);
    }
    return true;
  default: return false;
  }
}

// Runs the expression as an op in a frame of its own.
static void evaluate_expression(irv_machine *machine, const irv_value *constant, irv_word *out) {
  irv_op *op = irv_pool_alloc(&machine->pool, sizeof *op);
  *op = (irv_op){.value = constant, .operation = irv_operation_of(constant)};
  op->in = irv_pool_alloc(&machine->pool, constant->num_operands * sizeof *op->in);
  uint32_t count = op->num_words = irv_words_of(constant->type);
  for (size_t i = 0; i < constant->num_operands; i++) {
    op->in[i] = count;
    count += irv_words_of(irv_operand(constant, i)->type);
  }
  irv_plan_op(machine->program, NULL, &machine->pool, op);
  irv_word *words = irv_pool_alloc(&machine->pool, count * sizeof *words);
  for (size_t i = 0; i < constant->num_operands; i++)
    if (!irv_unsupported_type(machine->program->layout, irv_operand(constant, i)->type))
      irv_evaluate_constant(machine, irv_operand(constant, i), words + op->in[i]);
  const irv_op *user = machine->run.op;
  machine->run.op = op;
  if (irv_running(machine)) op->handler(machine, op, words);
  machine->run.op = user;
  irv_copy_words(out, words, op->num_words);
}

void irv_evaluate_constant(irv_machine *machine, const irv_value *constant, irv_word *out) {
  if (++machine->run.steps > machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
  if (!irv_running(machine)) return;
  switch (constant->kind) {
  case IRV_VALUE_FUNCTION:
  case IRV_VALUE_VARIABLE: {
    const irv_object *object = irv_object_of_global(machine, irv_as_global(constant));
    *out = object ? irv_pointer_to(object) : (irv_word){0};
    break;
  }
  case IRV_VALUE_ALIAS:
    if (irv_global_is_interposable(irv_as_global(constant)))
      irv_stop(machine, IRV_END_UNSUPPORTED, "an alias that the linker may replace");
    irv_evaluate_constant(machine, irv_operand(constant, 0), out);
    break;
  case IRV_VALUE_NO_CFI:
  case IRV_VALUE_DSO_LOCAL_EQUIVALENT:
    irv_approximate(machine, IRV_APPROX_OPAQUE_ADDRESS);
    irv_evaluate_constant(machine, irv_operand(constant, 0), out);
    break;
  case IRV_VALUE_EXPR: evaluate_expression(machine, constant, out); break;
  case IRV_VALUE_AGGREGATE:
    for (size_t i = 0; i < constant->num_operands; i++) {
      irv_evaluate_constant(machine, irv_operand(constant, i), out);
      out += irv_words_of(irv_operand(constant, i)->type);
    }
    break;
  case IRV_VALUE_IFUNC: irv_stop(machine, IRV_END_UNSUPPORTED, "ifunc"); break;
  case IRV_VALUE_BLOCK_ADDRESS: irv_stop(machine, IRV_END_UNSUPPORTED, "blockaddress"); break;
  default:
    if (!irv_plain_constant(machine->program->layout, constant, out))
      irv_stop(machine, IRV_END_UNSUPPORTED, "ptrauth");
    break;
  }
}

// The bytes wanted of an initialiser.
typedef struct window {
  irv_machine *machine;
  uint64_t offset;
  size_t size;
  irv_byte *out;
} window;

static void show_value(const window *w, const irv_value *constant, uint64_t start, uint64_t size) {
  irv_machine *machine = w->machine;
  const char *unsupported = irv_unsupported_type(machine->program->layout, constant->type);
  if (unsupported) {
    irv_stop(machine, IRV_END_UNSUPPORTED, unsupported);
    return;
  }
  irv_word *words = IRV_NEW_ARRAY(irv_word, irv_words_of(constant->type));
  irv_byte *bytes = IRV_NEW_ARRAY(irv_byte, size);
  if (!irv_plain_constant(machine->program->layout, constant, words))
    irv_evaluate_constant(machine, constant, words);
  irv_encode(machine, constant->type, words, bytes);
  for (uint64_t at = IRV_MAX(start, w->offset); at < IRV_MIN(start + size, w->offset + w->size);
       at++)
    w->out[at - w->offset] = bytes[at - start];
  free(words);
  free(bytes);
}

static void show(const window *w, const irv_value *constant, uint64_t start) {
  const irv_layout *layout = w->machine->program->layout;
  const irv_type *type = constant->type;
  const uint64_t size = irv_layout_store_size(layout, type);
  const uint64_t from = IRV_MAX(start, w->offset), to = IRV_MIN(start + size, w->offset + w->size);
  if (from >= to) return;
  if (constant->kind == IRV_VALUE_NULL) {
    for (uint64_t at = from; at < to; at++) w->out[at - w->offset] = (irv_byte){0};
  } else if (constant->kind == IRV_VALUE_UNDEF || constant->kind == IRV_VALUE_POISON) {
    for (uint64_t at = from; at < to; at++)
      w->out[at - w->offset] = constant->kind == IRV_VALUE_UNDEF ? IRV_UNDEF_BYTE : IRV_POISON_BYTE;
  } else if (constant->kind == IRV_VALUE_EXPR || !irv_type_is_aggregate(type)) {
    show_value(w, constant, start, size);
  } else if (type->kind == IRV_TYPE_STRUCT) {
    for (size_t i = 0; i < type->num_members; i++)
      show(w, irv_operand(constant, i), start + irv_layout_field_offset(layout, type, i));
  } else {
    const uint64_t stride = irv_layout_alloc_size(layout, type->element);
    const size_t width = type->element->bits / 8;
    for (uint64_t at = from; constant->kind == IRV_VALUE_DATA && at < to; at++) {
      const uint64_t place = (at - start) % stride;
      const uint64_t rank = layout->big_endian ? width - 1 - place : place;
      if (place < width)
        w->out[at - w->offset] =
            (irv_byte){.bits = irv_const_bytes(constant)[(at - start) / stride * width + rank]};
    }
    for (uint64_t i = (from - start) / stride; constant->num_operands && start + i * stride < to;
         i++)
      show(w, irv_operand(constant, i), start + i * stride);
  }
}

void irv_constant_bytes(irv_machine *machine, const irv_value *constant, uint64_t offset,
                        size_t size, irv_byte *out) {
  show(&(window){machine, offset, size, out}, constant, 0);
}
