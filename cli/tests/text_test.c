// The commands check and opt.
#include "driver/tests/shell.h"

static int write_files(void **state) {
  const int status = irv_test_enter_folder(state);
  irv_test_write("good.ll", "define i8 @f(i8 %x) {\n  %a = add i8 1, 2\n"
                            "  %b = or disjoint i8 %x, %a\n  ret i8 %b\n}\n");
  irv_test_write("malformed.ll", "define i8 @f() {\n  ret i8 %x\n}\n");
  irv_test_write("invalid.ll", "define i8 @f() {\n  %a = add i8 %a, 1\n  ret i8 %a\n}\n");
  irv_test_write("debug.ll", "define void @f() {\n  ret void, !dbg !{}\n}\n"
                             "!llvm.module.flags = !{!0}\n"
                             "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n");
  return status;
}

IRV_TEST(check_tells_valid_from_invalid_from_unreadable) {
  irv_expect(0, "silent", "test -z \"$(irvet check --dag - <good.ll 2>&1)\" && echo silent");
  irv_expect(1, "malformed.ll:2:10: error: %x is not defined\n  ret i8 %x\n         ^\n",
             "irvet check malformed.ll good.ll");
  irv_expect(1, "invalid.ll: error: @f", "irvet check invalid.ll");
  irv_expect(2, "cannot read missing.ll", "irvet check missing.ll invalid.ll");
  irv_expect(0, "warning: ignoring invalid debug info", "irvet check debug.ll");
}

IRV_TEST(opt_runs_passes_and_writes_for_a_release) {
  irv_expect(0, "%a = add i8 1, 2", "irvet opt good.ll");
  irv_expect(0, "or disjoint i8 %x, 3",
             "irvet opt good.ll --passes constfold -o out.ll && cat out.ll");
  irv_expect(0, "constfold", "irvet opt good.ll --passes constfold --trace -o out.ll");
  irv_expect(2, "LLVM 16 has no spelling for 'or disjoint', in @f", "irvet opt good.ll --llvm 16");
  irv_expect(2, "polish", "irvet opt good.ll --passes polish");
  irv_expect(2, "invalid.ll: error", "irvet opt invalid.ll");
  irv_expect(2, "cannot read none.opt", "irvet opt good.ll --passes peephole --rules none.opt");
}

IRV_TEST(opt_keeps_invalid_debug_info_unless_passes_run) {
  irv_expect(0, "ret void, !dbg", "irvet opt debug.ll");
  irv_expect(0, "ret void\n", "irvet opt debug.ll --passes dce");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(check_tells_valid_from_invalid_from_unreadable),
      cmocka_unit_test(opt_runs_passes_and_writes_for_a_release),
      cmocka_unit_test(opt_keeps_invalid_debug_info_unless_passes_run),
  };
  return cmocka_run_group_tests(tests, write_files, irv_test_leave_folder);
}
