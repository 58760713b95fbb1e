#include "driver/stress_run.h"

#include "driver/worker_pool.h"
#include "ir/support/process.h"

#include <inttypes.h>
#include <stdio.h>

// A batch depends only on the seed and its number, so the number of workers changes no step.
enum { STEPS_IN_A_BATCH = 4000, EPISODE_BITS = 16 };
static const double seconds_between_lines = 10;

typedef struct run {
  const irv_stress_plan *plan;
  json_t *summary;
  irv_finding *finding;
  irv_buffer *error;
  uint64_t batches;
  double started;
  double last_line;
} run;

static json_t *next_batch(void *data) {
  run *r = data;
  const uint64_t given = r->batches * STEPS_IN_A_BATCH;
  if (r->finding || given >= r->plan->steps ||
      (r->batches && irv_wall_seconds() - r->started >= r->plan->seconds))
    return NULL;
  return json_pack("{sI sI}", "batch", (json_int_t)r->batches++, "steps",
                   (json_int_t)IRV_MIN(r->plan->steps - given, STEPS_IN_A_BATCH));
}

static void add_counts(json_t *totals, const irv_stress_result *result) {
  const irv_stress_counts *counts = &result->counts;
  irv_json_count(totals, "steps", counts->steps);
  irv_json_count(totals, "episodes", counts->episodes);
  json_object_set_new(totals, "cpu_seconds", json_real(result->cpu_seconds));
  const irv_stress_suite *suite;
  for (size_t s = 0; (suite = irv_stress_suite_at(s)); s++) {
    json_t *actions = irv_json_child(irv_json_child(totals, "actions"), suite->name);
    json_t *events = irv_json_child(irv_json_child(totals, "events"), suite->name);
    for (size_t i = 0; i < suite->num_actions; i++)
      irv_json_count(actions, suite->actions[i].name, counts->actions[s][i]);
    for (size_t i = 0; i < IRV_STRESS_MAX_EVENTS && suite->event_names[i]; i++)
      irv_json_count(events, suite->event_names[i], counts->events[s][i]);
  }
}

static json_t *finding_of(const irv_stress_result *result) {
  const irv_finding_kind kind = result->verdict == IRV_STRESS_CRASHED ? IRV_FINDING_CRASH
                                : result->verdict == IRV_STRESS_HUNG  ? IRV_FINDING_HANG
                                                                      : IRV_FINDING_INVARIANT;
  char *signature = irv_format("%s after %s", result->name, result->action);
  char *message = irv_format("%s: %s", signature, result->message);
  irv_finding *finding = irv_finding_create(kind, "stress", signature, message);
  finding->command = irv_strdup("irvet replay .");
  finding->files[IRV_FILE_TRACE] = irv_strdup(result->trace);
  if (result->log && *result->log) finding->files[IRV_FILE_LOG] = irv_strdup(result->log);
  irv_json_set_count(finding->details, "steps", result->trace_steps);
  json_t *object = irv_finding_to_json(finding, true);
  irv_finding_destroy(finding);
  free(signature);
  free(message);
  return object;
}

static void work(void *data, irv_hand *hand, const json_t *task) {
  const irv_stress_plan *plan = ((const run *)data)->plan;
  irv_hand_mark(hand, irv_json_get_count(task, "batch"));
  const irv_stress_options options = {plan->seed, irv_json_get_count(task, "batch") << EPISODE_BITS,
                                      irv_json_get_count(task, "steps"), plan->llvm,
                                      plan->no_shrink};
  irv_stress_result result = irv_stress_run(&options);
  json_t *message = json_object();
  add_counts(irv_json_child(message, "totals"), &result);
  if (result.trace)
    json_object_set_new(message, "finding", finding_of(&result));
  else if (result.message)
    irv_json_set_text(message, "error", result.message);
  irv_hand_send(hand, message);
  irv_stress_result_free(&result);
}

static void hear(void *data, json_t *task, const json_t *message) {
  (void)task;
  run *r = data;
  if (!message) return;
  irv_json_add(r->summary, json_object_get(message, "totals"));
  if (!r->finding && json_object_get(message, "finding")) {
    r->finding = irv_finding_from_json(json_object_get(message, "finding"));
    r->finding->reduced = !r->plan->no_shrink;
  }
  if (!r->error->size && json_object_get(message, "error"))
    irv_buffer_puts(r->error, irv_json_get_text(message, "error"));
}

static void lose(void *data, json_t *task, const irv_mishap *mishap) {
  (void)task;
  const run *r = data;
  if (mishap->how && !r->error->size) irv_buffer_printf(r->error, "a worker %s", mishap->how);
}

static bool tick(void *data) {
  run *r = data;
  const double now = irv_wall_seconds();
  if (now - r->last_line >= seconds_between_lines) {
    fprintf(stderr, "%.0fs: %" PRIu64 " steps\n", now - r->started,
            irv_json_get_count(r->summary, "steps"));
    r->last_line = now;
  }
  return !r->finding && !r->error->size;
}

bool irv_stress_carry_out(const irv_stress_plan *plan, json_t *summary, irv_finding **finding,
                          irv_buffer *error) {
  const double now = irv_wall_seconds();
  run r = {plan, summary, NULL, error, 0, now, now};
  irv_json_count(summary, "steps", 0);
  const irv_crew crew = {.size = plan->jobs,
                         .patience = irv_crew_patience(0),
                         .data = &r,
                         .work = work,
                         .next = next_batch,
                         .hear = hear,
                         .lose = lose,
                         .tick = tick};
  irv_crew_run(&crew, error);
  *finding = r.finding;
  return r.finding || !error->size;
}
