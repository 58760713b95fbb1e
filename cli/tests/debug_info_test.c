// Lost variables and wrong debug values, from end to end.
#include "driver/tests/shell.h"

// The subject drops the record of a value that it computes anew.
#define LOSES_A_VARIABLE \
  "--llvm 22 --command \"sed -e '/dbg_value/d' -e 's/mul i32 %x, 2/shl i32 %x, 1/'\""

IRV_TEST(a_variable_without_a_value_fails_only_on_request) {
  irv_test_write("twice.ll", "define i32 @f(i32 %x) {\n  %r = mul i32 %x, 2\n  ret i32 %r\n}\n");
  irv_expect(0, "gate: accepted", "irvet gate %s twice.ll --time 0 -o quiet", LOSES_A_VARIABLE);
  irv_expect(0, "proved", "irvet tv twice.ll %s", LOSES_A_VARIABLE);
  irv_expect(1, "has no value", "irvet tv twice.ll %s --fail-on-lost-variables", LOSES_A_VARIABLE);
  irv_expect(1, "variable is lost", "irvet gate %s twice.ll --time 0 -o loud %s", LOSES_A_VARIABLE,
             "--fail-on-lost-variables");
  irv_expect(0, "--fail-on-lost-variables", "cat loud/findings/*/test.ll");
  irv_expect(1, "has no value", "irvet replay loud/findings/*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_variable_without_a_value_fails_only_on_request),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
