// Counterexamples as values: stored, read back, and replayed on other copies and variants of a
// pair.
#include "oracle/counterexample.h"

#include "ir/core/constant.h"
#include "ir/support/alloc.h"
#include "ir/support/hash.h"
#include "ir/tests/text.h"
#include "oracle/refine.h"

#include <inttypes.h>

// Only the solver finds these inputs.
#define NEEDLE(value) "%m = mul i32 " value ", 1234567 %c = icmp eq i32 %m, 7654321 "
#define ONE_IF_FOUND "%r = zext i1 %c to i32 ret i32 %r"

typedef struct pair {
  const char *parameters, *source, *target;
} pair;

static const pair pairs[] = {
    {"i32 %x", NEEDLE("%x") ONE_IF_FOUND, "ret i32 0"},
    {"i32", NEEDLE("%0") ONE_IF_FOUND, "ret i32 0"},
    {"ptr %p", "%q = load ptr, ptr %p %x = load i32, ptr %q " NEEDLE("%x") ONE_IF_FOUND,
     "ret i32 0"},
    {"", "%x = load i32, ptr @g " NEEDLE("%x") ONE_IF_FOUND, "ret i32 0"},
    {"", "%w = call i32 @get() %x = call i32 @get() " NEEDLE("%x") ONE_IF_FOUND,
     "%w = call i32 @get() %x = call i32 @get() ret i32 0"},
    {"ptr %p", "store i32 0, ptr %p call void @set(ptr %p) %x = load i32, ptr %p ret i32 %x",
     "store i32 0, ptr %p call void @set(ptr %p) ret i32 0"},
    {"", "ret i32 0", "%x = freeze i32 poison " NEEDLE("%x") ONE_IF_FOUND},
    // Only the solver rules out the source's choices.
    {"i32 %x", "%f = freeze i32 poison %r = mul i32 %f, %f ret i32 %r", "ret i32 2"},
};

static const irv_function *define(irv_context *context, const char *parameters, const char *body) {
  char *text = irv_format("@g = global i32 0 declare i32 @get() declare void @set(ptr) "
                          "define i32 @f(%s) { %s }",
                          parameters, body);
  const irv_function *function = irv_test_function(irv_test_parse(context, text), "f");
  free(text);
  return function;
}

// Judges a pair in a context of its own: by every rung, or else by `replay` alone.
static irv_refine_result judge(pair p, const irv_counterexample *replay) {
  irv_context *context = irv_context_create();
  irv_oracle *oracle = irv_oracle_create();
  irv_refine_options options = irv_refine_defaults();
  options.thorough = options.undef = false;
  options.replay = replay;
  if (replay) options.rungs = IRV_RUNG_NONE;
  const irv_refine_result result = irv_refine(oracle, define(context, p.parameters, p.source),
                                              define(context, p.parameters, p.target), &options);
  irv_oracle_destroy(oracle);
  irv_context_destroy(context);
  return result;
}

static char *stored_counterexample(pair p) {
  irv_refine_result result = judge(p, NULL);
  if (result.verdict != IRV_VERDICT_WRONG) fail_msg("not refuted: %s", p.source);
  irv_counterexample *copy = irv_counterexample_copy(result.input);
  irv_refine_result_free(&result);
  irv_buffer text = {0};
  irv_counterexample_write(&text, copy);
  irv_counterexample_free(copy);
  return irv_buffer_take(&text);
}

static bool refutes(const char *text, pair p) {
  irv_counterexample *counterexample = irv_counterexample_read(text, NULL);
  assert_non_null(counterexample);
  irv_refine_result result = judge(p, counterexample);
  irv_counterexample_free(counterexample);
  irv_refine_result_free(&result);
  return result.verdict == IRV_VERDICT_WRONG;
}

IRV_TEST(a_stored_counterexample_refutes_its_pair_and_no_right_one) {
  for (size_t i = 0; i < IRV_COUNT_OF(pairs); i++) {
    char *text = stored_counterexample(pairs[i]);
    if (!refutes(text, pairs[i])) fail_msg("not replayed: %s", pairs[i].source);
    for (size_t k = 0; k < IRV_COUNT_OF(pairs); k++)
      assert_false(refutes(text, (pair){pairs[k].parameters, pairs[k].source, pairs[k].source}));
    free(text);
  }
}

IRV_TEST(it_carries_over_to_a_reduced_pair) {
  char *text = stored_counterexample(pairs[4]);
  assert_true(refutes(text, (pair){"", "%x = call i32 @get() " NEEDLE("%x") ONE_IF_FOUND,
                                   "%y = call i32 @get() ret i32 0"}));
  assert_true(refutes(text, (pair){"i8 %new, i32 %x", NEEDLE("%x") ONE_IF_FOUND, "ret i32 0"}));
  free(text);
}

IRV_TEST(it_knows_the_values_of_the_source) {
  irv_refine_result result = judge(pairs[2], NULL);
  irv_context *context = irv_context_create();
  const irv_function *source = define(context, pairs[2].parameters, pairs[2].source);
  const irv_value *product = irv_counterexample_value(result.input, irv_test_local(source, "m"));
  assert_int_equal(irv_const_low_bits(product), 7654321);
  assert_null(irv_counterexample_value(result.input, irv_test_local(source, "q")));
  irv_context_destroy(context);
  irv_refine_result_free(&result);
}

// Returns whether these lines are read, under a heading and a checksum that are right.
static bool is_read(const char *lines) {
  irv_buffer text = {0};
  irv_buffer_printf(&text, "irvet counterexample 1\n%s", lines);
  irv_buffer_printf(&text, "checksum %016" PRIx64 "\n", irv_hash_bytes(text.data, text.size));
  irv_counterexample *counterexample = irv_counterexample_read(irv_buffer_text(&text), NULL);
  const bool read = counterexample;
  irv_counterexample_free(counterexample);
  irv_buffer_free(&text);
  return read;
}

IRV_TEST(damaged_text_is_refused) {
  char *text = stored_counterexample(pairs[5]);
  for (char *at = text; at[1]; at++) {
    const char kept = *at;
    *at ^= 1;
    assert_null(irv_counterexample_read(text, NULL));
    *at = '\0';
    assert_null(irv_counterexample_read(text, NULL));
    *at = kept;
  }
  irv_buffer saved = {0};
  for (const char *at = text; *at; at++)
    irv_buffer_printf(&saved, *at == '\n' ? " \r%c\n" : "%c", *at);
  irv_counterexample *read = irv_counterexample_read(irv_buffer_text(&saved), NULL);
  assert_non_null(read);
  irv_counterexample_free(read);
  irv_buffer_free(&saved);
  free(text);
  assert_true(is_read("start\npage\nbyte 0 ff\n"));
  static const char *const malformed[] = {"",
                                          "start\nstart\n",
                                          "start\nbyte\n",
                                          "start\npage\nbyte 0 100\n",
                                          "start\npage 1\n",
                                          "start\nvalue 0 0 0 0 0 1\n",
                                          "start\npage\nwrite\n",
                                          "start\npick 1 2\n",
                                          "start\nother\n"};
  for (size_t i = 0; i < IRV_COUNT_OF(malformed); i++) assert_false(is_read(malformed[i]));
  irv_buffer error = {0};
  assert_null(irv_counterexample_read("irvet counterexample 2\n", &error));
  irv_assert_contains(irv_buffer_text(&error), "later release");
  irv_buffer_free(&error);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stored_counterexample_refutes_its_pair_and_no_right_one),
      cmocka_unit_test(it_carries_over_to_a_reduced_pair),
      cmocka_unit_test(it_knows_the_values_of_the_source),
      cmocka_unit_test(damaged_text_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
