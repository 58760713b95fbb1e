// What an earlier release stored must still open. Each folder in stored/ is a run, as the release
// of that name wrote it.
#include "driver/tests/shell.h"

#define FIRST "$SOURCE/cli/tests/stored/0.1.0"
#define SUBJECT "--opt opt-22 --passes instcombine "

IRV_TEST(an_earlier_run_is_reported_replayed_merged_and_resumed) {
  irv_expect(0, "600 functions", "cp -r " FIRST " old && irvet report old");
  irv_expect(1, "2 still failing", "irvet replay old");
  irv_expect(1, "2 findings", "irvet merge old -o merged");
  irv_expect(1, "620 functions",
             "irvet fuzz " SUBJECT "--profile mem --count 620 --no-reduce -o old");
  irv_expect(0, "", "irvet check old/corpus/*.ll");
}

IRV_TEST(an_earlier_finding_stays_known_though_it_is_now_grouped_otherwise) {
  irv_test_write("copy.ll", "define void @copy(ptr %p, ptr %q) {\n"
                            "  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)\n"
                            "  ret void\n}\n");
  irv_expect(0, "1 departure", "irvet gate " SUBJECT "copy.ll --time 0 -o new");
  irv_expect(0, "\"signature\": \"poison spreads in a load\"", "cat new/findings/*/finding.json");
  irv_expect(0, "1 known",
             "irvet gate " SUBJECT "copy.ll --time 0 --fail-on-departures --known " FIRST
             " -o new");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_earlier_run_is_reported_replayed_merged_and_resumed),
      cmocka_unit_test(an_earlier_finding_stays_known_though_it_is_now_grouped_otherwise),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
