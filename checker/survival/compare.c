#include "checker/survival/losses.h"

#include "ir/core/attachment.h"
#include "ir/core/debug_info.h"
#include "ir/core/named_md.h"

static void count(irv_survival_row *row, irv_fate fate) {
  row->kept += fate == IRV_FATE_KEPT;
  row->merged += fate == IRV_FATE_MERGED;
  row->dropped += fate == IRV_FATE_DROPPED;
}

static void count_locations(const irv_trace *trace, irv_survival_row *row) {
  IRV_FOR_EACH_BLOCK (block, trace->after) {
    IRV_FOR_EACH_INST (inst, block) {
      const irv_md_node *location = irv_attachment_get(&inst->value, IRV_KIND_DBG);
      if (inst->op.code == IRV_OP_PHI) continue;
      count(row, !location                              ? IRV_FATE_DROPPED
                 : irv_di_number(location, IRV_DI_LINE) ? IRV_FATE_KEPT
                                                        : IRV_FATE_MERGED);
    }
  }
}

// A node that is distinct, or names a global, is another object in each module.
static bool same_contents(const irv_md_node *a, const irv_md_node *b) {
  if (a->num_operands != b->num_operands) return false;
  for (uint32_t i = 0; i < a->num_operands; i++) {
    const irv_md *operand = irv_node_operand(a, i);
    const irv_value *value = irv_md_value(operand);
    const bool shared = irv_md_text(operand) || (value && value->kind == IRV_VALUE_INT);
    if (shared && operand != irv_node_operand(b, i)) return false;
  }
  return true;
}

static void count_attachments(const irv_trace *trace, const irv_origin *origin,
                              irv_survival_report *report) {
  const irv_context *context = trace->before->global.module->context;
  for (const irv_attachment *old = irv_attachments(&origin->inst->value); old; old = old->next) {
    if (old->kind == IRV_KIND_DBG) continue;
    const irv_md_node *now = irv_attachment_get(&origin->heir->value, old->kind);
    char *name = old->kind < IRV_NUM_FIXED_KINDS
                     ? irv_format("!%s", irv_md_kind_name(context, old->kind)->data)
                     : NULL;
    count(irv_survival_row_of(report, name ? name : "custom"),
          !now                                           ? IRV_FATE_DROPPED
          : same_contents(irv_attachment_node(old), now) ? IRV_FATE_KEPT
                                                         : IRV_FATE_MERGED);
    free(name);
  }
}

void irv_survival_compare(const irv_function *before, const irv_function *after,
                          const irv_function *plain, irv_survival_report *report) {
  irv_trace trace;
  if (!irv_trace_build(&trace, before, after)) return;
  count_locations(&trace, irv_survival_row_of(report, "location"));
  for (uint32_t line = 1; line <= trace.num_lines; line++) {
    const irv_origin *origin = &trace.origins[line];
    count(irv_survival_row_of(report, "variable"), origin->variable);
    if (origin->heir) count_attachments(&trace, origin, report);
  }
  irv_find_lost_location(&trace, report);
  if (!(plain && irv_find_changed_code(&trace, plain, report))) irv_find_bare_clone(&trace, report);
  if (report->wants_lost_variables) irv_find_lost_variable(&trace, report);
  irv_trace_free(&trace);
}

void irv_survival_compare_modules(const irv_module *before, const irv_module *after,
                                  irv_survival_report *report) {
  bool reported = false;
  for (const irv_named_md *list = before->first_named_md; list; list = list->next) {
    // LLVM's own lists are for its passes to read, change and remove.
    if (irv_symbol_starts_with(list->name, "llvm.")) continue;
    const irv_named_md *now = irv_named_md_find(after, list->name->data);
    const bool lost = list->count && (!now || !now->count);
    count(irv_survival_row_of(report, "named"), lost                              ? IRV_FATE_DROPPED
                                                : now && now->count < list->count ? IRV_FATE_MERGED
                                                                                  : IRV_FATE_KEPT);
    if (!lost || reported) continue;
    irv_survival_add_loss(report, IRV_LOSS_METADATA, irv_strdup("named metadata is lost"),
                          irv_format("the named metadata !%s is gone", list->name->data));
    reported = IRV_LAST(report->losses).is_certain = true;
  }
}
