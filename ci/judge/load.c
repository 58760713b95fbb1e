#include "ci/judge/load.h"

#include "checker/check.h"
#include "ir/core/debug_info.h"
#include "ir/text/parse.h"

static irv_module *checked(irv_module *module, const irv_diagnostic *problem, const char *name,
                           unsigned llvm, irv_buffer *error) {
  if (!module) {
    irv_diagnostic_write(error, problem);
    return NULL;
  }
  const irv_check_options options = {IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO, llvm, .limit = 1};
  irv_failures failures = {0};
  const bool flawless = irv_check_module(module, &options, &failures);
  const irv_failure *failure = irv_failures_first_error(&failures);
  if (failure) {
    irv_buffer_printf(error, "%s: error: ", name);
    irv_failure_describe(error, failure);
    irv_module_destroy(module);
    module = NULL;
  } else if (!flawless) {
    irv_di_strip(module);
  }
  irv_failures_free(&failures);
  return module;
}

irv_module *irv_load_file(irv_context *context, const char *path, unsigned llvm,
                          irv_buffer *error) {
  irv_diagnostic problem;
  irv_module *module = irv_parse_file(context, path, &(irv_parse_options){.llvm = llvm}, &problem);
  return checked(module, &problem, path, llvm, error);
}

irv_module *irv_load_text(irv_context *context, const char *text, const char *name, unsigned llvm,
                          irv_buffer *error) {
  irv_diagnostic problem;
  irv_module *module =
      irv_parse(context, text, strlen(text), &(irv_parse_options){name, llvm}, &problem);
  return checked(module, &problem, name, llvm, error);
}
