#include "ir/core/attachment.h"

#include "ir/core/internal.h"

static irv_attachment **list_of(const irv_value *owner) {
  irv_inst *inst = irv_as_inst(owner);
  if (inst) return &inst->attachments;
  assert(irv_is_global(owner));
  return &((irv_global *)owner)->attachments;
}

// Returns the link to the first attachment whose kind is `kind` or a later one.
static irv_attachment **first_link_from(const irv_value *owner, irv_md_kind kind) {
  const irv_context *context = irv_value_context(owner);
  const bool resumes = context->newest_owner == owner && context->newest_attachment->kind < kind;
  irv_attachment **link = resumes ? &context->newest_attachment->next : list_of(owner);
  while (*link && (*link)->kind < kind) link = &(*link)->next;
  return link;
}

const irv_attachment *irv_attachments(const irv_value *owner) {
  return owner->kind == IRV_VALUE_INST || irv_is_global(owner) ? *list_of(owner) : NULL;
}

irv_md_node *irv_attachment_get(const irv_value *owner, irv_md_kind kind) {
  for (const irv_attachment *each = irv_attachments(owner); each; each = each->next)
    if (each->kind == kind) return irv_attachment_node(each);
  return NULL;
}

void irv_attachment_add(irv_value *owner, irv_md_kind kind, irv_md_node *node) {
  irv_context *context = irv_value_context(owner);
  assert(node && kind < context->kinds.count);
  irv_attachment **link = first_link_from(owner, kind + 1);
  irv_attachment *added = irv_pool_alloc(&context->pool, sizeof *added);
  added->kind = kind;
  added->next = *link;
  irv_md_use_set(&added->use, &node->md);
  *link = context->newest_attachment = added;
  context->newest_owner = owner;
  context->num_attachments++;
}

static void unlink_attachment(irv_context *context, irv_attachment **link) {
  irv_attachment *removed = *link;
  *link = removed->next;
  if (removed == context->newest_attachment) context->newest_owner = NULL;
  irv_md_use_set(&removed->use, NULL);
  irv_pool_release(&context->pool, removed, sizeof *removed);
  context->num_attachments--;
}

bool irv_attachment_remove(irv_value *owner, irv_md_kind kind) {
  irv_attachment **link = first_link_from(owner, kind);
  const bool found = *link && (*link)->kind == kind;
  if (found && IRV_FAULT("stale-has-metadata")) {
    irv_md_use_set(&(*link)->use, NULL);
    return true;
  }
  while (*link && (*link)->kind == kind) unlink_attachment(irv_value_context(owner), link);
  return found;
}

void irv_attachment_set(irv_value *owner, irv_md_kind kind, irv_md_node *node) {
  if (!node || !IRV_FAULT("set-attachment-keeps-old")) irv_attachment_remove(owner, kind);
  if (node) irv_attachment_add(owner, kind, node);
}

void irv_attachments_clear(irv_value *owner) {
  irv_attachment **list = list_of(owner);
  while (*list) unlink_attachment(irv_value_context(owner), list);
}

void irv_attachments_copy(irv_value *to, const irv_value *from) {
  if (to == from) return;
  for (const irv_attachment *each = irv_attachments(from); each; each = each->next)
    irv_attachment_remove(to, each->kind);
  for (const irv_attachment *each = irv_attachments(from); each; each = each->next) {
    // An instruction holds one of a kind, even if it copies from a global that has several.
    if (to->kind == IRV_VALUE_INST && each->next && each->next->kind == each->kind) continue;
    irv_attachment_add(to, each->kind, irv_attachment_node(each));
  }
}
