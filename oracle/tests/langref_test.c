// Pairs that the LangRef settles: the verdicts that they must never get, and those that they have
// had, so that an oracle that gets weaker fails too.
//
// A file in langref/ holds cases with a blank line between them. A case is a line `ANSWER: TITLE`,
// a line `; testing: VERDICT, solver: VERDICT` that pins the least that each must say, and a module
// that defines @f, in which `<<A|B>>` reads A in the source and B in the target. Every module ends
// with shared.ll. A wrong pair that only a longer search refutes has `search: wrong` as a third
// pin.
//
// `IRVET_UPDATE_PINS=1 build/tests/oracle.langref [FILE]` adds missing pins and raises those that
// the oracle now beats. It lowers none.
#include "ir/core/constant.h"
#include "ir/support/alloc.h"
#include "ir/support/file.h"
#include "ir/tests/text.h"
#include "oracle/later_release.h"
#include "oracle/model/interface.h"
#include "oracle/modular.h"

#define FOLDER IRVET_SOURCE_DIR "/oracle/tests/langref/"

// Returns the set of verdicts that the answer at the start of `title` rules out.
static unsigned false_verdicts(const char *title) {
  static const struct {
    const char *answer;
    unsigned verdicts;
  } answers[] = {{"right: ", 1U << IRV_VERDICT_WRONG},
                 {"wrong: ", 1U << IRV_VERDICT_PROVED | 1U << IRV_VERDICT_BOUNDED},
                 {"wrong past a bound: ", 1U << IRV_VERDICT_PROVED},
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
  char *shared = read_text(FOLDER "shared.ll");
  irv_buffer_printf(&module, "%s\n%s", text, shared);
  const irv_function *function =
      irv_test_function(irv_test_parse_side(context, module.data, is_target), "f");
  irv_buffer_free(&module);
  free(shared);
  return function;
}

// Testing and the encoder judge apart, so that neither hides a fault of the other's.
static const struct {
  const char *name;
  unsigned rungs;
} judges[] = {{"testing", IRV_RUNG_IDENTITY | IRV_RUNG_TESTING}, {"solver", IRV_RUNGS_SYMBOLIC}};

// Work is counted, so no verdict depends on the machine. A pin is made with a part of the work that
// checks it, which leaves room for other releases of Z3.
#define CHECKING_SECONDS 0.4
#define PINNING_SECONDS 0.1
#define SEARCHING_SECONDS 0.2

static bool is_updating(void) { return getenv("IRVET_UPDATE_PINS"); }

// Ranks the verdicts that are not false: a higher one tells the user more of the truth.
static int strength(const char *title, irv_verdict verdict) {
  const bool is_right = false_verdicts(title) >> IRV_VERDICT_WRONG & 1;
  switch (verdict) {
  case IRV_VERDICT_PROVED:
  case IRV_VERDICT_WRONG: return 3;
  case IRV_VERDICT_BOUNDED: return is_right ? 2 : 0;
  case IRV_VERDICT_TESTED: return is_right;
  case IRV_VERDICT_SUSPECT: return is_right ? -1 : 1;
  default: return 0;
  }
}

// Stores the verdict that the first line of `text` pins for a judge, if it has one.
static bool read_pin(const char *text, const char *judge, irv_verdict *pin) {
  const char *at = strstr(text, judge);
  if (*text != ';' || !at || at > strchr(text, '\n')) return false;
  at += strlen(judge) + strlen(": ");
  for (*pin = 0; (int)*pin < IRV_NUM_VERDICTS; ++*pin)
    if (!strncmp(at, irv_verdict_name(*pin), strlen(irv_verdict_name(*pin)))) return true;
  return false;
}

static irv_refine_result judge_within(irv_oracle *oracle, const irv_function *const *pair,
                                      unsigned rungs, double seconds) {
  // As in `tv`, the modules are judged beside the functions.
  irv_module_changes changes = {0};
  irv_compare_interfaces(pair[0]->global.module, pair[1]->global.module,
                         &(irv_interface_options){0}, &changes);
  bool is_wrong = false;
  for (size_t i = 0; i < changes.count; i++)
    is_wrong |= changes.items[i].verdict == IRV_VERDICT_WRONG;
  irv_module_changes_free(&changes);
  if (is_wrong && rungs & IRV_RUNG_TESTING) return (irv_refine_result){IRV_VERDICT_WRONG};
  double work = 0;
  const irv_refine_options options = {IRV_LLVM_DEFAULT, rungs, .timeout = seconds, .undef = true,
                                      .work = &work};
  return irv_refine(oracle, pair[0], pair[1], &options);
}

// The ladder tries a proof by regions only on some pairs, so each wrong one is also given to it
// alone.
static bool is_falsely_proved(irv_solver *solver, const char *title,
                              const irv_function *const *pair) {
  const irv_refine_options options = {
      irv_release_of_pair(0, pair[0]->global.module, pair[1]->global.module)};
  const unsigned ruled_out = false_verdicts(title);
  if (!(ruled_out >> IRV_VERDICT_PROVED & 1) ||
      irv_function_type(pair[0]) != irv_function_type(pair[1]))
    return false;
  bool is_proved = false;
  // What is wrong without undef inputs is wrong with them.
  for (int undef = strstr(title, "on undef inputs: ") != NULL; undef < 2 && !is_proved; undef++) {
    double work = 0;
    irv_refine_result result = irv_prove_modularly(
        &(irv_symbolic_task){pair[0], pair[1], &options, solver}, undef, PINNING_SECONDS, &work);
    is_proved = result.verdict == IRV_VERDICT_PROVED;
    irv_refine_result_free(&result);
  }
  if (is_proved) print_error("%s: proved by regions\n", title);
  return is_proved;
}

// A proof holds for all arguments, so the pair with constants for its integers is right too. That
// pair is another to every part of the oracle, which folds what it can.
static bool is_refuted_when_fixed(irv_oracle *oracle, const char *title, const char *text,
                                  int64_t first) {
  irv_context *context = irv_context_create();
  const irv_function *const pair[] = {side_of(context, text, false), side_of(context, text, true)};
  bool is_fixed = false;
  for (uint32_t i = 0; i < pair[0]->num_arguments; i++) {
    const irv_type *type = irv_function_argument(pair[0], i)->type;
    // A constant would not carry what an attribute says of the argument.
    const irv_attr_set *attrs = irv_attrs_of_parameter(pair[0]->global.props.attrs, i);
    if (!irv_type_is_int(type) ||
        (attrs && (attrs->count > 1 || !irv_attr_has(attrs, IRV_ATTR_NOUNDEF))))
      continue;
    for (size_t side = 0; side < 2; side++)
      irv_replace_all_uses(irv_function_argument(pair[side], i), irv_const_int(type, first + i));
    is_fixed = true;
  }
  irv_refine_result result = {IRV_VERDICT_UNKNOWN};
  if (is_fixed)
    result = judge_within(oracle, pair, IRV_RUNGS_ALL & ~IRV_RUNG_SOLVER, PINNING_SECONDS);
  const bool is_refuted = result.verdict == IRV_VERDICT_WRONG || result.internal;
  if (is_refuted)
    print_error("%s: proved, but with arguments from %d on: %s\n", title, (int)first,
                result.reason);
  irv_refine_result_free(&result);
  irv_context_destroy(context);
  return is_refuted;
}

// A wrong pair that neither judge refutes is given to the search, as `tv` would. Returns false if
// its pin says that it has been refuted so, and it no longer is.
static bool keeps_pin_of_search(irv_oracle *oracle, const irv_function *const *pair,
                                const char *text, irv_buffer *updated) {
  irv_verdict pin;
  const bool is_pinned = read_pin(text, "search", &pin);
  if (!is_pinned && !is_updating()) return true;
  double work = 0;
  const irv_refine_options options = {
      IRV_LLVM_DEFAULT, IRV_RUNG_TESTING, .timeout = PINNING_SECONDS,    .undef = true,
      .thorough = true, .work = &work,    .test_time = SEARCHING_SECONDS};
  irv_refine_result result = irv_refine(oracle, pair[0], pair[1], &options);
  const bool is_refuted = result.verdict == IRV_VERDICT_WRONG;
  irv_refine_result_free(&result);
  if (is_refuted) irv_buffer_puts(updated, ", search: wrong");
  return is_refuted || !is_pinned;
}

// Judges one case, and appends it to `updated` with the pins that it should have.
static size_t count_failures(irv_oracle *oracle, irv_solver *solver, const char *title,
                             const char *text, irv_buffer *updated) {
  irv_context *context = irv_context_create();
  const irv_function *const pair[] = {side_of(context, text, false), side_of(context, text, true)};
  size_t count = is_falsely_proved(solver, title, pair);
  bool has_pins = false, is_open = false_verdicts(title) >> IRV_VERDICT_PROVED & 1;
  irv_buffer_printf(updated, "%s\n", title);
  for (size_t i = 0; i < IRV_COUNT_OF(judges); i++) {
    irv_verdict pin = IRV_VERDICT_UNKNOWN;
    has_pins = read_pin(text, judges[i].name, &pin);
    irv_refine_result result = judge_within(oracle, pair, judges[i].rungs, PINNING_SECONDS);
    if (!has_pins || strength(title, result.verdict) > strength(title, pin)) pin = result.verdict;
    if (strength(title, result.verdict) < strength(title, pin) && !result.internal &&
        !(false_verdicts(title) >> result.verdict & 1)) {
      irv_refine_result_free(&result);
      result = judge_within(oracle, pair, judges[i].rungs, CHECKING_SECONDS);
    }
    const char *failure =
        result.internal || false_verdicts(title) >> result.verdict & 1 ? "a false verdict"
        : strength(title, result.verdict) < strength(title, pin)       ? "less than its pin"
        : !has_pins && !is_updating() ? "no pin; run this test with IRVET_UPDATE_PINS=1"
                                      : NULL;
    if (failure)
      print_error("%s: %s says %s (%s): %s\n", title, judges[i].name,
                  irv_verdict_name(result.verdict), result.reason ? result.reason : "no limit",
                  failure);
    count += failure != NULL;
    if (result.verdict == IRV_VERDICT_PROVED && judges[i].rungs & IRV_RUNG_SOLVER)
      count += is_refuted_when_fixed(oracle, title, text, -1) ||
               is_refuted_when_fixed(oracle, title, text, 3);
    irv_buffer_printf(updated, "%s %s: %s", i ? "," : ";", judges[i].name, irv_verdict_name(pin));
    is_open &= pin != IRV_VERDICT_WRONG;
    irv_refine_result_free(&result);
  }
  if (is_open && !keeps_pin_of_search(oracle, pair, text, updated)) {
    print_error("%s: the search no longer refutes it\n", title);
    count++;
  }
  irv_buffer_printf(updated, "\n%s", has_pins ? strchr(text, '\n') + 1 : text);
  irv_context_destroy(context);
  return count;
}

static const char *only_title;

static void keeps_its_verdicts(void **state) {
  char *cases = read_text(*state);
  irv_oracle *oracle = irv_oracle_create();
  irv_solver *solver = irv_solver_new(0);
  irv_buffer updated = {0};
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
    if (!only_title || strstr(title, only_title))
      failures += count_failures(oracle, solver, title, line_end + 1, &updated);
    if (next) irv_buffer_puts(&updated, "\n\n");
  }
  if (is_updating() && !failures && !only_title)
    assert_true(irv_file_write(*state, updated.data, updated.size, NULL));
  irv_buffer_free(&updated);
  irv_solver_free(solver);
  irv_oracle_destroy(oracle);
  free(cases);
  assert_int_equal(failures, 0);
}

// Each file is a test of its name. An argument picks those that match it, and a second one the
// cases that have it in their title.
int main(int argc, char **argv) {
  irv_paths files = {0};
  irv_folder_list(IRVET_SOURCE_DIR "/oracle/tests/langref", &files, NULL);
  IRV_VEC(struct CMUnitTest) tests = {0};
  for (size_t i = 0; i < files.count; i++)
    if (strstr(strrchr(files.items[i], '/'), ".txt"))
      IRV_PUSH(tests, (struct CMUnitTest){strrchr(files.items[i], '/') + 1, keeps_its_verdicts,
                                          .initial_state = files.items[i]});
  if (argc > 1) cmocka_set_test_filter(argv[1]);
  if (argc > 2) only_title = argv[2];
  const int failed =
      !tests.count || _cmocka_run_group_tests("langref", tests.items, tests.count, NULL, NULL);
  IRV_VEC_FREE(tests);
  irv_paths_free(&files);
  return failed;
}
