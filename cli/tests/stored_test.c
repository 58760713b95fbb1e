// What an earlier release stored must still open. Each folder in stored/ is a run, as the release
// of that version or commit wrote it.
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

#define SECOND "$SOURCE/cli/tests/stored/903f70b"
// The stored gate's subject, which crashes on one operation and adds a flag.
#define FAULTY \
  "--command 't=$(cat); case $t in *sdiv*) kill -SEGV $$;; esac; echo \"$t\" | " \
  "sed \"s/= udiv /= udiv exact /\"' "

IRV_TEST(an_earlier_gate_opens_whole) {
  irv_expect(0, "poison      new          2", "cp -r " SECOND "/gate . && irvet report gate");
  irv_expect(0, "", "diff -r gate/findings " SECOND "/gate/findings");
  irv_expect(1, "2 still failing", "irvet replay gate");
  irv_expect(1, "2 findings", "irvet merge gate -o merged-gate");
  // Merging may add to a finding, but takes nothing away.
  irv_expect(0, "",
             "! diff -r gate/findings merged-gate/findings | sed 's/,$//' | awk '/^Only in gate/; "
             "/^</ { old[substr($0, 2)] } /^>/ { new[substr($0, 2)] } "
             "END { for (line in old) if (!(line in new)) print line }' | grep .");
  irv_test_write("divide.ll", "define i32 @a(i32 %x) {\n  %r = sdiv i32 %x, 4\n  ret i32 %r\n}\n"
                              "define i32 @b(i32 %x) {\n  %r = udiv i32 %x, 8\n  ret i32 %r\n}\n");
  irv_expect(0, "2 known", "irvet gate " FAULTY "divide.ll --time 0 --known gate -o again");
}

IRV_TEST(an_earlier_counted_run_is_carried_on) {
  irv_expect(1, "1500 functions",
             "cp -r " SECOND
             "/stopped . && irvet fuzz --command 't=$(cat); case $t in *@f1100\\(*) "
             "test -e stall && sleep 600;; esac; echo \"$t\" | sed \"s/= srem i64/= urem i64/\"' "
             "--profile int --size 3 --count 1500 --solver-share 0 --no-reduce -o stopped");
  irv_expect(0, "200 steps", "cp -r " SECOND "/stress . && irvet report stress");
  irv_expect(0, "\"episodes\"",
             "grep -q '\"actions\"' stress/summary.json && cat stress/summary.json");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_earlier_run_is_reported_replayed_merged_and_resumed),
      cmocka_unit_test(an_earlier_finding_stays_known_though_it_is_now_grouped_otherwise),
      cmocka_unit_test(an_earlier_gate_opens_whole),
      cmocka_unit_test(an_earlier_counted_run_is_carried_on),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
