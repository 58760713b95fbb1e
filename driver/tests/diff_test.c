#include "driver/coverage/diff.h"
#include "ir/tests/text.h"

// Returns the diff as "PATH:LINE,LINE;", or the error.
static void assert_reads(const char *text, const char *expected) {
  irv_diff diff = {0};
  irv_buffer out = {0};
  const bool ok = irv_diff_parse(text, &diff, &out);
  for (size_t i = 0; ok && i < diff.count; i++) {
    irv_buffer_puts(&out, diff.items[i].path);
    for (size_t k = 0; k < diff.items[i].lines.count; k++)
      irv_buffer_printf(&out, "%c%u", k ? ',' : ':', diff.items[i].lines.items[k]);
    irv_buffer_putc(&out, ';');
  }
  irv_assert_contains(irv_buffer_text(&out), expected);
  irv_buffer_free(&out);
  irv_diff_free(&diff);
}

IRV_TEST(a_diff_gives_the_new_numbers_of_its_lines) {
  assert_reads(
      "Subject: x\n---\n--- a/x/A.cpp\n+++ b/x/A.cpp\n@@ -4,4 +4,5 @@ f()\n one\n-two\n+2\n"
      "+++ b/not a file\n\n four\n@@ -20,2 +21 @@\n-gone\n stays\n"
      "\\ No newline at end of file\n-- \n2.39\n",
      "x/A.cpp:5,6,21;");
  assert_reads("+++ B C.cpp\t2020-01-01\r\n@@ -3 +2,0 @@\r\n-gone\r\n", "B C.cpp:3;");
  assert_reads("+++ \"b/\\303\\251.cpp\"\n@@ -0,0 +1 @@\n+new", "\303\251.cpp:1;");
  assert_reads("+++ b/A\n@@ -9 +9 @@\n-a\n+b\n+++ b/A\n@@ -2 +2 @@\n-a\n+b\n", "A:2,9;");
  assert_reads("+++ b/A\n@@ -1,3 +1,3 @@\n-a\n+b\n", "other lines than its header");
  assert_reads("+++ b/A  \n@@ -9 +9 @@  \n-a  \n+b  \n", "A:9;");
  assert_reads("1c1\n< a\n---\n> b\n", "no unified diff");
}

IRV_TEST(a_compiler_s_path_finds_its_file) {
  irv_changed_file files[] = {{(char *)"llvm/lib/IR/Value.cpp"}, {(char *)"new/Pass.cpp"}};
  const irv_diff diff = {files, IRV_COUNT_OF(files)};
  const struct {
    const char *path;
    const irv_changed_file *file;
  } cases[] = {{"/src/llvm/lib/x/../IR/./Value.cpp", &files[0]},
               {"/src/clang/lib/Interp/Value.cpp", NULL},
               {"/src/llvm/lib/IR/MyValue.cpp", NULL},
               {"/home/me/Pass.cpp", &files[1]},
               {"Pass.cpp", &files[1]},
               {"/home/me/MyPass.cpp", NULL}};
  for (size_t i = 0; i < IRV_COUNT_OF(cases); i++)
    assert_ptr_equal(irv_diff_find(&diff, cases[i].path, strlen(cases[i].path)), cases[i].file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_diff_gives_the_new_numbers_of_its_lines),
      cmocka_unit_test(a_compiler_s_path_finds_its_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
