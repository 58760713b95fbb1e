// The subject is what is under test: built-in passes, an `opt`, an `llc`, or any command from IR to
// IR. It always runs in a child process, under limits.
#pragma once

#include "corpus/store/finding.h"
#include "generator/target.h"
#include "ir/support/process.h"

typedef enum irv_subject_kind {
  IRV_SUBJECT_BUILTIN,
  IRV_SUBJECT_OPT,
  IRV_SUBJECT_LLC,
  IRV_SUBJECT_COMMAND,
} irv_subject_kind;

// A plain copy with other `passes` or another `timeout` is a subject too, while the original lives.
typedef struct irv_subject {
  irv_subject_kind kind;
  const char *program;        // the path of opt or llc, or the shell command
  const char *passes;         // NULL if there is no pipeline
  double timeout;             // CPU seconds that make one case a hang
  unsigned llvm;              // its release, whose spelling and rules apply
  bool local_view;            // it looks at one function at a time
  char *version;              // as it says itself: "LLVM 22.1.8"; NULL if it is unknown
  irv_gen_target target;      // of llc, if its code can be run here; else IRV_TARGET_NONE
  struct irv_rule_set *rules; // of built-in passes that use rules; else NULL
  bool has_wrong_rule;        // one of the user's was refuted, and runs only where it is proved
  json_t *spec;
} irv_subject;

// Returns the subject that `spec` describes, once it has been seen to work on a trivial module.
// Else returns NULL with one line in `error`. The members of `spec` are "opt", "llc" or "command"
// (text), "passes", "plugins", "arguments" and "rules" (lists), "timeout" and "llvm" (for a
// command).
irv_subject *irv_subject_open(const json_t *spec, irv_buffer *error);

// Says whether `spec` says what to run, and not only with which program.
bool irv_spec_is_whole(const json_t *spec);

// Frees what irv_subject_open() returned. NULL is allowed.
void irv_subject_close(irv_subject *subject);

// Returns a new `spec` that opens this subject again.
json_t *irv_subject_spec(const irv_subject *subject);

// Returns a new object with the versions of irvet and of the subject.
json_t *irv_subject_versions(const irv_subject *subject);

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
