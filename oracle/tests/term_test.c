// The simplifier never changes a value, and finds the equalities that it is meant to.
#include "ir/tests/testing.h"
#include "oracle/term/graph.h"
#include "oracle/term/walk.h"
#include "oracle/tests/random_terms.h"

#include <math.h>

IRV_TEST(simplifying_keeps_values) {
  static const uint32_t widths[] = {1, 2, 2, 3, 3, 4, 4, 5, 8, 8, 16, 32, 33, 64, 65, 128};
  for (uint64_t seed = 0; seed < irv_test_rounds(6000); seed++) {
    irv_samples s;
    irv_samples_init(&s, seed, widths[seed % IRV_COUNT_OF(widths)]);
    for (int step = 0; step < 24; step++) {
      const irv_sample x = irv_samples_grow(&s);
      for (size_t m = 0; m < IRV_SAMPLE_MODELS; m++) {
        const irv_term value = irv_model_eval(s.models[m], x.term);
        if (value != x.values[m] || (x.term->zeros & value->ones) || (x.term->ones & value->zeros))
          irv_fail_with_term(x.term, seed);
      }
    }
    assert_int_equal(s.graph->depth, 0);
    irv_samples_free(&s);
  }
}

// Constants go through the same helpers as other terms, so those are checked against arithmetic.
IRV_TEST(helpers_agree_with_arithmetic) {
  irv_terms *g = irv_terms_new();
  for (uint32_t w = 1; w <= 5; w++) {
    const int size = 1 << w;
    for (int i = 0; i < size * size; i++) {
      const int a = i / size;
      const int b = i % size;
      const int sa = a < size / 2 ? a : a - size;
      const int sb = b < size / 2 ? b : b - size;
      const irv_term x = irv_bv_int(g, w, a);
      const irv_term y = irv_bv_int(g, w, b);
#define OUTSIDE(n) ((n) < -size / 2 || (n) >= size / 2)
      assert_int_equal(irv_bv_add_overflows(x, y, false)->ones, a + b >= size);
      assert_int_equal(irv_bv_sub_overflows(x, y, false)->ones, a < b);
      assert_int_equal(irv_bv_mul_overflows(x, y, false)->ones, a * b >= size);
      assert_int_equal(irv_bv_add_overflows(x, y, true)->ones, OUTSIDE(sa + sb));
      assert_int_equal(irv_bv_sub_overflows(x, y, true)->ones, OUTSIDE(sa - sb));
      assert_int_equal(irv_bv_mul_overflows(x, y, true)->ones, OUTSIDE(sa * sb));
      assert_int_equal(irv_bv_shl(x, y)->ones, b < (int)w ? (a << b) % size : 0);
      assert_int_equal(irv_bv_lshr(x, y)->ones, a >> b);
      assert_ptr_equal(irv_bv_ashr(x, y), irv_bv_int(g, w, sa >> b));
      assert_ptr_equal(irv_bv_sext(x, 70), irv_bv_int(g, 70, sa));
      assert_int_equal(irv_bv_ctpop(x)->ones, __builtin_popcount((unsigned)a));
      assert_int_equal(irv_bv_cttz(x)->ones, __builtin_ctz((unsigned)(a | size)));
      assert_int_equal(irv_bv_ctlz(x)->ones, a ? __builtin_clz((unsigned)a << (32 - w)) : (int)w);
    }
  }
  irv_terms_free(g);
}

IRV_TEST(equal_terms_are_one_node) {
  irv_terms *g = irv_terms_new();
  const irv_term x = irv_bv_var(g, 32);
  const irv_term y = irv_bv_var(g, 32);
  const irv_term z = irv_bv_var(g, 32);
#define N(n) irv_bv_int(g, 32, n)
  const irv_term pairs[][2] = {
      {irv_bv_sub(x, irv_bv_neg(y)), irv_bv_add(y, x)},
      {irv_bv_add(irv_bv_add(x, N(3)), irv_bv_sub(y, N(3))), irv_bv_add(x, y)},
      {irv_bv_add(irv_bv_shl(x, N(3)), x), irv_bv_mul(x, N(9))},
      {irv_bv_not(irv_bv_add(x, N(5))), irv_bv_sub(N(-6), x)},
      {irv_bv_mul(irv_bv_mul(x, y), z), irv_bv_mul(irv_bv_neg(x), irv_bv_mul(z, irv_bv_neg(y)))},
      {irv_bv_not(irv_bv_and(x, y)), irv_bv_or(irv_bv_not(y), irv_bv_not(x))},
      {irv_bv_lshr(irv_bv_shl(x, N(8)), N(8)), irv_bv_and(x, N(0xffffff))},
      {irv_bv_ashr(irv_bv_shl(x, N(24)), N(24)), irv_bv_sext(irv_bv_extract(x, 0, 8), 32)},
      {irv_bv_reverse(irv_bv_reverse(x, 8), 8), x},
      {irv_bv_urem(x, N(16)), irv_bv_and(x, N(15))},
      {irv_bv_eq(irv_bv_add(x, N(4)), irv_bv_add(x, N(8))), irv_bv_bool(g, false)},
      {irv_bv_sle(x, N(7)), irv_bv_slt(x, N(8))},
      {irv_bv_ite(irv_bv_slt(x, y), x, y), irv_bv_ite(irv_bv_slt(y, x), y, x)},
      {irv_bv_ctpop(irv_bv_reverse(x, 1)), irv_bv_ctpop(x)},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(pairs); i++)
    if (pairs[i][0] != pairs[i][1]) fail_msg("pair %zu differs", i);
  const irv_term stored[] = {irv_bv_add(x, y), irv_bv_or(x, y), irv_bv_mul(x, y),
                             irv_bv_ite(irv_bv_ult(x, y), z, N(77))};
  for (size_t i = 0; i < IRV_COUNT_OF(stored); i++) {
    irv_term loaded = irv_bv_extract(stored[i], 0, 8);
    for (uint32_t low = 8; low < 32; low += 8)
      loaded = irv_bv_concat(irv_bv_extract(stored[i], low, 8), loaded);
    assert_ptr_equal(loaded, stored[i]);
  }
  irv_terms_free(g);
}

IRV_TEST(depth_is_no_limit) {
  irv_terms *g = irv_terms_new();
  const irv_term x = irv_bv_var(g, 64);
  irv_term t = x;
  uint64_t expected = 3;
  for (uint64_t i = 0; i < 30000; i++) {
    t = irv_bv_xor(irv_bv_mul(t, t), irv_bv_add(x, irv_bv_uint(g, 64, i)));
    expected = (expected * expected) ^ (3 + i);
  }
  irv_model *model = irv_model_new(g);
  irv_model_set(model, x, irv_bv_uint(g, 64, 3));
  assert_int_equal(irv_model_eval(model, irv_bv_extract(t, 0, 8))->ones, expected & 255);
  irv_model_free(model);
  irv_terms_free(g);
}

static irv_term random_float(irv_terms *g, irv_rng *rng, irv_fp_format format) {
  const uint32_t fraction = irv_fp_fraction_width(format);
  const uint32_t field = irv_fp_width(format) - fraction - 1;
  irv_term exponent = irv_random_constant(g, rng, field);
  if (irv_rng_percent(rng, 50))
    exponent = irv_bv_uint(g, field, irv_term_mask(field - 1) + irv_rng_below(rng, 70) - 4);
  const irv_term magnitude = irv_bv_concat(exponent, irv_random_constant(g, rng, fraction));
  return irv_bv_concat(irv_bv_bool(g, irv_rng_percent(rng, 50)), magnitude);
}

// Every format's numbers are doubles.
static double to_double(irv_fp_format format, irv_term t) {
  const uint32_t fraction = irv_fp_fraction_width(format);
  const uint64_t all = irv_term_mask(t->width - fraction - 1);
  const uint64_t field = t->ones >> fraction & all;
  const uint64_t low = t->ones & irv_term_mask(fraction);
  const double size = field == all ? (low ? NAN : INFINITY)
                                   : ldexp((double)(low | (uint64_t)(field != 0) << fraction),
                                           (int)IRV_MAX(field, 1) - (int)(all / 2 + fraction));
  return irv_bv_sign(t)->ones ? -size : size;
}

// Rounds to a format. A double has over twice the digits of the others, so rounding twice is safe.
static double rounded(irv_fp_format format, double x) {
  if (format == IRV_FP_DOUBLE || !isfinite(x) || x == 0) return x;
  const int fraction = (int)irv_fp_fraction_width(format);
  const int bias = format == IRV_FP_HALF ? 15 : 127;
  const int unit = IRV_MAX(ilogb(x), 1 - bias) - fraction;
  const double nearest = ldexp(nearbyint(ldexp(x, -unit)), unit);
  return fabs(nearest) >= ldexp(1, bias + 1) ? copysign(INFINITY, x) : nearest;
}

static void check_float(irv_fp_format format, irv_model *model, irv_term t, double exact,
                        int line) {
  const irv_term value = irv_model_eval(model, t);
  const double got = to_double(format, value);
  const double expected = rounded(format, exact);
  if (isnan(expected) ? value != irv_fp_nan(t->graph, format)
                      : got != expected || !signbit(got) != !signbit(expected))
    fail_msg("line %d, format %d: %a is not %a", line, format, got, expected);
}

// Returns `value`, or a variable that has it, so that both folding and rewriting are tried.
static irv_term disguised(irv_model *model, irv_rng *rng, irv_term value) {
  if (irv_rng_percent(rng, 40)) return value;
  const irv_term variable = irv_bv_var(value->graph, value->width);
  irv_model_set(model, variable, value);
  return variable;
}

static void check_integers(irv_fp_format f, irv_model *model, irv_rng *rng, irv_term a, double x) {
  const uint32_t width = 1 + irv_rng_below(rng, 52);
  const bool is_signed = irv_rng_percent(rng, 50);
  const double least = is_signed ? -ldexp(1, (int)width - 1) : 0;
  const double most = ldexp(1, (int)width - is_signed) - 1;
  assert_int_equal(irv_model_eval(model, irv_fp_fits_int(f, a, width, is_signed))->ones,
                   trunc(x) >= least && trunc(x) <= most);
  assert_ptr_equal(irv_model_eval(model, irv_fp_to_int(f, a, width, is_signed)),
                   irv_bv_int(a->graph, width, isnan(x) ? 0 : (int64_t)fmin(fmax(x, least), most)));
  const irv_term n = irv_random_constant(a->graph, rng, f == IRV_FP_DOUBLE ? 64 : width);
  const irv_term wide = irv_bv_resize(disguised(model, rng, n), 70, is_signed);
  const uint64_t bits = irv_bv_resize(n, 64, is_signed)->ones;
  check_float(f, model, irv_fp_from_int(f, wide, is_signed),
              is_signed ? (double)(int64_t)bits : (double)bits, __LINE__);
}

IRV_TEST(floats_agree_with_the_hardware) {
  for (uint64_t seed = 0; seed < irv_test_rounds(4000); seed++) {
    irv_terms *g = irv_terms_new();
    irv_model *model = irv_model_new(g);
    irv_rng rng = {seed};
    const irv_fp_format f = (irv_fp_format)(seed % 4);
    const irv_fp_format other = (irv_fp_format)(seed / 4 % 4);
    irv_term t[3];
    double v[3];
    for (size_t i = 0; i < 3; i++) {
      t[i] = random_float(g, &rng, f);
      if (i == 2 && irv_rng_percent(&rng, 30))
        t[i] = irv_fp_neg(irv_model_eval(model, irv_fp_mul(f, t[0], t[1])));
      v[i] = to_double(f, t[i]);
      t[i] = disguised(model, &rng, t[i]);
    }
#define CHECK(term, exact) check_float(f, model, term, exact, __LINE__)
    CHECK(irv_fp_add(f, t[0], t[1]), v[0] + v[1]);
    CHECK(irv_fp_add(f, t[0], t[0]), v[0] + v[0]);
    CHECK(irv_fp_sub(f, t[0], t[1]), v[0] - v[1]);
    CHECK(irv_fp_mul(f, t[0], t[1]), v[0] * v[1]);
    CHECK(irv_fp_div(f, t[0], t[1]), v[0] / v[1]);
    CHECK(irv_fp_rem(f, t[0], t[1]), fmod(v[0], v[1]));
    CHECK(irv_fp_sqrt(f, t[0]), sqrt(v[0]));
    if (f == IRV_FP_DOUBLE) CHECK(irv_fp_fma(f, t[0], t[1], t[2]), fma(v[0], v[1], v[2]));
    if (f == IRV_FP_FLOAT)
      CHECK(irv_fp_fma(f, t[0], t[1], t[2]), fmaf((float)v[0], (float)v[1], (float)v[2]));
    CHECK(irv_fp_round(f, IRV_FP_NEAREST_EVEN, t[0]), nearbyint(v[0]));
    CHECK(irv_fp_round(f, IRV_FP_NEAREST_AWAY, t[0]), round(v[0]));
    CHECK(irv_fp_round(f, IRV_FP_UPWARD, t[0]), ceil(v[0]));
    CHECK(irv_fp_round(f, IRV_FP_DOWNWARD, t[0]), floor(v[0]));
    CHECK(irv_fp_round(f, IRV_FP_TOWARD_ZERO, t[0]), trunc(v[0]));
    CHECK(irv_fp_convert(other, f, irv_fp_convert(f, other, t[0])), rounded(other, v[0]));
    assert_int_equal(irv_model_eval(model, irv_fp_lt(f, t[0], t[1]))->ones, v[0] < v[1]);
    assert_int_equal(irv_model_eval(model, irv_fp_eq(f, t[0], t[1]))->ones, v[0] == v[1]);
    check_integers(f, model, &rng, t[0], v[0]);
    irv_model_free(model);
    irv_terms_free(g);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(simplifying_keeps_values),
      cmocka_unit_test(helpers_agree_with_arithmetic),
      cmocka_unit_test(equal_terms_are_one_node),
      cmocka_unit_test(depth_is_no_limit),
      cmocka_unit_test(floats_agree_with_the_hardware),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
