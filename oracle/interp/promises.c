#include "oracle/interp/promises.h"

#include "ir/core/constant.h"
#include "ir/support/hash.h"
#include "oracle/interp/audit.h"
#include "oracle/interp/bytes.h"
#include "oracle/interp/library.h"
#include "oracle/model/aliasing.h"

enum { MAX_HISTORY = 1 << 22 };

// What has been done to a byte, through one provenance or around it.
typedef enum byte_flag {
  READ_THROUGH = 1 << 0,
  WRITTEN_THROUGH = 1 << 1,
  READ_AROUND = 1 << 2,
  WRITTEN_AROUND = 1 << 3,
} byte_flag;

static const void *key_of(const irv_object *provenance, uint64_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the map takes any word but zero as a key
  return (const void *)(uintptr_t)(irv_hash_mix(provenance ? provenance->id : 0, address) | 1);
}

static uint64_t history_at(const irv_frame *frame, const irv_object *provenance, uint64_t address) {
  const irv_map_entry *entry = irv_map_find(&frame->history, key_of(provenance, address));
  return entry ? entry->number : 0;
}

// Gives bytes these flags. Returns all the flags that any of them had.
static uint64_t add_history(irv_machine *machine, irv_frame *frame, const irv_object *provenance,
                            uint64_t address, uint64_t size, uint64_t flags) {
  if (size > MAX_HISTORY || frame->history.count > MAX_HISTORY)
    return irv_stop(machine, IRV_END_EXHAUSTED, "memory");
  uint64_t before = 0;
  for (uint64_t i = 0; i < size; i++) {
    irv_map_entry *entry = irv_map_at(&frame->history, key_of(provenance, address + i));
    before |= entry->number;
    entry->number |= flags;
  }
  machine->run.steps += size / 4;
  return before;
}

bool irv_is_behind_tail_call(const irv_machine *machine, const irv_op *call,
                             const irv_object *object) {
  if (object->kind != IRV_OBJECT_STACK || object->depth > machine->depth) return false;
  return object->depth == machine->depth ? irv_is_tail_call(call)
                                         : machine->frames.items[object->depth]->tail;
}

void irv_add_provenance(irv_machine *machine, irv_word *pointer, irv_promises promises) {
  irv_frame *frame = machine->frame;
  if (pointer->state & IRV_POISON) return;
  irv_object *parent = irv_object_at(machine, pointer->block);
  frame->watched = true;
  if (!parent) return;
  irv_object *provenance = irv_new_object(machine, IRV_OBJECT_PROVENANCE);
  provenance->base = parent->base;
  provenance->parent = parent;
  provenance->promises = promises;
  if (!irv_object_holds(provenance->base, pointer, promises.stored_back))
    provenance->promises.stored_back = 0;
  provenance->address = pointer->bits;
  provenance->base->holders += promises.noalias;
  pointer->block = provenance->id;
  IRV_PUSH(machine->locals, provenance);
  frame->tracks_writes |= promises.allowed == IRV_ACCESS_WRITE;
}

irv_object *irv_add_lasting_provenance(irv_machine *machine, irv_word *pointer) {
  irv_object *parent = pointer->state ? NULL : irv_object_at(machine, pointer->block);
  if (!parent) return NULL;
  irv_object *provenance = irv_new_object(machine, IRV_OBJECT_PROVENANCE);
  provenance->base = parent->base;
  provenance->parent = parent;
  provenance->promises = irv_facts_of(NULL, NULL, NULL).promises;
  provenance->depth = 0;
  pointer->block = provenance->id;
  return provenance;
}

void irv_confine(irv_machine *machine, irv_word *pointer, const irv_indices *bounds) {
  irv_object *provenance = irv_add_lasting_provenance(machine, pointer);
  if (!provenance) return;
  provenance->address = pointer->bits + bounds->items[0];
  provenance->size = bounds->items[1] - bounds->items[0];
  provenance->is_confined = true;
}

// Returns the provenance by which the frame at `depth` was given what `id` is based on, or NULL.
static irv_object *provenance_in(const irv_machine *machine, irv_block_id id, size_t depth) {
  for (irv_object *provenance = irv_object_at(machine, id); provenance && provenance->parent;
       provenance = provenance->parent)
    if (!provenance->dead && provenance->depth == depth) return provenance;
  return NULL;
}

static bool is_exempt(const irv_frame *frame, const irv_object *object) {
  return object->birth > frame->birth || irv_is_constant_object(object);
}

static irv_access allowed_in(const irv_frame *frame, const irv_object *object,
                             const irv_object *provenance) {
  if (!provenance)
    return irv_effects_at(frame->effects,
                          irv_is_errno(object) ? IRV_MEMORY_ERRNO : IRV_MEMORY_OTHER);
  return irv_effects_at(frame->effects, IRV_MEMORY_ARGUMENT) & provenance->promises.allowed;
}

// What a pointer allows after the calls that it was given to have returned.
static irv_access allowed_afterwards(const irv_machine *machine, irv_block_id id) {
  irv_access allowed = IRV_ACCESS_READ_WRITE;
  for (const irv_object *provenance = irv_object_at(machine, id); provenance && provenance->parent;
       provenance = provenance->parent) {
    const unsigned kept =
        (provenance->promises.captures | provenance->promises.captures >> 4) & 15U;
    if (provenance->dead && (kept & IRV_CAPTURE_PROVENANCE) != IRV_CAPTURE_PROVENANCE)
      allowed &= kept & IRV_CAPTURE_READ_PROVENANCE ? IRV_ACCESS_READ : IRV_ACCESS_NONE;
  }
  return allowed;
}

static bool initializes(const irv_object *provenance, uint64_t address) {
  const irv_attr *ranges = provenance->promises.initializes;
  const int64_t offset = (int64_t)(address - provenance->address);
  for (size_t i = 0; i < ranges->num_bounds; i += 2)
    if (offset >= (int64_t)irv_const_low_bits(ranges->bounds[i]) &&
        offset < (int64_t)irv_const_low_bits(ranges->bounds[i + 1]))
      return true;
  return false;
}

bool irv_initializes_any(const irv_machine *machine, const irv_word *pointer, uint64_t size) {
  for (const irv_object *it = irv_object_at(machine, pointer->block); it && it->parent;
       it = it->parent) {
    if (it->dead || !it->promises.initializes) continue;
    const irv_frame *frame = machine->frames.items[it->depth - 1];
    for (uint64_t at = pointer->bits; at != pointer->bits + IRV_MIN(size, MAX_HISTORY); at++)
      if (initializes(it, at) && !(history_at(frame, it, at) & WRITTEN_THROUGH)) return true;
  }
  return false;
}

// One access being checked.
typedef struct check {
  irv_machine *machine;
  const irv_word *pointer;
  uint64_t size;
  bool writes;
  irv_place *place;
} check;

// A target may load speculatively what it may not look at, as long as it makes nothing of it.
static void break_promise(const check *c, const char *why) {
  if (c->writes || !c->machine->setting.is_target)
    irv_undefined(c->machine, why);
  else
    c->place->poison = why;
}

// A vector may be loaded speculatively for some of its lanes, which the others do not spoil.
static void break_noalias(const check *c, irv_frame *frame, irv_object *provenance,
                          uint64_t conflicts) {
  const irv_value *access = c->machine->run.op->value;
  if (c->writes || !c->machine->setting.is_target || c->size > 64 ||
      irv_operation_of(access)->code != IRV_OP_LOAD || !irv_type_is_vector(access->type)) {
    break_promise(c, "an access that noalias rules out");
    return;
  }
  for (uint64_t i = 0; i < c->size; i++)
    if (history_at(frame, provenance, c->pointer->bits + i) & conflicts)
      c->place->poison_bytes |= UINT64_C(1) << i;
  // With `writable`, a conflict may be in no history.
  if (!c->place->poison_bytes) break_promise(c, "an access that noalias rules out");
}

static void check_provenance(const check *c, irv_frame *frame, irv_object *provenance,
                             bool through) {
  const irv_promises *promises = &provenance->promises;
  const uint64_t address = c->pointer->bits;
  const bool dies = promises->dead_on_return || promises->dead_on_unwind;
  if (!promises->noalias && !(through && (dies || promises->initializes))) return;
  for (uint64_t i = 0; through && !c->writes && promises->initializes && i < c->size; i++) {
    if (!initializes(provenance, address + i) ||
        history_at(frame, provenance, address + i) & WRITTEN_THROUGH)
      continue;
    c->place->poison = "it reads what `initializes` says is written first";
    // LLVM drops the storing back of what was read, which may be all that initializes it.
    irv_approximate(c->machine, IRV_APPROX_INITIALIZES);
  }
  uint64_t done = c->writes ? WRITTEN_THROUGH : c->machine->setting.is_target ? 0 : READ_THROUGH;
  uint64_t before =
      add_history(c->machine, frame, provenance, address, c->size, through ? done : done << 2);
  if (promises->stored_back && c->size &&
      (address - provenance->address < promises->stored_back ||
       provenance->address - address < c->size))
    before |= WRITTEN_THROUGH;
  const uint64_t conflicts = c->writes ? READ_THROUGH | WRITTEN_THROUGH : WRITTEN_THROUGH;
  if (promises->noalias && before & (through ? conflicts << 2 : conflicts))
    break_noalias(c, frame, provenance, through ? conflicts << 2 : conflicts);
  if (c->writes && !through) provenance->base->overlaid = true;
  if (c->writes && through) {
    provenance->written_from =
        provenance->written_to ? IRV_MIN(provenance->written_from, address) : address;
    provenance->written_to = IRV_MAX(provenance->written_to, address + c->size);
  }
}

// Says whether a frame's promises may rule an access out, whatever its pointer is based on.
static bool restricts(const check *c, const irv_frame *frame) {
  const irv_access how = c->writes ? IRV_ACCESS_WRITE : IRV_ACCESS_READ;
  for (size_t i = 0; i < frame->num_provenances; i++)
    if (c->machine->locals.items[frame->first_local + i]->base == c->place->object) return true;
  return !(irv_effects_at(frame->effects, IRV_MEMORY_OTHER) & how);
}

static void check_frame(const check *c, size_t depth) {
  irv_machine *machine = c->machine;
  irv_frame *frame = machine->frames.items[depth - 1];
  const irv_object *object = c->place->object;
  if (frame->tail && object->kind == IRV_OBJECT_STACK && object->depth == depth - 1)
    irv_undefined(machine, "a tail call accesses its caller's stack");
  if (is_exempt(frame, object)) return;
  if (c->pointer->block != object->id && !irv_object_at(machine, c->pointer->block)) {
    // It came from an integer, so it may or may not be based on an argument.
    if (restricts(c, frame)) irv_approximate(machine, IRV_APPROX_MEMORY_ATTRIBUTE);
    return;
  }
  const irv_object *own = provenance_in(machine, c->pointer->block, depth);
  irv_access allowed = allowed_in(frame, object, own);
  // `readonly` with a write-only memory(...), or the reverse, lets what was written be read.
  if (!allowed && !c->writes && machine->setting.is_target && own && own->promises.allowed &&
      irv_effects_at(frame->effects, IRV_MEMORY_ARGUMENT))
    allowed = IRV_ACCESS_WRITE;
  if (machine->run.op && machine->run.op->alias && irv_loads_constant(machine->run.op->value))
    allowed |= own ? own->promises.allowed & IRV_ACCESS_READ : IRV_ACCESS_READ;
  if (c->writes && !(allowed & IRV_ACCESS_WRITE))
    break_promise(c, "a write that the function's or argument's attributes rule out");
  if (!c->writes && !allowed)
    break_promise(c, "a read that the function's or argument's attributes rule out");
  if (c->writes && frame->tracks_writes)
    add_history(machine, frame, NULL, c->pointer->bits, c->size, WRITTEN_THROUGH);
  for (uint64_t i = 0; !c->writes && allowed == IRV_ACCESS_WRITE && i < c->size; i++) {
    if (history_at(frame, NULL, c->pointer->bits + i)) continue;
    c->place->poison = "it reads what is marked as only written";
    break;
  }
  for (size_t i = 0; i < frame->num_provenances; i++) {
    irv_object *provenance = machine->locals.items[frame->first_local + i];
    if (provenance->kind == IRV_OBJECT_PROVENANCE && provenance->base == object)
      check_provenance(c, frame, provenance, provenance == own);
  }
}

void irv_keep_promises(irv_machine *machine, const irv_word *pointer, uint64_t size, irv_access how,
                       irv_place *place) {
  const check c = {machine, pointer, size, how == IRV_ACCESS_WRITE, place};
  if (!(allowed_afterwards(machine, pointer->block) & how))
    break_promise(&c, "an access through a pointer that a call was not to capture");
  for (const irv_object *it = irv_object_at(machine, pointer->block); it; it = it->parent)
    if (it->is_confined && !irv_object_holds(it, pointer, size))
      break_promise(&c, "an access outside the pointer's inrange");
  uint32_t left = machine->run.watchers;
  for (size_t depth = machine->depth; left; depth--) {
    if (!machine->frames.items[depth - 1]->watched) continue;
    check_frame(&c, depth);
    left--;
  }
  machine->run.steps += machine->depth / 8;
}

irv_access irv_access_allowed(irv_machine *machine, const irv_word *pointer) {
  if (pointer->state & IRV_POISON) return IRV_ACCESS_READ_WRITE;
  const irv_object *object = irv_base_at(machine, pointer->block);
  irv_access allowed = allowed_afterwards(machine, pointer->block);
  for (size_t depth = machine->depth; object && depth; depth--) {
    const irv_frame *frame = machine->frames.items[depth - 1];
    if (frame->tail && object->kind == IRV_OBJECT_STACK && object->depth == depth - 1)
      allowed = IRV_ACCESS_NONE;
    if (!is_exempt(frame, object))
      allowed &= allowed_in(frame, object, provenance_in(machine, pointer->block, depth));
  }
  return allowed;
}

bool irv_may_free(irv_machine *machine, const irv_word *pointer) {
  const irv_object *object = irv_base_at(machine, pointer->block);
  for (size_t depth = machine->depth; depth; depth--) {
    const irv_frame *frame = machine->frames.items[depth - 1];
    const irv_object *provenance = provenance_in(machine, pointer->block, depth);
    if (provenance && provenance->promises.nofree) return false;
    if (frame->nofree && (!object || object->birth <= frame->birth)) return false;
  }
  return true;
}

bool irv_may_capture(const irv_machine *machine, const irv_word *pointer, irv_capture parts) {
  if (pointer->state & IRV_POISON) return true;
  for (const irv_object *provenance = irv_object_at(machine, pointer->block);
       provenance && provenance->parent; provenance = provenance->parent)
    if (!provenance->dead && (provenance->promises.captures & parts) != parts) return false;
  return true;
}

bool irv_is_noalias_pointer(const irv_machine *machine, irv_block_id id) {
  for (const irv_object *provenance = irv_object_at(machine, id); provenance && provenance->parent;
       provenance = provenance->parent)
    if (provenance->promises.noalias) return true;
  return false;
}

static bool is_based_on(const irv_machine *machine, irv_block_id id, const irv_object *provenance) {
  return provenance_in(machine, id, provenance->depth) == provenance;
}

// Says whether memory that others can read holds a pointer based on the provenance.
static bool is_left_in_memory(irv_machine *machine, const irv_object *provenance, bool on_heap) {
  for (size_t i = 0; i < machine->objects.count; i++) {
    const irv_object *object = machine->objects.items[i];
    const bool is_read = (object->shared && object->open) ||
                         (on_heap && object->kind == IRV_OBJECT_HEAP && object->leaked);
    for (size_t p = 0; is_read && p < object->pages.count; p++) {
      const irv_page *page = object->pages.items[p];
      machine->run.steps += 4;
      for (size_t at = 0; page->written && at < irv_page_size(object, page->index); at++)
        if (page->bytes[at].piece && is_based_on(machine, page->bytes[at].block, provenance))
          return true;
    }
  }
  return false;
}

static void break_captures(irv_machine *machine, const char *why) {
  machine->run.breaks_captures |= irv_running(machine);
  irv_undefined(machine, why);
}

static void check_captures(irv_machine *machine, irv_object *provenance, irv_word *result,
                           size_t count) {
  const unsigned elsewhere = provenance->promises.captures & 15U,
                 returned = provenance->promises.captures >> 4;
  if (provenance->leaked && elsewhere <= IRV_CAPTURE_ADDRESS_IS_NULL &&
      is_left_in_memory(machine, provenance, false))
    break_captures(machine, "a pointer that was not to be captured is left in memory");
  irv_object *given = count == 1 && !result->state ? irv_base_at(machine, result->block) : NULL;
  if (given) given->leaked = true;
  if (provenance->leaked && !(elsewhere & IRV_CAPTURE_PROVENANCE) && irv_is_audited(machine) &&
      is_left_in_memory(machine, provenance, true))
    irv_break_promise(machine, IRV_APPROX_CAPTURES, !machine->frame->call,
                      "a pointer whose provenance was not to be captured is left in memory");
  for (irv_word *word = result; word < result + count; word++) {
    if (word->state & IRV_POISON || !is_based_on(machine, word->block, provenance)) continue;
    if ((returned | elsewhere) <= IRV_CAPTURE_ADDRESS_IS_NULL)
      break_captures(machine, "a pointer that was not to be captured is returned");
    if (!machine->frame->call && !((returned | elsewhere) & IRV_CAPTURE_PROVENANCE))
      irv_break_promise(machine, IRV_APPROX_CAPTURES, irv_object_holds(provenance->base, word, 1),
                        "a pointer whose provenance was not to be captured is returned");
    if (word->block == provenance->id &&
        (returned & IRV_CAPTURE_PROVENANCE) == IRV_CAPTURE_PROVENANCE)
      word->block = provenance->parent->id;
    for (irv_object *it = irv_object_at(machine, word->block); it; it = it->parent)
      it->leaked = true;
  }
}

// Overwrites what the attributes say the caller will not look at, or was to have been written.
static void spoil_bytes(irv_machine *machine, const irv_object *provenance, bool unwinds) {
  const irv_promises *promises = &provenance->promises;
  irv_object *object = provenance->base;
  if (object->dead || object->read_only) return;
  const bool dies = promises->dead_on_return || (unwinds && promises->dead_on_unwind);
  const uint64_t dead = unwinds && promises->dead_on_unwind ? UINT64_MAX : promises->dead_bytes;
  if (dies)
    irv_fill_bytes(machine, object, provenance->address - object->address,
                   IRV_MIN(promises->stored_back, dead), IRV_POISON_BYTE);
  for (uint64_t at = provenance->written_from; dies && at < provenance->written_to; at++) {
    if ((dead == UINT64_MAX || at - provenance->address < dead) &&
        history_at(machine->frame, provenance, at) & WRITTEN_THROUGH)
      irv_write_bytes(machine, object, at - object->address, 1, &IRV_POISON_BYTE);
    if (++machine->run.steps > machine->fuel) irv_stop(machine, IRV_END_EXHAUSTED, "fuel");
    if (!irv_running(machine)) return;
  }
  const irv_attr *ranges = unwinds ? NULL : promises->initializes;
  for (size_t i = 0; ranges && i < ranges->num_bounds; i += 2) {
    const uint64_t from = provenance->address + irv_const_low_bits(ranges->bounds[i]);
    const uint64_t size = provenance->address + irv_const_low_bits(ranges->bounds[i + 1]) - from;
    if (!irv_object_holds(object, &(irv_word){.bits = from}, size) || size > MAX_HISTORY) continue;
    for (uint64_t at = from; at < from + size; at++)
      if (!(history_at(machine->frame, provenance, at) & WRITTEN_THROUGH))
        irv_write_bytes(machine, object, at - object->address, 1, &IRV_UNDEF_BYTE);
  }
}

// The undef that stands in for a missing write is one that LLVM may drop, or count as a write.
static void audit_initialized(irv_machine *machine, const irv_object *provenance) {
  const irv_attr *ranges = provenance->promises.initializes;
  for (size_t i = 0; i < ranges->num_bounds; i += 2) {
    const uint64_t to = provenance->address + irv_const_low_bits(ranges->bounds[i + 1]);
    uint64_t at = provenance->address + irv_const_low_bits(ranges->bounds[i]);
    while (at != to && history_at(machine->frame, provenance, at) & WRITTEN_THROUGH) at++;
    if (at != to) irv_approximate(machine, IRV_APPROX_INITIALIZES);
  }
}

void irv_end_provenances(irv_machine *machine, irv_word *result, size_t count, bool unwinds) {
  const irv_frame *frame = machine->frame;
  for (size_t i = 0; i < frame->num_provenances; i++) {
    irv_object *provenance = machine->locals.items[frame->first_local + i];
    if (provenance->kind != IRV_OBJECT_PROVENANCE) continue;
    check_captures(machine, provenance, result, count);
    if (provenance->promises.initializes && !unwinds && irv_is_audited(machine) &&
        !machine->setting.is_target)
      audit_initialized(machine, provenance);
    spoil_bytes(machine, provenance, unwinds);
    provenance->base->holders -= provenance->promises.noalias;
  }
}
