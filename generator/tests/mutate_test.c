#include "checker/check.h"
#include "generator/generate.h"
#include "generator/mutate.h"
#include "generator/retype.h"
#include "ir/core/clone.h"
#include "ir/tests/text.h"

#include <stdio.h>

static void assert_valid(const irv_module *module, unsigned llvm) {
  irv_failures failures = {0};
  if (irv_check_module(module, &(irv_check_options){.llvm = llvm}, &failures)) return;
  irv_buffer text = {0};
  irv_failure_describe(&text, &failures.items[0]);
  fail_msg("%s", irv_buffer_text(&text));
}

IRV_TEST(mutants_of_generated_code_are_valid) {
  static const unsigned releases[] = {14, 16, 19, 22};
  for (size_t r = 0; r < IRV_COUNT_OF(releases); r++) {
    irv_context *context = irv_context_create();
    irv_gen_options options = {.seed = r, .count = 1500, .llvm = releases[r]};
    memset(options.weights, 1, sizeof options.weights);
    irv_module *module = irv_generate(context, &options);
    const irv_function *donor = NULL;
    unsigned changed = 0;
    for (unsigned i = 0; i < options.count; i++) {
      char name[16];
      snprintf(name, sizeof name, "f%u", i);
      donor = irv_mutate(
          irv_test_function(module, name),
          &(irv_mutate_options){i, releases[r], .count = 4, .undef = true, .donor = donor});
      changed += donor != NULL;
    }
    assert_true(changed > options.count * 9 / 10);
    assert_valid(module, releases[r]);
    free(irv_test_print(module, releases[r]));
    irv_context_destroy(context);
  }
}

static const char awkward[] =
    "%pair = type { i32, [2 x i32] }\n"
    "declare i32 @callee(ptr, i32)\n"
    "define i32 @f(ptr %p, i32 %x) personality ptr @callee {\n"
    "  %error = alloca swifterror ptr\n"
    "  %field = getelementptr %pair, ptr %p, i32 0, i32 1, i32 1\n"
    "  %wide = zext i32 %x to i256\n"
    "  %real = uitofp i256 %wide to x86_fp80\n"
    "  store x86_fp80 %real, ptr %field\n"
    "  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)\n"
    "  %got = invoke i32 @callee(ptr %p, i32 %x) to label %ok unwind label %bad\n"
    "ok:\n"
    "  switch i32 %got, label %last [ i32 1, label %last  i32 2, label %ok ]\n"
    "last:\n"
    "  %sum = add i32 %got, 2\n"
    "  %end = musttail call i32 @callee(ptr %field, i32 %sum)\n"
    "  ret i32 %end\n"
    "bad:\n"
    "  %pad = landingpad { ptr, i32 } catch ptr null\n"
    "  ret i32 0\n"
    "}\n";

IRV_TEST(what_must_not_change_is_left_alone) {
  irv_context *context = irv_context_create();
  irv_module *seed = irv_test_parse(context, awkward);
  assert_valid(seed, 0);
  for (uint64_t i = 0; i < 2000; i++) {
    irv_module *copy = irv_module_clone(seed);
    irv_mutate(irv_test_function(copy, "f"), &(irv_mutate_options){i, .count = 3});
    assert_valid(copy, 0);
    irv_module_destroy(copy);
  }
  irv_context_destroy(context);
}

static const char small[] = "define i32 @f(i32 %x, i32 %y) {\n"
                            "  %sign = ashr i32 %x, 31\n"
                            "  %sum = add nsw i32 %sign, %y\n"
                            "  %low = icmp slt i32 %sum, 2147483647\n"
                            "  %size = call i32 @llvm.abs.i32(i32 %sum, i1 true)\n"
                            "  %out = select i1 %low, i32 %size, i32 5\n"
                            "  ret i32 %out\n"
                            "}\n";

static char *mutant_text(const irv_mutate_options *options) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, small);
  irv_mutate_options with_donor = *options;
  with_donor.donor = irv_test_function(
      irv_test_parse(context, "define i32 @g(i32 %a) {\n %b = xor i32 %a, 123456\n ret i32 %b\n}"),
      "g");
  assert_non_null(irv_mutate(irv_test_function(module, "f"), &with_donor));
  char *text = irv_test_print(module, 0);
  irv_context_destroy(context);
  return text;
}

IRV_TEST(every_kind_of_mutation_happens) {
  static const char *const signs[] = {"add nuw nsw",     "icmp sge",       "2147483646",
                                      "lshr i32 %x, 31", "%sum, i1 false", "add nsw i32 %y, %sign",
                                      "define i8 @f",    "<2 x i32> %x",   "123456"};
  bool seen[IRV_COUNT_OF(signs)] = {0};
  for (uint64_t seed = 0; seed < 1500; seed++) {
    char *text = mutant_text(&(irv_mutate_options){seed, .count = 1});
    for (size_t i = 0; i < IRV_COUNT_OF(signs); i++) seen[i] |= strstr(text, signs[i]) != NULL;
    free(text);
  }
  for (size_t i = 0; i < IRV_COUNT_OF(signs); i++)
    if (!seen[i]) fail_msg("no mutant has '%s'", signs[i]);
}

IRV_TEST(a_seed_gives_one_mutant_and_the_signature_can_be_kept) {
  for (uint64_t seed = 0; seed < 200; seed++) {
    const irv_mutate_options options = {seed, .keep_signature = true};
    char *first = mutant_text(&options), *second = mutant_text(&options);
    assert_string_equal(first, second);
    irv_assert_contains(first, "define i32 @f(i32 %x, i32 %y)");
    free(first);
    free(second);
  }
}

IRV_TEST(resizing_keeps_constants_at_their_boundaries) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(context, small);
  assert_non_null(irv_function_resize(irv_test_function(module, "f"), irv_type_int(context, 32),
                                      irv_type_int(context, 12)));
  irv_assert_module_has(module, "%sign = ashr i12 %x, 11");
  irv_assert_module_has(module, "%low = icmp slt i12 %sum, 2047");
  irv_assert_module_has(module, "@llvm.abs.i12(i12 %sum, i1 true)");
  irv_assert_module_has(module, "select i1 %low, i12 %size, i12 5");
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(mutants_of_generated_code_are_valid),
      cmocka_unit_test(what_must_not_change_is_left_alone),
      cmocka_unit_test(every_kind_of_mutation_happens),
      cmocka_unit_test(a_seed_gives_one_mutant_and_the_signature_can_be_kept),
      cmocka_unit_test(resizing_keeps_constants_at_their_boundaries),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
