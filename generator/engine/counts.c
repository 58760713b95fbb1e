#include "generator/engine/counts.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/types.h"

enum { LARGEST_EXTENT = 64 };

static irv_gen_bits extended(irv_gen_bits bits, uint32_t width, bool is_signed) {
  const irv_gen_bits sign = (irv_gen_bits)1 << (width - 1);
  bits &= 2 * sign - 1;
  return is_signed ? (bits ^ sign) - sign : bits;
}

// Returns the exact result of a step, with the counter read as signed or not.
static irv_gen_bits exact_step(const irv_gen_count *count, uint64_t counter, bool is_signed) {
  const irv_gen_bits a = extended(counter, count->type->bits, is_signed);
  const irv_gen_bits b = extended(count->step, count->type->bits, is_signed);
  switch (count->step_code) {
  case IRV_OP_SUB: return a - b;
  case IRV_OP_MUL: return a * b;
  case IRV_OP_SHL: return a << count->step;
  case IRV_OP_LSHR: return a >> count->step;
  default: return a + b;
  }
}

static bool goes_on(const irv_gen_count *count, uint64_t value) {
  const uint32_t width = count->type->bits;
  return irv_gen_holds(count->predicate, extended(value, width, true),
                       extended(count->bound, width, true));
}

// Runs a counter, and notes its flags and extent. Returns whether it ends in time.
static bool run(irv_gen_count *count, uint32_t most_turns) {
  const uint32_t width = count->type->bits;
  irv_flags flags = irv_opcodes[count->step_code].flags & IRV_FLAGS_WRAP;
  uint64_t counter = (uint64_t)extended(count->start, width, false), largest = 0;
  if (count->tests_first && !goes_on(count, counter)) return false;
  for (uint32_t turn = 0; turn < most_turns; turn++) {
    largest = IRV_MAX(largest, counter);
    const irv_gen_bits as_unsigned = exact_step(count, counter, false);
    const irv_gen_bits as_signed = exact_step(count, counter, true);
    if (as_unsigned != extended(as_unsigned, width, false)) flags &= ~(irv_flags)IRV_FLAG_NUW;
    if (as_signed != extended(as_signed, width, true)) flags &= ~(irv_flags)IRV_FLAG_NSW;
    const uint64_t next = (uint64_t)extended(as_unsigned, width, false);
    if (!goes_on(count, count->tests_first || count->tests_next ? next : counter)) {
      count->flags = flags;
      const bool small = largest < LARGEST_EXTENT && (largest + 2) >> (width - 1) == 0;
      count->extent = small ? (uint32_t)largest + 1 : 0;
      return true;
    }
    counter = next;
  }
  return false;
}

static uint64_t any_number(irv_gen *g, const irv_type *type) {
  return irv_const_low_bits(irv_gen_divisor(g, type));
}

static void draw_odd_step(irv_gen *g, irv_gen_count *count) {
  static const irv_opcode codes[] = {IRV_OP_ADD, IRV_OP_ADD, IRV_OP_ADD, IRV_OP_ADD, IRV_OP_ADD,
                                     IRV_OP_SUB, IRV_OP_MUL, IRV_OP_SHL, IRV_OP_LSHR};
  count->step_code = IRV_GEN_PICK(g, codes);
  count->start = irv_gen_percent(g, 60) ? any_number(g, count->type) : irv_gen_below(g, 9);
  count->step = irv_gen_percent(g, 50) ? any_number(g, count->type) : 1 + irv_gen_below(g, 4);
  if (irv_opcode_has(count->step_code, IRV_TRAIT_SHIFTS)) count->step = 1 + irv_gen_below(g, 2);
  count->predicate = irv_gen_predicate(g, count->type);
}

irv_gen_count irv_gen_draw_count(irv_gen *g, uint32_t most_turns) {
  static const irv_predicate upward[] = {IRV_ICMP_NE,  IRV_ICMP_NE,  IRV_ICMP_SLT, IRV_ICMP_SLT,
                                         IRV_ICMP_ULT, IRV_ICMP_ULT, IRV_ICMP_SLE, IRV_ICMP_ULE};
  for (;;) {
    irv_gen_count count = {irv_gen_percent(g, 60) ? irv_gen_int_type(g) : irv_gen_index_type(g),
                           .step = 1, .step_code = IRV_OP_ADD};
    if (count.type->bits < 4 || count.type->bits > 64) count.type = irv_type_int(g->context, 32);
    count.tests_first = irv_gen_percent(g, 25);
    count.tests_next = !count.tests_first && irv_gen_percent(g, 80);
    count.predicate = IRV_GEN_PICK(g, upward);
    const uint32_t turns =
        2 + irv_gen_below(g, irv_gen_percent(g, 70) ? IRV_MIN(most_turns - 2, 7) : most_turns - 2);
    const unsigned roll = irv_gen_below(g, 100);
    if (roll < 35) {
      draw_odd_step(g, &count);
    } else if (roll < 50) {
      count.start = turns;
      count.step = UINT64_MAX;
      count.predicate = irv_predicate_swapped(count.predicate);
    } else {
      count.start = irv_gen_percent(g, 20);
    }
    count.bound = count.start;
    for (uint32_t turn = 0; turn < turns; turn++)
      count.bound = (uint64_t)exact_step(&count, count.bound, false);
    if (roll < 15) count.bound = any_number(g, count.type);
    if (run(&count, most_turns)) return count;
  }
}

bool irv_gen_count_is_plain(const irv_gen_count *count) {
  const bool below = count->predicate == IRV_ICMP_SLT || count->predicate == IRV_ICMP_ULT;
  return count->step_code == IRV_OP_ADD && count->step == 1 && count->extent && count->start <= 1 &&
         count->bound > count->start && count->bound <= count->extent &&
         (below || (count->predicate == IRV_ICMP_NE && !count->start));
}
