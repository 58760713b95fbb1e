// Objects, and the pointers into them.
//
// An object is a number. The environment's, globals among them, are shared by the two sides, and
// their bounds are unknown functions of that number. A *local* is made by one side; pointers into
// it hold offsets, so that its address stays out of the formula unless the program looks at it. A
// local that the environment comes to see gets a *public* number, which pairs it with one of the
// other side's.
#pragma once

#include "ir/core/global.h"
#include "oracle/encode/value.h"

enum {
  IRV_OBJECT_BITS = 12,
  IRV_OUTER_OBJECT_BITS = 10,
  IRV_OBJECT_NONE = 0,       // as of null: no access is allowed
  IRV_OBJECT_WILD = 0x400,   // as after inttoptr: whichever object holds the address
  IRV_OBJECT_NUMBER = 0x401, // of a byte of a number; a pointer that is loaded from it is wild
  IRV_OBJECT_LOCAL = 0x800,
  IRV_OBJECT_PUBLIC = 0xC00,
  IRV_MAX_OBJECTS = 500, // of each kind
};

// An execution of an instruction, in entry `visit` of its side's trace.
typedef struct irv_sym_site {
  const irv_inst *inst;
  uint32_t visit;
} irv_sym_site;

typedef struct irv_local {
  irv_sym_site site;
  irv_term object;
  irv_term size;
  irv_term address;
  irv_term address_choice;
  uint64_t align;
  uint64_t asked_align; // of its allocator
  bool on_heap;
  bool zeroed;
  bool is_va_list;
  bool has_markers;          // of its lifetime, so that it may share its address
  bool escaped;              // on some path so far
  irv_term public_object;    // or NULL
  struct irv_local *partner; // of the other side
} irv_local;

typedef struct irv_sym_global {
  const irv_global *of[2]; // by side; one may be NULL
  irv_term object;
  irv_term address;
  irv_term size;
  irv_term present; // false where an extern_weak one is missing
  uint64_t align;
} irv_sym_global;

// Where an access goes: a pointer that is not wild, with the alignment that its address has.
typedef struct irv_place {
  irv_term object;
  irv_term offset;
  irv_term provenance;
  uint64_t align;
} irv_place;

// Returns the term for an object's number.
irv_term irv_enc_object(const irv_side *side, uint32_t number);

// Says whether an object is the environment's.
irv_term irv_enc_is_outer(irv_term object);

// Returns the pointer to a global.
irv_sym irv_enc_global(irv_side *side, const irv_global *global);

// Returns a new object of the environment's, of `size` bytes, that is no global of either side.
const irv_sym_global *irv_enc_new_object(irv_side *side, uint64_t size, uint64_t align);

// Says whether llvm.lifetime.start names an alloca, which is then dead until that runs.
bool irv_enc_starts_dead(const irv_value *alloca);

// Returns the global that `object` plainly is, or NULL.
const irv_sym_global *irv_enc_global_at(const irv_side *side, irv_term object);

// Returns a new local, not yet alive. `size` is as wide as an address.
irv_local *irv_enc_new_local(irv_side *side, irv_term size, uint64_t align, bool on_heap);

// Returns the local that `object` plainly is, or NULL.
irv_local *irv_enc_local_at(const irv_side *side, irv_term object);

// Returns the pointer of `type` to the start of a local.
irv_sym irv_enc_local_pointer(irv_side *side, const irv_local *local, const irv_type *type);

// Returns what to add to an offset in `object` to get an address.
irv_term irv_enc_origin(irv_side *side, irv_term object);

// Return a pointer's address, and the pointer of `type` with this address and object.
irv_term irv_enc_address(irv_side *side, irv_sym pointer);
irv_sym irv_enc_pointer_at(irv_side *side, const irv_type *type, irv_term address, irv_term object);

// Says whether null may point at an object in the address space of `type`, here.
bool irv_enc_null_is_valid(const irv_side *side, const irv_type *type);

// Return the first offset in an object, and the one past its last.
irv_term irv_enc_low(irv_side *side, irv_term object);
irv_term irv_enc_high(irv_side *side, irv_term object);

// Say whether an object may be written, and whether it may be freed.
irv_term irv_enc_is_writable(irv_side *side, irv_term object);
irv_term irv_enc_is_on_heap(irv_side *side, irv_term object);

// Says whether an object is a local on the stack.
irv_term irv_enc_is_on_stack(irv_side *side, irv_term object);

// Says whether an object of the environment's is alive on entry.
irv_term irv_enc_starts_alive(irv_side *side, irv_term object);

// Says whether the `size` bytes at `offset` lie in the object. Of 0 bytes, its end does too.
irv_term irv_enc_in_bounds(irv_side *side, irv_term object, irv_term offset, irv_term size);

// Say whether a pointer's address is a multiple of `align`, and whether it is 0.
irv_term irv_enc_is_aligned(irv_side *side, irv_sym pointer, uint64_t align);
irv_term irv_enc_is_null(irv_side *side, irv_sym pointer);

// Returns where a pointer leads. Nothing is checked, and no alignment is known.
irv_place irv_enc_place(irv_side *side, irv_sym pointer);

// Returns the pointer `distance` bytes on, without any check.
static inline irv_sym irv_enc_advance(irv_sym pointer, uint64_t distance) {
  pointer.bits = plus(pointer.bits, distance);
  return pointer;
}

// Returns one lane of a getelementptr, of a pointer comparison, or of a cast from or to a pointer.
irv_sym irv_enc_gep(irv_side *side, const irv_step *step, uint32_t lane);
irv_sym irv_enc_pointer_icmp(irv_side *side, const irv_step *step, irv_sym a, irv_sym b);
irv_sym irv_enc_pointer_cast(irv_side *side, irv_opcode code, const irv_type *type, irv_sym value);

// Gives a public number to each local that `object` may be. With `escape`, unknown code can reach
// them from now on.
void irv_enc_publish(irv_side *side, irv_term object, bool escape);

// Notes that `holder` may now hold a pointer to `held`, or whatever `from` holds.
void irv_enc_note_held(irv_side *side, irv_term holder, irv_term held);
void irv_enc_note_copy(irv_side *side, irv_term holder, irv_term from);

// Lets escape the locals that `holder` holds pointers to, if it is given, and those that escaped
// locals do.
void irv_enc_spread_escapes(irv_side *side, irv_term holder);

// Says whether `object` may be the environment's, or a local that has escaped.
bool irv_enc_may_be_shared(const irv_side *side, irv_term object);

// Returns the number by which the environment knows an object.
irv_term irv_enc_public_object(irv_side *side, irv_term object);

// Returns the object that the environment means by `number`, if it knows the locals in `known`.
irv_term irv_enc_private_object(irv_side *side, irv_term number, const bool *known, size_t count);
