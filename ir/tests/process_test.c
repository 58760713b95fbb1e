#include "driver/tests/shell.h"
#include "ir/support/file.h"
#include "ir/support/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static irv_process_result shell(const char *command, const char *input, irv_limits limits) {
  return irv_process_run((const char *[]){"sh", "-c", command, NULL}, input, strlen(input),
                         &limits);
}

IRV_TEST(a_child_reads_writes_and_exits) {
  irv_process_result result = shell("cat; echo oops >&2; exit 7", "text", (irv_limits){0});
  assert_int_equal(result.ending, IRV_ENDED_EXIT);
  assert_int_equal(result.code, 7);
  assert_string_equal(result.out.data, "text");
  assert_string_equal(result.err.data, "oops\n");
  irv_process_result_free(&result);
}

IRV_TEST(each_ending_is_told_apart) {
  static const struct {
    const char *command;
    irv_limits limits;
    irv_ending ending;
  } cases[] = {
      {"kill -SEGV $$", {0}, IRV_ENDED_SIGNAL},
      {"sleep 100", {.wall_seconds = 0.1}, IRV_ENDED_TIME},
      {"(while :; do :; done) | cat", {.cpu_seconds = 0.1}, IRV_ENDED_TIME},
      {"yes", {.memory_bytes = 20 << 20}, IRV_ENDED_MEMORY},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_process_result result = shell(cases[i].command, "", cases[i].limits);
    assert_int_equal(result.ending, cases[i].ending);
    irv_process_result_free(&result);
  }
  irv_process_result missing = irv_process_run((const char *[]){"./absent", NULL}, NULL, 0, NULL);
  assert_int_equal(missing.ending, IRV_ENDED_NOT_STARTED);
  assert_int_equal(missing.code, ENOENT);
  irv_process_result_free(&missing);
}

static void assert_ends(const char *pid) {
  irv_expect(0, "",
             "for i in $(seq 200); do grep -qs ') [RSD]' /proc/%ld/stat || exit 0; sleep 0.05; "
             "done; exit 1",
             strtol(pid, NULL, 10));
}

IRV_TEST(no_grandchild_outlives_a_run) {
  irv_process_result result = shell("sleep 100 & echo $!", "", (irv_limits){0});
  assert_ends(result.out.data);
  irv_process_result_free(&result);
}

static void echo_then_sleep(void *data, int channel) {
  irv_buffer message = {0};
  if (irv_channel_receive(channel, &message)) irv_channel_send(channel, message.data, message.size);
  shell(data, "", (irv_limits){0});
}

IRV_TEST(a_stopped_worker_takes_its_children_along) {
  irv_worker worker;
  char command[] = "sleep 100 & echo $! > draft; mv draft pid; wait";
  assert_true(irv_worker_start(&worker, echo_then_sleep, command));
  irv_buffer text = {0};
  assert_true(irv_channel_send(worker.channel, "hello", 5));
  assert_true(irv_channel_receive(worker.channel, &text));
  assert_string_equal(irv_buffer_text(&text), "hello");
  while (!irv_file_read("pid", &text, NULL)) usleep(10000);
  assert_int_equal(irv_worker_stop(&worker).code, SIGTERM);
  assert_ends(text.data);
  irv_buffer_free(&text);
}

IRV_TEST(files_are_replaced_whole_and_links_are_kept) {
  irv_expect(0, "",
             "mkdir -p d/e && echo old > d/e/b.ll && chmod 640 d/e/b.ll && ln -s e/b.ll d/a.ll && "
             "ln -s .. d/e/up && : > d/c.txt");
  irv_test_write("d/a.ll", "new");
  irv_expect(0, "new640", "test -L d/a.ll && cat d/e/b.ll && stat -c %%a d/e/b.ll");
  irv_expect(0, "",
             "mkdir far && : > far/f.bc && ln -s ../far d/link && ln -s e d/z && "
             "ln -s gone d/lost.ll && mkfifo d/pipe.ll");
  irv_paths files = {0}, unreadable = {0};
  irv_ir_files_under("d", &files, &unreadable);
  assert_int_equal(files.count, 3);
  assert_string_equal(files.items[1], "d/e/b.ll");
  assert_string_equal(files.items[2], "d/link/f.bc");
  assert_int_equal(unreadable.count, 2);
  assert_string_equal(unreadable.items[0], "cannot read d/lost.ll: No such file or directory");
  assert_string_equal(unreadable.items[1], "cannot read d/pipe.ll: it is no regular file");
  irv_paths_free(&files);
  irv_paths_free(&unreadable);
  irv_buffer text = {0}, error = {0};
  irv_expect(0, "", "truncate -s 2G huge");
  assert_false(irv_file_read("huge", &text, &error));
  assert_false(irv_file_write("/dev/full", "x", 1, &error));
  irv_assert_contains(irv_buffer_text(&error), "limit of 1 GiB");
  irv_assert_contains(error.data, "No space left");
  irv_buffer_free(&text);
  irv_buffer_free(&error);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_child_reads_writes_and_exits),
      cmocka_unit_test(each_ending_is_told_apart),
      cmocka_unit_test(no_grandchild_outlives_a_run),
      cmocka_unit_test(a_stopped_worker_takes_its_children_along),
      cmocka_unit_test(files_are_replaced_whole_and_links_are_kept),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
