// The scheduler under both clocks, with the test in the place of the workers.
#include "driver/campaign/schedule.h"
#include "driver/tests/shell.h"

enum { CASES = 3000, MOST_RUNNING = 16 };

typedef struct fixture {
  irv_campaign_options options;
  irv_store *store;
  irv_schedule schedule;
  irv_numbers recorded; // the first case of each task
  uint64_t cases;
} fixture;

static void record(void *data, const irv_task *task, irv_task_report *report) {
  fixture *f = data;
  IRV_PUSH(f->recorded, (unsigned)task->first);
  f->cases += report->counters.functions;
}

static void start(fixture *f, const char *folder, uint64_t count) {
  static const irv_subject subject;
  irv_buffer error = {0};
  *f = (fixture){{&subject, .seconds = IRV_NO_TIME_LIMIT, .count = count, .shards = 1, .jobs = 4,
                  .feedback = true},
                 irv_store_open(folder, "fuzz", &error)};
  assert_non_null(f->store);
  assert_true(irv_schedule_open(&f->schedule, &f->options, f->store, record, f, &error));
}

static void stop(fixture *f) {
  irv_buffer error = {0};
  irv_schedule_close(&f->schedule, &error);
  assert_true(irv_store_save_summary(f->store, &error));
  irv_store_close(f->store);
  IRV_VEC_FREE(f->recorded);
}

static void report_done(fixture *f, irv_running_task *running, uint64_t done) {
  irv_task_report report = {.counters.functions = done - running->done, .done = done};
  irv_schedule_report(&f->schedule, running, &report);
}

static void finish(fixture *f, irv_running_task *running) {
  report_done(f, running, running->task.count);
  irv_schedule_end(&f->schedule, running, NULL);
}

static void finish_all(fixture *f) {
  for (irv_running_task *running; (running = irv_schedule_next(&f->schedule));) finish(f, running);
}

IRV_TEST(by_count_jobs_are_recorded_in_the_order_of_their_plans) {
  fixture f;
  start(&f, "ordered", CASES);
  irv_running_task *running[MOST_RUNNING];
  size_t count = 0;
  while ((running[count] = irv_schedule_next(&f.schedule))) count++;
  assert_true(count > 2);
  while (count > 1) finish(&f, running[--count]);
  assert_int_equal(f.recorded.count, 0);
  finish(&f, running[0]);
  finish_all(&f);
  for (size_t i = 1; i < f.recorded.count; i++)
    assert_true(f.recorded.items[i - 1] < f.recorded.items[i]);
  assert_int_equal(f.cases, CASES);
  stop(&f);
}

IRV_TEST(by_time_a_report_is_recorded_at_once) {
  fixture f;
  start(&f, "timed", 0);
  irv_running_task *first = irv_schedule_next(&f.schedule),
                   *second = irv_schedule_next(&f.schedule);
  const uint64_t later = second->task.first;
  finish(&f, second);
  assert_int_equal(f.recorded.count, 1);
  assert_int_equal(f.recorded.items[0], later);
  // What a stopped worker had not done comes first when the run is carried on.
  report_done(&f, first, 10);
  irv_schedule_end(&f.schedule, first, &(irv_worker_failure){IRV_NO_POSITION});
  stop(&f);
  start(&f, "timed", 0);
  first = irv_schedule_next(&f.schedule);
  assert_int_equal(first->task.first, 10);
  assert_int_equal(first->task.first + first->task.count, later);
  finish(&f, first);
  stop(&f);
}

IRV_TEST(a_crash_costs_only_its_case) {
  fixture f;
  start(&f, "crashed", CASES);
  irv_running_task *running = irv_schedule_next(&f.schedule);
  report_done(&f, running, 5);
  irv_schedule_end(&f.schedule, running, &(irv_worker_failure){7, "irvet died", true});
  running = irv_schedule_next(&f.schedule);
  assert_int_equal(running->task.first, 7);
  assert_int_equal(running->task.count, 1);
  assert_string_equal(running->task.crash, "irvet died");
  finish(&f, running);
  finish_all(&f);
  assert_int_equal(f.cases, CASES);
  stop(&f);
}

IRV_TEST(by_count_an_open_job_is_done_again_whole) {
  fixture f;
  start(&f, "stopped", CASES);
  finish(&f, irv_schedule_next(&f.schedule));
  irv_running_task *running = irv_schedule_next(&f.schedule);
  report_done(&f, running, 5);
  irv_schedule_end(&f.schedule, running, &(irv_worker_failure){IRV_NO_POSITION});
  const uint64_t before = f.cases;
  stop(&f);
  start(&f, "stopped", CASES);
  finish_all(&f);
  assert_int_equal(before + f.cases, CASES);
  stop(&f);
}

IRV_TEST(a_journal_of_a_later_format_is_refused) {
  irv_buffer error = {0};
  irv_store *store = irv_store_open("later", "fuzz", &error);
  const uint32_t header[] = {UINT32_MAX, 2};
  assert_true(irv_file_write("later/.irvet-shapes", header, sizeof header, NULL));
  irv_novelty novelty;
  assert_false(irv_novelty_open(&novelty, store, 0, &error));
  irv_assert_contains(irv_buffer_text(&error), "needs a later irvet");
  irv_novelty_close(&novelty);
  irv_store_close(store);
  irv_buffer_free(&error);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(by_count_jobs_are_recorded_in_the_order_of_their_plans),
      cmocka_unit_test(by_time_a_report_is_recorded_at_once),
      cmocka_unit_test(a_crash_costs_only_its_case),
      cmocka_unit_test(by_count_an_open_job_is_done_again_whole),
      cmocka_unit_test(a_journal_of_a_later_format_is_refused),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
