// Concrete values and bytes.
//
// A value is a row of words. Vectors, arrays and structs are flattened in order, without padding.
// Each scalar takes one word for every 64 bits, lowest first, and all its words have the same
// state.
#pragma once

#include "ir/core/type.h"

// What a pointer may access: a block of the input, numbered from 1, or one of these.
typedef uint32_t irv_block_id;
#define IRV_NO_BLOCK 0U           // nothing, as for null
#define IRV_ANY_BLOCK 0x7FFFFFFFU // whichever block holds the address, as after inttoptr

typedef enum IRV_PACKED irv_state {
  IRV_POISON = 1 << 0,
  // Each use may see other `unknown` bits. With no other flag, every pattern of them is possible.
  IRV_UNDEF = 1 << 1,
  // The rest arise only inside a run.
  IRV_UNKNOWN_BITS = 1 << 2, // `bits` is one possible value, and others differ only in `unknown`
  IRV_VARIES = 1 << 3,       // undef with unknown bits, but known to have two values at least
  IRV_MAYBE_POISON = 1 << 4, // it has unknown bits, and may even be poison
  IRV_IS_NAN = 1 << 5,       // it has unknown bits, but is certainly a NaN
  IRV_UNREAD = 1 << 6,       // a byte of the input that nobody has looked at yet
  // Of a word with unknown bits: it is the address of `block`, plus an offset that is known.
  IRV_IS_ADDRESS = IRV_UNREAD,
  IRV_WRITTEN = 1 << 7, // a byte that the run has written
} irv_state;

typedef struct irv_word {
  uint64_t bits;    // zero past the width; of a pointer, its whole address
  uint64_t unknown; // the bits that are not fixed
  union {
    irv_block_id block; // of a pointer
    uint32_t origin;    // of poison, inside a run: where it was made
  };
  uint8_t state; // a set of irv_state; 0 for an ordinary value
} irv_word;

typedef struct irv_byte {
  uint8_t bits;
  uint8_t unknown;    // the bits that are undef or, with IRV_POISON, poison
  uint8_t state;      // a set of irv_state
  uint8_t piece;      // part of a pointer: one more than its place in memory order; else 0
  irv_block_id block; // of that pointer
} irv_byte;

// The most words that a value may have.
enum { IRV_MAX_WORDS = 1 << 16 };

// Returns how many words hold a value of `type`, or more than IRV_MAX_WORDS if it is too large.
uint32_t irv_count_words(const irv_type *type);

// The same, and quick for a scalar of one word.
static inline uint32_t irv_words_of(const irv_type *type) {
  const bool is_word = (irv_type_is_int(type) || irv_type_is_float(type)) && type->bits <= 64;
  return is_word || irv_type_is_pointer(type) ? 1 : irv_count_words(type);
}

// Returns the type of the scalar that word `index` of a value belongs to.
const irv_type *irv_scalar_at(const irv_type *type, uint32_t index);

// Returns how many words hold a scalar.
static inline uint32_t irv_scalar_words(const irv_type *scalar) {
  return scalar->bits > 64 ? (scalar->bits + 63) / 64 : 1;
}

// Returns how many lanes a vector has, or 1 for any other type.
static inline uint32_t irv_lanes_of(const irv_type *type) {
  return irv_type_is_vector(type) ? (uint32_t)type->count : 1;
}

// Says whether any of `count` words has one of `states`, a set of irv_state.
static inline bool irv_words_have(const irv_word *words, size_t count, unsigned states) {
  for (size_t i = 0; i < count; i++)
    if (words[i].state & states) return true;
  return false;
}

// Says whether two words are the same in every way.
static inline bool irv_word_equal(const irv_word *a, const irv_word *b) {
  return a->bits == b->bits && a->unknown == b->unknown && a->block == b->block &&
         a->state == b->state;
}
