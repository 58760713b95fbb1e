// `fuzz`, `gate`, `reduce`, `replay`, `merge` and `report`, from end to end.
#include "driver/tests/shell.h"

#define EXAMPLE "--opt opt-22 --load-pass-plugin $BUILD/example_plugin.so --passes "
// A subject that turns every ashr into lshr.
#define UNSIGNED_SHIFTS "--command 'sed \"s/= ashr /= lshr /\"' --profile int --solver-share 0"

static const char buried[] =
    "; RUN: opt -passes='example<fixed>' %s | touch executed\n"
    "define i32 @fine(i32 %x) { %r = mul i32 %x, 8\n ret i32 %r }\n"
    "define i32 @bad(i32 %x, i32 %y) {\n"
    "  %k = xor i32 %x, %y\n  %a = add nsw i32 %k, 2000000000\n"
    "  %b = add nsw i32 %a, 1000000000\n  %r = sub i32 %b, %y\n  ret i32 %r\n}\n";

IRV_TEST(a_campaign_finds_reduces_and_replays_the_example_s_fault) {
  irv_expect(1, "wrong in example",
             "irvet fuzz " EXAMPLE
             "example --profile int --count 20000 --solver-share 0 --seed 1 -o found");
  irv_expect(0, "2\n",
             "cd found/findings/wrong-example-*/ && ls finding.json original.ll tgt.ll test.ll "
             "report.md && grep -c 'add nsw' src.ll");
  irv_expect(0, "\"functions\": 20000", "cat found/summary.json");
  irv_expect(1, "fails", "irvet replay found");
  irv_expect(0, "fails (known)", "irvet replay found --known found");
  irv_expect(0, "0 still failing", "irvet replay found --passes 'example<fixed>'");
  irv_expect(2, "not run", "irvet replay found --opt opt-99");
  // An added reassoc is never proved and never refuted, like a fault that is not met again.
  irv_expect(
      1, "still that of tgt.ll",
      "cp -r found/findings/wrong-example-* elusive && cd elusive && rm original.ll && "
      "echo 'define float @f(float %%x) { %%r = fadd float %%x, %%x ret float %%r }' >src.ll "
      "&& sed 's/fadd/& reassoc/' src.ll >tgt.ll && "
      "irvet replay . --command \"sed 's/fadd/& reassoc/'\"");
  // The lit test fails until the pass is fixed.
  irv_expect(1, "gate: rejected",
             "cp found/findings/wrong-example-*/test.ll . && sed -n 's/; RUN: //; s/--opt "
             "opt/&-22/; s/%%s/test.ll/; s/%%t/t/; 1p' test.ll > run && sh run");
  irv_expect(0, "gate: accepted", "sed 's/--passes example/--passes \"example<fixed>\"/' run | sh");
}

IRV_TEST(the_gate_rejects_accepts_and_abstains) {
  irv_test_write("buried.ll", buried);
  irv_expect(1, "gate: rejected",
             "irvet gate " EXAMPLE
             "'function(sroa,example,adce),globaldce' buried.ll --time 0 -o gated");
  irv_expect(0, "\"pass\": \"example\"", "cat gated/findings/*/finding.json");
  irv_expect(0, "failures=\"1\"", "cat gated/junit.xml");
  irv_expect(0, "1 known",
             "cp -r gated known; irvet gate " EXAMPLE
             "example buried.ll --time 0 --known known -o gated");
  irv_expect(0, "gate: accepted",
             "irvet gate --opt opt-22 --load-pass-plugin $BUILD/example_plugin.so buried.ll --time "
             "0 -o gated");
  irv_expect(0, "wrong-example",
             "test ! -e executed && test -z \"$(ls gated/findings)\" && ls gated/earlier");
  irv_expect(3, "gate: undecided", "irvet gate --passes dce buried.ll --time 0 -o gated");
  irv_test_write("folded.ll", "define i8 @f() { ret i8 add (i8 1, i8 2) }");
  irv_expect(3, "0 changed", "irvet gate --opt opt-22 --passes dce folded.ll --time 0 -o gated");
  irv_expect(3, "0 changed",
             "irvet gate " EXAMPLE "example --baseline opt-22 buried.ll --time 0 -o gated");
  irv_expect(1, "unstable",
             "irvet gate --command 'cat; echo \"; $$\"' buried.ll --time 0 --no-reduce -o gated");
  irv_expect(2, "no RUN line",
             "sed 1d buried.ll > bare.ll; irvet gate --opt opt-22 bare.ll --time 0 -o gated");
}

IRV_TEST(a_fault_inside_o2_is_blamed_on_its_pass) {
  irv_expect(1, "wrong in instcombine",
             "irvet gate --opt opt-19 --passes 'default<O2>' "
             "$SOURCE/corpus/regressions/int-srem-shl-sign-bit.ll --time 0 -o blamed");
  irv_expect(0, "\"opt-22\": false", "cat blamed/findings/wrong-*/finding.json");
}

IRV_TEST(of_the_inferred_attributes_only_the_false_one_is_blamed) {
  irv_test_write("zero.ll", "define nofpclass(zero) half @f() { ret half 0.0 }");
  irv_expect(0, "\"signature\": \"noundef inferred\"",
             "irvet gate --opt opt-22 --passes function-attrs zero.ll --time 0 -o inferred; "
             "cat inferred/findings/*/finding.json");
}

IRV_TEST(the_symptoms_of_one_wrong_fold_are_one_finding) {
  irv_test_write("select.ll", "define <5 x i6> @f(<5 x i1> %c, <5 x i6> %x) {\n"
                              "  %k = bitcast <2 x i15> splat (i15 1) to <5 x i6>\n"
                              "  %r = select <5 x i1> %c, <5 x i6> %x, <5 x i6> %k\n"
                              "  ret <5 x i6> %r }");
  irv_test_write("add.ll", "define <5 x i6> @f(<5 x i6> %x) {\n"
                           "  %k = bitcast <2 x i15> splat (i15 1) to <5 x i6>\n"
                           "  %r = add <5 x i6> %x, %k\n  ret <5 x i6> %r }");
  irv_expect(1, "\n1 finding;",
             "irvet gate --opt opt-22 --passes sccp select.ll add.ll --time 0 -o folds");
}

IRV_TEST(reduce_keeps_the_fault_and_the_input) {
  irv_test_write("buried.ll", buried);
  irv_expect(0, "from 7 instructions to 3",
             "irvet reduce buried.ll " EXAMPLE "example -o small.ll");
  irv_expect(1, "wrong", "grep -q 'add nsw i8' small.ll && irvet tv small.ll " EXAMPLE "example");
  irv_expect(2, "does not fail", "irvet reduce buried.ll --passes dce -o none.ll");
  irv_expect(2, "never changes", "irvet reduce buried.ll --passes dce -o ./buried.ll");
  irv_expect(0, "to 2",
             "printf '#!/bin/sh\\ngrep -q \"$1\" \"$2\"' > has; chmod +x has; irvet reduce "
             "buried.ll --test has --test-arg xor -o small.ll");
  irv_expect(2, "is not interesting",
             "irvet reduce buried.ll --test has --test-arg udiv -o none.ll");
  irv_expect(0, "crash",
             "irvet reduce buried.ll --command 'text=$(cat); case $text in *mul*) exit 9;; esac; "
             "echo \"$text\"' -o small.ll && ! grep add small.ll");
}

IRV_TEST(shards_add_up_to_the_whole) {
  irv_expect(1, "", "irvet fuzz " UNSIGNED_SHIFTS " --count 600 --seed 2 --no-reduce -o whole");
  for (int shard = 0; shard < 2; shard++)
    irv_expect(1, "",
               "irvet fuzz " UNSIGNED_SHIFTS
               " --count 600 --seed 2 --no-reduce --shard %d/2 -o shard%d",
               shard, shard);
  irv_expect(1, "600 functions", "irvet merge shard0 shard1 --no-reduce -o merged");
  irv_expect(0, "", "test \"$(ls whole/findings)\" = \"$(ls merged/findings)\"");
  irv_expect(0, "shard 1 is missing",
             "irvet merge shard0 lost -o merged > /dev/null; grep -q 'lost holds no run' "
             "merged/report.html");
  irv_expect(0, "unreduced; name the subject", "irvet merge shard0 shard1 -o merged; test $? = 1");
  irv_expect(1, "", "irvet merge shard0 shard1 --command 'sed \"s/= ashr /= lshr /\"' -o merged");
  irv_expect(1, "", "grep '\"reduced\": false' merged/findings/*/finding.json");
  irv_expect(0, "0 functions",
             "rm merged/report.html; irvet report merged && test -s merged/report.html");
}

IRV_TEST(a_folder_is_used_only_if_it_is_free_and_ours) {
  irv_expect(2, "holds something other",
             "mkdir mine; echo a > mine/summary.json; irvet fuzz --passes dce --count 1 -o mine");
  irv_expect(0, "summary.json\na\n", "ls -A mine; cat mine/summary.json");
  irv_expect(0, "50 functions", "irvet fuzz --passes default --profile int --count 50 -o ours");
  irv_expect(2, "another run of irvet",
             "flock ours/.irvet-lock irvet fuzz --passes default --count 50 -o ours");
  irv_expect(2, "another subject", "irvet fuzz --passes dce --count 50 -o ours");
  irv_expect(0, "80 functions", "irvet fuzz --passes default --profile int --count 80 -o ours");
  irv_expect(2, "needs a later irvet",
             "sed -i 's/\"format\": 1/\"format\": 2/' ours/summary.json; irvet report ours");
}

#define START(folder) "irvet fuzz " UNSIGNED_SHIFTS " -j 2 -o " folder " & "
#define AWAIT_FINDING(folder) \
  "until ls " folder "/findings/*/finding.json; do sleep 0.05; done > /dev/null 2>&1; "
#define AWAIT_THEIR_END \
  "for pid in $workers; do while grep -qs ') [RSD]' /proc/$pid/stat; do sleep 0.05; done; done; "

IRV_TEST(an_interrupted_or_killed_run_keeps_its_findings) {
  irv_expect(1, "wrong in", START("stopped") AWAIT_FINDING("stopped") "kill -INT $!; wait $!");
  irv_expect(0, "\"interrupted\": true", "test -s stopped/report.html && cat stopped/summary.json");
  irv_expect(
      0, "",
      START("killed") AWAIT_FINDING(
          "killed") "workers=$(cat /proc/$!/task/$!/children); kill -KILL $!; " AWAIT_THEIR_END);
  irv_expect(1, "stopped was stopped early", "irvet merge stopped --no-reduce -o rescued");
  irv_expect(1, "killed did not finish", "irvet merge killed --no-reduce -o rescued");
  irv_expect(1, "carrying on", "irvet fuzz " UNSIGNED_SHIFTS " --time 0.1 --no-reduce -o killed");
  // The report of the first run must not pass for that of the second.
  irv_expect(
      0, "",
      "irvet fuzz --passes dce --count 10 --seed 1 -o again && test -s again/junit.xml || exit 9; "
      "irvet fuzz --passes dce -j1 -o again & "
      "until grep -q '\"finished\": false' again/summary.json; do sleep 0.05; done; "
      "kill -KILL $!; test ! -e again/junit.xml");
}

// A subject with a fault in two rare rewrites, and a harmless change to most functions. It sleeps
// on the batch with the function that the file `stall` names, and tells when it has come to the
// eighth.
static const char counted_subject[] =
    "text=$(cat)\n"
    "case $text in *@$(cat ../stall)\\(*) sleep 600;; *@f3600\\(*) touch eighth;; esac\n"
    "printf '%s\\n' \"$text\" | sed -E 's/= (add|sub|mul|shl)( nuw| nsw)+/= \\1/; "
    "s/= ashr exact i16/= lshr exact i16/; s/= srem i64/= urem i64/'\n";

// Each run has a folder of its own, so that the paths in their findings are the same.
#define COUNTED(folder) \
  "mkdir -p " folder " && cd " folder " && exec irvet fuzz --command 'sh ../subject' " \
  "--profile int --size 4 --count 7000 --seed 1 -o out "

static void expect_the_same_run(const char *other) {
  irv_expect(0, "",
             "diff -r -x 'summary.*' -x report.html -x junit.xml one/out %s/out && "
             "for run in one %s; do tr -d ' \\n' < $run/out/summary.json | sed -E "
             "'s/\"(cpu_)?seconds\":([{][^}]*[}]|[^,}]*),?//g; s/\"timeline\":[][0-9.,e-]*//' | "
             "tr ',' '\\n' | tr -d '{}' | sort > $run/counts; done; diff one/counts %s/counts",
             other, other, other);
}

IRV_TEST(a_counted_run_repeats_whatever_its_workers_and_stops) {
  irv_test_write("subject", counted_subject);
  irv_test_write("stall", "none");
  irv_expect(1, "7000 functions", COUNTED("one") "-j 1");
  irv_expect(0, "",
             "grep -q '\"solver_calls\": [1-9]' one/out/summary.json && "
             "grep -q @mutant one/out/corpus/* && grep -q '\"reduced\": true' "
             "one/out/findings/*/finding.json");
  irv_expect(1, "7000 functions", COUNTED("three") "-j 3");
  expect_the_same_run("three");
  // Later batches end, and their findings wait, behind the one that stalls.
  irv_test_write("stall", "f37");
  irv_expect(1, "wrong in",
             "(" COUNTED("resumed") "-j 2) & until [ -e resumed/eighth ]; do sleep 0.05; done; "
                                    "kill -INT $!; wait $!");
  irv_test_write("stall", "f2100");
  irv_expect(0, "",
             "(" COUNTED("resumed") "-j 2) & until grep -q '\"batches\": 4' "
                                    "resumed/out/summary.json; do sleep 0.05; done; kill -KILL $!");
  irv_test_write("stall", "none");
  irv_expect(1, "7000 functions", "flock resumed/out/.irvet-lock true; " COUNTED("resumed") "-j 2");
  expect_the_same_run("resumed");
}

IRV_TEST(a_counted_run_that_is_out_of_time_loses_no_case) {
  irv_expect(1, "6000 functions",
             "for limit in '--time 0.2' ''; do irvet fuzz " UNSIGNED_SHIFTS
             " --count 6000 --seed 1 --no-reduce $limit -o late; done");
}

IRV_TEST(a_crash_in_irvet_costs_one_case) {
  // The subject plays the fault: it ends its own parent, the worker, when it is sent one function.
  irv_expect(1, "99 functions",
             "irvet fuzz --command 'text=$(cat); case $text in *@f37\\(*) kill -ABRT $PPID; sleep "
             "5;; esac; echo \"$text\"' "
             "--profile int --count 100 --seed 1 -o crashed");
  irv_expect(0, "@f37(", "cat crashed/findings/internal-*/src.ll");
}

IRV_TEST(a_full_disk_ends_the_run_and_breaks_no_finding) {
  irv_expect(2, "cannot write",
             "trap '' XFSZ; (irvet fuzz " UNSIGNED_SHIFTS " --no-reduce -o full & " AWAIT_FINDING(
                 "full") "prlimit --pid $! --fsize=100; wait $!; echo $? > status) 2>&1 | cat; "
                         "exit $(cat status)");
  irv_expect(0, "findings", "irvet report full");
}

IRV_TEST(names_stay_text_in_every_report) {
  irv_test_write(
      "named.ll",
      "define i8 @\"<script>`'$(touch x)\\FF\"(i8 %x) { %r = ashr i8 %x, 1\n ret i8 %r }");
  irv_expect(
      1, "wrong",
      "irvet gate --command 'sed s/ashr/lshr/ # <script>' named.ll --time 0 --no-reduce -o named");
  irv_expect(0, "&#60;script&#62;",
             "! grep '<script' named/report.html named/junit.xml && cat named/report.html");
  irv_expect(1, "fails", "irvet replay named");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_campaign_finds_reduces_and_replays_the_example_s_fault),
      cmocka_unit_test(the_gate_rejects_accepts_and_abstains),
      cmocka_unit_test(a_fault_inside_o2_is_blamed_on_its_pass),
      cmocka_unit_test(of_the_inferred_attributes_only_the_false_one_is_blamed),
      cmocka_unit_test(the_symptoms_of_one_wrong_fold_are_one_finding),
      cmocka_unit_test(reduce_keeps_the_fault_and_the_input),
      cmocka_unit_test(shards_add_up_to_the_whole),
      cmocka_unit_test(a_folder_is_used_only_if_it_is_free_and_ours),
      cmocka_unit_test(an_interrupted_or_killed_run_keeps_its_findings),
      cmocka_unit_test(a_counted_run_repeats_whatever_its_workers_and_stops),
      cmocka_unit_test(a_counted_run_that_is_out_of_time_loses_no_case),
      cmocka_unit_test(a_crash_in_irvet_costs_one_case),
      cmocka_unit_test(a_full_disk_ends_the_run_and_breaks_no_finding),
      cmocka_unit_test(names_stay_text_in_every_report),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
