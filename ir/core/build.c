#include "ir/core/build.h"

#include "ir/core/constant.h"
#include "ir/core/function.h"

#define OPERATION(...) (&(irv_operation){__VA_ARGS__})

irv_value *irv_build(irv_position at, const irv_operation *operation, irv_value *const *operands,
                     size_t count) {
  irv_context *context = irv_value_context(count ? operands[0] : &at.block->value);
  const irv_type *type = irv_operation_result_type(context, operation, operands, count);
  assert(type);
  return &irv_inst_create(at, operation, type, operands, count)->value;
}

irv_value *irv_build_unary(irv_position at, irv_opcode code, irv_flags flags, irv_value *value) {
  return irv_build(at, OPERATION(.code = code, .flags = flags), &value, 1);
}

irv_value *irv_build_binary(irv_position at, irv_opcode code, irv_flags flags, irv_value *left,
                            irv_value *right) {
  return irv_build(at, OPERATION(.code = code, .flags = flags), (irv_value *[]){left, right}, 2);
}

irv_value *irv_build_cast(irv_position at, irv_opcode code, irv_flags flags, irv_value *value,
                          const irv_type *to) {
  return &irv_inst_create(at, OPERATION(.code = code, .flags = flags), to, &value, 1)->value;
}

irv_value *irv_build_compare(irv_position at, irv_predicate predicate, irv_flags flags,
                             irv_value *left, irv_value *right) {
  const irv_operation compare = {.code = predicate <= IRV_FCMP_TRUE ? IRV_OP_FCMP : IRV_OP_ICMP,
                                 .predicate = predicate,
                                 .flags = flags};
  return irv_build(at, &compare, (irv_value *[]){left, right}, 2);
}

irv_value *irv_build_select(irv_position at, irv_value *condition, irv_value *if_true,
                            irv_value *if_false) {
  irv_value *const operands[] = {condition, if_true, if_false};
  return irv_build(at, OPERATION(.code = IRV_OP_SELECT), operands, 3);
}

irv_value *irv_build_phi(irv_position at, const irv_type *type) {
  return &irv_inst_create(at, OPERATION(.code = IRV_OP_PHI), type, NULL, 0)->value;
}

irv_value *irv_build_extract_value(irv_position at, irv_value *aggregate, uint64_t index) {
  const irv_indices *path = irv_indices_get(irv_value_context(aggregate), &index, 1);
  return irv_build(at, OPERATION(.code = IRV_OP_EXTRACTVALUE, .indices = path), &aggregate, 1);
}

irv_value *irv_build_insert_value(irv_position at, irv_value *aggregate, irv_value *element,
                                  uint64_t index) {
  const irv_indices *path = irv_indices_get(irv_value_context(aggregate), &index, 1);
  irv_value *const operands[] = {aggregate, element};
  return irv_build(at, OPERATION(.code = IRV_OP_INSERTVALUE, .indices = path), operands, 2);
}

irv_value *irv_build_alloca(irv_position at, const irv_type *type, uint64_t align) {
  const irv_operation op = {
      .code = IRV_OP_ALLOCA, .type = type, .align = irv_align_of_bytes(align)};
  irv_value *one = irv_const_uint(irv_type_int(type->context, 32), 1);
  return &irv_inst_create(at, &op, irv_type_pointer(type->context, 0), &one, 1)->value;
}

irv_value *irv_build_load(irv_position at, const irv_type *type, irv_value *pointer,
                          uint64_t align) {
  const irv_operation load = {.code = IRV_OP_LOAD, .align = irv_align_of_bytes(align)};
  return &irv_inst_create(at, &load, type, &pointer, 1)->value;
}

irv_value *irv_build_store(irv_position at, irv_value *value, irv_value *pointer, uint64_t align) {
  const irv_operation store = {.code = IRV_OP_STORE, .align = irv_align_of_bytes(align)};
  return irv_build(at, &store, (irv_value *[]){value, pointer}, 2);
}

irv_value *irv_build_call(irv_position at, irv_function *callee, irv_value *const *arguments,
                          size_t count) {
  const irv_operation op = {.code = IRV_OP_CALL,
                            .type = irv_function_type(callee),
                            .calling_convention = callee->global.props.calling_convention};
  irv_value *call = &irv_inst_create(at, &op, op.type->element, NULL, count + 1)->value;
  for (size_t i = 0; i < count; i++) irv_set_operand(call, i, arguments[i]);
  irv_set_operand(call, count, irv_function_value(callee));
  return call;
}

irv_value *irv_build_ret(irv_position at, irv_value *value) {
  return irv_build(at, OPERATION(.code = IRV_OP_RET), &value, value ? 1 : 0);
}

irv_value *irv_build_br(irv_position at, irv_block *to) {
  return irv_build(at, OPERATION(.code = IRV_OP_BR), (irv_value *[]){&to->value}, 1);
}

irv_value *irv_build_cond_br(irv_position at, irv_value *condition, irv_block *if_true,
                             irv_block *if_false) {
  irv_value *const operands[] = {condition, &if_true->value, &if_false->value};
  return irv_build(at, OPERATION(.code = IRV_OP_BR), operands, 3);
}

irv_value *irv_build_switch(irv_position at, irv_value *condition, irv_block *otherwise) {
  irv_value *const operands[] = {condition, &otherwise->value};
  return irv_build(at, OPERATION(.code = IRV_OP_SWITCH), operands, 2);
}

irv_value *irv_build_unreachable(irv_position at) {
  return irv_build(at, OPERATION(.code = IRV_OP_UNREACHABLE), NULL, 0);
}
