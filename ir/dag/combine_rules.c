// Shows the DAG to the rule matcher as a graph of integer operations.
#include "ir/dag/make.h"
#include "ir/dag/query.h"
#include "ir/dag/rewrite.h"
#include "ir/passes/rules/match.h"

typedef struct matching {
  irv_dag *dag;
  const irv_dag_node *root;
  // The latest chain of the divisions seen. A rule may rely on their having been done, so a
  // division that it makes goes there.
  irv_dag_value chain;
} matching;

// To the matcher a value is its node's address plus its result number.
static_assert((int)IRV_DAG_MAX_WORDS <= (int)IRV_POOL_GRAIN, "a result number must fit a pointer");

static void *wrap(irv_dag_value value) { return (char *)value.node + value.result; }

static irv_dag_value unwrap(void *wrapped) {
  const uint32_t result = (uintptr_t)wrapped % IRV_POOL_GRAIN;
  return (irv_dag_value){(irv_dag_node *)((char *)wrapped - result), result};
}

static bool is_integer_operation(const irv_dag_node *node) {
  return irv_dag_opcodes[node->opcode].in_ir && node->types->count == 1 &&
         irv_type_is_int(node->types->items[0]) &&
         irv_type_is_int(irv_dag_type(irv_dag_operand(node, node->num_operands - 1)));
}

static bool view(void *data, void *value, irv_rule_view *out) {
  matching *m = data;
  const irv_dag_node *node = unwrap(value).node;
  if (!is_integer_operation(node)) return false;
  const irv_dag_opcode_info *info = &irv_dag_opcodes[node->opcode];
  *out = (irv_rule_view){info->code, info->intrinsic, node->attrs.predicate, node->attrs.flags,
                         node->types->items[0]};
  const bool divides = irv_dag_takes_chain(node);
  if (divides && irv_dag_operand(node, 0).node->site.order >= m->chain.node->site.order)
    m->chain = irv_dag_operand(node, 0);
  for (size_t i = divides; i < node->num_operands; i++)
    out->operands[out->count++] = wrap(irv_dag_operand(node, i));
  return true;
}

static const irv_type *type_of(void *data, void *value) {
  (void)data;
  return irv_dag_type(unwrap(value));
}

static irv_value *constant_of(void *data, void *value) {
  (void)data;
  const irv_dag_node *node = unwrap(value).node;
  return node->opcode == IRV_DAG_CONSTANT || node->opcode == IRV_DAG_UNDEF ? node->attrs.value
                                                                           : NULL;
}

static bool has_one_use(void *data, void *value) {
  (void)data;
  return irv_dag_has_one_use(unwrap(value));
}

static void *make_constant(void *data, irv_value *constant) {
  return wrap(irv_dag_leaf(((matching *)data)->dag, constant));
}

static void *make(void *data, const irv_rule_view *wanted) {
  const matching *m = data;
  irv_dag_opcode opcode;
  if (!irv_dag_opcode_for(wanted->code, wanted->intrinsic, &opcode) ||
      !irv_type_is_int(wanted->type) || irv_dag_words_in(wanted->type) > IRV_DAG_MAX_WORDS)
    return NULL;
  irv_dag_value operands[IRV_DAG_MAX_OPERANDS];
  size_t count = 0;
  if (irv_opcode_has(wanted->code, IRV_TRAIT_DIVIDES)) operands[count++] = m->chain;
  for (size_t i = 0; i < wanted->count; i++) operands[count++] = unwrap(wanted->operands[i]);
  const irv_dag_attrs attrs = {.flags = wanted->flags,
                               .predicate = opcode == IRV_DAG_ICMP ? wanted->predicate : 0};
  const irv_dag_value value = irv_dag_make(m->dag, opcode, wanted->type, operands, count, &attrs);
  // Uniquing can give back the root, and a replacement built on that would close a cycle.
  if (value.node == m->root) return NULL;
  return m->dag->stage < IRV_DAG_LEGAL || irv_dag_is_legal(value.node) ? wrap(value) : NULL;
}

bool irv_dag_combine_rules(irv_dag *dag, irv_dag_node *node, const irv_rule_set *rules,
                           irv_dag_rewrite *rewrite) {
  if (!is_integer_operation(node)) return false;
  matching m = {dag, node, irv_dag_entry(dag)};
  const irv_rule_graph graph = {&m, view, type_of, constant_of, has_one_use, make_constant, make};
  void *found = irv_rules_apply(rules, &graph, wrap(irv_dag_result(node, 0)), &rewrite->name);
  if (!found) return false;
  rewrite->results[0] = unwrap(found);
  return true;
}
