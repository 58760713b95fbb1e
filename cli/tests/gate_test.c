// The gate accepts only what it has judged, ranks what it finds, and loses no file.
#include "driver/tests/shell.h"

#define SIMPLIFY "opt-22 -S -passes=instsimplify"
#define GATE "irvet gate --time 0 -j1 "
#define EXAMPLE "--opt opt-22 --load-pass-plugin $BUILD/example_plugin.so --passes "
#define PATCHED \
  GATE "--may-not-fire both.ll --opt ./patched --baseline opt-22 --passes instcombine -o g"
#define IN_EVERY_REPORT(text, folder) \
  "for file in report.html summary.md junit.xml summary.json; do grep -q '" text "' " folder \
  "/$file || exit 9; done"

static void write_samples(void) {
  irv_test_write("ok.ll", "define i32 @ok(i32 %x) {\n  %r = add i32 %x, 0\n  ret i32 %r\n}\n");
  irv_test_write("divide.ll",
                 "define i32 @quarter(i32 %x) {\n  %r = sdiv i32 %x, 4\n  ret i32 %r\n}\n"
                 "define i32 @eighth(i32 %x) {\n  %r = udiv i32 %x, 8\n  ret i32 %r\n}\n");
  irv_test_write("copy.ll", "define void @copy(ptr %p, ptr %q) {\n"
                            "  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)\n"
                            "  ret void\n}\n");
}

IRV_TEST(a_change_outside_function_bodies_is_judged) {
  irv_test_write("module.ll",
                 "@table = global i32 42, align 8\nmodule asm \"nop\"\n"
                 "define i32 @api(i32 %x) {\n  ret i32 %x\n}\n"
                 "define i32 @easy(i32 %x) {\n  %a = add i32 %x, 0\n  ret i32 %a\n}\n");
  static const char *const damage[][2] = {
      {"s/i32 42/i32 43/", "the initializer of @table"},
      {"/^define.*@api/,/^}/d", "@api is no longer defined"},
      {"s/@api(i32 %x)/@api(i32 %z, i32 %x)/", "@api has another signature"},
      {"s/define i32 @api/define hidden i32 @api/", "@api"},
      {"s/align 8/align 4/", "@table"},
      {"/^module asm/d", "module asm"}};
  for (size_t i = 0; i < IRV_COUNT_OF(damage); i++) {
    irv_expect(1, damage[i][1], GATE "--command \"" SIMPLIFY " | sed '%s'\" module.ll -o g",
               damage[i][0]);
    irv_expect(1, "\"verdict\": \"wrong\"", "sed '%s' module.ll | irvet tv --json module.ll -",
               damage[i][0]);
  }
  irv_expect(0, "gate: accepted",
             GATE "--opt opt-22 --passes 'function(instsimplify),internalize' module.ll -o g");
  irv_expect(3, "@api: unknown",
             GATE "--opt opt-22 --passes 'function(instsimplify),internalize,globaldce' "
                  "--opt-arg=-internalize-public-api-list=easy module.ll -o g");
}

IRV_TEST(a_fault_of_the_baseline_hides_no_other) {
  irv_test_write("both.ll", "define i8 @f(ptr %p, ptr %q, i8 %x) {\n"
                            "  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)\n"
                            "  %r = add i8 %x, 77\n  ret i8 %r\n}\n");
  irv_test_write("patched", "#!/bin/sh\nopt-22 \"$@\" | sed \"$EDIT\"\n");
  irv_expect(0, "", "chmod +x patched");
  irv_expect(1, "the target returns poison", "EDIT='s/= add i8/= add nsw i8/' " PATCHED);
  irv_expect(0, "gate: accepted", "EDIT='s/add i8 %%x, 77/add i8 77, %%x/' " PATCHED);
}

IRV_TEST(a_known_skip_excuses_no_other_in_its_file) {
  irv_test_write("skips.ll",
                 "; RUN: opt -passes=instsimplify %s\n; RUN: sed s/a/b/ %s | opt -passes=sroa\n"
                 "define i8 @f(i8 %x) {\n  %r = add i8 %x, 0\n  ret i8 %r\n}\n");
  irv_expect(3, "made by sed", GATE "--opt opt-22 skips.ll -o seen");
  irv_expect(0, "gate: accepted",
             "sed -i '1i ; a new line' skips.ll; " GATE "--opt opt-22 skips.ll --known seen -o g");
  irv_expect(3, "my-pass",
             "echo '; RUN: opt -passes=my-pass %%s' >> skips.ll; " GATE
             "--opt opt-22 skips.ll --known seen -o g");
}

IRV_TEST(a_private_function_that_is_given_alone_is_not_passed_over) {
  irv_test_write("alone.ll", "define internal i8 @src(i8 %x) { ret i8 %x }\n"
                             "define internal i8 @tgt(i8 %x) { ret i8 0 }\n"
                             "define i8 @tgt2(i8 %x) { ret i8 0 }\n");
  irv_expect(1, "@src: wrong", "irvet tv alone.ll");
  irv_expect(1, "@tgt2 has no @src2", "irvet tv alone.ll");
  irv_expect(3, "@src: unknown", "sed 's/ret i8 %%x/ret i8 1/' alone.ll | irvet tv alone.ll -");
}

IRV_TEST(one_function_is_judged_with_what_it_rests_on) {
  irv_test_write("a.ll", "@other = global i8 1\ndefine internal i32 @g() {\n ret i32 1\n}\n"
                         "define ptr @f() {\n ret ptr @g\n}\n"
                         "define internal i32 @helper() {\n ret i32 1\n}\n"
                         "define i32 @api() {\n %r = call i32 @helper()\n ret i32 %r\n}\n");
  irv_expect(1, "@g: wrong",
             "sed 's/ret i32 1/ret i32 2/' a.ll > b.ll; irvet tv a.ll b.ll --function f");
  irv_expect(1, "through its caller @api", "irvet tv a.ll b.ll --function helper --json");
  irv_expect(0, "@api: proved", "sed 's/i8 1/i8 2/' a.ll | irvet tv a.ll - --function api");
  irv_test_write("broker.ll",
                 "declare !callback !0 void @fork(ptr, i32)\ndeclare void @use(i32)\n"
                 "define internal void @task(i32 %n) {\n call void @use(i32 %n)\n ret void\n}\n"
                 "define void @api() {\n call void @fork(ptr @task, i32 7)\n ret void\n}\n"
                 "!0 = !{!1}\n!1 = !{i64 0, i64 1, i1 false}\n");
  irv_expect(3, "broker may never pass",
             "sed 's/@use(i32 %%n)/@use(i32 7)/' broker.ll | irvet tv broker.ll -");
  irv_expect(1, "@task: wrong",
             "sed 's/!callback !0//' broker.ll > plain.ll; "
             "sed 's/@use(i32 %%n)/@use(i32 7)/' plain.ll | irvet tv plain.ll -");
}

IRV_TEST(a_step_that_the_encoder_refuses_is_tested) {
  irv_test_write("move.ll",
                 "@g0 = internal global [8 x i8] c\"\\00\\00\\80\\80\\C0\\10\\07\\F8\", align 16\n"
                 "@g1 = global double 1.000000e+00, align 8\n"
                 "@g2 = global [3 x i8] c\"\\F0\\7F\\F9\", align 1\n"
                 "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)\n"
                 "define i32 @f(double noundef %0) {\n"
                 "  call void @llvm.memmove.p0.p0.i64(ptr @g0, ptr @g0, i64 8, i1 false)\n"
                 "  store double %0, ptr @g1, align 1\n"
                 "  call void @llvm.memmove.p0.p0.i64(ptr @g2, ptr align 16 @g0, i64 3, i1 false)\n"
                 "  %2 = load i32, ptr @g0, align 16, !range !0\n"
                 "  ret i32 %2\n"
                 "}\n"
                 "!0 = !{i32 0, i32 -1}\n");
  irv_expect(3, "@f: tested", "irvet tv move.ll --opt opt-22 --passes 'default<O2>' --no-undef");
}

IRV_TEST(what_is_not_judged_is_named_and_leaves_the_gate_undecided) {
  write_samples();
#define UNREADABLE GATE "--command \"" SIMPLIFY " | sed 's/= udiv /= frob /'\" divide.ll ok.ll "
  irv_expect(3, "1 proved, 0 bounded, 0 tested, 0 wrong, 0 suspect, 1 not judged",
             UNREADABLE "-o seen");
  irv_expect(0, "", IN_EVERY_REPORT("eighth", "seen") "; " IN_EVERY_REPORT("frob", "seen"));
  irv_expect(3, "gate: undecided", UNREADABLE "--may-not-fire -o g");
  irv_expect(0, "left open (known): divide.ll: @eighth", UNREADABLE "--known seen -o g");
  irv_expect(3, "@quarter",
             GATE "--command \"sed 's/= .div /= frob /'\" divide.ll --known seen -o g");
  irv_expect(3, "1 input skipped",
             "mkdir -p mixed; cp ok.ll mixed; echo garbage > mixed/broken.ll; " GATE
             "--opt opt-22 --passes instsimplify mixed -o g");
  irv_expect(0, "", IN_EVERY_REPORT("broken.ll", "g"));
  irv_expect(0, "optnone",
             "sed 's/@ok(i32 %%x)/@slow(i32 %%x) noinline optnone/' ok.ll > slow.ll; " GATE
             "--opt opt-22 --passes instsimplify ok.ll slow.ll -o g && " IN_EVERY_REPORT(
                 "@slow is optnone", "g"));
  irv_test_write("null.ll", "define i32 @null() { %v = load i32, ptr null ret i32 %v }");
  irv_expect(0, "@null is vacuous", GATE "--opt opt-22 --passes instcombine ok.ll null.ll -o g");
}

IRV_TEST(fuzzing_that_judges_too_little_leaves_the_gate_undecided) {
  write_samples();
#define FUZZED \
  "irvet gate --command \"sed 's/= add /= frob /'\" " \
  "--profile int --size 3 --time 1 --seed 1 -j1 "
  irv_expect(3, "fuzzing could not judge", FUZZED "-o seen");
  irv_expect(0, "gate: accepted", FUZZED "--may-not-fire --known seen -o g");
}

IRV_TEST(folders_give_up_bitcode_and_links) {
  write_samples();
  irv_expect(
      1, "2 wrong",
      "mkdir -p folder real && llvm-as-22 divide.ll -o folder/divide.bc && cp divide.ll real "
      "&& ln -s ../real folder/link && " GATE
      "--no-reduce --command 'sed s/udiv/sdiv/' folder -o g");
}

IRV_TEST(a_failure_counts_however_it_shows) {
  write_samples();
  irv_test_write("both", "t=$(cat); case $t in *@quarter*@eighth*) while :; do :; done;; esac; "
                         "echo \"$t\"\n");
  irv_expect(1, "hang",
             GATE "--command 'sh both' --subject-timeout 0.2 --no-reduce divide.ll -o g");
  irv_expect(1, "the module: hang", "irvet tv divide.ll --command 'sh both' --subject-timeout 0.2");
  irv_test_write("second", "t=$(cat); case $t in *@ok*) rm mark 2>/dev/null && kill -SEGV $$; "
                           ": > mark;; esac; echo \"$t\"\n");
  irv_expect(1, "a second run on one input failed",
             GATE "--command '. ./second' --no-reduce ok.ll -o g");
  irv_test_write("loud", "t=$(cat); case $t in *udiv*) echo '<stdin>:1:1: error: oh' >&2; "
                         "kill -ABRT $$;; esac; echo \"$t\"\n");
  irv_expect(1, "crash", GATE "--command '. ./loud' --no-reduce divide.ll -o g");
  // An opt whose pass prints what its reader would.
  irv_test_write(
      "loud-opt",
      "#!/bin/sh\ncase $* in *passes=*dce*) . ./loud-exit;; *) exec opt-22 \"$@\";; esac\n");
  irv_expect(1, "crash",
             "sed 's/kill -ABRT ../exit 1/' loud > loud-exit; chmod +x loud-opt; " GATE
             "--opt ./loud-opt --passes dce --no-reduce divide.ll -o g");
  irv_expect(2, "opt refuses it",
             "(echo 'target triple = \"foo-bar-baz\"'; cat ok.ll) > foo.ll; " GATE
             "--opt opt-22 --passes dce foo.ll -o g");
}

IRV_TEST(a_failure_is_tracked_down_though_time_runs_out) {
  irv_expect(1, "gate: rejected",
             "irvet gate --command 't=$(cat); case $t in *@f500\\(*) sleep 0.1; exit 9;; esac; "
             "echo \"$t\"' --profile int --size 2 --time 0.2 --no-reduce -j1 -o late");
  irv_expect(0, "\"function\": \"f500\"", "cat late/findings/*/finding.json");
}

IRV_TEST(known_hides_no_other_signal_or_difference) {
  write_samples();
#define DYING(signal) \
  GATE "--command 't=$(cat); case $t in *udiv*) kill -" signal " $$;; esac; echo \"$t\"' " \
       "divide.ll "
  irv_expect(1, "signal 11", DYING("SEGV") "-o first");
  irv_expect(0, "1 known", DYING("SEGV") "--may-not-fire --known first -o g");
  irv_expect(1, "signal 6", DYING("ABRT") "--known first -o g");
#define SHIFTING GATE "--command 'sed -E \"s/udiv (i[0-9]+ %%[a-z]+), 8/lshr $HOW/\"' divide.ll "
  irv_expect(1, "poison  ", "HOW='exact \\1, 3' " SHIFTING "-o first");
  irv_expect(0, "1 known", "HOW='exact \\1, 3' " SHIFTING "--known first -o g");
  irv_expect(1, "miscompile  new", "HOW='\\1, 2' " SHIFTING "--known first -o g");
  irv_expect(0, "below threshold", "HOW='exact \\1, 3' " SHIFTING "--fail-on crash -o g");
  irv_expect(1, "rejected", "HOW='\\1, 2' " SHIFTING "--fail-on crash -o g");
  irv_expect(2, "miscompile, crash, poison", SHIFTING "--fail-on grave -o g");
}

IRV_TEST(a_departure_fails_only_a_pass_that_is_not_llvm_s) {
  write_samples();
  irv_expect(0, "departure", GATE "--opt opt-22 --passes 'default<O2>' --no-reduce copy.ll -o g");
  irv_expect(0, "\"departure\": \"memcpy-as-integer\"",
             "cat g/findings/wrong-instcombine-*/finding.json");
  irv_expect(1, "rejected",
             GATE "--opt opt-22 --passes instcombine --fail-on-departures copy.ll -o g");
  irv_expect(1, "\"departure\": \"memcpy-as-integer\"",
             "irvet tv copy.ll --opt opt-22 --passes instcombine --json");
  irv_expect(1, "rejected",
             GATE "--command 'opt-22 -S -passes=instcombine' --no-reduce copy.ll -o g");
}

IRV_TEST(a_fault_that_remains_without_the_plugin_is_llvm_s) {
#define STOCK_BUG "$SOURCE/corpus/found/instcombine-fshl-zero-lane.ll "
  irv_expect(0, "in LLVM", GATE EXAMPLE "'example<fixed>,instcombine' " STOCK_BUG "-o g");
  irv_test_write("sum.ll", "define i8 @sum(i8 %x) {\n  %a = add nsw i8 %x, 100\n"
                           "  %b = add nsw i8 %a, 100\n  ret i8 %b\n}\n");
  irv_expect(1, "wrong in example", GATE EXAMPLE "example,instcombine sum.ll " STOCK_BUG "-o g");
}

IRV_TEST(run_lines_give_their_flags) {
  irv_test_write("field.ll", "; RUN: opt -passes=instcombine -mtriple=x86_64 -S %s "
                             "-pass-remarks-output=written | FileCheck %s\n"
                             "define i64 @f(ptr %p) {\n"
                             "  %q = getelementptr {i32, i64}, ptr null, i32 0, i32 1\n"
                             "  %r = ptrtoint ptr %q to i64\n  ret i64 %r\n}\n");
  irv_expect(0, "-pass-remarks-output=written was left out",
             GATE "--opt opt-22 field.ll -o g && test ! -e written");
  irv_expect(0, "-passes=instcombine -mtriple=x86_64 -mcpu=skylake",
             GATE "--opt opt-22 --opt-arg=-mcpu=skylake field.ll -o g && cat g/summary.json");
  irv_expect(0, "1 proved",
             GATE "--opt opt-22 --passes instcombine --opt-arg=-mtriple=x86_64 field.ll -o g");
  irv_test_write("piped.ll", "; RUN: opt -passes=mem2reg %s | opt -S -passes=instsimplify\n"
                             "define i8 @f(i8 %x) {\n  %p = alloca i8\n  store i8 %x, ptr %p\n"
                             "  %v = load i8, ptr %p\n  %r = sub i8 %v, %x\n  ret i8 %r\n}\n");
  irv_expect(0, "2 changed: 2 proved", GATE "--opt opt-22 piped.ll -o g");
  irv_expect(3, "unknown pass name",
             "(echo '; RUN: opt -passes=frob %%s'; cat piped.ll) > more.ll; " GATE
             "--opt opt-22 more.ll -o g");
}

IRV_TEST(a_finding_keeps_the_user_s_names_and_its_input) {
  write_samples();
  irv_expect(1, "@eighth in named.ll (from eighth.c)",
             "(echo 'source_filename = \"eighth.c\"'; cat divide.ll) > named.ll; " GATE
             "--command 'sed s/udiv/sdiv/' named.ll -o names");
  irv_expect(0, "\"function\": \"eighth\",\n  \"source_file\": \"eighth.c\"",
             "grep -q '@f(' names/findings/*/src.ll && test -s names/findings/*/input.txt && "
             "cat names/findings/*/finding.json");
  irv_expect(0, "<ins>  %v1 = sdiv", "cat names/report.html");
  // Only the solver finds this input, and only the stored one can show it again without.
  irv_test_write("needle.ll", "define i1 @f(i64 %x) {\n  %m = mul i64 %x, 2654435761\n"
                              "  %r = icmp eq i64 %m, 1234567890123\n  ret i1 %r\n}\n");
  irv_expect(0, "\"triage\": \"reduced\"",
             GATE
             "--command \"sed -E 's/icmp eq (i64 %%[a-z0-9]+), 1234567890123/icmp ult \\1, 0/'\" "
             "needle.ll -o g; cat g/findings/*/finding.json");
}

IRV_TEST(no_command_loses_a_user_s_file) {
  write_samples();
#define SIGNED GATE "--command 'sed s/udiv/sdiv/' "
  irv_expect(0, "mine",
             "for i in 1 2 3; do " SIGNED "divide.ll -o kept; "
             "test $i != 1 || echo mine > $(echo kept/findings/*)/NOTES; done >/dev/null; "
             "cat kept/earlier/*/NOTES");
  irv_expect(1, "rejected", SIGNED "kept/findings/*/src.ll ok.ll -o kept");
  irv_expect(1, "3 still failing", "irvet replay kept/earlier");
  irv_expect(1, "2 functions",
             "mkdir -p here && cp divide.ll here && " SIGNED "here -o here/out >/dev/null; " SIGNED
             "here -o here/out");
  irv_expect(2, "never changes",
             "irvet reduce - --command 'sed s/udiv/sdiv/' -o divide.ll < divide.ll");
  irv_expect(2, "never changes", "irvet dag divide.ll -o ./divide.ll");
}

IRV_TEST(merge_names_what_is_lost_and_runs_nothing_unasked) {
#define SHARD \
  "irvet fuzz --command 'touch ran; sed s/ashr/lshr/' --profile int --count 400 --seed 1 " \
  "--no-reduce "
  irv_expect(1, "", SHARD "--shard 0/2 -o s0; " SHARD "--shard 1/2 -o s1");
  irv_expect(0, "also-1.ll",
             "rm ran; irvet merge s0 s1 -o m > /dev/null; test ! -e ran && ls m/findings/*");
  irv_expect(3, "1 shard missing", "irvet merge s0 --known m -o half");
  irv_expect(0, "", IN_EVERY_REPORT("shard 1 is missing", "half"));
  irv_expect(3, "s1 is damaged",
             "truncate -s 0 s1/findings/*/finding.json; irvet merge s0 s1 --known m -o half");
  irv_expect(1, "s1 is damaged", "truncate -s 9 s1/summary.json; irvet merge s0 s1 -o half");
}

IRV_TEST(what_irvet_writes_can_be_read_and_run) {
  write_samples();
  irv_expect(
      0, "error: \\EF\\BF\\BF",
      GATE
      "--command 't=$(cat); case $t in *udiv*) printf \"error: \\357\\277\\277\" >&2; "
      "exit 1;; esac; echo \"$t\"' --no-reduce divide.ll -o g > /dev/null 2>&1; cat g/junit.xml");
  irv_test_write("lit.cfg", "import lit.formats\nconfig.name = 't'\nconfig.suffixes = ['.ll']\n"
                            "config.test_format = lit.formats.ShTest()\n");
  irv_expect(
      1, "gate: rejected",
      GATE
      "--command 'true\nsed s/udiv/sdiv/' divide.ll -o g > /dev/null; cp g/findings/*/test.ll . && "
      "$(llvm-config-22 --bindir)/lit -v test.ll");
  irv_expect(0, "@ok: proved", "irvet tv ok.ll -opt opt-22 -passes=instsimplify");
  irv_expect(2, "write --opt-arg=-mtriple=arm", "irvet tv ok.ll --opt opt-22 -p dce -mtriple=arm");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_change_outside_function_bodies_is_judged),
      cmocka_unit_test(a_fault_of_the_baseline_hides_no_other),
      cmocka_unit_test(a_known_skip_excuses_no_other_in_its_file),
      cmocka_unit_test(a_private_function_that_is_given_alone_is_not_passed_over),
      cmocka_unit_test(one_function_is_judged_with_what_it_rests_on),
      cmocka_unit_test(a_step_that_the_encoder_refuses_is_tested),
      cmocka_unit_test(what_is_not_judged_is_named_and_leaves_the_gate_undecided),
      cmocka_unit_test(fuzzing_that_judges_too_little_leaves_the_gate_undecided),
      cmocka_unit_test(folders_give_up_bitcode_and_links),
      cmocka_unit_test(a_failure_counts_however_it_shows),
      cmocka_unit_test(a_failure_is_tracked_down_though_time_runs_out),
      cmocka_unit_test(known_hides_no_other_signal_or_difference),
      cmocka_unit_test(a_departure_fails_only_a_pass_that_is_not_llvm_s),
      cmocka_unit_test(a_fault_that_remains_without_the_plugin_is_llvm_s),
      cmocka_unit_test(run_lines_give_their_flags),
      cmocka_unit_test(a_finding_keeps_the_user_s_names_and_its_input),
      cmocka_unit_test(no_command_loses_a_user_s_file),
      cmocka_unit_test(merge_names_what_is_lost_and_runs_nothing_unasked),
      cmocka_unit_test(what_irvet_writes_can_be_read_and_run),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
