// Reading: old and hand-written forms, and bad input.
#include "checker/check.h"
#include "ir/core/constant.h"
#include "ir/tests/text.h"

#define BODY(text) "define void @f(ptr %p, i32 %x) {\n" text "\nret void\n}\n"

typedef struct reading {
  const char *text;
  const char *printed; // a part of what it prints as
  unsigned llvm;       // the release that wrote it
} reading;

static const reading readings[] = {
    // Types
    {"%list = type { %list*, [2 x %list]*, void (%list)* }\n@g = external global %list",
     "%list = type { ptr, ptr, ptr }"},
    {"@g = external global %a\n%a = type { %b, [2 x %a]* }\n%b = type <{ i8 addrspace(2)* }>",
     "%a = type { %b, ptr }\n%b = type <{ ptr addrspace(2) }>"},
    {"%word = type i64\n@g = global %word 1", "@g = global i64 1"},
    {"%7 = type { i8 }\n@g = external global %7", "%0 = type { i8 }"},
    {"@g = external global x86_mmx", "<1 x i64>"},
    {"target datalayout = \"A5\"\n@g = external global ptr addrspace(\"A\")", "ptr addrspace(5)"},
    // Constants
    {"@g = global i8 255", "i8 -1"},
    {"@g = global i16 u0xFF", "i16 255"},
    {"@g = global i16 s0x0F0", "i16 -16"},
    {"@g = global i65 18446744073709551615", "i65 18446744073709551615"},
    {"@g = global half 0.5", "half 0xH3800"},
    {"@g = global half 0x3E70000000000000", "half 0xH0001"},
    {"@g = global double +0.1e1", "double 1.000000e+00"},
    {"@g = global i32 add (i32 1, i32 2)", "add (i32 1, i32 2)"},
    {"@g = global i8* bitcast (i8** @g to i8*)", "global ptr @g"},
    {"@g = global i32 zext (i1 icmp eq (ptr @g, ptr null) to i32)", "zext (i1 icmp eq (ptr @g"},
    {"@g = global i8 extractvalue ({ i8 } { i8 1 }, 0)", "extractvalue ({ i8 } { i8 1 }, 0)"},
    {"@g = global ptr getelementptr ({ i64, [3 x i32] }, ptr @g, i32 0, inrange i32 1, i32 1)",
     "inrange(-4, 8)"},
    {"@g = global [2 x ptr] [ptr blockaddress(@f, %1), ptr @f]\n" BODY("br label %1\n1:"),
     "[ptr blockaddress(@f, %1), ptr @f]"},
    {"define ptr @e() { ret ptr blockaddress(@f, %b) }\n" BODY("br label %b\nb:"),
     "ret ptr blockaddress(@f, %b)"},
    {"%T = type opaque\n@g = global %T undef", "global %T undef"},
    {"%T = type opaque\n@g = global %T zeroinitializer", "global %T zeroinitializer", 19},
    // Instructions
    {BODY("%5 = add i32 %x, 1\nadd i32 %5, %5"), "%1 = add i32 %x, 1\n  %2 = add i32 %1, %1"},
    {BODY("%größe = /* twice */ shl i32 %x, 1"), "%\"gr\\C3\\B6\\C3\\9Fe\" = shl"},
    {BODY("%a = load i64, i64* %p"), "load i64, ptr %p, align 4"},
    {"target triple = \"x86_64-pc-linux\"\n" BODY("%a = load i64, ptr %p"), "ptr %p, align 8"},
    {"target triple = \"x86_64-pc-linux\"\n" BODY("%a = load i64, ptr %p"), "%p, align 4", 16},
    {BODY("%a = atomicrmw add ptr %p, i64 1 monotonic"), "monotonic, align 8"},
    {BODY("shufflevector <1 x i8> poison, <1 x i8> poison, <2 x i32> <i32 0, i32 undef>"),
     "<i32 0, i32 undef>", 16},
    {BODY("shufflevector <1 x i8> poison, <1 x i8> poison, <2 x i32> <i32 0, i32 undef>"),
     "<i32 0, i32 poison>", 19},
    {BODY("callbr void asm \"\", \"r,X,~{cc}\"(i32 %x, i8* blockaddress(@f, %b))\n"
          "to label %b [label %b]\nb:"),
     "\"r,!X,~{cc}\"(i32 %x)"},
    // Attributes
    {"declare void @g(ptr nocapture readonly) argmemonly readonly",
     "(ptr readonly captures(none)) #0\n\nattributes #0 = { memory(argmem: read) }"},
    {"declare void @g() cold #3 #9\nattributes #3 = { align=8 nounwind }",
     "#0 align 8\n\nattributes #0 = { cold nounwind }"},
    {"declare void @g(float nofpclass(515)) vscale_range(2)", "nofpclass(nan pinf)"},
    // Intrinsics
    {BODY("call i32 @llvm.ctpop(i32 %x)\ncall i8 @llvm.ctpop(i8 1)"),
     "declare i8 @llvm.ctpop.i8(i8)\n\ndeclare i32 @llvm.ctpop.i32(i32)"},
    {BODY("call i32 @llvm.cttz.i32(i32 %x)"), "@llvm.cttz.i32(i32 %x, i1 false)"},
    {BODY("call void @llvm.memset.p0i8.i32(i8* %p, i8 0, i32 %x, i32 4, i1 false)"),
     "@llvm.memset.p0.i32(ptr align 4 %p, i8 0, i32 %x, i1 false)"},
    {"%r = type { i32, i1 }\n" BODY("call %r @llvm.uadd.with.overflow.i32(i32 %x, i32 %x)"),
     "insertvalue %r %3, i1 %4, 1"},
    {"declare void @llvm.vp.store.v2i8.p0v2i8(<2 x i8>, <2 x i8>*, <2 x i1>, i32)",
     "@llvm.vp.store.v2i8.p0("},
    {BODY("%a = alloca i32\n%b = bitcast i32* %a to i8*\n"
          "call void @llvm.lifetime.start.p0i8(i64 4, i8* %b)"),
     "@llvm.lifetime.start.p0(ptr %a)"},
    {BODY("call void @llvm.lifetime.end.p0(i64 4, ptr %p)"), "{\n  ret void"},
    {BODY("call void @llvm.lifetime.end.p0(i64 4, ptr %p)"), "@llvm.lifetime.end.p0(ptr %p)", 19},
    {BODY("call void @llvm.dbg.addr(metadata ptr %p, metadata !{}, metadata !DIExpression()), "
          "!dbg !{}"),
     "#dbg_value(ptr %p, !0, !DIExpression(DW_OP_deref), !0)"},
    // Metadata
    {"!n = !{!0, !1}\n!0 = !{!2}\n!1 = !{!3}\n!2 = !{}\n!3 = !{}", "!n = !{!0, !0}"},
    {"!n = !{!0}\n!0 = !{!0}", "!0 = distinct !{!0}"},
    {"!n = !{!0}\n!n = !{!4000000000}\n!0 = !{}\n!4000000000 = !{null}", "!n = !{!0, !1}"},
    {"!n = !{!0}\n!0 = !DISubprogram(isLocal: true, isDefinition: false, virtuality: 1)",
     "spFlags: DISPFlagVirtual | DISPFlagLocalToUnit)"},
    {BODY("load i8, ptr %p, !tbaa !0") "!0 = !{!\"char\", !1}\n!1 = !{!\"root\"}",
     "!0 = !{!1, !1, i64 0}"},
    {"^0 = module: (path: \"a.o\", hash: (0, 0))\n^1 = flags: 8\n@g = global i8 1", "@g = global"},
    {BODY("add i32 %x, %x\nret void\nuselistorder i32 %x, { 1, 0 } }\ndefine void @g() {"),
     "ret void\n}"},
};

static void assert_sound(const irv_context *context) {
  irv_failures failures = {0};
  if (!irv_check_context(context, &failures)) fail_msg("%s", failures.items[0].message);
}

IRV_TEST(reads_old_and_hand_written_forms) {
  for (size_t i = 0; i < IRV_COUNT_OF(readings); i++) {
    const reading *row = &readings[i];
    irv_context *context = irv_context_create();
    irv_diagnostic diagnostic;
    const irv_module *module = irv_parse(context, row->text, strlen(row->text),
                                         &(irv_parse_options){.llvm = row->llvm}, &diagnostic);
    if (!module) fail_msg("%s\n%s", diagnostic.message, row->text);
    irv_assert_module_has(module, row->printed);
    assert_sound(context);
    irv_context_destroy(context);
  }
}

// A back-quote marks the place of each fault.
static const struct {
  const char *text;
  const char *message;
  irv_text_status status;
} faults[] = {
    {"@g = global i8 `\"open", "no closing quote"},
    {"@g =`\xC2\xA0global i8 0", "no-break space"},
    {"declare void @f`\xC2\xA0()", "no-break space (U+00A0)"},
    {BODY("%a`\xE2\x80\x8B = add i8 1, 1"), "invisible character (U+200B)"},
    {"@g = global i8 `\xE2\x80\x93"
     "1",
     "typographic dash"},
    {"@g = global [1 x i8] c`\xE2\x80\x9Cx\xE2\x80\x9D", "curly quote"},
    {"@g = global [1 `\xC3\x97 i8] undef", "typographic sign"},
    {"`~~~llvm\n@g = global i8 0", "Markdown fence"},
    {"`*** IR Dump After SROAPass on f ***\n", "banner of -print-after"},
    {"; *** IR Dump After A ***\n@g = global i8 0\n; *** IR Dump After B ***\n`@g = global i8 0",
     "several dumps"},
    {"; *** IR Dump After A on f ***\n" BODY("call void `@g()"), "-print-module-scope"},
    {"`+define void @f() {", "diff's sign"},
    {" `12 | declare void @f()", "lines are numbered"},
    {"`$ opt -S a.ll\n", "shell command"},
    {"`declare &lt;2 x i8&gt; @f()", "HTML escape"},
    {"`\033[32m@g = global i8 0", "colour codes"},
    {"@g = global `i8388609 0", "from 1 to 8388608 bits"},
    {"@g = global float `0x3FB999999999999A", "not exactly a constant of type float"},
    {"@g = global [2 x i8] `[i8 1]", "1 elements do not make a constant of type [2 x i8]"},
    {"@g = global { i8 } { `i16 1 }", "must have type i8, not i16"},
    {"@g = global ptr `@missing", "@missing is not defined"},
    {"@g = global i8 1\n`@g = global i8 2", "@g is defined twice"},
    {"@g = global i8 1, `comdat", "the comdat $g is not defined"},
    {"@g = global ptr blockaddress(`@g, %b)", "@g is no function with a body"},
    {"@g = global `%t* null", "the type %t is not defined"},
    {"`%a = type { %b }\n%b = type { [1 x %a] }", "the type %a contains itself"},
    {"@g = global i8 1\n`target triple = \"x\"", "before anything else"},
    {"target `datalayout = \"q\"", "invalid data layout"},
    {"declare `nounwind void @g()", "no attribute of a result"},
    {"declare void @g(ptr align `3)", "power of two"},
    {"!0 = !{`!1}", "!1 is not defined"},
    {"!0 = !DILocation(line: 1`)", "needs the field scope"},
    {"!0 = !DIFile(filename: \"\", `filename: \"\")", "given twice"},
    {"!0 = `!DIAssignID()", "must be distinct"},
    {BODY("%a = add i32 %x, `%b"), "%b is not defined"},
    {BODY("%a = add i64 `%x, 1"), "%x has type i32, not i64"},
    {BODY("%a = add i8 %b, 1\n`%b = add i32 1, 1"), "%b has type i32, but was used as i8"},
    {BODY("br label `%nowhere"), "%nowhere is not defined"},
    {BODY("`%0 = add i32 1, 1"), "the next free number is 1"},
    {BODY("`%s = store i32 1, ptr %p"), "cannot have a name"},
    {BODY("%a = `fadd i32 %x, 1"), "fadd cannot take i32"},
    {BODY("%a = `zext i32 %x to i8"), "zext cannot turn i32 into i8"},
    {BODY("%a = `extractvalue { i8 } poison, 1"), "lead nowhere"},
    {BODY("%a = `load atomic i8, ptr %p release, align 1"), "load cannot have this ordering"},
    {BODY("call void (i8) @f(`i32 %x)"), "must have type i8"},
    {BODY("call void @f(metadata !{i32 `%x})"), "a local value cannot stand here"},
    {BODY("ret `i32 %x"), "the function returns void, not i32"},
    {"define void @f() {\n%a = add i8 1, 1\n`}", "no terminator"},
    {"define void @f() {\nbr label %b, !a !0\n`", "the text ends here"},
    {"@g = global <65537 x i8> `splat (i8 1)", "65536 lanes", IRV_TEXT_UNREADABLE},
    {BODY("%a = `teleport i32 %x"), "not 'teleport'", IRV_TEXT_UNFAMILIAR},
    {BODY("%a = add `nwrap i32 %x, 1"), "not 'nwrap'", IRV_TEXT_UNFAMILIAR},
    {"@g = global `posit8 0", "not 'posit8'", IRV_TEXT_UNFAMILIAR},
    {"declare void @g(ptr `shiny)", "not 'shiny'", IRV_TEXT_UNFAMILIAR},
    {"attributes #0 = { memory(`stackmem: read) }", "'stackmem'", IRV_TEXT_UNFAMILIAR},
    {"!0 = `!DIPoem()", "unknown kind of node", IRV_TEXT_UNFAMILIAR},
    {"!0 = !DIBasicType(`colour: 1)", "unknown field 'colour'", IRV_TEXT_UNFAMILIAR},
    {"!0 = !DIBasicType(tag: `DW_TAG_poem)", "'DW_TAG_poem'", IRV_TEXT_UNFAMILIAR},
};

IRV_TEST(locates_and_classifies_each_fault) {
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++) {
    const char *marked = faults[i].text;
    const int offset = (int)strcspn(marked, "`");
    char *text = irv_format("%.*s%s", offset, marked, marked + offset + 1);
    irv_context *context = irv_context_create();
    irv_diagnostic found;
    if (irv_parse(context, text, strlen(text), NULL, &found)) fail_msg("it reads:\n%s", text);
    irv_assert_contains(found.message, faults[i].message);
    assert_int_equal(found.status, faults[i].status ? faults[i].status : IRV_TEXT_MALFORMED);
    irv_diagnostic place;
    irv_diagnostic_locate(&place, text, strlen(text), (size_t)offset);
    if (found.line != place.line || found.column != place.column)
      fail_msg("the fault is put at %u:%u in\n%s", found.line, found.column, marked);
    assert_sound(context);
    irv_context_destroy(context);
    free(text);
  }
}

// Returns the diagnostic for a text that does not read.
static irv_diagnostic refusal(const char *text, size_t size) {
  irv_context *context = irv_context_create();
  irv_diagnostic diagnostic;
  assert_null(irv_parse(context, text, size, &(irv_parse_options){"a.ll"}, &diagnostic));
  irv_context_destroy(context);
  return diagnostic;
}

IRV_TEST(puts_the_caret_under_the_fault) {
  const char *text = "\xEF\xBB\xBF; one\r\n@\"é\" =\tglobal i8 @\001\r\n";
  const irv_diagnostic diagnostic = refusal(text, strlen(text));
  irv_buffer out = {0};
  irv_diagnostic_write(&out, &diagnostic);
  assert_string_equal(irv_buffer_text(&out), "a.ll:2:18: error: expected a name after this sign\n"
                                             "@\"é\" =\tglobal i8 @?\n"
                                             "      \t          ^\n");
  irv_buffer_free(&out);
}

IRV_TEST(reads_a_file_however_it_was_saved) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(
      context,
      "\xEF\xBB\xBF; a\r\nmodule asm \"a\r\nb\"\r\ndefine\tvoid @f() {\r\n\tret void\r\n} ; z");
  irv_assert_module_is(module, "module asm \"a\\0Ab\"\ndefine void @f() {\n  ret void\n}\n");
  irv_context_destroy(context);
  irv_assert_contains(refusal("\xFF\xFE;\0", 4).message, "UTF-16");
  irv_assert_contains(refusal(";\0 \0", 4).message, "UTF-16");
  irv_assert_contains(refusal("", (size_t)IRV_MAX_TEXT_BYTES + 1).message, "1 GiB");
}

static void repeat(irv_buffer *out, const char *text, size_t count) {
  while (count--) irv_buffer_puts(out, text);
}

IRV_TEST(refuses_only_what_is_nested_past_the_limit) {
  static const char *const shapes[][4] = {
      {"@g = external global ", "[1 x ", "i8", "]"},
      {"@g = global i64 ", "add (i64 1, i64 ", "1", ")"},
      {"!0 = ", "!{", "", "}"},
      {"!0 = ", "!DINamespace(scope: ", "null", ")"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(shapes); i++)
    for (size_t levels = IRV_MAX_NESTING; levels <= IRV_MAX_NESTING + 1; levels++) {
      irv_buffer text = {0};
      irv_buffer_puts(&text, shapes[i][0]);
      repeat(&text, shapes[i][1], levels);
      irv_buffer_puts(&text, shapes[i][2]);
      repeat(&text, shapes[i][3], levels);
      if (levels > IRV_MAX_NESTING) {
        const irv_diagnostic diagnostic = refusal(text.data, text.size);
        assert_int_equal(diagnostic.status, IRV_TEXT_UNREADABLE);
        irv_assert_contains(diagnostic.message, "1000 levels");
      } else {
        irv_context *context = irv_context_create();
        free(irv_test_print(irv_test_parse(context, irv_buffer_text(&text)), 0));
        irv_context_destroy(context);
      }
      irv_buffer_free(&text);
    }
}

IRV_TEST(reads_and_writes_long_chains) {
  enum { LENGTH = 100000 }; // more than any recursion would survive
  irv_buffer text = {0};
  irv_buffer_puts(&text, "define void @f() {\n  br label %1\n");
  for (unsigned i = 1; i < LENGTH; i++)
    irv_buffer_printf(&text, "\n%u:\n  br label %%%u\n", i, i + 1);
  irv_buffer_printf(&text, "\n%u:\n  ret void\n}\n\n!chain = !{!0}\n\n", LENGTH);
  for (unsigned i = 0; i < LENGTH; i++) irv_buffer_printf(&text, "!%u = !{!%u}\n", i, i + 1);
  irv_buffer_printf(&text, "!%u = !{}\n", LENGTH);
  irv_context *context = irv_context_create();
  char *printed = irv_test_print(irv_test_parse(context, irv_buffer_text(&text)), 0);
  assert_true(strcmp(printed, text.data) == 0);
  free(printed);
  irv_context_destroy(context);
  irv_buffer_free(&text);
}

IRV_TEST(reads_a_lone_type_or_constant) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, "@g = global i8 0");
  irv_diagnostic diagnostic;
  const irv_type *type = irv_parse_type(context, "<2 x i8>", &diagnostic);
  assert_ptr_equal(type, irv_type_vector(irv_type_int(context, 8), 2, false));
  assert_ptr_equal(irv_parse_constant(module, type, "<i8 -1, i8 255>", &diagnostic),
                   irv_const_all_ones(type));
  assert_ptr_equal(irv_parse_constant(module, NULL, "ptr @g", &diagnostic),
                   module->variables.first);
  assert_null(irv_parse_constant(module, NULL, "ptr @h", &diagnostic));
  assert_null(irv_parse_type(context, "i8 i8", &diagnostic));
  assert_sound(context);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_old_and_hand_written_forms),
      cmocka_unit_test(locates_and_classifies_each_fault),
      cmocka_unit_test(puts_the_caret_under_the_fault),
      cmocka_unit_test(reads_a_file_however_it_was_saved),
      cmocka_unit_test(refuses_only_what_is_nested_past_the_limit),
      cmocka_unit_test(reads_and_writes_long_chains),
      cmocka_unit_test(reads_a_lone_type_or_constant),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
