#include "driver/tests/shell.h"

#include "ir/support/file.h"
#include "ir/support/process.h"

#include <stdio.h>
#include <unistd.h>

int irv_test_enter_folder(void **state) {
  char *folder = *state = irv_temporary_folder(NULL);
  char *path = irv_format("%s:%s", IRVET_BUILD_DIR, getenv("PATH"));
  setenv("PATH", path, 1);
  setenv("SOURCE", IRVET_SOURCE_DIR, 1);
  setenv("BUILD", IRVET_BUILD_DIR, 1);
  free(path);
  // A sanitizer exits with 1 by default, which would pass for a finding.
  static const char *const sanitizers[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS"};
  for (size_t i = 0; i < IRV_COUNT_OF(sanitizers); i++) {
    const char *before = getenv(sanitizers[i]);
    char *options = irv_format("%s:exitcode=66", before ? before : "");
    setenv(sanitizers[i], options, 1);
    free(options);
  }
  return folder ? chdir(folder) : -1;
}

int irv_test_leave_folder(void **state) {
  const int status = chdir("/");
  irv_remove_tree(*state);
  free(*state);
  return status;
}

void irv_test_write(const char *path, const char *text) {
  assert_true(irv_file_write(path, text, strlen(text), NULL));
}

void irv_expect(int status, const char *part, const char *format, ...) {
  irv_buffer command = {0};
  irv_buffer_puts(&command, "exec 2>&1; ");
  va_list arguments;
  va_start(arguments, format);
  irv_buffer_vprintf(&command, format, arguments);
  va_end(arguments);
  const char *const words[] = {"/bin/sh", "-c", irv_buffer_text(&command), NULL};
  irv_process_result result = irv_process_run(words, NULL, 0, &(irv_limits){.wall_seconds = 250});
  if (result.ending != IRV_ENDED_EXIT || result.code != status || !strstr(result.out.data, part)) {
    fputs(result.out.data, stderr);
    fail_msg("%s\nended with %d, not with status %d and \"%s\"", command.data, result.code, status,
             part);
  }
  irv_process_result_free(&result);
  irv_buffer_free(&command);
}
