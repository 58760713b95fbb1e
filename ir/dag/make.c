#include "ir/dag/make.h"

#include "ir/core/block.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/dag/query.h"

irv_dag_value irv_dag_make(irv_dag *dag, irv_dag_opcode opcode, const irv_type *type,
                           const irv_dag_value *operands, size_t count,
                           const irv_dag_attrs *attrs) {
  irv_dag_spec spec = {opcode, irv_dag_types_get(dag, &type, 1), operands, count};
  if (attrs) spec.attrs = *attrs;
  return (irv_dag_value){irv_dag_get(dag, &spec), 0};
}

irv_dag_node *irv_dag_make_pair(irv_dag *dag, irv_dag_opcode opcode, const irv_type *second,
                                const irv_dag_value *operands, size_t count) {
  const irv_type *types[] = {irv_dag_type(operands[0]), second};
  return irv_dag_get(dag,
                     &(irv_dag_spec){opcode, irv_dag_types_get(dag, types, 2), operands, count});
}

static irv_dag_opcode leaf_opcode(irv_value_kind kind) {
  switch (kind) {
  case IRV_VALUE_INT: return IRV_DAG_CONSTANT;
  case IRV_VALUE_FLOAT: return IRV_DAG_CONSTANT_FP;
  case IRV_VALUE_UNDEF:
  case IRV_VALUE_POISON: return IRV_DAG_UNDEF;
  default: return IRV_DAG_INPUT;
  }
}

irv_dag_value irv_dag_leaf(irv_dag *dag, irv_value *value) {
  return irv_dag_make(dag, leaf_opcode(value->kind), value->type, NULL, 0, &(irv_dag_attrs){value});
}

irv_dag_value irv_dag_constant(irv_dag *dag, const irv_type *type, int64_t number) {
  return irv_dag_leaf(dag, irv_const_int(type, number));
}

irv_dag_value irv_dag_unary(irv_dag *dag, irv_dag_opcode opcode, irv_dag_value value) {
  return irv_dag_make(dag, opcode, irv_dag_type(value), &value, 1, NULL);
}

irv_dag_value irv_dag_binary(irv_dag *dag, irv_dag_opcode opcode, irv_dag_value left,
                             irv_dag_value right) {
  return irv_dag_make(dag, opcode, irv_dag_type(left), (irv_dag_value[]){left, right}, 2, NULL);
}

irv_dag_value irv_dag_cast(irv_dag *dag, irv_dag_opcode opcode, irv_dag_value value,
                           const irv_type *to) {
  return irv_dag_type(value) == to ? value : irv_dag_make(dag, opcode, to, &value, 1, NULL);
}

irv_dag_value irv_dag_compare(irv_dag *dag, irv_predicate predicate, irv_dag_value left,
                              irv_dag_value right) {
  return irv_dag_make(dag, predicate >= IRV_ICMP_EQ ? IRV_DAG_ICMP : IRV_DAG_FCMP, dag->bit,
                      (irv_dag_value[]){left, right}, 2, &(irv_dag_attrs){.predicate = predicate});
}

irv_dag_value irv_dag_choose(irv_dag *dag, irv_dag_value condition, irv_dag_value if_true,
                             irv_dag_value if_false) {
  return irv_dag_make(dag, IRV_DAG_SELECT, irv_dag_type(if_true),
                      (irv_dag_value[]){condition, if_true, if_false}, 3, NULL);
}

irv_dag_value irv_dag_add_offset(irv_dag *dag, irv_dag_value base, int64_t bytes) {
  if (!bytes) return base;
  const irv_type *type = irv_dag_type(base);
  const uint32_t index_bits = irv_layout_pointer(dag->layout, type->address_space)->index_bits;
  const irv_dag_value offset = irv_dag_constant(dag, irv_type_int(dag->context, index_bits), bytes);
  return irv_dag_make(dag, IRV_DAG_PTRADD, type, (irv_dag_value[]){base, offset}, 2,
                      &(irv_dag_attrs){.type = irv_type_int(dag->context, 8)});
}

irv_dag_value irv_dag_token_factor(irv_dag *dag, const irv_dag_value *chains, size_t count) {
  if (count < 2) return count ? chains[0] : irv_dag_entry(dag);
  return irv_dag_make(dag, IRV_DAG_TOKEN_FACTOR, dag->chain, chains, count, NULL);
}

irv_dag_value irv_dag_label(irv_dag *dag, irv_dag_value chain, irv_block *block) {
  return irv_dag_make(dag, IRV_DAG_LABEL, dag->chain, &chain, 1, &(irv_dag_attrs){&block->value});
}

irv_dag_value irv_dag_stop_point(irv_dag *dag, irv_dag_value chain, irv_md_node *location) {
  return irv_dag_make(dag, IRV_DAG_STOP_POINT, dag->chain, &chain, 1,
                      &(irv_dag_attrs){.location = location});
}

irv_dag_access irv_dag_access_of(const irv_dag_node *node) {
  irv_dag_access access = {irv_dag_operand(node, 0), irv_dag_base(node), .attrs = node->attrs};
  if (irv_dag_is_indexed(node)) access.offset = irv_dag_offset(node);
  return access;
}

static irv_dag_value offset_operand(irv_dag *dag, const irv_dag_access *access) {
  return access->attrs.indexing ? access->offset : irv_dag_leaf(dag, irv_const_undef(dag->word));
}

// Returns the results of a load of `type`, or of a store if that is NULL.
static const irv_dag_types *results_of(irv_dag *dag, const irv_type *type,
                                       const irv_dag_access *access) {
  const irv_type *types[3];
  size_t count = 0;
  if (type) types[count++] = type;
  if (access->attrs.indexing) types[count++] = irv_dag_type(access->base);
  types[count++] = dag->chain;
  return irv_dag_types_get(dag, types, count);
}

irv_dag_node *irv_dag_load(irv_dag *dag, const irv_type *type, const irv_dag_access *access) {
  const irv_dag_value operands[] = {access->chain, access->base, offset_operand(dag, access)};
  irv_dag_spec spec = {IRV_DAG_LOAD, results_of(dag, type, access), operands, 3, access->attrs};
  if (type == spec.attrs.type)
    spec.attrs.extension = IRV_DAG_NOT_EXTENDED;
  else if (!spec.attrs.extension)
    spec.attrs.extension = IRV_DAG_ANY_EXTENDED;
  return irv_dag_get(dag, &spec);
}

irv_dag_node *irv_dag_store(irv_dag *dag, irv_dag_value value, const irv_dag_access *access) {
  const irv_dag_value operands[] = {access->chain, value, access->base,
                                    offset_operand(dag, access)};
  return irv_dag_get(dag, &(irv_dag_spec){IRV_DAG_STORE, results_of(dag, NULL, access), operands, 4,
                                          access->attrs});
}

irv_dag_node *irv_dag_atomic(irv_dag *dag, const irv_dag_value *values, size_t count,
                             const irv_dag_access *access) {
  assert(count == 1 || count == 2);
  const irv_dag_value operands[] = {access->chain, access->base, values[0], values[count - 1]};
  const irv_type *types[] = {irv_dag_type(values[0]), dag->bit, NULL};
  types[count] = dag->chain;
  irv_dag_opcode opcode = IRV_DAG_ATOMIC_CMP_SWAP;
  if (count == 1)
    opcode = access->attrs.rmw == IRV_RMW_XCHG ? IRV_DAG_ATOMIC_SWAP : IRV_DAG_ATOMIC_RMW;
  return irv_dag_get(dag, &(irv_dag_spec){opcode, irv_dag_types_get(dag, types, count + 1),
                                          operands, count + 2, access->attrs});
}
