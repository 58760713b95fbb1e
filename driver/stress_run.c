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
  irv_counters *counters;
  irv_finding *finding;
  irv_buffer *error;
  uint64_t batches;
  double started;
  double last_line;
} run;

typedef struct batch {
  uint64_t number;
  uint64_t steps;
} batch;

typedef struct batch_report {
  irv_counters counters;
  irv_finding *finding;
  char *error;
} batch_report;

static const irv_field batch_fields[] = {
    {IRV_FIELD(batch, number)}, {IRV_FIELD(batch, steps)}, {0}};
static const irv_schema batch_schema = IRV_STRUCT_SCHEMA(batch, batch_fields);

static const irv_field report_fields[] = {
    {IRV_FIELD_OF(batch_report, counters, &irv_counters_schema)},
    {IRV_FIELD_OF(batch_report, finding, &irv_finding_pointer_schema)},
    {IRV_FIELD(batch_report, error)},
    {0}};
static const irv_schema report_schema = IRV_STRUCT_SCHEMA(batch_report, report_fields);

static void *next_batch(void *data) {
  run *r = data;
  const uint64_t given = r->batches * STEPS_IN_A_BATCH;
  if (r->finding || given >= r->plan->steps ||
      (r->batches && irv_wall_seconds() - r->started >= r->plan->seconds))
    return NULL;
  batch *next = IRV_NEW(batch);
  *next = (batch){r->batches++, IRV_MIN(r->plan->steps - given, STEPS_IN_A_BATCH)};
  return next;
}

static irv_counts *counts_of(irv_counts_by_suite *by_suite, const irv_stress_suite *suite) {
  irv_suite_counts *entry = irv_schema_entry(&irv_counts_by_suite_schema, by_suite, suite->name);
  return &entry->counts;
}

static irv_counters counters_of(const irv_stress_result *result) {
  const irv_stress_counts *counts = &result->counts;
  irv_counters totals = {
      .steps = counts->steps, .episodes = counts->episodes, .stress_seconds = result->cpu_seconds};
  const irv_stress_suite *suite;
  for (size_t s = 0; (suite = irv_stress_suite_at(s)); s++) {
    irv_counts *actions = counts_of(&totals.actions, suite);
    irv_counts *events = counts_of(&totals.events, suite);
    for (size_t i = 0; i < suite->num_actions; i++)
      irv_counts_add(actions, suite->actions[i].name, counts->actions[s][i]);
    for (size_t i = 0; i < IRV_STRESS_MAX_EVENTS && suite->event_names[i]; i++)
      irv_counts_add(events, suite->event_names[i], counts->events[s][i]);
  }
  return totals;
}

static irv_finding *finding_of(const irv_stress_result *result) {
  const irv_finding_kind kind = result->verdict == IRV_STRESS_CRASHED ? IRV_FINDING_CRASH
                                : result->verdict == IRV_STRESS_HUNG  ? IRV_FINDING_HANG
                                                                      : IRV_FINDING_INVARIANT;
  char *signature = irv_format("%s after %s", result->name, result->action);
  char *message = irv_format("%s: %s", signature, result->message);
  irv_finding *finding = irv_finding_create(kind, "stress", signature, message);
  finding->command = irv_strdup("irvet replay .");
  finding->files[IRV_FILE_TRACE] = irv_strdup(result->trace);
  if (result->log && *result->log) finding->files[IRV_FILE_LOG] = irv_strdup(result->log);
  finding->steps = result->trace_steps;
  free(signature);
  free(message);
  return finding;
}

static void work(void *data, irv_pool_worker *worker, const void *task) {
  const irv_stress_plan *plan = ((const run *)data)->plan;
  const batch *b = task;
  irv_worker_note_position(worker, b->number);
  const irv_stress_options options = {plan->seed, b->number << EPISODE_BITS, b->steps, plan->llvm,
                                      plan->no_shrink};
  irv_stress_result result = irv_stress_run(&options);
  batch_report report = {counters_of(&result)};
  if (result.trace)
    report.finding = finding_of(&result);
  else if (result.message)
    report.error = irv_strdup(result.message);
  irv_worker_send(worker, &report);
  irv_schema_free(&report_schema, &report);
  irv_stress_result_free(&result);
}

static void on_report(void *data, void *task, void *message) {
  (void)task;
  run *r = data;
  const batch_report *report = message;
  irv_counters_add(r->counters, &report->counters);
  if (!r->finding && report->finding) {
    r->finding = irv_finding_copy(report->finding);
    r->finding->reduced = !r->plan->no_shrink;
  }
  if (!r->error->size && report->error) irv_buffer_puts(r->error, report->error);
}

static void on_end(void *data, void *task, const irv_worker_failure *failure) {
  const run *r = data;
  free(task);
  if (failure && failure->how && !r->error->size)
    irv_buffer_printf(r->error, "a worker %s", failure->how);
}

static bool tick(void *data) {
  run *r = data;
  const double now = irv_wall_seconds();
  if (now - r->last_line >= seconds_between_lines) {
    fprintf(stderr, "%.0fs: %" PRIu64 " steps\n", now - r->started, r->counters->steps);
    r->last_line = now;
  }
  return !r->finding && !r->error->size;
}

bool irv_stress_carry_out(const irv_stress_plan *plan, irv_counters *counters,
                          irv_finding **finding, irv_buffer *error) {
  const double now = irv_wall_seconds();
  run r = {plan, counters, NULL, error, 0, now, now};
  const irv_worker_pool pool = {.size = plan->jobs,
                                .stall_seconds = irv_stall_seconds(0),
                                .task_schema = &batch_schema,
                                .message_schema = &report_schema,
                                .data = &r,
                                .work = work,
                                .next_task = next_batch,
                                .on_message = on_report,
                                .on_end = on_end,
                                .on_tick = tick};
  irv_worker_pool_run(&pool, error);
  *finding = r.finding;
  return r.finding || !error->size;
}
