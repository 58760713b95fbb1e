// The ladder's verdicts on pairs whose answers follow from the LangRef.
#include "oracle/refine.h"

#include "ir/support/alloc.h"
#include "ir/tests/text.h"

typedef enum answer {
  RIGHT,      // proved
  BOUNDED,    // right as far as loops are unrolled
  WRONG,      // with a counterexample
  NOT_RIGHT,  // wrong, though the interpreter need not be able to show it
  UNPROVABLE, // neither proved nor wrong: it rests on something that is not modelled
} answer;

// Two bodies for `define SIGNATURE`, where `@` in the signature stands for the name.
typedef struct pair {
  answer expected;
  const char *signature;
  const char *source;
  const char *target;
  const char *target_signature; // if it differs
} pair;

static const char declarations[] =
    "@g = global i32 0\n@h = global i32 0\n@text = constant [4 x i8] c\"abc\\00\"\n"
    "declare void @use(i32)\ndeclare void @take(ptr)\ndeclare i32 @pure(i32) memory(none) nounwind "
    "willreturn\n"
    "declare i32 @peek() memory(read) nounwind willreturn\ndeclare ptr @malloc(i64)\ndeclare void "
    "@free(ptr)\n"
    "declare void @fill(ptr) memory(argmem: write) nounwind willreturn\n"
    "declare i64 @strlen(ptr)\ndeclare ptr @strcpy(ptr, ptr)\n"
    "define i32 @twice(i32 %x) { %r = shl i32 %x, 1 ret i32 %r }\n"
    "!0 = !{!\"root\"}\n!1 = !{!\"int\", !0}\n!2 = !{!1, !1, i64 0}\n";

static char *definition(const char *signature, const char *name, const char *body) {
  const char *at = strchr(signature, '@') + 1;
  return irv_format("define %.*s%s%s {\n%s\n}\n", (int)(at - signature), signature, name, at, body);
}

static irv_refine_result judge(irv_oracle *oracle, const pair *p, irv_refine_options options) {
  char *source = definition(p->signature, "src", p->source);
  char *target =
      definition(p->target_signature ? p->target_signature : p->signature, "tgt", p->target);
  char *text = irv_format("%s%s%s", declarations, source, target);
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(context, text);
  const irv_refine_result result = irv_refine(oracle, irv_test_function(module, "src"),
                                              irv_test_function(module, "tgt"), &options);
  irv_context_destroy(context);
  free(source);
  free(target);
  free(text);
  return result;
}

// Testing is left out, so that each verdict is the encoder's, and each counterexample a model's.
static void check(void **state, const pair *pairs, size_t count) {
  irv_refine_options options = irv_refine_defaults();
  options.rungs = IRV_RUNGS_SYMBOLIC;
  options.timeout = 20;
  options.unroll = 2;
  size_t failures = 0;
  for (const pair *p = pairs; p < pairs + count; p++) {
    irv_refine_result result = judge(*state, p, options);
    const answer got = result.verdict == IRV_VERDICT_PROVED    ? RIGHT
                       : result.verdict == IRV_VERDICT_BOUNDED ? BOUNDED
                       : result.verdict == IRV_VERDICT_WRONG   ? WRONG
                                                               : UNPROVABLE;
    const bool fits =
        p->expected == NOT_RIGHT ? got == WRONG || got == UNPROVABLE : got == p->expected;
    if (!fits || result.internal || (got == WRONG && !result.counterexample)) {
      print_error("%s\n%s\n=> %s\n%s: %s\n\n", p->signature, p->source, p->target,
                  irv_verdict_name(result.verdict), result.reason ? result.reason : "");
      failures++;
    }
    irv_refine_result_free(&result);
  }
  assert_int_equal(failures, 0);
}

#define BINARY "i32 @(i32 %x, i32 %y)"
#define POINTERS "i32 @(ptr %p, ptr %q)"

static void judges_poison_and_undef(void **state) {
  static const pair pairs[] = {
      {RIGHT, BINARY, "%r = add nsw i32 %x, %y ret i32 %r", "%r = add i32 %y, %x ret i32 %r"},
      {WRONG, BINARY, "%r = add i32 %x, %y ret i32 %r", "%r = add nsw i32 %x, %y ret i32 %r"},
      {RIGHT, BINARY, "%n = sub i32 0, %y %r = sub i32 %x, %n ret i32 %r",
       "%r = add i32 %x, %y ret i32 %r"},
      {WRONG, BINARY, "%r = mul i32 %x, 2 ret i32 %r", "%r = add i32 %x, %x ret i32 %r"},
      {RIGHT, "i32 @(i32 noundef %x)", "%r = mul i32 %x, 2 ret i32 %r",
       "%r = add i32 %x, %x ret i32 %r"},
      {RIGHT, BINARY, "%r = add i32 %x, %x ret i32 %r", "%r = shl i32 %x, 1 ret i32 %r"},
      {RIGHT, BINARY, "ret i32 %x", "%r = freeze i32 %x ret i32 %r"},
      {WRONG, BINARY, "%r = freeze i32 %x ret i32 %r", "ret i32 %x"},
      {WRONG, BINARY, "%r = freeze i32 undef ret i32 %r", "ret i32 undef"},
      {WRONG, BINARY, "%a = freeze i32 %x %r = sub i32 %a, %a ret i32 %r",
       "%a = freeze i32 %x %b = freeze i32 %x %r = sub i32 %a, %b ret i32 %r"},
      {RIGHT, BINARY, "%r = add i32 %x, undef ret i32 %r", "ret i32 undef"},
      {WRONG, BINARY, "ret i32 undef", "ret i32 poison"},
      {WRONG, BINARY, "ret i32 0", "%r = udiv i32 0, %y ret i32 %r"},
      {WRONG, "i32 @(i1 %c)", "%r = select i1 %c, i32 1, i32 2 ret i32 %r",
       "br i1 %c, label %a, label %b a: ret i32 1 b: ret i32 2"},
  };
  check(state, pairs, IRV_COUNT_OF(pairs));
}

static void judges_floating_point(void **state) {
  static const pair pairs[] = {
      {RIGHT, "half @(half %x)", "%r = fadd half %x, -0.0 ret half %r", "ret half %x"},
      {WRONG, "half @(half %x)", "%r = fadd half %x, 0.0 ret half %r", "ret half %x"},
      {RIGHT, "half @(half %x)", "%r = fadd nsz half %x, 0.0 ret half %r", "ret half %x"},
      {RIGHT, "half @(half %x)", "%r = fsub half -0.0, %x ret half %r",
       "%r = fneg half %x ret half %r"},
      {WRONG, "half @(half %x)", "%r = fneg half %x ret half %r",
       "%r = fsub half -0.0, %x ret half %r"},
      {UNPROVABLE, "half @(half %x)", "%r = fmul half %x, 3.0 ret half %r",
       "%r = fmul reassoc half %x, 3.0 ret half %r"},
      {UNPROVABLE, "half @(half %x)", "%r = fdiv arcp half %x, 3.0 ret half %r",
       "%r = fmul arcp half %x, 0xH3555 ret half %r"},
  };
  check(state, pairs, IRV_COUNT_OF(pairs));
}

#define STORES "store i32 1, ptr %p store i32 2, ptr %q "

static void judges_memory(void **state) {
  static const pair pairs[] = {
      {WRONG, POINTERS, STORES "%r = load i32, ptr %p ret i32 %r", STORES "ret i32 1"},
      {RIGHT, "i32 @(ptr noalias %p, ptr %q)", STORES "%r = load i32, ptr %p ret i32 %r",
       STORES "ret i32 1"},
      {WRONG, POINTERS, STORES "ret i32 0", STORES "ret i32 0", "i32 @(ptr noalias %p, ptr %q)"},
      {WRONG, POINTERS, STORES "ret i32 0", STORES "ret i32 0", "i32 @(ptr readonly %p, ptr %q)"},
      {WRONG, POINTERS, STORES "ret i32 0", "store i32 2, ptr %q ret i32 0"},
      {WRONG, POINTERS, "%r = load i32, ptr %p, align 1 ret i32 %r",
       "%r = load i32, ptr %p, align 4 ret i32 %r"},
      {WRONG, POINTERS, "%x = load i32, ptr %p %r = mul i32 %x, 2 ret i32 %r",
       "%x = load i32, ptr %p %r = add i32 %x, %x ret i32 %r"},
      {WRONG, "i64 @(ptr %p)", "%x = load i64, ptr %p %r = shl i64 %x, 1 ret i64 %r",
       "%x = load i64, ptr %p %r = add i64 %x, %x ret i64 %r"},
      {WRONG, BINARY, "ret i32 0",
       "%a = alloca i8 %b = alloca i8 %p = select i1 undef, ptr %a, ptr %b store i8 0, ptr %p ret "
       "i32 0"},
      {WRONG, POINTERS, "ret i32 0", "%r = load i32, ptr %p ret i32 0"},
      {RIGHT, BINARY, "%a = alloca i32 store i32 %x, ptr %a %r = load i32, ptr %a ret i32 %r",
       "ret i32 %x"},
      {RIGHT, BINARY, "%a = alloca i32 %r = load i32, ptr %a ret i32 %r", "ret i32 7"},
      {RIGHT, BINARY, "%c = icmp eq ptr @g, @h %r = zext i1 %c to i32 ret i32 %r", "ret i32 0"},
      {WRONG, "ptr @(ptr %p)", "%r = getelementptr i8, ptr %p, i64 1 ret ptr %r",
       "%r = getelementptr inbounds i8, ptr %p, i64 1 ret ptr %r"},
      {RIGHT, POINTERS, "call void @llvm.memset(ptr %p, i8 1, i64 4, i1 false) ret i32 0",
       "store i32 16843009, ptr %p, align 1 ret i32 0"},
      {WRONG, POINTERS, "call void @llvm.memmove(ptr %p, ptr %q, i64 99, i1 false) ret i32 0",
       "call void @llvm.memcpy(ptr %p, ptr %q, i64 99, i1 false) ret i32 0"},
      // No one choice of the source's leaves both alone, though one does for each.
      {WRONG, BINARY,
       "%c = freeze i1 poison %p = select i1 %c, ptr @g, ptr @h store i32 0, ptr %p ret i32 0",
       "ret i32 0"},
      {NOT_RIGHT, BINARY,
       "%a = alloca i32 store i32 %x, ptr %a %r = load volatile i32, ptr %a ret i32 0",
       "%a = alloca i32 %r = load volatile i32, ptr %a ret i32 0"},
      {WRONG, POINTERS, "%r = load volatile i32, ptr %p ret i32 0", "ret i32 0"},
      {WRONG, POINTERS, "store atomic i32 0, ptr %p release, align 4 ret i32 0",
       "store atomic i32 0, ptr %p monotonic, align 4 ret i32 0"},
      {RIGHT, POINTERS,
       "%a = load i32, ptr %p, !tbaa !2 %b = load i32, ptr %p, !tbaa !2 ret i32 %b",
       "%a = load i32, ptr %p, !tbaa !2 ret i32 %a"},
      {WRONG, POINTERS, "%a = load i32, ptr %p ret i32 %a",
       "%a = load i32, ptr %p, !tbaa !2 ret i32 %a"},
  };
  check(state, pairs, IRV_COUNT_OF(pairs));
}

#define ESCAPE "%a = alloca i32 store i32 1, ptr %a call void @take(ptr %a) "

static void judges_calls(void **state) {
  static const pair pairs[] = {
      {WRONG, BINARY, "call void @use(i32 %x) ret i32 0", "ret i32 0"},
      {WRONG, BINARY, "call void @use(i32 1) call void @use(i32 2) ret i32 0",
       "call void @use(i32 2) call void @use(i32 1) ret i32 0"},
      {WRONG, BINARY, "store i32 1, ptr @g call void @use(i32 0) store i32 2, ptr @g ret i32 0",
       "call void @use(i32 0) store i32 2, ptr @g ret i32 0"},
      {WRONG, BINARY, "call void @use(i32 0) %r = udiv i32 1, %y ret i32 %r",
       "%r = udiv i32 1, %y call void @use(i32 0) ret i32 %r"},
      {WRONG, BINARY, ESCAPE "%r = load i32, ptr %a ret i32 %r", ESCAPE "ret i32 1"},
      {RIGHT, BINARY, "%unused = alloca i8 " ESCAPE "ret i32 0", ESCAPE "ret i32 0"},
      {RIGHT, BINARY, "%a = call i32 @pure(i32 %x) %b = call i32 @pure(i32 %x) ret i32 %b",
       "%a = call i32 @pure(i32 %x) ret i32 %a"},
      {WRONG, BINARY, "%a = call i32 @peek() store i32 1, ptr @g %b = call i32 @peek() ret i32 %b",
       "%a = call i32 @peek() store i32 1, ptr @g ret i32 %a"},
      {RIGHT, BINARY, "%r = call i32 @twice(i32 %x) ret i32 %r", "%r = mul i32 %x, 2 ret i32 %r"},
      {WRONG, BINARY, "call void @use(i32 0) ret i32 0", "call void @use(i32 0) ret i32 0",
       BINARY " willreturn"},
      {RIGHT, BINARY, "%p = call ptr @malloc(i64 4) call void @free(ptr %p) ret i32 0",
       "ret i32 0"},
      {WRONG, BINARY,
       "%p = call ptr @malloc(i64 4) store i32 1, ptr %p %r = load i32, ptr %p ret i32 %r",
       "ret i32 2"},
      {NOT_RIGHT, POINTERS, "call void @fill(ptr %p) call void @free(ptr %p) ret i32 0",
       "call void @free(ptr %p) call void @fill(ptr %p) ret i32 0"},
      {NOT_RIGHT, BINARY, "%r = call i32 @llvm.smax(i32 %x, i32 %y) ret i32 %r",
       "%r = call i32 @llvm.smax(i32 returned %x, i32 %y) ret i32 %r"},
      {UNPROVABLE, "i8 @(i8 %x)", "ret i8 %x", "ret i8 %x", "fastcc i8 @(i8 %x)"},
      {RIGHT, "ptr @()", "%p = call ptr @malloc(i64 4) ret ptr %p",
       "%p = call noalias ptr @malloc(i64 4) allocsize(0) ret ptr %p"},
      {NOT_RIGHT, "ptr @()", "%p = call ptr @malloc(i64 4) ret ptr %p",
       "%p = call ptr @malloc(i64 4) memory(none) ret ptr %p"},
      {RIGHT, "i64 @()", "%r = call i64 @strlen(ptr @text) ret i64 %r", "ret i64 3"},
      {RIGHT, "ptr @(ptr %p)", "%r = call ptr @strcpy(ptr %p, ptr @text) ret ptr %r",
       "store i32 6513249, ptr %p, align 1 ret ptr %p"},
  };
  check(state, pairs, IRV_COUNT_OF(pairs));
}

#define COUNT_TO(limit) \
  "e: br label %l l: %i = phi i32 [0, %e], [%n, %l] %n = add i32 %i, 1 %c = icmp ult i32 " \
  "%n, " limit " br i1 %c, label %l, label %d d: ret i32 %n"

static void judges_loops(void **state) {
  static const pair pairs[] = {
      {RIGHT, BINARY, COUNT_TO("100"), "ret i32 100"},
      {WRONG, BINARY, COUNT_TO("100"), "ret i32 99"},
      {BOUNDED, BINARY, COUNT_TO("%x"), "%r = call i32 @llvm.umax(i32 %x, i32 1) ret i32 %r"},
      {RIGHT, "i32 @(i32 range(i32 1, 3) %x)", COUNT_TO("%x"), "ret i32 %x"},
      {WRONG, BINARY, COUNT_TO("%x"), "ret i32 1"},
      {WRONG, "void @(i32 noundef %x)", "ret void",
       "%c = icmp eq i32 %x, 7654321 br i1 %c, label %l, label %e l: br label %l e: ret void"},
      {RIGHT, "i32 @(i1 noundef %c)",
       "e: br i1 %c, label %a, label %b a: %i = phi i32 [0, %e], [%n, %b] br label %b "
       "b: %j = phi i32 [1, %e], [%i, %a] %n = add i32 %j, 1 %t = icmp ult i32 %n, 2 br i1 %t, "
       "label %a, label %d d: ret i32 %n",
       "ret i32 2"},
  };
  check(state, pairs, IRV_COUNT_OF(pairs));
}

static void judges_minnum_by_the_rules_of_the_release(void **state) {
  static const pair since_21[] = {
      {WRONG, "float @(float %x)",
       "%c = fcmp ogt float %x, 1.0 %r = select i1 %c, float %x, float 1.0 ret float %r",
       "%r = call float @llvm.maxnum(float %x, float 1.0) ret float %r"},
      {WRONG, "float @(float nofpclass(nan) %x, float nofpclass(nan) %y)",
       "%r = call float @llvm.minnum(float %x, float %y) ret float %r",
       "%c = fcmp olt float %x, %y %r = select i1 %c, float %x, float %y ret float %r"},
  };
  check(state, since_21, IRV_COUNT_OF(since_21));
  irv_refine_options options = irv_refine_defaults();
  options.llvm = 20;
  options.undef = false;
  for (size_t i = 0; i < IRV_COUNT_OF(since_21); i++)
    assert_int_equal(judge(*state, &since_21[i], options).verdict, IRV_VERDICT_PROVED);
}

static void an_old_rule_on_metadata_gives_no_internal_fault(void **state) {
  static const pair unused = {
      RIGHT, BINARY, "ret i32 0",
      "%r = call i32 @llvm.ctpop(i32 %x), !range !{i32 1, i32 33} ret i32 0"};
  check(state, &unused, 1);
  irv_refine_options options = irv_refine_defaults();
  options.llvm = 16;
  irv_refine_result result = judge(*state, &unused, options);
  assert_false(result.internal);
  assert_int_equal(result.verdict, IRV_VERDICT_SUSPECT);
  irv_refine_result_free(&result);
}

static void an_old_select_may_rule_out_the_arm_not_taken(void **state) {
  static const pair to_minnum = {
      WRONG, "float @(float %x, float %y)",
      "%c = fcmp ole float %y, %x %r = select nnan nsz i1 %c, float %y, float %x ret float %r",
      "%r = call nnan nsz float @llvm.minnum(float %y, float %x) ret float %r"};
  check(state, &to_minnum, 1);
  irv_refine_options options = irv_refine_defaults();
  options.llvm = 19;
  options.undef = false;
  irv_refine_result result = judge(*state, &to_minnum, options);
  assert_false(result.internal);
  assert_int_equal(result.verdict, IRV_VERDICT_TESTED);
  irv_refine_result_free(&result);
}

// The encoder lets a callee break what it does not model, so a model need not be a real run. That
// the two sides then differ in their choices for undef must not pass for a counterexample.
static void an_inexact_model_does_not_settle_a_suspect(void **state) {
  static const pair doubtful = {
      UNPROVABLE, "i8 @(i8 %x)",
      "call void @use(i32 0) %r = call i8 @llvm.cttz(i8 %x, i1 false) ret i8 %r",
      "call void @use(i32 0) mustprogress %r = call range(i8 0, 9) i8 @llvm.cttz(i8 %x, i1 false) "
      "ret i8 %r",
      "range(i8 0, 9) i8 @(i8 %x)"};
  irv_refine_result result = judge(*state, &doubtful, irv_refine_defaults());
  assert_true(result.verdict == IRV_VERDICT_TESTED || result.verdict == IRV_VERDICT_SUSPECT);
  irv_refine_result_free(&result);
  static const pair implied = {RIGHT, BINARY, "%r = call i32 @pure(i32 %x) ret i32 %r",
                               "%r = call i32 @pure(i32 %x) mustprogress ret i32 %r"};
  check(state, &implied, 1);
}

static void a_callee_frees_only_what_it_can_write(void **state) {
#define CALL(callee) "call void " callee " memory(argmem: readwrite) ret i32 0"
  static const pair pairs[] = {
      {RIGHT, BINARY, CALL("@use(i32 %x)"), CALL("@use(i32 %x)"), BINARY " nofree"},
      {WRONG, POINTERS, CALL("@take(ptr %p)"), CALL("@take(ptr %p)"), POINTERS " nofree"},
  };
#undef CALL
  check(state, pairs, IRV_COUNT_OF(pairs));
}

static void names_the_rung(void **state) {
  static const struct {
    irv_rung by;
    pair pair;
  } cases[] = {
      {IRV_RUNG_IDENTITY,
       {RIGHT, BINARY, "%a = add i32 %x, 1 ret i32 %a", "%b = add i32 %x, 1 ret i32 %b"}},
      {IRV_RUNG_TESTING,
       {RIGHT, "i4 @(i4 %x)", "%r = urem i4 %x, 2 ret i4 %r", "%r = and i4 %x, 1 ret i4 %r"}},
      {IRV_RUNG_REWRITING,
       {RIGHT, BINARY, "%r = add i32 %x, %y ret i32 %r", "%r = add i32 %y, %x ret i32 %r"}},
      {IRV_RUNG_SOLVER,
       {RIGHT, BINARY, "%a = and i32 %x, %y %b = or i32 %x, %y %r = add i32 %a, %b ret i32 %r",
        "%r = add i32 %y, %x ret i32 %r"}},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    const irv_refine_result result = judge(*state, &cases[i].pair, irv_refine_defaults());
    assert_string_equal(irv_verdict_name(result.verdict), "proved");
    assert_string_equal(irv_rung_name(result.by), irv_rung_name(cases[i].by));
    assert_false(result.vacuous);
  }
}

static void flags_a_source_that_is_never_defined(void **state) {
  const pair p = {RIGHT, BINARY, "%r = udiv i32 %x, 0 ret i32 %r", "ret i32 7"};
  const irv_refine_result result = judge(*state, &p, irv_refine_defaults());
  assert_int_equal(result.verdict, IRV_VERDICT_PROVED);
  assert_true(result.vacuous);
}

static void settles_suspects_without_the_solver_rung(void **state) {
  const irv_refine_options options = {.rungs = IRV_RUNGS_CHEAP, .timeout = 5};
  const char *const source = "%f = freeze i32 poison %r = mul i32 %f, 6 ret i32 %r";
  irv_refine_result result = judge(*state, &(pair){WRONG, BINARY, source, "ret i32 7"}, options);
  assert_int_equal(result.verdict, IRV_VERDICT_WRONG);
  irv_refine_result_free(&result);
  result = judge(*state, &(pair){RIGHT, BINARY, source, "ret i32 123456788"}, options);
  assert_int_not_equal(result.verdict, IRV_VERDICT_WRONG);
  irv_refine_result_free(&result);
}

static void identity_follows_what_a_function_reaches(void **state) {
  static const char pattern[] =
      "@k = constant i32 %d\ndefine i32 @callee() { %%r = load i32, ptr @k ret i32 %%r }\n"
      "define i32 @f() { %%r = call i32 @callee() ret i32 %%r }";
  irv_context *context = irv_context_create();
  const irv_function *functions[3];
  for (int i = 0; i < 3; i++) {
    char *text = irv_format(pattern, i / 2);
    functions[i] = irv_test_function(irv_test_parse(context, text), "f");
    free(text);
  }
  const irv_refine_options options = {.rungs = IRV_RUNG_IDENTITY};
  assert_int_equal(irv_refine(*state, functions[0], functions[1], &options).verdict,
                   IRV_VERDICT_PROVED);
  irv_refine_result result = irv_refine(*state, functions[0], functions[2], &options);
  assert_int_equal(result.verdict, IRV_VERDICT_UNKNOWN);
  irv_refine_result_free(&result);
  irv_context_destroy(context);
}

static int set_up(void **state) {
  *state = irv_oracle_create();
  return 0;
}

static int tear_down(void **state) {
  irv_oracle_destroy(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(judges_poison_and_undef),
      cmocka_unit_test(judges_floating_point),
      cmocka_unit_test(judges_memory),
      cmocka_unit_test(judges_calls),
      cmocka_unit_test(judges_loops),
      cmocka_unit_test(judges_minnum_by_the_rules_of_the_release),
      cmocka_unit_test(an_old_rule_on_metadata_gives_no_internal_fault),
      cmocka_unit_test(an_old_select_may_rule_out_the_arm_not_taken),
      cmocka_unit_test(an_inexact_model_does_not_settle_a_suspect),
      cmocka_unit_test(a_callee_frees_only_what_it_can_write),
      cmocka_unit_test(names_the_rung),
      cmocka_unit_test(flags_a_source_that_is_never_defined),
      cmocka_unit_test(settles_suspects_without_the_solver_rung),
      cmocka_unit_test(identity_follows_what_a_function_reaches),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
