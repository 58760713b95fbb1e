#include "driver/native/transcript.h"

#include "driver/native/runtime.h"
#include "ir/core/call.h"
#include "ir/core/module.h"
#include "oracle/interp/call.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/interp/unknown.h"

enum { MOST_STACK_BYTES = 1 << 20, MOST_PASSED_PAGES = 8, RESULT_OFFSET = IRV_VALUE_BYTES / 2 };

typedef struct scribe {
  irv_transcript *out;
  irv_machine *interpreter;
  const irv_addresses *addresses;
  const irv_function *callee;
  const char *obstacle;
} scribe;

static void give_up(scribe *s, const char *why) {
  if (!s->obstacle) s->obstacle = why;
}

uint64_t irv_number_at(const char *bytes, size_t size, bool is_big_endian) {
  uint64_t number = 0;
  for (size_t i = 0; i < size; i++)
    number = number << 8 | (uint8_t)bytes[is_big_endian ? i : size - 1 - i];
  return number;
}

void irv_put_number(irv_buffer *out, uint64_t number, size_t size, bool is_big_endian) {
  char bytes[8];
  for (size_t i = 0; i < size; i++)
    bytes[is_big_endian ? size - 1 - i : i] = (char)(number >> 8 * i);
  irv_buffer_add(out, bytes, size);
}

static void put_number(const scribe *s, irv_buffer *out, uint64_t number, size_t size) {
  irv_put_number(out, number, size, s->addresses->is_big_endian);
}

static void command(const scribe *s, irv_command operation, uint32_t base, uint64_t address,
                    uint64_t size) {
  while (s->out->request.size % 4) irv_buffer_putc(&s->out->request, 0);
  const uint64_t fields[] = {operation, base, address, size};
  for (size_t i = 0; i < IRV_COUNT_OF(fields); i++) put_number(s, &s->out->request, fields[i], 4);
}

static void get(const scribe *s, irv_part_kind kind, uint32_t base, uint64_t address,
                uint64_t size) {
  command(s, IRV_COMMAND_GET, base, address, size);
  IRV_PUSH(s->out->parts, (irv_reply_part){kind, (uint32_t)address, (uint32_t)size, s->callee});
}

static void expect_event(scribe *s, const irv_function *callee, uint32_t event) {
  s->callee = callee;
  command(s, IRV_COMMAND_EXPECT, 0, 0, event);
  get(s, IRV_PART_EVENT, 0, s->addresses->values, 1);
  irv_buffer_putc(&s->out->reply, 0);
  irv_buffer_putc(&s->out->mask, 0);
}

static uint32_t address_of(const irv_map *table, const irv_value *global) {
  const irv_map_entry *entry = irv_map_find(table, global->name);
  return entry ? (uint32_t)entry->number : 0;
}

// Says whether the machine has an object at the interpreter's address. Its stack is its own.
static bool is_placed(const irv_object *object) { return object->shared; }

static bool points_to_stack(const scribe *s, irv_block_id block) {
  const irv_object *object = irv_base_at(s->interpreter, block);
  return object ? !is_placed(object) : block && block != IRV_ANY_BLOCK;
}

// Returns the bit that a call may set in a value, if it is a NaN and passes through the x87.
static uint64_t quieted_bit(const scribe *s, const irv_type *scalar, uint64_t bits) {
  const irv_float_format *format =
      s->addresses->machine->has_x87 && irv_type_is_float(scalar) && scalar->bits <= 64
          ? irv_float_format_of(scalar)
          : NULL;
  return format && irv_float_class(format, bits) & IRV_FP_SNAN
             ? (format->infinity & -format->infinity) >> 1
             : 0;
}

static void expect_value(scribe *s, const irv_type *type, const irv_word *words) {
  for (uint32_t at = 0; at < irv_words_of(type);) {
    const irv_type *scalar = irv_scalar_at(type, at);
    const uint32_t bits = irv_scalar_bits(s->interpreter->program->layout, scalar);
    for (uint32_t i = 0; i < irv_scalar_words(scalar); i++, at++) {
      const irv_word *word = &words[at];
      const bool is_open = word->state & (IRV_POISON | IRV_MAYBE_POISON) ||
                           (irv_type_is_pointer(scalar) && points_to_stack(s, word->block));
      const uint64_t loose = (word->state ? word->unknown : 0) | quieted_bit(s, scalar, word->bits);
      put_number(s, &s->out->reply, word->bits, 8);
      put_number(s, &s->out->mask, is_open ? 0 : irv_word_mask(bits, i) & ~loose, 8);
    }
  }
}

static void expect_bytes(scribe *s, const irv_byte *held, size_t size) {
  irv_byte bytes[IRV_PAGE_SIZE];
  memcpy(bytes, held, size * sizeof *bytes);
  irv_reveal(s->interpreter, bytes, size, NULL);
  for (const irv_byte *byte = bytes; byte < bytes + size; byte++) {
    const bool is_open = byte->state & (IRV_POISON | IRV_MAYBE_POISON) ||
                         (byte->piece && points_to_stack(s, byte->block));
    irv_buffer_putc(&s->out->reply, (char)byte->bits);
    irv_buffer_putc(&s->out->mask, (char)(is_open ? 0 : ~byte->unknown));
  }
}

static void set_bytes(scribe *s, uint32_t base, uint64_t address, irv_byte *bytes, size_t size) {
  irv_reveal(s->interpreter, bytes, size, NULL);
  command(s, IRV_COMMAND_SET, base, address, size);
  for (size_t i = 0; i < size; i++) irv_buffer_putc(&s->out->request, (char)bytes[i].bits);
}

// The words are in the input's terms.
static void set_value(scribe *s, uint32_t address, const irv_type *type, const irv_word *words) {
  const uint32_t count = irv_words_of(type);
  command(s, IRV_COMMAND_SET, 0, address, 8 * (uint64_t)count);
  for (uint32_t at = 0; at < count; at++) {
    put_number(s, &s->out->request, words[at].bits, 8);
    if (quieted_bit(s, irv_scalar_at(type, at), words[at].bits))
      give_up(s, "a signalling NaN is passed through the x87");
  }
}

// A stray store is likeliest to land beside a right one.
static void touch_neighbours(irv_machine *interpreter, irv_object *object) {
  IRV_VEC(uint64_t) written = {0};
  for (uint32_t i = 0; i < object->pages.count; i++)
    if (object->pages.items[i]->written) IRV_PUSH(written, object->pages.items[i]->index);
  for (size_t i = 0; i < 2 * written.count; i++) {
    const uint64_t offset = (written.items[i / 2] + 2 * (i % 2) - 1) * IRV_PAGE_SIZE;
    irv_byte byte;
    if (offset < object->size) irv_read_bytes(interpreter, object, offset, 1, &byte);
  }
  IRV_VEC_FREE(written);
}

static bool is_variable_memory(const irv_object *object) {
  return object->kind != IRV_OBJECT_PROVENANCE && is_placed(object) && object->open;
}

static void check_place(scribe *s, const irv_object *object) {
  if (object->kind == IRV_OBJECT_PROVENANCE || !is_placed(object)) return;
  const irv_global *global =
      object->kind == IRV_OBJECT_GLOBAL ? irv_as_global(object->maker) : NULL;
  const bool is_in_place =
      global ? object->address == address_of(&s->addresses->globals, &global->value) &&
                   (!object->open || object->size == irv_layout_alloc_size(global->module->layout,
                                                                           global->value_type))
             : object->address >= IRV_ARENA_START && object->size < IRV_ARENA_END / 4 &&
                   object->address < IRV_ARENA_END / 2;
  const bool is_personality = global && global->value.kind == IRV_VALUE_FUNCTION &&
                              !address_of(&s->addresses->globals, &global->value);
  if (!is_in_place && !is_personality) give_up(s, "an object lies where the machine has no memory");
  if (object->block && object->block == s->interpreter->input->extra_arguments &&
      object->pages.count)
    give_up(s, "it reads variable arguments");
  // The unwinder keeps its own state there.
  if (global && object->pages.count && irv_symbol_is(global->value.name, IRV_NATIVE_EXCEPTION))
    give_up(s, "it looks into an exception");
}

static void set_memory(scribe *s, size_t num_objects) {
  for (size_t i = 0; i < num_objects && !s->obstacle; i++) {
    irv_object *object = s->interpreter->objects.items[i];
    check_place(s, object);
    if (!is_variable_memory(object)) continue;
    if (object->dead) give_up(s, "a callee frees memory");
    touch_neighbours(s->interpreter, object);
    for (uint32_t p = 0; p < object->pages.count; p++) {
      const uint64_t index = object->pages.items[p]->index;
      irv_byte bytes[IRV_PAGE_SIZE];
      irv_first_bytes(s->interpreter, object, index, bytes);
      set_bytes(s, 0, object->address + index * IRV_PAGE_SIZE, bytes, irv_page_size(object, index));
    }
  }
}

static void expect_memory(scribe *s, size_t num_objects) {
  for (size_t i = 0; i < num_objects; i++) {
    const irv_object *object = s->interpreter->objects.items[i];
    for (uint32_t p = 0; is_variable_memory(object) && p < object->pages.count; p++) {
      const irv_page *page = object->pages.items[p];
      const size_t size = irv_page_size(object, page->index);
      get(s, IRV_PART_MEMORY, 0, object->address + page->index * IRV_PAGE_SIZE, size);
      expect_bytes(s, page->bytes, size);
    }
  }
}

// Returns the address of the slot of a stub's argument, or 0 if it is one of the variable ones.
static uint32_t slot_of(scribe *s, const irv_call_record *call, size_t index) {
  if (index >= call->callee->num_arguments) give_up(s, "a callee uses a variable argument");
  if (s->obstacle) return 0;
  return s->addresses->values +
         8 * (uint32_t)(irv_recorded_argument(call, index) - call->arguments);
}

// A list of variable arguments on the stack has contents that only the ABI decides.
static bool may_hold_list(const irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->intrinsic == IRV_INTRINSIC_VA_START) return true;
  }
  return false;
}

static void expect_passed_memory(scribe *s, const irv_call_record *call, size_t index) {
  const irv_word *pointer = irv_recorded_argument(call, index);
  if (!irv_type_is_pointer(irv_op_type(call->op, index)) || pointer->state) return;
  const irv_object *object = irv_base_at(s->interpreter, pointer->block);
  if (!object || object->kind != IRV_OBJECT_STACK || object->id > call->memory.count ||
      pointer->bits - object->address > object->size)
    return;
  const irv_object_state *state = &call->memory.states[object->id - 1];
  if (state->dead || state->hidden || may_hold_list(call->callee->global.module)) return;
  for (uint32_t p = 0; p < IRV_MIN(state->pages.count, MOST_PASSED_PAGES); p++) {
    const irv_page *page = state->pages.items[p];
    const size_t size = irv_page_size(object, page->index);
    get(s, IRV_PART_PASSED_MEMORY, slot_of(s, call, index),
        object->address + page->index * IRV_PAGE_SIZE - pointer->bits, size);
    expect_bytes(s, page->bytes, size);
  }
}

static void write_as_callee(scribe *s, const irv_call_record *call) {
  for (const irv_write *write = call->outcome->writes; write; write = write->next) {
    irv_byte bytes[IRV_INPUT_PAGE_SIZE];
    for (size_t i = 0; i < write->size; i++) bytes[i] = irv_unread_byte(write->page, i);
    const bool is_relative = write->to.block >= IRV_ARGUMENT_BLOCK(0);
    set_bytes(s, is_relative ? slot_of(s, call, write->to.block - IRV_ARGUMENT_BLOCK(0)) : 0,
              write->to.bits, bytes, write->size);
  }
}

static void return_as_callee(scribe *s, const irv_call_record *call) {
  const uint32_t slots = s->addresses->values + RESULT_OFFSET;
  const irv_word *result = call->outcome->result;
  set_value(s, slots, call->op->value->type, result);
  for (uint32_t i = 0; i < call->op->num_words; i++)
    if (!result[i].state && result[i].block >= IRV_ARGUMENT_BLOCK(0))
      command(s, IRV_COMMAND_POINT, slot_of(s, call, result[i].block - IRV_ARGUMENT_BLOCK(0)),
              result[i].bits, slots + 8 * i);
  command(s, IRV_COMMAND_RETURN, 0, 0, 0);
}

static void transcribe_call(scribe *s, const irv_call_record *call) {
  const irv_function *callee = call->callee;
  if (!callee || callee->intrinsic || !call->outcome || !call->is_event ||
      irv_function_type(callee) != call->op->operation->type ||
      callee->global.props.calling_convention != call->op->operation->calling_convention) {
    give_up(s, "it traps, or calls what has no stub, such as inline assembly");
    return;
  }
  expect_event(s, callee, address_of(&s->addresses->globals, &callee->global.value));
  const size_t before = s->out->reply.size;
  for (size_t i = 0; i < callee->num_arguments; i++)
    expect_value(s, irv_op_type(call->op, i), irv_recorded_argument(call, i));
  get(s, IRV_PART_ARGUMENTS, 0, s->addresses->values, s->out->reply.size - before);
  for (size_t i = 0; i < callee->num_arguments; i++) expect_passed_memory(s, call, i);
  write_as_callee(s, call);
  if (call->outcome->end == IRV_CALL_RETURNS) return_as_callee(s, call);
  if (call->outcome->end != IRV_CALL_UNWINDS) return;
  if (!irv_native_is_host(s->addresses->machine)) give_up(s, "it unwinds, which needs the host");
  command(s, IRV_COMMAND_UNWIND, 0, 0, 0);
}

// No byte is one that would make a double a NaN.
static char saved_byte(size_t index) { return (char)(index * 7 % 113 + 1); }

static void expect_ending(scribe *s, const irv_function *function) {
  const irv_run_state *run = &s->interpreter->run;
  const irv_type *type = irv_function_type(function)->element;
  const bool returns = run->end == IRV_END_RETURNED;
  expect_event(s, NULL, returns ? IRV_EVENT_RETURNED : IRV_EVENT_UNWOUND);
  if (returns && !irv_type_is_void(type)) {
    get(s, IRV_PART_RESULT, 0, s->addresses->values + RESULT_OFFSET,
        8 * (uint64_t)irv_words_of(type));
    expect_value(s, type, run->result);
  }
  get(s, IRV_PART_SAVED, 0, s->addresses->saved + IRV_SAVED_BYTES, IRV_SAVED_BYTES);
  for (size_t i = 0; i < IRV_SAVED_BYTES; i++) {
    irv_buffer_putc(&s->out->reply, saved_byte(i));
    irv_buffer_putc(&s->out->mask, -1);
  }
}

static const char *obstacle_in(const irv_machine *interpreter) {
  const irv_run_state *run = &interpreter->run;
  const irv_call_outcome *last =
      interpreter->calls.count ? IRV_LAST(interpreter->calls)->outcome : NULL;
  if (run->end == IRV_END_UNSUPPORTED) return run->why;
  if (run->end == IRV_END_UB) return "it is undefined";
  if (run->end == IRV_END_EXHAUSTED ||
      (run->end == IRV_END_NEVER && (!last || last->end != IRV_CALL_NEVER_RETURNS)))
    return "it traps, or does not end soon";
  if (run->open || run->undef_nan) return "its path rests on a choice, such as a stack address";
  if (run->approximation) return irv_approximations[run->approximation].sentence;
  // The interpreter starts its own objects at a power of two, and never uses an address twice.
  const uint64_t next = run->next_addresses[1];
  if (next && next - (UINT64_C(1) << (63 - __builtin_clzll(next))) > MOST_STACK_BYTES)
    return "it needs a large stack";
  return NULL;
}

const char *irv_transcribe(irv_transcript *transcript, irv_machine *interpreter,
                           const irv_function *function, const irv_addresses *addresses) {
  scribe s = {transcript, interpreter, addresses, .obstacle = obstacle_in(interpreter)};
  if (s.obstacle) return s.obstacle;
  const size_t num_objects = interpreter->objects.count;
  set_memory(&s, num_objects);
  command(&s, IRV_COMMAND_SET, 0, addresses->saved, IRV_SAVED_BYTES);
  for (size_t i = 0; i < IRV_SAVED_BYTES; i++) irv_buffer_putc(&transcript->request, saved_byte(i));
  for (uint32_t i = 0, at = 0; i < function->num_arguments; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    set_value(&s, addresses->values + 8 * at, type, interpreter->input->arguments + at);
    at += irv_words_of(type);
  }
  command(&s, IRV_COMMAND_CALL, 0, address_of(&addresses->drivers, &function->global.value), 0);
  for (size_t i = 0; i < interpreter->calls.count && !s.obstacle; i++)
    transcribe_call(&s, interpreter->calls.items[i]);
  if (s.obstacle) return s.obstacle;
  if (interpreter->run.end != IRV_END_NEVER) expect_ending(&s, function);
  expect_memory(&s, num_objects);
  command(&s, IRV_COMMAND_END, 0, 0, 0);
  if (IRV_MAX(transcript->request.size, transcript->reply.size) > IRV_MAX_REQUEST_BYTES)
    give_up(&s, "it touches too much memory");
  return s.obstacle;
}

bool irv_transcript_merge(irv_transcript *transcript, const irv_transcript *other) {
  if (transcript->request.size != other->request.size ||
      memcmp(transcript->request.data, other->request.data, other->request.size) != 0)
    return false;
  for (size_t i = 0; i < other->reply.size; i++)
    transcript->mask.data[i] = (char)(transcript->mask.data[i] & other->mask.data[i] &
                                      ~(transcript->reply.data[i] ^ other->reply.data[i]));
  return true;
}

void irv_transcript_free(irv_transcript *transcript) {
  irv_buffer_free(&transcript->request);
  irv_buffer_free(&transcript->reply);
  irv_buffer_free(&transcript->mask);
  IRV_VEC_FREE(transcript->parts);
}
