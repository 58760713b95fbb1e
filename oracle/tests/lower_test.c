// Scalable vectors, and the intrinsics that are expanded before the engines see them; and wide
// floats. What they compute is checked against machines in driver/tests/intrinsics_test.c.
#include "ir/tests/text.h"
#include "oracle/refine.h"

// Judges @f, in a module in which `<<A|B>>` reads A in the source and B in the target. `says` is
// part of the counterexample, or else of the reason.
static void expect_with(bool undef, irv_verdict verdict, const char *says, const char *text) {
  irv_context *context = irv_context_create();
  irv_oracle *oracle = irv_oracle_create();
  irv_refine_options options = irv_refine_defaults();
  options.undef = undef;
  options.test_time = 0.05;
  irv_refine_result result =
      irv_refine(oracle, irv_test_function(irv_test_parse_side(context, text, false), "f"),
                 irv_test_function(irv_test_parse_side(context, text, true), "f"), &options);
  if (result.verdict != verdict)
    fail_msg("%s is %s: %s", text, irv_verdict_name(result.verdict), result.reason);
  if (says)
    irv_assert_contains(result.counterexample ? result.counterexample : result.reason, says);
  irv_refine_result_free(&result);
  irv_oracle_destroy(oracle);
  irv_context_destroy(context);
}

static void expect(irv_verdict verdict, const char *says, const char *text) {
  expect_with(false, verdict, says, text);
}

#define V "<vscale x 2 x i32>"
#define M "<vscale x 2 x i1>"
#define DOUBLED(attributes) \
  "define " V " @f(" V " %x) " attributes " { %r = <<add " V " %x, %x|shl " V \
  " %x, splat (i32 1)>> ret " V " %r }"

IRV_TEST(only_a_range_that_was_covered_is_proved) {
  expect(IRV_VERDICT_PROVED, NULL, DOUBLED("vscale_range(1,16)"));
  expect(IRV_VERDICT_BOUNDED, "solved at vscale 1, 2, 4, 8, 16", DOUBLED(""));
  expect(IRV_VERDICT_BOUNDED, "solved at vscale 2, 4, 8, 16", DOUBLED("vscale_range(2,1024)"));
  expect(IRV_VERDICT_BOUNDED, "solved at vscale 8, 16", DOUBLED("vscale_range(8,0)"));
  expect(IRV_VERDICT_BOUNDED, "solved at vscale 4, 8, 16",
         "target triple = \"riscv64\" " DOUBLED("<<|\"target-features\"=\"+v,+zvl256b\">>"));
  // It is wrong from 32 on.
  expect(IRV_VERDICT_BOUNDED, NULL,
         "define i1 @f() { %v = call i32 @llvm.vscale.i32() %c = icmp ult i32 %v, 32 "
         "ret i1 <<%c|true>> }");
  expect(IRV_VERDICT_PROVED, NULL,
         "define i32 @f() { %v = call i32 @llvm.vscale.i32() "
         "%r = <<add i32 %v, %v|shl i32 %v, 1>> ret i32 %r }");
}

#define LAST_LANE(attributes) \
  "define i32 @f(" V " %x) " attributes " { %y = call " V " @llvm.vector.reverse(" V " %x) " \
  "%r = extractelement " V " <<%y, i64 0|%x, i64 1>> ret i32 %r }"

IRV_TEST(a_fault_is_found_at_the_lengths_that_the_source_allows) {
  expect(IRV_VERDICT_WRONG, "With vscale = 2", LAST_LANE(""));
  expect(IRV_VERDICT_PROVED, NULL, LAST_LANE("vscale_range(1,1)"));
  expect(IRV_VERDICT_WRONG, "With vscale = 4", DOUBLED("<<vscale_range(1,4)|vscale_range(1,2)>>"));
  expect(IRV_VERDICT_WRONG, "With vscale = 2",
         "define internal i32 @g(i32 %x) <<|vscale_range(1,1)>> { ret i32 %x } "
         "define i32 @f(i32 %x) { %r = call i32 @g(i32 %x) ret i32 %r }");
  expect(IRV_VERDICT_WRONG, "With vscale = 8",
         "define i32 @f() { %v = call <<|range(i32 1, 8)>> i32 @llvm.vscale.i32() ret i32 %v }");
}

IRV_TEST(sizes_and_subvector_indices_grow_with_vscale) {
  expect(
      IRV_VERDICT_PROVED, NULL,
      "define ptr @f(ptr %p) vscale_range(1,16) { %v = call i64 @llvm.vscale.i64() "
      "%q = getelementptr << <vscale x 2 x i1>, ptr %p, i64 1|i8, ptr %p, i64 %v>> ret ptr %q }");
  expect(
      IRV_VERDICT_PROVED, NULL,
      "define i32 @f(<vscale x 4 x i32> %x) vscale_range(1,4) { %v = call i64 @llvm.vscale.i64() "
      "%i = shl i64 %v, 1 %h = call " V " @llvm.vector.extract(<vscale x 4 x i32> %x, i64 2) "
      "%r = extractelement << " V " %h, i64 0|<vscale x 4 x i32> %x, i64 %i>> ret i32 %r }");
}

#define PREDICATED(source, target) \
  "define " V " @f(" V " %x, " V " %y, " M " %m, i32 %n) vscale_range(1,2) { %r = <<" source \
  "|" target ">> ret " V " %r }"
#define VP(name) "call " V " @llvm.vp." name ".nxv2i32(" V " %x, " V " %y, " M " %m, i32 %n)"

IRV_TEST(disabled_lanes_are_poison_and_do_not_trap) {
  expect(IRV_VERDICT_PROVED, NULL, PREDICATED(VP("add"), "add " V " %x, %y"));
  expect(IRV_VERDICT_WRONG, NULL, PREDICATED("add " V " %x, %y", VP("add")));
  expect(IRV_VERDICT_WRONG, NULL, PREDICATED(VP("udiv"), "udiv " V " %x, %y"));
}

IRV_TEST(an_expanded_call_keeps_its_promises) {
  expect(IRV_VERDICT_WRONG, NULL,
         "define <2 x float> @f(<2 x i1> %m, <2 x float> %x) { %r = call <<|nnan>> <2 x float> "
         "@llvm.vp.merge.v2f32(<2 x i1> %m, <2 x float> %x, <2 x float> %x, i32 1) ret <2 x float> "
         "%r }");
  expect(IRV_VERDICT_WRONG, NULL,
         "define <4 x float> @f(ptr %p) { %r = call <4 x float> @llvm.x86.avx.maskload.ps(ptr "
         "<<|align 16>> %p, "
         "<4 x i32> splat (i32 -1)) ret <4 x float> %r }");
  expect(IRV_VERDICT_WRONG, NULL,
         "define i32 @f(i32 %x, i32 %y) { %r = call <<|range(i32 0, 256)>> i32 "
         "@llvm.x86.bmi.bzhi.32(i32 %x, i32 9) ret i32 %r }");
  expect(IRV_VERDICT_WRONG, NULL,
         "define i32 @f(i32 %x) { %r = call i32 @llvm.x86.bmi.bzhi.32(i32 <<|noundef>> %x, i32 9) "
         "ret i32 %r }");
  expect(IRV_VERDICT_WRONG, NULL,
         "define " V " @f(ptr %p, i32 %n) { %r = call " V " @llvm.vp.load.nxv2i32.p0(ptr align "
         "<<4|64>> %p, " M " splat (i1 true), i32 %n) ret " V " %r }");
}

IRV_TEST(promises_about_results_and_callees_are_kept_too) {
  expect(IRV_VERDICT_WRONG, NULL,
         "define <2 x ptr> @f(<2 x i1> %m, <2 x ptr> %x) { %r = call <<|align 8>> <2 x ptr> "
         "@llvm.vp.merge.v2p0(<2 x i1> %m, <2 x ptr> %x, <2 x ptr> %x, i32 1) ret <2 x ptr> %r }");
  expect(IRV_VERDICT_WRONG, NULL,
         "define i32 @f() { %v = call i32 @llvm.vscale.i32() <<|noreturn>> ret i32 %v }");
  expect(IRV_VERDICT_WRONG, NULL,
         "declare <<|nofpclass(nan)>> float @__expf_finite(float <<|noundef>>) "
         "define float @f(float %x) { %r = call float @__expf_finite(float %x) ret float %r }");
}

IRV_TEST(flags_speak_of_an_intrinsic_and_not_of_its_steps) {
  expect(IRV_VERDICT_WRONG, NULL,
         "define float @f() { %r = call nnan float @llvm.aarch64.neon.fmulx.f32(float 0.0, "
         "float 0x7FF0000000000000) ret float <<%r|1.0>> }");
}

IRV_TEST(poison_before_the_first_set_lane_counts) {
  expect(IRV_VERDICT_WRONG, NULL,
         "define i32 @f() { %n = call i32 @llvm.experimental.cttz.elts.i32.v2i1(<2 x i1> "
         "<i1 <<true|poison>>, i1 true>, i1 false) %r = and i32 %n, 0 ret i32 %r }");
}

#define LESSER(attribute, source, target) \
  "define <4 x float> @f(<4 x float> " attribute " %x, <4 x float> " attribute " %y) { " \
  "%c = fcmp olt <4 x float> %x, %y %r = <<" source "|" target ">> ret <4 x float> %r }"
#define MIN_PS "call <4 x float> @llvm.x86.sse.min.ps(<4 x float> %x, <4 x float> %y)"
#define SELECTED "select <4 x i1> %c, <4 x float> %x, <4 x float> %y"

IRV_TEST(a_formula_that_repeats_an_undef_operand_decides_nothing_by_it) {
  expect_with(true, IRV_VERDICT_BOUNDED, "no undef operands", LESSER("", MIN_PS, SELECTED));
  expect_with(true, IRV_VERDICT_PROVED, NULL, LESSER("noundef", MIN_PS, SELECTED));
  expect_with(
      true, IRV_VERDICT_SUSPECT, NULL,
      "define i32 @f(i32 %x, i32 %y) { %l = and i32 %y, 255 %n = call i32 @llvm.umin.i32("
      "i32 %l, i32 32) %w = zext i32 %n to i64 %s = shl i64 -1, %w %t = trunc i64 %s to i32 "
      "%m = xor i32 %t, -1 %r = <<and i32 %x, %m|call i32 @llvm.x86.bmi.bzhi.32(i32 %x, "
      "i32 %y)>> ret i32 %r }");
  expect_with(true, IRV_VERDICT_WRONG, NULL, LESSER("", "fneg <4 x float> %x", MIN_PS));
}

IRV_TEST(the_vector_length_may_be_less_than_a_register) {
  expect(IRV_VERDICT_WRONG, "splits the last two",
         "define i32 @f(i32 %n) { %r = call i32 <<@llvm.umin.i32(i32 %n, i32 4)|"
         "@llvm.experimental.get.vector.length.i32(i32 %n, i32 4, i1 false)>> ret i32 %r }");
}

#define PARTIAL_SUM(use) \
  "define i8 @f(<2 x i8> %a, <4 x i8> %b) { %c = shufflevector <4 x i8> %b, <4 x i8> poison, " \
  "<4 x i32> <i32 1, i32 0, i32 3, i32 2> %p = call <2 x i8> " \
  "@llvm.vector.partial.reduce.add.v2i8.v4i8(<2 x i8> %a, <4 x i8> <<%b|%c>>) %r = " use \
  " ret i8 %r }"

IRV_TEST(a_partial_reduction_has_a_sum_but_no_lanes) {
  expect(IRV_VERDICT_PROVED, NULL, PARTIAL_SUM("call i8 @llvm.vector.reduce.add(<2 x i8> %p)"));
  expect(IRV_VERDICT_UNSUPPORTED, "partial.reduce",
         PARTIAL_SUM("call i8 @llvm.vector.reduce.add(<2 x i8> range(i8 0, 9) %p)"));
  expect(IRV_VERDICT_UNSUPPORTED, "partial.reduce",
         PARTIAL_SUM("extractelement <2 x i8> %p, i8 0"));
}

IRV_TEST(a_call_of_the_wrong_type_is_not_expanded) {
  expect(IRV_VERDICT_UNSUPPORTED, "packssdw",
         "define i8 @f(ptr %p) { %r = call i8 @llvm.x86.sse2.packssdw.128(ptr %p) "
         "ret i8 <<%r|0>> }");
}

#define WIDE(type, source, target) \
  "define " type " @f(" type " %x) { %r = <<" source "|" target ">> ret " type " %r }"

IRV_TEST(wide_floats_are_tested) {
  expect(IRV_VERDICT_TESTED, NULL,
         WIDE("fp128", "fadd fp128 %x, %x", "fmul fp128 %x, 0xL00000000000000004000000000000000"));
  expect(IRV_VERDICT_TESTED, NULL,
         WIDE("x86_fp80", "fmul x86_fp80 %x, 0xKBFFF8000000000000000", "fneg x86_fp80 %x"));
  expect(IRV_VERDICT_WRONG, NULL,
         WIDE("x86_fp80", "fsub x86_fp80 zeroinitializer, %x", "fneg x86_fp80 %x"));
  expect(IRV_VERDICT_WRONG, NULL, WIDE("fp128", "fadd fp128 %x, %x", "fadd ninf fp128 %x, %x"));
}

#define ROUNDED(source, target) \
  "define ppc_fp128 @f(ppc_fp128 %x) { %y = call ppc_fp128 @llvm.ceil.ppcf128(ppc_fp128 %x) " \
  "%r = call ppc_fp128 @llvm.<<" source "|" target \
  ">>.ppcf128(ppc_fp128 <<%y|%x>>) ret ppc_fp128 %r }"

IRV_TEST(a_pair_of_doubles_is_rounded_as_one_number) {
  expect(IRV_VERDICT_TESTED, NULL, ROUNDED("floor", "ceil"));
  expect(IRV_VERDICT_WRONG, NULL, ROUNDED("floor", "floor"));
  // 1 less 2^-60 lies below 1, though its first double is 1.
  expect(IRV_VERDICT_TESTED, NULL,
         "define i32 @f() { %r = fptosi ppc_fp128 0xM3FF0000000000000BC30000000000000 to i32 "
         "ret i32 <<%r|0>> }");
}

#define VARIANT(name) \
  "declare <2 x float> @" name "(<2 x float>) define <2 x float> @f(<2 x float> %x) { " \
  "%r = call <2 x float> @<<llvm.exp.v2f32|" name ">>(<2 x float> %x) ret <2 x float> %r }"

IRV_TEST(a_vector_variant_is_its_function_on_each_lane) {
  expect(IRV_VERDICT_PROVED, NULL, VARIANT("_ZGVnN2v_expf"));
  expect(IRV_VERDICT_WRONG, NULL, VARIANT("_ZGVnN2v_logf"));
  expect(IRV_VERDICT_WRONG, NULL, VARIANT("_ZGVnN2v___expf_finite"));
}

#define MASKED(mask) \
  "declare i32 @g(i32) declare <2 x i32> @_ZGVnM2v_g(<2 x i32>, <2 x i1>) " \
  "define i32 @f(<2 x i32> %x) { <<%a = extractelement <2 x i32> %x, i32 0 " \
  "%r = call i32 @g(i32 %a)|%v = call <2 x i32> @_ZGVnM2v_g(<2 x i32> %x, <2 x i1> " mask ") " \
  "%r = extractelement <2 x i32> %v, i32 0>> ret i32 %r }"

IRV_TEST(a_variant_has_the_effects_of_its_enabled_lanes) {
  expect(IRV_VERDICT_PROVED, NULL, MASKED("<i1 true, i1 false>"));
  expect(IRV_VERDICT_WRONG, NULL, MASKED("<i1 true, i1 true>"));
  expect(IRV_VERDICT_WRONG, NULL,
         "declare <2 x i32> @_ZGVnN2v_g(<2 x i32>) define void @f(<2 x i32> %x) { "
         "<<%v = call <2 x i32> @_ZGVnN2v_g(<2 x i32> %x)|>> ret void }");
}

#define ESTIMATED(other) \
  "define float @f(<4 x float> %x) { %v = <<call <4 x float> @llvm.x86.sse.rcp.ps(<4 x float> " \
  "%x)|" other ">> %r = extractelement <4 x float> %v, i32 0 ret float %r }"

IRV_TEST(an_estimate_is_a_function_of_its_lane_and_no_division) {
  expect(IRV_VERDICT_PROVED, NULL,
         ESTIMATED("call <4 x float> @llvm.x86.sse.rcp.ss(<4 x float> %x)"));
  expect(IRV_VERDICT_WRONG, NULL, ESTIMATED("fdiv <4 x float> splat (float 1.0), %x"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_a_range_that_was_covered_is_proved),
      cmocka_unit_test(a_fault_is_found_at_the_lengths_that_the_source_allows),
      cmocka_unit_test(sizes_and_subvector_indices_grow_with_vscale),
      cmocka_unit_test(disabled_lanes_are_poison_and_do_not_trap),
      cmocka_unit_test(an_expanded_call_keeps_its_promises),
      cmocka_unit_test(promises_about_results_and_callees_are_kept_too),
      cmocka_unit_test(flags_speak_of_an_intrinsic_and_not_of_its_steps),
      cmocka_unit_test(poison_before_the_first_set_lane_counts),
      cmocka_unit_test(a_formula_that_repeats_an_undef_operand_decides_nothing_by_it),
      cmocka_unit_test(a_variant_has_the_effects_of_its_enabled_lanes),
      cmocka_unit_test(the_vector_length_may_be_less_than_a_register),
      cmocka_unit_test(a_partial_reduction_has_a_sum_but_no_lanes),
      cmocka_unit_test(a_call_of_the_wrong_type_is_not_expanded),
      cmocka_unit_test(wide_floats_are_tested),
      cmocka_unit_test(a_pair_of_doubles_is_rounded_as_one_number),
      cmocka_unit_test(a_vector_variant_is_its_function_on_each_lane),
      cmocka_unit_test(an_estimate_is_a_function_of_its_lane_and_no_division),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
