// `tv` and `gate` take a pipeline apart where it is not proved from end to end.
#include "driver/judge/proved_steps.h"
#include "driver/tests/shell.h"
#include "ir/support/alloc.h"
#include "ir/tests/text.h"

#define TV "irvet tv --no-undef --test-time 0.05 --timeout 20 "
#define GATE "irvet gate --no-undef --time 0 --test-time 0.05 --timeout 20 -j1 "

// Together these passes make one iteration of 128, which is more than one proof pairs.
#define WIDENING "-force-vector-width=64 -force-vector-interleave=1 -unroll-count=2"
#define WIDEN \
  " --opt opt-22 --opt-arg=-force-vector-width=64 --opt-arg=-force-vector-interleave=1 " \
  "--opt-arg=-unroll-count=2 --passes loop-vectorize,loop-unroll"

// The second of these makes a formula of the loop, which nothing proves.
#define CLOSE " --passes 'sroa,loop(indvars),instcombine'"

static void write_samples(void) {
  irv_test_write("fill.ll", "@bytes = global [12800 x i8] zeroinitializer\n"
                            "define void @fill(i8 noundef %x) {\n"
                            "entry: br label %loop\n"
                            "loop: %i = phi i64 [0, %entry], [%next, %loop]\n"
                            "  %at = getelementptr i8, ptr @bytes, i64 %i\n"
                            "  store i8 %x, ptr %at\n"
                            "  %next = add i64 %i, 1\n %more = icmp ne i64 %next, 12800\n"
                            "  br i1 %more, label %loop, label %exit\n"
                            "exit: ret void }\n");
  irv_test_write("sum.ll", "define i32 @sum(i32 noundef %n) {\n"
                           "entry: %s = alloca i32\n store i32 0, ptr %s\n br label %loop\n"
                           "loop: %i = phi i32 [0, %entry], [%next, %loop]\n"
                           "  %old = load i32, ptr %s\n %new = add i32 %old, %i\n"
                           "  store i32 %new, ptr %s\n"
                           "  %next = add nuw i32 %i, 1\n %more = icmp ult i32 %next, %n\n"
                           "  br i1 %more, label %loop, label %exit\n"
                           "exit: ret i32 %new }\n");
}

IRV_TEST(a_function_is_proved_if_each_step_is) {
  write_samples();
  irv_expect(3, "@fill: tested",
             "opt-22 -S " WIDENING " -passes=loop-vectorize,loop-unroll fill.ll | "
             "irvet tv --no-undef --test-time 0.05 --timeout 0.5 fill.ll -");
  irv_expect(0, "@fill: proved", TV "-j3 fill.ll" WIDEN);
  irv_expect(0, "\"proved\": 1", GATE "-o out fill.ll" WIDEN " && cat out/summary.json");
}

IRV_TEST(the_first_step_that_is_not_proved_is_named) {
  write_samples();
  irv_expect(3, "\"pass\": \"indvars\"", TV "-j1 --json sum.ll --opt opt-22" CLOSE);
  irv_expect(3, "  pass: indvars", TV "-j3 sum.ll --opt opt-22" CLOSE);
  irv_expect(0, "\"pass\": \"indvars\"",
             GATE "-o out sum.ll --opt opt-22" CLOSE "; cat out/summary.json");
}

IRV_TEST(the_step_at_which_a_fault_appears_is_named) {
  irv_test_write("copy.ll", "define i32 @copy(ptr %p, ptr %q, i32 %x) {\n"
                            "  %a = alloca i32\n  store i32 %x, ptr %a\n"
                            "  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)\n"
                            "  %r = load i32, ptr %a\n  ret i32 %r\n}\n");
  for (int jobs = 1; jobs < 3; jobs++)
    irv_expect(1, "\"pass\": \"instcombine\"",
               TV "-j%d --json copy.ll --opt opt-22 --passes mem2reg,instcombine,dse", jobs);
}

IRV_TEST(the_steps_must_lead_to_the_real_output) {
  write_samples();
  // This opt shows the steps of a harmless pipeline, whatever it really does.
  irv_test_write("opt", "#!/bin/sh\ncase \"$*\" in\n"
                        "*print-changed*) exec opt-22 -passes=sroa,instcombine -disable-output "
                        "-print-changed=quiet -print-module-scope ;;\n"
                        "*) exec opt-22 \"$@\" ;;\nesac\n");
  for (int jobs = 1; jobs < 3; jobs++)
    irv_expect(3, "@sum: bounded", "chmod +x opt; " TV "-j%d sum.ll --opt ./opt" CLOSE, jobs);
}

IRV_TEST(a_deleted_callee_vouches_for_nothing_that_it_called) {
  // The plugin spoils @inner, which only the millionth turn reaches, and then @outer is deleted.
  irv_test_write(
      "late.ll",
      "declare i1 @more()\n"
      "define internal i8 @inner(i8 noundef %x) noinline {\n"
      "  %a = add nsw i8 %x, 127\n %b = add nsw i8 %a, 1\n ret i8 %b }\n"
      "define internal i8 @outer(i8 noundef %x) alwaysinline {\n"
      "  %y = xor i8 %x, 0\n %r = call i8 @inner(i8 %y)\n ret i8 %r }\n"
      "define i8 @f(i8 noundef %x) {\n"
      "entry: %dead = mul i8 %x, 3\n br label %loop\n"
      "loop: %i = phi i32 [0, %entry], [%next, %loop]\n %next = add i32 %i, 1\n"
      "  %more = call i1 @more()\n br i1 %more, label %loop, label %exit\n"
      "exit: %late = icmp eq i32 %next, 1000000\n br i1 %late, label %call, label %skip\n"
      "skip: ret i8 0\n"
      "call: %p = mul i8 %x, 2\n %r = call i8 @outer(i8 %p)\n ret i8 %r }\n");
  irv_expect(
      3, "@inner: unknown",
      TV "late.ll --opt opt-22 --load-pass-plugin $BUILD/example_plugin.so --passes "
         "'function(instsimplify),function(example),function(instcombine),always-inline' > log; "
         "status=$?; cat log; grep -q '@f: proved' log || exit $status");
}

static const irv_function *doubling(irv_context *context, const char *name, const char *how,
                                    const char *callee_attrs) {
  char *text =
      irv_format("declare void @use(i8) %s\n"
                 "define void @%s(i8 %%x) { %%r = %s\n call void @use(i8 %%r)\n ret void }",
                 callee_attrs, name, how);
  const irv_function *function = irv_test_function(irv_test_parse(context, text), name);
  free(text);
  return function;
}

IRV_TEST(a_step_is_known_again_under_another_name_only) {
  irv_context *c = irv_context_create();
  irv_proved_steps *set = irv_proved_steps_create();
  const char *mul = "mul i8 %x, 2", *shl = "shl i8 %x, 1";
  assert_false(irv_proved_steps_has(set, doubling(c, "f", mul, ""), doubling(c, "f", shl, "")));
  irv_proved_steps_add(set, doubling(c, "f", mul, ""), doubling(c, "f", shl, ""));
  assert_true(irv_proved_steps_has(set, doubling(c, "g", mul, ""), doubling(c, "g", shl, "")));
  assert_false(irv_proved_steps_has(set, doubling(c, "f", shl, ""), doubling(c, "f", mul, "")));
  assert_false(irv_proved_steps_has(set, doubling(c, "f", mul, ""),
                                    doubling(c, "f", "shl nuw i8 %x, 1", "")));
  assert_false(
      irv_proved_steps_has(set, doubling(c, "f", mul, ""), doubling(c, "f", shl, "nounwind")));
  irv_proved_steps_destroy(set);
  irv_context_destroy(c);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_function_is_proved_if_each_step_is),
      cmocka_unit_test(the_first_step_that_is_not_proved_is_named),
      cmocka_unit_test(the_step_at_which_a_fault_appears_is_named),
      cmocka_unit_test(the_steps_must_lead_to_the_real_output),
      cmocka_unit_test(a_deleted_callee_vouches_for_nothing_that_it_called),
      cmocka_unit_test(a_step_is_known_again_under_another_name_only),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
