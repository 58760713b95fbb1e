#include "ir/core/replace.h"

#include "ir/core/attachment.h"
#include "ir/core/inst_query.h"
#include "ir/core/internal.h"
#include "ir/core/weaken.h"

static irv_md_node *decide(irv_md_kind kind, const irv_inst *old, const irv_inst *replacement) {
  const irv_kind_entry *entry = irv_value_context(&old->value)->kinds.items[kind];
  if (entry->handler) return entry->handler(entry->handler_data, kind, old, replacement);
  irv_md_node *given = irv_attachment_get(&old->value, kind);
  irv_md_node *own = irv_attachment_get(&replacement->value, kind);
  switch (irv_md_kind_role(kind)) {
  case IRV_ROLE_CUSTOM: return given && !IRV_FAULT("replace-loses-custom-kind") ? given : own;
  case IRV_ROLE_LOCATION: return own && !IRV_FAULT("replace-overwrites-location") ? own : given;
  case IRV_ROLE_FACT:
    return IRV_FAULT("replace-copies-fact") ? given : irv_fact_common(kind, own, given);
  case IRV_ROLE_OWN: break;
  }
  return own;
}

typedef struct decision {
  irv_md_kind kind;
  irv_md_node *node;
} decision;

// Every handler sees both instructions as they were, so nothing is set until all have decided.
static void run_handlers(const irv_inst *old, irv_inst *replacement) {
  IRV_VEC(decision) decisions = {0};
  const irv_attachment *a = old->attachments;
  const irv_attachment *b = replacement->attachments;
  while (a || b) {
    const irv_md_kind kind = !b || (a && a->kind < b->kind) ? a->kind : b->kind;
    IRV_PUSH(decisions, (decision){kind, decide(kind, old, replacement)});
    if (a && a->kind == kind) a = a->next;
    if (b && b->kind == kind) b = b->next;
  }
  for (size_t i = 0; i < decisions.count; i++)
    irv_attachment_set(&replacement->value, decisions.items[i].kind, decisions.items[i].node);
  IRV_VEC_FREE(decisions);
}

void irv_inst_replace(irv_inst *old, irv_value *replacement) {
  irv_inst *inst = irv_as_inst(replacement);
  if (inst && inst != old) run_handlers(old, inst);
  irv_replace_all_uses(&old->value, replacement);
}

// Stores the operation that promises only what both instructions do, if there is one.
static bool common_operation(const irv_inst *a, const irv_inst *b, irv_operation *common) {
  const irv_opcode code = a->op.code;
  // Each of these is a thing of its own, however alike two may look.
  if (code == IRV_OP_ALLOCA || irv_opcode_has(code, IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD))
    return false;
  irv_inst alike = *b;
  alike.op.align = a->op.align;
  alike.op.attrs = a->op.attrs;
  if (a->op.tail <= IRV_TAIL_MAY && b->op.tail <= IRV_TAIL_MAY) alike.op.tail = a->op.tail;
  if (!irv_inst_identical_when_defined(a, &alike)) return false;
  *common = a->op;
  if (!IRV_FAULT("merge-keeps-flags")) common->flags &= b->op.flags;
  common->align = IRV_MIN(a->op.align, b->op.align);
  common->tail = IRV_MIN(a->op.tail, b->op.tail);
  return irv_attr_list_common(irv_value_context(&a->value), a->op.attrs, b->op.attrs,
                              &common->attrs);
}

bool irv_inst_can_merge(const irv_inst *survivor, const irv_inst *other) {
  irv_operation common;
  return survivor != other && common_operation(survivor, other, &common);
}

void irv_inst_merge(irv_inst *survivor, irv_inst *other) {
  irv_operation common = survivor->op;
  const bool mergeable = survivor != other && common_operation(survivor, other, &common);
  assert(mergeable);
  survivor->op = common;
  irv_inst_replace(other, &survivor->value);
  irv_inst_erase(other);
}
