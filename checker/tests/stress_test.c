// The stress tester on a sound library: clean runs, their reach, traces, and the real LLVM.
#include "checker/stress/llvm_api.h"
#include "checker/stress/stress.h"
#include "ir/support/alloc.h"
#include "ir/tests/testing.h"

static irv_stress_counts clean_run(const irv_stress_options *options) {
  irv_stress_result result = irv_stress_run(options);
  if (result.verdict != IRV_STRESS_PASSED) fail_msg("%s", result.trace);
  assert_int_equal(result.counts.steps, options->steps);
  return result.counts;
}

IRV_TEST(a_run_is_clean_and_reaches_every_action_and_hard_case) {
  const irv_stress_counts counts = clean_run(&(irv_stress_options){.seed = 1, .steps = 15000});
  const irv_stress_suite *suite = irv_stress_suite_at(0);
  for (size_t i = 0; i < suite->num_actions; i++)
    if (!counts.actions[0][i]) fail_msg("%s was never applied", suite->actions[i].name);
  for (size_t i = 0; suite->event_names[i]; i++)
    if (!counts.events[0][i] && !strstr(suite->event_names[i], "by-design"))
      fail_msg("there were no %s", suite->event_names[i]);
}

IRV_TEST(a_seed_gives_the_same_steps) {
  const irv_stress_counts first = clean_run(&(irv_stress_options){.seed = 2, .steps = 1000});
  const irv_stress_counts again = clean_run(&(irv_stress_options){.seed = 2, .steps = 1000});
  const irv_stress_counts other = clean_run(&(irv_stress_options){.seed = 3, .steps = 1000});
  assert_memory_equal(&first, &again, sizeof first);
  assert_memory_not_equal(&first, &other, sizeof first);
}

IRV_TEST(it_agrees_with_llvm) {
  static const char *const libraries[] = {"libLLVM-19.so", "libLLVM-22.so"};
  for (size_t i = 0; i < IRV_COUNT_OF(libraries); i++) {
    irv_buffer error = {0};
    irv_llvm *llvm = irv_llvm_open(libraries[i], &error);
    if (!llvm) fail_msg("%s", irv_buffer_text(&error));
    clean_run(&(irv_stress_options){.seed = 4, .steps = 800, .llvm = llvm});
    irv_llvm_close(llvm);
  }
}

// In this module 0.2 is @a, 0.3 is @b and 0.4 is !list. The last step names nothing, so it is
// passed over.
#define STEPS "1: replace-global 0.2 0.3 ; a note\n2: erase-global 0.2\n5: erase-inst 9.9\n"
#define START \
  "start\n@a = global i8 0\n@b = global i8 1\n!list = !{!0, !1}\n!0 = !{ptr @a}\n!1 = !{ptr @b}\n"

IRV_TEST(a_trace_of_format_1_replays) {
  static const char *const traces[] = {
      "irvet-trace 1\nsuite ir\n" STEPS START,
      "\xEF\xBB\xBFirvet-trace 1\r\n\r\n\t1: replace-global\t0.2 0.3\r\n2: erase-global "
      "0.2\r\n" START,
  };
  for (size_t i = 0; i < IRV_COUNT_OF(traces); i++) {
    irv_stress_result result = irv_stress_replay(traces[i]);
    assert_int_equal(result.verdict, IRV_STRESS_PASSED);
    assert_int_equal(result.counts.steps, 2);
    assert_int_equal(result.counts.events[0][1], 1); // the two nodes have merged
  }
}

IRV_TEST(a_broken_invariant_fails_a_replay) {
  irv_stress_result result = irv_stress_replay("irvet-trace 1\nstart\n@g = common global i8 1\n");
  assert_int_equal(result.verdict, IRV_STRESS_FAILED);
  assert_string_equal(result.name, "linkage");
  assert_string_equal(result.action, "start");
  irv_stress_result_free(&result);
}

IRV_TEST(a_bad_trace_is_refused_with_its_cause) {
  static const char *const cases[][2] = {
      {"", "no trace"},
      {"irvet-trace 2\n", "newer irvet"},
      {"irvet-trace 1\r1: fly\r", "lone carriage return"},
      {"irvet-trace 1\nsuite other\n", "line 2 of the trace: this suite is unknown"},
      {"irvet-trace 1\n1: fly\n", "action is unknown"},
      {"irvet-trace 1\n1: erase-inst 7\n", "malformed"},
      {"irvet-trace 1\n1: reparse 7\n", "too many arguments"},
      {"irvet-trace 1\n2: reparse\n2: reparse\n", "must ascend"},
      {"irvet-trace 1\nagainst libm.so.6\n", "no libLLVM"},
      {"irvet-trace 1\nagainst no-such-library.so\n", "cannot load"},
  };
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    irv_stress_result result = irv_stress_replay(cases[i][0]);
    assert_int_equal(result.verdict, IRV_STRESS_UNREADABLE);
    irv_assert_contains(result.message, cases[i][1]);
    irv_stress_result_free(&result);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_run_is_clean_and_reaches_every_action_and_hard_case),
      cmocka_unit_test(a_seed_gives_the_same_steps),
      cmocka_unit_test(it_agrees_with_llvm),
      cmocka_unit_test(a_trace_of_format_1_replays),
      cmocka_unit_test(a_broken_invariant_fails_a_replay),
      cmocka_unit_test(a_bad_trace_is_refused_with_its_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
