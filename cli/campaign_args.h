// What the commands that fill a run's folder have in common.
#pragma once

#include "cli/subject_args.h"
#include "driver/campaign/campaign.h"

// Entries for the list of options of `fuzz` and `gate`.
// clang-format off
#define IRV_CAMPAIGN_OPTIONS \
  {"-o", .value_name = "DIR", .help = "the run's folder"}, {"--profile"}, {"--size"}, {"--undef"}, \
  {"--unroll"}, {"--no-reduce"}, {"--known"}, {"--seed"}, {"-j"}, {"--json"}
// clang-format on

// Fills in what those options say, but for the seed. Returns false with a message in `error`.
bool irv_arg_campaign(const irv_args *args, irv_campaign_options *options, irv_buffer *error);

// Opens the folder that -o names for this command, with the findings that --known names. Else
// returns NULL with a message in `error`.
irv_store *irv_arg_store(const irv_args *args, irv_buffer *error);

// Prints a run's findings and totals, and returns its exit status.
irv_exit irv_conclude_run(const irv_args *args, const irv_store *store);
