// Structs go to JSON and back, and add up, by their schemas.
#include "corpus/store/summary.h"
#include "ir/tests/testing.h"

static irv_finding *through_json(const irv_finding *finding, bool exactly) {
  json_t *json =
      (exactly ? irv_schema_write_exactly : irv_schema_write)(&irv_finding_schema, finding);
  irv_finding *read = NULL;
  assert_true(irv_schema_read(&irv_finding_pointer_schema, json, &read));
  json_decref(json);
  return read;
}

IRV_TEST(a_finding_survives_json) {
  irv_finding *finding = irv_finding_create(IRV_FINDING_HANG, "pass", "signature", "message");
  finding->origin = (irv_case_origin){IRV_JOB_MUTATE, irv_strdup("caf\xE9.ll"), {true, 0}};
  finding->oracle = (irv_oracle_settings){IRV_RUNG_SOLVER, .seed = UINT64_MAX};
  finding->subject.programs[IRV_SUBJECT_LLC] = irv_strdup("llc");
  IRV_PUSH(finding->subject.arguments, irv_strdup("-O2"));
  finding->files[IRV_FILE_ALSO_2] = irv_strdup("text");
  irv_finding *piped = through_json(finding, true), *stored = through_json(finding, false);
  assert_string_equal(piped->origin.path, "caf\xE9.ll");
  assert_string_equal(stored->origin.path, "caf\\E9.ll");
  assert_true(stored->origin.seed.present);
  assert_true(stored->oracle.seed == UINT64_MAX && stored->oracle.by == IRV_RUNG_SOLVER);
  assert_int_equal(irv_spec_kind(&stored->subject), IRV_SUBJECT_LLC);
  assert_string_equal(stored->subject.arguments.items[0], "-O2");
  assert_string_equal(stored->files[IRV_FILE_ALSO_2], "text");
  assert_string_equal(irv_finding_id_of(stored).text, irv_finding_id_of(finding).text);
  irv_finding_destroy(finding);
  irv_finding_destroy(piped);
  irv_finding_destroy(stored);
}

IRV_TEST(damaged_json_is_refused_or_left_zero) {
  static const struct {
    const char *text;
    bool is_read;
  } cases[] = {{"{\"kind\": \"frob\"}", false},
               {"{\"subject\": {\"arguments\": [\"a\", null]}}", false},
               {"{\"count\": \"x\", \"met_as\": 3, \"origin\": [], \"pass\": 7}", true}};
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++) {
    json_t *json = json_loads(cases[i].text, 0, NULL);
    irv_finding finding = {0};
    assert_int_equal(irv_schema_read(&irv_finding_schema, json, &finding), cases[i].is_read);
    assert_true(!finding.count && !finding.pass && !finding.met_as.count);
    irv_schema_free(&irv_finding_schema, &finding);
    json_decref(json);
  }
}

IRV_TEST(counters_add_up_and_keep_a_bounded_list_of_reasons) {
  irv_counters totals = {0};
  for (unsigned i = 0; i < 300; i++) {
    irv_counters amounts = {.functions = 2, .cpu_seconds[IRV_COST_TEST] = 0.5};
    char *reason = irv_format("reason %u", i);
    irv_counts_add(&amounts.not_judged, reason, 1);
    irv_survival_counts_of(&amounts, "pass", "location")->kept = 3;
    irv_counters_add(&totals, &amounts);
    irv_schema_free(&irv_counters_schema, &amounts);
    free(reason);
  }
  assert_int_equal(totals.functions, 600);
  assert_true(irv_counters_seconds(&totals) == 150);
  assert_int_equal(irv_survival_counts_of(&totals, "pass", "location")->kept, 900);
  assert_int_equal(totals.not_judged.count, 201);
  assert_int_equal(irv_counts_get(&totals.not_judged, "other reasons"), 100);
  irv_schema_free(&irv_counters_schema, &totals);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_finding_survives_json),
      cmocka_unit_test(damaged_json_is_refused_or_left_zero),
      cmocka_unit_test(counters_add_up_and_keep_a_bounded_list_of_reasons),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
