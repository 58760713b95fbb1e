#include "checker/dag/invariants.h"
#include "cli/command.h"
#include "driver/judge/load.h"
#include "ir/core/debug_info.h"
#include "ir/passes/pipeline.h"
#include "ir/support/file.h"
#include "ir/text/print.h"
#include "oracle/rule_proof/load.h"

static bool verify(void *data, const irv_module *module, const irv_pass *pass, irv_buffer *error) {
  irv_failures failures = {0};
  const bool valid = irv_check_module(module, data, &failures);
  if (!valid) {
    irv_buffer_printf(error, "the pass %s left invalid IR: ", pass->name);
    irv_failure_describe(error, &failures.items[0]);
  }
  irv_failures_free(&failures);
  return valid;
}

// Adds the shipped rules and those of --rules, if that is given. Each runs only where it is proved.
static bool load_rules(const irv_args *args, irv_rule_set *rules) {
  const irv_words *paths = irv_arg_list(args, "--rules");
  if (!paths->count) return true;
  irv_buffer messages = {0};
  const bool usable =
      irv_rules_load(rules, paths->items, paths->count, &messages) != IRV_RULES_UNUSABLE;
  fputs(irv_buffer_text(&messages), stderr);
  irv_buffer_free(&messages);
  return usable;
}

static irv_exit transform(const irv_args *args, const irv_pipeline *pipeline, irv_module *module) {
  irv_rule_set rules = {0};
  irv_check_options checks = {.groups = IRV_CHECK_ALL};
  const irv_pass_options options = {
      .trace = irv_arg_given(args, "--trace") ? stderr : NULL,
      .verify = verify,
      .verify_dag = irv_check_dag_hook,
      .verify_data = &checks,
      .rules = irv_arg_given(args, "--rules") ? &rules : NULL,
  };
  irv_buffer error = {0};
  irv_exit status = load_rules(args, &rules) ? IRV_EXIT_OK : IRV_EXIT_USAGE;
  if (status == IRV_EXIT_OK &&
      !irv_passes_run(pipeline->items, pipeline->count, module, &options, NULL, &error)) {
    irv_cli_fail_with(&error);
    status = IRV_EXIT_FINDING;
  }
  irv_rules_free(&rules);
  return status;
}

static irv_exit write_module(const irv_args *args, const irv_reading *input) {
  irv_buffer text = {0};
  irv_buffer error = {0};
  irv_diagnostic diagnostic;
  irv_exit status = IRV_EXIT_OK;
  const unsigned llvm = (unsigned)irv_arg_number(args, "--llvm", 0);
  bool printed = irv_print_module(&text, input->module, llvm, &diagnostic);
  if (!printed && input->failures.count && irv_di_strip(input->module))
    printed = irv_print_module(&text, input->module, llvm, &diagnostic);
  if (!printed)
    status = irv_cli_fail("%s", diagnostic.message);
  else if (!irv_file_write(irv_arg_text(args, "-o", "-"), text.data, text.size, &error))
    status = irv_cli_fail_with(&error);
  irv_buffer_free(&text);
  return status;
}

static irv_exit run_pipeline(const irv_args *args, const irv_pipeline *pipeline) {
  irv_context *context = irv_context_create();
  const char *path = args->operands.items[0];
  // A later release allows things that its text does not show, and reads all earlier text.
  const unsigned llvm = (unsigned)irv_arg_number(args, "--llvm", 0);
  irv_reading input = irv_read_module(context, path, llvm > IRV_LLVM_DEFAULT ? llvm : 0,
                                      IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO);
  irv_reading_report(&input);
  // Passes must not be blamed for debug info that was invalid before them.
  if (input.module && input.failures.count && pipeline->count) irv_di_strip(input.module);
  irv_exit status = input.module ? transform(args, pipeline, input.module) : IRV_EXIT_USAGE;
  if (status == IRV_EXIT_OK) status = write_module(args, &input);
  irv_reading_free(&input);
  irv_context_destroy(context);
  return status;
}

static irv_exit run(const irv_args *args) {
  irv_pipeline pipeline = {0};
  irv_buffer error = {0};
  const char *passes = irv_arg_text(args, "--passes", NULL);
  const irv_exit status = !passes || irv_pipeline_parse(&pipeline, passes, &error)
                              ? run_pipeline(args, &pipeline)
                              : irv_cli_fail_with(&error);
  IRV_VEC_FREE(pipeline);
  return status;
}

static const irv_option options[] = {
    {"--passes", .help = "built-in passes, between commas (default: none)"},
    {"--rules"},
    {"-o"},
    {"--llvm", IRV_OPTION_NUMBER, "MAJOR",
     "write what this release reads (default: 22, or the text's own if later)", IRV_LLVM_OLDEST,
     999},
    {"--trace", IRV_OPTION_FLAG, NULL, "print each rewrite on standard error"},
    {0}};

const irv_command irv_command_opt = {
    "opt",
    "FILE [OPTION...]",
    "Run built-in passes on a module, and print it",
    "Without --passes it reads the module and prints it. Every invariant is verified\n"
    "after each pass that changes something.",
    options,
    1,
    1,
    run};
