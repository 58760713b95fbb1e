// Objects in memory, and pointers into them that are safe to use. Pointers come from few objects
// and small offsets, so they often alias.
#pragma once

#include "generator/engine/demand.h"

// Makes a pointer that need not be safe to use.
irv_gen_maker irv_gen_pointer;

// Makes an integer from addresses: a comparison, a difference or some low bits.
irv_gen_maker irv_gen_of_addresses;

// Returns a pointer at which a `type` can be loaded and, if `writable`, stored.
irv_gen_slot irv_gen_address(irv_gen *g, const irv_type *type, bool writable, unsigned fuel);

// Returns a vector of pointers, which is not in scope, at each of which a lane of `vector` can be
// loaded and, if `writable`, stored.
irv_value *irv_gen_lane_addresses(irv_gen *g, const irv_type *vector, bool writable);

// Writes the address `offset` bytes on from `base`, in one of several spellings, and returns it.
irv_gen_slot irv_gen_offset(irv_gen *g, irv_gen_slot base, const irv_type *element, int32_t offset);

// Returns a new alloca of `type`, which holds nothing yet and is not in scope.
irv_gen_slot irv_gen_alloca(irv_gen *g, const irv_type *type);

// Returns a new alloca, in scope and initialised unless the case has undef.
irv_gen_slot irv_gen_local(irv_gen *g, const irv_type *type);

// Returns an integer of `type` that is below `limit`, which is at least 1, and not negative.
irv_value *irv_gen_index(irv_gen *g, const irv_type *type, uint32_t limit, unsigned fuel);

// Returns the bytes that a store of `type` writes.
uint32_t irv_gen_size_of(const irv_gen *g, const irv_type *type);
