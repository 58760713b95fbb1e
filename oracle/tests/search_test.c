// Faults that no input chosen blindly reaches, and what is reported of them.
#include "ir/tests/text.h"
#include "oracle/refine.h"

// Tests @f, in a module in which `<<A|B>>` reads A in the source and B in the target. The search is
// limited by counted work, and has no solver's proof to lean on.
static irv_refine_result test_pair(const char *text, const irv_counterexample *replay) {
  irv_context *context = irv_context_create();
  irv_oracle *oracle = irv_oracle_create();
  const irv_function *source = irv_test_function(irv_test_parse_side(context, text, false), "f");
  const irv_module *target = irv_test_parse_side(context, text, true);
  double work = 0;
  const irv_refine_options options = {.rungs = replay ? 0 : IRV_RUNG_TESTING,
                                      .timeout = 1,
                                      .thorough = true,
                                      .work = &work,
                                      .test_time = 0.3,
                                      .replay = replay};
  const irv_refine_result result =
      irv_refine_stands_alone(source)
          ? irv_refine(oracle, source, irv_test_function(target, "f"), &options)
          : irv_refine_through_callers(oracle, source, target, &options);
  irv_oracle_destroy(oracle);
  irv_context_destroy(context);
  return result;
}

static irv_refine_result expect(const char *text, const irv_counterexample *replay,
                                irv_verdict verdict) {
  const irv_refine_result result = test_pair(text, replay);
  if (result.verdict != verdict)
    fail_msg("%s is %s: %s\n%s", text, irv_verdict_name(result.verdict), result.reason,
             result.counterexample);
  return result;
}

// The input that the search finds must also show the fault by itself.
static void expect_found(const char *text) {
  irv_refine_result found = expect(text, NULL, IRV_VERDICT_WRONG);
  irv_refine_result replayed = expect(text, found.input, IRV_VERDICT_WRONG);
  irv_refine_result_free(&found);
  irv_refine_result_free(&replayed);
}

static void expect_tested(const char *text) {
  irv_refine_result result = expect(text, NULL, IRV_VERDICT_TESTED);
  irv_refine_result_free(&result);
}

#define ENDINGS " deep: ret i32 <<1|2>> none: ret i32 0 }"

#define LIST_OF_SIX \
  "define i32 @f(ptr %list) { entry: br label %loop " \
  "loop: %p = phi ptr [ %list, %entry ], [ %next, %step ] " \
  "%i = phi i32 [ 1, %entry ], [ %j, %step ] " \
  "%at = getelementptr i8, ptr %p, i64 8 %key = load i32, ptr %at %wanted = mul i32 %i, 1000003 " \
  "%fits = icmp eq i32 %key, %wanted br i1 %fits, label %step, label %none " \
  "step: %next = load ptr, ptr %p %j = add i32 %i, 1 %last = icmp eq i32 %i, 6 " \
  "br i1 %last, label %deep, label %loop " \
  "deep: %sum = add i32 %key, <<1|2>> %result = xor i32 %sum, 85 ret i32 %result none: ret i32 0 " \
  "}"

IRV_TEST(a_linked_list_is_built) { expect_found(LIST_OF_SIX); }

IRV_TEST(a_state_machine_is_driven) {
  expect_found(
      "@keys = constant [8 x i8] c\"inflate!\" "
      "define i32 @f(ptr %text, i64 %size) { entry: br label %loop "
      "loop: %i = phi i64 [ 0, %entry ], [ %j, %step ] %state = phi i64 [ 0, %entry ], "
      "[ %then, %step ] %more = icmp ult i64 %i, %size br i1 %more, label %step, label %none "
      "step: %at = getelementptr i8, ptr %text, i64 %i %byte = load i8, ptr %at "
      "%row = getelementptr i8, ptr @keys, i64 %state %key = load i8, ptr %row "
      "%coded = xor i8 %byte, 90 %fits = icmp eq i8 %coded, %key %on = add i64 %state, 1 "
      "%then = select i1 %fits, i64 %on, i64 0 %j = add i64 %i, 1 "
      "%done = icmp eq i64 %then, 8 br i1 %done, label %deep, label %loop" ENDINGS);
}

IRV_TEST(strings_are_matched) {
  expect_found("@word = constant [11 x i8] c\"transcribe\\00\" declare i32 @strcmp(ptr, ptr) "
               "define i32 @f(ptr %s) { %order = call i32 @strcmp(ptr %s, ptr @word) "
               "%same = icmp eq i32 %order, 0 br i1 %same, label %deep, label %none" ENDINGS);
  expect_found("@word = constant [6 x i8] c\"GIF89a\" declare i32 @memcmp(ptr, ptr, i64) "
               "define i32 @f(ptr %s) { %order = call i32 @memcmp(ptr @word, ptr %s, i64 6) "
               "%same = icmp eq i32 %order, 0 br i1 %same, label %deep, label %none" ENDINGS);
}

IRV_TEST(a_virtual_call_gives_what_is_needed) {
  expect_found(
      "define i32 @f(ptr %object) { %table = load ptr, ptr %object "
      "%slot = getelementptr ptr, ptr %table, i64 3 %method = load ptr, ptr %slot "
      "%got = call i32 %method(ptr %object) %hash = mul i32 %got, 40503 "
      "%fits = icmp eq i32 %hash, 305419896 br i1 %fits, label %deep, label %none" ENDINGS);
}

IRV_TEST(an_undefined_source_is_repaired) {
  expect_found("@table = global [4 x i32] zeroinitializer "
               "define i32 @f(i64 %a, i64 %b) { %x = mul i64 %a, 3 %i = sub i64 %x, 987654321 "
               "%p = getelementptr inbounds i32, ptr @table, i64 %i store i32 0, ptr %p "
               "%y = xor i64 %b, %a %j = add i64 %y, 123456789 "
               "%q = getelementptr inbounds i32, ptr @table, i64 %j store i32 <<1|2>>, ptr %q "
               "ret i32 0 }");
}

IRV_TEST(a_caller_is_aimed_at_a_private_function) {
  expect_found("define i32 @api(i32 %x, i32 %y) { %hash = mul i32 %x, 40503 "
               "%fits = icmp eq i32 %hash, 305419896 br i1 %fits, label %on, label %off "
               "on: %z = add i32 %x, %y %r = call i32 @f(i32 %z) ret i32 %r off: ret i32 0 } "
               "define internal i32 @f(i32 %z) { %fits = icmp eq i32 %z, 19088743 "
               "br i1 %fits, label %deep, label %none" ENDINGS);
}

IRV_TEST(unreached_blocks_are_named) {
  irv_refine_result result =
      expect("define i32 @f(ptr %p) { %x = load i32, ptr %p %square = mul i32 %x, %x "
             "%never = icmp eq i32 %square, 2 br i1 %never, label %dead, label %live "
             "dead: ret i32 <<1|2>> live: %r = <<mul i32 %x, 2|shl i32 %x, 1>> ret i32 %r }",
             NULL, IRV_VERDICT_TESTED);
  assert_int_equal(result.coverage.reached, result.coverage.changed_blocks - 1);
  assert_string_equal(result.coverage.unreached, "%dead");
  irv_refine_result_free(&result);
}

IRV_TEST(a_long_counterexample_shows_where_the_two_part) {
  irv_refine_result result = expect(LIST_OF_SIX, NULL, IRV_VERDICT_WRONG);
  irv_assert_contains(result.counterexample, "the target computes %sum = add i32 %key, 2");
  irv_refine_result_free(&result);
}

IRV_TEST(a_long_counterexample_is_shrunk) {
  irv_refine_result result =
      expect("define i8 @f(ptr %p) { entry: br label %loop "
             "loop: %i = phi i64 [ 0, %entry ], [ %j, %loop ] "
             "%sum = phi i8 [ 0, %entry ], [ %more, %loop ] "
             "%at = getelementptr i8, ptr %p, i64 %i %byte = load i8, ptr %at "
             "%more = add i8 %sum, %byte %j = add i64 %i, 1 %done = icmp eq i64 %j, 60 "
             "br i1 %done, label %out, label %loop out: %r = add i8 %more, <<1|2>> ret i8 %r }",
             NULL, IRV_VERDICT_WRONG);
  irv_assert_contains(result.counterexample, "returns 1\n");
  irv_refine_result_free(&result);
}

// Where a function's own objects lie is its choice, so no input can know or depend on it.
IRV_TEST(the_search_does_not_guess_an_own_address) {
  expect_tested("define i32 @f(i64 %guess) { <<%v = alloca i32 %address = ptrtoint ptr %v to i64 "
                "%hit = icmp eq i64 %address, %guess %r = zext i1 %hit to i32 ret i32 %r|"
                "ret i32 0>> }");
  expect_found("define i32 @f(ptr %p) { %v = alloca [16 x i8] %end = getelementptr i8, ptr %v, "
               "i64 9 %a = ptrtoint ptr %v to i64 %b = ptrtoint ptr %end to i64 "
               "%size = sub i64 %b, %a %x = load i64, ptr %p %fits = icmp eq i64 %x, %size "
               "br i1 %fits, label %deep, label %none" ENDINGS);
}

IRV_TEST(a_variable_that_is_only_loaded_and_stored_keeps_its_lifetime) {
  expect_found("define i32 @f(i32 %x) { %v = alloca i32 call void @llvm.lifetime.start.p0(ptr %v) "
               "store i32 %x, ptr %v <<|call void @llvm.lifetime.end.p0(ptr %v)>> "
               "%r = load i32, ptr %v ret i32 %r }");
}

IRV_TEST(a_shared_reference_may_be_lent_to_an_unknown_callee) {
#define LENDS(number) \
  "declare void @print(ptr, i32) " \
  "define void @f(ptr noalias readonly captures(address, read_provenance) %p) { " \
  "%list = alloca ptr store ptr %p, ptr %list call void @print(ptr %list, i32 " number \
  ") ret void }"
  expect_found(LENDS("<<1|2>>"));
  expect_tested(LENDS("1"));
}

// Only a checked replay follows alias metadata to the end of a long run.
IRV_TEST(a_source_that_breaks_its_metadata_late_shows_no_fault) {
  expect_tested("define i32 @f(i1 %c) { entry: %v = alloca [2 x i32] "
                "%w = getelementptr i8, ptr %v, i64 4 br i1 %c, label %loop, label %none "
                "loop: %i = phi i32 [ 0, %entry ], [ %j, %loop ] store i32 %i, ptr %w, !tbaa !3 "
                "store i32 %i, ptr %w, !tbaa !3 %j = add i32 %i, 1 %done = icmp eq i32 %j, 2500 "
                "br i1 %done, label %deep, label %loop "
                "deep: store i32 0, ptr %v, !tbaa !3 store float 0.0, ptr %v, !tbaa !4 "
                "ret i32 <<1|2>> none: ret i32 0 } "
                "!0 = !{!\"root\"} !1 = !{!\"int\", !0, i64 0} !2 = !{!\"float\", !0, i64 0} "
                "!3 = !{!1, !1, i64 0} !4 = !{!2, !2, i64 0}");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_linked_list_is_built),
      cmocka_unit_test(a_state_machine_is_driven),
      cmocka_unit_test(strings_are_matched),
      cmocka_unit_test(a_virtual_call_gives_what_is_needed),
      cmocka_unit_test(an_undefined_source_is_repaired),
      cmocka_unit_test(a_caller_is_aimed_at_a_private_function),
      cmocka_unit_test(unreached_blocks_are_named),
      cmocka_unit_test(a_long_counterexample_shows_where_the_two_part),
      cmocka_unit_test(a_long_counterexample_is_shrunk),
      cmocka_unit_test(the_search_does_not_guess_an_own_address),
      cmocka_unit_test(a_shared_reference_may_be_lent_to_an_unknown_callee),
      cmocka_unit_test(a_source_that_breaks_its_metadata_late_shows_no_fault),
      cmocka_unit_test(a_variable_that_is_only_loaded_and_stored_keeps_its_lifetime),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
