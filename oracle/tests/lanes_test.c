// The vector path against the complete interpreter, on generated functions.
#include "generator/generate.h"
#include "generator/mutate.h"
#include "ir/core/build.h"
#include "ir/core/constant.h"
#include "ir/tests/text.h"
#include "oracle/lanes/runner.h"
#include "oracle/tests/random_terms.h"

enum { LANES_COMPARED = 10 };

static void fail_on(const irv_function *source, const irv_function *target, const char *why) {
  irv_buffer text = {0};
  irv_print_function(&text, source);
  irv_print_function(&text, target);
  fail_msg("%s:\n%s", why, irv_buffer_text(&text));
}

static irv_module *generate(irv_context *context, uint32_t size) {
  return irv_generate(context, &(irv_gen_options){.seed = size,
                                                  .count = (uint32_t)irv_test_rounds(1200),
                                                  .size = size,
                                                  .profile = IRV_PROFILE_INT});
}

static irv_judgement judge_lane(irv_tester *tester, const irv_lanes *lanes, size_t lane,
                                const irv_function *source, const irv_function *target) {
  assert_true(irv_tester_load(tester, source, target, &(irv_test_options){0}));
  irv_input *input = irv_tester_new_input(tester);
  for (size_t i = 0; i < lanes->num_arguments; i++) {
    const irv_lane_source argument = lanes->inputs.items[i];
    if (lanes->rows.at[argument.poison].lanes[lane])
      input->arguments[i].state = IRV_POISON;
    else
      input->arguments[i].bits = lanes->rows.at[argument.bits].lanes[lane];
  }
  return irv_tester_judge(tester);
}

// The function and a constant one with the lane's result must refine each other on its input.
static void compare_lane(irv_tester *tester, const irv_lanes *lanes, size_t lane,
                         const irv_function *function) {
  const irv_type *type = irv_function_type(function)->element;
  const irv_lane_value result = lanes->source.result[0];
  irv_module *module = irv_module_create(type->context);
  irv_function *constant = irv_function_create(module, "constant", irv_function_type(function));
  irv_build_ret(irv_at_end(irv_block_append(constant, NULL)),
                lanes->rows.at[result.poison].lanes[lane]
                    ? irv_const_poison(type)
                    : irv_const_uint(type, lanes->rows.at[result.bits].lanes[lane]));
  const bool undefined = lanes->rows.at[lanes->source.undefined].lanes[lane];
  if (judge_lane(tester, lanes, lane, function, constant) !=
          (undefined ? IRV_JUDGED_UNDEFINED : IRV_JUDGED_AGREES) ||
      (!undefined && judge_lane(tester, lanes, lane, constant, function) != IRV_JUDGED_AGREES))
    fail_on(function, constant, "the interpreter disagrees with a lane");
  irv_module_destroy(module);
}

IRV_TEST(each_lane_is_what_the_interpreter_computes) {
  irv_context *context = irv_context_create();
  irv_tester *tester = irv_tester_create();
  irv_lanes *engines[] = {irv_lanes_create(IRV_LANES_FASTEST),
                          irv_lanes_create(IRV_LANES_PORTABLE)};
  size_t taken = 0;
  size_t all = 0;
  for (uint32_t size = 0; size < 3; size++) {
    IRV_FOR_EACH_FUNCTION (function, generate(context, size)) {
      if (!function->first || !irv_type_is_int(irv_function_type(function)->element)) continue;
      const irv_lanes_options options = {.inputs = 1, .enumerate = 1, .seed = all++};
      irv_lanes_result result;
      if (!irv_lanes_run(engines[0], function, function, &options, &result)) continue;
      assert_true(irv_lanes_run(engines[1], function, function, &options, &result));
      assert_memory_equal(engines[0]->rows.at, engines[1]->rows.at,
                          engines[0]->program.steps.count * sizeof(irv_lane_row));
      assert_int_equal(result.suspects, 0);
      taken++;
      for (size_t lane = 0; lane < LANES_COMPARED; lane++)
        if (!engines[0]->rows.at[engines[0]->source.chose].lanes[lane])
          compare_lane(tester, engines[0], lane, function);
    }
  }
  assert_true(taken > all / 2);
  irv_lanes_destroy(engines[0]);
  irv_lanes_destroy(engines[1]);
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

IRV_TEST(proofs_and_suspects_of_mutants_stand) {
  irv_context *context = irv_context_create();
  irv_tester *tester = irv_tester_create();
  irv_lanes *lanes = irv_lanes_create(IRV_LANES_FASTEST);
  const irv_module *mutants = generate(context, 0);
  size_t proofs = 0;
  size_t caught = 0;
  uint64_t seed = 0;
  IRV_FOR_EACH_FUNCTION (source, generate(context, 0)) {
    irv_function *target = irv_module_find_function(mutants, source->global.value.name->data);
    irv_lanes_result result;
    seed++;
    if (!source->first ||
        !irv_mutate(target, &(irv_mutate_options){seed, .count = 1, .keep_signature = true}) ||
        !irv_lanes_run(lanes, source, target, &(irv_lanes_options){.seed = seed}, &result))
      continue;
    assert_true(irv_tester_load(tester, source, target, &(irv_test_options){.no_undef = true}));
    if (lanes->firm.count) {
      caught++;
      if (irv_lanes_confirm(lanes, tester) == IRV_JUDGED_AGREES)
        fail_on(source, target, "a false suspect");
    } else if (result.exhaustive) {
      proofs++;
      if (irv_tester_run(tester).verdict == IRV_TEST_WRONG)
        fail_on(source, target, "a false proof");
    }
  }
  assert_true(proofs > 20 && caught > 200);
  irv_lanes_destroy(lanes);
  irv_tester_destroy(tester);
  irv_context_destroy(context);
}

IRV_TEST(choices_and_limits) {
  enum { PROVED, REFUTED, DECLINED };
  static const struct {
    const char *source;
    const char *target;
    int expected;
  } cases[] = {
      {"%f = freeze i3 %x\n ret i3 %f", "%f = freeze i3 %x\n ret i3 %f", PROVED},
      {"%f = freeze i3 poison\n ret i3 %f", "ret i3 -3", PROVED},
      {"%f = freeze i3 %x\n ret i3 %f", "ret i3 %x", REFUTED},
      {"%f = freeze i3 %x\n %r = sub i3 %f, %f\n ret i3 %r",
       "%f = freeze i3 %x\n %g = freeze i3 %x\n %r = sub i3 %f, %g\n ret i3 %r", REFUTED},
      {"%f = freeze i3 poison\n %r = udiv i3 %x, %f\n ret i3 0", "ret i3 1", PROVED},
      {"ret i3 %x", "store i1 true, ptr poison\n ret i3 %x", REFUTED},
      {"ret i3 0",
       "%r = call range(i3 0, 3) i3 @llvm.ctpop.i3(i3 %x)\n %z = and i3 %r, 0\n ret i3 %z",
       REFUTED},
      {"ret i3 %x", "ret i3 undef", DECLINED},
      {"ret i3 %x", "br label %l\nl:\n br label %l", DECLINED},
      {"ret i3 %x", "%r = call i3 @src(i3 %x)\n ret i3 %r", DECLINED},
  };
  irv_lanes *lanes = irv_lanes_create(IRV_LANES_FASTEST);
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_context *context = irv_context_create();
    char *text = irv_format("define i3 @src(i3 %%x) {\n%s\n}\ndefine i3 @tgt(i3 %%x) {\n%s\n}\n"
                            "declare i3 @llvm.ctpop.i3(i3)\n",
                            cases[i].source, cases[i].target);
    const irv_module *module = irv_test_parse(context, text);
    irv_lanes_result result;
    const bool ran =
        irv_lanes_run(lanes, irv_test_function(module, "src"), irv_test_function(module, "tgt"),
                      &(irv_lanes_options){.enumerate = 1 << 16}, &result);
    assert_int_equal(result.exhaustive, ran);
    if ((!ran ? DECLINED : result.suspects ? REFUTED : PROVED) != cases[i].expected)
      fail_msg("%s", text);
    free(text);
    irv_context_destroy(context);
  }
  irv_lanes_destroy(lanes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_lane_is_what_the_interpreter_computes),
      cmocka_unit_test(proofs_and_suspects_of_mutants_stand),
      cmocka_unit_test(choices_and_limits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
