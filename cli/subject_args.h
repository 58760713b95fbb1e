// The options that name a subject, and those that tune the oracle.
#pragma once

#include "cli/command.h"
#include "driver/subject/subject.h"
#include "oracle/refine.h"

// Entries for a command's list of options.
// clang-format off
#define IRV_SUBJECT_OPTIONS \
  {"--passes"}, {"--opt"}, {"--load-pass-plugin"}, {"--opt-arg"}, {"--llc"}, {"--llc-arg"}, \
  {"--command"}, {"--llvm"}, \
  {"--rules"}, {"--subject-timeout"}
// clang-format on

// For a command's help.
#define IRV_SUBJECT_HELP \
  "A SUBJECT is one of:\n" \
  "  --passes PIPELINE                irvet's built-in passes\n" \
  "  --opt PATH --passes PIPELINE     LLVM's, with any plugins and arguments\n" \
  "  --llc PATH                       LLVM's code generator\n" \
  "  --command CMD                    any filter from IR to IR"

// Says whether the command line names a subject, or a part of one.
bool irv_arg_names_subject(const irv_args *args);

// Returns what the command line says of the subject, as for irv_subject_open(), with its paths made
// absolute. Returns NULL, with a message in `error`, if options contradict each other.
json_t *irv_arg_subject_spec(const irv_args *args, irv_buffer *error);

// Opens the subject, which must be named in full. Else returns NULL with a message in `error`.
irv_subject *irv_arg_subject(const irv_args *args, irv_buffer *error);

// Returns a command's exit status, given that a rule of --rules that was refuted is a finding too.
irv_exit irv_status_with_rules(const irv_subject *subject, irv_exit status);

// Returns a JSON string for a program's path, absolute unless it is to be found on PATH.
json_t *irv_program_path(const char *path);

// Returns `options` with what --timeout and --unroll say.
irv_refine_options irv_arg_refine(const irv_args *args, irv_refine_options options);
