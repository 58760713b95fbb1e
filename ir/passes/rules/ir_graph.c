#include "ir/passes/rules/ir_graph.h"

#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/function.h"

static bool has_value_attrs(const irv_attr_list *attrs) {
  for (size_t i = 0; attrs && i < attrs->num_parameters; i++)
    if (attrs->parameters[i] &&
        (attrs->parameters[i]->count > 1 || !irv_attr_has(attrs->parameters[i], IRV_ATTR_IMMARG)))
      return true;
  return irv_attrs_of_result(attrs);
}

// A call with attributes or facts of its own means more than its intrinsic does.
static bool view_call(const irv_inst *call, irv_rule_view *view) {
  view->code = IRV_OP_CALL;
  view->intrinsic = irv_inst_intrinsic(call);
  if (view->intrinsic <= IRV_UNKNOWN_INTRINSIC || call->op.bundles ||
      has_value_attrs(call->op.attrs) ||
      has_value_attrs(irv_call_function(call)->global.props.attrs) ||
      irv_attachment_get(&call->value, IRV_KIND_RANGE))
    return false;
  view->count = irv_call_num_arguments(call);
  return true;
}

static bool view_value(void *data, void *value, irv_rule_view *view) {
  (void)data;
  const irv_inst *inst = irv_as_inst(value);
  if (!inst || !irv_type_is_int(inst->value.type)) return false;
  *view = (irv_rule_view){inst->op.code,  IRV_NOT_INTRINSIC, inst->op.predicate,
                          inst->op.flags, inst->value.type,  inst->value.num_operands};
  if (inst->op.code == IRV_OP_EXTRACTVALUE) {
    const bool wrapped = inst->op.indices->items[0] == 0;
    inst = irv_as_inst(irv_inst_operand(inst, 0));
    if (!inst || !view_call(inst, view) || irv_rule_wrapped_opcode(view->intrinsic) == IRV_OP_CALL)
      return false;
    if (wrapped) {
      view->code = irv_rule_wrapped_opcode(view->intrinsic);
      view->intrinsic = IRV_NOT_INTRINSIC;
    }
  } else if (inst->op.code == IRV_OP_PHI ||
             (inst->op.code == IRV_OP_CALL && !view_call(inst, view)))
    return false;
  if (!view->count || view->count > IRV_RULE_MAX_OPERANDS) return false;
  for (size_t i = 0; i < view->count; i++) {
    view->operands[i] = irv_inst_operand(inst, i);
    if (!irv_type_is_int(irv_inst_operand(inst, i)->type)) return false;
  }
  return true;
}

static const irv_type *type_of(void *data, void *value) {
  (void)data;
  return ((const irv_value *)value)->type;
}

static irv_value *constant_of(void *data, void *value) {
  (void)data;
  const irv_value_kind kind = ((const irv_value *)value)->kind;
  return kind == IRV_VALUE_INT || kind == IRV_VALUE_UNDEF || kind == IRV_VALUE_POISON ? value
                                                                                      : NULL;
}

static bool has_one_use(void *data, void *value) {
  (void)data;
  return irv_value_has_one_use(value);
}

static void *make_constant(void *data, irv_value *constant) {
  (void)data;
  return constant;
}

static irv_value *note(irv_ir_graph *ir, irv_value *made) {
  IRV_PUSH(ir->made, irv_as_inst(made));
  return made;
}

static void *make(void *data, const irv_rule_view *view) {
  irv_ir_graph *ir = data;
  irv_value *operands[IRV_RULE_MAX_OPERANDS] = {view->operands[0], view->operands[1],
                                                view->operands[2]};
  if (view->code != IRV_OP_CALL) {
    const irv_operation op = {view->code, view->predicate, .flags = view->flags};
    return note(ir, &irv_inst_create(ir->at, &op, view->type, operands, view->count)->value);
  }
  const bool is_pair = irv_rule_wrapped_opcode(view->intrinsic) != IRV_OP_CALL;
  const irv_type *const overloads[] = {is_pair ? operands[0]->type : view->type, operands[0]->type};
  irv_function *callee =
      irv_intrinsic_declare(ir->at.block->function->global.module, view->intrinsic, overloads);
  irv_value *call = note(ir, irv_build_call(ir->at, callee, operands, view->count));
  return is_pair ? note(ir, irv_build_extract_value(ir->at, call, 1)) : call;
}

irv_rule_graph irv_ir_graph_of(irv_ir_graph *ir) {
  return (irv_rule_graph){ir, view_value, type_of, constant_of, has_one_use, make_constant, make};
}
