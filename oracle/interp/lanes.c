// Arithmetic, lane by lane.
#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/wide_real.h"

irv_yield irv_compute(const irv_scalar_op *op, const irv_word *const *in, irv_word *out,
                      irv_leeway *leeway) {
  if (!irv_is_integer_op(op)) return irv_real_op(op, in, out, leeway);
  leeway->count = 0;
  leeway->any_nan = leeway->any_bits = false;
  leeway->inexact = 0;
  if (op->in_bits > 64 || op->out_bits > 64) return irv_wide_op(op, in, out);
  return irv_integer_op(op, in[0]->bits, op->arity > 1 ? in[1]->bits : 0,
                        op->arity > 2 ? in[2]->bits : 0, &out->bits);
}

static const char *poison_cause(const irv_scalar_op *op) {
  switch (op->code) {
  case IRV_OP_SHL:
  case IRV_OP_LSHR:
  case IRV_OP_ASHR:
    if (op->flags) return "the shift is too far, or breaks its flag";
    // fall through
  case IRV_CALLING(SSHL_SAT):
  case IRV_CALLING(USHL_SAT): return "the shift is too far";
  case IRV_OP_FPTOSI:
  case IRV_OP_FPTOUI: return "the number does not fit";
  case IRV_CALLING(ABS): return "its operand is the least integer";
  case IRV_CALLING(CTLZ):
  case IRV_CALLING(CTTZ): return "its operand is zero";
  default: break;
  }
  if (op->flags & IRV_FLAGS_WRAP) return "it overflows";
  if (op->flags & IRV_FLAG_EXACT) return "it leaves a remainder";
  if (op->flags & IRV_FLAG_DISJOINT) return "its operands share a bit";
  if (op->flags & IRV_FLAG_NNEG) return "its operand is negative";
  if (op->flags & IRV_FLAG_SAMESIGN) return "the signs differ";
  return "it meets a NaN or infinity that its flags rule out";
}

void irv_yield_failure(irv_machine *machine, const irv_scalar_op *op, irv_yield yield,
                       irv_word *out) {
  if (yield == IRV_YIELD_UB) {
    const bool is_signed = op->code == IRV_OP_SDIV || op->code == IRV_OP_SREM;
    irv_undefined(machine, is_signed ? "division by zero, or of the least integer by -1"
                                     : "division by zero");
  }
  irv_make_poison(machine, out, irv_scalar_words(op->out), poison_cause(op));
}

static bool divides(const irv_scalar_op *op) {
  return op->code >= IRV_OP_UDIV && op->code <= IRV_OP_SREM;
}

// A poison dividend may be the least integer, so the divisor can still make the division undefined.
static void divide_poison(irv_machine *machine, const irv_scalar_op *op, const irv_word *divisor,
                          irv_word *out, uint32_t lane) {
  const uint32_t per_scalar = irv_scalar_words(op->out);
  irv_word *least = IRV_NEW_ARRAY(irv_word, per_scalar);
  least[per_scalar - 1].bits = UINT64_C(1) << (op->in_bits - 1) % 64;
  irv_evaluate(machine, op, (const irv_word *[]){least, divisor}, out, lane);
  free(least);
}

void irv_evaluate(irv_machine *machine, const irv_scalar_op *op, const irv_word *const *in,
                  irv_word *out, uint32_t lane) {
  const uint32_t per_scalar = irv_scalar_words(op->out);
  const irv_word *poison = NULL;
  uint8_t states = 0;
  for (size_t i = op->arity; i-- > 0;) {
    states |= in[i]->state;
    if (in[i]->state & IRV_POISON) poison = in[i];
  }
  if (poison) {
    const irv_word result = *poison;
    if (divides(op) && in[1]->state & IRV_POISON)
      irv_require_defined(machine, in[1], "division by poison");
    else if (divides(op))
      divide_poison(machine, op, in[1], out, lane);
    for (size_t i = 0; i < per_scalar; i++) out[i] = result;
    return;
  }
  if (irv_has_wide_real(op)) {
    irv_evaluate_wide_real(machine, op, in, out);
    return;
  }
  if (states) {
    if (states & IRV_IS_ADDRESS && irv_evaluate_on_addresses(machine, op, in, out)) return;
    irv_evaluate_unknown_bits(machine, op, in, out, lane);
    if (per_scalar == 1) irv_split_on_few_bits(machine, out);
    return;
  }
  irv_leeway leeway;
  const irv_yield yield = irv_compute(op, in, out, &leeway);
  for (size_t i = 0; i < per_scalar; i++) out[i] = (irv_word){.bits = out[i].bits};
  if (per_scalar > 1) machine->run.steps += (uint64_t)per_scalar * per_scalar / 16 + 4;
  if (yield != IRV_YIELD_VALUE)
    irv_yield_failure(machine, op, yield, out);
  else if (leeway.count > 1 || leeway.inexact || leeway.any_bits)
    irv_choose_result(machine, op, &leeway, out, lane);
}

static irv_word *each_lane(irv_machine *machine, const irv_op *op, const irv_scalar_op *scalar,
                           const irv_word *words, irv_word *out) {
  const irv_word *in[IRV_MAX_ARITY];
  uint32_t strides[IRV_MAX_ARITY];
  for (size_t i = 0; i < scalar->arity; i++) {
    in[i] = words + op->in[i];
    strides[i] = irv_type_is_vector(irv_op_type(op, i)) ? irv_scalar_words(scalar->in[i]) : 0;
  }
  const uint32_t lanes = irv_lanes_of(irv_op_type(op, 0));
  for (uint32_t lane = 0; lane < lanes; lane++, out += irv_scalar_words(scalar->out)) {
    irv_evaluate(machine, scalar, in, out, lane);
    for (size_t i = 0; i < scalar->arity; i++) in[i] += strides[i];
  }
  machine->run.steps += lanes - 1;
  return out;
}

// Both members of the result must come of the same values of any undef operand.
static void do_pair(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_scalar_op second = op->scalar;
  second.part = 1;
  second.out = irv_type_scalar(op->value->type->members[1]);
  second.out_bits = second.out->bits;
  const irv_rng before = machine->run.rng;
  irv_word *rest = each_lane(machine, op, &op->scalar, words, words + op->out);
  machine->run.rng = before;
  each_lane(machine, op, &second, words, rest);
  irv_tie_words(op->value->type, words + op->out);
}

void irv_do_lanes(irv_machine *machine, const irv_op *op, irv_word *words) {
  if (op->value->type->kind == IRV_TYPE_STRUCT)
    do_pair(machine, op, words);
  else
    each_lane(machine, op, &op->scalar, words, words + op->out);
}

// Says whether an operation on ordinary numbers has to round, or is invalid.
static bool raises_exception(irv_scalar_op scalar, const irv_word *a, const irv_word *b) {
  const irv_float_format *format = irv_float_format_of(scalar.out);
  if (a->state || b->state || irv_float_is_nan(format, a->bits) ||
      irv_float_is_nan(format, b->bits))
    return false;
  irv_word results[2];
  irv_leeway leeway;
  for (size_t i = 0; i < IRV_COUNT_OF(results); i++) {
    scalar.rounding = i ? IRV_ROUND_UP : IRV_ROUND_DOWN;
    if (irv_real_op(&scalar, (const irv_word *[]){a, b}, &results[i], &leeway) != IRV_YIELD_VALUE)
      return false;
  }
  return (results[0].bits ^ results[1].bits) & ~format->sign ||
         irv_float_is_nan(format, results->bits);
}

// Of the exceptions, a run keeps only whether a strict operation has raised any.
void irv_do_constrained(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_scalar_op scalar = op->scalar;
  if (scalar.rounding == IRV_ROUND_DYNAMIC) scalar.rounding = machine->run.rounding;
  // Naming a mode promises that it is the dynamic one.
  if (scalar.rounding != machine->run.rounding) irv_approximate(machine, IRV_APPROX_ROUNDING_MODE);
  machine->run.lenient = true;
  for (uint32_t lane = 0; scalar.immediate && lane < op->num_words; lane++)
    machine->run.raised_exception |=
        raises_exception(scalar, words + op->in[0] + lane, words + op->in[scalar.arity - 1] + lane);
  each_lane(machine, op, &scalar, words, words + op->out);
}

void irv_do_set_rounding(irv_machine *machine, const irv_op *op, irv_word *words) {
  static const irv_rounding modes[] = {IRV_ROUND_TO_ZERO, IRV_ROUND_NEAREST, IRV_ROUND_UP,
                                       IRV_ROUND_DOWN};
  const irv_word *mode = words + op->in[0];
  machine->run.lenient = true;
  if (mode->state || mode->bits >= IRV_COUNT_OF(modes))
    irv_stop(machine, IRV_END_UNSUPPORTED, "this mode of llvm.set.rounding");
  else
    machine->run.rounding = modes[mode->bits];
}

void irv_do_saturating_shift(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *count = words + op->in[1];
  const uint32_t bits = op->scalar.in_bits;
  if (count->state) irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
  const irv_word amount = {.bits = IRV_MIN(count->bits, bits - 1)};
  for (uint32_t lane = 0; lane < op->num_words; lane++) {
    irv_word *out = words + op->out + lane;
    irv_evaluate(machine, &op->scalar, (const irv_word *[]){words + op->in[0] + lane, &amount}, out,
                 lane);
    if (count->bits >= bits && op->scalar.code != IRV_OP_ASHR && !(out->state & IRV_POISON))
      *out = (irv_word){0};
  }
}

void irv_do_reduce(irv_machine *machine, const irv_op *op, irv_word *words) {
  const bool has_start = op->scalar.code == IRV_OP_FADD || op->scalar.code == IRV_OP_FMUL;
  const uint32_t per_scalar = op->num_words, lanes = irv_lanes_of(irv_op_type(op, has_start));
  const irv_word *vector = words + op->in[has_start];
  irv_word *total = words + op->in[0], *out = words + op->out; // the call's own copy
  // Fixed choices name an instruction's operands and result, which these steps are not.
  const bool checked = machine->policy.checked;
  machine->policy.checked = false;
  const irv_float_format *format = has_start ? NULL : irv_float_format_of(op->scalar.out);
  for (size_t lane = 0; format && lane < lanes; lane++)
    if (irv_float_class(format, vector[lane].bits) == IRV_FP_SNAN)
      irv_approximate(machine, IRV_APPROX_SIGNALLING_REDUCTION);
  irv_copy_words(out, total, per_scalar);
  if (lanes == 1 && !has_start && irv_type_is_float(op->scalar.out))
    irv_evaluate(machine, &op->scalar, (const irv_word *[]){total, total}, out, 0);
  // A reassoc that the source nowhere has lets the target take the lanes in another order.
  const bool is_reversed = has_start && op->rewrites & IRV_FLAG_REASSOC &&
                           !(machine->program->source->features & IRV_HAS_REWRITES) &&
                           irv_choose(machine, 2);
  if (is_reversed) machine->run.rewritten = op;
  for (size_t i = !has_start; i < lanes; i++) {
    const irv_word *lane = vector + (is_reversed ? lanes - 1 - i : i) * per_scalar;
    irv_evaluate(machine, &op->scalar, (const irv_word *[]){total, lane}, out, 0);
    irv_copy_words(total, out, per_scalar);
  }
  machine->policy.checked = checked;
  machine->run.steps += lanes;
}

void irv_apply_fast_math(irv_machine *machine, const irv_op *op, irv_word *result) {
  const irv_flags flags = op->operation->flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF | IRV_FLAG_NSZ);
  if (!flags || !op->num_words) return;
  const irv_type *type = irv_scalar_at(op->value->type, 0);
  if (!irv_float_format_of(type)) {
    irv_stop(machine, IRV_END_UNSUPPORTED, irv_type_kind_spelling(type->kind));
    return;
  }
  irv_scalar_op identity = irv_plan_scalar(machine->program, IRV_OP_PHI, type, 1);
  identity.flags = flags;
  for (uint32_t lane = 0; lane < op->num_words; lane++) {
    const irv_word before = result[lane];
    irv_evaluate(machine, &identity, (const irv_word *[]){&before}, &result[lane], lane);
  }
}
