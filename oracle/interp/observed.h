// The accesses that something outside the function takes part in: volatile and atomic ones.
//
// A volatile read may give anything. Before an atomic read another thread may write its location,
// and at an acquire any other memory. Whether that is free of races depends on what the source does
// later, so it is checked when the two runs are compared.
#pragma once

#include "oracle/interp/access.h"
#include "oracle/interp/unknown.h"

// How many atomics of a run are kept.
enum { IRV_MAX_ATOMICS = 256 };

enum { IRV_MAX_OBSERVED_BYTES = 16 };

typedef enum irv_volatile_kind {
  IRV_VOLATILE_LOAD,
  IRV_VOLATILE_STORE,
  IRV_VOLATILE_BULK, // memcpy, memmove or memset
} irv_volatile_kind;

struct irv_volatile_record {
  const irv_op *op;
  irv_volatile_kind kind;
  bool shared; // else the address means nothing to the other side
  uint64_t address, size;
  irv_byte bytes[IRV_MAX_OBSERVED_BYTES]; // the first that it wrote
};

typedef enum irv_atomic_kind {
  IRV_ATOMIC_LOAD, // or a cmpxchg that fails
  IRV_ATOMIC_STORE,
  IRV_ATOMIC_UPDATE,
  IRV_ATOMIC_FENCE,
} irv_atomic_kind;

// A fence, or an ordered access to memory that other threads can reach.
struct irv_atomic_record {
  const irv_op *op;
  irv_atomic_kind kind;
  irv_ordering ordering;
  uint32_t events_before;
  uint64_t address, size;
  irv_byte bytes[IRV_MAX_OBSERVED_BYTES]; // the first that it wrote
  const irv_call_record *other_thread;    // what that did just before, or NULL
  irv_snapshot memory;                    // at a release
};

// Any other access to memory that other threads may come to reach.
struct irv_plain_access {
  uint64_t address, size;
  uint32_t atomics_before;
  uint32_t unit; // the size of the pieces that are `unordered` atomics; 0 if it is not atomic
  bool writes;
};

// Says whether an access touches any of `size` bytes.
static inline bool irv_plain_access_overlaps(const irv_plain_access *access, uint64_t address,
                                             uint64_t size) {
  return address - access->address < access->size || access->address - address < size;
}

// Says whether a load or store is volatile or ordered.
static inline bool irv_is_observed(const irv_op *op) {
  return op->operation->flags & IRV_FLAG_VOLATILE || op->operation->ordering >= IRV_ORDER_MONOTONIC;
}

// Does the reading or the writing of the op executing, which is volatile or atomic.
void irv_observed_load(irv_machine *machine, const irv_word *pointer, const irv_type *type,
                       irv_word *out);
void irv_observed_store(irv_machine *machine, const irv_word *pointer, const irv_type *type,
                        const irv_word *value);

// Records the op executing once it has done so. A fence has no pointer.
void irv_note_observed(irv_machine *machine, const irv_word *pointer, irv_atomic_kind kind);

// Lets a device change what a volatile copy or load of `size` bytes reads, in a source that has
// such copies. It is called before the read, and again once it `has_read`.
void irv_let_device_answer(irv_machine *machine, const irv_word *pointer, uint64_t size,
                           bool has_read);

// Says whether the plain store executing writes a volatile load's value to where that was read, and
// nothing has been written there since. Passes take such a store to change nothing.
bool irv_stores_back_what_was_read(irv_machine *machine, const irv_word *pointer);

// Records a volatile memcpy, memmove or memset to `pointer`, once it has written.
void irv_note_volatile_bulk(irv_machine *machine, const irv_word *pointer, uint64_t size);

// Says whether a run has made one.
bool irv_has_volatile_bulk(const irv_machine *machine);

// Records an access of the op executing, unless that is ordered.
void irv_note_plain_access(irv_machine *machine, irv_place *place, uint64_t size, irv_access how);
