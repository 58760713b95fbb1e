#include "checker/check.h"
#include "checker/survival/survival.h"
#include "generator/generate.h"
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/named_md.h"
#include "ir/support/process.h"
#include "ir/tests/text.h"

#include <stdio.h>

static const char sample[] = "declare void @use(i8)\n"
                             "define i8 @f(i8 %x, i1 %c, ptr %p) {\n"
                             "entry:\n"
                             "  %twice = add i8 %x, %x\n"
                             "  call void @use(i8 %x)\n"
                             "  store i8 %twice, ptr %p\n"
                             "  br i1 %c, label %arm, label %join\n"
                             "arm:\n"
                             "  %more = xor i8 %x, 5\n"
                             "  br label %join\n"
                             "join:\n"
                             "  %out = phi i8 [ %more, %arm ], [ 0, %entry ]\n"
                             "  ret i8 %out\n"
                             "}\n";

// Each stands for a pass that edits the annotated sample.
typedef void edit(irv_function *function);

static irv_inst *twice(const irv_function *function) { return irv_test_inst(function, "v1_twice"); }

static void do_nothing(irv_function *function) { (void)function; }

static void drop_location(irv_function *function) {
  irv_attachment_remove(&twice(function)->value, IRV_KIND_DBG);
}

static irv_value *build_shift(irv_inst *old, irv_value *operand, bool located) {
  irv_value *shift =
      irv_build_binary(irv_before(old), IRV_OP_SHL, 0, operand, irv_const_uint(operand->type, 1));
  if (located)
    irv_attachment_set(shift, IRV_KIND_DBG, irv_attachment_get(&old->value, IRV_KIND_DBG));
  return shift;
}

static void replace(irv_inst *old, irv_value *replacement) {
  irv_replace_all_uses(&old->value, replacement);
  irv_inst_erase(old);
}

static void replace_well(irv_function *function) {
  replace(twice(function), build_shift(twice(function), irv_function_argument(function, 0), true));
}

static void replace_without_location(irv_function *function) {
  replace(twice(function), build_shift(twice(function), irv_function_argument(function, 0), false));
}

static void expand_without_location(irv_function *function) {
  irv_inst *old = twice(function);
  irv_value *frozen =
      irv_build_unary(irv_before(old), IRV_OP_FREEZE, 0, irv_function_argument(function, 0));
  replace(old, build_shift(old, frozen, true));
}

static void replace_use_by_use(irv_function *function) {
  irv_inst *old = twice(function);
  irv_set_operand(old->value.uses->user, 0,
                  build_shift(old, irv_function_argument(function, 0), true));
  irv_inst_erase(old);
}

static void hoist_and_drop(irv_function *function) {
  irv_inst *more = irv_test_inst(function, "v5_more");
  irv_inst_move(more, irv_before(function->first->last));
  irv_attachments_clear(&more->value);
}

static void instrument(irv_function *function) {
  irv_value *argument = irv_function_argument(function, 0);
  irv_build_call(irv_before(function->first->last),
                 irv_test_function(function->global.module, "use"), &argument, 1);
}

static void clone_well(irv_function *function) {
  irv_inst *call = twice(function)->next;
  irv_inst_insert(irv_inst_clone(call), irv_after(call));
}

static void clone_bare(irv_function *function) {
  clone_well(function);
  irv_inst *call = twice(function)->next;
  irv_attachments_clear(&call->next->value);
  irv_attachment_set(&call->next->value, IRV_KIND_DBG,
                     irv_attachment_get(&call->value, IRV_KIND_DBG));
}

static void lose_named(irv_function *function) {
  irv_named_md_erase(irv_named_md_find(function->global.module, "irvet.mark"));
}

static irv_survival_report report_on(edit *pass, bool with_plain) {
  irv_context *context = irv_context_create();
  const irv_module *plain = irv_test_parse(context, sample), *before = irv_survival_annotate(plain);
  irv_module *after = irv_module_clone(before);
  pass(irv_test_function(after, "f"));
  irv_survival_report report = {.wants_lost_variables = true};
  irv_survival_compare(irv_test_function(before, "f"), irv_test_function(after, "f"),
                       with_plain ? irv_test_function(plain, "f") : NULL, &report);
  irv_survival_compare_modules(before, after, &report);
  irv_context_destroy(context);
  return report;
}

IRV_TEST(each_loss_is_reported_and_nothing_allowed_is) {
  static const struct {
    edit *pass;
    const char *signature;
    irv_loss_kind kind;
    bool with_plain;
  } cases[] = {
      {do_nothing, .with_plain = true},
      {replace_well},
      {hoist_and_drop},
      {instrument},
      {clone_well},
      {drop_location, "an instruction lost its location", IRV_LOSS_DEBUG_LOC},
      {replace_without_location, "a new shl has no location", IRV_LOSS_DEBUG_LOC},
      {expand_without_location, "a new freeze has no location", IRV_LOSS_DEBUG_LOC},
      {replace_use_by_use, "a replaced value's variable is lost", IRV_LOSS_VARIABLE},
      {clone_bare, "a clone lacks an attachment", IRV_LOSS_METADATA},
      {lose_named, "named metadata is lost", IRV_LOSS_METADATA},
      {replace_well, "debug info changes the code", IRV_LOSS_METADATA, true},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_survival_report report = report_on(cases[i].pass, cases[i].with_plain);
    if (report.losses.count != (cases[i].signature != NULL))
      fail_msg("case %zu has %zu losses", i, report.losses.count);
    if (cases[i].signature) {
      assert_string_equal(report.losses.items[0].signature, cases[i].signature);
      assert_int_equal(report.losses.items[0].kind, cases[i].kind);
    }
    irv_survival_report_free(&report);
  }
}

IRV_TEST(the_table_counts_what_was_kept_and_dropped) {
  irv_survival_report report = report_on(replace_use_by_use, false);
  static const struct {
    const char *kind;
    uint64_t kept, dropped;
  } rows[] = {{"location", 7, 0}, {"variable", 2, 1}, {"custom", 7, 1}, {"named", 1, 0}};
  assert_int_equal(report.rows.count, IRV_COUNT_OF(rows));
  for (size_t i = 0; i < IRV_COUNT_OF(rows); i++) {
    assert_int_equal(irv_survival_row_of(&report, rows[i].kind)->kept, rows[i].kept);
    assert_int_equal(irv_survival_row_of(&report, rows[i].kind)->dropped, rows[i].dropped);
  }
  irv_survival_report_free(&report);
}

static irv_module *run_opt(const irv_module *module, unsigned llvm, const char *passes) {
  char program[16], *text = irv_test_print(module, llvm);
  snprintf(program, sizeof program, "opt-%u", llvm);
  const char *argv[] = {program, "-S", "-passes", passes, NULL};
  irv_process_result result = irv_process_run(argv, text, strlen(text), NULL);
  if (!irv_process_succeeded(&result) || result.err.size)
    fail_msg("%s: %s", program, irv_buffer_text(&result.err));
  irv_module *output = irv_test_parse(module->context, result.out.data);
  irv_process_result_free(&result);
  free(text);
  return output;
}

static irv_survival_report report_on_opt(const irv_module *module, unsigned llvm,
                                         const char *passes) {
  const irv_module *before = irv_survival_annotate(module);
  assert_true(irv_check_module(before, &(irv_check_options){.llvm = llvm}, NULL));
  const irv_module *after = run_opt(before, llvm, passes), *plain = run_opt(module, llvm, passes);
  irv_survival_report report = {0};
  IRV_FOR_EACH_FUNCTION (function, before) {
    const char *name = function->global.value.name->data;
    if (function->first && irv_module_find_function(after, name))
      irv_survival_compare(function, irv_test_function(after, name),
                           irv_module_find_function(plain, name), &report);
  }
  irv_survival_compare_modules(before, after, &report);
  return report;
}

IRV_TEST(a_real_loss_is_seen_until_the_release_that_mends_it) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(
      context,
      "define i32 @f(i8 %x) {\n %a = lshr i8 %x, 1\n %b = sext i8 %a to i32\n ret i32 %b\n}");
  irv_survival_report faulty = report_on_opt(module, 16, "sccp"),
                      mended = report_on_opt(module, 19, "sccp");
  assert_int_equal(faulty.losses.count, 1);
  irv_assert_contains(faulty.losses.items[0].message, "replaces `%v2_b = sext");
  assert_int_equal(mended.losses.count, 0);
  irv_survival_report_free(&faulty);
  irv_survival_report_free(&mended);
  irv_context_destroy(context);
}

IRV_TEST(a_condition_that_joins_an_earlier_branch_needs_no_location) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(
      context, "declare void @use()\n"
               "define i8 @f(i8 %x, i1 %c) {\nentry: br i1 %c, label %test, label %out\n"
               "test: switch i8 %x, label %work [ i8 0, label %out ]\n"
               "work: call void @use()\n br label %out\nout: ret i8 %x\n}");
  irv_survival_report report = report_on_opt(module, 22, "simplifycfg");
  assert_int_equal(irv_survival_row_of(&report, "location")->dropped, 1);
  assert_int_equal(report.losses.count, 0);
  irv_survival_report_free(&report);
  irv_context_destroy(context);
}

IRV_TEST(passes_that_hoist_sink_merge_and_clone_raise_no_alarm) {
  irv_context *context = irv_context_create();
  irv_gen_options options = {.seed = 1, .count = 600};
  memset(options.weights, 1, sizeof options.weights);
  irv_survival_report report =
      report_on_opt(irv_generate(context, &options), 22,
                    "inline,function(sroa,loop-mssa(licm),simplifycfg<hoist-common-insts;sink-"
                    "common-insts>,loop-unroll,sink)");
  // When LICM reassociates, what it leaves in the loop really has no location.
  for (size_t i = 0; i < report.losses.count; i++)
    irv_assert_contains(report.losses.items[i].message, ".reass");
  assert_true(irv_survival_row_of(&report, "location")->dropped > 20);
  irv_survival_report_free(&report);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_loss_is_reported_and_nothing_allowed_is),
      cmocka_unit_test(the_table_counts_what_was_kept_and_dropped),
      cmocka_unit_test(a_real_loss_is_seen_until_the_release_that_mends_it),
      cmocka_unit_test(a_condition_that_joins_an_earlier_branch_needs_no_location),
      cmocka_unit_test(passes_that_hoist_sink_merge_and_clone_raise_no_alarm),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
