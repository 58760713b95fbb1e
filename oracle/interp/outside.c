#include "oracle/interp/outside.h"

#include "oracle/interp/bytes.h"
#include "oracle/interp/constant.h"
#include "oracle/model/linkage.h"
#include "oracle/model/startup.h"

enum { FUNCTION_ALIGN = 16, ROOM_IN_UNSIZED = 256, MANY_BLOCKS = 1024 };

irv_block_id irv_add_placed_block(irv_input *input, uint32_t address_bits, irv_input_block block,
                                  uint64_t align) {
  const uint64_t lowest = address_bits >= 32 ? 0x10000 : address_bits >= 16 ? 0x100 : 4;
  // Where there is room to spare, it is not worth looking for a gap.
  const uint64_t start =
      address_bits >= 32 && input->end < 1 << 28 ? IRV_MAX(lowest, input->end + 1) : lowest;
  // Many blocks lie closer together, so that this room lasts.
  const uint64_t spread = input->blocks.count < MANY_BLOCKS ? lowest / 4 : 1;
  const uint64_t from = start + irv_rng_below(&input->rng, spread);
  block.address = irv_input_find_room(input, from, block.size, 2 * align, align);
  return irv_input_add_block(input, block);
}

static uint64_t size_of_global(const irv_global *global) {
  if (!global->value_type->sized || global->value.kind != IRV_VALUE_VARIABLE) return 0;
  return irv_layout_alloc_size(global->module->layout, global->value_type);
}

// LLVM may count on the low bits of a function's address being clear, though nothing promises it.
static uint64_t align_of_global(const irv_global *global) {
  const uint64_t assured = irv_assured_align(global);
  if (global->value.kind == IRV_VALUE_VARIABLE) return assured;
  return IRV_MAX(IRV_MAX(assured, FUNCTION_ALIGN), global->module->layout->function_pointer_align);
}

static irv_block_id find_block(const irv_input *input, const irv_global *global) {
  for (size_t i = irv_input_first_global(input, global->value.name); i < input->blocks.count; i++) {
    const irv_input_block *block = &input->blocks.items[i];
    if (block->kind != IRV_BLOCK_GLOBAL) continue;
    const irv_global *other = block->global;
    if (other == global ||
        (other->module != global->module && other->value.name == global->value.name &&
         irv_global_counterpart(other, global->module) == global))
      return (irv_block_id)i + 1;
  }
  return 0;
}

static irv_global_role role_of(const irv_setting *setting, const irv_global *global) {
  if (!setting->source) return IRV_GLOBAL_OWN;
  const irv_global_role role =
      irv_global_role_of(global, setting->source, setting->target, setting->local_view);
  if (role != IRV_GLOBAL_OPEN || !setting->startup || !setting->startup->written.count) return role;
  // What a constructor has built may have become a constant. irv_compare_interfaces() judges that.
  const irv_global *before = irv_global_counterpart(global, setting->source);
  const irv_global *after = irv_global_counterpart(global, setting->target);
  return before && after && after->props.is_constant &&
                 irv_map_get(&setting->startup->initializers, before)
             ? IRV_GLOBAL_KNOWN
             : role;
}

irv_block_id irv_block_of_global(irv_input *input, const irv_setting *setting,
                                 const irv_global *global) {
  if (role_of(setting, global) == IRV_GLOBAL_OWN) return 0;
  const irv_block_id found = find_block(input, global);
  if (found) return found;
  irv_input_block block = {.kind = IRV_BLOCK_GLOBAL, .global = global};
  if (global->props.linkage == IRV_LINKAGE_EXTERN_WEAK && irv_rng_percent(&input->rng, 30))
    return irv_input_add_block(input, block);
  block.size = size_of_global(global);
  if (!block.size && irv_global_is_declaration(global) && global->value.kind == IRV_VALUE_VARIABLE)
    block.size = ROOM_IN_UNSIZED;
  // A pass may raise the alignment of a global that its module defines.
  const bool in_source = global->module == setting->source;
  const irv_global *counterpart =
      irv_global_counterpart(global, in_source ? setting->target : setting->source);
  uint64_t align = IRV_MAX(align_of_global(global), counterpart ? align_of_global(counterpart) : 1);
  if (irv_rng_percent(&input->rng, 50)) align = IRV_MAX(align, 16);
  return irv_add_placed_block(input, setting->source_program->address_bits, block, align);
}

static void remember_import(irv_machine *machine, irv_object *object, irv_block_id block) {
  while (machine->imports.count < block) IRV_PUSH(machine->imports, NULL);
  machine->imports.items[block - 1] = object;
  object->block = block;
}

irv_object *irv_object_of_global(irv_machine *machine, const irv_global *global) {
  // A body that is borrowed from the source names the source's globals.
  const irv_global *own = irv_global_counterpart(global, machine->program->module);
  if (own && own->value.kind == global->value.kind) global = own;
  const irv_map_entry *known = irv_map_find(&machine->global_objects, global);
  if (known) return known->pointer;
  const irv_setting *setting = &machine->setting;
  const irv_global_role role = role_of(setting, global);
  const bool is_variable = global->value.kind == IRV_VALUE_VARIABLE;
  const irv_block_id id = role == IRV_GLOBAL_OWN
                              ? find_block(machine->input, global)
                              : irv_block_of_global(machine->input, setting, global);
  const irv_input_block *block = id ? &machine->input->blocks.items[id - 1] : NULL;
  if (global->props.linkage == IRV_LINKAGE_EXTERN_WEAK && (!block || !block->address)) return NULL;
  irv_object *object = irv_new_object(machine, IRV_OBJECT_GLOBAL);
  irv_map_put(&machine->global_objects, global, object);
  object->maker = &global->value;
  object->shared = role != IRV_GLOBAL_OWN;
  object->open = role == IRV_GLOBAL_OPEN;
  object->read_only = !is_variable || global->props.is_constant;
  object->size = IRV_MAX(size_of_global(global), object->open && block ? block->size : 0);
  object->align = align_of_global(global);
  if (is_variable && !object->open && !irv_global_target(global))
    object->size = IRV_MAX(object->size, ROOM_IN_UNSIZED);
  if (is_variable && !object->open && !object->read_only && setting->source && setting->startup &&
      setting->startup->failed)
    irv_approximate(machine, IRV_APPROX_CONSTRUCTORS);
  if (block) remember_import(machine, object, id);
  if (block && is_variable && object->shared && block->address % object->align)
    irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_ADDRESS);
  if (block && (object->shared || block->address % object->align == 0))
    object->address = block->address;
  if (!object->address && !irv_place_object(machine, object))
    irv_stop(machine, IRV_END_EXHAUSTED, "address space");
  return object;
}

irv_object *irv_object_of_block(irv_machine *machine, irv_block_id id) {
  if (id - 1 >= machine->input->blocks.count) return NULL;
  if (id <= machine->imports.count && machine->imports.items[id - 1])
    return machine->imports.items[id - 1];
  const irv_input_block *block = &machine->input->blocks.items[id - 1];
  if (block->kind == IRV_BLOCK_LOCAL && (block->sites[0].inst || block->sites[1].inst)) return NULL;
  if (block->kind == IRV_BLOCK_GLOBAL) {
    const irv_global *global = irv_global_counterpart(block->global, machine->program->module);
    if (global && global->value.kind <= IRV_VALUE_VARIABLE)
      return irv_object_of_global(machine, global);
  }
  const bool on_heap = block->kind == IRV_BLOCK_HEAP || block->kind == IRV_BLOCK_LOCAL;
  irv_object *object = irv_new_object(machine, on_heap ? IRV_OBJECT_HEAP : IRV_OBJECT_OUTSIDE);
  object->shared = object->open = true;
  object->address = block->address;
  object->size = block->size;
  object->read_only = block->read_only;
  object->dead = block->dead;
  remember_import(machine, object, id);
  return object;
}

static bool holds(uint64_t start, uint64_t length, uint64_t address, uint64_t size) {
  return address - start <= length && size <= length - (address - start);
}

irv_object *irv_object_holding(irv_machine *machine, uint64_t address, uint64_t size) {
  machine->run.steps += machine->objects.count / 4;
  for (size_t i = machine->objects.count; i-- > 0;) {
    irv_object *object = machine->objects.items[i];
    if (object->kind != IRV_OBJECT_PROVENANCE && !object->dead &&
        (object->shared || object->exposed) && holds(object->address, object->size, address, size))
      return object;
  }
  for (size_t i = 0; i < machine->input->blocks.count; i++) {
    const irv_input_block *block = &machine->input->blocks.items[i];
    if (block->kind == IRV_BLOCK_LOCAL || !holds(block->address, block->size, address, size))
      continue;
    irv_object *object = irv_object_of_block(machine, (irv_block_id)i + 1);
    if (object && object->shared && !object->dead) return object;
  }
  return NULL;
}

bool irv_adopt_local_block(irv_machine *machine, irv_object *object) {
  for (size_t i = 0; machine->policy.checked && i < machine->input->blocks.count; i++) {
    const irv_input_block *block = &machine->input->blocks.items[i];
    for (size_t side = 0; block->kind == IRV_BLOCK_LOCAL && side < 2; side++) {
      const irv_site site = block->sites[side];
      if (!site.inst || &site.inst->value != object->maker || site.visit != machine->run.visit)
        continue;
      remember_import(machine, object, (irv_block_id)i + 1);
      object->address = block->address;
      return block->address && block->address % object->align == 0;
    }
  }
  return false;
}

// Returns the object of a pointer that the outside has supplied.
static const irv_object *object_from_outside(irv_machine *machine, irv_block_id block) {
  const irv_object *object = irv_object_of_block(machine, block);
  const irv_global *global = object ? irv_as_global(object->maker) : NULL;
  const irv_setting *setting = &machine->setting;
  if (global && irv_global_is_local(global) && !setting->local_view &&
      setting->source != setting->target)
    irv_approximate(machine, IRV_APPROX_IMPOSSIBLE_ADDRESS);
  return object;
}

void irv_import_words(irv_machine *machine, irv_word *words, size_t count) {
  for (irv_word *word = words; word < words + count; word++) {
    if (word->state & IRV_POISON) *word = (irv_word){.state = IRV_POISON};
    if (!word->block || word->block == IRV_ANY_BLOCK) continue;
    const irv_object *object = object_from_outside(machine, word->block);
    if (object)
      word->bits += object->address - machine->input->blocks.items[word->block - 1].address;
    if (object && object->address && !word->bits) irv_approximate(machine, IRV_APPROX_NULL_POINTER);
    word->block = object ? object->id : IRV_NO_BLOCK;
  }
}

void irv_first_bytes(irv_machine *machine, const irv_object *object, uint64_t index,
                     irv_byte *out) {
  const uint64_t offset = index * IRV_PAGE_SIZE;
  const size_t size = irv_page_size(object, index);
  if (object->open) {
    const uint32_t page = irv_input_page_at(machine->input, object->block, offset);
    const irv_byte first = irv_unread_byte(page, offset);
    // An object's page lies within one page of the input, so its numbers do not wrap, and whole
    // bytes can be counted up.
    const irv_byte one = {.bits = 1};
    uint64_t word, step;
    memcpy(&word, &first, sizeof word);
    memcpy(&step, &one, sizeof step);
    for (size_t i = 0; i < size; i++, word += step) memcpy(&out[i], &word, sizeof word);
    return;
  }
  const irv_global *global =
      object->kind == IRV_OBJECT_GLOBAL ? irv_as_global(object->maker) : NULL;
  // A linker makes a global's padding zero, but no pass need keep it so.
  const bool zeroed = object->zeroed || (global && !machine->setting.source);
  for (size_t i = 0; i < size; i++) out[i] = zeroed ? (irv_byte){0} : IRV_UNDEF_BYTE;
  if (global && irv_global_target(global))
    irv_constant_bytes(machine, irv_initializer_in(machine->setting.startup, global), offset, size,
                       out);
  else if (global)
    irv_stop(machine, IRV_END_UNSUPPORTED, "a variable that the module does not define");
}

static irv_byte *home_of(irv_machine *machine, irv_byte unread) {
  irv_input *input = machine->input;
  irv_byte *home = irv_input_page_bytes(input, unread.block) + unread.bits;
  const irv_block_id block = input->pages.items[unread.block].block;
  if (home->state & IRV_UNREAD && block && input->blocks.items[block - 1].has_fill)
    *home = input->blocks.items[block - 1].fill;
  return home;
}

// Chooses the `size` bytes, which are all unread, as one scalar.
static void draw(irv_machine *machine, const irv_byte *bytes, size_t size, const irv_type *scalar) {
  irv_input *input = machine->input;
  irv_word *words = irv_input_words(input, irv_scalar_words(scalar));
  machine->setting.chance->scalar(machine->setting.chance->self, scalar, words);
  irv_byte *drawn = irv_pool_alloc(&input->pool, size * sizeof *drawn);
  irv_encode(machine, scalar, words, drawn);
  // Poison in one byte alone shows up an access that has been widened.
  const size_t lone = words->state & IRV_POISON ? irv_rng_below(&input->rng, 2 * size) : size;
  for (size_t i = 0; i < size; i++) {
    if (lone < size && i != lone) drawn[i] = (irv_byte){.bits = (uint8_t)irv_rng_next(&input->rng)};
    if (!words->state) drawn[i].state = drawn[i].unknown = 0; // padding
    *home_of(machine, bytes[i]) = drawn[i];
  }
}

void irv_reveal(irv_machine *machine, irv_byte *bytes, size_t size, const irv_type *scalar) {
  size_t unchosen = 0;
  while (scalar && unchosen < size && bytes[unchosen].state & IRV_UNREAD &&
         home_of(machine, bytes[unchosen])->state & IRV_UNREAD)
    unchosen++;
  if (unchosen == size && size) draw(machine, bytes, size, scalar);
  for (irv_byte *byte = bytes; byte < bytes + size; byte++) {
    if (!(byte->state & IRV_UNREAD)) continue;
    irv_byte *home = home_of(machine, *byte);
    if (home->state & IRV_UNREAD) {
      const irv_chance *chance = machine->setting.chance;
      *home = (irv_byte){.bits = (uint8_t)chance->bits(chance->self, &machine->input->rng, 8)};
    }
    *byte = *home;
    if (byte->state & IRV_POISON) {
      *byte = (irv_byte){.unknown = byte->unknown ? byte->unknown : 0xFF, .state = IRV_POISON};
    } else if (byte->piece && byte->block != IRV_ANY_BLOCK) {
      const irv_object *object = object_from_outside(machine, byte->block);
      byte->block = object ? object->id : IRV_NO_BLOCK;
    }
  }
}

void irv_suggest_text(irv_machine *machine, const irv_word *pointer, const char *text) {
  irv_object *object = pointer->state ? NULL : irv_base_at(machine, pointer->block);
  irv_rng *rng = &machine->input->rng;
  if (!object || object->dead || !machine->setting.source || !irv_rng_percent(rng, 70)) return;
  const uint64_t start = pointer->bits - object->address + irv_rng_percent(rng, 20);
  for (uint64_t i = 0; text[i] && start < object->size && i < object->size - start; i++) {
    irv_byte byte;
    irv_read_bytes(machine, object, start + i, 1, &byte);
    if (!(byte.state & IRV_UNREAD) || !(home_of(machine, byte)->state & IRV_UNREAD)) return;
    *home_of(machine, byte) = (irv_byte){.bits = (uint8_t)text[i]};
  }
}
