#include "generator/engine/chains.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"

// An operation with two operands.
typedef struct step {
  irv_opcode code;
  irv_intrinsic intrinsic; // if `code` is a call
  irv_flags flags;
  irv_value *operand;
} step;

static step draw_step(irv_gen *g, const irv_type *type) {
  if (irv_gen_maybe(g, IRV_GEN_INTRINSICS, 25)) {
    const irv_intrinsic model =
        irv_type_is_int_like(type) ? IRV_INTRINSIC_SMAX : IRV_INTRINSIC_MAXNUM;
    return (step){IRV_OP_CALL,
                  irv_gen_percent(g, 15) ? model : irv_gen_sibling_intrinsic(g, model, type)};
  }
  const irv_opcode code = irv_gen_binary_opcode(g, type, false);
  return (step){code, .flags = irv_gen_flags(g, code, type)};
}

static irv_value *draw_operand(irv_gen *g, const step *now, const step *before,
                               const irv_type *type) {
  const unsigned special = IRV_TRAIT_DIVIDES | IRV_TRAIT_SHIFTS;
  const unsigned traits = irv_opcodes[now->code].traits & special;
  const bool suits = before && (!traits || traits == (irv_opcodes[before->code].traits & special));
  if (suits && irv_gen_percent(g, traits == IRV_TRAIT_SHIFTS ? 40 : 20)) return before->operand;
  if (!g->careful && irv_gen_percent(g, 15)) return irv_gen_value(g, type, 0);
  if (traits == IRV_TRAIT_DIVIDES) return irv_gen_divisor(g, type);
  return traits ? irv_gen_amount(g, type) : irv_gen_constant(g, type);
}

static irv_value *take_step(irv_gen *g, const step *now, irv_value *value) {
  irv_value *operands[] = {value, now->operand};
  if (now->code == IRV_OP_CALL)
    return irv_gen_emit_intrinsic(g, now->intrinsic, &value->type, operands);
  const bool reversed =
      (now->code == IRV_OP_SUB || now->code == IRV_OP_FSUB || now->code == IRV_OP_FDIV) &&
      irv_gen_percent(g, 45);
  return irv_gen_keep(g, irv_build_binary(g->body.at, now->code, now->flags, operands[reversed],
                                          operands[!reversed]));
}

irv_value *irv_gen_chain(irv_gen *g, const irv_type *type, unsigned fuel) {
  const unsigned length = fuel > 2 && irv_gen_percent(g, 25) ? 3 : 2;
  irv_value *value = irv_gen_value(g, type, irv_gen_percent(g, 50) ? 0 : fuel + 1 - length);
  step before = {0};
  for (unsigned i = 0; i < length; i++) {
    step now = i && irv_gen_percent(g, 40) ? before : draw_step(g, type);
    if (i && irv_opcode_has(before.code, IRV_TRAIT_SHIFTS) && irv_gen_percent(g, 35))
      now = (step){(irv_opcode)(IRV_OP_SHL + irv_gen_below(g, 3))};
    if (now.code != before.code || irv_gen_percent(g, 50))
      now.flags = irv_gen_flags(g, now.code, type);
    now.operand = draw_operand(g, &now, i ? &before : NULL, type);
    value = take_step(g, &now, value);
    before = now;
  }
  return value;
}

irv_value *irv_gen_combine(irv_gen *g, irv_value *left, irv_value *right) {
  step joint =
      g->careful ? (step){irv_gen_binary_opcode(g, left->type, true)} : draw_step(g, left->type);
  joint.operand = right;
  return take_step(g, &joint, left);
}

// Returns a number that an instruction is made of, directly or not, and that is itself computed.
static irv_value *ingredient(irv_gen *g, const irv_value *value) {
  const irv_inst *inst = irv_as_inst(value);
  if (!inst || inst->op.code == IRV_OP_PHI) return NULL;
  const uint32_t start = irv_gen_below(g, value->num_operands);
  for (uint32_t i = 0; i < value->num_operands; i++) {
    irv_value *operand = irv_operand(value, (start + i) % value->num_operands);
    const irv_type *type = operand->type;
    if (!irv_as_inst(operand) || !irv_gen_handles(type) || irv_type_is_pointer(type)) continue;
    irv_value *deeper = irv_gen_percent(g, 30) ? ingredient(g, operand) : NULL;
    return deeper ? deeper : operand;
  }
  return NULL;
}

irv_value *irv_gen_second_use(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *value = irv_gen_value(g, type, fuel), *inner = ingredient(g, value);
  if (!inner) return value;
  if (inner->type == type) {
    // A select shows the inner value even on the inputs where the outer one is poison.
    if (irv_gen_percent(g, 30)) return irv_gen_combine(g, value, inner);
    return irv_gen_emit_select(g, irv_gen_value(g, g->bool_type, 0), value, inner);
  }
  if (irv_type_is_vector(inner->type) &&
      (!irv_type_is_vector(type) || type->count != inner->type->count))
    return value;
  if (irv_gen_width(inner->type) > 1) {
    irv_value *bound = irv_gen_constant(g, inner->type);
    inner = irv_gen_emit_compare(g, irv_gen_predicate(g, inner->type), inner, bound);
  }
  return irv_gen_emit_select(g, inner, value, irv_gen_operand(g, type, 0, 50));
}

irv_value *irv_gen_rivals(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *first = irv_gen_value(g, type, 1 + irv_gen_below(g, fuel / 2));
  irv_value *second = irv_gen_rival_of(g, first);
  if (!second) return first;
  // If both were used on every input, the one that promises less would hide the other's poison.
  irv_value *condition = irv_gen_value(g, g->bool_type, irv_gen_below(g, 2));
  if (irv_gen_percent(g, 50)) {
    irv_value *operand = irv_gen_operand(g, type, 0, 70);
    second = irv_gen_emit_binary(g, irv_gen_binary_opcode(g, type, true), second, operand);
  }
  return irv_gen_emit_select(g, condition, first, second);
}
