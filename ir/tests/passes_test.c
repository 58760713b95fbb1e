// What each built-in pass does to a case of each kind. That they keep the meaning of random code is
// tested beside the oracle.
#include "ir/passes/builtin.h"
#include "ir/passes/pipeline.h"
#include "ir/tests/fixture.h"

static irv_change run(irv_module *module, const char *passes, const irv_pass_options *options) {
  irv_pipeline pipeline = {0};
  irv_buffer error = {0};
  irv_change change = IRV_UNCHANGED;
  assert_true(irv_pipeline_parse(&pipeline, passes, &error));
  assert_true(irv_passes_run(pipeline.items, pipeline.count, module, options, &change, &error));
  IRV_VEC_FREE(pipeline);
  irv_assert_valid(module);
  return change;
}

typedef struct rewrite {
  const char *passes;
  const char *before; // the body of @f
  const char *after;  // NULL if it must not change
} rewrite;

static char *module_around(const char *body) {
  return irv_format(
      "declare void @use(i8)\n declare i8 @pure(i8) nounwind willreturn memory(none)\n"
      "declare void @llvm.lifetime.start.p0(ptr)\n"
      "define i8 @f(i8 %%x, i8 %%y, i1 %%c, ptr %%p) {\n%s\n}",
      body);
}

static const rewrite rewrites[] = {
    {"constfold", "%a = add i8 100, 28\n %b = ashr i8 %a, 1\n ret i8 %b", "ret i8 -64"},
    {"constfold", "%a = add nsw i8 100, 28\n ret i8 %a", "ret i8 poison"},
    {"constfold", "%a = sdiv i8 -128, -1\n ret i8 %a", NULL},
    {"constfold", "%a = and i8 undef, 1\n ret i8 %a", NULL},
    {"constfold",
     "%v = mul <2 x i8> <i8 2, i8 poison>, splat (i8 3)\n"
     "%a = extractelement <2 x i8> %v, i8 0\n ret i8 %a",
     "ret i8 6"},
    {"constfold", "%h = fdiv float 7.0, 2.0\n %a = fptosi float %h to i8\n ret i8 %a", "ret i8 3"},
    {"constfold", "%n = fdiv float 0.0, 0.0\n %a = fptosi float %n to i8\n ret i8 %a", NULL},
    {"dce", "%a = add i8 %x, 1\n %b = call i8 @pure(i8 %a)\n %l = load i8, ptr %p\n ret i8 %x",
     "ret i8 %x"},
    {"dce", "%l = load volatile i8, ptr %p\n call void @use(i8 0)\n ret i8 %x", NULL},
    {"dce", "e: br label %l\n l: %i = phi i8 [0, %e], [%n, %l]\n %n = add i8 %i, 1\n br label %l",
     "e: br label %l\n l: br label %l"},
    {"cse", "%a = add nsw i8 %x, %y\n %b = add i8 %y, %x\n ret i8 %b",
     "%a = add i8 %x, %y\n ret i8 %a"},
    {"cse", "%a = sub i8 %x, %y\n %b = sub i8 %y, %x\n ret i8 %b", NULL},
    {"cse", "store i8 %x, ptr %p\n %a = load i8, ptr %p\n ret i8 %a",
     "store i8 %x, ptr %p\n ret i8 %x"},
    {"cse", "%a = load i8, ptr %p\n call void @use(i8 %a)\n %b = load i8, ptr %p\n ret i8 %b",
     NULL},
    {"cse",
     "e: %a = load i8, ptr %p\n br label %l\n"
     "l: %b = load i8, ptr %p\n store i8 %x, ptr %p\n br label %l",
     NULL},
    {"cse",
     "br i1 %c, label %l, label %r\n l: %a = add i8 %x, 1\n ret i8 %a\n"
     "r: %b = add i8 %x, 1\n ret i8 %b",
     NULL},
    {"simplifycfg",
     "e: switch i8 2, label %d [i8 1, label %d  i8 2, label %two]\n"
     "d: ret i8 0\n two: ret i8 %x",
     "e: ret i8 %x"},
    {"simplifycfg",
     "e: br i1 %c, label %l, label %j\n l: br label %j\n"
     "j: %r = phi i8 [%x, %l], [%y, %e]\n ret i8 %r",
     "e: %0 = select i1 %c, i8 %x, i8 %y\n ret i8 %0"},
    {"simplifycfg",
     "e: switch i8 %x, label %j [i8 1, label %l]\n l: br label %j\n"
     "j: %r = phi i8 [%x, %l], [%y, %e]\n ret i8 %r",
     NULL},
    {"simplifycfg", "e: br label %l\n l: br label %l", NULL},
    {"mem2reg",
     "e: %v = alloca i8\n br i1 %c, label %l, label %j\n l: store i8 %x, ptr %v\n br label %j\n"
     "j: %r = load i8, ptr %v\n ret i8 %r",
     "e: br i1 %c, label %l, label %j\n l: br label %j\n"
     "j: %v1 = phi i8 [undef, %e], [%x, %l]\n ret i8 %v1"},
    {"mem2reg",
     "%v = alloca i8\n store i8 %x, ptr %v\n call void @llvm.lifetime.start.p0(ptr %v)\n"
     "%r = load i8, ptr %v\n ret i8 %r",
     "ret i8 undef"},
    {"mem2reg", "%v = alloca i8\n store ptr %v, ptr %p\n %r = load i8, ptr %v\n ret i8 %r", NULL},
};

IRV_CONTEXT_TEST(each_pass_makes_its_rewrites_and_no_others) {
  for (size_t i = 0; i < IRV_COUNT_OF(rewrites); i++) {
    const rewrite *r = &rewrites[i];
    char *before = module_around(r->before);
    char *after = module_around(r->after ? r->after : r->before);
    irv_module *module = irv_test_parse(context, before);
    const irv_change change = run(module, r->passes, NULL);
    irv_assert_module_is(module, after);
    assert_int_equal(change != IRV_UNCHANGED, r->after != NULL);
    free(before);
    free(after);
  }
}

static const char with_debug_info[] =
    "declare void @sink(ptr)\n"
    "define internal i8 @twice(i8 %a, ptr %q) !dbg !4 {\n"
    "  %slot = alloca i8\n"
    "    #dbg_declare(ptr %slot, !7, !DIExpression(), !6)\n"
    "  store i8 %a, ptr %slot, !dbg !6\n"
    "  tail call void @sink(ptr %q), !dbg !6, !mine !{}\n"
    "  %b = load i8, ptr %slot, !dbg !6\n"
    "  %r = add i8 %b, %b, !dbg !6\n"
    "  ret i8 %r, !dbg !6\n"
    "}\n"
    "define i8 @f(i8 %x) mustprogress !dbg !3 {\n"
    "  %local = alloca i8\n"
    "  %y = call i8 @twice(i8 %x, ptr %local), !dbg !5\n"
    "  ret i8 %y, !dbg !5\n"
    "}\n"
    "!llvm.dbg.cu = !{!1}\n !llvm.module.flags = !{!0}\n"
    "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
    "!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)\n"
    "!2 = !DIFile(filename: \"a.c\", directory: \"\")\n"
    "!3 = distinct !DISubprogram(name: \"f\", unit: !1, type: !8, spFlags: DISPFlagDefinition)\n"
    "!4 = distinct !DISubprogram(name: \"twice\", unit: !1, type: !8, spFlags: "
    "DISPFlagDefinition)\n"
    "!5 = !DILocation(line: 5, scope: !3)\n !6 = !DILocation(line: 6, scope: !4)\n"
    "!7 = !DILocalVariable(name: \"v\", scope: !4)\n !8 = !DISubroutineType(types: !{null})\n";

IRV_CONTEXT_TEST(inlining_then_promotion_keeps_locations_and_variables) {
  irv_module *module = irv_test_parse(context, with_debug_info);
  assert_int_equal(run(module, "inline", NULL), IRV_CHANGED_CFG);
  irv_assert_module_lacks(module, "@twice");
  irv_assert_module_lacks(module, "tail call");
  irv_assert_module_lacks(module, "mustprogress");
  irv_assert_module_has(module, "call void @llvm.lifetime.start.p0(ptr %slot)");
  irv_assert_module_has(module, "inlinedAt: ");
  irv_assert_module_has(module, "!mine");
  assert_int_equal(run(module, "mem2reg", NULL), IRV_CHANGED_INSTRUCTIONS);
  irv_assert_module_has(module, "#dbg_value(i8 %x, ");
  irv_assert_module_has(module, "%r = add i8 %x, %x, !dbg");
}

IRV_CONTEXT_TEST(inlining_leaves_what_it_would_break) {
  static const char *const callees[] = {
      "weak void @g(ptr %p) { ret void }",
      "void @g(ptr byval(i8) %p) { store i8 0, ptr %p\n ret void }",
      "void @g(ptr %p) null_pointer_is_valid { ret void }",
      "void @g(ptr %p) noinline { ret void }",
      "void @g(ptr %p) { musttail call void @g(ptr %p)\n ret void }",
  };
  for (size_t i = 0; i < IRV_COUNT_OF(callees); i++) {
    char *text = irv_format(
        "define %s\n define void @f(ptr %%p) { call void @g(ptr %%p)\n ret void }", callees[i]);
    assert_int_equal(run(irv_test_parse(context, text), "inline", NULL), IRV_UNCHANGED);
    free(text);
  }
}

IRV_CONTEXT_TEST(arc_calls_stay_but_their_uses_take_the_argument) {
  static const struct {
    const char *name;
    bool expands;
  } cases[] = {
      {"llvm.objc.retain", true},       {"objc_retainAutoreleasedReturnValue", true},
      {"objc_autorelease", true},       {"llvm.objc.autoreleaseReturnValue", true},
      {"objc_retainAutorelease", true}, {"llvm.objc.retainAutoreleaseReturnValue", true},
      {"llvm.objc.retainBlock", false}, {"objc_retained", false},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    char *text = irv_format("declare void @objc_release(ptr)\n declare ptr @%s(ptr)\n"
                            "define ptr @f(ptr %%p) { %%r = call ptr @%s(ptr %%p)\n ret ptr %%r }",
                            cases[i].name, cases[i].name);
    irv_module *module = irv_test_parse(context, text);
    free(text);
    const irv_pass_options off = {.no_arc_optimisation = true};
    assert_int_equal(run(module, "objc-arc-expand", &off), IRV_UNCHANGED);
    run(module, "objc-arc-expand", NULL);
    irv_assert_module_has(module, "%r = call ptr");
    irv_assert_module_has(module, cases[i].expands ? "ret ptr %p" : "ret ptr %r");
  }
}

static bool refuse(void *calls, const irv_module *module, const irv_pass *pass, irv_buffer *error) {
  ++*(int *)calls;
  irv_buffer_printf(error, "%s broke %s", pass->name, module->functions.first->value.name->data);
  return false;
}

IRV_CONTEXT_TEST(the_manager_traces_and_stops_where_the_hook_fails) {
  irv_module *module = irv_test_parse(
      context, "define i8 @f(i8 %x) { %dead = add i8 %x, 1\n %a = add i8 1, 2\n ret i8 %a }");
  char *trace;
  size_t size;
  int calls = 0;
  const irv_pass_options options = {open_memstream(&trace, &size), refuse, .verify_data = &calls};
  const irv_pass *const passes[] = {&irv_cse_pass, &irv_constfold_pass, &irv_dce_pass};
  irv_buffer error = {0};
  assert_false(irv_passes_run(passes, IRV_COUNT_OF(passes), module, &options, NULL, &error));
  fclose(options.trace);
  assert_int_equal(calls, 1);
  assert_string_equal(irv_buffer_text(&error), "constfold broke f");
  assert_string_equal(trace, "constfold: @f: %a = add i8 1, 2  => 3\n");
  irv_assert_module_has(module, "%dead");
  irv_pipeline pipeline = {0};
  assert_false(irv_pipeline_parse(&pipeline, "dce,gvn", &error));
  irv_assert_contains(irv_buffer_text(&error), "unknown pass 'gvn'");
  IRV_VEC_FREE(pipeline);
  irv_buffer_free(&error);
  free(trace);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_pass_makes_its_rewrites_and_no_others),
      cmocka_unit_test(inlining_then_promotion_keeps_locations_and_variables),
      cmocka_unit_test(inlining_leaves_what_it_would_break),
      cmocka_unit_test(arc_calls_stay_but_their_uses_take_the_argument),
      cmocka_unit_test(the_manager_traces_and_stops_where_the_hook_fails),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
