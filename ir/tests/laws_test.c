// Proves with Z3 each algebraic law that the library claims for an integer instruction, and refutes
// each that it denies for a binary operator.
#include "ir/core/inst_query.h"
#include "ir/support/alloc.h"
#include "ir/tests/fixture.h"
#include "oracle/refine.h"

// An operator's text is `before`, its first operand, `between`, its second, then `after`.
typedef struct spelling {
  const char *before;
  const char *between;
  const char *after;
} spelling;

// The two sides are steps, as side() reads them. The left one returns %r.
typedef struct law {
  const char *name;
  bool (*claimed)(const irv_inst *);
  const char *left;
  const char *right;
  const char *right_result;
} law;

static const law laws[] = {
    {"commutative", irv_inst_is_commutative, "rxy", "ryx", "%r"},
    {"associative", irv_inst_is_associative, "txyrtz", "tyzrxt", "%r"},
    {"idempotent", irv_inst_is_idempotent, "rxx", "", "%x"},
    {"nilpotent", irv_inst_is_nilpotent, "txxrty", "", "%y"},
};

// Each three letters of `steps` are a result and its two operands.
static irv_function *side(irv_context *context, spelling op, const char *type, const char *steps,
                          const char *result) {
  irv_buffer text = {0};
  irv_buffer_printf(&text, "define %s @f(i8 noundef %%x, i8 noundef %%y, i8 noundef %%z) {\n",
                    type);
  for (; *steps; steps += 3)
    irv_buffer_printf(&text, "%%%c = %s %%%c%s %%%c%s\n", steps[0], op.before, steps[1], op.between,
                      steps[2], op.after);
  irv_buffer_printf(&text, "ret %s %s }", type, result);
  irv_function *function = irv_test_function(irv_test_parse(context, irv_buffer_text(&text)), "f");
  irv_buffer_free(&text);
  return function;
}

static bool refines(irv_oracle *oracle, const irv_function *source, const irv_function *target) {
  irv_refine_options options = irv_refine_defaults();
  options.rungs = IRV_RUNGS_SYMBOLIC;
  irv_refine_result result = irv_refine(oracle, source, target, &options);
  const irv_verdict verdict = result.verdict;
  irv_refine_result_free(&result);
  assert_true(verdict == IRV_VERDICT_PROVED || verdict == IRV_VERDICT_WRONG);
  return verdict == IRV_VERDICT_PROVED;
}

// Returns how many laws the operator has. With `exactly`, the rest must be false.
static unsigned prove_laws(irv_context *context, irv_oracle *oracle, spelling op, const char *type,
                           bool exactly) {
  unsigned proved = 0;
  const irv_inst *sample = side(context, op, type, "rxy", "%r")->first->first;
  for (size_t i = 0; i < IRV_COUNT_OF(laws); i++) {
    const law *l = &laws[i];
    if (!l->claimed(sample) && !exactly) continue;
    const irv_function *left = side(context, op, type, l->left, "%r");
    const irv_function *right = side(context, op, type, l->right, l->right_result);
    const bool holds = refines(oracle, left, right) && refines(oracle, right, left);
    if (holds != l->claimed(sample)) fail_msg("%s: wrong about being %s", op.before, l->name);
    proved += holds;
  }
  return proved;
}

IRV_CONTEXT_TEST(binary_operators_have_exactly_the_laws_in_the_table) {
  irv_oracle *oracle = irv_oracle_create();
  unsigned proved = 0;
  for (size_t code = 0; code < IRV_NUM_OPCODES; code++) {
    if (irv_opcodes[code].form != IRV_FORM_BINARY || irv_opcodes[code].result != IRV_DOMAIN_INT)
      continue;
    char *before = irv_format("%s i8", irv_opcodes[code].name);
    proved += prove_laws(context, oracle, (spelling){before, ",", ""}, "i8", true);
    free(before);
  }
  assert_int_equal(proved, 13);
  irv_oracle_destroy(oracle);
}

IRV_CONTEXT_TEST(comparisons_and_intrinsics_have_the_laws_claimed) {
  static const char *const operators[][2] = {
      {"i1", "icmp eq i8"},
      {"i1", "icmp ne i8"},
      {"i1", "icmp ule i8"},
      {"i8", "call i8 @llvm.smax.i8(i8"},
      {"i8", "call i8 @llvm.smin.i8(i8"},
      {"i8", "call i8 @llvm.umax.i8(i8"},
      {"i8", "call i8 @llvm.umin.i8(i8"},
      {"i8", "call i8 @llvm.sadd.sat.i8(i8"},
      {"i8", "call i8 @llvm.uadd.sat.i8(i8"},
      {"i8", "call i8 @llvm.ssub.sat.i8(i8"},
      {"{i8, i1}", "call {i8, i1} @llvm.sadd.with.overflow.i8(i8"},
      {"{i8, i1}", "call {i8, i1} @llvm.uadd.with.overflow.i8(i8"},
      {"{i8, i1}", "call {i8, i1} @llvm.smul.with.overflow.i8(i8"},
      {"{i8, i1}", "call {i8, i1} @llvm.umul.with.overflow.i8(i8"},
  };
  irv_oracle *oracle = irv_oracle_create();
  unsigned proved = 0;
  for (size_t i = 0; i < IRV_COUNT_OF(operators); i++) {
    const bool is_call = strchr(operators[i][1], '(');
    const spelling op = {operators[i][1], is_call ? ", i8" : ",", is_call ? ")" : ""};
    proved += prove_laws(context, oracle, op, operators[i][0], false);
  }
  assert_int_equal(proved, 20);
  irv_oracle_destroy(oracle);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(binary_operators_have_exactly_the_laws_in_the_table),
      cmocka_unit_test(comparisons_and_intrinsics_have_the_laws_claimed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
