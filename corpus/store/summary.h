// A run's summary: what it was asked to do, what it counted, and what became of the user's files.
#pragma once

#include "corpus/store/finding.h"
#include "generator/profile.h"

// name, spelling
// clang-format off
#define IRV_COST_TABLE(X) \
  X(GENERATE, "generate") X(TEXT, "print_and_parse") X(SUBJECT, "subject") X(TEST, "test") \
  X(SOLVE, "solve") X(TRIAGE, "triage")
// clang-format on

// What CPU time is spent on.
typedef enum irv_cost {
#define X(name, spelling) IRV_COST_##name,
  IRV_COST_TABLE(X)
#undef X
      IRV_NUM_COSTS
} irv_cost;

// The verdict on a changed function of the user's files, on a change outside function bodies, or,
// with neither `function` nor `global`, on a file or one of its RUN lines.
typedef struct irv_file_verdict {
  char *file;
  char *run; // the pipeline and flags, if a RUN line gave them
  char *function;
  char *global;
  irv_verdict verdict;
  char *reason;
  uint64_t runs; // on which testing saw the two sides agree
  irv_coverage coverage;
  char *pass; // of a pipeline, at which the proof failed
} irv_file_verdict;

typedef IRV_VEC(irv_file_verdict) irv_file_verdicts;

// What became of one kind of metadata: see irv_survival_row.
typedef struct irv_survival_counts {
  uint64_t kept, merged, dropped;
} irv_survival_counts;

typedef struct irv_kind_survival {
  char *name;
  irv_survival_counts counts;
} irv_kind_survival;

typedef struct irv_pass_survival {
  char *name;
  IRV_VEC(irv_kind_survival) kinds;
} irv_pass_survival;

typedef struct irv_suite_counts {
  char *name;
  irv_counts counts;
} irv_suite_counts;

typedef IRV_VEC(irv_suite_counts) irv_counts_by_suite;

// What adds up across workers, invocations and shards. A zeroed one is empty.
typedef struct irv_counters {
  uint64_t functions;
  uint64_t changed; // or perhaps changed, where the subject's output could not be read
  uint64_t judged;  // changed, and with a verdict that says something
  uint64_t vacuous;
  uint64_t judged_earlier; // by a run that left its verdict in the folder
  uint64_t verdicts[IRV_NUM_VERDICTS];
  uint64_t verdicts_on_changed[IRV_NUM_VERDICTS];
  uint64_t fuzzed_changes;   // of `changed`: generated or mutated, and not vacuous
  irv_counts not_judged;     // those of them that are unknown or unsupported, by reason
  irv_file_verdicts files;   // of the user's files
  irv_paths notes;           // on those: flags left out, code that is optnone
  irv_named_texts unusable;  // seeds, each with the reason
  uint64_t unusable_files;   // of which `unusable` names only the first
  uint64_t unsaved;          // cases of findings that the folder had no room for
  uint64_t also_in_baseline; // faults that the baseline has too
  bool has_wrong_rule;       // one of the user's peephole rules was refuted
  // The changed functions whose debug values were followed on some input, and on none.
  uint64_t debug_values_checked, debug_values_not_checked;
  uint64_t shapes; // of rewrites
  uint64_t solver_calls;
  uint64_t opcodes_changed[IRV_NUM_OPCODES]; // of the instructions removed or changed
  uint64_t flags_changed[IRV_NUM_FLAGS];
  uint64_t functions_by_profile[IRV_NUM_PROFILES];
  uint64_t changed_by_profile[IRV_NUM_PROFILES];
  IRV_VEC(irv_pass_survival) survival;
  double cpu_seconds[IRV_NUM_COSTS];

  // Of `merge`.
  uint64_t runs_merged;
  irv_counts shards_merged;          // by their numbers
  irv_named_texts unfinished_shards; // a sentence on each
  uint64_t lost_shards;              // those of them that are missing, damaged or died

  // Of `stress`.
  uint64_t steps;
  uint64_t episodes;
  double stress_seconds;
  irv_counts_by_suite actions;
  irv_counts_by_suite events;
} irv_counters;

typedef struct irv_timeline_point {
  double seconds;
  uint64_t functions, shapes, findings;
} irv_timeline_point;

// What fails a run. A zeroed one is the default.
typedef struct irv_fail_policy {
  irv_severity fail_on; // the least severity that does; none stands for all
  bool fail_on_departures;
  bool may_not_fire;     // a subject that changes nothing is accepted
  bool needs_all_judged; // as in a gate: what was not judged leaves the run undecided
} irv_fail_policy;

typedef struct irv_summary {
  char *command; // "fuzz"
  irv_counters counters;
  uint64_t findings, new_findings;
  irv_fail_policy policy;
  char *conclusion; // "accepted", "rejected", or "undecided" and why, when the reports were written
  irv_subject_spec subject;
  irv_versions versions;
  bool mixed_subjects; // the shards that were merged had several
  char *against;       // the library that `stress` compared with
  irv_optional_count seed;
  char *profile;
  irv_optional_count shard;
  unsigned shards;
  bool finished; // false while a campaign runs, and if it was killed
  bool interrupted;
  double seconds;
  uint64_t corpus_writes;
  IRV_VEC(irv_timeline_point) timeline;
  json_t *resume; // where to carry on; the campaign's schedule has its schema
} irv_summary;

extern const irv_schema irv_counters_schema, irv_summary_schema, irv_counts_by_suite_schema,
    irv_verdict_schema, irv_coverage_schema;

// Returns the spelling.
const char *irv_cost_name(irv_cost cost);

// Returns the counts of a kind of metadata under a pass, first adding them if need be.
irv_survival_counts *irv_survival_counts_of(irv_counters *counters, const char *pass,
                                            const char *kind);

// Adds `amounts` to `totals`. Past a limit, the reasons in `not_judged` are counted as one.
void irv_counters_add(irv_counters *totals, const irv_counters *amounts);

// Returns the sum of `cpu_seconds`.
double irv_counters_seconds(const irv_counters *counters);

// Returns the contents of summary.json.
json_t *irv_summary_to_json(const irv_summary *summary);

// Reads the summary.json of a run's folder into a zeroed summary, which must be freed either way.
bool irv_summary_load(const char *folder, irv_summary *summary, irv_buffer *error);
