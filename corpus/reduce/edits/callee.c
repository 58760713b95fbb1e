// Edits of a function together with all its calls.
#include "corpus/reduce/edits/surgery.h"

#include "ir/core/call.h"
#include "oracle/model/linkage.h"

static irv_function *function_at(const irv_module *module, uint32_t index) {
  irv_global *global = module->functions.first;
  while (index--) global = global->next;
  return irv_as_function(&global->value);
}

// Appends the calls of a function, and says whether it has no other use.
static bool is_only_called(const irv_function *function, irv_insts *calls) {
  IRV_FOR_EACH_USE (use, irv_function_value(function)) {
    irv_inst *call = irv_as_inst(use->user);
    if (!call || !irv_inst_is_call(call) || irv_call_function(call) != function ||
        irv_use_index(use) + 1 != call->value.num_operands)
      return false;
    IRV_PUSH(*calls, call);
  }
  return true;
}

static const irv_attr_list *without_parameter(irv_context *context, const irv_attr_list *list,
                                              uint32_t index) {
  IRV_VEC(const irv_attr_set *) sets = {0};
  for (uint32_t i = 0; list && i < list->num_parameters; i++)
    if (i != index) IRV_PUSH(sets, list->parameters[i]);
  list = irv_attr_list_get(context, irv_attrs_of_function(list), irv_attrs_of_result(list),
                           sets.items, sets.count);
  IRV_VEC_FREE(sets);
  return list;
}

static void drop_parameter(irv_module *module, const irv_edit *edit) {
  irv_function *function = function_at(module, edit->at);
  const irv_type *old = irv_function_type(function);
  IRV_VEC(const irv_type *) types = {0};
  for (uint32_t i = 0; i < old->num_members; i++)
    if (i != edit->choice) IRV_PUSH(types, old->members[i]);
  const irv_type *type =
      irv_type_function(old->element, types.items, (uint32_t)types.count, old->variadic);
  IRV_VEC_FREE(types);
  irv_function *successor = irv_function_successor(function, type);
  irv_insts calls = {0};
  is_only_called(function, &calls);
  for (size_t i = 0; i < calls.count; i++) {
    irv_inst *call = calls.items[i];
    irv_inst_remove_operands(call, edit->choice, 1);
    irv_set_operand(&call->value, call->value.num_operands - 1, irv_function_value(successor));
    call->op.type = type;
    call->op.attrs = without_parameter(module->context, call->op.attrs, edit->choice);
  }
  IRV_VEC_FREE(calls);
  successor->global.props.attrs =
      without_parameter(module->context, function->global.props.attrs, edit->choice);
  for (uint32_t i = 0; i < successor->num_arguments; i++)
    irv_hand_over_argument(irv_function_argument(function, i + (i >= edit->choice)),
                           irv_function_argument(successor, i));
  irv_hand_over_body(function, successor);
}

static void use_plain_convention(irv_module *module, const irv_edit *edit) {
  irv_function *function = function_at(module, edit->at);
  irv_insts calls = {0};
  is_only_called(function, &calls);
  function->global.props.calling_convention = 0;
  for (size_t i = 0; i < calls.count; i++) calls.items[i]->op.calling_convention = 0;
  IRV_VEC_FREE(calls);
}

// A definition's attributes go with the edits of its code.
static void drop_declared_attribute(irv_module *module, const irv_edit *edit) {
  const irv_attr_list **list = &function_at(module, edit->at)->global.props.attrs;
  const irv_attr_set *old = irv_attrs_of_function(*list), *set = NULL;
  for (uint32_t i = 0; i < old->count; i++)
    if (i != edit->choice) set = irv_attr_set_add(module->context, set, old->items[i]);
  *list = irv_attr_list_with(module->context, *list, IRV_ON_FUNCTION, 0, set);
}

static void list_for(const irv_function *function, uint32_t at, irv_edits *edits) {
  if (function->global.props.calling_convention)
    IRV_PUSH(*edits, (irv_edit){NULL, use_plain_convention, at});
  const irv_attr_set *declared =
      function->first ? NULL : irv_attrs_of_function(function->global.props.attrs);
  for (uint32_t i = 0; declared && i < declared->count; i++)
    IRV_PUSH(*edits, (irv_edit){NULL, drop_declared_attribute, at, 1, i});
  if (!function->global.value.uses || irv_is_library_name(function->global.value.name)) return;
  for (uint32_t i = function->num_arguments; i-- > 0;)
    if (!irv_function_argument(function, i)->uses)
      IRV_PUSH(*edits, (irv_edit){NULL, drop_parameter, at, 1, i});
}

void irv_list_callee_edits(const irv_module *module, irv_edits *edits) {
  uint32_t at = 0;
  IRV_FOR_EACH_FUNCTION (function, module) {
    irv_insts calls = {0};
    if (!function->intrinsic && is_only_called(function, &calls)) list_for(function, at, edits);
    IRV_VEC_FREE(calls);
    at++;
  }
}
