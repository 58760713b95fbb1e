#include "checker/check.h"
#include "generator/generate.h"
#include "ir/core/call.h"
#include "ir/support/hash.h"
#include "ir/support/process.h"
#include "ir/tests/text.h"

#include <stdio.h>

static const unsigned releases[] = {14, 16, 19, 22};

static void assert_valid(const irv_module *module, const irv_gen_options *options) {
  irv_failures failures = {0};
  if (irv_check_module(module, &(irv_check_options){IRV_CHECK_ALL, options->llvm}, &failures))
    return;
  irv_buffer text = {0};
  irv_failure_describe(&text, &failures.items[0]);
  fail_msg("profile %s, release %u: %s", irv_profile_name(options->profile), options->llvm,
           irv_buffer_text(&text));
}

static char *generated_text(const irv_gen_options *options) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_generate(context, options);
  assert_valid(module, options);
  char *text = irv_test_print(module, options->llvm);
  irv_context_destroy(context);
  return text;
}

IRV_TEST(every_profile_is_valid_for_every_release_and_target) {
  for (unsigned profile = 0; profile < IRV_NUM_PROFILES; profile++)
    for (unsigned llvm = IRV_LLVM_OLDEST; llvm <= IRV_LLVM_NEWEST; llvm++)
      free(generated_text(&(irv_gen_options){.seed = llvm,
                                             .count = 150,
                                             .profile = profile,
                                             .llvm = llvm,
                                             .target = llvm % IRV_NUM_GEN_TARGETS,
                                             .undef = llvm % 2}));
}

IRV_TEST(each_opt_verifies_what_is_written_for_it) {
  for (size_t i = 0; i < IRV_COUNT_OF(releases); i++) {
    irv_gen_options options = {.seed = i,
                               .count = 2700,
                               .llvm = releases[i],
                               .undef = true,
                               .target = irv_gen_target_for(0, i)};
    memset(options.weights, 1, sizeof options.weights);
    char *text = generated_text(&options), program[16];
    snprintf(program, sizeof program, "opt-%u", releases[i]);
    const char *argv[] = {program, "-passes=verify", "-disable-output",
                          releases[i] == 14 ? "-opaque-pointers" : NULL, NULL};
    irv_process_result result = irv_process_run(argv, text, strlen(text), NULL);
    // Invalid debug info is only a warning.
    if (!irv_process_succeeded(&result) || result.err.size)
      fail_msg("%s: %s", program, irv_buffer_text(&result.err));
    irv_process_result_free(&result);
    free(text);
  }
}

// The sums change with any change to the generator, but with no compiler or machine.
IRV_TEST(a_seed_gives_the_same_bytes_everywhere) {
  char *text =
      generated_text(&(irv_gen_options){.seed = 7, .count = 3000, .llvm = 22, .undef = true});
  assert_int_equal(irv_hash_bytes(text, strlen(text)), 0x2f0c8716b77b58f7U);
  free(text);
}

static char *function_text(const irv_module *module, uint64_t number) {
  irv_buffer text = {0};
  IRV_FOR_EACH_GLOBAL (global, module) {
    uint64_t owner;
    if (!irv_gen_case_of(global, &owner) || owner != number) continue;
    irv_buffer_puts(&text, global->value.name->data);
    if (irv_as_function(&global->value))
      irv_print_function(&text, irv_as_function(&global->value));
    else if (irv_global_target(global))
      irv_print_operand(&text, irv_global_target(global));
  }
  assert_true(text.size);
  return irv_buffer_take(&text);
}

IRV_TEST(a_case_can_be_made_again_alone) {
  irv_context *context = irv_context_create();
  irv_gen_options options = {.seed = 3, .first = 1000, .count = 400};
  memset(options.weights, 1, sizeof options.weights);
  const irv_module *whole = irv_generate(context, &options);
  for (options.count = 1; options.first < 1400; options.first++) {
    irv_context *other = irv_context_create();
    char *among_others = function_text(whole, options.first);
    char *alone = function_text(irv_generate(other, &options), options.first);
    assert_string_equal(alone, among_others);
    free(among_others);
    free(alone);
    irv_context_destroy(other);
  }
  irv_context_destroy(context);
}

typedef struct census {
  size_t insts;
  bool opcodes[IRV_NUM_OPCODES], predicates[IRV_ICMP_SLE + 1], intrinsics[IRV_NUM_INTRINSICS];
  bool widths[129];
  irv_flags flags[IRV_NUM_OPCODES];
} census;

static census take_census(const irv_gen_options *options) {
  census seen = {0};
  irv_context *context = irv_context_create();
  const irv_module *module = irv_generate(context, options);
  assert_valid(module, options);
  IRV_FOR_EACH_FUNCTION (function, module) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) {
        seen.insts++;
        seen.opcodes[inst->op.code] = seen.predicates[inst->op.predicate] = true;
        seen.intrinsics[irv_inst_intrinsic(inst)] = true;
        seen.flags[inst->op.code] |= inst->op.flags;
        if (irv_type_is_int(inst->value.type)) seen.widths[inst->value.type->bits] = true;
      }
    }
  }
  irv_context_destroy(context);
  return seen;
}

IRV_TEST(profile_int_covers_the_integer_language_and_nothing_else) {
  const census seen = take_census(&(irv_gen_options){.count = 60000, .profile = IRV_PROFILE_INT});
  for (unsigned code = 0; code < IRV_NUM_OPCODES; code++) {
    const irv_opcode_info *info = &irv_opcodes[code];
    const bool integer =
        code == IRV_OP_ICMP || (info->operand == IRV_DOMAIN_INT && info->result == IRV_DOMAIN_INT);
    if (integer && (!seen.opcodes[code] || seen.flags[code] != info->flags))
      fail_msg("%s", info->name);
    if (info->result == IRV_DOMAIN_FLOAT || info->result == IRV_DOMAIN_POINTER)
      assert_false(seen.opcodes[code]);
  }
  static const irv_opcode others[] = {IRV_OP_SELECT, IRV_OP_FREEZE, IRV_OP_BR, IRV_OP_SWITCH,
                                      IRV_OP_PHI};
  for (size_t i = 0; i < IRV_COUNT_OF(others); i++) assert_true(seen.opcodes[others[i]]);
  for (unsigned i = IRV_ICMP_EQ; i <= IRV_ICMP_SLE; i++) assert_true(seen.predicates[i]);
  for (unsigned i = IRV_INTRINSIC_ABS; i <= IRV_INTRINSIC_UCMP; i++)
    assert_true(seen.intrinsics[i]);
  assert_true(seen.intrinsics[IRV_INTRINSIC_ASSUME]);
  for (unsigned width = 1; width <= 128; width++) assert_true(seen.widths[width]);
}

// Returns the instruction that makes an operand, if it has this opcode; else NULL.
static const irv_inst *made_by(const irv_inst *user, size_t index, irv_opcode code) {
  const irv_inst *inst = irv_as_inst(irv_inst_operand(user, index));
  return inst && inst->op.code == code ? inst : NULL;
}

static bool divides_like_shuffles(const irv_inst *inst) {
  if (!irv_opcode_has(inst->op.code, IRV_TRAIT_DIVIDES)) return false;
  const irv_inst *a = made_by(inst, 0, IRV_OP_SHUFFLEVECTOR);
  const irv_inst *b = made_by(inst, 1, IRV_OP_SHUFFLEVECTOR);
  return a && b && a != b && irv_inst_operand(a, 2) == irv_inst_operand(b, 2);
}

static bool is_phi_of_extensions(const irv_inst *inst) {
  return inst->op.code == IRV_OP_PHI && inst->value.num_operands == 4 &&
         made_by(inst, 0, IRV_OP_ZEXT) && made_by(inst, 2, IRV_OP_ZEXT);
}

static bool is_table(const irv_inst *inst) {
  bool constant = inst->op.code == IRV_OP_PHI && inst->value.num_operands >= 8;
  for (size_t i = 0; constant && i < inst->value.num_operands; i += 2)
    constant = irv_is_constant(irv_inst_operand(inst, i));
  return constant;
}

static bool compares_offsets_from_one_base(const irv_inst *inst) {
  if (inst->op.code != IRV_OP_ICMP) return false;
  const irv_inst *a = made_by(inst, 0, IRV_OP_GEP), *b = made_by(inst, 1, IRV_OP_GEP);
  return a && b && a != b && irv_inst_operand(a, 0) == irv_inst_operand(b, 0);
}

static bool scatters(const irv_inst *inst) {
  return irv_inst_intrinsic(inst) == IRV_INTRINSIC_MASKED_SCATTER;
}

IRV_TEST(the_default_profile_has_the_shapes_that_passes_match) {
  static bool (*const shapes[])(const irv_inst *) = {divides_like_shuffles, is_phi_of_extensions,
                                                     is_table, compares_offsets_from_one_base,
                                                     scatters};
  unsigned counts[IRV_COUNT_OF(shapes)] = {0};
  irv_context *context = irv_context_create();
  const irv_module *module = irv_generate(context, &(irv_gen_options){.count = 40000});
  IRV_FOR_EACH_FUNCTION (function, module)
    IRV_FOR_EACH_BLOCK (block, function)
      IRV_FOR_EACH_INST (inst, block)
        for (size_t i = 0; i < IRV_COUNT_OF(shapes); i++) counts[i] += shapes[i](inst);
  for (size_t i = 0; i < IRV_COUNT_OF(shapes); i++)
    if (counts[i] < 10) fail_msg("shape %zu occurs %u times", i, counts[i]);
  irv_context_destroy(context);
}

IRV_TEST(the_size_is_about_what_was_asked) {
  static const uint32_t sizes[] = {5, 20, 100, 3000};
  for (size_t i = 0; i < IRV_COUNT_OF(sizes); i++) {
    const uint32_t count = 20000 / sizes[i];
    const census seen = take_census(&(irv_gen_options){.count = count, .size = sizes[i]});
    assert_in_range(seen.insts / count, sizes[i] * 3 / 4, sizes[i] * 2);
  }
}

IRV_TEST(undef_and_poison_appear_only_when_allowed) {
  char *text = generated_text(&(irv_gen_options){.count = 2000, .profile = IRV_PROFILE_INT});
  assert_null(strstr(text, " undef"));
  irv_assert_contains(text, " poison");
  free(text);
  text = generated_text(&(irv_gen_options){
      .count = 2000, .profile = IRV_PROFILE_INT, .undef = true, .no_poison = true});
  assert_null(strstr(text, " poison"));
  irv_assert_contains(text, " undef");
  free(text);
}

IRV_TEST(weights_choose_among_the_profiles) {
  const irv_gen_options options = {.weights = {[IRV_PROFILE_FP] = 1, [IRV_PROFILE_ARC] = 3}};
  unsigned counts[IRV_NUM_PROFILES] = {0};
  for (uint64_t number = 0; number < 1000; number++) counts[irv_gen_profile_of(&options, number)]++;
  assert_int_equal(counts[IRV_PROFILE_FP] + counts[IRV_PROFILE_ARC], 1000);
  assert_in_range(counts[IRV_PROFILE_FP], 200, 300);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_profile_is_valid_for_every_release_and_target),
      cmocka_unit_test(each_opt_verifies_what_is_written_for_it),
      cmocka_unit_test(a_seed_gives_the_same_bytes_everywhere),
      cmocka_unit_test(a_case_can_be_made_again_alone),
      cmocka_unit_test(profile_int_covers_the_integer_language_and_nothing_else),
      cmocka_unit_test(the_default_profile_has_the_shapes_that_passes_match),
      cmocka_unit_test(the_size_is_about_what_was_asked),
      cmocka_unit_test(undef_and_poison_appear_only_when_allowed),
      cmocka_unit_test(weights_choose_among_the_profiles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
