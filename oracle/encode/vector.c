// Operations that move lanes and fields about, and reductions.
#include "ir/core/constant_query.h"
#include "oracle/encode/problem.h"

// Returns the lane that holds the `rank`th lowest bits when a vector is packed.
static uint32_t lane_by_rank(const irv_side *side, uint32_t count, uint32_t rank) {
  return side->problem->layout->big_endian ? count - 1 - rank : rank;
}

void irv_enc_pack(const irv_side *side, irv_syms value, irv_term *bits, irv_term *poison) {
  for (uint32_t rank = 0; rank < value.count; rank++) {
    const irv_sym lane = value.at[lane_by_rank(side, value.count, rank)];
    const irv_term mask = irv_bv_sext(lane.poison, lane.bits->width);
    *bits = rank ? irv_bv_concat(lane.bits, *bits) : lane.bits;
    *poison = rank ? irv_bv_concat(mask, *poison) : mask;
  }
}

irv_syms irv_enc_unpack(irv_side *side, const irv_type *type, irv_term bits, irv_term poison) {
  const irv_syms value = irv_enc_blank(side, type);
  const irv_type *scalar = irv_type_scalar(type);
  for (uint32_t rank = 0; rank < value.count; rank++) {
    const uint32_t low = rank * scalar->bits;
    value.at[lane_by_rank(side, value.count, rank)] =
        irv_enc_scalar(side, scalar, irv_bv_extract(bits, low, scalar->bits),
                       is_nonzero(irv_bv_extract(poison, low, scalar->bits)));
  }
  return value;
}

static irv_syms bit_cast(irv_side *side, const irv_type *type, irv_syms value) {
  if (value.at->type == irv_type_scalar(type)) return value;
  const irv_syms result = irv_enc_blank(side, type);
  const uint32_t from = value.at->bits->width, to = result.at->bits->width;
  for (uint32_t rank = 0; rank < result.count; rank++) {
    irv_term bits = NULL, poison = side->no;
    for (uint32_t low = rank * to, end = low + to; low < end;) {
      const irv_sym part = value.at[lane_by_rank(side, value.count, low / from)];
      const uint32_t width = IRV_MIN(from - low % from, end - low);
      const irv_term piece = irv_bv_extract(part.bits, low % from, width);
      bits = bits ? irv_bv_concat(piece, bits) : piece;
      poison = either(poison, part.poison);
      low += width;
    }
    result.at[lane_by_rank(side, result.count, rank)] =
        irv_enc_scalar(side, result.at->type, bits, poison);
  }
  return result;
}

static irv_term is_lane(irv_term index, uint32_t lane) {
  return index->width < 32 && lane >> index->width ? irv_bv_bool(index->graph, false)
                                                   : is_number(index, lane);
}

static irv_term is_bad_index(irv_sym index, uint32_t count) {
  return either(index.poison, irv_bv_not(is_below(index.bits, count)));
}

static irv_syms extract_element(irv_side *side, irv_syms vector, irv_sym index) {
  irv_sym element = vector.at[0];
  for (uint32_t lane = 1; lane < vector.count; lane++)
    element = irv_enc_pick(is_lane(index.bits, lane), vector.at[lane], element);
  element.poison = either(element.poison, is_bad_index(index, vector.count));
  return irv_enc_single(side, element);
}

static irv_syms insert_element(irv_side *side, irv_syms vector, irv_sym element, irv_sym index) {
  vector = irv_enc_copy(side, vector);
  for (uint32_t lane = 0; lane < vector.count; lane++) {
    irv_sym *slot = &vector.at[lane];
    *slot = irv_enc_pick(is_lane(index.bits, lane), element, *slot);
    slot->poison = either(slot->poison, is_bad_index(index, vector.count));
  }
  return vector;
}

static irv_syms shuffle(irv_side *side, const irv_step *step) {
  const irv_syms result = irv_enc_blank(side, step->type);
  const uint32_t count = step->operands[0].count;
  bool *used = IRV_ENC_NEW(side, bool, 2 * count);
  const irv_value *mask = irv_operand(step->user, 2);
  for (uint32_t lane = 0; lane < result.count; lane++) {
    irv_sym *slot = &result.at[lane];
    uint64_t index = 0;
    if (irv_const_to_uint(irv_const_element(mask, lane), &index)) {
      // A lane that is taken twice is used twice.
      const irv_syms taken = {&step->operands[index / count].at[index % count], 1};
      *slot = (used[index] ? irv_enc_renew(side, taken, false) : taken).at[0];
      used[index] = true;
    } else if (side->problem->rules.undef_mask_gives_undef) {
      *slot = irv_enc_scalar(side, slot->type, irv_enc_undef(side, slot->bits), side->no);
    }
  }
  return result;
}

static uint32_t first_scalar_at(const irv_type *type, const irv_indices *path) {
  uint32_t first = 0;
  for (uint32_t depth = 0; depth < path->count; depth++) {
    for (uint64_t i = 0; i < path->items[depth]; i++)
      first += irv_enc_count(irv_type_member(type, i));
    type = irv_type_member(type, path->items[depth]);
  }
  return first;
}

static irv_syms with_part(irv_side *side, irv_syms whole, uint64_t first, irv_syms part) {
  whole = irv_enc_copy(side, whole);
  for (uint32_t i = 0; i < part.count && first + i < whole.count; i++)
    whole.at[first + i] = part.at[i];
  return whole;
}

irv_syms irv_enc_rearrange(irv_side *side, const irv_step *step) {
  const irv_syms *in = step->operands;
  switch (step->op->code) {
  case IRV_OP_BITCAST: return bit_cast(side, step->type, in[0]);
  case IRV_OP_EXTRACTELEMENT: return extract_element(side, in[0], in[1].at[0]);
  case IRV_OP_INSERTELEMENT: return insert_element(side, in[0], in[1].at[0], in[2].at[0]);
  case IRV_OP_SHUFFLEVECTOR: return shuffle(side, step);
  default: break;
  }
  const uint32_t first = first_scalar_at(irv_operand(step->user, 0)->type, step->op->indices);
  if (step->op->code == IRV_OP_INSERTVALUE) return with_part(side, in[0], first, in[1]);
  return (irv_syms){in[0].at + first, irv_enc_count(step->type)};
}

// What each reduction folds with: an intrinsic, or else an opcode.
typedef struct reduction {
  irv_intrinsic whole;
  irv_intrinsic intrinsic;
  irv_opcode code;
} reduction;

static const reduction reductions[] = {
    {IRV_INTRINSIC_VECTOR_REDUCE_ADD, .code = IRV_OP_ADD},
    {IRV_INTRINSIC_VECTOR_REDUCE_MUL, .code = IRV_OP_MUL},
    {IRV_INTRINSIC_VECTOR_REDUCE_AND, .code = IRV_OP_AND},
    {IRV_INTRINSIC_VECTOR_REDUCE_OR, .code = IRV_OP_OR},
    {IRV_INTRINSIC_VECTOR_REDUCE_XOR, .code = IRV_OP_XOR},
    {IRV_INTRINSIC_VECTOR_REDUCE_FADD, .code = IRV_OP_FADD},
    {IRV_INTRINSIC_VECTOR_REDUCE_FMUL, .code = IRV_OP_FMUL},
    {IRV_INTRINSIC_VECTOR_REDUCE_SMAX, IRV_INTRINSIC_SMAX},
    {IRV_INTRINSIC_VECTOR_REDUCE_SMIN, IRV_INTRINSIC_SMIN},
    {IRV_INTRINSIC_VECTOR_REDUCE_UMAX, IRV_INTRINSIC_UMAX},
    {IRV_INTRINSIC_VECTOR_REDUCE_UMIN, IRV_INTRINSIC_UMIN},
    {IRV_INTRINSIC_VECTOR_REDUCE_FMAX, IRV_INTRINSIC_MAXNUM},
    {IRV_INTRINSIC_VECTOR_REDUCE_FMIN, IRV_INTRINSIC_MINNUM},
    {IRV_INTRINSIC_VECTOR_REDUCE_FMAXIMUM, IRV_INTRINSIC_MAXIMUM},
    {IRV_INTRINSIC_VECTOR_REDUCE_FMINIMUM, IRV_INTRINSIC_MINIMUM},
};

static irv_sym reduce(irv_side *side, const reduction *how, const irv_step *step) {
  const bool has_start = how->code == IRV_OP_FADD || how->code == IRV_OP_FMUL;
  const irv_syms vector = step->operands[has_start];
  const irv_operation op = {.code = how->code,
                            .flags = irv_type_is_float(step->type) ? step->op->flags : 0};
  irv_sym total[2] = {step->operands[0].at[0]};
  if (!has_start && vector.count == 1) return irv_enc_fast_math(side, op.flags, *total);
  for (uint32_t lane = !has_start; lane < vector.count; lane++) {
    const irv_sym in[4] = {*total, vector.at[lane]};
    if (how->intrinsic && total->number)
      irv_enc_float_intrinsic(side, how->intrinsic, op.flags, in, total);
    else if (how->intrinsic)
      irv_enc_integer_intrinsic(how->intrinsic, in, total);
    else
      *total = irv_enc_arithmetic(side, &op, step->type, in);
  }
  return *total;
}

static irv_sym active_lane(irv_side *side, const irv_type *type, const irv_syms *in,
                           uint32_t lane) {
  const irv_sym base = in[0].at[0], limit = in[1].at[0];
  const uint32_t width = base.bits->width + 32;
  const irv_term active =
      irv_bv_ult(plus(irv_bv_zext(base.bits, width), lane), irv_bv_zext(limit.bits, width));
  return irv_enc_scalar(side, type, active, either(base.poison, limit.poison));
}

bool irv_enc_vector_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step,
                              irv_syms *result) {
  const irv_syms *in = step->operands;
  for (size_t i = 0; i < IRV_COUNT_OF(reductions); i++) {
    if (reductions[i].whole != intrinsic) continue;
    *result = irv_enc_single(side, reduce(side, &reductions[i], step));
    return true;
  }
  if (intrinsic == IRV_INTRINSIC_VECTOR_INSERT) {
    *result = with_part(side, in[0], irv_term_uint(in[2].at->bits), in[1]);
    return true;
  }
  if (intrinsic < IRV_INTRINSIC_VECTOR_REVERSE || intrinsic > IRV_INTRINSIC_GET_ACTIVE_LANE_MASK ||
      intrinsic == IRV_INTRINSIC_VSCALE)
    return false;
  *result = irv_enc_blank(side, step->type);
  for (uint32_t lane = 0; lane < result->count; lane++) {
    irv_sym *slot = &result->at[lane];
    if (intrinsic == IRV_INTRINSIC_VECTOR_REVERSE) {
      *slot = in[0].at[result->count - 1 - lane];
    } else if (intrinsic == IRV_INTRINSIC_VECTOR_EXTRACT) {
      const uint64_t index = irv_term_uint(in[1].at->bits) + lane;
      if (index < in[0].count) *slot = in[0].at[index];
    } else if (intrinsic == IRV_INTRINSIC_STEPVECTOR) {
      *slot = irv_enc_scalar(side, slot->type, number_like(slot->bits, lane), side->no);
    } else {
      *slot = active_lane(side, slot->type, in, lane);
    }
  }
  return true;
}
