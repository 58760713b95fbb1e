#include "oracle/model/lowering.h"

#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/support/vec.h"
#include "oracle/model/byte_slots.h"

bool irv_type_holds_bytes(const irv_type *type) {
  if (irv_type_is_byte(type) || (type->element && irv_type_holds_bytes(type->element))) return true;
  for (size_t i = 0; i < type->num_members; i++)
    if (irv_type_holds_bytes(type->members[i])) return true;
  return false;
}

static bool is_masked_division(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  return intrinsic >= IRV_INTRINSIC_MASKED_UDIV && intrinsic <= IRV_INTRINSIC_MASKED_SREM &&
         inst->op.code == IRV_OP_CALL && !inst->op.bundles &&
         !(inst->op.attrs && (inst->op.attrs->num_parameters || inst->op.attrs->function));
}

bool irv_needs_lowering(const irv_inst *inst) {
  return irv_touches_bytes(inst) || is_masked_division(inst);
}

irv_function *irv_copy_in_module(const irv_function *function, irv_module **copy) {
  if (!*copy) *copy = irv_module_clone(function->global.module);
  const irv_global *original = function->global.module->functions.first;
  irv_global *found = (*copy)->functions.first;
  for (; original != &function->global; original = original->next) found = found->next;
  return irv_as_function(&found->value);
}

static void lower_masked_division(irv_inst *call) {
  const irv_type *type = call->value.type;
  const irv_position at = irv_before(call);
  const irv_opcode code =
      (irv_opcode)(IRV_OP_UDIV + (irv_inst_intrinsic(call) - IRV_INTRINSIC_MASKED_UDIV));
  irv_value *mask = irv_inst_operand(call, 2);
  irv_value *divisor =
      irv_build_select(at, mask, irv_inst_operand(call, 1), irv_const_uint(type, 1));
  // An i1 that is 1 is also -1, so the dividend of a masked-off lane must not be the least integer.
  irv_value *dividend = irv_build_select(at, mask, irv_inst_operand(call, 0), irv_const_null(type));
  irv_value *result = irv_build_select(at, mask, irv_build_binary(at, code, 0, dividend, divisor),
                                       irv_const_poison(type));
  if (call->op.attrs || irv_attachment_get(&call->value, IRV_KIND_RANGE)) {
    // A call that changes nothing carries what was said of the result.
    irv_function *same =
        irv_intrinsic_declare(call->block->function->global.module, IRV_INTRINSIC_UMAX, &type);
    result = irv_build_call(at, same, (irv_value *[]){result, irv_const_null(type)}, 2);
    irv_as_inst(result)->op.attrs = call->op.attrs;
    irv_attachments_copy(result, &call->value);
  }
  const irv_symbol *name = call->value.name;
  irv_replace_all_uses(&call->value, result);
  irv_inst_erase(call);
  irv_value_set_name(result, name);
}

void irv_lower_module(irv_module *module) {
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (global->value.kind != IRV_VALUE_VARIABLE || !irv_type_holds_bytes(global->value_type))
      continue;
    irv_value *initializer = irv_global_target(global);
    if (initializer && !(initializer = irv_const_without_bytes(initializer))) continue;
    global->value_type = irv_type_without_bytes(global->value_type);
    irv_set_operand(&global->value, 0, initializer);
  }
  IRV_FOR_EACH_FUNCTION (function, module) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST_SAFE (inst, block) {
        if (is_masked_division(inst)) lower_masked_division(inst);
      }
    }
    if (function->first && !irv_type_holds_bytes(irv_function_type(function)) &&
        irv_bytes_fit_slots(function))
      irv_move_bytes_to_slots(function);
  }
}

// Of the attributes that a value of a byte type may have, only these say nothing or are modelled.
static bool can_pass_in_memory(const irv_attr_set *set, const irv_type *type) {
  if (!irv_type_holds_bytes(type)) return true;
  return irv_type_fits_slot(type) && !irv_attr_has(set, IRV_ATTR_RETURNED) &&
         !(irv_attr_has(set, IRV_ATTR_NOUNDEF) && irv_type_is_aggregate(type));
}

static bool can_change_signature(const irv_function *function) {
  const irv_type *type = irv_function_type(function);
  const irv_attr_list *attrs = function->global.props.attrs;
  bool can = !function->global.value.uses && !type->variadic && irv_bytes_fit_slots(function) &&
             can_pass_in_memory(irv_attrs_of_result(attrs), type->element);
  for (size_t i = 0; i < type->num_members; i++)
    can &= can_pass_in_memory(irv_attrs_of_parameter(attrs, i), type->members[i]);
  return can;
}

// Loads bytes that an attribute describes. A `noundef` one becomes the load's own.
static void check_defined(irv_position at, const irv_attr_set *set, const irv_type *type,
                          irv_value *pointer) {
  if (!irv_attr_has(set, IRV_ATTR_NOUNDEF)) return;
  irv_attachment_set(irv_build_load(at, irv_type_without_bytes(type), pointer, 1), IRV_KIND_NOUNDEF,
                     irv_node_tuple(type->context, NULL, 0));
}

static const irv_attr_set *result_pointer_attrs(const irv_module *module, const irv_type *type) {
  const irv_attr attrs[] = {
      {IRV_ATTR_NOALIAS},
      {IRV_ATTR_DEREFERENCEABLE, .number = irv_layout_store_size(module->layout, type)}};
  return irv_attr_set_get(module->context, attrs, IRV_COUNT_OF(attrs));
}

// Returns an empty function with the name and properties of `old`, and its bytes in memory.
static irv_function *declare_lowered(irv_function *old) {
  irv_module *module = old->global.module;
  irv_context *context = module->context;
  const irv_type *type = irv_function_type(old), *pointer = irv_type_pointer(context, 0);
  const irv_attr_list *attrs = old->global.props.attrs;
  const bool returns_bytes = irv_type_holds_bytes(type->element);
  IRV_VEC(const irv_type *) parameters = {0};
  for (size_t i = 0; i < type->num_members; i++) {
    const bool is_bytes = irv_type_holds_bytes(type->members[i]);
    IRV_PUSH(parameters, is_bytes ? pointer : type->members[i]);
    if (!is_bytes) continue;
    const irv_attr byval = {IRV_ATTR_BYVAL, .type = irv_type_without_bytes(type->members[i])};
    attrs = irv_attr_list_with(context, attrs, IRV_ON_PARAMETER, i,
                               irv_attr_set_get(context, &byval, 1));
  }
  const irv_attr_set *own = irv_attrs_of_function(attrs);
  if (irv_attr_has(own, IRV_ATTR_MEMORY)) {
    const irv_attr memory = {IRV_ATTR_MEMORY,
                             .number = irv_attr_effects(own) |
                                       IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ_WRITE)};
    attrs = irv_attr_list_with(context, attrs, IRV_ON_FUNCTION, 0,
                               irv_attr_set_add(context, own, memory));
  }
  if (returns_bytes) {
    attrs = irv_attr_list_with(context, attrs, IRV_ON_RESULT, 0, NULL);
    attrs = irv_attr_list_with(context, attrs, IRV_ON_PARAMETER, parameters.count,
                               result_pointer_attrs(module, type->element));
    IRV_PUSH(parameters, pointer);
  }
  const irv_symbol *name = old->global.value.name;
  irv_value_set_name(&old->global.value, NULL);
  irv_global *global = irv_global_create(
      module, IRV_VALUE_FUNCTION, name,
      irv_type_function(returns_bytes ? irv_type_simple(context, IRV_TYPE_VOID) : type->element,
                        parameters.items, (uint32_t)parameters.count, false),
      old->global.value.type->address_space);
  IRV_VEC_FREE(parameters);
  global->props = old->global.props;
  global->props.attrs = attrs;
  for (size_t i = 0; i < IRV_NUM_FUNCTION_OPERANDS; i++)
    irv_set_operand(&global->value, i, irv_operand(&old->global.value, i));
  return irv_as_function(&global->value);
}

static void return_through(irv_function *function, const irv_attr_set *result_attrs) {
  irv_value *out = irv_function_argument(function, function->num_arguments - 1);
  irv_value_set_name_text(out, "result");
  IRV_FOR_EACH_BLOCK (block, function) {
    irv_inst *ret = irv_block_terminator(block);
    if (ret->op.code != IRV_OP_RET) continue;
    irv_value *value = irv_inst_operand(ret, 0);
    irv_build_store(irv_before(ret), value, out, 1);
    check_defined(irv_before(ret), result_attrs, value->type, out);
    irv_inst_remove_operands(ret, 0, 1);
  }
}

static irv_function *with_bytes_in_memory(irv_function *old) {
  const irv_attr_list *attrs = old->global.props.attrs;
  irv_function *function = declare_lowered(old);
  irv_block *entry = irv_block_append(function, NULL);
  irv_cloner cloner = {IRV_CLONE_BODY};
  for (size_t i = 0; i < old->num_arguments; i++) {
    const irv_value *before = irv_function_argument(old, i);
    irv_value *after = irv_function_argument(function, i);
    irv_value_set_name(after, before->name);
    if (after->type != before->type) {
      check_defined(irv_at_end(entry), irv_attrs_of_parameter(attrs, i), before->type, after);
      after = irv_build_load(irv_at_end(entry), before->type, after, 1);
    }
    irv_cloner_set(&cloner, before, after);
  }
  // The old entry's allocas must stay in the entry block.
  irv_block *body = irv_clone_body(&cloner, old, function, NULL);
  irv_cloner_free(&cloner);
  while (entry->last) irv_inst_move(entry->last, irv_before(body->first));
  irv_block_erase(entry);
  if (function->num_arguments > old->num_arguments)
    return_through(function, irv_attrs_of_result(attrs));
  irv_global_erase(&old->global);
  return function;
}

void irv_lower_signatures(irv_function **source, irv_function **target) {
  // The result's pointer widens what both may access, which would hide a difference in that.
  const bool same_effects =
      irv_attr_effects(irv_attrs_of_function((*source)->global.props.attrs)) ==
      irv_attr_effects(irv_attrs_of_function((*target)->global.props.attrs));
  if (!irv_type_holds_bytes(irv_function_type(*source)) ||
      irv_function_type(*source) != irv_function_type(*target) || *source == *target ||
      !same_effects || !can_change_signature(*source) || !can_change_signature(*target))
    return;
  *source = with_bytes_in_memory(*source);
  *target = with_bytes_in_memory(*target);
}
