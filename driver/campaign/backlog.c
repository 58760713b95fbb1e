#include "driver/campaign/backlog.h"

#include "corpus/store/shape.h"
#include "ir/support/text.h"

enum { MOST_WAITING_DUPLICATES = 8, MOST_MESSAGES = 16, HITS_FOR_TRUST = 3, HITS_FOR_A_MISS = 8 };

bool irv_is_triaged(const irv_finding *finding) {
  return finding->triage || finding->kind == IRV_FINDING_INTERNAL ||
         !finding->files[IRV_FILE_SOURCE];
}

static bool is_running(const irv_backlog *backlog, const irv_finding *finding) {
  for (size_t i = 0; i < backlog->running.count; i++)
    if (backlog->running.items[i] == finding) return true;
  return false;
}

static bool is_waiting(const irv_backlog *backlog, const irv_finding *finding) {
  return backlog->reduce && !irv_is_triaged(finding) && !is_running(backlog, finding);
}

// How a case failed, in words that others of its bug share.
static const char *manner_of(const irv_finding *raw) {
  return raw->cause ? raw->cause : raw->message;
}

static bool looks_like(const irv_finding *raw, const irv_finding *triaged) {
  if (raw->kind != triaged->kind || !irv_same_text(raw->pass, triaged->found_in) ||
      raw->without_plugin != triaged->without_plugin || raw->severity < triaged->severity)
    return false;
  if (!irv_is_grouped_by_code(raw->kind))
    return !strcmp(raw->signature, triaged->signature) &&
           irv_same_text(raw->symptom, triaged->symptom);
  // What one of the user's own files shows is never counted away as something else.
  if (raw->origin.job == IRV_JOB_FILE) return false;
  // Likeness is trusted only as far as triage has borne it out.
  if (irv_counts_get(&triaged->met_as, manner_of(raw)) <
      HITS_FOR_TRUST + HITS_FOR_A_MISS * triaged->false_likenesses)
    return false;
  // Whatever their code, these are one finding.
  if (raw->kind == IRV_FINDING_SUSPECT || irv_same_text(raw->cause, triaged->signature))
    return triaged->reduced;
  return triaged->reduced && raw->footprint && triaged->footprint &&
         irv_footprint_covers(raw->footprint, triaged->footprint);
}

// Returns the commonest triaged finding that `raw` may be another case of, or NULL.
static irv_finding *likely_original(const irv_store *store, const irv_finding *raw) {
  irv_finding *best = NULL;
  for (size_t i = 0; i < store->findings.count; i++) {
    irv_finding *other = store->findings.items[i];
    if (looks_like(raw, other) && (!best || other->count > best->count)) best = other;
  }
  return best;
}

bool irv_backlog_add(irv_backlog *backlog, irv_finding *finding, irv_buffer *error) {
  irv_store *store = backlog->store;
  // Its message alone shows it to be known, so reduction would tell nothing.
  if (backlog->reduce && !irv_is_grouped_by_code(finding->kind) &&
      irv_known_as(&store->known, finding)) {
    irv_finding_set_copy(&finding->triage, "it is known, and so was not reduced");
    irv_finding_set_copy(&finding->found_in, finding->pass);
  }
  irv_finding *like = backlog->reduce ? likely_original(store, finding) : NULL;
  size_t waiting = 0;
  for (size_t i = 0; like && i < store->findings.count; i++)
    waiting +=
        is_waiting(backlog, store->findings.items[i]) && looks_like(store->findings.items[i], like);
  const bool is_sure = like && (!irv_is_grouped_by_code(finding->kind) ||
                                (like->departure && finding->cause_kind == like->cause_kind));
  if (is_sure || (like && waiting >= MOST_WAITING_DUPLICATES))
    return irv_store_join(store, like, finding, error);
  return irv_store_add(store, finding, error);
}

static size_t size_of(const irv_finding *finding) {
  return finding->files[IRV_FILE_SOURCE] ? strlen(finding->files[IRV_FILE_SOURCE]) : 0;
}

bool irv_backlog_next(irv_backlog *backlog, irv_urgency urgency, irv_task *task) {
  const irv_store *store = backlog->store;
  irv_finding *best = NULL;
  irv_urgency needed = IRV_TRIAGE_ALL;
  for (size_t i = 0; urgency && i < store->findings.count; i++) {
    irv_finding *finding = store->findings.items[i];
    if (!is_waiting(backlog, finding)) continue;
    const irv_urgency its = likely_original(store, finding) ? IRV_TRIAGE_ALL : IRV_TRIAGE_NOVEL;
    if (best && (its > needed || (its == needed && size_of(finding) >= size_of(best)))) continue;
    best = finding;
    needed = its;
  }
  if (!best || needed > urgency) return false;
  backlog->duplicates_taken += needed == IRV_TRIAGE_ALL;
  IRV_PUSH(backlog->running, best);
  *task = (irv_task){IRV_JOB_TRIAGE, .finding = irv_finding_copy(best)};
  for (size_t i = 0; i < store->findings.count; i++)
    if (irv_is_triaged(store->findings.items[i]))
      IRV_PUSH(task->triaged_ids, irv_strdup(irv_finding_id_of(store->findings.items[i]).text));
  return true;
}

bool irv_backlog_resume(irv_backlog *backlog, const irv_task *task) {
  const irv_finding *like = task->finding;
  const bool is_whole = like && like->pass && like->signature && like->message;
  irv_finding *stored = is_whole ? irv_store_find(backlog->store, like) : NULL;
  if (!stored || !is_waiting(backlog, stored)) return false;
  IRV_PUSH(backlog->running, stored);
  return true;
}

static irv_finding *take_running(irv_backlog *backlog, const irv_task *task) {
  for (size_t i = 0; i < backlog->running.count; i++) {
    irv_finding *finding = backlog->running.items[i];
    if (irv_finding_compare(finding, task->finding) != 0) continue;
    backlog->running.items[i] = IRV_POP(backlog->running);
    return finding;
  }
  return NULL;
}

bool irv_backlog_finish(irv_backlog *backlog, const irv_task *task, irv_finding *better,
                        const char *how, irv_buffer *error) {
  irv_store *store = backlog->store;
  irv_finding *raw = take_running(backlog, task);
  if (raw && how) {
    irv_finding_set_copy(&raw->triage, how);
    irv_store_count(store, raw, 0);
  }
  // A worse case may have joined it meanwhile, and waits in its turn.
  if (!raw || !better || raw->severity < task->finding->severity) {
    irv_finding_destroy(better);
    return true;
  }
  irv_finding *namesake = irv_store_find(store, better), *expected = likely_original(store, raw);
  const bool is_met_again = namesake && irv_is_triaged(namesake);
  // To take one known bug for another costs nothing but its count.
  if (expected && !is_met_again) {
    expected->false_likenesses++;
    irv_store_count(store, expected, 0);
  }
  irv_counts *met_as = &(is_met_again ? namesake : better)->met_as;
  // An earlier run has learnt already what the cases of this bug look like.
  const irv_finding *earlier = is_met_again ? NULL : irv_known_as(&store->known, better);
  if (earlier && !earlier->false_likenesses)
    irv_schema_add(&irv_counts_schema, met_as, &earlier->met_as);
  if (met_as->count < MOST_MESSAGES) irv_counts_add(met_as, manner_of(raw), 1);
  if (!namesake || namesake == raw || is_met_again || namesake->severity < better->severity)
    return irv_store_replace(store, raw, better, error);
  // The blamed pass has a finding of this signature that still waits, and now need not.
  irv_store_count(store, namesake, raw->count);
  const bool ok = irv_store_replace(store, namesake, better, error);
  if (ok) irv_store_remove(store, raw);
  return ok;
}

bool irv_backlog_close(irv_backlog *backlog, irv_buffer *error) {
  irv_store *store = backlog->store;
  bool ok = true;
  IRV_VEC_FREE(backlog->running);
  for (size_t i = store->findings.count; ok && i-- > 0;) {
    irv_finding *raw = store->findings.items[i];
    irv_finding *like = is_waiting(backlog, raw) ? likely_original(store, raw) : NULL;
    if (!like) continue;
    ok = irv_store_join(store, like, irv_finding_copy(raw), error);
    irv_store_remove(store, raw);
  }
  return ok;
}
