// The command `dag`; and the faults planted in the SelectionDAG, each of which must be found in a
// build with faults, and absent from any other.
#include "driver/tests/shell.h"

#ifdef IRVET_FAULTS
static const bool has_faults = true;
#else
static const bool has_faults = false;
#endif

IRV_TEST(draws_the_chosen_blocks) {
  irv_test_write("f.ll", "define i64 @f(i64 %x) noinline optnone {\n"
                         "  br label %sum\n"
                         "sum:\n  %y = add i64 %x, %x\n  %z = add i64 %y, 5\n  ret i64 %z\n"
                         "dead:\n  ret i64 0\n}\n"
                         "define void @g() {\n  ret void\n}\n");
  irv_expect(0, "3", "irvet dag f.ll | grep -c digraph");
  irv_expect(0, "label=\"@g, block %0, after build\"", "irvet dag f.ll --function g");
  irv_expect(0, "1", "irvet dag - --function @f --block 0 < f.ll | grep -c digraph");
  irv_expect(0, ": ADC|", "irvet dag f.ll --block sum --phase select -o f.dot && cat f.dot");
  irv_expect(0, "", "irvet check f.ll --dag");
  irv_expect(2, "no reachable block called dead", "irvet dag f.ll --block dead");
  irv_expect(2, "in a function called h", "irvet dag f.ll --function h");
  irv_expect(2, "--phase takes build,", "irvet dag f.ll --phase raise");
  irv_expect(2, "missing.ll", "irvet dag missing.ll");
}

IRV_TEST(stress_finds_each_fault_of_the_library) {
  static const char *const faults[][2] = {
      {"use-left-linked", "dag-use-list"},
      {"user-not-refiled", "dag-cse-map"},
      {"merge-no-cascade", "dag-cse-map"},
      {"merge-drops-watch", "dag-model"},
      {"result-lost", "dag-model"},
      {"morph-keeps-key", "dag-cse-map"},
      {"key-ignores-volatile", "dag-model"},
      {"handle-uniqued", "dag-cse-map"},
      {"types-not-interned", "dag-type-list"},
      {"dead-operand-kept", "dag-model"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++)
    irv_expect(has_faults, has_faults ? faults[i][1] : "no finding",
               "IRVET_FAULT=dag-%s irvet stress --seed 1 -j 1 --no-reduce --steps %d", faults[i][0],
               has_faults ? 200000 : 3000);
}

IRV_TEST(the_oracle_finds_each_fault_of_the_pass) {
  static const char *const faults[][2] = {
      {"forward-past-alias", "store i8 1, ptr %p\nstore i8 2, ptr %q\n%v = load i8, ptr %p"},
      {"expand-drops-borrow", "%d = sub i40 0, %w\n%h = lshr i40 %d, 32\n%v = trunc i40 %h to i8"},
      {"promote-skips-fill", "%b = trunc i40 %w to i8\n%v = lshr i8 %b, 1"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++) {
    irv_test_write("body", faults[i][1]);
    irv_expect(has_faults, has_faults ? "wrong" : "proved",
               "{ echo 'define i8 @f(ptr %%p, ptr %%q, i40 noundef %%w) {'; cat body; echo ' ret "
               "i8 %%v }'; }"
               " | IRVET_FAULT=dag-%s irvet tv - --passes dag --no-undef -j 1",
               faults[i][0]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(draws_the_chosen_blocks),
      cmocka_unit_test(stress_finds_each_fault_of_the_library),
      cmocka_unit_test(the_oracle_finds_each_fault_of_the_pass),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
