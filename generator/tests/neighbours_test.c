#include "checker/check.h"
#include "generator/generate.h"
#include "generator/neighbours.h"
#include "ir/core/clone.h"
#include "ir/tests/text.h"

// Returns the text of the module that an edit of @f gives, or NULL if that is not valid.
static char *neighbour_text(const irv_module *module, const char *name, unsigned llvm,
                            irv_neighbour edit) {
  irv_module *copy = irv_module_clone(module);
  const bool is_valid = irv_make_neighbour(irv_test_function(copy, name), llvm, edit, NULL) &&
                        irv_check_module(copy, &(irv_check_options){.llvm = llvm}, NULL);
  char *text = is_valid ? irv_test_print(copy, llvm) : NULL;
  irv_module_destroy(copy);
  return text;
}

// Each of `parts` is in some neighbour; one of several lines, in one neighbour.
static void assert_reaches(const char *source, const char *const *parts) {
  irv_context *context = irv_context_create();
  const irv_module *module = irv_test_parse(context, source);
  irv_neighbours edits = {0};
  irv_list_neighbours(irv_test_function(module, "f"), 22, &edits);
  uint64_t met = 0;
  for (size_t i = 0; i < edits.count; i++) {
    char *text = neighbour_text(module, "f", 22, edits.items[i]);
    for (size_t k = 0; text && parts[k]; k++)
      met |= (uint64_t)(strstr(text, parts[k]) != NULL) << k;
    free(text);
  }
  for (size_t k = 0; parts[k]; k++)
    if (!(met >> k & 1)) fail_msg("no neighbour has: %s", parts[k]);
  IRV_VEC_FREE(edits);
  irv_context_destroy(context);
}

IRV_TEST(arithmetic_gets_other_constants_types_and_forms) {
  assert_reaches("declare void @seen(i32)\n"
                 "define i32 @f(i32 %x, i32 %y) { %s = shl i32 %x, 3\n %m = and i32 %y, 7\n"
                 " %r = add i32 %s, %m\n call void @seen(i32 %r)\n %c = icmp ult i32 %r, 100\n"
                 " %p = select i1 %c, i32 %r, i32 %x\n ret i32 %p }",
                 (const char *[]){"shl i32 %x, 4\n  %m = and i32 %y, 15", "or disjoint i32 %s, %m",
                                  "add i32 %m, %s", "mul i32 %x, 8", "shl nsw i32", "icmp slt",
                                  "icmp ule i32 %r, 99", "icmp ugt i32 100, %r",
                                  "and i32 %y, 65543",
                                  "uge i32 %r, 100\n  %p = select i1 %c, i32 %x, i32 %r",
                                  "icmp ult i32 %r, 2048", "shl i128 %x, 3", "shl i32 %x, %input",
                                  "shl <vscale x 4 x i32> %x", "call void @use.i32(i32 %s)",
                                  "freeze i32 %x", "i32 noundef %x", NULL});
  assert_reaches("define float @f(float %x) { %r = fmul float %x, 1.5\n ret float %r }",
                 (const char *[]){"fmul half %x, 0xH3E00", "fmul double %x, 1.5", "fmul fast",
                                  "fmul float %x, -0.0", "nofpclass(nan) %x", NULL});
}

IRV_TEST(vectors_get_other_lanes_and_lengths) {
  assert_reaches("define <2 x i8> @f(<2 x i8> %x) { %a = mul <2 x i8> %x, splat (i8 4)\n"
                 " %s = shufflevector <2 x i8> %a, <2 x i8> poison, <2 x i32> <i32 1, i32 0>\n ret "
                 "<2 x i8> %s }",
                 (const char *[]){"<i8 4, i8 5>", "<i8 poison, i8 4>", "<i32 1, i32 poison>",
                                  "<4 x i8> %input, <4 x i8> poison, <2 x i32> <i32 1, i32 0>",
                                  "<4 x i32> <i32 1, i32 0, i32 3, i32 2>", NULL});
}

IRV_TEST(something_comes_between_two_accesses) {
  assert_reaches(
      "declare void @g(ptr readonly) memory(none)\n"
      "define i32 @f(ptr dereferenceable(4) %p) { store i32 1, ptr %p\n %v = load i32, ptr %p\n"
      " call void @g(ptr %p)\n ret i32 %v }",
      (const char *[]){"store i8 17, ptr %input, align 1\n  %v = load",
                       "fence seq_cst\n  %v = load", "@unwinds.void()\n  %v = load",
                       "ptr @sink.ptr, align 1\n  %v = load", "monotonic, align 1\n  %v = load",
                       "load atomic i32, ptr %p acquire", "store volatile",
                       "dereferenceable_or_null(4)", "memory(read)", "(ptr writeonly)",
                       "load i16, ptr %p", "!range", NULL});
}

IRV_TEST(a_loop_gets_another_start_another_exit_and_an_inner_loop) {
  assert_reaches("define void @f(i8 %n) {\nentry: br label %loop\n"
                 "loop: %i = phi i8 [ 0, %entry ], [ %j, %loop ]\n %j = add i8 %i, 1\n"
                 " %c = icmp eq i8 %j, %n\n br i1 %c, label %out, label %loop\nout: ret void }",
                 (const char *[]){"[ %input, %entry ]", "icmp eq i8 %i, %input",
                                  "phi i4 [ 0, %loop ]", "br i1 %input, label %loop, label %out",
                                  "switch i8 %input", NULL});
}

IRV_TEST(values_and_globals_get_other_origins) {
  assert_reaches("@s = private constant [3 x i8] c\"ab\\00\"\ndeclare i8 @g(ptr)\n"
                 "define i8 @f(i8 %x) { %n = call i8 @g(ptr @s)\n %r = mul i8 %x, %x\n"
                 " %q = add i8 %r, %n\n ret i8 %q }",
                 (const char *[]){"weak constant", "private global", "c\"ab\\01\"", "nobuiltin",
                                  "invoke i8 @g(", "invoke i8 @source()", "= phi i8 [ %x,",
                                  "mul i8 ptrtoint", "define weak i8 @f", NULL});
  assert_reaches("define i32 @f(ptr %p) { %v = load i32, ptr %p\n ret i32 %v }",
                 (const char *[]){"load i32, ptr addrspace(1) %p", "load float", NULL});
}

IRV_TEST(edits_of_any_code_are_mostly_valid_and_of_every_kind) {
  static const unsigned releases[] = {14, 22};
  for (size_t r = 0; r < IRV_COUNT_OF(releases); r++) {
    size_t tried = 0, valid = 0;
    uint64_t kinds = 0;
    for (unsigned seed = 0; seed < 300; seed++) {
      irv_context *context = irv_context_create();
      irv_gen_options options = {.seed = seed, .count = 1, .llvm = releases[r]};
      memset(options.weights, 1, sizeof options.weights);
      const irv_module *module = irv_generate(context, &options);
      irv_rng rng = irv_rng_for(seed, r);
      irv_neighbour edit;
      for (unsigned i = 0; i < 20; i++) {
        if (!irv_draw_neighbour(irv_test_function(module, "f0"), releases[r], NULL, &rng, &edit))
          break;
        char *text = neighbour_text(module, "f0", releases[r], edit);
        tried++;
        valid += text != NULL;
        kinds |= (uint64_t)(text != NULL) << edit.kind;
        free(text);
      }
      assert_true(irv_check_context(context, NULL));
      irv_context_destroy(context);
    }
    assert_true(valid > tried * 8 / 10);
    for (uint32_t kind = 0; irv_neighbour_kind_name(kind); kind++) assert_true(kinds >> kind & 1);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_gets_other_constants_types_and_forms),
      cmocka_unit_test(vectors_get_other_lanes_and_lengths),
      cmocka_unit_test(something_comes_between_two_accesses),
      cmocka_unit_test(a_loop_gets_another_start_another_exit_and_an_inner_loop),
      cmocka_unit_test(values_and_globals_get_other_origins),
      cmocka_unit_test(edits_of_any_code_are_mostly_valid_and_of_every_kind),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
