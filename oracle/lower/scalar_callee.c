#include "oracle/lower/scalar_callee.h"

#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/module.h"
#include "ir/support/alloc.h"
#include "ir/support/vec.h"
#include "oracle/model/library.h"

const irv_attr_list *irv_attrs_of_each_lane(const irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  if (callee->intrinsic) return NULL;
  irv_context *context = call->value.type->context;
  const irv_attr_set *all = irv_attrs_of_function(callee->global.props.attrs),
                     *site = irv_attrs_of_function(call->op.attrs);
  for (uint32_t i = 0; site && i < site->count; i++)
    all = irv_attr_set_add(context, all, site->items[i]);
  return irv_attr_list_with(context, NULL, IRV_ON_FUNCTION, 0, all);
}

irv_function *irv_scalar_callee(const irv_inst *call, const char *name, const irv_type *type) {
  static const irv_attr pure[] = {{IRV_ATTR_MEMORY}, {IRV_ATTR_NOUNWIND}, {IRV_ATTR_WILLRETURN}};
  irv_module *module = call->block->function->global.module;
  irv_function *function = irv_module_find_function(module, name);
  if (function) return function;
  function = irv_function_create(module, name, type);
  const bool is_pure = irv_inst_intrinsic(call) || irv_is_library_name(function->global.value.name);
  function->global.props.attrs = irv_attr_list_with(
      module->context, NULL, IRV_ON_FUNCTION, 0,
      is_pure ? irv_attr_set_get(module->context, pure, IRV_COUNT_OF(pure))
              : irv_attrs_of_function(irv_call_function(call)->global.props.attrs));
  return function;
}

static irv_function *define_masked(irv_function *callee, const char *name, bool is_target) {
  irv_module *module = callee->global.module;
  const irv_type *type = irv_function_type(callee);
  IRV_VEC(const irv_type *) parameters = {0};
  IRV_PUSH(parameters, irv_type_int(module->context, 1));
  for (uint32_t i = 0; i < type->num_members; i++) IRV_PUSH(parameters, type->members[i]);
  irv_function *masked = irv_function_create(
      module, name,
      irv_type_function(type->element, parameters.items, (uint32_t)parameters.count, false));
  masked->global.props.linkage = IRV_LINKAGE_PRIVATE;
  IRV_VEC(irv_value *) arguments = {0};
  for (uint32_t i = 1; i < masked->num_arguments; i++)
    IRV_PUSH(arguments, irv_function_argument(masked, i));
  irv_block *entry = irv_block_append(masked, NULL);
  irv_block *enabled = irv_block_append(masked, NULL);
  irv_block *disabled = irv_block_append(masked, NULL);
  irv_build_cond_br(irv_at_end(entry), irv_function_argument(masked, 0), enabled, disabled);
  irv_value *result = irv_build_call(irv_at_end(enabled), callee, arguments.items, arguments.count);
  irv_build_ret(irv_at_end(enabled), result);
  irv_build_ret(irv_at_end(disabled),
                (is_target ? irv_const_undef : irv_const_poison)(type->element));
  IRV_VEC_FREE(parameters);
  IRV_VEC_FREE(arguments);
  return masked;
}

irv_function *irv_masked_callee(irv_function *callee, bool is_target) {
  char *name = irv_format("irvet.masked.%s %s", is_target ? "target" : "source",
                          callee->global.value.name->data);
  irv_function *masked = irv_module_find_function(callee->global.module, name);
  if (!masked) masked = define_masked(callee, name, is_target);
  free(name);
  return masked;
}
