// Edits of where an operand comes from, and of who else uses a value.
#include "generator/mutations/editor.h"

#include "generator/engine/types.h"
#include "ir/analysis/cfg.h"

static void replace_in_function(irv_function *function, const irv_value *old, irv_value *value) {
  IRV_FOR_EACH_INST_OF(inst, function) {
    for (uint32_t i = 0; i < inst->value.num_operands; i++)
      if (irv_inst_operand(inst, i) == old && irv_is_free_operand(inst, i))
        irv_set_operand(&inst->value, i, value);
  }
}

static bool offer_constants(irv_editor *e, uint32_t index, const irv_type *type) {
  static const int64_t numbers[] = {1, -1, 2, 7};
  irv_value *user = &e->inst->value;
  IRV_OFFER(e, irv_set_operand(user, index, irv_const_null(type)));
  for (size_t k = 0; irv_type_is_int_like(type) && k < IRV_COUNT_OF(numbers); k++)
    if (!k || irv_gen_width(type) > 1)
      IRV_OFFER(e, irv_set_operand(user, index, irv_const_int(type, numbers[k])));
  if (irv_type_is_pointer(type) && !type->address_space)
    IRV_OFFER(
        e, irv_set_operand(user, index,
                           irv_external_variable(e, "object",
                                                 irv_type_array(irv_type_int(e->context, 64), 8))));
  return false;
}

bool irv_edit_operand(irv_editor *e) {
  irv_inst *inst = e->inst;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    if (!irv_is_free_operand(inst, i)) continue;
    irv_value *old = irv_inst_operand(inst, i), *values[IRV_MOST_NEARBY];
    const irv_type *type = old->type;
    irv_inst *place = irv_place_of_operand(inst, i);
    for (size_t k = irv_values_before(place, type, values); k-- > 0;)
      if (values[k] != old) IRV_OFFER(e, irv_set_operand(&inst->value, i, values[k]));
    IRV_OFFER(e, irv_set_operand(&inst->value, i, irv_new_input(e, type, place)));
    if (irv_is_uniqued(old))
      IRV_OFFER(e, replace_in_function(e->function, old,
                                       irv_new_input(e, type, e->function->first->first)));
    else if (offer_constants(e, i, type))
      return true;
  }
  return false;
}

// What may come between an operand and its user.
typedef enum wrapping {
  FROZEN,
  CHOSEN, // for any type
  PLUS_ONE,
  PLUS_INPUT,
  COMPLEMENT,
  NEGATION,
  MASKED,
  ZERO_EXTENDED,
  SIGN_EXTENDED,
  FLOAT_NEGATION,
  MAGNITUDE,
  FLOAT_SUM,
  NEXT_BYTE,
  PREVIOUS_WORD,
  NEXT_WORD,
  ANY_OFFSET,
  NUM_WRAPPINGS
} wrapping;

static bool can_wrap(const irv_value *value, wrapping how) {
  const irv_type *type = value->type;
  if (how == FROZEN)
    return !type->scalable && !(irv_type_is_vector(type) && irv_type_is_float_like(type));
  if (how >= NEXT_BYTE) return irv_type_is_pointer(type);
  if (how >= FLOAT_NEGATION) return irv_type_is_float_like(type);
  if (how >= PLUS_ONE)
    return irv_type_is_int_like(type) && (irv_gen_width(type) > 1 || how == COMPLEMENT);
  return true;
}

static irv_value *wrap(irv_editor *e, irv_inst *user, uint32_t index, wrapping how) {
  irv_inst *place = irv_place_of_operand(user, index);
  const irv_position at = irv_before(place);
  const irv_type *type = irv_inst_operand(user, index)->type,
                 *offset = irv_type_int(e->context, 64);
  const bool takes_input =
      how == CHOSEN || how == PLUS_INPUT || how == FLOAT_SUM || how == ANY_OFFSET;
  // A new argument replaces the old ones, so the operand is read only afterwards.
  irv_value *input =
      takes_input ? irv_new_input(e, how == ANY_OFFSET ? offset : type, place) : NULL;
  if (how == CHOSEN) {
    irv_set_operand(&user->value, index,
                    irv_build_select(at, irv_const_bool(e->context, true),
                                     irv_inst_operand(user, index), input));
    irv_value *choice = irv_inst_operand(user, index);
    irv_set_operand(choice, 0, irv_new_input(e, irv_type_int(e->context, 1), irv_as_inst(choice)));
    return choice;
  }
  irv_value *value = irv_inst_operand(user, index);
  switch (how) {
  case FROZEN: return irv_build_unary(at, IRV_OP_FREEZE, 0, value);
  case PLUS_ONE: return irv_build_binary(at, IRV_OP_ADD, 0, value, irv_const_int(type, 1));
  case PLUS_INPUT: return irv_build_binary(at, IRV_OP_ADD, IRV_FLAG_NSW, value, input);
  case COMPLEMENT: return irv_build_binary(at, IRV_OP_XOR, 0, value, irv_const_all_ones(type));
  case NEGATION: return irv_build_binary(at, IRV_OP_SUB, 0, irv_const_null(type), value);
  case MASKED: return irv_build_binary(at, IRV_OP_AND, 0, value, irv_const_int(type, 7));
  case ZERO_EXTENDED:
  case SIGN_EXTENDED: {
    const irv_type *half =
        irv_type_with_scalar(type, irv_type_int(e->context, irv_gen_width(type) / 2));
    return irv_build_cast(at, how == ZERO_EXTENDED ? IRV_OP_ZEXT : IRV_OP_SEXT, 0,
                          irv_build_cast(at, IRV_OP_TRUNC, 0, value, half), type);
  }
  case FLOAT_NEGATION: return irv_build_unary(at, IRV_OP_FNEG, 0, value);
  case MAGNITUDE: return irv_call_intrinsic(e, at, IRV_INTRINSIC_FABS, &type, &value);
  case FLOAT_SUM: return irv_build_binary(at, IRV_OP_FADD, 0, value, input);
  default:
    if (!input) input = irv_const_int(offset, how == NEXT_BYTE ? 1 : how == NEXT_WORD ? 4 : -4);
    return irv_build(at, &(irv_operation){IRV_OP_GEP, .type = irv_type_int(e->context, 8)},
                     (irv_value *[]){value, input}, 2);
  }
}

bool irv_edit_wrapping(irv_editor *e) {
  irv_inst *inst = e->inst;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    if (!irv_is_free_operand(inst, i)) continue;
    const irv_value *old = irv_inst_operand(inst, i);
    for (wrapping how = FROZEN; how < NUM_WRAPPINGS; how++)
      if (irv_is_uniqued(old) ? how == PLUS_INPUT && can_wrap(old, how) : can_wrap(old, how))
        IRV_OFFER(e, irv_set_operand(&inst->value, i, wrap(e, inst, i, how)));
  }
  return false;
}

static bool offer_uses_before(irv_editor *e, irv_inst *place) {
  irv_value *value = &e->inst->value;
  const irv_type *type = value->type;
  const irv_position at = irv_before(place);
  // A call amid the code, or one that takes a pointer, may stop a pass for other reasons.
  const bool is_usual =
      place->op.code == IRV_OP_RET && place != e->inst->next && !irv_type_is_pointer(type);
  IRV_OFFER(e, irv_call_declared(e, at, "use", NULL, value),
            e->usual_form = is_usual ? "with one more use" : NULL);
  if (!type->has_scalable)
    IRV_OFFER(e, irv_build_store(at, value, irv_external_variable(e, "sink", type), 1));
  irv_value *result =
      place->op.code == IRV_OP_RET && place->value.num_operands ? irv_inst_operand(place, 0) : NULL;
  if (result && result != value && result->type == type && irv_type_is_int_like(type))
    IRV_OFFER(
        e, irv_set_operand(&place->value, 0, irv_build_binary(at, IRV_OP_XOR, 0, result, value)));
  return false;
}

// The new use comes at once, or at a return, which is after all the old ones.
bool irv_edit_uses(irv_editor *e) {
  irv_inst *inst = e->inst;
  const irv_type *type = inst->value.type;
  if (!type->sized || type->kind == IRV_TYPE_TARGET || irv_inst_is_terminator(inst)) return false;
  irv_inst *next = inst->op.code == IRV_OP_PHI ? irv_block_first_non_phi(inst->block) : inst->next;
  IRV_VEC(irv_inst *) places = {0};
  IRV_PUSH(places, next);
  irv_cfg cfg = irv_cfg_build(e->function);
  IRV_FOR_EACH_BLOCK (block, e->function) {
    if (block->last->op.code == IRV_OP_RET && block->last != next &&
        irv_block_dominates(&cfg, inst->block, block))
      IRV_PUSH(places, block->last);
  }
  irv_cfg_free(&cfg);
  bool is_made = false;
  for (size_t i = 0; !is_made && i < places.count; i++)
    is_made = irv_is_open(places.items[i]) && offer_uses_before(e, places.items[i]);
  IRV_VEC_FREE(places);
  return is_made;
}
