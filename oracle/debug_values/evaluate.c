#include "oracle/debug_values/evaluate.h"

#include "ir/core/dwarf.h"
#include "oracle/debug_values/number.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/constant.h"

enum { MAX_STACK = 32, MAX_OPERAND_WORDS = 64, MAX_OPERAND_BYTES = 256 };

typedef struct entry {
  irv_debug_number number;
  irv_block_id block; // of the pointer that it is an offset from, or 0
} entry;

typedef struct evaluation {
  irv_machine *machine;
  const irv_debug_frame *frame;
  const irv_debug_location *location;
  entry stack[MAX_STACK];
  size_t depth;
  unsigned reads; // of memory
  irv_read_range range;
} evaluation;

// A pass may merge globals whose addresses do not matter.
static bool is_own_address(const irv_machine *machine, irv_block_id block) {
  const irv_object *object = irv_base_at(machine, block);
  const irv_global *global = object && object->maker ? irv_as_global(object->maker) : NULL;
  return object && (!object->shared ||
                    (global && (global->props.unnamed_addr || irv_global_is_local(global))));
}

static irv_debug_byte debug_byte(const irv_machine *machine, irv_byte byte) {
  if (byte.state == IRV_UNDEF && byte.unknown == 0xFF) return IRV_UNASSIGNED_BYTE;
  if (byte.state & ~(IRV_WRITTEN | IRV_UNDEF | IRV_UNKNOWN_BITS) ||
      (byte.piece && is_own_address(machine, byte.block)))
    return (irv_debug_byte){0};
  return (irv_debug_byte){byte.bits & (uint8_t)~byte.unknown, (uint8_t)~byte.unknown};
}

// Returns the byte that is `offset` past an address, without making the input choose it.
static irv_byte peek(const irv_machine *machine, entry address, uint64_t offset) {
  const irv_object *object = irv_base_at(machine, address.block);
  if (!object || address.number.unknown & irv_debug_mask(address.number.width))
    return IRV_POISON_BYTE;
  if (object->dead || object->dormant) return IRV_UNDEF_BYTE;
  offset += (uint64_t)address.number.bits - object->address;
  if (offset >= object->size) return IRV_POISON_BYTE;
  const irv_page *page = irv_find_page(object->pages, offset / IRV_PAGE_SIZE);
  if (page) return page->bytes[offset % IRV_PAGE_SIZE];
  return object->kind == IRV_OBJECT_STACK ? IRV_UNDEF_BYTE : IRV_POISON_BYTE;
}

static void note_read(evaluation *e, entry address) {
  e->range = (irv_read_range){e->reads++ ? NULL : irv_base_at(e->machine, address.block),
                              (uint64_t)address.number.bits};
}

// Returns the words of an operand, which for a constant are put in `room`; or NULL.
static const irv_word *words_of(const evaluation *e, const irv_value *value,
                                irv_word room[MAX_OPERAND_WORDS]) {
  if (!value || !value->type->sized || value->type->has_scalable ||
      irv_unsupported_type(e->machine->program->layout, value->type))
    return NULL;
  if (irv_is_local(value)) return e->frame->words + e->frame->function->slots[value->index];
  if (irv_words_of(value->type) > MAX_OPERAND_WORDS || !irv_running(e->machine)) return NULL;
  irv_evaluate_constant(e->machine, value, room);
  return irv_running(e->machine) ? room : NULL;
}

static bool is_number(const irv_type *type) {
  return irv_type_is_pointer(type) || (irv_type_is_int(type) && type->bits <= IRV_DEBUG_BITS);
}

static bool push(evaluation *e, entry pushed) {
  if (e->depth == MAX_STACK) return false;
  e->stack[e->depth++] = pushed;
  return true;
}

static bool push_constant(evaluation *e, uint64_t bits) { return push(e, (entry){{.bits = bits}}); }

static bool push_operand(evaluation *e, uint64_t index) {
  const irv_value *value = irv_record_operand_at(e->location->operand, index);
  irv_word room[MAX_OPERAND_WORDS];
  const irv_word *words = value && is_number(value->type) ? words_of(e, value, room) : NULL;
  if (!words || words->state) return false;
  const bool is_pointer = irv_type_is_pointer(value->type);
  const uint32_t width = irv_scalar_bits(e->machine->program->layout, value->type);
  const irv_debug_bits high = !is_pointer && width > 64 ? words[1].bits : 0;
  return push(e, (entry){irv_debug_operand(high << 64 | words->bits, width),
                         is_pointer ? words->block : IRV_NO_BLOCK});
}

static bool dereference(evaluation *e, uint64_t size) {
  if (!e->depth || !size || size > sizeof(uint64_t)) return false;
  const entry address = e->stack[--e->depth];
  note_read(e, address);
  const bool big_endian = e->machine->program->layout->big_endian;
  const irv_byte first = peek(e->machine, address, 0);
  entry loaded = {{.width = 8 * (uint32_t)size}, first.piece == 1 ? first.block : IRV_NO_BLOCK};
  for (uint64_t i = 0; i < size; i++) {
    irv_byte byte = peek(e->machine, address, i);
    if (loaded.block && (byte.piece != i + 1 || byte.block != loaded.block)) return false;
    if (loaded.block) byte.piece = 0;
    const irv_debug_byte seen = debug_byte(e->machine, byte);
    const uint64_t shift = 8 * (big_endian ? size - 1 - i : i);
    loaded.number.bits |= (irv_debug_bits)seen.bits << shift;
    loaded.number.unknown |= (irv_debug_bits)(uint8_t)~seen.known << shift;
  }
  // How the bytes are extended is as open as for an operand.
  loaded.number.unknown |=
      irv_debug_operand(loaded.number.bits | loaded.number.unknown, loaded.number.width).unknown;
  return push(e, loaded);
}

static bool apply_binary(evaluation *e, uint64_t code) {
  if (e->depth < 2) return false;
  const entry b = e->stack[--e->depth], a = e->stack[--e->depth];
  entry result = {0};
  if (code == IRV_DW_OP_plus && !(a.block && b.block))
    result.block = a.block | b.block;
  else if (code == IRV_DW_OP_minus && !b.block)
    result.block = a.block;
  else if (is_own_address(e->machine, a.block) || is_own_address(e->machine, b.block))
    return false;
  return irv_debug_binary(code, a.number, b.number, &result.number) && push(e, result);
}

static bool convert(evaluation *e, uint64_t width, uint64_t encoding) {
  if (!e->depth) return false;
  irv_debug_number *top = &e->stack[e->depth - 1].number;
  *top = irv_debug_convert(*top, width, encoding);
  return true;
}

static bool extract_bits(evaluation *e, uint64_t offset, uint64_t size, uint64_t encoding) {
  return push_constant(e, offset) && apply_binary(e, IRV_DW_OP_shr) && convert(e, size, encoding) &&
         convert(e, 64, encoding);
}

static bool swap(evaluation *e) {
  if (e->depth < 2) return false;
  const entry top = e->stack[e->depth - 1];
  e->stack[e->depth - 1] = e->stack[e->depth - 2];
  e->stack[e->depth - 2] = top;
  return true;
}

// Returns false for an operation that is not modelled, such as an entry value.
static bool execute(evaluation *e, const uint64_t *op) {
  if (*op >= IRV_DW_OP_lit0 && *op <= IRV_DW_OP_lit31)
    return push_constant(e, *op - IRV_DW_OP_lit0);
  switch (*op) {
  case IRV_DW_OP_LLVM_arg: return push_operand(e, op[1]);
  case IRV_DW_OP_constu:
  case IRV_DW_OP_consts: return push_constant(e, op[1]);
  case IRV_DW_OP_plus_uconst: return push_constant(e, op[1]) && apply_binary(e, IRV_DW_OP_plus);
  case IRV_DW_OP_not: return push_constant(e, UINT64_MAX) && apply_binary(e, IRV_DW_OP_xor);
  case IRV_DW_OP_neg: return push_constant(e, UINT64_MAX) && apply_binary(e, IRV_DW_OP_mul);
  case IRV_DW_OP_dup: return e->depth > 0 && push(e, e->stack[e->depth - 1]);
  case IRV_DW_OP_over: return e->depth > 1 && push(e, e->stack[e->depth - 2]);
  case IRV_DW_OP_swap: return swap(e);
  case IRV_DW_OP_deref:
    return dereference(e, irv_layout_pointer(e->machine->program->layout, 0)->pointer_bits / 8);
  case IRV_DW_OP_deref_size: return dereference(e, op[1]);
  case IRV_DW_OP_LLVM_convert: return convert(e, op[1], op[2]);
  case IRV_DW_OP_LLVM_extract_bits_sext: return extract_bits(e, op[1], op[2], IRV_DW_ATE_signed);
  case IRV_DW_OP_LLVM_extract_bits_zext: return extract_bits(e, op[1], op[2], IRV_DW_ATE_unsigned);
  default: return apply_binary(e, *op);
  }
}

// An expression, without the operations that only say what its result is for.
typedef struct outline {
  const uint64_t *first, *last, *end; // `last` is NULL if it only names its first operand
  bool is_stack_value, names_operands, extracts;
} outline;

static bool find_outline(const irv_md_node *expression, outline *out) {
  const uint64_t *at = irv_node_numbers(expression), *const end = at + expression->num_numbers;
  *out = (outline){.first = at, .end = at};
  for (size_t size; at < end; at += size) {
    size = 1 + irv_dwarf_op_arguments(*at);
    if (size > (size_t)(end - at)) return false;
    out->is_stack_value |= *at == IRV_DW_OP_stack_value;
    if (*at == IRV_DW_OP_stack_value || *at == IRV_DW_OP_LLVM_fragment) continue;
    if (at != out->end) return false;
    out->names_operands |= *at == IRV_DW_OP_LLVM_arg;
    out->extracts |=
        *at == IRV_DW_OP_LLVM_extract_bits_sext || *at == IRV_DW_OP_LLVM_extract_bits_zext;
    if (at != out->first || *at != IRV_DW_OP_LLVM_arg || at[1]) out->last = at;
    out->end = at + size;
  }
  return true;
}

static bool run(evaluation *e, const outline *o, const uint64_t *end) {
  if (!o->names_operands && irv_record_operand_at(e->location->operand, 0) && !push_operand(e, 0))
    return false;
  for (const uint64_t *at = o->first; at < end; at += 1 + irv_dwarf_op_arguments(*at))
    if (!execute(e, at)) return false;
  return e->depth > 0;
}

static void store_memory(evaluation *e, irv_debug_byte *out) {
  const entry address = e->stack[e->depth - 1];
  note_read(e, address);
  for (uint32_t i = 0; i < e->location->num_bytes; i++)
    out[i] = debug_byte(e->machine, peek(e->machine, address, i));
}

static void store_number(const evaluation *e, irv_debug_byte *out) {
  const entry top = e->stack[e->depth - 1];
  if (is_own_address(e->machine, top.block)) return;
  irv_debug_bits known = ~top.number.unknown;
  // A source says nothing of a variable's bits past its value.
  if (!e->machine->setting.is_target || !top.number.width)
    known &= irv_debug_mask(top.number.width ? top.number.width : 64);
  const uint64_t size = (e->location->num_bits + 7) / 8;
  for (uint32_t i = 0; i < e->location->num_bytes; i++) {
    const uint64_t shift = 8 * (e->machine->program->layout->big_endian ? size - 1 - i : i);
    if (shift < IRV_DEBUG_BITS)
      out[i] = (irv_debug_byte){(uint8_t)((top.number.bits & known) >> shift),
                                (uint8_t)(known >> shift)};
  }
}

// Stores a float, a vector or an aggregate, as a store of it would.
static void store_encoded(const evaluation *e, const irv_value *value, irv_debug_byte *out) {
  irv_word room[MAX_OPERAND_WORDS];
  const irv_word *words = words_of(e, value, room);
  const irv_layout *layout = e->machine->program->layout;
  const uint64_t size = words ? irv_layout_store_size(layout, value->type) : 0;
  if (!size || size > MAX_OPERAND_BYTES ||
      (layout->big_endian && 8 * size != e->location->num_bits))
    return;
  irv_byte bytes[MAX_OPERAND_BYTES];
  irv_encode(e->machine, value->type, words, bytes);
  for (uint32_t i = 0; i < IRV_MIN(size, e->location->num_bytes); i++) {
    bytes[i].state |= IRV_WRITTEN;
    out[i] = debug_byte(e->machine, bytes[i]);
  }
}

static void evaluate(evaluation *e, irv_debug_byte *out) {
  outline o;
  if (!find_outline(e->location->expression, &o)) return;
  const irv_value *first = irv_record_operand_at(e->location->operand, 0);
  if (e->location->kind == IRV_LOCATION_ADDRESS) {
    if (!o.is_stack_value && !o.extracts && run(e, &o, o.end)) store_memory(e, out);
  } else if (!o.last && first && !is_number(first->type)) {
    store_encoded(e, first, out);
  } else if (o.last && *o.last == IRV_DW_OP_deref && !o.is_stack_value) {
    if (run(e, &o, o.last)) store_memory(e, out);
  } else if (!o.last || o.is_stack_value || o.extracts) {
    // The back end takes any other expression for an address, and LLVM's manual for a value.
    if (run(e, &o, o.end)) store_number(e, out);
  }
}

irv_read_range irv_evaluate_location(irv_machine *machine, const irv_debug_frame *frame,
                                     const irv_debug_location *location, irv_debug_byte *out) {
  for (uint32_t i = 0; i < location->num_bytes; i++) out[i] = (irv_debug_byte){0};
  if (location->kind == IRV_LOCATION_NONE) return (irv_read_range){0};
  evaluation e;
  e.machine = machine;
  e.frame = frame;
  e.location = location;
  e.depth = e.reads = 0;
  e.range = (irv_read_range){0};
  evaluate(&e, out);
  irv_debug_byte *last = &out[location->num_bytes - 1];
  if (location->num_bits < 8 * (uint64_t)location->num_bytes) {
    last->known &= (uint8_t)irv_debug_mask(location->num_bits % 8);
    last->bits &= last->known;
  }
  return e.range;
}
