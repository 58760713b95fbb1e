#include "oracle/lanes/program.h"

#include "ir/support/hash.h"

#include <string.h>

void irv_lane_program_free(irv_lane_program *program) {
  IRV_VEC_FREE(program->steps);
  irv_table_free(&program->shared);
  irv_pool_free(&program->pool);
}

void irv_lane_program_reset(irv_lane_program *program) {
  program->steps.count = 0;
  irv_table_free(&program->shared);
  irv_pool_free(&program->pool);
  irv_lane_const(program, 0);
  irv_lane_const(program, 1);
}

static bool same_step(const void *item, const void *key) {
  const irv_lane_step *x = item;
  const irv_lane_step *y = key;
  return x->op == y->op && x->width == y->width && x->a == y->a && x->b == y->b && x->c == y->c &&
         x->constant == y->constant;
}

static irv_row add_step(irv_lane_program *program, irv_lane_step step) {
  uint64_t hash = irv_hash_mix((uint64_t)step.a << 32 | step.b, step.constant);
  hash = irv_hash_mix(hash, (uint64_t)step.c << 32 | step.width << 8 | step.op);
  const irv_lane_step *counterpart = irv_table_find(&program->shared, hash, same_step, &step);
  if (counterpart) return counterpart->row;
  step.row = (irv_row)program->steps.count;
  IRV_PUSH(program->steps, step);
  irv_table_add(&program->shared, hash, irv_pool_copy(&program->pool, &step, sizeof step));
  return step.row;
}

irv_row irv_lane_input(irv_lane_program *program) {
  return add_step(program, (irv_lane_step){IRV_LANE_INPUT, 64, .constant = program->steps.count});
}

irv_row irv_lane_const(irv_lane_program *program, uint64_t value) {
  return add_step(program, (irv_lane_step){IRV_LANE_CONST, 64, .constant = value});
}

irv_row irv_lane_emit(irv_lane_program *program, irv_lane_op op, uint32_t width, irv_row a,
                      irv_row b) {
  const irv_row low = IRV_MIN(a, b);
  const irv_row high = IRV_MAX(a, b);
  // Most truths about poison and paths are known beforehand.
  if (width == 1 && (op == IRV_LANE_AND || op == IRV_LANE_OR)) {
    if (low == high) return low;
    if (low <= IRV_ROW_TRUE) return (low == IRV_ROW_TRUE) == (op == IRV_LANE_AND) ? high : low;
  }
  if (op == IRV_LANE_XOR && (low == IRV_ROW_FALSE || low == high))
    return low == high ? IRV_ROW_FALSE : high;
  if (op == IRV_LANE_EQ && low == high) return IRV_ROW_TRUE;
  return add_step(program, (irv_lane_step){op, width, a, b});
}

irv_row irv_lane_select(irv_lane_program *program, irv_row condition, irv_row a, irv_row b) {
  if (a == b || condition == IRV_ROW_TRUE) return a;
  if (condition == IRV_ROW_FALSE) return b;
  return add_step(program, (irv_lane_step){IRV_LANE_SELECT, 64, a, b, condition});
}

irv_lane_kernel *irv_lane_fastest_kernel(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return irv_lane_run_avx2;
#endif
  return irv_lane_run_portable;
}

void irv_lane_rows_prepare(irv_lane_rows *rows, const irv_lane_program *program) {
  const size_t count = program->steps.count;
  if (count > rows->capacity) {
    free(rows->storage);
    rows->capacity = count + count / 2;
    rows->storage = irv_alloc(rows->capacity + 1, sizeof(irv_lane_row));
    const size_t gap = -(uintptr_t)rows->storage % _Alignof(irv_lane_row);
    rows->at = (void *)((char *)rows->storage + gap);
  }
  for (size_t row = 0; row < count; row++) {
    const irv_lane_step step = program->steps.items[row];
    if (step.op != IRV_LANE_CONST) continue;
    for (size_t i = 0; i < IRV_LANE_COUNT; i++) rows->at[row].lanes[i] = step.constant;
  }
}
