#include "ir/core/call.h"

#include "ir/core/function.h"

irv_function *irv_call_function(const irv_inst *call) {
  irv_function *function = irv_as_function(irv_call_callee(call));
  return function && irv_function_type(function) == call->op.type ? function : NULL;
}

irv_intrinsic irv_inst_intrinsic(const irv_inst *inst) {
  const irv_function *function = irv_inst_is_call(inst) ? irv_call_function(inst) : NULL;
  return function ? function->intrinsic : IRV_NOT_INTRINSIC;
}

uint32_t irv_call_num_arguments(const irv_inst *call) {
  const uint32_t bundled = call->op.bundles ? call->op.bundles->num_operands : 0;
  return call->value.num_operands - 1 - irv_inst_num_successors(call) - bundled;
}

static const irv_attr_list *callee_attrs(const irv_inst *call) {
  const irv_function *function = irv_call_function(call);
  return function ? function->global.props.attrs : NULL;
}

const irv_attr *irv_call_result_attr(const irv_inst *call, irv_attr_kind kind) {
  const irv_attr *own = irv_attr_find(irv_attrs_of_result(call->op.attrs), kind);
  return own ? own : irv_attr_find(irv_attrs_of_result(callee_attrs(call)), kind);
}

const irv_attr *irv_call_argument_attr(const irv_inst *call, size_t index, irv_attr_kind kind) {
  const irv_attr *own = irv_attr_find(irv_attrs_of_parameter(call->op.attrs, index), kind);
  return own ? own : irv_attr_find(irv_attrs_of_parameter(callee_attrs(call), index), kind);
}

bool irv_call_has_attr(const irv_inst *call, irv_attr_kind kind) {
  if (irv_attr_has(irv_attrs_of_function(call->op.attrs), kind) ||
      irv_attr_has(irv_attrs_of_function(callee_attrs(call)), kind))
    return true;
  const unsigned traits = irv_intrinsics[irv_inst_intrinsic(call)].traits;
  switch (kind) {
  case IRV_ATTR_NOUNWIND: return !(traits & IRV_INTRINSIC_MAY_THROW);
  case IRV_ATTR_WILLRETURN: return !(traits & IRV_INTRINSIC_MAY_NOT_RETURN);
  case IRV_ATTR_NORETURN: return traits & IRV_INTRINSIC_NEVER_RETURNS;
  case IRV_ATTR_SPECULATABLE: return traits & IRV_INTRINSIC_SPECULATABLE;
  default: return false;
  }
}

// What a call's bundles may do, whatever the callee's attributes say.
static irv_memory_effects bundle_effects(const irv_bundles *bundles) {
  irv_memory_effects effects = IRV_EFFECTS_NONE;
  for (size_t i = 0; bundles && i < bundles->count; i++) {
    const irv_symbol *tag = bundles->items[i].tag;
    if (irv_symbol_is(tag, "deopt") || irv_symbol_is(tag, "funclet"))
      effects |= IRV_EFFECTS_READ;
    else if (!irv_symbol_is(tag, "ptrauth") && !irv_symbol_is(tag, "kcfi") &&
             !irv_symbol_is(tag, "convergencectrl"))
      effects |= IRV_EFFECTS_ANY;
  }
  return effects;
}

irv_memory_effects irv_call_effects(const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  irv_memory_effects callee = irv_attr_effects(irv_attrs_of_function(callee_attrs(call))) &
                              irv_intrinsics[intrinsic].effects;
  if (intrinsic != IRV_INTRINSIC_ASSUME) callee |= bundle_effects(call->op.bundles);
  return callee & irv_attr_effects(irv_attrs_of_function(call->op.attrs));
}
