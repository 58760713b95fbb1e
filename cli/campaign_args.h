// What the commands that fill a run's folder have in common.
#pragma once

#include "cli/subject_args.h"
#include "driver/campaign/campaign.h"

// clang-format off
// Entries for the list of options of a command that says which findings fail.
#define IRV_POLICY_OPTIONS {"--known"}, {"--fail-on"}, {"--fail-on-departures"}

// Entries for the list of options of `fuzz` and `gate`.
#define IRV_CAMPAIGN_OPTIONS \
  {"-o", .value_name = "DIR", .help = "the run's folder"}, {"--profile"}, {"--size"}, {"--undef"}, \
  {"--unroll"}, {"--diff"}, {"--no-reduce"}, IRV_POLICY_OPTIONS, {"--fail-on-lost-variables"}, \
  {"--seed"}, {"-j"}, {"--json"}
// clang-format on

// Reads --profile. Returns false, with the profiles listed in `error`, if it names none.
bool irv_arg_profile(const irv_args *args, irv_profile *profile, bool *is_csmith,
                     irv_buffer *error);

// Fills in what those options say, but for the seed. Returns false with a message in `error`.
bool irv_arg_campaign(const irv_args *args, irv_campaign_options *options, irv_buffer *error);

// Reads --known, --fail-on and --fail-on-departures into zeroed structs. The caller frees `known`
// either way.
bool irv_arg_policy(const irv_args *args, irv_known *known, irv_fail_policy *policy,
                    irv_buffer *error);

// Opens the folder that -o names for this command, with what --known names, and stores the policy
// that the options give. Else returns NULL with a message in `error`.
irv_store *irv_arg_store(const irv_args *args, irv_fail_policy *policy, irv_buffer *error);

// Prints a run's findings and totals, and returns its exit status.
irv_exit irv_conclude_run(const irv_args *args, const irv_store *store);
