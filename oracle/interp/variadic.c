// Variable arguments. They lie in memory, in slots of 8 bytes, and a va_list points to the next.
// Under the x86-64 System V ABI, whose va_list clang reads itself, the list also says that the
// registers are used up.
#include "ir/core/call.h"
#include "oracle/interp/access.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/promises.h"

enum { SLOT = 8, AREA_ALIGN = 16, MAX_EXTRA_ARGUMENTS = 6 };
enum {
  SYSTEM_V_SIZE = 24,
  SYSTEM_V_NEXT = 8,
  SYSTEM_V_INTEGERS_END = 48,
  SYSTEM_V_REALS_END = 304
};

typedef struct list_shape {
  const irv_type *pointer;
  uint64_t pointer_size, size;
  irv_word next; // the address of the list's pointer to the next argument
} list_shape;

static list_shape shape_of(irv_machine *machine, const irv_word *list) {
  const irv_module *module = machine->program->module;
  list_shape shape = {.pointer = irv_type_pointer(module->context, 0), .next = *list};
  shape.size = shape.pointer_size = irv_layout_store_size(module->layout, shape.pointer);
  if (irv_symbol_starts_with(module->triple, "x86_64") && !strstr(module->triple->data, "win32") &&
      !strstr(module->triple->data, "windows")) {
    shape.size = SYSTEM_V_SIZE;
    shape.next.bits += SYSTEM_V_NEXT;
  } else if (module->triple) {
    irv_stop(machine, IRV_END_UNSUPPORTED, "variable arguments on this target");
  }
  machine->run.lenient = true;
  return shape;
}

static uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

static irv_object *area_from_outside(irv_machine *machine) {
  irv_input *input = machine->input;
  if (!input->extra_arguments) {
    const irv_input_block block = {.size = (uint64_t)SLOT *
                                           irv_rng_below(&input->rng, MAX_EXTRA_ARGUMENTS)};
    input->extra_arguments =
        irv_add_placed_block(input, machine->program->address_bits, block, AREA_ALIGN);
  }
  irv_object *area = irv_object_of_block(machine, input->extra_arguments);
  area->birth = ++machine->run.births;
  return area;
}

// Lays out the extra arguments of the call in progress, in `area` unless that is NULL. Returns
// their size.
static uint64_t lay_out(irv_machine *machine, irv_object *area) {
  const irv_layout *layout = machine->program->layout;
  const irv_op *call = machine->frame->call;
  const irv_word *words = machine->frames.items[machine->depth - 2]->words;
  uint64_t offset = 0;
  for (size_t i = machine->frame->code->function->num_arguments;
       i < irv_call_num_arguments(irv_as_inst(call->value)); i++) {
    const irv_type *type = irv_op_type(call, i);
    if (irv_argument_facts(machine, call, NULL, i).byval || irv_type_is_aggregate(type))
      irv_stop(machine, IRV_END_UNSUPPORTED, "a struct as a variable argument");
    const uint64_t size = irv_layout_store_size(layout, type);
    if (size > SLOT) offset = round_up(offset, AREA_ALIGN);
    if (area) {
      irv_byte *bytes = irv_scratch_bytes(machine, size);
      irv_encode(machine, type, words + call->in[i], bytes);
      irv_write_bytes(machine, area, offset, size, bytes);
    }
    offset += round_up(size, SLOT);
  }
  return offset;
}

static irv_object *area_from_caller(irv_machine *machine) {
  irv_object *area = irv_allocate(machine, IRV_OBJECT_STACK, lay_out(machine, NULL), AREA_ALIGN);
  if (!area) return NULL;
  IRV_PUSH(machine->locals, area);
  lay_out(machine, area);
  return area;
}

void irv_do_va_start(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *list = words + op->in[0];
  const list_shape shape = shape_of(machine, list);
  const bool has_outside = !machine->frame->call && machine->setting.source;
  const irv_object *area = machine->frame->call ? area_from_caller(machine)
                           : has_outside        ? area_from_outside(machine)
                                                : irv_allocate(machine, IRV_OBJECT_OUTSIDE, 0, 1);
  if (!area) {
    irv_stop(machine, IRV_END_EXHAUSTED, "stack");
    return;
  }
  irv_set_memory(machine, list, &(irv_word){0}, shape.size);
  const irv_word first = irv_pointer_to(area);
  const irv_word used_up = {.bits = (uint64_t)SYSTEM_V_REALS_END << 32 | SYSTEM_V_INTEGERS_END};
  if (shape.size == SYSTEM_V_SIZE)
    irv_store(machine, list, irv_type_int(shape.pointer->context, 64), 8, 1, &used_up);
  irv_store(machine, &shape.next, shape.pointer, shape.pointer_size, 1, &first);
}

void irv_do_va_copy(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *list = words + op->in[0];
  irv_copy_memory(machine, list, words + op->in[1], shape_of(machine, list).size, true);
}

void irv_do_va_end(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *list = words + op->in[0];
  irv_set_memory(machine, list, &(irv_word){.state = IRV_POISON}, shape_of(machine, list).size);
}

static bool is_behind_tail_call(const irv_machine *machine, const irv_op *op,
                                const irv_word *next) {
  const irv_object *area = next->state ? NULL : irv_base_at(machine, next->block);
  if (!area) return false;
  if (area->block && area->block == machine->input->extra_arguments)
    return machine->depth > 1 && machine->frames.items[1]->tail;
  return irv_is_behind_tail_call(machine, op, area);
}

void irv_do_va_arg(irv_machine *machine, const irv_op *op, irv_word *words) {
  const list_shape shape = shape_of(machine, words + op->in[0]);
  const uint64_t size = irv_layout_store_size(machine->program->layout, op->value->type);
  irv_word next = {0};
  irv_load(machine, &shape.next, shape.pointer, shape.pointer_size, 1, &next);
  if (size > SLOT) next.bits = round_up(next.bits, AREA_ALIGN);
  if (is_behind_tail_call(machine, op, &next))
    irv_undefined(machine, "a tail call reads its caller's variable arguments");
  // LLVM takes va_arg to access only its list, so no attribute speaks of the arguments' memory.
  irv_load_unwatched(machine, &next, op->value->type, size, words + op->out);
  next.bits += round_up(size, SLOT);
  irv_store(machine, &shape.next, shape.pointer, shape.pointer_size, 1, &next);
}
