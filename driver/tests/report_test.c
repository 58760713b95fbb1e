// What a run comes to, and how its code is shown.
#include "driver/report/diff.h"
#include "driver/report/report.h"
#include "driver/triage/departure.h"
#include "ir/tests/testing.h"

static irv_store gate_that_judged(void) {
  irv_store store = {
      .summary = {.policy.needs_all_judged = true, .finished = true, .subject.passes = "p"}};
  store.summary.counters.judged = store.summary.counters.changed = 1;
  return store;
}

static irv_decision decision_of(const irv_store *store) {
  irv_conclusion conclusion = irv_conclude(store);
  const irv_decision decision = conclusion.decision;
  irv_conclusion_free(&conclusion);
  return decision;
}

IRV_TEST(a_suspect_leaves_only_a_gate_undecided) {
  irv_store store = gate_that_judged();
  assert_int_equal(decision_of(&store), IRV_DECISION_ACCEPTED);
  IRV_PUSH(store.findings, irv_finding_create(IRV_FINDING_SUSPECT, "p", "s", "m"));
  assert_int_equal(decision_of(&store), IRV_DECISION_UNDECIDED);
  store.summary.policy.needs_all_judged = false;
  assert_int_equal(decision_of(&store), IRV_DECISION_ACCEPTED);
  store.summary.policy.needs_all_judged = true;
  store.known.findings = store.findings;
  assert_int_equal(decision_of(&store), IRV_DECISION_ACCEPTED);
  irv_findings_free(&store.findings);
}

IRV_TEST(a_gate_that_was_killed_is_undecided) {
  irv_store store = gate_that_judged();
  store.summary.finished = false;
  assert_int_equal(decision_of(&store), IRV_DECISION_UNDECIDED);
}

IRV_TEST(fuzzing_may_leave_one_change_in_twenty_unjudged) {
  irv_store store = gate_that_judged();
  store.summary.counters.fuzzed_changes = 100;
  irv_counts_add(&store.summary.counters.not_judged, "why", 5);
  assert_int_equal(decision_of(&store), IRV_DECISION_ACCEPTED);
  irv_counts_add(&store.summary.counters.not_judged, "why else", 1);
  assert_int_equal(decision_of(&store), IRV_DECISION_UNDECIDED);
  irv_schema_free(&irv_counters_schema, &store.summary.counters);
}

IRV_TEST(findings_are_ranked_and_a_worse_one_is_not_known) {
  irv_store store = gate_that_judged();
  static const irv_finding_kind kinds[] = {IRV_FINDING_METADATA, IRV_FINDING_WRONG,
                                           IRV_FINDING_HANG};
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    IRV_PUSH(store.findings, irv_finding_create(kinds[i], "p", "s", "m"));
  IRV_PUSH(store.known.findings, irv_finding_copy(store.findings.items[1]));
  store.known.findings.items[0]->severity = IRV_SEVERITY_POISON;
  store.summary.policy.fail_on = IRV_SEVERITY_CRASH;
  irv_conclusion c = irv_conclude(&store);
  assert_int_equal(c.findings.items[0].finding->kind, IRV_FINDING_WRONG);
  assert_int_equal(c.findings.items[1].finding->kind, IRV_FINDING_HANG);
  assert_int_equal(c.standings[IRV_STANDING_NEW], 2);
  assert_int_equal(c.findings.items[2].standing, IRV_STANDING_BELOW_THRESHOLD);
  irv_conclusion_free(&c);
  irv_findings_free(&store.findings);
  irv_known_free(&store.known);
}

static void assert_marks(irv_lines *lines, const char *expected) {
  assert_int_equal(lines->count, strlen(expected));
  for (size_t i = 0; i < lines->count; i++)
    assert_int_equal(lines->items[i].differs, expected[i] == 'x');
  IRV_VEC_FREE(*lines);
}

IRV_TEST(changed_and_moved_lines_are_marked) {
  irv_lines source = {0}, target = {0};
  irv_diff_lines("a\nb:  ; preds = %x\nc\nd\nhoisted\nold\n",
                 "a\nhoisted\nb: ; preds = %y\nc\nd\nnew", &source, &target);
  assert_marks(&source, "....xx");
  assert_marks(&target, ".x...x");
  char *text =
      irv_definition_text("define void @ff() {\n}\ndefine i8 @f(ptr @g) {\n x\n}\n!0", "f");
  assert_string_equal(text, "define i8 @f(ptr @g) {\n x\n}\n");
  free(text);
}

IRV_TEST(the_manual_lists_each_departure) {
  irv_buffer manual = {0};
  assert_true(irv_file_read(IRVET_SOURCE_DIR "/docs/findings.md", &manual, NULL));
  const irv_departure *departure;
  for (size_t i = 0; (departure = irv_departure_at(i)); i++) {
    irv_assert_contains(manual.data, departure->name);
    irv_assert_contains(manual.data, departure->link);
  }
  irv_buffer_free(&manual);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_suspect_leaves_only_a_gate_undecided),
      cmocka_unit_test(a_gate_that_was_killed_is_undecided),
      cmocka_unit_test(fuzzing_may_leave_one_change_in_twenty_unjudged),
      cmocka_unit_test(findings_are_ranked_and_a_worse_one_is_not_known),
      cmocka_unit_test(changed_and_moved_lines_are_marked),
      cmocka_unit_test(the_manual_lists_each_departure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
