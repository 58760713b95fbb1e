#include "checker/survival/losses.h"

#include "ir/core/attachment.h"
#include "ir/core/inst_query.h"

// A phi or an alloca has no code to step through. Nor has `unreachable`, or the store to null or
// poison that stands for it.
static bool needs_location(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_STORE) {
    const irv_value_kind address = irv_inst_operand(inst, 1)->kind;
    return address != IRV_VALUE_NULL && address != IRV_VALUE_POISON && address != IRV_VALUE_UNDEF;
  }
  return inst->op.code != IRV_OP_PHI && inst->op.code != IRV_OP_ALLOCA &&
         inst->op.code != IRV_OP_UNREACHABLE;
}

static bool is_materialised_constant(const irv_inst *inst) {
  for (uint32_t i = 0; i < inst->value.num_operands; i++)
    if (!irv_is_constant(irv_inst_operand(inst, i))) return false;
  return !irv_inst_has_side_effects(inst) && !irv_inst_is_terminator(inst);
}

// Returns the input's instruction that `inst` is, or whose name or variable it has taken over.
static const irv_origin *predecessor(const irv_trace *trace, const irv_inst *inst) {
  const irv_origin *origin = irv_trace_by_mark(trace, inst);
  if (origin) return origin;
  origin = irv_trace_by_name(trace, inst);
  if (origin && origin->inst->value.name == inst->value.name) return origin;
  const uint32_t line = trace->variables[inst->value.index];
  return line && line != IRV_TRACE_MIXED ? &trace->origins[line] : NULL;
}

// Finds, for each instruction of a block, an instruction of the input whose replacement it is or
// helps to compute.
static void find_replaced(const irv_trace *trace, const irv_block *block,
                          const irv_origin **replaced) {
  for (const irv_inst *inst = block->last; inst && inst->op.code != IRV_OP_PHI;
       inst = inst->previous) {
    const irv_origin *origin = predecessor(trace, inst);
    if (!origin) origin = irv_trace_by_location(trace, inst);
    const irv_origin **own = &replaced[inst->value.index];
    // What goes into a branch's new condition may have been hoisted from its successor.
    if (origin && !irv_trace_by_mark(trace, inst) && !irv_inst_num_successors(origin->inst))
      *own = origin;
    for (uint32_t i = 0; *own && i < inst->value.num_operands; i++) {
      const irv_inst *operand = irv_as_inst(irv_inst_operand(inst, i));
      if (operand && operand->block == block) replaced[operand->value.index] = *own;
    }
  }
}

// Finds the instructions of a block that cannot have been hoisted out of it, where their locations
// may be dropped, and sunk back by a later pass.
static void find_anchored(const irv_trace *trace, const irv_block *block, bool *anchored) {
  IRV_FOR_EACH_INST (inst, block) {
    bool *own = &anchored[inst->value.index];
    *own = !block->previous || inst->op.code == IRV_OP_PHI || irv_inst_has_side_effects(inst);
    // Out of a loop, some passes hoist an instruction with its location.
    *own |= !trace->may_loop && irv_attachment_get(&inst->value, IRV_KIND_DBG);
    for (uint32_t i = 0; !*own && i < inst->value.num_operands; i++) {
      const irv_inst *operand = irv_as_inst(irv_inst_operand(inst, i));
      *own = operand && operand->block == block && anchored[operand->value.index];
    }
  }
}

// Returns a store or a call that is gone from a function of one block.
static const irv_origin *vanished_effect(const irv_trace *trace) {
  if (trace->before->num_blocks > 1) return NULL;
  for (const irv_origin *origin = trace->origins; origin <= trace->origins + trace->num_lines;
       origin++)
    if (origin->inst && !origin->heir && irv_inst_may_write(origin->inst)) return origin;
  return NULL;
}

static void report_loss(const irv_trace *trace, const irv_inst *inst, const irv_origin *origin,
                        irv_survival_report *report) {
  char *now = irv_trace_quote(inst), *then = irv_trace_quote(origin->inst);
  const bool survivor = irv_trace_by_mark(trace, inst) && inst->op.code == origin->inst->op.code;
  const char *operation = irv_trace_operation(inst);
  if (survivor)
    irv_survival_add_loss(report, IRV_LOSS_DEBUG_LOC,
                          irv_strdup("an instruction lost its location"),
                          irv_format("`%s` stayed in its block, but lost its location", now));
  else
    irv_survival_add_loss(
        report, IRV_LOSS_DEBUG_LOC, irv_format("a new %s has no location", operation),
        irv_format("the new `%s` has no location, though it %s `%s`, which had one", now,
                   predecessor(trace, inst) ? "replaces" : "helps to replace", then));
  free(now);
  free(then);
}

static bool check_block(const irv_trace *trace, const irv_block *block, const irv_origin **replaced,
                        bool *anchored, irv_survival_report *report) {
  const irv_block *old = trace->settled[block->value.index];
  find_replaced(trace, block, replaced);
  find_anchored(trace, block, anchored);
  const irv_origin *effect = vanished_effect(trace);
  // The last is the likeliest to be the replacement itself.
  for (const irv_inst *inst = block->last; inst; inst = inst->previous) {
    if (irv_attachment_get(&inst->value, IRV_KIND_DBG) || !needs_location(inst) ||
        !anchored[inst->value.index] || is_materialised_constant(inst) ||
        trace->variables[inst->value.index] == IRV_TRACE_MIXED)
      continue;
    const irv_origin *origin = predecessor(trace, inst);
    if (!origin) origin = replaced[inst->value.index];
    if (!origin && irv_inst_may_write(inst)) origin = effect;
    if (!origin || origin->inst->block != old || !needs_location(origin->inst)) continue;
    report_loss(trace, inst, origin, report);
    return true;
  }
  return false;
}

bool irv_find_lost_location(const irv_trace *trace, irv_survival_report *report) {
  const irv_origin **replaced = IRV_NEW_ARRAY(const irv_origin *, trace->after->num_values);
  bool *anchored = IRV_NEW_ARRAY(bool, trace->after->num_values);
  bool found = false;
  IRV_FOR_EACH_BLOCK (block, trace->after) {
    if (!found && trace->settled[block->value.index])
      found = check_block(trace, block, replaced, anchored, report);
  }
  free(replaced);
  free(anchored);
  return found;
}
