// Floating-point instructions and intrinsics, one lane at a time.
#include "oracle/term/float.h"

#include "ir/support/fault.h"
#include "oracle/encode/problem.h"
#include "oracle/model/floats.h"

static bool has_format(const irv_type *type) { return type->kind <= IRV_TYPE_DOUBLE; }

static irv_fp_format format_of(const irv_type *type) {
  switch (type->kind) {
  case IRV_TYPE_HALF: return IRV_FP_HALF;
  case IRV_TYPE_BFLOAT: return IRV_FP_BFLOAT;
  case IRV_TYPE_FLOAT: return IRV_FP_FLOAT;
  default: return IRV_FP_DOUBLE;
  }
}

// Returns whether `type` is no floating-point type, or one whose numbers are modelled.
static bool accept_format(irv_side *side, const irv_type *type) {
  if (!irv_type_is_float(type) || has_format(type)) return true;
  irv_enc_refuse(side, "%s arithmetic", irv_type_kind_spelling(type->kind));
  return false;
}

// As accept_format(), for arithmetic on a list that ends with a scalar without a type.
static bool accept_arithmetic(irv_side *side, const irv_type *result, const irv_sym *operands) {
  for (; operands->type; operands++) accept_format(side, operands->type);
  return accept_format(side, result) && !side->problem->refusal;
}

// Returns what a subnormal input or output may be taken for, under the function's denormal mode.
static irv_term flushed(irv_side *side, irv_sym x, bool is_input) {
  const irv_attr_set *attrs = irv_attrs_of_function(side->running->global.props.attrs);
  const irv_denormal_mode mode =
      irv_attr_denormal_mode(attrs, x.type, is_input, side->problem->rules.release);
  if (mode == IRV_DENORMAL_IEEE) return x.number;
  side->problem->approximate = true;
  irv_term zero = number_like(x.number, 0);
  if (mode == IRV_DENORMAL_PRESERVE_SIGN) zero = irv_fp_copysign(zero, x.number);
  if (mode == IRV_DENORMAL_DYNAMIC) irv_enc_refuse(side, "a dynamic mode for denormals");
  irv_term flushes = irv_fp_is_subnormal(format_of(x.type), x.number);
  if (!is_input) flushes = both(flushes, irv_enc_choose(side, IRV_CHOICE_OTHER, x.number, 1));
  return irv_bv_ite(flushes, zero, x.number);
}

static void flush_inputs(irv_side *side, irv_sym *operands) {
  for (; operands->type; operands++)
    if (operands->number) operands->number = flushed(side, *operands, true);
}

static irv_term is_nan(irv_sym x) { return irv_fp_is_nan(format_of(x.type), x.number); }

static irv_term fraction_of(irv_sym x) {
  return irv_bv_extract(x.bits, 0, irv_fp_fraction_width(format_of(x.type)));
}

static irv_term is_signalling(irv_sym x) { return but_not(is_nan(x), irv_bv_sign(fraction_of(x))); }

irv_term irv_enc_is_class(irv_side *side, irv_sym value, uint64_t classes) {
  if (!classes || !accept_format(side, value.type)) return side->no;
  const irv_fp_format format = format_of(value.type);
  const irv_term x = value.number, negative = irv_bv_sign(x);
  const struct {
    irv_term applies, is_first;
    irv_fp_class first, second;
  } pairs[] = {
      {is_nan(value), is_signalling(value), IRV_FP_SNAN, IRV_FP_QNAN},
      {irv_fp_is_inf(format, x), negative, IRV_FP_NEG_INF, IRV_FP_POS_INF},
      {irv_fp_is_normal(format, x), negative, IRV_FP_NEG_NORMAL, IRV_FP_POS_NORMAL},
      {irv_fp_is_subnormal(format, x), negative, IRV_FP_NEG_SUBNORMAL, IRV_FP_POS_SUBNORMAL},
      {irv_fp_is_zero(format, x), negative, IRV_FP_NEG_ZERO, IRV_FP_POS_ZERO},
  };
  irv_term result = side->no;
  for (size_t i = 0; i < IRV_COUNT_OF(pairs); i++) {
    const irv_term wanted =
        irv_bv_ite(pairs[i].is_first, irv_bv_bool(side->graph, classes & pairs[i].first),
                   irv_bv_bool(side->graph, classes & pairs[i].second));
    result = either(result, both(pairs[i].applies, wanted));
  }
  return result;
}

// Returns when an operand or result makes the operation poison.
static irv_term spoils(irv_side *side, irv_flags flags, irv_sym x) {
  if (!x.number || !(flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF)) || !accept_format(side, x.type))
    return x.poison;
  if (flags & IRV_FLAG_NNAN) x.poison = either(x.poison, is_nan(x));
  if (flags & IRV_FLAG_NINF)
    x.poison = either(x.poison, irv_fp_is_inf(format_of(x.type), x.number));
  return x.poison;
}

static irv_sym either_zero(irv_side *side, irv_flags flags, irv_sym x) {
  if (!(flags & IRV_FLAG_NSZ) || !accept_format(side, x.type)) return x;
  const irv_term is_zero = irv_fp_is_zero(format_of(x.type), x.number);
  if (!may_hold(is_zero)) return x;
  const irv_term sign = irv_enc_choose(side, IRV_CHOICE_SIGN, irv_fp_abs(x.number), 1);
  const irv_term zero = irv_bv_concat(sign, irv_bv_uint(side->graph, x.bits->width - 1, 0));
  x.bits = irv_bv_ite(is_zero, zero, x.bits);
  x.number = irv_bv_ite(is_zero, zero, x.number);
  return x;
}

irv_sym irv_enc_fast_math(irv_side *side, irv_flags flags, irv_sym value) {
  if (!value.number) return value;
  value.poison = spoils(side, flags, value);
  return either_zero(side, flags, value);
}

// Since LLVM 23, nsz frees the sign of each zero operand, and of the result only through those.
static void free_zero_operands(irv_side *side, irv_flags flags, irv_sym *operands) {
  for (; !side->problem->rules.nsz_flips_results && operands->type; operands++)
    if (operands->number) *operands = either_zero(side, flags, *operands);
}

static irv_sym flagged_result(irv_side *side, irv_flags flags, irv_sym result) {
  if (!side->problem->rules.nsz_flips_results) flags &= ~(irv_flags)IRV_FLAG_NSZ;
  return irv_enc_fast_math(side, flags, result);
}

// Says whether a NaN may have the fraction `wanted`, given the operands that it came from.
static irv_term payload_is_allowed(irv_side *side, irv_term wanted, const irv_sym *operands) {
  const uint32_t width = wanted->width;
  irv_term allowed = irv_bv_bool(side->graph, side->problem->rules.any_nan);
  for (; operands->type; operands++) {
    if (!operands->number) continue;
    irv_term given = fraction_of(*operands);
    if (given->width > width) given = irv_bv_extract(given, given->width - width, width);
    if (given->width < width)
      given = irv_bv_concat(given, irv_bv_uint(side->graph, width - given->width, 0));
    const irv_term quieted = irv_bv_or(given, irv_bv_signed_min(side->graph, width));
    allowed = either(allowed, both(is_nan(*operands),
                                   either(irv_bv_eq(wanted, given), irv_bv_eq(wanted, quieted))));
  }
  return both(allowed, is_nonzero(wanted));
}

static irv_term choose_nan(irv_side *side, irv_sym result, const irv_sym *operands) {
  const uint32_t width = irv_fp_fraction_width(format_of(result.type));
  const irv_term sign = irv_enc_choose(side, IRV_CHOICE_SIGN, result.number, 1);
  const irv_term wanted = irv_enc_choose(side, IRV_CHOICE_PAYLOAD, result.number, width);
  const irv_term fraction = irv_bv_ite(payload_is_allowed(side, wanted, operands), wanted,
                                       irv_bv_signed_min(side->graph, width));
  const irv_term exponent = irv_bv_int(side->graph, result.type->bits - width - 1, -1);
  return irv_bv_concat(sign, irv_bv_concat(exponent, fraction));
}

static irv_term operand_poison(irv_side *side, irv_flags flags, const irv_sym *operands) {
  irv_term poison = side->no;
  for (; operands->type; operands++) poison = either(poison, spoils(side, flags, *operands));
  return poison;
}

// Returns the result of arithmetic that came to `number`: with its flags applied, and a NaN chosen.
static irv_sym finish(irv_side *side, irv_flags flags, const irv_type *type, irv_term number,
                      const irv_sym *operands) {
  irv_enc_note_fast_math(side, flags, number);
  irv_sym result = irv_enc_scalar(side, type, number, operand_poison(side, flags, operands));
  if (result.number) number = result.bits = result.number = flushed(side, result, false);
  if (result.number && !(flags & IRV_FLAG_NNAN) && may_hold(is_nan(result)))
    result.bits = irv_bv_ite(is_nan(result), choose_nan(side, result, operands), number);
  return flagged_result(side, flags, result);
}

// fneg, fabs and copysign, which change nothing but the sign bit.
static irv_sym with_sign(irv_side *side, irv_flags flags, const irv_sym *operands, irv_term bits,
                         irv_term number) {
  if (operands->type->kind == IRV_TYPE_PPC_FP128) accept_format(side, operands->type);
  const irv_sym result = {operands->type, bits, operand_poison(side, flags, operands),
                          .number = number};
  return flagged_result(side, flags, result);
}

static irv_term compare(irv_predicate predicate, irv_sym a, irv_sym b) {
  const irv_fp_format format = format_of(a.type);
  // An unordered predicate is the negation of an ordered one.
  const bool unordered = predicate & 8;
  const unsigned table = (unordered ? ~(unsigned)predicate : predicate) & 7;
  irv_term result = irv_bv_bool(a.bits->graph, false);
  if (table == 7) {
    result = irv_bv_not(either(is_nan(a), is_nan(b)));
  } else {
    if (table & 1) result = irv_fp_eq(format, a.number, b.number);
    if (table & 2) result = either(result, irv_fp_lt(format, b.number, a.number));
    if (table & 4) result = either(result, irv_fp_lt(format, a.number, b.number));
  }
  return unordered ? irv_bv_not(result) : result;
}

irv_sym irv_enc_float_op(irv_side *side, const irv_operation *op, const irv_type *type,
                         const irv_sym *operands) {
  irv_sym in[3] = {operands[0]};
  const irv_form form = irv_opcodes[op->code].form;
  if (form == IRV_FORM_BINARY || form == IRV_FORM_COMPARE) in[1] = operands[1];
  if (op->code == IRV_OP_FNEG) {
    free_zero_operands(side, op->flags, in);
    return with_sign(side, op->flags, in, irv_fp_neg(in->bits), irv_fp_neg(in->number));
  }
  if (!accept_arithmetic(side, type, in)) return irv_enc_blank(side, type).at[0];
  flush_inputs(side, in);
  if (op->code != IRV_OP_FCMP) free_zero_operands(side, op->flags, in);
  const irv_fp_format from = format_of(in->type), to = format_of(type);
  const irv_term a = in[0].number, b = in[1].number;
  const bool is_signed = op->code == IRV_OP_FPTOSI || op->code == IRV_OP_SITOFP;
  irv_term number = NULL;
  switch (op->code) {
  case IRV_OP_FADD: number = irv_fp_add(to, a, b); break;
  case IRV_OP_FSUB: number = irv_fp_sub(to, a, b); break;
  case IRV_OP_FMUL: number = irv_fp_mul(to, a, b); break;
  case IRV_OP_FDIV: number = irv_fp_div(to, a, either_zero(side, op->flags, in[1]).number); break;
  case IRV_OP_FREM: number = irv_fp_rem(to, a, b); break;
  case IRV_OP_FPTRUNC:
  case IRV_OP_FPEXT: number = irv_fp_convert(from, to, a); break;
  case IRV_OP_FCMP:
    return (irv_sym){type, compare(op->predicate, in[0], in[1]),
                     operand_poison(side, op->flags, in)};
  case IRV_OP_FPTOUI:
  case IRV_OP_FPTOSI:
    return (irv_sym){
        type, irv_fp_to_int(from, a, type->bits, is_signed),
        either(in->poison, irv_bv_not(irv_fp_fits_int(from, a, type->bits, is_signed)))};
  default:
    if (op->flags & IRV_FLAG_NNEG && !IRV_FAULT("encoder-ignores-nneg"))
      in->poison = either(in->poison, irv_bv_sign(in->bits));
    number = irv_fp_from_int(to, in->bits, is_signed);
    irv_enc_note_fast_math(side, op->flags, number);
    return irv_enc_fast_math(side, op->flags, irv_enc_scalar(side, type, number, in->poison));
  }
  return finish(side, op->flags, type, number, in);
}

static irv_term extremum(irv_side *side, irv_intrinsic intrinsic, irv_sym a, irv_sym b) {
  const irv_fp_format format = format_of(a.type);
  const bool is_old = intrinsic == IRV_INTRINSIC_MINNUM || intrinsic == IRV_INTRINSIC_MAXNUM;
  const bool least = intrinsic == IRV_INTRINSIC_MINNUM || intrinsic == IRV_INTRINSIC_MINIMUM ||
                     intrinsic == IRV_INTRINSIC_MINIMUMNUM;
  const irv_term x = a.number, y = b.number, nan = irv_fp_nan(side->graph, format);
  // Equal numbers differ at most in the sign of a zero.
  const irv_term ordered = irv_bv_ite(
      irv_fp_lt(format, x, y), least ? x : y,
      irv_bv_ite(irv_fp_lt(format, y, x), least ? y : x, (least ? irv_bv_or : irv_bv_and)(x, y)));
  if (intrinsic == IRV_INTRINSIC_MINIMUM || intrinsic == IRV_INTRINSIC_MAXIMUM)
    return irv_bv_ite(either(is_nan(a), is_nan(b)), nan, ordered);
  irv_term result = irv_bv_ite(is_nan(a), y, irv_bv_ite(is_nan(b), x, ordered));
  if (!is_old) return result;
  const irv_term origin = irv_bv_xor(x, y);
  if (side->problem->rules.lax_minnum)
    return irv_bv_ite(
        both(irv_fp_eq(format, x, y), irv_enc_choose(side, IRV_CHOICE_SIGN, origin, 1)),
        (least ? irv_bv_and : irv_bv_or)(x, y), result);
  // A signalling NaN gives a NaN, unless it is taken for a quiet one.
  const irv_term signals = either(is_signalling(a), is_signalling(b));
  if (!may_hold(signals)) return result;
  return irv_bv_ite(both(signals, irv_enc_choose(side, IRV_CHOICE_OTHER, origin, 1)), nan, result);
}

// Returns the result of a function that is only known to be one.
static irv_term open_function(irv_side *side, irv_intrinsic intrinsic, const irv_type *type,
                              const irv_sym *in) {
  const irv_type_kind first_kind = in->type->kind;
  irv_term operands[3];
  size_t count = 0;
  for (; in->type; in++)
    operands[count++] =
        in->number
            ? irv_bv_ite(is_nan(*in), irv_fp_nan(side->graph, format_of(in->type)), in->number)
            : in->bits;
  side->problem->approximate = true;
  return irv_enc_unknown(side, IRV_UNKNOWN_OPERATION,
                         (uint64_t)intrinsic << 16 | (uint64_t)first_kind << 8 | type->kind,
                         type->bits, operands, count);
}

// Out of range, lround and lrint give what a freeze of poison does.
static irv_term round_to_integer(irv_side *side, irv_intrinsic intrinsic, uint32_t width,
                                 irv_sym x) {
  const irv_fp_format format = format_of(x.type);
  const bool is_away = intrinsic == IRV_INTRINSIC_LROUND || intrinsic == IRV_INTRINSIC_LLROUND;
  const irv_term whole =
      irv_fp_round(format, is_away ? IRV_FP_NEAREST_AWAY : IRV_FP_NEAREST_EVEN, x.number);
  const irv_term number = irv_fp_to_int(format, whole, width, true);
  return irv_bv_ite(irv_fp_fits_int(format, whole, width, true), number,
                    irv_enc_choose(side, IRV_CHOICE_FREEZE, number, width));
}

// Returns two to the power of a constant, if that is a normal number; else NULL.
static irv_term power_of_two(const irv_type *type, irv_term exponent) {
  const uint32_t fraction = irv_fp_fraction_width(format_of(type));
  const int64_t bias = (INT64_C(1) << (type->bits - fraction - 2)) - 1;
  if (!irv_term_is_const(exponent) || exponent->width > 64) return NULL;
  const int64_t power = (int64_t)irv_term_uint(irv_bv_resize(exponent, 64, true));
  if (power <= -bias || power > bias) return NULL;
  return irv_bv_uint(exponent->graph, type->bits, (uint64_t)(power + bias) << fraction);
}

static irv_term arithmetic(irv_side *side, irv_intrinsic intrinsic, const irv_type *type,
                           const irv_sym *in) {
  const irv_fp_format format = format_of(in->type);
  const irv_term a = in[0].number, b = in[1].number, c = in[2].number;
  switch (intrinsic) {
  case IRV_INTRINSIC_SQRT: return irv_fp_sqrt(format, a);
  case IRV_INTRINSIC_FLOOR: return irv_fp_round(format, IRV_FP_DOWNWARD, a);
  case IRV_INTRINSIC_CEIL: return irv_fp_round(format, IRV_FP_UPWARD, a);
  case IRV_INTRINSIC_TRUNC: return irv_fp_round(format, IRV_FP_TOWARD_ZERO, a);
  case IRV_INTRINSIC_ROUND: return irv_fp_round(format, IRV_FP_NEAREST_AWAY, a);
  case IRV_INTRINSIC_RINT:
  case IRV_INTRINSIC_NEARBYINT:
  case IRV_INTRINSIC_ROUNDEVEN: return irv_fp_round(format, IRV_FP_NEAREST_EVEN, a);
  case IRV_INTRINSIC_CANONICALIZE: return a;
  case IRV_INTRINSIC_FMA: return irv_fp_fma(format, a, b, c);
  case IRV_INTRINSIC_FMULADD: {
    const irv_term fused = irv_fp_fma(format, a, b, c);
    return irv_bv_ite(irv_enc_choose(side, IRV_CHOICE_OTHER, fused, 1),
                      irv_fp_add(format, irv_fp_mul(format, a, b), c), fused);
  }
  case IRV_INTRINSIC_MINNUM:
  case IRV_INTRINSIC_MAXNUM:
  case IRV_INTRINSIC_MINIMUM:
  case IRV_INTRINSIC_MAXIMUM:
  case IRV_INTRINSIC_MINIMUMNUM:
  case IRV_INTRINSIC_MAXIMUMNUM: return extremum(side, intrinsic, in[0], in[1]);
  case IRV_INTRINSIC_FPTOSI_SAT: return irv_fp_to_int(format, a, type->bits, true);
  case IRV_INTRINSIC_FPTOUI_SAT: return irv_fp_to_int(format, a, type->bits, false);
  case IRV_INTRINSIC_LROUND:
  case IRV_INTRINSIC_LLROUND:
  case IRV_INTRINSIC_LRINT:
  case IRV_INTRINSIC_LLRINT: return round_to_integer(side, intrinsic, type->bits, in[0]);
  case IRV_INTRINSIC_LDEXP: {
    const irv_term factor = power_of_two(type, in[1].bits);
    return factor ? irv_fp_mul(format, a, factor) : open_function(side, intrinsic, type, in);
  }
  default: return open_function(side, intrinsic, type, in);
  }
}

bool irv_enc_float_intrinsic(irv_side *side, irv_intrinsic intrinsic, irv_flags flags,
                             const irv_sym *operands, irv_sym *results) {
  const irv_sym x = operands[0];
  if (!x.number || results[1].type || intrinsic == IRV_INTRINSIC_FPTRUNC_ROUND) return false;
  if (intrinsic == IRV_INTRINSIC_FABS) {
    *results = with_sign(side, flags, operands, irv_fp_abs(x.bits), irv_fp_abs(x.number));
  } else if (intrinsic == IRV_INTRINSIC_ARITHMETIC_FENCE) {
    const irv_sym y = side->problem->rules.nsz_flips_results ? x : either_zero(side, flags, x);
    *results = with_sign(side, flags, operands, y.bits, y.number);
  } else if (intrinsic == IRV_INTRINSIC_COPYSIGN) {
    const irv_term sign = either_zero(side, flags, operands[1]).bits;
    *results = with_sign(side, flags, operands, irv_fp_copysign(x.bits, sign),
                         irv_fp_copysign(x.number, sign));
  } else if (intrinsic == IRV_INTRINSIC_IS_FPCLASS) {
    results->bits = irv_enc_is_class(side, x, irv_term_uint(operands[1].bits));
    results->poison = x.poison;
  } else if (accept_arithmetic(side, results->type, operands)) {
    irv_sym in[4] = {operands[0], operands[1], operands[2]};
    flush_inputs(side, in);
    free_zero_operands(side, flags, in);
    // The sign of a zero operand can reach a result that is not zero.
    if (intrinsic == IRV_INTRINSIC_POW || intrinsic == IRV_INTRINSIC_POWI ||
        intrinsic == IRV_INTRINSIC_ATAN2)
      for (irv_sym *operand = in; operand->number; operand++)
        *operand = either_zero(side, flags, *operand);
    const irv_term number = arithmetic(side, intrinsic, results->type, in);
    *results = finish(side, flags, results->type, number, operands);
    if (intrinsic == IRV_INTRINSIC_CANONICALIZE) {
      const uint64_t quiet = UINT64_C(1) << (fraction_of(x)->width - 1);
      results->bits = irv_bv_ite(is_nan(x), irv_bv_or(results->bits, number_like(x.bits, quiet)),
                                 results->bits);
    }
  }
  return true;
}
