#include "driver/campaign/turns.h"

// How many turns are open bounds the workers that can be busy, and delays feedback by as much. So
// it starts low and grows with the run, as does the number of them that may be triage.
enum {
  FEWEST_OPEN = 8,
  BATCHES_FOR_ONE_MORE = 2,
  FEWEST_TRIAGES_OPEN = 4,
  TRIAGES_FOR_ONE_MORE = 8,
};

// While there is code to fuzz, these stand in for triage's shares of the CPU time.
enum { BATCHES_A_TRIAGE = 2, BATCHES_A_LOOKALIKE = 16 };

typedef enum stage { WAITING, RUNNING, ENDED } stage;

static json_t *task_of(const json_t *turn) { return json_object_get(turn, "task"); }

static bool is_triage(const json_t *turn) { return irv_task_is(task_of(turn), "triage"); }

// Takes `task`.
static void open_turn(irv_turns *t, json_t *task) {
  irv_json_set_count(task, "turn", t->planned++);
  json_array_append_new(t->open, json_pack("{so s[]}", "task", task, "reports"));
  if (!irv_task_is(task, "triage")) irv_schedule_add(t->schedule, json_deep_copy(task));
}

static int by_identity(const void *a, const void *b) {
  const irv_finding *x = *(irv_finding *const *)a, *y = *(irv_finding *const *)b;
  if (x->kind != y->kind) return x->kind < y->kind ? -1 : 1;
  const int order = strcmp(x->pass, y->pass);
  return order ? order : strcmp(x->signature, y->signature);
}

// The backlog breaks ties by the store's order, which would else change when a run is resumed.
static void sort_findings(const irv_turns *t) {
  const irv_findings *findings = &t->backlog->store->findings;
  if (findings->count)
    qsort((void *)findings->items, findings->count, sizeof(irv_finding *), by_identity);
}

static irv_urgency urgency(irv_turns *t) {
  const size_t triages_open = t->backlog->running.count,
               batches_open = json_array_size(t->open) - triages_open;
  const bool is_fuzzing = batches_open || irv_schedule_has_cases(t->schedule);
  if (is_fuzzing) t->lookalikes_while_fuzzing = t->backlog->lookalikes_taken;
  if (triages_open >= FEWEST_TRIAGES_OPEN + t->triages / TRIAGES_FOR_ONE_MORE)
    return IRV_TRIAGE_NOTHING;
  if (!is_fuzzing)
    return t->backlog->lookalikes_taken < t->lookalikes_while_fuzzing + IRV_LOOKALIKES_AT_END
               ? IRV_TRIAGE_ALL
               : IRV_TRIAGE_NOVEL;
  const uint64_t triages = t->triages + triages_open;
  if (triages * BATCHES_A_LOOKALIKE < t->batches) return IRV_TRIAGE_ALL;
  return triages * BATCHES_A_TRIAGE < t->batches ? IRV_TRIAGE_NOVEL : IRV_TRIAGE_NOTHING;
}

static void plan(irv_turns *t) {
  sort_findings(t);
  const uint64_t grown = FEWEST_OPEN + t->batches / BATCHES_FOR_ONE_MORE;
  while (json_array_size(t->open) < IRV_MIN(grown, IRV_MOST_BATCHES_AHEAD)) {
    json_t *task = irv_backlog_next(t->backlog, urgency(t));
    if (!task && !irv_schedule_has_cases(t->schedule)) return;
    if (!task) {
      task = irv_schedule_new_batch(t->schedule);
      irv_json_set_count(task, "moment", t->novelty.moment);
      json_object_set_new(task, "fired",
                          json_boolean(irv_json_get_count(t->backlog->store->summary, "changed")));
    }
    open_turn(t, task);
  }
}

// Returns false if the finding of a stored task no longer waits for triage.
static bool resume_triage(irv_backlog *backlog, const json_t *task) {
  irv_finding *like = irv_finding_from_json(json_object_get(task, "finding")),
              *stored = like ? irv_store_find(backlog->store, like) : NULL;
  irv_finding_destroy(like);
  if (!backlog->reduce || !stored || irv_is_triaged(stored)) return false;
  IRV_PUSH(backlog->running, stored);
  return true;
}

bool irv_turns_init(irv_turns *t, irv_schedule *schedule, irv_backlog *backlog, irv_buffer *error) {
  irv_store *store = backlog->store;
  const json_t *earlier = irv_schedule_resumed(schedule),
               *counts = json_object_get(earlier, "turns"),
               *tasks = json_object_get(earlier, "tasks");
  *t = (irv_turns){schedule,
                   backlog,
                   .open = json_array(),
                   .early = json_object(),
                   .batches = irv_json_get_count(counts, "batches"),
                   .triages = irv_json_get_count(counts, "triages"),
                   .lookalikes_while_fuzzing =
                       irv_json_get_count(counts, "lookalikes_while_fuzzing")};
  backlog->lookalikes_taken = irv_json_get_count(counts, "lookalikes");
  if (!irv_novelty_open(&t->novelty, store, (uint32_t)irv_json_get_count(counts, "moment"), error))
    return false;
  for (size_t i = store->findings.count; i-- > 0;)
    if (json_object_get(json_object_get(counts, "early"),
                        irv_finding_id_of(store->findings.items[i]).text))
      irv_store_remove(store, store->findings.items[i]);
  for (size_t i = 0; i < json_array_size(tasks); i++) {
    const json_t *task = json_array_get(tasks, i);
    if (irv_task_is_batch(task) || resume_triage(backlog, task)) open_turn(t, json_deep_copy(task));
  }
  plan(t);
  return true;
}

void irv_turns_free(irv_turns *t) {
  json_decref(t->open);
  json_decref(t->early);
  irv_novelty_close(&t->novelty);
}

json_t *irv_turns_next(irv_turns *t) {
  for (size_t i = 0; i < json_array_size(t->open); i++) {
    json_t *turn = json_array_get(t->open, i);
    if (!is_triage(turn) || irv_json_get_count(turn, "stage") != WAITING) continue;
    irv_json_set_count(turn, "stage", RUNNING);
    return json_deep_copy(task_of(turn));
  }
  return irv_schedule_next(t->schedule);
}

void irv_turns_hold(irv_turns *t, const json_t *task, const json_t *message) {
  const uint64_t oldest = t->planned - json_array_size(t->open);
  json_t *turn = json_array_get(t->open, irv_json_get_count(task, "turn") - oldest);
  if (!message) {
    if (is_triage(turn)) irv_json_set_count(turn, "stage", ENDED);
    return;
  }
  // The parts of a batch whose worker was lost may run side by side.
  json_t *reports = json_object_get(turn, "reports");
  size_t place = json_array_size(reports);
  while (place && irv_json_get_count(task_of(json_array_get(reports, place - 1)), "first") >
                      irv_json_get_count(task, "first"))
    place--;
  json_array_insert_new(
      reports, place,
      json_pack("{so sO}", "task", json_deep_copy(task), "message", (json_t *)message));
}

static bool has_ended(const irv_turns *t, const json_t *turn) {
  if (is_triage(turn)) return irv_json_get_count(turn, "stage") == ENDED;
  return !irv_schedule_has_turn(t->schedule, irv_json_get_count(task_of(turn), "turn"));
}

static void close_oldest(irv_turns *t, irv_turn_taker *take, void *data) {
  const json_t *turn = json_array_get(t->open, 0), *reports = json_object_get(turn, "reports");
  for (size_t i = 0; i < json_array_size(reports); i++) {
    const json_t *report = json_array_get(reports, i);
    take(data, task_of(report), json_object_get(report, "message"));
  }
  ++*(is_triage(turn) ? &t->triages : &t->batches);
  json_array_remove(t->open, 0);
}

bool irv_turns_advance(irv_turns *t, irv_turn_taker *take, void *data) {
  bool has_moved = false;
  for (; json_array_size(t->open) && has_ended(t, json_array_get(t->open, 0)); has_moved = true) {
    close_oldest(t, take, data);
    plan(t);
  }
  return has_moved;
}

void irv_turns_abandon(irv_turns *t, irv_turn_taker *take, void *data) {
  while (json_array_size(t->open)) {
    const json_t *turn = json_array_get(t->open, 0);
    if (is_triage(turn) && irv_json_get_count(turn, "stage") == WAITING)
      irv_backlog_finish(t->backlog, task_of(turn), NULL, NULL, NULL);
    close_oldest(t, take, data);
  }
}

static bool store_early(const irv_turns *t, const json_t *findings, irv_buffer *error) {
  irv_store *store = t->backlog->store;
  bool ok = true;
  for (size_t i = 0; ok && i < json_array_size(findings); i++) {
    irv_finding *finding = irv_finding_from_json(json_array_get(findings, i));
    if (irv_store_find(store, finding)) {
      irv_finding_destroy(finding);
      continue;
    }
    const irv_finding_id id = irv_finding_id_of(finding);
    const size_t before = store->findings.count;
    ok = irv_store_add(store, finding, error);
    if (store->findings.count > before) json_object_set_new(t->early, id.text, json_true());
  }
  return ok;
}

bool irv_turns_store_early(const irv_turns *t, irv_buffer *error) {
  irv_store *store = t->backlog->store;
  json_t *summary = store->summary;
  store->summary = json_object(); // those that find no room are counted when their turn comes
  bool ok = true;
  for (size_t i = 0; i < json_array_size(t->open); i++) {
    const json_t *reports = json_object_get(json_array_get(t->open, i), "reports");
    for (size_t k = 0; ok && k < json_array_size(reports); k++) {
      const json_t *message = json_object_get(json_array_get(reports, k), "message");
      ok = store_early(t, json_object_get(message, "findings"), error);
    }
  }
  json_decref(store->summary);
  store->summary = summary;
  return ok;
}

void irv_turns_save(const irv_turns *t) {
  json_t *resume = json_object_get(t->backlog->store->summary, "resume"),
         *counts = irv_json_child(resume, "turns");
  irv_json_set_count(counts, "batches", t->batches);
  irv_json_set_count(counts, "triages", t->triages);
  irv_json_set_count(counts, "lookalikes", t->backlog->lookalikes_taken);
  irv_json_set_count(counts, "lookalikes_while_fuzzing", t->lookalikes_while_fuzzing);
  irv_json_set_count(counts, "moment", t->novelty.moment);
  if (!json_array_size(t->open)) return;
  json_object_set(counts, "early", t->early);
  json_t *tasks = json_array();
  for (size_t i = 0; i < json_array_size(t->open); i++)
    json_array_append(tasks, task_of(json_array_get(t->open, i)));
  json_object_set_new(resume, "tasks", tasks);
}
