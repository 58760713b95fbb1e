// The pass `dag`. The invariants run after each phase, and the oracle judges every result.
#include "checker/check.h"
#include "checker/dag/invariants.h"
#include "checker/survival/survival.h"
#include "generator/generate.h"
#include "ir/core/attachment.h"
#include "ir/core/clone.h"
#include "ir/core/debug_info.h"
#include "ir/dag/graphviz.h"
#include "ir/dag/pass.h"
#include "ir/dag/phases.h"
#include "ir/passes/rules/rule.h"
#include "ir/tests/text.h"
#include "oracle/refine.h"

// Checks each phase, and lists its nodes, each line starting with the phase.
static bool record_phase(void *data, const irv_dag *dag, const char *phase, irv_buffer *error) {
  for (const irv_dag_node *node = dag->first; data && node; node = node->next) {
    irv_buffer_printf(data, "%s: ", phase);
    irv_dag_print_node(data, node);
    irv_buffer_putc(data, '\n');
  }
  return irv_check_dag_hook(NULL, dag, phase, error);
}

static irv_change run_pass(irv_module *module, irv_buffer *nodes) {
  irv_buffer error = {0};
  irv_failures failures = {0};
  irv_change change;
  const irv_pass_options options = {.verify_dag = record_phase, .verify_data = nodes};
  if (irv_passes_run((const irv_pass *[]){&irv_dag_pass}, 1, module, &options, &change, &error) &&
      !irv_check_module(module, &(irv_check_options){IRV_CHECK_ALL}, &failures))
    irv_failure_describe(&error, &failures.items[0]);
  if (error.size) fail_msg("%s\n%s", irv_buffer_text(&error), irv_test_print(module, 0));
  return change;
}

// Runs the pass on a copy, which it returns. Counts the functions that the oracle could judge.
static irv_module *run_and_judge(const irv_module *source, irv_buffer *nodes, size_t *judged,
                                 bool undef) {
  irv_module *target = irv_module_clone(source);
  run_pass(target, nodes);
  irv_oracle *oracle = irv_oracle_create();
  irv_refine_options options = irv_refine_defaults();
  options.rungs = IRV_RUNGS_CHEAP;
  options.local_view = true;
  options.undef = undef;
  options.timeout = 0.2;
  IRV_FOR_EACH_FUNCTION (function, source) {
    if (!function->first) continue;
    const irv_function *after = irv_test_function(target, function->global.value.name->data);
    irv_refine_result result = irv_refine(oracle, function, after, &options);
    if (result.verdict == IRV_VERDICT_WRONG || result.internal) {
      irv_buffer text = {0};
      irv_print_function(&text, function);
      irv_print_function(&text, after);
      fail_msg("%s\n%s\n%s", irv_buffer_text(&text), result.reason, result.counterexample);
    }
    *judged += result.verdict != IRV_VERDICT_UNKNOWN && result.verdict != IRV_VERDICT_UNSUPPORTED;
    irv_refine_result_free(&result);
  }
  irv_oracle_destroy(oracle);
  return target;
}

// Counts the nodes of a phase whose line has `part`.
static int count_nodes(irv_buffer *nodes, const char *phase, const char *part) {
  int count = 0;
  for (const char *line = irv_buffer_text(nodes); *line; line = strchr(line, '\n') + 1)
    count += !strncmp(line, phase, strlen(phase)) && line[strlen(phase)] == ':' &&
             memmem(line, strcspn(line, "\n"), part, strlen(part));
  return count;
}

// The body of `TYPE @f(ptr %p, ptr %q, i32 %x, i32 %y, i64 %w, i8 %b, float %r)`, and how many
// nodes of one kind it has after one phase.
static const struct {
  const char *type;
  const char *body;
  const char *phase;
  const char *node;
  int count;
} cases[] = {
    // Building
    {"i32", "%a = mul i32 %x, %y\n%c = mul i32 %x, %y\n%v = udiv i32 %a, %c", "build", "= mul", 1},
    {"i32", "%a = udiv i32 %x, %y\ncall void @g()\n%c = udiv i32 %x, %y\n%v = mul i32 %a, %c",
     "build", "= udiv", 2},
    {"i1",
     "%s = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)\n"
     "%v = extractvalue {i32, i1} %s, 1",
     "select", "i32, i1 = ADDS", 1},
    {"{i32, i1}", "%v = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)", "build",
     "= call", 1},
    {"i32", "%v = call noundef i32 @llvm.smax.i32(i32 %x, i32 %y)", "build", "= smax", 0},
    {"<2 x i32>", "%a = bitcast i64 %w to <2 x i32>\n%v = add <2 x i32> %a, %a", "select", "opaque",
     3},
    {"ptr", "%v = getelementptr inbounds {i32, [3 x i16]}, ptr %p, i64 1, i32 1, i8 -1", "build",
     "constant 14", 1},
    {"i1",
     "%s = cmpxchg ptr %p, i32 %x, i32 %y acq_rel monotonic\n"
     "%v = extractvalue {i32, i1} %s, 1",
     "select", "i32, i1, ch = CAS", 1},
    {"i8", "%v = atomicrmw xchg ptr %p, i8 %b seq_cst", "select", "= SWP", 1},
    {"i64", "%v = atomicrmw umax ptr %p, i64 %w monotonic", "select", "= AMO umax", 1},
    {"float", "%a = call float @llvm.floor.f32(float %r)\n%v = fneg nnan float %a", "select",
     "t.libcall ffloor", 1},
    {"float", "%v = call float @llvm.powi.f32.i32(float %r, i32 %x)", "build", "= fpowi", 1},
    // Combining
    {"i32", "%a = xor i32 %x, %x\n%v = add i32 %y, %a", "combine", "= add", 0},
    {"i32", "%v = udiv i32 %x, 8", "combine", "= lshr", 1},
    {"i32", "%a = add i32 2, 3\n%v = mul i32 %a, 7", "combine", "constant 35", 1},
    {"i32", "store i32 %x, ptr %p\n%v = load i32, ptr %p", "combine", "= load", 0},
    {"i32", "store i32 %x, ptr %p\nstore i32 %y, ptr %q\n%v = load i32, ptr %p", "combine",
     "= load", 1},
    {"i32", "store i32 %x, ptr %p\ncall void @g()\n%v = load i32, ptr %p", "combine", "= load", 1},
    {"i32", "store i32 %x, ptr %p\n%v = load volatile i32, ptr %p", "combine", "= load", 1},
    {"i32",
     "%n = getelementptr i8, ptr %p, i64 4\nstore i32 %x, ptr %p\nstore i32 %y, ptr %n\n"
     "%v = load i32, ptr %p",
     "combine", "= load", 0},
    {"i32",
     "%n = getelementptr i8, ptr %p, i64 3\nstore i32 %x, ptr %p\nstore i8 %b, ptr %n\n"
     "%v = load i32, ptr %p",
     "combine", "= load", 1},
    {"i32",
     "%m = alloca i32\n%n = alloca i32\nstore i32 %x, ptr %m\nstore i32 %y, ptr %n\n"
     "%v = load i32, ptr %m",
     "combine", "= load", 0},
    {"i16", "%n = getelementptr i8, ptr %p, i64 2\nstore i64 %w, ptr %p\n%v = load i16, ptr %n",
     "combine", "= load", 0},
    {"i32",
     "%a = load i32, ptr %p, !range !{i32 0, i32 2}\n%c = load i32, ptr %p\n"
     "%t = icmp eq i32 %x, 0\n%v = select i1 %t, i32 %a, i32 %c",
     "build", "= load", 1},
    {"i32",
     "%n = getelementptr i8, ptr %p, i64 4\n%a = load i32, ptr %p, !range !{i32 0, i32 2}\n"
     "store i32 %a, ptr %n\n%v = load i32, ptr %p",
     "combine", "= load", 1},
    {"void", "store i32 %x, ptr %p\nstore i8 %b, ptr %q\nstore i64 %w, ptr %p", "combine",
     "= store", 2},
    {"i8", "store i32 %x, ptr %p\n%v = load i8, ptr %q\nstore i32 %y, ptr %p", "combine", "= store",
     2},
    {"void", "%a = load i32, ptr %p\nstore i32 %a, ptr %p", "combine", " align ", 0},
    {"void", "%a = load i32, ptr %p\nstore i8 %b, ptr %q\nstore i32 %a, ptr %p", "combine",
     "= store", 2},
    {"i64", "%a = load i16, ptr %p\n%v = sext i16 %a to i64", "combine", "i64, ch = load sext i16",
     1},
    {"void", "%a = trunc i64 %w to i16\nstore i16 %a, ptr %p", "combine", "store trunc i16", 1},
    {"ptr", "%v = getelementptr inbounds i32, ptr %p, i64 1\nstore i32 %x, ptr %v", "select",
     "pre-indexed", 1},
    {"ptr", "%a = load i32, ptr %p\nstore i32 %a, ptr %q\n%v = getelementptr i32, ptr %p, i64 1",
     "select", "post-indexed", 1},
    {"ptr", "%v = getelementptr i8, ptr %p, i64 8\nstore ptr %v, ptr %v", "select", "indexed", 0},
    // Legalising and selecting
    {"i8", "%v = mul i8 %b, %b", "legalise", "i32 = mul", 1},
    {"i64", "%a = zext i32 %x to i64\n%v = sub i64 %a, %w", "select", "= SBC", 1},
    {"i64", "%v = load i64, ptr %p", "legalise", "align 4 at %p+4", 1},
    {"i64", "%v = load volatile i64, ptr %p", "legalise", "i64, ch = load", 1},
    {"i64", "%v = urem i64 %w, 1000", "legalise", "t.libcall urem", 1},
    {"i32", "%a = mul i32 %x, %y\n%v = add i32 %y, %a", "select", "= MADD", 1},
    {"i32", "%v = add i32 %x, 2047", "select", "= ADDI 2047", 1},
    {"i32", "%v = add i32 %x, 2048", "select", "= MOVI 2048", 1},
};

IRV_TEST(each_phase_does_its_work) {
  irv_context *context = irv_context_create();
  for (size_t i = 0; i < 2 * IRV_COUNT_OF(cases); i++) {
    const size_t n = i / 2;
    char *text = irv_format(
        "target datalayout = \"%s\"\ndeclare void @g()\n"
        "define %s @f(ptr %%p, ptr %%q, i32 %%x, i32 %%y, i64 %%w, i8 %%b, float %%r) {\n"
        "%s\nret %s %s\n}\n",
        i % 2 ? "E" : "e", cases[n].type, cases[n].body, cases[n].type,
        strcmp(cases[n].type, "void") != 0 ? "%v" : "");
    irv_buffer nodes = {0};
    size_t judged = 0;
    run_and_judge(irv_test_parse(context, text), &nodes, &judged, true);
    if (count_nodes(&nodes, cases[n].phase, cases[n].node) != cases[n].count || !judged)
      fail_msg("%s\n%s\njudged: %zu", text, irv_buffer_text(&nodes), judged);
    irv_buffer_free(&nodes);
    free(text);
  }
  irv_context_destroy(context);
}

// Each computes %v, of type T, from %a and %b. `%c` is a condition and `%p` a pointer.
static const char *const operations[] = {
    "add T %a, %b",
    "sub T %a, %b",
    "mul T %a, %b",
    "xor T %a, %b",
    "udiv exact T %a, %b",
    "srem T %a, %b",
    "select i1 %c, T %a, T %b",
    "freeze T %a",
    "sext i1 %c to T",
    "urem T %b, W\n%v = shl T %a, %u",
    "urem T %b, W\n%v = lshr T %a, %u",
    "urem T %b, W\n%v = ashr T %a, %u",
    "icmp slt T %a, %b\n%v = zext i1 %u to T",
    "icmp uge T %a, %b\n%v = zext i1 %u to T",
    "icmp ne T %a, %b\n%v = zext i1 %u to T",
    "trunc T %a to i2\n%v = sext i2 %u to T",
    "sext T %a to i256\n%h = lshr i256 %u, 70\n%v = trunc i256 %h to T",
    "call T @llvm.smin.T(T %a, T %b)",
    "call T @llvm.umax.T(T %a, T %b)",
    "call T @llvm.abs.T(T %a, i1 false)",
    "call T @llvm.ctpop.T(T %a)",
    "call T @llvm.fshl.T(T %a, T %b, T %b)",
    "getelementptr i8, ptr %p, i64 0\n%v = load T, ptr %u, align 1\nstore T %a, ptr %u, align 1",
};

static void add_function(irv_buffer *text, size_t index, unsigned width) {
  const char *operation = operations[index];
  char *pattern =
      irv_format("define T @f%zu.W(T %%a, T %%b, i1 %%c, ptr %%p) {\n%%%c = %s\nret T %%v\n}\n",
                 index, strchr(operation, '\n') ? 'u' : 'v', operation);
  for (const char *c = pattern; *c; c++) {
    if (*c == 'T' || *c == 'W')
      irv_buffer_printf(text, "%s%u", *c == 'T' ? "i" : "", width);
    else
      irv_buffer_putc(text, *c);
  }
  free(pattern);
}

IRV_TEST(promotes_and_expands_every_operation) {
  static const unsigned widths[] = {3, 16, 33, 56, 64, 96, 130};
  irv_context *context = irv_context_create();
  for (size_t w = 0; w < IRV_COUNT_OF(widths); w++) {
    irv_buffer text = {0};
    irv_buffer_printf(&text, "target datalayout = \"%s\"\n", w % 2 ? "E" : "e");
    for (size_t i = 0; i < IRV_COUNT_OF(operations); i++) add_function(&text, i, widths[w]);
    size_t judged = 0;
    run_and_judge(irv_test_parse(context, irv_buffer_text(&text)), NULL, &judged, widths[w] <= 33);
    assert_int_equal(judged, IRV_COUNT_OF(operations));
    irv_buffer_free(&text);
  }
  irv_context_destroy(context);
}

IRV_TEST(a_division_made_by_a_rule_stays_after_a_call) {
  static const char rule[] = "Name: remainder\n%q = udiv %x, %y\n%m = mul %q, %y\n%r = sub %x, %m\n"
                             "=>\n%r = urem %x, %y\n";
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(
      context, "declare void @g()\ndefine i32 @f(i32 %x, i32 %y) {\ncall void @g()\n"
               "%q = udiv i32 %x, %y\n%m = mul i32 %q, %y\n%r = sub i32 %x, %m\nret i32 %r\n}\n");
  irv_rule_set rules = {0};
  irv_diagnostic diagnostic;
  assert_true(irv_rules_parse(&rules, "rule", rule, strlen(rule), &diagnostic));
  irv_dag *dag = irv_dag_create(context, module->layout);
  irv_dag_build(dag, irv_test_function(module, "f")->first);
  irv_dag_combine(dag, &rules, NULL);
  const irv_dag_node *remainder = irv_dag_operand(irv_dag_root(dag).node, 1).node;
  assert_int_equal(remainder->opcode, IRV_DAG_UREM);
  assert_int_equal(irv_dag_operand(remainder, 0).node->opcode, IRV_DAG_CALL);
  irv_dag_destroy(dag);
  irv_rules_free(&rules);
  irv_context_destroy(context);
}

IRV_TEST(leaves_what_it_cannot_improve) {
  static const char text[] =
      "declare i32 @g(i32, i8)\ndeclare i32 @personality(...)\n"
      "define i32 @f(i32 %x, i8 %b) personality ptr @personality {\n"
      "entry:\n  %a = udiv exact i32 %x, 1000, !custom !{}\n"
      "  %r = invoke i32 @g(i32 %a, i8 %b) to label %done unwind label %pad\n"
      "pad:\n  %l = landingpad {ptr, i32} cleanup\n  resume {ptr, i32} %l\n"
      "dead:\n  %self = add i8 %self, 1\n  br label %dead\n"
      "done:\n  %p = phi i32 [%a, %entry]\n  %t = musttail call i32 @g(i32 %p, i8 %b)\n"
      "  ret i32 %t\n}\n";
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, text);
  assert_int_equal(run_pass(module, NULL), IRV_UNCHANGED);
  irv_assert_module_is(module, text);
  irv_context_destroy(context);
}

IRV_TEST(keeps_locations_and_variables) {
  static const char text[] =
      "define i64 @f(i8 %b, i64 %w, ptr %p) !dbg !2 {\n"
      "  %narrow = mul i8 %b, %b, !dbg !4, !custom !{}\n"
      "  #dbg_value(i8 %narrow, !3, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !4)\n"
      "  %long = zext i8 %narrow to i64, !dbg !4\n"
      "  %wide = add i64 %long, %w, !dbg !4\n"
      "  #dbg_value(i64 %wide, !3, !DIExpression(), !4)\n"
      "  %out = mul i64 %wide, %wide, !dbg !4\n"
      "  %byte = load i8, ptr %p, !dbg !4, !noundef !{}\n"
      "  #dbg_value(i8 %byte, !3, !DIExpression(DW_OP_LLVM_fragment, 8, 8), !4)\n"
      "  store volatile i8 %byte, ptr %p, !dbg !4\n"
      "  br label %next, !dbg !4\n"
      "next:\n"
      "  #dbg_value(i64 %out, !3, !DIExpression(), !4)\n"
      "  ret i64 %out, !dbg !4\n}\n"
      "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!5}\n"
      "!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)\n"
      "!1 = !DIFile(filename: \"f.c\", directory: \"\")\n"
      "!2 = distinct !DISubprogram(name: \"f\", unit: !0, spFlags: DISPFlagDefinition)\n"
      "!3 = !DILocalVariable(name: \"v\", scope: !2, type: !DIBasicType(name: \"t\", size: 64))\n"
      "!4 = !DILocation(line: 7, scope: !2)\n!5 = !{i32 2, !\"Debug Info Version\", i32 3}\n";
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, text);
  irv_module *plain = irv_module_clone(module);
  irv_buffer nodes = {0};
  run_pass(module, &nodes);
  assert_int_equal(count_nodes(&nodes, "select", "stop_point line 7"), 2);
  IRV_FOR_EACH_BLOCK (block, irv_test_function(module, "f"))
    IRV_FOR_EACH_INST (inst, block) assert_non_null(irv_attachment_get(&inst->value, IRV_KIND_DBG));
  irv_assert_module_lacks(module, "poison");
  irv_assert_module_has(module, "DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_stack_value, "
                                "DW_OP_LLVM_fragment, 0, 8)");
  irv_assert_module_has(module, "DW_OP_constu, 32, DW_OP_shl, DW_OP_or, DW_OP_stack_value)");
  irv_assert_module_has(module, "#dbg_value(i8 %byte,");
  irv_assert_module_has(module, "#dbg_value(i64 %out,");
  irv_assert_module_has(module, "!noundef");
  irv_assert_module_has(module, "!custom");

  irv_di_strip(module);
  irv_di_strip(plain);
  run_pass(plain, NULL);
  char *without = irv_test_print(plain, 0);
  irv_assert_module_is(module, without);
  free(without);
  irv_buffer_free(&nodes);
  irv_context_destroy(context);
}

IRV_TEST(refines_generated_code) {
  enum { FUNCTIONS = 100 };
  irv_context *context = irv_context_create();
  size_t judged = 0;
  run_and_judge(irv_generate(context, &(irv_gen_options){.seed = 6, .count = FUNCTIONS}), NULL,
                &judged, false);
  assert_true(judged > FUNCTIONS / 2);
  irv_context_destroy(context);
}

IRV_TEST(loses_no_location_or_variable_of_generated_code) {
  irv_context *context = irv_context_create();
  irv_module *plain = irv_generate(context, &(irv_gen_options){.seed = 7, .count = 400});
  const irv_module *before = irv_survival_annotate(plain);
  irv_module *after = irv_module_clone(before);
  run_pass(plain, NULL);
  run_pass(after, NULL);
  irv_survival_report report = {.wants_lost_variables = true};
  IRV_FOR_EACH_FUNCTION (function, before) {
    if (!function->first) continue;
    const char *name = function->global.value.name->data;
    irv_survival_compare(function, irv_test_function(after, name), irv_test_function(plain, name),
                         &report);
  }
  for (size_t i = 0; i < report.losses.count; i++)
    print_error("%s\n", report.losses.items[i].message);
  assert_int_equal(report.losses.count, 0);
  assert_true(irv_survival_row_of(&report, "variable")->merged > 0);
  irv_survival_report_free(&report);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_phase_does_its_work),
      cmocka_unit_test(promotes_and_expands_every_operation),
      cmocka_unit_test(a_division_made_by_a_rule_stays_after_a_call),
      cmocka_unit_test(leaves_what_it_cannot_improve),
      cmocka_unit_test(keeps_locations_and_variables),
      cmocka_unit_test(refines_generated_code),
      cmocka_unit_test(loses_no_location_or_variable_of_generated_code),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
