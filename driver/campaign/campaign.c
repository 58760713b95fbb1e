// The coordinator: hands out tasks, keeps the folder up to date, and shows progress.
#include "driver/campaign/campaign.h"

#include "driver/campaign/advice.h"
#include "driver/campaign/fuzzer.h"
#include "driver/campaign/newer_release.h"
#include "driver/campaign/resume.h"
#include "driver/campaign/steering.h"
#include "driver/campaign/tally.h"
#include "driver/report/report.h"
#include "driver/report/wording.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_POINTS = 240 };

static const double seconds_between_saves = 2, seconds_between_log_lines = 10;
// A summary that lists many functions is slow to write, and gets only this part of the time.
static const double share_for_saving = 0.05;

typedef struct campaign {
  const irv_campaign_options *options;
  irv_store *store;
  irv_buffer *error;
  irv_fuzzer *fuzzer;
  irv_schedule schedule;
  irv_advice advice;
  bool on_terminal;
  double started, next_save, last_line;
  double earlier_seconds; // of the invocations that this one carries on from
  uint64_t earlier_functions;
} campaign;

static void work(void *data, irv_pool_worker *worker, const void *task) {
  irv_fuzzer_work(((campaign *)data)->fuzzer, worker, task);
}

static void end_fuzzer(void *data) { irv_fuzzer_destroy(((campaign *)data)->fuzzer); }

static void clear_line(const campaign *c) {
  if (c->on_terminal) fputs("\r\033[K", stderr);
}

static void announce_if_first(const campaign *c, const irv_finding *finding) {
  if (finding->departure || finding->without_plugin) return;
  for (size_t i = 0; i < c->store->findings.count; i++) {
    const irv_finding *other = c->store->findings.items[i];
    if (other->kind == finding->kind && !other->departure && !other->without_plugin) return;
  }
  clear_line(c);
  fprintf(stderr, "irvet: found %s in %s: %s\n", irv_kind_in_words(finding->kind), finding->pass,
          finding->message);
}

static void record_unusable(campaign *c, const irv_task *task, const char *why) {
  if (task->job == IRV_JOB_FILE) {
    if (!task->sample.slice) irv_tally_skipped(&c->store->summary.counters, &task->sample, why);
  } else if (irv_planner_drop_seed(&c->schedule.planner, task, why)) {
    clear_line(c);
    fprintf(stderr, "irvet: skipped %s%.*s\n", c->options->files.count ? "as a seed: " : "",
            (int)strcspn(why, "\n"), why);
  }
}

static void record(void *data, const irv_task *task, irv_task_report *report) {
  campaign *c = data;
  irv_schedule *schedule = &c->schedule;
  irv_counters *counters = &c->store->summary.counters;
  irv_counters_add(counters, &report->counters);
  for (size_t i = 0; !c->error->size && i < report->findings.count; i++) {
    announce_if_first(c, report->findings.items[i]);
    irv_backlog_add(&schedule->backlog, report->findings.items[i], c->error);
    report->findings.items[i] = NULL;
  }
  if (report->unusable) record_unusable(c, task, report->unusable);
  // A worker cannot know which of its shapes the batches just before it have met.
  const size_t shapes = irv_novelty_add(&schedule->novelty, &report->shapes, c->error);
  irv_novelty_add(&schedule->novelty, &report->asked, c->error);
  counters->shapes += shapes;
  const size_t points = irv_novelty_add(&schedule->novelty, &report->points, c->error);
  if ((shapes || points) && report->corpus && !c->error->size)
    irv_planner_keep(&schedule->planner, task, report->corpus, c->error);
  irv_advice_add(&c->advice, task, report);
  irv_frontier_record(&schedule->planner.frontier, c->store, task, report, c->error);
  if (task->job != IRV_JOB_TRIAGE || c->error->size) return;
  irv_backlog_finish(&schedule->backlog, task, report->triaged, report->lost, c->error);
  report->triaged = NULL;
}

// The timeline keeps near MOST_POINTS by sampling ever more seldom.
static void extend_timeline(irv_summary *summary, size_t findings) {
  irv_timeline_point *points = summary->timeline.items;
  size_t count = summary->timeline.count;
  if (count > 2 && points[count - 1].seconds - points[count - 2].seconds <
                       summary->seconds / (double)MOST_POINTS)
    count--;
  if (count > 2 * MOST_POINTS) {
    count = (count + 1) / 2;
    for (size_t i = 1; i < count; i++) points[i] = points[2 * i];
  }
  summary->timeline.count = count;
  IRV_PUSH(summary->timeline, (irv_timeline_point){summary->seconds, summary->counters.functions,
                                                   summary->counters.shapes, findings});
}

static void note_time(const campaign *c) {
  c->store->summary.seconds = c->earlier_seconds + irv_wall_seconds() - c->started;
  extend_timeline(&c->store->summary, c->store->findings.count);
}

static void save_summary(campaign *c) {
  if (c->error->size) return;
  const double start = irv_wall_seconds();
  note_time(c);
  irv_resume_save(&c->schedule);
  irv_store_save_summary(c->store, c->error);
  c->next_save =
      start + IRV_MAX(seconds_between_saves, (irv_wall_seconds() - start) / share_for_saving);
}

static void *next_task(void *data) {
  campaign *c = data;
  return c->error->size ? NULL : irv_schedule_next(&c->schedule);
}

static void on_report(void *data, void *task, void *report) {
  irv_schedule_report(&((campaign *)data)->schedule, task, report);
}

// The summary follows each job at once, so that a counted run that is killed seldom does one twice.
static void on_end(void *data, void *task, const irv_worker_failure *failure) {
  campaign *c = data;
  if (irv_schedule_end(&c->schedule, task, failure)) save_summary(c);
}

static void show_progress(campaign *c, double now) {
  const irv_counters *counters = &c->store->summary.counters;
  const unsigned seconds = (unsigned)(now - c->started);
  clear_line(c);
  fprintf(stderr,
          "%u:%02u:%02u  %" PRIu64 " functions (%.0f/s), %.0f%% changed, %" PRIu64
          " shapes, %zu finding%s%s",
          seconds / 3600, seconds / 60 % 60, seconds % 60, counters->functions,
          (double)(counters->functions - c->earlier_functions) / (now - c->started),
          100.0 * (double)counters->changed / (double)IRV_MAX(counters->functions, 1),
          counters->shapes, c->store->findings.count, irv_plural(c->store->findings.count),
          c->on_terminal ? "" : "\n");
  c->last_line = now;
}

static bool on_tick(void *data) {
  campaign *c = data;
  const bool has_time = irv_schedule_tick(&c->schedule);
  const double now = irv_wall_seconds();
  if (c->on_terminal || now - c->last_line >= seconds_between_log_lines) show_progress(c, now);
  if (now >= c->next_save) save_summary(c);
  return has_time && !c->error->size;
}

static void describe_run(const irv_campaign_options *options, irv_summary *summary) {
  irv_schema_free(&irv_subject_spec_schema, &summary->subject);
  irv_schema_copy(&irv_subject_spec_schema, &summary->subject, &options->subject->spec);
  irv_schema_free(&irv_versions_schema, &summary->versions);
  summary->versions = irv_subject_versions(options->subject);
  summary->counters.has_wrong_rule = options->subject->has_wrong_rule;
  if (options->seconds > 0) {
    summary->seed = (irv_optional_count){true, options->seed};
    irv_finding_set_copy(&summary->profile, irv_campaign_profile(options));
  }
  if (options->shards > 1) {
    summary->shard = (irv_optional_count){true, options->shard};
    summary->shards = options->shards;
  }
}

static void run_workers(campaign *c) {
  const irv_refine_options *refine = &c->options->refine;
  const irv_worker_pool pool = {c->options->jobs,
                                irv_stall_seconds(refine->timeout + refine->test_time),
                                &irv_task_schema,
                                &irv_task_report_schema,
                                c,
                                work,
                                end_fuzzer,
                                next_task,
                                on_report,
                                on_end,
                                on_tick};
  c->fuzzer = irv_fuzzer_create(c->options, &c->schedule.novelty);
  c->store->summary.interrupted = irv_worker_pool_run(&pool, c->error) == IRV_WORKERS_INTERRUPTED;
  c->store->summary.finished = !c->error->size;
  irv_fuzzer_destroy(c->fuzzer);
}

// Takes `note`, which may be NULL. A run that is resumed has its notes already.
static void note_once(irv_paths *notes, char *note) {
  if (note && !irv_texts_have(notes, note))
    IRV_PUSH(*notes, note);
  else
    free(note);
}

static void adapt_to_release(irv_campaign_options *options, irv_paths *notes) {
  note_once(notes, irv_newer_release_note(options->subject->llvm));
  options->omitted = irv_unreadable_constructs(options);
  for (size_t i = 0; i < options->omitted.count; i++)
    note_once(notes,
              irv_format("fuzzed code has no %s, which this opt reads or prints in another way",
                         options->omitted.items[i]));
}

bool irv_campaign_run(const irv_campaign_options *given, irv_store *store, irv_buffer *error) {
  irv_campaign_options adapted = *given, *options = &adapted;
  irv_steering steering = {0};
  if (!options->only_triages && (options->diff || (options->feedback && options->seconds > 0)) &&
      !irv_steering_open(&steering, options->subject, store->path, options->diff, error)) {
    irv_steering_close(&steering);
    return false;
  }
  if (steering.counters) options->steering = &steering;
  if (!options->only_triages) adapt_to_release(options, &store->summary.counters.notes);
  const double now = irv_wall_seconds();
  campaign c = {options,
                store,
                error,
                .on_terminal = isatty(STDERR_FILENO),
                .started = now,
                .next_save = now + seconds_between_saves,
                .last_line = now,
                .earlier_seconds = store->summary.seconds,
                .earlier_functions = store->summary.counters.functions};
  if (!options->only_triages) describe_run(options, &store->summary);
  store->summary.finished = store->summary.interrupted = false;
  irv_report_withdraw(store);
  if (irv_schedule_open(&c.schedule, options, store, record, &c, error) &&
      irv_store_save_summary(store, error))
    run_workers(&c);
  clear_line(&c);
  irv_schedule_close(&c.schedule, error);
  irv_advice_give(&c.advice, &store->summary.counters);
  irv_steering_report(&steering, &store->summary.counters.notes);
  irv_steering_close(&steering);
  irv_paths_free(&options->omitted);
  note_time(&c);
  return !error->size && irv_report_save(store, error);
}
