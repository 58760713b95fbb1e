#include "ir/tests/text.h"

#include <stdlib.h>

static void fail_with(const irv_diagnostic *diagnostic) {
  irv_diagnostic_report(diagnostic);
  fail_msg("%s", diagnostic->message);
}

irv_module *irv_test_parse(irv_context *context, const char *text) {
  irv_diagnostic diagnostic;
  irv_module *module = irv_parse(context, text, strlen(text), NULL, &diagnostic);
  if (!module) fail_with(&diagnostic);
  return module;
}

irv_module *irv_test_parse_side(irv_context *context, const char *text, bool is_target) {
  irv_buffer side = {0};
  for (const char *open; (open = strstr(text, "<<"));) {
    const char *bar = strchr(open, '|'), *close = strstr(open, ">>");
    assert_true(bar && close && bar < close);
    const char *from = is_target ? bar + 1 : open + 2, *to = is_target ? close : bar;
    irv_buffer_printf(&side, "%.*s%.*s", (int)(open - text), text, (int)(to - from), from);
    text = close + 2;
  }
  irv_buffer_puts(&side, text);
  irv_module *module = irv_test_parse(context, irv_buffer_text(&side));
  irv_buffer_free(&side);
  return module;
}

char *irv_test_print(const irv_module *module, unsigned llvm) {
  irv_buffer out = {0};
  irv_diagnostic diagnostic;
  if (!irv_print_module(&out, module, llvm, &diagnostic)) fail_with(&diagnostic);
  return irv_buffer_take(&out);
}

irv_function *irv_test_function(const irv_module *module, const char *name) {
  irv_function *function = irv_module_find_function(module, name);
  if (!function) fail_msg("there is no function @%s", name);
  return function;
}

irv_value *irv_test_local(const irv_function *function, const char *name) {
  irv_context *context = function->global.module->context;
  irv_value *value = irv_function_find(function, irv_intern_text(context, name));
  if (!value) fail_msg("there is no value %%%s", name);
  return value;
}

irv_inst *irv_test_inst(const irv_function *function, const char *name) {
  irv_inst *inst = irv_as_inst(irv_test_local(function, name));
  if (!inst) fail_msg("%%%s is no instruction", name);
  return inst;
}

void irv_assert_module_is(const irv_module *module, const char *expected) {
  irv_context *context = irv_context_create();
  char *wanted = irv_test_print(irv_test_parse(context, expected), 0);
  char *found = irv_test_print(module, 0);
  if (strcmp(wanted, found) != 0) fail_msg("expected\n%s\nbut found\n%s", wanted, found);
  free(found);
  free(wanted);
  irv_context_destroy(context);
}

void irv_assert_module_has(const irv_module *module, const char *part) {
  char *text = irv_test_print(module, 0);
  irv_assert_contains(text, part);
  free(text);
}

void irv_assert_module_lacks(const irv_module *module, const char *part) {
  char *text = irv_test_print(module, 0);
  if (strstr(text, part)) fail_msg("expected not to find\n%s\nin\n%s", part, text);
  free(text);
}
