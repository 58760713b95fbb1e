#include "ir/passes/builtin.h"
#include "ir/passes/fold.h"
#include "ir/support/vec.h"
#include "ir/text/print.h"

static irv_value *fold_phi(const irv_inst *phi) {
  irv_value *common = NULL;
  for (size_t i = 0; i < irv_phi_count(phi); i++) {
    irv_value *incoming = irv_phi_value(phi, i);
    if (incoming == &phi->value) continue;
    if (!irv_is_constant(incoming) || (common && incoming != common)) return NULL;
    common = incoming;
  }
  return common;
}

static void trace(const irv_pass_run *run, const irv_inst *inst, const irv_value *constant) {
  if (!run->options->trace) return;
  irv_buffer text = {0};
  irv_print_value(&text, constant);
  irv_pass_trace(run, inst, "%s", irv_buffer_text(&text));
  irv_buffer_free(&text);
}

typedef enum progress { SEEN, QUEUED, FOLDED } progress;

static irv_change constfold(irv_pass_run *run, irv_function *function) {
  irv_function_number(function);
  progress *states = IRV_NEW_ARRAY(progress, function->num_values);
  IRV_VEC(irv_inst *) queue = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      IRV_PUSH(queue, inst);
      states[inst->value.index] = QUEUED;
    }
  }
  irv_change change = IRV_UNCHANGED;
  IRV_VEC(irv_inst *) folded = {0};
  for (size_t next = 0; next < queue.count; next++) {
    irv_inst *inst = queue.items[next];
    irv_value *constant = inst->op.code == IRV_OP_PHI ? fold_phi(inst) : irv_fold_inst(inst);
    states[inst->value.index] = constant ? FOLDED : SEEN;
    if (!constant) continue;
    trace(run, inst, constant);
    IRV_FOR_EACH_USE (use, &inst->value) {
      if (states[use->user->index] != SEEN) continue;
      states[use->user->index] = QUEUED;
      IRV_PUSH(queue, irv_as_inst(use->user));
    }
    irv_replace_all_uses(&inst->value, constant);
    IRV_PUSH(folded, inst);
    change = IRV_CHANGED_INSTRUCTIONS;
  }
  // Only now, since erasing would make a trace renumber the function.
  while (folded.count) irv_inst_erase(IRV_POP(folded));
  IRV_VEC_FREE(folded);
  IRV_VEC_FREE(queue);
  free(states);
  return change;
}

const irv_pass irv_constfold_pass = {"constfold", "fold instructions on constants", constfold};
