// Actions on attachments and named metadata.
#include "checker/stress/actions.h"

#include "ir/core/debug_build.h"

// Sets or removes an attachment of the first argument.
static bool attach(irv_stress_state *s, irv_md_kind kind, irv_entity *node) {
  s->index = kind;
  s->made = node;
  irv_entity_set(s->arg[0], IRV_EDGE_ATTACHMENT + kind, node);
  irv_attachment_set(s->arg[0]->address, kind, irv_address(node));
  return true;
}

// LLVM's text has no attachments on an alias.
bool irv_act_attach(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_value_kind owner = s->arg[0]->shape.kind;
  const irv_md_kind kind = s->kinds[arguments[2] % IRV_STATE_KINDS];
  if (owner == IRV_VALUE_ALIAS || owner == IRV_VALUE_IFUNC) return false;
  // LLVM's parser drops the fast-math flags of a phi that has an attachment.
  if (s->mirror && owner == IRV_VALUE_INST && s->arg[0]->shape.detail == IRV_OP_PHI &&
      s->arg[0]->shape.flags)
    return false;
  if (owner == IRV_VALUE_INST || s->mirror || arguments[2] / IRV_STATE_KINDS % 4)
    return attach(s, kind, s->arg[1]);
  irv_entity_append(s->arg[0], IRV_EDGE_ATTACHMENT + kind, s->arg[1]);
  irv_attachment_add(s->arg[0]->address, kind, s->arg[1]->address);
  return true;
}

bool irv_act_attach_fact(void *state, const uint32_t *arguments) {
  static const irv_md_kind of_pointers[] = {IRV_KIND_ALIGN, IRV_KIND_DEREFERENCEABLE,
                                            IRV_KIND_NONNULL, IRV_KIND_NOUNDEF};
  irv_stress_state *s = state;
  const irv_inst *inst = s->arg[0]->address;
  const irv_type *type = inst->value.type;
  const uint32_t choice = arguments[1];
  irv_md *numbers[2];
  size_t count = 0;
  irv_md_kind kind = IRV_KIND_RANGE;
  if (irv_type_is_int(type) && type->bits >= 8 && type->bits <= 64 &&
      (inst->op.code == IRV_OP_LOAD || inst->op.code == IRV_OP_CALL)) {
    const int64_t low = (int64_t)(choice % 8) - 2;
    numbers[count++] = irv_md_handle_get(irv_const_int(type, low));
    numbers[count++] = irv_md_handle_get(irv_const_int(type, low + 1 + choice / 8 % 4));
  } else if (irv_type_is_pointer(type) && inst->op.code == IRV_OP_LOAD) {
    kind = of_pointers[choice % 4];
    if (choice % 4 < 2)
      numbers[count++] =
          irv_md_handle_get(irv_const_uint(irv_type_int(s->context, 64), 1U << (choice / 4 % 4)));
  } else {
    return false;
  }
  const irv_md_node *fact = irv_node_tuple(s->context, numbers, count);
  return attach(s, kind, irv_shadow_import(&s->model, IRV_SORT_METADATA, fact));
}

bool irv_act_set_location(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_function *function = irv_value_function(s->arg[0]->address);
  irv_md_node *scope = irv_attachment_get(irv_function_value(function), IRV_KIND_DBG);
  if (!scope) return false;
  const irv_md_node *location = irv_di_location(scope, arguments[1] % 4, 1, NULL);
  return attach(s, IRV_KIND_DBG, irv_shadow_import(&s->model, IRV_SORT_METADATA, location));
}

// A call's location and a global's description stay, since rules may need them.
bool irv_act_detach(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  const irv_inst *inst = irv_as_inst(s->arg[0]->address);
  const irv_attachment *chosen = irv_attachments(s->arg[0]->address);
  for (uint32_t skips = arguments[1] % 4; skips && chosen && chosen->next; skips--)
    chosen = chosen->next;
  if (!chosen || (chosen->kind == IRV_KIND_DBG && (!inst || irv_inst_is_call(inst)))) return false;
  return attach(s, chosen->kind, NULL);
}

bool irv_act_clear_attachments(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_inst *inst = s->arg[0]->address;
  if (irv_inst_is_call(inst)) return false;
  s->arg[0]->edges.count = inst->value.num_operands;
  irv_attachments_clear(&inst->value);
  if (irv_has_metadata(&inst->value))
    irv_stress_fail(s->session, "model-attachment", "it has metadata after all was removed");
  return true;
}

// Between instructions that are alike, any attachment of one suits the other.
bool irv_act_copy_attachments(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_entity *to = s->arg[0];
  const irv_entity *from = s->arg[1];
  const bool alike = to->shape.detail == from->shape.detail && to->shape.type == from->shape.type &&
                     to->shape.detail != IRV_OP_CALL;
  for (const irv_attachment *it = irv_attachments(from->address); it; it = it->next)
    if (!alike && it->kind != IRV_KIND_DBG && it->kind < IRV_NUM_FIXED_KINDS) return false;
  for (size_t i = 0; to != from && i < from->edges.count; i++)
    if (from->edges.items[i].label >= IRV_EDGE_ATTACHMENT)
      irv_entity_set(to, from->edges.items[i].label, from->edges.items[i].to);
  irv_attachments_copy(to->address, from->address);
  return true;
}

bool irv_act_append_named(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  irv_state_hold(s, s->arg[0], 2 * arguments[1]);
  return true;
}

bool irv_act_remove_named(void *state, const uint32_t *arguments) {
  irv_stress_state *s = state;
  if (!s->arg[0]->edges.count) return false;
  const size_t index = arguments[1] % s->arg[0]->edges.count;
  irv_entity_remove(s->arg[0], index);
  irv_named_md_remove(s->arg[0]->address, index);
  return true;
}

bool irv_act_erase_named(void *state, const uint32_t *arguments) {
  (void)arguments;
  irv_stress_state *s = state;
  irv_entity *module = irv_state_entity(s, s->module);
  irv_entity_remove(module, irv_entity_index_of(module, s->arg[0]));
  irv_named_md_erase(s->arg[0]->address);
  return true;
}
