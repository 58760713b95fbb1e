// A run's memory: objects, whose bytes lie in pages that are made when first touched. Inside a run,
// a pointer's `block` is the number of an object, not of a block of the input.
#pragma once

#include "oracle/interp/machine.h"
#include "oracle/model/attributes.h"

enum { IRV_PAGE_SIZE = 64 };

typedef struct irv_page {
  uint64_t index;
  uint32_t epoch;
  bool written;
  irv_byte bytes[];
} irv_page;

// Sorted by index.
typedef struct irv_pages {
  irv_page **items;
  uint32_t count;
} irv_pages;

typedef enum IRV_PACKED irv_object_kind {
  IRV_OBJECT_OUTSIDE,
  IRV_OBJECT_HEAP,
  IRV_OBJECT_GLOBAL,
  IRV_OBJECT_STACK,
  IRV_OBJECT_PROVENANCE, // what the pointers that are based on one argument of one call point to
} irv_object_kind;

struct irv_object {
  irv_object *base; // itself, unless it is a provenance
  irv_block_id id;
  irv_block_id block; // of the input, if that gives its address or contents
  irv_object_kind kind;
  bool shared; // it is the same object on both sides, at the same address
  bool open;   // its first contents are the input's
  bool zeroed; // or else zero, rather than undef or an initialiser
  bool read_only, dead;
  bool dormant;       // on the stack, outside its lifetime markers
  bool leaked;        // a pointer to it may outlive its frame
  bool exposed;       // its address has become an integer
  bool inspected;     // its address has been taken, or compared with that of another object
  bool must_stay;     // it was promised to be dereferenceable, or not to be freed
  bool never_freed;   // that promise is !nofree or the like, which freeing breaks
  bool is_invariant;  // llvm.invariant.start has named it
  bool may_be_stored; // it is `writable`, so that a store to it races with nothing
  bool overlaid;      // written through another pointer while a noalias one held it
  uint32_t holders;   // the live noalias provenances of it
  uint32_t depth;     // of the frame that a stack object or provenance belongs to
  uint32_t made_by;   // the family of its allocator
  uint32_t freed_by;  // and of its deallocator
  uint32_t page_capacity;
  uint64_t address, size, align;
  uint64_t asked_align; // what its allocator was asked for, or gives unasked
  uint64_t extent;      // how much of it the run has relied on
  uint64_t freed_with;  // a hash of the sizes and alignments that its deallocator was given
  uint64_t invariant_from, invariant_size; // what that names, if nothing can end it
  uint64_t renewed_at;                     // the run's `accesses` at its last lifetime marker
  uint64_t birth;                          // 0 if it is older than the run
  const irv_value *maker;                  // a global, an instruction or an argument; or NULL
  irv_pages pages;
  irv_page *recent;
  // A provenance has only these, `base`, `id`, `kind`, `dead`, `leaked`, `depth` and `address`.
  irv_object *parent;
  bool is_confined;  // to the `size` bytes at `address`
  bool is_laundered; // of !invariant.group
  irv_promises promises;
  uint64_t written_from, written_to;
};

// An object at some moment.
typedef struct irv_object_state {
  irv_pages pages;
  bool dead;
  bool hidden; // only pointers based on a noalias argument may reach it
  bool overlaid;
} irv_object_state;

// All objects at some moment, by id.
typedef struct irv_snapshot {
  irv_object_state *states;
  size_t count;
} irv_snapshot;

// Returns the object or provenance that a pointer's `block` names, or NULL.
static inline irv_object *irv_object_at(const irv_machine *machine, irv_block_id id) {
  return id - 1 < machine->objects.count ? machine->objects.items[id - 1] : NULL;
}

// Likewise, but looks through a provenance.
static inline irv_object *irv_base_at(const irv_machine *machine, irv_block_id id) {
  const irv_object *object = irv_object_at(machine, id);
  return object ? object->base : NULL;
}

// Returns a pointer to the start of an object.
static inline irv_word irv_pointer_to(const irv_object *object) {
  return (irv_word){.bits = object->address, .block = object->id};
}

// Says whether an object is a variable that is never written, or a function.
static inline bool irv_is_constant_object(const irv_object *object) {
  return object->kind == IRV_OBJECT_GLOBAL && object->read_only;
}

// Returns a blank object, with no address.
irv_object *irv_new_object(irv_machine *machine, irv_object_kind kind);

// Returns a new object of this side's own, made by the op executing. If there is no room for it,
// returns NULL and leaves the run going.
irv_object *irv_allocate(irv_machine *machine, irv_object_kind kind, uint64_t size, uint64_t align);

// Says whether an address is among those that a run gives to its own objects, which no caller
// knows.
bool irv_may_be_own_address(const irv_program *program, uint64_t address);

// Gives an object of this side's own an address. Returns false if there is no room.
bool irv_place_object(irv_machine *machine, irv_object *object);

// Ends an object's life. If nothing can name it any more, its id is used again.
void irv_retire(irv_machine *machine, irv_object *object);

// Forgets what has been written to an object.
void irv_drop_pages(irv_machine *machine, irv_object *object);

// Returns the page at `index` among `pages`, or NULL.
const irv_page *irv_find_page(irv_pages pages, uint64_t index);

// Returns how many of an object's bytes lie in page `index`.
static inline size_t irv_page_size(const irv_object *object, uint64_t index) {
  return IRV_MIN(object->size - index * IRV_PAGE_SIZE, IRV_PAGE_SIZE);
}

// Copy `size` bytes out of, or into, an object that holds them. They check nothing else.
void irv_read_bytes(irv_machine *machine, irv_object *object, uint64_t offset, size_t size,
                    irv_byte *out);
void irv_write_bytes(irv_machine *machine, irv_object *object, uint64_t offset, size_t size,
                     const irv_byte *bytes);

// Writes one byte `size` times.
void irv_fill_bytes(irv_machine *machine, irv_object *object, uint64_t offset, uint64_t size,
                    irv_byte byte);

// Returns the present state of memory, which later writes leave alone.
irv_snapshot irv_take_snapshot(irv_machine *machine);
