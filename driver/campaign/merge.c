#include "driver/campaign/merge.h"

#include "corpus/store/finding_folder.h"
#include "driver/campaign/backlog.h"
#include "driver/campaign/campaign.h"
#include "driver/report/report.h"
#include "ir/support/file.h"
#include "ir/support/hash.h"

#include <unistd.h>

enum { CORPUS_FILES = 1024 };

// `is_lost` says that some of its work is missing.
static void name_unfinished(irv_store *store, const char *name, const char *what, bool is_lost) {
  irv_counters *counters = &store->summary.counters;
  char *line = irv_format("%s %s", name, what);
  fprintf(stderr, "irvet: %s\n", line);
  IRV_PUSH(counters->unfinished_shards, (irv_named_text){irv_strdup(line), line});
  counters->lost_shards += is_lost;
}

// The first run's subject, versions, seed, profile and number of shards stand for all.
static void add_summary(irv_summary *totals, const irv_summary *run) {
  if (!irv_spec_is_whole(&totals->subject) && !irv_spec_kind(&totals->subject)) {
    irv_schema_copy(&irv_subject_spec_schema, &totals->subject, &run->subject);
  } else if (!irv_schema_equal(&irv_subject_spec_schema, &totals->subject, &run->subject)) {
    totals->mixed_subjects = true;
  }
  irv_schema_add(&irv_versions_schema, &totals->versions, &run->versions);
  if (!totals->seed.present) totals->seed = run->seed;
  if (!totals->profile) irv_finding_set_copy(&totals->profile, run->profile);
  if (!totals->shards) totals->shards = run->shards;
  totals->seconds = IRV_MAX(totals->seconds, run->seconds);
  totals->policy.needs_all_judged |= run->policy.needs_all_judged;
  totals->policy.may_not_fire |= run->policy.may_not_fire;
  irv_counters_add(&totals->counters, &run->counters);
  totals->counters.runs_merged += !run->counters.runs_merged;
  if (!run->shard.present) return;
  char number[24];
  snprintf(number, sizeof number, "%u", (unsigned)run->shard.value);
  irv_counts_add(&totals->counters.shards_merged, number, 1);
}

// A file's name comes from its contents, so that the corpus stays bounded whatever the shards'
// number.
static bool add_corpus(irv_store *store, const char *folder, irv_buffer *error) {
  char *corpus = irv_format("%s/corpus", folder);
  irv_paths files = {0};
  irv_buffer text = {0};
  irv_folder_list(corpus, &files, NULL);
  bool ok = true;
  for (size_t i = 0; ok && i < files.count; i++) {
    if (!irv_file_read(files.items[i], &text, NULL)) continue;
    char name[32];
    snprintf(name, sizeof name, "corpus/%04u.ll",
             (unsigned)(irv_hash_bytes(text.data, text.size) % CORPUS_FILES));
    ok = irv_store_write(store, name, &text, error);
  }
  irv_buffer_free(&text);
  irv_paths_free(&files);
  free(corpus);
  return ok;
}

static void name_damaged(irv_store *store, const char *folder, const char *why) {
  char *what = irv_format("is damaged: %s", why);
  name_unfinished(store, folder, what, true);
  free(what);
}

static bool add_findings(irv_store *store, const char *folder, irv_buffer *error) {
  irv_findings findings = {0};
  irv_paths damaged = {0};
  irv_buffer ignored = {0}; // the summary's absence has been told
  irv_findings_load(folder, &findings, &damaged, &ignored);
  for (size_t i = 0; i < damaged.count; i++) name_damaged(store, folder, damaged.items[i]);
  bool ok = true;
  for (size_t i = 0; ok && i < findings.count; i++) {
    ok = irv_store_add(store, findings.items[i], error);
    findings.items[i] = NULL;
  }
  irv_findings_free(&findings);
  irv_paths_free(&damaged);
  irv_buffer_free(&ignored);
  return ok;
}

bool irv_merge_run(irv_store *store, const char *folder, irv_buffer *error) {
  irv_paths entries = {0};
  const bool never_began =
      access(folder, F_OK) != 0 || (irv_folder_list(folder, &entries, NULL) && !entries.count);
  irv_paths_free(&entries);
  if (never_began) {
    name_unfinished(store, folder, "holds no run", true);
    return true;
  }
  irv_summary summary = {0};
  irv_buffer why = {0};
  if (!irv_summary_load(folder, &summary, &why)) {
    name_damaged(store, folder, irv_buffer_text(&why));
  } else {
    if (!summary.finished) name_unfinished(store, folder, "did not finish", true);
    // Ctrl-C is one of the ways in which a campaign is meant to end, but not a gate.
    if (summary.interrupted)
      name_unfinished(store, folder, "was stopped early", summary.policy.needs_all_judged);
    add_summary(&store->summary, &summary);
  }
  irv_buffer_free(&why);
  irv_schema_free(&irv_summary_schema, &summary);
  return add_findings(store, folder, error) && add_corpus(store, folder, error);
}

static size_t count_untriaged(const irv_store *store) {
  size_t count = 0;
  for (size_t i = 0; i < store->findings.count; i++)
    count += !irv_is_triaged(store->findings.items[i]);
  return count;
}

static void name_missing_shards(irv_store *store) {
  const irv_summary *summary = &store->summary;
  for (unsigned shard = 0; shard < summary->shards; shard++) {
    char name[32];
    snprintf(name, sizeof name, "shard %u", shard);
    if (!irv_counts_get(&summary->counters.shards_merged, name + strlen("shard ")))
      name_unfinished(store, name, "is missing", true);
  }
}

bool irv_merge_finish(irv_store *store, const irv_subject *subject, unsigned jobs,
                      irv_buffer *error) {
  if (!store->summary.counters.runs_merged && !store->findings.count) {
    irv_buffer_puts(error, "none of the folders holds a run");
    return false;
  }
  name_missing_shards(store);
  const size_t untriaged = count_untriaged(store);
  if (untriaged && !subject)
    fprintf(stderr, "irvet: %zu finding%s unreduced; name the subject to have that done\n",
            untriaged, untriaged == 1 ? " stays" : "s stay");
  if (!untriaged || !subject) return irv_report_save(store, error);
  const irv_campaign_options options = {subject,        .shards = 1,
                                        .jobs = jobs,   .refine = irv_refine_defaults(),
                                        .reduce = true, .only_triages = true};
  return irv_campaign_run(&options, store, error);
}
