// A straight-line program over rows of lanes. Values, their poison, the paths taken and undefined
// behaviour are all rows: a truth is 0 or 1, and a number is zero past its width.
#pragma once

#include "ir/core/function.h"
#include "ir/support/pool.h"
#include "ir/support/vec.h"

enum { IRV_LANE_COUNT = 128 };

typedef struct irv_lane_row {
  _Alignas(32) uint64_t lanes[IRV_LANE_COUNT];
} irv_lane_row;

typedef enum irv_lane_op {
  IRV_LANE_INPUT, // filled by the caller
  IRV_LANE_CONST,
  IRV_LANE_ADD,
  IRV_LANE_SUB,
  IRV_LANE_MUL,
  IRV_LANE_AND,
  IRV_LANE_OR,
  IRV_LANE_XOR,
  IRV_LANE_SHL, // shifts take their amount modulo 64
  IRV_LANE_LSHR,
  IRV_LANE_ASHR,
  IRV_LANE_EQ,
  IRV_LANE_ULT,
  IRV_LANE_SLT,
  IRV_LANE_SELECT,
  IRV_LANE_SEXT, // to 64 bits
  IRV_LANE_CTPOP,
  IRV_LANE_REVERSE_BYTES, // of all 64 bits
  IRV_LANE_REVERSE_BITS,  // within each byte
  // The rest have no vector instruction. A division by zero gives 0.
  IRV_LANE_UDIV,
  IRV_LANE_SDIV,
  IRV_LANE_UMUL_OVERFLOWS,
  IRV_LANE_SMUL_OVERFLOWS,
} irv_lane_op;

// The number of a step, and of the row that it fills. The first two hold 0 and 1.
typedef uint32_t irv_row;
enum { IRV_ROW_FALSE, IRV_ROW_TRUE };

typedef struct irv_lane_step {
  irv_lane_op op;
  uint32_t width; // of the operands
  irv_row a;
  irv_row b;
  irv_row c;
  irv_row row;
  uint64_t constant;
} irv_lane_step;

typedef struct irv_lane_program {
  IRV_VEC(irv_lane_step) steps;
  irv_table shared; // so that both sides compute what they have in common once
  irv_pool pool;
} irv_lane_program;

typedef struct irv_lane_value {
  irv_row bits;
  irv_row poison;
} irv_lane_value;

// What a freeze yields where its operand is poison.
typedef struct irv_lane_choice {
  const irv_inst *freeze;
  irv_row row;
} irv_lane_choice;

// An integer, or a struct of up to this many.
enum { IRV_LANE_FIELDS = 2 };

// One function's rows.
typedef struct irv_lane_side {
  irv_lane_value result[IRV_LANE_FIELDS];
  irv_row undefined;
  irv_row chose; // a freeze met poison
  IRV_VEC(irv_lane_choice) choices;
  IRV_VEC(irv_row) reached; // by block
} irv_lane_side;

static inline uint64_t irv_lane_mask(uint32_t width) { return UINT64_MAX >> (64 - width); }

// Empties a program, which may be a zeroed one, but for its first two rows.
void irv_lane_program_reset(irv_lane_program *program);
void irv_lane_program_free(irv_lane_program *program);

// Each returns the row of a step, which may be an earlier one. An input is always new.
irv_row irv_lane_input(irv_lane_program *program);
irv_row irv_lane_const(irv_lane_program *program, uint64_t value);
irv_row irv_lane_emit(irv_lane_program *program, irv_lane_op op, uint32_t width, irv_row a,
                      irv_row b);
irv_row irv_lane_select(irv_lane_program *program, irv_row condition, irv_row a, irv_row b);

// Operations on truths.
static inline irv_row irv_lane_and(irv_lane_program *program, irv_row a, irv_row b) {
  return irv_lane_emit(program, IRV_LANE_AND, 1, a, b);
}
static inline irv_row irv_lane_or(irv_lane_program *program, irv_row a, irv_row b) {
  return irv_lane_emit(program, IRV_LANE_OR, 1, a, b);
}
static inline irv_row irv_lane_not(irv_lane_program *program, irv_row a) {
  return irv_lane_emit(program, IRV_LANE_XOR, 1, a, IRV_ROW_TRUE);
}
static inline irv_row irv_lane_differ(irv_lane_program *program, irv_row a, irv_row b) {
  return irv_lane_not(program, irv_lane_emit(program, IRV_LANE_EQ, 64, a, b));
}

// An arithmetic instruction or intrinsic, and the rows of what it does.
typedef struct irv_lane_operation {
  const irv_inst *inst;
  irv_lane_value args[3];
  irv_lane_value result[IRV_LANE_FIELDS];
  irv_row undefined;
} irv_lane_operation;

// Fills in the result, and `undefined`. Returns false if the operation is none that it knows.
bool irv_lane_compute(irv_lane_program *program, irv_lane_operation *operation);

// Adds a function on these arguments. Returns false if it is beyond this path.
bool irv_lane_compile(irv_lane_program *program, const irv_function *function,
                      const irv_lane_value *arguments, unsigned llvm, irv_lane_side *side);

// Each runs `count` steps, but for inputs and constants. The second needs AVX2, where it exists.
typedef void irv_lane_kernel(const irv_lane_step *steps, size_t count, irv_lane_row *rows);
irv_lane_kernel irv_lane_run_portable;
irv_lane_kernel irv_lane_run_avx2;

// Returns the fastest of them that this processor can run.
irv_lane_kernel *irv_lane_fastest_kernel(void);

// The rows of a program. A zeroed one is empty; free() its `storage`.
typedef struct irv_lane_rows {
  void *storage;
  irv_lane_row *at; // in `storage`, aligned
  size_t capacity;
} irv_lane_rows;

// Makes room for a program's rows, and fills in its constants.
void irv_lane_rows_prepare(irv_lane_rows *rows, const irv_lane_program *program);
