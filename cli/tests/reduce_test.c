// `reduce` under a time limit, and on inputs that are large or come through a pipe. The subjects
// that never end make these tests hold on a machine of any speed.
#include "driver/tests/shell.h"

#define SIGNED "--command 'sed s/udiv/sdiv/' "

static const char divides[] = "define i32 @f(i32 %x) {\n  %a = xor i32 %x, 5\n"
                              "  %q = udiv i32 %a, 8\n  ret i32 %q\n}\n";

IRV_TEST(time_bounds_the_first_look_and_leaves_the_input) {
  irv_test_write("in.ll", divides);
  irv_test_write("stalls", "text=$(cat); case $text in *udiv*) sleep 999;; esac; echo \"$text\"");
  irv_expect(
      2, "--time ran out before in.ll was seen to fail",
      "irvet reduce in.ll --command 'sh stalls' --subject-timeout 999 --time 0.2 -o copy.ll");
  irv_expect(0, "", "cmp in.ll copy.ll");
}

IRV_TEST(time_bounds_a_test_that_has_begun_and_leaves_the_best_case) {
  irv_test_write("in.ll", "define void @a() { fence seq_cst\n fence seq_cst\n fence seq_cst\n"
                          " fence seq_cst\n ret void }\ndefine void @b() { unreachable }");
  irv_test_write("stalls", "test -e small && sleep 999; grep -q unreachable $1 || exit\n"
                           "grep -q fence $1 || touch small");
  irv_expect(0, "from 6 instructions to 1, in best.ll (stopped by --time)",
             "irvet reduce in.ll --test /bin/sh --test-arg stalls --subject-timeout 999 --time 3 "
             "-o best.ll && grep -q unreachable best.ll && ! grep fence best.ll");
}

IRV_TEST(the_input_may_be_a_pipe) {
  irv_test_write("in.ll", divides);
  irv_expect(0, "udiv i8", "cat in.ll | irvet reduce - " SIGNED "-o -");
  irv_expect(0, "udiv i8", "cat in.ll | irvet reduce /dev/fd/5 " SIGNED "-o - 5<&0 </dev/null");
}

// Each run is longer than testing at first allows, and the solver takes no such number of globals.
IRV_TEST(a_long_function_is_tested_on_more_than_one_input) {
  irv_expect(0, "from 2502 instructions to 2",
             "{ seq -f '@g%%g = global i32 0' 2500; echo 'define i32 @f(i32 %%x) {'; "
             "seq -f 'store i32 %%%%x, ptr @g%%g' 2500; echo '%%q = udiv i32 %%x, 8'; "
             "echo 'ret i32 %%q }'; } > long.ll; irvet reduce long.ll " SIGNED "-o small.ll");
}

IRV_TEST(what_could_not_be_judged_is_not_said_to_pass) {
  irv_test_write("in.ll", "define i32 @f(i32 %x) {\n  %q = udiv i32 %x, 8\n"
                          "  store [99999999 x i32] zeroinitializer, ptr null\n  ret i32 %q\n}\n");
  irv_expect(2, "@f could not be judged", "irvet reduce in.ll " SIGNED "-o none.ll");
}

IRV_TEST(a_triple_that_opt_s_flags_name_does_not_stall_it) {
  irv_test_write("copy.ll", "define i32 @f(ptr %p, ptr %q, i32 %x) {\n  %y = mul i32 %x, %x\n"
                            "  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)\n"
                            "  ret i32 %y\n}\n");
  irv_expect(0, "\"stopped\": false",
             "irvet reduce copy.ll --opt opt-22 --opt-arg=-mtriple=aarch64-linux-gnu "
             "--passes instcombine --time 60 --json -o copy-small.ll");
  irv_expect(1, "", "grep mul copy-small.ll");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(time_bounds_the_first_look_and_leaves_the_input),
      cmocka_unit_test(time_bounds_a_test_that_has_begun_and_leaves_the_best_case),
      cmocka_unit_test(the_input_may_be_a_pipe),
      cmocka_unit_test(a_long_function_is_tested_on_more_than_one_input),
      cmocka_unit_test(what_could_not_be_judged_is_not_said_to_pass),
      cmocka_unit_test(a_triple_that_opt_s_flags_name_does_not_stall_it),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
