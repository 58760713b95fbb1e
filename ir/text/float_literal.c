#include "ir/text/float_literal.h"

#include "ir/support/alloc.h"

#include <gmp.h>
#include <string.h>

typedef struct format {
  unsigned long fraction_bits; // after the leading bit
  unsigned long exponent_bits;
  bool stores_leading_bit;
} format;

static const format formats[] = {[IRV_TYPE_HALF] = {10, 5},
                                 [IRV_TYPE_BFLOAT] = {7, 8},
                                 [IRV_TYPE_FLOAT] = {23, 8},
                                 [IRV_TYPE_DOUBLE] = {52, 11},
                                 [IRV_TYPE_X86_FP80] = {63, 15, true},
                                 [IRV_TYPE_FP128] = {112, 15},
                                 [IRV_TYPE_PPC_FP128] = {52, 11}}; // each of its two doubles

static const char overflows[] = "is too large for", underflows[] = "is too small for";

static long top_exponent(format f) { return (1L << f.exponent_bits) - 1; }

// Turns a significand into the bits of a number, in place.
static void pack(mpz_t significand, format f, bool negative, long biased_exponent) {
  if (f.stores_leading_bit && biased_exponent)
    mpz_setbit(significand, f.fraction_bits);
  else
    mpz_clrbit(significand, f.fraction_bits);
  const unsigned long head =
      (unsigned long)negative << f.exponent_bits | (unsigned long)biased_exponent;
  for (unsigned long bit = 0; bit <= f.exponent_bits; bit++)
    if (head >> bit & 1) mpz_setbit(significand, f.fraction_bits + f.stores_leading_bit + bit);
}

static void scale(mpq_t result, const mpq_t value, long exponent) {
  (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(result, value, (mp_bitcnt_t)labs(exponent));
}

// Rounds `value` to nearest, ties to even, and leaves in it what was rounded off.
static const char *round_to(mpz_t bits, format f, mpq_t value, bool negative) {
  const long bias = top_exponent(f) / 2;
  mpq_t scaled;
  mpz_t twice_rest;
  mpq_init(scaled);
  mpz_init(twice_rest);
  long exponent =
      (long)mpz_sizeinbase(mpq_numref(value), 2) - (long)mpz_sizeinbase(mpq_denref(value), 2);
  scale(scaled, value, -exponent);
  exponent -= mpz_cmpabs(mpq_numref(scaled), mpq_denref(scaled)) < 0;
  exponent = IRV_MAX(exponent, 1 - bias);
  const long unit = exponent - (long)f.fraction_bits;
  scale(scaled, value, -unit);
  mpz_fdiv_qr(bits, twice_rest, mpq_numref(scaled), mpq_denref(scaled));
  mpz_mul_2exp(twice_rest, twice_rest, 1);
  const int excess = mpz_cmp(twice_rest, mpq_denref(scaled));
  if (excess > 0 || (!excess && mpz_odd_p(bits))) mpz_add_ui(bits, bits, 1);
  const bool vanishes = mpq_sgn(value) && !mpz_sgn(bits);
  mpq_set_z(scaled, bits);
  scale(scaled, scaled, unit);
  mpq_sub(value, value, scaled);
  mpq_clear(scaled);
  mpz_clear(twice_rest);
  mpz_abs(bits, bits);
  if (mpz_tstbit(bits, f.fraction_bits + 1)) {
    mpz_fdiv_q_2exp(bits, bits, 1);
    exponent++;
  }
  if (mpz_sgn(bits) && exponent > bias) return overflows;
  pack(bits, f, negative, mpz_tstbit(bits, f.fraction_bits) ? exponent + bias : 0);
  return vanishes ? underflows : NULL;
}

// Reads "1.5e3" or "0x1.8p3" exactly.
static const char *read_magnitude(const char *text, mpq_t value) {
  enum { PAST_EVERY_FORMAT = 20000 }; // so that a short text cannot ask for a huge number
  const bool is_hex = text[1] == 'x';
  char *digits = irv_strdup(text + (is_hex ? 2 : 0));
  char *mark = digits + strcspn(digits, is_hex ? "pP" : "eE");
  const long written = *mark ? strtol(mark + 1, NULL, 10) : 0;
  *mark = '\0';
  char *point = strchr(digits, '.');
  const long places = point ? (long)strlen(point + 1) : 0;
  if (point) *point = ' '; // which GMP passes over
  mpz_set_str(mpq_numref(value), digits, is_hex ? 16 : 10);
  const long limit = PAST_EVERY_FORMAT + 4 * (mark - digits);
  free(digits);
  if (!mpq_sgn(value)) return NULL;
  if (written > limit || written < -limit) return written > 0 ? overflows : underflows;
  const long exponent = written - places * (is_hex ? 4 : 1);
  mpz_ui_pow_ui(mpq_denref(value), is_hex ? 2 : 10, (unsigned long)labs(exponent));
  if (exponent > 0) {
    mpz_mul(mpq_numref(value), mpq_numref(value), mpq_denref(value));
    mpz_set_ui(mpq_denref(value), 1);
  }
  mpq_canonicalize(value);
  return NULL;
}

// LLVM rounds a ppc_fp128 to 106 bits before it parts it into two doubles.
static void round_to_double_double(mpq_t value) {
  mpz_t unused;
  mpq_t rest;
  mpz_init(unused);
  mpq_init(rest);
  mpq_set(rest, value);
  round_to(unused, (format){105, 11}, rest, false);
  mpq_sub(value, value, rest);
  mpq_clear(rest);
  mpz_clear(unused);
}

// A ppc_fp128 is the nearest double, and then the double nearest to what that leaves.
static void add_second_double(mpz_t bits, mpq_t rest) {
  mpz_t second;
  mpz_init(second);
  if (!round_to(second, formats[IRV_TYPE_DOUBLE], rest, mpq_sgn(rest) < 0)) {
    mpz_mul_2exp(second, second, 64);
    mpz_ior(bits, bits, second);
  }
  mpz_clear(second);
}

static const char *read_finite(const char *text, irv_type_kind kind, bool negative, mpz_t bits) {
  mpq_t value;
  mpq_init(value);
  const char *fault = read_magnitude(text, value);
  if (negative) mpq_neg(value, value);
  if (!fault && kind == IRV_TYPE_PPC_FP128) round_to_double_double(value);
  if (!fault) fault = round_to(bits, formats[kind], value, negative);
  if (!fault && kind == IRV_TYPE_PPC_FP128) add_second_double(bits, value);
  mpq_clear(value);
  return fault;
}

static void read_special(const char *text, format f, bool negative, mpz_t bits) {
  const char *payload = strstr(text, "(0x");
  if (payload) gmp_sscanf(payload + strlen("(0x"), "%Zx", bits);
  mpz_fdiv_r_2exp(bits, bits, f.fraction_bits - 1);
  // A signalling NaN without a payload would be an infinity.
  if (*text == 's' && !mpz_sgn(bits)) mpz_setbit(bits, f.fraction_bits - 2);
  if (*text == 'q' || *text == 'n') mpz_setbit(bits, f.fraction_bits - 1);
  pack(bits, f, negative, top_exponent(f));
}

const char *irv_ll_float_literal(const char *text, const irv_type *type, uint64_t words[2]) {
  const bool negative = *text == '-';
  text += negative || *text == '+';
  const char *fault = NULL;
  mpz_t bits;
  mpz_init(bits);
  if (*text == 'f' && strlen(text + strlen("f0x")) * 4 != type->bits)
    fault = "has the wrong number of digits for";
  else if (*text == 'f')
    mpz_set_str(bits, text + strlen("f0x"), 16);
  else if (*text > '9')
    read_special(text, formats[type->kind], negative, bits);
  else
    fault = read_finite(text, type->kind, negative, bits);
  words[0] = words[1] = 0;
  if (!fault) mpz_export(words, NULL, -1, sizeof *words, 0, 0, bits);
  mpz_clear(bits);
  return fault;
}
