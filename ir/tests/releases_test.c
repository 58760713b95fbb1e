// The text of LLVM 23, of 24 so far, and of releases that irvet has never seen.
#include "ir/support/alloc.h"
#include "ir/tests/text.h"

#define BODY(text) "define void @f(i32 %x, ptr %p) {\n" text "\nret void\n}"

// Returns on the heap what irvet writes for `text`, or else its complaint.
static char *rewritten(const char *text, unsigned read_as, unsigned written_for) {
  irv_context *context = irv_context_create();
  irv_diagnostic problem;
  irv_buffer out = {0};
  const irv_module *module =
      irv_parse(context, text, strlen(text), &(irv_parse_options){.llvm = read_as}, &problem);
  if (!module || !irv_print_module(&out, module, written_for, &problem))
    irv_buffer_puts(&out, problem.message);
  irv_context_destroy(context);
  return irv_buffer_take(&out);
}

static void assert_becomes(const char *text, unsigned read_as, unsigned written_for,
                           const char *part) {
  char *result = rewritten(text, read_as, written_for);
  irv_assert_contains(result, part);
  free(result);
}

// The bits are those that LLVM 23 gives.
IRV_TEST(reads_floating_point_literals) {
  static const char *const cases[][2] = {
      {"float 0.1", "f0x3DCCCCCD"},
      {"float 16777217.0", "f0x4B800000"},
      {"float 16777219.0", "1.677722e+07"},
      {"float 1.0e-45", "f0x00000001"},
      {"float -0x1.8p1", "-3.000000e+00"},
      {"float +inf", "f0x7F800000"},
      {"float -qnan", "f0xFFC00000"},
      {"float +nan(0x1)", "f0x7FC00001"},
      {"double +snan(0x1)", "f0x7FF0000000000001"},
      {"half 3.332520e-01", "f0x3555"},
      {"half 2047.9", "f0x6800"},
      {"bfloat 1.007810e+00", "f0x3F81"},
      {"x86_fp80 -0.0", "f0x80000000000000000000"},
      {"x86_fp80 +inf", "f0x7FFF8000000000000000"},
      {"x86_fp80 3.645200e-4951", "f0x00000000000000000001"},
      {"fp128 0.1", "f0x3FFB999999999999999999999999999A"},
      {"ppc_fp128 0.1", "f0xBC5999999999999A3FB999999999999A"},
      {"float 1.0e40", "too large"},
      {"fp128 1.0e-999999999999999999999", "too small"},
      {"float f0x3F80", "wrong number of digits"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    char *text = irv_format("@g = global %s", cases[i][0]);
    assert_becomes(text, 0, 23, cases[i][1]);
    free(text);
  }
  assert_becomes("@g = global half +inf", 0, 22, "half 0xH7C00");
  assert_becomes("@g = global float 0.1", 22, 0, "not exactly a constant");
  assert_becomes("@g = global float +inf", 22, 0, "came with LLVM 23");
}

IRV_TEST(keeps_new_constructs_and_refuses_them_to_older_releases) {
  static const struct {
    unsigned since;
    const char *text;
    const char *kept;
  } cases[] = {
      {23, "@g = global [2 x b8] c\"ab\"", "[2 x b8] c\"ab\""},
      {23, "@g = global b1 1", "b1 -1"},
      {23, BODY("%b = bitcast ptr %p to <8 x b8>"), "to <8 x b8>"},
      {23, BODY("%f = uitofp nsz nneg i32 %x to float"), "uitofp nsz nneg"},
      {23, BODY("atomicrmw elementwise add ptr %p, <2 x i8> poison monotonic"), "elementwise add"},
      {23, BODY("atomicrmw fminimumnum ptr %p, float 1.0 monotonic"), "fminimumnum"},
      {23, "declare void @f() denormal_fpenv(dynamic|ieee, float: preservesign)",
       "denormal_fpenv(dynamic|ieee, float: preservesign)"},
      {23, "declare void @f() denormal_fpenv(float: positivezero)", "(float: positivezero)"},
      {23, "declare void @f() noipa nooutline flatten", "flatten noipa nooutline"},
      {23, "declare void @f(ptr dead_on_return(4))", "dead_on_return(4)"},
      {23, "declare void @f() align 4 prefalign(16)", "align 4 prefalign(16)"},
      {23, "module asm(target_cpu: \"b\") \"x\" \"y\"\nmodule asm \"z\"",
       "module asm(target_cpu: \"b\") \"y\"\nmodule asm \"z\""},
      {24, BODY("%b = bitextract i8, b32 7, i32 8"), "bitextract i8, b32 7, i32 8"},
      {24, BODY("%b = bitinsert b32 7, i8 1, i32 8"), "bitinsert b32 7, i8 1, i32 8"},
      {24, "declare zeroext(8) i1 @f(ptr nofreeobj)", "zeroext(8) i1 @f(ptr nofreeobj)"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    assert_becomes(cases[i].text, 0, 0, cases[i].kept);
    assert_becomes(cases[i].text, cases[i].since, cases[i].since, cases[i].kept);
    assert_becomes(cases[i].text, 0, cases[i].since - 1, "has no spelling");
    assert_becomes(cases[i].text, cases[i].since - 1, 0, "came with LLVM 2");
  }
}

IRV_TEST(writes_each_release_its_own_spelling) {
  assert_becomes("declare void @f() memory(read, target_mem: none)", 0, 22,
                 "target_mem0: none, target_mem1: none");
  assert_becomes(BODY("call ptr @llvm.returnaddress(i32 0)"), 0, 0, "@llvm.returnaddress(");
  assert_becomes(BODY("call ptr @llvm.returnaddress(i32 0)"), 0, 23, "@llvm.returnaddress.p0(");
}

IRV_TEST(the_text_shows_its_release) {
  static const struct {
    const char *text;
    unsigned written_by;
  } cases[] = {
      {"@g = global float 1.5", 0},
      {"@g = global float 1.0e-1", 23},
      {"\n!llvm.ident = !{!0}\n!0 = !{!\"Debian clang version 23.1.0\"}", 23},
      {"\n!llvm.ident = !{!0}\n!0 = !{!\"Apple clang version 26.0.0\"}", 0},
  };
  irv_context *context = irv_context_create();
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++)
    assert_int_equal(irv_test_parse(context, cases[i].text)->written_by, cases[i].written_by);
  irv_context_destroy(context);
}

IRV_TEST(an_unknown_word_of_a_later_release_costs_only_its_function) {
  static const char text[] =
      "define internal i8 @inst(i8 %x) #0 !dbg !0 {\n  br label %later\nb:\n"
      "  call void @attrs(ptr null) #0\n  %r = frobnicate i8 %x\n  ret i8 %r\n}\n"
      "define void @type(posit8 %x) {\n  ret void\n}\n"
      "define void @attrs(ptr shiny(1, (2)) %p) #0 {\n  call void @attrs(ptr shiny null)\n"
      "  call i8 @inst(i8 1)\n  ret void\n}\n"
      "attributes #0 = { novel nounwind memory(argmem: read, newmem: write) }\n"
      "!0 = !DIFile(filename: \"a\", directory: \"\", mood: !{!1, !1})\n!1 = !DINovelty(a: 1)\n";
  irv_context *context = irv_context_create();
  irv_diagnostic problem;
  const irv_module *module =
      irv_parse(context, text, strlen(text), &(irv_parse_options){.llvm = 40}, &problem);
  assert_non_null(module);
  const irv_function *lost = irv_module_find_function(module, "inst");
  assert_null(lost->first);
  irv_assert_contains(lost->global.props.unreadable->data, "frobnicate");
  irv_assert_contains(irv_module_find_function(module, "type")->global.props.unreadable->data,
                      "posit8");
  assert_null(irv_module_find_function(module, "attrs")->global.props.unreadable);
  irv_assert_module_has(module, "@attrs(ptr shiny(1, (2)) %p)");
  irv_assert_module_has(module, "call void @attrs(ptr shiny null)");
  irv_assert_module_has(module, "nounwind memory(write, argmem: read) novel");
  irv_context_destroy(context);
  assert_becomes(text, IRV_LLVM_NEWEST, 0, "frobnicate");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_floating_point_literals),
      cmocka_unit_test(keeps_new_constructs_and_refuses_them_to_older_releases),
      cmocka_unit_test(writes_each_release_its_own_spelling),
      cmocka_unit_test(the_text_shows_its_release),
      cmocka_unit_test(an_unknown_word_of_a_later_release_costs_only_its_function),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
