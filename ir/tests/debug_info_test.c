// The schema of debug-info nodes, their getters and builders, and stripping.
#include "checker/check.h"
#include "ir/core/attachment.h"
#include "ir/core/debug_build.h"
#include "ir/core/named_md.h"
#include "ir/core/record.h"
#include "ir/tests/text.h"

IRV_TEST(each_schema_fits_a_draft_and_names_a_field_once) {
  for (size_t kind = 0; kind < IRV_NUM_NODE_KINDS; kind++) {
    const irv_di_schema *schema = &irv_di_schemas[kind];
    const irv_di_draft draft = irv_di_draft_of_kind((irv_node_kind)kind);
    assert_true(schema->count <= IRV_DI_MAX_FIELDS);
    assert_true(draft.num_operands <= IRV_DI_MAX_OPERANDS);
    assert_true(draft.num_numbers <= IRV_DI_MAX_NUMBERS);
    for (size_t i = 0; i < schema->count; i++)
      assert_ptr_equal(irv_di_find(draft.kind, schema->rules[i].field, NULL), &schema->rules[i]);
  }
}

IRV_TEST(builds_valid_debug_info_and_strips_it_again) {
  const char *plain =
      "@g = global i32 0\ndefine i32 @f(i32 %x) {\n%y = add i32 %x, 1\nret i32 %y\n}";
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, plain);
  irv_function *function = irv_test_function(module, "f");
  irv_inst *inst = irv_test_inst(function, "y");
  irv_md_node *unit = irv_di_compile_unit(module, irv_di_file(context, "a.c", "/"), "irvet");
  irv_md_node *subprogram = irv_di_define_subprogram(function, unit, 1);
  irv_md_node *block = irv_di_lexical_block(subprogram, 2, 3);
  irv_md_node *location = irv_di_location(block, 4, 5, NULL);
  irv_md_node *type = irv_di_basic_type(context, "int", 32, IRV_DW_ATE_signed);
  irv_di_define_global(module->variables.first, unit, 1, type);
  irv_md *fields[] = {irv_node_md(location),
                      irv_node_md(irv_di_local_variable(block, "x", 2, type, 1)),
                      irv_md_handle_get(irv_function_argument(function, 0)),
                      irv_node_md(irv_di_expression(context, NULL, 0))};
  irv_record_append(context, &inst->records, IRV_RECORD_VALUE, fields);
  irv_attachment_set(&inst->value, IRV_KIND_DBG, location);
  assert_true(irv_check_module(module, NULL, NULL));
  irv_assert_module_has(module, "!DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)");

  int64_t size;
  assert_true(irv_di_constant(type, IRV_DI_SIZE, &size) && size == 32);
  assert_int_equal(irv_di_number(location, IRV_DI_COLUMN), 5);
  assert_int_equal(irv_di_number(type, IRV_DI_COLUMN), 0);
  assert_string_equal(irv_di_text(subprogram, IRV_DI_NAME)->data, "f");
  assert_int_equal(irv_di_version(module), IRV_DI_VERSION);
  assert_ptr_equal(irv_di_subprogram(location), subprogram);
  irv_di_draft draft = irv_di_draft_of_node(location);
  irv_di_put_operand(&draft, IRV_DI_INLINED_AT, irv_node_md(location));
  irv_md_node *inlined = irv_di_get(context, &draft, IRV_UNIQUED);
  assert_ptr_equal(inlined, irv_di_location(block, 4, 5, location));
  assert_ptr_equal(irv_di_outermost_location(inlined), location);

  assert_true(irv_di_strip(module));
  assert_false(irv_di_strip(module));
  irv_named_md_erase(irv_named_md_find(module, "llvm.module.flags"));
  irv_assert_module_is(module, plain);
  irv_context_destroy(context);
}

IRV_TEST(gives_up_on_circular_chains) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(
      context, "!n = !{!0}\n!0 = !DILocation(scope: !1, inlinedAt: !3)\n"
               "!1 = !DILexicalBlock(scope: !2)\n!2 = !DILexicalBlock(scope: !1, line: 1)\n"
               "!3 = !DILocation(scope: !1, inlinedAt: !3)");
  const irv_md_node *location = irv_named_md_operand(module->first_named_md, 0);
  assert_null(irv_di_subprogram(location));
  assert_null(irv_di_outermost_location(location));
  irv_context_destroy(context);
}

IRV_TEST(stripping_keeps_a_loops_hints_and_its_latches_together) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(
      context, "define void @f() {\nbr label %a, !llvm.loop !0\na:\nbr label %a, !llvm.loop !0\n}\n"
               "!0 = distinct !{!0, !DILocation(scope: !{}), !{!\"llvm.loop.mustprogress\"}}");
  assert_true(irv_di_strip(module));
  irv_assert_module_is(
      module, "define void @f() {\nbr label %a, !llvm.loop !0\na:\nbr label %a, !llvm.loop !0\n}\n"
              "!0 = distinct !{!0, !{!\"llvm.loop.mustprogress\"}}");
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_schema_fits_a_draft_and_names_a_field_once),
      cmocka_unit_test(builds_valid_debug_info_and_strips_it_again),
      cmocka_unit_test(gives_up_on_circular_chains),
      cmocka_unit_test(stripping_keeps_a_loops_hints_and_its_latches_together),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
