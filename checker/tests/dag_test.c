// Breaks each invariant of the SelectionDAG, and sees it reported by name.
#include "checker/dag/invariants.h"
#include "ir/dag/links.h"
#include "ir/dag/make.h"
#include "ir/dag/phases.h"
#include "ir/dag/query.h"
#include "ir/tests/text.h"

static const char source[] = "declare void @g()\n"
                             "define i8 @f(ptr %p, ptr %q, i8 %x) {\n"
                             "entry:\n"
                             "  call void @g()\n"
                             "  %a = load i8, ptr %p\n"
                             "  store i8 %x, ptr %q\n"
                             "  %b = add i8 %a, %x\n"
                             "  %c = sub i8 %a, %x\n"
                             "  %d = xor i8 %b, %c\n"
                             "  ret i8 %d\n"
                             "}\n";

static irv_dag_node *the(const irv_dag *dag, irv_dag_opcode opcode) {
  irv_dag_node *node = dag->first;
  while (node->opcode != opcode) node = node->next;
  return node;
}

static void set_operand(irv_dag *dag, irv_dag_opcode opcode, size_t index, irv_dag_value value) {
  irv_dag_node *node = the(dag, opcode);
  irv_dag_unfile(dag, node);
  irv_dag_link(&node->operands[index], value);
  irv_dag_file(dag, node);
}

static irv_dag_value value_of(const irv_dag *dag, irv_dag_opcode opcode) {
  return irv_dag_result(the(dag, opcode), 0);
}

static void skip_back_link(irv_dag *dag) { dag->last->previous = dag->first; }
static void miscount(irv_dag *dag) { dag->num_nodes++; }
static void forget_uses(irv_dag *dag) { the(dag, IRV_DAG_ADD)->uses = NULL; }
static void misdirect_use(irv_dag *dag) {
  the(dag, IRV_DAG_XOR)->operands[0].value = value_of(dag, IRV_DAG_SUB);
}
static void use_missing_result(irv_dag *dag) {
  the(dag, IRV_DAG_XOR)->operands[0].value.result = 1;
}
static void copy_types(irv_dag *dag) {
  irv_dag_node *node = the(dag, IRV_DAG_ADD);
  node->types = irv_pool_copy(&dag->pool, node->types, sizeof *node->types + sizeof(void *));
}
static void change_while_filed(irv_dag *dag) {
  the(dag, IRV_DAG_LOAD)->attrs.flags = IRV_FLAG_VOLATILE;
}
static void make_duplicates(irv_dag *dag) {
  irv_dag_node *duplicate = the(dag, IRV_DAG_SUB);
  irv_dag_unfile(dag, duplicate);
  duplicate->opcode = IRV_DAG_ADD;
  irv_dag_file(dag, duplicate);
  irv_table_add(&dag->cse, duplicate->hash, duplicate);
  duplicate->filed = true;
}
static void file_handle(irv_dag *dag) { irv_dag_file(dag, dag->root); }
static void close_cycle(irv_dag *dag) {
  set_operand(dag, IRV_DAG_ADD, 0, value_of(dag, IRV_DAG_XOR));
}
static void mix_widths(irv_dag *dag) {
  set_operand(dag, IRV_DAG_ADD, 1, irv_dag_constant(dag, dag->word, 1));
}
static void widen_by_trunc(irv_dag *dag) {
  irv_dag_cast(dag, IRV_DAG_TRUNC, value_of(dag, IRV_DAG_ADD), dag->word);
}
static void load_too_much(irv_dag *dag) {
  const irv_dag_access access = irv_dag_access_of(the(dag, IRV_DAG_LOAD));
  irv_dag_load(dag, dag->bit, &access);
}
static void offset_unindexed(irv_dag *dag) {
  set_operand(dag, IRV_DAG_LOAD, 2, irv_dag_constant(dag, dag->word, 1));
}
static void leave_dead(irv_dag *dag) { irv_dag_constant(dag, dag->word, 7); }
static void hoist_load(irv_dag *dag) {
  irv_dag_handle(dag, value_of(dag, IRV_DAG_CALL));
  set_operand(dag, IRV_DAG_LOAD, 0, value_of(dag, IRV_DAG_LABEL));
}
static void store_beside_load(irv_dag *dag) {
  set_operand(dag, IRV_DAG_STORE, 0, value_of(dag, IRV_DAG_CALL));
}
static void reorder_sites(irv_dag *dag) { the(dag, IRV_DAG_XOR)->site.order = 1; }
static void claim_legal(irv_dag *dag) { dag->stage = IRV_DAG_LEGAL; }
static void claim_selected(irv_dag *dag) {
  irv_dag_legalise(dag);
  dag->stage = IRV_DAG_SELECTED;
}

static const struct {
  void (*damage)(irv_dag *dag);
  const char *name;
  const char *message;
} cases[] = {
    {skip_back_link, "dag-node-list", "does not link back"},
    {miscount, "dag-node-list", "does not end, or count"},
    {forget_uses, "dag-use-list", "1 operands are on no use list"},
    {misdirect_use, "dag-use-list", "(add) lists a use that does not hold it"},
    {use_missing_result, "dag-use-list", "(xor) has a bad user or value in operand 0"},
    {copy_types, "dag-type-list", "(add)"},
    {change_while_filed, "dag-cse-map", "(load) is not filed under what it holds"},
    {make_duplicates, "dag-cse-map", "has a duplicate"},
    {file_handle, "dag-cse-map", "(handle) is filed"},
    {close_cycle, "dag-cycle", "depends on itself"},
    {mix_widths, "dag-types", "(add) does not fit its signature"},
    {widen_by_trunc, "dag-types", "(trunc) cannot convert"},
    {load_too_much, "dag-types", "memory type"},
    {offset_unindexed, "dag-types", "is not indexed"},
    {leave_dead, "dag-dead-node", "(constant) has no use"},
    {hoist_load, "dag-chain-order", "is not chained"},
    {store_beside_load, "dag-chain-order", "(load) is not chained before instruction 3"},
    {reorder_sites, "dag-chain-order", "(xor) comes before its operand"},
    {claim_legal, "dag-legal", "(load) has an integer type"},
    {claim_selected, "dag-selected", "(load) is no instruction"},
};

IRV_TEST(reports_each_broken_invariant) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, source);
  irv_dag *dag = irv_dag_create(context, module->layout);
  bool seen[IRV_DAG_NUM_INVARIANTS] = {0};
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_buffer message = {0};
    irv_dag_build(dag, irv_test_function(module, "f")->first);
    assert_true(irv_check_dag_hook(NULL, dag, "build", &message));
    cases[i].damage(dag);
    assert_false(irv_check_dag_hook(NULL, dag, "damage", &message));
    irv_assert_contains(irv_buffer_text(&message), "@f, block %entry, after damage: ");
    irv_assert_contains(irv_buffer_text(&message), cases[i].name);
    irv_assert_contains(irv_buffer_text(&message), cases[i].message);
    irv_buffer_free(&message);
    for (irv_dag_invariant each = 0; each < IRV_DAG_NUM_INVARIANTS; each++)
      seen[each] |= strcmp(irv_dag_invariant_name(each), cases[i].name) == 0;
  }
  for (size_t i = 0; i < IRV_DAG_NUM_INVARIANTS; i++) assert_true(seen[i]);
  irv_dag_destroy(dag);
  irv_context_destroy(context);
}

IRV_TEST(checks_a_module_without_changing_it) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, source);
  irv_buffer error = {0};
  assert_true(irv_check_module_dags(module, &error));
  irv_assert_module_is(module, source);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reports_each_broken_invariant),
      cmocka_unit_test(checks_a_module_without_changing_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
