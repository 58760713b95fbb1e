// The subject is what is under test: built-in passes, an `opt`, an `llc`, a libLLVM in place of
// either, or any command from IR to IR. It always runs in a child process, under limits.
#pragma once

#include "corpus/store/finding.h"
#include "driver/coverage/runtime.h"
#include "driver/native/machine.h"
#include "ir/support/process.h"

// A plain copy is a subject too, while the original lives. It may be given another `timeout`, and
// in its `spec` other passes, arguments or plugins, which it does not own.
typedef struct irv_subject {
  irv_subject_kind kind;
  const char *program; // the path of opt or llc, or the shell command
  irv_subject_spec spec;
  double timeout;                    // CPU seconds that make one case a hang
  unsigned llvm;                     // its release, whose spelling and rules apply
  bool local_view;                   // it looks at one function at a time
  char *version;                     // as it says itself: "LLVM 22.1.8"; NULL if it is unknown
  const irv_native_machine *machine; // of llc, if its code can be run here; else NULL
  struct irv_libllvm *library;       // if `spec` names one; else NULL
  struct irv_rule_set *rules;        // of built-in passes that use rules; else NULL
  bool has_wrong_rule;          // one of the user's was refuted, and runs only where it is proved
  irv_coverage_runtime runtime; // open if a plugin needs it
  irv_paths environment;        // a copy's further settings, "NAME=VALUE", for opt or llc
} irv_subject;

// Returns the subject that `spec` describes, once it has been seen to work on a trivial module.
// Else returns NULL with one line in `error`.
irv_subject *irv_subject_open(const irv_subject_spec *spec, irv_buffer *error);

// Likewise tries a copy of an opt that has been given other passes, arguments or plugins, and sets
// its `local_view`.
bool irv_subject_try(irv_subject *subject, irv_buffer *error);

// Frees what irv_subject_open() returned. NULL is allowed.
void irv_subject_close(irv_subject *subject);

// Returns the versions of irvet and of the subject, which the caller frees.
irv_versions irv_subject_versions(const irv_subject *subject);

// Returns, on the heap, a line that says that release `llvm` is newer than irvet's rules; else
// NULL.
char *irv_newer_release_note(unsigned llvm);

// Returns the triple or architecture that its arguments name, or NULL.
const char *irv_subject_triple(const irv_subject *subject);

// Says whether its -mattr turns on SVE or RISC-V's vectors.
bool irv_subject_has_scalable_vectors(const irv_subject *subject);

// Says whether one of its arguments is the flag `name`, which is given without dashes.
bool irv_subject_has_flag(const irv_subject *subject, const char *name);

// Says whether its arguments choose a machine, a processor, its features or the data layout.
bool irv_subject_names_machine(const irv_subject *subject);

// Says whether it is meant to make definitions private, as LLVM's `internalize` is.
bool irv_subject_internalizes(const irv_subject *subject);

// Returns, on the heap, the name under which its findings are filed: its one pass, else its
// pipeline or command.
char *irv_subject_name(const irv_subject *subject);

// Appends the shell command that runs it on `input`, which is not quoted.
void irv_subject_command(const irv_subject *subject, const char *input, irv_buffer *out);

// Appends the options that name it to irvet, each after a space.
void irv_subject_options(const irv_subject *subject, irv_buffer *out);

// Runs it on a module's text for at most `seconds` of CPU time. `extra` is one more argument for
// opt, or NULL. Not for the built-in passes.
irv_process_result irv_subject_exec(const irv_subject *subject, const irv_buffer *text,
                                    const char *extra, double seconds);

// Returns the limits of a run that may take `seconds` of CPU time.
irv_limits irv_subject_limits(double seconds);

// Returns a plain copy of an opt that reads a module for the machine that its arguments name, and
// prints it with no pass run. The caller frees the list of its arguments, but not their texts.
irv_subject irv_subject_reader(const irv_subject *opt);

// Runs that reader on a module's text or bitcode.
irv_process_result irv_subject_reprint(const irv_subject *opt, const irv_buffer *text);
