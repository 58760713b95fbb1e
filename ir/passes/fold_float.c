// Folds float and double. It leaves NaNs, whose bits are not fixed, and subnormal numbers, which a
// function may flush to zero.
#include "ir/core/constant.h"
#include "ir/passes/fold.h"

#include <math.h>

static bool is_foldable(int fp_class) { return fp_class != FP_NAN && fp_class != FP_SUBNORMAL; }

static bool read_number(const irv_value *constant, double *number) {
  const uint64_t bits = irv_const_low_bits(constant);
  if (constant->type->kind == IRV_TYPE_DOUBLE) {
    memcpy(number, &bits, sizeof *number);
    return is_foldable(fpclassify(*number));
  }
  float narrow;
  memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
  *number = narrow;
  return constant->type->kind == IRV_TYPE_FLOAT && is_foldable(fpclassify(narrow));
}

// A double has more than twice a float's precision, so rounding one operation twice is harmless.
static irv_value *constant_of(const irv_type *type, double number) {
  uint64_t bits;
  if (type->kind == IRV_TYPE_DOUBLE) {
    memcpy(&bits, &number, sizeof bits);
    return is_foldable(fpclassify(number)) ? irv_const_from_words(type, &bits, 1) : NULL;
  }
  const float narrow = (float)number;
  if (type->kind != IRV_TYPE_FLOAT || !is_foldable(fpclassify(narrow))) return NULL;
  uint32_t narrow_bits;
  memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
  bits = narrow_bits;
  return irv_const_from_words(type, &bits, 1);
}

static irv_value *from_integer(const irv_fold_request *request) {
  const int64_t exact_limit = INT64_C(1) << 53;
  int64_t number;
  if (!irv_const_to_int(request->operands[0], &number) || number > exact_limit ||
      number < (request->op->code == IRV_OP_SITOFP ? -exact_limit : 0))
    return NULL;
  return constant_of(request->type, (double)number);
}

static irv_value *to_integer(const irv_type *type, double number, bool is_signed) {
  const double whole = trunc(number);
  const double limit = ldexp(1, (int)type->bits - is_signed);
  if (isinf(whole) || whole >= limit || whole < (is_signed ? -limit : 0))
    return irv_const_poison(type);
  mpz_t exact;
  mpz_init_set_d(exact, whole);
  irv_value *constant = irv_const_from_mpz(type, exact);
  mpz_clear(exact);
  return constant;
}

static irv_value *compare(const irv_fold_request *request, double a, double b) {
  const irv_predicate relation = a < b ? IRV_FCMP_OLT : a > b ? IRV_FCMP_OGT : IRV_FCMP_OEQ;
  return irv_const_bool(request->type->context, request->op->predicate & relation);
}

irv_value *irv_fold_floats(const irv_fold_request *request) {
  const irv_type *type = request->type;
  const irv_opcode code = request->op->code;
  const irv_value *first = request->operands[0];
  if (code == IRV_OP_BITCAST && type->bits <= 64)
    return irv_const_from_words(type, irv_const_words(first), 1);
  if (code == IRV_OP_SITOFP || code == IRV_OP_UITOFP) return from_integer(request);
  double a;
  double b;
  if (!read_number(first, &a) || !read_number(request->operands[request->count - 1], &b))
    return NULL;
  switch (code) {
  case IRV_OP_FNEG: return constant_of(type, -a);
  case IRV_OP_FADD: return constant_of(type, a + b);
  case IRV_OP_FSUB: return constant_of(type, a - b);
  case IRV_OP_FMUL: return constant_of(type, a * b);
  case IRV_OP_FDIV: return constant_of(type, a / b);
  case IRV_OP_FREM: return constant_of(type, fmod(a, b));
  case IRV_OP_FPEXT:
  case IRV_OP_FPTRUNC: return constant_of(type, a);
  case IRV_OP_FPTOSI: return to_integer(type, a, true);
  case IRV_OP_FPTOUI: return to_integer(type, a, false);
  case IRV_OP_FCMP: return compare(request, a, b);
  default: return request->intrinsic == IRV_INTRINSIC_FABS ? constant_of(type, fabs(a)) : NULL;
  }
}
