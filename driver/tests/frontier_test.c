// A gate's search outward from its files, with the test in the place of the workers.
#include "checker/check.h"
#include "driver/campaign/advice.h"
#include "driver/campaign/frontier.h"
#include "driver/campaign/mutants.h"
#include "driver/tests/shell.h"
#include "ir/tests/text.h"

static irv_task planned(irv_frontier *frontier) {
  irv_rng rng = irv_rng_for(1, frontier->near_cases);
  irv_task task = {IRV_JOB_MUTATE, .count = UINT32_MAX};
  if (irv_frontier_plan(frontier, &rng, &task)) frontier->near_cases += task.count;
  return task;
}

IRV_TEST(single_edits_come_first_then_pairs_and_the_edge_and_then_fresh_code) {
  irv_buffer error = {0};
  irv_store *store = irv_store_open("out", "gate", &error);
  irv_frontier frontier = {0};
  assert_int_equal(planned(&frontier).edits, IRV_EDITS_RANDOM);
  irv_frontier_record(&frontier, store, &(irv_task){IRV_JOB_FILE, .sample = {(char[]){"test.ll"}}},
                      &(irv_task_report){.neighbours = 2500}, &error);
  for (uint64_t done = 0; done < 2500;) {
    irv_task task = planned(&frontier);
    assert_int_equal(task.edits, IRV_EDITS_SINGLE);
    assert_int_equal(task.first_edit, done);
    done += task.count;
    assert_true(done <= 2500);
    irv_frontier_record(
        &frontier, store, &task,
        &(irv_task_report){.fired = (char[]){"; fired"}, .not_fired = (char[]){"; idle"}}, &error);
    irv_schema_free(&irv_task_schema, &task);
  }
  unsigned plans = 0;
  for (irv_task task; (task = planned(&frontier)).edits;) {
    plans |= 1U << task.edits;
    assert_int_equal(task.depth, 2);
    irv_expect(0, task.edits == IRV_EDITS_BACK ? "idle" : "fired", "cat %s", task.sample.path);
    irv_schema_free(&irv_task_schema, &task);
  }
  assert_int_equal(plans, 1U << IRV_EDITS_ONWARD | 1U << IRV_EDITS_BACK);
  irv_frontier_free(&frontier);
  irv_store_close(store);
}

static const char with_callee[] =
    "define internal i8 @helper(i8 %x) { %r = udiv i8 %x, 3\n ret i8 %r }\n"
    "define i8 @f(i8 %x) { %r = call i8 @helper(i8 %x)\n ret i8 %r }";

// Returns the text of case `index` of a batch of single edits, which starts at case `first`.
static char *case_text(uint64_t first, uint64_t count, uint64_t index) {
  irv_context *context = irv_context_create();
  const irv_campaign_options options = {.subject = &(irv_subject){.llvm = 22}, .seed = 1};
  const irv_task task = {IRV_JOB_MUTATE, first, count, .edits = IRV_EDITS_SINGLE,
                         .first_edit = first};
  irv_batch batch;
  irv_paths forms = {0};
  assert_true(
      irv_add_mutants(&options, &task, irv_test_parse(context, with_callee), &batch, &forms));
  const irv_module *module = irv_batch_piece(&batch, index, 1).source;
  assert_true(irv_check_module(module, NULL, NULL));
  char *text = irv_test_print(module, 22);
  irv_paths_free(&forms);
  irv_batch_free(&batch);
  irv_context_destroy(context);
  return text;
}

IRV_TEST(a_callee_is_edited_under_its_caller) {
  irv_context *context = irv_context_create();
  const uint64_t count =
      irv_count_neighbours(&(irv_campaign_options){.subject = &(irv_subject){.llvm = 22}},
                           irv_test_parse(context, with_callee));
  irv_context_destroy(context);
  size_t met = 0;
  for (uint64_t i = 0; i < count; i++) {
    char *text = case_text(i, 1, 0);
    met += strstr(text, "sdiv i8 %x, 3") && strstr(text, "call i8 @helper");
    free(text);
  }
  assert_true(met > 0);
}

IRV_TEST(a_case_is_the_same_edit_in_any_batch) {
  for (uint64_t i = 0; i < 20; i++) {
    char *alone = case_text(i, 1, 0), *among = case_text(0, 20, i);
    assert_int_equal(strcspn(strstr(alone, "@mutant"), "("),
                     strcspn(strstr(among, "@mutant"), "("));
    assert_memory_equal(strstr(alone, "@mutant"), strstr(among, "@mutant"),
                        strcspn(strstr(alone, "@mutant"), "{"));
    free(alone);
    free(among);
  }
}

IRV_TEST(advice_names_the_usual_forms_of_what_the_subject_changed) {
  irv_context *context = irv_context_create();
  irv_module *module = irv_test_parse(
      context,
      "define i8 @f(i8 %x, i8 %y) { %n = xor i8 %x, -1\n %r = and i8 %n, %y\n ret i8 %r }");
  const irv_campaign_options options = {.subject = &(irv_subject){.llvm = 22}};
  const irv_task task = {IRV_JOB_MUTATE,
                         0,
                         irv_count_neighbours(&options, module),
                         {(char[]){"test.ll"}},
                         .edits = IRV_EDITS_SINGLE};
  irv_batch batch;
  irv_paths forms = {0};
  irv_add_mutants(&options, &task, module, &batch, &forms);
  irv_task_report report = {0};
  for (size_t i = 0; i < forms.count; i++)
    if (forms.items[i]) IRV_PUSH(report.missed_forms, forms.items[i]);
  assert_int_equal(report.missed_forms.count, 2 * 3);
  for (unsigned changed = 0; changed < 2; changed++) {
    irv_counters counters = {0};
    IRV_PUSH(counters.files, (irv_file_verdict){irv_strdup("test.ll"),
                                                .function = irv_strdup(changed ? "f" : "other")});
    irv_advice advice = {0};
    irv_advice_add(&advice, &task, &report);
    irv_advice_give(&advice, &counters);
    assert_int_equal(counters.notes.count, changed);
    static const char *const parts[] = {"%r commuted", "as vectors", "%n with one more use"};
    for (size_t i = 0; changed && i < IRV_COUNT_OF(parts); i++)
      assert_non_null(strstr(counters.notes.items[0], parts[i]));
    irv_schema_free(&irv_counters_schema, &counters);
  }
  IRV_VEC_FREE(report.missed_forms);
  irv_paths_free(&forms);
  irv_batch_free(&batch);
  irv_context_destroy(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(single_edits_come_first_then_pairs_and_the_edge_and_then_fresh_code),
      cmocka_unit_test(advice_names_the_usual_forms_of_what_the_subject_changed),
      cmocka_unit_test(a_callee_is_edited_under_its_caller),
      cmocka_unit_test(a_case_is_the_same_edit_in_any_batch),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
