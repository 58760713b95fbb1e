// The subject --libllvm, and an opt that is newer than irvet.
#include "driver/tests/shell.h"

#define LIBRARY "--libllvm libLLVM.so.22.1 "

static const char sum[] = "; RUN: opt -passes=instcombine -mtriple=aarch64 -S %s\n"
                          "define i32 @f(i32 %x) { %r = add i32 %x, %x\n ret i32 %r }\n";

IRV_TEST(a_library_changes_what_its_opt_changes) {
  irv_expect(0, "\"changed\"",
             "for subject in '--opt opt-22' '" LIBRARY "'; do rm -rf run; "
             "irvet fuzz $subject --passes 'default<O2>' --profile cfg --count 200 --seed 1 "
             "--solver-share 0 "
             "--no-reduce -j 2 -o run >/dev/null 2>&1; grep -E '\"(changed|shapes)\": [0-9]' "
             "run/summary.json "
             ">\"counts ${subject%%%% *}\"; done; cmp counts\\ * && cat counts\\ *");
}

IRV_TEST(a_library_takes_flags_and_run_lines) {
  irv_test_write("sum.ll", sum);
  irv_expect(0, "gate: accepted", "irvet gate " LIBRARY "sum.ll --time 0 -o gated");
  irv_expect(0, "by identity",
             "irvet tv " LIBRARY "--passes instcombine --opt-arg=-opt-bisect-limit=0 sum.ll");
  irv_expect(2, "Unknown command line argument '-nonesuch'",
             "irvet tv " LIBRARY "--passes instcombine --opt-arg=-nonesuch sum.ll");
  irv_expect(2, "unknown pass name", "irvet tv " LIBRARY "--passes nonesuch sum.ll");
  irv_expect(2, "needs --opt", "irvet tv " LIBRARY "--passes sroa --load-pass-plugin a.so sum.ll");
  irv_expect(2, "cannot load the library", "irvet tv --libllvm sum.ll --passes sroa sum.ll");
  irv_expect(2, "no libLLVM of release 18",
             "irvet tv --libllvm libLLVM-16.so.1 --passes sroa sum.ll");
  irv_expect(
      0, "@f: proved",
      "ln -s \"$(llvm-config-22 --libdir)/libLLVM.so.22.1\" real.so && "
      "echo 'INPUT(real.so)' >script.so && irvet tv --libllvm script.so --passes sroa sum.ll");
}

IRV_TEST(a_library_generates_code) {
  irv_test_write("sum.ll", sum);
  irv_expect(0, "tested", "irvet tv " LIBRARY "sum.ll | grep @f");
  irv_expect(0, "tested", "irvet tv " LIBRARY "--llc-arg=-O0 sum.ll | grep @f");
}

IRV_TEST(a_crash_in_a_library_is_a_finding_with_an_opt_command) {
  irv_test_write("sum.ll", sum);
  irv_expect(1, "crash in trigger-crash-function",
             "irvet gate " LIBRARY
             "--passes sroa,trigger-crash-function sum.ll --time 0 -o crashed");
  irv_expect(0, "RUN: opt -S", "cat crashed/findings/*/test.ll");
  irv_expect(1, "fails", "irvet replay crashed");
  irv_expect(1, "fails", "irvet replay crashed --opt opt-22");
  irv_expect(1, "invalid", "irvet tv " LIBRARY "--passes trigger-verifier-error sum.ll");
}

// It no longer reads two things, prints `urem` in a new way, and counts its runs.
static const char newer_opt[] =
    "#!/bin/sh\n"
    "case $* in --version) echo 'LLVM version 30.0.0git'; exit;; *verify*) passes=;; *) "
    "passes=--passes=dce;; esac\n"
    "echo >>runs; cat >in$$\n"
    "if grep -q 'llvm.fshl\\| nneg ' in$$; then echo 'opt: <stdin>:1:1: error: no' >&2; exit 1; "
    "fi\n"
    "irvet opt --llvm 24 $passes in$$ | sed 's/= urem /= remainder /'\n";

IRV_TEST(a_newer_opt_is_given_only_what_it_reads) {
  irv_test_write("opt", newer_opt);
  irv_expect(0, "LLVM 30 is newer than irvet's rules",
             "chmod +x opt; irvet fuzz --opt ./opt --passes dce --profile int --count 2000 "
             "--solver-share 0 --seed 1 -o newer >log; cat log");
  irv_expect(0, "3\n", "grep -c 'has no \\(flag nneg\\|llvm.fshl\\|instruction urem\\),' log");
  irv_expect(0, "3\n", "grep -c 'has no ' log");
  irv_expect(0, "", "! grep unsupported log && test $(wc -l <runs) -lt 70");
}

IRV_TEST(an_unreadable_function_costs_only_itself) {
  irv_test_write("opt", newer_opt);
  irv_test_write("printed.ll", "define i8 @a(i8 %x) {\n %r = urem i8 %x, 3\n ret i8 %r\n}\n"
                               "define i8 @b(i8 %x) {\n %r = add i8 %x, 3\n ret i8 %x\n}\n");
  irv_expect(3, "1 proved, 1 unsupported",
             "chmod +x opt; irvet tv --opt ./opt --passes dce printed.ll");
  irv_expect(3, "irvet cannot read @a", "irvet tv --opt ./opt --passes dce printed.ll");
  irv_expect(3, "irvet cannot read @a",
             "sed s/urem/remainder/ printed.ll >given.ll; irvet tv --llvm 30 given.ll printed.ll");
  irv_expect(3, "irvet cannot read @a", "irvet tv --llvm 30 printed.ll given.ll");
  irv_expect(3, "@b: proved", "irvet tv --opt ./opt --passes dce given.ll");
  irv_expect(3, "undecided", "irvet gate --opt ./opt --passes dce given.ll --time 0 -o partly");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_library_changes_what_its_opt_changes),
      cmocka_unit_test(a_library_takes_flags_and_run_lines),
      cmocka_unit_test(a_library_generates_code),
      cmocka_unit_test(a_crash_in_a_library_is_a_finding_with_an_opt_command),
      cmocka_unit_test(a_newer_opt_is_given_only_what_it_reads),
      cmocka_unit_test(an_unreadable_function_costs_only_itself),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
