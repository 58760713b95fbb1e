// The loop over the steps. Each engine's file defines KERNEL, the function's name, and
// VECTOR_BYTES, and includes this once.
#pragma once

#include "oracle/lanes/program.h"

typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES), may_alias));

// Sets each vector of the result to an expression of the operands' vectors, `a` and `b`.
#define EACH_VECTOR(expression) \
  for (size_t i = 0; i < sizeof(irv_lane_row) / sizeof(words); i++) { \
    const words a = ((const words *)left)[i]; \
    const words b __attribute__((unused)) = ((const words *)right)[i]; \
    ((words *)out)[i] = (words)(expression); \
  } \
  break

// Exchanges neighbouring groups of `bits` bits. `low` has the lower group of each pair set.
#define EXCHANGED(x, bits, low) (((x) >> (bits) & (low)) | ((x) & (low)) << (bits))

static inline uint64_t run_one_lane(irv_lane_op op, uint32_t width, uint64_t a, uint64_t b) {
  const uint64_t sign = UINT64_C(1) << (width - 1);
  const int64_t x = (int64_t)((a ^ sign) - sign);
  const int64_t y = (int64_t)((b ^ sign) - sign);
  uint64_t product = 0;
  int64_t signed_product = 0;
  switch (op) {
  case IRV_LANE_UDIV: return b ? a / b : 0;
  case IRV_LANE_SDIV: return (y == -1 ? -a : y ? (uint64_t)(x / y) : 0) & irv_lane_mask(width);
  case IRV_LANE_UMUL_OVERFLOWS:
    return __builtin_mul_overflow(a, b, &product) || product > irv_lane_mask(width);
  default:
    return __builtin_mul_overflow(x, y, &signed_product) ||
           (uint64_t)signed_product + sign > irv_lane_mask(width);
  }
}

void KERNEL(const irv_lane_step *steps, size_t count, irv_lane_row *rows) {
  for (const irv_lane_step *step = steps; step < steps + count; step++) {
    uint64_t *out = rows[step->row].lanes;
    const uint64_t *left = rows[step->a].lanes;
    const uint64_t *right = rows[step->b].lanes;
    const words *condition = (const words *)rows[step->c].lanes;
    const uint64_t mask = irv_lane_mask(step->width);
    const uint64_t sign = UINT64_C(1) << (step->width - 1);
    words x;
    switch (step->op) {
    case IRV_LANE_INPUT:
    case IRV_LANE_CONST: break;
    case IRV_LANE_ADD: EACH_VECTOR((a + b) & mask);
    case IRV_LANE_SUB: EACH_VECTOR((a - b) & mask);
    case IRV_LANE_MUL: EACH_VECTOR((a * b) & mask);
    case IRV_LANE_AND: EACH_VECTOR(a & b);
    case IRV_LANE_OR: EACH_VECTOR(a | b);
    case IRV_LANE_XOR: EACH_VECTOR(a ^ b);
    case IRV_LANE_SHL: EACH_VECTOR(a << (b & 63) & mask);
    case IRV_LANE_LSHR: EACH_VECTOR(a >> (b & 63));
    case IRV_LANE_ASHR: EACH_VECTOR((((a ^ sign) >> (b & 63)) - (sign >> (b & 63))) & mask);
    case IRV_LANE_EQ: EACH_VECTOR((words)(a == b) & 1);
    case IRV_LANE_ULT: EACH_VECTOR((words)(a < b) & 1);
    case IRV_LANE_SLT: EACH_VECTOR((words)((a ^ sign) < (b ^ sign)) & 1);
    case IRV_LANE_SELECT: EACH_VECTOR(b ^ ((a ^ b) & -condition[i]));
    case IRV_LANE_SEXT: EACH_VECTOR((a ^ sign) - sign);
    case IRV_LANE_CTPOP:
      EACH_VECTOR((x = a - (a >> 1 & 0x5555555555555555U),
                   x = (x & 0x3333333333333333U) + (x >> 2 & 0x3333333333333333U),
                   x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fU, x += x >> 8, x += x >> 16,
                   (x + (x >> 32)) & 127));
    case IRV_LANE_REVERSE_BYTES:
      EACH_VECTOR((x = EXCHANGED(a, 8, 0x00ff00ff00ff00ffU),
                   x = EXCHANGED(x, 16, 0x0000ffff0000ffffU), x >> 32 | x << 32));
    case IRV_LANE_REVERSE_BITS:
      EACH_VECTOR((x = EXCHANGED(a, 1, 0x5555555555555555U),
                   x = EXCHANGED(x, 2, 0x3333333333333333U), EXCHANGED(x, 4, 0x0f0f0f0f0f0f0f0fU)));
    default:
      for (size_t i = 0; i < IRV_LANE_COUNT; i++)
        out[i] = run_one_lane(step->op, step->width, left[i], right[i]);
    }
  }
}
