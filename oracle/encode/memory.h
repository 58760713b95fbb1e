// Memory, as a chain of the stores and other changes made to it. A read walks back along the chain,
// so the solver sees only the writes that may matter, and no arrays.
#pragma once

#include "ir/core/attribute.h"
#include "oracle/encode/object.h"

typedef struct irv_sym_call irv_sym_call;

typedef struct irv_sym_byte {
  irv_term bits;        // of a pointer, part of its address
  irv_term poison;      // all of it is
  irv_term poison_bits; // these are, where lanes share the byte
  irv_term object;      // or IRV_OBJECT_NUMBER
  irv_term provenance;
} irv_sym_byte;

typedef enum irv_store_chain_kind {
  IRV_STORE_CHAIN_ENTRY,
  IRV_STORE_CHAIN_STORE, // `count` bytes at `place`
  IRV_STORE_CHAIN_FILL,  // `size` copies of one byte
  IRV_STORE_CHAIN_COPY,  // `size` bytes that were at `from`
  IRV_STORE_CHAIN_BIRTH, // the local at `place` starts to live, or starts again
  IRV_STORE_CHAIN_DEATH,
  IRV_STORE_CHAIN_CALL,
  IRV_STORE_CHAIN_JOIN, // `other` if the condition holds
} irv_store_chain_kind;

// The last thing that happened, if `condition` holds, after `before`.
typedef struct irv_store_chain {
  irv_store_chain_kind kind;
  uint32_t depth;
  uint32_t count;
  const struct irv_store_chain *before;
  const struct irv_store_chain *other;
  irv_term condition;
  irv_place place;
  irv_place from;
  irv_term size;
  const irv_sym_byte *bytes;
  const irv_sym_call *call;
} irv_store_chain;

// Returns `change` as the store chain that follows `before`. A NULL condition is true.
const irv_store_chain *irv_enc_after(irv_side *side, const irv_store_chain *before,
                                     irv_store_chain change);

// Adds `change` to the present store chain.
void irv_enc_record(irv_side *side, irv_store_chain change);

// Returns the byte of a number.
irv_sym_byte irv_enc_number_byte(irv_side *side, irv_term bits, irv_term poison);

// Returns the object of a pointer that is loaded from bytes with this one.
irv_term irv_enc_object_of_bytes(irv_side *side, irv_term object);

// Returns a byte that was never written.
irv_sym_byte irv_enc_undef_byte(irv_side *side);

// Returns `then` where `condition` holds, else `otherwise`.
irv_sym_byte irv_enc_pick_byte(irv_term condition, irv_sym_byte then, irv_sym_byte otherwise);

// Returns byte `index` from `place` on.
irv_sym_byte irv_enc_read(irv_side *side, const irv_store_chain *store_chain, irv_place place,
                          uint64_t index);

// Returns a byte that the environment supplies, and which is undef if `is_undef` holds.
irv_sym_byte irv_enc_perhaps_undef(irv_side *side, irv_sym_byte byte, irv_term is_undef);

// Returns the bits of that byte that are not undef even so.
irv_term irv_enc_fixed_bits_of(irv_side *side, irv_term is_undef);

// Says whether the byte at an address is undef on entry.
irv_term irv_enc_entry_is_undef(irv_side *side, irv_term object, irv_term address);

// Returns the byte that the environment had there otherwise.
irv_sym_byte irv_enc_entry_byte(irv_side *side, irv_term object, irv_term address);

// Says whether an object is alive.
irv_term irv_enc_is_alive(irv_side *side, const irv_store_chain *store_chain, irv_term object);

// Returns a term that stands for all that `call` can read: equal terms, equal contents.
irv_term irv_enc_digest(irv_side *side, const irv_sym_call *call);

// Returns the bytes that a store of `value` writes, as many as the store size of `type`.
irv_sym_byte *irv_enc_to_bytes(irv_side *side, const irv_type *type, irv_syms value);

// Returns the value of `type` that a load finds in `bytes`.
irv_syms irv_enc_from_bytes(irv_side *side, const irv_type *type, const irv_sym_byte *bytes);

// Stores byte `index` from `place` on, if that lies in a constant with a known initialiser.
bool irv_enc_constant_byte(irv_side *side, irv_place place, uint64_t index, irv_sym_byte *byte);

// Returns a size as wide as an address; all ones, which no object has room for, if it is too large.
irv_term irv_enc_size(irv_side *side, irv_term size);
irv_term irv_enc_fixed_size(irv_side *side, uint64_t size);

// Says whether `size` bytes at `pointer` can be accessed in that way now.
irv_term irv_enc_is_accessible(irv_side *side, irv_sym pointer, irv_term size, irv_access access);

// Makes it undefined behaviour unless they can, or `size` is 0. Returns where they are.
irv_place irv_enc_access(irv_side *side, irv_sym pointer, irv_term size, uint64_t align,
                         irv_access access);

// As irv_enc_access(), for the read that passes an argument byval, which a tail call may do.
irv_place irv_enc_access_by_value(irv_side *side, irv_sym pointer, irv_term size);

// Loads and stores, with all of their checks.
irv_syms irv_enc_load(irv_side *side, irv_sym pointer, const irv_type *type, uint64_t align);
void irv_enc_store(irv_side *side, irv_sym pointer, const irv_type *type, irv_syms value,
                   uint64_t align);

// Writes where `condition` holds, without any check.
void irv_enc_write(irv_side *side, irv_term condition, irv_place place, const irv_type *type,
                   irv_syms value);
void irv_enc_move_bytes(irv_side *side, irv_term condition, irv_place to, irv_place from,
                        irv_term size);

// memset, and memmove or, without `may_overlap`, memcpy.
void irv_enc_memset(irv_side *side, irv_sym to, irv_sym byte, irv_sym size);
void irv_enc_memmove(irv_side *side, irv_sym to, irv_sym from, irv_sym size, bool may_overlap);

// Starts and ends the life of an object, where `condition` holds.
void irv_enc_birth(irv_side *side, irv_term condition, const irv_local *local);
void irv_enc_death(irv_side *side, irv_term condition, irv_term object);

// Returns the result of an alloca, load, store, fence, cmpxchg or atomicrmw.
irv_syms irv_enc_memory_op(irv_side *side, const irv_step *step);

// The part of that for all but an alloca.
irv_syms irv_enc_access_op(irv_side *side, const irv_step *step);

// Makes the volatile memcpy or memset that has just been done an event. Memory was as `before`.
void irv_enc_observe_move(irv_side *side, const irv_syms *in, const irv_store_chain *before);

// Stores the result of an intrinsic that works on memory or pointers, or returns false.
bool irv_enc_memory_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step,
                              irv_syms *result);
