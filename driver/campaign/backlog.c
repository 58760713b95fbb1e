#include "driver/campaign/backlog.h"

#include "corpus/store/shape.h"
#include "driver/triage/triage.h"

enum { MOST_WAITING_LOOKALIKES = 8, MOST_MESSAGES = 16, HITS_FOR_TRUST = 3, HITS_FOR_A_MISS = 8 };

bool irv_is_triaged(const irv_finding *finding) {
  return json_object_get(finding->details, "triage") || finding->kind == IRV_FINDING_INTERNAL ||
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
static const char *symptom_of(const irv_finding *raw) {
  const char *cause = irv_json_get_text(raw->details, "cause");
  return cause ? cause : raw->message;
}

static bool looks_like(const irv_finding *raw, const irv_finding *triaged) {
  const char *found_in = irv_json_get_text(triaged->details, "found_in");
  if (raw->kind != triaged->kind || !found_in || strcmp(raw->pass, found_in) != 0) return false;
  if (!irv_is_grouped_by_shape(raw->kind)) return !strcmp(raw->signature, triaged->signature);
  // Likeness is trusted only as far as triage has borne it out.
  const uint64_t hits =
      irv_json_get_count(json_object_get(triaged->details, "met_as"), symptom_of(raw));
  if (hits <
      HITS_FOR_TRUST + HITS_FOR_A_MISS * irv_json_get_count(triaged->details, "false_likenesses"))
    return false;
  if (json_object_get(raw->details, "cause")) return triaged->reduced;
  const char *whole = irv_json_get_text(raw->details, "footprint");
  const char *part = irv_json_get_text(triaged->details, "footprint");
  return triaged->reduced && whole && part && irv_footprint_covers(whole, part);
}

// Returns the commonest triaged finding that `raw` may be another case of, or NULL.
static irv_finding *lookalike(const irv_store *store, const irv_finding *raw) {
  irv_finding *best = NULL;
  for (size_t i = 0; i < store->findings.count; i++) {
    irv_finding *other = store->findings.items[i];
    if (looks_like(raw, other) && (!best || other->count > best->count)) best = other;
  }
  return best;
}

bool irv_backlog_add(irv_backlog *backlog, irv_finding *finding, irv_buffer *error) {
  irv_store *store = backlog->store;
  irv_finding *like = backlog->reduce ? lookalike(store, finding) : NULL;
  size_t waiting = 0;
  for (size_t i = 0; like && i < store->findings.count; i++)
    waiting +=
        is_waiting(backlog, store->findings.items[i]) && looks_like(store->findings.items[i], like);
  if (like && (waiting >= MOST_WAITING_LOOKALIKES || !irv_is_grouped_by_shape(finding->kind)))
    return irv_store_join(store, like, finding, error);
  return irv_store_add(store, finding, error);
}

static size_t size_of(const irv_finding *finding) {
  return finding->files[IRV_FILE_SOURCE] ? strlen(finding->files[IRV_FILE_SOURCE]) : 0;
}

json_t *irv_backlog_next(irv_backlog *backlog, irv_urgency urgency) {
  const irv_store *store = backlog->store;
  irv_finding *best = NULL;
  irv_urgency needed = IRV_TRIAGE_ALL;
  for (size_t i = 0; urgency && i < store->findings.count; i++) {
    irv_finding *finding = store->findings.items[i];
    if (!is_waiting(backlog, finding)) continue;
    const irv_urgency its = lookalike(store, finding) ? IRV_TRIAGE_ALL : IRV_TRIAGE_NOVEL;
    if (best && (its > needed || (its == needed && size_of(finding) >= size_of(best)))) continue;
    best = finding;
    needed = its;
  }
  if (!best || needed > urgency) return NULL;
  backlog->lookalikes_taken += needed == IRV_TRIAGE_ALL;
  IRV_PUSH(backlog->running, best);
  json_t *have = json_object();
  for (size_t i = 0; i < store->findings.count; i++)
    if (irv_is_triaged(store->findings.items[i]))
      json_object_set_new(have, irv_finding_id_of(store->findings.items[i]).text, json_true());
  return json_pack("{ss so so}", "job", "triage", "finding", irv_finding_to_json(best, true),
                   "have", have);
}

static irv_finding *take_running(irv_backlog *backlog, const json_t *task) {
  const char *id = irv_json_get_text(json_object_get(task, "finding"), "id");
  for (size_t i = 0; i < backlog->running.count; i++) {
    irv_finding *finding = backlog->running.items[i];
    if (strcmp(irv_finding_id_of(finding).text, id) != 0) continue;
    backlog->running.items[i] = IRV_POP(backlog->running);
    return finding;
  }
  return NULL;
}

bool irv_backlog_finish(irv_backlog *backlog, const json_t *task, const json_t *triaged,
                        const char *how, irv_buffer *error) {
  irv_store *store = backlog->store;
  irv_finding *raw = take_running(backlog, task);
  if (raw && how) {
    irv_json_set_text(raw->details, "triage", how);
    irv_store_count(store, raw, 0);
  }
  if (!raw || !triaged) return true;
  irv_finding *better = irv_finding_from_json(triaged), *namesake = irv_store_find(store, better);
  irv_finding *expected = lookalike(store, raw);
  const bool is_known = namesake && irv_is_triaged(namesake);
  // To take one known bug for another costs nothing but its count.
  if (expected && !is_known) irv_json_count(expected->details, "false_likenesses", 1);
  json_t *met_as = irv_json_child((is_known ? namesake : better)->details, "met_as");
  if (json_object_size(met_as) < MOST_MESSAGES) irv_json_count(met_as, symptom_of(raw), 1);
  if (!namesake || namesake == raw || is_known) return irv_store_replace(store, raw, better, error);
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
    irv_finding *like = is_waiting(backlog, raw) ? lookalike(store, raw) : NULL;
    if (!like) continue;
    ok = irv_store_join(store, like, irv_finding_copy(raw), error);
    irv_store_remove(store, raw);
  }
  return ok;
}
