// A finding: one fault, with what it takes to see it again. On disk it is a folder.
#pragma once

#include "corpus/store/subject_spec.h"
#include "oracle/refine.h"

// The "format" of finding.json and summary.json.
enum { IRV_RUN_FORMAT = 1 };

// What findings of one kind are told apart by.
typedef enum irv_grouping { IRV_BY_MESSAGE, IRV_BY_CODE } irv_grouping;

// name, spelling, severity unless the oracle gives one, grouping
// clang-format off
#define IRV_FINDING_KIND_TABLE(X) \
  X(WRONG,     "wrong",     MISCOMPILE, CODE) \
  X(CRASH,     "crash",     CRASH,      MESSAGE) \
  X(HANG,      "hang",      CRASH,      CODE) \
  X(INVALID,   "invalid",   CRASH,      MESSAGE) \
  X(CODEGEN,   "codegen",   MISCOMPILE, CODE) \
  X(UNSTABLE,  "unstable",  CRASH,      CODE) \
  X(DEBUG_LOC, "debug-loc", DEBUG,      MESSAGE) \
  X(METADATA,  "metadata",  DEBUG,      MESSAGE) \
  X(INVARIANT, "invariant", CRASH,      MESSAGE) \
  X(INTERNAL,  "internal",  CRASH,      CODE) \
  X(UNDEFINED, "undefined", NONE,     MESSAGE) \
  X(SUSPECT,   "suspect",   MISCOMPILE, CODE) \
  X(DEBUG_VALUE, "debug-value", DEBUG,  MESSAGE)

// name, file name
#define IRV_FINDING_FILE_TABLE(X) \
  X(ORIGINAL, "original.ll")   /* the case as it was met */ \
  X(SOURCE, "src.ll")          /* reduced, if the finding is */ \
  X(TARGET, "tgt.ll")          /* what the subject made of the source */ \
  X(INPUT, "input.txt")        /* the counterexample, as irv_counterexample_read() takes it */ \
  X(ANNOTATED, "annotated.ll") /* the source with synthetic metadata, if some was lost */ \
  X(TEST, "test.ll")           /* for lit */ \
  X(REPORT, "report.md")       /* for a bug tracker */ \
  X(LOG, "log.txt")            /* the subject's standard error */ \
  X(TRACE, "trace.txt")        /* the steps of `stress` */ \
  X(ALSO_1, "also-1.ll") X(ALSO_2, "also-2.ll") X(ALSO_3, "also-3.ll") X(ALSO_4, "also-4.ll")

// name, spelling
#define IRV_JOB_KIND_TABLE(X) \
  X(FILE, "file") X(GENERATE, "generate") X(MUTATE, "mutate") X(TRIAGE, "triage")
// clang-format on

typedef enum irv_finding_kind {
#define X(name, spelling, severity, grouping) IRV_FINDING_##name,
  IRV_FINDING_KIND_TABLE(X)
#undef X
      IRV_NUM_FINDING_KINDS
} irv_finding_kind;

typedef enum irv_finding_file {
#define X(name, spelling) IRV_FILE_##name,
  IRV_FINDING_FILE_TABLE(X)
#undef X
      IRV_NUM_FINDING_FILES
} irv_finding_file;

// The jobs of a campaign.
typedef enum irv_job_kind {
#define X(name, spelling) IRV_JOB_##name,
  IRV_JOB_KIND_TABLE(X)
#undef X
      IRV_NUM_JOB_KINDS
} irv_job_kind;

// Where a finding's first case came from.
typedef struct irv_case_origin {
  irv_job_kind job;
  char *path; // the user's file, or the seed that was mutated
  irv_optional_count seed;
  uint64_t first, count; // the numbers of the cases, if none of them could be saved
} irv_case_origin;

// How the oracle was set when it gave a finding's verdict.
typedef struct irv_oracle_settings {
  irv_rung by;
  bool undef;
  bool thorough;
  uint64_t seed;
  unsigned unroll;
} irv_oracle_settings;

typedef struct irv_versions {
  char *irvet;
  char *subject; // as it says itself: "LLVM 22.1.8"; NULL if it is unknown
} irv_versions;

// It owns all that it points to. `pass`, `signature` and `message` are never NULL.
typedef struct irv_finding {
  // Findings that agree in these six are one bug.
  irv_finding_kind kind;
  char *pass;          // the pass to blame, else the whole pipeline or command
  char *signature;     // what the pass did, or the message and frames of a crash
  char *symptom;       // how it fails, if the signature does not say: "poison", "signal 11"
  char *departure;     // the known departure from the LangRef that it is an instance of
  bool without_plugin; // the subject has a plugin, and the fault remains without it

  irv_severity severity;
  char *message;          // one line
  char *function;         // the user's name for it
  char *source_file;      // the user's file, or the one that it was compiled from
  char *location;         // of undefined behaviour: "main.c:5"
  char *reduced_function; // its name in src.ll, if reduction has renamed it
  char *global;           // what changed, if that is outside function bodies
  char *counterexample;   // for a person to read
  char *command;          // shows the fault, when run in the finding's folder
  uint64_t count;         // how many cases showed it
  uint64_t steps;         // of a trace
  irv_difference_kind difference;
  irv_cause cause_kind;
  char *cause; // its phrase, which may say more than the kind
  bool
      plugin_differs; // LLVM has a fault on this case without the plugin, which adds one of its own
  bool needs_one_pass; // a loss of metadata that several passes may rightly make together
  irv_subject_spec subject;
  irv_versions versions;
  irv_oracle_settings oracle;
  irv_case_origin origin;
  char *footprint; // of its function; see shape.h

  // What triage has made of it.
  char *triage; // in words; NULL while it waits
  bool reduced;
  bool needs_undef;
  unsigned grouping;     // the edition of the rules that signed it
  char *folded;          // an operation that is folded wrongly; it then stands for the signature
  char *whole_signature; // of all that the pass did, if `signature` is of one step of that
  char *sharing_pass;    // the pass that was blamed, if `pass` is a plainer one with the same fault
  char *found_in;        // `pass` as it was before blame
  char *original_passes; // the pipeline that original.ll fails under
  irv_named_flags other_releases;
  irv_counts met_as;         // how its cases failed before they were reduced
  uint64_t false_likenesses; // how many cases seemed to be more of it, and were not

  char *files[IRV_NUM_FINDING_FILES];
} irv_finding;

typedef IRV_VEC(irv_finding *) irv_findings;

extern const irv_schema irv_finding_schema, irv_finding_pointer_schema, irv_findings_schema,
    irv_versions_schema, irv_job_kind_schema, irv_severity_schema, irv_finding_kind_schema,
    irv_rung_schema;

// The same for one bug from run to run, and fit to name a folder: "wrong-instcombine-1a2b3c4d".
typedef struct irv_finding_id {
  char text[64];
} irv_finding_id;

// Returns a new finding with a count of 1, its kind's severity, and copies of the texts.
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

// Likewise with a copy of `text`, which may be NULL.
void irv_finding_set_copy(char **field, const char *text);

// Orders findings by what makes them one bug. Returns 0 if they are.
int irv_finding_compare(const irv_finding *a, const irv_finding *b);

// Returns the ID, which depends on that alone.
irv_finding_id irv_finding_id_of(const irv_finding *finding);

// Returns the name that the failing function has in src.ll, or NULL if no one function fails.
const char *irv_finding_stored_function(const irv_finding *finding);

// Keeps a copy of a module's text as one more case of the finding. Returns the file that it became,
// or IRV_NUM_FINDING_FILES if the finding has it already or has no room.
irv_finding_file irv_finding_add_case(irv_finding *finding, const char *text);

// Says whether findings of a kind are told apart by their reduced code, rather than by a message.
bool irv_is_grouped_by_code(irv_finding_kind kind);

// Says whether findings of a kind are about debug info or other metadata, and not about the code.
static inline bool irv_is_of_metadata(irv_finding_kind kind) {
  return kind == IRV_FINDING_DEBUG_LOC || kind == IRV_FINDING_METADATA ||
         kind == IRV_FINDING_DEBUG_VALUE;
}

// Each returns the spelling.
const char *irv_finding_kind_name(irv_finding_kind kind);
const char *irv_finding_file_name(irv_finding_file file);

// Returns the contents of finding.json. With `with_files`, the member "files" holds their texts.
json_t *irv_finding_to_json(const irv_finding *finding, bool with_files);
