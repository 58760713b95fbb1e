#include "oracle/interp/wide_real.h"

#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/wide.h"

#include <math.h>
#include <mpfr.h>

__extension__ typedef unsigned __int128 bits128;

// Any binary format. x86_fp80 stores the leading digit too, just above the fraction.
// ppc_fp128 is a pair of doubles to be added; its format is that of the first, in the low word.
typedef struct format {
  uint32_t width, fraction_bits;
  bool has_leading_digit;
  long bias;
  bool is_pair;
} format;

enum { PAIR_PRECISION = 106 };

static format format_of(const irv_type *type) {
  const irv_float_format *narrow = irv_float_format_of(type);
  if (narrow) return (format){type->bits, narrow->fraction_bits, false, narrow->bias};
  if (type->kind == IRV_TYPE_PPC_FP128) return (format){64, 52, false, 1023, true};
  const bool is_x87 = type->kind == IRV_TYPE_X86_FP80;
  return (format){type->bits, is_x87 ? 63 : 112, is_x87, 16383};
}

static bits128 bit(uint32_t index) { return (bits128)1 << index; }
static bits128 sign_of(format f) { return bit(f.width - 1); }
static bits128 quiet_bit(format f) { return bit(f.fraction_bits - 1); }
static long top_exponent(format f) { return 2 * f.bias + 1; }
static bits128 fraction_of(format f, bits128 bits) { return bits & (bit(f.fraction_bits) - 1); }

static long exponent_of(format f, bits128 bits) {
  return (long)((bits & (sign_of(f) - 1)) >> (f.fraction_bits + f.has_leading_digit));
}

static bits128 pack(format f, bool is_negative, long exponent, bits128 fraction) {
  return (is_negative ? sign_of(f) : 0) |
         (bits128)exponent << (f.fraction_bits + f.has_leading_digit) |
         (f.has_leading_digit && exponent ? bit(f.fraction_bits) : 0) | fraction;
}

static irv_fp_class class_of(format f, bits128 bits) {
  const bool is_negative = bits & sign_of(f), has_fraction = fraction_of(f, bits);
  if (exponent_of(f, bits) == top_exponent(f))
    return has_fraction  ? bits & quiet_bit(f) ? IRV_FP_QNAN : IRV_FP_SNAN
           : is_negative ? IRV_FP_NEG_INF
                         : IRV_FP_POS_INF;
  if (exponent_of(f, bits)) return is_negative ? IRV_FP_NEG_NORMAL : IRV_FP_POS_NORMAL;
  if (has_fraction) return is_negative ? IRV_FP_NEG_SUBNORMAL : IRV_FP_POS_SUBNORMAL;
  return is_negative ? IRV_FP_NEG_ZERO : IRV_FP_POS_ZERO;
}

irv_fp_class irv_wide_real_class(const irv_type *type, const irv_word *words) {
  return class_of(format_of(type), (bits128)words[1].bits << 64 | words[0].bits);
}

enum {
  NANS = IRV_FP_QNAN | IRV_FP_SNAN,
  INFINITIES = IRV_FP_NEG_INF | IRV_FP_POS_INF,
  SUBNORMALS = IRV_FP_NEG_SUBNORMAL | IRV_FP_POS_SUBNORMAL,
  ZEROS = IRV_FP_NEG_ZERO | IRV_FP_POS_ZERO,
};

static const irv_float_format *double_format(void) {
  return irv_float_format_of(&(irv_type){.kind = IRV_TYPE_DOUBLE});
}

static void decode(mpfr_t number, format f, bits128 bits) {
  const long exponent = exponent_of(f, bits);
  const bits128 digits = fraction_of(f, bits) | (exponent ? bit(f.fraction_bits) : 0);
  mpz_t whole;
  mpz_init(whole);
  irv_words_to_mpz(whole, (irv_word[]){{(uint64_t)digits}, {(uint64_t)(digits >> 64)}}, 128, false);
  mpfr_set_z_2exp(number, whole, IRV_MAX(exponent, 1) - f.bias - (long)f.fraction_bits, MPFR_RNDN);
  mpz_clear(whole);
  if (class_of(f, bits) & INFINITIES) mpfr_set_inf(number, 1);
  mpfr_setsign(number, number, (bits & sign_of(f)) != 0, MPFR_RNDN);
  if (class_of(f, bits) & NANS) mpfr_set_nan(number);
  if (f.is_pair && mpfr_regular_p(number))
    mpfr_add_d(number, number, irv_float_to_double(double_format(), (uint64_t)(bits >> 64)),
               MPFR_RNDN);
}

static bits128 encode_pair(mpfr_t number) {
  const double first = mpfr_get_d(number, MPFR_RNDN);
  mpfr_sub_d(number, number, first, MPFR_RNDN);
  const double second = isfinite(first) && first != 0 ? mpfr_get_d(number, MPFR_RNDN) : 0;
  return (bits128)irv_float_from_double(double_format(), second) << 64 |
         irv_float_from_double(double_format(), first);
}

// Says whether `bits` are the one way in which arithmetic would write their number.
static bool is_canonical(format f, bits128 bits) {
  if (!f.is_pair || class_of(f, bits) & NANS)
    return bits == pack(f, bits & sign_of(f), exponent_of(f, bits), fraction_of(f, bits));
  mpfr_t number;
  mpfr_init2(number, PAIR_PRECISION);
  decode(number, f, bits);
  const bool is_same = encode_pair(number) == bits;
  mpfr_clear(number);
  return is_same;
}

// `number` is no NaN. It has the format's precision, and `direction` is how it was rounded to that.
static bits128 encode(format f, mpfr_t number, int direction) {
  if (f.is_pair) return encode_pair(number);
  const mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
  mpfr_set_emin(2 - f.bias - (long)f.fraction_bits);
  mpfr_set_emax(f.bias + 1);
  mpfr_subnormalize(number, mpfr_check_range(number, direction, MPFR_RNDN), MPFR_RNDN);
  mpfr_set_emin(least);
  mpfr_set_emax(most);
  const bool is_negative = mpfr_signbit(number);
  if (!mpfr_regular_p(number))
    return pack(f, is_negative, mpfr_inf_p(number) ? top_exponent(f) : 0, 0);
  const long exponent = IRV_MAX(mpfr_get_exp(number) - 1 + f.bias, 0);
  mpfr_abs(number, number, MPFR_RNDN);
  mpfr_mul_2si(number, number, (long)f.fraction_bits + f.bias - IRV_MAX(exponent, 1), MPFR_RNDN);
  mpz_t whole;
  mpz_init(whole);
  mpfr_get_z(whole, number, MPFR_RNDN);
  irv_word words[2];
  irv_words_from_mpz(words, 128, whole);
  mpz_clear(whole);
  return pack(f, is_negative, exponent,
              fraction_of(f, (bits128)words[1].bits << 64 | words[0].bits));
}

// mpfr_set() may be a macro.
static int convert(mpfr_ptr to, mpfr_srcptr from, mpfr_rnd_t mode) {
  return mpfr_set(to, from, mode);
}

static const struct arithmetic {
  uint16_t code;
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} arithmetics[] = {
    {IRV_OP_FADD, NULL, mpfr_add},
    {IRV_OP_FSUB, NULL, mpfr_sub},
    {IRV_OP_FMUL, NULL, mpfr_mul},
    {IRV_OP_FDIV, NULL, mpfr_div},
    {IRV_OP_FREM, NULL, mpfr_fmod},
    {IRV_OP_FPTRUNC, convert},
    {IRV_OP_FPEXT, convert},
    {IRV_CALLING(CANONICALIZE), convert},
    {IRV_CALLING(SQRT), mpfr_sqrt},
    {IRV_CALLING(FLOOR), mpfr_rint_floor},
    {IRV_CALLING(CEIL), mpfr_rint_ceil},
    {IRV_CALLING(TRUNC), mpfr_rint_trunc},
    {IRV_CALLING(ROUND), mpfr_rint_round},
    {IRV_CALLING(RINT), mpfr_rint_roundeven},
    {IRV_CALLING(NEARBYINT), mpfr_rint_roundeven},
    {IRV_CALLING(ROUNDEVEN), mpfr_rint_roundeven},
    {IRV_CALLING(MINNUM), NULL, mpfr_min},
    {IRV_CALLING(MAXNUM), NULL, mpfr_max},
    {IRV_CALLING(MINIMUM), NULL, mpfr_min},
    {IRV_CALLING(MAXIMUM), NULL, mpfr_max},
    {IRV_CALLING(MINIMUMNUM), NULL, mpfr_min},
    {IRV_CALLING(MAXIMUMNUM), NULL, mpfr_max},
};

static const struct arithmetic *arithmetic_of(uint16_t code) {
  for (size_t i = 0; i < IRV_COUNT_OF(arithmetics); i++)
    if (arithmetics[i].code == code) return &arithmetics[i];
  return NULL;
}

static bool only_moves_bits(uint16_t code) {
  return code == IRV_OP_FNEG || code == IRV_CALLING(FABS) || code == IRV_CALLING(COPYSIGN) ||
         code == IRV_CALLING(ARITHMETIC_FENCE) || code == IRV_OP_PHI;
}

bool irv_is_wide_real_op(const irv_scalar_op *op) {
  const uint16_t code = op->code;
  if (!irv_has_wide_real(op)) return false;
  return arithmetic_of(code) || only_moves_bits(code) || code == IRV_OP_FCMP ||
         (code >= IRV_OP_FPTOUI && code <= IRV_OP_SITOFP) || code == IRV_CALLING(FMA) ||
         code == IRV_CALLING(FMULADD) ||
         (code >= IRV_CALLING(FPTOSI_SAT) && code <= IRV_CALLING(IS_FPCLASS));
}

typedef struct evaluation {
  irv_machine *machine;
  const irv_scalar_op *op;
  format from, to;
  bits128 bits[IRV_MAX_ARITY];
  mpfr_t x[IRV_MAX_ARITY], result;
  unsigned classes; // of all operands, and then of the result too
  bool is_canonical;
} evaluation;

static bool chooses(const evaluation *e) {
  e->machine->run.chose_float = true;
  return irv_choose(e->machine, 2);
}

// The preferred NaN, or one with an operand's payload, quieted or not; with either sign.
static bits128 choose_nan(const evaluation *e) {
  bits128 fractions[1 + 2 * IRV_MAX_ARITY] = {quiet_bit(e->to)};
  uint32_t count = 1;
  for (size_t i = 0; i < e->op->arity; i++) {
    if (!(class_of(e->from, e->bits[i]) & NANS)) continue;
    const bits128 fraction =
        e->bits[i] << (128 - e->from.fraction_bits) >> (128 - e->to.fraction_bits);
    fractions[count++] = fraction | quiet_bit(e->to);
    if (fraction && !(fraction & quiet_bit(e->to)) && e->op->code != IRV_CALLING(CANONICALIZE))
      fractions[count++] = fraction;
  }
  const bool is_negative = chooses(e);
  return pack(e->to, is_negative, top_exponent(e->to),
              fractions[count > 1 ? irv_choose(e->machine, count) : 0]);
}

// MPFR's minimum ignores a NaN and orders the zeros, as minimumnum does.
static void settle_extremum(evaluation *e) {
  const uint16_t code = e->op->code;
  const bool is_old = code == IRV_CALLING(MINNUM) || code == IRV_CALLING(MAXNUM);
  const bool is_strict = code == IRV_CALLING(MINIMUM) || code == IRV_CALLING(MAXIMUM);
  if ((is_strict && e->classes & NANS) ||
      (is_old && !e->op->lax_minnum && e->classes & IRV_FP_SNAN && chooses(e)))
    mpfr_set_nan(e->result);
  if (is_old && e->op->lax_minnum && e->classes == ZEROS && chooses(e))
    mpfr_neg(e->result, e->result, MPFR_RNDN);
}

static bits128 rounded(evaluation *e, int direction) {
  return mpfr_nan_p(e->result) ? choose_nan(e) : encode(e->to, e->result, direction);
}

static bits128 multiply_and_add(evaluation *e) {
  if (e->op->code == IRV_CALLING(FMA) || !chooses(e))
    return rounded(e, mpfr_fma(e->result, e->x[0], e->x[1], e->x[2], MPFR_RNDN));
  const int direction = mpfr_mul(e->result, e->x[0], e->x[1], MPFR_RNDN);
  if (!mpfr_nan_p(e->result)) decode(e->result, e->to, encode(e->to, e->result, direction));
  return rounded(e, mpfr_add(e->result, e->result, e->x[2], MPFR_RNDN));
}

static bits128 to_real(evaluation *e) {
  const uint16_t code = e->op->code;
  const bits128 sign = sign_of(e->to);
  const bits128 flips = code == IRV_OP_FNEG             ? sign
                        : code == IRV_CALLING(FABS)     ? e->bits[0] & sign
                        : code == IRV_CALLING(COPYSIGN) ? (e->bits[0] ^ e->bits[1]) & sign
                                                        : 0;
  if (only_moves_bits(code)) return e->bits[0] ^ flips ^ (e->to.is_pair ? flips << 64 : 0);
  const struct arithmetic *how = arithmetic_of(code);
  if (!how) return multiply_and_add(e);
  const int direction = how->unary ? how->unary(e->result, e->x[0], MPFR_RNDN)
                                   : how->binary(e->result, e->x[0], e->x[1], MPFR_RNDN);
  settle_extremum(e);
  return rounded(e, direction);
}

static bits128 from_integer(evaluation *e, const irv_word *in, bool *is_poison) {
  mpz_t whole;
  mpz_init(whole);
  irv_words_to_mpz(whole, in, e->op->in_bits, e->op->code == IRV_OP_SITOFP);
  *is_poison = e->op->flags & IRV_FLAG_NNEG && mpz_tstbit(whole, e->op->in_bits - 1);
  const int direction = mpfr_set_z(e->result, whole, MPFR_RNDN);
  mpz_clear(whole);
  return encode(e->to, e->result, direction);
}

// Returns whether the result is poison.
static bool to_integer(const evaluation *e, irv_word *out) {
  const irv_scalar_op *op = e->op;
  if (op->code == IRV_OP_FCMP) {
    const int order = e->classes & NANS ? 0 : mpfr_cmp(e->x[0], e->x[1]);
    out->bits = (uint64_t)op->predicate >> (e->classes & NANS ? 3
                                            : order > 0       ? 1
                                            : order           ? 2
                                                              : 0) &
                1;
    return false;
  }
  if (op->code == IRV_CALLING(IS_FPCLASS)) {
    out->bits = (e->classes & op->immediate) != 0;
    return false;
  }
  const bool is_signed = op->code == IRV_OP_FPTOSI || op->code == IRV_CALLING(FPTOSI_SAT);
  mpz_t whole;
  mpz_init(whole);
  if (mpfr_number_p(e->x[0])) mpfr_get_z(whole, e->x[0], MPFR_RNDZ);
  if (e->classes & INFINITIES) mpz_setbit(whole, op->out_bits);
  if (e->classes & IRV_FP_NEG_INF) mpz_neg(whole, whole);
  const bool fits = !(e->classes & NANS) && irv_mpz_fits(whole, op->out_bits, is_signed);
  irv_mpz_clamp(whole, op->out_bits, is_signed);
  irv_words_from_mpz(out, op->out_bits, whole);
  mpz_clear(whole);
  return !fits && op->code < IRV_NUM_OPCODES;
}

static void read_operands(evaluation *e, const irv_word *const *in) {
  e->from = format_of(e->op->in[0]);
  for (size_t i = 0; i < e->op->arity; i++) {
    bits128 bits =
        in[i]->bits | (irv_scalar_words(e->op->in[0]) > 1 ? (bits128)in[i][1].bits << 64 : 0);
    if (e->op->flags & IRV_FLAG_NSZ && class_of(e->from, bits) & ZEROS && chooses(e))
      bits ^= sign_of(e->from);
    decode(e->x[i], e->from, e->bits[i] = bits);
    e->classes |= class_of(e->from, bits);
    e->is_canonical &= is_canonical(e->from, bits);
  }
}

// Returns whether the result is poison, whatever the flags.
static bool compute(evaluation *e, const irv_word *const *in, irv_word *out) {
  const irv_scalar_op *op = e->op;
  const bool is_from_integer = irv_type_is_int(op->in[0]);
  if (!is_from_integer) read_operands(e, in);
  if (irv_type_is_int(op->out)) return to_integer(e, out);
  e->to = format_of(op->out);
  mpfr_set_prec(e->result, e->to.is_pair ? PAIR_PRECISION : e->to.fraction_bits + 1);
  bool is_poison = false;
  bits128 bits = is_from_integer ? from_integer(e, in[0], &is_poison) : to_real(e);
  if (op->flags & IRV_FLAG_NSZ && (op->nsz_flips_results || is_from_integer) &&
      class_of(e->to, bits) & ZEROS && chooses(e))
    bits ^= sign_of(e->to);
  e->classes |= class_of(e->to, bits);
  for (uint32_t i = 0; i < irv_scalar_words(op->out); i++) out[i].bits = (uint64_t)(bits >> 64 * i);
  // Before LLVM 18, any NaN may come out.
  const bits128 any = sign_of(e->to) | (bit(e->to.fraction_bits) - 1);
  if (op->any_nan && class_of(e->to, bits) & NANS && !only_moves_bits(op->code))
    for (uint32_t i = 0; i < irv_scalar_words(op->out); i++)
      irv_could_differ(e->machine, &out[i], (uint64_t)(any >> 64 * i));
  return is_poison;
}

// Arithmetic on pairs of doubles is not correctly rounded, and the rules for NaNs do not cover
// them.
static bool is_inexact_on_pairs(const evaluation *e) {
  const uint16_t code = e->op->code;
  const bool is_arithmetic = (code >= IRV_OP_FADD && code <= IRV_OP_FREM) ||
                             code == IRV_CALLING(SQRT) || code == IRV_CALLING(FMA) ||
                             code == IRV_CALLING(FMULADD);
  return (e->from.is_pair || e->to.is_pair) &&
         (is_arithmetic || e->classes & NANS || (!e->from.is_pair && e->op->in_bits > 64));
}

void irv_evaluate_wide_real(irv_machine *machine, const irv_scalar_op *op,
                            const irv_word *const *in, irv_word *out) {
  evaluation e = {machine, op, .is_canonical = true};
  uint8_t states = 0;
  for (size_t i = 0; i < op->arity; i++) states |= in[i]->state;
  for (uint32_t i = 0; i < irv_scalar_words(op->out); i++) out[i] = (irv_word){0};
  mpfr_inits2(128, e.x[0], e.x[1], e.x[2], e.result, (mpfr_ptr)NULL);
  const bool is_poison = compute(&e, in, out) || (op->flags & IRV_FLAG_NNAN && e.classes & NANS) ||
                         (op->flags & IRV_FLAG_NINF && e.classes & INFINITIES);
  mpfr_clears(e.x[0], e.x[1], e.x[2], e.result, (mpfr_ptr)NULL);
  machine->run.steps += 30;
  // A solver's choices of NaNs and zeros are not followed here.
  machine->run.lenient |= states || e.classes & (NANS | ZEROS) || op->code == IRV_CALLING(FMULADD);
  const bool computes = !only_moves_bits(op->code), rounds = computes && !irv_type_is_int(op->out);
  const bool is_inexact =
      (rounds && (op->flags & IRV_REWRITE_FLAGS || op->error || is_inexact_on_pairs(&e))) ||
      (computes && !e.is_canonical) ||
      (computes && (op->denormal_inputs || op->denormal_outputs) && e.classes & SUBNORMALS);
  if (is_inexact) irv_approximate(machine, IRV_APPROX_INEXACT_FLOAT);
  if (states || is_inexact) {
    const bool may_be_poison = states & IRV_MAYBE_POISON || op->code == IRV_OP_FPTOSI ||
                               op->code == IRV_OP_FPTOUI ||
                               op->flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF | IRV_FLAG_NNEG);
    irv_make_unknown(out, op->out_bits,
                     (uint8_t)(IRV_UNKNOWN_BITS | (states & IRV_UNDEF) |
                               (may_be_poison ? IRV_MAYBE_POISON : 0)));
  } else if (is_poison) {
    irv_make_poison(machine, out, irv_scalar_words(op->out),
                    "the number does not fit, or breaks a flag");
  }
}

void irv_choose_wide_real(irv_rng *rng, const irv_type *type, irv_word *out) {
  // Where the narrower formats and the integers end.
  static const long edges[] = {-1074, -1022, -149, -126, -24, 15, 31, 32, 63, 64, 112, 127, 1023};
  const format f = format_of(type);
  const uint32_t kind = irv_rng_below(rng, 16);
  const long step = irv_rng_below(rng, 3);
  long exponent = kind < 3    ? step * step / 2
                  : kind < 6  ? top_exponent(f) - step * step / 2
                  : kind < 9  ? f.bias + edges[irv_rng_below(rng, IRV_COUNT_OF(edges))] + step - 1
                  : kind < 10 ? (long)irv_rng_below(rng, (uint64_t)top_exponent(f))
                              : f.bias - 2 + (long)irv_rng_below(rng, 8);
  exponent = IRV_MIN(IRV_MAX(exponent, 0), top_exponent(f));
  const bits128 high = irv_rng_next(rng);
  bits128 fraction = irv_rng_percent(rng, 15) ? ~(bits128)0 : high << 64 | irv_rng_next(rng);
  const uint32_t shape = irv_rng_below(rng, 4);
  if (shape < 2) fraction <<= f.fraction_bits - (shape ? irv_rng_below(rng, f.fraction_bits) : 0);
  if (shape == 2) fraction <<= f.fraction_bits - 3;
  bits128 bits = pack(f, irv_rng_percent(rng, 40), exponent, fraction_of(f, fraction));
  // The second of a pair is small beside the first.
  if (f.is_pair && exponent > 2 * f.fraction_bits && exponent < top_exponent(f) && shape % 2)
    bits |= pack(f, irv_rng_percent(rng, 50), exponent - f.fraction_bits - 3 - step, 0) << 64;
  out[0] = (irv_word){(uint64_t)bits};
  out[1] = (irv_word){(uint64_t)(bits >> 64)};
}
