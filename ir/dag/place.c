// Placing instructions while raising, with their locations, attachments and debug records.
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/function.h"
#include "ir/core/record.h"
#include "ir/dag/emit.h"
#include "ir/dag/rewrite.h"

// Records go before the first instruction from their own place in the source, or a later one.
static void place_records(irv_dag_emitter *emitter, irv_inst *inst) {
  const size_t end = IRV_MAX(emitter->records_placed, emitter->node->site.order);
  for (size_t i = end; i > emitter->records_placed; i--)
    irv_records_prepend(&inst->records, &emitter->records.items[i - 1]);
  emitter->records_placed = end;
}

irv_value *irv_dag_emit_origin(irv_dag_emitter *emitter, irv_value *const *operands, size_t count) {
  irv_inst *inst = emitter->node->site.origin;
  for (size_t i = 0; i < count; i++) {
    if (irv_inst_operand(inst, i) == operands[i]) continue;
    irv_set_operand(&inst->value, i, operands[i]);
    emitter->changed = true;
  }
  emitter->changed |= inst != emitter->cursor;
  if (inst == emitter->cursor)
    emitter->cursor = inst->next;
  else
    irv_inst_move(inst, irv_before(emitter->cursor));
  if (emitter->node->site.location && !irv_attachment_get(&inst->value, IRV_KIND_DBG))
    irv_attachment_set(&inst->value, IRV_KIND_DBG, emitter->node->site.location);
  irv_map_add(&emitter->kept, inst);
  place_records(emitter, inst);
  return &inst->value;
}

static bool origin_serves(const irv_dag_node *node, const irv_operation *operation,
                          irv_intrinsic intrinsic, const irv_type *type, size_t count) {
  const irv_inst *origin = node->site.origin;
  if (!node->intact || origin->value.type != type) return false;
  if (intrinsic) return irv_inst_intrinsic(origin) == intrinsic;
  return origin->value.num_operands == count && irv_operation_equal(&origin->op, operation);
}

// An access keeps what describes it, even in pieces. Facts hold only of the original.
static void inherit_attachments(irv_inst *inst, const irv_dag_site *site) {
  if (site->location) irv_attachment_set(&inst->value, IRV_KIND_DBG, site->location);
  if (!site->origin) return;
  const irv_opcode code = inst->op.code;
  const bool is_same_access =
      code == site->origin->op.code && (code == IRV_OP_LOAD || code == IRV_OP_STORE);
  for (const irv_attachment *each = site->origin->attachments; each; each = each->next) {
    const irv_kind_role role = irv_md_kind_role(each->kind);
    if (role == IRV_ROLE_CUSTOM || (role == IRV_ROLE_OWN && is_same_access))
      irv_attachment_set(&inst->value, each->kind, irv_attachment_node(each));
  }
}

irv_value *irv_dag_emit_inst(irv_dag_emitter *emitter, irv_operation operation,
                             irv_intrinsic intrinsic, const irv_type *type,
                             irv_value *const *operands, size_t count, bool is_main) {
  if (is_main && origin_serves(emitter->node, &operation, intrinsic, type, count))
    return irv_dag_emit_origin(emitter, operands, count);
  irv_value *all[IRV_DAG_MAX_OPERANDS];
  memcpy(all, operands, count * sizeof *all);
  if (intrinsic) {
    const irv_type *overloads[] = {operands[0]->type, operands[count - 1]->type};
    irv_function *callee =
        irv_intrinsic_declare(emitter->dag->block->function->global.module, intrinsic, overloads);
    operation.type = irv_function_type(callee);
    all[count++] = irv_function_value(callee);
  }
  irv_inst *inst = irv_inst_create(irv_before(emitter->cursor), &operation, type, all, count);
  inherit_attachments(inst, &emitter->node->site);
  place_records(emitter, inst);
  emitter->changed = true;
  return &inst->value;
}
