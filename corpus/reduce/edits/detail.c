// Edits that leave every instruction in place.
#include "corpus/reduce/edits/surgery.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"
#include "ir/core/record.h"

// As an edit's `at`: the function itself. As its `choice`: all there are.
#define WHOLE UINT32_MAX

static const irv_attr_list **attrs_at(irv_function *function, uint32_t at) {
  return at == WHOLE ? &function->global.props.attrs : &irv_inst_at(function, at)->op.attrs;
}

// Sets are numbered: the function's, the result's, then each parameter's.
static const irv_attr_set *set_of(const irv_attr_list *list, uint32_t number) {
  if (number >= 2) return irv_attrs_of_parameter(list, number - 2);
  return number ? irv_attrs_of_result(list) : irv_attrs_of_function(list);
}

// Drops attribute `choice` of set `count`.
static irv_function *drop_attribute(irv_function *function, const irv_edit *edit) {
  irv_context *context = function->global.module->context;
  const irv_attr_list **list = attrs_at(function, edit->at);
  const irv_attr_set *old = set_of(*list, edit->count), *set = NULL;
  for (uint32_t i = 0; edit->choice != WHOLE && i < old->count; i++)
    if (i != edit->choice) set = irv_attr_set_add(context, set, old->items[i]);
  const irv_attr_place place = edit->count >= 2 ? IRV_ON_PARAMETER
                               : edit->count    ? IRV_ON_RESULT
                                                : IRV_ON_FUNCTION;
  *list = irv_attr_list_with(context, *list, place, edit->count >= 2 ? edit->count - 2 : 0, set);
  return function;
}

// inbounds implies nusw, so nusw cannot go alone.
static irv_function *drop_flags(irv_function *function, const irv_edit *edit) {
  const irv_flags implying = edit->choice & IRV_FLAG_NUSW ? IRV_FLAG_INBOUNDS : 0;
  irv_inst_at(function, edit->at)->op.flags &= ~(edit->choice | implying);
  return function;
}

static irv_function *drop_attachment(irv_function *function, const irv_edit *edit) {
  irv_attachment_remove(&irv_inst_at(function, edit->at)->value, (irv_md_kind)edit->choice);
  return function;
}

static irv_function *drop_records(irv_function *function, const irv_edit *edit) {
  irv_records_clear(function->global.module->context, &irv_inst_at(function, edit->at)->records);
  return function;
}

static irv_function *make_plain(irv_function *function, const irv_edit *edit) {
  irv_operation *operation = &irv_inst_at(function, edit->at)->op;
  operation->tail = IRV_TAIL_NONE;
  if (operation->code == IRV_OP_LOAD || operation->code == IRV_OP_STORE) {
    operation->ordering = IRV_ORDER_NOT_ATOMIC;
    operation->scope = IRV_SCOPE_SYSTEM;
  }
  return function;
}

// Drops from a run of instructions all attributes and attachments, or with `choice`, all flags.
static irv_function *strip_run(irv_function *function, const irv_edit *edit) {
  irv_insts insts = irv_insts_of(function);
  if (!edit->choice) function->global.props.attrs = NULL;
  for (size_t i = edit->at; i < edit->at + edit->count; i++) {
    if (edit->choice) {
      insts.items[i]->op.flags &= ~IRV_FLAGS_OPTIONAL;
    } else {
      insts.items[i]->op.attrs = NULL;
      irv_attachments_clear(&insts.items[i]->value);
    }
  }
  IRV_VEC_FREE(insts);
  return function;
}

enum { SPLAT_CHOICES = 4, CONSTANT_CHOICES = IRV_NUM_SIMPLE_CONSTANTS + 2 + SPLAT_CHOICES };

// Returns what a constant operand may become: 0, 1, -1, 2, its half, or a splat of one lane.
static irv_value *simpler(const irv_use *use, unsigned choice) {
  const irv_value *old = use->value;
  if (choice < IRV_NUM_SIMPLE_CONSTANTS) return irv_harmless_operand(use, choice);
  choice -= IRV_NUM_SIMPLE_CONSTANTS;
  int64_t number;
  if (choice < 2) {
    if (!irv_const_to_int(old, &number) || (number >= -3 && number <= 3)) return NULL;
    return irv_const_int(old->type, choice ? number / 2 : 2);
  }
  const bool has_lanes = old->kind == IRV_VALUE_AGGREGATE && irv_type_is_vector(old->type);
  irv_value *lane = has_lanes ? irv_const_element(old, choice - 2) : NULL;
  const bool is_number = lane && (lane->kind == IRV_VALUE_INT || lane->kind == IRV_VALUE_FLOAT);
  return is_number && !irv_const_is_null(lane) ? irv_const_splat(old->type, lane) : NULL;
}

static irv_function *simplify_constant(irv_function *function, const irv_edit *edit) {
  irv_value *user = &irv_inst_at(function, edit->at)->value;
  irv_set_operand(user, edit->count, simpler(&user->operands[edit->count], edit->choice));
  return function;
}

static irv_function *fix_argument(irv_function *function, const irv_edit *edit) {
  irv_map dead = {0};
  irv_note_dead(function, &dead);
  irv_value *argument = irv_function_argument(function, edit->at);
  irv_value *constant = irv_harmless_constant(argument, edit->choice);
  if (constant && argument->uses) irv_replace_all_uses(argument, constant);
  return irv_sweep(function, &dead);
}

static void list_attributes(const irv_attr_list *list, uint32_t at, irv_edits *edits) {
  for (uint32_t number = 0; list && number < 2 + list->num_parameters; number++) {
    const irv_attr_set *set = set_of(list, number);
    if (set && set->count > 1)
      IRV_PUSH(*edits, (irv_edit){drop_attribute, NULL, at, number, WHOLE});
    for (uint32_t i = 0; set && i < set->count; i++)
      IRV_PUSH(*edits, (irv_edit){drop_attribute, NULL, at, number, i});
  }
}

static void list_for(const irv_inst *inst, uint32_t at, irv_edits *edits) {
  const irv_flags flags = inst->op.flags & (IRV_FLAGS_OPTIONAL | IRV_FLAG_VOLATILE | IRV_FLAG_WEAK);
  for (irv_flags rest = flags; rest; rest &= rest - 1) {
    IRV_PUSH(*edits, (irv_edit){drop_flags, NULL, at, 1, rest & -rest});
    if (rest & (rest - 1)) IRV_PUSH(*edits, (irv_edit){drop_flags, NULL, at, 1, rest});
  }
  if (inst->op.tail || inst->op.ordering) IRV_PUSH(*edits, (irv_edit){make_plain, NULL, at});
  if (inst->records) IRV_PUSH(*edits, (irv_edit){drop_records, NULL, at});
  for (const irv_attachment *attachment = inst->attachments; attachment;
       attachment = attachment->next)
    IRV_PUSH(*edits, (irv_edit){drop_attachment, NULL, at, 1, attachment->kind});
  list_attributes(inst->op.attrs, at, edits);
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    const irv_use *use = &inst->value.operands[i];
    for (uint32_t choice = 0; irv_is_uniqued(use->value) && choice < CONSTANT_CHOICES; choice++) {
      const irv_value *constant = simpler(use, choice);
      if (constant == use->value) break; // the later ones are no simpler
      if (constant) IRV_PUSH(*edits, (irv_edit){simplify_constant, NULL, at, i, choice});
    }
  }
}

void irv_list_detail_edits(const irv_function *function, irv_edits *edits) {
  irv_insts insts = irv_insts_of(function);
  const uint32_t count = (uint32_t)insts.count;
  IRV_PUSH(*edits, (irv_edit){strip_run, NULL, 0, count, false});
  IRV_PUSH(*edits, (irv_edit){strip_run, NULL, 0, count, true});
  list_attributes(function->global.props.attrs, WHOLE, edits);
  for (uint32_t at = 0; at < count; at++) list_for(insts.items[at], at, edits);
  for (uint32_t at = 0; irv_may_change_signature(function) && at < function->num_arguments; at++)
    for (uint32_t choice = 0; choice < IRV_NUM_SIMPLE_CONSTANTS; choice++)
      IRV_PUSH(*edits, (irv_edit){fix_argument, NULL, at, 1, choice});
  IRV_VEC_FREE(insts);
}
