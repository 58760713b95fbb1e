// irvet stress: random calls on the IR library, checked after every step.
#include "checker/stress/llvm_api.h"
#include "cli/command.h"
#include "driver/report/report.h"
#include "driver/stress_run.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { USUAL_STEPS = 200000 };

static const irv_option options[] = {
    {"--steps", IRV_OPTION_NUMBER, "N", "how many steps (default 200000, or no limit with --time)",
     1, INT64_MAX},
    {"--time"},
    {"--against", IRV_OPTION_TEXT, "LIBLLVM", "make the same calls in this libLLVM, 19 or later"},
    {"-o", .value_name = "DIR", .help = "where the finding and the report go"},
    {"--seed"},
    {"-j"},
    {"--no-reduce"},
    {"--json"},
    {0}};

static void print_outcome(const irv_summary *summary, const irv_finding *finding,
                          const char *folder, bool json) {
  if (json) {
    if (finding) irv_json_print_line(irv_finding_to_json(finding, true));
    irv_json_print_line(irv_summary_to_json(summary));
    return;
  }
  if (finding) printf("%s: %s\n", irv_finding_kind_name(finding->kind), finding->message);
  if (finding && folder)
    printf("saved in %s/findings/%s\n", folder, irv_finding_id_of(finding).text);
  if (finding && !folder) printf("\n%s\n", finding->files[IRV_FILE_TRACE]);
  const uint64_t steps = summary->counters.steps;
  const double seconds = summary->counters.stress_seconds;
  printf("%" PRIu64 " steps, %.0f a CPU second, %s\n", steps,
         seconds > 0 ? (double)steps / seconds : 0, finding ? "1 finding" : "no finding");
}

static irv_exit carry_out(const irv_args *args, const irv_llvm *llvm, irv_store *store,
                          irv_buffer *error) {
  const bool timed = irv_arg_given(args, "--time");
  const irv_stress_plan plan = {irv_arg_seed(args),
                                irv_arg_number(args, "--steps", timed ? INT64_MAX : USUAL_STEPS),
                                irv_arg_seconds(args, "--time", INFINITY),
                                irv_arg_jobs(args),
                                llvm,
                                irv_arg_given(args, "--no-reduce")};
  irv_summary unstored = {.finished = true}, *summary = store ? &store->summary : &unstored;
  summary->seed = (irv_optional_count){true, plan.seed};
  irv_finding_set_copy(&summary->against, llvm ? llvm->path : NULL);
  irv_finding *finding = NULL;
  bool done = irv_stress_carry_out(&plan, &summary->counters, &finding, error);
  const irv_exit status = finding ? IRV_EXIT_FINDING : IRV_EXIT_OK;
  if (done)
    print_outcome(summary, finding, store ? store->path : NULL, irv_arg_given(args, "--json"));
  if (store && done)
    done = (!finding || irv_store_add(store, finding, error)) && irv_report_save(store, error);
  else
    irv_finding_destroy(finding);
  irv_schema_free(&irv_summary_schema, &unstored);
  return done ? status : IRV_EXIT_USAGE;
}

static irv_exit run(const irv_args *args) {
  irv_buffer error = {0};
  const char *library = irv_arg_text(args, "--against", NULL);
  const char *folder = irv_arg_text(args, "-o", NULL);
  irv_llvm *llvm = library ? irv_llvm_open(library, &error) : NULL;
  irv_store *store = folder && !error.size ? irv_store_open(folder, "stress", &error) : NULL;
  const irv_exit status = error.size ? IRV_EXIT_USAGE : carry_out(args, llvm, store, &error);
  irv_store_close(store);
  irv_llvm_close(llvm);
  if (status == IRV_EXIT_USAGE) return irv_cli_fail_with(&error);
  irv_buffer_free(&error);
  return status;
}

const irv_command irv_command_stress = {
    .name = "stress",
    .usage = "[--steps N | --time T] [--against LIBLLVM] [-o DIR]",
    .summary = "Stress the IR library's own API",
    .details = "After every step it checks all invariants and compares with a naive model. The\n"
               "first failure ends the run, and is shrunk to a trace that `irvet replay` reruns.",
    .options = options,
    .run = run};
