// The SelectionDAG library: uniquing, queries, replacement, and the lives of nodes.
#include "checker/dag/invariants.h"
#include "ir/dag/graphviz.h"
#include "ir/dag/make.h"
#include "ir/dag/query.h"
#include "ir/dag/replace.h"
#include "ir/tests/text.h"

// A DAG with three words and a pointer as inputs.
typedef struct fixture {
  irv_context *context;
  irv_function *function;
  irv_dag *dag;
  irv_dag_value x, y, z, p;
} fixture;

static fixture set_up(void) {
  fixture f = {irv_context_create()};
  irv_module *module = irv_test_parse(
      f.context, "define void @f(i32 %x, i32 %y, i32 %z, ptr %\"p|{<&\\22\") { ret void }");
  f.function = irv_test_function(module, "f");
  f.dag = irv_dag_create(f.context, module->layout);
  irv_dag_value *inputs[] = {&f.x, &f.y, &f.z, &f.p};
  for (size_t i = 0; i < IRV_COUNT_OF(inputs); i++)
    *inputs[i] = irv_dag_leaf(f.dag, irv_function_argument(f.function, i));
  return f;
}

static void tear_down(const fixture *f) {
  irv_buffer message = {0};
  if (irv_check_dag(f->dag, &message)) fail_msg("%s", irv_buffer_text(&message));
  irv_dag_destroy(f->dag);
  irv_context_destroy(f->context);
}

static irv_dag_access word_at(const fixture *f, irv_dag_value chain) {
  return (irv_dag_access){chain, f->p,
                          .attrs = {.type = f->dag->word, .align = irv_align_of_bytes(4)}};
}

static irv_dag_value held(const irv_dag_node *handle) { return irv_dag_operand(handle, 0); }

IRV_TEST(uniques_nodes_and_type_lists) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  const irv_dag_value sum = irv_dag_binary(dag, IRV_DAG_ADD, f.x, f.y);
  assert_ptr_equal(sum.node, irv_dag_binary(dag, IRV_DAG_ADD, f.x, f.y).node);
  assert_ptr_not_equal(sum.node, irv_dag_binary(dag, IRV_DAG_ADD, f.y, f.x).node);
  assert_ptr_equal(sum.node->types, f.x.node->types);
  assert_null(irv_dag_types_find(dag, (const irv_type *[]){dag->bit, dag->bit}, 2));
  assert_ptr_not_equal(irv_dag_handle(dag, sum), irv_dag_handle(dag, sum));

  const irv_dag_access plain = word_at(&f, irv_dag_entry(dag));
  irv_dag_access others[] = {plain, plain, plain, plain};
  others[0].attrs.flags = IRV_FLAG_VOLATILE;
  others[1].attrs.align = irv_align_of_bytes(1);
  others[2].attrs.ordering = IRV_ORDER_ACQUIRE;
  others[3].attrs.source_offset = 4;
  const irv_dag_node *load = irv_dag_load(dag, dag->word, &plain);
  assert_ptr_equal(load, irv_dag_load(dag, dag->word, &plain));
  for (size_t i = 0; i < IRV_COUNT_OF(others); i++)
    assert_ptr_not_equal(load, irv_dag_load(dag, dag->word, &others[i]));
  tear_down(&f);
}

IRV_TEST(tells_the_classes_of_opcodes_apart) {
  for (int i = 0; i < IRV_DAG_NUM_OPCODES; i++) {
    const irv_dag_opcode opcode = (irv_dag_opcode)i;
    assert_int_equal(irv_dag_opcode_is_generic(opcode) + irv_dag_opcode_is_target(opcode) +
                         irv_dag_opcode_is_machine(opcode),
                     1);
    assert_false(irv_dag_opcode_is_machine(irv_dag_opcode_base(opcode)));
    assert_non_null(strchr(irv_dag_signature(opcode), ':'));
  }
  assert_true(irv_dag_opcode_is_target(IRV_DAG_LIBCALL));
  assert_true(irv_dag_opcode_has(IRV_DAG_M_ST, IRV_DAG_TRAIT_EFFECT));
  irv_dag_opcode found;
  assert_true(irv_dag_opcode_for(IRV_OP_CALL, IRV_INTRINSIC_NEARBYINT, &found));
  assert_int_equal(found, IRV_DAG_FNEARBYINT);
  assert_false(irv_dag_opcode_for(IRV_OP_RET, IRV_NOT_INTRINSIC, &found));
}

IRV_TEST(counts_the_uses_of_each_result) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  irv_dag_node *pair =
      irv_dag_make_pair(dag, IRV_DAG_UADDO, dag->bit, (irv_dag_value[]){f.x, f.y}, 2);
  const irv_dag_value sum = irv_dag_result(pair, 0);
  const irv_dag_value carry = irv_dag_result(pair, 1);
  assert_true(irv_dag_node_unused(pair));
  const irv_dag_node *square = irv_dag_binary(dag, IRV_DAG_MUL, sum, sum).node;
  assert_true(irv_dag_has_uses(sum, 2) && !irv_dag_has_uses(sum, 1) && !irv_dag_has_uses(sum, 3));
  assert_true(irv_dag_is_used(sum) && !irv_dag_is_used(carry));
  assert_true(irv_dag_is_only_user(square, pair) && !irv_dag_is_only_user(pair, square));
  assert_true(irv_dag_node_is_operand(pair, square) && !irv_dag_node_is_operand(square, pair));
  assert_true(irv_dag_value_is_operand(sum, square) && !irv_dag_value_is_operand(carry, square));

  const irv_dag_node *choice =
      irv_dag_choose(dag, carry, f.z, irv_dag_constant(dag, dag->word, -2)).node;
  assert_true(irv_dag_has_one_use(carry) && !irv_dag_node_has_one_use(pair));
  assert_false(irv_dag_is_only_user(square, pair));
  assert_true(irv_dag_node_has_one_use(f.z.node));
  assert_ptr_equal(f.z.node->uses->user, choice);
  assert_int_equal(irv_dag_use_index(f.z.node->uses), 1);
  uint64_t number;
  assert_false(irv_dag_constant_operand(choice, 1, &number));
  assert_true(irv_dag_constant_operand(choice, 2, &number));
  assert_int_equal(number, 0xfffffffe);
  tear_down(&f);
}

IRV_TEST(classifies_accesses) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  irv_dag_access plain = word_at(&f, irv_dag_entry(dag));
  irv_dag_access narrow = plain;
  irv_dag_access indexed = plain;
  narrow.attrs.type = irv_type_int(f.context, 8);
  indexed.attrs.indexing = IRV_DAG_POST_INDEXED;
  indexed.offset = f.y;
  const struct {
    const irv_dag_node *node;
    bool normal, extending, truncating, indexed;
    uint32_t results;
  } cases[] = {
      {irv_dag_load(dag, dag->word, &plain), .normal = true, .results = 2},
      {irv_dag_load(dag, dag->word, &narrow), .extending = true, .results = 2},
      {irv_dag_load(dag, dag->word, &indexed), .indexed = true, .results = 3},
      {irv_dag_store(dag, f.x, &plain), .normal = true, .results = 1},
      {irv_dag_store(dag, f.x, &narrow), .truncating = true, .results = 1},
      {irv_dag_store(dag, f.x, &indexed), .indexed = true, .results = 2},
      {irv_dag_atomic(dag, &f.x, 1, &plain), .results = 2},
      {irv_dag_atomic(dag, (irv_dag_value[]){f.x, f.y}, 2, &plain), .results = 3},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    const irv_dag_node *node = cases[i].node;
    assert_int_equal(irv_dag_is_normal(node), cases[i].normal);
    assert_int_equal(irv_dag_is_extending(node), cases[i].extending);
    assert_int_equal(irv_dag_is_truncating(node), cases[i].truncating);
    assert_int_equal(irv_dag_is_indexed(node), cases[i].indexed);
    assert_int_equal(node->types->count, cases[i].results);
    assert_int_equal(irv_dag_has_side_effects(node), i >= 3);
    assert_true(irv_dag_same(irv_dag_base(node), f.p));
  }
  assert_int_equal(cases[6].node->opcode, IRV_DAG_ATOMIC_SWAP);
  assert_int_equal(cases[7].node->opcode, IRV_DAG_ATOMIC_CMP_SWAP);
  plain.attrs.rmw = IRV_RMW_ADD;
  assert_int_equal(irv_dag_atomic(dag, &f.x, 1, &plain)->opcode, IRV_DAG_ATOMIC_RMW);
  tear_down(&f);
}

IRV_TEST(reaches_a_chain_only_past_harmless_nodes) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  const irv_dag_value start = irv_dag_label(dag, irv_dag_entry(dag), f.function->first);
  irv_dag_access access = word_at(&f, start);
  const irv_dag_value read = irv_dag_chain_out(irv_dag_load(dag, dag->word, &access));
  const irv_dag_value written = irv_dag_chain_out(irv_dag_store(dag, f.x, &access));
  access.attrs.flags = IRV_FLAG_VOLATILE;
  const irv_dag_value observed = irv_dag_chain_out(irv_dag_load(dag, dag->word, &access));
  const irv_dag_value reads = irv_dag_token_factor(dag, (irv_dag_value[]){read, start}, 2);
  const irv_dag_value mixed = irv_dag_token_factor(dag, (irv_dag_value[]){start, written}, 2);
  assert_true(irv_dag_reaches_without_side_effects(start, start, 0));
  assert_false(irv_dag_reaches_without_side_effects(read, start, 0));
  assert_true(irv_dag_reaches_without_side_effects(read, start, 1));
  assert_false(irv_dag_reaches_without_side_effects(reads, start, 1));
  assert_true(irv_dag_reaches_without_side_effects(reads, start, 2));
  assert_false(irv_dag_reaches_without_side_effects(start, read, 9));
  assert_false(irv_dag_reaches_without_side_effects(written, start, 9));
  assert_false(irv_dag_reaches_without_side_effects(observed, start, 9));
  assert_false(irv_dag_reaches_without_side_effects(mixed, start, 9));
  tear_down(&f);
}

static irv_dag_value tower(irv_dag *dag, irv_dag_value value, size_t height) {
  while (height--) value = irv_dag_unary(dag, IRV_DAG_BSWAP, value);
  return value;
}

IRV_TEST(merges_cascade_without_recursion) {
  enum { HEIGHT = 100000 };
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  const irv_dag_value kept = tower(dag, f.x, HEIGHT);
  irv_dag_node *handle = irv_dag_handle(dag, tower(dag, f.y, HEIGHT));
  const irv_dag_watch *watch = irv_dag_watch_add(dag, NULL, held(handle));
  irv_dag_enqueue(dag, held(handle).node);
  const uint32_t before = dag->num_nodes;
  irv_dag_replace_node(dag, f.y.node, f.x.node);
  assert_int_equal(dag->num_nodes, before - HEIGHT);
  assert_true(irv_dag_same(held(handle), kept) && irv_dag_same(watch->parts[0].value, kept));
  assert_true(irv_dag_has_one_use(kept));
  assert_null(irv_dag_dequeue(dag));
  irv_dag_erase(dag, handle);
  irv_dag_remove_all_dead(dag);
  assert_int_equal(dag->num_nodes, 2);
  assert_null(watch->parts[0].value.node);
  tear_down(&f);
}

IRV_TEST(replaces_one_result_and_leaves_the_other) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  irv_dag_node *wide =
      irv_dag_make_pair(dag, IRV_DAG_UMUL_LOHI, dag->word, (irv_dag_value[]){f.x, f.y}, 2);
  const irv_dag_value low = irv_dag_result(wide, 0);
  const irv_dag_node *user = irv_dag_binary(dag, IRV_DAG_SUB, low, irv_dag_result(wide, 1)).node;
  irv_dag_replace_value(dag, irv_dag_result(wide, 1), f.z);
  assert_true(irv_dag_same(irv_dag_operand(user, 0), low));
  assert_ptr_equal(irv_dag_binary(dag, IRV_DAG_SUB, low, f.z).node, user);
  irv_dag_replace_results(dag, wide, (irv_dag_value[]){f.y, {0}});
  assert_true(irv_dag_is_dead(wide));
  irv_dag_remove_dead(dag, wide);
  assert_ptr_equal(irv_dag_binary(dag, IRV_DAG_SUB, f.y, f.z).node, user);
  assert_int_equal(dag->num_nodes, 6); // x died with it
  tear_down(&f);
}

IRV_TEST(morphs_in_place_or_merges) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  const irv_dag_value sum = irv_dag_binary(dag, IRV_DAG_ADD, f.x, f.y);
  const irv_dag_value other = irv_dag_binary(dag, IRV_DAG_SUB, f.x, f.y);
  const irv_dag_value user = tower(dag, sum, 1);
  const irv_dag_node *handle = irv_dag_handle(dag, tower(dag, other, 1));
  const irv_dag_spec fused = {IRV_DAG_M_MADD, sum.node->types, (irv_dag_value[]){f.x, f.y, f.z}, 3};
  assert_ptr_equal(irv_dag_morph(dag, sum.node, &fused), sum.node);
  assert_ptr_equal(irv_dag_find(dag, &fused), sum.node);
  assert_null(irv_dag_find(dag, &(irv_dag_spec){IRV_DAG_ADD, fused.types, fused.operands, 2}));
  assert_ptr_equal(irv_dag_morph(dag, other.node, &fused), sum.node);
  assert_true(irv_dag_same(held(handle), user));
  tear_down(&f);
}

IRV_TEST(orders_operands_first_after_replacement) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  const irv_dag_value early = tower(dag, f.x, 1);
  const irv_dag_value late = irv_dag_binary(dag, IRV_DAG_ADD, f.y, f.z);
  irv_dag_replace_value(dag, f.x, late);
  irv_dag_nodes order = {0};
  assert_true(irv_dag_topological_order(dag, &order));
  assert_int_equal(order.count, dag->num_nodes);
  assert_ptr_equal(order.items[order.count - 2], late.node);
  assert_ptr_equal(IRV_LAST(order), early.node);
  IRV_VEC_FREE(order);
  tear_down(&f);
}

IRV_TEST(a_watch_goes_on_to_the_words) {
  const fixture f = set_up();
  irv_dag *dag = f.dag;
  const irv_dag_value whole = irv_dag_make(dag, IRV_DAG_JOIN, irv_type_int(f.context, 64),
                                           (irv_dag_value[]){f.x, f.y}, 2, NULL);
  const irv_dag_watch *watch = irv_dag_watch_add(dag, NULL, whole);
  irv_dag_handle(dag, f.x);
  irv_dag_remove_dead(dag, whole.node);
  assert_int_equal(watch->num_parts, 2);
  assert_true(irv_dag_same(watch->parts[0].value, f.x));
  assert_null(watch->parts[1].value.node);
  tear_down(&f);
}

IRV_TEST(prints_nodes_and_escapes_names) {
  const fixture f = set_up();
  irv_dag_access access = word_at(&f, irv_dag_entry(f.dag));
  access.attrs.type = irv_type_int(f.context, 8);
  access.attrs.extension = IRV_DAG_SIGN_EXTENDED;
  irv_dag_node *load = irv_dag_load(f.dag, f.dag->word, &access);
  irv_dag_set_root(f.dag, irv_dag_chain_out(load));
  irv_buffer text = {0};
  irv_dag_print_node(&text, load);
  assert_string_equal(irv_buffer_text(&text), "t7: i32, ch = load sext i8 align 4 (t0, t5, t6)");
  irv_dag_print_graphviz(&text, f.dag, "a \"title\"");
  irv_assert_contains(irv_buffer_text(&text), "label=\"a \\\"title\\\"\"");
  irv_assert_contains(irv_buffer_text(&text), "input %\\\"p\\|\\{\\<&amp;\\\\22\\\"|");
  irv_assert_contains(irv_buffer_text(&text), "t7:out1:s -> t1:in0:n [style=dashed");
  irv_buffer_free(&text);
  tear_down(&f);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(uniques_nodes_and_type_lists),
      cmocka_unit_test(tells_the_classes_of_opcodes_apart),
      cmocka_unit_test(counts_the_uses_of_each_result),
      cmocka_unit_test(classifies_accesses),
      cmocka_unit_test(reaches_a_chain_only_past_harmless_nodes),
      cmocka_unit_test(merges_cascade_without_recursion),
      cmocka_unit_test(replaces_one_result_and_leaves_the_other),
      cmocka_unit_test(morphs_in_place_or_merges),
      cmocka_unit_test(orders_operands_first_after_replacement),
      cmocka_unit_test(a_watch_goes_on_to_the_words),
      cmocka_unit_test(prints_nodes_and_escapes_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
