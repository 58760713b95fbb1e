// Each file in corpus/regressions and corpus/found is a real LLVM bug. Its header names a release
// that has the bug, and perhaps one that is fixed: irvet must find it in the first alone.
#include "driver/judge/load.h"
#include "driver/triage/fault.h"
#include "ir/support/file.h"
#include "ir/tests/testing.h"

static char *header(const char *text, const char *name) {
  char *label = irv_format("; %s: ", name);
  const char *value = strstr(text, label);
  assert_non_null(value);
  value += strlen(label);
  free(label);
  return irv_format("%.*s", (int)strcspn(value, "\n"), value);
}

typedef struct bug {
  const char *path;
  char *passes, *kind;
} bug;

// Opening a subject starts it twice, so each is kept, and given the bug's pipeline.
typedef struct subjects {
  irv_subject *opened[2][IRV_LLVM_NEWEST + 1];
  irv_oracle *oracle;
} subjects;

static bool is_found(subjects *all, const bug *b, unsigned llvm, unsigned rungs) {
  const bool is_llc = *b->passes == '-';
  irv_buffer error = {0};
  irv_subject **subject = &all->opened[is_llc][llvm];
  if (!*subject) {
    const irv_subject_kind kind = is_llc ? IRV_SUBJECT_LLC : IRV_SUBJECT_OPT;
    char *program = irv_format("%s-%u", irv_subject_kind_name(kind), llvm), *argument = b->passes;
    irv_subject_spec spec = {.arguments = {&argument, is_llc}};
    spec.programs[kind] = program;
    *subject = irv_subject_open(&spec, &error);
    free(program);
  }
  irv_context *context = irv_context_create();
  irv_module *module = *subject ? irv_load_file(context, b->path, llvm, &error) : NULL;
  if (!module) fail_msg("%s", irv_buffer_text(&error));
  irv_fault fault = {**subject, .oracle = all->oracle, .refine = irv_refine_defaults()};
  while (strcmp(irv_finding_kind_name(fault.kind), b->kind) != 0) fault.kind++;
  fault.subject.spec.passes = is_llc ? NULL : b->passes;
  fault.refine.rungs = rungs;
  fault = irv_fault_hurried(&fault);
  const bool found = irv_fault_shows(&fault, module);
  irv_context_destroy(context);
  return found;
}

IRV_TEST(each_bug_is_found_until_it_is_fixed) {
  subjects all = {.oracle = irv_oracle_create()};
  irv_paths files = {0};
  irv_buffer text = {0};
  irv_paths unreadable = {0};
  irv_ir_files_under(IRVET_SOURCE_DIR "/corpus/regressions", &files, &unreadable);
  irv_ir_files_under(IRVET_SOURCE_DIR "/corpus/found", &files, &unreadable);
  assert_int_equal(unreadable.count, 0);
  assert_true(files.count > 0);
  size_t failures = 0;
  for (size_t i = 0; i < files.count; i++) {
    assert_true(irv_file_read(files.items[i], &text, NULL));
    const bug b = {files.items[i], header(text.data, "passes"), header(text.data, "kind")};
    char *buggy = header(text.data, "buggy"), *fixed = header(text.data, "fixed");
    const unsigned with = (unsigned)strtoul(buggy, NULL, 10),
                   without = (unsigned)strtoul(fixed, NULL, 10);
    // The tests have no opt or llc of a later release. ci/bench/found-bugs takes its libLLVM.
    const bool missed = with <= IRV_LLVM_DEFAULT && !is_found(&all, &b, with, IRV_RUNGS_CHEAP) &&
                        !is_found(&all, &b, with, IRV_RUNGS_ALL);
    const bool false_alarm = without && is_found(&all, &b, without, IRV_RUNGS_CHEAP);
    if (missed || false_alarm) print_error("%s: %s\n", b.path, missed ? "missed" : "false alarm");
    failures += missed || false_alarm;
    free(b.passes);
    free(b.kind);
    free(buggy);
    free(fixed);
  }
  for (size_t kind = 0; kind < 2; kind++)
    for (size_t llvm = 0; llvm <= IRV_LLVM_NEWEST; llvm++)
      irv_subject_close(all.opened[kind][llvm]);
  irv_oracle_destroy(all.oracle);
  irv_buffer_free(&text);
  irv_paths_free(&files);
  assert_int_equal(failures, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_bug_is_found_until_it_is_fixed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
