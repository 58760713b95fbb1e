// Idioms: the shapes that people write and passes look for, such as clamp, abs and rotate. Most are
// written with one small twist, since a pass goes wrong where code nearly matches.
#pragma once

#include "generator/engine/demand.h"

irv_gen_maker irv_gen_idiom;

typedef enum irv_idiom_kind {
  IRV_IDIOM_INPUT,     // `code` numbers it: any value, the same at each mention
  IRV_IDIOM_LET,       // makes its operand input number `code`
  IRV_IDIOM_NUMBER,    // `code` itself
  IRV_IDIOM_SYMBOL,    // `code` is an irv_idiom_symbol
  IRV_IDIOM_FOLD,      // the constant that opcode `code` gives on its constant operands
  IRV_IDIOM_OPERATION, // `code` is the opcode
  IRV_IDIOM_COMPARE,   // `code` is the predicate
  IRV_IDIOM_CALL,      // `code` is the intrinsic
  IRV_IDIOM_OVERFLOW,  // the second result of intrinsic `code`
} irv_idiom_kind;

// Constants that depend on the type, or that are drawn once for each use of an idiom.
typedef enum irv_idiom_symbol {
  IRV_IDIOM_FIRST,
  IRV_IDIOM_SECOND,
  IRV_IDIOM_FIRST_AMOUNT,
  IRV_IDIOM_SECOND_AMOUNT,
  IRV_IDIOM_WIDTH, // this and the next are of the idiom's own type
  IRV_IDIOM_SIGN,
  IRV_IDIOM_NARROW_WIDTH,
  IRV_IDIOM_INFINITY,
} irv_idiom_symbol;

// Stand-ins for a predicate: any of a kind, the same at each mention.
enum {
  IRV_IDIOM_ANY_ORDER = 100,
  IRV_IDIOM_ANY_EQUALITY,
  IRV_IDIOM_ANY_TEST,
  IRV_IDIOM_OTHER_TEST
};

// Stand-ins for an opcode, likewise.
enum {
  IRV_IDIOM_ANY_OP = 100,
  IRV_IDIOM_OTHER_OP,
  IRV_IDIOM_ANY_LOGIC,
  IRV_IDIOM_ANY_SHIFT,
  IRV_IDIOM_OTHER_SHIFT,
  IRV_IDIOM_ANY_EXTEND
};

// A type, by how it stands to the idiom's own.
typedef enum irv_idiom_role {
  IRV_IDIOM_SAME, // for operands: as the result
  IRV_IDIOM_OWN,
  IRV_IDIOM_NARROW,
  IRV_IDIOM_WIDE,
  IRV_IDIOM_BOOL,
  IRV_IDIOM_CROSSED, // an integer for a floating-point type, and the reverse
  IRV_IDIOM_BITS,    // the integer of its width
  IRV_IDIOM_NUM_ROLES
} irv_idiom_role;

typedef struct irv_idiom_term {
  irv_idiom_kind kind;
  int code;
  irv_idiom_role role; // of the operands
  const struct irv_idiom_term *operands[3];
} irv_idiom_term;

typedef struct irv_idiom_list {
  const irv_idiom_term *const *items;
  size_t count;
} irv_idiom_list;

// By whether the idiom's own type is floating point, then by whether its result is a truth value.
extern const irv_idiom_list irv_idioms[2][2];
