// Which counterexamples have a cause that stands for their whole family, and which must not.
#include "ir/support/alloc.h"
#include "ir/tests/text.h"
#include "oracle/refine.h"

#define COPY(bytes) "call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 " bytes ", i1 false) "
#define TWO_CALLS "%a = call i8 @llvm.abs.i8(i8 %x, i1 false), !range !0 "

static const struct {
  const char *signature, *source, *target, *cause;
} cases[] = {
    {"void @(ptr %p, ptr %q)", COPY("2") "ret void",
     "%v = load i16, ptr %p, align 1 store i16 %v, ptr %q, align 1 ret void",
     "poison spreads in a load"},
    {"i8 @(<2 x i8> %x)", "%e = extractelement <2 x i8> %x, i32 0 ret i8 %e",
     "%w = bitcast <2 x i8> %x to i16 %e = trunc i16 %w to i8 ret i8 %e",
     "poison spreads in a bitcast"},
    {"i8 @(i8 %x, i8 %y)",
     "%s = alloca i16 store i8 %x, ptr %s %h = getelementptr i8, ptr %s, i8 1 "
     "store i8 %y, ptr %h %v = load i8, ptr %s ret i8 %v",
     "%z = and i8 %y, 0 %v = or i8 %x, %z ret i8 %v",
     "poison spreads in the arithmetic that replaces a variable"},
    {"i8 @(i8 %x, i8 %n)",
     "e: br label %l l: %i = phi i8 [ 0, %e ], [ %j, %l ] %s = phi i8 [ 0, %e ], [ %t, %l ] "
     "%t = add i8 %s, %x %j = add i8 %i, 1 %c = icmp eq i8 %i, %n br i1 %c, label %o, label %l "
     "o: ret i8 %s",
     "%m = mul i8 %x, %n ret i8 %m", "poison spreads in the arithmetic that replaces a loop's"},
    {"i8 @(ptr %p)", "store i8 undef, ptr %p %v = load i8, ptr %p ret i8 %v",
     "%v = load i8, ptr %p ret i8 %v", "poison stays where undef was stored"},
    {"i8 @(i8 %x, i1 %c)",
     TWO_CALLS
     "%b = call i8 @llvm.abs.i8(i8 %x, i1 false) %r = select i1 %c, i8 %a, i8 %b ret i8 %r",
     TWO_CALLS "ret i8 %a",
     "the source's poison reaches further, where a value is out of its !range"},
    {"i1 @(half %x)",
     "%m = call half @llvm.maxnum.f16(half %x, half 0.0) %c = fcmp ord half %m, 0.0 "
     "%r = select i1 %c, half %m, half 0.0 %u = fcmp uno half %r, 0.0 ret i1 %u",
     "%m = call half @llvm.maxnum.f16(half %x, half 0.0) %u = fcmp uno half %m, 0.0 ret i1 %u",
     "minnum or maxnum meets a signalling NaN"},
    {"half @(half %x)",
     "%a = call nsz half @llvm.fabs.f16(half %x) %b = call half @llvm.fabs.f16(half %a) ret half "
     "%b",
     "%a = call nsz half @llvm.fabs.f16(half %x) ret half %a",
     "the sign of a zero is relied on, despite nsz"},
    {"half @()", "%m = call half @llvm.minnum.f16(half -0.0, half 0.0) ret half %m", "ret half 0.0",
     "minnum or maxnum does not order zeros"},
    {"half @()", "ret half 0xH7C01", "ret half 0xH7E01",
     "a signalling NaN is made quiet as it is moved"},
    {"<2 x half> @(<2 x half> %x)",
     "%a = fadd <2 x half> %x, %x %s = shufflevector <2 x half> %a, <2 x half> %a, <2 x i32> "
     "zeroinitializer ret <2 x half> %s",
     "%s = shufflevector <2 x half> %x, <2 x half> %x, <2 x i32> zeroinitializer %a = fadd <2 x "
     "half> %s, %s ret <2 x half> %a",
     "lanes that were copies of one NaN each choose their own bits"},
    {"void @(ptr initializes((0, 1)) %p)",
     "store i8 0, ptr %p store volatile i8 1, ptr %p ret void",
     "store volatile i8 1, ptr %p ret void",
     "an atomic or volatile write comes first, against initializes"},
    // These are faults of one rewrite each.
    {"i8 @(i8 %x)", "ret i8 undef", "ret i8 %x", NULL},
    {"i1 @(i1 %a, i1 %b)", "%r = select i1 %a, i1 %b, i1 false ret i1 %r",
     "%r = and i1 %a, %b ret i1 %r", NULL},
    {"i8 @(i8 %x)", "%r = add i8 %x, 1 ret i8 %r", "%r = add nsw i8 %x, 1 ret i8 %r", NULL},
    {"half @(half %x)", "%r = fneg half %x ret half %r", "%r = fneg nsz half %x ret half %r", NULL},
    {"i8 @(i8 %x)", "%a = call i8 @llvm.abs.i8(i8 %x, i1 false) ret i8 %a", TWO_CALLS "ret i8 %a",
     NULL},
    {"void @(ptr %p, ptr %q)", COPY("2") "ret void", COPY("1") "ret void", NULL},
};

static const irv_function *define(irv_context *context, const char *signature, const char *body) {
  const char *name = strchr(signature, '@') + 1;
  char *text = irv_format("define %.*sf%s { %s }\n!0 = !{i8 0, i8 9}", (int)(name - signature),
                          signature, name, body);
  const irv_function *function = irv_test_function(irv_test_parse(context, text), "f");
  free(text);
  return function;
}

IRV_TEST(a_cause_names_the_rule_that_was_overlooked) {
  irv_oracle *oracle = irv_oracle_create();
  irv_refine_options options = irv_refine_defaults();
  options.undef = false;
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_context *context = irv_context_create();
    irv_refine_result result =
        irv_refine(oracle, define(context, cases[i].signature, cases[i].source),
                   define(context, cases[i].signature, cases[i].target), &options);
    if (result.verdict != IRV_VERDICT_WRONG) fail_msg("not refuted: %s", cases[i].target);
    assert_string_equal(result.cause ? result.cause : "", cases[i].cause ? cases[i].cause : "");
    irv_refine_result_free(&result);
    irv_context_destroy(context);
  }
  irv_oracle_destroy(oracle);
}

IRV_TEST(a_difference_has_a_kind_a_cause_and_a_severity) {
  static const struct {
    const char *signature, *source, *target, *kind, *cause, *severity;
  } rows[] = {
      {"i8 @(i8 %x, i8 %y)", "ret i8 %x", "%r = or i8 %x, 1 ret i8 %r", "value", "none",
       "miscompile"},
      {"i8 @(i8 %x)", "%r = add i8 %x, 1 ret i8 %r", "%r = add nsw i8 %x, 1 ret i8 %r", "poison",
       "none", "poison"},
      {"i8 @(i8 %x)", "ret i8 0", "%r = udiv i8 0, %x ret i8 %r", "undefined-behaviour", "none",
       "poison"},
      {"void @(ptr %p)", "store i8 1, ptr %p ret void", "store i8 2, ptr %p ret void", "memory",
       "none", "miscompile"},
      {"void @(ptr %p)", "call void %p() ret void", "ret void", "call", "none", "miscompile"},
      {"void @()", "br label %l l: br label %l", "ret void", "source-never-returns", "none",
       "miscompile"},
      {"i8 @()", "%s = alloca i8 store i8 1, ptr %s %v = load i8, ptr %s ret i8 %v",
       "%s = alloca i8 %v = load i8, ptr %s ret i8 %v", "undef", "none", "poison"},
      {"void @(ptr %p, ptr %q)", COPY("2") "ret void",
       "%v = load i16, ptr %p, align 1 store i16 %v, ptr %q, align 1 ret void", "poison",
       "memcpy-as-integer", "poison"},
      {"i8 @(i8 %x)", "%r = mul i8 %x, 2 ret i8 %r", "%r = add i8 %x, %x ret i8 %r", "value",
       "undef-alone", "pedantic"},
      {"i8 @(ptr %p, i64 %n)",
       "%q = getelementptr i8, ptr %p, i64 %n %a = ptrtoint ptr %q to i64 "
       "%r = inttoptr i64 %a to ptr %v = load i8, ptr %r ret i8 %v",
       "%q = getelementptr i8, ptr %p, i64 %n %v = load i8, ptr %q ret i8 %v",
       "undefined-behaviour", "inttoptr-of-ptrtoint", "poison"},
      {"half @(half %x)", "ret half %x", "%r = fmul half %x, 1.0 ret half %r", "value", "nan-sign",
       "pedantic"},
      {"half @()", "ret half 0xH7E01", "ret half 0xH7E00", "value", "nan-payload", "pedantic"},
  };
  irv_oracle *oracle = irv_oracle_create();
  const irv_refine_options options = irv_refine_defaults();
  for (size_t i = 0; i < IRV_COUNT_OF(rows); i++) {
    irv_context *context = irv_context_create();
    irv_refine_result result =
        irv_refine(oracle, define(context, rows[i].signature, rows[i].source),
                   define(context, rows[i].signature, rows[i].target), &options);
    if (result.verdict != IRV_VERDICT_WRONG ||
        result.difference != irv_difference_named(rows[i].kind) ||
        result.cause_kind != irv_cause_named(rows[i].cause) ||
        strcmp(irv_severity_name(result.severity), rows[i].severity) != 0)
      fail_msg("%s: %s, %s, %s", rows[i].target, irv_difference_name(result.difference),
               irv_cause_name(result.cause_kind), irv_severity_name(result.severity));
    irv_refine_result_free(&result);
    irv_context_destroy(context);
  }
  irv_oracle_destroy(oracle);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_cause_names_the_rule_that_was_overlooked),
      cmocka_unit_test(a_difference_has_a_kind_a_cause_and_a_severity),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
