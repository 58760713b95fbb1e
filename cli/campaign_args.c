#include "cli/campaign_args.h"

#include "driver/report/console.h"
#include "driver/report/report.h"
#include "driver/triage/sign.h"
#include "generator/csmith.h"

bool irv_arg_profile(const irv_args *args, irv_profile *profile, bool *is_csmith,
                     irv_buffer *error) {
  const char *name = irv_arg_text(args, "--profile", irv_profile_name(IRV_PROFILE_DEFAULT));
  *is_csmith = !strcmp(name, IRV_CSMITH_PROFILE);
  if (*is_csmith || irv_profile_find(name, profile)) return true;
  irv_buffer_printf(error, "unknown profile '%s'; there are", name);
  for (unsigned i = 0; i < IRV_NUM_PROFILES; i++)
    irv_buffer_printf(error, " %s,", irv_profile_name((irv_profile)i));
  irv_buffer_puts(error, " " IRV_CSMITH_PROFILE);
  return false;
}

bool irv_arg_campaign(const irv_args *args, irv_campaign_options *options, irv_buffer *error) {
  *options = (irv_campaign_options){
      .shards = 1,
      .jobs = irv_arg_jobs(args),
      .size = (uint32_t)irv_arg_number(args, "--size", 0),
      .refine = irv_refine_defaults(),
      .undef = irv_arg_given(args, "--undef"),
      .lost_variables = irv_arg_given(args, "--fail-on-lost-variables"),
      .reduce = !irv_arg_given(args, "--no-reduce"),
      .feedback = true,
      .diff = irv_arg_text(args, "--diff", NULL),
  };
  options->refine.unroll = (unsigned)irv_arg_number(args, "--unroll", options->refine.unroll);
  if (!irv_arg_profile(args, &options->profile, &options->csmith, error)) return false;
  if (!irv_arg_given(args, "-o")) {
    irv_buffer_printf(error, "%s needs -o DIR, a folder for its findings", args->command->name);
  } else if (options->csmith) {
    // A missing program is to be told once, and not for each case.
    irv_context *context = irv_context_create();
    irv_csmith_generate(context, &(irv_gen_options){.count = 1}, error);
    irv_context_destroy(context);
  }
  return !error->size;
}

bool irv_arg_policy(const irv_args *args, irv_known *known, irv_fail_policy *policy,
                    irv_buffer *error) {
  const char *threshold = irv_arg_text(args, "--fail-on", NULL);
  for (unsigned i = IRV_SEVERITY_NONE + 1; threshold && i < IRV_NUM_SEVERITIES; i++)
    if (!strcmp(threshold, irv_severity_name((irv_severity)i))) policy->fail_on = (irv_severity)i;
  policy->fail_on_departures = irv_arg_given(args, "--fail-on-departures");
  if (threshold && !policy->fail_on) {
    irv_buffer_printf(error, "--fail-on takes a severity, not '%s'; from the worst, there are",
                      threshold);
    for (unsigned i = IRV_SEVERITY_NONE + 1; i < IRV_NUM_SEVERITIES; i++)
      irv_buffer_printf(error, "%s %s", i > 1 ? "," : "", irv_severity_name((irv_severity)i));
    return false;
  }
  return !irv_arg_given(args, "--known") ||
         irv_known_load(irv_arg_text(args, "--known", NULL), known, error);
}

irv_store *irv_arg_store(const irv_args *args, irv_fail_policy *policy, irv_buffer *error) {
  irv_known known = {0};
  irv_store *store =
      irv_arg_policy(args, &known, policy, error)
          ? irv_store_open(irv_arg_text(args, "-o", NULL), args->command->name, error)
          : NULL;
  if (store)
    store->known = known;
  else
    irv_known_free(&known);
  return store;
}

irv_exit irv_conclude_run(const irv_args *args, const irv_store *store) {
  static const irv_exit statuses[] = {[IRV_DECISION_ACCEPTED] = IRV_EXIT_OK,
                                      [IRV_DECISION_REJECTED] = IRV_EXIT_FINDING,
                                      [IRV_DECISION_UNDECIDED] = IRV_EXIT_UNDECIDED};
  irv_conclusion conclusion = irv_conclude(store);
  const bool json = irv_arg_given(args, "--json");
  irv_print_run(&conclusion, json);
  if (!json &&
      (store->summary.policy.needs_all_judged || conclusion.decision == IRV_DECISION_UNDECIDED)) {
    char *decision = irv_decision_text(&conclusion);
    printf("%s: %s\n", store->summary.command ? store->summary.command : "run", decision);
    free(decision);
  }
  irv_conclusion_free(&conclusion);
  return statuses[conclusion.decision];
}
