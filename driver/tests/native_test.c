// Running llc's code: on every machine, against real faults of llc's, and as the check of what
// oracle/lower says that each target intrinsic computes.
#include "driver/tests/shell.h"

#define CASES "$SOURCE/driver/tests/native/"

IRV_TEST(every_machine_runs_code_with_pointers_and_calls) {
  static const char *const machines[] = {"x86_64",  "i686",    "aarch64",     "armv7",
                                         "riscv64", "riscv32", "powerpc64le", "powerpc64",
                                         "powerpc", "mipsel",  "mips",        "s390x"};
  for (size_t i = 0; i < IRV_COUNT_OF(machines); i++)
    irv_expect(3, "4 tested",
               "irvet tv " CASES "pointers.ll --llc llc-22 --llc-arg=-mtriple=%s-linux-gnu",
               machines[i]);
}

// The subject is an llc whose assembly is edited by a sed script.
static void expect_planted(const char *script, const char *reason) {
  irv_test_write("llc", "#!/bin/sh\ncase \"$*\" in *--version*) exec llc-22 --version;; esac\n"
                        "llc-22 | sed -E \"/^t.mixed:/,/cfi_endproc/{$EDIT}\" |\n"
                        "llvm-mc-22 -filetype=obj\n");
  irv_expect(1, reason, "chmod +x llc && EDIT='%s' irvet tv " CASES "pointers.ll --llc ./llc",
             script);
}

IRV_TEST(each_kind_of_difference_is_seen) {
#ifndef __x86_64__
  skip();
#endif
  expect_planted("s/imulq/addq/", "returns another value");
  expect_planted("s/addsd/mulsd/", "leaves other memory");
  expect_planted("s/\\$7,/$8,/", "passes another value");
  expect_planted("s/t.visit/t.fail/", "calls, returns or unwinds otherwise");
  expect_planted("s/(callq.*t.visit)/notq (%rdi); \\1/", "shows a callee other memory");
  expect_planted("s/retq/incq %r12; retq/", "changes a register or stack slot");
  expect_planted("s/retq/popq %rcx; retq/", "on a defined input the machine code");
  expect_planted("s/retq/ud2/", "Illegal instruction");
  // With features named, the signal may be for one that is missing.
  irv_test_write("rare.ll", "define i32 @mixed(i32 %x) \"target-features\"=\"+sse2\" {\n"
                            "  ret i32 %x\n}\n");
  irv_expect(3, "@mixed: suspect",
             "EDIT='s/retq/cmpl $-1, %%edi; jne 1f; ud2; 1: retq/' irvet tv rare.ll --llc ./llc");
}

IRV_TEST(calls_without_arguments_are_told_apart) {
  irv_test_write("calls.ll", "declare void @a()\ndeclare void @b() noreturn nounwind\n"
                             "define void @mixed() {\n  call void @a() nounwind willreturn\n"
                             "  call void @b()\n  unreachable\n}\n");
  irv_expect(3, "@mixed: tested", "irvet tv calls.ll --llc llc-22");
#ifdef __x86_64__
  irv_expect(1, "of @b, never returns\n  The machine code does not get to the call of @a",
             "EDIT='/t[.]a/d' irvet tv calls.ll --llc ./llc");
#endif
}

IRV_TEST(what_the_emulator_gets_wrong_is_not_run) {
  irv_test_write("lanes.ll", "define <2 x i1> @f(<2 x float> %x) {\n"
                             "  %r = fptoui <2 x float> %x to <2 x i1>\n  ret <2 x i1> %r\n}\n");
  irv_expect(3, "qemu may get wrong",
             "irvet tv lanes.ll --llc llc-22 --llc-arg=-mtriple=powerpc64le-linux-gnu");
}

IRV_TEST(a_power_of_a_signalling_nan_may_be_a_nan) {
  irv_test_write("pow.ll",
                 "define double @f(double %x) {\n  %bits = bitcast double %x to i64\n"
                 "  %low = and i64 %bits, 255\n  %set = or i64 %low, 9218868437227405313\n"
                 "  %nan = bitcast i64 %set to double\n"
                 "  %r = call double @llvm.pow.f64(double %nan, double 0.0)\n"
                 "  ret double %r\n}\n");
  irv_expect(3, "@f: tested", "irvet tv pow.ll --llc llc-22");
}

IRV_TEST(denormals_are_not_expected_to_be_flushed) {
  irv_test_write("flush.ll", "define i1 @f(float %x) \"denormal-fp-math\"=\"preserve-sign\" {\n"
                             "  %r = fcmp oeq float %x, 0.0\n  ret i1 %r\n}\n");
  irv_expect(3, "@f: tested", "irvet tv flush.ll --llc llc-22");
}

IRV_TEST(a_nan_that_is_only_made_quiet_is_pedantic) {
  irv_test_write("third.ll",
                 "define [3 x float] @f(i32 %x) {\n"
                 "  ret [3 x float] [float 1.0, float 2.0, float 0x7FF4000000000000]\n}\n"
                 "define [3 x float] @g([3 x float] %x) {\n  ret [3 x float] %x\n}\n");
  irv_expect(1, "severity: pedantic",
             "irvet tv third.ll --llc llc-22 --llc-arg=-mtriple=x86_64-linux-gnu");
}

IRV_TEST(a_fault_of_a_whole_back_end_is_one_finding) {
  irv_test_write("x87.ll", "define float @f(i32 %x) {\n  %a = sitofp i32 %x to float\n"
                           "  %r = fadd float %a, -1.0\n  ret float %r\n}\n"
                           "define float @g(float %x, float %y) {\n  %a = fmul float %x, %y\n"
                           "  %r = fsub float %a, %x\n  ret float %r\n}\n");
  irv_expect(1, "1 finding;",
             "irvet gate x87.ll --llc llc-22 --llc-arg=-mtriple=i686-linux-gnu --time 0 -o x87");
  irv_test_write("byval.ll",
                 "define void @f(ptr byval(i64) %p) {\n  store i8 1, ptr %p\n  ret void\n}\n");
  irv_expect(
      1, "a byval argument is not copied",
      "irvet gate byval.ll --llc llc-22 --llc-arg=-mtriple=s390x-linux-gnu --time 0 -o byval");
}

IRV_TEST(faults_that_llc_has_had_are_found) {
  static const struct {
    const char *file, *buggy, *fixed, *says;
  } cases[] = {{"x86-add-before-landing-pad", "llc-19", "llc-22", "@guarded: wrong"},
               {"half-fma-rounds-twice", "llc-19 --llc-arg=-mattr=+f16c,+fma",
                "llc-22 --llc-arg=-mattr=+f16c,+fma", "@madd: wrong"},
#ifdef __x86_64__
               {"fp128-min-calls-fminl", "llc-16", "llc-19", "@smaller: wrong"},
#endif
               // It shows only where a register is wider than the least.
               {"sve-partial-reduce-wide-machine",
                "llc-22 --llc-arg=-mtriple=aarch64-linux-gnu --llc-arg=-mcpu=neoverse-v1",
                "llc-22 --llc-arg=-mtriple=aarch64-linux-gnu", "With vscale = 2"},
               {"gisel-zext-of-frozen-trunc",
                "llc-15 --llc-arg=-mtriple=aarch64-linux-gnu --llc-arg=-global-isel",
                "llc-16 --llc-arg=-mtriple=aarch64-linux-gnu --llc-arg=-global-isel",
                "@low_share: wrong"}};
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_expect(1, cases[i].says, "irvet tv " CASES "%s.ll --llc %s", cases[i].file, cases[i].buggy);
    irv_expect(3, ": tested", "irvet tv " CASES "%s.ll --llc %s", cases[i].file, cases[i].fixed);
  }
}

IRV_TEST(a_missing_program_is_named_with_its_package) {
  static const char command[] =
      "irvet tv " CASES "pointers.ll --llc llc-22 --llc-arg=-mtriple=s390x";
  irv_expect(2, "install the package lld",
             "mkdir bin && ln -s $(command -v irvet) $(command -v llc-22) bin && PATH=bin %s",
             command);
  irv_expect(2, "install the package qemu-user", "ln -s $(command -v ld.lld-22) bin && PATH=bin %s",
             command);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_machine_runs_code_with_pointers_and_calls),
      cmocka_unit_test(each_kind_of_difference_is_seen),
      cmocka_unit_test(calls_without_arguments_are_told_apart),
      cmocka_unit_test(what_the_emulator_gets_wrong_is_not_run),
      cmocka_unit_test(a_power_of_a_signalling_nan_may_be_a_nan),
      cmocka_unit_test(denormals_are_not_expected_to_be_flushed),
      cmocka_unit_test(a_nan_that_is_only_made_quiet_is_pedantic),
      cmocka_unit_test(a_fault_of_a_whole_back_end_is_one_finding),
      cmocka_unit_test(faults_that_llc_has_had_are_found),
      cmocka_unit_test(a_missing_program_is_named_with_its_package),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
