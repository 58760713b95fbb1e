// The coordinator: hands out tasks, keeps the folder up to date, and shows progress.
#include "driver/campaign/campaign.h"

#include "driver/campaign/turns.h"
#include "driver/report/report.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_REASONS = 200, MOST_POINTS = 240 };

// The shares of the CPU time that triage may have while there is still code to fuzz.
static const double share_for_novel = 0.6, share_for_lookalikes = 0.15;
static const double seconds_between_saves = 2, seconds_between_log_lines = 10,
                    least_grace_seconds = 15;

typedef struct campaign {
  const irv_campaign_options *options;
  irv_store *store;
  irv_buffer *error;
  irv_fuzzer *fuzzer;
  irv_schedule schedule;
  irv_backlog backlog;
  irv_turns turns; // of a counted run
  bool in_turns;   // until its time is up
  bool on_terminal;
  double started, last_save, last_line, last_fuzzing;
  double earlier_seconds; // of the runs that this one carries on from
  uint64_t earlier_functions;
  size_t lookalikes_while_fuzzing;
  double seconds, triage_seconds; // of CPU time, in this run
} campaign;

// Past this, what is left stays unreduced until the run is resumed or merged.
static bool is_out_of_time(const campaign *c) {
  const double grace = IRV_MAX(c->options->seconds / 4, least_grace_seconds);
  return c->options->seconds > 0 && irv_wall_seconds() >= c->last_fuzzing + grace;
}

static irv_urgency urgency(const campaign *c) {
  const irv_campaign_options *options = c->options;
  if (irv_schedule_is_over(&c->schedule)) {
    if (options->seconds <= 0) return IRV_TRIAGE_ALL;
    if (is_out_of_time(c)) return IRV_TRIAGE_NOTHING;
    return c->backlog.lookalikes_taken < c->lookalikes_while_fuzzing + IRV_LOOKALIKES_AT_END
               ? IRV_TRIAGE_ALL
               : IRV_TRIAGE_NOVEL;
  }
  if (c->backlog.running.count >= (options->jobs + 1) / 2) return IRV_TRIAGE_NOTHING;
  if (c->triage_seconds <= share_for_lookalikes * c->seconds) return IRV_TRIAGE_ALL;
  return c->triage_seconds <= share_for_novel * c->seconds + 1 ? IRV_TRIAGE_NOVEL
                                                               : IRV_TRIAGE_NOTHING;
}

static void work(void *data, irv_hand *hand, const json_t *task) {
  irv_fuzzer_work(((campaign *)data)->fuzzer, hand, task);
}

static void rest(void *data) { irv_fuzzer_destroy(((campaign *)data)->fuzzer); }

static void clear_line(const campaign *c) {
  if (c->on_terminal) fputs("\r\033[K", stderr);
}

static void add_counters(campaign *c, json_t *counters) {
  const json_t *costs = json_object_get(counters, "cpu_seconds");
  c->seconds += irv_json_sum(costs);
  c->triage_seconds += irv_json_get_number(costs, "triage");
  // Reasons may hold names from the code, so there is no end to them.
  const json_t *reasons = json_object_get(c->store->summary, "unsupported");
  if (json_object_size(reasons) >= MOST_REASONS) {
    const char *key;
    json_t *value;
    void *place;
    json_t *fresh = json_object_get(counters, "unsupported");
    json_object_foreach_safe(fresh, place, key, value) {
      if (!json_object_get(reasons, key)) json_object_del(fresh, key);
    }
  }
  irv_json_add(c->store->summary, counters);
}

static void announce(const campaign *c, const char *what, const irv_finding *finding) {
  clear_line(c);
  fprintf(stderr, "irvet: %s %s in %s: %s\n", what, irv_finding_kind_name(finding->kind),
          finding->pass, finding->message);
}

static void add_finding(campaign *c, irv_finding *finding) {
  bool is_first_of_kind = true;
  for (size_t i = 0; i < c->store->findings.count; i++)
    is_first_of_kind &= c->store->findings.items[i]->kind != finding->kind;
  if (is_first_of_kind) announce(c, "found", finding);
  if (c->error->size)
    irv_finding_destroy(finding);
  else
    irv_backlog_add(&c->backlog, finding, c->error);
}

// In a counted run, a worker cannot know which of its shapes the batches just before have met.
static bool has_new_shapes(campaign *c, const json_t *message) {
  if (!c->options->count) return true;
  irv_novelty *novelty = &c->turns.novelty;
  const size_t shapes = irv_novelty_add(novelty, json_object_get(message, "shapes"), c->error);
  irv_novelty_add(novelty, json_object_get(message, "asked"), c->error);
  if (shapes) irv_json_count(c->store->summary, "shapes", shapes);
  return shapes;
}

// Records what a message tells. Besides a worker's members it may have "lost": what befell a
// triage.
static void take(void *data, const json_t *task, const json_t *message) {
  campaign *c = data;
  add_counters(c, json_object_get(message, "counters"));
  const json_t *findings = json_object_get(message, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++)
    add_finding(c, irv_finding_from_json(json_array_get(findings, i)));
  const char *unusable = irv_json_get_text(message, "unusable"),
             *corpus = irv_json_get_text(message, "corpus");
  // A counted run plans ahead, and so may try a file many times before it learns.
  if (unusable && (irv_schedule_drop_file(&c->schedule, task, unusable) || !c->options->count)) {
    clear_line(c);
    fprintf(stderr, "irvet: skipped %.*s\n", (int)strcspn(unusable, "\n"), unusable);
  }
  if (has_new_shapes(c, message) && corpus && !c->error->size)
    irv_schedule_keep(&c->schedule, task, corpus, c->error);
  if (irv_task_is(task, "triage") && !c->error->size)
    irv_backlog_finish(&c->backlog, task, json_object_get(message, "triaged"),
                       irv_json_get_text(message, "lost"), c->error);
}

// The timeline keeps to MOST_POINTS by sampling ever more seldom.
static void extend_timeline(json_t *summary, double seconds, size_t findings) {
  if (!json_is_array(json_object_get(summary, "timeline")))
    json_object_set_new(summary, "timeline", json_array());
  json_t *points = json_object_get(summary, "timeline");
  const size_t count = json_array_size(points);
  if (count > 2) {
    const double last = json_number_value(json_array_get(json_array_get(points, count - 1), 0));
    const double before = json_number_value(json_array_get(json_array_get(points, count - 2), 0));
    if (last - before < seconds / (double)MOST_POINTS) json_array_remove(points, count - 1);
  }
  if (count > 2 * MOST_POINTS)
    for (size_t i = 1; i + 1 < json_array_size(points); i++) json_array_remove(points, i);
  json_array_append_new(
      points, json_pack("[f I I I]", seconds, (json_int_t)irv_json_get_count(summary, "functions"),
                        (json_int_t)irv_json_get_count(summary, "shapes"), (json_int_t)findings));
}

static void update_summary(campaign *c) {
  c->last_save = irv_wall_seconds();
  const double seconds = c->earlier_seconds + c->last_save - c->started;
  json_object_set_new(c->store->summary, "seconds", json_real(seconds));
  extend_timeline(c->store->summary, seconds, c->store->findings.count);
  irv_schedule_save(&c->schedule);
  if (c->options->count) irv_turns_save(&c->turns);
}

static void save_summary(campaign *c) {
  if (c->error->size) return;
  update_summary(c);
  irv_store_save_summary(c->store, c->error);
}

// With both a count and a time, the run repeats only if the count comes first.
static void leave_turns_if_late(campaign *c) {
  if (!c->in_turns || irv_schedule_has_time(&c->schedule)) return;
  irv_turns_abandon(&c->turns, take, c);
  c->in_turns = false;
}

static json_t *next(void *data) {
  campaign *c = data;
  if (c->error->size) return NULL;
  json_t *task = c->in_turns ? irv_turns_next(&c->turns) : NULL;
  if (!task) leave_turns_if_late(c);
  if (task || c->in_turns) return task;
  if (!irv_schedule_is_over(&c->schedule))
    c->lookalikes_while_fuzzing = c->backlog.lookalikes_taken;
  task = irv_backlog_next(&c->backlog, urgency(c));
  return task ? task : irv_schedule_next(&c->schedule);
}

static void receive(campaign *c, const json_t *task, const json_t *message) {
  if (c->in_turns)
    irv_turns_hold(&c->turns, task, message);
  else
    take(c, task, message);
}

// The summary follows each turn at once, so that a run that is killed seldom takes one twice.
static void end_turn_of(campaign *c, const json_t *task) {
  if (!c->in_turns) return;
  irv_turns_hold(&c->turns, task, NULL);
  if (irv_turns_advance(&c->turns, take, c)) save_summary(c);
}

static void hear(void *data, json_t *task, const json_t *message) {
  campaign *c = data;
  if (message) receive(c, task, message);
  if (!irv_task_is(task, "triage")) irv_schedule_hear(&c->schedule, task, message);
  if (!message) end_turn_of(c, task);
}

// Returns a message with the finding for a task whose case could not even be saved.
static json_t *message_of_loss(const json_t *task, const char *how) {
  irv_finding *finding = irv_finding_create(IRV_FINDING_INTERNAL, "irvet", how, how);
  json_t *origin = json_deep_copy(task);
  irv_task_forget_try(origin);
  json_object_set_new(finding->details, "origin", origin);
  json_t *message = json_pack("{s[o]}", "findings", irv_finding_to_json(finding, true));
  irv_finding_destroy(finding);
  return message;
}

static void lose(void *data, json_t *task, const irv_mishap *mishap) {
  campaign *c = data;
  json_t *message = NULL;
  if (irv_task_is(task, "triage"))
    message = json_pack("{so}", "lost", irv_json_text(mishap->how));
  else if (!irv_schedule_lose(&c->schedule, task, mishap))
    message = message_of_loss(task, mishap->how);
  if (message) receive(c, task, message);
  json_decref(message);
  if (mishap->how) end_turn_of(c, task);
}

static void show_progress(campaign *c, double now) {
  const json_t *summary = c->store->summary;
  const uint64_t functions = irv_json_get_count(summary, "functions");
  const unsigned seconds = (unsigned)(now - c->started);
  clear_line(c);
  fprintf(stderr,
          "%u:%02u:%02u  %" PRIu64 " functions (%.0f/s), %.0f%% changed, %" PRIu64
          " shapes, %zu findings%s",
          seconds / 3600, seconds / 60 % 60, seconds % 60, functions,
          (double)(functions - c->earlier_functions) / (now - c->started),
          100.0 * (double)irv_json_get_count(summary, "changed") / (double)IRV_MAX(functions, 1),
          irv_json_get_count(summary, "shapes"), c->store->findings.count,
          c->on_terminal ? "" : "\n");
  c->last_line = now;
}

static bool tick(void *data) {
  campaign *c = data;
  const double now = irv_wall_seconds();
  if (c->in_turns || !irv_schedule_is_over(&c->schedule)) c->last_fuzzing = now;
  leave_turns_if_late(c);
  if (c->on_terminal || now - c->last_line >= seconds_between_log_lines) show_progress(c, now);
  if (now - c->last_save >= seconds_between_saves) save_summary(c);
  return !c->error->size && !is_out_of_time(c);
}

static void describe_run(const irv_campaign_options *options, json_t *summary) {
  json_object_set_new(summary, "subject", irv_subject_spec(options->subject));
  json_object_set_new(summary, "versions", irv_subject_versions(options->subject));
  if (options->seconds > 0) {
    irv_json_set_count(summary, "seed", options->seed);
    irv_json_set_text(summary, "profile", irv_campaign_profile(options));
  }
  if (options->shards > 1) {
    irv_json_set_count(summary, "shard", options->shard);
    irv_json_set_count(summary, "shards", options->shards);
  }
  json_object_set_new(summary, "finished", json_false());
  json_object_del(summary, "interrupted");
}

bool irv_campaign_run(const irv_campaign_options *options, irv_store *store, irv_buffer *error) {
  const double now = irv_wall_seconds();
  campaign c = {options,
                store,
                error,
                .backlog = {store, options->reduce},
                .on_terminal = isatty(STDERR_FILENO),
                .started = now,
                .last_save = now,
                .last_line = now,
                .last_fuzzing = now,
                .earlier_seconds = irv_json_get_number(store->summary, "seconds"),
                .earlier_functions = irv_json_get_count(store->summary, "functions")};
  irv_schedule_init(&c.schedule, options, store);
  c.in_turns = options->count && irv_turns_init(&c.turns, &c.schedule, &c.backlog, error);
  c.fuzzer = irv_fuzzer_create(options, options->count ? &c.turns.novelty : NULL);
  describe_run(options, store->summary);
  if (!error->size && irv_store_save_summary(store, error)) {
    const irv_crew crew = {
        options->jobs, irv_crew_patience(options->refine.timeout), &c, work, rest, next, hear, lose,
        tick};
    const irv_crew_end end = irv_crew_run(&crew, error);
    if (end == IRV_CREW_INTERRUPTED)
      json_object_set_new(store->summary, "interrupted", json_true());
    json_object_set_new(store->summary, "finished", json_boolean(!error->size));
  }
  clear_line(&c);
  const bool is_cut_short = c.in_turns && json_array_size(c.turns.open);
  if (is_cut_short && !error->size) irv_turns_store_early(&c.turns, error);
  if (is_cut_short || error->size) c.backlog.reduce = false;
  irv_backlog_close(&c.backlog, error);
  update_summary(&c);
  if (options->count) irv_turns_free(&c.turns);
  irv_schedule_free(&c.schedule);
  irv_fuzzer_destroy(c.fuzzer);
  return !error->size && irv_report_save(store, error);
}
