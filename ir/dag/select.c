// Instruction selection for the abstract target. Users go first, so that they can fuse operands.
#include "ir/core/constant.h"
#include "ir/dag/phases.h"
#include "ir/dag/query.h"
#include "ir/dag/replace.h"
#include "ir/dag/rewrite.h"

enum { IMMEDIATE_LIMIT = 1 << 11 };

static bool select_immediate(irv_dag *dag, irv_dag_node *node, irv_dag_opcode machine) {
  const irv_dag_value first = irv_dag_operand(node, 0);
  irv_dag_spec spec = {machine, node->types, &first, 1, node->attrs};
  int64_t number;
  spec.attrs.value = irv_dag_as_constant(irv_dag_operand(node, 1));
  if (!spec.attrs.value || !irv_const_to_int(spec.attrs.value, &number) ||
      number < -IMMEDIATE_LIMIT || number >= IMMEDIATE_LIMIT)
    return false;
  irv_dag_morph(dag, node, &spec);
  return true;
}

// A fused instruction has one site and no flags, and nothing outside it sees the inner value.
static bool select_fused(irv_dag *dag, irv_dag_node *node, irv_dag_opcode machine) {
  for (size_t side = 0; side < 2; side++) {
    const irv_dag_node *inner = irv_dag_operand(node, side).node;
    if (inner->opcode != irv_dag_opcodes[machine].inner || !irv_dag_node_has_one_use(inner))
      continue;
    const irv_dag_value operands[] = {irv_dag_operand(inner, 0), irv_dag_operand(inner, 1),
                                      irv_dag_operand(node, 1 - side)};
    irv_dag_morph(dag, node, &(irv_dag_spec){machine, node->types, operands, 3});
    return true;
  }
  return false;
}

static bool select_as(irv_dag *dag, irv_dag_node *node, irv_dag_opcode machine) {
  if (irv_dag_opcodes[machine].inner) return select_fused(dag, node, machine);
  if (irv_dag_opcode_has(machine, IRV_DAG_TRAIT_IMMEDIATE))
    return select_immediate(dag, node, machine);
  if (machine == IRV_DAG_M_MOVI && node->types->items[0] != dag->word) return false;
  irv_dag_relabel(dag, node, machine, node->attrs);
  return true;
}

static void select_node(irv_dag *dag, irv_dag_node *node) {
  for (int each = IRV_DAG_FIRST_MACHINE; each < IRV_DAG_NUM_OPCODES; each++)
    if (irv_dag_opcodes[each].generic == node->opcode && select_as(dag, node, (irv_dag_opcode)each))
      return;
  if (!irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_PSEUDO)) irv_dag_to_libcall(dag, node);
}

void irv_dag_select(irv_dag *dag) {
  assert(dag->stage == IRV_DAG_LEGAL);
  irv_dag_enqueue_all(dag, true);
  for (irv_dag_node *node; (node = irv_dag_dequeue(dag));) {
    if (irv_dag_is_dead(node))
      irv_dag_remove_dead(dag, node);
    else if (irv_dag_opcode_is_generic(node->opcode))
      select_node(dag, node);
  }
  irv_dag_remove_all_dead(dag);
  dag->stage = IRV_DAG_SELECTED;
}
