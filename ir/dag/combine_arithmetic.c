// The combines that rules cannot state: constant folding, and those of nodes with two results or
// made by the legaliser.
#include "ir/core/constant_query.h"
#include "ir/dag/make.h"
#include "ir/dag/query.h"
#include "ir/dag/rewrite.h"
#include "ir/passes/fold.h"

static bool is_zero(irv_dag_value value) {
  const irv_value *constant = irv_dag_as_constant(value);
  return constant && irv_const_is_null(constant);
}

static bool becomes(irv_dag_rewrite *rewrite, const char *name, irv_dag_value first,
                    irv_dag_value second) {
  *rewrite = (irv_dag_rewrite){name, {first, second}};
  return true;
}

static bool becomes_one(irv_dag_rewrite *rewrite, const char *name, irv_dag_value value) {
  return becomes(rewrite, name, value, (irv_dag_value){0});
}

static bool fold(irv_dag *dag, const irv_dag_node *node, irv_dag_rewrite *rewrite) {
  const irv_dag_opcode_info *info = &irv_dag_opcodes[node->opcode];
  if (!info->in_ir || irv_dag_gives_chain(node) || node->opcode == IRV_DAG_PTRADD) return false;
  irv_value *operands[IRV_DAG_MAX_OPERANDS];
  size_t count = 0;
  for (size_t i = irv_dag_takes_chain(node); i < node->num_operands; i++) {
    const irv_dag_node *operand = irv_dag_operand(node, i).node;
    if (operand->num_operands || operand->opcode == IRV_DAG_INPUT) return false;
    operands[count++] = operand->attrs.value;
  }
  const bool is_pair = node->types->count == 2;
  const irv_type *type =
      is_pair ? irv_type_struct(dag->context, node->types->items, 2, false) : node->types->items[0];
  const irv_operation operation = {info->code, node->attrs.predicate, .flags = node->attrs.flags};
  irv_value *folded =
      irv_fold(&(irv_fold_request){&operation, info->intrinsic, type, operands, count});
  if (!folded) return false;
  *rewrite = (irv_dag_rewrite){"constant"};
  for (size_t i = 0; i < node->types->count; i++)
    rewrite->results[i] = irv_dag_leaf(dag, is_pair ? irv_const_element(folded, i) : folded);
  return true;
}

// An operation with a second result is the plain one if that is unused, and trivial with a zero.
static bool combine_pair(irv_dag *dag, irv_dag_node *node, irv_dag_opcode plain,
                         irv_dag_rewrite *rewrite) {
  const irv_dag_value left = irv_dag_operand(node, 0);
  const irv_dag_value right = irv_dag_operand(node, 1);
  if (is_zero(right) || (is_zero(left) && plain != IRV_DAG_SUB)) {
    const bool keeps_left = is_zero(right) != (plain == IRV_DAG_MUL);
    return becomes(rewrite, "zero operand", keeps_left ? left : right,
                   irv_dag_constant(dag, node->types->items[1], 0));
  }
  return !irv_dag_is_used(irv_dag_result(node, 1)) &&
         becomes_one(rewrite, "second result unused", irv_dag_binary(dag, plain, left, right));
}

static bool combine_carry(irv_dag *dag, const irv_dag_node *node, irv_dag_opcode without,
                          irv_dag_rewrite *rewrite) {
  if (!is_zero(irv_dag_operand(node, 2))) return false;
  irv_dag_node *pair =
      irv_dag_make_pair(dag, without, dag->bit,
                        (irv_dag_value[]){irv_dag_operand(node, 0), irv_dag_operand(node, 1)}, 2);
  return becomes(rewrite, "no carry in", irv_dag_result(pair, 0), irv_dag_result(pair, 1));
}

// A funnel shift by a constant is a plain one if it shifts in zeros, or by nothing.
static bool combine_funnel(irv_dag *dag, const irv_dag_node *node, irv_dag_rewrite *rewrite) {
  const irv_type *type = node->types->items[0];
  const irv_dag_value high = irv_dag_operand(node, 0);
  const irv_dag_value low = irv_dag_operand(node, 1);
  const bool is_left = node->opcode == IRV_DAG_FSHL;
  uint64_t amount;
  if (!irv_dag_constant_operand(node, 2, &amount)) return false;
  amount %= type->bits;
  if (!amount) return becomes_one(rewrite, "funnel shift by nothing", is_left ? high : low);
  if (!is_zero(low) && !is_zero(high)) return false;
  const uint64_t other = type->bits - amount;
  const irv_dag_value by =
      irv_dag_constant(dag, type, (int64_t)(is_left == is_zero(low) ? amount : other));
  return becomes_one(rewrite, "funnel shift of zeros",
                     is_zero(low) ? irv_dag_binary(dag, IRV_DAG_SHL, high, by)
                                  : irv_dag_binary(dag, IRV_DAG_LSHR, low, by));
}

static bool combine_select(const irv_dag_node *node, irv_dag_rewrite *rewrite) {
  uint64_t condition;
  return irv_dag_constant_operand(node, 0, &condition) &&
         becomes_one(rewrite, "constant condition", irv_dag_operand(node, condition ? 1 : 2));
}

// A promoted integer that is cut back to its own width is itself.
static bool combine_join(const irv_dag_node *node, irv_dag_rewrite *rewrite) {
  const irv_dag_node *split = irv_dag_operand(node, 0).node;
  return node->num_operands == 1 && split->opcode == IRV_DAG_SPLIT &&
         irv_dag_type(irv_dag_operand(split, 0)) == node->types->items[0] &&
         becomes_one(rewrite, "join of a split", irv_dag_operand(split, 0));
}

bool irv_dag_combine_arithmetic(irv_dag *dag, irv_dag_node *node, irv_dag_rewrite *rewrite) {
  if (fold(dag, node, rewrite)) return true;
  switch (node->opcode) {
  case IRV_DAG_UADDO:
  case IRV_DAG_SADDO: return combine_pair(dag, node, IRV_DAG_ADD, rewrite);
  case IRV_DAG_USUBO:
  case IRV_DAG_SSUBO: return combine_pair(dag, node, IRV_DAG_SUB, rewrite);
  case IRV_DAG_UMULO:
  case IRV_DAG_SMULO:
  case IRV_DAG_UMUL_LOHI: return combine_pair(dag, node, IRV_DAG_MUL, rewrite);
  case IRV_DAG_ADD_CARRY: return combine_carry(dag, node, IRV_DAG_UADDO, rewrite);
  case IRV_DAG_SUB_CARRY: return combine_carry(dag, node, IRV_DAG_USUBO, rewrite);
  case IRV_DAG_FSHL:
  case IRV_DAG_FSHR: return combine_funnel(dag, node, rewrite);
  case IRV_DAG_SELECT: return combine_select(node, rewrite);
  case IRV_DAG_JOIN: return combine_join(node, rewrite);
  default: return false;
  }
}
