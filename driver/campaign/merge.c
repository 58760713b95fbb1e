#include "driver/campaign/merge.h"

#include "driver/campaign/backlog.h"
#include "driver/campaign/campaign.h"
#include "driver/report/report.h"
#include "ir/support/file.h"
#include "ir/support/hash.h"

#include <unistd.h>

enum { CORPUS_FILES = 1024 };

static void name_unfinished(irv_store *store, const char *name, const char *what) {
  json_t *line = json_sprintf("%s %s", name, what);
  if (!line) line = irv_json_text(name);
  fprintf(stderr, "irvet: %s\n", json_string_value(line));
  json_object_set_new(irv_json_child(store->summary, "unfinished_shards"), json_string_value(line),
                      line);
}

static void add_summary(json_t *totals, json_t *summary) {
  // The first run's value of each of these stands for all.
  static const char *const settings[] = {"subject", "versions", "seed", "profile", "shards"};
  static const char *const of_one_run[] = {"format",   "resume",       "shard",        "seconds",
                                           "findings", "new_findings", "corpus_writes"};
  if (json_object_get(summary, "subject") && json_object_get(totals, "subject") &&
      !json_equal(json_object_get(summary, "subject"), json_object_get(totals, "subject")))
    json_object_set_new(totals, "mixed_subjects", json_true());
  for (size_t i = 0; i < IRV_COUNT_OF(settings); i++) {
    if (!json_object_get(totals, settings[i]))
      json_object_set(totals, settings[i], json_object_get(summary, settings[i]));
    json_object_del(summary, settings[i]);
  }
  json_object_set_new(totals, "seconds",
                      json_real(IRV_MAX(irv_json_get_number(totals, "seconds"),
                                        irv_json_get_number(summary, "seconds"))));
  if (json_object_get(summary, "shard")) {
    char key[24];
    snprintf(key, sizeof key, "%u", (unsigned)irv_json_get_count(summary, "shard"));
    irv_json_count(irv_json_child(totals, "shards_merged"), key, 1);
  }
  for (size_t i = 0; i < IRV_COUNT_OF(of_one_run); i++) json_object_del(summary, of_one_run[i]);
  json_object_update(irv_json_child(totals, "unusable"), json_object_get(summary, "unusable"));
  irv_json_add(totals, summary);
}

// A file's name comes from its contents, so that the corpus stays bounded whatever the shards'
// number.
static bool add_corpus(irv_store *store, const char *folder, irv_buffer *error) {
  char *corpus = irv_format("%s/corpus", folder);
  irv_paths files = {0};
  irv_buffer text = {0};
  irv_folder_list(corpus, &files, NULL);
  bool ok = true;
  for (size_t i = 0; ok && i < files.count && (ok = irv_file_read(files.items[i], &text, error));
       i++) {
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

static bool add_findings(irv_store *store, const char *folder, irv_buffer *error) {
  irv_findings findings = {0};
  bool ok = irv_findings_load(folder, &findings, error);
  for (size_t i = 0; ok && i < findings.count; i++) {
    irv_finding *finding = findings.items[i], *stored = irv_store_find(store, finding);
    findings.items[i] = NULL;
    json_object_del(finding->details, "extra_cases");
    if (stored && finding->reduced && !stored->reduced) {
      irv_store_count(store, stored, finding->count);
      ok = irv_store_replace(store, stored, finding, error);
    } else {
      ok = irv_store_add(store, finding, error);
    }
  }
  irv_findings_free(&findings);
  return ok;
}

bool irv_merge_run(irv_store *store, const char *folder, irv_buffer *error) {
  char *path = irv_format("%s/summary.json", folder);
  irv_paths entries = {0};
  const bool never_began =
      access(folder, F_OK) != 0 || (irv_folder_list(folder, &entries, NULL) && !entries.count);
  json_t *summary = never_began ? NULL : irv_json_load(path, IRV_RUN_FORMAT, error);
  irv_paths_free(&entries);
  free(path);
  if (never_began) name_unfinished(store, folder, "holds no run");
  if (!summary) return never_began;
  if (json_is_false(json_object_get(summary, "finished")))
    name_unfinished(store, folder, "did not finish");
  if (irv_json_get_bool(summary, "interrupted"))
    name_unfinished(store, folder, "was stopped early");
  irv_json_count(store->summary, "runs_merged", 1);
  add_summary(store->summary, summary);
  json_decref(summary);
  return add_findings(store, folder, error) && add_corpus(store, folder, error);
}

static bool needs_triage(const irv_store *store) {
  for (size_t i = 0; i < store->findings.count; i++)
    if (!irv_is_triaged(store->findings.items[i])) return true;
  return false;
}

bool irv_merge_finish(irv_store *store, bool reduce, unsigned jobs, irv_buffer *error) {
  const json_t *summary = store->summary;
  if (!irv_json_get_count(summary, "runs_merged")) {
    irv_buffer_puts(error, "none of the folders holds a run");
    return false;
  }
  for (uint64_t shard = 0; shard < irv_json_get_count(summary, "shards"); shard++) {
    char name[32];
    snprintf(name, sizeof name, "shard %u", (unsigned)shard);
    if (!json_object_get(json_object_get(summary, "shards_merged"), name + strlen("shard ")))
      name_unfinished(store, name, "is missing");
  }
  irv_buffer why = {0};
  const bool can_reduce = reduce && needs_triage(store) && json_object_get(summary, "subject") &&
                          !json_object_get(summary, "mixed_subjects");
  irv_subject *subject =
      can_reduce ? irv_subject_open(json_object_get(summary, "subject"), &why) : NULL;
  if (why.size) fprintf(stderr, "irvet: some findings stay unreduced: %s\n", irv_buffer_text(&why));
  irv_buffer_free(&why);
  const irv_campaign_options options = {subject, .shards = 1, .jobs = jobs,
                                        .refine = irv_refine_defaults(), .reduce = true};
  const bool ok =
      subject ? irv_campaign_run(&options, store, error) : irv_report_save(store, error);
  irv_subject_close(subject);
  return ok;
}
