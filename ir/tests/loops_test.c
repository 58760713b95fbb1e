#include "ir/analysis/loops.h"

#include "ir/support/buffer.h"
#include "ir/tests/text.h"

// Spells the order, with each loop in brackets: square ones if it is reducible.
static void assert_nest(const char *body, const char *expected) {
  irv_buffer text = {0};
  irv_buffer_printf(&text, "define void @f(i1 %%p) {\n%s\n}", body);
  irv_context *context = irv_context_create();
  irv_cfg cfg =
      irv_cfg_build(irv_test_function(irv_test_parse(context, irv_buffer_text(&text)), "f"));
  irv_loops loops = irv_loops_build(&cfg);
  text.size = 0;
  for (uint32_t at = 0; at < loops.num_blocks; at++) {
    for (uint32_t i = 0; i < loops.num_loops; i++)
      if (loops.loops[i].first == at) irv_buffer_putc(&text, loops.loops[i].reducible ? '[' : '(');
    irv_buffer_puts(&text, loops.order[at]->value.name->data);
    for (uint32_t i = loops.num_loops; i--;)
      if (loops.loops[i].end == at + 1)
        irv_buffer_putc(&text, loops.loops[i].reducible ? ']' : ')');
  }
  assert_string_equal(irv_buffer_text(&text), expected);
  irv_buffer_free(&text);
  irv_loops_free(&loops);
  irv_cfg_free(&cfg);
  irv_context_destroy(context);
}

IRV_TEST(finds_nested_loops_and_puts_exits_after_them) {
  assert_nest("a: br label %b b: br i1 %p, label %e, label %c c: br i1 %p, label %c, label %d d: "
              "br label %b e: ret void",
              "a[b[c]d]e");
  assert_nest("a: br label %b b: br i1 %p, label %c, label %e c: br i1 %p, label %d, label %c d: "
              "br label %b e: ret void",
              "a[b[c]d]e");
}

IRV_TEST(tells_a_cycle_with_two_entries) {
  assert_nest("a: br i1 %p, label %b, label %d b: br label %c c: br i1 %p, label %b, label %e d: "
              "br label %c e: ret void",
              "ad(bc)e");
}

IRV_TEST(leaves_out_unreachable_cycles) { assert_nest("a: ret void b: br label %b", "a"); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_nested_loops_and_puts_exits_after_them),
      cmocka_unit_test(tells_a_cycle_with_two_entries),
      cmocka_unit_test(leaves_out_unreachable_cycles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
