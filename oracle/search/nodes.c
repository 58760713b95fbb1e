#include "oracle/search/nodes.h"

#include "oracle/interp/handlers.h"

// Past this many nodes, values are taken for constants. A longer copy is followed only so far.
enum { MAX_NODES = 1 << 17, MAX_COPY = 1024, CHUNK = 64 };

static irv_scalar_op on_addresses(const irv_program *program, irv_opcode code) {
  return irv_plan_scalar(program, code, irv_type_int(program->module->context, 64), 2);
}

void irv_path_start(irv_path *path, irv_machine *machine) {
  const irv_program *program = machine->program;
  path->machine = machine;
  path->nodes.count = path->variables.count = path->decisions.count = path->faults.count = 0;
  path->slots.count = path->contexts.count = path->frame_start = path->context = 0;
  IRV_PUSH(path->nodes, (irv_node){0});
  irv_map_clear(&path->memory);
  irv_map_clear(&path->variable_nodes);
  irv_map_clear(&path->fault_numbers);
  if (path->pool.chunks) irv_pool_clear(&path->pool);
  path->ops =
      (irv_address_ops){on_addresses(program, IRV_OP_ADD), on_addresses(program, IRV_OP_MUL),
                        on_addresses(program, IRV_OP_AND), on_addresses(program, IRV_OP_OR),
                        on_addresses(program, IRV_OP_XOR), on_addresses(program, IRV_OP_SHL),
                        on_addresses(program, IRV_OP_LSHR)};
  for (size_t i = 0; i < IRV_COUNT_OF(path->ops.compare); i++) {
    path->ops.compare[i] = on_addresses(program, IRV_OP_ICMP);
    path->ops.compare[i].predicate = (irv_predicate)(IRV_ICMP_EQ + i);
    path->ops.compare[i].out_bits = 1;
  }
}

void irv_path_free(irv_path *path) {
  IRV_VEC_FREE(path->nodes);
  IRV_VEC_FREE(path->variables);
  IRV_VEC_FREE(path->decisions);
  IRV_VEC_FREE(path->faults);
  IRV_VEC_FREE(path->slots);
  IRV_VEC_FREE(path->contexts);
  irv_map_free(&path->memory);
  irv_map_free(&path->variable_nodes);
  irv_map_free(&path->fault_numbers);
  irv_pool_free(&path->pool);
}

// Returns how far the `index`th of `size` bytes in memory is shifted in their number.
static unsigned shift_of(const irv_path *path, size_t index, size_t size) {
  return 8 * (unsigned)(path->machine->program->layout->big_endian ? size - 1 - index : index);
}

static uint64_t look_up(const irv_path *path, const irv_node *node, uint64_t address) {
  const size_t size = (node->width + 7U) / 8;
  const uint64_t offset = address - node->table->address;
  if (offset > node->table->size - size) return 0;
  irv_byte bytes[sizeof(uint64_t)];
  irv_read_bytes(path->machine, node->table, offset, size, bytes);
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++) bits |= (uint64_t)bytes[i].bits << shift_of(path, i, size);
  return bits;
}

uint64_t irv_evaluate_node(const irv_path *path, const irv_node *node, const uint64_t *in) {
  if (node->form == IRV_FORM_OF_SELECT) return in[0] ? in[1] : in[2];
  if (node->form == IRV_FORM_OF_LOOKUP) return look_up(path, node, in[0]);
  if (node->form != IRV_FORM_OF_OPERATION) return node->bits;
  irv_word out = {0};
  if (irv_is_integer_op(node->op)) {
    irv_integer_op(node->op, in[0], in[1], in[2], &out.bits);
    return out.bits;
  }
  const irv_word a = {in[0]}, b = {in[1]}, c = {in[2]};
  irv_leeway leeway;
  irv_compute(node->op, (const irv_word *[]){&a, &b, &c}, &out, &leeway);
  return out.bits;
}

static uint64_t up_to_highest(uint64_t bits) {
  return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

static uint64_t possible_bits(const irv_node *node, const uint64_t *in) {
  if (node->form == IRV_FORM_OF_SELECT) return in[1] | in[2];
  if (node->form != IRV_FORM_OF_OPERATION) return UINT64_MAX;
  switch (node->op->code) {
  case IRV_OP_AND: return in[0] & in[1];
  case IRV_OP_OR:
  case IRV_OP_XOR: return in[0] | in[1];
  case IRV_OP_ADD: return in[0] & in[1] ? up_to_highest(in[0] | in[1]) << 1 | 1 : in[0] | in[1];
  case IRV_OP_ZEXT:
  case IRV_OP_TRUNC: return in[0];
  case IRV_OP_SEXT: return in[0] >> (node->op->in_bits - 1) ? UINT64_MAX : in[0];
  case IRV_OP_SHL: return node->in[1] ? UINT64_MAX : in[0] << in[1] % 64;
  case IRV_OP_LSHR: return node->in[1] ? up_to_highest(in[0]) : in[0] >> in[1] % 64;
  default: return UINT64_MAX;
  }
}

irv_path_value irv_add_node(irv_path *path, irv_node node, const irv_path_value *in, size_t count) {
  uint64_t possible[IRV_MAX_ARITY] = {0};
  bool varies = false;
  for (size_t i = 0; i < count; i++) {
    const irv_node *operand = &path->nodes.items[in[i].node];
    node.in[i] = in[i].node;
    node.constants[i] = in[i].bits;
    node.has_number |= operand->has_number;
    node.newest = IRV_MAX(node.newest, operand->newest);
    possible[i] = in[i].node ? operand->possible : in[i].bits;
    varies |= in[i].node != 0;
  }
  node.bits = irv_evaluate_node(path, &node, node.constants);
  if (!varies || path->nodes.count >= MAX_NODES) return irv_path_constant(node.bits);
  node.possible = possible_bits(&node, possible) & irv_low_mask(node.width);
  if (node.form == IRV_FORM_OF_OPERATION && node.op == &path->ops.add)
    node.pointer = path->nodes.items[in[0].node].pointer;
  if (node.form == IRV_FORM_OF_SELECT)
    node.pointer = path->nodes.items[in[in[0].bits ? 1 : 2].node].pointer;
  IRV_PUSH(path->nodes, node);
  return (irv_path_value){(irv_node_id)path->nodes.count - 1, node.bits};
}

irv_path_value irv_add_binary(irv_path *path, const irv_scalar_op *op, irv_path_value a,
                              irv_path_value b) {
  const irv_node node = {IRV_FORM_OF_OPERATION, (uint8_t)op->out_bits, .op = op};
  return irv_add_node(path, node, (irv_path_value[]){a, b}, 2);
}

static const void *key_of(uint64_t number) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the map takes any word but zero as a key
  return (const void *)(uintptr_t)(number + 1);
}

irv_path_value irv_add_variable(irv_path *path, irv_variable variable, uint64_t bits) {
  const uint64_t place =
      (uint64_t)variable.owner << 24 | (uint64_t)variable.at << 6 | (uint64_t)variable.size << 2;
  irv_map_entry *known = irv_map_at(&path->variable_nodes, key_of(place | variable.kind));
  if (!known->number) {
    const uint32_t index = (uint32_t)path->variables.count;
    const bool is_pointer = irv_type_is_pointer(variable.type);
    const uint32_t width =
        IRV_MIN(irv_scalar_bits(path->machine->program->layout, variable.type), 64);
    known->number = variable.node = (irv_node_id)path->nodes.count;
    IRV_PUSH(path->nodes, (irv_node){IRV_FORM_OF_VARIABLE, (uint8_t)width, !is_pointer, index,
                                     is_pointer ? index + 1 : 0, .bits = bits & irv_low_mask(width),
                                     .possible = irv_low_mask(width)});
    IRV_PUSH(path->variables, variable);
  }
  return (irv_path_value){(irv_node_id)known->number, path->nodes.items[known->number].bits};
}

// Returns what is noted for the byte at `address`: a node times 8, plus which of its bytes it is.
// Without `adds`, returns NULL if nothing near it is noted.
static uint32_t *note_at(irv_path *path, uint64_t address, bool adds) {
  uint32_t *chunk = irv_map_get(&path->memory, key_of(address / CHUNK));
  if (!chunk && adds) {
    chunk = irv_pool_alloc(&path->pool, CHUNK * sizeof *chunk);
    irv_map_put(&path->memory, key_of(address / CHUNK), chunk);
  }
  return chunk ? chunk + address % CHUNK : NULL;
}

// Reads or writes the notes on `size` bytes, which is at most CHUNK.
static void transfer(irv_path *path, uint64_t address, uint32_t *notes, size_t size, bool writes) {
  for (size_t done = 0, count; done < size; done += count) {
    count = IRV_MIN(size - done, CHUNK - (address + done) % CHUNK);
    uint32_t any = 0;
    for (size_t i = 0; writes && i < count; i++) any |= notes[done + i];
    uint32_t *kept = note_at(path, address + done, any);
    for (size_t i = 0; i < count && (kept || !writes); i++) {
      if (writes)
        kept[i] = notes[done + i];
      else
        notes[done + i] = kept ? kept[i] : 0;
    }
  }
}

void irv_path_store(irv_path *path, uint64_t address, size_t size, irv_node_id node) {
  uint32_t notes[sizeof(uint64_t)];
  for (size_t i = 0; i < size; i++) notes[i] = node ? node * 8 + shift_of(path, i, size) / 8 : 0;
  transfer(path, address, notes, size, true);
}

void irv_path_copy(irv_path *path, uint64_t to, uint64_t from, uint64_t size) {
  uint32_t notes[CHUNK];
  for (uint64_t done = 0; done < IRV_MIN(size, MAX_COPY); done += CHUNK) {
    transfer(path, from + done, notes, IRV_MIN(size - done, CHUNK), false);
    transfer(path, to + done, notes, IRV_MIN(size - done, CHUNK), true);
  }
}

// Returns the variable for `size` bytes of a page, which stand in a run's memory as `first`.
static irv_path_value read_input(irv_path *path, irv_byte first, size_t size,
                                 const irv_type *type) {
  const irv_byte *home = irv_input_page_bytes(path->machine->input, first.block) + first.bits;
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++) bits |= (uint64_t)home[i].bits << shift_of(path, i, size);
  const irv_variable variable = {IRV_VARIABLE_MEMORY,  false,      (uint8_t)size,
                                 first.block,          first.bits, .type = type,
                                 path->machine->run.op};
  return irv_add_variable(path, variable, bits);
}

// Memory also changes in ways that are not noted, so a note counts only if the byte bears it out.
static irv_node_id noted_node(const irv_path *path, uint32_t note, irv_byte byte) {
  const bool fits = byte.state & IRV_POISON ||
                    (uint8_t)(path->nodes.items[note / 8].bits >> note % 8 * 8) == byte.bits;
  return fits && !(byte.state & (IRV_UNREAD | IRV_UNDEF)) ? note / 8 : 0;
}

static irv_path_value byte_value(irv_path *path, uint32_t note, irv_byte byte) {
  if (byte.state & IRV_UNREAD)
    return read_input(path, byte, 1, irv_type_int(path->machine->program->module->context, 8));
  const irv_node_id node = noted_node(path, note, byte);
  if (!node) return irv_path_constant(byte.bits);
  irv_path_value value = {node, path->nodes.items[node].bits};
  if (note % 8)
    value = irv_add_binary(path, &path->ops.lshr, value, irv_path_constant(note % 8 * UINT64_C(8)));
  return irv_add_binary(path, &path->ops.and, value, irv_path_constant(0xFF));
}

irv_path_value irv_path_load(irv_path *path, irv_object *object, uint64_t address, size_t size,
                             const irv_type *type) {
  irv_byte bytes[sizeof(uint64_t)];
  uint32_t notes[sizeof(uint64_t)];
  irv_read_bytes(path->machine, object, address - object->address, size, bytes);
  size_t unread = 0, whole = 0;
  while (unread < size && bytes[unread].state & IRV_UNREAD && bytes[unread].block == bytes->block &&
         bytes[unread].bits == bytes->bits + unread)
    unread++;
  if (unread == size) return read_input(path, *bytes, size, type);
  transfer(path, address, notes, size, false);
  const irv_node_id node = *notes / 8;
  while (node && whole < size && noted_node(path, notes[whole], bytes[whole]) == node &&
         notes[whole] % 8 * 8 == shift_of(path, whole, size))
    whole++;
  if (whole == size && path->nodes.items[node].width <= 8 * size)
    return (irv_path_value){node, path->nodes.items[node].bits};
  irv_path_value total = {0};
  uint64_t constant = 0;
  for (size_t i = 0; i < size; i++) {
    irv_path_value part = byte_value(path, notes[i], bytes[i]);
    const unsigned shift = shift_of(path, i, size);
    if (!part.node) {
      constant |= part.bits << shift;
      continue;
    }
    if (shift) part = irv_add_binary(path, &path->ops.shl, part, irv_path_constant(shift));
    total = total.node ? irv_add_binary(path, &path->ops.or, total, part) : part;
  }
  if (!total.node) return irv_path_constant(total.bits | constant);
  return constant ? irv_add_binary(path, &path->ops.or, total, irv_path_constant(constant)) : total;
}
