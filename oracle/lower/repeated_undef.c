#include "oracle/lower/repeated_undef.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/inst_query.h"
#include "ir/support/map.h"

enum { MAX_DEPTH = 4 };

static irv_undef_origin origin_of(const irv_value *value, unsigned depth) {
  if (value->kind == IRV_VALUE_UNDEF) return IRV_UNDEF_IN_CONSTANT;
  if (value->kind == IRV_VALUE_ARGUMENT) {
    const irv_argument *argument = (const irv_argument *)value;
    const irv_attr_set *attrs =
        irv_attrs_of_parameter(argument->function->global.props.attrs, value->index);
    return irv_attr_has(attrs, IRV_ATTR_NOUNDEF) ? IRV_UNDEF_NOWHERE : IRV_UNDEF_IN_INPUTS;
  }
  const irv_inst *inst = irv_as_inst(value);
  if (irv_is_global(value) ||
      (inst && (inst->op.code == IRV_OP_FREEZE || irv_attachment_get(value, IRV_KIND_NOUNDEF))))
    return IRV_UNDEF_NOWHERE;
  if (inst && (depth == MAX_DEPTH || irv_inst_may_read(inst))) return IRV_UNDEF_IN_INPUTS;
  irv_undef_origin worst = IRV_UNDEF_NOWHERE;
  for (uint32_t i = 0; i < value->num_operands; i++) {
    const irv_value *operand = irv_operand(value, i);
    const irv_undef_origin origin =
        irv_as_block(operand) ? IRV_UNDEF_NOWHERE : origin_of(operand, depth + (inst != NULL));
    worst = IRV_MAX(worst, origin);
  }
  return worst;
}

void irv_note_expansion(irv_repeated_undefs *repeated, const irv_inst *first, const irv_inst *call,
                        bool is_target) {
  irv_map origins = {0}, used = {0};
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++)
    irv_map_at(&origins, irv_inst_operand(call, i))->number =
        origin_of(irv_inst_operand(call, i), 0);
  uint64_t worst = IRV_UNDEF_NOWHERE;
  for (const irv_inst *inst = first; inst != call; inst = inst->next) {
    uint64_t own = IRV_UNDEF_NOWHERE;
    for (uint32_t i = 0; i < inst->value.num_operands; i++) {
      const irv_map_entry *origin = irv_map_find(&origins, irv_inst_operand(inst, i));
      if (!origin) continue;
      own = IRV_MAX(own, origin->number);
      if (!irv_map_add(&used, origin->key)) worst = IRV_MAX(worst, origin->number);
    }
    if (inst->op.code != IRV_OP_FREEZE) irv_map_at(&origins, inst)->number = own;
  }
  if (worst)
    IRV_PUSH(repeated->of[is_target],
             (irv_repeated_undef){irv_call_callee(call)->name, (irv_undef_origin)worst});
  irv_map_free(&origins);
  irv_map_free(&used);
}

irv_undef_origin irv_undef_repeated_only_in(const irv_repeated_undefs *repeated, bool is_target) {
  irv_map unmatched = {0};
  for (size_t i = 0; i < repeated->of[!is_target].count; i++)
    irv_map_at(&unmatched, repeated->of[!is_target].items[i].intrinsic)->number++;
  irv_undef_origin worst = IRV_UNDEF_NOWHERE;
  for (size_t i = 0; i < repeated->of[is_target].count; i++) {
    const irv_repeated_undef *own = &repeated->of[is_target].items[i];
    irv_map_entry *others = irv_map_at(&unmatched, own->intrinsic);
    if (others->number)
      others->number--;
    else
      worst = IRV_MAX(worst, own->origin);
  }
  irv_map_free(&unmatched);
  return worst;
}

void irv_repeated_undefs_free(irv_repeated_undefs *repeated) {
  IRV_VEC_FREE(repeated->of[0]);
  IRV_VEC_FREE(repeated->of[1]);
}
