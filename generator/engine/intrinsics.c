#include "generator/engine/intrinsics.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/facts.h"
#include "generator/engine/types.h"

enum { MAX_PARAMETERS = 4 };

typedef struct choice {
  irv_intrinsic intrinsic;
  uint8_t percent; // how often it is taken once drawn
  irv_gen_features needs;
} choice;

// clang-format off
#define EXACT(name, percent) {IRV_INTRINSIC_##name, percent, 0}
#define OF_FLOATS(name, percent) {IRV_INTRINSIC_##name, percent, IRV_GEN_FLOATS}
#define INEXACT(name, percent) {IRV_INTRINSIC_##name, percent, IRV_GEN_INEXACT}

static const choice int_choices[] = {
  EXACT(ABS, 100), EXACT(CTLZ, 70), EXACT(CTTZ, 70), EXACT(CTPOP, 70), EXACT(SMAX, 100),
  EXACT(SMIN, 100), EXACT(UMAX, 100), EXACT(UMIN, 100), EXACT(SADD_SAT, 40), EXACT(UADD_SAT, 50),
  EXACT(SSUB_SAT, 40), EXACT(USUB_SAT, 50), EXACT(SSHL_SAT, 12), EXACT(USHL_SAT, 12),
  EXACT(BSWAP, 70), EXACT(BITREVERSE, 35), EXACT(FSHL, 70), EXACT(FSHR, 70),
  EXACT(SADD_WITH_OVERFLOW, 20), EXACT(UADD_WITH_OVERFLOW, 20), EXACT(SMUL_WITH_OVERFLOW, 20),
  EXACT(UMUL_WITH_OVERFLOW, 20), EXACT(SSUB_WITH_OVERFLOW, 20), EXACT(USUB_WITH_OVERFLOW, 20),
  EXACT(SCMP, 35), EXACT(UCMP, 35), OF_FLOATS(FPTOSI_SAT, 100), OF_FLOATS(FPTOUI_SAT, 100),
  EXACT(PEXT, 25), EXACT(PDEP, 25), EXACT(SMULH, 25), EXACT(UMULH, 25),
};

static const choice bool_choices[] = {
  EXACT(SADD_WITH_OVERFLOW, 100), EXACT(UADD_WITH_OVERFLOW, 100), EXACT(SMUL_WITH_OVERFLOW, 100),
  EXACT(UMUL_WITH_OVERFLOW, 100), EXACT(SSUB_WITH_OVERFLOW, 100), EXACT(USUB_WITH_OVERFLOW, 100),
  OF_FLOATS(IS_FPCLASS, 100),
};

static const choice float_choices[] = {
  EXACT(FABS, 100), EXACT(FABS, 100), EXACT(FABS, 100), EXACT(COPYSIGN, 100), EXACT(SQRT, 50),
  EXACT(FLOOR, 30), EXACT(CEIL, 30), EXACT(TRUNC, 30), EXACT(RINT, 15), EXACT(NEARBYINT, 15),
  EXACT(ROUND, 20), EXACT(ROUNDEVEN, 15), EXACT(CANONICALIZE, 15), EXACT(MINNUM, 70),
  EXACT(MAXNUM, 70), EXACT(MINIMUM, 60), EXACT(MAXIMUM, 60), EXACT(MINIMUMNUM, 25),
  EXACT(MAXIMUMNUM, 25), EXACT(FMA, 60), EXACT(LDEXP, 30), INEXACT(FMULADD, 50), INEXACT(POW, 70),
  INEXACT(POWI, 50), INEXACT(EXP, 25), INEXACT(EXP2, 25), INEXACT(LOG, 25), INEXACT(LOG2, 25),
  INEXACT(SIN, 25), INEXACT(COS, 25),
};

static const choice int_reductions[] = {
  EXACT(VECTOR_REDUCE_ADD, 100), EXACT(VECTOR_REDUCE_MUL, 50), EXACT(VECTOR_REDUCE_AND, 100),
  EXACT(VECTOR_REDUCE_OR, 100), EXACT(VECTOR_REDUCE_XOR, 70), EXACT(VECTOR_REDUCE_SMAX, 50),
  EXACT(VECTOR_REDUCE_SMIN, 50), EXACT(VECTOR_REDUCE_UMAX, 50), EXACT(VECTOR_REDUCE_UMIN, 50),
};

static const choice float_reductions[] = {
  EXACT(VECTOR_REDUCE_FADD, 100), EXACT(VECTOR_REDUCE_FMUL, 60), EXACT(VECTOR_REDUCE_FMAX, 50),
  EXACT(VECTOR_REDUCE_FMIN, 50), EXACT(VECTOR_REDUCE_FMAXIMUM, 50),
  EXACT(VECTOR_REDUCE_FMINIMUM, 50),
};
// clang-format on

bool irv_gen_intrinsic_fits(const irv_gen *g, irv_intrinsic intrinsic, const irv_type *type) {
  if (irv_intrinsics[intrinsic].since > g->llvm) return false;
  if (intrinsic == IRV_INTRINSIC_BSWAP) return irv_gen_width(type) % 16 == 0;
  if (intrinsic == IRV_INTRINSIC_SCMP || intrinsic == IRV_INTRINSIC_UCMP)
    return irv_gen_width(type) > 1;
  return true;
}

// Returns one of `choices` that fits, or IRV_NOT_INTRINSIC.
static irv_intrinsic draw(irv_gen *g, const choice *choices, size_t count, const irv_type *type) {
  // Choices that came after the default release are last, so that they change no earlier one's
  // code.
  while (irv_intrinsics[choices[count - 1].intrinsic].since > IRV_MAX(g->llvm, IRV_LLVM_DEFAULT))
    count--;
  for (unsigned try = 0; try < 24; try++) {
    const choice *drawn = &choices[irv_gen_below(g, count)];
    const unsigned muting = g->muted >> (drawn->intrinsic % 64) & 1 ? 6 : 1;
    if (irv_gen_maybe(g, drawn->needs, drawn->percent / muting) &&
        irv_gen_intrinsic_fits(g, drawn->intrinsic, type))
      return drawn->intrinsic;
  }
  return IRV_NOT_INTRINSIC;
}

#define DRAW(g, choices, type) draw(g, choices, IRV_COUNT_OF(choices), type)

irv_intrinsic irv_gen_sibling_intrinsic(irv_gen *g, irv_intrinsic intrinsic, const irv_type *type) {
  const irv_intrinsic_info *info = &irv_intrinsics[intrinsic];
  for (unsigned try = 0; try < 8; try++) {
    const irv_intrinsic other =
        irv_type_is_float_like(type) ? DRAW(g, float_choices, type) : DRAW(g, int_choices, type);
    if (other != IRV_NOT_INTRINSIC && other != intrinsic &&
        strcmp(irv_intrinsics[other].signature, info->signature) == 0 &&
        strcmp(irv_intrinsics[other].overloads, info->overloads) == 0)
      return other;
  }
  return intrinsic;
}

static irv_value *immediate(irv_gen *g, const irv_type *type) {
  if (irv_type_is_bool(type)) return irv_const_bool(g->context, irv_gen_percent(g, 40));
  return irv_const_uint(type, irv_gen_fp_classes(g));
}

static irv_value *emit_call(irv_gen *g, irv_function *callee, irv_value **arguments) {
  const irv_type *type = irv_function_type(callee);
  for (uint32_t i = 0; i < type->num_members; i++)
    if (!arguments[i]) arguments[i] = immediate(g, type->members[i]);
  irv_value *call = irv_build_call(g->body.at, callee, arguments, type->num_members);
  irv_as_inst(call)->op.flags = irv_gen_flags(g, IRV_OP_CALL, call->type);
  if (!irv_type_is_pointer(call->type) && irv_gen_maybe(g, IRV_GEN_FACTS, 25))
    irv_gen_add_fact(g, irv_as_inst(call));
  return irv_gen_keep(g, call);
}

irv_value *irv_gen_emit_intrinsic(irv_gen *g, irv_intrinsic intrinsic,
                                  const irv_type *const *overloads, irv_value **arguments) {
  return emit_call(g, irv_intrinsic_declare(g->module, intrinsic, overloads), arguments);
}

static irv_value *later_argument(irv_gen *g, irv_intrinsic intrinsic, irv_value *first,
                                 const irv_type *type, uint32_t index, unsigned fuel) {
  const bool funnel = intrinsic == IRV_INTRINSIC_FSHL || intrinsic == IRV_INTRINSIC_FSHR;
  const bool shifts = intrinsic == IRV_INTRINSIC_SSHL_SAT || intrinsic == IRV_INTRINSIC_USHL_SAT;
  if (funnel && index == 1 && irv_gen_percent(g, 40)) return first;
  if ((shifts || (funnel && index == 2)) && irv_gen_percent(g, 55)) return irv_gen_amount(g, type);
  if (type == first->type) return irv_gen_partner(g, first, fuel, 50);
  return irv_gen_operand(g, type, fuel, irv_type_is_vector(type) ? 10 : 50);
}

static irv_value *call_with_fuel(irv_gen *g, irv_intrinsic intrinsic,
                                 const irv_type *const *overloads, unsigned fuel) {
  irv_function *callee = irv_intrinsic_declare(g->module, intrinsic, overloads);
  const irv_type *type = irv_function_type(callee);
  irv_value *arguments[MAX_PARAMETERS] = {0};
  uint32_t count = type->num_members;
  if (irv_intrinsic_wants_immediate(intrinsic, count - 1)) count--;
  for (uint32_t i = 0; i < count; i++) {
    const bool takes_all = i + 1 == count || (!i && irv_gen_percent(g, 50));
    const unsigned part = takes_all ? fuel : irv_gen_below(g, fuel + 1);
    fuel -= part;
    arguments[i] = i ? later_argument(g, intrinsic, arguments[0], type->members[i], i, part)
                     : irv_gen_operand(g, type->members[0], part, count > 1 ? 8 : 0);
  }
  return emit_call(g, callee, arguments);
}

// Returns a type for the overload with this letter, with the lanes of `shape`.
static const irv_type *overload_type(irv_gen *g, irv_intrinsic intrinsic, char letter,
                                     const irv_type *shape) {
  if (intrinsic == IRV_INTRINSIC_POWI) return irv_type_int(g->context, 32);
  if (intrinsic == IRV_INTRINSIC_LDEXP)
    return irv_type_with_scalar(shape, irv_type_int(g->context, 32));
  return irv_type_with_scalar(shape, letter == 'f' ? irv_gen_float_type(g) : irv_gen_int_type(g));
}

irv_value *irv_gen_intrinsic(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool tests = irv_gen_width(type) == 1 && irv_gen_percent(g, 85);
  const bool classifies = tests && g->focus & IRV_GEN_FLOATS &&
                          irv_gen_intrinsic_fits(g, IRV_INTRINSIC_IS_FPCLASS, type);
  const irv_intrinsic intrinsic = irv_type_is_float_like(type) ? DRAW(g, float_choices, type)
                                  : classifies                 ? IRV_INTRINSIC_IS_FPCLASS
                                  : tests                      ? DRAW(g, bool_choices, type)
                                                               : DRAW(g, int_choices, type);
  if (intrinsic == IRV_NOT_INTRINSIC) return NULL;
  const char *letters = irv_intrinsics[intrinsic].overloads;
  const irv_type *overloads[IRV_MAX_OVERLOADS] = {type};
  for (size_t i = tests ? 0 : 1; letters[i]; i++)
    overloads[i] = overload_type(g, intrinsic, letters[i], type);
  irv_value *call = call_with_fuel(g, intrinsic, overloads, fuel);
  if (!irv_type_is_aggregate(call->type)) return call;
  // The other half of the pair is there for later code to use.
  if (irv_gen_percent(g, 25)) irv_gen_keep(g, irv_build_extract_value(g->body.at, call, !tests));
  return irv_gen_keep(g, irv_build_extract_value(g->body.at, call, tests));
}

irv_value *irv_gen_masked_division(irv_gen *g, const irv_type *type, unsigned fuel) {
  static const irv_intrinsic divisions[] = {IRV_INTRINSIC_MASKED_UDIV, IRV_INTRINSIC_MASKED_SDIV,
                                            IRV_INTRINSIC_MASKED_UREM, IRV_INTRINSIC_MASKED_SREM};
  irv_value *arguments[3] = {irv_gen_operand(g, type, irv_gen_share(g, &fuel), 10)};
  arguments[1] = g->careful || irv_gen_percent(g, 60) ? irv_gen_divisor(g, type)
                                                      : irv_gen_partner(g, arguments[0], 0, 20);
  arguments[2] = irv_gen_operand(g, irv_type_with_scalar(type, g->bool_type), fuel, 50);
  return irv_gen_emit_intrinsic(g, IRV_GEN_PICK(g, divisions), &type, arguments);
}

irv_value *irv_gen_reduction(irv_gen *g, const irv_type *type, unsigned fuel) {
  const irv_intrinsic intrinsic =
      irv_type_is_int(type) ? DRAW(g, int_reductions, type) : DRAW(g, float_reductions, type);
  if (intrinsic == IRV_NOT_INTRINSIC) return NULL;
  const irv_type *vector = irv_gen_vector_of(g, type);
  return call_with_fuel(g, intrinsic, &vector, fuel);
}
