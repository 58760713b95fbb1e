// `irvet prove` and --rules, as a user runs them.
#include "driver/tests/shell.h"

static const char function[] = "define i8 @f(i8 %x) {\n  %r = xor i8 %x, 3\n  ret i8 %r\n}\n"
                               "define i2 @g(i2 %x) {\n  %r = xor i2 %x, 3\n  ret i2 %r\n}\n";

IRV_TEST(prove_exits_by_its_worst_verdict) {
  irv_test_write("right.opt", "Name: right\r\n%r = sub %x, %x\r\n=>\r\n%r = 0\r\n");
  irv_test_write("memory.opt", "%r = load %p\n=>\n%r = undef\n");
  irv_test_write("broken.opt", "%r = add %x,\n=>\n%r = 0\n");
  irv_expect(0, "right: proved at i1..i64", "irvet prove right.opt");
  irv_expect(0, "{\"rule\":\"right\",\"verdict\":\"proved\"", "irvet prove --json - < right.opt");
  irv_expect(3, "memory.opt:1: unsupported: load", "irvet prove -j 2 right.opt memory.opt");
  irv_expect(1, "keeping-nsw: wrong", "irvet prove \"$SOURCE/ci/examples/faulty.opt\"");
  irv_expect(2, "broken.opt:1:13: error: expected a register", "irvet prove broken.opt");
  irv_expect(2, "absent.opt", "irvet prove absent.opt");
}

IRV_TEST(a_users_rule_runs_only_where_it_is_proved) {
  irv_test_write("f.ll", function);
  irv_test_write("narrow.opt", "Name: narrow\n%r = xor %x, 3\n=>\n%r = sub 3, %x\n");
  const char *opt = "irvet opt f.ll --passes peephole --rules";
  irv_expect(0, "it will run only at i2..i3\n", "%s narrow.opt", opt);
  irv_expect(0, "%r = xor i8 %x, 3", "%s narrow.opt", opt);
  irv_expect(0, "=> narrow", "%s narrow.opt --trace", opt);
  irv_expect(1, "narrow: wrong", "irvet tv f.ll --passes peephole --rules narrow.opt");
  irv_expect(1, "gate: rejected: a rule",
             "irvet gate f.ll --passes peephole --rules narrow.opt --time 0 -o g");
  irv_expect(0, "failures=\"1\"", "grep -q 'a rule is wrong' g/summary.md && cat g/junit.xml");
  irv_test_write("hidden.opt", "%r = xor %x, C + 1\n=>\n%r = xor C + 1, %x\n");
  irv_expect(2, "hidden.opt:1: error: the rule cannot be run", "%s hidden.opt", opt);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(prove_exits_by_its_worst_verdict),
      cmocka_unit_test(a_users_rule_runs_only_where_it_is_proved),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
