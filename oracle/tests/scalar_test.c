// The interpreter's scalar operations: the 64-bit ones against those written with GMP, and floating
// point against the host's.
#include "oracle/interp/scalar.h"

#include "ir/tests/testing.h"
#include "oracle/interp/float_format.h"
#include "oracle/testing/numbers.h"

#include <math.h>
#include <string.h>

static uint8_t arity_of(unsigned code) {
  if (code == IRV_CALLING(FSHL) || code == IRV_CALLING(FSHR)) return 3;
  const bool unary = (code >= IRV_OP_TRUNC && code <= IRV_OP_SEXT) ||
                     (code >= IRV_CALLING(ABS) && code <= IRV_CALLING(CTTZ)) ||
                     (code >= IRV_CALLING(CTPOP) && code <= IRV_CALLING(BITREVERSE));
  return unary ? 1 : 2;
}

static void compare_engines(const irv_scalar_op *op, irv_rng *rng) {
  const uint32_t bits = op->in_bits;
  const bool all = bits <= 3;
  const irv_hints hints = {0};
  for (uint64_t n = 0; n < (all ? UINT64_C(1) << bits * op->arity : 150); n++) {
    irv_word in[3] = {0}, wide = {0};
    for (size_t i = 0; i < op->arity; i++)
      in[i].bits = all ? n >> bits * i & irv_low_mask(bits) : irv_choose_integer(&hints, rng, bits);
    uint64_t narrow = 0;
    const irv_yield yield = irv_integer_op(op, in[0].bits, in[1].bits, in[2].bits, &narrow);
    if (yield != irv_wide_op(op, (const irv_word *[]){in, in + 1, in + 2}, &wide) ||
        (yield == IRV_YIELD_VALUE && narrow != wide.bits))
      fail_msg("code %u, flags %x, i%u: %llx %llx", op->code, op->flags, bits,
               (unsigned long long)in[0].bits, (unsigned long long)in[1].bits);
  }
}

static void compare_variants(irv_scalar_op op, irv_rng *rng) {
  const irv_flags allowed = op.code < IRV_NUM_OPCODES ? irv_opcodes[op.code].flags : 0;
  const bool has_parts =
      op.code >= IRV_CALLING(SADD_WITH_OVERFLOW) && op.code <= IRV_CALLING(USUB_WITH_OVERFLOW);
  for (op.flags = 0; op.flags <= allowed; op.flags++) {
    for (uint8_t way = 0; !(op.flags & ~allowed) && way < (op.code == IRV_OP_ICMP ? 10 : 2);
         way++) {
      op.predicate = (irv_predicate)(IRV_ICMP_EQ + way);
      op.immediate = way;
      op.part = has_parts ? way : 0;
      if (op.part || op.code == IRV_OP_ICMP) op.out_bits = 1;
      compare_engines(&op, rng);
    }
  }
}

IRV_TEST(narrow_and_wide_integers_agree) {
  static const uint32_t widths[] = {1, 2, 3, 7, 16, 33, 48, 63, 64};
  irv_rng rng = {1};
  unsigned operations = 0;
  for (unsigned code = 0; code < IRV_NUM_OPCODES + IRV_NUM_INTRINSICS; code++) {
    irv_scalar_op op = {.code = (uint16_t)code, .arity = arity_of(code)};
    if (!irv_is_integer_op(&op)) continue;
    operations++;
    for (size_t i = 0; i < IRV_COUNT_OF(widths); i++) {
      op.in_bits = op.out_bits = widths[i];
      if (code == IRV_CALLING(BSWAP) && widths[i] % 16) continue;
      if (code == IRV_OP_TRUNC) op.out_bits = (widths[i] + 1) / 2;
      if (code == IRV_OP_ZEXT || code == IRV_OP_SEXT) op.out_bits = 64;
      if (code == IRV_CALLING(SCMP) || code == IRV_CALLING(UCMP)) op.out_bits = 2;
      compare_variants(op, &rng);
    }
  }
  assert_int_equal(operations, 48);
}

IRV_TEST(every_half_and_bfloat_survives_double) {
  irv_context *context = irv_context_create();
  for (irv_type_kind kind = IRV_TYPE_HALF; kind <= IRV_TYPE_BFLOAT; kind++) {
    const irv_float_format *format = irv_float_format_of(irv_type_simple(context, kind));
    for (uint64_t bits = 0; bits < format->infinity; bits++) {
      const double number = irv_float_to_double(format, bits);
      assert_int_equal(irv_float_from_double(format, -number), bits | format->sign);
      if (bits + 1 == format->infinity) break;
      const double midway = (number + irv_float_to_double(format, bits + 1)) / 2;
      assert_int_equal(irv_float_from_double(format, midway), bits + bits % 2);
      assert_int_equal(irv_float_from_double(format, nextafter(midway, 0)), bits);
    }
  }
  irv_context_destroy(context);
}

static float on_host(uint16_t code, const float *x, uint64_t integer) {
  switch (code) {
  case IRV_OP_FADD: return x[0] + x[1];
  case IRV_OP_FMUL: return x[0] * x[1];
  case IRV_OP_FDIV: return x[0] / x[1];
  case IRV_OP_FREM: return fmodf(x[0], x[1]);
  case IRV_OP_UITOFP: return (float)integer;
  case IRV_OP_SITOFP: return (float)(int64_t)integer;
  case IRV_CALLING(SQRT): return sqrtf(x[0]);
  default: return fmaf(x[0], x[1], x[2]);
  }
}

IRV_TEST(float_agrees_with_the_host) {
  static const struct {
    uint16_t code;
    uint8_t arity;
  } rows[] = {{IRV_OP_FADD, 2},       {IRV_OP_FMUL, 2},     {IRV_OP_FDIV, 2},
              {IRV_OP_FREM, 2},       {IRV_OP_UITOFP, 1},   {IRV_OP_SITOFP, 1},
              {IRV_CALLING(SQRT), 1}, {IRV_CALLING(FMA), 3}};
  irv_context *context = irv_context_create();
  const irv_type *real = irv_type_simple(context, IRV_TYPE_FLOAT),
                 *word = irv_type_int(context, 64);
  const irv_hints hints = {0};
  irv_rng rng = {2};
  for (size_t n = 0; n < 100000; n++) {
    const uint16_t code = rows[n % IRV_COUNT_OF(rows)].code;
    const irv_type *from = code == IRV_OP_UITOFP || code == IRV_OP_SITOFP ? word : real;
    const irv_scalar_op op = {.code = code,
                              .arity = rows[n % IRV_COUNT_OF(rows)].arity,
                              .in_bits = from->bits,
                              .out_bits = 32,
                              .in = {from, real, real},
                              .out = real};
    irv_word in[3] = {0}, out = {0};
    float x[3];
    for (size_t i = 0; i < 3; i++) {
      in[i].bits =
          from == word ? irv_choose_integer(&hints, &rng, 64) : irv_choose_real(&hints, &rng, real);
      memcpy(&x[i], &(uint32_t){(uint32_t)in[i].bits}, sizeof x[i]);
    }
    irv_leeway leeway;
    assert_int_equal(irv_real_op(&op, (const irv_word *[]){in, in + 1, in + 2}, &out, &leeway),
                     IRV_YIELD_VALUE);
    const float expected = on_host(code, x, in[0].bits);
    uint32_t bits;
    memcpy(&bits, &expected, sizeof bits);
    assert_int_equal(out.bits, isnan(expected) ? 0x7FC00000 : bits);
    assert_int_equal(leeway.count > 1, isnan(expected) != 0);
  }
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(narrow_and_wide_integers_agree),
      cmocka_unit_test(every_half_and_bfloat_survives_double),
      cmocka_unit_test(float_agrees_with_the_host),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
