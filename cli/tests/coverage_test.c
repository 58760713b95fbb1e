// Steering by the coverage of the example plugin, and by the lines of a diff.
#include "driver/tests/shell.h"

#define PLUGIN(kind) \
  "--opt opt-22 --load-pass-plugin $BUILD/example_" kind ".so --passes 'example<fixed>' -j1 "

// The diff changes the one line of the plugin that has `text`.
static void write_diff(const char *text) {
  irv_expect(0, "",
             "new=$SOURCE/ci/examples/example_plugin.cpp; sed '/%s/s/$/ /' $new > old.cpp; "
             "diff -u old.cpp $new > patch.diff; test -s patch.diff",
             text);
  irv_test_write("mul.ll", "define i8 @f(i8 %x) {\n  %r = mul i8 %x, 4\n  ret i8 %r\n}\n");
}

IRV_TEST(the_changed_lines_that_the_tests_miss_are_named) {
  write_diff("bool foldAdds");
  irv_expect(0, "nothing reached these changed lines",
             "irvet gate " PLUGIN("source_coverage") "mul.ll --diff patch.diff --time 0 -o g");
  irv_expect(0, "reached 0 of 1 changed line",
             "irvet gate " PLUGIN("sanitizer_coverage") "mul.ll --diff patch.diff --time 0 -o g");
  write_diff("bool rewrite");
  irv_expect(0, "reached 1 of 1 changed line",
             "irvet gate " PLUGIN("source_coverage") "mul.ll --diff patch.diff --time 0 -o g");
  irv_expect(0, "", "test ! -e g/.irvet-coverage && test ! -e default.profraw");
}

IRV_TEST(a_case_that_reaches_the_changed_lines_is_kept) {
  write_diff("bool foldAdds");
  irv_expect(0, "reached 1 of 1 changed line",
             "irvet fuzz " PLUGIN("sanitizer_coverage") "--diff patch.diff --profile int --size 4 "
                                                        "--count 512 --seed 1 -o f");
  irv_expect(0, "1\n", "grep -c '^define' f/corpus/reached-00.ll");
  irv_expect(0, "reached 1 of 1 changed line",
             "irvet gate " PLUGIN("source_coverage") "f/corpus/reached-00.ll --diff patch.diff "
                                                     "--time 0 --test-time 0.1 --no-undef -o g");
}

IRV_TEST(a_diff_that_cannot_be_used_is_an_error) {
  write_diff("bool rewrite");
  irv_expect(2, "-fcoverage-mapping",
             "irvet gate " PLUGIN("plugin") "mul.ll --diff patch.diff --time 0 -o g");
  irv_expect(2, "no unified diff",
             "irvet gate " PLUGIN("source_coverage") "mul.ll --diff mul.ll --time 0 -o g");
  irv_expect(2, "changes no line of the subject",
             "sed -i s/example_plugin/other/ patch.diff; irvet gate " PLUGIN(
                 "source_coverage") "mul.ll --diff patch.diff --time 0 -o g");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_changed_lines_that_the_tests_miss_are_named),
      cmocka_unit_test(a_case_that_reaches_the_changed_lines_is_kept),
      cmocka_unit_test(a_diff_that_cannot_be_used_is_an_error),
  };
  return cmocka_run_group_tests(tests, irv_test_enter_folder, irv_test_leave_folder);
}
