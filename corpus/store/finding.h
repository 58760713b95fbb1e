// A finding: one fault, with what it takes to see it again. On disk it is a folder.
#pragma once

#include "corpus/store/json.h"
#include "ir/support/vec.h"

// The "format" of finding.json and summary.json.
enum { IRV_RUN_FORMAT = 1 };

// name, spelling
// clang-format off
#define IRV_FINDING_KIND_TABLE(X) \
  X(WRONG, "wrong") X(CRASH, "crash") X(HANG, "hang") X(INVALID, "invalid") \
  X(CODEGEN, "codegen") X(UNSTABLE, "unstable") X(DEBUG_LOC, "debug-loc") X(METADATA, "metadata") \
  X(INVARIANT, "invariant") X(INTERNAL, "internal")

// name, file name
#define IRV_FINDING_FILE_TABLE(X) \
  X(ORIGINAL, "original.ll") /* the case as it was met */ \
  X(SOURCE, "src.ll")        /* reduced, if the finding is */ \
  X(TARGET, "tgt.ll")        /* what the subject made of the source */ \
  X(ANNOTATED, "annotated.ll") /* the source with synthetic metadata, if some was lost */ \
  X(TEST, "test.ll")         /* for lit */ \
  X(REPORT, "report.md")     /* for a bug tracker */ \
  X(LOG, "log.txt")          /* the subject's standard error */ \
  X(TRACE, "trace.txt")      /* the steps of `stress` */
// clang-format on

typedef enum irv_finding_kind {
#define X(name, spelling) IRV_FINDING_##name,
  IRV_FINDING_KIND_TABLE(X)
#undef X
} irv_finding_kind;

typedef enum irv_finding_file {
#define X(name, spelling) IRV_FILE_##name,
  IRV_FINDING_FILE_TABLE(X)
#undef X
} irv_finding_file;

enum {
  IRV_NUM_FINDING_KINDS = IRV_FINDING_INTERNAL + 1,
  IRV_NUM_FINDING_FILES = IRV_FILE_TRACE + 1,
};

// It owns its strings, which are on the heap. The first three are never NULL.
typedef struct irv_finding {
  irv_finding_kind kind;
  char *pass;      // the pass to blame, else the whole pipeline or command
  char *signature; // findings of one kind, pass and signature are one bug
  char *message;   // one line
  char *function;
  char *counterexample;
  char *command;  // shows the fault, when run in the finding's folder
  uint64_t count; // how many cases showed it
  bool reduced;
  json_t *details; // an object: the other members of finding.json, such as "subject" and "versions"
  char *files[IRV_NUM_FINDING_FILES];
} irv_finding;

typedef IRV_VEC(irv_finding *) irv_findings;

// The same for one bug from run to run, and fit to name a folder: "wrong-instcombine-1a2b3c4d".
typedef struct irv_finding_id {
  char text[64];
} irv_finding_id;

// Returns a new finding with a count of 1 and copies of the texts.
irv_finding *irv_finding_create(irv_finding_kind kind, const char *pass, const char *signature,
                                const char *message);

// Returns a copy that shares nothing with it.
irv_finding *irv_finding_copy(const irv_finding *finding);

// Frees a finding. NULL is allowed.
void irv_finding_destroy(irv_finding *finding);

// Frees the findings and leaves the list empty.
void irv_findings_free(irv_findings *findings);

// Frees one of a finding's strings, and puts `text` there, which is on the heap or NULL.
void irv_finding_set(char **field, char *text);

// Returns the ID, which depends on the kind, pass and signature alone.
irv_finding_id irv_finding_id_of(const irv_finding *finding);

// Each returns the spelling.
const char *irv_finding_kind_name(irv_finding_kind kind);
const char *irv_finding_file_name(irv_finding_file file);

// Returns the contents of finding.json. With `with_files`, the member "files" holds their texts.
json_t *irv_finding_to_json(const irv_finding *finding, bool with_files);

// The reverse. Returns NULL if the kind is unknown or a needed member is missing.
irv_finding *irv_finding_from_json(const json_t *object);

// Writes the finding's files into an existing folder, finding.json last.
bool irv_finding_save(const irv_finding *finding, const char *folder, irv_buffer *error);

// Appends the findings of `folder`, which is a run's or one finding's, in the order of their IDs.
bool irv_findings_load(const char *folder, irv_findings *findings, irv_buffer *error);
