#include "ir/tests/fixture.h"

#include "checker/check.h"
#include "ir/core/context_impl.h"

static void assert_none(const irv_failures *failures) {
  if (!failures->count) return;
  irv_buffer text = {0};
  irv_failure_describe(&text, &failures->items[0]);
  fail_msg("%s", irv_buffer_text(&text));
}

void irv_test_in_context(void (*body)(irv_context *context)) {
  irv_context *context = irv_context_create();
  body(context);
  irv_failures failures = {0};
  for (const irv_module *module = context->modules; module; module = module->next)
    irv_check_module(module, &(irv_check_options){IRV_CHECK_LINKS}, &failures);
  irv_check_context(context, &failures);
  assert_none(&failures);
  irv_context_destroy(context);
}

void irv_assert_valid(const irv_module *module) {
  irv_failures failures = {0};
  irv_check_module(module, NULL, &failures);
  assert_none(&failures);
}

irv_value *irv_test_constant(irv_module *module, const char *text) {
  irv_diagnostic diagnostic;
  irv_value *constant = irv_parse_constant(module, NULL, text, &diagnostic);
  if (!constant) fail_msg("%s: %s", text, diagnostic.message);
  return constant;
}

irv_value *irv_test_global(const irv_module *module, const char *name) {
  irv_global *global = irv_module_find(module, irv_intern_text(module->context, name));
  assert_non_null(global);
  return &global->value;
}

void irv_assert_md_is(const irv_md *md, const char *expected) {
  irv_buffer text = {0};
  irv_print_md(&text, md);
  assert_string_equal(irv_buffer_text(&text), expected);
  irv_buffer_free(&text);
}
