// What the builders of terms share. Nothing outside oracle/term and oracle/smt includes this.
#pragma once

#include "ir/support/map.h"
#include "ir/support/pool.h"
#include "ir/support/table.h"
#include "oracle/term/float.h"

struct irv_terms {
  irv_pool pool;
  irv_table nodes;
  irv_table extracts; // remembered results of irv_bv_extract()
  irv_map equations;  // by the difference of their sides
  irv_term booleans[2];
  uint64_t steps; // terms looked up or walked over
  uint32_t count;
  uint32_t variables;
  uint32_t functions;
  uint32_t depth; // how many rules that rewrite their operands are at work
};

// Associative operations are flattened up to this many operands. Past it, sharing is worth more.
enum { IRV_TERM_MAX_FLAT = 12 };

// Returns the node with exactly this shape, or a constant if its operands or known bits give one.
irv_term irv_term_make(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                       size_t count);

static inline irv_term irv_term_make2(irv_term_op op, uint32_t width, irv_term a, irv_term b) {
  return irv_term_make(op, width, 0, (irv_term[]){a, b}, 2);
}

// Returns the value of an integer operation on constants.
irv_term irv_term_fold(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                       size_t count);

// Sets the known bits of a node from those of its operands.
void irv_term_find_known_bits(struct irv_term_node *node, const irv_term *args);

// A rule that calls builders on its operands' operands runs only if this returns true, and passes
// its result through irv_term_leave(). That bounds both the stack and the work.
static inline bool irv_term_enter(irv_term t) {
  enum { MAX_DEPTH = 12 };
  if (t->graph->depth == MAX_DEPTH) return false;
  t->graph->depth++;
  return true;
}

static inline irv_term irv_term_leave(irv_term result) {
  result->graph->depth--;
  return result;
}

// Returns a word whose low `bits` bits are set.
static inline uint64_t irv_term_mask(uint64_t bits) {
  return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

// Return a constant as wide as `t`.
static inline irv_term irv_term_like(irv_term t, int64_t value) {
  return irv_bv_int(t->graph, t->width, value);
}
irv_term irv_term_power_of_two(irv_term t, uint32_t exponent);

// Returns k if `t` is the constant 2^k, else -1.
int64_t irv_term_log2(irv_term t);

// Returns `t` without an outer NOT.
static inline irv_term irv_term_strip_not(irv_term t) {
  return t->op == IRV_TERM_NOT ? t->args[0] : t;
}

// Returns how many of the highest bits are known to be 0, and how many to be copies of the sign.
uint32_t irv_term_leading_zeros(irv_term t);
uint32_t irv_term_sign_copies(irv_term t);

// Returns `width` copies of a bit.
irv_term irv_bv_repeat(irv_term bit, uint32_t width);

// Returns the concatenation of one or more parts, the highest first.
irv_term irv_bv_join(const irv_term *parts, size_t count);

// Returns `a` times 2^`amount`, as a concatenation. `amount` is below the width.
irv_term irv_term_shift_up(irv_term a, uint32_t amount);

// A term that is one of two constants.
typedef struct irv_term_choice {
  irv_term condition;
  irv_term then;
  irv_term otherwise;
} irv_term_choice;

bool irv_term_as_choice(irv_term t, irv_term_choice *choice);

typedef irv_term irv_term_binary(irv_term a, irv_term b);

// If one operand is a constant and the other a choice, returns the choice of results; else NULL.
irv_term irv_term_lift_choice(irv_term_binary *build, irv_term a, irv_term b);

// Returns a simpler form of a == b found by taking both sides as sums, or NULL.
irv_term irv_term_solve_linear(irv_term a, irv_term b);

// Returns a == b: a constant if they differ by one as polynomials, else the first equation that was
// made with that difference.
irv_term irv_term_equation(irv_term a, irv_term b);

// If an operation's operands are all constant under one condition, returns a choice between its
// value there and the operation on what they are elsewhere. Else returns NULL.
irv_term irv_term_lift_arm(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args,
                           size_t count);

// The parameter of a floating-point node. `detail` is a rounding, or the format converted from.
static inline uint32_t irv_fp_param(irv_fp_format format, uint32_t detail) {
  return (uint32_t)format | detail << 8;
}
static inline irv_fp_format irv_fp_param_format(uint32_t param) {
  return (irv_fp_format)(param & 0xff);
}
static inline uint32_t irv_fp_param_detail(uint32_t param) { return param >> 8; }

// Returns the bits of `a` but for its sign, and infinity's.
static inline irv_term irv_fp_magnitude(irv_term a) { return irv_bv_extract(a, 0, a->width - 1); }
irv_term irv_fp_infinite_magnitude(irv_terms *graph, irv_fp_format format);

// Returns a floating-point operation spelled out in integer operations.
irv_term irv_fp_circuit(irv_term_op op, uint32_t width, uint32_t param, const irv_term *args);

// Returns the condition on the operands under which a floating-point operation yields a NaN.
irv_term irv_fp_yields_nan(irv_term_op op, uint32_t param, const irv_term *args);
