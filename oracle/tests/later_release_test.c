// The rules of LLVM 23 and 24, and what is said of a release that irvet has never seen. In each
// module, `<<A|B>>` reads A in the source and B in the target.
#include "ir/support/alloc.h"
#include "ir/tests/text.h"
#include "oracle/refine.h"

#define F(signature, body) "define " signature " {\n" body "\n}\n"
#define COPY(type) \
  F("void @f(ptr %p, ptr %q)", \
    "<<call void @llvm.memcpy(ptr %p, ptr %q, i64 8, i1 false)|" \
    "%v = load " type ", ptr %q, align 1\nstore " type " %v, ptr %p, align 1>>\nret void")

enum { PROVED = IRV_VERDICT_PROVED, WRONG = IRV_VERDICT_WRONG, TESTED = IRV_VERDICT_TESTED };

typedef struct pair {
  unsigned llvm;
  int verdict;
  const char *text;
} pair;

static const irv_function *side_of(irv_context *context, const pair *p, bool is_target) {
  irv_buffer text = {0};
  for (const char *at = p->text; *at;) {
    if (strncmp(at, "<<", 2) != 0 || at[2] == '<') {
      irv_buffer_putc(&text, *at++);
      continue;
    }
    const char *bar = strchr(at, '|'), *end = strstr(bar, ">>"),
               *start = is_target ? bar + 1 : at + 2;
    irv_buffer_add(&text, start, (size_t)((is_target ? end : bar) - start));
    at = end + 2;
  }
  irv_diagnostic problem;
  const irv_module *module =
      irv_parse(context, text.data, text.size, &(irv_parse_options){.llvm = p->llvm}, &problem);
  irv_buffer_free(&text);
  if (!module) fail_msg("%s", problem.message);
  return irv_test_function(module, "f");
}

static void judge_all(const pair *pairs, size_t count) {
  irv_oracle *oracle = irv_oracle_create();
  size_t failures = 0;
  for (const pair *p = pairs; p < pairs + count; p++) {
    irv_context *context = irv_context_create();
    double work = 0;
    const irv_refine_options options = {p->llvm, IRV_RUNGS_ALL, .timeout = 2, .work = &work};
    irv_refine_result result =
        irv_refine(oracle, side_of(context, p, false), side_of(context, p, true), &options);
    if ((int)result.verdict != p->verdict || result.internal) {
      print_error("under %u, %s (%s):\n%s", p->llvm, irv_verdict_name(result.verdict),
                  result.reason ? result.reason : "", p->text);
      failures++;
    }
    irv_refine_result_free(&result);
    irv_context_destroy(context);
  }
  irv_oracle_destroy(oracle);
  assert_int_equal(failures, 0);
}

IRV_TEST(a_volatile_access_does_not_synchronise) {
  static const pair pairs[] = {
      {23, PROVED, F("void @f(ptr %p) <<|nosync>>", "store volatile i8 1, ptr %p\nret void")},
      {23, WRONG, F("i8 @f(ptr %p) nosync", "store volatile i8 1, ptr %p\nret i8 <<1|2>>")},
  };
  judge_all(pairs, IRV_COUNT_OF(pairs));
}

IRV_TEST(bytes_keep_poison_and_provenance) {
  static const pair pairs[] = {
      {23, PROVED, COPY("b64")},
      {23, PROVED, COPY("<2 x b32>")},
      {23, WRONG, COPY("i64")},
      {23, WRONG, COPY("b32")},
      {23, PROVED,
       F("b16 @f(b16 %x)",
         "%v = bitcast b16 %x to <2 x b8>\n%w = bitcast <2 x b8> %v to b16\nret b16 <<%x|%w>>")},
      {23, WRONG,
       F("b16 @f(b16 %x)",
         "%v = bitcast b16 %x to i16\n%w = bitcast i16 %v to b16\nret b16 <<%x|%w>>")},
      {23, PROVED,
       F("ptr @f(ptr %x)",
         "%v = bitcast ptr %x to b64\n%w = bitcast b64 %v to ptr\nret ptr <<%w|%x>>")},
      {23, PROVED,
       F("i8 @f(ptr %p)",
         "<<%b = load b8, ptr %p\n%r = bitcast b8 %b to i8|%r = load i8, ptr %p>>\nret i8 %r")},
      {23, WRONG, F("void @f(ptr %p)", "store b16 258, ptr %p, align <<1|2>>\nret void")},
      {23, WRONG, F("b8 @f(b8 <<|noundef>> %x)", "ret b8 %x")},
      {23, WRONG,
       F("b8 @f(i1 %c, b8 %x, b8 %y)",
         "%r = select i1 %c, <<b8 %x, b8 %y|b8 %y, b8 %x>>\nret b8 %r")},
      {23, WRONG, F("b8 @f(i1 %c)", "%r = select i1 %c, b8 1, b8 1\nret b8 <<1|%r>>")},
      {23, PROVED, F("b8 @f(i1 %c)", "%r = select i1 %c, b8 1, b8 1\nret b8 <<%r|1>>")},
      {23, PROVED,
       F("b8 @f(i1 %c)",
         "br i1 %c, label %a, label %b\na:\nbr label %b\nb:\n%r = phi b8 [1, %a], [2, %0]\n"
         "%s = select i1 %c, b8 1, b8 2\nret b8 <<%r|%s>>")},
      {24, PROVED,
       F("i8 @f(i8 %x)", "%b = bitinsert b32 poison, i8 %x, i32 8\n%r = bitextract i8, b32 %b, i32 "
                         "8\nret i8 <<%x|%r>>")},
      {24, PROVED,
       "target datalayout = \"E\"\n" F("i8 @f()",
                                       "%r = bitextract i8, b16 258, i32 8\nret i8 <<%r|1>>")},
      {23, WRONG, F("void @f(ptr %p)", "store volatile b8 <<1|2>>, ptr %p\nret void")},
      {23, PROVED, F("void @f(ptr %p)", "store volatile <<b8|i8>> 1, ptr %p\nret void")},
      {23, IRV_VERDICT_UNSUPPORTED, F("b8 @f(b8 %x)", "%r = freeze b8 %x\nret b8 <<%r|%x>>")},
  };
  judge_all(pairs, IRV_COUNT_OF(pairs));
}

IRV_TEST(floating_point_follows_the_release) {
  static const char fabs_of_zero[] =
      F("float @f(float nofpclass(nan ninf nnorm nsub) %x)",
        "%r = call nsz float @llvm.fabs.f32(float %x)\nret float <<%r|%x>>");
  static const char flushed[] = F("float @f() \"denormal-fp-math\"=\"preserve-sign\"",
                                  "%r = fmul float 0x36A0000000000000, 1.0\nret float <<%r|0.0>>");
  static const pair pairs[] = {
      {22, PROVED, fabs_of_zero},
      {23, WRONG, fabs_of_zero},
      {23, PROVED, F("float @f(float %x)", "%r = fneg nsz float 0.0\nret float <<%r|0.0>>")},
      {23, WRONG, F("float @f()", "%r = fsub nsz float 1.0, 1.0\nret float <<%r|-0.0>>")},
      {23, WRONG, F("float @f(i8 %x)", "%r = sitofp <<|nsz>> i8 %x to float\nret float %r")},
      {23, PROVED, F("float @f(i8 %x)", "%r = sitofp <<|nnan ninf>> i8 %x to float\nret float %r")},
      {23, WRONG, F("half @f(i32 %x)", "%r = uitofp <<|ninf>> i32 %x to half\nret half %r")},
      {22, PROVED, flushed},
      {23, WRONG, flushed},
      {23, PROVED,
       F("float @f() denormal_fpenv(preservesign)",
         "%r = fmul float f0x00000001, 1.0\nret float <<%r|0.0>>")},
  };
  judge_all(pairs, IRV_COUNT_OF(pairs));
}

#define HOISTED(attributes) \
  "declare void @g() nounwind willreturn\n" F( \
      "i8 @f(ptr dereferenceable(1) " attributes " %p, i1 noundef %c)", \
      "call void @g()\n<<|%v = load i8, ptr %p>>\nbr i1 %c, label %a, label %b\n" \
      "a:\n<<%v = load i8, ptr %p|>>\nret i8 %v\nb:\nret i8 0")
#define DEAD_STORE(offset) \
  F("void @f(ptr dead_on_return(4) %p)", \
    "%q = getelementptr i8, ptr %p, i64 " offset "\n<<store i8 1, ptr %q|>>\nret void")

IRV_TEST(promises_about_memory_follow_the_release) {
  static const pair pairs[] = {
      {22, PROVED, HOISTED("")},
      {23, WRONG, HOISTED("")},
      {23, PROVED, HOISTED("noalias nofree")},
      {23, TESTED, DEAD_STORE("3")},
      {23, WRONG, DEAD_STORE("4")},
      {23, WRONG,
       F("float @f(ptr %p)", "%v = load float, ptr %p<<|, !nofpclass !{i32 3}>>\nret float %v")},
      {23, PROVED,
       F("i1 @f(ptr %p)", "%v = load float, ptr %p, !nofpclass !{i32 3}\n%r = fcmp uno float %v, "
                          "0.0\nret i1 <<%r|false>>")},
  };
  judge_all(pairs, IRV_COUNT_OF(pairs));
}

IRV_TEST(new_intrinsics_have_their_meaning) {
  static const pair pairs[] = {
      {23, PROVED,
       F("i32 @f(i32 %x)",
         "%r = <<call i32 @llvm.pext(i32 %x, i32 -16)|lshr i32 %x, 4>>\nret i32 %r")},
      {23, PROVED,
       F("i65 @f(i65 %x)",
         "%r = <<call i65 @llvm.pdep(i65 %x, i65 -16)|shl i65 %x, 4>>\nret i65 %r")},
      {23, WRONG,
       F("i8 @f(i8 %x, i8 %m)", "%r = call i8 @llvm.<<pext|pdep>>(i8 %x, i8 %m)\nret i8 %r")},
      {23, PROVED, F("i8 @f()", "%r = call i8 @llvm.pdep(i8 5, i8 84)\nret i8 <<%r|68>>")},
      {24, PROVED,
       F("i32 @f(i32 %x)",
         "%r = <<call i32 @llvm.smulh(i32 %x, i32 4)|ashr i32 %x, 30>>\nret i32 %r")},
      {24, WRONG,
       F("i70 @f(i70 %x)", "%r = call i70 @llvm.<<umulh|smulh>>(i70 %x, i70 4)\nret i70 %r")},
      {23, PROVED,
       F("<1 x i8> @f(<1 x i8> %x, <1 x i8> %y)",
         "%r = <<udiv <1 x i8> %x, %y|call <1 x i8> @llvm.masked.udiv(<1 x i8> %x, <1 x i8> %y, <1 "
         "x i1> splat (i1 true))>>\nret <1 x i8> %r")},
      {23, WRONG,
       F("<1 x i8> @f(<1 x i8> %x, <1 x i8> %y, <1 x i1> %m)",
         "%r = <<call <1 x i8> @llvm.masked.srem(<1 x i8> %x, <1 x i8> %y, <1 x i1> %m)|srem <1 x "
         "i8> %x, %y>>\nret <1 x i8> %r")},
      {23, WRONG,
       F("<1 x i8> @f(<1 x i8> %x, <1 x i1> %m)",
         "%r = call <<|range(i8 0, 9)>> <1 x i8> @llvm.masked.udiv(<1 x i8> %x, <1 x i8> splat (i8 "
         "3), <1 x i1> %m)\nret <1 x i8> %r")},
  };
  judge_all(pairs, IRV_COUNT_OF(pairs));
}

IRV_TEST(an_unknown_word_costs_only_what_depends_on_it) {
  static const pair pairs[] = {
      {40, TESTED, F("i8 @f(i8 <<|shiny>> %x)", "ret i8 %x")},
      {40, WRONG, F("i8 @f(i8 <<|shiny>> %x)", "ret i8 <<%x|0>>")},
      {40, IRV_VERDICT_SUSPECT, F("i8 @f(i8 shiny %x)", "ret i8 <<%x|0>>")},
      {40, IRV_VERDICT_UNSUPPORTED,
       F("void @g()", "frobnicate\nret void") F("void @f()", "call void @g()\nret void")},
      {40, PROVED,
       F("void @g(i8 shiny %x)", "frobnicate\nret void")
           F("i8 @f()", "%r = add i8 1, 1\nret i8 <<%r|2>>")},
  };
  judge_all(pairs, IRV_COUNT_OF(pairs));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_volatile_access_does_not_synchronise),
      cmocka_unit_test(bytes_keep_poison_and_provenance),
      cmocka_unit_test(floating_point_follows_the_release),
      cmocka_unit_test(promises_about_memory_follow_the_release),
      cmocka_unit_test(new_intrinsics_have_their_meaning),
      cmocka_unit_test(an_unknown_word_costs_only_what_depends_on_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
