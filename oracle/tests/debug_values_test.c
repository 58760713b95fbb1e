// Which values a debugger may show. Each case is a pair of bodies, with what is wrong or NULL.
#include "checker/survival/survival.h"
#include "generator/generate.h"
#include "ir/core/clone.h"
#include "ir/passes/pipeline.h"
#include "ir/support/alloc.h"
#include "ir/tests/testing.h"
#include "ir/tests/text.h"
#include "oracle/debug_values/debug_values.h"

#include <stdlib.h>
#include <string.h>

// !N is line N of @f. The variable !20 is an int, !21 a long, !22 an int of a lexical block that
// only line 9 is in, and !23 an int of @g, whose lines are !11 and, inlined at line 2, !12.
static const char frame[] =
    "define i32 @f(i32 %%x, i32 %%y, i1 %%c, ptr %%p) !dbg !30 {\nentry:\n%s}\n"
    "define internal void @g(i32 %%a) !dbg !31 {\n"
    "  #dbg_value(i32 %%a, !23, !DIExpression(), !11)\n  call void @stop(), !dbg !11\n  ret "
    "void\n}\n"
    "declare void @stop() nounwind willreturn\n"
    "declare void @fill(ptr) nounwind willreturn\n"
    "!llvm.dbg.cu = !{!32}\n!llvm.module.flags = !{!33}\n"
    "!0 = !DILocation(line: 0, scope: !30)\n!1 = !DILocation(line: 1, scope: !30)\n"
    "!2 = !DILocation(line: 2, scope: !30)\n!3 = !DILocation(line: 3, scope: !30)\n"
    "!4 = !DILocation(line: 4, scope: !30)\n!9 = !DILocation(line: 9, scope: !36)\n"
    "!11 = !DILocation(line: 11, scope: !31)\n"
    "!12 = !DILocation(line: 11, scope: !31, inlinedAt: !2)\n"
    "!20 = !DILocalVariable(name: \"v\", scope: !30, type: !34)\n"
    "!21 = !DILocalVariable(name: \"w\", scope: !30, type: !35)\n"
    "!22 = !DILocalVariable(name: \"inner\", scope: !36, type: !34)\n"
    "!23 = !DILocalVariable(name: \"a\", scope: !31, type: !34)\n"
    "!30 = distinct !DISubprogram(name: \"f\", type: !38, unit: !32, spFlags: DISPFlagDefinition)\n"
    "!31 = distinct !DISubprogram(name: \"g\", type: !38, unit: !32, spFlags: DISPFlagDefinition)\n"
    "!32 = distinct !DICompileUnit(language: DW_LANG_C99, file: !37, emissionKind: FullDebug)\n"
    "!33 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
    "!34 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)\n"
    "!35 = !DIBasicType(name: \"long\", size: 64, encoding: DW_ATE_signed)\n"
    "!36 = distinct !DILexicalBlock(scope: !30, file: !37, line: 9)\n"
    "!37 = !DIFile(filename: \"f.c\", directory: \"/\")\n!38 = !DISubroutineType(types: !{})\n"
    "!40 = distinct !DIAssignID()\n!41 = distinct !DIAssignID()\n";

// clang-format off
#define RECORD(variable, operand, expression) \
  "#dbg_value(" operand ", " variable ", !DIExpression(" expression "), !1)\n"
#define V(operand) RECORD("!20", operand, "")
#define COMPUTED(operand, expression) RECORD("!20", operand, expression ", DW_OP_stack_value")
#define W(operand, expression) RECORD("!21", operand, expression)
#define DECLARE(slot, expression) "#dbg_declare(ptr " slot ", !20, !DIExpression(" expression "), !1)\n"
#define ASSIGN(value, id) \
  "#dbg_assign(i32 " value ", !20, !DIExpression(), " id ", ptr %s, !DIExpression(), !1)\n"
#define STOP(line) "call void @stop(), !dbg !" #line "\n"
#define RETURN "ret i32 0, !dbg !4\n"
#define BOTH "!DIArgList(i32 %x, i32 %y)"
#define ON_BOTH(op) "DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, " op
#define EXTEND(encoding) \
  "DW_OP_LLVM_convert, 32, " encoding ", DW_OP_LLVM_convert, 64, " encoding ", DW_OP_stack_value"
#define LOOP(step, body) \
  "br label %loop, !dbg !1\nloop:\n%i = phi i32 [0, %entry], [%next, %loop]\n" body \
  "%next = add i32 %i, " step ", !dbg !2\n%more = icmp ult i32 %next, 4, !dbg !2\n" \
  "br i1 %more, label %loop, label %out, !dbg !2\nout:\n" V("i32 7") RETURN
#define IF(then) "br i1 %c, label %then, label %join, !dbg !1\nthen:\n" then "br label %join\njoin:\n"
#define SLOT "%s = alloca i32\n"

typedef struct pair {
  const char *wrong; // part of the signature
  const char *source, *target;
} pair;

static const pair expressions[] = {
    {NULL, "%s = sub i32 %x, %y\n" V("i32 %s") RETURN, COMPUTED(BOTH, ON_BOTH("DW_OP_minus")) RETURN},
    {"integer", "%s = sub i32 %y, %x\n" V("i32 %s") RETURN, COMPUTED(BOTH, ON_BOTH("DW_OP_minus")) RETURN},
    {"integer", "%s = add i32 %x, 3\n" V("i32 %s") RETURN, COMPUTED("i32 %x", "DW_OP_plus_uconst, 4") RETURN},
    {NULL, "%s = sdiv i32 %x, 3\n" V("i32 %s") RETURN, COMPUTED("i32 %x", "DW_OP_constu, 3, DW_OP_div") RETURN},
    {"integer", "%s = sdiv i32 %x, 3\n" V("i32 %s") RETURN, COMPUTED("i32 %x", "DW_OP_constu, 3, DW_OP_mod") RETURN},
    {NULL, "%s = ashr i32 %x, 3\n" V("i32 %s") RETURN, COMPUTED("i32 %x", "DW_OP_constu, 3, DW_OP_shra") RETURN},
    {NULL, "%s = icmp ult i32 %x, %y\n" V("i1 %s") RETURN, COMPUTED(BOTH, ON_BOTH("DW_OP_lt")) RETURN},
    {"comparison", "%s = icmp ult i32 %x, %y\n" V("i1 %s") RETURN, COMPUTED(BOTH, ON_BOTH("DW_OP_ge")) RETURN},
    {NULL, "%a = sext i32 %x to i128\n%s = icmp slt i128 %a, 0\n" V("i1 %s") RETURN,
     "%a = sext i32 %x to i128\n" COMPUTED("i128 %a", "DW_OP_lit0, DW_OP_lt") RETURN},
    {NULL, "%s = sext i32 %x to i64\n" W("i64 %s", "") RETURN, W("i32 %x", EXTEND("DW_ATE_signed")) RETURN},
    {"integer", "%s = sext i32 %x to i64\n" W("i64 %s", "") RETURN, W("i32 %x", EXTEND("DW_ATE_unsigned")) RETURN},
    {NULL, "%s = zext i32 %x to i64\n" W("i64 %s", "") RETURN,
     W("i32 %x", "DW_OP_LLVM_fragment, 0, 32") W("i32 0", "DW_OP_LLVM_fragment, 32, 32") RETURN},
    {"integer", "%s = zext i32 %x to i64\n" W("i64 %s", "") RETURN,
     W("i32 0", "DW_OP_LLVM_fragment, 0, 32") W("i32 %x", "DW_OP_LLVM_fragment, 32, 32") RETURN},
    {"pointer", "%s = getelementptr i8, ptr %p, i64 8\n" W("ptr %s", "") RETURN, W("ptr %p", "") RETURN},
    {"floating", "%a = bitcast i32 %x to float\n%s = fneg float %a\n" V("float %s") RETURN, V("i32 %x") RETURN},
};

static const pair choices[] = {
    {NULL, V("i32 poison") RETURN, V("i32 1") RETURN},
    {NULL, V("i32 1") RETURN, V("i32 poison") RETURN},
    {NULL, "%s = freeze i32 poison\n" V("i32 %s") RETURN, V("i32 5") RETURN},
    {NULL, SLOT W("ptr %s", "") RETURN, "%t = alloca i64\n" SLOT W("ptr %s", "") RETURN},
    // The source is undefined, or the code itself is wrong.
    {NULL, V("i32 1") STOP(2) "unreachable\n", V("i32 2") STOP(2) RETURN},
    {NULL, V("i32 1") RETURN, V("i32 2") "ret i32 1, !dbg !4\n"},
};

static const pair matching[] = {
    {"earlier", V("i32 1") STOP(2) V("i32 2") STOP(3) RETURN, V("i32 1") STOP(2) STOP(3) RETURN},
    {NULL, V("i32 1") STOP(2) V("i32 2") STOP(3) RETURN, V("i32 1") STOP(2) V("i32 poison") STOP(3) RETURN},
    {"later", V("i32 1") STOP(2) V("i32 2") STOP(3) RETURN, V("i32 2") STOP(2) STOP(3) RETURN},
    // A call is scheduled before other code.
    {NULL, V("i32 1") "%s = add i32 %x, 1, !dbg !2\n" V("i32 %s") STOP(3) RETURN,
     V("i32 1") STOP(3) "%s = add i32 %x, 1, !dbg !2\n" V("i32 %s") RETURN},
    // It is merged with another.
    {NULL, V("i32 1") V("i32 2") STOP(3) RETURN, V("i32 1") STOP(0) V("i32 2") RETURN},
    // At a join of two locations a debugger has none; with one left, it shows that.
    {NULL, V("i32 1") IF(V("i32 2") V("i32 3")) RETURN, V("i32 1") IF(V("i32 2")) RETURN},
    {"earlier", V("i32 1") IF(V("i32 2")) RETURN, V("i32 1") RETURN},
    {NULL, IF(V("i32 2")) RETURN, V("i32 2") RETURN},
    {NULL, LOOP("1", V("i32 %i")), LOOP("2", V("i32 %i"))},
    {"of a phi", LOOP("1", V("i32 %i")), LOOP("1", COMPUTED("i32 %i", "DW_OP_plus_uconst, 9"))},
    // The variable is out of scope at the return, but not at line 9.
    {NULL, "#dbg_value(i32 1, !22, !DIExpression(), !9)\n" RETURN, "#dbg_value(i32 2, !22, !DIExpression(), !9)\n" RETURN},
    {"never", "#dbg_value(i32 1, !22, !DIExpression(), !9)\n" STOP(9) RETURN,
     "#dbg_value(i32 2, !22, !DIExpression(), !9)\n" STOP(9) RETURN},
    {NULL, "call void @g(i32 %x), !dbg !2\n" RETURN, "#dbg_value(i32 %x, !23, !DIExpression(), !12)\n" STOP(12) RETURN},
    {"never", "call void @g(i32 %x), !dbg !2\n" RETURN, "#dbg_value(i32 %y, !23, !DIExpression(), !12)\n" STOP(12) RETURN},
    {"never", "call void @g(i32 %x), !dbg !2\n" RETURN, "call void @g(i32 0), !dbg !2\n" RETURN},
};

#define TWO_STORES SLOT DECLARE("%s", "") "store i32 %x, ptr %s\n" STOP(2) "store i32 %y, ptr %s\n" RETURN
#define TRACKED(second) \
  SLOT "store i32 %x, ptr %s, !DIAssignID !40\n" ASSIGN("%x", "!40") STOP(2) second RETURN
#define IN_PAIR(expression) \
  "%s = alloca [2 x i32]\n" DECLARE("%s", expression) "%t = getelementptr i8, ptr %s, i64 4\n" \
  "store i32 77, ptr %s\nstore i32 %x, ptr %t\n" STOP(2) RETURN

static const pair memory[] = {
    {NULL, TWO_STORES, V("i32 %x") STOP(2) V("i32 %y") RETURN},
    {"earlier", TWO_STORES, V("i32 %x") STOP(2) RETURN},
    {NULL, TWO_STORES, SLOT DECLARE("%s", "") "store i32 %x, ptr %s\n" STOP(2) RETURN},
    {NULL, TWO_STORES, IN_PAIR("DW_OP_plus_uconst, 4")},
    {"in memory", TWO_STORES, IN_PAIR("")},
    {"in memory", V("i32 %x") RETURN, SLOT "store i32 %y, ptr %s\n" RECORD("!20", "ptr %s", "DW_OP_deref") RETURN},
    {NULL, TRACKED("store i32 %y, ptr %s, !DIAssignID !41\n" ASSIGN("%y", "!41")), TRACKED(ASSIGN("%y", "!41"))},
    {"never", TRACKED("store i32 %y, ptr %s, !DIAssignID !41\n" ASSIGN("%y", "!41")), TRACKED(ASSIGN("77", "!41"))},
    // While the store is there, a debugger does not use the record's value.
    {NULL, TRACKED("store i32 %y, ptr %s, !DIAssignID !41\n" ASSIGN("%y", "!41")),
     TRACKED("store i32 %y, ptr %s, !DIAssignID !41\n" ASSIGN("77", "!41"))},
    // A store without a link assigns too.
    {"earlier", TRACKED("store i32 %y, ptr %s\n"), V("i32 %x") STOP(2) RETURN},
    // The markers of a lifetime do not hide what happens within it.
    {"never", SLOT "call void @llvm.lifetime.start.p0(ptr %s)\n" DECLARE("%s", "") "store i32 5, ptr %s\n"
     "%t = add i32 %x, 1, !dbg !2\ncall void @llvm.lifetime.end.p0(ptr %s)\n" RETURN,
     V("i32 6") "%t = add i32 %x, 1, !dbg !2\n" RETURN},
};
// clang-format on

static irv_module *module_with(irv_context *context, const char *body) {
  char *text = irv_format(frame, body);
  irv_module *module = irv_test_parse(context, text);
  free(text);
  return module;
}

static irv_debug_result check(const irv_module *source, const irv_module *target) {
  irv_debug_checker *checker = irv_debug_checker_create();
  const irv_debug_result result = irv_check_debug_values(checker, irv_test_function(source, "f"),
                                                         irv_test_function(target, "f"), NULL);
  irv_debug_checker_destroy(checker);
  return result;
}

static void check_pairs(const pair *pairs, size_t count) {
  size_t failures = 0;
  for (const pair *p = pairs; p < pairs + count; p++) {
    irv_context *context = irv_context_create();
    irv_debug_result result =
        check(module_with(context, p->source), module_with(context, p->target));
    if (p->wrong ? !result.signature || !strstr(result.signature, p->wrong) : !!result.signature) {
      print_error("%s=>\n%sgives: %s\n", p->source, p->target,
                  result.signature ? result.signature : "nothing");
      failures++;
    }
    irv_debug_result_free(&result);
    irv_context_destroy(context);
  }
  assert_int_equal(failures, 0);
}

IRV_TEST(expressions_are_evaluated) { check_pairs(expressions, IRV_COUNT_OF(expressions)); }
IRV_TEST(what_is_open_raises_no_alarm) { check_pairs(choices, IRV_COUNT_OF(choices)); }
IRV_TEST(stops_are_matched) { check_pairs(matching, IRV_COUNT_OF(matching)); }
IRV_TEST(variables_in_memory_are_followed) { check_pairs(memory, IRV_COUNT_OF(memory)); }

IRV_TEST(the_message_has_both_values) {
  irv_context *context = irv_context_create();
  irv_debug_result result =
      check(module_with(context, V("i32 -3") RETURN), module_with(context, V("i32 8") RETURN));
  assert_string_equal(result.message, "at line 4 a debugger shows `v` as 8, but it is -3");
  irv_assert_contains(result.explanation, "i32 %x = ");
  irv_debug_result_free(&result);
  irv_context_destroy(context);
}

static irv_module *after_passes(const irv_module *module, const char *passes) {
  irv_module *copy = irv_module_clone(module);
  irv_pipeline pipeline = {0};
  irv_buffer error = {0};
  assert_true(irv_pipeline_parse(&pipeline, passes, &error));
  assert_true(
      irv_passes_run(pipeline.items, pipeline.count, copy, &(irv_pass_options){0}, NULL, &error));
  IRV_VEC_FREE(pipeline);
  return copy;
}

IRV_TEST(built_in_passes_end_the_values_that_they_lose) {
  static const char *const cases[][2] = {
      {"simplifycfg", V("i32 1") IF(V("i32 2")) RETURN},
      {"simplifycfg",
       V("i32 1") "switch i32 %x, label %a [i32 0, label %b\ni32 1, label %join]\na:\n" V(
           "i32 2") "br label %join\nb:\n" STOP(2) "br label %join\njoin:\n" RETURN},
      {"mem2reg", "%s = alloca i32, !DIAssignID !41\n" ASSIGN(
                      "poison", "!41") "store i32 %x, ptr %s, !DIAssignID !40\n" ASSIGN("%x", "!40")
                      STOP(2) "store i32 %y, ptr %s\n" RETURN},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_context *context = irv_context_create();
    const irv_module *source = module_with(context, cases[i][1]);
    const irv_debug_result result = check(source, after_passes(source, cases[i][0]));
    if (result.message) fail_msg("%s", result.explanation);
    assert_true(result.runs > 0);
    irv_context_destroy(context);
  }
}

// Each pass is given the records that those before it have made.
IRV_TEST(built_in_passes_show_right_values_in_generated_code) {
  static const char *const passes[] = {"inline",    "mem2reg",  "simplifycfg", "cse",
                                       "constfold", "peephole", "dag",         "dce"};
  irv_context *context = irv_context_create();
  irv_debug_checker *checker = irv_debug_checker_create();
  const irv_module *source =
      irv_survival_annotate(irv_generate(context, &(irv_gen_options){.seed = 8, .count = 200}));
  for (size_t i = 0; i < IRV_COUNT_OF(passes); i++) {
    const irv_module *target = after_passes(source, passes[i]);
    uint64_t compared = 0;
    IRV_FOR_EACH_FUNCTION (function, source) {
      const irv_function *after =
          irv_module_find_function(target, function->global.value.name->data);
      if (!function->first || !after) continue;
      const irv_debug_result result =
          irv_check_debug_values(checker, function, after, &(irv_debug_options){.inputs = 8});
      if (result.message) fail_msg("%s: %s", passes[i], result.explanation);
      compared += result.compared;
    }
    if (!compared) fail_msg("nothing was compared after %s", passes[i]);
    source = target;
  }
  irv_debug_checker_destroy(checker);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(expressions_are_evaluated),
      cmocka_unit_test(what_is_open_raises_no_alarm),
      cmocka_unit_test(stops_are_matched),
      cmocka_unit_test(variables_in_memory_are_followed),
      cmocka_unit_test(the_message_has_both_values),
      cmocka_unit_test(built_in_passes_end_the_values_that_they_lose),
      cmocka_unit_test(built_in_passes_show_right_values_in_generated_code),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
