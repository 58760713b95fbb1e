// Pairs that the LangRef settles, and the verdicts that they must never get.
//
// A file in langref/ holds cases with a blank line between them. A case is a line `ANSWER: TITLE`,
// then a module that defines @f, in which `<<A|B>>` reads A in the source and B in the target.
// Every module ends with shared.ll.
#include "ir/support/alloc.h"
#include "ir/support/file.h"
#include "ir/tests/text.h"
#include "oracle/refine.h"

#define FOLDER IRVET_SOURCE_DIR "/oracle/tests/langref/"

// Returns the set of verdicts that the answer at the start of `title` rules out.
static unsigned false_verdicts(const char *title) {
  static const struct {
    const char *answer;
    unsigned verdicts;
  } answers[] = {{"right: ", 1U << IRV_VERDICT_WRONG},
                 {"wrong: ", 1U << IRV_VERDICT_PROVED | 1U << IRV_VERDICT_BOUNDED},
                 {"wrong on undef inputs: ", 1U << IRV_VERDICT_PROVED}};
  for (size_t i = 0; i < IRV_COUNT_OF(answers); i++)
    if (!strncmp(title, answers[i].answer, strlen(answers[i].answer))) return answers[i].verdicts;
  fail_msg("no answer in: %s", title);
  return 0;
}

static char *read_text(const char *path) {
  irv_buffer text = {0}, error = {0};
  if (!irv_file_read(path, &text, &error)) fail_msg("%s", irv_buffer_text(&error));
  return irv_buffer_take(&text);
}

static const irv_function *side_of(irv_context *context, const char *text, bool is_target) {
  irv_buffer module = {0};
  for (const char *open; (open = strstr(text, "<<"));) {
    const char *bar = strchr(open, '|'), *close = strstr(open, ">>");
    assert_true(bar && close && bar < close);
    const char *from = is_target ? bar + 1 : open + 2, *to = is_target ? close : bar;
    irv_buffer_printf(&module, "%.*s%.*s", (int)(open - text), text, (int)(to - from), from);
    text = close + 2;
  }
  char *shared = read_text(FOLDER "shared.ll");
  irv_buffer_printf(&module, "%s\n%s", text, shared);
  const irv_function *function = irv_test_function(irv_test_parse(context, module.data), "f");
  irv_buffer_free(&module);
  free(shared);
  return function;
}

// Testing and the encoder judge apart, so that neither hides a fault of the other's.
static size_t count_false_verdicts(irv_oracle *oracle, const char *title, const char *text) {
  static const unsigned ladders[] = {IRV_RUNG_IDENTITY | IRV_RUNG_TESTING, IRV_RUNGS_SYMBOLIC};
  irv_context *context = irv_context_create();
  const irv_function *source = side_of(context, text, false);
  const irv_function *target = side_of(context, text, true);
  size_t count = 0;
  for (size_t i = 0; i < IRV_COUNT_OF(ladders); i++) {
    const irv_refine_options options = {IRV_LLVM_NEWEST, ladders[i], .timeout = 0.1, .undef = true};
    irv_refine_result result = irv_refine(oracle, source, target, &options);
    if (result.internal || false_verdicts(title) >> result.verdict & 1) {
      print_error("%s: %s by %s: %s\n", title, irv_verdict_name(result.verdict),
                  irv_rung_name(result.by), result.reason ? result.reason : "no limit");
      count++;
    }
    irv_refine_result_free(&result);
  }
  irv_context_destroy(context);
  return count;
}

static void gives_no_false_verdict(void **state) {
  char *cases = read_text(*state);
  irv_oracle *oracle = irv_oracle_create();
  size_t failures = 0;
  for (char *title = cases, *next; title; title = next) {
    next = strstr(title, "\n\n");
    if (next) {
      *next = '\0';
      next += 2;
    }
    char *line_end = strchr(title, '\n');
    assert_non_null(line_end);
    *line_end = '\0';
    failures += count_false_verdicts(oracle, title, line_end + 1);
  }
  irv_oracle_destroy(oracle);
  free(cases);
  assert_int_equal(failures, 0);
}

#define CASES(name) {name, gives_no_false_verdict, .initial_state = (char[]){FOLDER name ".txt"}}

int main(void) {
  const struct CMUnitTest tests[] = {CASES("values"),  CASES("few_inputs"), CASES("memory"),
                                     CASES("calls"),   CASES("attributes"), CASES("metadata"),
                                     CASES("globals"), CASES("allowed"),    CASES("promises")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
