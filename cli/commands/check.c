#include "checker/dag/invariants.h"
#include "cli/command.h"
#include "driver/judge/load.h"

#include <stdio.h>

static irv_exit check_file(const irv_args *args, const char *path) {
  irv_context *context = irv_context_create();
  const unsigned llvm = (unsigned)irv_arg_number(args, "--llvm", 0);
  irv_reading input = irv_read_module(context, path, llvm, IRV_CHECK_ALL);
  irv_exit status = input.module ? IRV_EXIT_OK : IRV_EXIT_FINDING;
  if (input.diagnostic.status == IRV_TEXT_UNREADABLE) status = IRV_EXIT_USAGE;
  irv_reading_report(&input);
  irv_buffer error = {0};
  if (input.module && irv_arg_given(args, "--dag") &&
      !irv_check_module_dags(input.module, &error)) {
    fprintf(stderr, "%s: error: %s\n", path, irv_buffer_text(&error));
    status = IRV_EXIT_FINDING;
  }
  irv_buffer_free(&error);
  irv_reading_free(&input);
  irv_context_destroy(context);
  return status;
}

static irv_exit run(const irv_args *args) {
  irv_exit worst = IRV_EXIT_OK;
  for (size_t i = 0; i < args->operands.count; i++) {
    const irv_exit status = check_file(args, args->operands.items[i]);
    worst = IRV_MAX(worst, status);
  }
  return worst;
}

static const irv_option options[] = {
    {"--llvm", IRV_OPTION_NUMBER, "MAJOR",
     "judge by this release's rules (default: 22, or the text's own if later)", IRV_LLVM_OLDEST,
     999},
    {"--dag", IRV_OPTION_FLAG, NULL, "also build each block's SelectionDAG, and verify each phase"},
    {0}};

const irv_command irv_command_check = {
    "check",
    "FILE... [OPTION...]",
    "Parse modules, and verify every invariant",
    "Prints nothing for a valid module. Exits with 1 if any is invalid, and with 2\n"
    "if any cannot be read. Invalid debug info is only a warning, as in LLVM.",
    options,
    1,
    IRV_ANY_NUMBER,
    run};
