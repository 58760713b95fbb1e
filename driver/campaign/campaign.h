// A campaign: given files, then generated and mutated code, are validated under a subject on every
// core, and each finding is saved, reduced and grouped.
#pragma once

#include "corpus/store/store.h"
#include "driver/subject/input.h"
#include "generator/profile.h"
#include "oracle/refine.h"

// A module on disk. It owns all that it points to.
typedef struct irv_sample {
  char *path;
  char *target;           // what a compiler made of it, in place of what the subject would; or NULL
  irv_opt_run *run;       // from its RUN line, in place of the subject's passes and arguments
  irv_opt_runs earlier;   // the runs of opt that come before that one
  bool local_view;        // of `run`, as in irv_subject
  unsigned slice, slices; // with `slices`, only that part of its functions is meant
} irv_sample;

typedef IRV_VEC(irv_sample) irv_samples;

extern const irv_schema irv_sample_schema, irv_samples_schema;

// As `seconds`: until it is interrupted, or `count` is reached.
#define IRV_NO_TIME_LIMIT 1e9

typedef struct irv_campaign_options {
  const irv_subject *subject;
  const irv_subject *baseline; // see irv_validation; may be NULL
  irv_samples files; // validated as they are, up the whole ladder, before the clock starts
  const char *cache; // the folder of an irv_verdict_cache for those; or NULL
  irv_samples seeds; // mutated
  double seconds;    // of fuzzing
  uint64_t count;    // cases to fuzz, or 0. A counted run repeats: see clock.h.
  uint64_t seed;
  unsigned shard; // of `shards`, from 0
  unsigned shards;
  unsigned jobs;
  irv_profile profile;
  bool csmith;               // in place of the profile: whole C programs
  uint32_t size;             // of a generated case; 0 varies it
  irv_refine_options refine; // for the files; fuzzing takes only its `unroll`
  bool undef;                // fuzzing uses undef, in code and as arguments
  double solver_share;       // of the CPU time of fuzzing
  unsigned survival_one_in;  // of the fuzzed cases, run again with synthetic metadata
  bool lost_variables;       // as in irv_validation
  bool twice;                // see that the subject gives the same output twice
  bool reduce;
  bool only_triages; // the store holds what other runs found, and its summary describes those
  bool feedback;     // mutate the cases whose rewrite was new
  irv_paths omitted; // constructs left out of fuzzed code; irv_campaign_run() finds them
  const char *diff;  // the path of a patch to the subject, whose lines are aimed at; or NULL
  const struct irv_steering *steering; // if the subject has coverage; irv_campaign_run() finds it
} irv_campaign_options;

// Returns how the profile is spelt.
const char *irv_campaign_profile(const irv_campaign_options *options);

// Runs a campaign into a store, carrying on from what that holds, and shows progress on standard
// error. Ctrl-C ends it early, and sets the summary's `interrupted`. The summary and the report are
// written. Returns false, with a message in `error`, if the folder cannot be written or the
// diff cannot be used.
bool irv_campaign_run(const irv_campaign_options *given, irv_store *store, irv_buffer *error);
