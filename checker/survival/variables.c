#include "checker/survival/losses.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/debug_info.h"
#include "ir/core/inst_query.h"

// Says whether every bit of an instruction's first operand is seen from outside, so that whatever
// stands there after a pass is that same value.
static bool shows_operand(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_STORE) return true;
  const irv_function *function = inst->block->function;
  return inst->op.code == IRV_OP_RET && inst->value.num_operands &&
         !irv_global_is_local(&function->global) &&
         !irv_attrs_of_result(function->global.props.attrs);
}

// Returns the instruction of the input that `user` showed, if another has taken its place there.
static const irv_origin *replaced_operand(const irv_trace *trace, const irv_inst *user) {
  const irv_origin *origin = irv_trace_by_mark(trace, user);
  if (!origin || origin->inst->op.code != user->op.code || origin->copies != 1 ||
      !shows_operand(origin->inst) || !user->value.num_operands)
    return NULL;
  const irv_inst *old = irv_as_inst(irv_inst_operand(origin->inst, 0));
  const irv_inst *now = irv_as_inst(irv_inst_operand(user, 0));
  if (!old || !now || old->value.type != now->value.type || old->op.code == IRV_OP_PHI) return NULL;
  // With another use, or in another block, the two might be equal only here.
  if (old->block != origin->inst->block || now->block != user->block ||
      !irv_value_has_one_use(&old->value))
    return NULL;
  return irv_trace_by_location(trace, old);
}

bool irv_find_lost_variable(const irv_trace *trace, irv_survival_report *report) {
  IRV_FOR_EACH_BLOCK (block, trace->after) {
    if (!trace->settled[block->value.index]) continue;
    IRV_FOR_EACH_INST (inst, block) {
      const irv_origin *origin = replaced_operand(trace, inst);
      if (!origin || origin->variable != IRV_FATE_DROPPED) continue;
      char *then = irv_trace_quote(origin->inst),
           *now = irv_trace_quote(irv_as_inst(irv_inst_operand(inst, 0)));
      irv_survival_add_loss(
          report, IRV_LOSS_VARIABLE, irv_strdup(IRV_LOST_VARIABLE_SIGNATURE),
          irv_format("the variable of `%s` has no value, though `%s` now computes it", then, now));
      free(then);
      free(now);
      return true;
    }
  }
  return false;
}

// Says whether an instruction is a call that a pass has no cause to rebuild, and may not speculate
// or share: either would let it drop what it does not know.
static bool is_pinned(const irv_inst *inst) {
  const irv_function *callee = inst->op.code == IRV_OP_CALL ? irv_call_function(inst) : NULL;
  return callee && !callee->first && !callee->intrinsic && irv_inst_may_write(inst);
}

static bool same_pinned(const irv_inst *a, const irv_inst *b) {
  return is_pinned(a) && is_pinned(b) && irv_call_callee(a)->name == irv_call_callee(b)->name;
}

// Returns the instruction of a callee of one block that `inst` was inlined from, or NULL.
static const irv_inst *inlined_original(const irv_trace *trace, const irv_inst *inst) {
  const irv_md_node *location = irv_attachment_get(&inst->value, IRV_KIND_DBG);
  if (!irv_di_number(irv_di_node(location, IRV_DI_INLINED_AT), IRV_DI_LINE)) return NULL;
  const irv_symbol *name = irv_di_text(irv_di_subprogram(location), IRV_DI_NAME);
  const irv_global *global = irv_module_find(trace->before->global.module, name);
  const irv_function *callee = global ? irv_as_function(&global->value) : NULL;
  if (!callee || !callee->first || callee->first != callee->last) return NULL;
  uint64_t line = irv_di_number(location, IRV_DI_LINE);
  IRV_FOR_EACH_INST (original, callee->first)
    if (!--line) return original;
  return NULL;
}

// Returns the instruction that `inst` is a clone of, where two clones cannot have been merged
// since.
static const irv_inst *cloned_original(const irv_trace *trace, const irv_inst *inst) {
  const irv_origin *origin = irv_trace_by_location(trace, inst);
  if (!origin)
    return trace->before->num_blocks == 1 && trace->after->num_blocks == 1
               ? inlined_original(trace, inst)
               : NULL;
  const bool beside_original = origin->copies > 1 && origin->heir->block == inst->block &&
                               irv_trace_by_mark(trace, origin->heir);
  return beside_original ? origin->inst : NULL;
}

bool irv_find_bare_clone(const irv_trace *trace, irv_survival_report *report) {
  IRV_FOR_EACH_BLOCK (block, trace->after) {
    IRV_FOR_EACH_INST (inst, block) {
      if (irv_attachment_get(&inst->value, trace->mark) || !is_pinned(inst)) continue;
      const irv_inst *original = cloned_original(trace, inst);
      if (!original || !same_pinned(inst, original)) continue;
      char *text = irv_trace_quote(inst);
      irv_survival_add_loss(
          report, IRV_LOSS_METADATA, irv_strdup("a clone lacks an attachment"),
          irv_format("the clone `%s` lacks its original's !" IRV_TRACE_MARK, text));
      free(text);
      return true;
    }
  }
  return false;
}
