// The options that name a subject, and those that tune the oracle.
#pragma once

#include "cli/command.h"
#include "driver/subject/subject.h"
#include "oracle/refine.h"

// Entries for a command's list of options.
// clang-format off
#define IRV_SUBJECT_OPTIONS \
  {"--passes"}, {"--opt"}, {"--load-pass-plugin"}, {"--opt-arg"}, {"--llc"}, {"--llc-arg"}, \
  {"--libllvm"}, {"--command"}, {"--llvm"}, {"--rules"}, {"--subject-timeout"}
// clang-format on

// For a command's help.
#define IRV_SUBJECT_HELP \
  "A SUBJECT is one of:\n" \
  "  --passes PIPELINE                irvet's built-in passes\n" \
  "  --opt PATH --passes PIPELINE     LLVM's, with any plugins and arguments\n" \
  "  --llc PATH                       LLVM's code generator\n" \
  "  --libllvm SO [--passes PIPELINE] either of those, from a libLLVM\n" \
  "  --command CMD                    any filter from IR to IR"

// Says whether the command line names a subject, or a part of one.
bool irv_arg_names_subject(const irv_args *args);

// Fills a zeroed `spec` with what the command line says of the subject, its paths made absolute.
// Returns false, with a message in `error`, if options contradict each other. The caller frees the
// spec either way.
bool irv_arg_subject_spec(const irv_args *args, irv_subject_spec *spec, irv_buffer *error);

// Opens the subject, which must be named in full. Else returns NULL with a message in `error`.
irv_subject *irv_arg_subject(const irv_args *args, irv_buffer *error);

// Returns, on the heap, a program's path, absolute unless it is to be found on PATH.
char *irv_program_path(const char *path);

// Returns `options` with what --timeout, --test-time and --unroll say.
irv_refine_options irv_arg_refine(const irv_args *args, irv_refine_options options);
