// A hash-consed, simplifying graph of terms over bit-vectors of any width.
//
// There is one sort. A boolean is a bit-vector of width 1, and a floating-point number is its bit
// pattern (see float.h). Every operation is total, with SMT-LIB's meaning. Builders normalise, so
// terms that are equal for a simple reason are the same pointer. Operands must come from one graph
// and have fitting widths, which is asserted. Terms live as long as their graph.
#pragma once

#include "ir/support/buffer.h"

#include <gmp.h>

typedef struct irv_terms irv_terms;
typedef const struct irv_term_node *irv_term;

// What is left after normalisation. AND, XOR, ADD and MUL have two or more operands, a constant
// first and the others in a canonical order. An OR is the NOT of an AND.
typedef enum IRV_PACKED irv_term_op {
  IRV_TERM_CONST,
  IRV_TERM_VAR,   // param: its number
  IRV_TERM_APPLY, // param: the number of the uninterpreted function
  IRV_TERM_NOT,
  IRV_TERM_AND,
  IRV_TERM_XOR,
  IRV_TERM_ADD,
  IRV_TERM_MUL,
  IRV_TERM_UDIV,
  IRV_TERM_UREM,
  IRV_TERM_SDIV,
  IRV_TERM_SREM,
  IRV_TERM_SHL,
  IRV_TERM_LSHR,
  IRV_TERM_ASHR,
  IRV_TERM_CONCAT,  // two or more parts, the highest first
  IRV_TERM_EXTRACT, // param: the lowest bit
  IRV_TERM_REPEAT,  // copies of one bit
  IRV_TERM_ITE,
  IRV_TERM_EQ,
  IRV_TERM_ULT,
  IRV_TERM_SLT,
  IRV_TERM_UMUL_OVERFLOWS,
  IRV_TERM_SMUL_OVERFLOWS,
  IRV_TERM_FADD, // this and all later ones: param packs the formats and the rounding
  IRV_TERM_FMUL,
  IRV_TERM_FDIV,
  IRV_TERM_FREM,
  IRV_TERM_FMA,
  IRV_TERM_FSQRT,
  IRV_TERM_FROUND,
  IRV_TERM_FCONVERT,
  IRV_TERM_FROM_SIGNED,
  IRV_TERM_FROM_UNSIGNED,
  IRV_TERM_TO_SIGNED,
  IRV_TERM_TO_UNSIGNED,
} irv_term_op;

struct irv_term_node {
  irv_terms *graph;
  uint64_t zeros; // of the low 64 bits, those known to be 0
  uint64_t ones;  // and those known to be 1
  uint32_t id;    // dense, in order of creation: operands have lower ones
  uint32_t width;
  uint32_t param;
  uint32_t count; // of operands
  irv_term_op op;
  irv_term args[];
};

// Returns an empty graph. It is cheap: make one for each problem.
irv_terms *irv_terms_new(void);

// Releases the graph and all of its terms.
void irv_terms_free(irv_terms *graph);

// Returns the number of terms, which is above every id.
uint32_t irv_terms_count(const irv_terms *graph);

// Returns the work done on the graph so far, in the seconds that so many steps usually take.
double irv_terms_work(const irv_terms *graph);

// Constants. Values are taken modulo 2^width; irv_bv_int() extends the sign.
irv_term irv_bv_bool(irv_terms *graph, bool value);
irv_term irv_bv_uint(irv_terms *graph, uint32_t width, uint64_t value);
irv_term irv_bv_int(irv_terms *graph, uint32_t width, int64_t value);
irv_term irv_bv_mpz(irv_terms *graph, uint32_t width, mpz_srcptr value);
// `words` holds (width + 63) / 64 words, the lowest first.
irv_term irv_bv_words(irv_terms *graph, uint32_t width, const uint64_t *words);
irv_term irv_bv_signed_min(irv_terms *graph, uint32_t width);
irv_term irv_bv_signed_max(irv_terms *graph, uint32_t width);

// Returns a new variable, distinct from every other.
irv_term irv_bv_var(irv_terms *graph, uint32_t width);

// Returns the number of a new uninterpreted function.
uint32_t irv_terms_new_function(irv_terms *graph);

// Applies a function to one or more operands. All of its applications must have the same widths.
irv_term irv_bv_apply(uint32_t function, uint32_t width, const irv_term *args, size_t count);

static inline bool irv_term_is_const(irv_term t) { return t->op == IRV_TERM_CONST; }
// Says whether `t` is the constant with no bit set (false), or with every bit set (true).
bool irv_term_is_zero(irv_term t);
bool irv_term_is_ones(irv_term t);
static inline bool irv_term_is_false(irv_term t) { return t->width == 1 && t->zeros; }
static inline bool irv_term_is_true(irv_term t) { return t->width == 1 && t->ones; }

// Returns the low 64 bits of a constant.
static inline uint64_t irv_term_uint(irv_term constant) { return constant->ones; }
// Returns the (width + 63) / 64 words of a constant, the lowest first.
const uint64_t *irv_term_words(irv_term constant);
// Returns a constant's unsigned value as a read-only view in `view`, which needs no init or clear.
mpz_srcptr irv_term_mpz(irv_term constant, mpz_ptr view);

// Bitwise, and so also boolean, operations.
irv_term irv_bv_not(irv_term a);
irv_term irv_bv_and(irv_term a, irv_term b);
irv_term irv_bv_or(irv_term a, irv_term b);
irv_term irv_bv_xor(irv_term a, irv_term b);
irv_term irv_bv_implies(irv_term a, irv_term b);
irv_term irv_bv_ite(irv_term condition, irv_term then, irv_term otherwise);

// Arithmetic. x / 0 is all ones (signed: 1 if x < 0), and x % 0 is x.
irv_term irv_bv_neg(irv_term a);
irv_term irv_bv_add(irv_term a, irv_term b);
irv_term irv_bv_sub(irv_term a, irv_term b);
irv_term irv_bv_mul(irv_term a, irv_term b);
irv_term irv_bv_udiv(irv_term a, irv_term b);
irv_term irv_bv_urem(irv_term a, irv_term b);
irv_term irv_bv_sdiv(irv_term a, irv_term b);
irv_term irv_bv_srem(irv_term a, irv_term b);

// Shifts by an amount of the same width. One of the width or more shifts every bit out.
irv_term irv_bv_shl(irv_term a, irv_term amount);
irv_term irv_bv_lshr(irv_term a, irv_term amount);
irv_term irv_bv_ashr(irv_term a, irv_term amount);

// Comparisons.
irv_term irv_bv_eq(irv_term a, irv_term b);
irv_term irv_bv_ne(irv_term a, irv_term b);
irv_term irv_bv_ult(irv_term a, irv_term b);
irv_term irv_bv_ule(irv_term a, irv_term b);
irv_term irv_bv_slt(irv_term a, irv_term b);
irv_term irv_bv_sle(irv_term a, irv_term b);
irv_term irv_bv_is_zero(irv_term a);

// Changes of width. `width` is that of the result.
irv_term irv_bv_extract(irv_term a, uint32_t low, uint32_t width);
irv_term irv_bv_concat(irv_term high, irv_term low);
irv_term irv_bv_zext(irv_term a, uint32_t width);
irv_term irv_bv_sext(irv_term a, uint32_t width);
// Truncates or extends, as `width` demands.
irv_term irv_bv_resize(irv_term a, uint32_t width, bool is_signed);
// Returns the highest bit.
irv_term irv_bv_sign(irv_term a);

// Say whether the exact result does not fit. Prefer these to widening: they solve faster.
irv_term irv_bv_add_overflows(irv_term a, irv_term b, bool is_signed);
irv_term irv_bv_sub_overflows(irv_term a, irv_term b, bool is_signed);
irv_term irv_bv_mul_overflows(irv_term a, irv_term b, bool is_signed);

// Counts of bits, in the operand's width. Zero has `width` leading and trailing zeros.
irv_term irv_bv_ctpop(irv_term a);
irv_term irv_bv_ctlz(irv_term a);
irv_term irv_bv_cttz(irv_term a);

// Reverses the order of the groups of `group` bits: 1 for a bit reversal, 8 for a byte swap.
irv_term irv_bv_reverse(irv_term a, uint32_t group);

// Appends `t` for a person to read, one line for each operation.
void irv_term_print(irv_buffer *out, irv_term t);
