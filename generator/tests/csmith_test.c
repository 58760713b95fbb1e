#include "checker/check.h"
#include "generator/csmith.h"
#include "ir/support/alloc.h"
#include "ir/tests/text.h"

IRV_TEST(a_program_is_valid_and_has_one_entry_for_each_release) {
  static const unsigned releases[] = {14, 16, 22};
  for (size_t i = 0; i < IRV_COUNT_OF(releases); i++) {
    irv_context *context = irv_context_create();
    irv_buffer error = {0};
    const irv_module *module = irv_csmith_generate(
        context, &(irv_gen_options){.seed = 2, .first = 5, .llvm = releases[i]}, &error);
    if (!module) fail_msg("%s", irv_buffer_text(&error));
    assert_true(irv_check_module(module, &(irv_check_options){.llvm = releases[i]}, NULL));
    IRV_FOR_EACH_GLOBAL (global, module) {
      if (!irv_global_is_declaration(global) && !irv_global_is_local(global))
        assert_string_equal(global->value.name->data, "f5");
    }
    assert_false(irv_function_has_attr(irv_test_function(module, "f5"), IRV_ATTR_OPTNONE));
    free(irv_test_print(module, releases[i]));
    irv_context_destroy(context);
  }
}

IRV_TEST(a_missing_csmith_is_named) {
  char *path = irv_strdup(getenv("PATH"));
  setenv("PATH", "/nonexistent", 1);
  irv_buffer source = {0}, error = {0};
  const bool made = irv_csmith_source(1, 0, &source, &error);
  setenv("PATH", path, 1);
  free(path);
  assert_false(made);
  irv_assert_contains(irv_buffer_text(&error), "needs the program csmith");
  irv_buffer_free(&error);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_program_is_valid_and_has_one_entry_for_each_release),
      cmocka_unit_test(a_missing_csmith_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
