// The coordinator of a bisection. The search is a worker's, so that Ctrl-C finds the folder whole
// and the build can still be put back.
#include "driver/build/bisection.h"

#include "driver/report/report.h"

// The worker's own time between two signs of life. Builds and runs are its children.
static const double stall_seconds = 120;

typedef struct coordinator {
  const irv_bisect_options *options;
  irv_store *store;
  irv_watch watch;
  irv_buffer *reason;
  irv_bisect_ending ending;
  uint64_t tasks; // there is one, and this is it
} coordinator;

static void work(void *data, irv_pool_worker *worker, const void *task) {
  (void)task;
  coordinator *c = data;
  irv_bisection_run(&(irv_bisection){c->options, &c->watch, worker});
}

static void *only_task(void *data) {
  coordinator *c = data;
  return c->tasks++ ? NULL : &c->tasks;
}

static void drop_findings(irv_store *store) {
  while (store->findings.count) irv_store_remove(store, store->findings.items[0]);
}

static void on_report(void *data, void *task, void *message) {
  (void)task;
  coordinator *c = data;
  irv_store *store = c->store;
  irv_bisect_report *report = message;
  if (report->progress) fprintf(stderr, "irvet: %s\n", report->progress);
  irv_schema_add(&irv_texts_schema, &store->summary.counters.notes, &report->notes);
  if (report->finding) {
    if (store->findings.count)
      irv_store_replace(store, store->findings.items[0], report->finding, c->reason);
    else
      irv_store_add(store, report->finding, c->reason);
    report->finding = NULL;
  }
  if (report->ending) c->ending = (irv_bisect_ending)report->ending;
  if (report->reason) irv_buffer_puts(c->reason, report->reason);
  if (c->ending == IRV_BISECT_VARIES) drop_findings(store);
}

static void on_end(void *data, void *task, const irv_worker_failure *failure) {
  (void)task;
  coordinator *c = data;
  if (!failure || !failure->how) return;
  c->ending = c->store->findings.count ? IRV_BISECT_FOUND : IRV_BISECT_FAILED;
  IRV_PUSH(c->store->summary.counters.notes,
           irv_format("the search ended early: %s", failure->how));
  if (c->ending == IRV_BISECT_FAILED) irv_buffer_puts(c->reason, failure->how);
}

static void restore_build(coordinator *c) {
  irv_buffer why = {0};
  if (c->ending == IRV_BISECT_INTERRUPTED) fputs("irvet: putting the build back\n", stderr);
  if (!irv_watch_restore(&c->watch, &why))
    IRV_PUSH(c->store->summary.counters.notes,
             irv_format("the build could not be put back, so build all of it anew: %s",
                        irv_buffer_text(&why)));
  irv_buffer_free(&why);
}

irv_bisect_ending irv_bisect(const irv_bisect_options *options, irv_store *store,
                             irv_buffer *reason) {
  const double started = irv_wall_seconds();
  coordinator c = {options, store, .reason = reason};
  const irv_worker_pool pool = {
      1,    stall_seconds,          &irv_count_schema,       &irv_bisect_report_schema, &c,
      work, .next_task = only_task, .on_message = on_report, .on_end = on_end};
  if (!irv_watch_open(&c.watch, options->build, options->build_seconds, reason) ||
      irv_worker_pool_run(&pool, reason) == IRV_WORKERS_FAILED)
    c.ending = IRV_BISECT_FAILED;
  else
    restore_build(&c);
  irv_watch_close(&c.watch);
  store->summary.seconds = irv_wall_seconds() - started;
  store->summary.interrupted = c.ending == IRV_BISECT_INTERRUPTED;
  // Whoever's fault it is, it is what the user came to find.
  store->summary.policy.fail_on_departures = true;
  if (c.ending != IRV_BISECT_FOUND && reason->size)
    IRV_PUSH(store->summary.counters.notes, irv_strdup(irv_buffer_text(reason)));
  irv_buffer error = {0};
  if (!irv_report_save(store, &error) || (c.ending == IRV_BISECT_FOUND && reason->size)) {
    irv_buffer_puts(reason, irv_buffer_text(&error));
    c.ending = IRV_BISECT_FAILED;
  }
  irv_buffer_free(&error);
  return c.ending;
}
