// The other results that a target's fast-math flags and !fpmath allow. Each is that of a rewrite
// which the LangRef names, so a flag that the source lacks shows only where it could do harm.
#include "oracle/interp/choice.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"

// One lane of the op executing.
typedef struct rewriting {
  const irv_op *op;
  const irv_word *words;
  const irv_float_format *format;
  uint32_t lane;
  bool is_plain; // every number so far is ordinary and finite
} rewriting;

static uint64_t operand(rewriting *r, const irv_op *op, size_t index) {
  const irv_word *word = r->words + op->in[index] + r->lane;
  r->is_plain &= !word->state;
  return word->bits;
}

static uint64_t compute(rewriting *r, uint16_t code, uint64_t a, uint64_t b, uint64_t c) {
  irv_scalar_op op = r->op->scalar;
  op.code = code;
  op.arity = code == IRV_CALLING(FMA) ? 3 : 2;
  op.flags = 0;
  irv_word in[] = {{a}, {b}, {c}}, out = {0};
  irv_leeway leeway;
  irv_real_op(&op, (const irv_word *[]){in, in + 1, in + 2}, &out, &leeway);
  r->is_plain &= (out.bits & r->format->infinity) != r->format->infinity;
  return out.bits;
}

// Returns the op that gives operand `index`, if it is a `code` with `flag`. It dominates its user,
// so its own operands still hold what it was given.
static const irv_op *inner_op(const irv_machine *machine, const irv_op *op, size_t index,
                              irv_opcode code, irv_flags flag) {
  const irv_inst *inst = irv_as_inst(irv_operand(op->value, index));
  const irv_code *code_of_frame = machine->frame->code;
  if (!(op->rewrites & flag) || !inst || inst->op.code != code || !(inst->op.flags & flag))
    return NULL;
  return &code_of_frame->ops[inst->value.index - code_of_frame->function->num_arguments];
}

// Returns the result of some rewrite, or `usual` if none applies.
static uint64_t rewritten(const irv_machine *machine, rewriting *r, uint64_t usual) {
  const irv_op *op = r->op;
  const irv_opcode code = op->operation->code;
  for (size_t i = 0; i < 2; i++) {
    const uint64_t other = operand(r, op, 1 - i);
    const irv_op *inner = inner_op(machine, op, i, code, IRV_FLAG_REASSOC);
    if (inner && (code == IRV_OP_FADD || code == IRV_OP_FMUL))
      return compute(r, code, operand(r, inner, 0),
                     compute(r, code, operand(r, inner, 1), other, 0), 0);
    inner = inner_op(machine, op, i, IRV_OP_FMUL, IRV_FLAG_CONTRACT);
    if (inner && (code == IRV_OP_FADD || code == IRV_OP_FSUB)) {
      const uint64_t minus = code == IRV_OP_FSUB ? r->format->sign : 0;
      return compute(r, IRV_CALLING(FMA), operand(r, inner, 0) ^ (i ? minus : 0),
                     operand(r, inner, 1), other ^ (i ? 0 : minus));
    }
  }
  if (code == IRV_OP_FDIV && op->rewrites & IRV_FLAG_ARCP) {
    const uint64_t reciprocal =
        compute(r, code, irv_float_from_double(r->format, 1), operand(r, op, 1), 0);
    return compute(r, IRV_OP_FMUL, operand(r, op, 0), reciprocal, 0);
  }
  return (usual & ~r->format->sign) > op->ulps ? usual - op->ulps : usual;
}

void irv_approximate_function(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_float_format *format = irv_float_format_of(op->scalar.out);
  const uint16_t code = op->scalar.code;
  const bool is_approximable =
      (code >= IRV_CALLING(SQRT) && code <= IRV_CALLING(LOG10)) || code == IRV_CALLING(POW);
  if (!(op->rewrites & IRV_FLAG_AFN) || !format || !is_approximable) return;
  for (irv_word *out = words + op->out; out < words + op->out + op->num_words; out++) {
    const uint64_t exponent = out->bits & format->infinity;
    if (out->state & ~IRV_UNKNOWN_BITS || !exponent || exponent == format->infinity ||
        !irv_choose(machine, 2))
      continue;
    out->bits ^= format->quiet / 8;
    machine->run.rewritten = op;
  }
}

void irv_do_rewritable(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_do_lanes(machine, op, words);
  const irv_float_format *format = irv_float_format_of(op->scalar.out);
  if (op->from) irv_approximate_function(machine, op, words);
  if (!format || op->scalar.arity != 2 || op->from) return;
  for (uint32_t lane = 0; lane < op->num_words; lane++) {
    irv_word *out = words + op->out + lane;
    // Zeros and infinities are left alone, so that no sign or flag comes into it.
    const uint64_t size = out->bits & ~format->sign;
    rewriting r = {op, words, format, lane, !out->state && size > 1 && size < format->infinity};
    const uint64_t other = r.is_plain ? rewritten(machine, &r, out->bits) : 0;
    if (!r.is_plain || other == out->bits || !(other & ~format->sign) || !irv_choose(machine, 2))
      continue;
    out->bits = other;
    machine->run.rewritten = op;
  }
}
