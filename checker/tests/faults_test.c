// Each fault planted in ir/core is found by `irvet stress`, shrunk, saved and replayed. A build
// without IRVET_FAULTS holds none of them.
#include "corpus/store/finding_folder.h"
#include "ir/support/file.h"
#include "ir/support/process.h"
#include "ir/tests/testing.h"

#define IRVET IRVET_BUILD_DIR "/irvet"

static irv_paths planted_faults(void) {
  static const char marker[] = "IRV_FAULT(\"";
  irv_paths files = {0};
  irv_paths names = {0};
  irv_buffer source = {0};
  assert_true(irv_folder_list(IRVET_SOURCE_DIR "/ir/core", &files, NULL));
  for (size_t i = 0; i < files.count; i++) {
    assert_true(irv_file_read(files.items[i], &source, NULL));
    for (const char *at = source.data; (at = strstr(at, marker));) {
      at += strlen(marker);
      IRV_PUSH(names, irv_format("%.*s", (int)strcspn(at, "\""), at));
    }
  }
  irv_buffer_free(&source);
  irv_paths_free(&files);
  assert_true(names.count >= 20);
  return names;
}

#ifdef IRVET_FAULTS

// Returns the exit status of irvet, with a fault on or none.
static int run_with(const char *fault, const char *const *argv) {
  setenv("IRVET_FAULT", fault, true);
  irv_process_result result = irv_process_run(argv, NULL, 0, NULL);
  const int status = result.ending == IRV_ENDED_EXIT ? result.code : -1;
  irv_process_result_free(&result);
  return status;
}

static void find(const char *fault) {
  char *folder = irv_temporary_folder(NULL);
  const char *const stress[] = {IRVET,     "stress", "--seed", "1",    "-j", "1",
                                "--steps", "40000",  "-o",     folder, NULL};
  const char *const replay[] = {IRVET, "replay", folder, NULL};
  irv_findings findings = {0};
  if (run_with(fault, stress) != 1) fail_msg("%s is not found", fault);
  assert_true(irv_findings_load(folder, &findings, NULL, NULL));
  assert_int_equal(findings.count, 1);
  if (findings.items[0]->steps > 10)
    fail_msg("%s shrinks only to:\n%s", fault, findings.items[0]->files[IRV_FILE_TRACE]);
  if (run_with(fault, replay) != 1) fail_msg("the trace of %s does not fail again", fault);
  if (run_with("", replay) != 0) fail_msg("the trace of %s fails without it", fault);
  irv_findings_free(&findings);
  irv_remove_tree(folder);
  free(folder);
}

IRV_TEST(planted_faults_are_found_or_absent) {
  irv_paths faults = planted_faults();
  for (size_t i = 0; i < faults.count; i++) find(faults.items[i]);
  irv_paths_free(&faults);
}

#else

IRV_TEST(planted_faults_are_found_or_absent) {
  irv_paths faults = planted_faults();
  irv_buffer program = {0};
  assert_true(irv_file_read(IRVET, &program, NULL));
  assert_null(memmem(program.data, program.size, "IRVET_FAULT", sizeof "IRVET_FAULT"));
  for (size_t i = 0; i < faults.count; i++)
    assert_null(memmem(program.data, program.size, faults.items[i], strlen(faults.items[i]) + 1));
  irv_buffer_free(&program);
  irv_paths_free(&faults);
}

#endif

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(planted_faults_are_found_or_absent)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
