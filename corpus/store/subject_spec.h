// What names a subject, as the command line gives it and as findings and summaries store it.
#pragma once

#include "corpus/store/schema.h"

// name, spelling
#define IRV_SUBJECT_KIND_TABLE(X) \
  X(BUILTIN, "builtin") X(OPT, "opt") X(LLC, "llc") X(COMMAND, "command")

typedef enum irv_subject_kind {
#define X(name, spelling) IRV_SUBJECT_##name,
  IRV_SUBJECT_KIND_TABLE(X)
#undef X
} irv_subject_kind;

enum { IRV_NUM_SUBJECT_KINDS = IRV_SUBJECT_COMMAND + 1 };

// A zeroed one names nothing. One that irv_schema_copy() or irv_schema_read() made owns its texts.
typedef struct irv_subject_spec {
  const char *programs[IRV_NUM_SUBJECT_KINDS]; // a path or shell command, under its kind
  const char *libllvm; // a library that does the work of opt or llc, which are then only named
  const char *passes;
  irv_paths plugins;
  irv_paths arguments;
  irv_paths rules;
  double timeout; // 0 for the default
  unsigned llvm;  // of a command; 0 if the user did not say
} irv_subject_spec;

extern const irv_schema irv_subject_spec_schema;

// Returns a kind's spelling, which is also that of its option.
const char *irv_subject_kind_name(irv_subject_kind kind);

// Returns the kind of the program that `spec` names; with none, the built-in passes are meant.
irv_subject_kind irv_spec_kind(const irv_subject_spec *spec);

// Says whether `spec` says what to run, and not only with which program.
bool irv_spec_is_whole(const irv_subject_spec *spec);
