#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"
#include "ir/tests/fixture.h"

#define STRING(text) irv_md_string_get(context, text, sizeof(text) - 1)
#define TUPLE(...) \
  irv_node_tuple(context, (irv_md *[]){__VA_ARGS__}, IRV_COUNT_OF(((irv_md *[]){__VA_ARGS__})))

IRV_CONTEXT_TEST(strings_and_nodes_are_uniqued) {
  assert_ptr_equal(STRING("a\0b"), STRING("a\0b"));
  assert_ptr_not_equal(STRING("a\0b"), STRING("a\0c"));
  assert_int_equal(irv_md_text(STRING("a\0b"))->size, 3);
  irv_md *operands[] = {STRING("a"), NULL};
  assert_ptr_equal(TUPLE(STRING("a"), NULL), irv_node_tuple(context, operands, 2));
  assert_ptr_not_equal(TUPLE(NULL, STRING("a")), irv_node_tuple(context, operands, 2));
  const irv_node_spec spec = {IRV_NODE_TUPLE, operands, 2};
  assert_ptr_not_equal(irv_node_get(context, &spec, IRV_DISTINCT),
                       irv_node_get(context, &spec, IRV_DISTINCT));
}

IRV_CONTEXT_TEST(replacing_an_operand_replaces_every_occurrence_and_merges) {
  irv_md_node *old = TUPLE(STRING("a"), STRING("x"), STRING("a"));
  irv_md_node *equal = TUPLE(STRING("b"), STRING("x"), STRING("b"));
  irv_md_use outer = {0};
  irv_md_track(&outer, &TUPLE(&TUPLE(&old->md)->md, &equal->md)->md);
  irv_md_node *expected = TUPLE(&TUPLE(&equal->md)->md, &equal->md);
  assert_ptr_equal(irv_node_replace_operand(old, STRING("a"), STRING("b")), equal);
  assert_ptr_equal(outer.md, expected);
  irv_md_track(&outer, NULL);
}

IRV_CONTEXT_TEST(forward_references_close_cycles) {
  irv_md_node *forward = irv_node_get(context, &(irv_node_spec){0}, IRV_TEMPORARY);
  irv_md_node *inner = TUPLE(&forward->md);
  irv_md_node *outer = TUPLE(&inner->md, NULL);
  irv_node_replace_all_uses(forward, &outer->md);
  assert_ptr_equal(irv_node_operand(inner, 0), outer);
  assert_int_equal(inner->storage, IRV_UNIQUED);
  assert_ptr_equal(irv_node_set_operand(outer, 1, &outer->md), outer);
  assert_int_equal(outer->storage, IRV_DISTINCT);
}

IRV_CONTEXT_TEST(a_merge_cascades_down_a_long_chain) {
  irv_md_node *bottoms[] = {TUPLE(STRING("a")), TUPLE(STRING("b"))};
  irv_md_use tops[2] = {0};
  for (size_t i = 0; i < 2; i++) {
    irv_md_node *node = bottoms[i];
    for (size_t depth = 0; depth < 100000; depth++) node = TUPLE(&node->md);
    irv_md_track(&tops[i], &node->md);
  }
  assert_ptr_not_equal(tops[0].md, tops[1].md);
  irv_node_set_operand(bottoms[0], 0, STRING("b"));
  assert_ptr_equal(tops[0].md, tops[1].md);
  for (size_t i = 0; i < 2; i++) irv_md_track(&tops[i], NULL);
}

IRV_CONTEXT_TEST(a_handle_is_no_use_follows_rauw_and_is_cleared) {
  irv_module *module = irv_test_parse(context, "@a = global i8 0\n @b = global i8 0\n"
                                               "!n = !{!0, !1}\n !0 = !{ptr @a}\n !1 = !{ptr @b}");
  const irv_named_md *list = irv_named_md_find(module, "n");
  irv_value *b = irv_test_global(module, "b");
  assert_null(b->uses);
  irv_replace_all_uses(irv_test_global(module, "a"), b);
  assert_null(irv_md_handle_find(irv_test_global(module, "a")));
  assert_ptr_equal(irv_named_md_operand(list, 0), irv_named_md_operand(list, 1));
  irv_global_erase(irv_as_global(b));
  irv_assert_md_is(&irv_named_md_operand(list, 0)->md, "!{null}");
}

IRV_CONTEXT_TEST(a_record_stays_in_place_and_names_poison_once_its_value_dies) {
  irv_module *module = irv_test_parse(
      context, "define void @f() { %x = add i8 1, 2\n %y = add i8 3, 4\n ret void }");
  const irv_function *f = irv_test_function(module, "f");
  irv_inst *x = irv_test_inst(f, "x");
  irv_inst *y = irv_test_inst(f, "y");
  irv_md *fields[IRV_NUM_RECORD_FIELDS] = {[IRV_RECORD_OPERAND] = irv_md_handle_get(&x->value)};
  irv_record *record = irv_record_append(context, &y->records, IRV_RECORD_VALUE, fields);
  irv_inst_move(y, irv_before(x));
  assert_null(y->records);
  assert_ptr_equal(f->first->last->records, record);
  irv_inst_erase(x);
  assert_ptr_equal(irv_md_value(record->fields[IRV_RECORD_OPERAND].md),
                   irv_const_poison(y->value.type));
  irv_record_erase(context, &f->first->last->records, record);
  assert_null(f->first->last->records);
}

IRV_CONTEXT_TEST(a_node_over_a_local_value_cannot_be_printed) {
  irv_module *module = irv_test_parse(context, "define i8 @f(i8 %x) { ret i8 %x }");
  const irv_function *f = irv_test_function(module, "f");
  irv_attachment_set(&f->first->last->value, IRV_KIND_ANNOTATION,
                     TUPLE(irv_md_handle_get(irv_test_local(f, "x"))));
  irv_buffer text = {0};
  irv_diagnostic diagnostic;
  assert_false(irv_print_module(&text, module, 0, &diagnostic));
  irv_assert_contains(diagnostic.message, "a function's own value in a metadata node");
  irv_buffer_free(&text);
  irv_module_destroy(module);
}

IRV_CONTEXT_TEST(named_metadata_is_appended_copied_and_erased) {
  irv_module *from = irv_module_create(context);
  irv_module *to = irv_test_parse(context, "!n = !{!0}\n !0 = !{}");
  irv_named_md *list = irv_named_md_get(from, irv_intern_text(context, "n"));
  irv_named_md_append(list, TUPLE(STRING("a")));
  irv_named_md_append(list, TUPLE(STRING("b")));
  irv_named_md_remove(irv_named_md_copy(list, to), 1);
  irv_named_md_erase(list);
  assert_null(irv_named_md_find(from, "n"));
  irv_assert_module_is(to, "!n = !{!0, !1}\n !0 = !{}\n !1 = !{!\"b\"}");
}

IRV_CONTEXT_TEST(kinds_are_registered_once_and_never_by_look_up) {
  irv_md_kind kind;
  irv_md_kind again;
  assert_false(irv_md_kind_find(context, "my.kind-2_b", &kind));
  static const char *const bad_names[] = {"", "2x", "_x", "a b", "caf\xc3\xa9"};
  for (size_t i = 0; i < IRV_COUNT_OF(bad_names); i++)
    assert_false(irv_md_kind_register(context, bad_names[i], &kind));
  assert_int_equal(irv_md_kind_count(context), IRV_NUM_FIXED_KINDS);
  assert_true(irv_md_kind_register(context, "my.kind-2_b", &kind));
  assert_true(irv_md_kind_register(context, "my.kind-2_b", &again));
  assert_int_equal(kind, again);
  assert_int_equal(irv_md_kind_count(context), IRV_NUM_FIXED_KINDS + 1);
  assert_string_equal(irv_md_kind_name(context, kind)->data, "my.kind-2_b");
  assert_true(irv_md_kind_find(context, "range", &kind));
  assert_int_equal(kind, IRV_KIND_RANGE);
}

IRV_CONTEXT_TEST(attachments_are_one_of_a_kind_and_has_metadata_is_exact) {
  irv_module *module = irv_test_parse(context, "define void @f() { %x = add i8 1, 2\n ret void }");
  irv_value *x = irv_test_local(irv_test_function(module, "f"), "x");
  irv_value *ret = &irv_as_inst(x)->next->value;
  irv_attachment_set(x, IRV_KIND_ANNOTATION, TUPLE(STRING("old")));
  irv_attachment_set(x, IRV_KIND_PROF, TUPLE(STRING("p")));
  irv_attachment_set(x, IRV_KIND_ANNOTATION, TUPLE(STRING("new")));
  const irv_attachment *first = irv_attachments(x);
  assert_int_equal(first->kind, IRV_KIND_PROF);
  assert_ptr_equal(irv_attachment_node(first->next), TUPLE(STRING("new")));
  assert_null(first->next->next);
  irv_attachments_copy(ret, x);
  assert_true(irv_attachment_remove(x, IRV_KIND_PROF));
  assert_false(irv_attachment_remove(x, IRV_KIND_PROF));
  assert_true(irv_has_metadata(x));
  irv_attachment_set(x, IRV_KIND_ANNOTATION, NULL);
  assert_false(irv_has_metadata(x));
  assert_ptr_equal(irv_attachment_get(ret, IRV_KIND_PROF), TUPLE(STRING("p")));
  irv_attachments_clear(ret);
  assert_false(irv_has_metadata(ret));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(strings_and_nodes_are_uniqued),
      cmocka_unit_test(replacing_an_operand_replaces_every_occurrence_and_merges),
      cmocka_unit_test(forward_references_close_cycles),
      cmocka_unit_test(a_merge_cascades_down_a_long_chain),
      cmocka_unit_test(a_handle_is_no_use_follows_rauw_and_is_cleared),
      cmocka_unit_test(a_record_stays_in_place_and_names_poison_once_its_value_dies),
      cmocka_unit_test(a_node_over_a_local_value_cannot_be_printed),
      cmocka_unit_test(named_metadata_is_appended_copied_and_erased),
      cmocka_unit_test(kinds_are_registered_once_and_never_by_look_up),
      cmocka_unit_test(attachments_are_one_of_a_kind_and_has_metadata_is_exact),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
