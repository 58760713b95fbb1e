#include "oracle/interp/memory.h"

#include "oracle/interp/outside.h"

#include <string.h>

enum { MAX_OBJECTS = 1 << 20, MAX_PAGES = 1 << 20, GAP = 16 };

irv_object *irv_new_object(irv_machine *machine, irv_object_kind kind) {
  irv_object *object;
  if (machine->spare_objects.count) {
    object = IRV_POP(machine->spare_objects);
    *object = (irv_object){.id = object->id,
                           .pages.items = object->pages.items,
                           .page_capacity = object->page_capacity};
  } else {
    object = irv_pool_alloc(&machine->pool, sizeof *object);
    IRV_PUSH(machine->objects, object);
    object->id = (irv_block_id)machine->objects.count;
    if (object->id > MAX_OBJECTS) irv_stop(machine, IRV_END_EXHAUSTED, "memory");
  }
  object->base = object;
  object->kind = kind;
  object->depth = (uint32_t)machine->depth;
  return object;
}

// Where addresses are wide, the stack, globals and the heap each have a range. Two sides that
// allocate alike in one of them then get the same addresses there, whatever they do in the others.
#define WIDE_STACK (UINT64_C(1) << 40)
#define WIDE_GLOBALS (UINT64_C(3) << 39)
#define WIDE_HEAP (UINT64_C(1) << 46)

static bool is_wide(const irv_program *program) { return program->address_bits > 48; }

static uint64_t first_own_address(const irv_program *program) {
  return is_wide(program) ? WIDE_STACK : UINT64_C(1) << (IRV_MAX(program->address_bits, 2) - 2);
}

bool irv_may_be_own_address(const irv_program *program, uint64_t address) {
  return address - first_own_address(program) < first_own_address(program) ||
         address - WIDE_HEAP < WIDE_HEAP;
}

// Returns the lowest address from `from` on at which another run has an exposed object like this
// one, or 0.
static uint64_t address_in(const irv_machine *other, const irv_object *object, uint64_t from) {
  uint64_t lowest = 0;
  for (size_t i = 0; i < other->objects.count; i++) {
    const irv_object *like = other->objects.items[i];
    if (like->exposed && like->kind == object->kind && like->size == object->size &&
        like->address >= from && like->address % object->align == 0 &&
        (!lowest || like->address < lowest))
      lowest = like->address;
  }
  return lowest;
}

bool irv_place_object(irv_machine *machine, irv_object *object) {
  const irv_program *program = machine->program;
  const irv_policy *policy = &machine->policy;
  const uint64_t align = object->align;
  const bool is_apart = object->kind == IRV_OBJECT_HEAP && is_wide(program);
  const uint64_t last = !is_wide(program) || is_apart       ? irv_low_mask(program->address_bits)
                        : object->kind == IRV_OBJECT_GLOBAL ? WIDE_HEAP - 1
                                                            : WIDE_GLOBALS - 1;
  const uint64_t starts[] = {first_own_address(program), WIDE_HEAP, WIDE_GLOBALS};
  const size_t range = object->kind == IRV_OBJECT_GLOBAL && is_wide(program) ? 2 : is_apart;
  uint64_t *next = &machine->run.next_addresses[range];
  if (!*next) *next = starts[range];
  if (object->size > last / 2 || align > last / 4) return false;
  const uint64_t example = policy->placed_like ? address_in(policy->placed_like, object, *next) : 0;
  uint64_t from = example ? example : *next;
  if (policy->seed && !example) from += irv_rng_below(&machine->run.rng, 16) * align;
  // No more aligned than it must be, to show up code that counts on more.
  const uint64_t address =
      irv_input_find_room(machine->input, from, object->size, 2 * align, example ? example : align);
  if (address < from || address > last - object->size - GAP) return false;
  object->address = address;
  *next = address + object->size + GAP;
  return true;
}

irv_object *irv_allocate(irv_machine *machine, irv_object_kind kind, uint64_t size,
                         uint64_t align) {
  irv_object *object = irv_new_object(machine, kind);
  object->size = size;
  object->align = align;
  object->birth = ++machine->run.births;
  object->maker = machine->run.op ? machine->run.op->value : NULL;
  machine->run.changes++;
  if (irv_adopt_local_block(machine, object) || irv_place_object(machine, object)) return object;
  object->dead = true;
  return NULL;
}

static size_t page_bytes(const irv_object *object, uint64_t index) {
  return sizeof(irv_page) + irv_page_size(object, index) * sizeof(irv_byte);
}

void irv_drop_pages(irv_machine *machine, irv_object *object) {
  for (size_t i = 0; i < object->pages.count; i++) {
    irv_page *page = object->pages.items[i];
    if (page->epoch != machine->run.epoch) continue;
    irv_pool_release(&machine->pool, page, page_bytes(object, page->index));
    machine->run.num_pages--;
  }
  object->pages.count = 0;
  object->recent = NULL;
}

void irv_retire(irv_machine *machine, irv_object *object) {
  object->dead = true;
  irv_drop_pages(machine, object);
  // Snapshots and traces name objects too.
  if (object->leaked || machine->run.epoch || machine->policy.checked) return;
  IRV_PUSH(machine->spare_objects, object);
}

// Returns the place of the first page whose index is not below `index`.
static uint32_t place_of(irv_pages pages, uint64_t index) {
  if (index < pages.count && pages.items[index]->index == index) return (uint32_t)index;
  uint32_t low = 0, high = pages.count;
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    if (pages.items[middle]->index < index)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const irv_page *irv_find_page(irv_pages pages, uint64_t index) {
  const uint32_t place = place_of(pages, index);
  return place < pages.count && pages.items[place]->index == index ? pages.items[place] : NULL;
}

static irv_page *new_page(irv_machine *machine, const irv_object *object, uint64_t index) {
  if (++machine->run.num_pages > MAX_PAGES) irv_stop(machine, IRV_END_EXHAUSTED, "memory");
  irv_page *page = irv_pool_alloc(&machine->pool, page_bytes(object, index));
  page->index = index;
  page->epoch = machine->run.epoch;
  machine->run.steps += 4;
  return page;
}

static void insert_page(irv_machine *machine, irv_object *object, uint32_t place, uint64_t index) {
  irv_pages *pages = &object->pages;
  if (pages->count == object->page_capacity) {
    object->page_capacity = 2 * object->page_capacity + 1;
    irv_page **items = irv_pool_alloc(&machine->pool, object->page_capacity * sizeof(irv_page *));
    for (size_t i = 0; i < pages->count; i++) items[i] = pages->items[i];
    pages->items = items;
  }
  machine->run.steps += (pages->count - place) / 32;
  for (size_t i = pages->count++; i > place; i--) pages->items[i] = pages->items[i - 1];
  pages->items[place] = new_page(machine, object, index);
  irv_first_bytes(machine, object, index, pages->items[place]->bytes);
}

static irv_page *fetch_page(irv_machine *machine, irv_object *object, uint64_t index,
                            bool writing) {
  const uint32_t place = place_of(object->pages, index);
  if (place == object->pages.count || object->pages.items[place]->index != index)
    insert_page(machine, object, place, index);
  irv_page *page = object->pages.items[place];
  if (writing && page->epoch != machine->run.epoch) {
    irv_page *copy = new_page(machine, object, index);
    memcpy(copy->bytes, page->bytes, irv_page_size(object, index) * sizeof(irv_byte));
    page = object->pages.items[place] = copy;
  }
  return object->recent = page;
}

void irv_read_bytes(irv_machine *machine, irv_object *object, uint64_t offset, size_t size,
                    irv_byte *out) {
  while (size) {
    const uint64_t index = offset / IRV_PAGE_SIZE, start = offset % IRV_PAGE_SIZE;
    const irv_page *page = object->recent;
    if (!page || page->index != index) page = fetch_page(machine, object, index, false);
    const size_t count = IRV_MIN(size, IRV_PAGE_SIZE - start);
    for (size_t i = 0; i < count; i++) *out++ = page->bytes[start + i];
    offset += count;
    size -= count;
  }
}

void irv_write_bytes(irv_machine *machine, irv_object *object, uint64_t offset, size_t size,
                     const irv_byte *bytes) {
  while (size) {
    const uint64_t index = offset / IRV_PAGE_SIZE, start = offset % IRV_PAGE_SIZE;
    irv_page *page = object->recent;
    if (!page || page->index != index || page->epoch != machine->run.epoch)
      page = fetch_page(machine, object, index, true);
    page->written = true;
    const size_t count = IRV_MIN(size, IRV_PAGE_SIZE - start);
    for (size_t i = 0; i < count; i++) {
      irv_byte byte = *bytes++;
      byte.state |= IRV_WRITTEN;
      if (byte.piece) {
        for (irv_object *it = irv_object_at(machine, byte.block); it && !it->leaked;
             it = it->parent)
          it->leaked = true;
      }
      machine->run.changes += memcmp(&page->bytes[start + i], &byte, sizeof byte) != 0;
      page->bytes[start + i] = byte;
    }
    offset += count;
    size -= count;
  }
}

void irv_fill_bytes(irv_machine *machine, irv_object *object, uint64_t offset, uint64_t size,
                    irv_byte byte) {
  irv_byte bytes[IRV_PAGE_SIZE];
  for (size_t i = 0; i < IRV_PAGE_SIZE; i++) bytes[i] = byte;
  machine->run.steps += size / 8;
  if (machine->run.steps > machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
  for (uint64_t done = 0; done < size && irv_running(machine); done += IRV_PAGE_SIZE)
    irv_write_bytes(machine, object, offset + done, IRV_MIN(size - done, IRV_PAGE_SIZE), bytes);
}

irv_snapshot irv_take_snapshot(irv_machine *machine) {
  irv_snapshot snapshot = {.count = machine->objects.count};
  if (!snapshot.count) return snapshot;
  snapshot.states = irv_pool_alloc(&machine->pool, snapshot.count * sizeof *snapshot.states);
  for (size_t i = 0; i < snapshot.count; i++) {
    const irv_object *object = machine->objects.items[i];
    irv_object_state *state = &snapshot.states[i];
    *state = (irv_object_state){object->pages, object->dead || object->dormant, object->holders > 0,
                                object->overlaid};
    state->pages.items = irv_pool_copy(&machine->pool, (const void *)object->pages.items,
                                       object->pages.count * sizeof(irv_page *));
    machine->run.steps += 1 + object->pages.count / 4;
  }
  machine->run.epoch++;
  machine->spare_objects.count = 0;
  return snapshot;
}
