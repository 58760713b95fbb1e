#include "ir/core/attachment.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/core/inst_query.h"
#include "ir/core/record.h"
#include "ir/core/replace.h"
#include "ir/core/weaken.h"
#include "ir/support/alloc.h"
#include "ir/tests/fixture.h"

#define INST(name) irv_test_inst(f, name)
#define ATTACHED(inst, kind) irv_attachment_get(&(inst)->value, kind)

static const char loads[] =
    "@g = global ptr blockaddress(@f, %next)\n"
    "@unused = global i8 0\n"
    "define internal void @helper() { ret void }\n"
    "define i8 @f(ptr %p) !dbg !3 {\n"
    "entry:\n"
    "  %new = load i8, ptr %p, !range !10, !noundef !12\n"
    "  %placed = load i8, ptr %p, !dbg !6\n"
    "  %old = load i8, ptr %p, !range !11, !invariant.load !12, !mine !13, !dbg !5\n"
    "    #dbg_value(i8 %old, !7, !DIExpression(), !5)\n"
    "  store ptr blockaddress(@f, %next), ptr @g\n"
    "  call void @helper()\n"
    "  br label %next\n"
    "next:\n"
    "  %phi = phi i8 [%old, %entry]\n"
    "  ret i8 %phi\n"
    "}\n"
    "!llvm.dbg.cu = !{!1}\n !llvm.module.flags = !{!0}\n"
    "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
    "!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)\n"
    "!2 = !DIFile(filename: \"a.c\", directory: \"\")\n"
    "!3 = distinct !DISubprogram(name: \"f\", file: !2, unit: !1, type: !8, retainedNodes: !{!7},"
    " spFlags: DISPFlagDefinition)\n"
    "!4 = distinct !DILexicalBlock(scope: !3, file: !2)\n"
    "!5 = !DILocation(line: 5, scope: !4)\n !6 = !DILocation(line: 6, scope: !3)\n"
    "!7 = !DILocalVariable(name: \"v\", scope: !4)\n !8 = !DISubroutineType(types: !{null})\n"
    "!10 = !{i8 0, i8 4}\n !11 = !{i8 2, i8 9}\n !12 = !{}\n !13 = !{!\"mine\", ptr @f}\n";

static irv_md_kind my_kind(irv_context *context) {
  return irv_md_kind_intern(context, irv_intern_text(context, "mine"));
}

IRV_CONTEXT_TEST(the_plain_rauw_moves_no_attachment) {
  const irv_function *f = irv_test_function(irv_test_parse(context, loads), "f");
  irv_replace_all_uses(&INST("old")->value, &INST("new")->value);
  assert_null(ATTACHED(INST("new"), my_kind(context)));
  assert_null(ATTACHED(INST("new"), IRV_KIND_DBG));
  assert_non_null(ATTACHED(INST("new"), IRV_KIND_NOUNDEF));
  irv_assert_module_has(f->global.module, "#dbg_value(i8 %new,");
}

IRV_CONTEXT_TEST(each_kind_decides_what_a_replacement_carries) {
  const irv_function *f = irv_test_function(irv_test_parse(context, loads), "f");
  irv_inst *old = INST("old");
  irv_inst_replace(old, &INST("new")->value);
  assert_null(old->value.uses);
  assert_ptr_equal(ATTACHED(INST("new"), my_kind(context)), ATTACHED(old, my_kind(context)));
  assert_ptr_equal(ATTACHED(INST("new"), IRV_KIND_DBG), ATTACHED(old, IRV_KIND_DBG));
  irv_assert_md_is(&ATTACHED(INST("new"), IRV_KIND_RANGE)->md, "!{i8 0, i8 9}");
  assert_null(ATTACHED(INST("new"), IRV_KIND_NOUNDEF));
  assert_null(ATTACHED(INST("new"), IRV_KIND_INVARIANT_LOAD));
  irv_inst_replace(old, &INST("placed")->value);
  assert_int_equal(irv_di_number(ATTACHED(INST("placed"), IRV_KIND_DBG), IRV_DI_LINE), 6);
  assert_null(ATTACHED(INST("placed"), IRV_KIND_RANGE));
}

static irv_md_node *count_and_drop(void *calls, irv_md_kind kind, const irv_inst *old,
                                   const irv_inst *replacement) {
  assert_true(ATTACHED(old, kind) && !ATTACHED(replacement, kind));
  ++*(int *)calls;
  return NULL;
}

IRV_CONTEXT_TEST(a_registered_handler_overrides_the_role) {
  const irv_function *f = irv_test_function(irv_test_parse(context, loads), "f");
  int calls = 0;
  irv_md_kind_set_handler(context, my_kind(context), count_and_drop, &calls);
  irv_inst_replace(INST("old"), &INST("new")->value);
  assert_int_equal(calls, 1);
  assert_null(ATTACHED(INST("new"), my_kind(context)));
}

static irv_md_node *range_node(irv_context *context, int low, int high) {
  char *text = irv_format("define void @f() { ret void, !r !{i3 %d, i3 %d} }", low, high);
  const irv_function *f = irv_test_function(irv_test_parse(context, text), "f");
  free(text);
  return irv_attachment_node(f->first->last->attachments);
}

// Returns, as bits, the i3 values that a !range allows.
static unsigned allowed_by(const irv_md_node *range) {
  unsigned allowed = range ? 0 : 255;
  for (size_t i = 0; range && i < range->num_operands; i += 2) {
    uint64_t at = irv_const_low_bits(irv_md_value(irv_node_operand(range, i)));
    for (; at != irv_const_low_bits(irv_md_value(irv_node_operand(range, i + 1)));
         at = (at + 1) % 8)
      allowed |= 1U << at;
  }
  return allowed;
}

IRV_CONTEXT_TEST(the_common_range_is_the_valid_union_for_every_pair) {
  irv_md_node *ranges[56];
  for (int i = 0; i < 56; i++) ranges[i] = range_node(context, i % 8, (i % 8 + 1 + i / 8) % 8);
  irv_module *module =
      irv_test_parse(context, "define void @f(ptr %p) { load i3, ptr %p\n ret void }");
  for (size_t i = 0; i < 56 * 56; i++) {
    irv_md_node *common = irv_fact_common(IRV_KIND_RANGE, ranges[i / 56], ranges[i % 56]);
    assert_int_equal(allowed_by(common), allowed_by(ranges[i / 56]) | allowed_by(ranges[i % 56]));
    irv_attachment_set(&irv_test_function(module, "f")->first->first->value, IRV_KIND_RANGE,
                       common);
    irv_assert_valid(module);
  }
}

IRV_CONTEXT_TEST(a_merge_leaves_what_both_guarantee) {
  // The survivor, the other, and what is left; NULL if they must not merge.
  static const char *const cases[][3] = {
      {"add nuw nsw i8 %x, 1", "add nsw i8 %x, 1", "add nsw i8 %x, 1"},
      {"getelementptr inbounds i8, ptr %p, i8 1", "getelementptr nusw nuw i8, ptr %p, i8 1",
       "getelementptr nusw i8, ptr %p, i8 1"},
      {"load ptr, ptr %p, align 8, !nonnull !{}, !align !{i64 16}",
       "load ptr, ptr %p, align 2, !align !{i64 4}", "load ptr, ptr %p, align 2, !align !{i64 4}"},
      {"tail call noundef range(i8 0, 2) i8 @g(ptr nonnull align 8 %p) memory(none)",
       "call range(i8 1, 5) i8 @g(ptr align 4 %p) memory(read)",
       "call range(i8 0, 5) i8 @g(ptr align 4 %p) memory(read)"},
      {"call signext i8 @g(ptr %p)", "call i8 @g(ptr %p)", NULL},
      {"add i8 %x, 1", "add i8 %x, 2", NULL},
      {"load i8, ptr %p", "load volatile i8, ptr %p", NULL},
      {"alloca i8", "alloca i8", NULL},
  };
#define AROUND(body) "declare i8 @g(ptr)\n define void @f(i8 %%x, ptr %%p) {" body "\n ret void }"
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    char *text = irv_format(AROUND("%%a = %s\n %%b = %s"), cases[i][0], cases[i][1]);
    const irv_function *f = irv_test_function(irv_test_parse(context, text), "f");
    free(text);
    assert_int_equal(irv_inst_can_merge(INST("a"), INST("b")), cases[i][2] != NULL);
    if (!cases[i][2]) continue;
    irv_inst_merge(INST("a"), INST("b"));
    text = irv_format(AROUND("%%a = %s"), cases[i][2]);
    irv_assert_module_is(f->global.module, text);
    free(text);
  }
}

IRV_CONTEXT_TEST(a_cloned_instruction_has_every_attachment) {
  const irv_function *f = irv_test_function(irv_test_parse(context, loads), "f");
  irv_inst *copy = irv_inst_clone(INST("old"));
  assert_true(irv_inst_identical(copy, INST("old")));
  assert_true(!copy->block && !copy->value.name);
  for (const irv_attachment *each = INST("old")->attachments; each; each = each->next)
    assert_ptr_equal(ATTACHED(copy, each->kind), irv_attachment_node(each));
  irv_inst_erase(copy);
}

IRV_CONTEXT_TEST(a_cloned_function_has_no_trace_of_the_original) {
  irv_module *module = irv_test_parse(context, loads);
  const irv_function *original = irv_test_function(module, "f");
  const irv_function *f = irv_function_clone(original, module);
  irv_assert_valid(module);
  const irv_md_node *subprogram = ATTACHED(&f->global, IRV_KIND_DBG);
  const irv_md_node *old_subprogram = ATTACHED(&original->global, IRV_KIND_DBG);
  assert_ptr_not_equal(subprogram, old_subprogram);
  assert_ptr_equal(irv_di_node(subprogram, IRV_DI_UNIT), irv_di_node(old_subprogram, IRV_DI_UNIT));
  const irv_record *record = INST("old")->next->records;
  assert_ptr_equal(irv_md_value(record->fields[IRV_RECORD_OPERAND].md), INST("old"));
  assert_ptr_equal(irv_di_subprogram(irv_as_node(record->fields[IRV_RECORD_VARIABLE].md)),
                   subprogram);
  assert_ptr_equal(irv_phi_block(INST("phi"), 0), f->first);
  irv_assert_md_is(&ATTACHED(INST("old"), my_kind(context))->md, "!{!\"mine\", ptr @f.1}");
  irv_assert_module_has(module, "store ptr blockaddress(@f.1, %next)");
}

IRV_CONTEXT_TEST(a_function_cloned_abroad_declares_what_it_names) {
  irv_module *home = irv_test_parse(context, loads);
  irv_module *abroad = irv_module_create(context);
  irv_function_clone(irv_test_function(home, "f"), abroad);
  irv_module_destroy(home);
  irv_assert_valid(abroad);
  irv_assert_module_has(abroad, "@g = external global ptr");
  irv_assert_module_has(abroad, "declare void @helper()");
}

IRV_CONTEXT_TEST(a_cloned_module_outlives_the_original) {
  irv_module *module = irv_test_parse(context, loads);
  irv_module *copy = irv_module_clone(module);
  assert_ptr_not_equal(irv_attachment_get(irv_test_global(copy, "f"), IRV_KIND_DBG),
                       irv_attachment_get(irv_test_global(module, "f"), IRV_KIND_DBG));
  irv_module_destroy(module);
  irv_assert_module_is(copy, loads);
}

static bool is_f(void *data, const irv_global *global) { return &global->value == data; }

IRV_CONTEXT_TEST(an_extract_holds_what_is_reached) {
  irv_module *module = irv_test_parse(context, loads);
  irv_module *deep = irv_module_extract(module, is_f, irv_test_global(module, "f"), true);
  irv_module *shallow = irv_module_extract(module, is_f, irv_test_global(module, "f"), false);
  irv_module_destroy(module);
  irv_assert_valid(deep);
  irv_assert_valid(shallow);
  irv_assert_module_lacks(deep, "@unused");
  irv_assert_module_has(deep, "define internal void @helper()");
  irv_assert_module_has(shallow, "declare void @helper()");
  irv_assert_module_has(shallow, "@g = global ptr blockaddress(@f, %next)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_plain_rauw_moves_no_attachment),
      cmocka_unit_test(each_kind_decides_what_a_replacement_carries),
      cmocka_unit_test(a_registered_handler_overrides_the_role),
      cmocka_unit_test(the_common_range_is_the_valid_union_for_every_pair),
      cmocka_unit_test(a_merge_leaves_what_both_guarantee),
      cmocka_unit_test(a_cloned_instruction_has_every_attachment),
      cmocka_unit_test(a_cloned_function_has_no_trace_of_the_original),
      cmocka_unit_test(a_function_cloned_abroad_declares_what_it_names),
      cmocka_unit_test(a_cloned_module_outlives_the_original),
      cmocka_unit_test(an_extract_holds_what_is_reached),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
