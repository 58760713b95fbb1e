#include "checker/survival/losses.h"

// Attributes are left out: they hold no code.
static bool same_operation(irv_operation a, irv_operation b) {
  a.attrs = b.attrs = NULL;
  return irv_operation_equal(&a, &b);
}

// Constants over globals differ between modules, and are taken to be equal if they start alike.
static bool same_operand(const irv_value *a, const irv_value *b) {
  if (a->kind != b->kind || a->type != b->type) return false;
  if (irv_is_local(a)) return a->index == b->index;
  // A pass numbers the globals that it makes by what else is in the module.
  if (irv_is_global(a)) return a->name == b->name || irv_global_is_local(irv_as_global(a));
  return a == b || a->num_operands || a->kind == IRV_VALUE_METADATA;
}

static bool same_inst(const irv_inst *a, const irv_inst *b) {
  if (a->value.type != b->value.type || a->value.num_operands != b->value.num_operands ||
      !same_operation(a->op, b->op))
    return false;
  for (uint32_t i = 0; i < a->value.num_operands; i++)
    if (!same_operand(irv_inst_operand(a, i), irv_inst_operand(b, i))) return false;
  return true;
}

static const irv_inst *following(const irv_inst *inst) {
  return inst->next ? inst->next : inst->block->next ? inst->block->next->first : NULL;
}

// LLVM's parser drops the flags of a phi that has attachments, so the two runs may have read
// different code.
static bool has_flagged_phi(const irv_function *function) {
  for (const irv_inst *inst = function->first->first; inst; inst = following(inst))
    if (inst->op.code == IRV_OP_PHI && inst->op.flags) return true;
  return false;
}

bool irv_find_changed_code(const irv_trace *trace, const irv_function *plain,
                           irv_survival_report *report) {
  if (!plain->first || has_flagged_phi(trace->before) || has_flagged_phi(trace->after))
    return false;
  irv_function_number(plain);
  const irv_inst *with = trace->after->first->first, *without = plain->first->first;
  while (with && without && same_inst(with, without)) {
    with = following(with);
    without = following(without);
  }
  if (!with && !without) return false;
  char *a = with ? irv_trace_quote(with) : irv_strdup("nothing more");
  char *b = without ? irv_trace_quote(without) : irv_strdup("nothing more");
  irv_survival_add_loss(
      report, IRV_LOSS_METADATA, irv_strdup("debug info changes the code"),
      irv_format("debug info changes the code: `%s` with it, `%s` without", a, b));
  IRV_LAST(report->losses).is_certain = true;
  free(a);
  free(b);
  return true;
}
