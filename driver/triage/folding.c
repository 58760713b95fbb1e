#include "driver/triage/folding.h"

#include "ir/core/build.h"

enum { MOST_OPERANDS = 2 };

static bool is_on_constants(const irv_inst *inst) {
  const irv_form form = irv_opcodes[inst->op.code].form;
  if (form != IRV_FORM_CAST && form != IRV_FORM_BINARY && form != IRV_FORM_COMPARE) return false;
  for (uint32_t i = 0; i < inst->value.num_operands; i++)
    if (!irv_is_uniqued(irv_inst_operand(inst, i))) return false;
  return true;
}

// Returns a module whose one function returns the instruction's value.
static irv_module *alone(const irv_inst *inst) {
  const irv_module *home = inst->block->function->global.module;
  irv_module *module = irv_module_create(home->context);
  module->layout = home->layout;
  irv_function *function =
      irv_function_create(module, "f", irv_type_function(inst->value.type, NULL, 0, false));
  const irv_position end = irv_at_end(irv_block_append(function, NULL));
  irv_value *operands[MOST_OPERANDS];
  for (uint32_t i = 0; i < inst->value.num_operands; i++) operands[i] = irv_inst_operand(inst, i);
  irv_build_ret(
      end, &irv_inst_create(end, &inst->op, inst->value.type, operands, inst->value.num_operands)
                ->value);
  irv_rename_locals(function);
  return module;
}

static irv_finding *try_alone(irv_fault *fault, irv_module **module, const irv_inst *inst) {
  irv_fault any = *fault;
  if (any.kind == IRV_FINDING_INVALID) any.kind = IRV_FINDING_WRONG;
  any.signature = any.function = any.input = NULL;
  any.refine.rungs = IRV_RUNGS_CHEAP;
  irv_module *small = alone(inst);
  irv_buffer ignored = {0};
  irv_finding *found = irv_fault_find_any(&any, small, &ignored);
  irv_buffer_free(&ignored);
  if (!found) return NULL;
  *fault = any;
  fault->kind = found->kind;
  if (!irv_is_grouped_by_code(found->kind)) fault->signature = found->signature;
  *module = small;
  return found;
}

irv_finding *irv_fault_in_folding(irv_fault *fault, irv_module **module) {
  const bool is_symptom = fault->kind == IRV_FINDING_WRONG || fault->kind == IRV_FINDING_INVALID ||
                          fault->kind == IRV_FINDING_CODEGEN;
  if (!is_symptom) return NULL;
  IRV_FOR_EACH_FUNCTION (function, *module) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        irv_finding *found = is_on_constants(inst) ? try_alone(fault, module, inst) : NULL;
        if (found) return found;
      }
    }
  }
  return NULL;
}
