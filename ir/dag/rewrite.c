#include "ir/dag/rewrite.h"

#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/dag/query.h"
#include "ir/dag/replace.h"

bool irv_dag_commit(irv_dag *dag, irv_dag_node *node, const irv_dag_value *results) {
  irv_dag_replace_results(dag, node, results);
  if (node->uses) return false;
  irv_dag_remove_dead(dag, node);
  return true;
}

void irv_dag_relabel(irv_dag *dag, irv_dag_node *node, irv_dag_opcode opcode, irv_dag_attrs attrs) {
  irv_dag_value operands[IRV_DAG_MAX_OPERANDS];
  assert(node->num_operands <= IRV_DAG_MAX_OPERANDS);
  for (size_t i = 0; i < node->num_operands; i++) operands[i] = irv_dag_operand(node, i);
  irv_dag_morph(dag, node,
                &(irv_dag_spec){opcode, node->types, operands, node->num_operands, attrs});
}

void irv_dag_to_libcall(irv_dag *dag, irv_dag_node *node) {
  irv_dag_attrs attrs = node->attrs;
  attrs.routine = node->opcode;
  irv_dag_relabel(dag, node, IRV_DAG_LIBCALL, attrs);
}

bool irv_dag_constant_step(const irv_dag *dag, irv_dag_value pointer, int64_t *bytes) {
  // Small enough that a few steps together cannot wrap in 32 bits.
  enum { LIMIT = 1 << 12 };
  const irv_dag_node *node = pointer.node;
  if (node->opcode != IRV_DAG_PTRADD || node->attrs.type->has_scalable) return false;
  if (irv_layout_pointer(dag->layout, irv_dag_type(pointer)->address_space)->index_bits < 32)
    return false;
  const irv_value *index = irv_dag_as_constant(irv_dag_operand(node, 1));
  const uint64_t size = irv_layout_alloc_size(dag->layout, node->attrs.type);
  if (!index || !irv_const_to_int(index, bytes) || *bytes < -LIMIT || *bytes > LIMIT ||
      size > LIMIT)
    return false;
  *bytes *= (int64_t)size;
  return true;
}
