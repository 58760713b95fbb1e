#include "driver/triage/folding.h"

#include "ir/core/build.h"
#include "ir/core/constant.h"

enum { MOST_OPERANDS = 2 };

// Stores the constants on which a pass may fold an instruction: its operands; or for a cast, one of
// its operand's, since a pass may move the cast there. A vector's bitcast may get any from afar.
static bool find_constants(const irv_inst *inst, irv_value *constants[MOST_OPERANDS]) {
  const irv_form form = irv_opcodes[inst->op.code].form;
  if (form != IRV_FORM_CAST && form != IRV_FORM_BINARY && form != IRV_FORM_COMPARE) return false;
  for (uint32_t i = 0; i < inst->value.num_operands; i++) {
    constants[i] = irv_inst_operand(inst, i);
    const irv_inst *under = form == IRV_FORM_CAST ? irv_as_inst(constants[i]) : NULL;
    for (uint32_t k = 0; under && k < under->value.num_operands; k++)
      if (irv_is_uniqued(irv_inst_operand(under, k)) &&
          irv_inst_operand(under, k)->type == under->value.type)
        constants[i] = irv_inst_operand(under, k);
    if (under && !irv_is_uniqued(constants[i]) && inst->op.code == IRV_OP_BITCAST &&
        irv_type_is_vector(under->value.type) && irv_type_is_int(under->value.type->element))
      constants[i] = irv_const_uint(under->value.type, 1);
    if (!irv_is_uniqued(constants[i])) return false;
  }
  return true;
}

// Returns a module whose one function returns the instruction's value.
static irv_module *alone(const irv_inst *inst, irv_value *const *operands) {
  const irv_module *home = inst->block->function->global.module;
  irv_module *module = irv_module_create(home->context);
  module->layout = home->layout;
  irv_function *function =
      irv_function_create(module, "f", irv_type_function(inst->value.type, NULL, 0, false));
  const irv_position end = irv_at_end(irv_block_append(function, NULL));
  irv_build_ret(
      end, &irv_inst_create(end, &inst->op, inst->value.type, operands, inst->value.num_operands)
                ->value);
  irv_rename_locals(function);
  return module;
}

static irv_finding *try_alone(irv_fault *fault, irv_module **module, const irv_inst *inst) {
  irv_value *constants[MOST_OPERANDS];
  if (!find_constants(inst, constants)) return NULL;
  irv_fault any = *fault;
  if (any.kind != IRV_FINDING_CODEGEN) any.kind = IRV_FINDING_WRONG;
  any.signature = any.function = any.input = NULL;
  any.refine.rungs = IRV_RUNGS_CHEAP;
  irv_module *small = alone(inst, constants);
  irv_buffer ignored = {0};
  irv_finding *found = irv_fault_find_any(&any, small, &ignored);
  irv_buffer_free(&ignored);
  if (!found) return NULL;
  if (!irv_is_grouped_by_code(found->kind)) found->folded = irv_strdup(irv_inst_name(inst));
  *fault = any;
  fault->symptom = found->symptom;
  fault->kind = found->kind;
  if (fault->severity) fault->severity = found->severity;
  if (!irv_is_grouped_by_code(found->kind)) fault->signature = found->signature;
  *module = small;
  return found;
}

irv_finding *irv_fault_in_folding(irv_fault *fault, irv_module **module) {
  const bool is_symptom = fault->kind == IRV_FINDING_WRONG || fault->kind == IRV_FINDING_INVALID ||
                          fault->kind == IRV_FINDING_CODEGEN || fault->kind == IRV_FINDING_CRASH;
  if (!is_symptom) return NULL;
  IRV_FOR_EACH_FUNCTION (function, *module) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        irv_finding *found = try_alone(fault, module, inst);
        if (found) return found;
      }
    }
  }
  return NULL;
}
