// The model's tables are complete, and the manual lists what they do.
#include "ir/support/file.h"
#include "ir/tests/text.h"
#include "oracle/model/approximation.h"
#include "oracle/model/attributes.h"

IRV_TEST(gives_every_attribute_a_meaning) {
  for (int kind = 0; kind < IRV_NUM_ATTR_KINDS; kind++)
    if (irv_attr_meaning_of((irv_attr_kind)kind) == IRV_MEANS_UNKNOWN)
      fail_msg("%s has no class in oracle/model/attributes.c", irv_attr_kinds[kind].name);
}

IRV_TEST(documents_every_approximation) {
  irv_buffer manual = {0};
  assert_true(irv_file_read(IRVET_SOURCE_DIR "/docs/semantics.md", &manual, &manual));
  for (size_t i = IRV_EXACT + 1; i < IRV_NUM_APPROXIMATIONS; i++) {
    char *row =
        irv_format("| `%s` | %s |", irv_approximations[i].name, irv_approximations[i].sentence);
    if (!strstr(irv_buffer_text(&manual), row)) fail_msg("docs/semantics.md lacks %s", row);
    free(row);
  }
  irv_buffer_free(&manual);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(gives_every_attribute_a_meaning),
      cmocka_unit_test(documents_every_approximation),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
