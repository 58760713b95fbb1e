// What the oracle says when it cannot settle a pair, and how it judges a private function.
#include "ir/tests/text.h"
#include "oracle/refine.h"

typedef struct judged {
  irv_context *context;
  irv_oracle *oracle;
  const irv_module *source, *target;
  irv_refine_result result;
} judged;

// Judges @f, in a module in which `<<A|B>>` reads A in the source and B in the target.
static judged judge(const char *text, irv_refine_options options) {
  judged j = {irv_context_create(), irv_oracle_create()};
  j.source = irv_test_parse_side(j.context, text, false);
  j.target = irv_test_parse_side(j.context, text, true);
  const irv_function *source = irv_test_function(j.source, "f");
  options.test_time = 0.05;
  j.result = irv_refine_stands_alone(source)
                 ? irv_refine(j.oracle, source, irv_test_function(j.target, "f"), &options)
                 : irv_refine_through_callers(j.oracle, source, j.target, &options);
  return j;
}

static void release(judged *j) {
  irv_refine_result_free(&j->result);
  irv_oracle_destroy(j->oracle);
  irv_context_destroy(j->context);
}

static void expect(const char *text, unsigned rungs, irv_verdict verdict, const char *reason) {
  irv_refine_options options = irv_refine_defaults();
  options.rungs = rungs;
  judged j = judge(text, options);
  if (j.result.verdict != verdict)
    fail_msg("%s is %s: %s", text, irv_verdict_name(j.result.verdict), j.result.reason);
  if (reason) irv_assert_contains(j.result.reason, reason);
  if (verdict == IRV_VERDICT_SUSPECT) assert_true(j.result.input && j.result.counterexample);
  release(&j);
}

IRV_TEST(a_difference_after_a_library_call_is_never_accepted) {
  judged j = judge("declare i32 @getchar() define i32 @f() { %c = call i32 @getchar() "
                   "%b = icmp eq i32 %c, 0 br i1 %b, label %y, label %n "
                   "y: ret i32 <<1|2>> n: ret i32 0 }",
                   irv_refine_defaults());
  assert_true(j.result.verdict == IRV_VERDICT_WRONG || j.result.verdict == IRV_VERDICT_SUSPECT);
  assert_int_equal(j.result.difference, IRV_DIFFERENCE_VALUE);
  release(&j);
}

IRV_TEST(a_loop_whose_bound_both_sides_freeze_is_no_suspect) {
  expect(
      "define void @f(i64 %x) { e: br label %l l: %i = phi i64 [ 0, %e ], [ %j, %l ] "
      "%j = add nuw i64 %i, 1 %a = xor i64 %x, 6 %b = xor i64 <<%a, 1|%x, 7>> %n = freeze i64 %b "
      "%c = icmp ne i64 %i, %n br i1 %c, label %l, label %o o: ret void }",
      IRV_RUNGS_CHEAP, IRV_VERDICT_TESTED, NULL);
}

IRV_TEST(a_freeze_that_has_moved_is_no_suspect) {
  static const char *const pairs[] = {
      "define i64 @f(i64 %x) { <<%a = mul i64 %x, 77 %b = freeze i64 %a %c = mul i64 %b, 91|"
      "%b = freeze i64 %x %c = mul i64 %b, 7007>> ret i64 %c }",
      "define float @f(float %x) { <<%a = fdiv float %x, -1.0 %b = freeze float %a "
      "%c = fadd float -1.0, %b|%b = freeze float %x %c = fsub float -1.0, %b>> ret float %c }",
      "define <3 x i64> @f(<3 x i64> %x) { <<%a = mul nuw <3 x i64> %x, <i64 77, i64 3, i64 5> "
      "%b = freeze <3 x i64> %a %c = mul <3 x i64> %b, splat (i64 91)|%b = freeze <3 x i64> %x "
      "%c = mul <3 x i64> %b, <i64 7007, i64 273, i64 455> >> ret <3 x i64> %c }",
      "define i32 @f(i32 %x) { e: br label %l l: %i = phi i8 [ 0, %e ], [ %j, %l ] "
      "%s = phi i32 [ 1, %e ], [ %t, %l ] <<%a = call i32 @llvm.bswap.i32(i32 %x) %b = freeze i32 "
      "%a|"
      "%a = freeze i32 %x %b = call i32 @llvm.bswap.i32(i32 %a)>> %t = add i32 %s, %b "
      "%j = add i8 %i, 1 %c = icmp ne i8 %i, 40 br i1 %c, label %l, label %o o: ret i32 %s }",
  };
  for (size_t i = 0; i < IRV_COUNT_OF(pairs); i++) {
    judged j = judge(pairs[i], (irv_refine_options){.rungs = IRV_RUNGS_CHEAP, .thorough = true});
    assert_int_equal(j.result.verdict, IRV_VERDICT_TESTED);
    // No run was left for the solver to explain.
    assert_int_equal(j.result.coverage.runs_discarded, 0);
    release(&j);
  }
}

IRV_TEST(the_solver_explains_the_one_run_that_differed) {
  expect("define i32 @f(i32 %x, i32 %y) { %a = <<sub i32 0, %x|add i32 0, %x>> %b = mul i32 %y, %a "
         "%c = freeze i32 %b %d = mul i32 %c, %y %e = <<add i32 0, %d|sub i32 0, %d>> ret i32 %e }",
         IRV_RUNGS_CHEAP, IRV_VERDICT_TESTED, NULL);
}

IRV_TEST(evidence_that_is_not_confirmed_makes_a_suspect) {
  expect("<<define void @g() { ret void }|declare void @g()>> "
         "define void @f(i1 %c) { br i1 %c, label %y, label %n y: call void @g() ret void n: ret "
         "void }",
         IRV_RUNGS_CHEAP, IRV_VERDICT_SUSPECT, "only approximates");
  expect("define i8 @f(i8 %x) { e: br label %l l: %i = phi i64 [ 0, %e ], [ %j, %l ] %j = add i64 "
         "%i, 1 "
         "%z = icmp eq i8 %x, 0 %d = icmp eq i64 %j, <<3|-3>> %c = or i1 %z, %d "
         "br i1 %c, label %o, label %l o: ret i8 %x }",
         IRV_RUNGS_CHEAP, IRV_VERDICT_SUSPECT, "may never end");
}

IRV_TEST(many_discarded_differences_make_a_suspect) {
  irv_refine_options options = irv_refine_defaults();
  options.rungs = IRV_RUNGS_CHEAP;
  options.thorough = true;
  judged j = judge("define i64 @f(ptr captures(none) %p, i1 %c) { br i1 %c, label %y, label %n "
                   "y: %a = ptrtoint ptr %p to i64 ret i64 <<1|2>> n: ret i64 0 }",
                   options);
  assert_int_equal(j.result.verdict, IRV_VERDICT_SUSPECT);
  irv_assert_contains(j.result.reason, "unless the source is undefined");
  release(&j);
}

IRV_TEST(what_the_rules_allow_is_no_suspect) {
  expect("define half @f(half %x) { %r = <<fdiv arcp half %x, 3.0|fmul arcp half %x, 0xH3555>> "
         "ret half %r }",
         IRV_RUNGS_ALL, IRV_VERDICT_TESTED, NULL);
  expect("define i32 @f() { %f = freeze i32 poison %r = mul i32 %f, 12345 ret i32 <<%r|77>> }",
         IRV_RUNGS_CHEAP, IRV_VERDICT_TESTED, NULL);
}

IRV_TEST(a_worse_counterexample_is_preferred) {
  judged j = judge("define i8 @f(i8 %x) { %a = add <<|nuw>> i8 %x, 200 %c = icmp eq i8 %x, 1 "
                   "%r = select i1 %c, i8 <<5|6>>, i8 %a ret i8 %r }",
                   irv_refine_defaults());
  assert_int_equal(j.result.severity, IRV_SEVERITY_MISCOMPILE);
  release(&j);
}

#define CALLERS \
  "define internal i32 @g(i32 %x) { %y = and i32 %x, 7 %r = call i32 @f(i32 %y) ret i32 %r } " \
  "define i32 @api(i32 %x) { %r = call i32 @g(i32 %x) ret i32 %r }"
#define TOLD_APART(number) \
  "define internal i32 @f(i32 %x) { %c = icmp eq i32 %x, " number \
  " %r = select i1 %c, i32 <<1|2>>, i32 0 ret i32 %r } "

IRV_TEST(a_private_function_is_judged_through_its_callers) {
  expect(TOLD_APART("5") CALLERS, IRV_RUNGS_ALL, IRV_VERDICT_WRONG, "its caller @api");
  expect(TOLD_APART("9") CALLERS, IRV_RUNGS_ALL, IRV_VERDICT_PROVED, NULL);
  expect(TOLD_APART("5"), IRV_RUNGS_ALL, IRV_VERDICT_UNKNOWN, "no caller");
  expect("<<define internal i32 @f() { ret i32 1 }|>> "
         "define i32 @api() { <<%r = call i32 @f() ret i32 %r|ret i32 2>> }",
         IRV_RUNGS_ALL, IRV_VERDICT_WRONG, "its caller @api");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_difference_after_a_library_call_is_never_accepted),
      cmocka_unit_test(a_loop_whose_bound_both_sides_freeze_is_no_suspect),
      cmocka_unit_test(a_freeze_that_has_moved_is_no_suspect),
      cmocka_unit_test(the_solver_explains_the_one_run_that_differed),
      cmocka_unit_test(evidence_that_is_not_confirmed_makes_a_suspect),
      cmocka_unit_test(many_discarded_differences_make_a_suspect),
      cmocka_unit_test(what_the_rules_allow_is_no_suspect),
      cmocka_unit_test(a_worse_counterexample_is_preferred),
      cmocka_unit_test(a_private_function_is_judged_through_its_callers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
