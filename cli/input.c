#include "cli/input.h"

#include "ir/core/debug_info.h"
#include "ir/core/named_md.h"

#include <stdio.h>

static bool lacks_debug_version(const irv_module *module) {
  return irv_di_version(module) != IRV_DI_VERSION && irv_named_md_find(module, "llvm.dbg.cu");
}

irv_exit irv_input_load(irv_input *input, irv_context *context, const char *path, unsigned llvm,
                        unsigned check_groups) {
  irv_module *module =
      irv_parse_file(context, path, &(irv_parse_options){.llvm = llvm}, &input->diagnostic);
  if (!module)
    return input->diagnostic.status == IRV_TEXT_UNREADABLE ? IRV_EXIT_USAGE : IRV_EXIT_FINDING;
  const irv_check_options options = {.groups = check_groups, .llvm = llvm};
  input->lacks_debug_version = lacks_debug_version(module);
  irv_check_module(module, &options, &input->failures);
  // Without the flag LLVM drops debug info unseen, so nothing that it reaches is an error.
  if (irv_failures_first_error(&input->failures) && irv_di_version(module) != IRV_DI_VERSION &&
      irv_di_strip(module)) {
    input->lacks_debug_version = true;
    irv_failures_free(&input->failures);
    irv_check_module(module, &options, &input->failures);
  }
  if (irv_failures_first_error(&input->failures)) return IRV_EXIT_FINDING;
  input->module = module;
  return IRV_EXIT_OK;
}

void irv_input_report(const irv_input *input, const char *path) {
  const char *name = strcmp(path, "-") ? path : "<stdin>";
  if (input->diagnostic.status) irv_diagnostic_report(&input->diagnostic);
  irv_buffer text = {0};
  if (input->lacks_debug_version)
    irv_buffer_printf(&text,
                      "%s: warning: LLVM drops this debug info, since the module's flag "
                      "\"Debug Info Version\" is not 3\n",
                      name);
  for (size_t i = 0; i < input->failures.count; i++) {
    const irv_failure *failure = &input->failures.items[i];
    irv_buffer_printf(&text, "%s: %s: ", name,
                      failure->debug_info ? "warning: ignoring invalid debug info" : "error");
    irv_failure_describe(&text, failure);
    irv_buffer_putc(&text, '\n');
  }
  fputs(irv_buffer_text(&text), stderr);
  irv_buffer_free(&text);
}

void irv_input_free(irv_input *input) { irv_failures_free(&input->failures); }

irv_module *irv_cli_load(irv_context *context, const char *path, unsigned llvm) {
  irv_input input = {0};
  irv_input_load(&input, context, path, llvm, IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO);
  irv_input_report(&input, path);
  if (input.module && input.failures.count) irv_di_strip(input.module);
  irv_input_free(&input);
  return input.module;
}
