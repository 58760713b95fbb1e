#include "generator/mutations/editor.h"

#include "generator/engine/variants.h"
#include "ir/analysis/cfg.h"
#include "ir/core/attachment.h"
#include "ir/text/print.h"

#include <ctype.h>

bool irv_is_open(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_PHI || irv_opcode_has(inst->op.code, IRV_TRAIT_PAD)) return false;
  // Some calls must be followed at once by the return of their result.
  for (const irv_inst *call = inst; call; call = call->previous)
    if (call->op.tail == IRV_TAIL_MUST ||
        irv_inst_intrinsic(call) == IRV_INTRINSIC_EXPERIMENTAL_DEOPTIMIZE)
      return false;
  return true;
}

bool irv_is_free_operand(const irv_inst *inst, uint32_t index) {
  const irv_type *type = irv_inst_operand(inst, index)->type;
  if (!irv_type_is_int_like(type) && !irv_type_is_float_like(type) &&
      !irv_type_is_pointer_like(type))
    return false;
  if (inst->op.code == IRV_OP_PHI) return irv_is_open(irv_phi_block(inst, index / 2)->last);
  if (!irv_is_open(inst)) return false;
  if (irv_inst_is_call(inst)) {
    const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
    // Any constant may be an immediate of an intrinsic that irvet does not know.
    if (intrinsic == IRV_UNKNOWN_INTRINSIC && irv_is_constant(irv_inst_operand(inst, index)))
      return false;
    return index < irv_call_num_arguments(inst) && !irv_as_inline_asm(irv_call_callee(inst)) &&
           !irv_call_argument_attr(inst, index, IRV_ATTR_IMMARG) &&
           !(intrinsic > IRV_UNKNOWN_INTRINSIC && irv_intrinsic_wants_immediate(intrinsic, index));
  }
  if (inst->op.code == IRV_OP_SHUFFLEVECTOR) return index < 2;
  return irv_type_is_vector(type) || irv_gen_operand_is_free(inst, index);
}

irv_inst *irv_place_of_operand(irv_inst *inst, uint32_t index) {
  return inst->op.code == IRV_OP_PHI ? irv_phi_block(inst, index / 2)->last : inst;
}

size_t irv_values_before(const irv_inst *inst, const irv_type *type,
                         irv_value *values[IRV_MOST_NEARBY]) {
  enum { KEPT_FOR_ARGUMENTS = 2 };
  const irv_function *function = inst->block->function;
  irv_cfg cfg = irv_cfg_build(function);
  size_t count = 0;
  for (const irv_block *block = inst->block; block; block = irv_cfg_at(&cfg, block)->dominator)
    for (irv_inst *other = block == inst->block ? inst->previous : block->last->previous;
         other && count < IRV_MOST_NEARBY - KEPT_FOR_ARGUMENTS; other = other->previous)
      if (other->value.type == type) values[count++] = &other->value;
  irv_cfg_free(&cfg);
  for (uint32_t i = 0; i < function->num_arguments && count < IRV_MOST_NEARBY; i++)
    if (irv_function_argument(function, i)->type == type)
      values[count++] = irv_function_argument(function, i);
  return count;
}

static const irv_symbol *name_with_type(irv_editor *e, const char *stem, const irv_type *type) {
  irv_buffer name = {0};
  irv_buffer_printf(&name, "%s.", stem);
  const size_t start = name.size;
  irv_print_type(&name, type);
  size_t size = start;
  for (size_t i = start; i < name.size; i++)
    if (isalnum((unsigned char)name.data[i])) name.data[size++] = name.data[i];
  const irv_symbol *symbol = irv_intern(e->context, name.data, size);
  irv_buffer_free(&name);
  return symbol;
}

static irv_global *declare(irv_editor *e, irv_value_kind kind, const irv_symbol *name,
                           const irv_type *type, const irv_attr_list *attrs) {
  irv_module *module = e->function->global.module;
  irv_global *global = irv_module_find(module, name);
  if (global && global->value_type == type) return global;
  global = irv_global_create(module, kind, name, type, 0);
  global->props.attrs = attrs;
  return global;
}

irv_value *irv_external_variable(irv_editor *e, const char *stem, const irv_type *type) {
  return &declare(e, IRV_VALUE_VARIABLE, name_with_type(e, stem, type), type, NULL)->value;
}

void irv_call_declared(irv_editor *e, irv_position at, const char *stem, const irv_attr_list *attrs,
                       irv_value *argument) {
  const irv_type *nothing = irv_type_simple(e->context, IRV_TYPE_VOID),
                 *taken = argument ? argument->type : nothing;
  irv_global *callee = declare(e, IRV_VALUE_FUNCTION, name_with_type(e, stem, taken),
                               irv_type_function(nothing, &taken, argument != NULL, false), attrs);
  irv_build_call(at, irv_as_function(&callee->value), &argument, argument != NULL);
}

irv_value *irv_call_intrinsic(irv_editor *e, irv_position at, irv_intrinsic intrinsic,
                              const irv_type *const *overloads, irv_value *const *arguments) {
  irv_function *callee = irv_intrinsic_declare(e->function->global.module, intrinsic, overloads);
  return irv_build_call(at, callee, arguments, callee->num_arguments);
}

irv_value *irv_new_input(irv_editor *e, const irv_type *type, irv_inst *before) {
  irv_function *old = e->function;
  irv_value *value = irv_function_value(old);
  if (value->uses || value->has_handle) {
    // No variable can hold a scalable vector, but one may point to it.
    const irv_type *held =
        type->has_scalable ? irv_type_array(irv_type_int(e->context, 64), 64) : type;
    return irv_build_load(irv_before(before), type, irv_external_variable(e, "input", held), 1);
  }
  const irv_type *signature = irv_function_type(old);
  IRV_VEC(const irv_type *) types = {0};
  for (uint32_t i = 0; i < old->num_arguments; i++) IRV_PUSH(types, signature->members[i]);
  IRV_PUSH(types, type);
  irv_function *function =
      irv_function_create(old->global.module, NULL,
                          irv_type_function(signature->element, types.items, (uint32_t)types.count,
                                            signature->variadic));
  IRV_VEC_FREE(types);
  function->global.props = old->global.props;
  irv_attachments_copy(irv_function_value(function), value);
  irv_set_operand(irv_function_value(function), IRV_FUNCTION_PERSONALITY,
                  irv_operand(value, IRV_FUNCTION_PERSONALITY));
  for (uint32_t i = 0; i < old->num_arguments; i++) {
    irv_value_set_name(irv_function_argument(function, i), irv_function_argument(old, i)->name);
    irv_replace_all_uses(irv_function_argument(old, i), irv_function_argument(function, i));
  }
  for (irv_block *block; (block = old->first);) {
    irv_block_remove(block);
    irv_block_insert(block, function, NULL);
  }
  const irv_symbol *name = value->name;
  irv_global_erase(&old->global);
  irv_value_set_name(irv_function_value(function), name);
  e->function = function;
  irv_value *input = irv_function_argument(function, function->num_arguments - 1);
  irv_value_set_name_text(input, "input");
  return input;
}

void irv_supersede(irv_inst *inst, irv_value *value) {
  const irv_symbol *name = inst->value.name;
  irv_replace_all_uses(&inst->value, value);
  irv_inst_erase(inst);
  if (irv_as_inst(value) && !value->name) irv_value_set_name(value, name);
}

bool irv_is_plain_int(const irv_value *value, irv_gen_bits *bits) {
  const irv_value *number = irv_is_uniqued(value) ? irv_const_unique_int(value) : NULL;
  if (!number || !irv_type_is_int(number->type) || number->type->bits > 128) return false;
  *bits = irv_gen_bits_of(number);
  return true;
}
