// The built-in passes and the constant folder, judged by the oracle, with which they share no code.
#include "generator/generate.h"
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/passes/fold.h"
#include "ir/passes/pipeline.h"
#include "ir/support/rng.h"
#include "ir/tests/fixture.h"
#include "oracle/refine.h"

// Fails the test if the target is wrong. Returns whether running the two gave the verdict.
static bool judge(irv_oracle *oracle, const irv_function *source, const irv_function *target) {
  irv_refine_options options = irv_refine_defaults();
  options.rungs = IRV_RUNGS_CHEAP;
  options.undef = false;
  irv_refine_result result = irv_refine(oracle, source, target, &options);
  if (result.verdict == IRV_VERDICT_WRONG || result.internal) {
    irv_buffer text = {0};
    irv_print_function(&text, source);
    irv_print_function(&text, target);
    fail_msg("%s%s", irv_buffer_text(&text), result.counterexample);
  }
  const bool tested = result.by == IRV_RUNG_TESTING;
  irv_refine_result_free(&result);
  return tested;
}

IRV_CONTEXT_TEST(the_default_pipeline_refines_random_code) {
  irv_oracle *oracle = irv_oracle_create();
  irv_pipeline pipeline = {0};
  irv_buffer error = {0};
  assert_true(irv_pipeline_parse(&pipeline, "objc-arc-expand,default", &error));
  irv_module *before = irv_generate(context, &(irv_gen_options){.seed = 1, .count = 400});
  irv_module *after = irv_module_clone(before);
  assert_true(irv_passes_run(pipeline.items, pipeline.count, after, NULL, NULL, &error));
  irv_assert_valid(after);
  size_t tested = 0;
  IRV_FOR_EACH_FUNCTION (source, before) {
    const irv_global *target = irv_module_find(after, source->global.value.name);
    if (target && source->first && irv_refine_stands_alone(source))
      tested += judge(oracle, source, irv_as_function(&target->value));
  }
  assert_in_range(tested, 150, 1000);
  IRV_VEC_FREE(pipeline);
  irv_oracle_destroy(oracle);
}

static irv_value *boundary_number(irv_rng *rng, const irv_type *type) {
  mpz_t number;
  mpz_init(number);
  const uint32_t bit = irv_rng_percent(rng, 50) ? type->bits - 1 : irv_rng_below(rng, type->bits);
  if (irv_rng_percent(rng, 50)) mpz_setbit(number, bit);
  mpz_add_ui(number, number, irv_rng_below(rng, irv_rng_percent(rng, 70) ? 4 : type->bits + 3));
  mpz_sub_ui(number, number, 2);
  irv_value *constant = irv_const_from_mpz(type, number);
  mpz_clear(number);
  return constant;
}

// Returns a function that returns `inst`, or else `constant`.
static irv_function *returning(irv_module *module, irv_inst *inst, irv_value *constant) {
  irv_value *value = inst ? &inst->value : constant;
  irv_function *function =
      irv_function_create(module, NULL, irv_type_function(value->type, NULL, 0, false));
  irv_block *block = irv_block_append(function, NULL);
  if (inst) irv_inst_insert(inst, irv_at_end(block));
  irv_build_ret(irv_at_end(block), value);
  return function;
}

// Returns a copy of `model` whose scalar integer operands are boundary values.
static irv_inst *on_constants(const irv_inst *model, irv_rng *rng) {
  irv_inst *inst = irv_inst_clone(model);
  for (size_t i = 0; i < inst->value.num_operands; i++) {
    const irv_type *type = irv_inst_operand(inst, i)->type;
    if (irv_type_is_int(type)) irv_set_operand(&inst->value, i, boundary_number(rng, type));
  }
  return inst;
}

IRV_CONTEXT_TEST(the_folder_agrees_with_the_interpreter) {
  irv_oracle *oracle = irv_oracle_create();
  irv_rng rng = {1};
  irv_module *models = irv_generate(
      context, &(irv_gen_options){.seed = 2, .count = 1500, .profile = IRV_PROFILE_INT});
  size_t folded = 0;
  IRV_FOR_EACH_FUNCTION (function, models) {
    for (const irv_inst *model = function->first ? function->first->first : NULL; model;
         model = model->next) {
      irv_inst *inst = on_constants(model, &rng);
      inst->op.attrs = NULL;
      irv_attachments_clear(&inst->value);
      irv_value *constant = irv_fold_inst(inst);
      if (!constant) {
        irv_inst_erase(inst);
        continue;
      }
      irv_function *source = returning(models, inst, NULL);
      irv_function *target = returning(models, NULL, constant);
      folded += judge(oracle, source, target);
      irv_global_erase(&source->global);
      irv_global_erase(&target->global);
    }
  }
  assert_in_range(folded, 3000, 100000);
  irv_oracle_destroy(oracle);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_pipeline_refines_random_code),
      cmocka_unit_test(the_folder_agrees_with_the_interpreter),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
