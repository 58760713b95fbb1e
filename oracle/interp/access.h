// Reading, writing and freeing through a pointer, with every check that the rules ask for.
#pragma once

#include "oracle/interp/memory.h"

// Where an access lands.
typedef struct irv_place {
  irv_object *object; // NULL if the run has ended
  uint64_t offset;
  const char *poison;    // why a read gives poison instead, or NULL
  uint64_t poison_bytes; // if only some bytes of a vector's load do: a bit for each
} irv_place;

// Says whether the function executing may use address 0 in this address space.
static inline bool irv_null_is_valid(const irv_machine *machine, uint32_t address_space) {
  return address_space || (machine->frame && machine->frame->code->null_is_valid);
}

// Returns the object that a pointer may access `size` bytes of, wherever it points; or NULL.
irv_object *irv_provenance(irv_machine *machine, const irv_word *pointer, uint64_t size);

// Says whether `size` bytes at a pointer lie in `object`, which may be NULL.
static inline bool irv_object_holds(const irv_object *object, const irv_word *pointer,
                                    uint64_t size) {
  return object && pointer->bits - object->address <= object->size &&
         size <= object->size - (pointer->bits - object->address);
}

// Likewise, and if so notes that the run relies on it.
static inline bool irv_claim_bytes(irv_object *object, const irv_word *pointer, uint64_t size) {
  if (!irv_object_holds(object, pointer, size)) return false;
  object->extent = IRV_MAX(object->extent, pointer->bits - object->address + size);
  return true;
}

// Says whether a pointer is aligned wherever its object may have been put.
bool irv_is_aligned(irv_machine *machine, const irv_word *pointer, uint64_t align);

// Checks one access, and records it for the promises in force. `how` is a read or a write.
irv_place irv_access_memory(irv_machine *machine, const irv_word *pointer, uint64_t size,
                            uint64_t align, irv_access how);

// Load and store a value of `size` bytes.
void irv_load(irv_machine *machine, const irv_word *pointer, const irv_type *type, uint64_t size,
              uint64_t align, irv_word *out);
void irv_store(irv_machine *machine, const irv_word *pointer, const irv_type *type, uint64_t size,
               uint64_t align, const irv_word *value);

// Loads from memory of which no attribute of the calls in progress speaks.
void irv_load_unwatched(irv_machine *machine, const irv_word *pointer, const irv_type *type,
                        uint64_t size, irv_word *out);

// Copies `size` bytes, as memmove does. Without `may_overlap` the ranges must be equal or apart.
void irv_copy_memory(irv_machine *machine, const irv_word *to, const irv_word *from, uint64_t size,
                     bool may_overlap);

// Sets `size` bytes to the i8 `value`.
void irv_set_memory(irv_machine *machine, const irv_word *to, const irv_word *value, uint64_t size);

// Frees the heap object that a pointer, which is not null, points to the start of.
void irv_free_memory(irv_machine *machine, const irv_word *pointer);

// Likewise, whatever nofree says, as another thread may.
void irv_end_allocation(irv_machine *machine, const irv_word *pointer);
