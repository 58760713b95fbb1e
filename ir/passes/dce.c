#include "ir/core/inst_query.h"
#include "ir/passes/builtin.h"
#include "ir/support/fault.h"
#include "ir/support/vec.h"

typedef IRV_VEC(irv_inst *) inst_list;

static void mark(irv_inst *inst, bool *live, inst_list *pending) {
  if (!inst || live[inst->value.index]) return;
  live[inst->value.index] = true;
  IRV_PUSH(*pending, inst);
}

static irv_change dce(irv_pass_run *run, irv_function *function) {
  irv_function_number(function);
  bool *live = IRV_NEW_ARRAY(bool, function->num_values);
  inst_list list = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (irv_opcode_has(inst->op.code, IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD) ||
          irv_inst_has_side_effects(inst))
        mark(inst, live, &list);
    }
  }
  while (list.count) {
    const irv_inst *inst = IRV_POP(list);
    for (size_t i = 0; i < inst->value.num_operands; i++)
      mark(irv_as_inst(irv_inst_operand(inst, i)), live, &list);
  }
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (live[inst->value.index]) continue;
      irv_pass_trace(run, inst, "erased");
      IRV_PUSH(list, inst);
    }
  }
  const irv_change change = list.count ? IRV_CHANGED_INSTRUCTIONS : IRV_UNCHANGED;
  for (size_t i = 0; IRV_FAULT("dce-salvages-as-operand") && i < list.count; i++) {
    irv_value *dead = &list.items[i]->value;
    if (irv_opcodes[list.items[i]->op.code].form == IRV_FORM_BINARY && irv_operand(dead, 0) != dead)
      irv_replace_all_uses(dead, irv_operand(dead, 0));
  }
  // The dead may use each other in a cycle.
  for (size_t i = 0; i < list.count; i++)
    irv_inst_remove_operands(list.items[i], 0, list.items[i]->value.num_operands);
  while (list.count) irv_inst_erase(IRV_POP(list));
  IRV_VEC_FREE(list);
  free(live);
  return change;
}

const irv_pass irv_dce_pass = {"dce", "erase dead instructions", dce};
