// Floating-point operations. They are computed in double, which has more than twice the precision
// of the other types, so that rounding a second time does no harm.
#include "ir/support/fault.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/scalar.h"
#include "oracle/interp/wide.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static double ten_to_the(double x) { return pow(10, x); }

static const struct unary {
  double (*function)(double);
  uint16_t code;
  bool inexact;
} unaries[] = {
    {sqrt, IRV_CALLING(SQRT), false},      {floor, IRV_CALLING(FLOOR), false},
    {ceil, IRV_CALLING(CEIL), false},      {trunc, IRV_CALLING(TRUNC), false},
    {rint, IRV_CALLING(RINT), false},      {rint, IRV_CALLING(NEARBYINT), false},
    {rint, IRV_CALLING(ROUNDEVEN), false}, {round, IRV_CALLING(ROUND), false},
    {sin, IRV_CALLING(SIN), true},         {cos, IRV_CALLING(COS), true},
    {tan, IRV_CALLING(TAN), true},         {asin, IRV_CALLING(ASIN), true},
    {acos, IRV_CALLING(ACOS), true},       {atan, IRV_CALLING(ATAN), true},
    {sinh, IRV_CALLING(SINH), true},       {cosh, IRV_CALLING(COSH), true},
    {tanh, IRV_CALLING(TANH), true},       {exp, IRV_CALLING(EXP), true},
    {exp2, IRV_CALLING(EXP2), true},       {ten_to_the, IRV_CALLING(EXP10), true},
    {log, IRV_CALLING(LOG), true},         {log2, IRV_CALLING(LOG2), true},
    {log10, IRV_CALLING(LOG10), true},
};

bool irv_is_real_op(const irv_scalar_op *op) {
  const uint16_t code = op->code;
  for (size_t i = 0; i <= op->arity; i++) {
    const irv_type *type = i < op->arity ? op->in[i] : op->out;
    if (!irv_type_is_int(type) && !irv_float_format_of(type)) return false;
  }
  if (op->arity > 1 && op->in[1]->bits > 64) return false;
  return code == IRV_OP_FNEG || (code >= IRV_OP_FADD && code <= IRV_OP_FREM) ||
         (code >= IRV_OP_FPTRUNC && code <= IRV_OP_SITOFP) || code == IRV_OP_FCMP ||
         code == IRV_OP_PHI ||
         (code >= IRV_CALLING(FABS) && code <= IRV_CALLING(IS_FPCLASS) &&
          code != IRV_CALLING(SINCOSPI));
}

// One evaluation, with the signs of any zeros settled.
typedef struct evaluation {
  const irv_scalar_op *op;
  const irv_float_format *from[IRV_MAX_ARITY]; // NULL for an integer
  const irv_float_format *to;
  uint64_t bits[IRV_MAX_ARITY];
  double x[IRV_MAX_ARITY];
  irv_leeway *leeway;
} evaluation;

static void allow(irv_leeway *leeway, uint64_t bits) {
  for (uint32_t i = 0; i < leeway->count; i++)
    if (leeway->options[i] == bits) return;
  if (leeway->count < IRV_MAX_OPTIONS)
    leeway->options[leeway->count++] = bits;
  else
    leeway->inexact = UINT64_MAX;
}

static void allow_nan(const evaluation *e, uint64_t fraction) {
  allow(e->leeway, e->to->infinity | fraction);
  allow(e->leeway, e->to->infinity | fraction | e->to->sign);
}

static void allow_nans(const evaluation *e) {
  allow_nan(e, e->to->quiet);
  e->leeway->any_nan = e->op->any_nan;
  for (size_t i = 0; i < e->op->arity; i++) {
    const irv_float_format *from = e->from[i];
    if (!from || !isnan(e->x[i])) continue;
    const uint64_t fraction =
        e->bits[i] << (64 - from->fraction_bits) >> (64 - e->to->fraction_bits);
    allow_nan(e, fraction | e->to->quiet);
    if (fraction && e->op->code != IRV_CALLING(CANONICALIZE)) allow_nan(e, fraction);
  }
}

static void allow_number(const evaluation *e, double number) {
  if (isnan(number))
    allow_nans(e);
  else
    allow(e->leeway, irv_float_from_double(e->to, number));
}

static double fused(const evaluation *e) {
  const double *x = e->x;
  if (e->op->out_bits == 64) return fma(x[0], x[1], x[2]);
  // The product is exact. Rounding the sum to odd keeps the final rounding right.
  const double product = x[0] * x[1], sum = product + x[2];
  if (!isfinite(sum)) return sum;
  const double share = sum - product, error = (product - (sum - share)) + (x[2] - share);
  uint64_t bits;
  memcpy(&bits, &sum, sizeof bits);
  return error == 0 || bits & 1 ? sum : nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

static void extremum(const evaluation *e, bool greatest) {
  const uint16_t code = e->op->code;
  const bool strict = code == IRV_CALLING(MINIMUM) || code == IRV_CALLING(MAXIMUM);
  const bool is_old = code == IRV_CALLING(MINNUM) || code == IRV_CALLING(MAXNUM);
  const double a = e->x[0], b = e->x[1];
  if (isnan(a) || isnan(b)) {
    allow_number(e, strict ? NAN : isnan(a) ? b : a);
    if (is_old && !e->op->lax_minnum && !(e->bits[isnan(a) ? 0 : 1] & e->to->quiet)) allow_nans(e);
    return;
  }
  const bool first_is_less = a < b || (a == b && signbit(a));
  allow_number(e, first_is_less == greatest ? b : a);
  if (is_old && e->op->lax_minnum && a == b) allow_number(e, first_is_less == greatest ? a : b);
}

static void sign_operation(const evaluation *e) {
  const uint64_t sign = e->to->sign, bits = e->bits[0];
  switch (e->op->code) {
  case IRV_OP_FNEG: allow(e->leeway, bits ^ sign); break;
  case IRV_CALLING(FABS): allow(e->leeway, bits & ~sign); break;
  case IRV_CALLING(COPYSIGN): allow(e->leeway, (bits & ~sign) | (e->bits[1] & sign)); break;
  default: allow(e->leeway, bits); break;
  }
}

static bool only_moves_bits(uint16_t code) {
  return code == IRV_OP_FNEG || code == IRV_CALLING(FABS) || code == IRV_CALLING(COPYSIGN) ||
         code == IRV_CALLING(ARITHMETIC_FENCE) || code == IRV_OP_PHI;
}

static double arithmetic(const evaluation *e) {
  const double *x = e->x;

  int exponent;
  double whole;
  switch (e->op->code) {
  case IRV_OP_FADD: return x[0] + x[1];
  case IRV_OP_FSUB: return x[0] - x[1];
  case IRV_OP_FMUL: return x[0] * x[1];
  case IRV_OP_FDIV: return x[0] / x[1];
  case IRV_OP_FREM: return fmod(x[0], x[1]);
  case IRV_CALLING(FMA):
  case IRV_CALLING(FMULADD): return fused(e);
  case IRV_CALLING(LDEXP): return ldexp(x[0], (int)fmax(-9999, fmin(x[1], 9999)));
  case IRV_CALLING(FREXP): return frexp(x[0], &exponent);
  case IRV_CALLING(MODF): return e->op->part ? trunc(x[0]) : modf(x[0], &whole);
  case IRV_CALLING(POW):
  case IRV_CALLING(POWI): return pow(x[0], x[1]);
  case IRV_CALLING(ATAN2): return atan2(x[0], x[1]);
  case IRV_CALLING(SINCOS): return e->op->part ? cos(x[0]) : sin(x[0]);
  default: break;
  }
  for (size_t i = 0; i < IRV_COUNT_OF(unaries); i++) {
    if (unaries[i].code != e->op->code) continue;

    return unaries[i].function(x[0]);
  }
  return x[0]; // fptrunc, fpext, canonicalize
}

// Rounding twice in one direction is as good as rounding once.
static void round_directed(const evaluation *e) {
  static const int modes[] = {[IRV_ROUND_DOWN] = FE_DOWNWARD,
                              [IRV_ROUND_UP] = FE_UPWARD,
                              [IRV_ROUND_TO_ZERO] = FE_TOWARDZERO};
  const irv_rounding rounding = e->op->rounding;
  const uint16_t code = e->op->code;
  // Being volatile keeps the arithmetic between the two calls.
  const volatile double a = e->x[0], b = e->x[1];
  fesetround(modes[rounding]);
  const volatile double number = code == IRV_OP_FADD   ? a + b
                                 : code == IRV_OP_FSUB ? a - b
                                 : code == IRV_OP_FMUL ? a * b
                                 : code == IRV_OP_FDIV ? a / b
                                                       : sqrt(a);
  fesetround(FE_TONEAREST);
  if (isnan(number)) {
    allow_nans(e);
    return;
  }
  const bool outward = rounding == (signbit(number) ? IRV_ROUND_DOWN : IRV_ROUND_UP);
  const uint64_t bits = irv_float_from_double(e->to, number);
  const double size = fabs(irv_float_to_double(e->to, bits));
  allow(e->leeway, outward ? bits + (size < fabs(number)) : bits - (size > fabs(number)));
}

static void to_real(const evaluation *e) {
  if (e->op->rounding) {
    round_directed(e);
    return;
  }
  switch (e->op->code) {
  case IRV_CALLING(MINNUM):
  case IRV_CALLING(MINIMUM):
  case IRV_CALLING(MINIMUMNUM): extremum(e, false); return;
  case IRV_CALLING(MAXNUM):
  case IRV_CALLING(MAXIMUM):
  case IRV_CALLING(MAXIMUMNUM): extremum(e, true); return;
  default: allow_number(e, arithmetic(e)); break;
  }
  if (e->op->code == IRV_CALLING(FMULADD)) {
    const uint64_t product = irv_float_from_double(e->to, e->x[0] * e->x[1]);
    allow_number(e, irv_float_to_double(e->to, product) + e->x[2]);
  }
}

static uint64_t from_integer(const irv_scalar_op *op, const irv_word *in) {
  mpz_t number;
  mpz_init(number);
  irv_words_to_mpz(number, in, op->in_bits, op->code == IRV_OP_SITOFP);
  const irv_float_format *format = irv_float_format_of(op->out);
  const uint64_t sign = mpz_sgn(number) < 0 ? format->sign : 0;
  mpz_abs(number, number);
  const size_t cut = IRV_MAX(mpz_sizeinbase(number, 2), 64) - 64;
  const bool sticky = !mpz_divisible_2exp_p(number, cut);
  mpz_fdiv_q_2exp(number, number, cut);
  const uint64_t bits = irv_float_round(format, mpz_get_ui(number) | sticky, (int64_t)cut);
  mpz_clear(number);
  return sign | bits;
}

static irv_yield to_integer(const evaluation *e, irv_word *out) {
  const uint16_t code = e->op->code;
  const uint32_t bits = e->op->out_bits;
  const bool is_signed = code != IRV_OP_FPTOUI && code != IRV_CALLING(FPTOUI_SAT);
  const bool saturates = code == IRV_CALLING(FPTOSI_SAT) || code == IRV_CALLING(FPTOUI_SAT);
  double x = e->x[0];
  if (code == IRV_CALLING(LROUND) || code == IRV_CALLING(LLROUND)) x = round(x);
  if (code == IRV_CALLING(LRINT) || code == IRV_CALLING(LLRINT)) x = rint(x);
  if (code == IRV_CALLING(FREXP) && isfinite(x)) {
    int exponent;
    frexp(x, &exponent);
    x = exponent;
  }
  mpz_t number;
  mpz_init_set_d(number, isfinite(x) ? x : 0);
  if (isinf(x)) mpz_setbit(number, bits);
  if (isinf(x) && x < 0) mpz_neg(number, number);
  const bool fits = !isnan(x) && irv_mpz_fits(number, bits, is_signed);
  irv_mpz_clamp(number, bits, is_signed);
  irv_words_from_mpz(out, bits, number);
  mpz_clear(number);
  allow(e->leeway, out->bits);
  if (fits || saturates) return IRV_YIELD_VALUE;
  if (code == IRV_OP_FPTOSI || code == IRV_OP_FPTOUI) return IRV_YIELD_POISON;
  e->leeway->any_bits = true;
  return IRV_YIELD_VALUE;
}

static bool breaks_flags(irv_flags flags, const irv_float_format *format, uint64_t bits) {
  const uint64_t size = bits & ~format->sign;
  return (flags & IRV_FLAG_NNAN && size > format->infinity) ||
         (flags & IRV_FLAG_NINF && size == format->infinity);
}

static bool is_denormal(const irv_float_format *format, uint64_t bits) {
  return !(bits & format->infinity) && bits & ~format->sign;
}

// Tries each sign for the zeros among the operands, where nsz allows.
static void with_each_zero(evaluation *e) {
  unsigned zeros = 0;
  for (size_t i = 0; i < e->op->arity; i++)
    if (e->op->flags & IRV_FLAG_NSZ && e->from[i] && e->x[i] == 0) zeros |= 1U << i;
  void (*const evaluate)(const evaluation *) =
      only_moves_bits(e->op->code) ? sign_operation : to_real;
  evaluate(e);
  for (unsigned flips = 1; flips <= zeros; flips++) {
    if (flips & ~zeros) continue;
    evaluation flipped = *e;
    for (size_t i = 0; i < e->op->arity; i++) {
      if (!(flips >> i & 1)) continue;
      flipped.x[i] = -e->x[i];
      flipped.bits[i] ^= e->from[i]->sign;
    }
    evaluate(&flipped);
  }
}

// How far a library's sin, exp and the like may be from this one's, in ULPs of a float or double.
enum { LIBRARY_ERROR = 8 };

// Returns the bits that may change within `ulps` of a result. A NaN stays one.
static uint64_t bits_within(const irv_float_format *format, uint64_t bits, uint64_t ulps) {
  const uint64_t size = bits & ~format->sign;
  if (size > format->infinity) return 0;
  if (size <= ulps) return format->sign | irv_fill_down(2 * ulps);
  return irv_fill_down((size - ulps) ^ IRV_MIN(size + ulps, format->infinity));
}

static bool is_approximate(uint16_t code) {
  for (size_t i = 0; i < IRV_COUNT_OF(unaries); i++)
    if (unaries[i].code == code) return unaries[i].inexact;
  return code == IRV_CALLING(POW) || code == IRV_CALLING(ATAN2) || code == IRV_CALLING(SINCOS);
}

// Says whether a number is small and has few bits, so that sums and products of such are exact in
// any order.
static bool is_simple(const irv_float_format *format, double x) {
  const double scaled = ldexp(x, (int)format->fraction_bits / 6);
  return fabs(x) <= ldexp(1, (int)format->fraction_bits / 3) && scaled == floor(scaled);
}

// Says whether every algebraic rewrite of an operation gives its result too.
static bool is_exact_in_any_order(const evaluation *e, double result) {
  const uint16_t code = e->op->code;
  for (size_t i = 0; i < e->op->arity; i++)
    if (!e->from[i] || !is_simple(e->from[i], e->x[i])) return false;
  int exponent;
  if (code == IRV_OP_FDIV && fabs(frexp(e->x[1], &exponent)) != 0.5) return false;
  const bool is_algebraic = (code >= IRV_OP_FADD && code <= IRV_OP_FDIV) || code == IRV_OP_FPEXT ||
                            code == IRV_OP_FPTRUNC ||
                            (code >= IRV_CALLING(MINNUM) && code <= IRV_CALLING(FMULADD));
  return is_algebraic && is_simple(e->to, result);
}

// Even a rough sin, sqrt or the like gets this many bits right, on operands that are simple.
enum { APPROXIMATED_BITS = 7 };

static bool is_well_approximated(const evaluation *e, double result) {
  for (size_t i = 0; i < e->op->arity; i++)
    if (!e->from[i] || !is_simple(e->from[i], e->x[i])) return false;
  return (is_approximate(e->op->code) || e->op->code == IRV_CALLING(SQRT)) &&
         e->to->fraction_bits > 2 * APPROXIMATED_BITS && fabs(result) >= 0.125 &&
         fabs(result) <= 1e6;
}

// Returns the bits of the result that approximation or a rewrite may change.
static uint64_t inexact_bits(const evaluation *e, uint64_t bits) {
  const irv_scalar_op *op = e->op;
  const uint16_t code = op->code;
  const bool is_sum = code == IRV_OP_FADD || code == IRV_OP_FSUB;
  const irv_flags flags = op->flags & (is_sum ? IRV_FLAG_REASSOC : IRV_REWRITE_FLAGS);
  uint64_t ulps = op->error ? op->error + 1U : 0;
  if (is_approximate(code)) ulps += e->to->fraction_bits > 10 ? LIBRARY_ERROR : 2;
  const double result = flags ? irv_float_to_double(e->to, bits) : 0;
  if (flags && !ulps && is_exact_in_any_order(e, result))
    return result == 0 && flags & IRV_FLAG_REASSOC ? e->to->sign : 0;
  if (flags && is_well_approximated(e, result))
    return bits_within(e->to, bits,
                       ulps + (UINT64_C(1) << (e->to->fraction_bits - APPROXIMATED_BITS)));
  if (flags & ~(irv_flags)IRV_FLAG_CONTRACT || !isfinite(result) || code == IRV_CALLING(POWI))
    return UINT64_MAX;
  // What a fused operation does not round lies between this result's neighbours.
  if (flags) ulps += 2;
  return ulps ? bits_within(e->to, bits, ulps) : 0;
}

static uint64_t flushed(const irv_float_format *format, irv_denormal_mode mode, uint64_t bits,
                        irv_leeway *leeway) {
  if (!mode || !is_denormal(format, bits)) return bits;
  if (mode == IRV_DENORMAL_DYNAMIC) leeway->inexact = UINT64_MAX;
  return mode == IRV_DENORMAL_POSITIVE_ZERO ? 0 : bits & format->sign;
}

static irv_yield finish_real(const evaluation *e) {
  const irv_scalar_op *op = e->op;
  irv_leeway *leeway = e->leeway;
  const bool computes = !only_moves_bits(op->code);
  for (uint32_t i = 0; i < leeway->count; i++) {
    const uint64_t bits = leeway->options[i];
    if (breaks_flags(op->flags, e->to, bits)) return IRV_YIELD_POISON;
    if (op->flags & IRV_FLAG_NSZ && op->nsz_flips_results && !(bits & ~e->to->sign))
      allow(leeway, bits ^ e->to->sign);
    if (!computes) continue;
    leeway->inexact |= inexact_bits(e, bits);
    allow(leeway, flushed(e->to, op->denormal_outputs, bits, leeway));
  }
  return IRV_YIELD_VALUE;
}

irv_yield irv_real_op(const irv_scalar_op *op, const irv_word *const *in, irv_word *out,
                      irv_leeway *leeway) {
  leeway->count = 0;
  leeway->any_nan = leeway->any_bits = false;
  leeway->inexact = 0;
  if (op->code == IRV_OP_UITOFP || op->code == IRV_OP_SITOFP) {
    allow(leeway, out->bits = from_integer(op, in[0]));
    const uint32_t top = op->in_bits - 1;
    const irv_float_format *to = irv_float_format_of(op->out);
    if (op->flags & IRV_FLAG_NSZ && !out->bits) allow(leeway, to->sign);
    const bool is_negative = in[0][top / 64].bits >> top % 64;
    return (op->flags & IRV_FLAG_NNEG && is_negative && !IRV_FAULT("interpreter-ignores-nneg")) ||
                   breaks_flags(op->flags, to, out->bits)
               ? IRV_YIELD_POISON
               : IRV_YIELD_VALUE;
  }
  evaluation e = {.op = op, .to = irv_float_format_of(op->out), .leeway = leeway};
  for (size_t i = 0; i < op->arity; i++) {
    const irv_float_format *from = e.from[i] = irv_float_format_of(op->in[i]);
    const bool computes = from && !only_moves_bits(op->code) && op->code != IRV_CALLING(IS_FPCLASS);
    const uint64_t bits = e.bits[i] =
        computes ? flushed(from, op->denormal_inputs, in[i]->bits, leeway) : in[i]->bits;
    e.x[i] = from ? irv_float_to_double(from, bits) : (double)irv_signed_of(bits, op->in[i]->bits);
    if (from && breaks_flags(op->flags, from, bits)) return IRV_YIELD_POISON;
    // Where a quiet NaN would give 1, a signalling one may give a NaN.
    if (op->code == IRV_CALLING(POW) && from && irv_float_class(from, bits) & IRV_FP_SNAN)
      leeway->inexact = UINT64_MAX;
  }
  irv_yield yield = IRV_YIELD_VALUE;
  if (op->code == IRV_OP_FCMP) {
    const int relation = e.x[0] == e.x[1] ? 0 : e.x[0] > e.x[1] ? 1 : e.x[0] < e.x[1] ? 2 : 3;
    allow(leeway, (uint64_t)op->predicate >> relation & 1);
  } else if (op->code == IRV_CALLING(IS_FPCLASS)) {
    allow(leeway, (irv_float_class(e.from[0], e.bits[0]) & op->immediate) != 0);
  } else if (!e.to) {
    yield = to_integer(&e, out);
  } else {
    with_each_zero(&e);
    yield = finish_real(&e);
  }
  out->bits = leeway->options[0];
  return yield;
}
