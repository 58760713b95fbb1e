// Each fault planted in the oracle makes a case of oracle.langref fail. A build without
// IRVET_FAULTS holds none of them.
#include "ir/support/file.h"
#include "ir/support/process.h"
#include "ir/tests/testing.h"

#define LANGREF IRVET_BUILD_DIR "/tests/oracle.langref"

typedef struct fault {
  const char *name;
  const char *file;
  const char *title; // a part of that of the case which catches it
} fault;

static const fault faults[] = {
    {"encoder-ignores-nsw", "values.txt", "nsw is added"},
    {"encoder-ignores-samesign", "memory.txt", "samesign is added to a comparison"},
    {"encoder-ignores-nneg", "values.txt", "nneg is added to uitofp"},
    {"encoder-ignores-inbounds", "memory.txt", "inbounds is added"},
    {"interpreter-ignores-nsw", "values.txt", "nsw is added"},
    {"interpreter-ignores-nneg", "values.txt", "nneg is added to uitofp"},
    {"interpreter-ignores-inbounds", "memory.txt", "inbounds is added"},
    {"loop-need-not-end", "loops.txt", "a loop that may not end must progress"},
    {"lone-loop-need-not-end", "regions.txt", "a loop that may step over its bound is deleted"},
    {"relation-is-not-checked", "loops.txt", "poison is carried round a loop"},
    {"loop-leaves-memory-alone", "loops.txt", "a store is forwarded past a loop"},
    {"loop-leaves-objects-alone", "loops.txt", "an alloca escapes in one iteration"},
    {"predicates-are-not-checked", "loops.txt", "differs in its 5,000th iteration"},
    {"arguments-may-differ", "loops.txt", "argument differs in a late iteration"},
    {"results-may-differ", "loops.txt", "the value from before the last iteration"},
    {"call-sees-no-memory", "loops.txt", "a local that a call reads"},
    {"caller-sees-no-memory", "loops.txt", "a store after a loop is dropped"},
    {"target-may-branch-on-poison", "loops.txt", "unswitched on a condition that may be poison"},
};

static bool is_listed(const char *name, size_t length) {
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++)
    if (strlen(faults[i].name) == length && !memcmp(faults[i].name, name, length)) return true;
  return false;
}

static size_t count_listed_faults(const char *folder) {
  static const char marker[] = "IRV_FAULT(\"";
  irv_paths files = {0};
  irv_buffer source = {0};
  size_t count = 0;
  assert_true(irv_folder_list(folder, &files, NULL));
  for (size_t i = 0; i < files.count; i++) {
    assert_true(irv_file_read(files.items[i], &source, NULL));
    for (const char *at = source.data; (at = strstr(at, marker)); count++) {
      at += strlen(marker);
      if (!is_listed(at, strcspn(at, "\""))) fail_msg("%s has an unlisted fault", files.items[i]);
    }
  }
  irv_buffer_free(&source);
  irv_paths_free(&files);
  return count;
}

IRV_TEST(the_list_is_complete) {
  assert_int_equal(count_listed_faults(IRVET_SOURCE_DIR "/oracle/encode") +
                       count_listed_faults(IRVET_SOURCE_DIR "/oracle/interp") +
                       count_listed_faults(IRVET_SOURCE_DIR "/oracle/simulation"),
                   IRV_COUNT_OF(faults));
}

#ifdef IRVET_FAULTS

IRV_TEST(planted_faults_are_caught_or_absent) {
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++) {
    const char *const argv[] = {LANGREF, faults[i].file, faults[i].title, NULL};
    setenv("IRVET_FAULT", faults[i].name, true);
    irv_process_result result = irv_process_run(argv, NULL, 0, NULL);
    const bool is_caught = result.ending == IRV_ENDED_EXIT && result.code == 1 &&
                           strstr(result.err.data, faults[i].title);
    irv_process_result_free(&result);
    if (!is_caught) fail_msg("%s is not caught", faults[i].name);
  }
}

#else

IRV_TEST(planted_faults_are_caught_or_absent) {
  irv_buffer program = {0};
  assert_true(irv_file_read(LANGREF, &program, NULL));
  for (size_t i = 0; i < IRV_COUNT_OF(faults); i++)
    assert_null(memmem(program.data, program.size, faults[i].name, strlen(faults[i].name) + 1));
  irv_buffer_free(&program);
}

#endif

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_list_is_complete),
                                     cmocka_unit_test(planted_faults_are_caught_or_absent)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
