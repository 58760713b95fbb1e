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

// BDCE drops the xor, whose bits nothing uses, and lets its variable name the operand.
static const char unused_bits[] = "define i32 @top(i32 %x, i32 %y) {\n"
                                  "  %v = xor i32 %x, 15\n"
                                  "  %r = lshr i32 %v, 8\n"
                                  "  %s = mul i32 %r, %y\n"
                                  "  ret i32 %s\n"
                                  "}\n";

IRV_TEST(a_wrong_value_is_shown_reduced_blamed_and_replayed) {
  irv_test_write("top.ll", unused_bits);
  irv_expect(1, "right: ", "irvet tv top.ll --opt opt-22 --passes bdce");
  irv_expect(0, "proved", "irvet tv top.ll --opt opt-16 --passes bdce");
  irv_expect(1, "of an integer operation",
             "irvet gate top.ll --opt opt-22 --passes sroa,bdce,dce --time 0 -o run");
  irv_expect(1, "", "grep mul run/findings/debug-value-bdce-*/src.ll");
  irv_expect(0, "shown: ", "cat run/findings/debug-value-bdce-*/report.md");
  irv_expect(0, "debug_values_checked", "cat run/summary.json");
  irv_expect(1, "a debugger shows", "irvet replay run");
  irv_expect(0, "1 fixed", "irvet replay run --opt opt-16");
}

IRV_TEST(the_input_s_own_debug_info_is_checked) {
  irv_test_write("top.ll", unused_bits);
  irv_expect(
      0, "",
      "opt-22 -passes=debugify -S top.ll -o own.ll && opt-22 -passes=bdce -S own.ll -o out.ll");
  irv_expect(1, "shows `1` as", "irvet tv own.ll out.ll");
  irv_expect(1, "shows `1` as", "irvet tv own.ll --opt opt-22 --passes bdce");
  irv_expect(0, "proved", "irvet tv own.ll own.ll");
}

IRV_TEST(a_wrong_value_that_the_baseline_has_is_no_finding) {
  irv_test_write("top.ll", unused_bits);
  irv_expect(0, "accepted",
             "irvet gate top.ll --opt opt-22 --baseline opt-22 --passes bdce --time 0 "
             "--may-not-fire -o same");
}

IRV_TEST(the_padding_of_a_slot_is_no_part_of_its_variable) {
  irv_test_write("padded.ll", "declare void @g(ptr)\ndefine void @f(i56 %x, i64 %y) {\n"
                              "  %a = alloca i56, align 8\n  store i64 %y, ptr %a\n"
                              "  store i56 %x, ptr %a\n  call void @g(ptr %a)\n  ret void\n}\n");
  irv_expect(0, "@f: proved", "irvet tv padded.ll --opt opt-22 --passes instcombine");
}

IRV_TEST(each_planted_fault_is_found_or_absent) {
#ifdef IRVET_FAULTS
  const bool has_faults = true;
#else
  const bool has_faults = false;
#endif
  static const char *const faults[][3] = {
      {"rauw-zeroes-handle", "cse", "int"},
      {"clone-record-off-by-one", "inline", "ipo"},
      {"dce-salvages-as-operand", "dce", "int"},
      {"mem2reg-describes-old-value", "mem2reg", "mem"},
      {"mem2reg-skips-constant-store", "mem2reg", "mem"},
      {"dag-salvage-reverses-words", "dag", "int"},
      {"dag-salvage-extends-sign", "dag", "int"},
      {"dag-salvage-repeats-operand", "dag", "int"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++)
    irv_expect(has_faults, has_faults ? "debug-value" : "0 findings",
               "IRVET_FAULT=%s irvet fuzz --passes %s --profile %s --count %d --seed 1 -j 1 "
               "--solver-share 0 --no-reduce -o %s",
               faults[i][0], faults[i][1], faults[i][2], has_faults ? 5000 : 200, faults[i][0]);
  // This one needs the records that mem2reg makes.
  irv_test_write("slot.ll", "define void @f(i1 %c) {\n  %s = alloca i32\n  store i32 1, ptr %s\n"
                            "  br i1 %c, label %then, label %join\n"
                            "then:\n  store i32 2, ptr %s\n  br label %join\n"
                            "join:\n  ret void\n}\n");
  irv_expect(has_faults, has_faults ? "debug-value-simplifycfg" : "accepted",
             "IRVET_FAULT=simplifycfg-drops-assignment irvet gate slot.ll --passes "
             "mem2reg,simplifycfg --time 0 -o slot");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_variable_without_a_value_fails_only_on_request),
      cmocka_unit_test(a_wrong_value_is_shown_reduced_blamed_and_replayed),
      cmocka_unit_test(the_input_s_own_debug_info_is_checked),
      cmocka_unit_test(a_wrong_value_that_the_baseline_has_is_no_finding),
      cmocka_unit_test(the_padding_of_a_slot_is_no_part_of_its_variable),
      cmocka_unit_test(each_planted_fault_is_found_or_absent),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
