// A nightly settles: one bug is one finding, two bugs are two, and neither is new a second time.
#include "driver/tests/shell.h"

#define GATE "irvet gate --time 0 -j1 --no-undef "
#define OPT "--opt opt-22 --passes "

IRV_TEST(a_harmless_rewrite_before_the_wrong_one_makes_no_other_finding) {
  irv_test_write("fabs.ll", "define float @f(half %x) {\n  %e = fpext half %x to float\n"
                            "  %r = call float @llvm.fabs.f32(float %e)\n  ret float %r\n}\n");
  irv_test_write("copysign.ll", "define float @f(half %x) {\n  %e = fpext half %x to float\n"
                                "  %r = call float @llvm.copysign.f32(float %e, float 0.0)\n"
                                "  ret float %r\n}\n");
  irv_expect(1, "(fabs, given fpext)", GATE OPT "instcombine copysign.ll -o first");
  irv_expect(0, "1 known", GATE OPT "instcombine fabs.ll --known first -o second");
  // Without its step, the finding is as an earlier release stored it.
  irv_expect(0, "1 known",
             "sed -i '/\"signature\"/d; s/\"whole_signature\"/\"signature\"/; "
             "s/\"grouping\": 4/\"grouping\": 3/' first/findings/*/finding.json && " GATE OPT
             "instcombine copysign.ll --known first -o third");
  irv_expect(3, "1 finding not reduced",
             GATE OPT "instcombine copysign.ll --known second --no-reduce -o raw");
  irv_expect(1, "rejected", GATE OPT "instcombine copysign.ll --no-reduce -o raw");
}

IRV_TEST(a_bug_in_shared_code_is_one_finding_for_all_passes) {
  irv_test_write("fold.ll", "define <5 x i6> @f() {\n"
                            "  %k = bitcast <2 x i15> splat (i15 1) to <5 x i6>\n"
                            "  ret <5 x i6> %k\n}\n");
  irv_expect(1, "instsimplify", GATE OPT "sccp fold.ll -o sccp");
  irv_expect(0, "1 known", GATE OPT "gvn fold.ll --may-not-fire --known sccp -o gvn");
  // This one's constant is made by the pass, and the verifier has another complaint of it.
  irv_test_write("moved.ll", "define <5 x i6> @f(<2 x i15> %x) {\n"
                             "  %o = or <2 x i15> %x, splat (i15 1)\n"
                             "  %k = bitcast <2 x i15> %o to <5 x i6>\n  ret <5 x i6> %k\n}\n");
  irv_expect(0, "1 known", GATE OPT "instcombine moved.ll --may-not-fire --known sccp -o moved");
  irv_expect(1, "1 still failing", "irvet replay sccp");
}

IRV_TEST(two_bugs_with_one_cause_are_two_findings) {
  irv_test_write("two.ll", "define i8 @frozen(i8 %x) {\n"
                           "  %p = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)\n"
                           "  %r = freeze i8 %p\n  ret i8 %r\n}\n"
                           "define i8 @chosen(i8 %x, i1 %c) {\n"
                           "  %p = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)\n"
                           "  %r = select i1 %c, i8 %p, i8 0\n  ret i8 %r\n}\n");
  irv_test_write(
      "subject",
      "exec awk '/call range/ { p = $1 } /= freeze/ && $5 == p { $3 = \"bitcast\"; "
      "$6 = \"to \" $4 } /= select/ && $7 == p \",\" && $9 == 0 { print \"%m = sext\", $4, "
      "substr($5, 1, length($5) - 1), \"to\", $6; $0 = $1 \" = and \" $6 \" %m, \" p } 1'\n");
  irv_expect(1, "range; at select", GATE "--command 'sh subject' two.ll -o two");
  irv_expect(0, "2\n", "cat two/findings/*/finding.json | grep -c '\"poison-reaches-further\"'");
}

IRV_TEST(a_flag_that_only_the_last_instruction_has_is_a_departure) {
  irv_test_write("sum.ll", "define half @f(half %x) {\n  %a = fadd half %x, 1.0\n"
                           "  %r = fadd reassoc nsz half %a, -1.0\n  ret half %r\n}\n");
  irv_expect(0, "1 departure", GATE OPT "instcombine sum.ll -o sum");
}

IRV_TEST(folds_that_overlook_flushing_are_one_finding) {
  irv_test_write("flush.ll",
                 "define float @a(float %x) #0 {\n  %r = fmul float %x, 1.0\n  ret float %r\n}\n"
                 "define float @b(float %x) #0 {\n  %r = fdiv float %x, 1.0\n  ret float %r\n}\n"
                 "attributes #0 = { \"denormal-fp-math\"=\"preserve-sign,preserve-sign\" }\n");
  irv_expect(0, "\"count\": 2",
             GATE OPT "instsimplify flush.ll -o flush; cat flush/findings/*/finding.json");
}

IRV_TEST(a_library_s_late_pass_is_blamed_with_its_parameters) {
  irv_test_write("table.ll", "target triple = \"x86_64-linux-gnu\"\n"
                             "define i4 @f(i4 %x) {\nentry:\n  switch i4 %x, label %out [\n"
                             "    i4 0, label %a\n    i4 1, label %b\n    i4 4, label %c\n  ]\n"
                             "a:\n  br label %out\nb:\n  br label %out\nc:\n  br label %out\n"
                             "out:\n  %r = phi i4 [ 0, %a ], [ 0, %b ], [ 0, %c ], [ 1, %entry ]\n"
                             "  ret i4 %r\n}\n");
  irv_expect(1, "wrong in simplifycfg",
             GATE "--libllvm libLLVM.so.22.1 --passes 'default<O2>' table.ll -o late");
}

IRV_TEST(a_miscompile_through_a_fold_that_is_invalid_alone_is_reduced) {
  irv_test_write("cast.ll",
                 "define i8 @f() {\n  %c = bitcast <4 x i10> splat (i10 511) to <5 x i8>\n"
                 "  %r = extractelement <5 x i8> %c, i32 2\n  ret i8 %r\n}\n");
  irv_expect(1, "invalid-instsimplify", GATE OPT "instcombine cast.ll -o cast");
}

IRV_TEST(a_freeze_does_not_make_known_poison_new) {
  irv_test_write("poison.ll", "define half @f(half %x, half %y) {\n  %d = fdiv half %x, %y\n"
                              "  %r = fneg ninf half %d\n  ret half %r\n}\n");
  irv_expect(1, "1 finding", GATE OPT "instcombine poison.ll -o poison");
  irv_expect(0, "1 known",
             "sed 's/  ret half %%r/  %%z = freeze half %%r\\n  ret half %%z/' poison.ll > "
             "frozen.ll; " GATE OPT "instcombine frozen.ll --known poison -o frozen");
}

IRV_TEST(a_rule_without_which_the_pair_is_right_is_its_cause) {
  irv_test_write("root.ll",
                 "define half @f(half %x) {\n  %s = call nsz half @llvm.sqrt.f16(half %x)\n"
                 "  %r = fadd half %s, 0.0\n  ret half %r\n}\n");
  irv_expect(1, "despite nsz", GATE OPT "instsimplify root.ll -o root");
  irv_test_write("null.ll", "define i1 @f(ptr %p) {\n  store volatile i8 0, ptr %p\n"
                            "  %r = icmp eq ptr %p, null\n  ret i1 %r\n}\n");
  irv_expect(1, "of a volatile access is taken", GATE OPT "instsimplify null.ll -o null");
  irv_test_write("sign.ll",
                 "declare void @g(float)\ndefine void @f(half %x) {\n"
                 "  %w = fpext half %x to float\n  %a = call float @llvm.fabs.f32(float %w)\n"
                 "  call void @g(float %a)\n  ret void\n}\n");
  irv_expect(1, "pedantic ", GATE OPT "instcombine sign.ll -o sign");
  irv_expect(
      1, "pedantic ",
      "sed 's/call void @g(float %%a)/store float %%a, ptr %%p/; s/half %%x)/half %%x, ptr %%p)/' "
      "sign.ll > stored.ll; " GATE OPT "instcombine stored.ll -o stored");
  irv_test_write("hoist.ll", "define i8 @f(i1 %c, i8 %d, i8 %x) {\nentry:\n  br label %head\n"
                             "head:\n  br i1 %c, label %exit, label %body\n"
                             "body:\n  %v = call noundef i8 @llvm.ctpop.i8(i8 %x)\n"
                             "  %e = icmp eq i8 %d, 0\n  br i1 %e, label %head, label %exit\n"
                             "exit:\n  %r = phi i8 [ %v, %body ], [ 0, %head ]\n  ret i8 %r\n}\n");
  irv_expect(1, "is moved, and keeps its noundef", GATE OPT "loop-simplify hoist.ll -o hoist");
  irv_test_write("trip.ll", "declare void @g()\ndefine void @f(ptr %x, ptr %y) {\n"
                            "  %i = ptrtoint ptr %x to i64\n  %p = inttoptr i64 %i to ptr\n"
                            "  store ptr %p, ptr %y\n  call void @g()\n  ret void\n}\n");
  irv_expect(0, "1 departure", GATE OPT "instsimplify trip.ll -o trip");
}

IRV_TEST(what_its_message_shows_to_be_known_is_not_reduced) {
  irv_test_write("divide.ll", "define i8 @f(i8 %x) {\n  %r = sdiv i8 %x, 4\n  ret i8 %r\n}\n");
#define CRASHING "--command 't=$(cat); case $t in *sdiv*) exit 9;; esac; echo \"$t\"' divide.ll "
  irv_expect(1, "rejected", GATE CRASHING "-o crash");
  irv_expect(0, "so was not reduced",
             GATE CRASHING "--known crash -o again; cat again/findings/*/finding.json");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_harmless_rewrite_before_the_wrong_one_makes_no_other_finding),
      cmocka_unit_test(a_bug_in_shared_code_is_one_finding_for_all_passes),
      cmocka_unit_test(two_bugs_with_one_cause_are_two_findings),
      cmocka_unit_test(a_flag_that_only_the_last_instruction_has_is_a_departure),
      cmocka_unit_test(folds_that_overlook_flushing_are_one_finding),
      cmocka_unit_test(a_library_s_late_pass_is_blamed_with_its_parameters),
      cmocka_unit_test(a_miscompile_through_a_fold_that_is_invalid_alone_is_reduced),
      cmocka_unit_test(a_freeze_does_not_make_known_poison_new),
      cmocka_unit_test(a_rule_without_which_the_pair_is_right_is_its_cause),
      cmocka_unit_test(what_its_message_shows_to_be_known_is_not_reduced),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
