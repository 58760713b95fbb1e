// The meaning of each arithmetic instruction and intrinsic, as steps.
#include "oracle/lanes/program.h"

#include "ir/core/call.h"

// An operation being built. Its operands are `a`, `b` and `c`, of `width` bits.
typedef struct builder {
  irv_lane_program *program;
  irv_flags flags;
  uint32_t width;
  irv_row a;
  irv_row b;
  irv_row c;
  irv_row poison;
} builder;

static irv_row emit(const builder *o, irv_lane_op op, irv_row a, irv_row b) {
  return irv_lane_emit(o->program, op, o->width, a, b);
}
static irv_row number(const builder *o, uint64_t value) {
  return irv_lane_const(o->program, value & irv_lane_mask(o->width));
}
static irv_row least(const builder *o) { return number(o, UINT64_C(1) << (o->width - 1)); }
static irv_row all_ones(const builder *o) { return number(o, UINT64_MAX); }
static irv_row is_negative(const builder *o, irv_row x) {
  return emit(o, IRV_LANE_SLT, x, IRV_ROW_FALSE);
}
static irv_row is_zero(const builder *o, irv_row x) {
  return emit(o, IRV_LANE_EQ, x, IRV_ROW_FALSE);
}
static irv_row differ(const builder *o, irv_row x, irv_row y) {
  return irv_lane_differ(o->program, x, y);
}
static irv_row choose(const builder *o, irv_row condition, irv_row x, irv_row y) {
  return irv_lane_select(o->program, condition, x, y);
}
static void poison_if(builder *o, irv_row condition) {
  o->poison = irv_lane_or(o->program, o->poison, condition);
}

// Returns the low `width` bits of `x`.
static irv_row cut(const builder *o, irv_row x, uint32_t width) {
  if (width == 64) return x;
  return irv_lane_emit(o->program, IRV_LANE_AND, 64, x,
                       irv_lane_const(o->program, irv_lane_mask(width)));
}

// Says whether `result`, from adding, subtracting, multiplying or shifting up, is not exact.
static irv_row overflows(const builder *o, irv_lane_op op, irv_row result, bool is_signed) {
  if (op == IRV_LANE_MUL)
    return emit(o, is_signed ? IRV_LANE_SMUL_OVERFLOWS : IRV_LANE_UMUL_OVERFLOWS, o->a, o->b);
  if (op == IRV_LANE_SHL)
    return differ(o, emit(o, is_signed ? IRV_LANE_ASHR : IRV_LANE_LSHR, result, o->b), o->a);
  const irv_lane_op less = is_signed ? IRV_LANE_SLT : IRV_LANE_ULT;
  const irv_row moved_back =
      op == IRV_LANE_ADD ? emit(o, less, result, o->a) : emit(o, less, o->a, result);
  return is_signed ? differ(o, moved_back, is_negative(o, o->b)) : moved_back;
}

static irv_row wrapping(builder *o, irv_lane_op op) {
  const irv_row result = emit(o, op, o->a, o->b);
  if (o->flags & IRV_FLAG_NUW) poison_if(o, overflows(o, op, result, false));
  if (o->flags & IRV_FLAG_NSW) poison_if(o, overflows(o, op, result, true));
  return result;
}

static void poison_if_shifted_out(builder *o) {
  poison_if(o, emit(o, IRV_LANE_ULT, number(o, o->width - 1), o->b));
}

static irv_row shift_down(builder *o, irv_lane_op op) {
  poison_if_shifted_out(o);
  const irv_row result = emit(o, op, o->a, o->b);
  if (o->flags & IRV_FLAG_EXACT) poison_if(o, differ(o, emit(o, IRV_LANE_SHL, result, o->b), o->a));
  return result;
}

static irv_row divide(builder *o, irv_lane_operation *operation, irv_opcode code) {
  irv_lane_program *p = o->program;
  const bool is_signed = code == IRV_OP_SDIV || code == IRV_OP_SREM;
  operation->undefined = irv_lane_or(p, operation->args[1].poison, is_zero(o, o->b));
  if (is_signed) {
    const irv_row may_be_least =
        irv_lane_or(p, operation->args[0].poison, emit(o, IRV_LANE_EQ, o->a, least(o)));
    const irv_row negates = emit(o, IRV_LANE_EQ, o->b, all_ones(o));
    operation->undefined =
        irv_lane_or(p, operation->undefined, irv_lane_and(p, may_be_least, negates));
  }
  const irv_row quotient = emit(o, is_signed ? IRV_LANE_SDIV : IRV_LANE_UDIV, o->a, o->b);
  if (code == IRV_OP_UREM || code == IRV_OP_SREM)
    return emit(o, IRV_LANE_SUB, o->a, emit(o, IRV_LANE_MUL, quotient, o->b));
  if (o->flags & IRV_FLAG_EXACT)
    poison_if(o, differ(o, emit(o, IRV_LANE_MUL, quotient, o->b), o->a));
  return quotient;
}

static irv_row compare(builder *o, irv_predicate predicate) {
  if (o->flags & IRV_FLAG_SAMESIGN) poison_if(o, is_negative(o, emit(o, IRV_LANE_XOR, o->a, o->b)));
  const irv_lane_op less = irv_predicate_is_signed(predicate) ? IRV_LANE_SLT : IRV_LANE_ULT;
  switch (predicate) {
  case IRV_ICMP_EQ: return emit(o, IRV_LANE_EQ, o->a, o->b);
  case IRV_ICMP_NE: return differ(o, o->a, o->b);
  case IRV_ICMP_ULT:
  case IRV_ICMP_SLT: return emit(o, less, o->a, o->b);
  case IRV_ICMP_UGT:
  case IRV_ICMP_SGT: return emit(o, less, o->b, o->a);
  case IRV_ICMP_ULE:
  case IRV_ICMP_SLE: return irv_lane_not(o->program, emit(o, less, o->b, o->a));
  default: return irv_lane_not(o->program, emit(o, less, o->a, o->b));
  }
}

static irv_row truncate(builder *o, uint32_t width) {
  const irv_row result = cut(o, o->a, width);
  if (o->flags & IRV_FLAG_NUW) poison_if(o, differ(o, result, o->a));
  if (o->flags & IRV_FLAG_NSW) {
    const irv_row extended = irv_lane_emit(o->program, IRV_LANE_SEXT, width, result, 0);
    poison_if(o, differ(o, cut(o, extended, o->width), o->a));
  }
  return result;
}

static bool instruction(builder *o, irv_lane_operation *operation, irv_row *bits) {
  const irv_inst *inst = operation->inst;
  switch (inst->op.code) {
  case IRV_OP_ADD: *bits = wrapping(o, IRV_LANE_ADD); break;
  case IRV_OP_SUB: *bits = wrapping(o, IRV_LANE_SUB); break;
  case IRV_OP_MUL: *bits = wrapping(o, IRV_LANE_MUL); break;
  case IRV_OP_SHL:
    poison_if_shifted_out(o);
    *bits = wrapping(o, IRV_LANE_SHL);
    break;
  case IRV_OP_LSHR: *bits = shift_down(o, IRV_LANE_LSHR); break;
  case IRV_OP_ASHR: *bits = shift_down(o, IRV_LANE_ASHR); break;
  case IRV_OP_UDIV:
  case IRV_OP_SDIV:
  case IRV_OP_UREM:
  case IRV_OP_SREM: *bits = divide(o, operation, inst->op.code); break;
  case IRV_OP_AND: *bits = emit(o, IRV_LANE_AND, o->a, o->b); break;
  case IRV_OP_XOR: *bits = emit(o, IRV_LANE_XOR, o->a, o->b); break;
  case IRV_OP_OR:
    if (o->flags & IRV_FLAG_DISJOINT)
      poison_if(o, differ(o, emit(o, IRV_LANE_AND, o->a, o->b), IRV_ROW_FALSE));
    *bits = emit(o, IRV_LANE_OR, o->a, o->b);
    break;
  case IRV_OP_ICMP: *bits = compare(o, inst->op.predicate); break;
  case IRV_OP_TRUNC: *bits = truncate(o, inst->value.type->bits); break;
  case IRV_OP_SEXT: *bits = cut(o, emit(o, IRV_LANE_SEXT, o->a, 0), inst->value.type->bits); break;
  case IRV_OP_ZEXT:
  case IRV_OP_BITCAST:
    if (o->flags & IRV_FLAG_NNEG) poison_if(o, is_negative(o, o->a));
    *bits = o->a;
    break;
  default: return false;
  }
  return true;
}

static irv_row extreme(const builder *o, irv_lane_op less, bool greatest) {
  return choose(o, emit(o, less, o->a, o->b), greatest ? o->b : o->a, greatest ? o->a : o->b);
}

static irv_row saturating(builder *o, irv_lane_op op, bool is_signed) {
  if (op == IRV_LANE_SHL) poison_if_shifted_out(o);
  const irv_row result = emit(o, op, o->a, o->b);
  irv_row limit = op == IRV_LANE_SUB ? IRV_ROW_FALSE : all_ones(o);
  // A signed result leaves the range on the side of the first operand.
  if (is_signed) {
    const irv_row greatest = number(o, irv_lane_mask(o->width) >> 1);
    limit = emit(o, IRV_LANE_ADD, greatest, is_negative(o, o->a));
  }
  return choose(o, overflows(o, op, result, is_signed), limit, result);
}

static irv_row with_overflow(const builder *o, irv_lane_operation *operation, irv_lane_op op,
                             bool is_signed) {
  const irv_row result = emit(o, op, o->a, o->b);
  operation->result[1] = (irv_lane_value){overflows(o, op, result, is_signed), o->poison};
  return result;
}

static irv_row reversed(const builder *o, bool bits_too) {
  const irv_row bytes = emit(o, IRV_LANE_REVERSE_BYTES, o->a, 0);
  const irv_row all = bits_too ? emit(o, IRV_LANE_REVERSE_BITS, bytes, 0) : bytes;
  return emit(o, IRV_LANE_LSHR, all, irv_lane_const(o->program, 64 - o->width));
}

static irv_row trailing_zeros(builder *o, irv_row x) {
  poison_if(o, irv_lane_and(o->program, o->b, is_zero(o, x)));
  const irv_row below = emit(o, IRV_LANE_SUB, x, IRV_ROW_TRUE);
  const irv_row unset = emit(o, IRV_LANE_XOR, x, all_ones(o));
  return emit(o, IRV_LANE_CTPOP, emit(o, IRV_LANE_AND, below, unset), 0);
}

static irv_row funnel(const builder *o, bool left) {
  const irv_row width = number(o, o->width);
  const irv_row turns = emit(o, IRV_LANE_UDIV, o->c, width);
  const irv_row amount = emit(o, IRV_LANE_SUB, o->c, emit(o, IRV_LANE_MUL, turns, width));
  const irv_row rest = emit(o, IRV_LANE_SUB, width, amount);
  const irv_row high = emit(o, IRV_LANE_SHL, o->a, left ? amount : rest);
  const irv_row both =
      emit(o, IRV_LANE_OR, high, emit(o, IRV_LANE_LSHR, o->b, left ? rest : amount));
  return choose(o, is_zero(o, amount), left ? o->a : o->b, both);
}

static irv_row three_way(const builder *o, irv_lane_op less, uint32_t width) {
  const irv_row above = emit(o, less, o->b, o->a);
  return irv_lane_emit(o->program, IRV_LANE_SUB, width, above, emit(o, less, o->a, o->b));
}

static irv_row magnitude(builder *o) {
  poison_if(o, irv_lane_and(o->program, o->b, emit(o, IRV_LANE_EQ, o->a, least(o))));
  const irv_row negated = emit(o, IRV_LANE_SUB, IRV_ROW_FALSE, o->a);
  return choose(o, is_negative(o, o->a), negated, o->a);
}

static bool intrinsic(builder *o, irv_lane_operation *op, irv_row *bits) {
  const uint32_t result_width = op->inst->value.type->bits;
  switch (irv_inst_intrinsic(op->inst)) {
  case IRV_INTRINSIC_ABS: *bits = magnitude(o); break;
  case IRV_INTRINSIC_CTLZ: *bits = trailing_zeros(o, reversed(o, true)); break;
  case IRV_INTRINSIC_CTTZ: *bits = trailing_zeros(o, o->a); break;
  case IRV_INTRINSIC_CTPOP: *bits = emit(o, IRV_LANE_CTPOP, o->a, 0); break;
  case IRV_INTRINSIC_BSWAP: *bits = reversed(o, false); break;
  case IRV_INTRINSIC_BITREVERSE: *bits = reversed(o, true); break;
  case IRV_INTRINSIC_SMAX: *bits = extreme(o, IRV_LANE_SLT, true); break;
  case IRV_INTRINSIC_SMIN: *bits = extreme(o, IRV_LANE_SLT, false); break;
  case IRV_INTRINSIC_UMAX: *bits = extreme(o, IRV_LANE_ULT, true); break;
  case IRV_INTRINSIC_UMIN: *bits = extreme(o, IRV_LANE_ULT, false); break;
  case IRV_INTRINSIC_SADD_SAT: *bits = saturating(o, IRV_LANE_ADD, true); break;
  case IRV_INTRINSIC_UADD_SAT: *bits = saturating(o, IRV_LANE_ADD, false); break;
  case IRV_INTRINSIC_SSUB_SAT: *bits = saturating(o, IRV_LANE_SUB, true); break;
  case IRV_INTRINSIC_USUB_SAT: *bits = saturating(o, IRV_LANE_SUB, false); break;
  case IRV_INTRINSIC_SSHL_SAT: *bits = saturating(o, IRV_LANE_SHL, true); break;
  case IRV_INTRINSIC_USHL_SAT: *bits = saturating(o, IRV_LANE_SHL, false); break;
  case IRV_INTRINSIC_SADD_WITH_OVERFLOW: *bits = with_overflow(o, op, IRV_LANE_ADD, true); break;
  case IRV_INTRINSIC_UADD_WITH_OVERFLOW: *bits = with_overflow(o, op, IRV_LANE_ADD, false); break;
  case IRV_INTRINSIC_SSUB_WITH_OVERFLOW: *bits = with_overflow(o, op, IRV_LANE_SUB, true); break;
  case IRV_INTRINSIC_USUB_WITH_OVERFLOW: *bits = with_overflow(o, op, IRV_LANE_SUB, false); break;
  case IRV_INTRINSIC_SMUL_WITH_OVERFLOW: *bits = with_overflow(o, op, IRV_LANE_MUL, true); break;
  case IRV_INTRINSIC_UMUL_WITH_OVERFLOW: *bits = with_overflow(o, op, IRV_LANE_MUL, false); break;
  case IRV_INTRINSIC_FSHL: *bits = funnel(o, true); break;
  case IRV_INTRINSIC_FSHR: *bits = funnel(o, false); break;
  case IRV_INTRINSIC_SCMP: *bits = three_way(o, IRV_LANE_SLT, result_width); break;
  case IRV_INTRINSIC_UCMP: *bits = three_way(o, IRV_LANE_ULT, result_width); break;
  case IRV_INTRINSIC_ASSUME:
    op->undefined = irv_lane_or(o->program, o->poison, irv_lane_not(o->program, o->a));
    break;
  default: return false;
  }
  return true;
}

bool irv_lane_compute(irv_lane_program *program, irv_lane_operation *operation) {
  const irv_inst *inst = operation->inst;
  const irv_lane_value *args = operation->args;
  const irv_type *type = irv_inst_operand(inst, 0)->type;
  if (!irv_type_is_int(type)) return false;
  builder o = {program, inst->op.flags, type->bits, args[0].bits, args[1].bits, args[2].bits};
  for (size_t i = 0; i < IRV_COUNT_OF(operation->args); i++) poison_if(&o, args[i].poison);
  irv_row bits = IRV_ROW_FALSE;
  const bool known = inst->op.code == IRV_OP_CALL ? intrinsic(&o, operation, &bits)
                                                  : instruction(&o, operation, &bits);
  operation->result[0] = (irv_lane_value){bits, o.poison};
  return known;
}
