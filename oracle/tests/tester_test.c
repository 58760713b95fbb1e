// The tester's verdicts on the pairs in tester/, its counterexamples, and whole programs.
#include "oracle/testing/tester.h"

#include "generator/generate.h"
#include "ir/tests/text.h"
#include "oracle/interp/run.h"

static const char *verdict_of(irv_test_result result) {
  if (result.verdict == IRV_TEST_WRONG) return "wrong";
  if (result.verdict == IRV_TEST_UNSUPPORTED) return "unsupported";
  if (result.vacuous) return "vacuous";
  if (result.verdict == IRV_TEST_PROVED) return "proved";
  return result.agreed ? "agrees" : result.suspects ? "suspect" : "inconclusive";
}

static void judge_file(const char *path) {
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  const irv_module *module = irv_parse_file(context, path, NULL, &diagnostic);
  assert_non_null(module);
  irv_tester *tester = irv_tester_create();
  size_t pairs = 0;
  IRV_FOR_EACH_FUNCTION (source, module) {
    if (!irv_symbol_starts_with(source->global.value.name, "src.")) continue;
    const char *name = source->global.value.name->data + 4;
    const irv_function *target = (const irv_function *)source->global.next;
    assert_true(irv_tester_load(tester, source, target, &(irv_test_options){.inputs = 600}));
    const char *verdict = verdict_of(irv_tester_run(tester));
    if (strncmp(name, verdict, strlen(verdict)) != 0) fail_msg("%s is %s", name, verdict);
    irv_buffer text = {0};
    if (!strcmp(verdict, "wrong") || irv_tester_suspect(tester)) {
      irv_tester_explain(tester, &text);
      irv_assert_contains(irv_buffer_text(&text), "Target:");
    }
    irv_buffer_free(&text);
    pairs++;
  }
  assert_true(pairs >= 30);
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

IRV_TEST(judges_values) { judge_file(IRVET_SOURCE_DIR "/oracle/tests/tester/values.ll"); }

IRV_TEST(judges_memory_and_calls) { judge_file(IRVET_SOURCE_DIR "/oracle/tests/tester/memory.ll"); }

IRV_TEST(replays_a_given_input_and_explains_it) {
  irv_context *context = irv_context_create();
  const irv_module *module =
      irv_test_parse(context, "define i8 @src(ptr %p) {\n"
                              "  %v = load i8, ptr %p\n  %r = add i8 %v, 1\n  ret i8 %r\n}\n"
                              "define i8 @tgt(ptr %p) {\n"
                              "  %v = load i8, ptr %p\n  %r = add nsw i8 %v, 1\n  ret i8 %r\n}\n");
  irv_tester *tester = irv_tester_create();
  assert_true(irv_tester_load(tester, irv_module_find_function(module, "src"),
                              irv_module_find_function(module, "tgt"), NULL));
  for (uint8_t value = 126; value <= 127; value++) {
    irv_input *input = irv_tester_new_input(tester);
    const irv_block_id block =
        irv_input_add_block(input, (irv_input_block){.address = 64, .size = 4});
    irv_input_set_byte(input, block, 2, (irv_byte){.bits = value});
    input->arguments[0] = (irv_word){.bits = 66, .block = block};
    assert_int_equal(irv_tester_judge(tester), value == 127 ? IRV_JUDGED_WRONG : IRV_JUDGED_AGREES);
  }
  assert_string_equal(irv_tester_reason(tester), "the target returns poison");
  irv_buffer text = {0};
  irv_tester_explain(tester, &text);
  assert_string_equal(irv_buffer_text(&text),
                      "Input:\n  ptr %p = B1+2\n  B1: 4 bytes at 0x40\n      +2: 7f\n"
                      "Source:\n  i8 %v = 127\n  i8 %r = -128\n  returns -128\n"
                      "Target:\n  i8 %v = 127\n  i8 %r = poison\n  returns poison\n"
                      "  the poison comes from %r = add nsw i8 %v, 1: it overflows\n");
  irv_buffer_free(&text);
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

IRV_TEST(an_internal_variable_is_the_module_s_own) {
  irv_context *context = irv_context_create();
  const irv_module *source =
      irv_test_parse(context, "@n = internal global i8 5\n"
                              "define i8 @f() {\n  %v = load i8, ptr @n\n  ret i8 %v\n}\n");
  const irv_module *target =
      irv_test_parse(context, "@n = internal global i8 5\ndefine i8 @f() {\n  ret i8 5\n}\n");
  irv_tester *tester = irv_tester_create();
  for (int local_view = 0; local_view < 2; local_view++) {
    irv_tester_load(tester, irv_module_find_function(source, "f"),
                    irv_module_find_function(target, "f"),
                    &(irv_test_options){.local_view = local_view});
    assert_string_equal(verdict_of(irv_tester_run(tester)), local_view ? "wrong" : "agrees");
  }
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

// Each side makes its own choices, so this shows that a source's run stands for all that it claims.
IRV_TEST(a_generated_function_refines_itself) {
  irv_context *context = irv_context_create();
  const irv_gen_options options = {.seed = 5, .count = 600, .undef = true};
  const irv_module *source = irv_generate(context, &options),
                   *target = irv_generate(context, &options);
  irv_tester *tester = irv_tester_create();
  size_t agreed = 0;
  IRV_FOR_EACH_FUNCTION (function, source) {
    if (!function->first) continue;
    const char *name = function->global.value.name->data;
    assert_true(irv_tester_load(tester, function, irv_module_find_function(target, name),
                                &(irv_test_options){.inputs = 64}));
    const irv_test_result result = irv_tester_run(tester);
    if (result.verdict == IRV_TEST_WRONG) fail_msg("@%s: %s", name, irv_tester_reason(tester));
    agreed += result.agreed > 0;
  }
  assert_true(agreed > options.count * 9 / 10);
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

IRV_TEST(a_dropped_body_raises_no_alarm) {
  irv_context *context = irv_context_create();
  const irv_module *source =
      irv_test_parse(context, "define available_externally void @g() {\n  ret void\n}\n"
                              "define void @f() {\n  call void @g()\n  ret void\n}\n");
  const irv_module *target =
      irv_test_parse(context, "declare void @g()\n"
                              "define void @f() {\n  call void @g()\n  ret void\n}\n");
  irv_tester *tester = irv_tester_create();
  irv_tester_load(tester, irv_test_function(source, "f"), irv_test_function(target, "f"), NULL);
  assert_string_equal(verdict_of(irv_tester_run(tester)), "agrees");
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

IRV_TEST(runs_whole_programs) {
  static const struct {
    const char *body;
    irv_run_status status;
    const char *output, *report;
  } rows[] = {
      {"call i32 (ptr, ...) @printf(ptr @format, i32 -7, i32 255, ptr @word, double 1.5)\nret i32 "
       "3",
       IRV_RUN_RETURNED, "  -7 FF ab 1.50", "returns 3"},
      {"%r = call i32 (...) @second(i32 1, i32 42)\nret i32 %r", IRV_RUN_RETURNED, "",
       "returns 42"},
      {"call void @exit(i32 4)\nunreachable", IRV_RUN_EXITED, "", "status 4"},
      {"%s = shl i32 1, 40\n%a = alloca i32\nstore i32 %s, ptr %a\n%v = load i32, ptr %a\n"
       "%q = udiv i32 1, %v\nret i32 %q",
       IRV_RUN_UNDEFINED, "", "at %q = udiv i32 1, %v\nthe poison comes from %s = shl i32 1, 40"},
      {"%v = load i32, ptr @word, align 1\nret i32 %v", IRV_RUN_UNDEFINED, "", "out of bounds"},
      {"br label %l\nl:\nbr label %l", IRV_RUN_STUCK, "", "loops for ever"},
      {"%r = call i32 @main()\nret i32 %r", IRV_RUN_STUCK, "", "recurses for ever"},
      {"%a = alloca [2 x i8]\n%r = call i32 @main()\nret i32 %r", IRV_RUN_EXHAUSTED, "",
       "runs out of stack"},
      {"call void @elsewhere()\nret i32 0", IRV_RUN_UNSUPPORTED, "", "elsewhere"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(rows); i++) {
    irv_context *context = irv_context_create();
    char *text = irv_format(
        "@format = constant [15 x i8] c\"%%4d %%X %%s %%.2f\\00\"\n"
        "@word = constant [3 x i8] c\"ab\\00\"\n"
        "declare i32 @printf(ptr, ...)\ndeclare void @exit(i32)\ndeclare void @elsewhere()\n"
        "declare void @llvm.va_start.p0(ptr)\n"
        "define i32 @second(...) {\n%%l = alloca ptr\ncall void @llvm.va_start.p0(ptr %%l)\n"
        "%%a = va_arg ptr %%l, i32\n%%b = va_arg ptr %%l, i32\nret i32 %%b\n}\n"
        "define i32 @main() {\n%s\n}\n",
        rows[i].body);
    irv_run_result result =
        irv_run(irv_module_find_function(irv_test_parse(context, text), "main"), NULL, NULL);
    irv_assert_contains(irv_buffer_text(&result.report), rows[i].report);
    assert_int_equal(result.status, rows[i].status);
    assert_string_equal(irv_buffer_text(&result.output), rows[i].output);
    irv_run_result_free(&result);
    free(text);
    irv_context_destroy(context);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(judges_values),
      cmocka_unit_test(judges_memory_and_calls),
      cmocka_unit_test(replays_a_given_input_and_explains_it),
      cmocka_unit_test(an_internal_variable_is_the_module_s_own),
      cmocka_unit_test(a_generated_function_refines_itself),
      cmocka_unit_test(a_dropped_body_raises_no_alarm),
      cmocka_unit_test(runs_whole_programs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
